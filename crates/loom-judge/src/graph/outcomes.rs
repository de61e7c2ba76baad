//! The keystones that have come of a thread.

use std::rc::Rc;

use loom_format::{RowId, reach, sorted};

use super::links::Graph;
use super::memo::Sought;
use crate::files::{FileId, Target};

impl Graph<'_> {
    /// The keystones that came of the thread around a file, newest first. A ratified joint ends a
    /// thread, and what cites it starts another.
    pub fn keystones_of_thread(&self, id: FileId) -> Rc<[RowId]> {
        if let Some(known) = self.memo.outcomes_of_thread.borrow().get(&id) {
            return Rc::clone(known);
        }
        let mut rows = Vec::new();
        let members = reach([id], |at| {
            let mut near = self.children(at);
            rows.extend(near.iter().chain([&at]).flat_map(|&it| self.rows_of(it)));
            rows.extend(self.ledger.consented_by(&self[at].name));
            near.extend(self.parents(at));
            near.retain(|&it| !self.is_ratified(it));
            near
        });
        let mut rows = sorted(rows);
        rows.retain(|&at| !self.ledger.is_contested(at));
        self.ledger.sort_by_age(&mut rows, self.config.zone);
        let rows = Rc::from_iter(rows.into_iter().rev());
        let known = members.into_iter().map(|it| (it, Rc::clone(&rows)));
        self.memo.outcomes_of_thread.borrow_mut().extend(known);
        rows
    }

    /// Whether a file, or one from which it descends, cites or supersedes a keystone.
    pub fn knows_of(&self, id: FileId, place: RowId) -> bool {
        let keystone = self.joint_of(place).map_or(Target::Keystone(place), Target::File);
        let names_it = |at: FileId| {
            let file = &self[at];
            let mut named = file.header.cites.iter().chain(&file.header.supersedes);
            named.any(|it| {
                self.resolve(file.folder(), it).is_ok_and(|it| self.subject(it) == keystone)
            })
        };
        let earlier =
            |at| Vec::from_iter(self.parents(at).into_iter().filter(|&it| !self.is_ratified(it)));
        self.memo.later.find(&Sought::Citing(place), id, earlier, names_it).is_some()
    }

    /// The keystones of its thread that were agreed after a file was written, newest first.
    pub fn keystones_since(&self, id: FileId) -> impl Iterator<Item = RowId> + '_ {
        let (all, time) = (self.keystones_of_thread(id), self.time(&self[id]));
        let is_later = move |&at: &RowId| {
            self.ledger[at].time(self.config.zone) >= Some(time) || self.is_settled(id)
        };
        (0..all.len())
            .map(move |at| all[at])
            .take_while(is_later)
            .filter(move |&at| !self.knows_of(id, at))
    }
}
