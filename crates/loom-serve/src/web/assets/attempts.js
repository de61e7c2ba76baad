// The Captain's answers that are on their way, or have failed. They outlast the item and the view.

import { Failure } from "./api.js";
import { el, fill } from "./dom.js";
import { here, to } from "./route.js";
import { button, callout, link, message } from "./widgets.js";

/** @typedef {{what: string, failure: Failure | null, isOver: boolean}} Attempt */

const SLOW = new Failure(0, "loom has not answered yet", "it may or may not be recorded");

/** @type {Map<string, Attempt>} By the name of the item. */
export const attempts = new Map();

/**
 * @param {string[]} names
 * @param {Attempt | null} attempt
 */
export function note(names, attempt) {
  for (const name of names) {
    if (attempt) attempts.set(name, attempt);
    else attempts.delete(name);
  }
  dispatchEvent(new Event("attemptchange"));
}

/**
 * Sends an answer to some items, and gives its result, or null if it failed.
 * @template T
 * @param {string[]} names
 * @param {string} what Such as "The seal of orders".
 * @param {(onSlow: () => void) => Promise<T>} send
 */
export async function attempt(names, what, send) {
  note(names, { what, failure: null, isOver: false });
  try {
    const result = await send(() => note(names, { what, failure: SLOW, isOver: false }));
    note(names, null);
    return result;
  } catch (error) {
    note(names, { what, failure: Failure.from(error), isOver: true });
    return null;
  }
}

/** @param {Attempt | undefined} attempt */
export function trouble(attempt) {
  if (!attempt?.failure) return null;
  const { what, failure, isOver } = attempt;
  const words = [failure.message, failure.help].filter(Boolean).join("; ");
  const title = `${what} ${isOver && failure.status !== 0 ? "was not recorded" : "is not confirmed"}`;
  return callout("bad", title, el("p", "", message(words)));
}

/**
 * Shows the failures of the items that are not on the screen.
 * @param {HTMLElement} place
 */
export function showElsewhere(place) {
  const { view, query } = here();
  const shown = view === "inbox" ? attempts.get(query.get("item") ?? "") : undefined;
  const notices = [...new Set(attempts.values())].map((attempt) => {
    const names = [...attempts.keys()].filter((name) => attempts.get(name) === attempt);
    const notice = attempt === shown ? null : trouble(attempt);
    const open = link(to("inbox", { item: names[0] ?? "" }), "Open the item");
    const hide = attempt.isOver && button("Hide this", () => note(names, null));
    notice?.append(el("div", "buttons", open, hide));
    return notice;
  });
  if (place.textContent !== notices.map((it) => it?.textContent).join("")) fill(place, notices);
}
