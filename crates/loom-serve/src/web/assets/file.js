// One file of coord or the inbox: a message, a report or a plot.

/** @import { View } from "./types.js" */
import { Failure, bytes, get } from "./api.js";
import { el } from "./dom.js";
import { region } from "./listing.js";
import { rendered } from "./markdown.js";
import { isPlot, plot } from "./plot.js";
import { parameter } from "./route.js";
import { fileName } from "./text.js";
import { button, meta, toast } from "./widgets.js";

/** @param {string} path */
async function download(path) {
  const blob = new Blob([await bytes(path)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(blob);
  el("a", { href, download: fileName(path) }).click();
  URL.revokeObjectURL(href);
}

/**
 * A document, with its plots in place of the links to them.
 * @param {{html: string}} document
 */
function draw({ html }) {
  const body = rendered(html);
  for (const link of body?.querySelectorAll("a") ?? []) {
    const [, query] = /^#\/file\?(.*)$/.exec(link.getAttribute("href") ?? "") ?? [];
    const path = new URLSearchParams(query).get("path");
    if (path && isPlot(path)) link.replaceWith(plot(path));
  }
  return [el("div", "panel", body ?? "This file has no text.")];
}

/** @returns {View} */
export function fileView() {
  const path = parameter("path");
  const content = isPlot(path)
    ? { element: el("div", "panel", plot(path)), refresh: () => Promise.resolve() }
    : region(() => get("document", { path }), draw);
  const save = () => void download(path).catch((error) => toast(Failure.from(error).message));
  const head = el(
    "div",
    "view-head",
    el("header", "", el("h1", "file-name", fileName(path)), meta(el("span", "name", path))),
    button("Back", () => history.back()),
    button("Download", save),
  );
  return { element: el("div", "column", head, content.element), refresh: content.refresh };
}
