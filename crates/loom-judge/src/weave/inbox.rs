//! What awaits the Captain.

use foldhash::HashSet;
use serde::Serialize;

use super::judge::State;
use super::{FileId, Weave};
use loom_format::artifact::frame::Frame;
use loom_format::artifact::time::{self, Time};
use loom_format::artifact::{Code, Role, notice_id};
use loom_format::keystone::{Row, notice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It needs a seal or a void.
    Decision,
    Note,
    /// It will need one once it is rid of an error, or has done waiting.
    Stuck,
}

#[derive(Debug, Serialize)]
pub struct Replaced {
    pub id: String,
    pub agreement: Option<String>,
    pub conditions: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub id: Option<String>,
    /// The notice, the task, the note, or the stuck joint.
    pub path: String,
    pub source_ref: Option<String>,
    pub agreement: Option<String>,
    pub reason: String,
    pub kind: Kind,
    pub waiting: Vec<Code>,
    #[serde(serialize_with = "time::serialize")]
    pub since: Time,
    pub replaces: Vec<Replaced>,
    /// What a note or a task says.
    pub text: Option<String>,
    pub attachments: Vec<String>,
    /// The open notes about it.
    pub notes: Vec<String>,
    /// `VOID` or `888_HOLD`, if an agent has stopped it.
    pub verdict: Option<&'static str>,
    pub endorsed_by: Vec<Code>,
    pub frame: Frame,
    /// What the drift guard found, if it holds this.
    pub drift: Option<String>,
}

impl Weave<'_> {
    /// What an auditor has voided, then other decisions, then notes, then stuck joints; each oldest first.
    pub fn inbox(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for row in self.under_review().into_iter().map(|place| &self.ledger[place]) {
            items.push(self.decision(row, self.why_with_captain(row).unwrap_or_default()));
        }
        let noticed = self.agenda.notices.iter().copied().filter(|&id| self.is_stuck_notice(id));
        let noticed: HashSet<FileId> = noticed.flat_map(|id| self.parents(id)).collect();
        for joint in self.judged().into_iter().filter(|&joint| !self.is_ratified(joint)) {
            let outcome = &self.outcomes[&joint];
            match (&outcome.state, &outcome.draft) {
                (State::Pending(reasons), Some(draft)) if self.derived[&draft.id] == joint => {
                    items.push(self.decision(draft, reasons.join("; ")));
                }
                (State::Invalid | State::Waiting(_), _)
                    if (outcome.changes_direction || noticed.contains(&joint))
                        && !self.was_voided(joint) =>
                {
                    let findings = self.findings_of(joint);
                    let cause = findings.iter().min_by_key(|finding| finding.severity);
                    let cause =
                        cause.map(|it| format!("stuck on {}: {}", it.rule.name(), it.message));
                    items.push(self.plain_item(
                        joint,
                        Kind::Stuck,
                        cause.unwrap_or("stuck: it waits".into()),
                    ));
                }
                _ => {}
            }
        }
        for (id, draft) in self.drafted_tasks() {
            if let (Some(task), Some(reason)) = (&self.files[id].task, self.why_task_is_held(id)) {
                items.push(Item {
                    path: draft.source_ref.clone(),
                    waiting: vec![task.from],
                    text: Some(task.body.clone()),
                    ..self.decision(draft, reason)
                });
            }
        }
        for note in self.files.in_role(Role::Note).filter(|&id| self.is_open_note(id)) {
            let file = &self.files[note];
            let reason =
                format!("a note from {} on {}", Code::join(file.codes(), ", "), file.topic());
            items.push(self.plain_item(note, Kind::Note, reason));
        }
        items.sort_by_cached_key(|it| {
            (it.verdict != Some("VOID"), it.kind, it.since, it.path.clone())
        });
        items
    }

    /// Why a row or a draft awaits the Captain, if it does.
    pub fn why_with_captain(&self, row: &Row) -> Option<String> {
        if let Some(task) = self.task_with(&row.id) {
            return self.why_task_is_held(task);
        }
        let Some(place) = self.ledger.get(&row.id) else {
            let State::Pending(reasons) = self.state(*self.derived.get(&row.id)?)? else {
                return None;
            };
            return Some(reasons.join("; "));
        };
        let holds: Vec<String> =
            self.holds_on_row(place).into_iter().map(|id| self.brake_reason(id)).collect();
        self.is_under_review(place).then(|| match (self.ledger.is_contested(place), holds.is_empty()) {
            (true, _) => "its parties ratified it, but it would supersede a sealed keystone; it has no effect yet".into(),
            (false, true) => "its parties ratified it after it was sent to the Captain; it stands unless voided".into(),
            (false, false) => format!("{}; it is in force, and stands unless voided", holds.join("; ")),
        })
    }

    /// Whether the Captain voided what this joint says, before it got stuck.
    fn was_voided(&self, joint: FileId) -> bool {
        let file = &self.files[joint];
        self.files.mentioning(&file.name).iter().map(|&id| &self.files[id]).any(|notice| {
            notice.agreement() == file.agreement()
                && notice_id(&notice.name).is_some_and(|id| self.has_void(&id, &file.name))
        })
    }

    /// A note is open until a file of the Captain's that has no error cites it.
    pub(super) fn is_open_note(&self, note: FileId) -> bool {
        let answers = |id: FileId| {
            self.files[id].author() == Some(Code::CAPTAIN)
                && !self.has_error(id)
                && self.answer_violation(id).is_none()
        };
        let file = &self.files[note];
        let is_filed = file.is_failsafe_note() && file.folder() == self.config().paths.decided();
        file.author() != Some(Code::CAPTAIN)
            && !file.is_unread
            && !is_filed
            && !self.is_withdrawn(note)
            && !self.children(note).into_iter().any(answers)
    }

    fn decision(&self, row: &Row, reason: String) -> Item {
        let replaced = |id: &String| {
            let old = self.ledger.get(id).map(|place| &self.ledger[place]);
            let agreement = old.map(|old| old.terms.agreement.clone());
            Replaced {
                id: id.clone(),
                agreement,
                conditions: old.and_then(|old| old.conditions.clone()),
            }
        };
        let (papers, is_task) = (self.papers(row), self.task_with(&row.id).is_some());
        let endorsements = if is_task { Vec::new() } else { self.endorsements(&papers) };
        let notes = self.remarks(&papers).into_iter().filter(|&id| self.is_open_note(id));
        Item {
            id: Some(row.id.clone()),
            path: format!("{}/{}", self.config().paths.inbox, notice::name(&row.terms)),
            source_ref: Some(row.source_ref.clone()),
            agreement: Some(row.terms.agreement.clone()),
            reason,
            kind: Kind::Decision,
            waiting: row.terms.codes(),
            since: row.time(self.config().zone).unwrap_or_default(),
            replaces: row.terms.superseded.iter().map(replaced).collect(),
            text: None,
            attachments: self.attachments(&papers),
            notes: notes.map(|id| self.files[id].path.clone()).collect(),
            verdict: self.holds_on(row).into_iter().map(|id| self.hold_label(id)).max(),
            endorsed_by: endorsements.iter().filter_map(|&id| self.files[id].author()).collect(),
            frame: self.frame_of_row(row),
            drift: self.drift_account(row),
        }
    }

    fn plain_item(&self, id: FileId, kind: Kind, reason: String) -> Item {
        let file = &self.files[id];
        Item {
            id: None,
            path: file.path.clone(),
            source_ref: Some(file.path.clone()),
            agreement: file.agreement().map(str::to_owned),
            reason,
            kind,
            waiting: file.codes().to_vec(),
            since: file.time(self.config().zone),
            replaces: Vec::new(),
            text: file.header.words.clone().filter(|_| kind == Kind::Note),
            attachments: self.attachments(&[id]),
            notes: Vec::new(),
            verdict: None,
            endorsed_by: Vec::new(),
            frame: file.header.frame.as_deref().cloned().unwrap_or_default(),
            drift: None,
        }
    }
}
