//! The exchanges that nobody has closed: each thread's tip, and who owes the answer.

use foldhash::HashMap;
use loom_format::artifact::time;
use loom_format::{Code, Role, RootPath, Time, reach};
use loom_judge::round::{self, Round};
use loom_judge::tasks::{self, Stage};
use loom_judge::{FileId, Judgement, State, Target, Wait};
use serde::Serialize;

use crate::notes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TipState {
    AwaitingReply,
    Disputed,
    ReadyToStamp,
    AwaitingCaptain,
    Voided,
    Invalid,
}

#[derive(Debug, Serialize)]
pub struct Tip {
    pub path: RootPath,
    pub state: TipState,
    pub awaiting: Vec<Code>,
    #[serde(serialize_with = "time::serialize")]
    pub since: Time,
    pub agreement: Option<String>,
    /// The Captain's reason for a void, or an objection's words.
    pub reason: Option<String>,
}

type Rounds = HashMap<FileId, Round>;

/// The open tips among these files, oldest first.
pub fn tips(judgement: &Judgement, files: impl IntoIterator<Item = FileId>) -> Vec<Tip> {
    let mut rounds = Rounds::default();
    let mut tips: Vec<Tip> =
        files.into_iter().filter_map(|id| tip(judgement, id, &mut rounds)).collect();
    tips.sort_by(|one, other| (one.since, &one.path).cmp(&(other.since, &other.path)));
    tips
}

fn tip(judgement: &Judgement, id: FileId, rounds: &mut Rounds) -> Option<Tip> {
    let file = &judgement[id];
    let mut reason = file.header.words.clone().filter(|_| file.role.is_stop());
    let (state, awaiting) = match file.role {
        Role::Attachment | Role::Signal | Role::Notice | Role::Inert | Role::Adopted => {
            return None;
        }
        _ if file.is_unread || file.is_answer() || file.is_guards_hold() => return None,
        _ if judgement.is_enclosure(id) => return None,
        _ if file.task.is_some() => return task_tip(judgement, id),
        _ if tasks::is_closed_by(judgement, id) => return None,
        Role::Joint => match judgement.void_reason(id) {
            Some(words) => {
                reason = Some(words);
                is_void_news(judgement, id).then(|| (TipState::Voided, file.codes().to_vec()))?
            }
            None => joint_tip(judgement, id)?,
        },
        Role::Note => notes::is_open(judgement, id)
            .then(|| (TipState::AwaitingCaptain, vec![Code::CAPTAIN]))?,
        _ => message_tip(judgement, id, rounds)?,
    };
    let (since, agreement) =
        (judgement.time(file), judgement.stands_for([id]).first().map(|&it| it.to_owned()));
    Some(Tip { path: file.path.clone(), state, awaiting, since, agreement, reason })
}

/// Who owes the next word on a task. Only a recipient who may have begun is told of a void.
fn task_tip(judgement: &Judgement, id: FileId) -> Option<Tip> {
    let file = &judgement[id];
    let task = file.task.as_ref()?;
    let (state, awaiting, reason) = match tasks::stage(judgement, id)? {
        Stage::Invalid => (TipState::Invalid, task.from, None),
        Stage::Held => (TipState::AwaitingCaptain, Code::CAPTAIN, None),
        Stage::Released(seal) => {
            (TipState::AwaitingReply, task.to?, Some(go_ahead(judgement, seal)))
        }
        Stage::Voided(void) if !tasks::is_undelivered(judgement, id) => {
            let is_noted = |&it: &FileId| judgement[it].author() == task.to;
            if judgement.children(void).iter().any(is_noted) {
                return None;
            }
            (TipState::Voided, task.to?, judgement.files.words_of(&[void]))
        }
        _ => return None,
    };
    Some(Tip {
        path: file.path.clone(),
        state,
        awaiting: vec![awaiting],
        since: judgement.time(file),
        agreement: judgement.task_draft(id).map(|row| row.terms.agreement.clone()),
        reason,
    })
}

/// Whether no party has yet answered the void, or the joint since it was voided.
fn is_void_news(judgement: &Judgement, joint: FileId) -> bool {
    let is_party =
        |id: FileId| judgement[id].codes().iter().any(|it| judgement[joint].codes().contains(it));
    let is_reply =
        |id: FileId| is_party(id) && !judgement[id].role.is_stop() && !is_silent(judgement, id);
    let children = judgement.children(joint);
    let voids = children.iter().filter(|&&id| judgement[id].is_answer());
    !voids.flat_map(|&void| judgement.children(void)).chain(children.clone()).any(is_reply)
}

fn joint_tip(judgement: &Judgement, joint: FileId) -> Option<(TipState, Vec<Code>)> {
    let file = &judgement[joint];
    let with_captain = (TipState::AwaitingCaptain, vec![Code::CAPTAIN]);
    if judgement.is_ratified(joint) {
        let is_reviewed = judgement.rows_of(joint).any(|at| judgement.is_under_review(at));
        return is_reviewed.then_some(with_captain);
    }
    match judgement.state(joint)? {
        State::Pending(_) | State::Waiting(Wait::Captain | Wait::Model | Wait::Charter) => {
            Some(with_captain)
        }
        _ if is_answered(judgement, joint) || judgement.is_settled(joint) => None,
        State::Waiting(Wait::Stop(stop)) => {
            Some((TipState::Disputed, judgement[*stop].author().into_iter().collect()))
        }
        State::Invalid | State::Waiting(Wait::Thread) => {
            Some((TipState::Invalid, file.codes().to_vec()))
        }
        _ => None,
    }
}

fn message_tip(
    judgement: &Judgement,
    id: FileId,
    rounds: &mut Rounds,
) -> Option<(TipState, Vec<Code>)> {
    let file = &judgement[id];
    if is_answered(judgement, id) {
        return silent_recipients(judgement, id).map(|silent| (TipState::AwaitingReply, silent));
    }
    if judgement.is_withdrawn(id) || judgement.is_bare_withdrawal(id) || judgement.is_settled(id) {
        return None;
    }
    if judgement.has_error(id) {
        return Some((TipState::Invalid, file.author().into_iter().collect()));
    }
    if file.role == Role::Seal || (judgement[id].is_hold() && has_reached_captain(judgement, id)) {
        return None;
    }
    if file.role == Role::Objection && is_moot(judgement, id) {
        return None;
    }
    if file.role.is_stop() {
        return Some((TipState::Disputed, round::recipients(judgement, id)));
    }
    let proposal = round::proposal(judgement, id);
    if file.role != Role::Ack && proposal.is_none() {
        return Some((TipState::AwaitingReply, round::recipients(judgement, id)));
    }
    let proposal = proposal.filter(|&it| round::proposes(judgement, it))?;
    let round = rounds.entry(proposal).or_insert_with(|| {
        round::left_behind(judgement, proposal).unwrap_or_else(|| round::of(judgement, proposal))
    });
    if round.stamped.is_some() || judgement.is_in_row(proposal) {
        None
    } else if round.missing.is_empty() && round.parties.len() > 1 {
        Some((TipState::ReadyToStamp, round.parties.clone()))
    } else if proposal == id {
        Some((TipState::AwaitingReply, round::recipients(judgement, id)))
    } else {
        let is_by_captain = judgement[proposal].author() == Some(Code::CAPTAIN);
        (!is_by_captain).then(|| consent_tip(judgement, proposal, round))
    }
}

/// The recipients of a standing proposal who have said nothing while others talk, if no tip
/// shows that they owe an answer.
fn silent_recipients(judgement: &Judgement, id: FileId) -> Option<Vec<Code>> {
    let file = &judgement[id];
    if file.role != Role::Message
        || !round::proposes(judgement, id)
        || round::recipients(judgement, id).len() < 2
        || judgement.is_settled(id)
    {
        return None;
    }
    let mut silent = round::recipients(judgement, id);
    silent.retain(|&party| !party.is_reserved() && !judgement.speaks_later(party, id));
    if silent.is_empty() || file.author().is_some_and(|it| round::has_moved_on(judgement, id, it)) {
        return None;
    }
    let round = round::of(judgement, id);
    let is_shown = round.consents.iter().any(|&it| it != id && !is_answered(judgement, it));
    let has_moved_on = file.author().is_some_and(|author| round.missing.contains(&author));
    (!is_shown && !has_moved_on && !round.has_joint).then_some(silent)
}

/// Who owes the next word after a consent. A party that has objected has given its answer.
fn consent_tip(judgement: &Judgement, proposal: FileId, round: &Round) -> (TipState, Vec<Code>) {
    let mut silent = round.missing.clone();
    silent
        .retain(|&party| !round.objections.iter().any(|&id| judgement[id].author() == Some(party)));
    if silent.is_empty() && !round.missing.is_empty() {
        (TipState::Disputed, judgement[proposal].author().into_iter().collect())
    } else {
        (TipState::AwaitingReply, silent)
    }
}

/// Whether all that an objection is to is proposals that have been withdrawn.
fn is_moot(judgement: &Judgement, objection: FileId) -> bool {
    let parents = judgement.parents(objection);
    let is_gone = |&id: &FileId| judgement[id].role == Role::Message && judgement.is_withdrawn(id);
    !parents.is_empty() && parents.iter().all(is_gone)
}

/// Whether the joints that a HOLD stops are with the Captain, or have been.
fn has_reached_captain(judgement: &Judgement, hold: FileId) -> bool {
    let has_reached = |id: FileId| {
        let mut rows = judgement.rows_of(id);
        matches!(judgement.state(id), Some(State::Pending(_) | State::Voided))
            || judgement[id].task.is_some()
            || rows.any(|at| {
                judgement.ledger[at].is_sealed
                    || judgement.is_under_review(at)
                    || judgement.ledger.revocation(at).is_some()
            })
    };
    let onward =
        |id: FileId| if judgement.ends_walk(id) { Vec::new() } else { judgement.children(id) };
    let is_pruned = |target: &Target| matches!(target, Target::Keystone(_) | Target::Consent(_));
    judgement.targets(hold).iter().any(is_pruned)
        || reach(judgement.parents(hold), onward).into_iter().any(has_reached)
}

/// Whether a file takes no turn in its thread.
fn is_silent(judgement: &Judgement, id: FileId) -> bool {
    let file = &judgement[id];
    matches!(file.role, Role::Notice | Role::Note | Role::Hold | Role::Signal | Role::Seal)
        || judgement[id].is_veto()
        || file.is_answer()
        || judgement.is_withdrawn(id)
        || judgement.is_bare_withdrawal(id)
}

/// Whether someone has taken a turn after this file.
fn is_answered(judgement: &Judgement, id: FileId) -> bool {
    let mut is_answered = false;
    reach(judgement.children(id), |child| {
        is_answered = is_answered || !is_silent(judgement, child);
        if is_answered { Vec::new() } else { judgement.children(child) }
    });
    is_answered
}

pub(crate) fn go_ahead(judgement: &Judgement, seal: FileId) -> String {
    let conditions = judgement.files.words_of(&[seal]).map(|it| format!(" Conditions: {it}"));
    format!("The Captain sealed this task.{}", conditions.unwrap_or_default())
}
