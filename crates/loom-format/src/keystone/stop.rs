//! One line of `stops.jsonl`: a stop that must outlast its file, and hold after any merge.

use serde::{Deserialize, Serialize};

use super::answer::{Answer, Proof, Ruling, Statement};
use super::terms::{Terms, compact};
use crate::ids::{Digest, KeystoneId};
use crate::text::safe_json;
use crate::trust::{Trust, armored};

pub const FILE_NAME: &str = "stops.jsonl";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The Captain voided a joint that had no row.
    Void,
    /// The Captain held a sentence, or seems to have voided it.
    #[default]
    Hold,
    /// A party withdrew a consent, or objected in spite of it.
    Retraction,
    /// The hold or objection in `file` was withdrawn.
    Lift,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stop {
    pub kind: Kind,
    /// The name of the file in which it was given.
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keystone: Option<KeystoneId>,
    /// Of a void: the terms of its joint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
    /// Of a hold: the sentence, and the keystones that it would supersede.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<KeystoneId>,
    /// Of a retraction: the name of the consent or the joint that is taken back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leaves: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effective_at: Option<String>,
    /// Why a void or a lift counts. A void that does not is only a hold.
    #[serde(skip)]
    pub proof: Option<Proof>,
}

impl Stop {
    pub fn of(kind: Kind, file: &str) -> Self {
        Self { kind, file: file.to_owned(), ..Self::default() }
    }

    pub fn void(file: &str, terms: &Terms, ruling: Ruling) -> Self {
        Self {
            keystone: Some(terms.id()),
            terms: Some(terms.clone()),
            source_sha256: ruling.source_sha256,
            reason: ruling.words,
            leaves: ruling.leaves,
            signature: ruling.signature.as_deref().map(armored),
            ..Self::of(Kind::Void, file)
        }
    }

    pub fn line(&self) -> String {
        safe_json(&compact(self)).into_owned()
    }

    pub fn sentence(&self) -> Option<&str> {
        self.terms.as_ref().map(|it| &*it.agreement).or(self.agreement.as_deref())
    }

    pub fn ruling(&self) -> Ruling {
        Ruling {
            words: self.reason.clone(),
            signature: self.signature.clone(),
            source_sha256: self.source_sha256.clone(),
            leaves: self.leaves.clone(),
            ..Ruling::default()
        }
    }

    /// Whether two lines record the same thing.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.kind, &self.file, &self.keystone, self.sentence(), &self.consent)
            == (other.kind, &other.file, &other.keystone, other.sentence(), &other.consent)
    }

    fn with_statement<T>(&self, look: impl FnOnce(Statement<'_>) -> T) -> Option<T> {
        let (terms, ruling) = (self.terms.as_ref()?, &self.ruling());
        let id = self.keystone.as_ref().filter(|id| **id == terms.id())?;
        Some(look(Statement {
            answer: Answer::Void,
            id,
            terms,
            scope: &Default::default(),
            ruling,
        }))
    }

    /// How a charter lists it.
    pub fn hash(&self) -> Digest {
        self.with_statement(|it| it.hash())
            .unwrap_or_else(|| Digest::of(&format!("{}\nlift", self.file)))
    }

    pub fn proof_by(&self, trust: &Trust) -> Option<Proof> {
        match self.kind {
            Kind::Void => self.with_statement(|it| it.proof(trust).ok())?,
            Kind::Lift if trust.takes_withdrawals() => Some(Proof::Unsigned),
            Kind::Lift => trust.accepts(|| self.hash()).then_some(Proof::Confirmed),
            Kind::Hold | Kind::Retraction => None,
        }
    }
}
