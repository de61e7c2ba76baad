//! Notices, seals, voids and notes.

use super::*;

const PENDING: &str = "AZL-MSG !x; BOW-ACK 0; J 1 !x; weave";

#[test]
fn a_notice_is_the_same_everywhere_and_comes_back() {
    let story = Story::of(PENDING);
    let id = &story.pending()[0];
    let path = format!("{INBOX}/AXM-INBOX-A000-05-23-00-02-gap-{}.md", &id[16..]);
    let notice = story.read(&path);
    for part in [&format!("keystone: {id}"), &story.names[2], "AZL-000", "loom seal", "loom void"] {
        assert!(notice.contains(part), "{part} in {notice}");
    }
    assert!(notice.lines().count() <= 24 && story.json(&["baselines"]).is_empty());
    let other = Story::of("BOW-MSG !x; AZL-ACK 0; J 1 !x stamped_at:2020-05-23; CAT-HOLD 2; weave");
    assert_eq!(other.read(&path), notice);
    fs::remove_file(story.at(&path)).unwrap();
    assert_eq!((story.outcome(), story.read(&path)), ("?x".into(), notice.clone()));
    story.write(&path, notice.replace('x', "y"));
    assert_eq!((story.outcome(), story.read(&path)), ("?x".into(), notice));
}

#[test]
fn a_notice_moves_once_its_item_is_decided_or_gone() {
    each(["seal 2", "void 2", "rm 2; weave", "CAPTAIN-SEAL n2; weave"], |rest| {
        let mut story = Story::of(PENDING);
        let notice = story.notice(2);
        story.tell(rest);
        let at = |folder: &str| story.at(INBOX).join(folder).join(&notice).exists();
        assert_eq!((at("."), at("decided")), (false, true));
    });
}

#[test]
fn an_answer_counts_if_it_is_the_captains_and_decides_something() {
    let cases = [
        ("CAPTAIN-SEAL n2", "+x"),
        ("CAPTAIN-SEAL 2", "+x"),
        ("AZL-INBOX 2; CAPTAIN-SEAL 3", "+x"),
        ("CAPTAIN-VOID n2", ""),
        ("CAPTAIN-MSG n2", "?x"),
        ("CAPTAIN-SEAL", "?x authority@3"),
        ("CAPTAIN-SEAL 0", "?x authority@3"),
        ("AZL-SEAL n2", "?x authority@3"),
        ("AZL-VOID n2", "?x authority@3"),
        ("CAPTAIN-SEAL n2 to:a to:b", "?x frontmatter@3"),
        ("CAPTAIN-SEAL n2; CAPTAIN-VOID n2", ""),
        ("CAPTAIN-VOID n2; weave; CAPTAIN-SEAL 3", "+x"),
        ("CAPTAIN-SEAL n2; weave; CAPTAIN-VOID n2", ""),
        ("CAPTAIN-SEAL n2; weave; rm 0 1 2 3", "+x"),
        ("CAPTAIN-SEAL n2; weave; rm 0 1 2", "+x"),
        ("CAPTAIN-VOID n2; weave; rm 0 1 2", ""),
        ("BOW-OBJECT 2; CAPTAIN-SEAL n2; weave; rm 3", "+x"),
    ];
    each(cases, |(rest, expected)| assert_eq!(Story::of(PENDING).tell(rest).outcome(), expected));
    let misplaced = [(PAIR, "CAPTAIN-SEAL"), (PAIR, "CAPTAIN-VOID"), (INBOX, "AZL-SEAL")];
    each(misplaced, |(folder, head)| {
        let story = Story::of(PENDING);
        let answer = story.put_in(folder, name(head, 9, "gap"), &[&story.pending()[0]], "");
        assert_eq!(story.outcome(), format!("?x authority@{answer}"));
    });
}

#[test]
fn a_void_wins_in_any_order() {
    each(["CAPTAIN-VOID n2; weave; CAPTAIN-SEAL n2", "seal 2; void 2; CAPTAIN-SEAL n2"], |rest| {
        assert!(!Story::of(PENDING).tell(rest).outcome().contains(['+', '?']));
    });
    let id = column(&Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave").rows(), "id").remove(0);
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
    story.put_in(INBOX, name("CAPTAIN-VOID", 9, "gap"), &[&id], "");
    assert_eq!(story.outcome(), "");

    let story = Story::of(&format!("{PENDING}; void 2"));
    assert_eq!((story.loom(&["seal", &story.names[2]]).code, story.rows().len()), (1, 0));
    let void = story.snapshot().into_keys().find(|path| path.contains("CAPTAIN-VOID")).unwrap();
    story.loom(&["seal", file_name(&void)]).ok();
    assert_eq!(story.outcome(), "+x");
}

#[test]
fn a_seal_binds_to_the_digest() {
    each([("n2", "?y"), ("2", "?y authority@3")], |(cited, expected)| {
        let mut story = Story::of(PENDING);
        story.tell(&format!("CAPTAIN-SEAL {cited}"));
        [0, 2].into_iter().for_each(|file| story.edit(file, "\"x\"", "\"y\""));
        let outcome = story.outcome();
        assert!(outcome.starts_with(expected) && story.rows().is_empty(), "{outcome}");
    });
}

#[test]
fn the_captains_words_are_shown_wherever_the_row_is() {
    each(["flag", "body"], |way| {
        let mut story = Story::of(PENDING);
        let id = story.pending().remove(0);
        if way == "flag" {
            story.loom(&["seal", &id[16..22], "--condition", "Review in June."]).ok();
        } else {
            story.tell("CAPTAIN-SEAL n2").edit(3, "\n---\n", "\n---\n\nReview in June.\n");
            story.tell("weave");
        }
        let row = &story.rows()[0];
        let got = ["id", "ratified_by", "conditions"].map(|key| text(row, key));
        assert_eq!(got, [&id, "captain-seal", "Review in June."]);
        for args in [&["query"][..], &["baselines"], &["thread", &id]] {
            assert!(story.loom(args).ok().stdout.contains("Review in June."), "{args:?}");
        }
    });
}

#[test]
fn revoking_restores_what_nothing_else_supersedes() {
    let chain = "AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; \
        AZL-MSG 5 =z; BOW-ACK 6; J 7 =z; weave";
    let cases = [
        ("void 8", "+y"),
        ("void 5", "+z"),
        ("void 8; void 5", "+x"),
        ("void 5; void 8", "+x"),
        ("void 2; void 5; void 8", ""),
        ("rm 0 1 2 3 4 5 6 7 8; void 8", "+y"),
    ];
    each(cases, |(rest, expected)| assert_eq!(Story::of(chain).tell(rest).outcome(), expected));
    let story = Story::of(chain);
    let said = story.loom(&["void", &story.names[8], "--reason", "No."]).ok().stdout;
    assert!(said.contains(text(&story.rows()[1], "id")), "{said}");
}

#[test]
fn a_refused_answer_writes_nothing() {
    let story = Story::of(PENDING);
    let (before, joint) = (story.snapshot(), story.names[2].as_str());
    let cases = [
        (&["seal", "ffffffff"][..], 1),
        (&["seal", joint, "ffffffff"], 1),
        (&["seal", &story.names[1]], 1),
        (&["void", "ffffffff", "--reason", "No."], 1),
        (&["void", joint], 2),
    ];
    each(cases, |(args, code)| {
        assert_eq!((story.loom(args).code, story.snapshot()), (code, before.clone()));
    });
}

#[test]
fn notes_and_stuck_direction_changes_are_listed_without_an_id() {
    let cases = [
        ("AZL-INBOX", 1),
        ("AZL-INBOX; BOW-MSG 0", 1),
        ("AZL-INBOX; CAPTAIN-MSG 0", 0),
        ("AZL-INBOX; CAPTAIN-MSG 0 lost", 1),
        ("AZL-MSG !x; J 0 !x", 1),
        ("AZL-MSG =x; J 0 =x", 0),
    ];
    each(cases, |(script, listed)| {
        let mut items = Story::of(script).tell("weave").json(&["inbox"]);
        items.retain(|item| item["kind"] != "stalled");
        let ids: Vec<_> = items.iter().map(|item| item["id"].clone()).collect();
        assert_eq!(ids, vec![Value::Null; listed]);
    });
    let root = Root::new();
    root.write(&format!("{INBOX}/{}", name("AZL-INBOX", 0, "help")), "Please look.\n");
    assert_eq!((root.rules().len(), root.json(&["inbox"]).len()), (0, 1));
    assert!(Story::of(PENDING).loom(&["inbox"]).stdout.contains("trust"));
}

#[test]
fn a_copy_of_a_notice_in_coord_gives_a_pass_nothing_to_do() {
    let root = Root::new();
    root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let notice = column(&root.json(&["weave"]), "path").remove(0);
    root.write(&notice.replace(INBOX, PAIR), root.read(&notice));
    assert!(root.json(&["weave"]).iter().all(|line| line["action"].is_null()));
}
