//! Tasks: what one agent asks of another, held until the Captain seals its text.
//!
//! A task is no agreement, so it never gets a row. It has only a draft, which gives the Captain an
//! id to answer and a digest to sign in the same way as for a joint.

use foldhash::HashMap;

use super::{FileId, Weave};
use loom_format::artifact::task::{Skill, Task};
use loom_format::artifact::{Artifact, Code, Mode, Role};
use loom_format::keystone::{Provenance, Row, Terms};
use loom_format::text::{clip, tidy};

const MOST_SUMMARY_CHARS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Its file has an error.
    Invalid,
    Held,
    /// By this seal.
    Released(FileId),
    /// By this void.
    Voided(FileId),
    Withdrawn,
    /// By this reply of its recipient's.
    Completed(FileId),
    /// By this objection of its recipient's.
    Declined(FileId),
}

impl Stage {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Invalid | Self::Held | Self::Released(_))
    }

    /// How it ends the sentence "The task …".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Invalid => "has an error",
            Self::Held => "awaits the Captain's seal",
            Self::Released(_) => "is sealed, and awaits its recipient's reply",
            Self::Voided(_) => "was voided by the Captain",
            Self::Withdrawn => "was withdrawn by its author",
            Self::Completed(_) => "was completed by its recipient",
            Self::Declined(_) => "was declined by its recipient",
        }
    }
}

#[derive(Default)]
pub(super) struct Drafts {
    rows: HashMap<FileId, Row>,
    by_id: HashMap<String, FileId>,
}

impl Weave<'_> {
    fn task_drafts(&self) -> &Drafts {
        self.memo.tasks.get_or_init(|| {
            let (mut drafts, mut tasks) = (Drafts::default(), self.files.tasks().collect());
            self.files.sort(&mut tasks);
            for id in tasks {
                let file = &self.files[id];
                if let Some(row) = file.task.as_ref().and_then(|it| self.draft_task(file, it)) {
                    drafts.by_id.entry(row.id.clone()).or_insert(id);
                    drafts.rows.insert(id, row);
                }
            }
            drafts
        })
    }

    /// The topic carries the hash of the file into the digest, so any edit makes a new id.
    fn draft_task(&self, file: &Artifact, task: &Task) -> Option<Row> {
        let (from, to, body) = (task.from, task.to?, tidy(&task.body));
        let summary = clip(&body, MOST_SUMMARY_CHARS);
        let mut parties = [from, to].map(|code| format!("{code}-000")).to_vec();
        parties.sort();
        let terms = Terms {
            name: file.name.clone(),
            parties,
            agreement: tidy(&match task.skill {
                Skill::Dispatch => format!("{from} asks {to}: {summary}"),
                Skill::Handoff => format!("{from} hands off to {to}: {summary}"),
            }),
            mode: Mode::DirectionChange,
            topic: format!("task {}", task.sha256),
            superseded: Vec::new(),
        };
        let provenance = Provenance {
            stamped_at: file.time(self.config().zone),
            source_ref: file.path.clone(),
            source_sha256: task.sha256.clone(),
            consent_refs: Vec::new(),
            follows: Vec::new(),
            deferred: Vec::new(),
            tools: Vec::new(),
            revises: None,
            is_critical: false,
        };
        Some(Row::new(&terms, &provenance))
    }

    pub fn task_draft(&self, task: FileId) -> Option<&Row> {
        self.files[task].task.as_ref()?;
        self.task_drafts().rows.get(&task)
    }

    /// The task whose present text has this id.
    pub fn task_with(&self, id: &str) -> Option<FileId> {
        self.task_drafts().by_id.get(id).copied()
    }

    /// Every task that can be answered, with its draft, in order of path.
    pub fn drafted_tasks(&self) -> Vec<(FileId, &Row)> {
        let drafts = self.task_drafts();
        let mut tasks = drafts.by_id.values().copied().collect();
        self.files.sort(&mut tasks);
        tasks.into_iter().map(|id| (id, &drafts.rows[&id])).collect()
    }

    /// The seals that count for a task's present text.
    pub fn task_seals(&self, task: FileId) -> Vec<FileId> {
        self.task_draft(task).map(|row| self.verdict(row).seals).unwrap_or_default()
    }

    /// The agents' holds and voids that cite a task.
    pub(super) fn task_holds(&self, task: FileId) -> Vec<FileId> {
        let mut holds = self.children(task);
        holds.retain(|&id| self.is_hold(id) && !self.is_withdrawn(id));
        holds
    }

    /// How a task stands. `None` if the file is no task.
    pub fn stage(&self, id: FileId) -> Option<Stage> {
        let task = self.files[id].task.as_ref()?;
        let verdict = self.task_draft(id).map(|row| self.verdict(row)).unwrap_or_default();
        Some(if let Some(&void) = verdict.voids.first() {
            Stage::Voided(void)
        } else if self.is_withdrawn(id) {
            Stage::Withdrawn
        } else if task.to.is_none() || self.has_error(id) {
            Stage::Invalid
        } else if let Some(reply) = self.closing_reply(id, task, &verdict.seals) {
            let is_refusal = self.files[reply].role == Role::Objection;
            if is_refusal { Stage::Declined(reply) } else { Stage::Completed(reply) }
        } else {
            self.release(id, &verdict.seals).map_or(Stage::Held, Stage::Released)
        })
    }

    /// The seal that gets past every hold. None does while a void cannot be read.
    fn release(&self, task: FileId, seals: &[FileId]) -> Option<FileId> {
        let holds = self.task_holds(task);
        let is_past_all = |&seal: &FileId| holds.iter().all(|&hold| self.releases(seal, hold));
        let seal = self.overruling(seals, &holds).into_iter().find(is_past_all);
        seal.filter(|_| self.answers.unread.is_none())
    }

    /// No clock decides an effect, so a reply shows that it came after a seal by citing it.
    fn closing_reply(&self, id: FileId, task: &Task, seals: &[FileId]) -> Option<FileId> {
        let closes = |&reply: &FileId| {
            let file = &self.files[reply];
            let is_answer = match file.role {
                Role::Message | Role::Objection => true,
                // A bare ACK accepts a handoff, but is not the result of a dispatch.
                Role::Ack => task.skill == Skill::Handoff || file.body_hash.is_some(),
                _ => false,
            };
            is_answer
                && file.author() == task.to
                && (file.header.to.is_empty() || file.header.to.contains(&task.from))
                && self.parents(reply).iter().any(|it| seals.contains(it))
                && !self.has_error(reply)
                && !self.is_withdrawn(reply)
                && !self.is_bare_withdrawal(reply)
        };
        let replies = self.children(id).into_iter().filter(closes);
        replies.min_by_key(|&reply| self.files[reply].time(self.config().zone))
    }

    /// Whether a file is a task that has had no seal, or withdraws one. It is then for nobody.
    pub(super) fn is_undelivered(&self, id: FileId) -> bool {
        let is_unsealed =
            |it: FileId| self.files[it].task.is_some() && self.task_seals(it).is_empty();
        is_unsealed(id)
            || (!self.files[id].header.withdraws.is_empty()
                && self.parents(id).into_iter().any(is_unsealed))
    }

    /// A task is its author's to see, and once it has been sealed its recipient's too.
    pub fn may_see_task(&self, agent: Code, id: FileId) -> bool {
        self.files[id].task.as_ref().is_some_and(|task| {
            task.from == agent || (task.to == Some(agent) && !self.is_undelivered(id))
        })
    }
}
