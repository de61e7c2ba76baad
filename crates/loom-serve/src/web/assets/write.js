// The Captain lays down a rule, or writes to the agents.

/** @import { Page, Row, View } from "./types.js" */
import { get, post } from "./api.js";
import { el, fill } from "./dom.js";
import { field, form } from "./form.js";
import { region } from "./listing.js";
import { to } from "./route.js";
import { readOnlyNotice } from "./session.js";
import { link } from "./widgets.js";

/** @typedef {{id: string, agreement: string, warnings?: string[], unseated: {agreement: string}[]}} Decided */

function ruleForm() {
  const topic = field("rule topic", "Topic");
  const sentence = field("rule sentence", "The rule, in one sentence", { rows: 2 });
  const optional = { rows: 2, isOptional: true };
  const paths = field("rule paths", "The files that it governs, one glob to a line", optional);
  const forbid = field(
    "rule forbid",
    "Lines that may not be added, one pattern to a line",
    optional,
  );
  const lock = el("input", { type: "checkbox" });
  const replaced = region(
    async () =>
      topic.text()
        ? get("keystones", { topic: topic.text(), in_force: "true" })
        : { total: 0, items: [] },
    (/** @type {Page<Row>} */ { items }) =>
      items.map((it) => el("p", "aside", `It would replace: ${it.agreement}`)),
  );
  topic.control.addEventListener("input", () => dispatchEvent(new Event("filterchange")));
  const locks = el("label", "check", lock, "Lock those files");
  const bounds = el(
    "details",
    { ...(paths.text() || forbid.text() ? { open: "" } : {}) },
    el("summary", "", "Bind the code"),
    el("div", "fields", paths.element, forbid.element, locks),
  );
  const element = form(
    "Lay down the rule",
    [topic.element, replaced.element, sentence.element, bounds],
    async (onSlow) => {
      const rule = {
        topic: topic.text(),
        sentence: sentence.text(),
        paths: paths.lines(),
        forbid: forbid.lines(),
        lock: lock.checked,
      };
      /** @type {Decided} */
      const { id, agreement, warnings = [], unseated } = await post("decide", rule, onSlow);
      const more = [...warnings, ...unseated.map((it) => `Now in the inbox: ${it.agreement}`)];
      return [
        el("p", "", "In force: ", link(to("keystone", { id }), agreement)),
        ...more.map((it) => el("p", "", it)),
      ];
    },
  );
  return { element, refresh: replaced.refresh };
}

function messageForm() {
  const recipients = field("message to", "To: codes or roles, with commas between, or “all”");
  const topic = field("message topic", "Subject");
  const text = field("message text", "Your message", { rows: 4 });
  return form("Send", [recipients.element, topic.element, text.element], async (onSlow) => {
    const letter = {
      to: recipients
        .text()
        .split(/[\s,]+/)
        .filter(Boolean),
      topic: topic.text(),
      text: text.text(),
    };
    /** @type {{path: string, awaiting: string[]}} */
    const { path, awaiting } = await post("send", letter, onSlow);
    return [
      el("p", "", `Sent to ${awaiting.join(", ")}. `, link(to("thread", { item: path }), "Thread")),
    ];
  });
}

/** @returns {View} */
export function writeView() {
  const [mode, rule] = [el("div"), ruleForm()];
  /** @type {(title: string, help: string, content: HTMLElement) => HTMLElement} */
  const panel = (title, help, content) =>
    el("section", "panel stack tight", el("h2", "", title), el("p", "aside", help), content);
  const element = el(
    "div",
    "column",
    el("h1", "", "Write"),
    mode,
    panel(
      "A rule",
      "It is in force at once, needs no consent, and every agent is told.",
      rule.element,
    ),
    panel("A message", "It binds nobody. Each recipient owes you an answer.", messageForm()),
  );
  return { element, refresh: () => (fill(mode, readOnlyNotice()), rule.refresh()) };
}
