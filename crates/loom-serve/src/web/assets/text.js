// Words for values.

/** Controls, and the invisible characters that reorder or hide text. */
const HIDDEN =
  /(?![\n\t \u00a0\u3000])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u2800\ufffc\u{1d159}]/gu;

/**
 * Spells out each character that could make a sentence read otherwise than it is stored.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(HIDDEN, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} time RFC 3339 */
export function age(time) {
  const minutes = Math.trunc((Date.now() - Date.parse(time)) / 60_000);
  const size = Math.abs(minutes);
  if (size < 1) return "just now";
  let span = count(Math.floor(size / (24 * 60)), "day");
  if (size < 60) span = `${size} min`;
  else if (size < 48 * 60) span = count(Math.floor(size / 60), "hour");
  return minutes > 0 ? `${span} ago` : `in ${span}`;
}

/** @param {string} time RFC 3339 */
export function date(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Says whose consent is signed.
 * @param {string[]} codes
 */
export function consents(codes) {
  return codes.length > 0 ? `consent signed by ${codes.join(", ")}` : "no consent signed";
}

/**
 * The drift guard's words, without the names of its branches.
 * @param {string} text
 */
export function plainDrift(text) {
  return text.replace(/^(the drift guard holds it) \([\w-]+\)/i, "$1");
}

/** @param {string[]} codes */
export function owing(codes) {
  const names = codes.map((it) => (it === "CAPTAIN" ? "you" : it));
  const verb = codes.length === 1 && codes[0] !== "CAPTAIN" ? "owes" : "owe";
  return capital(`${names.join(", ")} ${verb} an answer`);
}
