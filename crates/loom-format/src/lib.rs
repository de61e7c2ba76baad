//! What loom reads and stores: stamps, frontmatter, rows, receipts, signatures and text.
//!
//! It takes bytes and gives values. It knows one file or one ledger at a time, and nothing of
//! threads, settings or disks.
//!
//! ```
//! use loom_format::artifact::{Artifact, Content};
//!
//! let head = b"---\nback_reference: null\nagreement: Retry three times.\n---\n";
//! let named = Artifact::named("coord/AZL-MSG-A000-05-23-13-05-retries.md".into(), false);
//! let file = named.read(Content::Bytes { head, size: head.len() as u64 }, Default::default());
//! assert_eq!(file.agreement(), Some("Retry three times."));
//! ```

pub mod artifact;
pub mod error;
mod ids;
pub mod index;
pub mod inference;
pub mod json_schema;
pub mod keystone;
pub mod measure;
pub mod reach;
pub mod receipt;
pub mod rule;
pub mod text;

pub use ids::{Digest, KeystoneId, RootPath};

/// In order, and each once.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
