//! The IPD_12 engine: from a signal's bytes to its report.
//!
//! [`gather`] reads everything that a signal names, and [`run`] makes the pass: class A resolves
//! the envelope, B runs the operators, C checks invariants and the output contract, and D guards
//! the anchor and the wording.
//!
//! The crate must not know of roots, coord folders, the ledger, the file system or the clock. Other
//! files reach it only through [`Files`], so the same inputs always give the same bytes.
//!
//! ```
//! use loom_format::text::TextError;
//! use loom_ipd::{Files, Settings, Status};
//!
//! struct NoFiles;
//!
//! impl Files for NoFiles {
//!     fn read(&self, _name: &str) -> Result<Vec<u8>, TextError> {
//!         Err(TextError::new(None, "no such file", "put the stream in the signal"))
//!     }
//!
//!     fn beside(&self) -> Vec<String> {
//!         Vec::new()
//!     }
//! }
//!
//! let signal = "{intent: find the period, invariants: [finite], substrate: Conditions,
//!                time_regime: cyclic, stream: [1, 4, 2, 1, 4, 2, 1, 4, 2]}";
//! let inputs = loom_ipd::gather("demo.yaml", signal.as_bytes(), &NoFiles, &Settings::default());
//! let report = loom_ipd::run(&inputs);
//! assert_eq!(report.status, Status::Complete);
//! assert!(report.summary.contains("period 3"));
//! ```

mod audit;
mod caller;
mod contract;
mod document;
mod drift_log;
mod envelope;
mod file_names;
mod given_envelope;
mod guardian;
mod handoff;
mod inputs;
mod interpretation;
mod limits;
mod lineage;
mod listing;
mod markdown;
mod named_enum;
mod operating;
mod pass;
mod plot;
mod provisions;
mod report;
mod request;
mod schema;
mod signal;
mod standing;
mod substrate;
mod summary;
mod task;
mod template;
#[cfg(test)]
mod tests;
mod timestamp;
mod wording;

// Public only as far as the fuzz targets need.
pub mod invariants;
pub mod operators;
pub mod selection;
pub mod stream;

pub use caller::{Files, Settings};
pub use document::may_hold_envelope;
pub use file_names::{MARKDOWN, PLOT, is_report_file};
pub use inputs::{Inputs, gather};
pub use interpretation::{Audit, Status};
pub use limits::{DEFAULT_PATTERN_LIMIT, MOST_BYTES, within_limit};
pub use provisions::Provisions;
pub use report::{Report, run};
pub use schema::{report_schema, signal_schema};
pub use signal::check_form;
pub use standing::{Anchoring, Standing};
pub use task::Task;
pub use template::{template, template_tree};
