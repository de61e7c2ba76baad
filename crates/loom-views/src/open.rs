//! What is open, and who owes the answer. Each recipient owes its own.

use foldhash::HashMap;
use loom_format::artifact::time;
use loom_format::{Code, Role, RootPath, Time, reach};
use loom_judge::proposal::{self, Course};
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

/// How each proposal stands, worked out once.
struct Courses<'a>(&'a Judgement<'a>, HashMap<FileId, Course>);

impl Courses<'_> {
    fn of(&mut self, id: FileId) -> &Course {
        self.1.entry(id).or_insert_with(|| proposal::course(self.0, id))
    }

    /// Those of the proposals that a stop is about. `None` if it cites anything else.
    fn stopped_by(&mut self, stop: FileId) -> Option<Vec<Course>> {
        let judgement = self.0;
        let cited =
            judgement.targets(stop).into_iter().map(|it| round::proposal(judgement, it.file()?));
        let courses = cited
            .map(|it| Some(self.of(it.filter(|&it| proposal::is_one(judgement, it))?).clone()));
        courses.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }
}

/// The open tips among these files, oldest first.
pub fn tips(judgement: &Judgement, files: impl IntoIterator<Item = FileId>) -> Vec<Tip> {
    let mut courses = Courses(judgement, HashMap::default());
    let mut tips: Vec<Tip> =
        files.into_iter().filter_map(|id| tip(judgement, id, &mut courses)).collect();
    tips.sort_by(|one, other| (one.since, &one.path).cmp(&(other.since, &other.path)));
    tips
}

fn tip(judgement: &Judgement, id: FileId, courses: &mut Courses<'_>) -> Option<Tip> {
    let file = &judgement[id];
    let mut reason = file.header.words.clone().filter(|_| file.role.is_stop());
    let (state, awaiting) = match file.role {
        Role::Attachment
        | Role::Claim
        | Role::Signal
        | Role::Notice
        | Role::Inert
        | Role::Adopted => {
            return None;
        }
        _ if file.is_unread || file.is_answer() || file.is_guards_hold() || file.is_event() => {
            return None;
        }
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
        _ => message_tip(judgement, id, courses)?,
    };
    let (is_owed, awaiting) = (!awaiting.is_empty(), judgement.config.retired.stand_ins(awaiting));
    if is_owed && awaiting.is_empty() {
        return None;
    }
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
        awaiting: vec![judgement.config.retired.stand_in(awaiting)?],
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
        |id: FileId| is_party(id) && !judgement[id].role.is_stop() && judgement.takes_turn(id);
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
        _ if judgement.is_answered_by(None, joint) || judgement.is_settled(joint) => None,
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
    courses: &mut Courses<'_>,
) -> Option<(TipState, Vec<Code>)> {
    let file = &judgement[id];
    if judgement.is_in_row(id) || judgement.is_withdrawn(id) || judgement.is_bare_withdrawal(id) {
        return None;
    }
    if judgement.has_error(id) {
        let is_open = !judgement.is_answered_by(None, id) && !judgement.is_settled(id);
        return is_open.then(|| (TipState::Invalid, Vec::from_iter(file.author())));
    }
    if proposal::is_one(judgement, id) {
        let Course::Open(round) = courses.of(id) else { return None };
        return proposal_tip(judgement, id, round);
    }
    match file.role {
        Role::Seal => None,
        Role::Ack => {
            let proposal =
                round::proposal(judgement, id).filter(|&it| proposal::is_one(judgement, it))?;
            let Course::Open(round) = courses.of(proposal) else { return None };
            let last = round
                .consents
                .iter()
                .max_by_key(|&&it| (judgement.time(&judgement[it]), &judgement[it].path));
            let is_ready = round.missing.is_empty() && round.parties.len() > 1 && !round.has_joint;
            (is_ready && last == Some(&id)).then(|| (TipState::ReadyToStamp, round.parties.clone()))
        }
        role if role.is_stop() => stop_tip(judgement, id, courses.stopped_by(id)),
        _ => {
            Some((TipState::AwaitingReply, owing(judgement, id, round::recipients(judgement, id))?))
        }
    }
}

/// A proposal is owed by each party that has taken no side, and is not waiting for an answer itself.
fn proposal_tip(judgement: &Judgement, id: FileId, round: &Round) -> Option<(TipState, Vec<Code>)> {
    if proposal::lacks_partner(judgement, id, round) {
        return Some((TipState::AwaitingCaptain, vec![Code::CAPTAIN]));
    }
    let author = judgement[id].author();
    let asks = |it: &FileId| {
        judgement[*it].role == Role::Message
            && judgement.takes_turn(*it)
            && !judgement.is_answered_by(author, *it)
    };
    let questions = judgement.children(id).into_iter().filter(asks);
    // An objection that the author has answered, as with this proposal, is no side on this one.
    let unanswered = round.objections.iter().filter(|&&it| !judgement.is_answered_by(author, it));
    let sides = unanswered.chain(&round.dissents).copied();
    let answered = Vec::from_iter(sides.chain(questions).filter_map(|it| judgement[it].author()));
    let silent = Vec::from_iter(round.missing.iter().copied().filter(|it| !answered.contains(it)));
    let is_for_anyone = round.parties.len() < 2 && !judgement.is_answered_by(None, id);
    (!silent.is_empty() || is_for_anyone).then_some((TipState::AwaitingReply, silent))
}

/// `stopped` are the proposals that it is about, if it is about nothing else.
fn stop_tip(
    judgement: &Judgement,
    id: FileId,
    stopped: Option<Vec<Course>>,
) -> Option<(TipState, Vec<Code>)> {
    let file = &judgement[id];
    let is_over = |it: &Course| match it {
        Course::Open(_) | Course::Stamped(_) => false,
        Course::Agreed(_) => file.is_hold() || judgement.is_settled(id),
        _ => true,
    };
    if stopped.is_some_and(|all| all.iter().all(is_over))
        || judgement.is_settled(id)
        || (file.is_hold() && has_reached_captain(judgement, id))
    {
        return None;
    }
    if file.is_hold() && file.author() != Some(Code::CAPTAIN) {
        return notes::is_open(judgement, id)
            .then(|| (TipState::AwaitingCaptain, vec![Code::CAPTAIN]));
    }
    // An objection is for those whose words it is against.
    let cited = judgement.parents(id).into_iter().flat_map(|it| judgement[it].codes()).copied();
    let mut debtors = judgement.config.retired.stand_ins(cited);
    debtors.retain(|&it| Some(it) != file.author() && !file.is_hold());
    let debtors = if debtors.is_empty() { round::recipients(judgement, id) } else { debtors };
    Some((TipState::Disputed, owing(judgement, id, debtors)?))
}

/// Those of the debtors who have not answered a file, and for whom no keystone has settled it. Where
/// its author has written to one again, that file carries the debt. `None` if nothing is owed.
fn owing(judgement: &Judgement, id: FileId, mut debtors: Vec<Code>) -> Option<Vec<Code>> {
    if round::is_open_to_all(judgement, id) && debtors.is_empty() {
        return (!judgement.is_answered_by(None, id)).then_some(debtors);
    }
    let (file, retired) = (&judgement[id], &judgement.config.retired);
    debtors.retain(|&it| !judgement.is_answered_by(Some(it), id));
    if debtors.is_empty() {
        return None;
    }
    for next in judgement.children(id).into_iter().filter(|&it| judgement.takes_turn(it)) {
        let is_follow_up = judgement[next].role == Role::Message || file.role.is_stop();
        if judgement[next].author() == file.author() && is_follow_up {
            let carried = round::recipients(judgement, next);
            debtors.retain(|it| !carried.contains(it));
        }
    }
    for place in judgement.keystones_since(id).filter(|_| file.role == Role::Message) {
        let parties = retired.stand_ins(judgement.ledger[place].terms.codes());
        if file.author().is_some_and(|it| retired.left_out(it, &parties).is_none()) {
            debtors.retain(|it| !parties.contains(it));
        }
    }
    (!debtors.is_empty()).then_some(debtors)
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

pub(crate) fn go_ahead(judgement: &Judgement, seal: FileId) -> String {
    let conditions = judgement.files.words_of(&[seal]).map(|it| format!(" Conditions: {it}"));
    format!("The Captain sealed this task.{}", conditions.unwrap_or_default())
}
