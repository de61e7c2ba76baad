// What the Captain does beyond answering, and whether everyone can use it.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { button, open, reading, see, three } from "./opened.js";
import { populate, tour } from "./sample.js";

test("a seal is revoked straight away", async (t) => {
  const { root, page } = await open(t, three);
  await button(page, "Seal").click();
  await page.getByRole("link", { name: "Revoke" }).click();
  await see(page.locator("form"), "Nothing would then be in force");
  await page.getByLabel("Why you revoke it").fill("A slip.");
  await button(page, "Revoke").click();
  await see(page.locator("header .badge"), "Revoked");
  assert.deepEqual(root.inForce(), []);
});

test("a note is dismissed and a stuck joint voided, and the digest takes their place", async (t) => {
  const { root, page } = await open(t, (root) => {
    root.run("send", "--as", "CYR", "--to", "CAPTAIN", "--topic", "lunch", "Hungry?");
    const { joint } = root.agree("images", "Serve AVIF only.");
    root.write(
      joint,
      root.read(joint).replace("---\n", '---\nopen_items: ["Blocking: Phones."]\n'),
    );
    root.run("claim", "--as", "AZL", "src/", "Tidy up.");
  });
  await button(page, "Dismiss").click();
  await reading(page, "images");
  await page.keyboard.type("vIt cannot work.");
  await button(page, "Void").click();
  await see(page.locator("section", { hasText: "Claimed files" }), "Tidy up.");
  assert.deepEqual([root.json("inbox"), root.json("open", "--as", "CYR")], [[], []]);
});

test("a message goes out, is found by its body, and shows who is silent", async (t) => {
  const { root, page } = await open(t, three);
  await page.getByRole("link", { name: "Write" }).click();
  await page.getByLabel("To:").fill("AZL, BOW");
  await page.getByLabel("Subject").fill("freeze");
  await page.getByLabel("Your message").fill("Do not deploy today.");
  await button(page, "Send").click();
  await see(page.locator(".callout"), "Sent to AZL, BOW.");
  root.run("ack", "--as", "AZL", root.json("read", "--as", "AZL")[0].path);
  await page.getByRole("link", { name: "Weave" }).click();
  await page.getByRole("searchbox").fill("today deploy");
  await page.locator(".row:only-child", { hasText: "BOW owes an answer" }).click();
  await see(page.locator(".lane-names .silent"), "BOW");
});

test("every view has a title of its own, fits a phone, and has no serious fault for axe", async (t) => {
  const { page } = await open(t, populate);
  const titles = new Map();
  await tour(page, async (name) => {
    titles.set(name.split("-")[0], await page.title());
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of /** @type {const} */ ([
      ["dark", 390],
      ["light", 1280],
    ])) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      /** @type {axe.AxeResults} */
      const { violations } = await page.evaluate(
        "axe.run({ preload: false, resultTypes: ['violations'] })",
      );
      const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact ?? ""));
      assert.deepEqual(
        serious.map((it) => [name, it.id, it.nodes[0]?.html]),
        [],
      );
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        name,
      );
    }
  });
  assert.equal(new Set(titles.values()).size, titles.size);
});
