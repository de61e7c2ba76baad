//! The agents' verdicts: holds, an auditor's void, and a validator's endorsement.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::{FileId, Target, Weave};
use loom_format::artifact::Role;
use loom_format::keystone::{Row, RowId};
use loom_format::reach::reach;
use loom_format::rule::Rule;
use loom_format::text::{clip, tidy};

impl Weave<'_> {
    /// Whether this is a HOLD, or a VOID that is not the Captain's.
    pub fn is_hold(&self, id: FileId) -> bool {
        matches!(self.files[id].role, Role::Hold | Role::Void) && !self.files[id].is_answer()
    }

    /// Whether a file is an agent's, in this role, and its author may give that verdict.
    fn has_standing(&self, id: FileId, role: Role) -> bool {
        let file = &self.files[id];
        file.role == role
            && !file.is_answer()
            && !file.violations.iter().any(|violation| violation.rule == Rule::Authority)
    }

    /// Whether this is an auditor's or a validator's VOID, which a seal must overrule.
    pub fn is_veto(&self, id: FileId) -> bool {
        self.has_standing(id, Role::Void)
    }

    /// How a hold is shown.
    pub fn hold_label(&self, id: FileId) -> &'static str {
        if self.is_veto(id) { "VOID" } else { "888_HOLD" }
    }

    /// A brake, as a reason for the Captain.
    pub(super) fn brake_reason(&self, id: FileId) -> String {
        let brake = &self.files[id];
        let kind = if self.is_hold(id) { self.hold_label(id) } else { "objection" };
        let summary = brake.header.words.as_deref().and_then(|words| words.lines().next());
        if let Some(summary) = summary.filter(|_| brake.is_guards_hold()) {
            return clip(summary, 600).into_owned();
        }
        let words = brake.header.words.as_ref().map(|it| format!(": {}", clip(&tidy(it), 200)));
        format!("the {kind} {} cites it{}", brake.name, words.unwrap_or_default())
    }

    /// The seals that get past these brakes.
    pub(super) fn overruling(&self, seals: &[FileId], brakes: &[FileId]) -> Vec<FileId> {
        let overrules = |&seal: &FileId| {
            let mut vetoes = brakes.iter().filter(|&&id| self.is_veto(id));
            self.files[seal].header.overrules
                || vetoes.all(|veto| self.parents(seal).contains(veto))
        };
        seals.iter().copied().filter(overrules).collect()
    }

    /// Whether a seal names a hold, under `releases` or among what it cites.
    pub(super) fn releases(&self, seal: FileId, hold: FileId) -> bool {
        self.files[seal].header.releases.contains(&self.files[hold].name)
            || self.parents(seal).contains(&hold)
    }

    /// The holds on joints that have rows. Holds are few, so they are followed to their rows.
    pub(super) fn find_held_rows(&self) -> HashMap<RowId, Vec<FileId>> {
        let holds = self.files.in_role(Role::Hold).chain(self.files.in_role(Role::Void));
        let mut holds: Vec<FileId> =
            holds.filter(|&id| self.is_hold(id) && !self.is_withdrawn(id)).collect();
        self.files.sort(&mut holds);
        let mut held: HashMap<RowId, Vec<FileId>> = HashMap::default();
        for hold in holds {
            let (file, mut rows) = (&self.files[hold], Vec::new());
            for joint in reach(self.parents(hold), |id| {
                if self.ends_walk(id) { Vec::new() } else { self.children(id) }
            }) {
                if file.is_in_inbox || self.files[joint].folder() == file.folder() {
                    rows.extend(self.ledger.of_joint(&self.files[joint].name));
                }
            }
            rows.extend(
                self.targets(hold)
                    .into_iter()
                    .filter_map(|it| if let Target::Keystone(at) = it { Some(at) } else { None }),
            );
            for place in rows {
                held.entry(place).or_default().push(hold);
            }
        }
        held
    }

    /// The holds on a keystone in force that the Captain has not released.
    pub(super) fn holds_on_row(&self, place: RowId) -> Vec<FileId> {
        let Some(holds) = self.held.get(&place).filter(|_| self.ledger.is_in_force(place)) else {
            return Vec::new();
        };
        let row = &self.ledger[place];
        let seals =
            LazyCell::new(|| if row.is_sealed { self.verdict(row).seals } else { Vec::new() });
        let is_released = |&hold: &FileId| {
            let name = &self.files[hold].name;
            let releases = |&seal: &FileId| self.releases(seal, hold);
            // Another clone may have held it, unseen by the one on which it was sealed.
            let is_stale = row.is_sealed && self.is_drift_hold(hold, row);
            row.released.contains(name) || is_stale || seals.iter().any(releases)
        };
        holds.iter().copied().filter(|hold| !is_released(hold)).collect()
    }

    /// The holds that stand against a row or a draft.
    pub fn holds_on(&self, row: &Row) -> Vec<FileId> {
        match (self.ledger.get(&row.id), self.derived.get(&row.id)) {
            (Some(place), _) => self.holds_on_row(place),
            (None, Some(joint)) => {
                self.outcomes[joint].brakes.iter().copied().filter(|&id| self.is_hold(id)).collect()
            }
            (None, None) => {
                self.task_with(&row.id).map(|it| self.task_holds(it)).unwrap_or_default()
            }
        }
    }

    /// The validators' seals that cite any of these files, or the notice of one.
    pub(super) fn endorsements(&self, cited: &[FileId]) -> Vec<FileId> {
        let mut found: Vec<FileId> = cited.iter().flat_map(|&id| self.children(id)).collect();
        found.retain(|&id| {
            self.has_standing(id, Role::Seal) && !self.has_error(id) && !self.is_withdrawn(id)
        });
        self.files.sort(&mut found);
        found
    }

    pub(super) fn names(&self, files: &[FileId]) -> Vec<String> {
        files.iter().map(|&id| self.files[id].name.clone()).collect()
    }
}
