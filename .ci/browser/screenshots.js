// Saves a screenshot of each view, empty and full, light and dark, on a desktop and a phone.

/** @import { Page } from "playwright-core" */
import { join } from "node:path";
import { Root, launch } from "./root.js";
import { populate, tour } from "./sample.js";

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
  root.minutesAgo = 9500;
  for (let n = 0; n < 195; n++)
    root.agree(`module${n}`, `Team ${n} owns module ${n}.`, [], "course-maintenance");
  root.minutesAgo = 9400;
  for (let n = 0; n < 9; n++) root.agree(`service${n}`, `Service ${n} is split off.`);
  populate(root);
  await page.goto(await root.serve());
  await tour(page, (name) => shoot(page, name, "main"));

  const { joint } = root.agree("edited", `Keep ${"long".repeat(40)} names.`, ["For now."]);
  await page.keyboard.press("1");
  await page.locator(".queue-row", { hasText: "edited" }).click();
  root.write(joint, `${root.read(joint)}\nAnd delete the archive.\n`);
  await shoot(page, "changed", ".actions .callout");
  root.run("captain", "init", "--key", root.key(), "--yes");
  await page.reload();
  await shoot(page, "read-only", "main > * > * > .callout");
  await page.goto(new URL(page.url()).origin);
  await shoot(page, "sign-in", "form");
} finally {
  await browser.close();
  await root.remove();
}
