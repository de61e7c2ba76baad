// Calls the server with the token of the link.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** @typedef {Record<string, string | number>} Query */

export class Failure extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   * @param {string} help
   */
  constructor(status, message, help) {
    super(message);
    this.status = status;
    this.help = help;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Failure ? error : new Failure(500, String(error), "reload the page");
  }
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {object} [body] Makes it a POST.
 * @param {AbortSignal | null} signal
 */
export async function request(route, query = {}, body, signal = null) {
  const pairs = Object.entries(query).filter(([, value]) => value !== "");
  const search = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  const headers = { Authorization: `Bearer ${token}` };
  const options = body
    ? {
        method: "POST",
        headers: { ...headers, "Content-Type": "application/json" },
        body: JSON.stringify(body),
      }
    : { headers, signal };
  const response = await fetch(`/api/${route}?${search}`, options).catch(() => {
    throw new Failure(0, "loom did not answer", "check that `loom serve` is still running");
  });
  if (response.ok) return response;
  const { message, help } = await response.json().catch(() => ({}));
  throw new Failure(response.status, message ?? `the server said ${response.status}`, help ?? "");
}

/**
 * @template T
 * @param {string} route
 * @param {Query} [query]
 * @returns {Promise<T>}
 */
export async function get(route, query) {
  return (await request(route, query)).json();
}

/**
 * @param {string} route
 * @param {object} body
 */
export async function post(route, body) {
  await request(route, {}, body);
}

/** @param {string} path */
export async function bytes(path) {
  return (await request("file", { path })).blob();
}
