// Starts the page: shows the view that the URL names, and keeps it and the top bar up to date.

/** @import { Summary, View } from "./types.js" */
import { Failure, get, health } from "./api.js";
import { showElsewhere } from "./attempts.js";
import { digestView } from "./digest.js";
import { byId, el, fill } from "./dom.js";
import { fileView } from "./file.js";
import { Inbox } from "./inbox.js";
import { listenForKeys } from "./keys.js";
import { keystoneView } from "./keystone.js";
import { keystonesView } from "./keystones.js";
import { coalesced, follow } from "./live.js";
import { goToPasskeyOrigin } from "./passkey.js";
import { arrive, here, to } from "./route.js";
import { session } from "./session.js";
import { signalsView } from "./signals.js";
import { signersView } from "./signers.js";
import { threadView } from "./thread.js";
import { threadsView } from "./threads.js";
import { button, callout, failed, message, refreshAges } from "./widgets.js";
import { writeView } from "./write.js";

/** A tunnel may hold back the stream of changes, so the page also looks this often. */
const LOOK_MS = 30_000;
const TABS = ["inbox", "threads", "keystones", "signals", "digest", "write"];

/** @typedef {{tab: string, title: string, make: () => View}} Route */

/** @type {Route} */
const INBOX = { tab: "inbox", title: "Inbox", make: () => new Inbox() };

/** @type {Map<string, Route>} */
const ROUTES = new Map([
  ["threads", { tab: "threads", title: "The weave", make: threadsView }],
  ["thread", { tab: "threads", title: "Thread", make: threadView }],
  ["keystones", { tab: "keystones", title: "Keystones", make: keystonesView }],
  ["keystone", { tab: "keystones", title: "Keystone", make: keystoneView }],
  ["signals", { tab: "signals", title: "Signals", make: signalsView }],
  ["digest", { tab: "digest", title: "Digest", make: digestView }],
  ["write", { tab: "write", title: "Write", make: writeView }],
  ["keys", { tab: "keys", title: "Keys", make: signersView }],
  ["file", { tab: "", title: "File", make: fileView }],
]);

let route = INBOX;
/** @type {View | null} */
let view = null;
let isStreaming = true;

/**
 * An alert that is filled anew is read out anew, so one that is the same is left alone.
 * @param {HTMLElement | null} notice
 */
function showNotice(notice) {
  if (byId("trouble").textContent !== (notice?.textContent ?? "")) fill(byId("trouble"), notice);
}

/** @param {Failure} failure */
function showTrouble(failure) {
  let notice = failed(failure);
  if (failure.status === 0) {
    const help =
      "What you see may be out of date. The page keeps trying; is `loom serve` still running?";
    notice = callout("bad", "The connection to loom is lost", el("p", "", message(help)));
  } else if (failure.status === 401) {
    const signIn = button("Sign in again", () => location.reload());
    notice = callout("bad", "loom has been restarted, and does not accept this link", signIn);
  }
  showNotice(notice);
}

/** @param {Summary} summary */
function showWarning({ warning }) {
  const words = warning && el("p", "", el("code", "", warning));
  showNotice(words ? callout("due", "Something needs repair", words) : null);
}

function showConnection() {
  const isUp = isStreaming && !health.isUnreachable;
  let [words, tone] = isUp ? ["Live", "good"] : ["Offline", "bad"];
  if (isUp && health.overdue > 0) [words, tone] = ["Not answering", "due"];
  if (byId("connection").textContent !== words) fill(byId("connection"), words);
  byId("connection").className = `connection ${tone}`;
}

function showTitle() {
  const { name = "", pending = 0 } = session.summary ?? {};
  const own = new Set([route.title, document.querySelector("main h1")?.textContent ?? route.title]);
  fill(byId("pending"), String(pending));
  byId("pending").hidden = pending === 0;
  fill(byId("root"), name);
  document.title = `${pending > 0 ? `(${pending}) ` : ""}${[...own].join(": ")} · loom · ${name}`;
}

const refresh = coalesced(async () => {
  try {
    const summary = /** @type {Summary} */ (await get("summary"));
    session.summary = summary;
    if (summary.signing === "passkey" && goToPasskeyOrigin(summary.passkey_origins)) return;
    await view?.refresh();
    if (isStreaming) showWarning(summary);
  } catch (error) {
    showTrouble(Failure.from(error));
  }
  showTitle();
});

function navigate() {
  route = ROUTES.get(here().view) ?? INBOX;
  for (const link of document.querySelectorAll(".top a")) {
    link.setAttribute(
      "aria-current",
      link.getAttribute("href") === to(route.tab) ? "page" : "false",
    );
  }
  const restoreScroll = arrive();
  view = route.make();
  fill(byId("view"), view.element);
  byId("view").focus({ preventScroll: true });
  showElsewhere(byId("unsent"));
  showTitle();
  void refresh().then(restoreScroll);
}

const tabKeys = Object.fromEntries(
  TABS.map((tab, place) => [place + 1, () => location.assign(to(tab))]),
);

addEventListener("hashchange", navigate);
addEventListener("filterchange", () => void refresh());
addEventListener("healthchange", showConnection);
addEventListener("placechange", () => showElsewhere(byId("unsent")));
addEventListener("attemptchange", () => {
  showElsewhere(byId("unsent"));
  view?.redraw?.();
});
listenForKeys(() => ({ ...tabKeys, ...view?.keys }));
setInterval(() => (refreshAges(), refresh()), LOOK_MS);
navigate();
void follow(
  () => {
    isStreaming = true;
    showConnection();
    void refresh();
  },
  (failure) => {
    isStreaming = false;
    showConnection();
    showTrouble(failure);
  },
);
