//! Reading a stream: from a list in the signal, a table, or JSON records.

mod axis;
mod cell;
mod clock;
mod columns;
mod dates;
mod layout;
mod reading;
mod records;
mod rows;
mod samples;
mod spacing;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use axis::Axis;
pub use dates::DateOrder;
use loom_format::TextError;
use loom_format::text::count;
pub use reading::{Binding, Decimal, Reading};
pub(super) use records::from_tree;

use super::document::{self, Syntax};
use super::limits::count_samples;
use super::operators::Stream;
use super::wording::{extension, figure, quote};

/// The `stream_key` that asks for a pass on each column of values.
pub const EACH_COLUMN: &str = "*";

const TEXT_ENDINGS: [&str; 7] = ["csv", "tsv", "tab", "txt", "dat", "jsonl", "ndjson"];

/// Whether a name is that of a file that holds a stream and nothing else.
pub(super) fn is_stream_file(name: &str) -> bool {
    TEXT_ENDINGS.contains(&extension(name).as_str())
}

pub fn from_file(name: &str, text: &str, binding: &Binding) -> Result<Reading, TextError> {
    if text.contains('\0') {
        let help = "save the sheet as CSV, and name that file";
        return Err(TextError::new(None, "the file is not text", help));
    }
    if let Some(syntax) = Syntax::of(name, text.as_bytes()) {
        let (tree, source) = document::parse(syntax, text)?;
        return from_tree(&tree, &[], &source, binding);
    }
    if text.trim().is_empty() {
        return Err(TextError::new(None, "the file is empty", "save it again with its samples"));
    }
    count_samples(text.as_bytes())?;
    match extension(name).as_str() {
        "jsonl" | "ndjson" => records::from_lines(text, binding),
        ending => table::read(text, matches!(ending, "csv" | "tsv" | "tab"), binding),
    }
}

/// The number of positions, and of those that the operators pass over.
pub fn length_and_gaps(stream: &Stream) -> (usize, usize) {
    (stream.length(), stream.gaps().count())
}

/// Why a stream that was read gives the operators nothing to work on.
pub fn lacks_structure(stream: &Stream) -> Option<TextError> {
    let (length, gaps) = length_and_gaps(stream);
    let message = match (length, length - gaps) {
        (0, _) => "the stream is empty".into(),
        (_, 0) => format!("the stream has {} and no value", count(gaps, "gap")),
        (_, 1) => "the stream has only one sample".into(),
        _ => format!("the stream is constant: every sample is {}", only_value(stream)?),
    };
    let help = "give a stream with at least two different values, or pick another column \
                with `input_binding.stream_key`";
    Some(TextError::new(None, message, help))
}

fn only_value(stream: &Stream) -> Option<String> {
    match stream {
        Stream::Numeric(values) => {
            let mut values = values.iter().filter(|value| value.is_finite());
            let first = values.next()?;
            values.all(|value| value == first).then(|| figure(*first))
        }
        Stream::Symbolic { symbols, .. } => (symbols.len() == 1).then(|| quote(&symbols[0])),
    }
}
