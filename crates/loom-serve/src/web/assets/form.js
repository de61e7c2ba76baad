// A form whose words outlast a reload, and which says what became of them.

/** @import { Child } from "./dom.js" */
import { Failure } from "./api.js";
import { el, fill } from "./dom.js";
import { keep, recall } from "./memory.js";
import { readOnly } from "./session.js";
import { callout, failed } from "./widgets.js";

/**
 * @param {string} name Unique in the page.
 * @param {string} label
 * @param {{rows?: number, isOptional?: boolean}} shape
 */
export function field(name, label, { rows = 0, isOptional = false } = {}) {
  const control = rows ? el("textarea", { rows }) : el("input", { type: "text" });
  control.required = !isOptional;
  control.value = recall(name) ?? "";
  control.addEventListener("input", () => keep(name, control.value));
  return {
    element: el("label", "field", label, control),
    control,
    text: () => control.value.trim(),
    lines: () =>
      control.value
        .split("\n")
        .map((it) => it.trim())
        .filter(Boolean),
  };
}

/**
 * @param {string} deed The name of its button.
 * @param {Child[]} parts
 * @param {(onSlow: () => void) => Promise<Child[]>} send Gives what to say once it is done.
 */
export function form(deed, parts, send, style = "primary") {
  const [submit, result] = [el("button", style, deed), el("div", { role: "status" })];
  const element = el("form", "fields", ...parts, el("div", "buttons", submit), result);
  const run = async () => {
    const why = readOnly();
    if (why) throw new Failure(403, "This page is read-only", why);
    const slow = () => fill(result, callout("due", "loom has not answered yet"));
    fill(result, el("div", "callout good", await send(slow)));
    for (const control of element.querySelectorAll("input, textarea")) {
      Object.assign(control, { value: "", checked: false }).dispatchEvent(new Event("input"));
    }
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (submit.ariaDisabled === "true") return;
    submit.ariaDisabled = "true";
    fill(result);
    run()
      .catch((error) => fill(result, failed(Failure.from(error))))
      .finally(() => (submit.ariaDisabled = "false"));
  });
  return element;
}
