//! What may be pruned, and what may not.

use super::repo::{Repo, SENTENCE, UNRESOLVED, error, paired};
use crate::support::{DIRECTION, INBOX, name};

#[test]
fn an_open_thread_may_lose_its_end_or_go_whole_but_not_its_start() {
    let repo = Repo::new();
    let opening = repo.put(name("AZL-MSG", 1, "gaps"), &[], "");
    let reply = paired(&repo.put(name("BOW-MSG", 2, "gaps"), &[&opening], ""));
    repo.record();
    repo.remove(&paired(&opening));
    repo.brings(&[error(UNRESOLVED, &reply)]);
    repo.undo();
    repo.remove(&reply);
    repo.brings(&[]);
    repo.remove(&paired(&opening));
    repo.brings(&[]);
}

#[test]
fn a_deletion_from_the_index_alone_counts() {
    let repo = Repo::new();
    let opening = repo.put(name("AZL-MSG", 1, "gaps"), &[], "");
    let reply = paired(&repo.put(name("BOW-MSG", 2, "gaps"), &[&opening], ""));
    repo.record();
    repo.git(&["rm", "--cached", &paired(&opening)]).ok();
    repo.finds(&["--staged"], &[error(UNRESOLVED, &reply)]);
    repo.git(&["add", "--intent-to-add", &paired(&opening)]).ok();
    repo.finds(&["--staged"], &[error(UNRESOLVED, &reply)]);
}

#[test]
fn a_settled_thread_may_be_pruned_in_part_or_whole() {
    let repo = Repo::new();
    let agreed = repo.settle(1, "gaps");
    repo.put(name("BOW-MSG", 9, "later"), &[&agreed.joint], "");
    repo.record();
    for file in [agreed.proposal, agreed.ack, agreed.joint] {
        repo.remove(&paired(&file));
        repo.brings(&[]);
    }
}

#[test]
fn a_cited_file_outside_coord_must_stay() {
    let repo = Repo::new();
    repo.write("docs/plan.md", "The plan.");
    repo.write("docs/other.md", "Another.");
    let citing = paired(&repo.put(name("AZL-MSG", 1, "plan"), &["docs/plan.md"], ""));
    repo.record();
    repo.remove("docs/other.md");
    repo.write("docs/plan.md", "A better plan.");
    repo.brings(&[]);
    repo.undo();
    repo.remove("docs/plan.md");
    repo.brings(&[error(UNRESOLVED, &citing)]);
    std::os::unix::fs::symlink("other.md", repo.at("docs/plan.md")).unwrap();
    repo.brings(&[error(UNRESOLVED, &citing)]);
}

#[test]
fn an_objection_or_hold_stays_while_it_stands() {
    for head in ["BOW-OBJECT", "BOW-HOLD"] {
        let repo = Repo::new();
        let opening = repo.put(name("AZL-MSG", 1, "gaps"), &[], "");
        let brake = repo.put(name(head, 2, "gaps"), &[&opening], "");
        repo.record();
        let away = format!("coord/away/{brake}");
        repo.rename(&paired(&brake), &away);
        repo.brings(&[]);
        repo.undo();
        repo.remove(&paired(&brake));
        repo.brings(&[error("immutable", &paired(&brake))]);
        repo.remove(&paired(&opening));
        repo.brings(&[]);
        repo.undo();

        let keys = format!("withdraws: {brake}");
        let withdrawal = repo.put(name("BOW-MSG", 3, "gaps"), &[&brake], &keys);
        repo.record();
        repo.remove(&paired(&brake));
        repo.remove(&paired(&withdrawal));
        repo.brings(&[]);
    }
}

#[test]
fn the_captains_void_stays_and_a_spent_seal_may_go() {
    for (verb, flag, is_kept) in [("void", "--reason", true), ("seal", "--condition", false)] {
        let repo = Repo::new();
        repo.agree(1, "gaps", SENTENCE, DIRECTION, &[]);
        repo.loom(&["weave"]).ok();
        repo.record();
        repo.loom(&[verb, &repo.pending()[0], flag, "After the audit."]).ok();
        repo.brings(&[]);
        repo.record();
        let start = format!("{INBOX}/CAPTAIN-");
        let answer = repo.snapshot().into_keys().find(|path| path.starts_with(&start)).unwrap();
        repo.remove(&answer);
        let refusal = [error("immutable", &answer)];
        repo.brings(if is_kept { &refusal } else { &[] });
    }
}
