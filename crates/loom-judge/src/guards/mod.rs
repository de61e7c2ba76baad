//! Checks that compare a root with something else: with itself before a commit, or with its receipts.

pub mod commit;
pub mod merge;
pub mod verify;
