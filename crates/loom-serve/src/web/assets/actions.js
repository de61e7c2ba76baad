// The bar with which the Captain seals, voids or answers the item on the screen.

/** @import { Decision, Item } from "./types.js" */
import { post } from "./api.js";
import { attempt, attempts, trouble } from "./attempts.js";
import { el, fill } from "./dom.js";
import { nameOf, titleOf } from "./item.js";
import { keep, recall } from "./memory.js";
import { button, key } from "./widgets.js";

/** @typedef {"seal" | "conditions" | "void" | "answer" | "ask" | "dismiss"} Deed */

/** @type {Record<Deed, {name: string, key: string, noun: string, prompt: string}>} */
const DEEDS = {
  seal: { name: "Seal", key: "s", noun: "seal", prompt: "Seal it as it stands?" },
  conditions: { name: "Seal with conditions", key: "c", noun: "seal", prompt: "Your conditions" },
  void: { name: "Void", key: "v", noun: "void", prompt: "Why you void it" },
  answer: { name: "Answer", key: "a", noun: "answer", prompt: "Your answer" },
  ask: { name: "Ask", key: "a", noun: "question", prompt: "Your question. It seals nothing." },
  dismiss: { name: "Dismiss", key: "d", noun: "dismissal", prompt: "Dismiss it with no answer?" },
};
/** The deeds that take no words. */
const BARE = ["seal", "dismiss"];

/**
 * @param {Item} item
 * @returns {Deed[]}
 */
function deedsFor(item) {
  if (item.charter) return ["seal"];
  if (item.kind === "note") return ["answer", "dismiss"];
  return item.id ? ["seal", "conditions", "void", "ask"] : ["ask", "void"];
}

/**
 * Unsent words are kept by file and deed, so they outlast an edit of the joint.
 * @param {Item} item
 * @param {Deed} deed
 */
function draftKey(item, deed) {
  return `${deed} ${item.source_ref ?? item.path}`;
}

/** @type {(item: Item, deed: Deed) => string} */
const draft = (item, deed) => recall(draftKey(item, deed)) ?? "";

/**
 * Whether a seal needs nothing more: no words are drafted, and no veto stands.
 * @param {Item} item
 */
export function isPlain(item) {
  return item.verdict !== "VOID" && !draft(item, "conditions").trim();
}

/**
 * @param {Item} item
 * @param {Deed} deed
 * @param {string} text
 * @param {boolean} overrule
 * @returns {[string, object]} The route and the body.
 */
function requestFor(item, deed, text, overrule) {
  const { digest, shown } = item;
  const id = nameOf(item);
  if (deed === "answer" || deed === "ask") return ["answer", { item: id, shown, text }];
  if (deed === "dismiss") return ["dismiss", { item: id, shown }];
  if (deed === "void") return ["void", { id, digest, shown, reason: text }];
  return ["seal", { id, digest, shown, overrule, conditions: text || undefined }];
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
  #state = { isCurrent: true, isSettled: false, isReadOnly: false };

  /**
   * @param {Item} item
   * @param {object} owner
   * @param {(deed: Deed, decision: Decision) => Promise<void>} owner.onDone
   * @param {() => Promise<void>} owner.onFailure
   * @param {() => void} owner.onTooSoon
   * @param {() => void} owner.onMark
   * @param {() => void} owner.onClose
   */
  constructor(item, owner) {
    this.#item = item;
    this.#owner = owner;
    const deeds = deedsFor(item);
    for (const deed of deeds) {
      const { name, key: letter } = DEEDS[deed];
      const isAtOnce = () => BARE.includes(deed) && isPlain(item);
      const press = () => (isAtOnce() ? void this.#submit(deed, "", false) : this.#open(deed));
      const style = deed === deeds[0] ? "primary" : deed === "void" ? "danger" : "";
      const control = button([name, key(letter)], press, style);
      control.setAttribute("aria-keyshortcuts", letter);
      if (BARE.includes(deed)) control.dataset.sends = deed;
      this.#buttons.append(control);
      this.keys[letter] = () => this.#open(deed);
    }
    if (deeds.includes("conditions") && item.verdict !== "VOID") {
      const mark = () => this.#may("seal") && (isPlain(item) ? owner.onMark() : this.#open("seal"));
      const control = button(["Mark", key("m")], mark);
      Object.assign(control, { title: "Mark it, to seal several at once", ariaKeyShortcuts: "m" });
      control.dataset.sends = "seal";
      this.#buttons.append(control);
      this.keys.m = mark;
    }
    fill(this.element, this.#error, this.#form, this.#buttons);
  }

  /** Opens the field in which words were left. */
  resume() {
    const deed = deedsFor(this.#item).find((it) => draft(this.#item, it).trim());
    if (deed) this.#open(deed, false);
  }

  /** @param {{isCurrent: boolean, isSettled: boolean, isReadOnly: boolean}} state */
  allow(state) {
    this.#state = state;
    // The news of a change says more than the refusal that it caused.
    const own = attempts.get(nameOf(this.#item));
    const notice = !state.isCurrent && own?.failure?.status === 409 ? null : trouble(own);
    if (this.#error.textContent !== (notice?.textContent ?? "")) fill(this.#error, notice);
    this.#mark();
  }

  /** @param {string} deed */
  #canSend(deed) {
    const { isCurrent, isSettled, isReadOnly } = this.#state;
    const isOnItsWay = this.#isBusy || attempts.get(nameOf(this.#item))?.isOver === false;
    return (
      isCurrent && !isReadOnly && !isOnItsWay && (isSettled || ["answer", "ask"].includes(deed))
    );
  }

  /** @param {Deed} deed */
  #may(deed) {
    if (!this.#state.isSettled) this.#owner.onTooSoon();
    return this.#canSend(deed);
  }

  /** `disabled` would take focus away, so this only marks the buttons. */
  #mark() {
    for (const control of this.element.querySelectorAll("button")) {
      if (control.closest(".callout")) continue;
      const { sends } = control.dataset;
      const isOff = sends ? !this.#canSend(sends) : this.#state.isReadOnly;
      control.setAttribute("aria-disabled", String(isOff));
    }
  }

  /** @param {Deed} deed */
  #wordsField(deed) {
    const field = el("textarea", { id: "words", rows: 2, required: "" });
    field.value = draft(this.#item, deed);
    field.addEventListener("input", () => keep(draftKey(this.#item, deed), field.value));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#close();
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) field.form?.requestSubmit();
    });
    return field;
  }

  /** @param {Deed} asked A seal does not pass over conditions that were typed. */
  #open(asked, takesFocus = true) {
    if (this.#state.isReadOnly || this.#isBusy) return;
    const deed = asked === "seal" && draft(this.#item, "conditions").trim() ? "conditions" : asked;
    const { name, prompt } = DEEDS[deed];
    const field = BARE.includes(deed) ? null : this.#wordsField(deed);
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
    fill(this.#form, form);
    this.#buttons.hidden = true;
    this.#mark();
    if (takesFocus) (field ?? overrule ?? submit).focus({ preventScroll: true });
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
    if (!this.#may(deed)) return;
    const item = this.#item;
    const [route, body] = requestFor(item, deed, text, overrule);
    const what = `Your ${DEEDS[deed].noun} on “${titleOf(item)}”`;
    this.#isBusy = true;
    /** @type {Decision | null} */
    const decision = await attempt([nameOf(item)], what, (onSlow) => post(route, body, onSlow));
    if (decision) keep(draftKey(item, deed), null);
    await (decision ? this.#owner.onDone(deed, decision) : this.#owner.onFailure());
    this.#isBusy = false;
    dispatchEvent(new Event("attemptchange"));
  }

  /** Whether a deed is on its way, whose own effect is no news. */
  get isBusy() {
    return this.#isBusy;
  }
}
