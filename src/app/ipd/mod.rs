//! IPD_12 on request, on files inside a root or not.

pub(crate) mod report;
pub(crate) mod run;
