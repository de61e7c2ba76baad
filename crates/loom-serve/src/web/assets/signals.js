// Signals, each with the result of its pass.

/** @import { Page, Signal, View } from "./types.js" */
import { get } from "./api.js";
import { el } from "./dom.js";
import { pager, region } from "./listing.js";
import { plot } from "./plot.js";
import { offset, to } from "./route.js";
import { capital } from "./text.js";
import { empty, fileLink, link, message, meta, stateBadge, when } from "./widgets.js";

const SIGNALS_A_PAGE = 10;
const NO_REPORT = "It has no report yet. `loom watch` or `loom weave` makes one.";

/** @param {Signal} signal */
function card(signal) {
  const isPartial = signal.status === "complete" && signal.summary?.includes("; suppressed: ");
  return el(
    "article",
    "panel stack tight",
    el(
      "div",
      "title",
      el("h2", "", signal.topic || "Untitled"),
      stateBadge(isPartial ? "partial" : (signal.status ?? "awaiting-report")),
    ),
    el("p", "", signal.status ? capital(signal.summary ?? "") : message(NO_REPORT)),
    meta(
      signal.report && link(to("file", { path: signal.report }), "Read the report"),
      signal.from.join(", "),
      when(signal.stamped_at),
      fileLink(signal.path),
    ),
    signal.plots.map(plot),
  );
}

/** @param {Page<Signal>} page */
function draw({ total, items }) {
  const help = "`loom ipd new` prints one to fill in, and `loom send --type SIGNAL` sends it.";
  return [
    el("h1", "", "Signals"),
    total === 0 && empty("No signals yet", `A signal is a stream of samples to examine. ${help}`),
    ...items.map(card),
    pager(total, SIGNALS_A_PAGE),
  ];
}

/** @returns {View} */
export function signalsView() {
  const query = { offset: offset(), limit: SIGNALS_A_PAGE };
  const view = region(() => get("signals", query), draw);
  view.element.classList.add("column");
  return view;
}
