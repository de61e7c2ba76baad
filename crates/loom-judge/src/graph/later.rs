//! What is said in a thread after a file.

use loom_format::artifact::sentence_key;
use loom_format::{Code, Role};

use super::links::Graph;
use super::memo::Sought;
use crate::files::FileId;

impl Graph<'_> {
    fn has_later(&self, sought: Sought, id: FileId, is_it: impl Fn(FileId) -> bool) -> bool {
        let find = |child| self.memo.later.find(&sought, child, |at| self.children(at), &is_it);
        self.children(id).into_iter().find_map(find).is_some()
    }

    /// Whether any file of the party's descends from this one.
    pub fn speaks_later(&self, party: Code, id: FileId) -> bool {
        self.has_later(Sought::File(party), id, |it| self[it].author() == Some(party))
    }

    pub(crate) fn objects_later(&self, party: Code, id: FileId) -> bool {
        let is_it = |it: FileId| self[it].role == Role::Objection && self.is_live_word(party, it);
        self.has_later(Sought::Objection(party), id, is_it)
    }

    fn is_live_word(&self, party: Code, id: FileId) -> bool {
        self[id].author() == Some(party) && !self.is_withdrawn(id)
    }

    /// Whether the party gave this sentence its consent after an objection, and has let it stand.
    pub(crate) fn has_consented_since(
        &self,
        objection: FileId,
        party: Code,
        sentence: &str,
    ) -> bool {
        let lasting_consent = |id: FileId| {
            let first = self.is_live_word(party, id).then(|| self.stands_for([id]).pop())??;
            (self.is_consent(id, first) && !self.objects_later(party, id))
                .then(|| sentence_key(first))
        };
        let (any, key) = (Sought::LastingConsent(party, None), sentence_key(sentence));
        let is_it = |id: FileId| lasting_consent(id).as_ref() == Some(&key);
        self.memo.later.may_meet(any, objection, &key, |at| self.children(at), lasting_consent)
            && self.has_later(Sought::LastingConsent(party, Some(key.clone())), objection, is_it)
    }

    /// `false` only if no joint with this sentence descends from the file.
    pub(crate) fn may_lead_to_joint(&self, id: FileId, sentence: &str) -> bool {
        let stated =
            |it: FileId| self[it].agreement().filter(|_| self.ends_walk(it)).map(sentence_key);
        let key = sentence_key(sentence);
        self.memo.later.may_meet(Sought::Joint, id, &key, |at| self.children(at), stated)
    }

    /// Some of a party's last words on a proposal: at most one for each reply to it. Each plainly
    /// takes a side, comes before any joint, and has nothing after it in which the party might.
    pub(crate) fn some_last_sides(&self, party: Code, proposal: FileId) -> Vec<FileId> {
        let states = |id: FileId| self[id].agreement().is_some();
        let is_plain_side = |id: FileId| self[id].role == Role::Objection || states(id);
        let may_be_side = |id: FileId| {
            self[id].author() == Some(party) && (is_plain_side(id) || self[id].role == Role::Ack)
        };
        let is_last = |id: FileId| {
            may_be_side(id)
                && (is_plain_side(id) || self.parents(id).into_iter().all(states))
                && !self.is_data(id)
                && !self.is_withdrawn(id)
                && !self.has_later(Sought::Side(party), id, may_be_side)
        };
        let replies = |id: FileId| {
            Vec::from_iter(self.children(id).into_iter().filter(|&it| !self.ends_walk(it)))
        };
        let find = |reply| self.memo.later.find(&Sought::LastSide(party), reply, replies, is_last);
        replies(proposal).into_iter().filter_map(find).collect()
    }
}
