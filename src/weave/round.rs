//! A proposal and the answers to it: who has agreed, and whose word is still missing.

use foldhash::HashSet;

use super::{FileId, Weave};
use crate::artifact::{Code, Role, is_same_sentence, path};
use crate::reach::reach;

#[derive(Clone, Debug)]
pub(crate) struct Round {
    /// The proposal's author and recipients, sorted.
    pub(crate) parties: Vec<Code>,
    /// The parties whose last word is not a consent.
    pub(crate) missing: Vec<Code>,
    /// The joints that have been stamped for it, and not withdrawn.
    pub(crate) joints: Vec<FileId>,
}

impl Weave<'_> {
    /// Whom a file is for: its `to`, else its folder's other parties, else those that it answers.
    pub(crate) fn recipients(&self, id: FileId) -> Vec<Code> {
        let file = &self.files[id];
        let mut codes = file.header.to.clone();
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
    pub(crate) fn folder_parties(&self, folder: &str) -> Option<Vec<Code>> {
        let coord = &self.config().paths.coord;
        let below = folder.strip_prefix(coord).filter(|_| path::is_within(folder, coord))?;
        below.rsplit('/').find_map(Code::of_folder)
    }

    /// The file that first put forward the one sentence for which this file stands.
    pub(crate) fn proposal(&self, id: FileId) -> Option<FileId> {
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

    pub(crate) fn round(&self, proposal: FileId) -> Round {
        let file = &self.files[proposal];
        let sentence = file.agreement().unwrap_or_default();
        let mut joints = Vec::new();
        let members = reach([proposal], |id| {
            let (ends, more): (Vec<_>, Vec<_>) =
                self.children(id).into_iter().partition(|&it| self.ends_walk(it));
            joints.extend(ends);
            more
        });
        joints.retain(|&id| {
            self.files[id].agreement().is_some_and(|it| is_same_sentence(it, sentence))
        });
        self.files.sort(&mut joints);

        let mut parties = self.recipients(proposal);
        if parties.is_empty() {
            let consents = members.iter().filter(|&&id| self.is_consent(id, sentence));
            parties.extend(consents.filter_map(|&id| self.files[id].author()));
        }
        parties.extend(file.author());
        parties.retain(|code| !code.is_reserved());
        parties.sort_unstable();
        parties.dedup();
        let members: HashSet<FileId> = members.into_iter().collect();
        let is_missing = |&party: &Code| {
            let words = self.last_words(party, &members);
            words.is_empty() || !words.iter().all(|&word| self.is_consent(word, sentence))
        };
        Round { missing: parties.iter().copied().filter(is_missing).collect(), parties, joints }
    }
}
