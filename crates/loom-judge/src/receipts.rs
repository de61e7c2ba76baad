//! The receipts that are due: for what loom is about to do, and for anything that a crash or an
//! earlier loom left without one.

use foldhash::HashSet;
use loom_format::artifact::LOOP_ENDING;
use loom_format::keystone::timeless;
use loom_format::measure::{Drift, Route};
use loom_format::receipt::{Approval, Intent, TASK_RULE, row_hash};
use loom_format::text::label;
use loom_format::{Digest, Mode, Receipt, Row, RowId, Verdict, path};

use crate::files::FileId;
use crate::judgement::Judgement;
use crate::outcome::Reason;
use crate::plan::{self, Action, Effect};
use crate::story;
use crate::tasks::{self, Stage};

/// Whether the vault has a receipt with this key.
type Has<'a> = &'a dyn Fn(&str) -> bool;

/// Drafts of the receipts for these effects. Rows before `unchecked` are known to have theirs.
pub fn due(
    judgement: &Judgement,
    effects: &[Effect],
    unchecked: RowId,
    has: Has<'_>,
) -> Vec<Receipt> {
    let (ledger, mut drafts) = (&judgement.ledger, Vec::new());
    let due: HashSet<RowId> = judgement.due_rows.iter().map(|it| it.0).collect();
    let old = (unchecked..ledger.written().end).filter(|place| !due.contains(place));
    let new = effects.iter().filter_map(Effect::row).map(|row| (row, false));
    for (row, is_adopted) in old.map(|place| (&ledger[place], true)).chain(new) {
        // A row as loom writes it is its own canonical form, which saves parsing it.
        if !has(&Digest::of(&timeless(&row.json))) && !has(&key_of(row)) {
            drafts.push(of_row(judgement, row, is_adopted));
        }
    }
    // The measure of a joint that the drift guard lets pass is in the receipt of its row.
    let stopped = judgement.drifts().filter(|it| !judgement.is_ratified(it.0));
    drafts.extend(stopped.map(|(_, row, drift)| of_drift(row, drift, effects)));
    drafts.extend(of_notices(judgement, effects, has));
    drafts.extend(judgement.carried.values().filter_map(|it| of_carried_void(judgement, it, has)));
    drafts.extend(effects.iter().filter(|it| it.action == Action::Escalated).map(of_escalation));
    drafts.retain(|draft| !has(&draft.loom.key));
    drafts.extend(of_tasks(judgement, has));
    drafts
}

/// The key of a row's receipt. Clones that derive the row at different times give it the same one.
pub fn key_of(row: &Row) -> Digest {
    row_hash(&timeless(&row.json))
}

fn key(intent: Intent, row: &Row, by: &str) -> Digest {
    Digest::of(&format!("{} {} {by}", label(intent), row.id))
}

fn about(row: &Row, intent: Intent, key: Digest, status: Verdict) -> Receipt {
    let mut draft = Receipt::draft(intent, key, status);
    draft.loom.keystone = Some(row.keystone_id().clone());
    draft.loom.agreement = Some(row.terms.agreement.clone());
    draft
}

/// Adds the rules that a joint met, and the files of its story.
fn with_story(judgement: &Judgement, row: &Row, mut draft: Receipt) -> Receipt {
    let violations = judgement.outcome_of(&row.id).into_iter().flat_map(|it| &it.violations);
    let findings = violations.filter_map(|it| judgement.config.levels.finding("", it.clone()));
    let rules = &mut draft.verdict.rules;
    rules.extend(findings.map(|finding| finding.rule.name().to_owned()));
    rules.extend((row.terms.mode == Mode::DirectionChange).then(|| row.terms.mode.as_str().into()));
    rules.dedup();
    let revoked = row.revokes.as_ref().and_then(|id| judgement.ledger.row(id));
    draft.loom.files = story::receipt_files(judgement, revoked.unwrap_or(row));
    draft
}

fn of_row(judgement: &Judgement, row: &Row, is_adopted: bool) -> Receipt {
    let (intent, status, reason) = match (&row.revokes, row.is_sealed) {
        (Some(_), _) => (Intent::Void, Verdict::Void, row.reason.clone()),
        (None, true) => (Intent::Seal, Verdict::Seal, row.conditions.clone()),
        (None, false) => (Intent::Ratify, Verdict::Seal, None),
    };
    let mut draft = about(row, intent, key_of(row), status);
    draft.verdict.human_approval = (intent == Intent::Seal).then_some(Approval::Approved);
    draft.execution.files_modified = vec![judgement.config.paths.keystones.clone().into()];
    let facts = &mut draft.loom;
    (facts.row_id, facts.row_sha256) = (Some(row.id.clone()), Some(row.hash()));
    facts.effective_at = row.effective_at.clone();
    (facts.reason, facts.adopted) = (reason, is_adopted);
    facts.drift = judgement.outcome_of(&row.id).and_then(|it| Some(it.drift.as_ref()?.1.clone()));
    with_story(judgement, row, draft)
}

fn of_drift(row: &Row, drift: &Drift, effects: &[Effect]) -> Receipt {
    let (status, rule) = match drift.route() {
        Route::Test => (Verdict::Void, "drift-unstated"),
        _ => (Verdict::Hold, "drift"),
    };
    let by = format!("\"{}\" {}", label(drift.route()), drift.measure().is_none());
    let mut draft = about(row, Intent::Drift, key(Intent::Drift, row, &by), status);
    let holds = effects.iter().filter(|it| it.action == Action::Held && row.id == &*it.id);
    draft.execution.files_created = holds.map(|hold| hold.path.clone()).collect();
    (draft.loom.reason, draft.loom.drift) = (Some(drift.reason().into()), Some(drift.clone()));
    draft.verdict.rules = vec![rule.to_owned()];
    draft
}

fn of_notices(judgement: &Judgement, effects: &[Effect], has: Has<'_>) -> Vec<Receipt> {
    let placed: HashSet<&str> = effects.iter().map(|effect| &*effect.id).collect();
    // The guard's hold is written with the notice, and the next round records the two as one.
    let held = effects.iter().filter(|it| it.action == Action::Held);
    let held: HashSet<&str> = held.map(|effect| &*effect.id).collect();
    let (mut drafts, mut keys) = (Vec::new(), HashSet::default());
    for (row, action) in plan::noticed_rows(judgement) {
        let holds = Vec::from_iter(judgement.holds_on(row).iter().map(|&id| &*judgement[id].name));
        let (intent, by) = match action {
            _ if action == Action::Filed || held.contains(&*row.id) => continue,
            Action::Voided => (Intent::Void, String::new()),
            _ => (if holds.is_empty() { Intent::Route } else { Intent::Hold }, holds.join(" ")),
        };
        let key = key(intent, row, &by);
        let notice = || plan::notice_path(judgement, row, action);
        let has_notice = || judgement.files.named(path::name(&notice())).next().is_some();
        if has(&key) || !(placed.contains(&*row.id) || has_notice()) || !keys.insert(key.clone()) {
            continue;
        }
        let mut draft = with_story(judgement, row, about(row, intent, key, Verdict::Void));
        draft.execution.files_created = vec![notice()];
        if intent == Intent::Void {
            draft.loom.reason = judgement.reason_of_voids(row);
            draft.execution.files_modified = vec![judgement.config.stops_path().into()];
        } else {
            draft.verdict.status = judgement.held_as(row).unwrap_or(Verdict::Hold);
            draft.verdict.rules.extend((intent == Intent::Hold).then(|| label(intent)));
            draft.verdict.human_approval = Some(Approval::Pending);
            draft.loom.reason = Reason::in_words(&story::reasons(judgement, row));
        }
        drafts.push(draft);
    }
    drafts
}

/// A proposal or a stuck joint that is voided gets no notice.
fn of_carried_void(judgement: &Judgement, row: &Row, has: Has<'_>) -> Option<Receipt> {
    let key = key(Intent::Void, row, "");
    if has(&key) || judgement.drafted(&row.id).is_some() {
        return None;
    }
    let mut draft = with_story(judgement, row, about(row, Intent::Void, key, Verdict::Void));
    draft.loom.reason = judgement.ledger.voids_on(&row.id).next()?.reason.clone();
    draft.execution.files_modified = vec![judgement.config.stops_path().into()];
    Some(draft)
}

fn of_escalation(note: &Effect) -> Receipt {
    let mut draft =
        Receipt::draft(Intent::Route, Digest::of(path::name(&note.path)), Verdict::Hold);
    let rule = if note.path.ends_with(LOOP_ENDING) { "frame-loop" } else { "drift" };
    (draft.verdict.rules, draft.verdict.human_approval) =
        (vec![rule.into()], Some(Approval::Pending));
    draft.execution.files_created = vec![note.path.clone()];
    draft
}

/// That a task was held, sealed or voided. Nothing else is written for one, so no plan shows it.
pub fn of_tasks(judgement: &Judgement, has: Has<'_>) -> Vec<Receipt> {
    let sealed = |by| (Intent::Seal, Verdict::Seal, Some(Approval::Approved), by);
    let of_task = |(task, row): (FileId, &Row)| {
        let (intent, status, approval, answer) = match tasks::stage(judgement, task)? {
            Stage::Held => (Intent::Route, Verdict::Hold, Some(Approval::Pending), None),
            Stage::Released(seal) => sealed(Some(seal)),
            Stage::Voided(void) => (Intent::Void, Verdict::Void, None, Some(void)),
            // A seal that was dropped by hand may be answered before any pass has seen it.
            Stage::Completed(reply) | Stage::Declined(reply) => {
                let cited = judgement.parents(reply);
                sealed(tasks::seals(judgement, task).into_iter().find(|it| cited.contains(it)))
            }
            Stage::Invalid | Stage::Withdrawn => return None,
        };
        let key = Some(key(intent, row, answer.map_or("", |id| &judgement[id].name)));
        let mut draft = about(row, intent, key.filter(|key| !has(key))?, status);
        (draft.verdict.rules, draft.verdict.human_approval) = (vec![TASK_RULE.into()], approval);
        draft.loom.files = story::receipt_files(judgement, row);
        draft.loom.reason = match answer {
            Some(answer) => judgement.files.words_of(&[answer]),
            None => Reason::in_words(&story::reasons(judgement, row)),
        };
        Some(draft)
    };
    tasks::drafted(judgement).into_iter().filter_map(of_task).collect()
}
