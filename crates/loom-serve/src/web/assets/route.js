// The place in the page, as the URL's hash: `#/VIEW?NAME=VALUE`.

export function here() {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, query: new URLSearchParams(query) };
}

/** @param {string} name */
export function parameter(name) {
  return here().query.get(name) ?? "";
}

export function offset() {
  return Math.max(0, Number.parseInt(parameter("offset"), 10) || 0);
}

/**
 * @param {string} view
 * @param {Record<string, string>} query Empty values are left out.
 */
export function to(view, query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return search ? `#/${view}?${search}` : `#/${view}`;
}

/**
 * This place, with some parameters changed.
 * @param {Record<string, string>} changes
 */
export function varied(changes) {
  const { view, query } = here();
  return to(view, { ...Object.fromEntries(query), ...changes });
}
