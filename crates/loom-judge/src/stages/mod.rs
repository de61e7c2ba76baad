//! The stages after linking, in the order in which they build on each other. None calls a later one.
//!
//! | stage | gives |
//! |---|---|
//! | `answers` | the Captain's seals and voids on each keystone |
//! | `stops` | the objections and holds on each joint and row |
//! | `consent`, `frames` | each party's last word, and the frame of the work |
//! | `lineage` | what a joint follows and supersedes |
//! | `signatures` | whether the parties that have keys signed for these terms |
//! | `precedent`, `route` | whether it is refused, waits, goes to the Captain or is ratified |
//! | `comparisons`, `drift_guard` | whether it has moved too far to be ratified by its parties |

pub(crate) mod answers;
pub(crate) mod comparisons;
mod consent;
pub(crate) mod drift_guard;
pub(crate) mod frames;
pub(crate) mod lineage;
pub(crate) mod precedent;
pub(crate) mod route;
pub(crate) mod signatures;
pub(crate) mod stops;
