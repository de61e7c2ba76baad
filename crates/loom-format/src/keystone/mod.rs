//! Keystones: the digest, the row, the ledger of rows, and the notice that asks for a seal.

mod excerpt;
mod ledger;
pub mod notice;
mod reading;
mod row;
mod signers;
mod standing;
mod stored;
mod terms;
#[cfg(test)]
mod tests;
mod trust;

pub use excerpt::{Sieve, Spot};
pub use ledger::{Ledger, Reading, RowId, Tail};
pub use reading::{is_skipped, is_wide, ledger_text};
pub use row::{Row, Ruling};
pub use signers::{NAMESPACE, armored};
pub use standing::Standing;
pub use stored::{Carried, Provenance, row_schema};
pub use terms::{Line, Terms};
pub use trust::{Answer, Trust};
