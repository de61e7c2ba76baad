//! The threads of a root, and which of them nothing needs any more.

use chrono::TimeDelta;
use foldhash::HashSet;
use loom_format::{Role, Time, reach};
use loom_judge::code::claims;
use loom_judge::{FileId, Judgement, State, proposal, story};

use crate::open;

/// All the files that are linked to any of these, with their attachments, thread by thread.
pub fn threads(
    judgement: &Judgement,
    starts: impl IntoIterator<Item = FileId>,
) -> Vec<Vec<FileId>> {
    let (mut seen, mut threads) = (HashSet::default(), Vec::new());
    for start in starts {
        if !seen.contains(&start) {
            let near = |id| {
                let attached = story::attachments(judgement, &[id]);
                judgement.parents(id).into_iter().chain(judgement.children(id)).chain(attached)
            };
            let thread = reach([start], near);
            seen.extend(thread.iter().copied());
            threads.push(thread);
        }
    }
    threads
}

/// Whether anyone still owes a word in a thread, or the Captain may yet be asked.
pub fn is_open(judgement: &Judgement, thread: &[FileId]) -> bool {
    let tips = open::tips(judgement, thread.iter().copied());
    tips.iter().any(|it| it.state != open::TipState::Invalid)
        || !proposal::open_among(judgement, thread.iter().copied()).is_empty()
}

/// Whether a file outlasts its thread: the Captain's answers and loom's notices do.
pub fn stays(judgement: &Judgement, id: FileId) -> bool {
    judgement[id].is_answer() || judgement[id].role == Role::Notice
}

/// Whether a thread is over, and no keystone or stop needs a file of it.
pub fn is_settled(judgement: &Judgement, thread: &[FileId]) -> bool {
    let ledger = &judgement.ledger;
    let rows = Vec::from_iter(thread.iter().flat_map(|&id| judgement.rows_of(id)));
    let is_needed = |&id: &FileId| {
        let file = &judgement[id];
        let is_released = || rows.iter().any(|&at| ledger[at].released.contains(&file.name));
        // What stays must not be left citing a file of which the ledger knows nothing.
        let is_known =
            |it: &FileId| stays(judgement, *it) || judgement.rows_of(*it).next().is_some();
        match file.role {
            _ if file.is_unread || file.task.is_some() || judgement.has_error(id) => true,
            _ if stays(judgement, id) => !judgement.parents(id).iter().all(is_known),
            Role::Joint => judgement.state(id).is_some_and(|it| *it != State::Withdrawn),
            Role::Hold | Role::Void => !judgement.is_withdrawn(id) && !is_released(),
            Role::Signal | Role::Claim | Role::Inert | Role::Adopted => true,
            _ => false,
        }
    };
    let needs_files = |&at: &loom_format::RowId| {
        let attached = || story::attachments(judgement, &story::grounds(judgement, &ledger[at]));
        judgement.is_under_review(at) || (ledger.is_in_force(at) && !attached().is_empty())
    };
    !thread.iter().any(is_needed) && !rows.iter().any(needs_files) && !is_open(judgement, thread)
}

/// The files of each claim that has been over for a week, the last first. One that won a race and those
/// that lost it go together, since without the winner they would hold.
pub fn spent_claims(judgement: &Judgement, now: Time) -> Vec<Vec<FileId>> {
    let claims = claims::all(judgement.files, judgement.config, now);
    let winner = |at: usize| claims[at].lost_to.unwrap_or(at);
    let files = |at: usize| claims[at].files.iter().rev().filter_map(|it| judgement.files.at(it));
    let is_cited =
        |id: FileId| judgement.children(id).iter().any(|&it| judgement[it].role != Role::Claim);
    let is_kept = |&at: &usize| {
        claims[at].state <= claims::State::Blocked
            || now - claims[at].until < TimeDelta::weeks(1)
            || files(at).any(is_cited)
    };
    let kept = HashSet::from_iter((0..claims.len()).filter(is_kept).map(winner));
    (0..claims.len())
        .rev()
        .filter(|&at| !kept.contains(&winner(at)))
        .map(|at| files(at).collect())
        .collect()
}

/// The threads that are settled. A file that is in no thread and says nothing is left alone.
pub fn settled(judgement: &Judgement) -> Vec<Vec<FileId>> {
    let starts = judgement
        .files
        .all()
        .filter(|&id| judgement[id].role != Role::Attachment && !stays(judgement, id));
    let mut threads = threads(judgement, starts);
    threads.retain(|it| is_settled(judgement, it));
    threads
}
