//! One decision from start to end, from the files that survive and the receipts of those that do not.

use foldhash::{HashMap, HashSet};
use loom_format::keystone::{Proof, Standing};
use loom_format::measure::Drift;
use loom_format::receipt::{Intent, ReceiptFile};
use loom_format::{KeystoneId, Part, Receipt, Row, Verdict, path, sorted};
use loom_judge::tasks::{self, Stage};
use loom_judge::{Judgement, Reason, State, story};
use serde_json::{Value, json};

pub struct Replay {
    pub id: KeystoneId,
    pub agreement: String,
    /// Its row or draft. A joint that was voided and then pruned has neither.
    pub row: Option<Row>,
    pub verdict: Verdict,
    /// How it stands, in words.
    pub standing: String,
    /// The sentences that it replaces, by id.
    pub replaces: Vec<(KeystoneId, String)>,
    /// Each file of the story, and whether it has been pruned.
    pub steps: Vec<(ReceiptFile, bool)>,
    pub signature: Option<&'static str>,
    pub signed_by: Vec<loom_format::Code>,
    pub receipts: Vec<Receipt>,
}

/// `receipts` are those about the keystone with this id.
pub fn of(judgement: &Judgement, id: KeystoneId, receipts: Vec<Receipt>) -> Replay {
    let ledger = &judgement.ledger;
    let draft = judgement.by_id(&id).and_then(|it| judgement.draft(it.file()?));
    let row = judgement.row_or_draft(&id).or(draft.filter(|it| it.id == id));
    let (verdict, standing) = standing(judgement, &id, row, &receipts);
    let sentence = |id: &KeystoneId| {
        (id.clone(), ledger.row(id).map(|row| row.terms.agreement.clone()).unwrap_or_default())
    };
    let recorded = receipts.iter().find_map(|receipt| receipt.loom.agreement.as_deref());
    Replay {
        agreement: row.map(|row| &*row.terms.agreement).or(recorded).unwrap_or_default().to_owned(),
        verdict,
        standing,
        replaces: row.into_iter().flat_map(|row| &row.terms.superseded).map(sentence).collect(),
        steps: steps(judgement, row, &receipts),
        signature: row.and_then(|row| row.proof.map(|proof| (proof, row.signature.is_some()))).map(
            |it| match it {
                (Proof::Signed, _) => "verified",
                (Proof::Confirmed, _) => "verified: the Captain confirmed it in the charter",
                (Proof::Unsigned, true) => "signed, but not checked: there is no signers file",
                (Proof::Unsigned, false) => "none: the seal is unsigned, and taken on trust",
            },
        ),
        signed_by: row.map(|row| crate::inbox::signed_by(judgement, row)).unwrap_or_default(),
        row: row.cloned(),
        id,
        receipts,
    }
}

fn standing(
    judgement: &Judgement,
    id: &str,
    row: Option<&Row>,
    receipts: &[Receipt],
) -> (Verdict, String) {
    let ledger = &judgement.ledger;
    let place = ledger.get(id);
    let state = judgement.by_id(id).and_then(|it| judgement.state(it.file()?));
    if let Some(revocation) = place.and_then(|place| ledger.revocation(place)) {
        let reason = revocation.reason.as_deref().unwrap_or_default();
        return (Verdict::Void, format!("revoked by the Captain: {reason}"));
    }
    if let Some(row) = row
        && let Some(why) = Reason::in_words(&story::reasons(judgement, row))
    {
        let verdict = judgement.held_as(row).unwrap_or(Verdict::Hold);
        return (verdict, format!("awaits the Captain: {why}"));
    }
    if let Some(task) = judgement.task_with(id)
        && let Some(stage) = tasks::stage(judgement, task)
    {
        let seals = tasks::seals(judgement, task);
        let verdict = match stage {
            Stage::Voided(_) => Verdict::Void,
            _ if seals.is_empty() => Verdict::Hold,
            _ if judgement.files.words_of(&seals).is_some() => Verdict::Partial,
            _ => Verdict::Seal,
        };
        return (verdict, format!("a task that {}", stage.in_words()));
    }
    let Some(place) = place else {
        let void = receipts.iter().rfind(|receipt| receipt.request.intent == Intent::Void);
        if void.is_none() && state != Some(&State::Voided) {
            let standing = "undecided: its joint waits, has an error, has changed or is gone";
            return (Verdict::Hold, standing.into());
        }
        let reason = void.and_then(|it| it.loom.reason.as_deref()).unwrap_or_default();
        return (Verdict::Void, format!("voided by the Captain: {reason}"));
    };
    let row = &ledger[place];
    let by = if row.is_sealed { "sealed by the Captain" } else { "ratified by its parties" };
    let now = match ledger.standing(place) {
        _ if !ledger.is_written(place) => "to be recorded by the next pass".to_owned(),
        Standing::Superseded(next) => format!("since superseded by {next}"),
        other => other.as_str().replace('-', " "),
    };
    let verdict = if row.conditions.is_some() { Verdict::Partial } else { Verdict::Seal };
    (verdict, format!("{by}, and {now}"))
}

/// What a receipt recorded of a file comes first, since the file may have been edited since.
fn steps(
    judgement: &Judgement,
    row: Option<&Row>,
    receipts: &[Receipt],
) -> Vec<(ReceiptFile, bool)> {
    let recorded = receipts.iter().rev().flat_map(|it| it.loom.files.clone());
    let named = row.into_iter().flat_map(|row| &row.consent_refs).map(|name| {
        let from = name.split('-').take(1).map(str::to_owned).collect();
        ReceiptFile { path: name.into(), role: Part::Consent, from, ..ReceiptFile::default() }
    });
    let present =
        Vec::from_iter(row.into_iter().flat_map(|row| story::receipt_files(judgement, row)));
    let now = HashMap::from_iter(present.iter().map(|it| (path::name(&it.path), it)));
    let (mut steps, mut names) = (Vec::new(), HashSet::default());
    for mut file in recorded.chain(present.iter().cloned()).chain(named) {
        if let Some(now) = now.get(path::name(&file.path)) {
            (file.withdrawn, file.standing) = (now.withdrawn, now.standing);
            (file.depth, file.agreement) =
                (file.depth.or(now.depth), file.agreement.or(now.agreement.clone()));
        }
        if file.role != Part::Attachment && names.insert(path::name(&file.path).to_owned()) {
            steps.push(file);
        }
    }
    story::in_order(&mut steps);
    let is_pruned =
        |file: &ReceiptFile| judgement.files.named(path::name(&file.path)).next().is_none();
    steps
        .into_iter()
        .map(|file| (is_pruned(&file), file))
        .map(|(is_pruned, file)| (file, is_pruned))
        .collect()
}

impl Replay {
    /// The rules that its receipts name.
    pub fn rules(&self) -> Vec<&str> {
        sorted(self.receipts.iter().flat_map(|it| &it.verdict.rules).map(String::as_str))
    }

    /// What the drift guard last made of it.
    pub fn drift(&self) -> Option<&Drift> {
        self.receipts.iter().rev().find_map(|it| it.loom.drift.as_ref())
    }

    /// The replay artifact. A part for which loom has no facts is left out.
    pub fn artifact(&self) -> Value {
        let row = self.row.as_ref();
        let step = |(number, (step, is_pruned)): (usize, &(ReceiptFile, bool))| {
            let timestamp = Some(&step.stamped_at).filter(|time| !time.is_empty());
            json!({
                "step": number + 1, "timestamp": timestamp, "reasoning": step.words, "result": step.role,
                "from": step.from, "path": step.path, "frame": step.frame, "withdrawn": step.withdrawn, "pruned": is_pruned,
                "agreement": step.agreement, "standing": step.standing,
            })
        };
        let hashed = self.steps.iter().filter(|(step, _)| step.sha256.is_some());
        let is_open = self.standing.starts_with("awaits");
        let has_captain = self.steps.iter().any(|(step, _)| step.from == ["CAPTAIN"])
            || row.is_some_and(|row| row.is_sealed);
        json!({
            "id": self.id,
            "prompt_input": {
                "original_prompt": self.agreement,
                "constitutional_context": row.map(|row| json!({"mode": row.terms.mode.as_str(), "topic": row.terms.topic, "supersedes": row.terms.superseded, "deferred": row.carried.deferred})),
            },
            "tool_call_chain": self.steps.iter().enumerate().map(step).collect::<Vec<_>>(),
            "file_diffs": hashed.map(|(step, _)| json!({"path": step.path, "after_hash": step.sha256})).collect::<Vec<_>>(),
            "final_decision": {
                "verdict": self.verdict,
                "standing": self.standing,
                "conditions": row.and_then(|row| row.conditions.as_ref()),
                "constitutional_basis": self.rules(),
                "tri_witness": {"human": has_captain.then_some("CAPTAIN"), "ai": row.map(|row| &row.terms.parties), "system": self.receipts.last().map(Receipt::hash)},
                "required_approvals": Vec::from_iter(is_open.then_some("CAPTAIN")),
            },
            "drift": self.drift(),
            "signature": self.signature,
            "signed_by": self.signed_by,
            "receipts": self.receipts.iter().map(event).collect::<Vec<_>>(),
        })
    }
}

/// A receipt as `loom events` prints it.
pub fn event(receipt: &Receipt) -> Value {
    json!({
        "type": receipt.request.intent,
        "id": receipt.loom.keystone,
        "timestamp": receipt.timestamp,
        "hash": receipt.hash(),
        "agreement": receipt.loom.agreement,
        "verdict": receipt.verdict.status,
        "rules": receipt.verdict.rules,
        "reason": receipt.loom.reason,
        "files": receipt.request.files_accessed,
        "path": receipt.execution.files_created.first(),
        "adopted": receipt.loom.adopted,
    })
}
