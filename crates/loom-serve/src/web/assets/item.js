// What the Captain reads of one inbox item.

/** @import { Item } from "./types.js" */
import { attachments } from "./attachment.js";
import { compare, patch } from "./diff.js";
import { el } from "./dom.js";
import { frameFacts } from "./frame.js";
import { rendered } from "./markdown.js";
import { to } from "./route.js";
import { capital, consents, plainDrift } from "./text.js";
import {
  badge,
  callout,
  facts,
  fileLink,
  link,
  message,
  meta,
  objections,
  when,
} from "./widgets.js";

/** @param {Item} item */
export function nameOf(item) {
  return item.id ?? item.path;
}

/** @param {Item} item */
export function titleOf(item) {
  return item.charter ? "The charter" : item.topic || "Untitled";
}

/** @param {Item} item */
export function badges(item) {
  return [
    item.verdict === "VOID" && badge("Vetoed", "bad"),
    item.verdict === "888_HOLD" && badge(item.drift ? "Drift" : "Held", "due"),
    item.frame.intensity === "critical" && badge("Critical", "bad"),
    item.objections.length > 0 && badge("Disputed", "bad"),
    item.history.length > 0 && badge("Refused before", "due"),
    item.captain_html && badge("You asked", "info"),
    item.notes.length > 0 && badge("See notes", "info"),
    item.kind === "stalled" && badge("Stalled", "due"),
    item.kind === "permit" && badge("Permit", "due"),
    item.kind === "note" && badge("Note", "info"),
    item.kind === "stuck" && badge("Stuck"),
  ];
}

/**
 * @param {"old" | "new"} side
 * @param {string} label
 * @param {(string | HTMLElement)[]} words
 * @param {HTMLElement | null} [remark]
 */
function sentence(side, label, words, remark) {
  const text = el("div", "", el("p", "sentence", words), remark);
  return el("div", `side ${side}`, el("span", "label", label), text);
}

/** @param {Item} item */
function change({ agreement, replaces }) {
  if (!agreement) return null;
  const sides = replaces.map((old) => ({ old, ...compare(old.agreement ?? "", agreement) }));
  const olds = sides.map(({ old, before }) => {
    const source = el("a", { href: to("keystone", { id: old.id }), class: "name" }, old.id);
    const remark = meta(source, old.conditions && `Sealed on condition: ${old.conditions}`);
    return sentence("old", "Replaces", old.agreement ? before : ["(not in the ledger)"], remark);
  });
  const isSame = replaces.length === 1 && replaces[0]?.agreement === agreement;
  const remark = isSame ? meta("The sentence is the same.") : null;
  const fresh = sentence("new", "Proposed", sides[0]?.after ?? [agreement], remark);
  return el("div", "change", olds, fresh);
}

/**
 * The guard's account, without what the item shows elsewhere.
 * @param {Item} item
 */
function driftLines(item) {
  const known = new Set([
    `After: ${item.agreement}`,
    ...item.replaces.map((old) => `Before: ${old.agreement}`),
  ]);
  const lines = item.drift?.split("\n") ?? [];
  return lines
    .filter((line) => !known.has(line) && !item.reason.includes(line))
    .map((line) => el("p", "", capital(plainDrift(line))));
}

/**
 * The reasons, one to a line, with who stopped it in place of the name of their file.
 * @param {Item} item
 */
function reasons(item) {
  return item.reasons.map((part) => {
    const [, verdict, agent, rest] =
      /^the (\w+) ([A-Z][A-Z\d]*)-\S+ cites it(.*)$/s.exec(part) ?? [];
    if (agent) {
      const deed = { veto: "vetoed", objection: "objected to" }[verdict ?? ""] ?? "held";
      return el("p", "", el("strong", "", `${agent} ${deed} it`), rest);
    }
    const words = plainDrift(part).replace(
      /^it says direction-change/,
      "its parties call it a change of direction",
    );
    return el("p", "", message(words));
  });
}

/** @param {Item["history"][number]} earlier */
function refusal({ action, id, agreement, reason, at }) {
  const deed = link(to("keystone", { id }), `You ${action}`);
  return el("p", "lines", deed, ` “${agreement}” `, at && when(at), reason && `: ${reason}`);
}

/** @param {Item} item */
export function itemBody(item) {
  const path = item.source_ref ?? item.path;
  // The headline of a short task is the whole of it.
  const beside = item.agreement?.endsWith(`: ${item.beside}`) ? null : item.beside;
  const body = [beside && el("p", "lines", beside), rendered(item.html)];
  const isNote = item.kind === "note";
  const waiting = `${item.waiting.join(", ")} ${item.waiting.length === 1 ? "waits" : "wait"}`;
  return [
    el(
      "header",
      "",
      el("div", "title", el("h2", { id: "item-title" }, titleOf(item)), badges(item)),
      meta(
        item.waiting.length > 0 && waiting,
        el("span", "", "stamped ", when(item.since)),
        !item.charter && link(to("thread", { item: path }), "Thread"),
        item.id ? el("span", "name", item.id) : fileLink(path),
      ),
    ),
    item.changes.length > 0 &&
      callout(
        "due",
        "It has changed since it reached your inbox",
        item.changes.map((it) => el("p", "", message(it))),
      ),
    change(item),
    ...(isNote ? body : []),
    item.kind === "stuck" &&
      callout(
        "plain",
        "It cannot be sealed until its parties mend it. You can ask them, or void it.",
      ),
    facts([
      ["Why it is here", !isNote && reasons(item)],
      ["Objections", objections(item.objections)],
      ["You said before", item.history.map(refusal)],
      ["Consent", item.id && item.waiting.length > 0 && capital(consents(item.signed_by))],
      ["No consent from", item.missing.join(", ")],
      ["Drift", driftLines(item)],
      ["Endorsed by", item.endorsed_by.join(", ")],
      ...frameFacts(item.frame),
      ["They wrote", !isNote && body],
      ["You wrote", rendered(item.captain_html)],
      [item.kind === "permit" ? "Change" : "Binds", patch(item.diff)],
      ["Attached", attachments(item.attachments)],
    ]),
  ];
}

/**
 * The parts of an item as text, to tell what has changed.
 * @param {Item} item
 * @returns {Record<string, string>}
 */
function parts(item) {
  const { frame } = item;
  return {
    Sentence: item.agreement ?? "",
    Replaces: item.replaces.map((old) => old.agreement ?? old.id).join("; "),
    Parties: item.waiting.join(", "),
    "Why it is here": item.reason,
    "Endorsed by": item.endorsed_by.join(", "),
    Intensity: frame.intensity ?? "",
    "Revises because": frame.revises ?? "",
    Goal: frame.goal?.join("; ") ?? "",
    Risk: frame.risk ?? "",
    Rollback: frame.rollback ?? "",
    Evidence: frame.evidence?.join("; ") ?? "",
    "Open items": frame.open_items?.join("; ") ?? "",
    Tools: frame.tools?.join(", ") ?? "",
    Attached: item.attachments.join(", "),
    Objections: item.objections.map((it) => it.words).join("; "),
    Text: rendered(item.html)?.textContent?.trim() ?? "",
  };
}

/**
 * @param {string} label
 * @param {(string | HTMLElement)[]} words
 */
function version(label, words) {
  return el("p", "", el("span", "label", `${label}: `), words.some(Boolean) ? words : "nothing");
}

/**
 * @param {Item} old
 * @param {Item} fresh
 */
export function differences(old, fresh) {
  const now = parts(fresh);
  const list = facts(
    Object.entries(parts(old)).map(([label, was]) => {
      if (was === now[label]) return [label, null];
      const { before, after } = compare(was, now[label] ?? "");
      return [label, [version("Was", before), version("Now", after)]];
    }),
  );
  const edits = fresh.changes.map((it) => el("p", "", message(it)));
  return (
    list ?? (edits.length > 0 ? edits : el("p", "", "One of its files or attachments was edited."))
  );
}
