//! The index is judged, and only for what it brings.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::repo::{MISSING, Repo, SENTENCE, UNRESOLVED, assert_blocked, error, paired, warning};
use crate::support::{MAINTENANCE, PAIR, Root, name};

#[test]
fn an_untracked_file_satisfies_no_reference() {
    let repo = Repo::new();
    let reply = repo.broken(1);
    repo.stage();
    let cited = paired(&repo.put(MISSING.into(), &[], ""));
    repo.finds(&[], &[]);
    repo.finds(&["--staged"], &[error(UNRESOLVED, &reply)]);
    repo.git(&["add", "--intent-to-add", &cited]).ok();
    repo.finds(&["--staged"], &[error(UNRESOLVED, &reply)]);
    repo.brings(&[]);
}

#[test]
fn a_file_only_marked_for_adding_is_not_judged() {
    let repo = Repo::new();
    repo.sound(1);
    repo.stage();
    let broken = repo.broken(2);
    repo.git(&["add", "--intent-to-add", &broken]).ok();
    repo.finds(&["--staged"], &[]);
    repo.brings(&[error(UNRESOLVED, &broken)]);
}

#[test]
fn unstaged_edits_neither_break_nor_repair() {
    let repo = Repo::new();
    let path = repo.sound(1);
    let sound = repo.read(&path);
    repo.stage();
    repo.edit(&path, "[]", MISSING);
    repo.finds(&["--staged"], &[]);
    repo.stage();
    repo.write(&path, sound);
    let run = repo.loom(&["validate", "--staged"]);
    assert!(run.stdout.contains(&format!("back_reference: {MISSING}")), "{run:?}");
    assert_blocked(run, UNRESOLVED);
}

#[test]
fn a_committed_error_blocks_nothing_even_when_it_moves() {
    let repo = Repo::new();
    let old = repo.broken(1);
    repo.record();
    repo.sound(2);
    repo.brings(&[]);
    let moved = old.replace(PAIR, "coord/AZL-BOW/old");
    repo.rename(&old, &moved);
    repo.brings(&[]);
    repo.edit(&moved, "back_reference", "topic: a-line-lower\nback_reference");
    repo.brings(&[]);
    let new = repo.broken(3);
    repo.brings(&[error(UNRESOLVED, &new)]);
}

#[test]
fn committed_errors_of_every_kind_survive_a_move_of_their_folder() {
    let repo = Repo::new();
    let (one, other) = (name("AZL-MSG", 1, "loop"), name("BOW-MSG", 2, "loop"));
    repo.put(one.clone(), &[&other], "");
    repo.put(other, &[&one], "");
    let twin = name("AZL-MSG", 3, "twin");
    repo.put_in("coord/AZL-BOW/a", twin.clone(), &[], "topic: a");
    repo.put_in("coord/AZL-BOW/b", twin.clone(), &[], "topic: b");
    repo.put(name("BOW-MSG", 4, "twin"), &[&twin], "");
    repo.write(&paired("notes.md"), "No stamp.");
    let agreed = repo.agree(10, "gaps", SENTENCE, MAINTENANCE, &[]);
    repo.edit(&paired(&agreed.joint), "to AZL", "to BOW");
    repo.record();
    repo.rename(PAIR, "coord/old/AZL-BOW");
    repo.brings(&[]);
}

#[test]
fn an_objection_or_withdrawal_may_leave_a_committed_joint_in_error() {
    let repo = Repo::new();
    let agreed = repo.agree(1, "gaps", SENTENCE, MAINTENANCE, &[]);
    let joint = paired(&agreed.joint);
    let object = || repo.put(name("BOW-OBJECT", 5, "gaps"), &[&agreed.proposal], "");
    let objection = object();
    repo.brings(&[error("consent-objected", &joint)]);
    repo.remove(&paired(&objection));
    repo.record();

    object();
    repo.brings(&[warning("consent-objected", &joint)]);
    repo.undo();
    repo.put(name("BOW-MSG", 6, "gaps"), &[&agreed.ack], &format!("withdraws: {}", agreed.ack));
    repo.brings(&[warning("consent-missing", &joint)]);
}

#[test]
fn only_the_staged_settings_count() {
    let repo = Repo::new();
    repo.settings("timezone: UTC\n");
    repo.record();
    repo.sound(1);
    repo.stage();
    repo.settings("timezone: [\n");
    repo.finds(&["--staged"], &[]);
    repo.stage();
    repo.settings("timezone: UTC\n");
    let run = repo.loom(&["validate", "--staged"]);
    assert_eq!(run.code, 1, "{run:?}");
    assert!(run.stderr.contains("loom.yaml"), "{run:?}");
}

#[test]
fn committed_broken_settings_must_be_repaired_first() {
    let repo = Repo::new();
    repo.settings("timezone: [\n");
    repo.record();
    repo.write("src/unrelated.rs", "");
    repo.brings(&[]);
    repo.sound(1);
    repo.stage();
    assert_eq!(repo.loom(&["validate", "--staged"]).code, 2);
    repo.settings("timezone: UTC\n");
    repo.brings(&[]);
}

#[test]
fn odd_paths_are_read_as_they_are() {
    let repo = Repo::new();
    let folder = "coord/a \"room\"\twith\nö\\ *";
    let opening = repo.put_in(folder, name("AZL-MSG", 1, "größe"), &[], "");
    repo.put_in(folder, name("BOW-MSG", 2, "größe"), &[&opening], "");
    repo.write("HEAD", "A file with the name of a revision.");
    // Not every file system takes a name that is not UTF-8.
    let _ = fs::write(repo.path.join(std::ffi::OsStr::from_bytes(b"caf\xe9")), "");
    repo.brings(&[]);
    repo.record();
    let path = format!("{folder}/{opening}");
    repo.append(&path, "More.\n");
    repo.brings(&[error("immutable", &path)]);
    repo.record();
    repo.finds(&["--since", "HEAD~"], &[error("immutable", &path)]);
}

#[test]
fn paths_narrow_the_findings() {
    let repo = Repo::new();
    let (first, _) = (repo.broken(1), repo.broken(2));
    let sound = repo.sound(3);
    repo.stage();
    repo.finds(&["--staged", &first], &[error(UNRESOLVED, &first)]);
    repo.finds(&["--staged", &sound], &[]);
}

#[test]
fn it_writes_nothing_and_is_silent_when_all_is_well() {
    let repo = Repo::new();
    let everything = || {
        let entries = walkdir::WalkDir::new(&repo.path).sort_by_file_name().into_iter().flatten();
        let facts = |path: &std::path::Path| {
            (path.to_owned(), path.metadata().unwrap().modified().unwrap(), fs::read(path).ok())
        };
        entries.map(|entry| facts(entry.path())).collect::<Vec<_>>()
    };
    let check = || {
        repo.stage();
        let before = everything();
        let run = repo.loom(&["validate", "--staged"]).ok();
        assert_eq!(everything(), before);
        run.stdout + &run.stderr
    };
    assert_eq!(check(), "");
    repo.sound(1);
    assert_eq!(check(), "");
    repo.agree(2, "gaps", SENTENCE, MAINTENANCE, &[]);
    assert!(check().contains("warning[unwoven]"));
}

#[test]
fn outside_git_it_says_so() {
    let run = Root::new().loom(&["validate", "--staged"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("not in a git repository"), "{run:?}");
}

#[test]
fn an_added_file_is_judged_though_its_name_is_decomposed_or_it_is_a_link() {
    let repo = Repo::new();
    repo.settle(1, "gaps");
    let decomposed = paired(&repo.put(name("AZL-MSG", 9, "cafe\u{301}"), &[MISSING], ""));
    repo.brings(&[error(UNRESOLVED, &decomposed)]);
    repo.undo();
    let link = paired(&name("AZL-MSG", 9, "link"));
    std::os::unix::fs::symlink("elsewhere", repo.at(&link)).unwrap();
    repo.brings(&[warning("not-a-file", &link)]);
}
