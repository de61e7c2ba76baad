//! Who has to have said what before a joint counts, and what sends it to the Captain.

use super::*;

/// Each case goes on from the same opening.
#[track_caller]
fn after(opening: &str, cases: &[(&str, &str)]) {
    each(cases, |(rest, expected)| {
        assert_eq!(Story::of(&format!("{opening}; {rest}")).outcome(), *expected);
    });
}

#[test]
fn a_joint_states_its_terms_and_claims_nothing_false() {
    after(
        "AZL-MSG =x; BOW-ACK 0",
        &[
            ("J 1 =x", "+x"),
            ("J 1 agreement:x", "joint@2"),
            ("J 1 mode:course-maintenance", "joint@2"),
            ("J 1 agreement:x mode:sideways", "joint@2"),
            ("J 1 =x parties:[AZL-000,CAT-000]", "joint@2"),
            ("J 1 =x parties:[AZL-000]", "joint@2"),
            ("J 1 =x parties:[BOW-007,AZL-001]", "+x"),
            ("J 1 =x supersedes:AXM-K-0101-0000-0123456789", "joint@2"),
            ("J 1 =x supersedes:null", "+x"),
            ("J 1 =x ratified_by:captain-seal", "joint@2"),
            ("J 1 =x ratified_by:agents-self", "+x"),
            ("AZL-COORD 1 =x", ""),
            ("BOW-AZL-COORD 1 =x", "+x"),
        ],
    );
}

#[test]
fn a_twin_joint_is_an_error_only_if_it_differs() {
    each([("x", "+x"), ("y", "joint@2")], |(sentence, expected)| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        let (ack, joint) = (&story.names[1], story.names[2].clone());
        story.put_in("coord/copy", joint, &[ack], &terms(sentence, MAINTENANCE));
        assert_eq!(story.outcome().replace("consent-mismatch@2 ", ""), expected);
    });
}

#[test]
fn every_last_word_stands_for_the_sentence() {
    outcomes(&[
        ("AZL-MSG =x; J 0 =x", "consent-missing@1"),
        ("AZL-MSG =x; BOW-ACK 0; J 0 =x", "consent-missing@2"),
        ("AZL-MSG =x; J 0 =x by:BOW", "+x"),
        ("AZL-MSG =x; J 0 =x by:AZL", "consent-missing@1"),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x by:CAT", "joint@2"),
        ("AZL-MSG =x; BOW-ACK 0; AZL-BOW-CAT-COORD 1 =x", "consent-missing@2"),
        ("AZL-MSG =x; BOW-ACK 0; CAT-ACK 0; AZL-BOW-CAT-COORD 1 2 =x", "+x"),
        ("AZL-MSG =x; BOW-ACK 0; CAT-ACK 1; AZL-BOW-CAT-COORD 2 =x", "+x"),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =y", "consent-mismatch@2"),
        ("AZL-MSG =x; BOW-ACK 0 agreement:y; J 1 =x", "consent-mismatch@2"),
        ("AZL-MSG =x; BOW-MSG 0 =y; AZL-ACK 1; J 2 =y", "+y"),
        ("AZL-MSG =x; BOW-MSG 0 =y; AZL-ACK 1; J 2 =x", "consent-mismatch@3"),
        ("AZL-MSG =x; BOW-ACK 0; BOW-MSG 0 =y; J 1 2 =x", "consent-mismatch@3"),
        ("AZL-MSG =x; BOW-MSG 0 =y; BOW-ACK 1 agreement:x; J 2 =x", "+x"),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG 2 =y; J 3 =y", "+x consent-missing@4"),
        ("AZL-MSG =Café.; BOW-ACK 0 agreement:CAFE\u{301}; J 1 =café", "+café"),
        ("AZL-MSG =café; BOW-ACK 0; J 1 =cafe", "consent-mismatch@2"),
        ("AZL-MSG =x?; BOW-ACK 0; J 1 =x", "consent-mismatch@2"),
        (
            "AZL-MSG =x; BOW-ACK 0; BOW-MSG 1 to:AZL to:AZL; J 2 =x",
            "consent-missing@3 frontmatter@2",
        ),
    ]);
}

#[test]
fn consent_without_a_sentence_is_warned_of_until_the_row_is_written() {
    each(["AZL-MSG =x; BOW-MSG 0; J 1 =x", "AZL-MSG; BOW-ACK 0 =x; J 1 =x"], |script| {
        let story = Story::of(script);
        assert_eq!(story.rules(), ["consent-implicit"]);
        assert_eq!(column(&story.json(&["weave"]), "rule"), ["consent-implicit"]);
        assert_eq!(story.outcome(), "+x");
    });
}

#[test]
fn rules_raise_or_silence_a_warning() {
    each([("error", "consent-implicit@2", 1), ("off", "+x", 0)], |(level, expected, code)| {
        let story = Story::of("AZL-MSG =x; BOW-MSG 0; J 1 =x");
        story.settings(format!("rules:\n  consent-implicit: {level}\n"));
        assert_eq!(story.outcome(), expected);
        assert_eq!(story.loom(&["validate"]).code, code);
    });
    let story = Story::of("AZL-MSG =x; J 0 =x");
    story.settings("rules:\n  consent-missing: off\n");
    assert_eq!((story.loom(&["weave"]).code, story.rows().len()), (2, 0));
}

#[test]
fn a_joint_takes_effect_whichever_file_comes_last() {
    each(0..3, |late| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        let held = story.read(&story.file(late));
        story.remove(late);
        assert!(!story.outcome().contains('+'));
        story.write(&story.file(late), held);
        assert_eq!(story.outcome(), "+x");
    });
}

#[test]
fn an_objection_stands_until_its_author_consents() {
    after(
        "AZL-MSG =x",
        &[
            ("BOW-OBJECT 0; J 1 =x", "consent-objected@2"),
            ("BOW-NACK 0; J 1 =x", "consent-objected@2"),
            ("BOW-MSG 0 kind:objection; J 1 =x", "consent-objected@2"),
            ("BOW-MSG 0 =x kind:Disagreement; J 1 =x", "consent-objected@2"),
            ("BOW-MSG 0 =x kind:remark; J 1 =x", "+x"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT 2", "consent-objected@2"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT 0", "consent-objected@2"),
            ("BOW-ACK 0; J 1 =x; AZL-OBJECT 1", "consent-objected@2"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT/other", "+x"),
            ("BOW-ACK 0; J 1 =x; weave; BOW-OBJECT 2", "+x"),
            ("BOW-OBJECT 0; AZL-MSG 1 =x; BOW-ACK 2; J 3 =x", "+x"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT 2; BOW-ACK 3 agreement:x", "+x"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT 2; BOW-MSG 3", "consent-objected@2"),
            ("BOW-ACK 0; J 1 =x; BOW-OBJECT 2; AZL-ACK 3 agreement:x", "consent-objected@2"),
        ],
    );
}

#[test]
fn only_its_author_withdraws_a_file() {
    after(
        "AZL-MSG =x; BOW-ACK 0; J 1 =x",
        &[
            ("BOW-OBJECT 2; BOW-MSG 3 withdraws:#3", "+x"),
            ("BOW-OBJECT 2; AZL-MSG 3 withdraws:#3", "authority@4 consent-objected@2"),
            ("CAT-HOLD 2; CAT-MSG 3 withdraws:#3", "+x"),
            ("BOW-MSG 1 withdraws:#1", "consent-missing@2"),
            ("BOW-MSG 2 withdraws:#2", ""),
            ("CAT-MSG 2 withdraws:#2", "+x authority@3"),
            ("weave; BOW-MSG 1 withdraws:#1", "?x"),
            ("weave; BOW-MSG 2 withdraws:#1", "+x"),
            ("AZL-MSG lost; AZL-MSG 3 withdraws:#3", "+x"),
            ("BOW-OBJECT lost; BOW-MSG 3 withdraws:#3", "+x"),
        ],
    );
    outcomes(&[
        ("AZL-MSG =x; BOW-ACK 0; BOW-MSG 1 =y; J 2 =x; BOW-MSG 2 withdraws:#2", "+x"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; AZL-MSG 2 withdraws:#2", ""),
    ]);
    let ratified = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave; BOW-MSG 2 withdraws:#2");
    assert!(ratified.outcome().starts_with("+x"));
}

#[test]
fn a_broken_brake_holds_the_folder() {
    after(
        "AZL-MSG =x; BOW-ACK 0; J 1 =x",
        &[
            ("BOW-OBJECT lost", "back-reference-unresolved@3 joint-waiting@2"),
            ("CAT-HOLD lost", "back-reference-unresolved@3 joint-waiting@2"),
            ("CAT-VOID to:a to:a", "authority@3 frontmatter@3 joint-waiting@2"),
            ("BOW-MSG lost kind:objection", "back-reference-unresolved@3 joint-waiting@2"),
            ("BOW-object", "joint-waiting@2 stamp@3"),
            ("BOW_OBJECT", "joint-waiting@2 stamp@3"),
            ("BOW-msg 2", "+x stamp@3"),
            ("BOW-MSG lost", "+x back-reference-unresolved@3"),
            ("CAT-VOID", "+x authority@3"),
            ("weave; CAT-HOLD lost", "+x back-reference-unresolved@3"),
            ("CAT-HOLD lost; weave; rm 3", "+x"),
        ],
    );
}

#[test]
fn a_broken_stop_in_another_folder_holds_only_what_it_may_be_meant_for() {
    for (head, slug, in_force) in
        [("CAT-HOLD", "gap", 0), ("BOW-OBJECT", "other", 0), ("CAT-HOLD", "other", 1)]
    {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        story.put_in("coord/room", name(head, 9, slug), &["nothing.md"], "");
        story.json(&["weave"]);
        assert_eq!(story.in_force().len(), in_force, "{head} {slug}");
    }
}

#[test]
fn a_direction_change_or_a_brake_goes_to_the_captain() {
    outcomes(&[
        ("AZL-MSG =x; BOW-ACK 0; J 1 !x", "?x"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 =x", "?x"),
        ("AZL-MSG =x; BOW-ACK 0 mode:direction-change; J 1 =x", "?x"),
        ("AZL-MSG !x; BOW-MSG 0 =x; AZL-ACK 1; J 2 =x", "?x"),
        ("AZL-MSG !y; BOW-MSG 0 =x; AZL-ACK 1; J 2 =x", "+x"),
    ]);
    after(
        "AZL-MSG =x; BOW-ACK 0; J 1 =x",
        &[
            ("CAT-HOLD 2", "?x"),
            ("AZL-HOLD 0", "?x"),
            ("CAT-OBJECT 1", "?x"),
            ("CAT-VOID 2", "?x authority@3"),
            ("CAT-HOLD/other", "+x"),
            ("CAT-MSG 2", "+x"),
            ("weave; CAT-HOLD 2", "+x ?x"),
            ("CAT-HOLD 2; weave; rm 3", "?x"),
        ],
    );
    let sealed = Story::of("AZL-MSG !x; BOW-ACK 0; J 1 =x; weave; seal 2");
    assert_eq!(column(&sealed.rows(), "mode"), [DIRECTION]);
}

#[test]
fn nothing_slips_past_a_seal() {
    after(
        "AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; seal 2",
        &[
            ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y", "+x ?y"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; weave; seal 5", "+y"),
            ("AZL-MSG =y; BOW-ACK 3; J 4 =y", "+x ?y"),
            ("AZL-MSG =y; BOW-ACK 3; J/new 4 =y topic:GAP", "+x ?y"),
            ("AZL-MSG =y; BOW-ACK 3; J/new 4 =y supersedes:#2", "+x ?y"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y", "+x ?y"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y topic:new", "+x +y"),
            ("AZL-MSG =y; BOW-ACK 3; J/new 4 =y", "+x +y"),
        ],
    );
}

#[test]
fn stamping_again_gets_round_nothing() {
    let again = "AZL-MSG =X.; BOW-ACK 3; J/new 4 =X.";
    after(
        "AZL-MSG !x; BOW-ACK 0; J 1 !x",
        &[
            (again, "?X. ?x"),
            (&format!("weave; void 2; {again}"), "?X."),
            (&format!("weave; void 2; rm 0 1 2; {again}"), "?X."),
            (&format!("weave; rm 0 1 2; weave; {again}"), "?X."),
            (&format!("weave; seal 2; void 2; {again}"), "?X."),
            ("weave; void 2; AZL-MSG =y; BOW-ACK 3; J/new 4 =y", "+y"),
            ("weave; AZL-MSG =x; CAT-ACK 3; AZL-CAT-COORD 4 =x", "+x ?x"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y", "?x joint-waiting@5"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; weave; seal 2", "+x ?y"),
            ("AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y topic:new", "+y ?x"),
        ],
    );
}

#[test]
fn supersession_follows_descent_parties_and_topic() {
    let cases = [
        ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y", "+y"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J/GAP 4 =y", "+y"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y parties:[AZL-001,BOW-000]", "+y"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y", "+x +y"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J/new 4 =y; AZL-MSG 5 =z; BOW-ACK 6; J 7 =z", "+y +z"),
        ("AZL-MSG =y; BOW-ACK 3; J/new 4 =y supersedes:#2", "+y"),
        ("AZL-MSG 2 =y; CAT-ACK 3; AZL-CAT-COORD 4 =y", "+x +y"),
        ("AZL-MSG =y; CAT-ACK 3; AZL-CAT-COORD 4 =y supersedes:#2", "+x ?y"),
        ("AZL-MSG =y; BOW-ACK 3; CAT-ACK 4; AZL-BOW-CAT-COORD 5 =y supersedes:#2", "+y"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; J 1 5 =x", "+y consent-spent@6"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; J 1 =x supersedes:#5", "+y consent-spent@6"),
        ("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; AZL-MSG 5 =x; BOW-ACK 6; J 7 =x", "+x"),
    ];
    after("AZL-MSG =x; BOW-ACK 0; J 1 =x", &cases);
    after("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave", &cases);
    outcomes(&[("J 1 =y; BOW-ACK 2; AZL-MSG 3 =y; J 4 =x; BOW-ACK 5; AZL-MSG =x", "+y")]);
}

#[test]
fn a_fork_ends_with_a_joint_that_follows_both() {
    let mut story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG =y; BOW-ACK 3; J 4 =y");
    assert!(story.outcome().starts_with("+x +y baseline-fork@"));
    assert_eq!(column(&story.json(&["baselines", "--latest"]), "agreement"), ["y"]);
    let mut ids = column(&story.rows(), "id");
    ids.sort();
    assert_eq!(story.tell("AZL-MSG 5 2 =z; BOW-ACK 6; J 7 =z").outcome(), "+z");
    let row = &story.rows()[2];
    assert_eq!(row["supersedes"], ids[0]);
    assert_eq!(row["also_supersedes"], Value::from(&ids[1..]));
    assert_eq!(row["follows"], Value::from(ids));
}

#[test]
fn a_row_outlives_its_bodies() {
    after(
        "AZL-MSG; AZL-MSG 0 =x; BOW-ACK 1; J 2 =x; weave",
        &[
            ("rm 0", "+x"),
            ("rm 1", "+x"),
            ("rm 2", "+x"),
            ("rm 0 1 2 3", "+x"),
            ("rm 0 1 2 3; AZL-MSG 3 =y; BOW-ACK 4; J 5 =y", "+y"),
            (
                "AZL-MSG 3 =y; BOW-ACK 4; J/new 5 =y; weave; rm 0 1 2 3 4 5 6; AZL-MSG 6 =z; BOW-ACK 7; J 8 =z",
                "+y +z",
            ),
            ("AZL-MSG/other lost", "+x back-reference-unresolved@4"),
        ],
    );
}

#[test]
fn a_joint_changed_afterwards_yields_no_second_row() {
    let cases = [
        ("\"x\"", "\"y\"", "+x edited-after-ratification@2"),
        (MAINTENANCE, DIRECTION, "+x edited-after-ratification@2"),
        ("date:", "topic: other\ndate:", "+x edited-after-ratification@2"),
        ("date:", "note: more\ndate:", "+x body-changed@2"),
        ("\n", "\r\n", "+x"),
    ];
    each(cases, |(from, to, expected)| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave");
        story.edit(2, from, to);
        assert_eq!((story.outcome().as_str(), story.rows().len()), (expected, 1));
    });
}
