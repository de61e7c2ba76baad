//! The exchanges that nobody has closed: each thread's tip, and who owes the answer.

use foldhash::HashMap;
use serde::Serialize;

use super::judge::{State, Wait};
use super::round::Round;
use super::{FileId, Target, Weave};
use loom_format::artifact::time::{self, Time};
use loom_format::artifact::{Code, Role};
use loom_format::reach::reach;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TipState {
    AwaitingReply,
    Disputed,
    ReadyToStamp,
    AwaitingCaptain,
    Voided,
    Invalid,
}

impl TipState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AwaitingReply => "awaiting-reply",
            Self::Disputed => "disputed",
            Self::ReadyToStamp => "ready-to-stamp",
            Self::AwaitingCaptain => "awaiting-captain",
            Self::Voided => "voided",
            Self::Invalid => "invalid",
        }
    }
}

impl Serialize for TipState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[derive(Debug, Serialize)]
pub struct Tip {
    pub path: String,
    pub state: TipState,
    pub awaiting: Vec<Code>,
    #[serde(serialize_with = "time::serialize")]
    pub since: Time,
    pub agreement: Option<String>,
    /// The Captain's reason for a void, or an objection's words.
    pub reason: Option<String>,
}

type Rounds = HashMap<FileId, Round>;

impl Weave<'_> {
    /// The open tips among these files, oldest first.
    pub fn open(&self, files: impl IntoIterator<Item = FileId>) -> Vec<Tip> {
        let mut rounds = Rounds::default();
        let mut tips: Vec<Tip> =
            files.into_iter().filter_map(|id| self.tip(id, &mut rounds)).collect();
        tips.sort_by(|one, other| (one.since, &one.path).cmp(&(other.since, &other.path)));
        tips
    }

    fn tip(&self, id: FileId, rounds: &mut Rounds) -> Option<Tip> {
        let file = &self.files[id];
        let mut reason = file.header.words.clone().filter(|_| file.role.is_stop());
        let (state, awaiting) = match file.role {
            Role::Attachment | Role::Signal | Role::Notice | Role::Inert | Role::Adopted => {
                return None;
            }
            _ if file.is_unread || file.is_answer() || file.is_guards_hold() => return None,
            _ if file.task.is_some() => return self.task_tip(id),
            _ if self.closes_task(id) => return None,
            Role::Joint => match self.void_reason(id) {
                Some(words) => {
                    reason = Some(words);
                    self.is_void_news(id).then(|| (TipState::Voided, file.codes().to_vec()))?
                }
                None => self.joint_tip(id)?,
            },
            Role::Note => {
                self.is_open_note(id).then(|| (TipState::AwaitingCaptain, vec![Code::CAPTAIN]))?
            }
            _ => self.message_tip(id, rounds)?,
        };
        let (since, agreement) =
            (file.time(self.config().zone), self.stands_for([id]).first().map(|&it| it.to_owned()));
        Some(Tip { path: file.path.clone(), state, awaiting, since, agreement, reason })
    }

    /// The Captain's reason, if this joint is voided or its keystone revoked.
    pub fn void_reason(&self, joint: FileId) -> Option<String> {
        let name = &self.files[joint].name;
        if self.state(joint) == Some(&State::Voided) {
            return Some(
                self.words_of(&self.verdict(self.draft(joint)?).voids).unwrap_or_default(),
            );
        }
        let revocation =
            self.ledger.of_joint(name).find_map(|place| self.ledger.revocation(place))?;
        Some(revocation.reason.clone().unwrap_or_default())
    }

    /// Whether no party has yet answered the void, or the joint since it was voided.
    fn is_void_news(&self, joint: FileId) -> bool {
        let is_party = |id: FileId| {
            self.files[id].codes().iter().any(|it| self.files[joint].codes().contains(it))
        };
        let is_reply =
            |id: FileId| is_party(id) && !self.files[id].role.is_stop() && !self.is_silent(id);
        let children = self.children(joint);
        let voids = children.iter().filter(|&&id| self.files[id].is_answer());
        !voids.flat_map(|&void| self.children(void)).chain(children.clone()).any(is_reply)
    }

    fn joint_tip(&self, joint: FileId) -> Option<(TipState, Vec<Code>)> {
        let file = &self.files[joint];
        let with_captain = (TipState::AwaitingCaptain, vec![Code::CAPTAIN]);
        if self.is_ratified(joint) {
            return self
                .ledger
                .of_joint(&file.name)
                .any(|at| self.is_under_review(at))
                .then_some(with_captain);
        }
        match self.state(joint)? {
            State::Pending(_) | State::Waiting(Wait::Captain | Wait::Model) => Some(with_captain),
            _ if self.is_answered(joint) || self.is_settled(joint) => None,
            State::Waiting(Wait::Brake) => {
                let brake = self.brakes(file.folder()).broken?;
                Some((TipState::Disputed, self.files[brake].author().into_iter().collect()))
            }
            State::Invalid | State::Waiting(Wait::Thread) => {
                Some((TipState::Invalid, file.codes().to_vec()))
            }
            _ => None,
        }
    }

    fn message_tip(&self, id: FileId, rounds: &mut Rounds) -> Option<(TipState, Vec<Code>)> {
        let file = &self.files[id];
        if self.is_answered(id) {
            return self.silent_recipients(id).map(|silent| (TipState::AwaitingReply, silent));
        }
        if self.is_withdrawn(id) || self.is_bare_withdrawal(id) || self.is_settled(id) {
            return None;
        }
        if self.has_error(id) {
            return Some((TipState::Invalid, file.author().into_iter().collect()));
        }
        if file.role == Role::Seal || (self.is_hold(id) && self.has_reached_captain(id)) {
            return None;
        }
        if file.role == Role::Objection && self.is_moot(id) {
            return None;
        }
        if file.role.is_stop() {
            return Some((TipState::Disputed, self.recipients(id)));
        }
        let proposal = self.proposal(id);
        if file.role != Role::Ack && proposal.is_none() {
            return Some((TipState::AwaitingReply, self.recipients(id)));
        }
        let proposal = proposal.filter(|&it| self.proposes(it))?;
        let round = rounds.entry(proposal).or_insert_with(|| self.round(proposal));
        if self.stamped(round).is_some() || self.is_in_row(proposal) {
            None
        } else if round.missing.is_empty() && round.parties.len() > 1 {
            Some((TipState::ReadyToStamp, round.parties.clone()))
        } else if proposal == id {
            Some((TipState::AwaitingReply, self.recipients(id)))
        } else {
            let is_by_captain = self.files[proposal].author() == Some(Code::CAPTAIN);
            (!is_by_captain).then(|| self.consent_tip(proposal, round))
        }
    }

    /// The recipients of a standing proposal who have said nothing while others talk, if no tip
    /// shows that they owe an answer.
    fn silent_recipients(&self, id: FileId) -> Option<Vec<Code>> {
        let file = &self.files[id];
        if file.role != Role::Message
            || !self.proposes(id)
            || self.recipients(id).len() < 2
            || self.is_settled(id)
        {
            return None;
        }
        let (round, later) = (self.round(id), reach(self.children(id), |at| self.children(at)));
        let is_shown = round.consents.iter().any(|&it| it != id && !self.is_answered(it));
        let has_moved_on = file.author().is_some_and(|author| round.missing.contains(&author));
        let mut silent = round.missing;
        silent.retain(|&party| !later.iter().any(|&it| self.files[it].author() == Some(party)));
        (!is_shown && !has_moved_on && round.joints.is_empty() && !silent.is_empty())
            .then_some(silent)
    }

    /// Who owes the next word after a consent. A party that has objected has given its answer.
    fn consent_tip(&self, proposal: FileId, round: &Round) -> (TipState, Vec<Code>) {
        let mut silent = round.missing.clone();
        silent.retain(|&party| {
            !round.objections.iter().any(|&id| self.files[id].author() == Some(party))
        });
        if silent.is_empty() && !round.missing.is_empty() {
            (TipState::Disputed, self.files[proposal].author().into_iter().collect())
        } else {
            (TipState::AwaitingReply, silent)
        }
    }

    /// Whether all that an objection is to is proposals that have been withdrawn.
    fn is_moot(&self, objection: FileId) -> bool {
        let parents = self.parents(objection);
        let is_gone = |&id: &FileId| self.files[id].role == Role::Message && self.is_withdrawn(id);
        !parents.is_empty() && parents.iter().all(is_gone)
    }

    /// Whether the joints that a HOLD stops are with the Captain, or have been.
    fn has_reached_captain(&self, hold: FileId) -> bool {
        let has_reached = |id: FileId| {
            let mut rows = self.ledger.of_joint(&self.files[id].name);
            matches!(self.state(id), Some(State::Pending(_) | State::Voided))
                || self.files[id].task.is_some()
                || rows.any(|at| {
                    self.ledger[at].is_sealed
                        || self.is_under_review(at)
                        || self.ledger.revocation(at).is_some()
                })
        };
        let onward = |id: FileId| if self.ends_walk(id) { Vec::new() } else { self.children(id) };
        let is_pruned =
            |target: &Target| matches!(target, Target::Keystone(_) | Target::Consent(_));
        self.targets(hold).iter().any(is_pruned)
            || reach(self.parents(hold), onward).into_iter().any(has_reached)
    }

    /// Whether a file takes no turn in its thread.
    fn is_silent(&self, id: FileId) -> bool {
        let file = &self.files[id];
        matches!(file.role, Role::Notice | Role::Note | Role::Hold | Role::Signal | Role::Seal)
            || self.is_veto(id)
            || file.is_answer()
            || self.is_withdrawn(id)
            || self.is_bare_withdrawal(id)
    }

    /// Whether someone has taken a turn after this file.
    fn is_answered(&self, id: FileId) -> bool {
        let mut is_answered = false;
        reach(self.children(id), |child| {
            is_answered = is_answered || !self.is_silent(child);
            if is_answered { Vec::new() } else { self.children(child) }
        });
        is_answered
    }
}
