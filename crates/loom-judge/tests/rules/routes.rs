//! What becomes of a joint, and why.

use loom_judge::{Reason, State, round};

use crate::root::{Root, path_of};

const SEALED: &str = "TURNED\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3\nweave";
const AUDITOR: &str = "yaml agents: {AZL: {}, BOW: {}, CYR: {role: auditor}}";

/// The state of a joint, with the reasons of a pending one in words.
fn state(script: &str, joint: &str) -> String {
    let root = Root::of(script);
    match root.judge().state(root.files.at(&path_of(joint)).unwrap()).unwrap() {
        State::Pending(reasons) => Reason::in_words(reasons).unwrap(),
        other => format!("{other:?}"),
    }
}

#[test]
fn a_first_joint_is_ratified_unless_something_stops_it() {
    let cases = [
        ("AGREED", "SelfRatified"),
        ("TURNED", "it says direction-change"),
        (
            "AGREED\nBOW-ACK-2 < AZL-MSG-1; mode: direction-change",
            "02-gap.md says direction-change",
        ),
        ("AGREED\nCYR-HOLD-4 < AZL-MSG-1; reason: Why?", "the hold CYR-HOLD"),
        ("AGREED\nCYR-OBJECT-4 < BOW-ACK-2", "the objection CYR-OBJECT"),
        ("AGREED\nBOW-OBJECT-4 < AZL-MSG-1", "Invalid"),
        ("AGREED\nAZL-MSG-4 < null; withdraws: AZL-BOW-COORD-3", "Withdrawn"),
        ("AGREED\nAZL-MSG-1 < BOW-MSG-0; agreement: Go.\nBOW-MSG-0 is open", "Waiting(Thread)"),
        ("AGREED\nCYR-OBJECT-4 is unreadable", "Waiting(Stop"),
        ("AGREED\nCAPTAIN-VOID-4 is unreadable", "Waiting(Stop"),
        ("TURNED\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3", "Sealed"),
        ("TURNED\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3\nCAPTAIN-VOID-5 < AZL-BOW-COORD-3", "Voided"),
        ("TURNED\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3\nCAPTAIN-SEAL-5 < CAPTAIN-VOID-4", "Sealed"),
        (
            "AUDITOR\nAGREED\nCYR-VOID-4 < AZL-MSG-1\nCAPTAIN-SEAL-5 < AZL-BOW-COORD-3",
            "the veto CYR",
        ),
        (
            "AUDITOR\nAGREED\nCYR-VOID-4 < AZL-MSG-1\nCAPTAIN-SEAL-5 < AZL-BOW-COORD-3; overrule: true",
            "Sealed",
        ),
        ("TURNED\nweave\nAGREED", "the same parties and sentence are in"),
        // Stops fail shut, from any folder, in any file type and under any name.
        ("AGREED\ncoord/room/BOW-OBJECT-4 < AZL-MSG-1", "Invalid"),
        ("AGREED\ncaptain_inbox/BOW-REJECT-4 < AZL-MSG-1", "Invalid"),
        ("AGREED\nBOW-OBJECTION-4 < AZL-MSG-1", "Invalid"),
        ("AGREED\nBOW-MSG-4 < AZL-MSG-1; type: Rejection", "Invalid"),
        ("AGREED\nBOW-RETRACT-4 < BOW-ACK-2", "Invalid"),
        ("AGREED\nBOW-OBJECTIVE-4 < AZL-MSG-1", "SelfRatified"),
        ("AGREED\ncoord/room/CYR-STOP-4 < AZL-MSG-1", "the hold CYR-STOP"),
        (
            "AGREED\ncoord/room/CYR-HOLD-A000-05-23-13-04-x.html = <p>Not AZL-MSG-1.</p>",
            "Waiting(Stop",
        ),
        ("AGREED\ncoord/room/CYR-HOLD-A000-05-23-13-04-x.pdf = %PDF", "Waiting(Stop"),
        ("AGREED\ncoord/room/.CYR-HOLD-4x.icloud = bplist", "Waiting(Stop"),
        (
            "AGREED\ncoord/room/BOW-MSG-A000-05-23-13-04-x.json = {\"back_reference\": \"AZL-MSG-1\", \"kind\": \"objection\",}",
            "Invalid",
        ),
        ("AGREED\nBOW-MSG-4x < null; withdraws: BOW-ACK-2; note: [unclosed", "Waiting(Stop"),
        ("AGREED\nBOW-WITHDRAW-4 < AZL-MSG-1", "Waiting(Stop"),
        ("AGREED\nBOW-MSG-4 is open", "Waiting(Stop"),
        ("AGREED\nBOW-LOG-4x is open", "SelfRatified"),
        (
            "AGREED\nAZL-MSG-5x < null\nCYR-HOLD-6x < AZL-MSG-5x\nCYR-HOLD-A000-05-23-13-06-x.png = PNG",
            "SelfRatified",
        ),
        (
            "AGREED\nAZL-MSG-5x < null; agreement: GO!\nCYR-HOLD-6x < AZL-MSG-5x",
            "the hold CYR-HOLD",
        ),
        ("AGREED\nCAPTAIN-VOID-4 < AZL-MSG-1", "would void it"),
        // An unsigned seal counts for nothing, and an unsigned void still stops.
        ("keyless\nTURNED\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3", "it says direction-change"),
        ("keyless\nTURNED\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3", "Voided"),
        ("key CYR\nAGREED\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3", "would void it"),
        ("key CYR\nAGREED\nCYR-HOLD-4 < AZL-MSG-1\nCYR-WITHDRAW-5 < CYR-HOLD-4", "the hold CYR"),
        (
            "keyless\nAGREED\nCAPTAIN-HOLD-4 < AZL-MSG-1\nCAPTAIN-WITHDRAW-5 < CAPTAIN-HOLD-4",
            "CAPTAIN-HOLD",
        ),
        ("charter {}\nAGREED", "Waiting(Charter)"),
        // A garbled file gives no consent, and still stops what it stopped.
        ("AGREED\nBOW-ACK-2 is utf-16", "Invalid"),
        ("AGREED\nBOW-MSG-4 < null; withdraws: BOW-ACK-2\nBOW-MSG-4 is utf-16", "Invalid"),
        ("AGREED\nCYR-HOLD-4 < AZL-MSG-1\nCYR-HOLD-4 is utf-16", "Waiting(Stop"),
        ("AGREED\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3\nCAPTAIN-VOID-4 is utf-16", "Voided"),
    ];
    for (script, expected) in cases {
        let found = state(&script.replace("AUDITOR", AUDITOR), "AZL-BOW-COORD-3");
        assert!(found.contains(expected), "{script}\ngave {found}");
    }
}

#[test]
fn a_later_joint_goes_to_the_captain_if_it_touches_what_the_captain_decided() {
    let cases = [
        ("AGREED\nweave", "AZL-BOW-COORD-3", "Stop.", "SelfRatified"),
        (SEALED, "AZL-BOW-COORD-3", "Stop.", "which the Captain sealed"),
        (SEALED, "null", "Stop.", "it has the topic of the sealed"),
        (SEALED, "AZL-BOW-COORD-3", "Stop.; topic: other", "SelfRatified"),
        (
            "TURNED; topic: other\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3",
            "AZL-BOW-COORD-3",
            "Stop.",
            "states no `topic`",
        ),
        (SEALED, "null", "Stop.; topic: G_A_P!", "it has the topic of the sealed"),
        (SEALED, "null", "GO!; topic: other", "shares most of its words"),
        (
            "TURNED\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3\nweave\nrm CAPTAIN-VOID-4",
            "null",
            "Go!; topic: other",
            "voided",
        ),
        (
            "AGREED\nBOW-OBJECT-4 < AZL-MSG-1\nCAPTAIN-HOLD-5 < AZL-MSG-1\nweave\nrm CAPTAIN-HOLD-5",
            "null",
            "Go.",
            "the Captain held",
        ),
        ("yaml drift: {}\nAGREED\nweave", "AZL-BOW-COORD-3", "Go on.", "Invalid"),
        ("yaml drift: {}\nAGREED\nweave", "null", "Stop.; topic: Gap!", "Invalid"),
        (
            "yaml drift: {}\nAGREED\nweave",
            "AZL-BOW-COORD-3",
            "Stop.; revises: It broke.",
            "SelfRatified",
        ),
        ("TURNED", "AZL-BOW-COORD-3", "Stop.", "Waiting(Captain)"),
        ("TURNED", "null", "go; topic: other", "which is pending"),
        ("AGREED\nweave\nCAPTAIN-VOID-4 < AZL-BOW-COORD-3", "null", "Go.", "which was revoked"),
        (
            "yaml drift: {}\nAGREED\nweave",
            "AZL-BOW-COORD-3",
            "Go.; tools: [shell]",
            "adds the tool shell",
        ),
    ];
    for (before, cited, terms, expected) in cases {
        let script = format!(
            "{before}\nAZL-MSG-8 < {cited}; agreement: {terms}
             AZL-BOW-COORD-9 < AZL-MSG-8; by: BOW; mode: course-maintenance; agreement: {terms}"
        );
        let found = state(&script, "AZL-BOW-COORD-9");
        assert!(found.contains(expected), "{script}\ngave {found}");
    }
}

#[test]
fn judging_leaves_the_ledger_as_it_was() {
    let root = Root::of("AGREED");
    assert_eq!((root.judge().ledger.len(), root.ledger.len()), (1, 0));
}

#[test]
fn a_consent_after_many_rounds_has_to_cite_only_the_last_objection() {
    let name = |kind: &str, round: usize| format!("{kind}-A000-05-23-13-00-r{round}.md");
    let mut root = Root::of(&format!("{} < null", name("BOW-MSG", 0)));
    let mut last = name("BOW-MSG", 0);
    for round in 1..=150 {
        let (proposal, objection) = (name("AZL-MSG", round), name("BOW-OBJECT", round));
        root.run(&format!(
            "{proposal} < {last}; agreement: Pay {round}.\n{objection} < {proposal}"
        ));
        last = objection;
    }
    let (judgement, at) = (root.judge(), |name: &str| root.files.at(&path_of(name)).unwrap());
    let mut objections = round::of(&judgement, at(&name("AZL-MSG", 150))).objections;
    assert_eq!(objections.len(), 150);
    judgement.keep_citable(&mut objections);
    assert_eq!(objections, [at(&last)]);
}
