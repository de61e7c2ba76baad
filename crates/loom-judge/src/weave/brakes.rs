//! The objections, holds and voids of a folder.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::walk::Walk;
use super::{FileId, Weave};
use loom_format::artifact::{Role, sentence_key};
use loom_format::rule::Rule;

#[derive(Default)]
pub(super) struct Brakes {
    /// From a file to the brakes that cite it.
    citing: HashMap<FileId, Vec<FileId>>,
    /// The joints with no row that a brake cites, by their sentences.
    stopped: HashMap<String, Vec<FileId>>,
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
        let broken =
            live.iter().copied().find(|&id| self.is_broken_brake(id)).or(self.answers.unread);
        let mut brakes = Brakes { broken, ..Brakes::default() };
        // A hold that cites a notice is naturally dropped beside it.
        let beside_notices = self.files.brakes_in(&self.config().paths.inbox).iter().copied();
        live.extend(beside_notices.filter(|&id| self.is_hold(id) && !self.is_withdrawn(id)));
        for id in live {
            for parent in self.parents(id) {
                brakes.citing.entry(parent).or_default().push(id);
                let cited = &self.files[parent];
                if let Some(sentence) = cited
                    .agreement()
                    .filter(|_| cited.role == Role::Joint && !self.is_ratified(parent))
                {
                    brakes.stopped.entry(sentence_key(sentence)).or_default().push(parent);
                }
            }
        }
        let brakes = Rc::new(brakes);
        self.memo.brakes.borrow_mut().insert(folder.to_owned(), Rc::clone(&brakes));
        brakes
    }

    pub(super) fn is_broken_brake(&self, id: FileId) -> bool {
        self.has_error_where(id, |rule| rule != Rule::Authority)
    }

    /// The brakes in a folder that cite any of these files.
    pub(super) fn brakes_citing(&self, folder: &str, cited: &HashSet<FileId>) -> Vec<FileId> {
        let brakes = self.brakes(folder);
        cited.iter().filter_map(|id| brakes.citing.get(id)).flatten().copied().collect()
    }

    /// The objections to a file or to what it rests on, from which it does not itself descend.
    pub fn objections_to(&self, id: FileId) -> Vec<FileId> {
        let members = self.walk_from(&[id]).members;
        let mut found = self.brakes_citing(self.files[id].folder(), &members);
        found.retain(|it| self.files[*it].role == Role::Objection && !members.contains(it));
        self.files.sort(&mut found);
        found
    }

    /// The brakes in a joint's folder that cite it or a file of its walk, in order of path. Those
    /// on an earlier stamping of the same consents count too, or stamping again would shed them.
    pub(super) fn brakes_on(&self, joint: FileId, sentence: &str, walk: &Walk) -> Vec<FileId> {
        let brakes = self.brakes(self.files[joint].folder());
        let on = |id: &FileId| brakes.citing.get(id).into_iter().flatten().copied();
        let mut found: Vec<FileId> = walk.files.iter().chain([&joint]).flat_map(on).collect();
        let twins =
            (!brakes.stopped.is_empty()).then(|| brakes.stopped.get(&sentence_key(sentence)));
        for twin in twins.flatten().into_iter().flatten().filter(|&&twin| twin != joint) {
            let mut shared = self.walk(*twin).files;
            shared.retain(|id| walk.members.contains(id));
            let bears = |&brake: &FileId| {
                let author = self.files[brake].author();
                let is_party = author.is_some_and(|code| self.files[joint].codes().contains(&code));
                let is_own_word = self.files[brake].role == Role::Objection && is_party;
                shared.iter().any(|&id| !is_own_word || self.files[id].author() == author)
            };
            found.extend(on(twin).filter(bears));
        }
        self.files.sort(&mut found);
        found
    }
}
