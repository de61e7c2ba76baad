// A temporary root, its server, and a browser.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const { LOOM_BINARY = "loom", LOOM_EXAMPLES = "examples", CHROMIUM, PATH } = process.env;

export function launch() {
  return chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

export class Root {
  home = fs.mkdtempSync(join(tmpdir(), "loom-page-"));
  folder = join(this.home, "storefront");
  /** If set, commands run this many minutes in the past. */
  minutesAgo = 0;
  /** @type {import("node:child_process").ChildProcess | null} */
  #server = null;
  /** @type {import("node:child_process").ChildProcess | null} */
  #daemon = null;

  constructor() {
    fs.mkdirSync(join(this.folder, "coord"), { recursive: true });
    const agents = "agents: {AZL: {}, BOW: {}, CYR: {}, AUD: {role: auditor}}";
    this.write("loom.yaml", `${agents}\ndrift:\ncaptain: {unsigned: true}\n`);
  }

  get #options() {
    const then = new Date(Date.now() - this.minutesAgo * 60_000).toISOString();
    const env = { PATH, HOME: this.home, ...(this.minutesAgo ? { LOOM_NOW: then } : {}) };
    return { cwd: this.folder, env };
  }

  /** @param {...string} args */
  run(...args) {
    return execFileSync(LOOM_BINARY, args, { ...this.#options, encoding: "utf8", stdio: "pipe" });
  }

  /** Runs a pass, which fails if it finds an error. */
  weave() {
    return spawnSync(LOOM_BINARY, ["weave"], this.#options).status === 0;
  }

  watch() {
    this.#daemon = spawn(LOOM_BINARY, ["watch"], { ...this.#options, stdio: "ignore" });
  }

  /** The sentences in force. */
  inForce() {
    return this.json("query", "--in-force").map((it) => it.agreement);
  }

  /** @param {...string} args */
  json(...args) {
    const lines = this.run("--json", ...args).split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /**
   * @param {string} path
   * @param {string | Buffer} text
   */
  write(path, text) {
    const draft = join(this.home, "draft");
    fs.writeFileSync(draft, text);
    fs.renameSync(draft, join(this.folder, path));
  }

  /** @param {string} path */
  read(path) {
    return fs.readFileSync(join(this.folder, path), "utf8");
  }

  /** @param {string} name A folder of `examples/`. */
  drop(name) {
    fs.cpSync(join(LOOM_EXAMPLES, name), join(this.folder, "coord/AZL-BOW"), { recursive: true });
  }

  /** Makes a key without a passphrase, and returns its path. */
  key() {
    const path = join(this.home, "key");
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path]);
    return path;
  }

  /** @returns {Record<string, string>[]} */
  ledger() {
    const path = "keystones/keystones.jsonl";
    const lines = fs.existsSync(join(this.folder, path)) ? this.read(path).split("\n") : [];
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /**
   * AZL proposes, and BOW consents.
   * @param {string} topic
   * @param {string} sentence
   * @param {string[]} more Further arguments of `send`.
   * @returns {{id: string, joint: string}}
   */
  agree(topic, sentence, more = [], mode = "direction-change") {
    const terms = ["--topic", topic, "--agreement", sentence, "--mode", mode];
    const [{ path }] = this.json("send", "--as", "AZL", "--to", "BOW", ...terms, ...more);
    return this.json("ack", "--as", "BOW", path)[0];
  }

  /**
   * Starts the server, and returns its link.
   * @param {string[]} more
   */
  async serve(port = "0", more = []) {
    const server = spawn(LOOM_BINARY, ["serve", "--port", port, ...more], this.#options);
    this.#server = server;
    let log = "";
    server.stderr.on("data", (text) => (log += text));
    for await (const line of createInterface(server.stdout)) {
      const [link] = /https?:\S+token=\S+/.exec(line) ?? [];
      if (!link) continue;
      server.stdout.resume();
      return link;
    }
    throw new Error(`loom serve printed no link: ${log}`);
  }

  async stop() {
    const server = this.#server;
    this.#server = null;
    if (server?.kill("SIGKILL")) await once(server, "exit");
  }

  async remove() {
    await this.stop();
    if (this.#daemon?.kill("SIGKILL")) await once(this.#daemon, "exit");
    fs.rmSync(this.home, { recursive: true });
  }
}
