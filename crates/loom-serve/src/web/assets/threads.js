// The list of threads.

/** @import { Page, Thread } from "./types.js" */
import { get } from "./api.js";
import { el } from "./dom.js";
import { PAGE_SIZE, kinds, pager, region, searchable } from "./listing.js";
import { offset, parameter, to } from "./route.js";
import { count, owing } from "./text.js";
import { empty, message, meta, stateBadge, when } from "./widgets.js";

/** @param {Thread} thread */
function row(thread) {
  return el(
    "a",
    { class: "row", href: to("thread", { item: thread.path }) },
    el("div", "title", el("strong", "", thread.topic || "Untitled"), stateBadge(thread.state)),
    thread.agreement && el("p", "clamp", thread.agreement),
    thread.reason && el("p", "aside clamp", message(thread.reason)),
    meta(
      thread.awaiting.length > 0 && el("strong", "", owing(thread.awaiting)),
      thread.agents.join(", "),
      count(thread.files, "file"),
      when(thread.last),
    ),
  );
}

function nothing() {
  return parameter("q") || parameter("only")
    ? empty("No thread matches", "Try fewer words, or show all.")
    : empty(
        "No threads yet",
        "An agent starts one with `loom send`, or by dropping a stamped file into coord.",
      );
}

export function threadsView() {
  const list = region(
    () =>
      get("threads", {
        q: parameter("q"),
        only: parameter("only"),
        offset: offset(),
        limit: PAGE_SIZE,
      }),
    (/** @type {Page<Thread>} */ { total, items }) => [
      total === 0 && nothing(),
      items.length > 0 && el("div", "rows", items.map(row)),
      pager(total),
    ],
  );
  return searchable("The weave", "Search threads", list, kinds());
}
