//! Where the sentence that a file stands for was first put forward.

use foldhash::HashSet;
use loom_format::artifact::is_same_sentence;
use loom_format::{Role, reach};

use super::links::Graph;
use crate::files::{FileId, Target};

impl Graph<'_> {
    /// The first file with this one's sentence. A chain of ACKs is walked once, however many ask.
    pub(crate) fn origin(&self, id: FileId) -> Option<FileId> {
        let (mut known, mut seen) = (self.memo.origins.borrow_mut(), HashSet::default());
        let chain = std::iter::successors(Some(id), |&at| self.echoed(at));
        let unknown =
            Vec::from_iter(chain.take_while(|it| !known.contains_key(it) && seen.insert(*it)));
        for at in unknown.into_iter().rev() {
            let says_no_more = |origin: &Option<FileId>| {
                let first = origin.and_then(|it| self[it].agreement());
                self[at]
                    .agreement()
                    .is_none_or(|own| first.is_some_and(|it| is_same_sentence(it, own)))
            };
            let inherited =
                self.echoed(at).and_then(|it| known.get(&it).copied()).filter(says_no_more);
            known.insert(at, inherited.unwrap_or_else(|| self.walk_to_origin(at)));
        }
        known[&id]
    }

    /// The ACK that this ACK cites, if it cites nothing else.
    fn echoed(&self, id: FileId) -> Option<FileId> {
        let [Target::File(cited)] = self.targets(id)[..] else { return None };
        (self[id].role == Role::Ack && self[cited].role == Role::Ack).then_some(cited)
    }

    fn walk_to_origin(&self, id: FileId) -> Option<FileId> {
        let sentences = self.stands_for([id]);
        let (sentence, others) = sentences.split_first()?;
        if others.iter().any(|other| !is_same_sentence(other, sentence)) {
            return None;
        }
        let states_it =
            |id: FileId| self[id].agreement().is_some_and(|it| is_same_sentence(it, sentence));
        let is_bare_ack = |id: FileId| self[id].role == Role::Ack && self[id].agreement().is_none();
        let echoes = reach([id], |at| {
            let is_ack = self[at].role == Role::Ack;
            let cited = self.parents(at).into_iter();
            cited.filter(move |&it| is_ack && (states_it(it) || is_bare_ack(it)))
        });
        echoes.into_iter().rfind(|&it| states_it(it))
    }
}
