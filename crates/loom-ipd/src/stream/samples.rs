//! Turns one column's cells into a stream: all numbers under one decimal mark, or all symbols.

use foldhash::HashMap;
use loom_format::TextError;
use loom_format::text::{clip, count, nfc};

use super::cell::{Cell, Kind, is_malformed_number};
use super::reading::{Decimal, Reading, Result};
use crate::limits::{MOST_SAMPLES, MOST_SHOWN_CHARS, too_many_samples};
use crate::operators::Stream;
use crate::wording::quote;

/// A cell that a message may have to point at.
pub(super) struct PlacedCell {
    pub(super) text: String,
    pub(super) line: Option<usize>,
    position: usize,
}

/// Gives the line of a cell that was pushed without one.
pub(super) type Locate<'a> = &'a dyn Fn(&PlacedCell) -> Option<usize>;

#[derive(Default)]
pub(super) struct Samples {
    /// A number, a symbol's code, or NaN for a gap. A mixture is refused at the end.
    values: Vec<f64>,
    /// The position and decimal-comma value of each cell that reads two ways, such as `1.234`.
    ambiguous: Vec<(usize, f64)>,
    codes: HashMap<String, u32>,
    numbers: usize,
    words: usize,
    malformed: usize,
    first_number: Option<PlacedCell>,
    first_word: Option<PlacedCell>,
    first_malformed: Option<PlacedCell>,
    first_ambiguous: Option<PlacedCell>,
    only_point: Option<PlacedCell>,
    only_comma: Option<PlacedCell>,
}

/// What is known of the decimal mark apart from the cells themselves.
#[derive(Clone, Copy)]
pub(super) struct MarkHints {
    pub(super) declared: Option<Decimal>,
    /// Spreadsheets separate by semicolons where the comma is the decimal mark.
    pub(super) semicolons: bool,
}

impl Samples {
    pub(super) fn push(&mut self, text: &str, line: Option<usize>) -> Result<()> {
        let position = self.values.len();
        if position == MOST_SAMPLES {
            return Err(too_many_samples());
        }
        let note = |first: &mut Option<PlacedCell>| {
            first.get_or_insert_with(|| PlacedCell { text: text.to_owned(), line, position });
        };
        let value = match Cell::of(text) {
            Cell::Gap => f64::NAN,
            Cell::Number { point, comma } => {
                self.numbers += 1;
                note(&mut self.first_number);
                match (point, comma) {
                    (Some(point), Some(comma)) if point != comma => {
                        note(&mut self.first_ambiguous);
                        self.ambiguous.push((position, comma));
                    }
                    (Some(_), None) => note(&mut self.only_point),
                    (None, Some(_)) => note(&mut self.only_comma),
                    _ => {}
                }
                point.or(comma).unwrap_or(f64::NAN)
            }
            Cell::Word => {
                self.words += 1;
                note(&mut self.first_word);
                if is_malformed_number(text) {
                    self.malformed += 1;
                    note(&mut self.first_malformed);
                }
                let (symbol, next) = (nfc(text), self.codes.len() as u32);
                let known = self.codes.get(symbol.as_ref()).copied();
                known.unwrap_or_else(|| *self.codes.entry(symbol.into()).or_insert(next)).into()
            }
        };
        self.values.push(value);
        Ok(())
    }

    pub(super) fn finish(mut self, marks: MarkHints, locate: Locate<'_>) -> Result<Reading> {
        let refuse = |(cell, fault, help): (&PlacedCell, String, &str)| {
            let message = format!("{} at position {} {fault}", quote(&cell.text), cell.position);
            TextError::new(cell.line.or_else(|| locate(cell)), message, help)
        };
        if let Some(stray) = self.stray() {
            return Err(refuse(stray));
        }
        let mut remarks = Vec::new();
        if self.words > 0 {
            return Ok(Reading::of(self.into_symbols(), remarks));
        }
        if self.decimal(marks).map_err(refuse)? == Decimal::Comma {
            for &(position, value) in &self.ambiguous {
                self.values[position] = value;
            }
        }
        if let infinite @ 1.. = self.values.iter().filter(|value| value.is_infinite()).count() {
            remarks.push(format!("Counted among the gaps: {}.", count(infinite, "infinite value")));
        }
        Ok(Reading::of(Stream::Numeric(self.values), remarks))
    }

    fn stray(&self) -> Option<(&PlacedCell, String, &'static str)> {
        let mend = "write a plain number with no unit, or `NA` for a gap";
        let word = self.first_word.as_ref()?;
        match (&self.first_number, &self.first_malformed) {
            (Some(number), _) if self.numbers + self.malformed < self.words - self.malformed => {
                let help = "begin every symbol with a letter, or write numbers only";
                Some((number, "is a number among symbols".into(), help))
            }
            (Some(_), _) => Some((word, "is not a number".into(), mend)),
            (None, Some(malformed)) if Kind::of(&malformed.text) == Kind::Date => {
                let help = "pick a column of values with `input_binding.stream_key`";
                Some((malformed, "is a date or a time".into(), help))
            }
            (None, Some(malformed)) if self.malformed * 2 > self.words => {
                let help = "remove units and currency signs; begin symbols with a letter";
                Some((malformed, "is neither a plain number nor a symbol".into(), help))
            }
            _ => None,
        }
    }

    fn decimal(&self, marks: MarkHints) -> Result<Decimal, (&PlacedCell, String, &'static str)> {
        let one_mark = "use one decimal mark throughout";
        match (marks.declared, &self.only_point, &self.only_comma) {
            (Some(Decimal::Point), _, Some(odd)) | (Some(Decimal::Comma), Some(odd), _) => {
                Err((odd, "does not have the mark that `decimal` sets".into(), one_mark))
            }
            (Some(declared), ..) => Ok(declared),
            (None, Some(point), Some(comma)) => {
                let (early, late) =
                    if point.position < comma.position { (point, comma) } else { (comma, point) };
                let fault = format!("has another decimal mark than {}", quote(&early.text));
                Err((late, fault, one_mark))
            }
            (None, Some(_), None) => Ok(Decimal::Point),
            (None, None, Some(_)) => Ok(Decimal::Comma),
            (None, None, None) => match &self.first_ambiguous {
                Some(cell) if cell.text.contains(',') != marks.semicolons => {
                    let help = "set `input_binding.decimal` to `point` or `comma`";
                    Err((cell, "may have a decimal mark or a thousands mark".into(), help))
                }
                _ if marks.semicolons => Ok(Decimal::Comma),
                _ => Ok(Decimal::Point),
            },
        }
    }

    fn into_symbols(self) -> Stream {
        let mut symbols = vec![String::new(); self.codes.len()];
        for (symbol, code) in self.codes {
            symbols[code as usize] = if symbol.len() > MOST_SHOWN_CHARS {
                clip(&symbol, MOST_SHOWN_CHARS).into()
            } else {
                symbol
            };
        }
        let codes = self.values.iter().map(|&code| (!code.is_nan()).then_some(code as u32));
        Stream::Symbolic { codes: codes.collect(), symbols }
    }
}
