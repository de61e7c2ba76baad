// One file of coord or the inbox: a message, a report or an image.

/** @import { View } from "./types.js" */
import { Failure, bytes, get } from "./api.js";
import { illustrated } from "./attachment.js";
import { el, fill } from "./dom.js";
import { region } from "./listing.js";
import { isImage, plot } from "./plot.js";
import { parameter } from "./route.js";
import { fileName } from "./text.js";
import { button, failed, meta } from "./widgets.js";

/** @param {string} path */
async function download(path) {
  const blob = new Blob([await bytes(path)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(blob);
  el("a", { href, download: fileName(path) }).click();
  URL.revokeObjectURL(href);
}

/** @returns {View} */
export function fileView() {
  const [path, error] = [parameter("path"), el("div", { role: "alert" })];
  const content = region(
    () => get("document", { path }),
    (/** @type {{html: string}} */ { html }) => [
      el(
        "div",
        "panel",
        isImage(path) ? plot(path) : (illustrated(html) ?? "This file has no text."),
      ),
    ],
  );
  const save = () => void download(path).catch((it) => fill(error, failed(Failure.from(it))));
  const head = el(
    "div",
    "view-head",
    el("header", "", el("h1", "file-name", fileName(path)), meta(el("span", "name", path))),
    button("Back", () => history.back()),
    button("Download", save),
  );
  return { element: el("div", "column", head, error, content.element), refresh: content.refresh };
}
