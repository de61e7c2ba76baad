//! Whether a joint shows that every party agreed to its sentence.

use foldhash::HashSet;

use super::walk::Walk;
use super::{FileId, Weave};
use loom_format::artifact::{Code, Role, is_same_sentence};
use loom_format::keystone::RowId;
use loom_format::reach::reach;
use loom_format::rule::{Rule, Violation};
use loom_format::text::clip;

#[derive(Default)]
pub(super) struct Consent {
    pub(super) last_words: Vec<FileId>,
    pub(super) violations: Vec<Violation>,
}

impl Weave<'_> {
    pub(super) fn consent(
        &self,
        joint: FileId,
        sentence: &str,
        walk: &Walk,
        brakes: &[FileId],
    ) -> Consent {
        let file = &self.files[joint];
        let writer = file.header.by.as_ref().and_then(|by| by.value);
        let mut consent = Consent::default();
        for &party in file.codes() {
            let words = match writer {
                Some(writer) if writer == party => vec![joint],
                _ => self.last_words(party, &walk.members),
            };
            if words.is_empty() {
                let message = format!("{party} has no file among this joint's back-references");
                let help = format!(
                    "cite {party}'s ACK or proposal (the walk stops at earlier joints), \
                     or add `by: {party}` if {party} wrote this joint"
                );
                consent.violations.push(Rule::ConsentMissing.at(
                    file.header.cites_line,
                    message,
                    help,
                ));
            }
            let violations: Vec<Violation> = (words.iter().filter(|&&word| word != joint))
                .filter_map(|&word| self.last_word_violation(joint, sentence, party, word))
                .collect();
            // Every objection in the walk has a last word that descends from it.
            let has_consented = !words.is_empty()
                && words.iter().all(|&word| word == joint || self.is_consent(word, sentence));
            let stands = |&&id: &&FileId| {
                let brake = &self.files[id];
                brake.role == Role::Objection
                    && brake.author() == Some(party)
                    && !words.contains(&id)
                    && !(has_consented && walk.members.contains(&id))
                    && !self.has_consented_since(id, party, sentence)
            };
            let is_objected =
                violations.iter().any(|violation| violation.rule == Rule::ConsentObjected);
            if !is_objected && let Some(&objection) = brakes.iter().find(stands) {
                consent.violations.push(self.objected(joint, party, objection));
            }
            consent.violations.extend(violations);
            consent.last_words.extend(words);
        }
        consent
    }

    fn last_word_violation(
        &self,
        joint: FileId,
        sentence: &str,
        party: Code,
        word: FileId,
    ) -> Option<Violation> {
        let (file, name) = (&self.files[joint], &self.files[word].name);
        if self.files[word].is_unread {
            return None;
        }
        if self.has_error(word) {
            let message = format!("{party}'s last word, {name}, has an error");
            let help = "repair that file; this joint then takes effect by itself";
            return Some(Rule::ConsentMissing.at(file.header.cites_line, message, help));
        }
        if self.files[word].role == Role::Objection {
            return Some(self.objected(joint, party, word));
        }
        let sentences = self.stands_for([word]);
        if let Some(other) = sentences.iter().find(|other| !is_same_sentence(other, sentence)) {
            let message =
                format!("{party}'s last word, {name}, stands for \"{}\"", clip(other, 300));
            let help = format!("copy that sentence, or cite an ACK of {party}'s for this one");
            return Some(Rule::ConsentMismatch.at(file.agreement_line(), message, help));
        }
        sentences.is_empty().then(|| {
            let message = format!("{party}'s last word, {name}, stands for no sentence");
            let help = format!(
                "cite a file of {party}'s that has this `agreement`, or ACKs one that does"
            );
            Rule::ConsentImplicit.at(file.header.cites_line, message, help)
        })
    }

    fn objected(&self, joint: FileId, party: Code, objection: FileId) -> Violation {
        let message = format!("{party} has objected, in {}", self.files[objection].name);
        let help = format!(
            "{party} can withdraw the objection, or ACK this sentence in a file that cites it"
        );
        Rule::ConsentObjected.at(self.files[joint].agreement_line(), message, help)
    }

    /// Whether a file is sound, and stands for this sentence or is an ACK that stands for no other.
    pub(super) fn is_consent(&self, id: FileId, sentence: &str) -> bool {
        let (role, sentences) = (self.files[id].role, self.stands_for([id]));
        !role.is_stop()
            && (role == Role::Ack || !sentences.is_empty())
            && sentences.iter().all(|other| is_same_sentence(other, sentence))
            && !self.has_error(id)
    }

    /// Whether the party gave this sentence its consent after an objection, and has let it stand.
    pub(super) fn has_consented_since(
        &self,
        objection: FileId,
        party: Code,
        sentence: &str,
    ) -> bool {
        let later = |id: FileId| reach(self.children(id), |at| self.children(at));
        let is_own = |id: FileId| self.files[id].author() == Some(party) && !self.is_withdrawn(id);
        later(objection).into_iter().any(|id| {
            is_own(id)
                && !self.stands_for([id]).is_empty()
                && self.is_consent(id, sentence)
                && !later(id)
                    .into_iter()
                    .any(|it| self.files[it].role == Role::Objection && is_own(it))
        })
    }

    /// A fault if a last word has already served one of the keystones that would be replaced.
    pub(super) fn spent(
        &self,
        joint: FileId,
        words: &[FileId],
        superseded: &[RowId],
    ) -> Option<Violation> {
        let uses = |&word: &FileId| {
            self.ledger.consented_by(&self.files[word].name).map(move |at| (word, at))
        };
        let mut uses = words.iter().flat_map(uses).peekable();
        uses.peek()?;
        let line = reach(superseded.iter().copied(), |place| self.ledger.predecessors(place));
        let line: HashSet<RowId> = line.into_iter().collect();
        let spent = uses.filter(|(_, place)| line.contains(place));
        let (name, id) =
            spent.map(|(word, at)| (&self.files[word].name, &self.ledger[at].id)).min()?;
        let message =
            format!("{name} was already used for {id}, and cannot replace it or what came after");
        let help = "cite a new consent from each party";
        Some(Rule::ConsentSpent.at(self.files[joint].header.cites_line, message, help))
    }
}
