//! Clones, crashes, faults and systemd.

mod clones;
mod faults;
#[cfg(target_os = "linux")]
mod git;
#[cfg(target_os = "linux")]
mod injection;
mod kills;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod systemd;

use serde_json::Value;

use crate::support::*;

/// A root made by `loom init --in-tree`, and committed.
fn repository() -> Root {
    let root = Root::bare();
    root.git(&["init"]).ok();
    root.init(&["--in-tree", "--agents", "AZL,BOW"]);
    commit(&root);
    root
}

fn commit(root: &Root) {
    root.git(&["add", "-A"]).ok();
    root.git(&["commit", "--allow-empty", "-m", "Weave"]).ok();
}

/// Waits until the ledger holds just these sentences, in this order.
#[track_caller]
fn holds(root: &Root, watcher: &Watcher, sentences: &[&str]) {
    let what = format!("the ledger holds {sentences:?}");
    watcher.until(&what, || column(&root.rows(), "agreement") == sentences);
}

#[track_caller]
fn said_once(watcher: &Watcher, text: &str) {
    watcher.says(text);
    assert_eq!(watcher.log().matches(text).count(), 1, "{}", watcher.log());
}

/// The messages of the problems in what `loom status --json` printed, a line each.
fn problems(status: &Value) -> String {
    column(status["problems"].as_array().unwrap(), "message").join("\n")
}

/// Checks that each row that a command reported is in the ledger, and that no row is there twice.
/// Gives the number reported.
#[track_caller]
fn check_reported(root: &Root, printed: &str) -> usize {
    let ids = column(&root.rows(), "id");
    let distinct: std::collections::BTreeSet<&String> = ids.iter().collect();
    assert_eq!(distinct.len(), ids.len(), "a row is doubled:\n{}", root.read(LEDGER));
    let lines = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let is_row = |it: &Value| it["action"] == "ratified" || it["action"] == "sealed";
    let reported = column(&lines.filter(is_row).collect::<Vec<_>>(), "id");
    for id in &reported {
        assert!(distinct.contains(id), "{id} was reported, and is lost");
    }
    reported.len()
}
