//! The change to one locked file that the Captain is asked to allow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scope::Document;

/// Each state is `absent`; or git's mode, the content's SHA-256 and its size; or, for a submodule, the
/// mode and the commit. It names no commit of the code, so it holds through a rebase or a squash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Permit {
    /// From the top of the repository.
    pub path: String,
    pub from: String,
    pub to: String,
}

/// One side of a permit, taken apart.
#[derive(Default)]
pub struct State<'a> {
    pub mode: &'a str,
    pub hash: &'a str,
    pub size: Option<u64>,
}

impl<'a> State<'a> {
    pub const ABSENT: &'static str = "absent";

    pub fn of(text: &'a str) -> Self {
        let mut parts = text.split(' ');
        let (mode, hash) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        Self { mode, hash, size: parts.next().and_then(|it| it.parse().ok()) }
    }

    /// The content, which is kept as a document unless it is larger than `most` bytes.
    pub fn document(&self, path: &str, most: u64) -> Option<Document> {
        let is_kept = self.size.is_some_and(|it| it <= most) && Document::is_hash(self.hash);
        is_kept.then(|| Document { name: path.into(), sha256: self.hash.into() })
    }
}
