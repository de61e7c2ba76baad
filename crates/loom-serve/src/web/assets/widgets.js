// Small parts that several views share.

/** @import { Child } from "./dom.js" */
/** @import { Failure } from "./api.js" */
/** @import { Objection } from "./types.js" */
import { el, fill } from "./dom.js";
import { to } from "./route.js";
import { age, capital, date, fileName } from "./text.js";

/** @typedef {"good" | "due" | "bad" | "info" | "plain"} Tone */

/** @type {Record<Exclude<Tone, "plain">, string[]>} */
const STATES = {
  good: ["in-force", "ratified", "settled", "complete", "ready-to-stamp"],
  due: ["awaiting-captain", "waiting", "partial", "suppressed"],
  bad: ["invalid", "voided", "revoked", "revocation", "disputed", "halted", "rejected", "failed"],
  info: ["awaiting-reply", "ready-to-weave", "awaiting-report"],
};

/**
 * @param {string} text
 * @param {Tone | string} tone
 */
export function badge(text, tone = "plain") {
  return el("span", `badge ${tone}`, text);
}

/** @param {string | null} state */
export function stateBadge(state) {
  if (!state) return null;
  const [tone] = Object.entries(STATES).find(([, states]) => states.includes(state)) ?? [];
  return badge(capital(state.replaceAll(/[-_]/g, " ").replace("captain", "Captain")), tone);
}

/** @param {string} time */
export function when(time) {
  return el("time", { datetime: time, title: date(time) }, age(time));
}

export function refreshAges() {
  for (const time of document.querySelectorAll("time")) fill(time, age(time.dateTime));
}

/** @param {string} name */
export function key(name) {
  return el("kbd", { "aria-hidden": "true" }, name);
}

/**
 * @param {string} href
 * @param {...Child} children
 */
export function link(href, ...children) {
  return el("a", { href }, ...children);
}

/** @param {string} path */
export function fileLink(path) {
  return el("a", { href: to("file", { path }), class: "name" }, fileName(path));
}

/** @param {Objection[]} all */
export function objections(all) {
  return all.map(({ from, words, path }) =>
    el(
      "p",
      "lines",
      link(to("file", { path }), `${from ?? "Someone"} objects`),
      words && `: ${words}`,
    ),
  );
}

/**
 * @param {Child | Child[]} label
 * @param {() => void} onPress
 * @param {string} kind
 */
export function button(label, onPress, kind = "") {
  const element = el("button", { type: "button", class: kind }, label);
  // The second click of a double click would land on whatever the first one brought up.
  element.addEventListener("click", (event) => event.detail < 2 && onPress());
  return element;
}

/**
 * Small facts on one line.
 * @param {...Child} parts
 */
export function meta(...parts) {
  return el(
    "div",
    "meta",
    parts.map((part) => part && el("span", "", part)),
  );
}

/** @typedef {[string, Child | Child[]]} Fact */

/**
 * Labelled values. Those that are absent are left out.
 * @param {Fact[]} pairs
 */
export function facts(pairs) {
  const present = pairs.filter(([, value]) => [value].flat().some(Boolean));
  const entries = present.flatMap(([label, value]) => [el("dt", "", label), el("dd", "", value)]);
  return entries.length > 0 ? el("dl", "facts", entries) : null;
}

/**
 * One of loom's own messages, with its `commands` set as code.
 * @param {string} text
 */
export function message(text) {
  const startsWithFile = /^(\S+\.\w|loom )/.test(text);
  return (startsWithFile ? text : capital(text))
    .split("`")
    .map((part, place) => (place % 2 ? el("code", "", part) : part));
}

/**
 * @param {Tone} tone
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function callout(tone, title, ...children) {
  return el("div", `callout ${tone}`, el("strong", "", message(title)), ...children);
}

/** @param {Failure} failure */
export function failed(failure) {
  return callout("bad", failure.message, failure.help && el("p", "", message(failure.help)));
}

/**
 * @param {string} title
 * @param {string} help
 */
export function empty(title, help) {
  return el("div", "empty", el("h2", "", title), el("p", "", message(help)));
}
