//! The rules.

pub mod config;
pub mod drift;
pub mod guards;
pub mod weave;
