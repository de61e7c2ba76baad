//! Which of the answers to a keystone count: those that are signed, where signing is on.

use super::answers::Verdict;
use super::{FileId, State, Weave};
use loom_format::artifact::Role;
use loom_format::keystone::{Answer, Row, Ruling};
use loom_format::rule::{Rule, Violation};

impl Weave<'_> {
    /// The answers that bind a row or a draft.
    pub fn verdict(&self, row: &Row) -> Verdict {
        let mut verdict = self.claims(&row.id, &row.terms.name);
        for answers in [&mut verdict.seals, &mut verdict.voids] {
            answers.retain(|&answer| self.verify(answer, row).is_ok());
        }
        // A seal can replace a void only before there is a row, and then makes a sealed one.
        // The void of a task is final.
        if self.ledger.get(&row.id).is_none_or(|place| self.ledger[place].is_sealed)
            && self.task_with(&row.id).is_none()
        {
            let is_replaced =
                |void: &FileId| verdict.seals.iter().any(|&seal| self.parents(seal).contains(void));
            verdict.voids =
                verdict.voids.iter().copied().filter(|void| !is_replaced(void)).collect();
        }
        verdict
    }

    /// Whether an id has been voided, though its joint may no longer give a draft to check against.
    pub(super) fn has_void(&self, id: &str, joint: &str) -> bool {
        match self.row_or_draft(id) {
            Some(row) => !self.verdict(row).voids.is_empty(),
            None => {
                let may_count = |&void: &FileId| {
                    self.files[void].header.signature.is_some()
                        || !self.config().trust.needs_signatures()
                };
                self.claims(id, joint).voids.iter().any(may_count)
            }
        }
    }

    pub fn row_or_draft(&self, id: &str) -> Option<&Row> {
        let draft = || self.draft(self.derived.get(id).copied().or_else(|| self.task_with(id))?);
        self.ledger.get(id).map(|place| &self.ledger[place]).or_else(draft)
    }

    /// A seal is for the joint's text as it is. A void holds whatever is done to that text later.
    fn verify(&self, answer: FileId, row: &Row) -> Result<(), &'static str> {
        let (file, source) = (&self.files[answer], row.source_sha256.as_deref());
        let (kind, source) = match file.role {
            Role::Seal => (Answer::Seal, source),
            _ => (Answer::Void, file.header.source_sha256.as_deref().or(source)),
        };
        let statement =
            || kind.statement(&row.id, &row.terms, source, file.header.words.as_deref());
        self.config().trust.verify(statement, file.header.signature.as_deref())
    }

    /// What a row records of these answers. A signature covers its own answer's words alone.
    pub(super) fn ruling(&self, answers: &[FileId], brakes: &[FileId]) -> Ruling {
        let holds: Vec<FileId> = brakes.iter().copied().filter(|&id| self.is_hold(id)).collect();
        let released = self.names(&holds);
        let mut headers = answers.iter().map(|&id| &self.files[id].header);
        match headers.find(|header| header.signature.is_some()) {
            Some(signed) => Ruling {
                words: signed.words.clone(),
                signature: signed.signature.clone(),
                source_sha256: signed.source_sha256.clone(),
                released,
            },
            None => Ruling { words: self.words_of(answers), released, ..Ruling::default() },
        }
    }

    /// The fault of an answer whose signature does not count, unless one that does says the same.
    pub(super) fn signature_violation(&self, answer: FileId) -> Option<Violation> {
        if !self.config().trust.needs_signatures() {
            return None;
        }
        let is_seal = self.files[answer].role == Role::Seal;
        let is_moot = |id: &str| match self.ledger.get(id) {
            Some(place) => {
                self.ledger.revocation(place).is_some() || (is_seal && self.ledger[place].is_sealed)
            }
            None => self
                .derived
                .get(id)
                .is_some_and(|&joint| !is_seal && self.state(joint) == Some(&State::Voided)),
        };
        let ids = self.ids_cited_by(answer).into_iter().filter(|id| !is_moot(id));
        let cause =
            ids.filter_map(|id| self.verify(answer, self.row_or_draft(&id)?).err()).next()?;
        let verb = if is_seal { "seal" } else { "void" };
        let help = format!(
            "the Captain answers with `loom {verb} ID --key PATH`, or signs an earlier row with `loom seal --resign`; otherwise delete this file"
        );
        Some(Rule::SealSignature.at(None, format!("this {verb} does not count: {cause}"), help))
    }
}
