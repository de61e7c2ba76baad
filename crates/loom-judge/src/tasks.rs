//! Tasks: what one agent asks of another, held until the Captain seals its text.

use loom_format::artifact::task::{Skill, Task};
use loom_format::{Code, Role, Row};

use crate::files::FileId;
use crate::judgement::Judgement;
use crate::stages::answers::{overruling, releases};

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

/// Every task on the agenda that can be answered, with its draft, in order of path.
pub fn drafted<'a>(judgement: &'a Judgement<'_>) -> Vec<(FileId, &'a Row)> {
    let tasks = judgement.agenda.iter().copied().filter(|&id| judgement.files.is_task(id));
    let drafted = |id| Some((id, judgement.task_draft(id)?));
    let tasks = judgement.files.sorted(tasks).into_iter().filter_map(drafted);
    tasks.filter(|(id, draft)| judgement.task_with(&draft.id) == Some(*id)).collect()
}

/// The seals that count for a task's present text.
pub fn seals(judgement: &Judgement, task: FileId) -> Vec<FileId> {
    judgement.task_draft(task).map(|row| judgement.answers_on(row).seals).unwrap_or_default()
}

/// How a task stands. `None` if the file is no task.
pub fn stage(judgement: &Judgement, id: FileId) -> Option<Stage> {
    let task = judgement[id].task.as_ref()?;
    let answers = judgement.task_draft(id).map(|row| judgement.answers_on(row)).unwrap_or_default();
    Some(if let Some(&void) = answers.voids.first() {
        Stage::Voided(void)
    } else if judgement.is_withdrawn(id) {
        Stage::Withdrawn
    } else if task.to.is_none() || judgement.has_error(id) {
        Stage::Invalid
    } else if let Some(reply) = closing_reply(judgement, id, task, &answers.seals) {
        let is_refusal = judgement[reply].role == Role::Objection;
        if is_refusal { Stage::Declined(reply) } else { Stage::Completed(reply) }
    } else {
        release(judgement, id, &answers.seals).map_or(Stage::Held, Stage::Released)
    })
}

/// The seal that gets past every hold. None does while a void cannot be read.
fn release(judgement: &Judgement, task: FileId, seals: &[FileId]) -> Option<FileId> {
    let holds = judgement.task_draft(task).map(|it| judgement.holds_on(it)).unwrap_or_default();
    let is_past_all = |&seal: &FileId| holds.iter().all(|&hold| releases(judgement, seal, hold));
    let seal = overruling(judgement, seals, &holds).into_iter().find(is_past_all);
    seal.filter(|_| judgement.answers.unread.is_none())
}

/// No clock decides an effect, so a reply shows that it came after a seal by citing it.
fn closing_reply(
    judgement: &Judgement,
    id: FileId,
    task: &Task,
    seals: &[FileId],
) -> Option<FileId> {
    let closes = |&reply: &FileId| {
        let file = &judgement[reply];
        let is_answer = match file.role {
            Role::Message | Role::Objection => true,
            // A bare ACK accepts a handoff, but is not the result of a dispatch.
            Role::Ack => task.skill == Skill::Handoff || file.body_hash.is_some(),
            _ => false,
        };
        is_answer
            && file.author() == task.to
            && (file.header.to.is_empty() || file.header.to.contains(&task.from))
            && judgement.parents(reply).iter().any(|it| seals.contains(it))
            && !judgement.has_error(reply)
            && !judgement.is_withdrawn(reply)
            && !judgement.is_bare_withdrawal(reply)
    };
    let replies = judgement.children(id).into_iter().filter(closes);
    replies.min_by_key(|&reply| judgement.time(&judgement[reply]))
}

/// Whether a file is the last word on a task, to which nobody owes an answer.
pub fn is_closed_by(judgement: &Judgement, id: FileId) -> bool {
    let endings = [Some(Stage::Completed(id)), Some(Stage::Declined(id))];
    judgement[id].header.cites.len() > 1
        && judgement.parents(id).into_iter().any(|task| endings.contains(&stage(judgement, task)))
}

/// Whether a file is a task that has had no seal, or withdraws one. It is then for nobody.
pub fn is_undelivered(judgement: &Judgement, id: FileId) -> bool {
    let is_unsealed = |it: FileId| judgement[it].task.is_some() && seals(judgement, it).is_empty();
    let withdraws = !judgement[id].header.withdraws.is_empty();
    is_unsealed(id) || (withdraws && judgement.parents(id).into_iter().any(is_unsealed))
}

/// A task is its author's to see, and once it has been sealed its recipient's too.
pub fn may_see(judgement: &Judgement, agent: Code, id: FileId) -> bool {
    judgement[id].task.as_ref().is_some_and(|task| {
        task.from == agent || (task.to == Some(agent) && !is_undelivered(judgement, id))
    })
}
