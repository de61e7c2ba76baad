//! The IPD_12 engine: from a signal's bytes to its report.
//!
//! [`gather`] reads everything that a signal names, and [`run`] makes the pass: class A resolves
//! the envelope, B runs the operators, C checks invariants and the output contract, and D guards
//! the anchor and the wording. Nothing here touches a file or a clock.

mod contract;
mod envelope;
mod guardian;
mod inputs;
mod interpretation;
mod invariants;
mod markdown;
mod operators;
mod pass;
mod plot;
mod selection;
mod signal;
mod stream;
mod substrate;
mod summary;
#[cfg(test)]
mod tests;
mod wording;

use crate::text::{self, Flaw};

pub(crate) use inputs::{Inputs, gather};
pub(crate) use interpretation::Status;

/// The largest signal, envelope or stream file.
pub(crate) const MOST_BYTES: u64 = 256 << 20;
/// The longest stream that `pattern`, whose time is quadratic, searches unless told otherwise.
pub(crate) const DEFAULT_PATTERN_LIMIT: usize = 500_000;

/// The caller's I/O. Names are as the signal wrote them; the caller resolves them (from the
/// signal's folder, then the root) and keeps them inside the root.
pub(crate) trait Files {
    /// The error is the cause and remedy: missing, outside the root, over [`MOST_BYTES`], ….
    fn read(&self, name: &str) -> Result<Vec<u8>, Flaw>;
    /// Names of the other files in the signal's folder with the signal's stem, sorted.
    fn beside(&self) -> Vec<String>;
}

pub(crate) struct Settings {
    pub(crate) pattern_limit: usize,
    /// The names of the `<Name>_Substrate_Model` folders, without that ending.
    pub(crate) substrates: Vec<String>,
    /// The name and content of a file whose twelve fields take the place of the signal's.
    pub(crate) envelope: Option<(String, Vec<u8>)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { pattern_limit: DEFAULT_PATTERN_LIMIT, substrates: Vec::new(), envelope: None }
    }
}

pub(crate) struct Report {
    pub(crate) status: Status,
    /// The text of `interpretation.json`.
    pub(crate) json: String,
    /// The text of `example_interpretation_output.md`.
    pub(crate) markdown: String,
    /// The text of `plot.svg`, if a stream was read.
    pub(crate) plot: Option<String>,
    /// One line: what was found, or what the halt asks for.
    pub(crate) summary: String,
}

/// Whether this file can hold an envelope, rather than only a stream.
pub(crate) fn holds_envelope(name: &str, bytes: &[u8]) -> bool {
    signal::Syntax::of(name, bytes).is_some()
}

/// A signal's faults of form. An unresolved field is not one, and a bare table has none.
pub(crate) fn check_form(name: &str, bytes: &[u8]) -> Vec<Flaw> {
    let Some(syntax) = signal::Syntax::of(name, bytes) else { return Vec::new() };
    let read = inputs::within_limit(bytes).map_err(|flaw| vec![flaw]);
    match read.and_then(|()| signal::read(syntax, &text::decode(bytes))) {
        Ok(signal) => signal.read_inline().and_then(Result::err).into_iter().collect(),
        Err(flaws) => flaws,
    }
}

/// Makes a full interpretation pass (task T-01).
pub(crate) fn run(inputs: &Inputs) -> Report {
    let interpretation = pass::full(inputs);
    Report {
        status: interpretation.status,
        json: interpretation.to_json(),
        markdown: markdown::render(&interpretation),
        plot: (interpretation.samples.as_ref())
            .map(|stream| plot::svg(&interpretation.signal, stream, &interpretation.findings)),
        summary: interpretation.summary,
    }
}
