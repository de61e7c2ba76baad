//! A proposal and the answers to it: who has agreed, and whose word is still missing.

use foldhash::HashSet;

use super::{FileId, State, Weave};
use loom_format::artifact::{Code, Role, is_same_sentence, path};
use loom_format::reach::reach;

#[derive(Clone, Debug)]
pub struct Round {
    /// The proposal's author and recipients, sorted.
    pub parties: Vec<Code>,
    /// The parties whose consent a joint would lack.
    pub missing: Vec<Code>,
    /// The consents that a joint would cite.
    pub consents: Vec<FileId>,
    /// The objections that stand against it.
    pub objections: Vec<FileId>,
    /// The joints that have been stamped for it, and not withdrawn.
    pub joints: Vec<FileId>,
}

impl Weave<'_> {
    /// Whom a file is for: its `to`, else its folder's other parties, else those that it answers.
    pub fn recipients(&self, id: FileId) -> Vec<Code> {
        if self.is_undelivered(id) {
            return Vec::new();
        }
        let file = &self.files[id];
        let mut codes = file.header.to.to_vec();
        if file.header.to_all {
            codes.extend(self.config().roster.keys());
        }
        if codes.is_empty() {
            codes = self.folder_parties(file.folder()).unwrap_or_else(|| {
                self.parents(id).iter().flat_map(|&it| self.files[it].codes()).copied().collect()
            });
        }
        codes.retain(|&code| Some(code) != file.author() && code != Code::AXM);
        codes.sort_unstable();
        codes.dedup();
        codes
    }

    /// The parties of the nearest folder in coord that is named for some.
    pub fn folder_parties(&self, folder: &str) -> Option<Vec<Code>> {
        let coord = &self.config().paths.coord;
        let below = folder.strip_prefix(coord).filter(|_| path::is_within(folder, coord))?;
        below.rsplit('/').find_map(Code::of_folder)
    }

    /// The file that first put forward the one sentence for which this file stands.
    pub fn proposal(&self, id: FileId) -> Option<FileId> {
        let sentences = self.stands_for([id]);
        let (sentence, others) = sentences.split_first()?;
        if others.iter().any(|other| !is_same_sentence(other, sentence)) {
            return None;
        }
        let states_it = |id: FileId| {
            self.files[id].agreement().is_some_and(|it| is_same_sentence(it, sentence))
        };
        let is_bare_ack =
            |id: FileId| self.files[id].role == Role::Ack && self.files[id].agreement().is_none();
        let echoes = reach([id], |at| {
            let is_ack = self.files[at].role == Role::Ack;
            self.parents(at)
                .into_iter()
                .filter(move |&it| is_ack && (states_it(it) || is_bare_ack(it)))
        });
        echoes.into_iter().rfind(|&it| states_it(it))
    }

    /// Whether a file puts a sentence forward for agreement, and has not been withdrawn.
    pub fn proposes(&self, id: FileId) -> bool {
        let file = &self.files[id];
        file.agreement().is_some()
            && !matches!(file.role, Role::Joint | Role::Notice | Role::Seal | Role::Void)
            && !self.is_withdrawn(id)
    }

    pub fn round(&self, proposal: FileId) -> Round {
        let sentence = self.files[proposal].agreement().unwrap_or_default();
        let states_it = |id: FileId| {
            self.files[id].agreement().is_some_and(|it| is_same_sentence(it, sentence))
        };
        let mut joints = Vec::new();
        let members = reach([proposal], |id| {
            let mut later = self.children(id);
            joints.extend(later.iter().filter(|&&it| self.ends_walk(it) && states_it(it)));
            // An objection to a joint of this round belongs to the round.
            later.retain(|&it| !self.ends_walk(it) || (states_it(it) && !self.is_ratified(it)));
            later
        });
        self.files.sort(&mut joints);
        let parties = self.round_parties(proposal, &members, sentence);

        // Talk that takes no side changes nobody's word, unless a consent comes to cite it.
        let stating = members.iter().copied().filter(|&id| self.files[id].agreement().is_some());
        let acks_of =
            |id| self.children(id).into_iter().filter(|&it| self.files[it].role == Role::Ack);
        let standing: HashSet<FileId> = reach(stating, acks_of).into_iter().collect();
        let takes_side =
            |id: FileId| self.files[id].role == Role::Objection || standing.contains(&id);
        let members: HashSet<FileId> = members.into_iter().collect();
        let words = |&party: &Code| self.last_words_where(party, &members, takes_side);
        let mut words: Vec<FileId> = parties.iter().flat_map(words).collect();
        let is_consent = |id: FileId| id == proposal || self.is_consent(id, sentence);
        let (mut consents, dissents): (Vec<FileId>, Vec<FileId>) =
            words.drain(..).partition(|&id| is_consent(id));

        let walk = self.walk_from(&consents);
        let mut objections = self.brakes_citing(self.files[proposal].folder(), &walk.members);
        objections.extend(&dissents);
        objections.retain(|&id| {
            let is_open = |party: Code| {
                parties.contains(&party) && !self.has_consented_since(id, party, sentence)
            };
            id != proposal
                && self.files[id].role == Role::Objection
                && self.files[id].author().is_some_and(is_open)
        });
        self.files.sort(&mut objections);
        let is_missing = |&party: &Code| {
            let last = self.last_words(party, &walk.members);
            let is_own = |id: &FileId| self.files[*id].author() == Some(party);
            !consents.iter().any(is_own)
                || dissents.iter().chain(&objections).any(is_own)
                || !last.iter().all(|&word| self.is_consent(word, sentence))
        };
        let missing = parties.iter().copied().filter(is_missing).collect();
        let cited: HashSet<FileId> = consents.iter().flat_map(|&id| self.parents(id)).collect();
        consents.retain(|id| !cited.contains(id));
        Round { parties, missing, consents, objections, joints }
    }

    /// In an open room with no `to`, whoever consents is a party.
    fn round_parties(&self, proposal: FileId, members: &[FileId], sentence: &str) -> Vec<Code> {
        let mut parties = self.recipients(proposal);
        if parties.is_empty() {
            let consents = members.iter().filter(|&&id| self.is_consent(id, sentence));
            parties.extend(consents.filter_map(|&id| self.files[id].author()));
        }
        parties.extend(self.files[proposal].author());
        parties.retain(|code| !code.is_reserved());
        parties.sort_unstable();
        parties.dedup();
        parties
    }

    /// The joint of a round that has no error, if there is one.
    pub fn stamped(&self, round: &Round) -> Option<FileId> {
        round.joints.iter().copied().find(|&joint| self.state(joint) != Some(&State::Invalid))
    }
}
