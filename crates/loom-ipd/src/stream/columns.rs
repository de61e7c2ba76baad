//! Which column is the stream.

use loom_format::TextError;
use loom_format::text::{keyword, nfc};

use super::cell::{Cell, Kind};
use crate::wording::{list, quote};

/// Names of a column that says when or where a sample was taken.
const AXIS_NAMES: &str = "# t i n no nr id idx index row step tick sample seq ts datetime epoch \
                          year quarter month week day hour minute";

/// A column's names, and what its cells have been.
#[derive(Clone, Default)]
pub(super) struct Column {
    /// The name to show, then those in other header rows.
    pub(super) names: Vec<String>,
    numbers: usize,
    dates: usize,
    words: usize,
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
                if let Some(last) = self.last.replace(value) {
                    self.rises |= value > last;
                    self.falls |= value < last;
                    self.skips |= value - last != 1.0;
                }
            }
            (Kind::Date, _) => self.dates += 1,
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
            Kind::Number if has_axis_name => !(self.rises && self.falls),
            Kind::Number => index == 0 && self.rises && !self.skips,
            Kind::Word => has_axis_name,
            Kind::Gap => false,
        }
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
    let name = keyword(name);
    let head = name.split(['_', '(', '[']).next().unwrap_or_default();
    AXIS_NAMES.split(' ').any(|axis| axis == name) || matches!(head, "time" | "timestamp" | "date")
}

pub(super) fn same_name(name: &str, key: &str) -> bool {
    keyword(&nfc(name)) == keyword(&nfc(key))
}

/// The index of the column that `key` names, or of the only one with values.
pub(super) fn choose(columns: &[Column], key: Option<&str>) -> Result<usize, TextError> {
    let those = |test: &dyn Fn(usize, &Column) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&index| test(index, &columns[index])).collect()
    };
    let labels = |indexes: &[usize]| list(indexes.iter().map(|&at| quote(&columns[at].label(at))));
    let all = those(&|_, column| !column.names.is_empty() || column.kind() != Kind::Gap);
    let refuse = |message: String, choices: &[usize]| {
        let help = format!("set `input_binding.stream_key` to one of {}", labels(choices));
        Err(TextError::new(None, message, help))
    };
    if let Some(key) = key {
        let exact = those(&|_, column| column.names.iter().any(|name| name == key));
        let alike = || those(&|_, column| column.names.iter().any(|name| same_name(name, key)));
        let called = if exact.is_empty() { alike() } else { exact };
        match (&called[..], key.parse::<usize>()) {
            ([only], _) => return Ok(*only),
            ([], Ok(number)) if (1..=columns.len()).contains(&number) => return Ok(number - 1),
            // `stream` is what the framework's examples all say, so it names no column by itself.
            ([], _) if same_name(key, "stream") => {}
            ([], _) => return refuse(format!("no column is named {}", quote(key)), &all),
            (several, _) => {
                let numbers = list(several.iter().map(|index| (index + 1).to_string()));
                let help = format!("set `input_binding.stream_key` to its number: {numbers}");
                let message = format!("{} names several columns", quote(key));
                return Err(TextError::new(None, message, help));
            }
        }
    }
    let mut values = those(&|index, column| !column.is_axis(index) && !column.is_filler());
    if values.is_empty() {
        values = all.iter().copied().filter(|&index| !columns[index].is_axis(index)).collect();
    }
    match (&values[..], &all[..]) {
        ([only], _) => Ok(*only),
        ([], []) => Ok(0),
        ([], [only]) if columns[*only].kind() != Kind::Date => Ok(*only),
        ([], _) => refuse("no column holds values, only dates or an index".into(), &all),
        _ => refuse(format!("several columns hold values: {}", labels(&values)), &values),
    }
}
