// Parts of a view that follow the server: live regions, paging and search.

/** @import { Child } from "./dom.js" */
/** @import { View } from "./types.js" */
import { el, refill } from "./dom.js";
import { rowKeys } from "./keys.js";
import { coalesced } from "./live.js";
import { here, offset, parameter, restate, varied } from "./route.js";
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
    el(
      "a",
      {
        class: "button",
        href: varied({
          offset: target > 0 ? `${target}` : "",
          item: here().view === "inbox" ? "" : parameter("item"),
        }),
      },
      label,
    );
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
  restate({ [name]: value, offset: "" });
  dispatchEvent(new Event("filterchange"));
}

/**
 * A filter with a few values.
 * @param {string} name
 * @param {string} label
 * @param {Record<string, string>} options The words for each value.
 */
export function choice(name, label, options) {
  const entries = Object.entries(options).map(([value, words]) => el("option", { value }, words));
  const control = el("select", "", entries);
  control.value = parameter(name);
  control.addEventListener("change", () => filter(name, control.value));
  return el("label", "check", label, control);
}

export function kinds() {
  return choice("only", "Show", {
    "": "all",
    stuck: "stuck",
    disputed: "disputed",
    "self-ratified": "self-ratified",
  });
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
