//! How the drift guard's findings show: as holds, in the inbox, and as a note about a missing model.

use super::{Action, Effect, FileId, State, Weave, Write};
use crate::drift::{Finding, papers};
use loom_format::artifact::Role;
use loom_format::keystone::Row;

impl Weave<'_> {
    /// What the guard made of the joints that had no row, each with the row that it measured.
    pub(super) fn drift_findings(&self) -> Vec<(FileId, &Row, &Finding)> {
        let measured =
            self.outcomes.iter().filter_map(|(&id, it)| Some((id, it.drift.as_deref()?)));
        let mut found: Vec<_> = measured.map(|(id, (row, finding))| (id, row, finding)).collect();
        found.sort_by_key(|it| &self.files[it.0].path);
        found
    }

    /// What the guard's hold on a row or a draft says, or will say once it is written.
    pub(super) fn drift_account(&self, row: &Row) -> Option<String> {
        let written = self.holds_on(row).into_iter().find(|&id| self.is_drift_hold(id, row));
        match self.derived.get(&row.id).and_then(|joint| self.outcomes[joint].drift.as_deref()) {
            Some((_, Finding::Measured(measure))) => Some(measure.account()),
            _ => self.files[written?].header.words.clone(),
        }
    }

    /// The holds that are due, and the one note about joints that wait for a model.
    pub(super) fn drift_effects(&self, in_scope: &dyn Fn(&str) -> bool) -> Vec<Effect> {
        let mut effects = Vec::new();
        let mut first_waiting = None;
        for (joint, row, finding) in self.drift_findings() {
            let file = &self.files[joint];
            match (finding, self.state(joint)) {
                (Finding::Measured(measure), Some(State::Pending(_))) if in_scope(&file.path) => {
                    let path = format!("{}/{}", file.folder(), papers::hold_name(&row.terms));
                    let text = Some(papers::hold(&row.terms, &row.tools, measure));
                    let write = Write::Notice { text, copies: Vec::new() };
                    // One that is being written, or is ignored, would be written again and again.
                    if self.files.at(&path).is_none_or(|id| !self.files[id].is_unread)
                        && self.config().is_scanned(&path)
                    {
                        effects.push(Effect::of_row(Action::Held, row, path, write));
                    }
                }
                (Finding::Unmeasured(_), _) => _ = first_waiting.get_or_insert(row),
                _ => {}
            }
        }
        effects.extend(self.outage_effect(first_waiting));
        effects
    }

    fn outage_effect(&self, first_waiting: Option<&Row>) -> Option<Effect> {
        let inbox = &self.config().paths.inbox;
        let notes = self.files.in_role(Role::Note).map(|id| &self.files[id]);
        let open = notes.filter(|it| it.is_failsafe_note() && it.folder() == inbox);
        let (action, name, folder, text) = match (first_waiting, open.min_by_key(|it| &it.name)) {
            (Some(row), None) => {
                let text = Some(papers::NOTE.to_owned());
                (Action::Escalated, papers::note_name(&row.terms), inbox.clone(), text)
            }
            (None, Some(note)) if self.scene.gauge.is_none_or(|it| it.check().is_ok()) => {
                (Action::Filed, note.name.clone(), self.config().paths.decided(), None)
            }
            _ => return None,
        };
        let path = format!("{folder}/{name}");
        let copies = self.files.named(&name).map(|id| self.files[id].path.clone());
        let write = Write::Notice { text, copies: copies.filter(|it| *it != path).collect() };
        Some(Effect { action, id: name, path, source_ref: None, agreement: None, write })
    }
}
