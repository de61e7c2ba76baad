//! Rows are only added, and should come with their joints.

use super::repo::{Repo, SENTENCE, error, paired, warning};
use crate::support::{DIRECTION, LEDGER, MAINTENANCE};

/// Two committed rows whose threads are pruned, with the ledger's lines.
fn two_rows() -> (Repo, Vec<String>) {
    let repo = Repo::new();
    for agreed in [repo.settle(1, "gaps"), repo.settle(11, "laps")] {
        for file in [agreed.proposal, agreed.ack, agreed.joint] {
            repo.remove(&paired(&file));
        }
    }
    repo.settings("");
    repo.record();
    let lines = repo.read(LEDGER).lines().map(|line| format!("{line}\n")).collect();
    (repo, lines)
}

#[test]
fn a_removed_row_is_named() {
    let (repo, lines) = two_rows();
    let id = repo.rows()[0]["id"].as_str().unwrap().to_owned();
    repo.write(LEDGER, &lines[1]);
    repo.brings(&[error("ledger", LEDGER)]);
    assert!(repo.loom(&["validate", "--staged"]).stdout.contains(&id));
    repo.remove(LEDGER);
    repo.brings(&[error("ledger", LEDGER), error("ledger", LEDGER)]);
}

#[test]
fn a_changed_row_is_refused_whether_or_not_its_digest_holds() {
    let (repo, lines) = two_rows();
    repo.write(LEDGER, lines[0].replacen('{', "{\"note\":\"added\",", 1) + &lines[1]);
    repo.brings(&[error("ledger", LEDGER)]);
    repo.undo();
    repo.edit(LEDGER, "AZL owns gaps", "BOW owns gaps");
    repo.brings(&[error("ledger", LEDGER), error("ledger", LEDGER)]);
}

#[test]
fn rows_may_be_reordered_repeated_or_respaced() {
    let (repo, lines) = two_rows();
    let (one, two) = (&lines[0], &lines[1]);
    for text in [
        format!("{two}{one}"),
        format!("{one}{two}{one}"),
        format!("{one}{two}").replace('\n', "\r\n").replace("\":\"", "\": \""),
    ] {
        repo.write(LEDGER, text);
        repo.brings(&[]);
    }
}

#[test]
fn a_line_that_is_no_row_may_go() {
    let (repo, lines) = two_rows();
    repo.append(LEDGER, "{\"id\":\"AXM-K-05");
    repo.record();
    repo.write(LEDGER, lines.concat());
    repo.brings(&[]);
}

#[test]
fn a_joint_without_its_row_or_notice_warns_and_fails_only_when_strict() {
    for mode in [MAINTENANCE, DIRECTION] {
        let repo = Repo::new();
        let unwoven =
            [warning("unwoven", &paired(&repo.agree(1, "gaps", SENTENCE, mode, &[]).joint))];
        repo.brings(&unwoven);
        assert_eq!(repo.loom(&["validate", "--staged", "--strict"]).code, 1);
        repo.loom(&["weave"]).ok();
        repo.finds(&["--staged"], &unwoven);
        repo.brings(&[]);
        repo.loom(&["validate", "--staged", "--strict"]).ok();
    }
}

#[test]
fn a_joint_that_was_committed_unwoven_is_not_reported_again() {
    let repo = Repo::new();
    repo.agree(1, "gaps", SENTENCE, MAINTENANCE, &[]);
    repo.record();
    repo.sound(9);
    repo.brings(&[]);
}
