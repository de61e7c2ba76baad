// What outlasts a view and a reload, in this tab alone.

/**
 * @template T
 * @param {string} name
 * @returns {T | null}
 */
export function recall(name) {
  return JSON.parse(sessionStorage.getItem(name) ?? "null");
}

/**
 * @param {string} name
 * @param {unknown} value Nothing forgets it.
 */
export function keep(name, value) {
  sessionStorage.removeItem(name);
  try {
    if (value) sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // An item may be larger than the browser will keep.
  }
}
