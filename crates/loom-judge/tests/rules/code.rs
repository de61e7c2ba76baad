//! The rules on a change to the code.

use loom_format::Result;
use loom_format::rule::Rule::{self, *};
use loom_judge::code::check::{Change, Inputs, Objects, Version};
use loom_judge::code::{claims, governors};

use crate::root::Root;

pub const RULES: [Rule; 3] = [Forbidden, Locked, Claimed];

/// An object's name is its text.
struct Literal;

impl Objects for Literal {
    fn bytes(&self, version: &Version) -> Result<Vec<u8>> {
        Ok(version.object.replace(' ', "\n").into())
    }

    fn state(&self, version: Option<&Version>) -> Result<String> {
        Ok(format!("{version:?}"))
    }
}

/// Each is a path, the old text and the new, with `-` for no file.
fn changes(all: &[[&str; 3]]) -> Vec<Change> {
    let version =
        |text: &str| (text != "-").then(|| Version { mode: "100644".into(), object: text.into() });
    all.iter()
        .map(|[path, old, new]| Change {
            path: (*path).into(),
            old: version(old),
            new: version(new),
        })
        .collect()
}

fn raised(script: &str, own: &[[&str; 3]], merged: &[[&str; 3]]) -> Vec<(Rule, Option<usize>)> {
    let root = Root::of(script);
    let claims = claims::all(&root.files, &root.config, "2026-05-23T20:00:00Z".parse().unwrap());
    let inputs = Inputs {
        ledger: &root.ledger,
        levels: &root.config.levels,
        governors: &governors(&root.ledger, root.config.zone, |_| true),
        changes: &changes(own),
        merged: &changes(merged),
        claims: &Vec::from_iter(&claims),
        objects: &Literal,
    };
    inputs.breaches().unwrap().iter().map(|it| (it.finding.rule, it.finding.line)).collect()
}

#[test]
fn a_forbidden_line_counts_as_often_as_it_is_added() {
    let script = "AGREED; paths: src; forbid: f64\nweave";
    assert_eq!(raised(script, &[["src/a", "f64 x", "x f64 f64"]], &[]), [(Forbidden, Some(3))]);
    assert_eq!(
        raised(script, &[["src/b", "-", "f64"], ["src/a", "f64", "-"], ["c", "-", "f64"]], &[]),
        []
    );
    assert_eq!(
        raised(script, &[["src/a", "x", "f64 af64"]], &[["src/a", "y", "f64"]]),
        [(Forbidden, Some(2))]
    );
}

#[test]
fn only_a_sealed_keystone_locks() {
    let (asked, change) = ("AGREED; paths: src; lock: true\nweave", [["src/a", "x", "y"]]);
    let sealed = format!("{asked}\nCAPTAIN-SEAL-4 < AZL-BOW-COORD-3\nweave");
    assert_eq!(raised(asked, &change, &[]), []);
    assert_eq!(raised(&sealed, &change, &[]), [(Locked, None)]);
    assert_eq!(raised(&sealed, &change, &change), []);
}

#[test]
fn a_claim_counts_only_in_its_folder() {
    let claim =
        "CYR-CLAIM-1 < null; claims: src; stamped_at: 2026-05-23T13:01:00Z; until: 2026-05-25";
    assert_eq!(
        raised(&format!("coord/claims/{claim}"), &[["src/a", "x", "y"]], &[]),
        [(Claimed, None)]
    );
    assert_eq!(raised(claim, &[["src/a", "x", "y"]], &[]), []);
}
