// The inbox: a queue, and one item of it on the screen.
//
// Only the Captain changes the item on the screen. If the server's copy changes or goes, the one
// that was being read stays, cannot be decided, and says what happened. That holds across a visit
// to another view, and a reload.

/** @import { Deed } from "./actions.js" */
/** @import { Decision, Item, Page, View } from "./types.js" */
import { Actions } from "./actions.js";
import { get } from "./api.js";
import { attempts, note } from "./attempts.js";
import { digestRegion } from "./digest.js";
import { el, fill } from "./dom.js";
import { differences, itemBody, nameOf } from "./item.js";
import { pager } from "./listing.js";
import { coalesced } from "./live.js";
import { keep, recall } from "./memory.js";
import { outcome } from "./outcome.js";
import { Queue, toggleMark } from "./queue.js";
import { offset, parameter, restate, to } from "./route.js";
import { readOnly, readOnlyNotice } from "./session.js";
import { button, callout, empty, key } from "./widgets.js";

const QUEUE_SIZE = 50;
/** How long an item is on the screen before it can be decided, by how it came there. */
const SETTLE_MS = { chosen: 0, first: 400, afterDeed: 1500 };

/** @typedef {{item: Item, actions: Actions, place: number, settlesIn: number, timer: number}} Open */

/**
 * Whether an answer to the one is an answer to the other.
 * @param {Item} one
 * @param {Item | undefined} other
 */
function isSameVersion(one, other) {
  return (
    nameOf(one) === (other && nameOf(other)) &&
    one.digest === other?.digest &&
    one.shown === other.shown
  );
}

/** @implements {View} */
export class Inbox {
  element = el("div", "stack");
  /** @type {Item[]} */
  #items = [];
  #total = 0;
  /** @type {Open | null} */
  #open = null;
  /** @type {string | null} */
  #told = null;
  /** The item that the address names, until it has been looked for. */
  #wanted = parameter("item");
  /** That item is gone, and no other is shown until the Captain asks. */
  #missing = el("div", { role: "alert", hidden: "" });
  #more = el("span", { class: "more", hidden: "" }, "There is more below ↓");
  /** The card's end. While it is off the screen, the bar covers some of the item. */
  #end = el("div");
  #mode = el("div");
  #outcome = el("div", { id: "outcome", class: "outcome", role: "status" });
  #pages = el("div");
  #news = el("div", { role: "alert" });
  #body = el("div", "item-body");
  #card = el("article", { class: "item", tabindex: -1, "aria-labelledby": "item-title" });
  #desk = el("div", { class: "desk", hidden: "" });
  #digest = digestRegion();
  #empty = el("div", { class: "column", hidden: "" });
  #queue = new Queue({
    onChoose: (item) => this.#show(item, SETTLE_MS.chosen),
    onFocusLost: () => this.#card.focus({ preventScroll: true }),
    onSealed: (ids) => this.#sealedTogether(ids),
  });

  constructor() {
    const calm = empty("Nothing awaits you", "This is what has happened in the last week.");
    fill(this.#empty, calm, this.#digest.element);
    fill(this.#desk, this.#queue.element, this.#card);
    const above = [el("h1", "unseen", "Inbox"), this.#mode, this.#missing, this.#outcome];
    fill(this.element, above, this.#desk, this.#empty, this.#pages);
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
    if (!this.element.isConnected || this.#turnsTo(page)) return;
    // Arrivals go to the end, whatever their rank, so that the rows above stay where they are.
    const places = new Map(this.#items.map((item, place) => [nameOf(item), place]));
    /** @param {Item} item */
    const place = (item) => places.get(nameOf(item)) ?? places.size;
    this.#items = page.items.sort((one, other) => place(one) - place(other));
    this.#total = page.total;
    fill(this.#pages, pager(page.total, QUEUE_SIZE));
    fill(this.#mode, readOnlyNotice());
    if (this.#open || !this.#missing.hidden) this.redraw();
    else this.#begin();
    if (!this.#empty.hidden) await this.#digest.refresh();
  });

  /**
   * Goes to the page of the item that the address names, or back from a page that has been cleared.
   * @param {Page<Item> & {place: number | null}} page
   */
  #turnsTo({ items, place }) {
    const item = this.#wanted;
    const isElsewhere = place !== null && !items.some((it) => nameOf(it) === item);
    if (!isElsewhere && (items.length > 0 || offset() === 0)) return false;
    const start = place ? String(place - (place % QUEUE_SIZE)) : "";
    // Another view takes over, and this one has no item left to go on from.
    this.#open = null;
    location.replace(
      to("inbox", { item, offset: isElsewhere ? start : "", from: item ? "" : "start" }),
    );
    return true;
  }

  /** Shows the item that is named, or was last read, as it was then. */
  #begin() {
    /** @type {Item | null} */
    const last = recall("read");
    const wanted = this.#wanted;
    this.#wanted = "";
    const isLast = last && (wanted ? nameOf(last) === wanted : !parameter("from"));
    if (isLast && this.#latest(last)) return this.#show(last, SETTLE_MS.first);
    const named = this.#items.find((it) => nameOf(it) === wanted);
    const edge = this.#items.at(parameter("from") === "end" ? -1 : 0);
    const isGone = wanted ? !named : isLast && this.#total <= QUEUE_SIZE;
    if (!isGone) return this.#show(named ?? edge, SETTLE_MS.first);
    const words = el("p", "", "It has been answered or withdrawn.");
    const goOn = button(["Go on", key("j")], () => this.#step(1));
    fill(this.#missing, callout("due", "That item no longer awaits you", words, goOn));
    this.#missing.hidden = false;
    keep("read", null);
    this.redraw();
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
    if (!latest || isSameVersion(item, latest)) return;
    note([nameOf(item)], null);
    this.#show(latest, SETTLE_MS.first);
  }

  /** @param {number} step */
  #step(step, settlesIn = SETTLE_MS.chosen) {
    if (!this.#open) return this.#show(this.#items[0], SETTLE_MS.first);
    const { item, place } = this.#open;
    const isGone = !this.#latest(item);
    const next = this.#items[isGone && step > 0 ? place : place + step];
    const start = offset() + step * QUEUE_SIZE;
    if (next) this.#show(next, settlesIn);
    else if (start >= 0 && start < this.#total) {
      location.assign(
        to("inbox", { offset: String(start || ""), from: step > 0 ? "start" : "end" }),
      );
    } else if (isGone) this.#show(this.#items[0], settlesIn);
  }

  /**
   * @param {Item | undefined} item
   * @param {number} settlesIn
   */
  #show(item, settlesIn) {
    this.#missing.hidden = true;
    this.#open = null;
    this.#told = null;
    fill(this.#card);
    keep("read", item);
    restate({ item: item ? nameOf(item) : "", from: "" });
    if (!item) return this.redraw();
    const actions = new Actions(item, {
      onDone: (deed, decision) => this.#done(item, deed, decision),
      onFailure: () => this.refresh().catch(() => undefined),
      onTooSoon: () => this.#settle(open),
      onMark: () => (toggleMark(item) && this.#step(1, SETTLE_MS.afterDeed), this.redraw()),
      onClose: () => this.#card.focus({ preventScroll: true }),
    });
    const open = { item, actions, place: 0, settlesIn, timer: 0 };
    this.#open = open;
    fill(this.#news);
    actions.element.prepend(this.#more, this.#news);
    fill(this.#body, itemBody(item));
    fill(this.#card, this.#body, actions.element, this.#end);
    this.redraw();
    this.#queue.reveal(item);
    scrollTo(0, 0);
    if (settlesIn === 0 || !document.activeElement?.closest(".top")) {
      this.#card.focus({ preventScroll: true });
    }
    actions.resume();
    if (settlesIn > 0) this.#settle(open);
  }

  /**
   * Starts the wait again. A press that comes too soon was meant for the item before.
   * @param {Open} open
   */
  #settle(open) {
    clearTimeout(open.timer);
    open.timer = setTimeout(() => {
      open.settlesIn = 0;
      this.redraw();
    }, open.settlesIn);
  }

  /**
   * @param {Item} item
   * @param {Deed} deed
   * @param {Decision} decision
   */
  async #done(item, deed, decision) {
    fill(this.#outcome, outcome(item, deed, decision));
    if (deed !== "ask") return this.#leave([nameOf(item)]);
    await this.refresh().catch(() => undefined);
    const open = this.#open;
    if (open && isSameVersion(item, open.item)) this.#show(open.item, SETTLE_MS.chosen);
  }

  /** @param {string[]} ids */
  #sealedTogether(ids) {
    const read = this.#items.filter((it) => ids.includes(nameOf(it)));
    fill(
      this.#outcome,
      read.map((item) => outcome(item, "seal")),
    );
    return this.#leave(ids);
  }

  /**
   * Goes on to the next item, if the one on the screen is among these.
   * @param {string[]} names
   */
  async #leave(names) {
    const isAnswered = (/** @type {Item | null | undefined} */ it) =>
      it && names.includes(nameOf(it));
    if (isAnswered(recall("read"))) keep("read", null);
    const after = this.#items.slice(this.#open?.place);
    // The deed is done even if this fails, and the page reports a lost connection by itself.
    await this.refresh().catch(() => undefined);
    if (!isAnswered(this.#open?.item) || !this.element.isConnected) return;
    const rest = [...after.map((it) => this.#latest(it)), ...this.#items].filter(
      (it) => it && !isAnswered(it),
    );
    this.#show(rest[0] ?? this.#items[0], SETTLE_MS.afterDeed);
    if (!this.#open) await this.#digest.refresh().catch(() => undefined);
  }

  redraw() {
    const open = this.#open;
    const latest = open ? this.#latest(open.item) : undefined;
    this.#desk.hidden = !open && this.#items.length === 0;
    this.#card.hidden = !open;
    this.#empty.hidden = !this.#desk.hidden;
    this.#queue.draw(this.#items, latest, this.#total <= QUEUE_SIZE);
    if (!open) return;
    if (latest) open.place = this.#items.indexOf(latest);
    const isCurrent = isSameVersion(open.item, latest);
    if (latest && isCurrent && JSON.stringify(latest) !== JSON.stringify(open.item)) {
      // What a seal is for is the same. The Captain's own words may be new.
      open.item = latest;
      fill(this.#body, itemBody(latest));
    }
    open.actions.allow({
      isCurrent,
      isSettled: open.settlesIn === 0,
      isReadOnly: Boolean(readOnly()),
    });
    if (!open.actions.isBusy) this.#tell(open.item, latest);
  }

  /**
   * Says how the item on the screen differs from the server's.
   * @param {Item} item
   * @param {Item | undefined} latest
   */
  #tell(item, latest) {
    const own = attempts.get(nameOf(item));
    const lead = own?.failure?.status === 409 ? "Nothing was recorded. " : "";
    const told = lead + JSON.stringify(latest ?? null);
    if (told === this.#told) return;
    this.#told = told;
    if (isSameVersion(item, latest)) return fill(this.#news);
    const news = latest
      ? callout(
          "due",
          `${lead}This item changed while you were reading it.`,
          differences(item, latest),
          button(["Read the new version", key("r")], () => this.#reread()),
        )
      : callout(
          "due",
          `${lead}This item no longer awaits you.`,
          el("p", "", "It was answered elsewhere or withdrawn, or is now on another page."),
          button(["Go on", key("j")], () => this.#step(1, SETTLE_MS.first)),
        );
    fill(this.#news, news);
  }
}
