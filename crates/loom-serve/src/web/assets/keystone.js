// One keystone: how it stands, the history of its line, and its replay.

/** @import { Replay, Revoking, Row, Step, View } from "./types.js" */
import { get } from "./api.js";
import { compare, patch } from "./diff.js";
import { el } from "./dom.js";
import { frameFacts, toolList } from "./frame.js";
import { keystoneRow, parties } from "./keystones.js";
import { region } from "./listing.js";
import { icon, role } from "./marks.js";
import { Revoke } from "./revoke.js";
import { backTo, parameter, to } from "./route.js";
import { capital, consents, date, fileName, plainDrift } from "./text.js";
import { badge, facts, fileLink, link, meta, objections, stateBadge, when } from "./widgets.js";

/** @param {Step} step */
function stepEntry(step) {
  const deed = el("span", "", el("strong", "", step.from.join(", ")), ` ${role(step.result).deed}`);
  return el(
    "li",
    "step",
    icon(step.result),
    el(
      "div",
      "stack tight",
      el(
        "div",
        "title",
        deed,
        step.withdrawn && badge("Withdrawn"),
        step.pruned && badge("Pruned"),
        step.timestamp && when(step.timestamp),
      ),
      step.reasoning && el("p", "lines", step.reasoning),
      step.frame && facts(frameFacts(step.frame)),
      meta(step.pruned ? el("span", "name", fileName(step.path)) : fileLink(step.path)),
    ),
  );
}

/**
 * Each sentence is marked where it differs from the one before.
 * @param {Row[]} history
 * @param {string} id
 */
function line(history, id) {
  return history.map((row, place) => {
    const before = history[place - 1]?.agreement;
    const entry = keystoneRow(row, compare(before ?? row.agreement, row.agreement).after);
    if (row.id === id) entry.setAttribute("aria-current", "true");
    return entry;
  });
}

/** @param {Replay["receipts"]} receipts */
function receiptList(receipts) {
  return facts(
    receipts.map(({ type, timestamp, hash, reason }) => [
      capital(type),
      [meta(date(timestamp), el("span", "name", hash.slice(0, 12))), reason],
    ]),
  );
}

/**
 * @param {string} title
 * @param {HTMLElement} content
 */
function section(title, content) {
  return el("section", "stack tight", el("h2", "", title), content);
}

/** @typedef {{row: Row | null, history: Row[], replay: Replay, diff: string | null, revoking: Revoking | null}} Keystone */

/** @param {Keystone} keystone */
function top({ row, replay, diff }) {
  const { standing, conditions } = replay.final_decision;
  const summary = facts([
    ["Standing", capital(standing)],
    ["Objections", objections(row?.objections ?? [])],
    ["Conditions", conditions && el("p", "lines", conditions)],
    ["Between", row && parties(row)],
    ["Mode", row && capital(row.mode.replace("-", " "))],
    ["Tools", toolList(row?.tools)],
    ["Binds", patch(diff)],
    ["Deferred", row?.deferred?.map((it) => el("p", "", it))],
    ["Drift", replay.drift && capital(plainDrift(replay.drift.reason))],
    ["Consent", capital(consents(replay.signed_by))],
    ["Signature", replay.signature && capital(replay.signature)],
  ]);
  return [
    el(
      "header",
      "",
      link(backTo("keystones"), "← Keystones"),
      el(
        "div",
        "title",
        el("h1", "", row?.topic || "Not in the ledger"),
        stateBadge(row?.standing ?? null),
        Boolean(row?.objections.length) && stateBadge("disputed"),
      ),
      meta(el("span", "name", replay.id), link(to("thread", { item: replay.id }), "Thread")),
    ),
    el("div", "panel stack", el("p", "sentence", replay.prompt_input.original_prompt), summary),
  ];
}

/** @param {Keystone} keystone */
function story({ history, replay }) {
  const steps = replay.tool_call_chain.map(stepEntry);
  return [
    history.length > 1 && section("History", el("div", "rows", line(history, replay.id))),
    steps.length > 0 && section("Replay", el("ol", "panel stack", steps)),
    replay.receipts.length > 0 &&
      section("Receipts", el("div", "panel", receiptList(replay.receipts))),
  ];
}

/** @returns {View} */
export function keystoneView() {
  const id = parameter("id");
  /** @type {Keystone} */
  let keystone;
  const load = async () => keystone;
  const [above, revoke, below] = [region(load, top), new Revoke(), region(load, story)];
  const refresh = async () => {
    keystone = await get("keystone", { id });
    revoke.update(keystone.replay.id, keystone.revoking);
    await Promise.all([above.refresh(), below.refresh()]);
  };
  return { element: el("div", "column", above.element, revoke.element, below.element), refresh };
}
