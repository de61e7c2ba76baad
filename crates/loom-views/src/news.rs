//! What has come of a file: replies, verdicts and errors.

use foldhash::HashSet;
use loom_format::keystone::Stop;
use loom_format::{Code, Digest, KeystoneId, Role, RootPath, RowId, Terms, reach};
use loom_judge::tasks::{self, Stage};
use loom_judge::{FileId, Judgement, State, findings, round};
use serde::Serialize;
use serde_json::json;

use crate::open::{TipState, go_ahead};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Reply,
    Objection,
    Hold,
    Ratified,
    Seal,
    Void,
    Error,
    Report,
    /// A rival of the proposal has been ratified, or a rival of the claim came first.
    Lost,
    /// A claim's time has run out.
    Lapsed,
    /// Someone else has ended a claim.
    Released,
    /// An attachment or a document that was asked for.
    File,
    /// Something that is owed.
    #[serde(untagged)]
    Owed(TipState),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct News {
    pub kind: Kind,
    pub path: RootPath,
    pub from: Vec<Code>,
    pub id: Option<KeystoneId>,
    /// `None` means the text of the file at `path`.
    pub text: Option<String>,
    /// How the matter stands, where that is not plain from the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// What is read once this has been shown.
    #[serde(skip)]
    pub marks: Vec<Mark>,
}

/// Stands for one thing that an agent can have read. It changes if the words do.
pub type Mark = u64;

pub(crate) fn mark(facts: &serde_json::Value) -> Mark {
    Mark::from_str_radix(&Digest::of(&facts.to_string())[..16], 16).unwrap_or_default()
}

impl News {
    pub fn new(kind: Kind, path: RootPath, from: Vec<Code>) -> Self {
        Self { kind, path, from, id: None, text: None, remark: None, marks: Vec::new() }
    }
}

/// The Captain's verdict on a row or a draft, with its conditions or its reason.
fn of_verdict(
    kind: Kind,
    path: &RootPath,
    (id, terms): (&KeystoneId, &Terms),
    words: Option<&String>,
) -> News {
    let title = if kind == Kind::Void { "Reason" } else { "Conditions" };
    let words = words.map(|words| format!("\n{title}: {words}")).unwrap_or_default();
    let (id, text) = (Some(id.clone()), Some(terms.agreement.clone() + &words));
    let marks = vec![mark(&json!([kind, id, words]))];
    News { id, text, marks, ..News::new(kind, path.clone(), vec![Code::CAPTAIN]) }
}

/// The Captain's void of a proposal or a joint that had no row.
pub fn of_void(judgement: &Judgement, void: &Stop) -> Option<News> {
    let (terms, id) =
        (void.terms.as_ref()?, void.keystone.as_ref().filter(|_| void.proof.is_some())?);
    let file = judgement.files.named(&terms.name).next();
    let path = file.map_or_else(|| terms.name.clone().into(), |it| judgement[it].path.clone());
    Some(of_verdict(Kind::Void, &path, (id, terms), void.reason.as_ref()))
}

pub fn of_file(judgement: &Judgement, id: FileId) -> News {
    let file = &judgement[id];
    let kind = match file.role {
        Role::Objection => Kind::Objection,
        Role::Hold | Role::Void => Kind::Hold,
        _ => Kind::Reply,
    };
    let text = task_orders(judgement, id);
    let marks =
        vec![mark(&json!([file.name, file.body_hash, file.agreement(), file.header.words, text]))];
    News { text, marks, ..News::new(kind, file.path.clone(), file.codes().to_vec()) }
}

/// How a row was decided. `None` while it awaits the Captain.
pub fn of_row(judgement: &Judgement, place: RowId) -> Option<News> {
    let row = &judgement.ledger[place];
    let path = judgement.joint_of(place).map_or(&row.source_ref, |joint| &judgement[joint].path);
    let about = (&row.id, &row.terms);
    Some(match judgement.ledger.revocation(place) {
        Some(revocation) => of_verdict(Kind::Void, path, about, revocation.reason.as_ref()),
        None if judgement.ledger.is_contested(place) || row.revokes.is_some() => return None,
        None if row.is_sealed => of_verdict(Kind::Seal, path, about, row.conditions.as_ref()),
        None => News { from: row.terms.codes(), ..of_verdict(Kind::Ratified, path, about, None) },
    })
}

/// How a joint or a task was decided, if it has been.
pub fn of_joint(judgement: &Judgement, joint: FileId) -> Option<News> {
    let file = &judgement[joint];
    if file.task.is_some() {
        return of_task(judgement, joint);
    }
    if judgement.state(joint) != Some(&State::Voided) {
        return judgement.ledger.of_joint(&file.name).find_map(|place| of_row(judgement, place));
    }
    let Some(draft) = judgement.draft(joint) else {
        return judgement.ledger.voids_of(&file.name).find_map(|it| of_void(judgement, it));
    };
    let reason = judgement.void_reason(joint)?;
    Some(of_verdict(Kind::Void, &file.path, (&draft.id, &draft.terms), Some(&reason)))
}

/// A file's errors.
pub fn of_errors(judgement: &Judgement, id: FileId) -> Option<News> {
    let errors = findings::of(judgement, id).into_iter().filter(|finding| finding.is_error());
    let lines: Vec<String> =
        errors.map(|it| format!("{}: {}\nhelp: {}", it.rule.name(), it.message, it.help)).collect();
    let (path, text) = (judgement[id].path.clone(), Some(lines.join("\n")));
    (!lines.is_empty()).then(|| News { text, ..News::new(Kind::Error, path, vec![Code::AXM]) })
}

/// All that answers a file of this agent's: others' replies to it, or to the agent's own
/// follow-ups and joints, and what became of the joints that rest on it.
pub fn answers_to(judgement: &Judgement, asked: FileId, agent: Option<Code>) -> Vec<News> {
    let is_own = |id: FileId| {
        let file = &judgement[id];
        id == asked || file.role == Role::Notice || (agent.is_some() && file.author() == agent)
    };
    let onward = |id: FileId| {
        if id != asked && judgement.is_ratified(id) { Vec::new() } else { judgement.children(id) }
    };
    let passes = |id: FileId| is_own(id) || judgement[id].role == Role::Joint;
    let mut news = Vec::from_iter(of_errors(judgement, asked));
    news.extend(of_task(judgement, asked));
    for id in reach([asked], |id| if passes(id) { onward(id) } else { Vec::new() }) {
        let file = &judgement[id];
        // The Captain's verdict is told from the joint, so that a forged one is not.
        let is_verdict =
            matches!(file.role, Role::Seal | Role::Void) && file.author() == Some(Code::CAPTAIN);
        let is_idle_seal = file.role == Role::Seal && judgement.has_error(id);
        if !passes(id) && !is_verdict && !is_idle_seal && !judgement.is_withdrawn(id) {
            news.push(of_file(judgement, id));
        }
    }
    let mut told: HashSet<_> = news.iter().map(|it| (it.kind, it.path.clone())).collect();
    let setbacks = setbacks(judgement, asked).into_iter().filter(|&id| !is_own(id));
    let setbacks = setbacks.map(|id| of_file(judgement, id));
    news.extend(setbacks.filter(|it| told.insert((it.kind, it.path.clone()))));
    let about =
        judgement.parents(asked).into_iter().filter(|_| judgement[asked].role == Role::Note);
    let ends = |id: FileId| judgement[id].role == Role::Joint;
    let mut joints =
        reach([asked], |id| if ends(id) { Vec::new() } else { judgement.children(id) });
    // A note about a joint is answered by a verdict on that joint.
    joints.extend(
        about.filter(|&id| judgement.state(id) == Some(&State::Voided) || is_sealed(judgement, id)),
    );
    for joint in joints.into_iter().filter(|&id| ends(id)) {
        let errors = || of_errors(judgement, joint).filter(|_| joint != asked);
        news.extend(of_joint(judgement, joint).or_else(errors));
    }
    news
}

/// What tells the author of an answer that nothing may come of it, though it cites only the
/// proposal: that proposal's withdrawal, or for a consent, an objection to it.
fn setbacks(judgement: &Judgement, answer: FileId) -> Vec<FileId> {
    let proposals =
        judgement.parents(answer).into_iter().filter_map(|id| round::proposal(judgement, id));
    let of_proposal = |proposal: FileId| {
        if judgement.is_withdrawn(proposal) {
            let mut withdrawals = judgement.children(proposal);
            withdrawals.retain(|&id| judgement.is_bare_withdrawal(id));
            withdrawals
        } else if judgement[answer].role == Role::Ack {
            round::of(judgement, proposal).objections
        } else {
            Vec::new()
        }
    };
    proposals.flat_map(of_proposal).collect()
}

/// What the recipient of a released task is told.
fn task_orders(judgement: &Judgement, id: FileId) -> Option<String> {
    let Stage::Released(seal) = tasks::stage(judgement, id)? else { return None };
    let (file, seal_name) = (&judgement[id], &judgement[seal].name);
    Some(format!(
        "{}\n\n{}\nReply with `loom send --reply-to {}`, or with a file that cites both that and {seal_name}.",
        file.task.as_ref()?.body,
        go_ahead(judgement, seal),
        file.name,
    ))
}

/// The Captain's verdict on a task, as news from the seal or the void itself.
fn of_task(judgement: &Judgement, id: FileId) -> Option<News> {
    let (kind, answer) = match tasks::stage(judgement, id)? {
        Stage::Released(seal) => (Kind::Seal, seal),
        Stage::Voided(void) => (Kind::Void, void),
        _ => return None,
    };
    let words = judgement.files.words_of(&[answer]);
    let draft = judgement.task_draft(id)?;
    Some(of_verdict(kind, &judgement[answer].path, (&draft.id, &draft.terms), words.as_ref()))
}

fn is_sealed(judgement: &Judgement, joint: FileId) -> bool {
    judgement.rows_of(joint).any(|place| judgement.ledger[place].is_sealed)
}
