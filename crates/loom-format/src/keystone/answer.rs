//! The Captain's answer, what is signed for it, and whether it counts.

use serde_json::{Map, json};

use super::terms::Terms;
use crate::artifact::scope::Scope;
use crate::ids::Digest;
use crate::trust::{Basis, Trust};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Seal,
    Void,
}

impl Answer {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Seal => "seal",
            Self::Void => "void",
        }
    }
}

/// What the record keeps of an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    /// The conditions, or the reason.
    pub words: Option<String>,
    pub signature: Option<String>,
    /// The hash of the text of the joint that was answered.
    pub source_sha256: Option<String>,
    /// The file names of the holds that stood when it was sealed.
    pub released: Vec<String>,
    /// The ids in force whose words resemble it, and which stay in force, sorted.
    pub leaves: Vec<String>,
    /// The file names of the voids that a seal replaces, sorted.
    pub replaces: Vec<String>,
}

/// Why an answer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Signed,
    /// The Captain confirmed it on enrolling or changing a key, and the charter lists it.
    Confirmed,
    Unsigned,
}

/// An answer to one keystone, task or joint.
pub struct Statement<'a> {
    pub answer: Answer,
    pub id: &'a str,
    pub terms: &'a Terms,
    /// All of the keystone's, though an id of format 1 covers none.
    pub scope: &'a Scope,
    pub ruling: &'a Ruling,
}

impl Statement<'_> {
    /// The bytes that are signed. They are a stored format, and can be made again from a row alone.
    pub fn text(&self, trust: &Trust) -> String {
        self.spelled(trust.basis == Basis::Charter)
    }

    fn spelled(&self, is_under_charter: bool) -> String {
        let Ruling { words, source_sha256, leaves, replaces, .. } = self.ruling;
        let [source, words] = [source_sha256, words].map(|it| it.as_deref().unwrap_or_default());
        let digest = self.terms.digest();
        let mut items =
            Vec::from(["loom/1", self.answer.as_str(), &digest, source, words].map(|it| json!(it)));
        // A row without `v` may have any id, and could otherwise borrow another row's signature.
        items.extend((self.terms.id() != self.id).then(|| json!(self.id)));
        let lists =
            [("leaves", leaves), ("replaces", replaces)].into_iter().filter(|it| !it.1.is_empty());
        let mut rest = Map::from_iter(lists.map(|(key, list)| (key.to_owned(), json!(list))));
        if self.answer == Answer::Seal && self.terms.scope.is_none() {
            rest.extend(self.scope.if_any().map(|scope| ("scope".to_owned(), json!(scope))));
        }
        items.extend((is_under_charter && !rest.is_empty()).then(|| rest.into()));
        json!(items).to_string()
    }

    /// How a charter lists it. To be listed is as good as to be signed.
    pub fn hash(&self) -> Digest {
        Digest::of(&self.spelled(true))
    }

    /// Why the answer counts, or why it does not.
    pub fn proof(&self, trust: &Trust) -> Result<Proof, &'static str> {
        match (&trust.basis, self.answer) {
            (Basis::Unsigned, _) | (Basis::Inherited | Basis::NoKey, Answer::Void) => {
                Ok(Proof::Unsigned)
            }
            _ => match trust.verify(&self.text(trust), self.ruling.signature.as_deref()) {
                Ok(()) => Ok(Proof::Signed),
                Err(_) if trust.accepts(|| self.hash()) => Ok(Proof::Confirmed),
                Err(cause) => Err(cause),
            },
        }
    }
}
