//! The files behind a joint, and what each of them stands for.

use foldhash::HashSet;
use loom_format::artifact::is_same_sentence;
use loom_format::{Code, Mode, Reference, Role, Row, reach, sorted};

use super::links::{Break, Few, Graph};
use crate::files::{FileId, Target};

const MOST_CITED: usize = 100;

/// All that a joint's back-references reach before earlier joints.
pub(crate) struct Walk {
    pub(crate) files: Vec<FileId>,
    pub(crate) members: HashSet<FileId>,
    /// The earlier joints and pruned keystones at which it ended.
    pub(crate) ends: Vec<Target>,
    /// Places where more of the thread may yet arrive.
    pub(crate) holes: Vec<Hole>,
}

#[derive(Clone)]
pub(crate) struct Hole {
    pub(crate) file: FileId,
    /// What it cites in vain. `None` if the file itself has not been read.
    pub(crate) reference: Option<Reference>,
}

impl Graph<'_> {
    pub(crate) fn walk(&self, joint: FileId) -> Walk {
        let mut walk = self.walk_from(&[joint]);
        walk.files.remove(0);
        walk.members.remove(&joint);
        walk.ends.retain(|&end| end != Target::File(joint));
        walk
    }

    /// The walk of a joint that would cite these files.
    pub(crate) fn walk_from(&self, cited: &[FileId]) -> Walk {
        let (mut ends, mut holes) = (Vec::new(), Vec::new());
        let files = reach(cited.iter().copied(), |id| {
            let file = &self[id];
            let mut parents = Few::new();
            if file.is_unread {
                holes.push(Hole { file: id, reference: None });
            }
            for reference in &file.header.cites {
                match self.resolve(file.folder(), reference).map(|target| self.subject(target)) {
                    Ok(Target::File(parent)) if !self.ends_walk(parent) => parents.push(parent),
                    Ok(end @ (Target::File(_) | Target::Keystone(_))) => ends.push(end),
                    Err(Break::Unresolved | Break::Ambiguous(_)) if self.awaits(id, reference) => {
                        holes.push(Hole { file: id, reference: Some(reference.clone()) });
                    }
                    _ => {}
                }
            }
            parents
        });
        Walk { members: files.iter().copied().collect(), files, ends: sorted(ends), holes }
    }

    /// Frontmatter has room for only so many names. From a longer list, this drops the files from
    /// which others on it descend: a file that cites the rest descends from those too.
    pub fn keep_citable(&self, cited: &mut Vec<FileId>) {
        if cited.len() > MOST_CITED {
            let parents =
                cited.iter().flat_map(|&id| self.parents(id)).filter(|&it| !self.ends_walk(it));
            let earlier = self.walk_from(&Vec::from_iter(parents)).members;
            cited.retain(|id| !earlier.contains(id));
        }
    }

    pub fn ends_walk(&self, id: FileId) -> bool {
        self[id].role == Role::Joint && !self.is_withdrawn(id)
    }

    /// Whether a broken reference may still bring more of the thread.
    fn awaits(&self, id: FileId, reference: &Reference) -> bool {
        reference.is_stamped()
            && !matches!(self[id].role, Role::Notice | Role::Adopted)
            && !self.is_settled(id)
            && !self.is_withdrawn(id)
    }

    /// A party's last words among `members`: its files there that none of its other files follows.
    /// Only files that `count` are considered.
    pub(crate) fn last_words(
        &self,
        party: Code,
        members: &HashSet<FileId>,
        count: impl Fn(FileId) -> bool,
    ) -> Vec<FileId> {
        let speaks = |&id: &FileId| {
            let file = &self[id];
            file.author() == Some(party)
                && file.role != Role::Adopted
                && count(id)
                && !self.is_bare_withdrawal(id)
                && !self.is_withdrawn(id)
        };
        let mut own: Vec<FileId> = members.iter().copied().filter(speaks).collect();
        if own.iter().any(|&id| !self.is_data(id)) {
            own.retain(|&id| !self.is_data(id));
        }
        if own.len() > 1 {
            let inside = |id| self.parents(id).into_iter().filter(|it| members.contains(it));
            let earlier = reach(own.iter().flat_map(|&id| inside(id)), inside);
            let earlier: HashSet<FileId> = earlier.into_iter().collect();
            own.retain(|id| !earlier.contains(id));
        }
        self.files.sorted(own)
    }

    pub(crate) fn is_data(&self, id: FileId) -> bool {
        matches!(self[id].role, Role::Attachment | Role::Signal)
    }

    /// A file that takes something back and says nothing else. It is nobody's last word.
    pub fn is_bare_withdrawal(&self, id: FileId) -> bool {
        let file = &self[id];
        !file.header.withdraws.is_empty()
            && file.role == Role::Message
            && file.agreement().is_none()
            && !self.has_error(id)
    }

    /// The sentences that these files stand for: each one's own, or for an ACK without one, those
    /// of all that it cites.
    pub fn stands_for(&self, files: impl IntoIterator<Item = FileId>) -> Vec<&str> {
        let mut sentences = Vec::new();
        reach(files.into_iter().map(Target::File), |target| {
            match target {
                Target::File(id) => match self[id].agreement() {
                    Some(sentence) => sentences.push(sentence),
                    None if self[id].role == Role::Ack => return self.targets(id),
                    None => {}
                },
                Target::Keystone(place) => sentences.push(&self.ledger[place].terms.agreement),
                Target::Consent(_) | Target::Other => {}
            }
            Few::new()
        });
        sentences
    }

    /// Whether a file is sound, and stands for this sentence or is an ACK that stands for no other.
    pub(crate) fn is_consent(&self, id: FileId, sentence: &str) -> bool {
        let (role, sentences) = (self[id].role, self.stands_for([id]));
        !role.is_stop()
            && (role == Role::Ack || !sentences.is_empty())
            && sentences.iter().all(|other| is_same_sentence(other, sentence))
            && !self.has_error(id)
            && self.is_vouched_for(id)
    }

    /// These last words, and the proposals that those of them which are ACKs stand for.
    pub(crate) fn with_proposals(&self, words: &[FileId], sentence: &str) -> Vec<FileId> {
        let echoes = |id: &FileId| {
            let (role, own) = (self[*id].role, self[*id].agreement());
            role != Role::Joint
                && own.map_or(role == Role::Ack, |it| is_same_sentence(it, sentence))
        };
        reach(words.iter().copied(), |id| {
            self.parents(id).into_iter().filter(move |it| self[id].role == Role::Ack && echoes(it))
        })
    }

    /// The last words that a row names, as far as they survive.
    pub(crate) fn words_of_row(&self, row: &Row, folder: &str) -> Vec<FileId> {
        let find = |name: &String| self.resolve(folder, &Reference::to(name)).ok()?.file();
        row.consent_refs.iter().filter_map(find).collect()
    }

    /// A file of the walk that stands for this sentence and says `direction-change`.
    pub(crate) fn direction_change_in(&self, walk: &Walk, sentence: &str) -> Option<FileId> {
        let says_so = |id: &FileId| self[*id].header.mode == Some(Mode::DirectionChange);
        let saying = self.files.sorted(walk.files.iter().copied().filter(says_so));
        let stand_for_it = |files: &[FileId]| {
            self.stands_for(files.iter().copied()).iter().any(|it| is_same_sentence(it, sentence))
        };
        stand_for_it(&saying).then(|| saying.into_iter().find(|&id| stand_for_it(&[id])))?
    }
}
