// Passkeys, with Chromium's virtual authenticator.

/** @import { Page } from "playwright-core" */
/** @import { Root } from "./root.js" */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { button, open, reading, see, three } from "./opened.js";

/** @param {Page} page */
async function authenticator(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  let touches = 0;
  devtools.on("WebAuthn.credentialAsserted", () => touches++);
  return { devtools, authenticatorId, touches: () => touches };
}

/** @param {Page} page */
async function enrol(page) {
  await page.getByRole("link", { name: "Keys", exact: true }).click();
  await page.waitForURL(/localhost/);
  const device = await authenticator(page);
  await button(page, "Enrol a passkey").click();
  return device;
}

/**
 * @param {import("node:test").TestContext} t
 * @param {RegExp} [expected]
 */
async function enrolled(t, expected) {
  const opened = await open(t, three, expected);
  const device = await enrol(opened.page);
  await see(opened.page.locator(".row"), "Passkey for http://localhost");
  await opened.page.getByRole("link", { name: "Inbox" }).click();
  await reading(opened.page, "alpha");
  return { ...opened, ...device };
}

/** @type {(root: Root, signature: string | undefined, input: string) => boolean} */
function sshAccepts(root, signature, input) {
  root.write("../signature", signature ?? "");
  const flags = ["-f", "allowed_signers", "-I", "captain", "-n", "axm-loom", "-s", "../signature"];
  return (
    spawnSync("ssh-keygen", ["-Y", "verify", ...flags], { cwd: root.folder, input }).status === 0
  );
}

/** @param {Root} root */
const statements = (root) => root.json("inbox").map((it) => root.run("seal", it.id, "--statement"));

test("a passkey seals, OpenSSH accepts that, and it signs in after a restart", async (t) => {
  const { root, page, link } = await enrolled(t, /net::ERR|401/);
  const [alpha = "", beta = ""] = statements(root);
  await button(page, "Seal").click();
  await reading(page, "beta");
  const { signature } = root.ledger()[0] ?? {};
  assert.deepEqual(
    [sshAccepts(root, signature, alpha), sshAccepts(root, signature, beta)],
    [true, false],
  );

  await root.stop();
  await root.serve(new URL(link).port);
  await button(page, "Sign in again").click();
  const knock = page.waitForRequest(/api\/sign-in/);
  await button(page, "Sign in with a passkey").click();
  const body = (await knock).postData();
  await reading(page, "beta");
  const headers = { "Content-Type": "application/json" };
  const again = await page.request.post((await knock).url(), {
    data: body,
    headers: { ...headers, Origin: new URL(page.url()).origin },
  });
  assert.match(await again.text(), /has been used/);

  await page.getByRole("link", { name: "Write" }).click();
  await page.getByLabel("Topic").fill("money");
  await page.getByLabel("The rule").fill("Count in cents.");
  await button(page, "Lay down the rule").click();
  await see(page.locator(".callout"), "In force: Count in cents.");
  root.run("verify");
});

test("one touch seals the items that were marked, and no other", async (t) => {
  const { root, page, touches } = await enrolled(t);
  const [alpha = "", beta = ""] = statements(root);
  for (const next of ["beta", "gamma"]) {
    await page.keyboard.press("m");
    await reading(page, next);
  }
  const before = touches();
  await button(page, "Seal 2 marked items").click();
  await see(page.locator("#outcome"), "Sealed: Do beta now.");
  assert.equal(touches(), before + 1);
  assert.deepEqual(
    root.json("query").map((it) => [it.topic, it.proof]),
    [
      ["alpha", "signed"],
      ["beta", "signed"],
    ],
  );
  const hashes = [alpha, beta].map((it) => createHash("sha256").update(it).digest("hex"));
  assert.ok(
    sshAccepts(root, root.ledger()[1]?.signature, JSON.stringify(["loom/2", "batch", hashes])),
  );
  const gamma = root.json("inbox")[0].id;
  assert.throws(() => root.run("seal", gamma, "--signature", "../signature"), /another verdict/);
  root.run("verify");
});

test("a touch that does not verify the user is refused", async (t) => {
  const { root, page, devtools, authenticatorId } = await enrolled(t, /409/);
  await devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBadUV: true });
  await button(page, "Seal").click();
  await see(page.locator(".actions"), "did not verify the user");
  assert.deepEqual(root.ledger(), []);
});

test("a touch on another origin is refused", async (t) => {
  const { root, page } = await enrolled(t);
  const own = new URL(page.url());
  const headers = { Authorization: `Bearer ${own.searchParams.get("token")}`, Origin: own.origin };
  /** @type {(route: string, data: object) => Promise<any>} */
  const post = async (route, data) =>
    (await page.request.post(`${own.origin}/api/${route}`, { headers, data })).json();
  const { items } = await (await page.request.get(`${own.origin}/api/inbox`, { headers })).json();
  const { touch: asked } = await post("seal", items[0]);

  // A page of the test's own stands for another server on this machine. It shares the passkey.
  await page.route("http://localhost:8/**", async (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/")
      return route.fulfill({ contentType: "text/html", body: "<title>Other</title>" });
    return route.fulfill({ response: await page.request.get(`${own.origin}/sign-in/passkey.js`) });
  });
  await page.goto("http://localhost:8/");
  const touch = await page.evaluate(
    async ([asked, file]) => (await import(file)).sign(asked),
    [asked, "/passkey.js"],
  );
  assert.match((await post("touch", { ticket: asked.ticket, touch })).message, /origin/);
  assert.deepEqual(root.ledger(), []);
});

test("a further key counts only once an enrolled one has sealed it", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.run("captain", "init", "--key", root.key());
    three(root);
  });
  await enrol(page);
  await see(page.locator(".callout"), "loom seal AXM-C-");
  assert.equal(await page.locator(".row", { hasText: "Passkey" }).count(), 0);
  root.run(
    "seal",
    root.json("inbox").find((it) => it.id.startsWith("AXM-C")).id,
    "--key",
    "../key",
  );
  await see(page.locator(".row"), "Passkey");
});

test("a passkey lets in a key for the terminal", async (t) => {
  const { root, page } = await enrolled(t);
  assert.throws(
    () => root.run("captain", "init", "--key", root.key()),
    /seal it with your passkey/,
  );
  await page.locator(".queue-row", { hasText: "The charter" }).click();
  await button(page, "Seal").click();
  await see(page.locator("#outcome"), "Sealed");
  root.run("seal", root.json("inbox")[0].id, "--key", "../key");
  assert.deepEqual(root.inForce(), ["Do alpha now."]);
});
