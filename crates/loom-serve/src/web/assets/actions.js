// The bar with which the Captain seals, voids or answers the item on the screen.

/** @import { Item } from "./types.js" */
import { Failure, post } from "./api.js";
import { el, fill } from "./dom.js";
import { button, failed, key } from "./widgets.js";

/** @typedef {"seal" | "conditions" | "void" | "answer"} Deed */

/** @type {Record<Deed, {name: string, key: string, style: string, prompt: string}>} */
const DEEDS = {
  seal: { name: "Seal", key: "s", style: "primary", prompt: "Seal it as it stands?" },
  conditions: { name: "Seal with conditions", key: "c", style: "", prompt: "Your conditions" },
  void: { name: "Void", key: "v", style: "danger", prompt: "Why you void it" },
  answer: { name: "Answer", key: "a", style: "", prompt: "Your answer. It seals nothing." },
};

/**
 * Unsent words, by file and deed. They outlast the view, and an edit of the joint.
 * @type {Map<string, string>}
 */
const drafts = new Map();

/**
 * @param {Item} item
 * @param {Deed} deed
 * @param {string} text
 * @param {boolean} overrule
 */
function send({ id, path, digest, shown }, deed, text, overrule) {
  if (deed === "answer") return post("answer", { item: id ?? path, text });
  if (deed === "void") return post("void", { id, digest, shown, reason: text });
  return post("seal", { id, digest, shown, overrule, conditions: text || undefined });
}

/** A bar belongs to one version of one item, and can send no other. */
export class Actions {
  element = el("footer", "actions");
  /** @type {Record<string, () => void>} */
  keys = { Escape: () => this.#close() };
  #item;
  #owner;
  #buttons = el("div", "buttons");
  #form = el("div");
  #error = el("div", { role: "alert" });
  #isBusy = false;
  #isReadOnly = false;
  #isLocked = false;

  /**
   * @param {Item} item
   * @param {object} owner
   * @param {(deed: Deed) => Promise<void>} owner.onDone
   * @param {() => Promise<boolean>} owner.onConflict Says whether it has shown the cause.
   * @param {() => void} owner.onClose
   */
  constructor(item, owner) {
    this.#item = item;
    this.#owner = owner;
    /** @type {Deed[]} */
    const deeds = item.id ? ["seal", "conditions", "void", "answer"] : ["answer"];
    for (const deed of deeds) {
      const { name, key: letter, style } = DEEDS[deed];
      const isAtOnce = deed === "seal" && item.verdict !== "VOID";
      const press = () => (isAtOnce ? void this.#submit(deed, "", false) : this.#open(deed));
      const control = button([name, key(letter)], press, deeds.length > 1 ? style : "primary");
      control.setAttribute("aria-keyshortcuts", letter);
      if (isAtOnce) control.dataset.sends = deed;
      this.#buttons.append(control);
      this.keys[letter] = () => this.#open(deed);
    }
    fill(this.element, this.#error, this.#form, this.#buttons);
  }

  /**
   * While it is locked, a seal or void can be typed but not sent.
   * @param {{isLocked: boolean, isReadOnly: boolean}} state
   */
  allow({ isLocked, isReadOnly }) {
    this.#isLocked = isLocked;
    this.#isReadOnly = isReadOnly;
    this.#mark();
  }

  /**
   * An answer decides nothing, so the lock does not stop it.
   * @param {string} deed
   */
  #canSend(deed) {
    return !(this.#isBusy || this.#isReadOnly || (this.#isLocked && deed !== "answer"));
  }

  /** `disabled` would take focus away, so this only marks the buttons. */
  #mark() {
    for (const control of this.element.querySelectorAll("button")) {
      const { sends } = control.dataset;
      const isOff = sends ? !this.#canSend(sends) : this.#isReadOnly;
      control.setAttribute("aria-disabled", String(isOff));
    }
  }

  /** @param {Deed} deed */
  #draftKey(deed) {
    return `${deed} ${this.#item.source_ref ?? this.#item.path}`;
  }

  /** @param {Deed} deed */
  #wordsField(deed) {
    const field = el("textarea", { id: "words", rows: 2, required: "" });
    field.value = drafts.get(this.#draftKey(deed)) ?? "";
    field.addEventListener("input", () => drafts.set(this.#draftKey(deed), field.value));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#close();
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) field.form?.requestSubmit();
    });
    return field;
  }

  /** @param {Deed} deed */
  #open(deed) {
    if (this.#isReadOnly || this.#isBusy) return;
    const { name, prompt } = DEEDS[deed];
    const field = deed === "seal" ? null : this.#wordsField(deed);
    const isOverruling = this.#item.verdict === "VOID" && ["seal", "conditions"].includes(deed);
    const overrule = isOverruling ? el("input", { type: "checkbox", required: "" }) : null;
    const style = deed === "void" ? "primary danger" : "primary";
    const submit = el("button", { class: style, "data-sends": deed }, name, key("Enter"));
    const form = el(
      "form",
      "",
      field ? el("label", { for: "words" }, prompt) : el("strong", "", prompt),
      field,
      overrule && el("label", "check", overrule, "Overrule the veto"),
      el(
        "div",
        "buttons",
        submit,
        button(["Cancel", key("Esc")], () => this.#close()),
        field && el("span", "hint", key("Shift"), key("Enter"), " new line"),
      ),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = field?.value.trim() ?? "";
      if (field && !text) field.focus();
      else void this.#submit(deed, text, overrule?.checked ?? false);
    });
    // A word that merely starts with "s" must not leave a seal one Enter away.
    if (!field) form.addEventListener("keydown", ({ key }) => /^\S$/.test(key) && this.#close());
    fill(this.#error);
    fill(this.#form, form);
    this.#buttons.hidden = true;
    this.#mark();
    (field ?? overrule ?? submit).focus({ preventScroll: true });
  }

  #close() {
    fill(this.#form);
    this.#buttons.hidden = false;
    this.#owner.onClose();
  }

  /**
   * @param {Deed} deed
   * @param {string} text
   * @param {boolean} overrule
   */
  async #submit(deed, text, overrule) {
    if (!this.#canSend(deed)) return;
    this.#isBusy = true;
    this.#mark();
    fill(this.#error);
    try {
      await send(this.#item, deed, text, overrule);
      drafts.delete(this.#draftKey(deed));
      await this.#owner.onDone(deed);
    } catch (error) {
      const failure = Failure.from(error);
      const isExplained = failure.status === 409 && (await this.#owner.onConflict());
      if (!isExplained) fill(this.#error, failed(failure));
    } finally {
      this.#isBusy = false;
      this.#mark();
    }
  }

  /** Whether a deed is on its way, whose own effect is no news. */
  get isBusy() {
    return this.#isBusy;
  }
}
