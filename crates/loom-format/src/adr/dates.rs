//! The date of a record.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use super::outline::Outline;
use super::pattern;
use crate::text::clip;

/// The first of these that a record has gives its date.
const KEYS: [&str; 7] =
    ["date", "decision_date", "date_decided", "decided", "created", "last_updated", "updated"];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    pattern(&format!(
        r"(?ix) \b(?: (?<y1>\d{{4}}) [-/.‐‑–] (?<m1>\d\d?) [-/.‐‑–] (?<d1>\d\d?)
        | (?<d2>\d\d?)(?:st|nd|rd|th|\.)? [-\s](?:of\s)? (?<m2>{month}) [.,]? [-\s] (?<y2>\d{{4}})
        | (?<m3>{month}) \.?\s (?<d3>\d\d?)(?:st|nd|rd|th)? ,?\s (?<y3>\d{{4}})
        | (?<a>\d\d?) [-/.] (?<b>\d\d?) [-/.] (?<y4>\d{{4}}) )"
    ))
});

pub(super) fn without(text: &str) -> Cow<'_, str> {
    DATE.replace_all(text, "")
}

/// The first date in a text.
fn parse(text: &str) -> Option<Result<NaiveDate, String>> {
    let found = DATE.captures(text)?;
    let part = |names: &[&str]| names.iter().find_map(|it| found.name(it)).map(|it| it.as_str());
    let date = |month: Option<&str>, day: Option<&str>| {
        let month = month?;
        let number = month
            .parse()
            .ok()
            .or_else(|| Some(month.get(..3)?.parse::<chrono::Month>().ok()?.number_from_month()));
        let year = part(&["y1", "y2", "y3", "y4"])?.parse().ok().filter(|it| *it >= 1000)?;
        NaiveDate::from_ymd_opt(year, number?, day?.parse().ok()?)
    };
    let (a, b, written) = (part(&["a"]), part(&["b"]), &found[0]);
    Some(match (date(part(&["m1", "m2", "m3", "b"]), part(&["d1", "d2", "d3", "a"])), date(a, b)) {
        (Some(one), Some(other)) if one != other => {
            Err(format!("its date {written} may be {one} or {other}; write one of those"))
        }
        (one, other) => {
            one.or(other).ok_or_else(|| format!("its date {written} is not in the calendar"))
        }
    })
}

pub(super) fn read(outline: &Outline, stem: &str) -> Result<Option<NaiveDate>, String> {
    if let Some(line) = KEYS.iter().find_map(|key| outline.values(key).next()) {
        let unknown = || {
            Err(format!(
                "its date \"{}\" cannot be read; write it like 2026-05-23",
                clip(&line.text, 40)
            ))
        };
        return parse(&line.text).unwrap_or_else(unknown).map(Some);
    }
    let is_bare = |text: &str| !without(text).contains(char::is_alphanumeric);
    let bare = outline.values("").filter(|it| is_bare(&it.text));
    let of_acceptance =
        outline.values("status").filter(|it| !it.text.to_lowercase().contains("super"));
    let of_name = || {
        let day = |form| NaiveDate::parse_and_remainder(stem, form).ok().map(|it| it.0);
        let digits = stem.bytes().take_while(u8::is_ascii_digit).count();
        day(if digits == 8 { "%Y%m%d" } else { "%Y-%m-%d" })
            .filter(|_| stem.starts_with("19") || stem.starts_with("20"))
            .filter(|_| digits >= 4)
    };
    bare.chain(of_acceptance)
        .find_map(|it| parse(&it.text))
        .or_else(|| of_name().map(Ok))
        .transpose()
}
