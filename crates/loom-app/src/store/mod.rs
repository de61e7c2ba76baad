//! All of a root's input and output.

pub(crate) mod agent_key;
mod catalog;
pub mod changes;
pub(crate) mod consents;
mod copies;
mod disk;
mod finding;
mod first_seen;
pub mod git;
pub(crate) mod home;
mod ledger_file;
pub(crate) mod ledger_scan;
mod listing;
pub mod lock;
pub(crate) mod marks;
mod memo;
pub(crate) mod models;
pub(crate) mod names;
pub mod read;
pub mod record;
mod root;
pub(crate) mod snapshot;
pub(crate) mod ssh;
mod sweep;
mod tree;
mod vault_file;

pub(crate) use catalog::LEAST_FILES;
pub(crate) use disk::{CACHE, merge_by_union};
pub(crate) use first_seen::FirstTimes;
pub use ledger_file::LedgerFile;
pub(crate) use ledger_file::{append_lines, read_whole};
pub use root::Root;
pub use tree::{Scan, Tree};
pub(crate) use vault_file::{Cursor, Met, VaultFile};
