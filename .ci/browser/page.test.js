import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { button, open, reading, see, three } from "./opened.js";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";

test("a dropped direction change appears, and a click seals it", async (t) => {
  const { root, page } = await open(t, () => undefined);
  await see(page.locator(".empty:visible"), "Nothing awaits you");
  root.agree("gap-overlap", "AZL owns the gaps.");
  await button(page, "Seal").click();
  await see(page.locator(".empty:visible"), "Nothing awaits you");

  root.agree("gap-overlap", "BOW owns the gaps.");
  await see(page.locator(".old del"), "AZL");
  await see(page.locator(".new ins"), "BOW");
  await button(page, "Seal").click();
  await see(page.locator(".empty:visible"), "Nothing awaits you");

  const joint = "AZL-BOW-COORD-A000-05-25-10-00-queue.md";
  const [proposal, ack] = [
    "AZL-MSG-A000-05-25-09-00-queue.md",
    "BOW-ACK-A000-05-25-09-30-queue.md",
  ];
  const terms = "agreement: Use one queue.\nmode: direction-change";
  root.write(`coord/AZL-BOW/${proposal}`, `---\nback_reference: null\n${terms}\n---\n`);
  root.write(`coord/AZL-BOW/${ack}`, `---\nback_reference: ${proposal}\n---\n`);
  root.write(`coord/AZL-BOW/${joint}`, `---\nback_reference: ${ack}\n${terms}\n---\n`);
  await button(page, "Seal").click();
  await see(page.locator("#outcome"), "Sealed: Use one queue.");
  const row = root.ledger().at(-1);
  assert.deepEqual([row?.agreement, row?.ratified_by], ["Use one queue.", "captain-seal"]);
});

test("markup in an agreement, a body and a symbolic stream stays text", async (t) => {
  const { page } = await open(t, (root) => {
    const body = `${MARKUP}\n\n**Bold** [go](javascript:alert(3)) a\u202eb`;
    root.agree("markup", `Show ${MARKUP}.`, ["--risk", MARKUP, body]);
    root.drop("signal");
    const path = "coord/AZL-BOW/AZL-SIGNAL-A000-05-24-16-00-queue-depth.json";
    const { envelope } = JSON.parse(root.read(path));
    const stream = Array(20).fill(["<script>alert(4)</script>", "</text>", "<img src=x>"]).flat();
    const signal_input = { signal_id: "<b>id</b>", stream };
    root.write(
      path,
      JSON.stringify({ envelope: { ...envelope, invariants: ["length >= 8"] }, signal_input }),
    );
    root.run("weave");
  });
  const live = page.locator('main :is(script, b, img:not([src^="blob:"]), [href^="javascript"])');
  for (const place of [".sentence", ".facts dd", ".prose"]) await see(page.locator(place), MARKUP);
  await see(page.locator(".prose strong"), "Bold");
  await see(page.locator(".prose"), "a\\u{202e}b");
  assert.equal(await live.count(), 0);

  await page.getByRole("link", { name: "Thread" }).click();
  await see(page.locator(".knot.proposal .prose"), MARKUP);
  assert.equal(await live.count(), 0);
  await page.getByRole("link", { name: "Replay" }).first().click();
  await see(page.locator(".panel .sentence"), MARKUP);
  assert.equal(await live.count(), 0);

  await page.getByRole("link", { name: "Signals" }).click();
  await page.locator(".plot img").waitFor();
  await page.getByRole("link", { name: "Read the report" }).click();
  await see(page.locator(".prose"), "<script>alert(4)");
  assert.equal(await live.count(), 0);
});

test("the keyboard seals, seals with conditions, voids and answers", async (t) => {
  const { root, page } = await open(t, (root) => {
    three(root);
    root.run("send", "--as", "CYR", "--to", "CAPTAIN", "--topic", "budget", "May we spend more?");
  });
  for (const [topic, keys] of Object.entries({
    alpha: "cSave a version.\n",
    beta: "vToo soon.\n",
    gamma: "s\n",
    budget: "aYes.\n",
  })) {
    await reading(page, topic);
    await page.keyboard.type(keys);
  }
  await see(page.locator(".empty:visible"), "Nothing awaits you");
  assert.deepEqual(
    root.ledger().map((row) => [row.topic, row.conditions]),
    [
      ["alpha", "Save a version."],
      ["gamma", undefined],
    ],
  );
  assert.equal(root.json("events", "--type", "void")[0].reason, "Too soon.");
});

test("a modifier, a held key and a stray word are no commands", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await page.keyboard.press("Alt+v");
  await page.keyboard.down("j");
  await page.keyboard.down("j");
  await page.keyboard.up("j");
  await reading(page, "beta");
  await page.keyboard.type("ssh\nls\n");
  assert.equal(await page.locator("form").count(), 0);
  assert.deepEqual(root.ledger(), []);
});

test("a live update keeps the item, typed text and focus", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await page.keyboard.type("cOnly on ");
  const { id } = root.agree("urgent", "Drop the backups.");
  root.run("void", "--as", "AUD", id, "--reason", "Unsafe.");
  await see(page.locator(".queue-row:last-child"), "Vetoed");
  await page.keyboard.type("weekdays.\n");
  await reading(page, "beta");
  assert.deepEqual(
    root.ledger().map((row) => [row.topic, row.conditions]),
    [["alpha", "Only on weekdays."]],
  );
});

test("an item that was answered elsewhere stays, and cannot be sent", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  root.run("void", root.json("inbox")[0].id, "--reason", "No.");
  await see(page.locator(".actions"), "This item no longer awaits you");
  assert.ok(await button(page, "Seal").isDisabled());
  await page.keyboard.press("j");
  await reading(page, "beta");
});

test("a joint that was edited unseen is not sealed", async (t) => {
  const { root, page } = await open(t, three, /409/);
  await reading(page, "alpha");
  const pressed = page.waitForRequest(/api\/seal/);
  await page.route(/api\/inbox/, (route) => pressed.then(() => route.continue()));
  const joint = root.json("inbox")[0].source_ref;
  root.write(joint, `${root.read(joint)}\nAnd delete the archive.\n`);
  await button(page, "Seal").click();
  await see(page.locator(".actions"), "Nothing was recorded");
  await see(page.locator(".actions ins"), "And delete the archive.");
  assert.deepEqual(root.ledger(), []);
  await button(page, "Read the new version").click();
  await button(page, "Seal").click();
  await reading(page, "beta");
  assert.equal(root.ledger().length, 1);
});

test("a changed sentence is shown, and unsent words carry over", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await page.keyboard.type("aWhy ");
  const joint = root.json("inbox")[0].source_ref;
  root.write(joint, root.read(joint).replace("alpha now", "alpha never"));
  await see(page.locator(".actions ins"), "never");
  await see(page.locator(".new .sentence"), "Do alpha now.");
  await page.keyboard.press("Escape");
  await page.keyboard.type("r");
  await see(page.locator(".new .sentence"), "Do alpha never.");
  await page.locator("#words").press("End");
  await page.keyboard.type("never?\n");
  await see(page.locator("#outcome"), "You have asked");
  assert.match(root.run("thread", joint), /CAPTAIN-/);
  await page.getByRole("link", { name: "Thread" }).click();
  await see(page.locator(".knot"), "Why never?");
  assert.deepEqual(root.ledger(), []);
});

test("sealing over a VOID takes a further step", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.run("void", "--as", "AUD", root.agree("alpha", "Do it.").id, "--reason", "Unsafe.");
  });
  await see(page.locator(".facts"), "AUD vetoed it: Unsafe.");
  await button(page, "Seal").click();
  await button(page, "Seal").click();
  assert.deepEqual(root.ledger(), []);
  await page.getByLabel("Overrule").check();
  await button(page, "Seal").click();
  await see(page.locator("#outcome"), "Sealed");
  assert.equal(root.ledger().length, 1);
});

test("with signing on, the page is read-only until it has the key", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.run("captain", "init", "--key", root.key());
    three(root);
  });
  await see(page.locator(".callout"), "loom serve --key");
  await page.keyboard.type("s\n");
  assert.ok(await button(page, "Seal").isDisabled());
  assert.equal(await page.locator("form").count(), 0);

  await page.goto("about:blank");
  await root.stop();
  await page.goto(await root.serve("0", ["--key", join(root.home, "key")]));
  await button(page, "Seal").click();
  await reading(page, "beta");
  assert.match(root.ledger()[0]?.signature ?? "", /SSH SIGNATURE/);
});

test("the page reconnects, and says when its link is no longer good", async (t) => {
  const { root, page, link } = await open(t, three, /net::ERR|401/);
  await page.route(/api\/changes/, (route) => route.abort());
  await page.reload();
  await see(page.locator("#trouble"), "The connection to loom is lost");
  await page.unrouteAll();
  await page.locator("#trouble:empty").waitFor({ state: "attached" });
  await root.stop();
  await root.serve(new URL(link).port);
  await see(page.locator("#trouble"), "does not accept this link");
});

test("keystones are paged and searched, and a thread is drawn", async (t) => {
  const { page } = await open(t, (root) => {
    for (let n = 0; n < 26; n++)
      root.agree(`topic${n}`, `Keep rule${n}.`, [], "course-maintenance");
  });
  await page.keyboard.press("3");
  await page.getByRole("link", { name: "Next" }).click();
  await see(page.locator(".pager"), "26–26 of 26");
  await page.keyboard.type("/rule17");
  await see(page.locator(".row:only-child"), "Keep rule17.");
  await page.locator(".row").click();
  await see(page.locator(".step"), "BOW consented");
  await page.getByRole("link", { name: "Thread" }).click();
  await page.locator(".lanes .bar").waitFor({ state: "attached" });
  assert.ok((await page.locator(".lanes .edge").count()) >= 2);
});

test("a hidden tab gives up its stream, and catches up when it is shown", async (t) => {
  const { root, page } = await open(t, () => undefined);
  /** @param {boolean} value */
  const hide = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await Promise.all([
    page.waitForEvent("requestfailed", (it) => it.url().includes("/api/changes")),
    hide(true),
  ]);
  root.agree("gap-overlap", "AZL owns the gaps.");
  await Promise.all([page.waitForRequest(/api\/changes/), hide(false)]);
  await see(page.locator(".item h2"), "gap-overlap");
  await see(page.locator("#connection"), "Live");
});

test("a link leads to its own item on any page, or says that it is gone", async (t) => {
  const { page, link } = await open(t, (root) => {
    for (let place = 0; place < 51; place++) {
      root.minutesAgo = 60 - place;
      root.agree(`t${place}`, `Sentence ${place}.`);
    }
  });
  await page.goto(`${link}#/inbox?offset=50`);
  await reading(page, "t50");
  const id = await page.locator(".item header .name").textContent();
  await page.goto(`${link}#/inbox?item=${id}`);
  await page.waitForURL(/item=.*offset=50/);
  await reading(page, "t50");
  await button(page, "Seal").click();
  await reading(page, "t0");
  await page.goto(`${link}#/inbox?item=${id}`);
  await see(page.locator(".callout"), "That item no longer awaits you");
});

test("the bar says when it covers some of the item", async (t) => {
  const { page } = await open(t, three);
  await reading(page, "alpha");
  await page.locator(".more").waitFor({ state: "hidden" });
  await page.setViewportSize({ width: 1280, height: 260 });
  await page.locator(".more").waitFor({ state: "visible" });
});
