//! What has to be written so that the root shows a judgement.

use foldhash::HashSet;
use loom_format::keystone::notice;
use loom_format::{
    Artifact, Digest, KeystoneId, Role, RootPath, Row, RowId, notice_id, path, reach,
};
use serde::Serialize;

use crate::drift::hold_file;
use crate::files::{FileId, Target};
use crate::judgement::Judgement;
use crate::loops;
use crate::outcome::State;
use crate::stages::answers::Answers;
use crate::stages::frames::frame_of_row;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Ratified,
    Sealed,
    Revoked,
    /// A notice goes into the inbox.
    Routed,
    Voided,
    /// The drift guard's hold goes beside a joint.
    Held,
    /// The Captain gets a note: a critical thread loops, or a model cannot be run.
    Escalated,
    /// A notice moves to `decided/`.
    Filed,
}

impl Action {
    /// What appending this row does.
    pub fn of(row: &Row) -> Self {
        match (&row.revokes, row.is_sealed) {
            (Some(_), _) => Self::Revoked,
            (None, true) => Self::Sealed,
            (None, false) => Self::Ratified,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Write {
    Append(Box<Row>),
    /// Puts a notice, a note or a hold at the effect's path, and takes away its other copies. With
    /// no text, a copy is moved there.
    Place {
        text: Option<String>,
        copies: Vec<RootPath>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    pub action: Action,
    /// A keystone's id, or for a note the name of a file.
    pub id: String,
    /// The ledger, or the notice.
    pub path: RootPath,
    pub source_ref: Option<RootPath>,
    pub agreement: Option<String>,
    #[serde(skip)]
    pub write: Write,
}

impl Effect {
    fn new(action: Action, id: &str, path: impl Into<RootPath>, write: Write) -> Self {
        Self { action, id: id.into(), path: path.into(), source_ref: None, agreement: None, write }
    }

    fn of_row(action: Action, row: &Row, path: RootPath, write: Write) -> Self {
        let (source_ref, agreement) =
            (Some(row.source_ref.clone()), Some(row.terms.agreement.clone()));
        Self { source_ref, agreement, path, ..Self::new(action, row.keystone_id(), "", write) }
    }

    /// The row that this adds to the ledger, if it adds one.
    pub fn row(&self) -> Option<&Row> {
        if let Write::Append(row) = &self.write { Some(row) } else { None }
    }
}

fn new_file(text: String) -> Write {
    Write::Place { text: Some(text), copies: Vec::new() }
}

/// Whether the command was asked about a path.
type Scope<'a> = &'a dyn Fn(&str) -> bool;

pub fn all(judgement: &Judgement) -> Vec<Effect> {
    within(judgement, &|_| true)
}

/// The effects for the joints and answers in scope: rows first, each after those that it builds on,
/// then holds, notices and notes.
pub fn within(judgement: &Judgement, in_scope: Scope<'_>) -> Vec<Effect> {
    let ledger = &judgement.ledger;
    let concerns = |row: &Row| {
        let is_within = |id: FileId| in_scope(&judgement[id].path);
        let is_answered_within = || {
            let Answers { seals, voids } =
                judgement.answers.claimed(judgement, row.keystone_id(), &row.terms.name);
            seals.into_iter().chain(voids).any(is_within)
        };
        in_scope(&row.source_ref)
            || judgement.files.named(&row.terms.name).any(is_within)
            || is_answered_within()
    };
    let asked = judgement.due_rows.iter().filter(|it| concerns(&it.1)).map(|it| it.0);
    let needed = reach(asked, |place| ledger.parents(place).filter(|&it| !ledger.is_written(it)));
    let needed: HashSet<RowId> = needed.into_iter().collect();
    let append = |row: &Row| {
        let path = judgement.config.paths.keystones.clone().into();
        Effect::of_row(Action::of(row), row, path, Write::Append(row.clone().into()))
    };
    let rows = judgement.due_rows.iter().filter(|it| needed.contains(&it.0));
    let mut effects: Vec<Effect> = rows.map(|it| append(&it.1)).collect();
    effects.extend(drift_holds(judgement, in_scope));
    effects.extend(outage_note(judgement));

    let mut handled: HashSet<KeystoneId> = HashSet::default();
    for (row, action) in noticed_rows(judgement) {
        if handled.insert(row.terms.id()) && concerns(row) {
            effects.extend(place_notice(judgement, row, action));
        }
    }
    for id in judgement.files.sorted(judgement.on_agenda(Role::Notice)) {
        let keystone = notice_id(&judgement[id].name).filter(|it| !handled.contains(it));
        let is_asked =
            |it: &KeystoneId| in_scope(&judgement[id].path) || ledger.row(it).is_some_and(concerns);
        effects.extend(keystone.filter(is_asked).and_then(|it| file_notice(judgement, id, &it)));
    }
    let looping = loops::critical_threads(judgement).into_iter().map(|id| &judgement[id]);
    effects
        .extend(looping.filter(|it| in_scope(&it.path)).filter_map(|it| loop_note(judgement, it)));
    effects
}

/// The rows and drafts that must have a notice, open ones first. One that was answered before it
/// had a notice gets a decided one, so the inbox ends the same in any order of arrival.
pub(crate) fn noticed_rows<'a>(judgement: &'a Judgement<'_>) -> Vec<(&'a Row, Action)> {
    let reviewed = judgement.under_review().into_iter();
    let judged = judgement.judged().into_iter().filter_map(|joint| {
        let action = match judgement.state(joint)? {
            State::Sealed(_) => Action::Filed,
            _ if judgement.is_ratified(joint) => return None,
            State::Pending(_) => Action::Routed,
            State::Voided => Action::Voided,
            _ => return None,
        };
        Some((judgement.draft(joint)?, action))
    });
    reviewed.map(|at| (&judgement.ledger[at], Action::Routed)).chain(judged).collect()
}

pub fn notice_path(judgement: &Judgement, row: &Row, action: Action) -> RootPath {
    let paths = &judgement.config.paths;
    let folder = if action == Action::Routed { paths.inbox.clone() } else { paths.decided() };
    format!("{folder}/{}", notice::name(&row.terms)).into()
}

/// The effect that leaves exactly one true notice for a row, if that is not so already.
fn place_notice(judgement: &Judgement, row: &Row, action: Action) -> Option<Effect> {
    let path = notice_path(judgement, row, action);
    let text = notice::text(&row.terms, &frame_of_row(judgement, row).evidence);
    let mut copies: Vec<_> =
        judgement.files.named(path::name(&path)).map(|id| &judgement[id]).collect();
    copies.retain(|copy| path::is_within(&copy.path, &judgement.config.paths.inbox));
    let is_right = matches!(copies[..], [only]
        if only.folder() == path::folder(&path) && only.sha256 == Some(Digest::of(&text)));
    if is_right || copies.iter().any(|copy| copy.is_unread) {
        return None;
    }
    let copies = copies.iter().map(|copy| copy.path.clone()).filter(|it| *it != path).collect();
    Some(Effect::of_row(action, row, path, Write::Place { text: Some(text), copies }))
}

/// Moves a notice that nothing calls for any more to `decided/`.
fn file_notice(judgement: &Judgement, id: FileId, keystone: &KeystoneId) -> Option<Effect> {
    let (file, decided) = (&judgement[id], judgement.config.paths.decided());
    // A joint is not gone just because its folder cannot be read.
    let may_be_hidden = || {
        judgement.subject(Target::File(id)) == Target::File(id)
            && judgement.files.in_role(Role::Inert).any(|folder| judgement[folder].is_unread)
    };
    let is_wanted = || may_be_hidden() || is_stuck_notice(judgement, id);
    let has_row = judgement.ledger.get(keystone).is_some();
    (file.folder() != decided && !file.is_unread && (has_row || !is_wanted())).then(|| {
        let write = Write::Place { text: None, copies: vec![file.path.clone()] };
        let effect =
            Effect::new(Action::Filed, keystone, format!("{decided}/{}", file.name), write);
        Effect { agreement: file.agreement().map(str::to_owned), ..effect }
    })
}

/// Whether a notice's joint is still there and unchanged, but kept back by an error or a wait.
pub fn is_stuck_notice(judgement: &Judgement, notice: FileId) -> bool {
    let Target::File(joint) = judgement.subject(Target::File(notice)) else { return false };
    let (file, notice) = (&judgement[joint], &judgement[notice]);
    let id = notice_id(&notice.name).unwrap_or_default();
    let says_the_same =
        || (file.agreement(), file.parties()) == (notice.agreement(), notice.parties());
    let is_unchanged = match judgement.draft(joint) {
        Some(draft) => id == draft.id,
        None => file.is_unread || file.is_garbled || says_the_same(),
    };
    is_unchanged
        && matches!(judgement.state(joint), Some(State::Invalid | State::Waiting(_)))
        && !judgement.has_void(&id, &file.name)
}

fn drift_holds(judgement: &Judgement, in_scope: Scope<'_>) -> Vec<Effect> {
    let holds = judgement.drifts().filter_map(|(joint, row, drift)| {
        let (file, measure) = (&judgement[joint], drift.measure()?);
        let text = hold_file::hold(row, measure);
        let path = format!("{}/{}", file.folder(), hold_file::hold_name(&row.terms, &text));
        // One that is being written, or is ignored, would be written again and again.
        let is_due = matches!(judgement.state(joint), Some(State::Pending(_)))
            && in_scope(&file.path)
            && judgement.files.at(&path).is_none_or(|id| !judgement[id].is_unread)
            && judgement.config.is_scanned(&path);
        let write = is_due.then(|| new_file(text))?;
        Some(Effect::of_row(Action::Held, row, path.into(), write))
    });
    holds.collect()
}

/// Writes or files the one note about joints that wait for a model.
fn outage_note(judgement: &Judgement) -> Option<Effect> {
    let (paths, files) = (&judgement.config.paths, judgement.files);
    let first_waiting = judgement.drifts().find(|it| it.2.measure().is_none());
    let notes = files.in_role(Role::Note).map(|id| &files[id]);
    let open = notes.filter(|it| it.is_failsafe_note() && it.folder() == paths.inbox);
    let (action, name, folder, text) = match (first_waiting, open.min_by_key(|it| &it.name)) {
        (Some((_, row, _)), None) => {
            let text = Some(hold_file::NOTE.to_owned());
            (Action::Escalated, hold_file::note_name(&row.terms), paths.inbox.clone(), text)
        }
        (None, Some(note)) if judgement.models.is_none_or(|it| it.check().is_ok()) => {
            (Action::Filed, note.name.clone(), paths.decided(), None)
        }
        _ => return None,
    };
    let path = format!("{folder}/{name}");
    let copies = files.named(&name).map(|id| files[id].path.clone()).filter(|it| **it != path);
    let write = Write::Place { text, copies: copies.collect() };
    Some(Effect::new(action, &name, path, write))
}

fn loop_note(judgement: &Judgement, first: &Artifact) -> Option<Effect> {
    let (name, text) = loops::note(first)?;
    let path = format!("{}/{name}", judgement.config.paths.inbox);
    let effect = Effect::new(Action::Escalated, &first.name, path, new_file(text));
    let is_new = judgement.files.named(&name).next().is_none();
    is_new.then(|| Effect { source_ref: Some(first.path.clone()), ..effect })
}
