// How each part that a file can play is named and drawn. No meaning rests on colour alone.

import { svg } from "./dom.js";

const DISC = "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const DOT = "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0";
const SQUARE = "M-8-8h16v16h-16z";
const DIAMOND = "M0-12L12 0L0 12L-12 0z";
const TICK = "M-4 0l3 3l5-6";
const CROSS = "M-3-3l6 6m0-6l-6 6";

/** @typedef {{deed: string, tone: string, shape: string, sign?: string}} Role */

/** @type {Role} */
const MESSAGE = { deed: "wrote", tone: "plain", shape: DOT };

/** @type {Record<string, Role>} */
const ROLES = {
  proposal: { deed: "proposed", tone: "info", shape: DISC, sign: "M-4 0h8M0-4v8" },
  consent: { deed: "consented", tone: "good", shape: DISC, sign: TICK },
  objection: { deed: "objected", tone: "bad", shape: DISC, sign: CROSS },
  joint: { deed: "stamped a joint", tone: "ink", shape: DISC, sign: "M-4-2h8M-4 2h8" },
  hold: { deed: "held it", tone: "due", shape: SQUARE, sign: "M-2.5-4v8m5-8v8" },
  veto: { deed: "vetoed it", tone: "bad", shape: SQUARE, sign: CROSS },
  endorsement: { deed: "endorsed it", tone: "good", shape: SQUARE, sign: TICK },
  notice: { deed: "told the Captain", tone: "due", shape: "M0-6L6 0L0 6L-6 0z" },
  seal: { deed: "sealed it", tone: "good", shape: DIAMOND, sign: TICK },
  overrule: { deed: "overruled the VOID and sealed it", tone: "good", shape: DIAMOND, sign: TICK },
  void: { deed: "voided it", tone: "bad", shape: DIAMOND, sign: CROSS },
  note: { deed: "left a note", tone: "info", shape: SQUARE, sign: "M-4-2h8M-4 2h5" },
  task: { deed: "gave a task", tone: "info", shape: SQUARE, sign: "M-4 0h8M1-3l3 3l-3 3" },
  signal: { deed: "sent a signal", tone: "info", shape: DISC, sign: "M-5 1l3-4l4 6l3-4" },
  attachment: { deed: "attached a file", tone: "plain", shape: "M-4-5h8v10h-8z" },
};

/** @param {string} name */
export function role(name) {
  return ROLES[name] ?? MESSAGE;
}

/**
 * @param {string} name
 * @param {number} x
 * @param {number} y
 */
export function mark(name, x, y) {
  const { tone, shape, sign = "" } = role(name);
  return svg(
    "g",
    { class: `mark ${tone}`, transform: `translate(${x} ${y})` },
    svg("path", { d: shape }),
    svg("path", { d: sign, class: "sign" }),
  );
}

/** @param {string} name */
export function icon(name) {
  const box = { class: "icon", viewBox: "-13 -13 26 26", "aria-hidden": "true" };
  return svg("svg", box, mark(name, 0, 0));
}
