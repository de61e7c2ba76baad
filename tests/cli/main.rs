//! The real binary, run on real folders with a cleared environment and a fixed clock.

mod agents;
mod catalog;
mod code;
mod daemon;
mod docs;
mod drift;
mod governance;
mod harnesses;
mod hooks;
mod install;
mod ipd;
mod properties;
mod protocol;
mod readme;
mod record;
mod resilience;
mod seals;
mod serve;
mod support;
mod team;
mod trust;
