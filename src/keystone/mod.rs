//! Keystones: the digest, the row, the ledger of rows, and the notice that asks for a seal.

mod excerpt;
mod ledger;
pub(crate) mod notice;
mod reading;
pub(crate) mod receipt;
mod row;
mod signers;
mod standing;
mod terms;
#[cfg(test)]
mod tests;
mod trust;
mod vault;

pub(crate) use excerpt::{Sieve, Spot};
pub(crate) use ledger::{Ledger, RowId, Tail};
pub(crate) use reading::{is_skipped, is_wide};
pub(crate) use row::{Provenance, Row};
pub(crate) use signers::NAMESPACE;
pub(crate) use standing::Standing;
pub(crate) use terms::{Line, Terms};
pub(crate) use trust::{Answer, Ruling, Trust, armored};
pub(crate) use vault::Vault;
