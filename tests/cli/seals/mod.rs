//! Signed seals, and the Captain's other commands.

mod announcing;
mod desk;
mod export;
mod forgeries;
mod frozen;
mod interop;
mod keys;

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const SENTENCE: &str = "Drop the old API.";
const NOTHING: [&str; 0] = [];
const SIGNERS: &str = "allowed_signers";

/// A throwaway key, beside the root.
struct Key(String);

impl Key {
    fn of_kind(root: &Root, name: &str, kind: &str, passphrase: &str) -> Self {
        let path = beside(root, name);
        let args = ["-q", "-t", kind, "-N", passphrase, "-C", "test", "-f", &path];
        Run::of(program("ssh-keygen", &root.path).args(args)).ok();
        Self(path)
    }

    fn new(root: &Root, name: &str) -> Self {
        Self::of_kind(root, name, "ed25519", "")
    }

    /// Its line in a signers file.
    fn line(&self) -> String {
        format!("captain {}", fs::read_to_string(format!("{}.pub", self.0)).unwrap())
    }

    /// Signs with `ssh-keygen` alone.
    fn sign(&self, root: &Root, namespace: &str, statement: &str) -> String {
        let mut keygen = program("ssh-keygen", &root.path);
        keygen.args(["-Y", "sign", "-n", namespace, "-f", &self.0]);
        Run::of(keygen.envs(askpass(root)).stdin(input(root, statement))).ok().stdout
    }
}

fn beside(root: &Root, name: &str) -> String {
    root.path.with_file_name(name).to_str().unwrap().to_owned()
}

fn input(root: &Root, text: &str) -> fs::File {
    fs::write(beside(root, "input"), text).unwrap();
    fs::File::open(beside(root, "input")).unwrap()
}

/// Has `ssh-keygen` ask a script for any passphrase, and never the terminal.
fn askpass(root: &Root) -> [(&'static str, String); 2] {
    [("SSH_ASKPASS", beside(root, "askpass")), ("SSH_ASKPASS_REQUIRE", "force".into())]
}

fn turn_on(root: &Root, key: &Key) {
    root.write(SIGNERS, key.line());
    root.settings("captain: {allowed_signers: allowed_signers}\n");
}

/// Brings a change of direction before the Captain, and gives its id.
fn propose(root: &Root, minute: usize, slug: &str, sentence: &str) -> String {
    root.agree(minute, slug, sentence, DIRECTION, &[]);
    root.loom(&["weave"]);
    let item = root.json(&["inbox"]).into_iter().find(|item| item["agreement"] == sentence);
    item.unwrap()["id"].as_str().unwrap().to_owned()
}

/// A root with signing on, its key, and the id of [`SENTENCE`], which is pending.
fn signing() -> (Root, Key, String) {
    let root = Root::new();
    let key = Key::new(&root, "key");
    turn_on(&root, &key);
    let id = propose(&root, 1, "api", SENTENCE);
    (root, key, id)
}

/// What `loom seal` or `loom void` would sign.
fn statement(root: &Root, args: &[&str]) -> String {
    Run::of(root.command(args).arg("--statement")).ok().stdout
}

/// Drops an answer by hand, and weaves.
fn drop_answer(root: &Root, head: &str, cites: &[&str], signature: Option<&str>, body: &str) {
    let keys = signature.map(|it| format!("signature: {}", json!(it))).unwrap_or_default();
    root.write(&format!("{INBOX}/{}", name(head, 600, "answer")), message(cites, &keys) + body);
    root.loom(&["weave"]);
}

fn append(root: &Root, row: &Value) {
    root.write(LEDGER, format!("{}{row}\n", root.read(LEDGER)));
}

/// Deletes every message, and leaves the ledger.
fn prune(root: &Root) {
    for path in root.snapshot().keys().filter(|path| path.ends_with(".md")) {
        fs::remove_file(root.at(path)).unwrap();
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
