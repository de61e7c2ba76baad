//! What a keystone's id commits to.

use crate::artifact::{Code, Mode, Stamp};
use crate::text::{sha256, tidy};

/// The party codes and topic along which keystones supersede each other.
pub(crate) type Line = (Vec<Code>, String);

/// Everything that the digest covers, in the forms that a row stores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Terms {
    /// The joint's file name.
    pub(crate) name: String,
    /// Full ids, sorted.
    pub(crate) parties: Vec<String>,
    pub(crate) agreement: String,
    pub(crate) mode: Mode,
    pub(crate) topic: String,
    /// Ids, sorted.
    pub(crate) superseded: Vec<String>,
}

impl Terms {
    /// The bytes that are hashed. `serde_json` escapes strings exactly as RFC 8785 does.
    pub(super) fn preimage(&self, kind: &str, ids: &[String]) -> String {
        let (agreement, topic) = (tidy(&self.agreement), tidy(&self.topic.to_lowercase()));
        let mode = self.mode.as_str();
        serde_json::json!(["loom/1", kind, self.name, self.parties, agreement, mode, topic, ids])
            .to_string()
    }

    pub(crate) fn digest(&self) -> String {
        sha256(self.preimage("keystone", &self.superseded).as_bytes())
    }

    pub(crate) fn id(&self) -> String {
        self.id_of(&self.digest())
    }

    /// The id of the row that revokes the keystone `revoked`, which has these terms.
    pub(super) fn revocation_id(&self, revoked: &str) -> String {
        self.id_of(&sha256(self.preimage("revoke", &[revoked.to_owned()]).as_bytes()))
    }

    fn id_of(&self, digest: &str) -> String {
        format!("AXM-K-{}-{}", self.stamp().moment.digits(), &digest[..10])
    }

    /// The joint's stamp. A row without `v` may name a file that has none, and gets a fixed one.
    pub(crate) fn stamp(&self) -> Stamp {
        Stamp::parse(&self.name)
            .or_else(|_| Stamp::parse("AXM-COORD-A000-01-01-00-00-keystone.md"))
            .expect("the fallback is a stamp")
    }

    /// The parties' codes, sorted.
    pub(crate) fn codes(&self) -> Vec<Code> {
        let mut codes: Vec<Code> =
            self.parties.iter().filter_map(|id| Code::of_party(id)).collect();
        codes.sort_unstable();
        codes
    }

    pub(crate) fn line(&self) -> Line {
        (self.codes(), self.topic.clone())
    }
}
