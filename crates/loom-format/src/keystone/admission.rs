//! Checking the signatures of a row as it enters a ledger.

use super::answer::{Answer, Proof, Ruling, Statement};
use super::row::Row;
use crate::artifact::signed::{Consent, SignedWord};
use crate::artifact::{Code, is_same_sentence};
use crate::ids::Digest;
use crate::receipt::row_hash;
use crate::trust::{Basis, Trust};

/// Says whose consent is signed.
pub fn consents(signed_by: &[Code]) -> String {
    match signed_by {
        [] => "no consent signed".to_owned(),
        codes => format!("consent signed by {}", Code::list(codes, ", ")),
    }
}

impl Row {
    /// How a charter lists it.
    pub fn hash(&self) -> Digest {
        row_hash(&self.json)
    }

    /// The answer that a sealed or revoking row records.
    pub fn ruling(&self) -> Ruling {
        Ruling {
            words: if self.revokes.is_some() { &self.reason } else { &self.conditions }.clone(),
            signature: self.signature.clone(),
            source_sha256: self.source_sha256.as_deref().map(str::to_owned),
            released: self.released.clone(),
            leaves: self.leaves.clone(),
            replaces: self.replaces.clone(),
        }
    }

    /// An answer to this row or draft.
    pub fn statement<'a>(&'a self, answer: Answer, ruling: &'a Ruling) -> Statement<'a> {
        Statement { answer, id: self.keystone_id(), terms: &self.terms, scope: &self.scope, ruling }
    }

    pub fn answer(&self) -> Answer {
        if self.revokes.is_some() { Answer::Void } else { Answer::Seal }
    }

    /// Why this sealed or revoking row counts, or why not. `answered` is the keystone that the
    /// Captain answered: the row itself, or the one that it revokes.
    pub fn proof_by(&self, answered: &Self, trust: &Trust) -> Result<Proof, &'static str> {
        if trust.basis == Basis::Inherited
            && self.is_old
            && self.effective_at.is_none()
            && !self.is_derived
        {
            return Ok(Proof::Unsigned);
        }
        // A revoking row with other terms than its keystone's must not borrow the signature of a true one.
        let is_its_own =
            answered.revokes.is_none() && answered.terms.revocation_id(&answered.id) == self.id;
        let answered = if is_its_own { answered } else { self };
        answered.statement(self.answer(), &self.ruling()).proof(trust)
    }

    /// What in this row or draft goes beyond a consent. `None` if the consent covers it.
    pub fn beyond(&self, consent: &Consent, trust: &Trust) -> Option<String> {
        let terms = &self.terms;
        let is_stranger = |code: &Code| {
            let mut parties = consent.parties.iter().filter_map(|it| Code::parse(it));
            !consent.parties.is_empty() && !parties.any(|it| trust.retired.acts_for(*code, it))
        };
        if !is_same_sentence(&consent.agreement, &terms.agreement) {
            Some(format!("is for \"{}\"", consent.agreement))
        } else if consent.topic != terms.topic {
            Some(format!("is for the topic `{}`", consent.topic))
        } else if consent.mode > terms.mode {
            Some("is for a change of direction".into())
        } else if !consent.scope.allows(&self.scope) {
            Some("is for other tools, documents or paths, or a higher intensity".into())
        } else if let Some(code) = terms.codes().into_iter().find(is_stranger) {
            Some(format!("does not have {code} as a party"))
        } else {
            let unseen = terms.superseded.iter().find(|id| !consent.may_replace.contains(id));
            unseen.map(|id| format!("is not for replacing {id}"))
        }
    }

    /// Finds which parties signed their consent, and the first that had to and did not.
    pub fn check_consents(&mut self, trust: &Trust) {
        if trust.basis != Basis::Charter || self.revokes.is_some() {
            return;
        }
        let covers = |word: &&SignedWord| {
            self.consent_refs.contains(&word.file)
                && word.signed_for.as_ref().is_some_and(|it| self.beyond(it, trust).is_none())
        };
        let consents = super::stored::consents_in(&self.json);
        let (words, codes) = (Vec::from_iter(consents.iter().filter(covers)), self.terms.codes());
        let has = |code: Code, is_good: fn(&Trust, &SignedWord) -> bool| {
            words.iter().any(|word| word.party == code && is_good(trust, word))
        };
        let (mut lacking, mut signed_by) = (None, Vec::new());
        for code in codes {
            let is_signed = has(code, Trust::is_signed);
            lacking = lacking.or((trust.has_key(code) && !is_signed).then_some(code));
            signed_by.extend((is_signed || has(code, Trust::was_signed)).then_some(code));
        }
        self.lacks_signature = lacking.filter(|_| !trust.accepts(|| self.hash()));
        self.signed_by = signed_by;
    }

    /// Whether it is from before format 2, and so stands by the rules of its time. Once there is a
    /// charter, only the rows that it lists can claim that.
    pub fn is_exempt(&self, trust: &Trust) -> bool {
        self.is_old && (trust.basis != Basis::Charter || trust.accepts(|| self.hash()))
    }

    /// Who ratified it, and whose signatures stand behind that.
    pub fn standing_on(&self) -> String {
        let consent = match &self.scope.absent[..] {
            _ if self.is_captains() => "the Captain's own rule".into(),
            [] => consents(&self.signed_by),
            absent => format!("without the consent of {}", absent.join(", ")),
        };
        let proof =
            self.proof.map(|it| format!(" ({})", crate::text::label(it))).unwrap_or_default();
        match self.revokes {
            Some(_) => format!("{}{proof}", self.ratified_by()),
            None => format!("{}{proof}, {consent}", self.ratified_by()),
        }
    }
}
