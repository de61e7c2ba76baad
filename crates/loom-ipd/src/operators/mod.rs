//! The four structural operators: pure functions from a stream to what is found in it.
//!
//! [`normalize`] prepares a stream once and every operator reads the result. None of them fails:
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

pub use findings::{
    LocalSymmetry, Motif, Pattern, Periodicity, SymmetryKind, Topology, TransitionKind,
};
pub(crate) use operator::Operator;
pub use pattern::{Metric, PatternSettings, Progress, pattern};
pub use periodicity::periodicity;
pub(crate) use stats::ordered;
pub use stream::{Normalization, Stream, Symbols, normalize};
pub use symmetry::local_symmetry;
pub use topology::transition_topology;
