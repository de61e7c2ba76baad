// Single-key commands.

/** After a letter that is no command, the rest of the word is no command either. */
const QUIET_MS = 700;

/** @param {EventTarget | null} target */
function takesText(target) {
  return (
    target instanceof HTMLTextAreaElement ||
    (target instanceof HTMLInputElement && target.type !== "checkbox")
  );
}

/** @param {() => Record<string, () => void>} commands Those that apply now, by key. */
export function listenForKeys(commands) {
  let quietUntil = 0;
  document.addEventListener("keydown", (event) => {
    // A held Enter would press a button, and then the one that takes its place.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.repeat || event.isComposing || isModified || takesText(event.target)) return;
    const command = commands()[event.key];
    if (command && event.timeStamp >= quietUntil) {
      event.preventDefault();
      command();
    } else if (/^\p{L}$/u.test(event.key)) {
      quietUntil = event.timeStamp + QUIET_MS;
    }
  });
}

/**
 * `j` and `k`, to move focus through the rows of a list.
 * @param {HTMLElement} list
 */
export function rowKeys(list) {
  /** @param {number} step */
  const move = (step) => {
    const rows = [...list.querySelectorAll("a")].filter((it) => it.matches(".row"));
    const place = rows.findIndex((it) => it === document.activeElement);
    rows[place < 0 ? 0 : place + step]?.focus();
  };
  return { j: () => move(1), k: () => move(-1) };
}
