//! All of a root's input and output.

mod catalog;
pub mod changes;
mod disk;
pub mod git;
mod ledger_file;
pub(crate) mod ledger_scan;
mod listing;
pub mod lock;
mod memo;
pub(crate) mod models;
pub mod read;
mod root;
pub(crate) mod snapshot;
pub(crate) mod ssh;
mod sweep;
mod tree;
mod vault_file;

pub use ledger_file::LedgerFile;
pub use root::Root;
pub use tree::{Scan, Tree};
pub(crate) use vault_file::{Cursor, Met, VaultFile};
