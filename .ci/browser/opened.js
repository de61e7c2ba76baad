// The page, opened in Chromium on a root of its own.

/** @import { TestContext } from "node:test" */
/** @import { Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { after } from "node:test";
import { Root, launch } from "./root.js";

/** @type {Promise<import("playwright-core").Browser> | undefined} */
let browser;
after(async () => (await browser)?.close());

/**
 * Opens the page on a new root. A dialog, or a console error that is not expected, fails the test.
 * @param {TestContext} t
 * @param {(root: Root) => unknown} prepare
 * @param {RegExp} [expected]
 */
export async function open(t, prepare, expected) {
  const root = new Root();
  const page = await (await (browser ??= launch())).newPage();
  /** @type {string[]} */
  const errors = [];
  t.after(async () => {
    await page.close();
    await root.remove();
    assert.deepEqual(
      errors.filter((it) => !expected?.test(it)),
      [],
    );
  });
  page.setDefaultTimeout(15_000);
  page.on("console", (it) => it.type() === "error" && errors.push(it.text()));
  page.on("pageerror", (it) => errors.push(String(it)));
  page.on("dialog", (it) => (errors.push(`a dialog: ${it.message()}`), it.dismiss()));
  prepare(root);
  const link = await root.serve();
  await page.goto(link);
  await see(page.locator("#connection"), "Live");
  return { root, page, link };
}

/** @type {(place: Locator, text: string) => Promise<void>} */
export const see = (place, text) => place.filter({ hasText: text }).first().waitFor();
/** @type {(page: Page, name: string) => Locator} */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/**
 * Waits until this item is on the screen, has focus, and can be sealed.
 * @param {Page} page
 * @param {string} topic
 */
export async function reading(page, topic) {
  await see(page.locator(".item:focus h2"), topic);
  await page.locator('.item:not(:has([aria-disabled="true"]))').waitFor();
}

/** @param {Root} root */
export function three(root) {
  for (const [place, topic] of ["alpha", "beta", "gamma"].entries()) {
    root.minutesAgo = 30 - place;
    root.agree(topic, `Do ${topic} now.`);
  }
  root.minutesAgo = 0;
}
