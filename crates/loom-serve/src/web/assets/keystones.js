// The ledger, with search.

/** @import { Page, Row } from "./types.js" */
import { get } from "./api.js";
import { el } from "./dom.js";
import { PAGE_SIZE, filter, kinds, pager, region, searchable } from "./listing.js";
import { offset, parameter, to } from "./route.js";
import { consents } from "./text.js";
import { empty, meta, stateBadge, when } from "./widgets.js";

/** @param {Row} row */
export function parties(row) {
  return row.parties.map((party) => party.replace(/-000$/, "")).join(", ");
}

/**
 * @param {Row} row
 * @param {(string | HTMLElement)[]} words
 */
export function keystoneRow(row, words = [row.agreement]) {
  const sealed = row.proof === "unsigned" ? "sealed, unsigned" : "sealed by the Captain";
  const by = row.ratified_by === "captain-seal" ? sealed : "self-ratified";
  return el(
    "a",
    { class: "row", href: to("keystone", { id: row.id }) },
    el(
      "div",
      "title",
      el("strong", "", row.topic || "Untitled"),
      stateBadge(row.standing),
      row.objections.length > 0 && stateBadge("disputed"),
    ),
    el("p", row.in_force ? "" : "past", words),
    row.conditions && el("p", "aside clamp", `On condition: ${row.conditions}`),
    row.reason && el("p", "aside clamp", `Revoked: ${row.reason}`),
    row.objections.map((it) => el("p", "aside clamp", `${it.from} objects: ${it.words ?? ""}`)),
    meta(
      parties(row),
      by,
      parties(row) !== "CAPTAIN" && consents(row.signed_by),
      when(row.dated ?? row.stamped_at),
      el("span", "name", row.id),
    ),
  );
}

function nothing() {
  if (parameter("q") || parameter("only"))
    return empty("No keystone matches", "Try fewer words, or show all.");
  return empty(
    parameter("in_force") ? "Nothing is in force" : "No keystones yet",
    "An agreement is recorded here once its parties have stamped a joint, " +
      "and a change of direction once you have sealed it.",
  );
}

export function keystonesView() {
  const query = () => ({
    q: parameter("q"),
    in_force: parameter("in_force"),
    only: parameter("only"),
    offset: offset(),
  });
  const list = region(
    () => get("keystones", { ...query(), limit: PAGE_SIZE }),
    (/** @type {Page<Row>} */ { total, items }) => [
      total === 0 && nothing(),
      items.length > 0 &&
        el(
          "div",
          "rows",
          items.map((row) => keystoneRow(row)),
        ),
      pager(total),
    ],
  );
  const inForce = el("input", { type: "checkbox" });
  inForce.checked = parameter("in_force") === "true";
  inForce.addEventListener("change", () => filter("in_force", inForce.checked ? "true" : ""));
  const only = el("label", "check", inForce, "In force only");
  return searchable("Keystones", "Search keystones", list, only, kinds());
}
