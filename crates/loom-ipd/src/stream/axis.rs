//! What each position of a stream is called: its date, its time, or its label.

use chrono::DateTime;
use loom_format::text::{clip, count};

use super::dates::DAY;
use crate::limits::MOST_SHOWN_CHARS;
use crate::wording::figure;

/// The time from one position to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// In seconds, or in the unit of a column of plain numbers.
    Even(f64),
    Months(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// Seconds since 1970. They are shown at this offset from UTC, if the table gave one.
    Dates(Option<i32>),
    TimesOfDay,
    Numbers,
}

#[derive(Debug, Default)]
pub(crate) struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    pub(super) fn push(&mut self, label: &str) {
        self.text += &clip(label, MOST_SHOWN_CHARS);
        self.ends.push(self.text.len());
    }

    fn get(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |it| self.ends[it])..self.ends[at]]
    }
}

#[derive(Debug)]
pub(crate) enum Marks {
    Labels(Labels),
    /// `format` is that of `strftime`. There is no step where the rows keep to none.
    Times {
        times: Vec<f64>,
        scale: Scale,
        step: Option<Step>,
        format: &'static str,
    },
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub(crate) column: String,
    pub(super) marks: Marks,
}

/// A span of seconds, in the largest unit of which it has about one or more.
fn duration(seconds: f64) -> String {
    let units = [
        ("year", 365.25 * DAY),
        ("day", DAY),
        ("hour", 3600.0),
        ("minute", 60.0),
        ("second", 1.0),
        ("millisecond", 0.001),
    ];
    let (name, size) = units.into_iter().find(|it| seconds >= 0.99 * it.1).unwrap_or(units[5]);
    amount(seconds / size, name)
}

fn amount(number: f64, noun: &str) -> String {
    match (number * 100.0).round() / 100.0 {
        whole if whole.fract() == 0.0 && whole > 0.0 => count(whole as usize, noun),
        0.0 => format!("{} {noun}s", figure(number)),
        rounded => format!("{rounded} {noun}s"),
    }
}

impl Axis {
    /// The shortest format that loses nothing of these times.
    pub(super) fn format_for(times: &[f64], scale: Scale) -> &'static str {
        let shift = if let Scale::Dates(Some(offset)) = scale { f64::from(offset) } else { 0.0 };
        let all_in = |unit: i64| {
            times.iter().all(|&it| (it as i64) as f64 == it && (it + shift) as i64 % unit == 0)
        };
        match (scale, [86_400, 60, 1].into_iter().find(|&it| all_in(it))) {
            (Scale::TimesOfDay, _) => "%T%.f",
            (Scale::Dates(None), Some(86_400)) => "%F",
            (Scale::Dates(None), Some(60)) => "%F %R",
            (Scale::Dates(None), _) => "%F %T%.f",
            (_, Some(60..)) => "%F %R%:z",
            _ => "%F %T%.f%:z",
        }
    }

    pub(crate) fn label(&self, position: usize) -> String {
        let (time, offset, format) = match &self.marks {
            Marks::Labels(labels) => return labels.get(position).to_owned(),
            Marks::Times { times, scale: Scale::Numbers, .. } => {
                return format!("{:.11e}", times[position])
                    .parse::<f64>()
                    .map_or(String::new(), |it| it.to_string());
            }
            Marks::Times { times, scale: Scale::Dates(Some(offset)), format, .. } => {
                (times[position], *offset, format)
            }
            Marks::Times { times, format, .. } => (times[position], 0, format),
        };
        let (zone, time) = (
            chrono::FixedOffset::east_opt(offset),
            DateTime::from_timestamp_micros((time * 1e6).round() as i64),
        );
        time.zip(zone)
            .map(|(time, zone)| time.with_timezone(&zone).format(format).to_string())
            .unwrap_or_default()
    }

    /// How long so many steps take. `None` if the positions are not evenly spaced in time.
    pub(crate) fn span(&self, steps: f64) -> Option<String> {
        let Marks::Times { scale, step, .. } = &self.marks else { return None };
        Some(match ((*step)?, scale) {
            (Step::Months(months), _) if steps * f64::from(months) >= 11.9 => {
                amount(steps * f64::from(months) / 12.0, "year")
            }
            (Step::Months(months), _) => amount(steps * f64::from(months), "month"),
            (Step::Even(step), Scale::Numbers) => {
                format!("{} in {}", figure(steps * step), crate::wording::quote(&self.column))
            }
            (Step::Even(step), _) => duration(steps * step),
        })
    }

    /// For times that are evenly spaced: the positions that a round span of time takes, if one takes `least` or more.
    pub(crate) fn round_stride(&self, least: f64) -> Option<usize> {
        let Marks::Times { scale: Scale::Dates(_) | Scale::TimesOfDay, step, .. } = &self.marks
        else {
            return None;
        };
        let (step, spans): (f64, &[f64]) = match (*step)? {
            Step::Months(months) => {
                (months.into(), &[3.0, 6.0, 12.0, 24.0, 60.0, 120.0, 240.0, 600.0])
            }
            Step::Even(step) => (
                step / 3600.0,
                &[
                    0.25, 0.5, 1.0, 3.0, 6.0, 12.0, 24.0, 48.0, 96.0, 168.0, 336.0, 672.0, 1344.0,
                    2184.0,
                ],
            ),
        };
        spans
            .iter()
            .map(|it| it / step)
            .find(|&it| it >= least && it.fract() == 0.0)
            .filter(|&it| it < 3.0 * least)
            .map(|it| it as usize)
    }
}
