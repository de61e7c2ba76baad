//! The rules that need more than a root: a commit, the receipts, the clock, a model or a signal.

use loom_format::inference::{Failure, Inference, Models};
use loom_format::receipt::{recorded_hashes, text_hashes};
use loom_format::rule::Rule::{self, *};
use loom_judge::drift::GuardModels;
use loom_judge::guards::commit::{Before, Departure, Edit};
use loom_judge::guards::verify::Audit;
use loom_judge::{JudgeInputs, findings, judge};

use crate::root::Root;

pub const RULES: [Rule; 6] = [Immutable, Unwoven, Vault, Hygiene, DriftUnstated, Signal];

#[test]
fn a_commit_is_judged_by_what_it_brings() {
    let cases: [(&str, &str, &[Rule]); 7] = [
        ("AZL-MSG-1 < null", "BOW-MSG-2 < AZL-MSG-1", &[]),
        ("AZL-MSG-1 < null", "AZL-MSG-1 < null; topic: other", &[Immutable]),
        ("AZL-MSG-1 < gone.md", "AZL-MSG-1 < null", &[]),
        ("AZL-MSG-1 < null\nBOW-OBJECT-2 < AZL-MSG-1", "rm BOW-OBJECT-2", &[Immutable]),
        ("", "AGREED", &[Unwoven]),
        ("", "AGREED\nweave", &[]),
        ("AGREED", "CYR-MSG-4 < null", &[]),
    ];
    for (committed, change, expected) in cases {
        let (old, new) = (Root::of(committed), Root::of(&format!("{committed}\n{change}")));
        let is_changed = |path: &str| old.texts.get(path) != new.texts.get(path);
        let departure = |(path, text): (&String, &String)| {
            let now = new.texts.get(path);
            let edit = now
                .map_or(Edit::None, |now| Edit::between("x.md", text.as_bytes(), now.as_bytes()));
            Departure { from: path.into(), to: now.map(|_| path.into()), edit }
        };
        let departures =
            Vec::from_iter(old.texts.iter().filter(|it| is_changed(it.0)).map(departure));
        let before = Before::of(&old.judge(), None, &[], &departures);
        let found = before.brought(&new.judge(), Vec::new(), &departures, &is_changed);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.rule)), expected, "{change}");
    }
}

#[test]
fn the_receipts_show_what_was_edited_in_any_encoding() {
    let mut root = Root::of("AZL-MSG-1 < null\nAGREED; note: café €\nweave");
    let (mut draft, row) = (root.receipts.remove(0), root.ledger[0].json.clone());
    for file in &mut draft.loom.files {
        [file.sha256, file.marks_sha256] =
            text_hashes(root.texts[&*file.path].as_bytes()).map(Some);
    }
    let line = draft.write(Vec::new(), Default::default(), "run");
    type Saved = fn(&str) -> Vec<u8>;
    let plain: Saved = |text| text.into();
    let wide: Saved = |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let mixed: Saved = |text| Vec::from_iter(text.split('€').map(str::as_bytes)).join(&0x80);
    let cases = [
        (line.clone(), row.clone(), plain, "Go.", 0),
        (line.clone(), row.clone(), wide, "Go.", 0),
        (line.clone(), row.clone(), mixed, "Go.", 0),
        (line.clone(), row.clone(), plain, "Stop.", 2),
        (line.clone(), row.clone(), wide, "Stop.", 2),
        (line.clone(), row.clone(), mixed, "Stop.", 2),
        (line.clone(), String::new(), plain, "Go.", 1),
        (line.replace("Go.", "Stop."), row, plain, "Go.", 1),
    ];
    for (number, (line, ledger, saved, sentence, expected)) in cases.into_iter().enumerate() {
        let mut audit = Audit::default();
        audit.take(1, &line);
        let hashes = |path: &str| {
            Some(recorded_hashes(path, &saved(&root.texts[path].replace("Go.", sentence))))
        };
        let mut found =
            [audit.vault_violations(&[]), audit.ledger_violations(ledger.as_bytes())].concat();
        found.extend(audit.file_violations(&root.files, hashes).into_iter().map(|it| it.1));
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.rule)),
            vec![Vault; expected],
            "case {number}"
        );
    }
}

#[test]
fn a_thread_can_be_pruned_once_it_is_settled_or_idle() {
    let cases: [(&str, &str, &[Rule]); 5] = [
        ("AGREED", "05-24", &[]),
        ("AGREED\nweave", "05-24", &[Hygiene]),
        ("AZL-MSG-1 < null", "05-24", &[]),
        ("AZL-MSG-1 < null", "07-24", &[Hygiene]),
        ("TURNED\nweave", "07-24", &[]),
    ];
    for (script, day, expected) in cases {
        let now = format!("2026-{day}T00:00:00Z").parse().unwrap();
        let found = loom_views::hygiene::findings(&Root::of(script).judge(), now);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.rule)), expected, "{script}");
    }
}

/// Models for which any two sentences contradict each other.
struct Contrary;

impl Models for Contrary {
    fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        Err(Failure::Unavailable("only distances are asked for".into()))
    }

    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        Ok(vec![Inference { entailment: 0.0, neutral: 0.0, contradiction: 1.0 }; pairs.len()])
    }
}

impl GuardModels for Contrary {
    fn check(&self) -> Result<(), Failure> {
        Ok(())
    }

    fn distances(&self, _: &str, others: &[&str]) -> Result<Vec<f32>, Failure> {
        Ok(vec![0.1; others.len()])
    }
}

#[test]
fn a_change_of_meaning_has_to_be_stated() {
    let cases: [(&str, &[Rule]); 3] = [
        ("course-maintenance", &[DriftUnstated]),
        ("course-maintenance; revises: It failed.", &[]),
        ("direction-change", &[]),
    ];
    for (mode, expected) in cases {
        let root = Root::of(&format!(
            "yaml drift: {{}}\nAGREED\nweave\nAZL-MSG-4 < AZL-BOW-COORD-3; agreement: Stop.
             AZL-BOW-COORD-5 < AZL-MSG-4; by: BOW; agreement: Stop.; mode: {mode}"
        ));
        let found = findings::all(&judge(JudgeInputs { models: Some(&Contrary), ..root.inputs() }));
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.rule)), expected, "{mode}");
    }
}

#[test]
fn a_signal_has_to_be_well_formed() {
    for (name, text, expected) in [("a.json", "{", &[Signal][..]), ("a.csv", "1\n2\n", &[])] {
        let errors = loom_ipd::check_form(name, text.as_bytes()).into_iter();
        assert_eq!(Vec::from_iter(errors.map(|it| Signal.for_text(it).rule)), expected, "{name}");
    }
}
