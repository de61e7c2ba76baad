//! What a command tells an agent about the file that it has written.

use loom_format::{Code, KeystoneId, Result, Role, Verdict};
use loom_judge::proposal::{self, Course};
use loom_judge::{FileId, Judgement, Reason, State, findings, round, story};
use loom_views::open::{self, TipState};
use serde::Serialize;

use crate::code::coverage::Coverage;
use crate::session::WriteSession;

/// A keystone that a proposal or joint would replace.
#[derive(Debug, Serialize)]
pub struct Superseded {
    pub id: KeystoneId,
    pub agreement: String,
    pub sealed: bool,
}

impl Superseded {
    pub(crate) fn of(row: &loom_format::Row) -> Self {
        Self { id: row.id.clone(), agreement: row.terms.agreement.clone(), sealed: row.is_sealed }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    #[default]
    Closed,
    Ratified,
    Waiting,
    AwaitingReport,
    #[serde(untagged)]
    Open(TipState),
}

/// What a command wrote, and how the exchange stands now.
#[derive(Debug, Default, Serialize)]
pub struct Posted {
    pub path: String,
    pub attachments: Vec<String>,
    /// The joint that this completed, or is.
    pub joint: Option<String>,
    pub id: Option<KeystoneId>,
    pub state: Progress,
    pub awaiting: Vec<Code>,
    pub agreement: Option<String>,
    /// Why a joint is with the Captain, or waits.
    pub reason: Option<String>,
    pub supersedes: Vec<Superseded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The same had been written before, and nothing new is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
    /// How much of the code a proposal would bind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covers: Option<Coverage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl WriteSession {
    /// How things stand with an earlier file that a command would only repeat.
    pub(super) fn repeated(&mut self, id: FileId) -> Result<Posted> {
        let (path, joint, attachments) = self.ask(|judgement| {
            let path = |id: FileId| judgement[id].path.to_string();
            let proposed =
                round::proposal(judgement, id).filter(|&it| proposal::is_one(judgement, it));
            let joint = match proposed.map(|it| proposal::course(judgement, it)) {
                Some(Course::Stamped(joint)) => Some(joint),
                Some(Course::Agreed(place)) => judgement.source_of(&judgement.ledger[place]),
                _ => Some(id).filter(|&it| judgement[it].role == Role::Joint),
            };
            let attached = story::attachments(judgement, &[id]).into_iter().map(path).collect();
            Ok((path(id), joint.map(path), attached))
        })?;
        Ok(Posted { repeated: true, attachments, ..self.posted(path, joint)? })
    }

    /// How things stand after `path` was written, and perhaps a joint with it.
    pub(crate) fn posted(&mut self, path: String, joint: Option<String>) -> Result<Posted> {
        let put_off = self.loom.put_off;
        let judgement = &self.judge()?;
        let mut posted = Posted::default();
        let Some(id) = judgement.files.at(joint.as_ref().unwrap_or(&path)) else {
            return Ok(Posted { path, ..posted });
        };
        let file = &judgement[id];
        posted.agreement = file.agreement().map(str::to_owned);
        if let Some((state, awaiting)) = still_open(judgement, id) {
            (posted.state, posted.awaiting) = (Progress::Open(state), awaiting);
        }
        let superseded = if file.role == Role::Joint || judgement.rows_of(id).next().is_some() {
            describe_joint(judgement, id, &mut posted)
        } else {
            file.header.supersedes.iter().map(|it| it.text.as_str().into()).collect()
        };
        let is_written = judgement.rows_of(id).any(|place| judgement.ledger.is_written(place));
        if let Some(sign) = put_off.filter(|_| posted.state == Progress::Ratified && !is_written) {
            (posted.state, posted.reason) =
                (Progress::Waiting, Some(crate::pass::git_is_at_work(sign).message));
        }
        posted.supersedes = superseded
            .iter()
            .filter_map(|id| judgement.ledger.row(id))
            .map(Superseded::of)
            .collect();
        Ok(Posted { path, joint, ..posted })
    }
}

/// Who owes the next word after a file. After a consent, that is owed on the proposal or an objection.
fn still_open(judgement: &Judgement<'_>, id: FileId) -> Option<(TipState, Vec<Code>)> {
    let tip = |ids: Vec<FileId>| open::tips(judgement, ids).pop().map(|it| (it.state, it.awaiting));
    tip(vec![id]).or_else(|| {
        let (proposal, round) =
            proposal::open_among(judgement, round::proposal(judgement, id)).pop()?;
        let waits = Some((TipState::AwaitingReply, round.missing));
        tip(vec![proposal]).or_else(|| tip(round.objections)).or(waits)
    })
}

/// Fills in what became of a joint, and gives the ids that it supersedes.
fn describe_joint(
    judgement: &Judgement<'_>,
    joint: FileId,
    posted: &mut Posted,
) -> Vec<KeystoneId> {
    let row = judgement.rows_of(joint).next().map(|place| &judgement.ledger[place]);
    match judgement.state(joint) {
        _ if judgement.rows_of(joint).any(|place| judgement.ledger.is_contested(place)) => {
            posted.reason =
                row.and_then(|row| Reason::in_words(&loom_judge::story::reasons(judgement, row)));
        }
        _ if row.is_some() => posted.state = Progress::Ratified,
        Some(State::Pending(reasons)) => posted.reason = Reason::in_words(reasons),
        Some(State::Waiting(_)) => {
            (posted.state, posted.reason) =
                (Progress::Waiting, findings::of(judgement, joint).pop().map(|it| it.message));
        }
        _ => {}
    }
    let row = row.or(judgement.draft(joint));
    posted.id = row.map(|row| row.id.clone());
    row.map(|row| row.terms.superseded.clone()).unwrap_or_default()
}
