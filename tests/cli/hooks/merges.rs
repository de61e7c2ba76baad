//! A merge is judged against HEAD, and keeps the rows of both parents.

use super::repo::{Repo, UNRESOLVED, assert_blocked, error};
use crate::support::LEDGER;

/// `main` and `side` have a row each that the other lacks.
fn forked(attributes: &str) -> Repo {
    let repo = Repo::hooked();
    repo.write(".gitattributes", attributes);
    repo.settle(1, "base");
    repo.git(&["switch", "-c", "side"]).ok();
    repo.settle(11, "side");
    repo.git(&["switch", "main"]).ok();
    repo.settle(21, "main");
    repo
}

const UNION: &str = "keystones.jsonl merge=union\n";

#[test]
fn a_merge_that_keeps_every_row_passes() {
    let repo = forked(UNION);
    repo.git(&["merge", "side"]).ok();
    assert_eq!(repo.rows().len(), 3);
}

#[test]
fn a_merge_that_brings_an_error_is_stopped() {
    let repo = forked(UNION);
    repo.git(&["switch", "side"]).ok();
    repo.broken(30);
    repo.record();
    repo.git(&["switch", "main"]).ok();
    assert_blocked(repo.git(&["merge", "side"]), UNRESOLVED);
}

#[test]
fn an_error_already_in_head_stops_no_merge() {
    let repo = forked(UNION);
    repo.broken(30);
    repo.record();
    repo.git(&["merge", "side"]).ok();
}

#[test]
fn a_conflict_may_not_be_resolved_by_taking_one_side() {
    let repo = forked("");
    assert_eq!(repo.git(&["merge", "side"]).code, 1);
    let run = repo.loom(&["validate", "--staged"]);
    assert!(run.code == 2 && run.stderr.contains("merge conflict"), "{run:?}");
    let ledgers = ["main", "side"].map(|it| repo.git(&["show", &format!("{it}:{LEDGER}")]).stdout);
    for ledger in &ledgers {
        repo.write(LEDGER, ledger);
        assert_blocked(repo.commit(), "ledger");
    }
    repo.write(LEDGER, ledgers.concat());
    repo.commit().ok();
}

#[test]
fn a_merge_that_changes_nothing_still_loses_the_other_sides_rows() {
    let repo = forked(UNION);
    assert_blocked(repo.git(&["merge", "--strategy=ours", "side"]), "ledger");
    repo.finds(&["--staged"], &[error("ledger", LEDGER)]);
}

#[test]
fn the_other_sides_ledger_is_where_its_own_settings_put_it() {
    let repo = forked(UNION);
    repo.settings("paths:\n  keystones: rows/keystones.jsonl\n");
    repo.rename(LEDGER, "rows/keystones.jsonl");
    repo.commit().ok();
    assert_blocked(repo.git(&["merge", "--strategy=ours", "side"]), "ledger");
}
