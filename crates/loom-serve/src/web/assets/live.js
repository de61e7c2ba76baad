// Follows the server's stream of changes, and reconnects.

import { Failure, request } from "./api.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;
const HIDDEN_PAUSE_MS = 15_000;

/**
 * Waits that long, or until the tab is shown or hidden.
 * @param {number} ms
 */
function rest(ms) {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(ms);
    signal.addEventListener("abort", resolve);
    document.addEventListener("visibilitychange", resolve, { signal });
  });
}

/**
 * Returns when the stream ends.
 * @param {() => void} onEvent
 * @param {AbortSignal} signal
 */
async function listen(onEvent, signal) {
  const { body } = await request("changes", {}, undefined, signal);
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read().catch(() => ({ done: true, value: "" }));
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop() ?? "";
    if (lines.some((line) => /^(data|event):/.test(line))) onEvent();
  }
}

/**
 * A browser has six connections for all its tabs, so a hidden tab gives up its stream, and only
 * looks now and then.
 * @param {() => void} onChange Also called on each new connection.
 * @param {(failure: Failure) => void} onLoss
 */
export async function follow(onChange, onLoss) {
  let pause = FIRST_PAUSE_MS;
  const onEvent = () => {
    pause = FIRST_PAUSE_MS;
    onChange();
  };
  for (;;) {
    while (document.hidden) {
      onChange();
      await rest(HIDDEN_PAUSE_MS);
    }
    const stream = new AbortController();
    const { signal } = stream;
    document.addEventListener("visibilitychange", () => stream.abort(), { signal });
    const ended = () => new Failure(0, "the stream ended", "");
    const failure = await listen(onEvent, signal).then(ended, Failure.from);
    if (signal.aborted) continue;
    stream.abort();
    onLoss(failure);
    await rest(pause);
    pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
  }
}

/**
 * Runs a job one at a time. Calls that come during a run share the next one.
 * @param {() => Promise<void>} job
 */
export function coalesced(job) {
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let next = null;
  return () => {
    if (next) return next;
    const run = running.then(() => {
      next = null;
      return job();
    });
    running = run.catch(() => undefined);
    return (next = run);
  };
}
