//! What one cell holds.

use std::sync::LazyLock;

use regex::Regex;

const GAPS: [&str; 7] = ["", "null", "na", "n/a", "#n/a", "nan", ".nan"];
/// What groups thousands under either decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let forms = [
        r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}(?:[T ,_].*)?",
        r"[0-9]{4}[-/][0-9]{1,2}|[0-9]{1,2}/[0-9]{4}",
        r"[0-9]+:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]+)?(?: ?[ap]m)?",
        r"[0-9]{4}[- ]?[QW][0-9]{1,2}|Q[1-4][- ][0-9]{4}|[0-9]{8}T[0-9]{4,6}Z?",
        &format!(r"(?:[a-z]{{3,9}},? )?(?:[0-9]{{1,4}}[-. ]+{month}|{month}[-. ]+[0-9]).*"),
    ];
    Regex::new(&format!("(?i)^(?:{})$", forms.join("|"))).expect("a fixed pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Gap,
    /// Its value with a decimal point and with a decimal comma. It has at least one.
    Number {
        point: Option<f64>,
        comma: Option<f64>,
    },
    Word,
}

/// What a cell says of its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Gap,
    Number,
    Date,
    Word,
}

impl Cell {
    pub(super) fn of(text: &str) -> Self {
        if GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text)) {
            return Self::Gap;
        }
        let point = number(text, '.', ',');
        // Under a decimal comma, a point is followed by three digits.
        let comma = match text.rsplit_once('.') {
            Some((_, rest)) if rest.len() != 3 && rest.bytes().all(|it| it.is_ascii_digit()) => {
                None
            }
            _ => number(text, ',', '.'),
        };
        match (point, comma) {
            (None, None) => Self::Word,
            (point, comma) => Self::Number { point, comma },
        }
    }

    /// The cell's kind, and its value where it is a number under either mark.
    pub(super) fn kind_and_value(text: &str) -> (Kind, Option<f64>) {
        if let [
            b'1' | b'2',
            b'0'..=b'9',
            b'0'..=b'9',
            b'0'..=b'9',
            b'-',
            b'0' | b'1',
            b'0'..=b'9',
            b'-',
            b'0'..=b'3',
            b'0'..=b'9',
            ref rest @ ..,
        ] = *text.as_bytes()
            && matches!(rest.first(), None | Some(b' ' | b'T'))
        {
            return (Kind::Date, None);
        }
        match Self::of(text) {
            Self::Gap => (Kind::Gap, None),
            Self::Number { point, comma } => (Kind::Number, point.or(comma)),
            Self::Word if DATE.is_match(text) => (Kind::Date, None),
            Self::Word => (Kind::Word, None),
        }
    }
}

impl Kind {
    pub(super) fn of(text: &str) -> Self {
        Cell::kind_and_value(text).0
    }
}

/// Whether a word is more like a number with something on it (`12%`, `$3`, `ca. 4.5`) or a
/// spreadsheet's error than like a name.
pub(super) fn is_malformed_number(word: &str) -> bool {
    let core = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let last = word.rsplit(' ').next().unwrap_or_default();
    core.starts_with(char::is_numeric)
        || word.starts_with('#') && word.ends_with(['!', '?'])
        || last.contains(['.', ',']) && Kind::of(last) == Kind::Number
}

fn number(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) || digits == ".inf" {
        let infinite = ["inf", ".inf", "infinity", "∞"];
        let is_infinite = infinite.iter().any(|name| name.eq_ignore_ascii_case(digits));
        return is_infinite.then_some(sign * f64::INFINITY);
    }
    if (decimal == '.' || !digits.contains('.'))
        && let Ok(value) = digits.parse::<f64>()
    {
        return Some(sign * value);
    }
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let is_mark = |c: char| c == thousands || GROUP_MARKS.contains(&c);
    if whole.contains(is_mark) {
        let mut groups = whole.split(is_mark);
        let leads = groups.next().is_some_and(|it| it.len() <= 3 && !it.starts_with('0'));
        if !leads || !groups.all(|group| group.len() == 3) {
            return None;
        }
    }
    let plain = format!("{}.{fraction}", whole.replace(is_mark, ""));
    plain.parse::<f64>().ok().map(|value| sign * value)
}
