//! The time of a pass, taken from its inputs so that the report never depends on a clock.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, SecondsFormat};

/// For a signal that gives no time and has no stamp.
const UNDATED: &str = "1970-01-01T00:00:00Z";

/// ISO 8601: the first stated time that reads as one, else the stamp's, whose year is not known.
pub(super) fn of(stated: &[String], stamp: Option<NaiveDateTime>) -> String {
    let stated = stated.iter().find_map(|text| read(text, stamp));
    let stamped = || Some(stamp?.format("--%m-%dT%H:%M").to_string());
    stated.or_else(stamped).unwrap_or_else(|| UNDATED.to_owned())
}

fn read(text: &str, stamp: Option<NaiveDateTime>) -> Option<String> {
    if let Ok(instant) = DateTime::parse_from_rfc3339(text) {
        return Some(instant.to_rfc3339_opts(SecondsFormat::Secs, true));
    }
    let spaced = text.replacen('T', " ", 1);
    let forms = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"];
    let clock = forms.iter().find_map(|form| NaiveDateTime::parse_from_str(&spaced, form).ok());
    let day = || {
        let day = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?;
        let on_that_day = stamp.filter(|it| (it.month(), it.day()) == (day.month(), day.day()));
        Some(day.and_time(on_that_day.map(|it| it.time()).unwrap_or_default()))
    };
    Some(clock.or_else(day)?.format("%Y-%m-%dT%H:%M:%S").to_string())
}

/// The same time with no separators, for a file's name.
pub(super) fn compact(timestamp: &str) -> String {
    let (day, clock) = timestamp.split_once('T').unwrap_or((timestamp, ""));
    format!("{}T{}", day.replace('-', ""), clock.replace(':', ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_time_wins_over_the_stamp() {
        let stamp = "2000-05-23T14:05:00".parse().ok();
        let zoned = "2026-01-02T03:04:05-07:00";
        for (stated, stamp, expected, short) in [
            (zoned, stamp, zoned, "20260102T030405-0700"),
            ("2026-01-02 03:04", stamp, "2026-01-02T03:04:00", "20260102T030400"),
            ("2026-05-23", stamp, "2026-05-23T14:05:00", "20260523T140500"),
            ("soon", stamp, "--05-23T14:05", "0523T1405"),
            ("", None, UNDATED, "19700101T000000Z"),
        ] {
            let found = of(&[stated.to_owned()], stamp);
            assert_eq!((&*found, &*compact(&found)), (expected, short));
        }
    }
}
