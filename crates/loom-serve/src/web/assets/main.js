// Starts the page: shows the view that the URL names, and keeps it and the top bar up to date.

/** @import { Summary, View } from "./types.js" */
import { Failure, get } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { fileView } from "./file.js";
import { Inbox } from "./inbox.js";
import { listenForKeys } from "./keys.js";
import { keystoneView } from "./keystone.js";
import { keystonesView } from "./keystones.js";
import { coalesced, follow } from "./live.js";
import { here, to } from "./route.js";
import { signalsView } from "./signals.js";
import { fileName } from "./text.js";
import { threadView } from "./thread.js";
import { threadsView } from "./threads.js";
import { callout, failed, message, refreshAges } from "./widgets.js";

const AGES_MS = 30_000;
const TABS = ["inbox", "threads", "keystones", "signals"];

/** @type {Summary | null} */
let summary = null;

const INBOX = { tab: "inbox", make: () => new Inbox(() => summary) };

/** @type {Map<string, {tab: string, make: () => View}>} */
const ROUTES = new Map([
  ["threads", { tab: "threads", make: threadsView }],
  ["thread", { tab: "threads", make: threadView }],
  ["keystones", { tab: "keystones", make: keystonesView }],
  ["keystone", { tab: "keystones", make: keystoneView }],
  ["signals", { tab: "signals", make: signalsView }],
  ["file", { tab: "", make: fileView }],
]);

/** @type {View | null} */
let view = null;
let isConnected = true;

/**
 * An alert that is filled anew is read out anew, so one that is the same is left alone.
 * @param {HTMLElement | null} notice
 */
function showNotice(notice) {
  if (byId("trouble").textContent !== (notice?.textContent ?? "")) fill(byId("trouble"), notice);
}

/** @param {Failure} failure */
function showTrouble(failure) {
  /** @type {(title: string, help: string) => HTMLDivElement} */
  const warning = (title, help) => callout("bad", title, el("p", "", message(help)));
  let notice = failed(failure);
  if (failure.status === 0) {
    notice = warning(
      "The connection to loom is lost",
      "What you see may be out of date. The page keeps trying; is `loom serve` still running?",
    );
  } else if (failure.status === 401) {
    notice = warning(
      "loom does not accept this link",
      "Each start of `loom serve` prints a new link. Open the newest one.",
    );
  }
  showNotice(notice);
}

/** @param {Summary} summary */
function showWarning({ warning }) {
  const words = warning && el("p", "", el("code", "", warning));
  showNotice(words ? callout("due", "Something needs repair", words) : null);
}

/** @param {boolean} isUp */
function showConnection(isUp) {
  isConnected = isUp;
  const words = isUp ? "Live" : "Offline";
  if (byId("connection").textContent !== words) fill(byId("connection"), words);
  byId("connection").className = `connection ${isUp ? "good" : "bad"}`;
}

/** @param {Summary} summary */
function showSummary({ root, pending }) {
  fill(byId("pending"), String(pending));
  byId("pending").hidden = pending === 0;
  fill(byId("root"), fileName(root));
  document.title = `${pending > 0 ? `(${pending}) ` : ""}loom · ${fileName(root)}`;
}

const refresh = coalesced(async () => {
  try {
    summary = /** @type {Summary} */ (await get("summary"));
    showSummary(summary);
    await view?.refresh();
    if (isConnected) showWarning(summary);
  } catch (error) {
    showTrouble(Failure.from(error));
  }
});

function navigate() {
  const { tab, make } = ROUTES.get(here().view) ?? INBOX;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === to(tab) ? "page" : "false");
  }
  view = make();
  fill(byId("view"), view.element);
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
  void refresh();
}

const tabKeys = Object.fromEntries(
  TABS.map((tab, place) => [place + 1, () => location.assign(to(tab))]),
);

addEventListener("hashchange", navigate);
addEventListener("filterchange", () => void refresh());
listenForKeys(() => ({ ...tabKeys, ...view?.keys }));
setInterval(refreshAges, AGES_MS);
navigate();
void follow(
  () => {
    showConnection(true);
    void refresh();
  },
  (failure) => {
    showConnection(false);
    showTrouble(failure);
  },
);
