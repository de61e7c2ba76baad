//! The four structural operators: pure functions from a stream to what is found in it.
//!
//! `normalize` prepares a stream once and every operator reads the result. None of them fails:
//! an empty, constant or noisy stream has nothing to find, and the result says so.

mod findings;
mod operator;
mod pattern;
mod periodicity;
mod stats;
mod stream;
mod symmetry;
#[cfg(test)]
mod synthetic;
#[cfg(test)]
mod tests;
mod topology;
mod wild;

pub use findings::{LocalSymmetry, Pattern, Periodicity, Topology};
pub(crate) use findings::{Motif, SymmetryKind, TransitionKind};
pub(crate) use operator::Operator;
pub(crate) use pattern::pattern;
pub(crate) use pattern::settings::{self, Metric, PatternSettings};
pub(crate) use periodicity::periodicity;
pub use stream::Stream;
pub(crate) use stream::{Normalization, Prepared, Symbols, normalize};
pub(crate) use symmetry::local_symmetry;
pub(crate) use topology::transition_topology;
pub(crate) use wild::set_aside;
