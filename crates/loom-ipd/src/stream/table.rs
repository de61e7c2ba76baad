//! A stream from a table, as spreadsheets and scripts save one.

use loom_format::TextError;
use loom_format::text::{count, keyword};

use super::cell::Kind;
use super::clock::{Clock, Sources};
use super::columns::{self, Column};
use super::layout::{self, Layout};
use super::reading::{Binding, Reading, Result};
use super::rows::{Row, Rows};
use super::samples::{MarkHints, Samples};
use super::spacing;
use crate::wording::{list, quote};

const TOTALS: [&str; 7] = ["total", "totals", "grand_total", "sum", "average", "mean", "subtotal"];

pub(super) fn read(text: &str, is_sheet: bool, binding: &Binding) -> Result<Reading> {
    let (separator, text) = layout::separate(text, binding)?;
    let marks = MarkHints { declared: binding.decimal, semicolons: separator == b';' };
    let sample = layout::sample(&text, separator);
    if let [row] = &sample[..]
        && runs_across(row)
    {
        return read_across(&text, separator, marks);
    }
    let layout = Layout::of(&sample, is_sheet, binding.key.as_deref());
    let table = Table { text: &text, separator, layout, marks, binding };
    // The start of a table nearly always tells how to read it, so that is begun while the rest is surveyed.
    let start = Table {
        text: text[..text.floor_char_boundary(1 << 16)].rsplit_once('\n').map_or("", |it| it.0),
        layout: table.layout.clone(),
        ..table
    };
    let guess = (text.len() > 1 << 16).then(|| table.plan(&start.survey().ok()?).ok()).flatten();
    let (survey, early) =
        rayon::join(|| table.survey(), || guess.as_ref().map(|it| table.read(it)));
    let plan = table.plan(&survey?)?;
    early.filter(|_| guess.as_ref() == Some(&plan)).unwrap_or_else(|| table.read(&plan))
}

/// Whether a file's only row is a stream written across, not a header or a single record.
fn runs_across(row: &Row) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    let repeats = row.cells().any(|cell| !cell.is_empty() && !seen.insert(cell));
    let has = |kind| row.cells().any(|cell| Kind::of(cell) == kind);
    row.filled() > 1 && !has(Kind::Date) && (repeats || has(Kind::Number))
}

fn read_across(text: &str, separator: u8, marks: MarkHints) -> Result<Reading> {
    let (mut rows, mut samples) = (Rows::new(text, separator), Samples::default());
    if let Some(row) = rows.advance()? {
        row.cells().take(row.filled()).try_for_each(|cell| samples.push(cell, Some(row.line)))?;
    }
    if let Some(row) = rows.advance()? {
        let help = "write the stream on one line, or one sample a line";
        return Err(TextError::new(Some(row.line), "a second row follows a very long one", help));
    }
    samples.finish(marks, &|_| None)
}

struct Table<'a> {
    text: &'a str,
    separator: u8,
    layout: Layout,
    marks: MarkHints,
    binding: &'a Binding,
}

/// How the rows are to be read.
#[derive(PartialEq)]
struct Plan {
    chosen: usize,
    name: Option<String>,
    keys: Vec<String>,
    /// With the name of the main one.
    clock: Option<(Sources, String)>,
    /// A column of dates or numbers that every row must have.
    axis: Option<usize>,
    total: Option<usize>,
    blanks_are_gaps: bool,
}

/// What a first reading of every row showed.
struct Survey {
    columns: Vec<Column>,
    /// The line of a last row that sums up the others.
    total: Option<usize>,
    /// A blank line follows every row, as when CR LF is written in text mode.
    double_spaced: bool,
}

impl Table<'_> {
    fn each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut rows = Rows::new(self.text, self.separator);
        while let Some(row) = rows.advance()? {
            if self.layout.first_line.is_some_and(|first| row.line >= first) {
                visit(row)?;
            }
        }
        Ok(())
    }

    fn survey(&self) -> Result<Survey> {
        let (width, mut columns) = (self.layout.width, self.layout.columns());
        let (mut rows, mut spaced, mut totals) = (0, 0, Vec::new());
        let mut last_line = 0;
        self.each_row(|row| {
            if row.filled() > width {
                let message = format!("this row has {} cells, not {width}", row.filled());
                let help = "name every column, and quote a value that holds the separator";
                return Err(TextError::new(Some(row.line), message, help));
            }
            spaced += usize::from(rows > 0 && row.blanks_before == 1);
            (rows, last_line) = (rows + 1, row.line);
            if width > 1 && is_total(row) {
                totals.push(row.line);
            }
            columns.iter_mut().zip(row.cells()).for_each(|(column, cell)| column.see(cell));
            Ok(())
        })?;
        if rows == 0 {
            let line = self.layout.header.first().map(|row| row.line);
            return Err(TextError::new(line, "the table has no rows of data", "add the samples"));
        }
        let total = (totals == [last_line]).then_some(last_line);
        Ok(Survey { columns, total, double_spaced: rows > 2 && spaced == rows - 1 })
    }

    fn plan(&self, Survey { columns, total, double_spaced }: &Survey) -> Result<Plan> {
        let header_line = self.layout.header.first().map(|row| row.line).or(self.layout.first_line);
        let at_header = |error| TextError { line: header_line, ..error };
        let all = columns::choose(columns, self.binding).map_err(at_header)?;
        let (chosen, column) = (all[0], &columns[all[0]]);
        let is_typed = |at: &usize| columns[*at].kind() != Kind::Word && columns[*at].is_axis(*at);
        let axis = (0..columns.len()).filter(|&at| at != chosen).find(is_typed);
        let sources = Sources::among(columns, chosen, self.binding).map_err(at_header)?;
        Ok(Plan {
            chosen,
            name: (columns.len() > 1 || !column.names.is_empty()).then(|| column.label(chosen)),
            keys: columns::keys(columns, &all),
            clock: sources.map(|it| (it, columns[it.main].label(it.main))),
            axis,
            total: total.filter(|_| column.kind() == Kind::Number || axis.is_some()),
            // In a sheet of one column, an empty cell is saved as a blank line.
            blanks_are_gaps: columns.len() == 1 && !double_spaced,
        })
    }

    fn read(&self, plan: &Plan) -> Result<Reading> {
        let Plan { chosen, axis, total, blanks_are_gaps, .. } = *plan;
        if !plan.keys.is_empty() {
            return Ok(Reading::of_keys(plan.keys.clone()));
        }
        let (mut samples, mut blank_gaps) = (Samples::default(), 0);
        let mut clock =
            plan.clock.as_ref().map(|(sources, name)| (Clock::new(*sources), sources, name));
        self.each_row(|row| {
            if Some(row.line) == total {
                return Ok(());
            }
            check_row(row, chosen, axis)?;
            if blanks_are_gaps && Some(row.line) != self.layout.first_line {
                blank_gaps += row.blanks_before;
                (0..row.blanks_before).try_for_each(|_| samples.push("", None))?;
            }
            if let Some((clock, sources, _)) = &mut clock {
                clock.push(
                    row.cell(sources.main),
                    sources.hour.map(|it| row.cell(it)),
                    Some(row.line),
                )?;
            }
            samples.push(row.cell(chosen), Some(row.line))
        })?;
        let mut reading =
            Reading { column: plan.name.clone(), ..samples.finish(self.marks, &|_| None)? };
        let header = self.layout.header.iter().map(|row| row.line);
        let mut above: Vec<_> = self.layout.titles.iter().copied().chain(header).collect();
        if above.len() > self.layout.header.len().min(1) {
            above.sort_unstable();
            let lines = list(above.iter().map(usize::to_string));
            reading.remarks.push(format!("Lines read as titles or headers, not data: {lines}."));
        }
        if blank_gaps > 0 {
            let lines = count(blank_gaps, "blank line");
            reading.remarks.push(format!("Counted among the gaps: {lines} in the one column."));
        }
        reading.remarks.extend(total.map(|line| format!("Line {line}, a total, was left out.")));
        let Some((clock, _, name)) = clock else { return Ok(reading) };
        spacing::arrange(reading, clock, name, self.binding)
    }
}

fn is_total(row: &Row) -> bool {
    let mut words = row.cells().filter(|cell| cell.starts_with(char::is_alphabetic));
    words.any(|word| TOTALS.contains(&keyword(word.trim_end_matches(':')).as_str()))
}

/// Refuses a row that is not a sample, such as a subtotal or a footnote.
fn check_row(row: &Row, chosen: usize, axis: Option<usize>) -> Result<()> {
    let message = match axis.map(|axis| row.cell(axis)) {
        Some(cell) if Kind::of(cell) == Kind::Word => {
            format!("{} stands among dates or an index", quote(cell))
        }
        Some("") => "this row has no date or index, as the others do".into(),
        _ if chosen >= row.len() => format!("this row ends before column {}", chosen + 1),
        _ => return Ok(()),
    };
    let help = "complete the row, or remove it if it is not a sample";
    Err(TextError::new(Some(row.line), message, help))
}
