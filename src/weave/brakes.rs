//! The objections, holds and voids of a folder.

use std::rc::Rc;

use foldhash::HashMap;

use super::walk::Walk;
use super::{FileId, Weave};
use crate::rule::Rule;

#[derive(Default)]
pub(super) struct Brakes {
    /// From a file to the brakes that cite it.
    citing: HashMap<FileId, Vec<FileId>>,
    /// The first brake with an error. Nobody can tell what it would stop, so it stops everything.
    pub(super) broken: Option<FileId>,
}

impl Weave<'_> {
    pub(super) fn brakes(&self, folder: &str) -> Rc<Brakes> {
        if let Some(brakes) = self.memo.brakes.borrow().get(folder) {
            return Rc::clone(brakes);
        }
        let mut live = self.files.brakes_in(folder).to_vec();
        live.retain(|&id| !self.files[id].is_answer() && !self.is_withdrawn(id));
        self.files.sort(&mut live);
        let broken = live.iter().copied().find(|&id| self.is_broken_brake(id));
        let mut brakes = Brakes { broken, ..Brakes::default() };
        for id in live {
            for parent in self.parents(id) {
                brakes.citing.entry(parent).or_default().push(id);
            }
        }
        let brakes = Rc::new(brakes);
        self.memo.brakes.borrow_mut().insert(folder.to_owned(), Rc::clone(&brakes));
        brakes
    }

    pub(super) fn is_broken_brake(&self, id: FileId) -> bool {
        self.has_error_where(id, |rule| rule != Rule::Authority)
    }

    /// The brakes in a joint's folder that cite it or a file of its walk, in order of path.
    pub(super) fn brakes_on(&self, joint: FileId, walk: &Walk) -> Vec<FileId> {
        let brakes = self.brakes(self.files[joint].folder());
        let cited = walk.files.iter().chain([&joint]);
        let mut found: Vec<FileId> =
            cited.filter_map(|id| brakes.citing.get(id)).flatten().copied().collect();
        self.files.sort(&mut found);
        found
    }
}
