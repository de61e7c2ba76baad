//! IPD_12 on request, on files inside a root or not, and what it shares with dropped signals.

pub(crate) mod audit;
pub(crate) mod history;
pub(crate) mod interpreter;
pub(crate) mod new;
pub(crate) mod report;
pub(crate) mod run;
