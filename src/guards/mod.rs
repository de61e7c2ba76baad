//! Checks that stand outside the weave, and wake only on a symptom.

pub(crate) mod commit;
pub(crate) mod hygiene;
pub(crate) mod verify;
