// One thread, file by file.

/** @import { Knot, Page, View } from "./types.js" */
import { get } from "./api.js";
import { attachments } from "./attachment.js";
import { el } from "./dom.js";
import { weave } from "./lanes.js";
import { pager, region } from "./listing.js";
import { rendered } from "./markdown.js";
import { icon, role } from "./marks.js";
import { backTo, offset, parameter, to } from "./route.js";
import { capital, count, fileName, owing } from "./text.js";
import { badge, fileLink, link, message, meta, stateBadge, when } from "./widgets.js";

const KNOTS_A_PAGE = 50;
/** In these states a joint's words are those of its row, and so the Captain's. */
const RECORDED = ["in-force", "superseded", "revoked"];

/**
 * A body, and the words of the frontmatter if the body does not have them.
 * @param {Knot} knot
 */
function said(knot) {
  // A notice repeats its joint, and a signal is data.
  if (["notice", "signal", "attachment"].includes(knot.role)) return [];
  const body = rendered(knot.html);
  if (knot.role === "joint" && knot.words && RECORDED.includes(knot.state ?? "")) {
    return [body, el("p", "lines aside", `The Captain: ${knot.words}`)];
  }
  return [knot.beside && el("p", "lines", knot.beside), body];
}

/** @param {Knot} knot */
function card(knot) {
  const who = knot.from.map((code) => (code === "AXM" ? "loom" : code)).join(", ");
  const cited = knot.parents.map(fileName).join(", ");
  return el(
    "li",
    `knot ${knot.role}`,
    el(
      "div",
      "title",
      el(
        "span",
        "",
        el("strong", "", who),
        ` ${role(knot.role).deed}`,
        knot.to && ` to ${knot.to}`,
      ),
      stateBadge(knot.state),
      knot.pruned && badge("Pruned"),
      when(knot.stamped_at),
    ),
    knot.agreement &&
      !["consent", "seal"].includes(knot.role) &&
      el("p", "sentence", knot.agreement),
    said(knot),
    attachments(knot.attachments),
    knot.fault && el("p", "callout bad", el("span", "", message(knot.fault))),
    knot.awaiting.length > 0 && el("p", "aside", el("strong", "", owing(knot.awaiting))),
    cited && el("p", "unseen", `It cites ${cited}.`),
    meta(
      knot.pruned ? el("span", "name", fileName(knot.path)) : fileLink(knot.path),
      knot.id && link(to("keystone", { id: knot.id }), "Replay"),
      knot.state === "awaiting-captain" && link(to("inbox", { item: knot.id ?? "" }), "Decide"),
    ),
  );
}

/** @param {Page<Knot> & {lanes: string[]}} thread */
function draw({ total, lanes, items }) {
  const roles = [...new Set(items.map((knot) => knot.role))];
  const legend = roles.map((name) => el("span", "", icon(name), capital(name)));
  return [
    el(
      "header",
      "",
      link(backTo("threads"), "← The weave"),
      el("h1", "", items[0]?.topic || "Thread"),
      meta(lanes.filter((lane) => lane !== "AXM").join(", "), count(total, "file")),
    ),
    el("div", { class: "legend", "aria-hidden": "true" }, legend),
    weave(
      lanes,
      items.map((knot) => ({ knot, card: card(knot) })),
    ),
    pager(total, KNOTS_A_PAGE),
  ];
}

/** @returns {View} */
export function threadView() {
  const query = { item: parameter("item"), offset: offset(), limit: KNOTS_A_PAGE };
  const view = region(() => get("thread", query), draw);
  view.element.classList.add("column");
  return view;
}
