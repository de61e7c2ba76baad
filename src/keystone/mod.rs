//! Keystones: the digest, the row, the ledger of rows, and the notice that asks for a seal.

mod ledger;
pub(crate) mod notice;
mod row;
mod standing;
mod terms;
#[cfg(test)]
mod tests;

pub(crate) use ledger::{Ledger, RowId, Tail};
pub(crate) use row::{Provenance, Row};
pub(crate) use terms::{Line, Terms};
