//! Where two rules meet.

use std::os::unix::fs::symlink;

use super::*;

const SEALED: &str = "AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; seal 2";
const PENDING: &str = "AZL-MSG !x; BOW-ACK 0; J 1 !x; weave";
const AGREED: &str = "AZL-MSG =x; BOW-ACK 0; J 1 =x";

/// Each case is an opening, what follows it, and what is then in force.
#[track_caller]
fn in_force(cases: &[(&str, &str, &str)]) {
    each(cases, |(opening, rest, expected)| {
        let mut story = Story::of(opening);
        let outcome = story.tell(rest).outcome();
        assert_eq!(story.in_force().join(" "), *expected, "{outcome}");
    });
}

#[test]
fn pruning_and_withdrawing_get_round_no_seal() {
    in_force(&[
        (SEALED, "rm 0 1 2; AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y", "x"),
        (SEALED, "rm 0 1 2; AZL-MSG =y; BOW-ACK 3; J 4 =y", "x"),
        (SEALED, "AZL-MSG n2 =y; BOW-ACK 3; J/new 4 =y", "x"),
        (SEALED, "AZL-MSG =y; BOW-ACK 3; BOW-AZL-COORD 4 =y parties:[AZL-001,BOW-001]", "x"),
        (SEALED, "AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y supersedes:[]", "x"),
        (SEALED, "AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y topic:''", "x"),
        (SEALED, "AZL-MSG 2 withdraws:#2", "x"),
        (PENDING, "AZL-MSG 2 withdraws:#2; weave; AZL-MSG =x; BOW-ACK 4; J/new 5 =x", ""),
        (PENDING, "void 2; AZL-MSG 2 withdraws:#2; AZL-MSG =x; BOW-ACK 4; J/new 5 =x", ""),
        (AGREED, "weave; void 2; rm 0 1 2; AZL-MSG =x; BOW-ACK 3; J/new 4 =x", ""),
    ]);
    let story = Story::of(PENDING);
    [0, 2].into_iter().for_each(|file| story.edit(file, DIRECTION, MAINTENANCE));
    assert_eq!(story.outcome(), "?x");
}

#[test]
fn a_brake_cannot_be_lifted_by_the_other_side() {
    in_force(&[
        (AGREED, "CAT-HOLD 2; AZL-MSG 3 withdraws:#3", ""),
        (AGREED, "BOW-OBJECT 2; J/new 1 =x", ""),
        (AGREED, "BOW-OBJECT 1; J/new 3 =x by:AZL", ""),
        (AGREED, "BOW-OBJECT 2; BOW-ACK 3 lost agreement:x", ""),
        (AGREED, "BOW-OBJECT 2; BOW-MSG 3 lost withdraws:#3", ""),
        (AGREED, "BOW-OBJECT 2; BOW-MSG 3 withdraws:#3; BOW-OBJECT 2", ""),
        (AGREED, "CAT-HOLD 2; J/new 1 =x", ""),
        (AGREED, "BOW-OBJECT 2 =x", ""),
        (AGREED, "BOW-ACK 2 kind:objection", ""),
        (AGREED, "CAPTAIN-VOID 2", ""),
        (PENDING, "BOW-OBJECT 2; CAPTAIN-SEAL n2", ""),
    ]);
}

#[test]
fn a_brake_counts_in_any_format() {
    let cases = [
        ("BOW-OBJECT-A000-05-23-00-09-gap.json", r#"{"back_reference": "JOINT"}"#),
        ("BOW-OBJECT-A000-05-23-00-09-gap.json", r#"{"back_reference": "JOINT""#),
        ("BOW-MSG-A000-05-23-00-09-gap.yaml", "back_reference: JOINT\nKind: objection\n"),
        ("BOW-MSG-A000-05-23-00-09-gap.md", "---\nback_reference: JOINT\nkind: objection\n"),
        ("BOW-OBJECT-A000-05-23-00-09-gap.md", ""),
        ("BOW-OBJECT-gap.md", "No."),
        ("CAT-HOLD-A000-05-32-00-09-gap.md", "---\nback_reference: JOINT\n---\n"),
        ("CAT-HOLD-A000-05-23-00-09-gap.MD", "---\nback_reference: JOINT\n---\n"),
    ];
    each(cases, |(file, bytes)| {
        let story = Story::of(AGREED);
        story.write(&format!("{PAIR}/{file}"), bytes.replace("JOINT", &story.names[2]));
        let outcome = story.outcome();
        assert!(story.rows().is_empty(), "{outcome}");
    });
}

#[test]
fn an_archived_exchange_keeps_its_one_row() {
    let story = Story::of(&format!("{AGREED}; weave"));
    fs::create_dir(story.at("coord/archive")).unwrap();
    fs::rename(story.at(PAIR), story.at("coord/archive/AZL-BOW")).unwrap();
    assert_eq!((story.outcome().as_str(), story.rows().len()), ("+x", 1));
    assert!(story.json(&["open"]).is_empty());
}

#[test]
fn a_link_leads_no_reference_out_of_the_root() {
    let story = Story::of("");
    story.write("_captain/diary.md", "private");
    story.write("../beyond/a.md", "");
    symlink("../beyond", story.at("out")).unwrap();
    symlink("_captain", story.at("lane")).unwrap();
    each(["out/a.md", "lane/diary.md", "coord/../_captain/diary.md"], |cited| {
        story.put(name("AZL-MSG", 0, "gap"), &[cited], "");
        assert_eq!(story.loom(&["validate"]).code, 1);
    });
}

#[test]
fn in_a_fork_the_sealed_keystone_is_the_baseline() {
    let later = Story::of("AZL-MSG; AZL-MSG; AZL-MSG; AZL-MSG =y; BOW-ACK 3; J 4 =y; weave");
    let story = Story::of(SEALED);
    // A row of format 2 would go to the Captain instead.
    story.write(LEDGER, story.read(LEDGER) + &later.read(LEDGER).replace("\"v\":2", "\"v\":1"));
    assert!(story.rules().contains(&"baseline-fork".into()));
    assert_eq!(column(&story.json(&["baselines", "--latest"]), "agreement"), ["x"]);
}

#[test]
fn no_agent_speaks_as_loom_or_as_the_captain() {
    each(
        ["AXM-MSG", "AXM-AZL-COORD =x", "AZL-MSG =x; CAPTAIN-ACK 0; AZL-CAPTAIN-COORD 1 =x"],
        |script| {
            let story = Story::of(script);
            assert_eq!((story.loom(&["weave"]).code, story.rows().len()), (1, 0));
        },
    );
}

#[test]
fn a_long_slug_still_gets_its_notice_and_its_seal() {
    let slug = "é".repeat(110);
    let mut story = Story::of(&format!("AZL-MSG !x; BOW-ACK 0; J/{slug} 1 !x"));
    assert_eq!(story.outcome(), "?x");
    assert_eq!(story.tell("seal 2").outcome(), "+x");
}

#[test]
fn a_notice_stays_sound_whatever_the_sentence() {
    each(["a: b #c", "---", "\"q\" \\ 'r'", "a\n---\nkeystone: b", "[[a]] 😀"], |sentence| {
        let root = Root::new();
        let joint = root.agree(0, "gap", sentence, DIRECTION, &[]).joint;
        root.loom(&["weave"]).ok();
        root.loom(&["seal", &joint, &format!("--condition={sentence}")]).ok();
        assert_eq!((root.rules(), root.in_force()), (vec![], vec![sentence.replace('\n', " ")]));
    });
}
