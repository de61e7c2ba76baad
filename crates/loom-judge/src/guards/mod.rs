//! Checks that stand outside the weave, and wake only on a symptom.

pub mod commit;
pub mod hygiene;
pub mod verify;
