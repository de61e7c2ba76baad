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

pub mod adr;
pub mod artifact;
pub mod error;
mod ids;
mod index;
pub mod inference;
pub mod json_schema;
pub mod keystone;
pub mod measure;
mod reach;
pub mod receipt;
pub mod rule;
pub mod text;
pub mod trust;

// What nearly every other crate uses.
pub use artifact::time::{Time, Zone};
pub use artifact::{Artifact, Code, Mode, Reference, Role, Stamp, notice_id, path};
pub use error::{Error, Kind, Result};
pub use ids::{Digest, KeystoneId, RootPath};
pub use index::{Index, sorted};
pub use keystone::{Ledger, Line, Row, RowId, Terms};
pub use reach::reach;
pub use receipt::{Part, Receipt, Verdict};
pub use rule::{Finding, Rule, Severity, Violation};
pub use text::TextError;
