// A frame: what is at stake in a piece of work, and what is known.

/** @import { Frame } from "./types.js" */
/** @import { Fact } from "./widgets.js" */
import { el } from "./dom.js";
import { capital } from "./text.js";
import { badge } from "./widgets.js";

/** For each label, its words and its tone. */
const LABELS = new Map([
  ["OBS", { words: "Observed", tone: "good" }],
  ["DER", { words: "Derived", tone: "info" }],
  ["INT", { words: "Interpreted", tone: "plain" }],
  ["SPEC", { words: "Planned", tone: "due" }],
  ["Blocking", { words: "Blocking", tone: "bad" }],
  ["Deferred", { words: "Deferred", tone: "plain" }],
  ["Out-of-scope", { words: "Out of scope", tone: "plain" }],
  ["Informational", { words: "For information", tone: "plain" }],
]);

/** @param {string} line */
function labelled(line) {
  const [, head = "", text] = /^([\w-]+): (.*)$/s.exec(line) ?? [];
  const label = LABELS.get(head);
  const mark = badge(label?.words ?? "Unlabelled", label?.tone);
  return el("div", "labelled", mark, el("span", "", label ? text : line));
}

/** @param {string[] | undefined} tools */
export function toolList(tools = []) {
  return tools.flatMap((tool) => [el("code", "", tool), " "]);
}

/**
 * @param {Frame} frame
 * @returns {Fact[]}
 */
export function frameFacts(frame) {
  return [
    ["Revises because", frame.revises],
    ["Goal", frame.goal?.map((part) => el("p", "lines", capital(part)))],
    ["Risk", frame.risk],
    ["Rollback", frame.rollback],
    ["Evidence", frame.evidence?.map(labelled)],
    ["Open items", frame.open_items?.map(labelled)],
    ["Tools", toolList(frame.tools)],
  ];
}
