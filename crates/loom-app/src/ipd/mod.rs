//! IPD_12 on request, on files inside a root or not, and what it shares with dropped signals.

pub mod apart;
pub mod audit;
pub(crate) mod history;
pub mod interpreter;
pub mod new;
pub(crate) mod report;
pub mod run;
