//! The IPD_12 engine: from a signal's bytes to its report.
//!
//! [`gather`] reads everything that a signal names, and [`run`] makes the pass: class A resolves
//! the envelope, B runs the operators, C checks invariants and the output contract, and D guards
//! the anchor and the wording. Nothing here touches a file or a clock.

mod audit;
mod caller;
mod contract;
mod document;
mod drift;
mod drift_log;
mod envelope;
mod file_names;
mod guardian;
mod handoff;
mod inputs;
mod interpretation;
mod invariants;
mod limits;
mod lineage;
mod markdown;
mod named_enum;
mod operators;
mod pass;
mod plot;
mod reference;
mod report;
mod request;
mod schema;
mod selection;
mod signal;
mod stream;
mod substrate;
mod summary;
mod task;
mod template;
#[cfg(test)]
mod tests;
mod timestamp;
mod wording;

pub use caller::{Files, Settings};
pub use document::may_hold_envelope;
pub use drift::{Anchoring, Standing};
pub use file_names::{MARKDOWN, PLOT, is_report_file};
pub use inputs::{Inputs, gather};
pub use interpretation::{Audit, Status};
pub use limits::{DEFAULT_PATTERN_LIMIT, MOST_BYTES, within_limit};
pub use report::{Report, run};
pub use schema::{report_schema, signal_schema};
pub use signal::check_form;
pub use task::Task;
pub use template::{template, template_tree};
