// Follows the server's stream of changes, and reconnects.

import { Failure, request } from "./api.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;

/**
 * Returns when the stream ends.
 * @param {() => void} onEvent
 */
async function listen(onEvent) {
  const { body } = await request("changes");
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
    onLoss(await listen(onEvent).then(() => new Failure(0, "the stream ended", ""), Failure.from));
    await new Promise((resolve) => setTimeout(resolve, pause));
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
