// Parts of a view that follow the server: live regions, paging and search.

/** @import { Child } from "./dom.js" */
/** @import { View } from "./types.js" */
import { el, refill } from "./dom.js";
import { rowKeys } from "./keys.js";
import { coalesced } from "./live.js";
import { offset, parameter, varied } from "./route.js";
import { key } from "./widgets.js";

export const PAGE_SIZE = 25;

/**
 * A region that is drawn again only when its data has changed.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child[]} draw
 * @returns {View}
 */
export function region(load, draw) {
  const element = el("div", "stack");
  let drawn = "";
  const refresh = coalesced(async () => {
    const place = location.hash;
    const data = await load();
    const now = JSON.stringify([place, data]);
    if (now !== drawn) refill(element, draw(data));
    drawn = now;
  });
  return { element, refresh };
}

/**
 * @param {number} total
 * @param {number} size
 */
export function pager(total, size = PAGE_SIZE) {
  const start = offset();
  if (total <= size && start === 0) return null;
  /** @type {(label: string, target: number) => HTMLElement} */
  const turn = (label, target) =>
    el("a", { class: "button", href: varied({ offset: target > 0 ? `${target}` : "" }) }, label);
  const range = `${start + 1}–${Math.min(start + size, total)} of ${total.toLocaleString("en")}`;
  return el(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    el("span", "", start < total ? range : "Past the end of the list"),
    start > 0 && turn("Previous", Math.min(start, total) - size),
    start + size < total && turn("Next", start + size),
  );
}

/**
 * Puts a filter in the URL, and has the page fetch again without rebuilding the view.
 * @param {string} name
 * @param {string} value
 */
export function filter(name, value) {
  history.replaceState(null, "", varied({ [name]: value, offset: "" }));
  dispatchEvent(new Event("filterchange"));
}

/**
 * A list under a title and a search field.
 * @param {string} title
 * @param {string} prompt
 * @param {View} list
 * @param {...Child} filters
 * @returns {View}
 */
export function searchable(title, prompt, list, ...filters) {
  const field = el("input", { type: "search", placeholder: prompt, "aria-label": prompt });
  const rows = rowKeys(list.element);
  field.value = parameter("q");
  field.addEventListener("input", () => filter("q", field.value.trim()));
  field.addEventListener("keydown", (event) => event.key === "Enter" && rows.j());
  const search = el("div", { class: "search", role: "search" }, field, key("/"));
  const head = el("div", "view-head", el("h1", "", title), ...filters, search);
  return {
    element: el("div", "column", head, list.element),
    refresh: list.refresh,
    keys: { ...rows, "/": () => field.focus() },
  };
}
