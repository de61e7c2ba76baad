// The one place where HTML enters the page: Markdown that the server has rendered and sanitised.

import { el } from "./dom.js";
import { visible } from "./text.js";

/** @param {string | null} html */
export function rendered(html) {
  if (!html?.trim()) return null;
  const body = el("div", "prose");
  // eslint-disable-next-line no-restricted-properties
  body.innerHTML = html;
  const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.nodeValue = visible(texts.currentNode.nodeValue ?? "");
  // These may scroll sideways, which a keyboard can do only with the focus.
  for (const wide of body.querySelectorAll("table, pre")) wide.setAttribute("tabindex", "0");
  for (const link of body.querySelectorAll("a")) {
    if (link.getAttribute("href")?.startsWith("#")) continue;
    link.target = "_blank";
    link.rel = "noopener noreferrer";
    link.title = link.href;
  }
  return body;
}
