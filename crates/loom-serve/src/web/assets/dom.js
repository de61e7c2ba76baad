// Builds elements. A string always becomes text, never markup.

import { visible } from "./text.js";

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const present = children.flat().flatMap((child) => (child ? [child] : []));
  parent.replaceChildren(...present.map((it) => (typeof it === "string" ? visible(it) : it)));
}

/**
 * @param {Element} element
 * @param {Attributes} attributes
 */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class.
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (typeof attributes !== "string") assign(element, attributes);
  else if (attributes) element.className = attributes;
  fill(element, ...children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Element} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  assign(element, attributes);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/**
 * Replaces the children, and gives focus back to the link that takes the focused one's place.
 * @param {HTMLElement} parent
 * @param {...(Child | Child[])} children
 */
export function refill(parent, ...children) {
  const focused = document.activeElement;
  const twins = () => [...parent.querySelectorAll("a")].filter((it) => it.href === href(focused));
  const place = twins().findIndex((it) => it === focused);
  fill(parent, ...children);
  if (place >= 0) twins()[place]?.focus({ preventScroll: true });
}

/** @param {Element | null} element */
function href(element) {
  return element instanceof HTMLAnchorElement ? element.href : null;
}
