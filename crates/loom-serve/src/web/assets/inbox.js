// The inbox: a queue, and one item of it on the screen.
//
// Only the Captain changes the item on the screen. If the server's copy changes or goes, the one
// that was being read stays, cannot be decided, and says what happened.

/** @import { Deed } from "./actions.js" */
/** @import { Item, Page, Summary, View } from "./types.js" */
import { Actions } from "./actions.js";
import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { badges, differences, itemBody } from "./item.js";
import { pager } from "./listing.js";
import { coalesced } from "./live.js";
import { offset, parameter, to } from "./route.js";
import { button, callout, empty, key, message, toast, when } from "./widgets.js";

const QUEUE_SIZE = 50;
/** How long an item that came up by itself is on the screen before it can be decided. */
const SETTLE_MS = 400;
const DONE = {
  seal: "Sealed",
  conditions: "Sealed with conditions",
  void: "Voided",
  answer: "Answered",
};

/** The item to come back to from another view. */
let lastRead = "";

/** @param {Item} item */
function nameOf(item) {
  return item.id ?? item.path;
}

/**
 * @param {Item} one
 * @param {Item} other
 */
function isSameVersion(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** @implements {View} */
export class Inbox {
  element = el("div", "stack");
  #summary;
  /** @type {Item[]} */
  #items = [];
  /** @type {{item: Item, actions: Actions, place: number, isSettled: boolean} | null} */
  #open = null;
  /** @type {Map<string, {item: Item, row: HTMLElement}>} */
  #rows = new Map();
  /** @type {string | null} */
  #told = null;
  /** The item that a link named, until it has been looked for. */
  #wanted = parameter("item");
  #missing = el("div", { role: "alert", hidden: "" });
  #more = el("span", { class: "more", hidden: "" }, "There is more below ↓");
  /** The card's end. While it is off the screen, the bar covers some of the item. */
  #end = el("div");
  #mode = el("div");
  #queue = el("div", "queue-rows");
  #pages = el("div");
  #news = el("div", { role: "alert" });
  #card = el("article", { class: "item", tabindex: -1, "aria-labelledby": "item-title" });
  #desk = el("div", { class: "desk", hidden: "" });
  #empty = empty(
    "Nothing awaits you",
    "Changes of direction, held joints and agents' notes appear here as they arrive. " +
      "What the agents settle alone is under Keystones.",
  );

  /** @param {() => Summary | null} summary */
  constructor(summary) {
    this.#summary = summary;
    lastRead = parameter("item") || lastRead;
    this.#empty.hidden = true;
    const hint = el("p", "hint", key("j"), " next ", key("k"), " previous");
    const queue = el("nav", { class: "queue", "aria-label": "Pending" }, this.#queue, hint);
    fill(this.#desk, queue, this.#card);
    const title = el("h1", "unseen", "Inbox");
    fill(this.element, title, this.#mode, this.#missing, this.#desk, this.#empty, this.#pages);
    const showMore = (/** @type {IntersectionObserverEntry[]} */ entries) => {
      this.#more.hidden = entries.at(-1)?.isIntersecting ?? true;
    };
    new IntersectionObserver(showMore, { rootMargin: "24px" }).observe(this.#end);
  }

  get keys() {
    const r = () => this.#reread();
    return { ...this.#open?.actions.keys, r, j: () => this.#step(1), k: () => this.#step(-1) };
  }

  refresh = coalesced(async () => {
    /** @type {Page<Item> & {place: number | null}} */
    const page = await get("inbox", { offset: offset(), limit: QUEUE_SIZE, item: this.#wanted });
    if (this.#turnsTo(page)) return;
    // Arrivals go to the end, whatever their rank, so that the rows above stay where they are.
    const places = new Map(this.#items.map((item, place) => [nameOf(item), place]));
    /** @param {Item} item */
    const place = (item) => places.get(nameOf(item)) ?? places.size;
    this.#items = page.items.sort((one, other) => place(one) - place(other));
    fill(this.#pages, pager(page.total, QUEUE_SIZE));
    this.#pages.hidden = !this.#pages.hasChildNodes();
    this.#showMode();
    if (this.#open) this.#update();
    else this.#show(this.#items.find((it) => nameOf(it) === lastRead) ?? this.#items[0], false);
  });

  /**
   * Goes to the page of the item that a link named, or back from a page that has been cleared.
   * @param {Page<Item> & {place: number | null}} page
   */
  #turnsTo({ items, place }) {
    const item = this.#wanted;
    this.#wanted = "";
    if (!this.element.isConnected) return false;
    if (item && place === null) {
      const words = el(
        "p",
        "",
        "It has been answered or withdrawn. Any item below is another one.",
      );
      fill(this.#missing, callout("due", "That item no longer awaits you", words));
      this.#missing.hidden = false;
    }
    const isElsewhere = place !== null && !items.some((it) => nameOf(it) === item);
    if (!isElsewhere && (items.length > 0 || offset() === 0)) return false;
    const start = place ? String(place - (place % QUEUE_SIZE)) : "";
    location.replace(to("inbox", isElsewhere ? { item, offset: start } : {}));
    return true;
  }

  #showMode() {
    const why = this.#summary()?.read_only;
    this.#mode.hidden = !why;
    if (why) fill(this.#mode, callout("due", "This page is read-only", el("p", "", message(why))));
  }

  /**
   * The server's present copy of an item. An edit gives a joint a new id.
   * @param {Item} item
   */
  #latest(item) {
    return (
      this.#items.find((it) => nameOf(it) === nameOf(item)) ??
      this.#items.find((it) => item.source_ref && it.source_ref === item.source_ref)
    );
  }

  #reread() {
    const item = this.#open?.item;
    const latest = item && this.#latest(item);
    if (latest && !isSameVersion(item, latest)) this.#show(latest, false);
  }

  /** @param {number} step */
  #step(step) {
    if (!this.#open) return;
    const { item, place } = this.#open;
    const isGone = !this.#latest(item);
    const next = this.#items[isGone && step > 0 ? place : place + step];
    if (next) this.#show(next, true);
    else if (isGone) this.#show(this.#items[0], true);
  }

  /**
   * @param {Item | undefined} item
   * @param {boolean} isChosen Whether the Captain asked for this very item.
   */
  #show(item, isChosen) {
    if (this.#open) this.#missing.hidden = true;
    this.#desk.hidden = !item;
    this.#empty.hidden = Boolean(item);
    this.#open = null;
    this.#told = null;
    fill(this.#card);
    if (!item) return this.#update();
    const actions = new Actions(item, {
      onDone: (deed) => this.#done(item, deed),
      onConflict: () => this.#conflict(item),
      onClose: () => this.#card.focus({ preventScroll: true }),
    });
    const open = { item, actions, place: 0, isSettled: isChosen };
    this.#open = open;
    lastRead = nameOf(item);
    fill(this.#news);
    actions.element.prepend(this.#more, this.#news);
    fill(this.#card, el("div", "item-body", itemBody(item)), actions.element, this.#end);
    this.#update();
    this.#rows.get(lastRead)?.row.scrollIntoView({ block: "nearest", inline: "nearest" });
    scrollTo(0, 0);
    if (isChosen || !document.activeElement?.closest(".top")) {
      this.#card.focus({ preventScroll: true });
    }
    if (isChosen) return;
    setTimeout(() => {
      open.isSettled = true;
      this.#update();
    }, SETTLE_MS);
  }

  /**
   * @param {Item} item
   * @param {Deed} deed
   */
  async #done(item, deed) {
    toast(`${DONE[deed]}: ${item.agreement ?? item.topic}`);
    const after = this.#items.slice(this.#items.findIndex((it) => nameOf(it) === nameOf(item)) + 1);
    // The deed is done even if this fails, and the page reports a lost connection by itself.
    await this.refresh().catch(() => undefined);
    if (this.#open?.item !== item || !this.element.isConnected) return;
    const others = this.#items.filter((it) => nameOf(it) !== nameOf(item));
    const next = after.map((it) => this.#latest(it)).find(Boolean);
    this.#show(next ?? others[0] ?? this.#items[0], false);
  }

  /** @param {Item} item */
  async #conflict(item) {
    await this.refresh().catch(() => undefined);
    const latest = this.#latest(item);
    if (this.#open?.item !== item) toast(`Refused, and not recorded: ${item.agreement}`);
    else this.#tell(item, latest, "Nothing was recorded. ");
    return !latest || !isSameVersion(item, latest);
  }

  #update() {
    const open = this.#open;
    const latest = open ? this.#latest(open.item) : undefined;
    this.#drawQueue(latest);
    if (!open) return;
    if (latest) open.place = this.#items.indexOf(latest);
    const isCurrent = latest !== undefined && isSameVersion(open.item, latest);
    const isReadOnly = Boolean(this.#summary()?.read_only);
    open.actions.allow({ isLocked: !isCurrent || !open.isSettled, isReadOnly });
    if (!open.actions.isBusy) this.#tell(open.item, latest);
  }

  /**
   * Says how the item on the screen differs from the server's.
   * @param {Item} item
   * @param {Item | undefined} latest
   * @param {string} lead
   */
  #tell(item, latest, lead = "") {
    const told = JSON.stringify(latest ?? null);
    if (told === this.#told && !lead) return;
    this.#told = told;
    if (latest && isSameVersion(item, latest)) return fill(this.#news);
    const news = latest
      ? callout(
          "due",
          `${lead}This item changed while you were reading it.`,
          differences(item, latest),
          button(["Read the new version", key("r")], () => this.#reread()),
        )
      : callout(
          "due",
          `${lead}This item has left the list.`,
          el("p", "", "It was answered elsewhere or withdrawn, or is now on another page."),
          button(["Go on", key("j")], () => this.#step(1)),
        );
    fill(this.#news, news);
  }

  /**
   * Rows that have not changed are left in place, and so keep focus.
   * @param {Item | undefined} current
   */
  #drawQueue(current) {
    for (const [name, { item, row }] of this.#rows) {
      if (this.#items.some((it) => isSameVersion(it, item))) continue;
      if (row === document.activeElement) this.#card.focus({ preventScroll: true });
      row.remove();
      this.#rows.delete(name);
    }
    for (const [place, item] of this.#items.entries()) {
      const row = this.#rows.get(nameOf(item))?.row ?? this.#row(item);
      this.#rows.set(nameOf(item), { item, row });
      const there = this.#queue.children[place] ?? null;
      if (there !== row) this.#queue.insertBefore(row, there);
      row.setAttribute("aria-current", String(item === current));
    }
  }

  /** @param {Item} item */
  #row(item) {
    const topic = el("strong", "", item.topic || "Untitled");
    const gist = el("span", "gist", item.agreement ?? item.text ?? item.reason);
    const head = el("span", "queue-head", topic, badges(item), when(item.since));
    return button([head, gist], () => this.#show(item, true), "queue-row");
  }
}
