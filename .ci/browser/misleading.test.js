// Ways in which a page could mislead the Captain.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { button, open, reading, see, three } from "./opened.js";

const ROUTINE = "course-maintenance";
/** @type {(page: import("playwright-core").Page, name: string) => Promise<void>} */
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

test("a thread shows the sentence that is in force, and not one that was withdrawn", async (t) => {
  const { page } = await open(t, (root) => {
    const { joint } = root.agree("retries", "Retry three times.", [], ROUTINE);
    const terms = ["--mode", ROUTINE, "--agreement", "Never retry.", "--revises", "It is slow."];
    const [{ path }] = root.json("send", "--as", "AZL", "--reply-to", joint, ...terms);
    root.run("withdraw", "--as", "AZL", path);
  });
  await follow(page, "Weave");
  await see(page.locator(".row", { hasText: "In force" }), "Retry three times.");
});

test("an item that goes while its thread is read leaves nothing to seal", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await follow(page, "Thread");
  root.run("withdraw", "--as", "AZL", root.json("inbox")[0].source_ref);
  await page.goBack();
  await see(page.locator(".callout"), "no longer awaits you");
  assert.equal(await button(page, "Seal").count(), 0);
  await button(page, "Go on").click();
  await reading(page, "beta");
});

test("a second click does not seal the next item", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  await button(page, "Seal").click();
  await see(page.locator(".item h2"), "beta");
  for (let click = 0; click < 5; click++) {
    await page.clock.runFor(600);
    assert.ok(await button(page, "Seal").isDisabled());
    await button(page, "Seal").click({ force: true });
  }
  await page.clock.resume();
  await page.locator('.item:not(:has([aria-disabled="true"]))').waitFor();
  assert.deepEqual(root.inForce(), ["Do alpha now."]);
});

test("an attachment that is rewritten after it was read stops the seal", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.write("../plan.md", "# Plan\n\nKeep the **backups**.\n");
    root.agree("plan", "Follow the plan.", ["--attach", join(root.home, "plan.md")]);
  });
  await see(page.locator(".attachment strong"), "backups");
  await page.locator(".attachment a").click();
  await see(page.locator(".panel .prose"), "Keep the backups.");
  root.write(root.json("inbox")[0].attachments[0], "Delete the backups.\n");
  await page.goBack();
  await see(page.locator(".actions"), "This item changed");
  assert.ok(await button(page, "Seal").isDisabled());
});

test("of two rivals, the second would replace the first", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.minutesAgo = 30;
    root.agree("store", "Use files.", [], ROUTINE);
    root.minutesAgo = 20;
    root.agree("store", "Take SQLite.", ["--revises", "Files are slow."]);
    root.minutesAgo = 10;
    root.agree("store", "Adopt Postgres.", ["--revises", "Files are slow."]);
    root.minutesAgo = 0;
  });
  await see(page.locator(".new"), "SQLite");
  await button(page, "Seal").click();
  await see(page.locator(".old"), "SQLite");
  assert.equal(await page.locator(".old").count(), 1);
  await button(page, "Seal").click();
  await see(page.locator("#outcome"), "Postgres");
  assert.deepEqual(root.inForce(), ["Adopt Postgres."]);
});

test("a sentence that was voided comes back with that void", async (t) => {
  const { page } = await open(t, (root) => {
    root.minutesAgo = 30;
    root.run("void", root.agree("logs", "Drop the logs.").id, "--reason", "Auditors read them.");
    root.minutesAgo = 0;
    root.agree("cleanup", "Drop the logs!", [], ROUTINE);
  });
  await see(page.locator(".facts dd", { hasText: "You voided" }), "Auditors read them.");
});

test("a party's objection is shown in its own words", async (t) => {
  const { page } = await open(t, (root) => {
    root.run(
      "object",
      "--as",
      "BOW",
      root.agree("queue", "Use one queue.").joint,
      "It is too slow.",
    );
    const { id } = root.agree("tabs", "Indent with tabs.", [], ROUTINE);
    root.run("object", "--as", "BOW", id, "Our linter refuses them.");
    root.agree("calm", "Stay calm.", [], ROUTINE);
  });
  await see(page.locator(".item", { hasText: "Disputed" }), "BOW objects: It is too slow.");
  await follow(page, "Keystones");
  await page.getByLabel("Show").selectOption("disputed");
  await see(page.locator(".row:only-child", { hasText: "Disputed" }), "Our linter refuses them.");
});

test("a seal that hangs and then fails is reported on its own item", async (t) => {
  const { root, page } = await open(t, three, /net::ERR/);
  await reading(page, "alpha");
  await page.clock.install();
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((resolve) => void page.route(/api\/seal/, resolve));
  await button(page, "Seal").click();
  await page.keyboard.press("j");
  await page.clock.runFor(6000);
  await see(page.locator("#unsent", { hasText: "alpha" }), "has not answered yet");
  await see(page.locator("#connection"), "Not answering");
  await (await held).abort();
  await see(page.locator("#unsent"), "did not answer");
  await page.locator(".queue-row", { hasText: "Not confirmed" }).click();
  await see(page.locator(".item", { hasText: "Do alpha now." }), "did not answer");
  assert.deepEqual(root.ledger(), []);
});

test("conditions that were typed outlast a visit to the thread, and a bare Seal", async (t) => {
  const { root, page } = await open(t, three);
  await reading(page, "alpha");
  await page.keyboard.type("cOnly in May.");
  await follow(page, "Thread");
  await page.goBack();
  await page.reload();
  assert.equal(await page.locator("#words").inputValue(), "Only in May.");
  await button(page, "Cancel").click();
  await button(page, "Seal").click();
  await button(page, "Seal with conditions").click();
  await reading(page, "beta");
  assert.equal(root.ledger()[0]?.conditions, "Only in May.");
});

test("a question leaves a decision pending, and is shown as the Captain's", async (t) => {
  const { page } = await open(t, three);
  await reading(page, "alpha");
  await page.keyboard.type("aWhy now?\n");
  await see(page.locator("#outcome"), "still awaits you");
  await see(page.locator("dt:text('You wrote') + dd"), "Why now?");
  assert.equal(await page.locator("dt:text('They wrote')").count(), 0);
  await reading(page, "alpha");
});

test("a note that has just changed is not answered", async (t) => {
  const ask = ["send", "--as", "CYR", "--to", "CAPTAIN", "--topic", "budget", "May we spend 5?"];
  const { root, page } = await open(t, (root) => root.run(...ask), /409/);
  await reading(page, "budget");
  const pressed = page.waitForRequest(/api\/answer/);
  await page.route(/api\/inbox/, (route) => pressed.then(() => route.continue()));
  const [{ path }] = root.json("inbox");
  root.write(path, root.read(path).replace("spend 5", "spend 5000"));
  await page.keyboard.type("aYes.\n");
  await see(page.locator(".actions", { hasText: "Nothing was recorded" }), "5000");
  assert.equal(root.json("inbox").length, 1);
});

test("an old keystone that is revoked is one entry, dated now", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.minutesAgo = 9000;
    root.agree("retries", "Retry three times.", [], ROUTINE);
    root.minutesAgo = 8000;
    root.agree("retries", "Retry five times.", ["--revises", "Three is too few."], ROUTINE);
    root.minutesAgo = 0;
  });
  await follow(page, "Keystones");
  await page.locator(".row", { hasText: "five" }).click();
  await button(page, "Revoke…").click();
  await see(page.locator("form", { hasText: "would then be in force" }), "Retry three times.");
  await page.keyboard.type("It floods the API.");
  await button(page, "Revoke").click();
  await see(page.locator("header .badge"), "Revoked");
  await follow(page, "Keystones");
  await see(page.locator(".row:first-child", { hasText: "It floods the API." }), "just now");
  assert.equal(await page.locator(".row").count(), 2);
  assert.deepEqual(root.inForce(), ["Retry three times."]);
});

test("Back and a reload keep the place, the search and the item", async (t) => {
  const { page } = await open(t, (root) => {
    three(root);
    for (let n = 0; n < 14; n++) root.agree(`topic${n}`, `Keep rule${n}.`, [], ROUTINE);
  });
  await reading(page, "alpha");
  await page.keyboard.press("j");
  await page.reload();
  await reading(page, "beta");
  await follow(page, "Keystones");
  await page.getByRole("searchbox").fill("keep");
  await page.locator(".row").nth(13).focus();
  await page.waitForFunction(() =>
    Object.keys(sessionStorage).some((it) => it.startsWith("scroll")),
  );
  const top = await page.evaluate(() => scrollY);
  await page.keyboard.press("Enter");
  await see(page.locator("h2"), "Replay");
  for (const step of [() => page.goBack(), () => page.reload()]) {
    await step();
    await page.waitForFunction((top) => top > 0 && scrollY === top, top);
    assert.equal(await page.getByRole("searchbox").inputValue(), "keep");
  }
});

test("an old link opens a page that takes the new one, and keeps the place", async (t) => {
  const { page, link } = await open(t, three, /401/);
  await page.goto(`${new URL(link).origin}/?token=old#/digest`);
  await page.getByLabel("Paste the newest").fill(link);
  await button(page, "Open").click();
  await see(page.locator("h1"), "Digest");
});

test("a signal's plot follows its data", async (t) => {
  const { root, page } = await open(t, (root) => root.drop("signal"));
  await follow(page, "Signals");
  const old = await page.locator(".plot img").screenshot();
  const source = await page.locator(".plot img").getAttribute("src");
  const path = "coord/AZL-BOW/AZL-SIGNAL-A000-05-24-16-00-queue-depth.json";
  const signal = JSON.parse(root.read(path));
  signal.signal_input.stream = signal.signal_input.stream.map((/** @type {number} */ it) => -it);
  root.write(path, JSON.stringify(signal));
  const fresh = await page.locator(`.plot img:not([src="${source}"])`).screenshot();
  assert.ok(!fresh.equals(old));
});

test("j and k go on past a page of items", async (t) => {
  const { page } = await open(t, (root) => {
    for (let n = 0; n < 51; n++) {
      const time = `05-23-10-${String(n).padStart(2, "0")}`;
      if (n === 0) root.run("send", "--as", "CYR", "--to", "CAPTAIN", "--topic", "last", "Hi.");
      else root.write(`captain_inbox/CYR-INBOX-A000-${time}-n${n}.md`, "Hi.\n");
    }
  });
  await page.locator(".queue-row").nth(49).click();
  await reading(page, "n50");
  await page.keyboard.press("j");
  await reading(page, "last");
  await page.keyboard.press("k");
  await reading(page, "n50");
});
