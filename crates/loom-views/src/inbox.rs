//! What awaits the Captain.

use foldhash::HashSet;
use loom_format::artifact::frame::Frame;
use loom_format::artifact::scope::Scope;
use loom_format::artifact::time;
use loom_format::keystone::Refusal;
use loom_format::{Code, KeystoneId, Role, RootPath, Row, Time, Verdict, notice_id};
use loom_judge::plan::{self, Action};
use loom_judge::tasks::{self, Stage};
use loom_judge::{
    FileId, Judgement, Reason, State, findings, frame_of_row, proposal, round, story,
};
use serde::Serialize;

use crate::disputes::{self, Objection};
use crate::stalled::{self, Stalled};
use crate::{notes, open};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It needs a seal or a void.
    #[default]
    Decision,
    /// A proposal that is held, or past its time. It can be sealed or voided.
    Stalled,
    /// A change to locked files, which a seal allows.
    Permit,
    Note,
    /// It will need one once it is rid of an error, or has done waiting.
    Stuck,
}

#[derive(Debug, Serialize)]
pub struct Replaced {
    pub id: KeystoneId,
    pub agreement: Option<String>,
    pub conditions: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Item {
    pub id: Option<KeystoneId>,
    /// The notice, the task, the note, or the stuck joint.
    pub path: RootPath,
    pub source_ref: Option<RootPath>,
    pub agreement: Option<String>,
    pub reason: String,
    pub kind: Kind,
    pub waiting: Vec<Code>,
    #[serde(serialize_with = "time::serialize")]
    pub since: Time,
    pub replaces: Vec<Replaced>,
    /// What a note or a task says.
    pub text: Option<String>,
    pub attachments: Vec<String>,
    /// The open notes about it.
    pub notes: Vec<RootPath>,
    /// `VOID` or `888_HOLD`, if an agent has stopped it.
    pub verdict: Option<Verdict>,
    pub endorsed_by: Vec<Code>,
    pub frame: Frame,
    /// What the drift guard found, if it holds this.
    pub drift: Option<String>,
    /// The parties whose consent is signed.
    pub signed_by: Vec<Code>,
    /// What the proposal says. Whoever can read the files fills in this and the next two.
    pub proposer_reason: Option<String>,
    /// What has changed since it came here, and the hash by which a seal says that this was read.
    pub changes: Vec<String>,
    pub changed: Option<String>,
    /// The parties to a stalled proposal who have not consented.
    pub missing: Vec<Code>,
    /// All that the id covers beyond the sentence, with what is inherited.
    pub scope: Scope,
    /// How each document differs from the one that it replaces. Whoever can read them fills it in.
    pub diff: Option<String>,
    pub objections: Vec<Objection>,
    /// What the Captain has said against this sentence, or one like it.
    pub history: Vec<Refusal>,
    /// The row that a seal would record.
    #[serde(skip)]
    pub row: Option<Row>,
}

/// What an auditor has voided, then other decisions, stalled proposals, notes, then stuck joints; each oldest first.
pub fn items(judgement: &Judgement, now: Time) -> Vec<Item> {
    let reviewed = judgement.under_review().into_iter().map(|at| &judgement.ledger[at]);
    let mut items = Vec::from_iter(reviewed.map(|row| decision(judgement, row)));
    let noticed =
        judgement.on_agenda(Role::Notice).filter(|&id| plan::is_stuck_notice(judgement, id));
    let noticed: HashSet<FileId> = noticed.flat_map(|id| judgement.parents(id)).collect();
    for joint in judgement.judged().into_iter().filter(|&joint| !judgement.is_ratified(joint)) {
        match (judgement.state(joint), judgement.draft(joint)) {
            (Some(State::Pending(_)), Some(draft))
                if judgement.drafted(&draft.id) == Some(joint) =>
            {
                items.push(decision(judgement, draft));
            }
            (Some(State::Invalid | State::Waiting(_)), _)
                if (judgement.changes_direction(joint) || noticed.contains(&joint))
                    && !was_voided(judgement, joint) =>
            {
                let findings = findings::of(judgement, joint);
                let cause = findings.iter().min_by_key(|finding| finding.severity);
                let cause = cause.map(|it| format!("stuck on {}: {}", it.rule.name(), it.message));
                let reason = cause.unwrap_or("stuck: it waits".into());
                items.push(plain_item(judgement, joint, Kind::Stuck, reason));
            }
            _ => {}
        }
    }
    for (id, draft) in tasks::drafted(judgement) {
        if let (Some(task), Some(Stage::Held)) = (&judgement[id].task, tasks::stage(judgement, id))
        {
            let (path, text) = (draft.source_ref.clone(), Some(task.body.clone()));
            items.push(Item { path, waiting: vec![task.from], text, ..decision(judgement, draft) });
        }
    }
    for note in judgement.files.in_role(Role::Note).filter(|&id| notes::is_open(judgement, id)) {
        let file = &judgement[note];
        let reason = format!("a note from {} on {}", Code::join(file.codes(), ", "), file.topic());
        items.push(plain_item(judgement, note, Kind::Note, reason));
    }
    let stalled = stalled::at(judgement, now).0;
    let shown =
        HashSet::from_iter(stalled.iter().flat_map(|it| proposal::holds(judgement, it.proposal)));
    items.extend(stalled.into_iter().map(|it| stalled_item(judgement, it)));
    items.extend(other_mail(judgement, &shown));
    items.extend(judgement.config.amendment.iter().map(|it| Item {
        id: Some(it.id.clone()),
        path: loom_judge::config::FILE_NAME.into(),
        agreement: Some(it.sentence()),
        reason: "the settings or the signers file have been edited, and that has no effect until you seal it".into(),
        since: it.since,
        ..Item::default()
    }));
    items.sort_by_cached_key(|it| {
        (it.verdict != Some(Verdict::Void), it.kind, it.since, it.path.clone())
    });
    items
}

fn stalled_item(judgement: &Judgement, Stalled { proposal, round, reason }: Stalled) -> Item {
    let draft = proposal::draft(judgement, proposal, &round);
    let item = decision(judgement, &draft);
    let waiting = item.waiting.iter().copied().filter(|it| !round.missing.contains(it)).collect();
    let (path, since) = (judgement[proposal].path.clone(), judgement.time(&judgement[proposal]));
    let (kind, reason) = if draft.is_permit() {
        (Kind::Permit, "it asks to change locked files".into())
    } else {
        (Kind::Stalled, reason)
    };
    Item { path, kind, reason, waiting, since, missing: round.missing, ..item }
}

/// The holds that no other item shows, and what was written to the Captain outside the inbox.
fn other_mail(judgement: &Judgement, shown: &HashSet<FileId>) -> Vec<Item> {
    let may_be_mail = |&id: &FileId| {
        let file = &judgement[id];
        let is_for_captain = || round::recipients(judgement, id).contains(&Code::CAPTAIN);
        matches!(file.role, Role::Message | Role::Objection | Role::Hold | Role::Void)
            && file.task.is_none()
            && !proposal::is_one(judgement, id)
            && !shown.contains(&id)
            && (file.is_hold() || is_for_captain())
    };
    let tips = open::tips(judgement, judgement.files.unordered().filter(may_be_mail));
    let owed = tips.iter().filter(|tip| tip.awaiting.contains(&Code::CAPTAIN));
    let item = |id: FileId| {
        let file = &judgement[id];
        let what = if file.is_hold() { "a hold" } else { "a message" };
        let reason = format!("{what} from {} on {}", Code::join(file.codes(), ", "), file.topic());
        plain_item(judgement, id, Kind::Note, reason)
    };
    owed.filter_map(|tip| judgement.files.at(&tip.path)).map(item).collect()
}

/// Whether the Captain voided what this joint says, before it got stuck.
fn was_voided(judgement: &Judgement, joint: FileId) -> bool {
    let file = &judgement[joint];
    judgement.files.mentioning(&file.name).iter().map(|&id| &judgement[id]).any(|notice| {
        notice.agreement() == file.agreement()
            && notice_id(&notice.name).is_some_and(|id| judgement.has_void(&id, &file.name))
    })
}

/// What it supersedes. Where a rival has been sealed first, a seal would replace that.
pub(crate) fn replaced(judgement: &Judgement, row: &Row) -> Vec<Replaced> {
    let replaced = |id: &KeystoneId| {
        let old = judgement.ledger.row(id);
        let conditions = old.and_then(|old| old.conditions.clone());
        Replaced {
            id: id.clone(),
            agreement: old.map(|old| old.terms.agreement.clone()),
            conditions,
        }
    };
    let (ledger, rivals) = (&judgement.ledger, judgement.ledger.rivals(row));
    let is_pending = ledger.get(&row.id).is_none_or(|at| ledger.is_contested(at));
    let rivals = Vec::from_iter(rivals.into_iter().filter(|_| is_pending).map(|at| &ledger[at].id));
    let is_there = |id: &&KeystoneId| {
        rivals.is_empty() || ledger.get(id).is_none_or(|at| ledger.is_in_force(at))
    };
    row.terms
        .superseded
        .iter()
        .filter(is_there)
        .chain(rivals.iter().copied())
        .map(replaced)
        .collect()
}

fn decision(judgement: &Judgement, row: &Row) -> Item {
    let (grounds, is_task) =
        (story::grounds(judgement, row), judgement.task_with(&row.id).is_some());
    let endorsements = if is_task { Vec::new() } else { story::endorsements(judgement, &grounds) };
    let notes =
        notes::about(judgement, &grounds).into_iter().filter(|&id| notes::is_open(judgement, id));
    Item {
        id: Some(row.id.clone()),
        path: plan::notice_path(judgement, row, Action::Routed),
        source_ref: Some(row.source_ref.clone()),
        agreement: Some(row.terms.agreement.clone()),
        reason: Reason::in_words(&story::reasons(judgement, row)).unwrap_or_default(),
        kind: Kind::Decision,
        waiting: row.terms.codes(),
        since: match grounds.last().filter(|_| judgement.ledger.get(&row.id).is_none()) {
            Some(&joint) => judgement.time(&judgement[joint]),
            None => row.time(judgement.config.zone).unwrap_or_default(),
        },
        replaces: replaced(judgement, row),
        text: None,
        attachments: notes::attachments(judgement, &grounds),
        notes: notes.map(|id| judgement[id].path.clone()).collect(),
        verdict: judgement.held_as(row),
        endorsed_by: endorsements.iter().filter_map(|&id| judgement[id].author()).collect(),
        frame: frame_of_row(judgement, row),
        drift: judgement.drift_account(row),
        signed_by: signed_by(judgement, row),
        scope: row.scope.clone(),
        objections: judgement
            .source_of(row)
            .map(|id| disputes::against(judgement, id, &row.terms.agreement))
            .unwrap_or_default(),
        history: judgement.ledger.refusals_like(row),
        row: Some(row.clone()),
        ..Item::default()
    }
}

pub(crate) fn signed_by(judgement: &Judgement, row: &Row) -> Vec<Code> {
    let mut row = row.clone();
    row.check_consents(&judgement.config.trust);
    row.signed_by
}

fn plain_item(judgement: &Judgement, id: FileId, kind: Kind, reason: String) -> Item {
    let file = &judgement[id];
    Item {
        id: None,
        path: file.path.clone(),
        source_ref: Some(file.path.clone()),
        agreement: file.agreement().map(str::to_owned),
        reason,
        kind,
        waiting: file.codes().to_vec(),
        since: judgement.time(file),

        text: file.header.words.clone().filter(|_| kind == Kind::Note),
        attachments: notes::attachments(judgement, &[id]),

        frame: file.header.frame.as_deref().cloned().unwrap_or_default(),
        objections: file
            .agreement()
            .map(|it| disputes::against(judgement, id, it))
            .unwrap_or_default(),
        ..Item::default()
    }
}
