//! Each rule that a judgement raises.

use loom_format::rule::Rule::{self, *};
use loom_judge::findings;

use crate::root::Root;

/// A rule, a root that raises it, and the steps after which that root has no finding at all.
pub const CASES: &[(Rule, &str, &str)] = &[
    (Stamp, "notes.md < null", "rm notes.md"),
    (
        StampTime,
        "AZL-MSG-1 < null; stamped_at: 2026-06-23",
        "AZL-MSG-1 < null; stamped_at: 2026-05-23T20:00:00Z",
    ),
    (Frontmatter, "AZL-MSG-1 < null; topic: a; topic: b", "AZL-MSG-1 < null; topic: a"),
    (FrontmatterQuoting, "AZL-MSG-1 < null; topic: a: b", "AZL-MSG-1 < null; topic: \"a: b\""),
    (TooLarge, "AZL-MSG-1 < null; agreement: LONG", "AZL-MSG-1 < null; agreement: Short."),
    (ConflictCopy, "a.sync-conflict-1.md < null", "rm a.sync-conflict-1.md"),
    (NotAFile, "AZL-MSG-1 is a link", "AZL-MSG-1 < null"),
    (Unreadable, "AZL-MSG-1 is unreadable", "AZL-MSG-1 < null"),
    (Unreadable, "AZL-MSG-1 < null\nAZL-MSG-1 is utf-16", "AZL-MSG-1 < null"),
    (BeingWritten, "AZL-MSG-1 is open", "AZL-MSG-1 < null"),
    (BackReferenceMissing, "AZL-MSG-1 = ---; topic: a; ---", "AZL-MSG-1 < null"),
    (BackReferenceUnresolved, "BOW-MSG-2 < AZL-MSG-1", "AZL-MSG-1 < null"),
    (
        BackReferenceAmbiguous,
        "coord/a/AZL-MSG-1 < null\ncoord/b/AZL-MSG-1 < null\nBOW-MSG-2 < AZL-MSG-1",
        "BOW-MSG-2 < coord/a/AZL-MSG-1",
    ),
    (BackReferenceCycle, "AZL-MSG-1 < BOW-MSG-2\nBOW-MSG-2 < AZL-MSG-1", "AZL-MSG-1 < null"),
    (BackReferenceOutside, "AZL-MSG-1 < _captain/plans.md", "AZL-MSG-1 < null"),
    (ConsentSignature, "key BOW\nAGREED", "key CYR"),
    (Charter, "charter {}", "charter"),
    (Joint, "AGREED; supersedes: AZL-MSG-1", "AGREED"),
    (Joint, "AGREED\ncoord/b/AZL-BOW-COORD-3 < null; agreement: No.", "rm coord/b/AZL-BOW-COORD-3"),
    (
        ConsentMissing,
        "AGREED\nAZL-BOW-COORD-3 < AZL-MSG-1; agreement: Go.; mode: course-maintenance",
        "AZL-BOW-COORD-3 < AZL-MSG-1; agreement: Go.; mode: course-maintenance; by: BOW",
    ),
    (ConsentMissing, "AGREED\nBOW-MSG-4 < BOW-ACK-2; withdraws: BOW-ACK-2", "rm BOW-MSG-4"),
    (
        ConsentMismatch,
        "AGREED\nBOW-ACK-2 < AZL-MSG-1; agreement: Stop.",
        "BOW-ACK-2 < AZL-MSG-1; agreement: go",
    ),
    (
        ConsentObjected,
        "AGREED\nBOW-OBJECT-4 < AZL-MSG-1",
        "BOW-ACK-5 < BOW-OBJECT-4; agreement: Go.",
    ),
    (
        ConsentObjected,
        "AGREED\nBOW-OBJECT-4 < AZL-MSG-1\nBOW-ACK-5 < BOW-OBJECT-4; agreement: Go.\nBOW-OBJECT-6 < BOW-ACK-5",
        "BOW-MSG-7 < BOW-OBJECT-6; withdraws: BOW-OBJECT-6",
    ),
    (
        ConsentSpent,
        "AGREED\nweave\nAZL-BOW-COORD-4 < BOW-ACK-2; agreement: Go.; mode: course-maintenance; supersedes: AZL-BOW-COORD-3",
        "rm AZL-BOW-COORD-4",
    ),
    (
        ConsentImplicit,
        "AZL-MSG-1 < null\nAZL-BOW-COORD-3 < AZL-MSG-1; agreement: Go.; mode: course-maintenance; by: BOW",
        "AZL-MSG-1 < null; agreement: Go.",
    ),
    (JointWaiting, "AGREED\nCYR-HOLD-4 < AZL-MSG-9", "AZL-MSG-9 < null"),
    (
        BaselineFork,
        "AGREED\nAZL-MSG-4 < null; agreement: Stop.
         AZL-BOW-COORD-5 < AZL-MSG-4; agreement: Stop.; mode: course-maintenance; by: BOW",
        "AZL-MSG-4 < AZL-BOW-COORD-3; agreement: Stop.",
    ),
    (
        EditedAfterRatification,
        "AGREED\nweave\nAZL-BOW-COORD-3 < BOW-ACK-2; agreement: Stop.; mode: course-maintenance",
        "AGREED",
    ),
    (BodyChanged, "AGREED\nweave\nAGREED; note: more", "AGREED"),
    (LedgerLine, "row {torn", "row "),
    (
        Ledger,
        r#"row {"id":"K1","stamped_at":"2026-05-23","parties":[],"agreement":"Go.","mode":"direction-change","ratified_by":"agents-self","source_ref":"a.md"}"#,
        r#"row {"id":"K1","stamped_at":"2026-05-23","parties":[],"agreement":"Go.","mode":"direction-change","ratified_by":"captain-seal","source_ref":"a.md"}"#,
    ),
    (
        Authority,
        "TURNED\nBOW-SEAL-4 < AZL-BOW-COORD-3",
        "yaml agents: {AZL: {}, BOW: {role: validator}}\nBOW-SEAL-4 < AZL-BOW-COORD-3",
    ),
    (Authority, "AGREED\nweave\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3", "CYR-HOLD-5 < AZL-BOW-COORD-3"),
    (Authority, "AGREED\nAZL-MSG-4 < BOW-ACK-2; withdraws: BOW-ACK-2", "AZL-MSG-4 < BOW-ACK-2"),
    (SealSignature, "signers\nTURNED\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3", "rm CAPTAIN-SEAL-4"),
    (
        FrameCritical,
        "AGREED; intensity: critical",
        "AGREED; intensity: critical; risk: a; rollback: b; evidence: [OBS c]",
    ),
    (
        FrameGoal,
        "AGREED; goal: [outcome a]",
        "AGREED; goal: [outcome a, scope b, verification c, next d]",
    ),
    (Bounds, "AGREED; forbid: f64", "AGREED; forbid: f64; paths: src"),
    (FrameBlocking, "AGREED; open_items: [Blocking a]", "AGREED; open_items: [Deferred a]"),
    (
        FrameSelfAccept,
        "yaml agents: {CYR: {}, AZL: {delegate_of: CYR}, BOW: {delegate_of: CYR}}\nAGREED",
        "yaml agents: {AZL: {}, BOW: {delegate_of: AZL}}",
    ),
    (
        FrameLoop,
        "AZL-MSG-1 < null\nBOW-MSG-2 < AZL-MSG-1\nAZL-MSG-3 < BOW-MSG-2\nBOW-MSG-4 < AZL-MSG-3
         AZL-MSG-5 < BOW-MSG-4\nBOW-MSG-6 < AZL-MSG-5",
        "BOW-MSG-6 < AZL-MSG-5; evidence: [OBS new]",
    ),
    (
        FrameDeescalation,
        "AZL-MSG-1 < null; intensity: critical\nBOW-MSG-2 < AZL-MSG-1; intensity: lite",
        "BOW-MSG-2 < AZL-MSG-1; intensity: lite; reason: It is backed up.",
    ),
];

#[test]
fn each_rule_is_raised_until_its_cause_is_mended() {
    let raised =
        |root: &Root| Vec::from_iter(findings::all(&root.judge()).iter().map(|it| it.rule));
    let wrong = CASES.iter().filter_map(|(rule, script, mending)| {
        let mut root = Root::of(script);
        let before = raised(&root);
        root.run(mending);
        let after = raised(&root);
        (!before.contains(rule) || !after.is_empty())
            .then(|| format!("{rule:?}: {before:?}, then {after:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn a_keystone_stays_whole_when_its_files_are_garbled() {
    let root = Root::of(
        "AGREED\nweave\nAZL-MSG-1 is utf-16\nBOW-ACK-2 is utf-16\nAZL-BOW-COORD-3 is utf-16",
    );
    let judgement = root.judge();
    let found = findings::all(&judgement);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| (it.rule, it.is_error()))),
        [(Unreadable, false); 3]
    );
    assert!(found[0].message.contains("UTF-16 with no byte order mark"));
    assert!(judgement.ledger.is_in_force(0) && root.due(&judgement).0.is_empty());
}
