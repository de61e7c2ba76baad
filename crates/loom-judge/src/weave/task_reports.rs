//! How a task shows: to the Captain, to its two agents, and in the receipts.

use super::news::News;
use super::open::{Tip, TipState};
use super::task::Stage;
use super::{FileId, Weave};
use loom_format::artifact::{Code, Role};
use loom_format::keystone::Row;
use loom_format::keystone::receipt::{Kind, ReceiptDraft, ReceiptFile};
use loom_format::text::sha256;

/// Among the rules of a receipt, it says that the receipt is a task's.
pub const TASK_RULE: &str = "task";

impl Weave<'_> {
    /// Why a task awaits the Captain, if it does.
    pub(super) fn why_task_is_held(&self, id: FileId) -> Option<String> {
        self.reasons_for_task(id).map(|reasons| reasons.join("; "))
    }

    pub fn reasons_for_task(&self, id: FileId) -> Option<Vec<String>> {
        let task = self.files[id].task.as_ref().filter(|_| self.stage(id) == Some(Stage::Held))?;
        let (skill, to) = (task.skill.as_str(), task.to?);
        let own = match self.is_undelivered(id) {
            true => format!("it is a task ({skill}), and {to} is not told until you seal it"),
            false => format!("it is a task ({skill}) that was sealed, so {to} may have begun"),
        };
        let holds = self.task_holds(id).into_iter().map(|hold| self.brake_reason(hold));
        Some([own].into_iter().chain(holds).collect())
    }

    /// Who owes the next word on a task. Only a recipient who may have begun is told of a void.
    pub(super) fn task_tip(&self, id: FileId) -> Option<Tip> {
        let file = &self.files[id];
        let task = file.task.as_ref()?;
        let (state, awaiting, reason) = match self.stage(id)? {
            Stage::Invalid => (TipState::Invalid, task.from, None),
            Stage::Held => (TipState::AwaitingCaptain, Code::CAPTAIN, None),
            Stage::Released(seal) => (TipState::AwaitingReply, task.to?, Some(self.go_ahead(seal))),
            Stage::Voided(void) if !self.is_undelivered(id) => {
                let is_noted = |&it: &FileId| self.files[it].author() == task.to;
                if self.children(void).iter().any(is_noted) {
                    return None;
                }
                (TipState::Voided, task.to?, self.words_of(&[void]))
            }
            _ => return None,
        };
        Some(Tip {
            path: file.path.clone(),
            state,
            awaiting: vec![awaiting],
            since: file.time(self.config().zone),
            agreement: self.task_draft(id).map(|row| row.terms.agreement.clone()),
            reason,
        })
    }

    /// Whether a file is the last word on a task, to which nobody owes an answer.
    pub fn closes_task(&self, id: FileId) -> bool {
        let closes = |task| matches!(self.stage(task), Some(Stage::Completed(it) | Stage::Declined(it)) if it == id);
        self.files[id].header.cites.len() > 1 && self.parents(id).into_iter().any(closes)
    }

    fn go_ahead(&self, seal: FileId) -> String {
        let conditions = self.words_of(&[seal]).map(|it| format!(" Conditions: {it}"));
        format!("The Captain sealed this task.{}", conditions.unwrap_or_default())
    }

    /// What the recipient of a released task is told.
    pub(super) fn task_orders(&self, id: FileId) -> Option<String> {
        let Stage::Released(seal) = self.stage(id)? else { return None };
        let (file, seal_name) = (&self.files[id], &self.files[seal].name);
        Some(format!(
            "{}\n\n{}\nReply with `loom send --reply-to {}`, or with a file that cites both that and {seal_name}.",
            file.task.as_ref()?.body,
            self.go_ahead(seal),
            file.name,
        ))
    }

    /// The Captain's verdict on a task, as news from the seal or the void itself.
    pub(super) fn news_of_task(&self, id: FileId) -> Option<News> {
        let (kind, label, answer) = match self.stage(id)? {
            Stage::Released(seal) => ("seal", "Conditions", seal),
            Stage::Voided(void) => ("void", "Reason", void),
            _ => return None,
        };
        let words = self.words_of(&[answer]).map(|it| format!("\n{label}: {it}"));
        let row = self.task_draft(id)?;
        Some(News {
            kind,
            path: self.files[answer].path.clone(),
            from: vec![Code::CAPTAIN],
            id: Some(row.id.clone()),
            text: Some(row.terms.agreement.clone() + &words.unwrap_or_default()),
        })
    }

    /// Why the Captain's answer to a task is idle, now that no task has its id. A pruned task is
    /// no fault, and neither is a void.
    pub(super) fn why_task_seal_is_stale(&self, answer: FileId, name: &str) -> Option<String> {
        let is_there = self.files.named(name).any(|id| !self.files[id].is_unread);
        (is_there && self.files[answer].role == Role::Seal)
            .then(|| format!("the task {name} has been edited since"))
    }

    pub(super) fn task_exhibits(&self, task: FileId, row: &Row) -> Vec<ReceiptFile> {
        let verdict = self.verdict(row);
        let verdicts = [self.task_holds(task), verdict.seals, verdict.voids].concat();
        let own = ReceiptFile { role: "task".into(), ..self.exhibit(task) };
        [own].into_iter().chain(verdicts.into_iter().map(|id| self.exhibit(id))).collect()
    }

    /// For each task, the deeds that have no receipt: that it was held, sealed or voided.
    pub fn task_deeds(&self, has_receipt: &dyn Fn(&str) -> bool) -> Vec<ReceiptDraft> {
        let mut deeds = Vec::new();
        for (task, row) in self.drafted_tasks() {
            let mut record = |kind: Kind, status, approval, answer: Option<FileId>| {
                let by = answer.map_or("", |id| &self.files[id].name);
                let key = sha256(format!("{} {} {by}", kind.as_str(), row.id).as_bytes());
                if has_receipt(&key) {
                    return;
                }
                deeds.push(ReceiptDraft {
                    approval,
                    keystone: Some(row.id.clone()),
                    agreement: Some(row.terms.agreement.clone()),
                    reason: answer
                        .map_or_else(|| self.why_task_is_held(task), |it| self.words_of(&[it])),
                    rules: vec![TASK_RULE.to_owned()],
                    exhibits: self.task_exhibits(task, row),
                    ..ReceiptDraft::new(kind, key, status)
                });
            };
            match self.stage(task) {
                Some(Stage::Held) => record(Kind::Route, "888_HOLD", Some("PENDING"), None),
                Some(Stage::Released(seal)) => {
                    record(Kind::Seal, "SEAL", Some("APPROVED"), Some(seal))
                }
                Some(Stage::Voided(void)) => record(Kind::Void, "VOID", None, Some(void)),
                // A seal that was dropped by hand may be answered before any pass has seen it.
                Some(Stage::Completed(reply) | Stage::Declined(reply)) => {
                    let cited = self.parents(reply);
                    let seal = self.task_seals(task).into_iter().find(|it| cited.contains(it));
                    record(Kind::Seal, "SEAL", Some("APPROVED"), seal);
                }
                _ => {}
            }
        }
        deeds
    }
}
