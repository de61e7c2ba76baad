// Saves a screenshot of each view, empty and full, light and dark, on a desktop and a phone.

/** @import { Page } from "playwright-core" */
import { join } from "node:path";
import { Root, launch } from "./root.js";
import { populate } from "./sample.js";

const folder = process.argv[2] ?? ".";
const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 800 } };

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} ready A selector that matches once the view is drawn.
 */
async function shoot(page, name, ready) {
  await page.locator(ready).first().waitFor({ state: "attached" });
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      const path = join(folder, `${name}-${size}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) {
      throw new Error(`${name} is wider than a ${size}`);
    }
  }
  await page.setViewportSize(SIZES.desktop);
}

/** @param {Page} page */
async function tour(page) {
  /** @type {(selector: string, hasText: string) => Promise<void>} */
  const click = (selector, hasText) => page.locator(selector, { hasText }).first().click();
  for (const topic of ["orders", "cleanup", "load-test", "images", "backups"]) {
    await click(".queue-row", topic);
    if (topic === "backups") await page.keyboard.type("cKeep refund records for 30 days.");
    await shoot(page, `inbox-${topic}`, ".item h2");
  }
  await click("nav a", "Weave");
  await shoot(page, "threads", ".row");
  await click(".row", "releases");
  await shoot(page, "thread", ".lanes .mark");
  await click("nav a", "Keystones");
  await shoot(page, "keystones", ".row");
  await click(".row", "retries");
  await shoot(page, "keystone", ".step");
  await click("nav a", "Signals");
  await shoot(page, "signals", ".plot img");
  await click("a", "Read the report");
  await shoot(page, "report", ".prose");
}

const [browser, root] = [await launch(), new Root()];
try {
  const page = await browser.newPage();
  const link = await root.serve();
  for (const view of ["inbox", "threads", "keystones", "signals"]) {
    await page.goto("about:blank");
    await page.goto(`${link}#/${view}`);
    await shoot(page, `empty-${view}`, ".empty:visible");
  }
  await root.stop();
  await shoot(page, "offline", "#trouble .callout");
  populate(root);
  await page.goto(await root.serve());
  await tour(page);

  const { joint } = root.agree("edited", `Keep ${"long".repeat(40)} names.`, ["For now."]);
  await page.keyboard.press("1");
  await page.locator(".queue-row", { hasText: "edited" }).click();
  root.write(joint, `${root.read(joint)}\nAnd delete the archive.\n`);
  await shoot(page, "changed", ".actions .callout");
  root.run("captain", "init", "--key", root.key(), "--yes");
  await page.reload();
  await shoot(page, "read-only", "main > * > * > .callout");
} finally {
  await browser.close();
  await root.remove();
}
