//! Keystones: the digest, the row, the ledger of rows, and the notice that asks for a seal.

mod excerpt;
mod ledger;
pub mod notice;
mod reading;
pub mod receipt;
mod row;
mod signers;
mod standing;
mod terms;
#[cfg(test)]
mod tests;
mod trust;
mod vault;

pub use excerpt::{Sieve, Spot};
pub use ledger::{Ledger, RowId, Tail};
pub use reading::{is_skipped, is_wide};
pub use row::{Provenance, Row};
pub use signers::NAMESPACE;
pub use standing::Standing;
pub use terms::{Line, Terms};
pub use trust::{Answer, Ruling, Trust, armored};
pub use vault::Vault;
