// A root in use: pending items of every kind, some history, and a signal; and a tour of its views.

/** @import { Page } from "playwright-core" */
/** @import { Root } from "./root.js" */

const ROUTINE = "course-maintenance";

/**
 * Three agents, an objection, a counter-proposal and a seal.
 * @param {Root} root
 */
function dispute(root) {
  /** @param {...string} args */
  const next = (...args) => {
    root.minutesAgo -= 12;
    return root.json(...args)[0];
  };
  const terms = ["--mode", "direction-change", "--agreement"];
  const start = ["send", "--as", "AZL", "--to", "BOW,CYR", "--topic", "releases", ...terms];
  const first = next(...start, "Release on every merge.", "Batches hide which change broke it.");
  next("ack", "--as", "BOW", first.path, "Fine for the API.");
  const objection = next("object", "--as", "CYR", first.path, "Nobody is on call at weekends.");
  const reply = ["send", "--as", "CYR", "--reply-to", objection.path, ...terms];
  const second = next(...reply, "Release on every merge, from Monday to Thursday.");
  next("ack", "--as", "AZL", second.path, "That covers **most** merges.");
  const { id } = next("ack", "--as", "BOW", second.path);
  next("seal", id, "--condition", "Review after a month.");
}

/** @param {Root} root */
export function populate(root) {
  root.minutesAgo = 9000;
  root.agree("retries", "Uploads are retried three times.", [], ROUTINE);
  root.agree("cleanup", "BOW prunes stale branches weekly.", ["--tools", "git"], ROUTINE);
  root.agree(
    "orders",
    "Orders are written to the legacy table, and copied to the new one each night.",
    [],
    ROUTINE,
  );
  root.agree("backups", "Backups are kept for 90 days.", [], ROUTINE);
  root.minutesAgo = 7000;
  root.agree(
    "retries",
    "Uploads are retried five times, with backoff.",
    ["--revises", "Three is too few."],
    ROUTINE,
  );
  dispute(root);

  root.minutesAgo = 1500;
  root.agree(
    "orders",
    "Orders are written to the new table, and copied to the legacy one each hour.",
    [
      ...["--intensity", "critical", "--tools", "psql,migrate"],
      ...["--risk", "Orders placed during the switch could be lost."],
      ...["--rollback", "Point the client at the legacy table; it is at most an hour behind."],
      ...["--evidence", "OBS: The rehearsal on staging lost none of 40,000 orders."],
      ...["--evidence", "DER: The switch takes about 40 seconds."],
      ...["--evidence", "SPEC: Switch on Sunday night."],
      ...["--open-item", "Deferred: Drop the legacy table."],
      "The nightly copy now takes **five hours**, and reports read from `orders_v2` already.",
    ],
  );
  root.minutesAgo = 600;
  const { id } = root.agree("backups", "Backups are kept for 7 days.", ["Storage costs doubled."]);
  root.run("void", "--as", "AUD", id, "--reason", "Refunds can be claimed for 30 days.");
  root.minutesAgo = 420;
  root.agree("cleanup", "BOW prunes stale branches weekly.", ["--tools", "git,shell"], ROUTINE);
  root.minutesAgo = 300;
  root.agree("search", "Product search moves to the database's own full-text index.");
  root.minutesAgo = 190;
  root.agree("ownership", "BOW owns checkout, and AZL owns the catalogue.");
  root.minutesAgo = 130;
  const held = root.agree("logging", "Request bodies are logged for a week.");
  root.run("hold", "--as", "CYR", held.joint, "Bodies hold postal addresses.");
  root.minutesAgo = 45;
  root.agree("api-v1", "Version 1 of the API is switched off at the end of March.");
  root.minutesAgo = 20;
  const note = "The load test needs a larger machine for a day. May we rent one?";
  root.run("send", "--as", "CYR", "--to", "CAPTAIN", "--topic", "load-test", note);
  const { joint } = root.agree("images", "Product images are served as AVIF only.");
  const blocking = 'open_items: ["Blocking: Older phones cannot show AVIF."]';
  root.write(joint, root.read(joint).replace("---\n", `---\n${blocking}\n`));
  root.write("../api.yaml", "order:\n  total: int\n");
  root.agree("contract", "Follow api.yaml.", ["--document", "../api.yaml"], ROUTINE);
  root.write("../api.yaml", "order:\n  total_cents: int\n  currency: string\n");
  root.write("../notes.md", "# Why\n\nWe sell in **three** currencies now.\n");
  root.write(
    "../chart.svg",
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="60"><path d="M0 50L70 30L130 40L200 5" fill="none" stroke="teal"/></svg>',
  );
  root.agree("contract", "Follow api.yaml.", [
    "--document",
    "../api.yaml",
    "--revises",
    "Orders need a currency.",
    "--attach",
    "../notes.md",
    "--attach",
    "../chart.svg",
  ]);
  root.minutesAgo = 2000;
  root.run(
    "send",
    "--as",
    "AZL",
    "--to",
    "BOW,CYR",
    "--topic",
    "caching",
    "--mode",
    ROUTINE,
    "--agreement",
    "Prices are cached for a minute.",
  );
  root.minutesAgo = 5;
  root.run("claim", "--as", "BOW", "src/checkout/", "Add currencies.");
  root.drop("signal");
  root.minutesAgo = 0;
  root.weave();
}

/**
 * Goes to each view of that root, and has it looked at once it is drawn.
 * @param {Page} page
 * @param {(name: string) => Promise<void>} look
 */
export async function tour(page, look) {
  /** @type {[string, string, string, string][]} Its name, what to click, and what shows that it is drawn. */
  const stops = [
    ["inbox-orders", ".queue-row", "orders", ".item h2"],
    ["inbox-cleanup", ".queue-row", "cleanup", ".item h2"],
    ["inbox-note", ".queue-row", "load-test", ".item h2"],
    ["inbox-stuck", ".queue-row", "images", ".item h2"],
    ["inbox-stalled", ".queue-row", "caching", ".item h2"],
    ["inbox-contract", ".queue-row", "contract", ".attachment img"],
    ["inbox-veto", ".queue-row", "backups", ".item h2"],
    ["threads", ".top a", "Weave", ".row"],
    ["thread-silent", ".row", "caching", ".lanes .owed"],
    ["", ".top a", "Weave", ".row"],
    ["thread", ".row", "releases", ".lanes .mark"],
    ["keystones", ".top a", "Keystones", ".row"],
    ["keystone", ".row", "contract", ".step"],
    ["keystone-revoke", "button", "Revoke", "form"],
    ["signals", ".top a", "Signals", ".plot img"],
    ["report", "a", "Read the report", ".prose .plot img"],
    ["digest", ".top a", "Digest", ".row"],
    ["write", ".top a", "Write", "form"],
    ["keys", ".top a", "^Keys$", ".row"],
  ];
  for (const [name, selector, text, ready] of stops) {
    await page
      .locator(selector, { hasText: new RegExp(text) })
      .first()
      .click();
    await page.locator(ready).first().waitFor({ state: "attached" });
    if (name) await look(name);
  }
}
