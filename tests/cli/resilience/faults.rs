//! What loom may not read or write, and what `loom status` says of a root.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use super::{holds, problems, repository, said_once};
use crate::support::*;

const NOBODY: u32 = 65534;

fn chmod(root: &Root, path: &str, mode: u32) {
    fs::set_permissions(root.at(path), PermissionsExt::from_mode(mode)).unwrap();
}

/// Lets anyone use the root, and puts the binary where anyone can run it.
fn share(root: &Root) {
    Run::of(program("cp", &root.path).args([loom(), "../loom"])).ok();
    Run::of(program("chmod", &root.path).args(["-R", "a+rwX", ".."])).ok();
}

/// loom, run by a user whom permissions bind.
fn unprivileged(root: &Root, args: &[&str]) -> Command {
    let mut command = program(root.at("../loom").to_str().unwrap(), &root.path);
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(args);
    command
}

#[track_caller]
fn failing_status(root: &Root) -> Value {
    let run = Run::of(&mut unprivileged(root, &["status", "--json"]));
    assert_eq!(run.code, 1, "{run:?}");
    run.json().remove(0)
}

#[test]
fn a_read_only_ledger_is_told_once_and_written_when_it_can_be() {
    let root = Root::new();
    root.write(LEDGER, "");
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    share(&root);
    chmod(&root, LEDGER, 0o444);
    let watcher = Watcher::start(&mut unprivileged(&root, &["watch"]));
    watcher.says("cannot append");
    root.agree(3, "api", "Two.", DIRECTION, &[]);
    watcher.says("routed to the Captain");
    let status = failing_status(&root);
    assert!(status["running"] == true && status["unwoven"] == 1, "{status}");
    assert!(problems(&status).contains("cannot write to keystones/keystones.jsonl"), "{status}");
    chmod(&root, LEDGER, 0o666);
    holds(&root, &watcher, &["One."]);
    said_once(&watcher, "caught up");
    said_once(&watcher, "cannot append to keystones/keystones.jsonl: Permission denied");
}

#[test]
fn an_unreadable_folder_is_told_once_and_woven_and_watched_when_it_can_be() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    share(&root);
    chmod(&root, PAIR, 0);
    let watcher = Watcher::start(&mut unprivileged(&root, &["watch"]));
    assert!(problems(&failing_status(&root)).contains(PAIR));
    chmod(&root, PAIR, 0o777);
    holds(&root, &watcher, &["One."]);
    root.agree(3, "api", "Two.", MAINTENANCE, &[]);
    holds(&root, &watcher, &["One.", "Two."]);
    said_once(&watcher, "Permission denied");
}

#[test]
fn nothing_is_ratified_past_a_void_that_cannot_be_read() {
    let void = format!("{INBOX}/{}", name("CAPTAIN-VOID", 9, "gap"));
    for (hidden, mode) in [(INBOX, 0), (INBOX, 0o444), (void.as_str(), 0)] {
        let root = Root::new();
        let voided = root.agree(0, "gap", "Voided.", MAINTENANCE, &[]);
        root.agree(3, "api", "Kept.", MAINTENANCE, &[]);
        root.write(&void, message(&[&voided.joint], "") + "No.\n");
        share(&root);
        chmod(&root, hidden, mode);
        assert_eq!(Run::of(&mut unprivileged(&root, &["weave"])).code, 1);
        let watcher = Watcher::start(&mut unprivileged(&root, &["watch"]));
        assert!(problems(&failing_status(&root)).contains(INBOX));
        assert_eq!(root.read(LEDGER), "");
        chmod(&root, hidden, 0o777);
        holds(&root, &watcher, &["Kept."]);
        said_once(&watcher, "Permission denied");
    }
}

#[test]
fn a_row_under_review_is_not_sealed_past_a_void_that_cannot_be_read() {
    let (root, other) = (Root::new(), Root::new());
    let joint = root.agree(0, "gap", "One.", MAINTENANCE, &[]).joint;
    other.agree(0, "gap", "One.", MAINTENANCE, &[]);
    root.put(name("BOW-HOLD", 3, "gap"), &[&joint], "");
    root.loom(&["weave"]).ok();
    other.loom(&["weave"]).ok();
    root.write(LEDGER, other.read(LEDGER));
    let [seal, void] =
        ["CAPTAIN-SEAL", "CAPTAIN-VOID"].map(|it| format!("{INBOX}/{}", name(it, 9, "gap")));
    for path in [&seal, &void] {
        root.write(path, message(&[&joint], "") + "My word.\n");
    }
    share(&root);
    chmod(&root, &void, 0);
    assert_eq!(Run::of(&mut unprivileged(&root, &["weave"])).code, 1);
    assert_eq!(column(&root.rows(), "ratified_by"), ["agents-self"]);
}

#[test]
fn status_says_whether_a_daemon_runs_what_is_pending_and_what_is_wrong() {
    let root = repository();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    root.agree(3, "api", "Two.", DIRECTION, &[]);
    let status = || root.loom(&["status", "--json"]).ok().json().remove(0);
    let (files, idle) = (root.snapshot(), status());
    assert!(idle["running"] == false && idle["unwoven"] == 2 && idle["keystones"] == 0, "{idle}");
    assert_eq!(problems(&idle), "no commit hook checks this root");
    assert_eq!(root.snapshot(), files);

    let mut watcher = root.watch(&[]);
    let busy = status();
    assert!(busy["running"] == true && busy["unwoven"] == 0, "{busy}");
    assert!(busy["pending"] == 1 && busy["in_force"] == 1, "{busy}");
    assert!(busy["pid"].is_null() || busy["pid"] == watcher.pid(), "{busy}");
    watcher.stop();

    fs::remove_file(root.at(".gitattributes")).unwrap();
    root.git(&["add", "-A"]).ok();
    root.write(".git/index.lock", "");
    let unwell = status();
    assert_eq!(unwell["running"], false);
    assert!(["index.lock", "not merged by union"].iter().all(|it| problems(&unwell).contains(it)));
}
