// The list of what awaits the Captain, and the items that are marked to be sealed at once.

/** @import { Item } from "./types.js" */
import { isPlain } from "./actions.js";
import { post } from "./api.js";
import { attempt, attempts } from "./attempts.js";
import { el, fill } from "./dom.js";
import { badges, nameOf, titleOf } from "./item.js";
import { keep, recall } from "./memory.js";
import { count } from "./text.js";
import { badge, button, key, when } from "./widgets.js";

/** @typedef {Pick<Item, "id" | "digest" | "shown">} Mark The version that was read. */

const MOST_MARKS = 50;

/** @type {() => Mark[]} */
const marks = () => recall("marks") ?? [];

/** @param {Item} item */
export function toggleMark({ id, digest, shown }) {
  const others = marks().filter((it) => it.id !== id);
  const isNew = others.length === marks().length;
  keep("marks", isNew ? [...others, { id, digest, shown }].slice(-MOST_MARKS) : others);
  return isNew;
}

/** @param {Item} item */
function status(item) {
  const own = attempts.get(nameOf(item));
  if (own) return own.failure ? badge("Not confirmed", "bad") : badge("Sending", "info");
  return marks().some((it) => it.id === item.id) && badge("Marked", "good");
}

export class Queue {
  #list = el("div", "queue-rows");
  #batch = el("div", "buttons");
  #hint = el("p", "hint", key("j"), " next ", key("k"), " previous");
  element = el(
    "nav",
    { class: "queue", "aria-label": "Pending" },
    this.#batch,
    this.#list,
    this.#hint,
  );
  /** @type {Map<string, {version: string, row: HTMLElement}>} */
  #rows = new Map();
  #owner;

  /**
   * @param {object} owner
   * @param {(item: Item) => void} owner.onChoose
   * @param {() => void} owner.onFocusLost
   * @param {(ids: string[]) => Promise<void>} owner.onSealed
   */
  constructor(owner) {
    this.#owner = owner;
  }

  /**
   * Rows that have not changed are left in place, and so keep focus.
   * @param {Item[]} items
   * @param {Item | undefined} current
   * @param {boolean} isWhole Whether no other page has items.
   */
  draw(items, current, isWhole) {
    const holds = (/** @type {Mark} */ mark) => {
      const now = items.find((it) => it.id === mark.id);
      return now ? now.shown === mark.shown && isPlain(now) : !isWhole;
    };
    keep("marks", marks().filter(holds));
    const version = (/** @type {Item} */ it) =>
      JSON.stringify(it) + el("i", "", status(it)).textContent;
    const versions = new Map(items.map((it) => [nameOf(it), version(it)]));
    for (const [name, { version, row }] of this.#rows) {
      if (versions.get(name) === version) continue;
      if (row === document.activeElement) this.#owner.onFocusLost();
      row.remove();
      this.#rows.delete(name);
    }
    for (const [place, item] of items.entries()) {
      const row = this.#rows.get(nameOf(item))?.row ?? this.#row(item);
      this.#rows.set(nameOf(item), { version: versions.get(nameOf(item)) ?? "", row });
      const there = this.#list.children[place] ?? null;
      if (there !== row) this.#list.insertBefore(row, there);
      row.setAttribute("aria-current", String(item === current));
    }
    const label = `Seal ${count(marks().length, "marked item")}`;
    this.#batch.hidden = marks().length === 0;
    if (this.#batch.textContent !== label)
      fill(
        this.#batch,
        button(label, () => void this.#seal(), "primary"),
      );
  }

  /** @param {Item} item */
  reveal(item) {
    this.#rows.get(nameOf(item))?.row.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  async #seal() {
    const [first, ...also] = marks();
    const ids = marks().map((it) => it.id ?? "");
    if (ids.some((id) => attempts.get(id)?.isOver === false)) return;
    const what = `Your seal on ${count(ids.length, "item")}`;
    if (!(await attempt(ids, what, (onSlow) => post("seal", { ...first, also }, onSlow)))) return;
    keep(
      "marks",
      marks().filter((it) => !ids.includes(it.id ?? "")),
    );
    await this.#owner.onSealed(ids);
  }

  /** @param {Item} item */
  #row(item) {
    const gist = el("span", "gist", item.agreement ?? item.text ?? item.reason);
    const head = el("span", "queue-head", el("strong", "", titleOf(item)), when(item.since));
    const tags = el("span", "tags", status(item), badges(item));
    return button([head, gist, tags], () => this.#owner.onChoose(item), "queue-row");
  }
}
