//! The properties that the fuzz targets assert.

mod budget;
mod code;
mod files;
mod ipd;
mod ledger;
mod signers;

pub use budget::within_budget;
pub use code::{decisions, globs};
pub use files::{frontmatter, references, stamp};
pub use ipd::{invariants, tables};
pub use ledger::ledger;
pub use signers::{charter, signers};

/// The input's first line, which sets a target's options, and the rest.
fn first_line(input: &[u8]) -> (String, &[u8]) {
    let end = memchr::memchr(b'\n', input).unwrap_or(input.len());
    (String::from_utf8_lossy(&input[..end]).into(), input.get(end + 1..).unwrap_or_default())
}

/// An editor must be able to show the line that a message names. The end of the text counts as one.
#[track_caller]
fn assert_lines_in(text: &str, named: impl IntoIterator<Item = usize>) {
    let lines = 1..=text.split('\n').count() + 1;
    for line in named {
        assert!(lines.contains(&line), "line {line} is not in {lines:?}");
    }
}
