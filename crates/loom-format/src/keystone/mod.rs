//! Keystones: the digest, the row, the ledger of rows, and the notice that asks for a seal.

mod admission;
mod answer;
mod contest;
mod excerpt;
mod ledger;
pub mod notice;
mod reading;
mod row;
mod standing;
pub mod stop;
mod stored;
mod terms;
#[cfg(test)]
mod tests;

pub use admission::consents;
pub use answer::{Answer, Proof, Ruling, Statement};
pub use contest::{Contest, Refusal};
pub use excerpt::{Sieve, Spot, Unchecked};
pub use ledger::{Ledger, Reading, RowId, Tail};
pub use reading::{Keeps, is_wide, ledger_text, rows_in, tail};
pub use row::{Row, timeless};
pub use standing::Standing;
pub use stop::Stop;
pub use stored::{Carried, Provenance, row_schema};
pub use terms::{Line, Terms};
