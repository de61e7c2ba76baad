// The keys that may seal, and enrolling a passkey.

/** @import { View } from "./types.js" */
import { Failure, get, post } from "./api.js";
import { el, fill } from "./dom.js";
import { region } from "./listing.js";
import { create, goToPasskeyOrigin } from "./passkey.js";
import { to } from "./route.js";
import { session } from "./session.js";
import { badge, button, callout, failed, link, message, meta } from "./widgets.js";

/**
 * @typedef {object} Keys
 * @property {{fingerprint: string, origins: string[]}[]} keys
 * @property {{agent: string, has_key: boolean}[]} agents
 * @property {{id: string, change: string} | null} proposed
 * @property {{is_void: boolean, agreement: string, words: string | null}[]} to_confirm
 * @property {string} confirmed
 */

/** @param {Keys["keys"][number]} key */
function keyRow({ fingerprint, origins }) {
  const kind = origins.length > 0 ? `Passkey for ${origins.join(", ")}` : "SSH key";
  return el("div", "row", el("strong", "", kind), meta(el("span", "name", fingerprint)));
}

/** @param {NonNullable<Keys["proposed"]>} proposed */
function proposal({ id, change }) {
  const inbox = link(to("inbox", { item: id }), "in the inbox");
  const how = el(
    "p",
    "",
    "Seal it with a key that you have already: ",
    inbox,
    message(`, or with \`loom seal ${id}\`.`),
  );
  return callout("due", "A change to the charter awaits your seal", el("p", "", change), how);
}

/** @param {Keys["to_confirm"]} rulings */
function earlierAnswers(rulings) {
  const lines = rulings.map((it) =>
    el("p", "", `${it.is_void ? "Voided" : "Sealed"}: ${it.agreement} ${it.words ?? ""}`),
  );
  const title =
    "Your first key will stand behind these answers. An agent may have written any of them.";
  return lines.length > 0 && callout("due", title, lines);
}

/** @returns {View} */
export function signersView() {
  const result = el("div", { role: "status" });
  /** @param {Keys} keys */
  const enrol = async ({ confirmed }) => {
    const made = await create(session.summary?.name ?? "loom").catch((error) => {
      throw new Failure(400, "No passkey was made", error.message);
    });
    /** @type {{proposed: string | null}} */
    const { proposed } = await post("enrol", { ...made, confirmed });
    fill(result, !proposed && callout("good", "Your passkey is enrolled, and seals from now on."));
    dispatchEvent(new Event("filterchange"));
  };
  /** @param {Keys} keys */
  const draw = (keys) => {
    const press = () =>
      void enrol(keys).catch((error) => fill(result, failed(Failure.from(error))));
    const agents = keys.agents.map((it) =>
      el(
        "div",
        "row",
        el(
          "div",
          "title",
          el("strong", "", it.agent),
          it.has_key ? badge("Signs its consent", "good") : badge("No key"),
        ),
      ),
    );
    return [
      keys.proposed && proposal(keys.proposed),
      keys.keys.length > 0
        ? el("div", "rows", keys.keys.map(keyRow))
        : el("p", "", "You have no key yet."),
      earlierAnswers(keys.to_confirm),
      el(
        "p",
        "aside",
        `A passkey seals with a fingerprint or a PIN, and signs you in. It works only at ${location.origin}.`,
      ),
      el("div", "buttons", button("Enrol a passkey", press, "primary")),
      result,
      agents.length > 0 &&
        el("section", "stack tight", el("h2", "", "Agents"), el("div", "rows", agents)),
    ];
  };
  const list = region(() => get("keys"), draw);
  const refresh = async () => {
    if (!goToPasskeyOrigin(session.summary?.origins ?? [])) await list.refresh();
  };
  return { element: el("div", "column", el("h1", "", "Keys"), list.element), refresh };
}
