//! The Captain's answers that decide nothing.

use loom_format::{KeystoneId, Role, Rule, Violation};

use crate::files::{FileId, Target};
use crate::judgement::Judgement;
use crate::outcome::State;
use crate::stages::answers::{Subject, overruling, subjects, verify};
use crate::story;

pub fn idle_answer(judgement: &Judgement, answer: FileId) -> Option<Violation> {
    let file = &judgement[answer];
    if !file.is_answer() || file.is_unread || file.is_broken {
        return None;
    }
    let verb = if file.role == Role::Seal { "seal" } else { "void" };
    if let Some(cause) = why_unsigned(judgement, answer) {
        let first = if judgement.config.trust.is_enrolled() {
            ""
        } else {
            "`loom captain init` enrols a key; then "
        };
        let help = format!(
            "{first}the Captain answers with `loom {verb} ID --key PATH`, or signs an earlier row with \
             `loom seal --resign`; otherwise delete this file"
        );
        let message = format!("this {verb} does not count: {cause}");
        return Some(Rule::SealSignature.at(None, message, help));
    }
    let mut cause = "it cites no notice, no keystone and no joint".to_owned();
    for subject in subjects(judgement, answer) {
        cause = match subject {
            Subject::Id(id) => why_idle(judgement, answer, &id)?,
            Subject::Joint(name) => match &judgement.ids_of_joint(&name)[..] {
                [] => format!("{name} has an error, or has not reached the Captain"),
                [only] => why_idle(judgement, answer, only)?,
                _ => format!("{name} has had more than one notice"),
            },
        };
    }
    let help = format!(
        "cite an open notice or its id, or delete this file and run `loom {verb} ID`; \
         `loom inbox` lists them"
    );
    let message = format!("this {verb} decides nothing: {cause}");
    Some(Rule::Authority.at(file.header.cites_line, message, help))
}

/// Why an answer's signature does not count, unless one that does count says the same.
fn why_unsigned(judgement: &Judgement<'_>, answer: FileId) -> Option<&'static str> {
    let (ledger, is_seal) = (&judgement.ledger, judgement[answer].role == Role::Seal);
    let is_moot = |id: &str| match ledger.get(id) {
        Some(place) => {
            let is_dismissed = ledger[place]
                .released
                .iter()
                .chain(&ledger[place].replaces)
                .any(|it| *it == judgement[answer].name);
            ledger.revocation(place).is_some()
                || (is_seal && ledger[place].is_sealed)
                || is_dismissed
        }
        None => !is_seal && ledger.voids_on(id).next().is_some(),
    };
    let ids = judgement.ids_cited_by(answer);
    let mut rows = ids.iter().filter(|id| !is_moot(id)).filter_map(|id| judgement.row_or_draft(id));
    rows.find_map(|row| verify(judgement, answer, row).err())
}

/// Why an answer has no bearing on one of its subjects. `None` if it has.
fn why_idle(judgement: &Judgement, answer: FileId, id: &KeystoneId) -> Option<String> {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let is_void = files[answer].role == Role::Void;
    // A pruned task is no fault, and neither is the void of an edited one.
    if let Some(task) = files[answer].answered_task().filter(|_| judgement.by_id(id).is_none()) {
        let is_there = files.named(task).any(|it| !files[it].is_unread);
        return (is_there && !is_void).then(|| format!("the task {task} has been edited since"));
    }
    if let Some(row) = judgement.row_or_draft(id).filter(|row| !is_void && !row.is_sealed)
        && overruling(judgement, &[answer], &judgement.holds_on(row)).is_empty()
        && !story::reasons(judgement, row).is_empty()
    {
        return Some(format!(
            "an auditor's VOID stands against {id}, and only `--overrule` gets past it"
        ));
    }
    if let Some(place) = ledger.get(id) {
        let is_revoked = ledger.revocation(place).is_some();
        let cites_void = judgement.parents(answer).iter().any(|&it| files[it].role == Role::Void);
        return match is_void {
            true => None,
            _ if is_revoked => cites_void.then(|| format!("{id} is revoked, and that is final")),
            _ if ledger[place].is_sealed || judgement.is_under_review(place) => None,
            _ => Some(format!("{id} was ratified by its parties, and awaits no seal")),
        };
    }
    let has_notice = files.notices(id).next().is_some();
    match judgement.by_id(id).and_then(Target::file).and_then(|joint| judgement.state(joint)) {
        Some(State::Waiting(_)) => None,
        _ if judgement.row_or_draft(id).is_some() => None,
        _ if is_void && (has_notice || files[answer].agreement().is_some()) => None,
        _ if has_notice => Some(format!("the joint of {id} has changed, has an error, or is gone")),
        _ => Some(format!("no keystone or notice has the id {id}")),
    }
}
