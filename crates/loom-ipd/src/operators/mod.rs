//! The four structural operators: pure functions from a stream to what is found in it.
//!
//! [`normalize`] prepares a stream once and every operator reads the result. None of them fails:
//! an empty, constant or noisy stream has nothing to find, and the result says so.

mod findings;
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
pub use pattern::{Metric, PatternSettings, Progress, pattern};
pub use periodicity::periodicity;
pub use stream::{Normalization, Prepared, Stream, normalize};
pub use symmetry::local_symmetry;
pub use topology::transition_topology;

/// The window sizes of `pattern` and `local_symmetry` where none are configured.
const DEFAULT_WINDOW_SIZES: [usize; 3] = [8, 16, 32];
