//! Real git commands, beside a running daemon.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{commit, holds, repository};
use crate::support::*;

/// Shell that waits for as long as the test keeps the file `hold` beside the root.
const PAUSE: &str = "while [ -e ../hold ]; do sleep 0.02; done";

/// With next to no time to settle, only its knowledge of git keeps the daemon from writing.
fn watch(root: &Root) -> Watcher {
    root.watch(&["--settle", "0.001"])
}

/// Runs git, and keeps it at its pause until the daemon has said that it is waiting.
#[track_caller]
fn held(root: &Root, watcher: &Watcher, args: &[&str], meanwhile: impl FnOnce()) {
    root.write("../hold", "");
    let git = root.git_command(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    watcher.says("git is at work");
    meanwhile();
    fs::remove_file(root.at("../hold")).unwrap();
    let output = git.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A joint and its objection, which git writes last and pauses before.
fn disputed_joint(root: &Root) -> [String; 2] {
    root.git(&["config", "filter.slow.smudge", &format!("{PAUSE}; cat")]).ok();
    root.write(".git/info/attributes", "*-OBJECT-* filter=slow\n");
    let exchange = root.agree(0, "gap", "Disputed.", MAINTENANCE, &[]);
    let objection =
        root.put(name("BOW-OBJECT", 3, "gap"), &[&exchange.joint, &exchange.proposal], "");
    [exchange.joint, objection].map(|name| format!("{PAIR}/{name}"))
}

#[track_caller]
fn brings_no_row(root: &Root, [joint, objection]: [String; 2], args: &[&str]) {
    let watcher = watch(root);
    held(root, &watcher, args, || {
        assert!(root.at(&joint).exists() && !root.at(&objection).exists())
    });
    root.agree(10, "api", "Later.", MAINTENANCE, &[]);
    watcher.says("Later.");
    assert_eq!(column(&root.rows(), "agreement"), ["Later."]);
}

fn dispute_on_a_branch(root: &Root) -> [String; 2] {
    root.git(&["switch", "-c", "dispute"]).ok();
    let paths = disputed_joint(root);
    commit(root);
    root.git(&["switch", "main"]).ok();
    paths
}

#[test]
fn half_a_checkout_ratifies_nothing() {
    let root = repository();
    brings_no_row(&root, dispute_on_a_branch(&root), &["checkout", "dispute"]);
}

#[test]
fn half_a_rebase_ratifies_nothing() {
    let root = repository();
    let paths = dispute_on_a_branch(&root);
    root.write("notes.txt", "Mine.\n");
    commit(&root);
    brings_no_row(&root, paths, &["rebase", "dispute"]);
}

#[test]
fn half_a_pop_of_untracked_files_ratifies_nothing() {
    let root = repository();
    let paths = disputed_joint(&root);
    root.git(&["stash", "-u"]).ok();
    brings_no_row(&root, paths, &["stash", "pop"]);
}

#[test]
fn stashed_rows_and_notices_are_left_to_the_pop() {
    for (stash, mode) in [(&["stash"][..], MAINTENANCE), (&["stash", "-u"], DIRECTION)] {
        let root = repository();
        root.agree(0, "gap", "One.", MAINTENANCE, &[]);
        root.agree(3, "api", "Two.", mode, &[]);
        commit(&root);
        let watcher = watch(&root);
        watcher.says("Two.");
        let before = root.snapshot();
        root.git(stash).ok();
        watcher.says("in a git stash");
        assert_eq!(root.git(&["status", "--porcelain"]).ok().stdout, "");
        root.git(&["stash", "pop"]).ok();
        assert_eq!(root.snapshot(), before);
        root.agree(6, "cache", "Three.", MAINTENANCE, &[]);
        watcher.says("Three.");
        assert_eq!(watcher.log().matches("One.").count(), 1, "{}", watcher.log());
    }
}

#[test]
fn a_slow_hook_that_sets_the_ledger_aside_gets_it_back() {
    let root = repository();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    root.git(&["add", "-A"]).ok();
    // What the pre-commit framework does with changes that are not staged.
    let hook = format!(
        "#!/bin/sh -e\ngit diff >../patch\ngit checkout -- .\n{PAUSE}\ngit apply ../patch\n"
    );
    root.write(".git/hooks/pre-commit", hook);
    fs::set_permissions(root.at(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let watcher = watch(&root);
    holds(&root, &watcher, &["One."]);
    held(&root, &watcher, &["commit", "-m", "Agree"], || assert_eq!(root.read(LEDGER), ""));
    root.agree(3, "api", "Two.", MAINTENANCE, &[]);
    holds(&root, &watcher, &["One.", "Two."]);
}

#[test]
fn a_rebase_that_stops_between_a_joint_and_its_row_goes_on_cleanly() {
    let root = repository();
    root.git(&["switch", "-c", "work"]).ok();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    commit(&root);
    let watcher = watch(&root);
    holds(&root, &watcher, &["One."]);
    commit(&root);
    let rebase = ["rebase", "--force-rebase", "--exec", PAUSE, "main"];
    held(&root, &watcher, &rebase, || assert_eq!(root.read(LEDGER), ""));
    assert_eq!(root.git(&["status", "--porcelain"]).ok().stdout, "");
    root.agree(3, "api", "Two.", MAINTENANCE, &[]);
    holds(&root, &watcher, &["One.", "Two."]);
}
