//! What a keystone's id commits to.

use std::borrow::Cow;

use crate::artifact::scope::Scope;
use crate::artifact::{Code, Mode, Stamp};
use crate::ids::{Digest, KeystoneId};
use crate::text::tidy;

/// The party codes and topic along which keystones supersede each other.
pub type Line = (Vec<Code>, String);

/// Everything that the digest covers, in the forms that a row stores.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Terms {
    /// The joint's file name.
    pub name: String,
    /// Full ids, sorted.
    pub parties: Vec<String>,
    pub agreement: String,
    pub mode: Mode,
    pub topic: String,
    /// Ids, sorted.
    pub superseded: Vec<KeystoneId>,
    /// `None` if it is empty, and in format 1, whose ids do not cover it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Box<Scope>>,
}

/// Whether a text is printable ASCII that [`tidy`] would leave as it is.
pub(super) fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    // Without early exits, these compile to vector instructions.
    let is_printable = bytes.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte));
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let has_gap = pairs.fold(false, |any, (&one, &next)| any | ((one == b' ') & (next == b' ')));
    is_printable && !has_gap && !text.starts_with(' ') && !text.ends_with(' ')
}

/// A topic in the form that counts: tidy, and in lower case.
pub(super) fn folded(topic: Cow<'_, str>) -> Cow<'_, str> {
    if is_plain(&topic) && !topic.bytes().any(|byte| byte.is_ascii_uppercase()) {
        topic
    } else {
        tidy(&topic.to_lowercase()).into()
    }
}

/// Compact JSON, in a buffer that seldom has to grow.
pub(super) fn compact(value: &impl serde::Serialize) -> String {
    let mut json = Vec::with_capacity(1000);
    serde_json::to_writer(&mut json, value).expect("texts and lists can be written");
    String::from_utf8(json).expect("JSON is UTF-8")
}

impl Terms {
    /// The bytes that are hashed. `serde_json` escapes strings exactly as RFC 8785 does.
    pub(super) fn preimage(&self, kind: &str, ids: &[KeystoneId]) -> String {
        let agreement: Cow<'_, str> = if is_plain(&self.agreement) {
            (&self.agreement).into()
        } else {
            tidy(&self.agreement).into()
        };
        let (mode, topic) = (self.mode.as_str(), folded((&self.topic).into()));
        let (name, parties) = (&self.name, &self.parties);
        match &self.scope {
            None => compact(&("loom/1", kind, name, parties, agreement, mode, topic, ids)),
            Some(scope) => {
                compact(&("loom/2", kind, name, parties, agreement, mode, topic, ids, scope))
            }
        }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.preimage("keystone", &self.superseded))
    }

    pub fn id(&self) -> KeystoneId {
        self.id_of(&self.digest())
    }

    /// The id of the row that revokes the keystone `revoked`, which has these terms.
    pub(super) fn revocation_id(&self, revoked: &KeystoneId) -> KeystoneId {
        self.id_of(&Digest::of(&self.preimage("revoke", std::slice::from_ref(revoked))))
    }

    fn id_of(&self, digest: &Digest) -> KeystoneId {
        ["AXM-K-", &self.stamp().moment.digits(), "-", &digest[..10]].concat().into()
    }

    /// The joint's stamp. A row without `v` may name a file that has none, and gets a fixed one.
    pub fn stamp(&self) -> Stamp {
        Stamp::parse(&self.name)
            .or_else(|_| Stamp::parse("AXM-COORD-A000-01-01-00-00-keystone.md"))
            .expect("the fallback is a stamp")
    }

    /// The parties' codes, sorted.
    pub fn codes(&self) -> Vec<Code> {
        let mut codes: Vec<Code> =
            self.parties.iter().filter_map(|id| Code::of_party(id)).collect();
        codes.sort_unstable();
        codes
    }

    pub fn line(&self) -> Line {
        (self.codes(), self.topic.clone())
    }
}
