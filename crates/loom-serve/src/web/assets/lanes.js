// Draws a thread beside its cards: a lane for each agent, a mark for each file, an edge to each parent.

/** @import { Knot } from "./types.js" */
import { el, svg } from "./dom.js";
import { mark } from "./marks.js";

/** From the top of a card to the middle of its first line. */
const MARK_DROP = 23;
const BEND = 36;

/** @typedef {{knot: Knot, place: number, xs: number[], y: number}} Spot */

/**
 * The one of `xs` that is nearest to `x`.
 * @param {number[]} xs
 * @param {number} x
 */
function nearest(xs, x) {
  return xs.reduce((best, it) => (Math.abs(it - x) < Math.abs(best - x) ? it : best));
}

/**
 * An edge that passes other files runs between the lanes, so that it does not seem to touch them.
 * @param {Spot} parent
 * @param {Spot} child
 * @param {number} laneWidth
 */
function edge(parent, child, laneWidth) {
  const from = nearest(parent.xs, child.xs[0] ?? 0);
  const to = nearest(child.xs, from);
  /** @type {(x0: number, y0: number, x1: number, y1: number) => string} */
  const curve = (x0, y0, x1, y1) => `C${x0} ${(y0 + y1) / 2} ${x1} ${(y0 + y1) / 2} ${x1} ${y1}`;
  const [top, bottom] = [parent.y + BEND, child.y - BEND];
  let path = `${curve(from, parent.y, to, top)}V${child.y}`;
  if (child.place > parent.place + 1) {
    const aside = to + (to < from ? 0.42 : -0.42) * laneWidth;
    path = `${curve(from, parent.y, aside, top)}V${bottom}${curve(aside, bottom, to, child.y)}`;
  }
  return svg("path", { class: "edge", d: `M${from} ${parent.y}${path}` });
}

/**
 * @param {Spot} spot
 * @param {Map<string, Spot>} spots
 * @param {number} laneWidth
 */
function edges(spot, spots, laneWidth) {
  return spot.knot.parents.map((path) => {
    const parent = spots.get(path);
    if (parent) return edge(parent, spot, laneWidth);
    return svg("path", { class: "edge away", d: `M${spot.xs[0]} ${spot.y}v-${BEND}` });
  });
}

/** @param {Spot} spot */
function marks({ knot, xs, y }) {
  const bar = svg("path", { class: "bar", d: `M${Math.min(...xs)} ${y}H${Math.max(...xs)}` });
  const faded = knot.state === "withdrawn" ? "faded" : "";
  const parts = xs.map((x) => mark(knot.role, x, y));
  return svg("g", { class: faded }, ...(xs.length > 1 ? [bar] : []), ...parts);
}

/**
 * @param {string[]} lanes
 * @param {{knot: Knot, card: HTMLElement}[]} entries
 */
export function weave(lanes, entries) {
  const isSilent = (/** @type {string} */ lane) =>
    entries.every((it) => !it.knot.from.includes(lane));
  const names = lanes.map((lane) =>
    el("span", isSilent(lane) ? "silent" : "", lane === "AXM" ? "loom" : lane),
  );
  const drawing = svg("svg", { class: "lanes", "aria-hidden": "true" });
  const cards = el(
    "ol",
    "knots",
    entries.map((it) => it.card),
  );
  const heads = el("div", { class: "lane-names", "aria-hidden": "true" }, names);
  const element = el("div", "weave", heads, drawing, cards);
  element.style.setProperty("--lanes", String(Math.max(lanes.length, 1)));

  const draw = () => {
    const laneWidth = drawing.getBoundingClientRect().width / Math.max(lanes.length, 1);
    /** @param {number} lane */
    const middle = (lane) => (lane + 0.5) * laneWidth;
    const spots = new Map(
      entries.map(({ knot, card }, place) => {
        const own = knot.from.map((code) => lanes.indexOf(code)).filter((lane) => lane >= 0);
        const xs = (own.length > 0 ? own : [Math.max(lanes.length - 1, 0)]).map(middle);
        return [knot.path, { knot, place, xs, y: card.offsetTop + MARK_DROP }];
      }),
    );
    drawing.replaceChildren(
      ...lanes.map((code, lane) =>
        svg("path", {
          class: isSilent(code) ? "lane silent" : "lane",
          d: `M${middle(lane)} 0v${cards.offsetHeight}`,
        }),
      ),
      ...[...spots.values()].flatMap((spot) => edges(spot, spots, laneWidth)),
      ...[...spots.values()].flatMap(({ knot, y }) =>
        knot.awaiting
          .filter((it) => !knot.from.includes(it))
          .map((it) =>
            svg("circle", { class: "owed", cx: middle(lanes.indexOf(it)), cy: y, r: 7 }),
          ),
      ),
      ...[...spots.values()].map(marks),
    );
  };
  const observer = new ResizeObserver(() => (cards.isConnected ? draw() : observer.disconnect()));
  observer.observe(cards);
  return element;
}
