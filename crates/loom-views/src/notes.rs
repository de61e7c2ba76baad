//! What agents and the Captain have written to each other, and what is attached.

use loom_format::{Code, Role, reach};
use loom_judge::{FileId, Judgement, findings, story};

/// A note is open until a file of the Captain's that has no error cites it.
pub(crate) fn is_open(judgement: &Judgement, note: FileId) -> bool {
    let answers = |id: FileId| {
        judgement[id].author() == Some(Code::CAPTAIN)
            && !judgement.has_error(id)
            && findings::idle_answer(judgement, id).is_none()
    };
    let file = &judgement[note];
    let is_filed = file.is_failsafe_note() && file.folder() == judgement.config.paths.decided();
    file.author() != Some(Code::CAPTAIN)
        && !file.is_unread
        && !is_filed
        && !judgement.is_withdrawn(note)
        && !judgement.children(note).into_iter().any(answers)
}

/// The agents' notes and the Captain's messages about these files, oldest first.
pub fn about(judgement: &Judgement, ids: &[FileId]) -> Vec<FileId> {
    let is_remark = |&id: &FileId| {
        let file = &judgement[id];
        file.role == Role::Note
            || file.role == Role::Message && file.author() == Some(Code::CAPTAIN)
    };
    let leads_on = |id: &FileId| is_remark(id) || judgement[*id].role == Role::Notice;
    let mut found =
        reach(ids.iter().copied(), |id| judgement.children(id).into_iter().filter(leads_on));
    found.retain(|id| is_remark(id) && !judgement.is_withdrawn(*id));
    found.sort_by_key(|&id| judgement.time(&judgement[id]));
    found
}

pub(crate) fn attachments(judgement: &Judgement, ids: &[FileId]) -> Vec<String> {
    story::attachments(judgement, ids)
        .into_iter()
        .map(|id| judgement[id].path.to_string())
        .collect()
}
