//! A sound, committed stamped file is not edited.

use super::repo::{MISSING, Repo, SENTENCE, error, paired};
use crate::support::{MAINTENANCE, PAIR, name, terms};

fn proposed() -> (Repo, String) {
    let repo = Repo::new();
    let path = paired(&repo.put(name("AZL-MSG", 1, "gaps"), &[], &terms(SENTENCE, MAINTENANCE)));
    repo.append(&path, "As we said on Monday.\n");
    repo.record();
    (repo, path)
}

#[test]
fn an_edit_is_refused_at_its_line() {
    let (repo, path) = proposed();
    for (from, to, line) in [("to AZL", "to BOW", 4), ("Monday", "Friday", 7)] {
        repo.edit(&path, from, to);
        repo.brings(&[error("immutable", &path)]);
        assert_eq!(repo.json(&["validate", "--staged"])[0]["line"], line);
        repo.undo();
    }
}

#[test]
fn a_file_that_is_not_yet_committed_or_not_stamped_may_change() {
    let repo = Repo::new();
    repo.write("coord/README.md", "One.");
    repo.record();
    let path = repo.sound(1);
    repo.stage();
    repo.append(&path, "More.\n");
    repo.write("coord/README.md", "Two.");
    repo.brings(&[]);
}

#[test]
fn a_move_is_fine_but_hides_no_edit() {
    let (repo, path) = proposed();
    let moved = path.replace(PAIR, "coord/AZL-BOW/old");
    repo.rename(&path, &moved);
    repo.brings(&[]);
    repo.edit(&moved, "Monday", "Friday");
    repo.brings(&[error("immutable", &moved)]);
}

#[test]
fn files_of_one_name_may_move_together() {
    let repo = Repo::new();
    let twin = name("AZL-MSG", 1, "status");
    repo.put_in("coord/now/AZL-BOW", twin.clone(), &[], "topic: bow");
    repo.put_in("coord/now/AZL-CRO", twin.clone(), &[], "topic: cro");
    repo.record();
    repo.rename("coord/now", "coord/old");
    repo.brings(&[]);
    let edited = format!("coord/old/AZL-BOW/{twin}");
    repo.append(&edited, "More.\n");
    repo.brings(&[error("immutable", &edited)]);
}

#[test]
fn a_broken_file_may_be_repaired_once() {
    let repo = Repo::new();
    let path = repo.broken(1);
    repo.record();
    repo.edit(&path, &format!("\"{MISSING}\""), "");
    repo.brings(&[]);
    repo.record();
    repo.append(&path, "More.\n");
    repo.brings(&[error("immutable", &path)]);
}

#[test]
fn heeding_a_warning_is_a_repair_if_the_sentence_stays() {
    let repo = Repo::new();
    let path = paired(&repo.put(name("AZL-MSG", 1, "rule"), &[], "agreement: Rule: tests first"));
    repo.record();
    repo.edit(&path, "Rule: tests first", "\"Rule: tests first\"");
    repo.brings(&[]);
    repo.edit(&path, "first", "last");
    repo.brings(&[error("immutable", &path)]);
}

#[test]
fn white_space_may_change_unless_the_sentence_does() {
    let (repo, path) = proposed();
    for (from, to) in
        [("\n", "\r\n"), ("said on", "said\non"), ("Monday.\n", "Monday."), ("to AZL", "to  AZL")]
    {
        repo.edit(&path, from, to);
        repo.brings(&[]);
        repo.undo();
    }
    repo.edit(&path, "belong", "be long");
    repo.brings(&[error("immutable", &path)]);
}

#[test]
fn white_space_may_not_change_what_a_key_does() {
    let repo = Repo::new();
    let opening = repo.put(name("AZL-MSG", 1, "gaps"), &[], "");
    let objection = repo.put(name("BOW-OBJECT", 2, "gaps"), &[&opening], "");
    let keys = format!("notes:\n  withdraws: {objection}");
    let path = paired(&repo.put(name("BOW-MSG", 3, "gaps"), &[&objection], &keys));
    repo.record();
    repo.edit(&path, "  withdraws", "    withdraws");
    repo.brings(&[]);
    repo.edit(&path, "    withdraws", "withdraws");
    repo.brings(&[error("immutable", &path)]);
}

#[test]
fn a_ratified_joint_may_be_respaced_but_not_added_to() {
    let repo = Repo::new();
    let joint = paired(&repo.settle(1, "gaps").joint);
    repo.append(&joint, "\n\n");
    repo.brings(&[]);
    repo.append(&joint, "More.\n");
    repo.stage();
    super::repo::assert_blocked(repo.loom(&["validate", "--staged"]), "immutable");
}

#[test]
fn attachments_are_held_to_the_same() {
    let repo = Repo::new();
    let log = paired("AZL-LOG-A000-05-23-00-01-run.log");
    let image = paired("AZL-PLOT-A000-05-23-00-02-run.png");
    repo.write(&log, "3 passed\n");
    repo.write(&image, b"\x89PNG\0\0\0\x01 \x02\x03\x04");
    repo.record();
    repo.write(&log, "3 passed\r\n");
    repo.brings(&[]);
    repo.write(&log, "4 passed\n");
    repo.write(&image, b"\x89PNG\0\0\0\x01\t\x02\x03\x04");
    repo.brings(&[error("immutable", &log), error("immutable", &image)]);
}
