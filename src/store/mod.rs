//! All of a root's input and output.

mod catalog;
pub(crate) mod changes;
pub(crate) mod disk;
pub(crate) mod gauge;
pub(crate) mod git;
mod ledger_file;
pub(crate) mod ledger_scan;
mod listing;
pub(crate) mod lock;
mod memo;
pub(crate) mod read;
mod root;
pub(crate) mod snapshot;
pub(crate) mod ssh;
mod sweep;
mod tree;
mod vault_file;

pub(crate) use ledger_file::LedgerFile;
pub(crate) use root::Root;
pub(crate) use tree::{Scan, Tree};
pub(crate) use vault_file::{Cursor, Met, VaultFile};

/// The folder of a root that holds what can be made again.
pub(crate) const CACHE: &str = ".loom";
