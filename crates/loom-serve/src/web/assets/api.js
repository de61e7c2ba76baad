// Calls the server with the token of the link.

/** @import { Challenge } from "./passkey.js" */
import { sign } from "./passkey.js";

const SLOW_MS = 5000;
const MOST_READING_MS = 30_000;

/** How the calls have fared. */
export const health = { overdue: 0, isUnreachable: false };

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
  const response = await fetch(`/api/${route}?${search}`, options).catch(() => null);
  if (route !== "changes" && health.isUnreachable !== !response) {
    health.isUnreachable = !response;
    dispatchEvent(new Event("healthchange"));
  }
  if (!response) {
    throw new Failure(0, "loom did not answer", "check that `loom serve` is still running");
  }
  if (response.ok) return response;
  const { message, help } = await response.json().catch(() => ({}));
  throw new Failure(response.status, message ?? `the server said ${response.status}`, help ?? "");
}

/**
 * A call's JSON. It is overdue after a few seconds, and goes on all the same.
 * @param {Promise<Response>} call
 * @param {() => void} [onSlow]
 */
async function timed(call, onSlow) {
  let own = 0;
  const count = (/** @type {number} */ change) => {
    own += change;
    health.overdue += change;
    if (change) dispatchEvent(new Event("healthchange"));
  };
  const timer = setTimeout(() => (count(1), onSlow?.()), SLOW_MS);
  try {
    return await (await call).json();
  } finally {
    clearTimeout(timer);
    count(-own);
  }
}

/**
 * @template T
 * @param {string} route
 * @param {Query} [query]
 * @returns {Promise<T>}
 */
export function get(route, query) {
  return timed(request(route, query, undefined, AbortSignal.timeout(MOST_READING_MS)));
}

/** @param {Challenge} challenge */
export function touchOf(challenge) {
  return sign(challenge).catch((error) => {
    throw new Failure(400, "the passkey was not used", error.message);
  });
}

/**
 * Where the server asks for a passkey's signature, this gets it and goes on.
 * @template T
 * @param {string} route
 * @param {object} body
 * @param {() => void} [onSlow]
 * @returns {Promise<T>}
 */
export async function post(route, body, onSlow) {
  const reply = await timed(request(route, {}, body), onSlow);
  if (!reply?.touch) return reply;
  const { ticket } = reply.touch;
  const touch = await touchOf(reply.touch).catch(async (error) => {
    await request("touch", {}, { ticket, touch: null });
    throw error;
  });
  return post("touch", { ticket, touch }, onSlow);
}

/** @param {string} path */
export async function bytes(path) {
  return (await request("file", { path })).blob();
}
