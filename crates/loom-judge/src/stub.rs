//! The little that has to be known of a file to index it. The rest can be read when it is needed.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use loom_format::{Artifact, Role, notice_id};
use smallvec::SmallVec;

use crate::task_draft;

/// A hash of what a name has in common with every way to cite it: with or without its extension,
/// and for a notice by its keystone's id.
pub(crate) fn mark(name: &str) -> u64 {
    let hash = |text: &str| FixedState::default().hash_one(text);
    let stem = || &name[..memchr::memchr(b'.', name.as_bytes()).unwrap_or(name.len())];
    notice_id(name).map_or_else(|| hash(stem()), |id| hash(&id))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stub {
    pub role: Role,
    pub is_critical: bool,
    pub is_task: bool,
    /// It is a stop or a withdrawal, or cannot be read and so may be one.
    pub may_stop: bool,
    /// The mark of its own name.
    pub mark: u64,
    /// The marks of what it cites, withdraws or supersedes, and of its id if it is a task.
    pub mentions: SmallVec<[u64; 1]>,
}

impl Stub {
    pub(crate) fn of(file: &Artifact) -> Self {
        let header = &file.header;
        let references = header.cites.iter().chain(&header.withdraws).chain(&header.supersedes);
        let task = task_draft::terms(file).map(|terms| mark(&terms.id()));
        Self {
            role: file.role,
            is_critical: file.is_critical,
            is_task: file.task.is_some(),
            may_stop: file.may_stop()
                || (file.is_unread && matches!(file.role, Role::Message | Role::Ack | Role::Inert)),
            mark: mark(&file.name),
            mentions: references.map(|reference| mark(reference.name())).chain(task).collect(),
        }
    }
}
