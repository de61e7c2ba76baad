//! What has to be written so that the root shows a judgement.

use foldhash::HashSet;
use serde::Serialize;

use super::judge::State;
use super::{FileId, Target, Weave};
use loom_format::artifact::{Artifact, Role, notice_id, path};
use loom_format::keystone::{Row, RowId, Terms, notice};
use loom_format::reach::reach;
use loom_format::text::sha256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ratified => "ratified",
            Self::Sealed => "sealed",
            Self::Revoked => "revoked",
            Self::Routed => "routed",
            Self::Voided => "voided",
            Self::Held => "held",
            Self::Escalated => "escalated",
            Self::Filed => "filed",
        }
    }
}

impl Serialize for Action {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[derive(Clone, Debug)]
pub enum Write {
    Append(String),
    /// Puts a notice, a note or a hold at the effect's path, and takes away its other copies.
    Notice {
        text: Option<String>,
        copies: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    pub action: Action,
    pub id: String,
    /// The ledger, or the notice.
    pub path: String,
    pub source_ref: Option<String>,
    pub agreement: Option<String>,
    #[serde(skip)]
    pub write: Write,
}

impl Effect {
    pub(super) fn of_row(action: Action, row: &Row, path: String, write: Write) -> Self {
        Self {
            action,
            id: row.revokes.clone().unwrap_or_else(|| row.id.clone()),
            path,
            source_ref: Some(row.source_ref.clone()),
            agreement: Some(row.terms.agreement.clone()),
            write,
        }
    }

    /// The line that this adds to the ledger, if it adds one.
    pub fn row(&self) -> Option<&str> {
        if let Write::Append(row) = &self.write { Some(row) } else { None }
    }
}

impl Weave<'_> {
    /// The effects for the joints and answers at paths that are `in_scope`: rows first, each after
    /// those that it builds on, then notices.
    pub fn plan(&self, in_scope: &dyn Fn(&str) -> bool) -> Vec<Effect> {
        let concerns = |row: &Row| {
            let verdict = || self.claims(row.revokes.as_ref().unwrap_or(&row.id), &row.terms.name);
            let is_within = |id: FileId| in_scope(&self.files[id].path);
            in_scope(&row.source_ref)
                || self.files.named(&row.terms.name).any(is_within)
                || verdict().seals.into_iter().chain(verdict().voids).any(is_within)
        };
        let is_new = |place: &RowId| *place >= self.first_new_row;
        let asked = self.new_rows.iter().map(|it| it.0).filter(|&at| concerns(&self.ledger[at]));
        let needed = reach(asked, |place| self.ledger.parents(place).filter(is_new));
        let needed: HashSet<RowId> = needed.into_iter().collect();

        let mut effects = Vec::new();
        for &(place, action) in self.new_rows.iter().filter(|it| needed.contains(&it.0)) {
            let row = &self.ledger[place];
            let path = self.config().paths.keystones.clone();
            effects.push(Effect::of_row(action, row, path, Write::Append(row.json.clone())));
        }
        effects.extend(self.drift_effects(in_scope));
        let mut handled: HashSet<String> = HashSet::default();
        for (row, action) in self.noticed_rows() {
            if handled.insert(row.terms.id()) && concerns(row) {
                effects.extend(self.place_notice(row, action));
            }
        }
        let decided = self.config().paths.decided();
        let mut others: Vec<FileId> = self.agenda.notices.iter().copied().collect();
        others.retain(|&id| self.files[id].folder() != decided && !self.files[id].is_unread);
        self.files.sort(&mut others);
        for id in others {
            let file = &self.files[id];
            let Some(keystone) = notice_id(&file.name).filter(|it| !handled.contains(it)) else {
                continue;
            };
            let row = self.ledger.get(&keystone);
            let is_asked = in_scope(&file.path) || row.is_some_and(|at| concerns(&self.ledger[at]));
            // A joint is not gone just because its folder cannot be read.
            let may_be_hidden = self.subject(Target::File(id)) == Target::File(id)
                && self.files.in_role(Role::Inert).any(|folder| self.files[folder].is_unread);
            if is_asked && (row.is_some() || !(may_be_hidden || self.is_stuck_notice(id))) {
                effects.push(Effect {
                    action: Action::Filed,
                    id: keystone,
                    path: format!("{decided}/{}", file.name),
                    source_ref: None,
                    agreement: file.agreement().map(str::to_owned),
                    write: Write::Notice { text: None, copies: vec![file.path.clone()] },
                });
            }
        }
        effects.extend(
            self.escalations()
                .into_iter()
                .filter(|it| it.source_ref.as_deref().is_some_and(in_scope)),
        );
        effects
    }

    /// The rows and drafts that must have a notice, open ones first. One that was answered before
    /// it had a notice gets a decided one, so the inbox ends the same in any order of arrival.
    pub(super) fn noticed_rows(&self) -> Vec<(&Row, Action)> {
        let reviewed = self.under_review().into_iter().map(|at| (&self.ledger[at], Action::Routed));
        let judged = self.judged().into_iter().filter_map(|joint| {
            let action = match self.state(joint)? {
                State::Sealed(_) => Action::Filed,
                _ if self.is_ratified(joint) => return None,
                State::Pending(_) => Action::Routed,
                State::Voided => Action::Voided,
                _ => return None,
            };
            Some((self.draft(joint)?, action))
        });
        reviewed.chain(judged).collect()
    }

    /// The effect that leaves exactly one true notice for a row, if that is not so already.
    fn place_notice(&self, row: &Row, action: Action) -> Option<Effect> {
        let terms: &Terms = &row.terms;
        let inbox = &self.config().paths.inbox;
        let folder =
            if action == Action::Routed { inbox.clone() } else { self.config().paths.decided() };
        let (name, text) =
            (notice::name(terms), notice::text(terms, &self.frame_of_row(row).evidence));
        let hash = sha256(text.as_bytes());
        let mut copies: Vec<_> = self.files.named(&name).map(|id| &self.files[id]).collect();
        copies.retain(|copy| path::is_within(&copy.path, inbox));
        let is_right =
            |copy: &&Artifact| copy.folder() == folder && copy.sha256.as_ref() == Some(&hash);
        if copies.iter().any(|copy| copy.is_unread)
            || (copies.len() == 1 && copies.iter().all(is_right))
        {
            return None;
        }
        let path = format!("{folder}/{name}");
        let copies = copies.iter().map(|copy| copy.path.clone());
        let copies = copies.filter(|copy| *copy != path).collect();
        Some(Effect::of_row(action, row, path, Write::Notice { text: Some(text), copies }))
    }

    /// Whether a notice's joint is still there and unchanged, but kept back by an error or a wait.
    pub(super) fn is_stuck_notice(&self, notice: FileId) -> bool {
        let Target::File(joint) = self.subject(Target::File(notice)) else { return false };
        let (file, notice) = (&self.files[joint], &self.files[notice]);
        let is_unchanged = match self.draft(joint) {
            Some(draft) => notice_id(&notice.name).as_ref() == Some(&draft.id),
            None => {
                file.is_unread
                    || (file.agreement() == notice.agreement()
                        && file.parties() == notice.parties())
            }
        };
        let id = notice_id(&notice.name).unwrap_or_default();
        is_unchanged
            && matches!(self.state(joint), Some(State::Invalid | State::Waiting(_)))
            && !self.has_void(&id, &file.name)
    }
}
