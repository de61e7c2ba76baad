// What the Captain's last deed did. It stays above the inbox, so that a seal can be taken back.

/** @import { Deed } from "./actions.js" */
/** @import { Decision, Item } from "./types.js" */
import { el } from "./dom.js";
import { titleOf } from "./item.js";
import { to } from "./route.js";
import { link } from "./widgets.js";

const DONE = {
  seal: "Sealed",
  conditions: "Sealed with conditions",
  void: "Voided",
  answer: "Answered",
  ask: "You have asked about this, and it still awaits you",
  dismiss: "Dismissed",
};

/**
 * @param {Item} item
 * @param {Deed} deed
 * @param {Decision} [decision]
 */
export function outcome(item, deed, decision) {
  const inForce = decision?.now_in_force ?? [];
  const isSeal = deed === "seal" || deed === "conditions";
  const isKeystone =
    !item.charter && (item.text === null || inForce.some((it) => it.id === item.id));
  return el(
    "p",
    "",
    `${DONE[deed]}: ${item.agreement ?? titleOf(item)} `,
    isSeal && isKeystone && link(to("keystone", { id: item.id ?? "", revoke: "true" }), "Revoke"),
    deed === "void" && inForce.map((it) => `Still in force: ${it.agreement} `),
  );
}
