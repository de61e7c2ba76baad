//! The signals that are dropped in a root, and their passes.

mod gathered;
mod signal;
mod sources;

pub use gathered::{Gathered, Interpreted};
pub use signal::*;
