// Revoking a keystone, with what would then be in force.

/** @import { Revoking } from "./types.js" */
import { post } from "./api.js";
import { el, fill } from "./dom.js";
import { field, form } from "./form.js";
import { parameter } from "./route.js";
import { button } from "./widgets.js";

/** It keeps what is typed while the keystone is fetched again. */
export class Revoke {
  element = el("section", { class: "stack tight", hidden: "" });
  #after = el("div");
  #target = { id: "", digest: "" };

  constructor() {
    const reason = field(`revoke ${parameter("id")}`, "Why you revoke it", { rows: 2 });
    const send = async (/** @type {() => void} */ onSlow) => {
      await post("void", { ...this.#target, reason: reason.text() }, onSlow);
      dispatchEvent(new Event("filterchange"));
      return ["Revoked."];
    };
    const panel = el(
      "div",
      "panel",
      form("Revoke", [this.#after, reason.element], send, "primary danger"),
    );
    const open = () => (fill(this.element, panel), reason.control.focus());
    const isOpen = parameter("revoke") || reason.text();
    fill(this.element, isOpen ? panel : el("div", "buttons", button("Revoke…", open, "danger")));
  }

  /**
   * @param {string} id
   * @param {Revoking | null} revoking
   */
  update(id, revoking) {
    this.element.hidden = !revoking;
    if (!revoking) return;
    this.#target = { id, digest: revoking.digest };
    const left = revoking.then_in_force.map((it) => el("p", "sentence", it.agreement));
    const lead =
      left.length > 0
        ? "This would then be in force:"
        : "Nothing would then be in force in its place.";
    fill(this.#after, el("strong", "", lead), left);
  }
}
