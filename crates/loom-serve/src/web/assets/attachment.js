// Files, shown as what they are: an image, Markdown, or text.

import { Failure, get } from "./api.js";
import { el, fill } from "./dom.js";
import { rendered } from "./markdown.js";
import { isImage, plot } from "./plot.js";
import { failed, fileLink } from "./widgets.js";

/** An item may have any number; the rest are links. */
const MOST_SHOWN = 10;

/**
 * A document, with its images in place of the links to them.
 * @param {string} html
 */
export function illustrated(html) {
  const body = rendered(html);
  for (const link of body?.querySelectorAll("a") ?? []) {
    const [, query] = /^#\/file\?(.*)$/.exec(link.getAttribute("href") ?? "") ?? [];
    const path = new URLSearchParams(query).get("path");
    if (path && isImage(path)) link.after(plot(path));
  }
  return body;
}

/** @param {string} path */
function content(path) {
  if (isImage(path)) return plot(path);
  if (!/\.(md|markdown)(\.data)?$/i.test(path)) return null;
  const place = el("div", "enclosed");
  get("document", { path }).then(
    (/** @type {{html: string}} */ { html }) => fill(place, illustrated(html)),
    (error) => fill(place, failed(Failure.from(error))),
  );
  return place;
}

/** @param {string[]} paths */
export function attachments(paths) {
  return paths.map((path, place) =>
    el("div", "attachment", el("p", "", fileLink(path)), place < MOST_SHOWN && content(path)),
  );
}
