// Marks the words in which two sentences differ.

import { el } from "./dom.js";

/** Beyond this many pairs of words, nothing is marked. */
const MOST_PAIRS = 1_000_000;

/**
 * Each word or sign, with the space before it. A number keeps its separators.
 * @param {string} text
 */
function words(text) {
  return text.match(/\s*(?:\p{N}+(?:[.,:]\p{N}+)+|[\p{L}\p{N}\p{M}_'’]+|\S)/gu) ?? [];
}

/**
 * For each list, the places of a longest common subsequence.
 * @param {string[]} old
 * @param {string[]} fresh
 */
function common(old, fresh) {
  const width = fresh.length + 1;
  const lengths = new Uint16Array((old.length + 1) * width);
  /** @type {(i: number, j: number) => number} */
  const from = (i, j) => lengths[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        old[i] === fresh[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1));
    }
  }
  const kept = { old: new Set(), fresh: new Set() };
  for (let i = 0, j = 0; i < old.length && j < fresh.length;) {
    if (old[i] === fresh[j]) {
      kept.old.add(i++);
      kept.fresh.add(j++);
    } else if (from(i + 1, j) >= from(i, j + 1)) i++;
    else j++;
  }
  return kept;
}

/**
 * @param {string[]} list
 * @param {Set<number>} kept
 * @param {"del" | "ins"} tag
 */
function marked(list, kept, tag) {
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  let run = "";
  for (const [place, word] of [...list, ""].entries()) {
    if (word && !kept.has(place)) {
      run += word;
      continue;
    }
    if (run) parts.push(run.slice(0, run.search(/\S/)), el(tag, "", run.trimStart()));
    run = "";
    parts.push(word);
  }
  return parts;
}

/**
 * @param {string} before
 * @param {string} after
 */
export function compare(before, after) {
  const [old, fresh] = [words(before), words(after)];
  if (old.length * fresh.length > MOST_PAIRS) return { before: [before], after: [after] };
  const kept = common(
    old.map((it) => it.trim()),
    fresh.map((it) => it.trim()),
  );
  return { before: marked(old, kept.old, "del"), after: marked(fresh, kept.fresh, "ins") };
}

/**
 * Text in which a unified diff may stand, with its added and removed lines marked.
 * @param {string | null} text
 */
export function patch(text) {
  let isInHunk = false;
  const lines = text?.split("\n").map((line) => {
    isInHunk = line.startsWith("@@") || (isInHunk && /^[ +\\-]/.test(line));
    const tag = line.startsWith("+") ? "ins" : "del";
    return isInHunk && /^[+-]/.test(line) ? el(tag, "", `${line}\n`) : `${line}\n`;
  });
  return lines && el("pre", "patch", lines);
}
