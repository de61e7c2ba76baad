//! The IPD_12 engine: from a signal's bytes to its report.
//!
//! [`gather`] reads everything that a signal names, and [`run`] makes the pass: class A resolves
//! the envelope, B runs the operators, C checks invariants and the output contract, and D guards
//! the anchor and the wording. Nothing here touches a file or a clock.

mod audit;
mod contract;
mod drift;
mod envelope;
mod files;
mod guardian;
mod handoff;
mod inputs;
mod interpretation;
mod invariants;
mod lineage;
mod markdown;
mod operators;
mod pass;
mod plot;
mod reference;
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

use chrono::NaiveDateTime;

use loom_format::text::{self, TextError};

pub use audit::Audit;
pub use drift::{Anchoring, Standing};
pub use files::{MARKDOWN, PLOT, is_report_file};
pub use inputs::{Inputs, gather, within_limit};
pub use interpretation::Status;
pub use schema::{report_schema, signal_schema};
pub use task::Task;
pub use template::{template, template_tree};

/// The largest signal, envelope or stream file.
pub const MOST_BYTES: u64 = 256 << 20;
/// The longest stream that `pattern`, whose time is quadratic, searches unless told otherwise.
pub const DEFAULT_PATTERN_LIMIT: usize = 500_000;

/// The caller's I/O. Names are as the signal wrote them; the caller resolves them (from the
/// signal's folder, then the root) and keeps them inside the root.
pub trait Files {
    /// The error is the cause and remedy: missing, outside the root, over [`MOST_BYTES`], ….
    fn read(&self, name: &str) -> Result<Vec<u8>, TextError>;
    /// Names of the other files in the signal's folder with the signal's stem, sorted.
    fn beside(&self) -> Vec<String>;
}

#[derive(Clone)]
pub struct Settings {
    pub pattern_limit: usize,
    /// The names of the `<Name>_Substrate_Model` folders, without that ending.
    pub substrates: Vec<String>,
    /// The name and content of a file whose twelve fields take the place of the signal's.
    pub envelope: Option<(String, Vec<u8>)>,
    /// The task to run in place of the signal's own.
    pub task: Option<Task>,
    /// The report to audit if the signal names none, as a path from its folder.
    pub own_report: Option<String>,
    /// The time in the signal's name. Its year means nothing.
    pub stamp: Option<NaiveDateTime>,
    /// How the signal's author stands after their earlier signals.
    pub standing: Standing,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pattern_limit: DEFAULT_PATTERN_LIMIT,
            substrates: Vec::new(),
            envelope: None,
            task: None,
            own_report: None,
            stamp: None,
            standing: Standing::Clear,
        }
    }
}

pub struct Report {
    pub status: Status,
    /// The text of `interpretation.json`.
    pub json: String,
    /// The name and text of each other file: the report for people, then the plots.
    pub files: Vec<(String, String)>,
    /// One line: what was found, or what the halt asks for.
    pub summary: String,
}

/// Whether a file of this name is worth opening for an envelope.
pub fn may_hold_envelope(name: &str) -> bool {
    holds_envelope(name, b"---")
}

/// Whether this file can hold an envelope, rather than only a stream.
pub fn holds_envelope(name: &str, bytes: &[u8]) -> bool {
    signal::Syntax::of(name, bytes).is_some()
}

/// A signal's faults of form. An unresolved field is not one, and a bare table has none.
pub fn check_form(name: &str, bytes: &[u8]) -> Vec<TextError> {
    let Some(syntax) = signal::Syntax::of(name, bytes) else { return Vec::new() };
    let read = within_limit(bytes.len() as u64).map_err(|flaw| vec![flaw]);
    match read.and_then(|()| signal::read(syntax, &text::decode_lossy(bytes))) {
        Ok(signal) => {
            let signals = [&signal].into_iter().chain(&signal.members);
            signals.filter_map(|it| it.read_inline()?.err()).collect()
        }
        Err(flaws) => flaws,
    }
}

impl Report {
    pub fn markdown(&self) -> &str {
        &self.files[0].1
    }
}

/// Makes the pass that the inputs ask for.
pub fn run(inputs: &Inputs) -> Report {
    let mut result = pass::make(inputs);
    let files = files::render(&result);
    result.files = files.iter().map(|(name, _)| name.clone()).collect();
    Report { status: result.status, json: result.to_json(), files, summary: result.summary }
}
