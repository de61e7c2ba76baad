//! What is said in a thread after a file.

use loom_format::artifact::{is_same_sentence, sentence_key};
use loom_format::text::loose;
use loom_format::{Code, Role};

use super::links::Graph;
use super::memo::Sought;
use crate::files::FileId;

impl Graph<'_> {
    fn has_later(&self, sought: Sought, id: FileId, is_it: impl Fn(FileId) -> bool) -> bool {
        let find = |child| self.memo.later.find(&sought, child, |at| self.children(at), &is_it);
        self.children(id).into_iter().find_map(find).is_some()
    }

    /// Whether a file takes a turn in its thread. A hold, a note or a verdict answers nothing.
    pub fn takes_turn(&self, id: FileId) -> bool {
        let file = &self[id];
        !(matches!(file.role, Role::Notice | Role::Note | Role::Hold | Role::Signal | Role::Seal)
            || file.is_veto()
            || file.is_answer()
            || self.is_withdrawn(id)
            || self.is_bare_withdrawal(id))
    }

    /// Whether this party, or with `None` anyone, has taken a turn after a file. A note answers the
    /// Captain, since that is where a reply to the Captain goes.
    pub fn is_answered_by(&self, party: Option<Code>, id: FileId) -> bool {
        let is_own = |it: FileId| {
            let acts =
                |party| self[it].codes().iter().any(|&by| self.config.retired.acts_for(party, by));
            party.is_none_or(acts)
        };
        let is_note =
            |&it: &FileId| self[it].role == Role::Note && is_own(it) && !self.is_withdrawn(it);
        self.has_later(Sought::Turn(party), id, |it| is_own(it) && self.takes_turn(it))
            || (self[id].author() == Some(Code::CAPTAIN) && self.children(id).iter().any(is_note))
    }

    pub(crate) fn objects_later(&self, party: Code, id: FileId) -> bool {
        let is_it = |it: FileId| self[it].role == Role::Objection && self.is_live_word(party, it);
        self.has_later(Sought::Objection(party), id, is_it)
    }

    fn is_live_word(&self, party: Code, id: FileId) -> bool {
        self[id].author() == Some(party) && !self.is_withdrawn(id)
    }

    /// Whether the party gave this sentence its consent after an objection, and has let it stand.
    pub fn has_consented_since(&self, objection: FileId, party: Code, sentence: &str) -> bool {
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

    /// Whether a reply proposes something on another topic, and so takes no side on what it cites.
    pub(crate) fn changes_topic(&self, cited: FileId, reply: FileId) -> bool {
        let topics = self[cited].header.topic.as_ref().zip(self[reply].header.topic.as_ref());
        let states_another =
            |own| !self.stands_for([cited]).iter().any(|it| is_same_sentence(it, own));
        self[reply].role == Role::Message
            && topics.is_some_and(|(old, new)| old != new && loose(old) != loose(new))
            && self[reply].agreement().is_some_and(states_another)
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
            Vec::from_iter(
                self.children(id)
                    .into_iter()
                    .filter(|&it| !self.ends_walk(it) && !self.changes_topic(id, it)),
            )
        };
        let find = |reply| self.memo.later.find(&Sought::LastSide(party), reply, replies, is_last);
        replies(proposal).into_iter().filter_map(find).collect()
    }
}
