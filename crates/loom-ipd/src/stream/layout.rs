//! How a table is laid out: its separator, its header, and where its data begins.

use std::borrow::Cow;

use loom_format::TextError;

use super::cell::{Cell, Kind, is_malformed_number};
use super::columns::{Column, is_axis_name, same_name};
use super::reading::{Binding, Decimal, Result};
use super::rows::{self, NO_SEPARATOR, Row, Rows};
use crate::wording::quote;

/// The layout is judged from the start of the file.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;

/// The index and the kind of a column of numbers or dates.
type Typed = (usize, Kind);

#[derive(Clone)]
pub(super) struct Layout {
    /// The header rows, which stand directly on top of each other.
    pub(super) header: Vec<Row>,
    /// The lines of the rows above the data that are not the header.
    pub(super) titles: Vec<usize>,
    /// `None` if the table has no data.
    pub(super) first_line: Option<usize>,
    pub(super) width: usize,
}

pub(super) fn sample(text: &str, separator: u8) -> Vec<Row> {
    Rows::new(&text[..text.floor_char_boundary(SAMPLE_BYTES)], separator).first(SAMPLE_ROWS)
}

/// The separator, and the text to split by it: columns set apart by spaces get tabs.
pub(super) fn separate<'a>(text: &'a str, binding: &Binding) -> Result<(u8, Cow<'a, str>)> {
    if let Some(separator) = rows::declared(text) {
        return Ok((separator, text.into()));
    }
    // A comma is also a decimal mark, so the separator that leaves the fewest words wins.
    let splits = b",|;\t".iter().map(|&separator| (separator, sample(text, separator)));
    let splits = splits.filter(|(_, rows)| usual_width(rows) > 1);
    let best = splits.max_by(|a, b| share_of_values(&a.1).total_cmp(&share_of_values(&b.1)));
    if let Some((separator, rows)) = best {
        let is_one_column = separator == b',' && commas_are_decimal(text, &rows, binding)?;
        return Ok((if is_one_column { NO_SEPARATOR } else { separator }, text.into()));
    }
    let start = sample(&tabbed(&text[..text.floor_char_boundary(SAMPLE_BYTES)]), b'\t');
    let whole_lines = sample(text, NO_SEPARATOR);
    let is_date = |row: &Row| Kind::of(row.cell(0)) == Kind::Date;
    let is_spaced = usual_width(&start) > 1
        && (start.len() == 1
            || share_of_values(&start[start.len() / 2..]) > 0.5
            || whole_lines.iter().any(is_date));
    Ok(if is_spaced { (b'\t', tabbed(text).into()) } else { (NO_SEPARATOR, text.into()) })
}

fn tabbed(text: &str) -> String {
    let mut tabbed = String::with_capacity(text.len() + 1);
    for line in text.lines() {
        tabbed
            .extend(line.split_ascii_whitespace().flat_map(|it| ["\t", it]).skip(1).chain(["\n"]));
    }
    tabbed
}

/// The most common number of cells; of two as common, that of the later row.
fn usual_width(rows: &[Row]) -> usize {
    let frequency = |width: &usize| rows.iter().filter(|row| row.len() == *width).count();
    rows.iter().map(Row::len).max_by_key(frequency).unwrap_or(1)
}

fn share_of_values(rows: &[Row]) -> f64 {
    let cells = || rows.iter().flat_map(Row::cells).filter(|cell| !cell.is_empty());
    let values = cells().filter(|cell| Kind::of(cell) != Kind::Word).count();
    values as f64 / cells().count().max(1) as f64
}

/// Whether lines such as `12,5` are one number each rather than two.
fn commas_are_decimal(text: &str, split: &[Row], binding: &Binding) -> Result<bool> {
    let lines = sample(text, NO_SEPARATOR);
    let is_number = |row: &Row| matches!(Cell::of(row.cell(0)), Cell::Number { .. });
    let Some(first) = lines.iter().position(is_number) else { return Ok(false) };
    let above = first.checked_sub(1).map(|index| lines[index].cell(0));
    let is_above = |row: &Row| first > 0 && row.line == lines[first - 1].line;
    let has_two_names = split.iter().any(|row| is_above(row) && row.len() > 1);
    let is_single = |row: &Row| Kind::of(row.cell(0)) != Kind::Word || !row.cell(0).contains(',');
    let (data, example) = (&lines[first..], &lines[first]);
    if has_two_names || split.len() != lines.len() || !data.iter().all(is_single) {
        return Ok(false);
    }
    if let Some(decimal) = binding.decimal {
        return Ok(decimal == Decimal::Comma);
    }
    let mut leading = Column::default();
    split[first..].iter().for_each(|row| leading.see(row.cell(0)));
    let some_are_whole = data.iter().any(|row| is_number(row) && !row.cell(0).contains(','));
    let is_named = above.zip(binding.key.as_deref()).is_some_and(|(it, key)| same_name(it, key));
    if some_are_whole || is_named || above.is_some() && !leading.is_axis(0) {
        return Ok(true);
    }
    let message = format!("{} may be one number or two columns", quote(example.cell(0)));
    let help =
        "set `input_binding.decimal` to `comma` for one number, or to `point` for two columns";
    Err(TextError::new(Some(example.line), message, help))
}

impl Layout {
    /// `is_sheet` says that the file is of a kind that usually has a header.
    pub(super) fn of(rows: &[Row], is_sheet: bool, key: Option<&str>) -> Self {
        let width = usual_width(rows);
        let mut columns = vec![Column::default(); width];
        // The lower half says what the columns hold, however many titles stand above.
        for row in &rows[rows.len() / 2..] {
            columns.iter_mut().zip(row.cells()).for_each(|(column, cell)| column.see(cell));
        }
        let kinds = columns.iter().map(Column::kind).enumerate();
        let typed: Vec<_> = kinds.filter(|it| matches!(it.1, Kind::Number | Kind::Date)).collect();
        let start = match typed[..] {
            [] => start_of_words(rows, width, is_sheet, key),
            _ => start_of_values(rows, width, &typed, key),
        };
        let (above, data) = rows.split_at(start);
        let top = above.iter().rposition(|row| row.blanks_before > 0).unwrap_or(0);
        // A lone cell above several columns is a title; above one, only the last is a name.
        let (mut header, mut titles) = (Vec::new(), Vec::new());
        for (at, row) in above.iter().enumerate() {
            let is_header = at >= top && if width > 1 { row.len() > 1 } else { at + 2 >= start };
            if is_header { header.push(row.clone()) } else { titles.push(row.line) }
        }
        let width = header.iter().map(Row::filled).max().unwrap_or(width);
        Self { header, titles, first_line: data.first().map(|row| row.line), width }
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        // Group names above and units below leave cells empty or repeat them; names do not.
        let variety = |row: &&Row| {
            let names = row.cells().filter(|cell| cell.starts_with(char::is_alphabetic));
            std::cmp::Reverse(names.collect::<std::collections::BTreeSet<_>>().len())
        };
        let mut rows: Vec<_> = self.header.iter().collect();
        rows.sort_by_cached_key(variety);
        let mut columns = vec![Column::default(); self.width];
        for row in rows {
            let named = columns.iter_mut().zip(row.cells()).filter(|(_, name)| !name.is_empty());
            named.for_each(|(column, name)| column.names.push(name.to_owned()));
        }
        columns
    }
}

/// The first row of data where some columns hold numbers or dates.
///
/// A faulty first row must be refused as data, not dropped as a title, so the data begins right
/// below the last row that has nothing of a value about it.
fn start_of_values(rows: &[Row], width: usize, typed: &[Typed], key: Option<&str>) -> usize {
    // A column may be named for a year. A smaller number is a column's place.
    let year = key.filter(|key| key.parse().is_ok_and(|number: usize| number > width));
    if rows.first().is_some_and(|row| row.cells().any(|cell| Some(cell) == year)) {
        return 1;
    }
    let fits = |row: &Row, &(index, kind): &Typed| Kind::of(row.cell(index)) == kind;
    let is_gap = |row: &Row, index| index < row.len() && Kind::of(row.cell(index)) == Kind::Gap;
    let is_sound = |row: &Row| {
        typed.iter().any(|it| fits(row, it))
            && typed.iter().all(|it| fits(row, it) || is_gap(row, it.0))
    };
    let first_sound = rows.iter().position(is_sound).unwrap_or(rows.len());
    let is_above = |&at: &usize| {
        let row = &rows[at];
        let typed_cells = || typed.iter().map(|it| row.cell(it.0));
        let words = || typed_cells().filter(|cell| Kind::of(cell) == Kind::Word);
        if words().any(|word| is_axis_name(word) || key.is_some_and(|key| same_name(word, key))) {
            return true;
        }
        let is_under_names = at > 0 && row.blanks_before == 0 && rows[at - 1].filled() >= width;
        let ends_in_number =
            |word: &str| Kind::of(word.rsplit(' ').next().unwrap_or(word)) == Kind::Number;
        let is_faulty = (width == 1 || is_under_names) && words().any(is_malformed_number)
            || is_under_names && words().any(ends_in_number);
        let is_missing = row.len() >= width && typed.iter().all(|it| is_gap(row, it.0));
        let is_title = is_missing && at == 0 && Kind::of(row.cell(0)) == Kind::Word;
        is_title || !is_faulty && !is_missing && !typed.iter().any(|it| fits(row, it))
    };
    (0..first_sound).rfind(is_above).map_or(0, |last| last + 1)
}

/// The first row of data where every column holds words, so that a header looks like data.
fn start_of_words(rows: &[Row], width: usize, is_sheet: bool, key: Option<&str>) -> usize {
    let has_key = |row: &Row| key.is_some_and(|key| row.cells().any(|cell| same_name(cell, key)));
    if let Some(header) = rows.iter().position(has_key) {
        return header + 1;
    }
    let recurs = |at: usize| {
        let again =
            |row: &Row| row.cells().zip(rows[at].cells()).any(|(a, b)| a == b && !a.is_empty());
        rows[at + 1..].iter().any(again) || Kind::of(rows[at].cell(0)) == Kind::Number
    };
    if !is_sheet || rows.is_empty() {
        return 0;
    }
    let is_title = |at: &usize| {
        let is_set_off = *at == 0 && rows.get(2).is_some_and(|third| third.blanks_before == 0);
        rows[*at].len() < width || is_set_off && rows[1].blanks_before > 0 && !recurs(*at)
    };
    let first = (0..rows.len()).find(|at| !is_title(at)).unwrap_or(0);
    first + usize::from(!recurs(first))
}
