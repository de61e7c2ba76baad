//! Dates and times of day as tables spell them. A cell is cut into numbers and words, and read from those.

use chrono::{NaiveDate, Weekday};

use crate::named_enum::named_enum;

pub(super) const DAY: f64 = 86_400.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

named_enum! {
    pub enum DateOrder {
        DayFirst = "day-first",
        MonthFirst = "month-first",
        YearFirst = "year-first",
    }
}

/// A time as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Written {
    /// Days since 1970 under each [`DateOrder`] that fits. A time of day alone has none.
    pub(super) days: [Option<i32>; 3],
    /// Since midnight, if it has a time of day.
    pub(super) seconds: Option<f64>,
    /// Seconds ahead of UTC, if it says so.
    pub(super) offset: Option<i32>,
}

fn day(year: u32, month: u32, day: u32) -> Option<i32> {
    NaiveDate::from_ymd_opt(year as i32, month, day).map(|it| it.to_epoch_days())
}

fn number(text: &str) -> Option<u32> {
    let digit =
        |sum: u32, byte: u8| byte.is_ascii_digit().then(|| sum * 10 + u32::from(byte - b'0'));
    (1..=8).contains(&text.len()).then(|| text.bytes().try_fold(0, digit))?
}

/// Two digits are a year from 1969 to 2068, as in POSIX.
fn year(text: &str) -> Option<u32> {
    match (text.len(), number(text)?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    }
}

fn month(word: &str) -> Option<u32> {
    let is_it = |name: &&str| {
        word.len() >= 3 && name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    MONTHS.iter().position(is_it).map(|at| at as u32 + 1)
}

fn date(text: &str) -> Option<[Option<i32>; 3]> {
    let is_wanted = |word: &&str| {
        !word.is_empty()
            && (word.as_bytes()[0].is_ascii_digit() || word.parse::<Weekday>().is_err())
    };
    let (mut parts, mut count) = ([""; 3], 0);
    for word in text.split([' ', '-', '/', '.', ',']).filter(is_wanted) {
        let ordinal = || {
            ["st", "nd", "rd", "th"]
                .iter()
                .find_map(|it| word.strip_suffix(it).filter(|it| number(it).is_some()))
        };
        *parts.get_mut(count)? = if word.ends_with(|c: char| c.is_ascii_digit()) {
            word
        } else {
            ordinal().unwrap_or(word)
        };
        count += 1;
    }
    let full = |text: &str| year(text).filter(|_| text.len() == 4);
    let named = |text: &str| number(text).or_else(|| month(text));
    let only = match parts[..count] {
        [y, m, d] if y.len() == 4 && number(y).is_some() => day(year(y)?, named(m)?, number(d)?),
        [d, m, y] if month(m).is_some() => day(year(y)?, month(m)?, number(d)?),
        [m, d, y] if month(m).is_some() => day(year(y)?, month(m)?, number(d)?),
        [one, two, three] => {
            let (first, second, last) = (number(one)?, number(two)?, year(three)?);
            // Where dots part the numbers, nobody puts the month first.
            let month_first = day(last, first, second).filter(|_| !text.contains('.'));
            let year_first = || {
                day(
                    year(one)?,
                    second,
                    number(three).filter(|_| three.len() == 2 && text.contains('-'))?,
                )
            };
            return Some([day(last, second, first), month_first, year_first()])
                .filter(|it| *it != [None; 3]);
        }
        [one, two] if full(two).is_some() => within_year(full(two)?, one),
        [one, two] => within_year(full(one)?, two),
        [all] if all.len() == 8 && number(all).is_some() => {
            day(year(&all[..4])?, number(&all[4..6])?, number(&all[6..])?)
        }
        [all] => within_year(
            full(all.get(..4)?)?,
            all.get(4..).filter(|it| it.starts_with(char::is_alphabetic))?,
        ),
        _ => None,
    };
    only.map(|it| [Some(it); 3])
}

/// The first day of a month, a quarter or an ISO week.
fn within_year(year: u32, part: &str) -> Option<i32> {
    match (part.strip_prefix(['Q', 'q']), part.strip_prefix(['W', 'w'])) {
        (Some(quarter), _) => day(year, (number(quarter)? * 3).checked_sub(2)?, 1),
        (_, Some(week)) => NaiveDate::from_isoywd_opt(year as i32, number(week)?, Weekday::Mon)
            .map(|it| it.to_epoch_days()),
        _ => day(year, number(part).or_else(|| month(part))?, 1),
    }
}

fn offset(text: &str) -> Option<i32> {
    let rest = ["UTC", "GMT", "Z", "z"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    let Some(digits) = rest.strip_prefix(['+', '-']) else { return rest.is_empty().then_some(0) };
    let (hours, minutes) = digits
        .split_once(':')
        .or(digits.split_at_checked(2).filter(|it| !it.1.is_empty()))
        .unwrap_or((digits, "0"));
    let seconds =
        number(hours).filter(|&it| it < 24)? * 3600 + number(minutes).filter(|&it| it < 60)? * 60;
    Some(seconds as i32 * if rest.starts_with('-') { -1 } else { 1 })
}

/// The seconds since midnight, and any offset.
fn clock(text: &str) -> Option<(f64, Option<i32>)> {
    let end = text
        .bytes()
        .position(|it| !(it.is_ascii_digit() || b":.,".contains(&it)))
        .unwrap_or(text.len());
    let (digits, mut rest) = (&text[..end], text[end..].trim_start());
    let (whole, fraction) = digits
        .bytes()
        .position(|it| it == b'.' || it == b',')
        .map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let mut parts = whole.split(':');
    let (hour, minute, second) = match (parts.next()?, parts.next(), parts.next().unwrap_or("0")) {
        (all, None, _) => (
            all.get(..2)?,
            all.get(2..4)?,
            Some(&all[4..]).filter(|it| !it.is_empty()).unwrap_or("0"),
        ),
        (hour, Some(minute), second) => (hour, minute, second),
    };
    let mut hour = number(hour).filter(|&it| it <= 24)?;
    if let Some(half) = rest
        .get(..2)
        .and_then(|it| ["am", "pm"].iter().position(|half| half.eq_ignore_ascii_case(it)))
    {
        (hour, rest) = (hour % 12 + 12 * half as u32, rest[2..].trim_start());
    }
    let whole = hour * 3600
        + number(minute).filter(|&it| it < 60)? * 60
        + number(second).filter(|&it| it <= 60)?;
    let fraction = &fraction[..fraction.len().min(6)];
    let part = if fraction.is_empty() {
        0.0
    } else {
        f64::from(number(fraction)?) / 10f64.powi(fraction.len() as i32)
    };
    Some((f64::from(whole) + part, if rest.is_empty() { None } else { Some(offset(rest)?) }))
}

/// `None` if the text is no date or time that can be read.
pub(super) fn read(text: &str) -> Option<Written> {
    let bytes = text.as_bytes();
    let start = match bytes.iter().position(|&it| it == b':') {
        Some(colon) => {
            Some(bytes[..colon].iter().rposition(|it| !it.is_ascii_digit()).map_or(0, |it| it + 1))
        }
        None => (bytes.get(8) == Some(&b'T') && bytes[0].is_ascii_digit()).then_some(9),
    };
    let Some(start) = start else {
        return Some(Written { days: date(text)?, seconds: None, offset: None });
    };
    let (seconds, offset) = clock(text.get(start..)?)?;
    let before = text[..start].trim_end_matches([' ', ',', '_']);
    let before = before
        .strip_suffix('T')
        .filter(|it| it.ends_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(before);
    Some(Written {
        days: if start == 0 { [None; 3] } else { date(before)? },
        seconds: Some(seconds),
        offset,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_in_many_spellings() {
        let moment = f64::from(day(2024, 3, 15).unwrap()) * DAY + 13.5 * 3600.0;
        for text in [
            "2024-03-15 13:30",
            "2024-03-15T13:30:00.000Z",
            "2024/3/15 14:30:00 +0100",
            "2024-03-15T08:00:00-05:30",
            "15.03.2024 13:30",
            "3/15/24 1:30 PM",
            "15/03/2024, 13:30:00",
            "Fri, 15 Mar 2024 13:30:00 GMT",
            "March 15th, 2024 1:30pm",
            "15-MAR-24 13:30 UTC",
            "20240315T1330",
        ] {
            let Written { days, seconds, offset } = read(text).expect(text);
            let times = days
                .into_iter()
                .flatten()
                .map(|it| f64::from(it) * DAY + seconds.unwrap() - f64::from(offset.unwrap_or(0)));
            assert!(times.clone().count() > 0 && times.clone().all(|it| it == moment), "{text}");
        }
        for text in
            ["2024-04", "04/2024", "April 2024", "2024Q2", "Q2 2024", "2024-W14", "20240401"]
        {
            assert_eq!(read(text).expect(text).days, [day(2024, 4, 1); 3], "{text}");
        }
        for text in [
            "2024-02-30",
            "13/13/2024",
            "2024-03-15 25:00",
            "2024-03-15 10:00 XYZ",
            "Jan-24",
            "é:é",
            "",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
