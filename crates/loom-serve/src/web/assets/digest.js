// What has been decided lately, what is not moving, and who holds which files.

/** @import { Line, View } from "./types.js" */
import { get } from "./api.js";
import { compare } from "./diff.js";
import { el } from "./dom.js";
import { choice, region } from "./listing.js";
import { parameter, to } from "./route.js";
import { capital, count } from "./text.js";
import { badge, empty, link, meta } from "./widgets.js";

const HEADINGS = {
  replaced: "Replaced by agents alone",
  disputed: "Disputed",
  stalled: "Stalled",
  pending: "Awaiting you",
  revoked: "Revoked",
  claimed: "Claimed files",
  new: "New",
};
/** Under one heading. */
const MOST_LINES = 20;

/** @param {Line} line */
function placeOf({ kind, id, path }) {
  if (kind === "stalled" || kind === "pending") return to("inbox", { item: id ?? path });
  if (kind === "claimed") return to("file", { path });
  return id ? to("keystone", { id }) : to("thread", { item: path });
}

/** @param {Line} line */
function row(line) {
  const sentence = line.agreement ?? "";
  const sides = line.replaces.map((old) => compare(old.agreement ?? old.id, sentence));
  return el(
    "a",
    { class: "row", href: placeOf(line) },
    sides.map((it) => el("p", "past", "Was: ", it.before)),
    el("p", "", sides[0]?.after ?? sentence),
    line.reason && el("p", "aside clamp", capital(line.reason)),
    meta(
      line.agents.join(", "),
      line.kind === "new" && (line.sealed ? badge("Sealed", "good") : "self-ratified"),
    ),
  );
}

/** @param {{lines: Line[]}} digest */
function draw({ lines }) {
  const sections = Object.entries(HEADINGS).map(([kind, heading]) => {
    const own = lines.filter((it) => it.kind === kind);
    const most = parameter("all") === kind ? own.length : MOST_LINES;
    const all = to("digest", { days: parameter("days"), all: kind });
    const more = own.length > most && link(all, `Show all ${count(own.length, "line")}`);
    const rows = el("div", "rows", own.slice(0, most).map(row));
    return own.length > 0 && el("section", "stack tight", el("h2", "", heading), rows, more);
  });
  const help = "Agreements, disputes and claims appear here.";
  return [lines.length === 0 && empty("Nothing has been decided in that time", help), ...sections];
}

export function digestRegion() {
  return region(() => get("digest", { days: parameter("days") }), draw);
}

/** @returns {View} */
export function digestView() {
  const { element, refresh } = digestRegion();
  const spans = choice("days", "Since", { "": "a week ago", 1: "a day ago", 30: "a month ago" });
  const head = el("div", "view-head", el("h1", "", "Digest"), spans);
  return { element: el("div", "column", head, element), refresh };
}
