//! One decision from start to end, from the files that survive and the receipts of those that do not.

use serde_json::{Value, json};

use super::lookup::{self, Named};
use super::{Loom, receipts};
use crate::store::Root;
use loom_format::artifact::path;
use loom_format::error::{Error, Result};
use loom_format::keystone::receipt::{Receipt, ReceiptFile};
use loom_format::keystone::{Row, Standing};
use loom_judge::weave::task::Stage;
use loom_judge::weave::{State, Target, Weave};

pub struct Replay {
    pub id: String,
    pub agreement: String,
    /// Its row or draft. A joint that was voided and then pruned has neither.
    pub row: Option<Row>,
    /// `SEAL`, `PARTIAL`, `VOID` or `888_HOLD`.
    pub verdict: &'static str,
    /// How it stands, in words.
    pub standing: String,
    /// The sentences that it replaces, by id.
    pub replaces: Vec<(String, String)>,
    /// Each file of the story, and whether it has been pruned.
    pub steps: Vec<(ReceiptFile, bool)>,
    pub signature: Option<&'static str>,
    pub receipts: Vec<Receipt>,
}

fn id_of(root: &Root, weave: &Weave<'_>, text: &str) -> Result<String> {
    // A joint that was voided before it had a row, and then pruned, lives on only in its receipts.
    let named = lookup::find(root, weave, text).or_else(|error| {
        let receipts = receipts::read(root, |line| line.contains(text))?;
        let ids = receipts.iter().filter_map(|it| Some(it.fact("keystone")?.to_owned())).collect();
        lookup::pick_id(text, ids)?.map(Named::Id).ok_or(error)
    });
    let ids = match named? {
        Named::Id(id) => {
            vec![weave.ledger().keystone(&id).map_or(id, |at| weave.ledger()[at].id.clone())]
        }
        Named::File(file) => match weave.subject(Target::File(file)) {
            Target::File(joint)
                if weave.files[joint].codes().len() > 1 || weave.files[joint].task.is_some() =>
            {
                weave.draft(joint).map_or_else(
                    || weave.ids_of_joint(&weave.files[joint].name),
                    |it| vec![it.id.clone()],
                )
            }
            _ => weave.ids_cited_by(file),
        },
    };
    ids.into_iter().next().ok_or_else(|| {
        Error::refused(
            format!("`{text}` has led to no decision"),
            "`loom thread` shows how it stands",
        )
    })
}

pub fn replay(root: Root, text: &str) -> Result<Replay> {
    Loom::read(root.clone()).judge(|weave| of(&root, weave, text))?
}

pub(super) fn of(root: &Root, weave: &Weave<'_>, text: &str) -> Result<Replay> {
    let id = id_of(root, weave, text)?;
    let mut receipts = receipts::read(root, |line| line.contains(&id))?;
    receipts.retain(|receipt| receipt.fact("keystone") == Some(&id));
    let ledger = weave.ledger();
    let joint = weave
        .by_id(&id)
        .and_then(|it| if let Target::File(joint) = it { Some(joint) } else { None });
    let row = ledger
        .get(&id)
        .map(|at| &ledger[at])
        .or(joint.and_then(|it| weave.draft(it)).filter(|it| it.id == id));
    let (verdict, standing) = standing(weave, &id, row, &receipts);
    let sentence = |id: &String| {
        (
            id.clone(),
            ledger.get(id).map(|at| ledger[at].terms.agreement.clone()).unwrap_or_default(),
        )
    };
    let recorded = receipts.iter().find_map(|receipt| receipt.fact("agreement"));
    let signed = row.filter(|row| row.is_sealed).map(|row| row.signature.is_some());
    Ok(Replay {
        agreement: row.map(|row| &*row.terms.agreement).or(recorded).unwrap_or_default().to_owned(),
        verdict,
        standing,
        replaces: row.into_iter().flat_map(|row| &row.terms.superseded).map(sentence).collect(),
        steps: steps(weave, row, &receipts),
        signature: signed.map(|is_signed| {
            match (is_signed, root.config.trust.needs_signatures()) {
                (_, true) => "verified",
                (true, false) => "signed, but not checked: there is no signers file",
                (false, false) => "none: the seal is taken on trust",
            }
        }),
        row: row.cloned(),
        id,
        receipts,
    })
}

fn standing(
    weave: &Weave<'_>,
    id: &str,
    row: Option<&Row>,
    receipts: &[Receipt],
) -> (&'static str, String) {
    let ledger = weave.ledger();
    let place = ledger.get(id);
    let state = weave
        .by_id(id)
        .and_then(|it| if let Target::File(joint) = it { weave.state(joint) } else { None });
    if let Some(revocation) = place.and_then(|place| ledger.revocation(place)) {
        return (
            "VOID",
            format!("revoked by the Captain: {}", revocation.reason.as_deref().unwrap_or_default()),
        );
    }
    if let Some((row, why)) = row.and_then(|row| Some((row, weave.why_with_captain(row)?))) {
        let is_vetoed = weave.holds_on(row).into_iter().any(|hold| weave.is_veto(hold));
        return (if is_vetoed { "VOID" } else { "888_HOLD" }, format!("awaits the Captain: {why}"));
    }
    if let Some(task) = weave.task_with(id)
        && let Some(stage) = weave.stage(task)
    {
        let seals = weave.task_seals(task);
        let verdict = match stage {
            Stage::Voided(_) => "VOID",
            _ if seals.is_empty() => "888_HOLD",
            _ if weave.words_of(&seals).is_some() => "PARTIAL",
            _ => "SEAL",
        };
        return (verdict, format!("a task that {}", stage.in_words()));
    }
    let Some(place) = place else {
        let void = receipts.iter().rfind(|receipt| receipt.kind() == "void");
        return match (state, void) {
            (Some(State::Voided), _) | (_, Some(_)) => (
                "VOID",
                format!(
                    "voided by the Captain: {}",
                    void.and_then(|it| it.fact("reason")).unwrap_or_default()
                ),
            ),
            _ => (
                "888_HOLD",
                "undecided: its joint waits, has an error, has changed or is gone".into(),
            ),
        };
    };
    let row = &ledger[place];
    let by = if row.is_sealed { "sealed by the Captain" } else { "ratified by its parties" };
    let now = match ledger.standing(place) {
        _ if !weave.is_written(place) => "to be recorded by the next pass".to_owned(),
        Standing::Superseded(next) => format!("since superseded by {next}"),
        other => other.as_str().replace('-', " "),
    };
    (if row.conditions.is_some() { "PARTIAL" } else { "SEAL" }, format!("{by}, and {now}"))
}

/// What a receipt recorded of a file comes first, since the file may have been edited since.
fn steps(weave: &Weave<'_>, row: Option<&Row>, receipts: &[Receipt]) -> Vec<(ReceiptFile, bool)> {
    let recorded = receipts.iter().rev().flat_map(Receipt::exhibits);
    let named = row.into_iter().flat_map(|row| &row.consent_refs).map(|name| {
        let from = name.split('-').take(1).map(str::to_owned).collect();
        ReceiptFile { path: name.clone(), role: "consent".into(), from, ..ReceiptFile::default() }
    });
    let mut steps: Vec<(ReceiptFile, bool)> = Vec::new();
    for exhibit in recorded.chain(row.into_iter().flat_map(|row| weave.exhibits(row))).chain(named)
    {
        let name = path::name(&exhibit.path);
        if !steps.iter().any(|(known, _)| path::name(&known.path) == name) {
            let is_pruned = weave.files.named(name).next().is_none();
            steps.push((exhibit, is_pruned));
        }
    }
    const ORDER: [&str; 8] =
        ["task", "proposal", "objection", "consent", "joint", "hold", "veto", "endorsement"];
    steps.sort_by_key(|(step, _)| {
        ORDER.iter().position(|role| *role == step.role).unwrap_or(ORDER.len())
    });
    steps
}

impl Replay {
    /// The rules that its receipts name.
    pub fn rules(&self) -> Vec<&str> {
        let lists = self
            .receipts
            .iter()
            .filter_map(|it| it.value["verdict"]["floors_triggered"].as_array());
        let mut rules: Vec<&str> = lists.flatten().filter_map(Value::as_str).collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    /// What the drift guard last made of it.
    pub fn drift(&self) -> Option<&Value> {
        self.receipts.iter().rev().map(|it| &it.value["loom"]["drift"]).find(|it| it.is_object())
    }

    /// The replay artifact. A part for which loom has no facts is left out.
    pub fn artifact(&self) -> Value {
        let row = self.row.as_ref();
        let step = |(number, (step, is_pruned)): (usize, &(ReceiptFile, bool))| {
            let timestamp = Some(&step.stamped_at).filter(|time| !time.is_empty());
            json!({
                "step": number + 1, "timestamp": timestamp, "reasoning": step.words, "result": step.role,
                "from": step.from, "path": step.path, "frame": step.frame, "withdrawn": step.withdrawn, "pruned": is_pruned,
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
                "constitutional_context": row.map(|row| json!({"mode": row.terms.mode.as_str(), "topic": row.terms.topic, "supersedes": row.terms.superseded, "deferred": row.deferred})),
            },
            "tool_call_chain": self.steps.iter().enumerate().map(step).collect::<Vec<_>>(),
            "file_diffs": hashed.map(|(step, _)| json!({"path": step.path, "after_hash": step.sha256})).collect::<Vec<_>>(),
            "final_decision": {
                "verdict": self.verdict,
                "standing": self.standing,
                "conditions": row.and_then(|row| row.conditions.as_ref()),
                "constitutional_basis": self.rules(),
                "tri_witness": {"human": has_captain.then_some("CAPTAIN"), "ai": row.map(|row| &row.terms.parties), "system": self.receipts.last().map(|it| &it.hash)},
                "required_approvals": Vec::from_iter(is_open.then_some("CAPTAIN")),
            },
            "drift": self.drift(),
            "signature": self.signature,
            "receipts": self.receipts.iter().map(receipts::event).collect::<Vec<_>>(),
        })
    }
}
