//! `--since`: what a range of commits brought.

use super::repo::{Repo, UNRESOLVED, error};
use crate::support::LEDGER;

#[test]
fn a_range_is_judged_by_its_two_ends() {
    let repo = Repo::new();
    let (old, sound) = (repo.broken(1), repo.sound(2));
    repo.record();
    repo.git(&["tag", "base"]).ok();
    let new = repo.broken(3);
    repo.record();
    repo.append(&sound, "More.\n");
    repo.record();
    let (edited, unresolved) = (error("immutable", &sound), error(UNRESOLVED, &new));
    repo.finds(&["--since", "base"], &[edited.clone(), unresolved.clone()]);
    repo.finds(&["--since", "HEAD"], &[]);
    repo.finds(&["--since", &"0".repeat(40)], &[error(UNRESOLVED, &old), unresolved]);
    repo.remove(&new);
    repo.record();
    repo.finds(&["--since", "base"], &[edited]);
}

#[test]
fn the_index_counts_only_with_staged() {
    let repo = Repo::new();
    repo.record();
    let broken = repo.broken(1);
    repo.stage();
    repo.finds(&["--since", "HEAD"], &[]);
    repo.finds(&["--since", "HEAD", "--staged"], &[error(UNRESOLVED, &broken)]);
}

#[test]
fn rows_that_the_base_has_gained_since_are_not_lost_ones() {
    let repo = Repo::new();
    repo.settle(1, "base");
    repo.git(&["branch", "side"]).ok();
    repo.settle(11, "main");
    repo.git(&["switch", "side"]).ok();
    repo.sound(20);
    repo.record();
    repo.finds(&["--since", "main"], &[]);
    repo.git(&["rm", "-r", "keystones", "coord/AZL-BOW/*-base.md"]).ok();
    repo.record();
    repo.finds(&["--since", "main"], &[error("ledger", LEDGER)]);
}

#[test]
fn a_revision_that_git_lacks_is_a_failure_with_advice() {
    let repo = Repo::new();
    repo.record();
    let run = repo.loom(&["validate", "--since", "origin/main"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("origin/main") && run.stderr.contains("fetch-depth"), "{run:?}");
}
