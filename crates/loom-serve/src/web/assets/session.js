// What the server has last said of the root as a whole.

/** @import { Summary } from "./types.js" */
import { el } from "./dom.js";
import { to } from "./route.js";
import { callout, link, message } from "./widgets.js";

/** @type {{summary: Summary | null}} */
export const session = { summary: null };

/** Why nothing can be sealed here, if that is so. */
export function readOnly() {
  const { signing, passkey_origins: origins = [], read_only = null } = session.summary ?? {};
  if (signing !== "passkey" || origins.includes(location.origin)) return read_only;
  return `your passkey works at ${origins.join(" and ")}; enrol another for this address`;
}

export function readOnlyNotice() {
  const why = readOnly();
  if (!why) return null;
  const words = el("p", "", message(why), ". ", link(to("keys"), "Go to Keys"));
  return callout("due", "This page is read-only", words);
}
