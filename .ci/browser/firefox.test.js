// The main paths in Firefox, beside a running daemon. Puppeteer drives it, since Playwright needs a build of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { Root } from "./root.js";

test("in Firefox, items are sealed, voided, searched and revoked, and a rule is written", async (t) => {
  const root = new Root();
  const extraPrefsFirefox = { "network.proxy.type": 0, "network.dns.disabled": true };
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox,
  });
  t.after(() => Promise.all([browser.close(), root.remove()]));
  root.watch();
  const page = await browser.newPage();
  await page.goto(await root.serve());
  /** @type {(selector: string, text: string) => Promise<unknown>} */
  const see = (selector, text) =>
    page.waitForFunction(
      (selector, text) =>
        [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text)),
      {},
      selector,
      text,
    );
  /** @type {(selector: string) => Promise<void>} */
  const click = (selector) => page.locator(`${selector}:not([aria-disabled="true"])`).click();
  const settled = '.item:not(:has([aria-disabled="true"])) h2';

  await see(".column:not([hidden])", "Nothing awaits you");
  root.agree("alpha", "Do alpha now.");
  root.agree("beta", "Build a bridge.");
  await see(settled, "alpha");
  await click(".actions .primary");
  await see(settled, "beta");
  await page.keyboard.type("vToo soon.\n");
  await see("#outcome", "Voided");
  assert.deepEqual(root.inForce(), ["Do alpha now."]);

  await click('a[href="#/keystones"]');
  await page.locator("input[type=search]").fill("alpha");
  await click(".row");
  await click("button.danger");
  await page.keyboard.type("A slip.");
  await click("form button");
  await see("header .badge", "Revoked");
  await click("header .meta a");
  await page.waitForSelector(".lanes .mark");

  await click('a[href="#/write"]');
  await page.locator("form input").fill("money");
  await page.locator("form textarea").fill("Count in cents.");
  await click("form button");
  await see(".callout", "In force");
  root.drop("signal");
  await click('a[href="#/signals"]');
  await page.waitForSelector(".plot img");
  assert.deepEqual([root.inForce(), root.json("status")[0].running], [["Count in cents."], true]);
});
