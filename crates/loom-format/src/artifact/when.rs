//! Times as people give them on a command line: a date, `yesterday`, `monday` or `5d`.

use chrono::{DateTime, Datelike, Days, TimeDelta, Utc, Weekday};

use super::time::{Stated, Time, Zone};

/// No span is longer, so that adding one to a time cannot overflow.
const MOST_DAYS: i64 = 36_500;

/// A length of time such as `90s`, `4h`, `1h30m`, `1.5h` or `2 weeks`.
pub fn span(text: &str) -> Option<TimeDelta> {
    let text = text.to_lowercase().replace(' ', "");
    let (mut rest, mut seconds) = (Some(&*text).filter(|it| !it.is_empty())?, 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let unit;
        (unit, rest) =
            after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let length = match unit {
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86_400.0,
            "w" | "week" | "weeks" => 604_800.0,
            _ => return None,
        };
        seconds += length * number.parse::<f64>().ok().filter(|it| it.is_sign_positive())?;
    }
    TimeDelta::try_seconds(seconds as i64).filter(|it| it.num_days() <= MOST_DAYS)
}

/// A time in the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Stated(Stated),
    Ago(TimeDelta),
    DaysBack(u64),
    /// The latest such day, which may be today.
    Weekday(Weekday),
}

impl When {
    pub fn parse(text: &str) -> Option<Self> {
        let word = text.trim().to_lowercase();
        match &*word {
            "now" => Some(Self::Ago(TimeDelta::zero())),
            "today" => Some(Self::DaysBack(0)),
            "yesterday" => Some(Self::DaysBack(1)),
            _ => (Stated::parse(text).map(Self::Stated))
                .or_else(|| word.parse().ok().map(Self::Weekday))
                .or_else(|| span(word.trim_end_matches("ago")).map(Self::Ago)),
        }
    }

    pub fn seen_from(self, now: DateTime<Utc>, zone: Zone) -> Stated {
        let now = zone.at(now);
        let day = |back: u64| Stated::Day(now.date_naive() - Days::new(back));
        match self {
            Self::Stated(stated) => stated,
            Self::Ago(span) => Stated::Instant(now - span),
            Self::DaysBack(days) => day(days),
            Self::Weekday(weekday) => day(now.weekday().days_since(weekday).into()),
        }
    }
}

/// By when a proposal should be decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    After(TimeDelta),
    By(Stated),
}

impl Default for Due {
    fn default() -> Self {
        Self::After(TimeDelta::days(1))
    }
}

impl Due {
    pub fn parse(text: &str) -> Option<Self> {
        Stated::parse(text).map(Self::By).or_else(|| span(text).map(Self::After))
    }

    pub fn counted_from(self, sent: Time, zone: Zone) -> Time {
        match self {
            Self::After(span) => sent + span,
            Self::By(stated) => stated.end(zone),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::artifact::time;

    #[test]
    fn words_and_spans_are_counted_back_in_the_roots_zone() {
        // It is still Tuesday there.
        let (now, zone) = ("2026-06-03T02:00:00Z".parse().unwrap(), Zone::parse("-07:00").unwrap());
        for (text, start) in [
            ("yesterday", "2026-06-01T00:00:00"),
            ("Monday", "2026-06-01T00:00:00"),
            ("tue", "2026-06-02T00:00:00"),
            ("wednesday", "2026-05-27T00:00:00"),
            ("5d", "2026-05-28T19:00:00"),
            ("1h30m", "2026-06-02T17:30:00"),
            ("2 weeks ago", "2026-05-19T19:00:00"),
            ("2026-01-02", "2026-01-02T00:00:00"),
        ] {
            let found = When::parse(text).unwrap().seen_from(now, zone).start(zone);
            assert_eq!(time::format(found), format!("{start}-07:00"), "{text}");
        }
        for text in ["", "5", "d", "-1d", "5y", "1e99d", "99999999999999w", "ago"] {
            assert_eq!(When::parse(text), None, "{text}");
        }
    }
}
