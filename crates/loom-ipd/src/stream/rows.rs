//! The rows of a delimited text, each with its line.

use csv::{ReaderBuilder, StringRecord};
use loom_format::TextError;

/// A separator that no text has, for a table of one column.
pub(super) const NO_SEPARATOR: u8 = 0;

#[derive(Clone, Default)]
pub(super) struct Row {
    record: StringRecord,
    pub(super) line: usize,
    /// The blank rows between the row before and this one.
    pub(super) blanks_before: usize,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// Empty past the end of the row.
    pub(super) fn cell(&self, index: usize) -> &str {
        let cell = self.record.get(index).unwrap_or_default().trim();
        // After a space, the parser takes quotes for content.
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct Rows<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    row: Row,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        Self { text, reader: builder.from_reader(text.as_bytes()), row: Row::default() }
    }

    /// The next row that is not blank.
    pub(super) fn advance(&mut self) -> Result<Option<&Row>, TextError> {
        self.row.blanks_before = 0;
        loop {
            let start = self.reader.position().clone();
            let (line, help) = (Some(start.line() as usize), "save the table again");
            let unreadable = |error: csv::Error| TextError::new(line, error.to_string(), help);
            if !self.reader.read_record(&mut self.row.record).map_err(unreadable)? {
                return Ok(None);
            }
            // The parser passes over empty lines without a word, so they are counted here.
            let span = &self.text[start.byte() as usize..self.reader.position().byte() as usize];
            let raw = span.trim_start_matches('\n');
            self.row.blanks_before += span.len() - raw.len();
            self.row.line = start.line() as usize + span.len() - raw.len();
            let raw = raw.trim_end();
            if raw.contains('\n') && raw.matches('"').count() % 2 == 1 {
                let help = "close the quote, or remove it";
                return Err(TextError::new(Some(self.row.line), "a quote is never closed", help));
            }
            let is_frame = raw.starts_with("```") || self.row.line == 1 && declared(raw).is_some();
            if raw == "\"\"" || self.row.filled() > 0 && !is_frame {
                return Ok(Some(&self.row));
            }
            self.row.blanks_before += 1;
        }
    }

    /// Up to `most` rows, as far as they can be read.
    pub(super) fn first(mut self, most: usize) -> Vec<Row> {
        // A clone would keep the buffers of the widest row so far.
        let copy = |row: &Row| Row { record: row.record.iter().collect(), ..*row };
        std::iter::from_fn(|| self.advance().ok().flatten().map(copy)).take(most).collect()
    }
}

/// The separator that a first line such as `sep=;` gives.
pub(super) fn declared(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => Some(*separator),
        _ => None,
    }
}
