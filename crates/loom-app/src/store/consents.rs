//! Sparing an agent's command the check of every consent in the ledger, by remembering which have passed.
//!
//! The memory lies in the state folder beside the pinned charter, so only someone who could replace that can
//! forge it. The Captain's signatures are not in it, and only what an agent writes or reads its mail with
//! uses it. The inbox, a seal, `query`, `validate`, `verify`, `sync` and the commit hook check anew.

use super::home::{CONSENTS, Home};
use super::root::Root;

/// Checking fewer takes about as long as writing the file.
const WORTH_WRITING: usize = 32;

/// Does some work that reads the whole ledger.
pub(crate) fn remembering<T>(root: &Root, work: impl FnOnce() -> T) -> T {
    let (home, passed) = (Home::of(&root.folder), &root.config.trust.consents);
    passed.recall(&home.read(CONSENTS));
    let outcome = work();
    passed.worth_keeping(WORTH_WRITING).inspect(|bytes| home.write(CONSENTS, bytes));
    outcome
}
