//! The signals that are dropped in a root, and their passes.

mod gathered;
mod signal;
mod sources;

pub use gathered::{Gathered, Interpreted};
pub use signal::{Signal, all, settings, stored};
pub(crate) use signal::{Stored, json_report, markdown_report, report_folder, stamped_time};
pub(crate) use sources::findings_for;
