//! Which column is the stream.

use loom_format::TextError;
use loom_format::text::{keyword, nfc};

use super::EACH_COLUMN;
use super::cell::{Cell, Kind};
use super::dates::{self, Written};
use super::reading::Binding;
use crate::limits::MOST_COLUMNS;
use crate::wording::{list, quote};

/// Names of a column that counts rows.
const AXIS_NAMES: &str = "# i n no nr id idx index row sample seq";

/// Names of one that counts time.
const CLOCK_NAMES: &str = "t ts datetime epoch year quarter month week day hour minute step tick";

/// A column's names, and what its cells have been.
#[derive(Clone, Default)]
pub(super) struct Column {
    /// The name to show, then those in other header rows.
    pub(super) names: Vec<String>,
    numbers: usize,
    dates: usize,
    words: usize,
    first_date: Option<Written>,
    least: Option<f64>,
    first_word: Option<String>,
    words_vary: bool,
    last: Option<f64>,
    rises: bool,
    falls: bool,
    /// Some step from one number to the next was not 1.
    skips: bool,
}

impl Column {
    pub(super) fn named(name: &str) -> Self {
        Self { names: vec![name.into()], ..Self::default() }
    }

    pub(super) fn see(&mut self, text: &str) {
        match Cell::kind_and_value(text) {
            (_, Some(value)) => {
                self.numbers += 1;
                self.least = Some(self.least.map_or(value, |it| it.min(value)));
                if let Some(last) = self.last.replace(value) {
                    self.rises |= value > last;
                    self.falls |= value < last;
                    self.skips |= value - last != 1.0;
                }
            }
            (Kind::Date, _) => {
                self.dates += 1;
                if self.dates == 1 {
                    self.first_date = dates::read(text);
                }
            }
            (Kind::Word, _) => {
                self.words += 1;
                self.words_vary |= self.first_word.get_or_insert_with(|| text.into()) != text;
            }
            _ => {}
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self.numbers.max(self.dates).max(self.words) {
            0 => Kind::Gap,
            most if most == self.numbers => Kind::Number,
            most if most == self.dates => Kind::Date,
            _ => Kind::Word,
        }
    }

    /// Whether it holds dates or a running index.
    pub(super) fn is_axis(&self, index: usize) -> bool {
        let has_axis_name = self.names.first().is_some_and(|name| is_axis_name(name));
        match self.kind() {
            Kind::Date => true,
            Kind::Number if has_axis_name => {
                !(self.rises && self.falls) || self.has_counted_dates()
            }
            Kind::Number => index == 0 && self.rises && !self.skips,
            Kind::Word => has_axis_name,
            Kind::Gap => false,
        }
    }

    /// Numbers as large as Unix times are dates in whatever order they come.
    fn has_counted_dates(&self) -> bool {
        self.least.is_some_and(|it| it >= 3e8)
            && self.names.first().is_some_and(|it| is_clock_name(it))
    }

    pub(super) fn has_dates(&self) -> bool {
        self.kind() == Kind::Date && self.first_date.is_none_or(|it| it.days != [None; 3])
    }

    pub(super) fn has_times_of_day(&self) -> bool {
        self.kind() == Kind::Date && self.first_date.is_some_and(|it| it.seconds.is_some())
    }

    /// Whether it holds the time of day of a date in another column.
    pub(super) fn is_hour(&self) -> bool {
        let is_named = self.kind() == Kind::Number
            && self.names.first().is_some_and(|it| keyword(it) == "hour");
        is_named || self.has_times_of_day() && !self.has_dates()
    }

    pub(super) fn is_clock(&self, index: usize) -> bool {
        self.has_times_of_day()
            || self.kind() == Kind::Number
                && self.is_axis(index)
                && self.names.first().is_some_and(|it| is_clock_name(it))
    }

    /// Whether it has nothing, or one word such as a unit, in every row.
    fn is_filler(&self) -> bool {
        self.numbers + self.dates == 0 && !self.words_vary
    }

    pub(super) fn label(&self, index: usize) -> String {
        self.names.first().cloned().unwrap_or_else(|| (index + 1).to_string())
    }
}

/// `time_s` and `Time (ms)` name an axis; `sample_weight` does not.
pub(super) fn is_axis_name(name: &str) -> bool {
    AXIS_NAMES.split(' ').any(|axis| axis == keyword(name)) || is_clock_name(name)
}

fn is_clock_name(name: &str) -> bool {
    let name = keyword(name);
    let head = name.split(['_', '(', '[']).next().unwrap_or_default();
    CLOCK_NAMES.split(' ').any(|it| it == name)
        || matches!(head, "time" | "timestamp" | "date" | "epoch" | "unix")
}

pub(super) fn same_name(name: &str, key: &str) -> bool {
    keyword(&nfc(name)) == keyword(&nfc(key))
}

fn those(columns: &[Column], test: impl Fn(usize, &Column) -> bool) -> Vec<usize> {
    (0..columns.len()).filter(|&index| test(index, &columns[index])).collect()
}

fn in_use(columns: &[Column]) -> Vec<usize> {
    those(columns, |_, column| !column.names.is_empty() || column.kind() != Kind::Gap)
}

fn labels(columns: &[Column], indexes: &[usize]) -> String {
    list(indexes.iter().map(|&at| quote(&columns[at].label(at))))
}

/// `setting` is the key under `input_binding` that named it.
pub(super) fn unknown(columns: &[Column], key: &str, setting: &str) -> TextError {
    let help =
        format!("set `input_binding.{setting}` to one of {}", labels(columns, &in_use(columns)));
    TextError::new(None, format!("no column is named {}", quote(key)), help)
}

/// The column that `key` names or numbers.
pub(super) fn named(
    columns: &[Column],
    key: &str,
    setting: &str,
) -> Result<Option<usize>, TextError> {
    let exact = those(columns, |_, column| column.names.iter().any(|name| name == key));
    let alike = || those(columns, |_, column| column.names.iter().any(|name| same_name(name, key)));
    match &(if exact.is_empty() { alike() } else { exact })[..] {
        [] => Ok(key
            .parse()
            .ok()
            .filter(|it| (1..=columns.len()).contains(it))
            .map(|it: usize| it - 1)),
        [only] => Ok(Some(*only)),
        several => {
            let numbers = list(several.iter().map(|index| (index + 1).to_string()));
            let help = format!("set `input_binding.{setting}` to its number: {numbers}");
            Err(TextError::new(None, format!("{} names several columns", quote(key)), help))
        }
    }
}

/// The column that `key` names, or the only one with values; or if `key` asks for that, all with values.
pub(super) fn choose(columns: &[Column], binding: &Binding) -> Result<Vec<usize>, TextError> {
    let key = binding.key.as_deref();
    if let Some(key) = key.filter(|&it| it != EACH_COLUMN) {
        match named(columns, key, "stream_key")? {
            Some(found) => return Ok(vec![found]),
            // `stream` is what the framework's examples all say, so it names no column by itself.
            None if same_name(key, "stream") => {}
            None => return Err(unknown(columns, key, "stream_key")),
        }
    }
    let clock = binding.time_key.as_ref().and_then(|it| named(columns, it, "time_key").ok()?);
    let (all, has_dates) = (in_use(columns), columns.iter().any(Column::has_dates));
    let is_axis = |at: usize| {
        columns[at].is_axis(at) || clock == Some(at) || has_dates && columns[at].is_hour()
    };
    let mut values = those(columns, |index, column| !is_axis(index) && !column.is_filler());
    if values.is_empty() {
        values = all.iter().copied().filter(|&index| !is_axis(index)).collect();
    }
    let help = |choices| {
        format!(
            "set `input_binding.stream_key`, or `--column`, to one of {}",
            labels(columns, choices)
        )
    };
    let (message, help) = match (&values[..], &all[..]) {
        ([_], _) => return Ok(values),
        ([_, ..], _) if key == Some(EACH_COLUMN) => return Ok(values),
        ([], []) => return Ok(vec![0]),
        ([], [only]) if columns[*only].kind() != Kind::Date => return Ok(all),
        ([], _) => ("no column holds values, only dates or an index".into(), help(&all)),
        _ => (
            format!("several columns hold values: {}", labels(columns, &values)),
            help(&values) + ", or to `*` for a pass on each",
        ),
    };
    Err(TextError::new(None, message, help))
}

/// The key by which each of these columns is chosen alone. It is empty for a single one.
pub(super) fn keys(columns: &[Column], chosen: &[usize]) -> Vec<String> {
    let key = |&at: &usize| {
        let name = columns[at].label(at);
        if named(columns, &name, "") == Ok(Some(at)) { name } else { (at + 1).to_string() }
    };
    chosen.iter().filter(|_| chosen.len() > 1).take(MOST_COLUMNS + 1).map(key).collect()
}
