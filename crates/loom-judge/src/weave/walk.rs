//! The files behind a joint, and what each of them stands for.

use foldhash::HashSet;

use super::links::{Break, Few};
use super::{FileId, Target, Weave};
use loom_format::artifact::{Code, Reference, Role};
use loom_format::reach::reach;

/// All that a joint's back-references reach before earlier joints.
pub(super) struct Walk {
    pub(super) files: Vec<FileId>,
    pub(super) members: HashSet<FileId>,
    /// The earlier joints and pruned keystones at which it stopped.
    pub(super) stops: Vec<Target>,
    /// Places where more of the thread may yet arrive.
    pub(super) holes: Vec<Hole>,
}

#[derive(Clone)]
pub(super) struct Hole {
    pub(super) file: FileId,
    /// What it cites in vain. `None` if the file itself has not been read.
    pub(super) reference: Option<Reference>,
}

impl<'a> Weave<'a> {
    pub(super) fn walk(&self, joint: FileId) -> Walk {
        let mut walk = self.walk_from(&[joint]);
        walk.files.remove(0);
        walk.members.remove(&joint);
        walk.stops.retain(|&stop| stop != Target::File(joint));
        walk
    }

    /// The walk of a joint that would cite these files.
    pub(super) fn walk_from(&self, cited: &[FileId]) -> Walk {
        let (mut stops, mut holes) = (Vec::new(), Vec::new());
        let files = reach(cited.iter().copied(), |id| {
            let file = &self.files[id];
            let mut parents = Few::new();
            if file.is_unread {
                holes.push(Hole { file: id, reference: None });
            }
            for reference in &file.header.cites {
                match self.resolve(file.folder(), reference).map(|target| self.subject(target)) {
                    Ok(Target::File(parent)) if !self.ends_walk(parent) => parents.push(parent),
                    Ok(stop @ (Target::File(_) | Target::Keystone(_))) => stops.push(stop),
                    Err(Break::Unresolved | Break::Ambiguous(_)) if self.awaits(id, reference) => {
                        holes.push(Hole { file: id, reference: Some(reference.clone()) });
                    }
                    _ => {}
                }
            }
            parents
        });
        stops.sort_unstable();
        stops.dedup();
        Walk { members: files.iter().copied().collect(), files, stops, holes }
    }

    pub(super) fn ends_walk(&self, id: FileId) -> bool {
        self.files[id].role == Role::Joint && !self.is_withdrawn(id)
    }

    /// Whether a broken reference may still bring more of the thread.
    fn awaits(&self, id: FileId, reference: &Reference) -> bool {
        reference.is_stamped()
            && !matches!(self.files[id].role, Role::Notice | Role::Adopted)
            && !self.is_settled(id)
            && !self.is_withdrawn(id)
    }

    /// A party's files among `members` from which none of its others there descends.
    pub(super) fn last_words(&self, party: Code, members: &HashSet<FileId>) -> Vec<FileId> {
        self.last_words_where(party, members, |id| self.files[id].role != Role::Adopted)
    }

    /// The same, of the party's files that `count`.
    pub(super) fn last_words_where(
        &self,
        party: Code,
        members: &HashSet<FileId>,
        count: impl Fn(FileId) -> bool,
    ) -> Vec<FileId> {
        let speaks = |&id: &FileId| {
            let file = &self.files[id];
            file.author() == Some(party)
                && count(id)
                && !self.is_bare_withdrawal(id)
                && !self.is_withdrawn(id)
        };
        let mut own: Vec<FileId> = members.iter().copied().filter(speaks).collect();
        let is_data = |id: FileId| matches!(self.files[id].role, Role::Attachment | Role::Signal);
        if own.iter().any(|&id| !is_data(id)) {
            own.retain(|&id| !is_data(id));
        }
        if own.len() > 1 {
            let inside = |id| self.parents(id).into_iter().filter(|it| members.contains(it));
            let earlier = reach(own.iter().flat_map(|&id| inside(id)), inside);
            let earlier: HashSet<FileId> = earlier.into_iter().collect();
            own.retain(|id| !earlier.contains(id));
        }
        self.files.sort(&mut own);
        own
    }

    /// A file that takes something back and says nothing else. It is nobody's last word.
    pub(super) fn is_bare_withdrawal(&self, id: FileId) -> bool {
        let file = &self.files[id];
        !file.header.withdraws.is_empty()
            && file.role == Role::Message
            && file.agreement().is_none()
            && !self.has_error(id)
    }

    /// The sentences that these files stand for: each one's own, or for an ACK without one, those
    /// of all that it cites.
    pub(super) fn stands_for(&self, files: impl IntoIterator<Item = FileId>) -> Vec<&str> {
        let mut sentences = Vec::new();
        reach(files.into_iter().map(Target::File), |target| {
            match target {
                Target::File(id) => match self.files[id].agreement() {
                    Some(sentence) => sentences.push(sentence),
                    None if self.files[id].role == Role::Ack => return self.targets(id),
                    None => {}
                },
                Target::Keystone(place) => sentences.push(&self.ledger[place].terms.agreement),
                Target::Consent(_) | Target::Other => {}
            }
            Few::new()
        });
        sentences
    }
}
