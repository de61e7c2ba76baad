// The place in the page, as the URL's hash: `#/VIEW?NAME=VALUE`.

import { keep, recall } from "./memory.js";

/** The entry of the history whose scroll is being noted. */
let entry = "";

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  if (entry && entry === history.state) keep(`scroll ${entry}`, scrollY);
});

export function here() {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, query: new URLSearchParams(query) };
}

/** @param {string} name */
export function parameter(name) {
  return here().query.get(name) ?? "";
}

export function offset() {
  return Math.max(0, Number.parseInt(parameter("offset"), 10) || 0);
}

/**
 * @param {string} view
 * @param {Record<string, string>} query Empty values are left out.
 */
export function to(view, query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return search ? `#/${view}?${search}` : `#/${view}`;
}

/**
 * This place, with some parameters changed.
 * @param {Record<string, string>} changes
 */
export function varied(changes) {
  const { view, query } = here();
  return to(view, { ...Object.fromEntries(query), ...changes });
}

/**
 * Changes parameters of this place, and leaves its view as it is.
 * @param {Record<string, string>} changes
 */
export function restate(changes) {
  history.replaceState(history.state, "", varied(changes));
  keep(`place ${here().view}`, location.hash);
  dispatchEvent(new Event("placechange"));
}

/**
 * A list as it was last seen, with its search and its page.
 * @param {string} view
 */
export function backTo(view) {
  return /** @type {string | null} */ (recall(`place ${view}`)) ?? to(view);
}

/** Call this on coming to a place. Once that is drawn, call what it gives, to scroll to where it was left. */
export function arrive() {
  const own = history.state ?? String(Math.random());
  history.replaceState(own, "", location.hash || to("inbox"));
  keep(`place ${here().view}`, location.hash);
  entry = "";
  scrollTo(0, 0);
  return () => {
    if (history.state !== own) return;
    /** @type {number | null} */
    const top = recall(`scroll ${own}`);
    if (top) scrollTo(0, top);
    entry = own;
  };
}
