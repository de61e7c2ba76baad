//! A stream from JSON or YAML: a list of samples, a list of records, or JSON Lines.

use std::borrow::Cow;

use foldhash::HashMap;
use loom_format::TextError;
use serde_json::Value;

use super::clock::{Clock, Sources};
use super::columns::{self, Column, same_name};
use super::reading::{Binding, Reading, Result};
use super::samples::{Locate, MarkHints, Samples};
use super::{EACH_COLUMN, spacing};
use crate::document::{self, Source};
use crate::wording::{quote, quoted_list};

/// Records with more fields than this are not a table.
const MOST_FIELDS: usize = 1_000;

type Visit<'a> = &'a mut dyn FnMut(&Value, Option<usize>) -> Result<()>;

/// Reads the list at or under `tree`, which stands at `path` in `source`.
pub(crate) fn from_tree(
    tree: &Value,
    path: &[String],
    source: &Source,
    binding: &Binding,
) -> Result<Reading> {
    let here = |it: TextError| TextError { line: it.line.or_else(|| source.line_of(path)), ..it };
    if let Some(items) = tree.as_array() {
        let each = |visit: Visit<'_>| {
            items.iter().try_for_each(|item| visit(&document::unpacked(item), None))
        };
        return read(each, binding, &|cell| source.line_of_value(path, &cell.text)).map_err(here);
    }
    let entries = || tree.as_object().into_iter().flatten();
    let called = |key: &str| entries().find(|(name, _)| same_name(name, key));
    let lists: Vec<_> = entries().filter(|(_, value)| value.is_array()).collect();
    let keyed = binding.key.as_deref().and_then(called).filter(|(_, value)| value.is_array());
    let only = || lists.first().copied().filter(|_| lists.len() == 1);
    let found = keyed.or_else(|| called("stream")).or_else(|| called("signal_input")).or_else(only);
    let Some((name, value)) = found else {
        let names = quoted_list(lists.iter().map(|(name, _)| name.as_str()));
        let pick = format!("set `input_binding.stream_key` to one of {names}");
        let (message, help) = match lists[..] {
            [] => ("there is no list of samples", "write one, such as `[1, 2, 3]`"),
            _ => ("several lists could be the stream", pick.as_str()),
        };
        return Err(here(TextError::new(None, message, help)));
    };
    let rest = Binding { key: binding.key.clone().filter(|_| keyed.is_none()), ..binding.clone() };
    let reading = from_tree(value, &[path, std::slice::from_ref(name)].concat(), source, &rest)?;
    Ok(Reading { column: reading.column.or_else(|| Some(name.clone())), ..reading })
}

pub(super) fn from_lines(text: &str, binding: &Binding) -> Result<Reading> {
    let each = |visit: Visit<'_>| {
        let mut lines = text.lines().zip(1..).filter(|(record, _)| !record.trim().is_empty());
        lines.try_for_each(|(record, line)| {
            let line = Some(line);
            visit(&document::json(record).map_err(|error| TextError { line, ..error })?, line)
        })
    };
    read(each, binding, &|_| None)
}

/// `each` goes through the items, once to find the fields and once to read the chosen one.
fn read(each: impl Fn(Visit) -> Result<()>, binding: &Binding, locate: Locate) -> Result<Reading> {
    let mut fields = Fields::default();
    each(&mut |item, line| fields.see(item, line))?;
    let chosen = match (fields.shape, binding.key.as_deref()) {
        (Some(Shape::Record | Shape::Row), _) => {
            match &columns::choose(&fields.columns, binding)?[..] {
                [only] => Some(*only),
                several => return Ok(Reading::of_keys(columns::keys(&fields.columns, several))),
            }
        }
        (_, Some(key)) if !same_name(key, "stream") && key != EACH_COLUMN => {
            let message = format!("nothing in the stream is named {}", quote(key));
            let help = "correct or remove `input_binding.stream_key`";
            return Err(TextError::new(None, message, help));
        }
        _ => None,
    };
    let names = Vec::from_iter(fields.columns.iter().enumerate().map(|(at, it)| it.label(at)));
    let sources =
        chosen.map(|it| Sources::among(&fields.columns, it, binding)).transpose()?.flatten();
    let (mut samples, mut clock) = (Samples::default(), sources.map(|it| (Clock::new(it), it)));
    each(&mut |item, line| {
        let cell = |at: Option<usize>| {
            let value = match (item, at) {
                (Value::Object(record), Some(at)) => names.get(at).and_then(|it| record.get(it)),
                (Value::Array(row), Some(at)) => row.get(at),
                _ => Some(item),
            };
            let nested = || {
                TextError::new(
                    line,
                    "a sample is a list or a group of keys",
                    "write one value a sample",
                )
            };
            spelling(value.unwrap_or(&Value::Null)).ok_or_else(nested)
        };
        match &mut clock {
            // It has no time, and the times of the others show the gap.
            Some((_, sources)) if item.is_null() && sources.is_time => return Ok(()),
            Some((clock, sources)) => clock.push(
                &cell(Some(sources.main))?,
                sources.hour.map(|it| cell(Some(it))).transpose()?.as_deref(),
                line,
            )?,
            None => {}
        }
        samples.push(&cell(chosen)?, line)
    })?;
    let marks = MarkHints { declared: binding.decimal, semicolons: false };
    let column = chosen.map(|at| names.get(at).cloned().unwrap_or_default());
    let reading = Reading { column, ..samples.finish(marks, locate)? };
    let Some((clock, sources)) = clock else { return Ok(reading) };
    spacing::arrange(reading, clock, &names[sources.main], binding)
}

/// A scalar as a cell of a table would hold it.
fn spelling(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => Some("".into()),
        Value::String(text) => Some(text.trim().into()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string().into()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Scalar,
    Record,
    Row,
}

#[derive(Default)]
struct Fields {
    shape: Option<Shape>,
    columns: Vec<Column>,
    by_name: HashMap<String, usize>,
    seen: usize,
}

impl Fields {
    fn see(&mut self, item: &Value, line: Option<usize>) -> Result<()> {
        self.seen += 1;
        let (shape, width) = match item {
            Value::Null => return Ok(()),
            Value::Object(record) => (Shape::Record, record.len()),
            Value::Array(row) => (Shape::Row, row.len()),
            _ => (Shape::Scalar, 0),
        };
        if *self.shape.get_or_insert(shape) != shape {
            let message =
                format!("position {} is not of the same shape as the rest", self.seen - 1);
            return Err(TextError::new(line, message, "write only samples, or only records"));
        }
        if width.max(self.columns.len()) > MOST_FIELDS {
            let message = format!("the records have more than {MOST_FIELDS} fields");
            return Err(TextError::new(line, message, "write one sample, or one record, an item"));
        }
        for (name, value) in item.as_object().into_iter().flatten() {
            let index = self.by_name.get(name).copied().unwrap_or_else(|| {
                self.by_name.insert(name.clone(), self.columns.len());
                self.columns.push(Column::named(name));
                self.columns.len() - 1
            });
            self.columns[index].see(&spelling(value).unwrap_or_default());
        }
        for (index, value) in item.as_array().into_iter().flatten().enumerate() {
            if index == self.columns.len() {
                self.columns.push(Column::default());
            }
            self.columns[index].see(&spelling(value).unwrap_or_default());
        }
        Ok(())
    }
}
