//! Turns the cells that say when each sample was taken into times, under one order of day and month.

use loom_format::TextError;
use loom_format::text::keyword;

use super::axis::{Labels, Scale};
use super::cell::{Cell, Kind};
use super::columns::{self, Column};
use super::dates::{self, DAY, DateOrder, Written};
use super::reading::{Binding, Result};
use crate::wording::{list, quote};

/// The day from which spreadsheets count, and the counts of the years 1927 to 2119.
const SERIAL_EPOCH: f64 = 25_569.0;
const SERIALS: std::ops::Range<f64> = 10_000.0..80_000.0;

/// The columns that say when or where a sample was taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sources {
    pub(super) main: usize,
    /// The time of day or the hour, where that has a column of its own.
    pub(super) hour: Option<usize>,
    pub(super) is_time: bool,
}

impl Sources {
    pub(super) fn among(
        columns: &[Column],
        chosen: usize,
        binding: &Binding,
    ) -> Result<Option<Self>> {
        let others = || columns.iter().enumerate().filter(move |it| it.0 != chosen);
        let first = |test: &dyn Fn(usize, &Column) -> bool| {
            others().find(|it| test(it.0, it.1)).map(|it| it.0)
        };
        let timed = match binding.time_key.as_deref() {
            Some(key) if keyword(key) == "none" => None,
            Some(key) => Some(
                columns::named(columns, key, "time_key")?
                    .ok_or_else(|| columns::unknown(columns, key, "time_key"))?,
            ),
            None => first(&|_, it| it.has_dates()).or_else(|| first(&|at, it| it.is_clock(at))),
        };
        let hour = timed
            .filter(|&at| !columns[at].has_times_of_day() && columns[at].has_dates())
            .and_then(|_| first(&|_, it| it.is_hour()));
        let main = timed.or_else(|| first(&|at, it| it.is_axis(at)));
        Ok(main.map(|main| Self { main, hour, is_time: timed.is_some() }))
    }
}

pub(super) enum Told {
    Labels(Labels),
    Times(Vec<f64>, Scale),
}

#[derive(Default)]
pub(super) struct Clock {
    /// Set by the first cell. Until then, and for good if that is no time, the cells are labels.
    scale: Option<Scale>,
    is_time: bool,
    labels: Option<Labels>,
    times: Vec<f64>,
    /// Each row whose date reads several ways, and its day under each order. Its time has no day yet.
    open: Vec<(u32, [i32; 3])>,
    first_open: Option<(String, Option<usize>)>,
    /// For each order, the first cell that it does not fit.
    misfits: [Option<(String, Option<usize>)>; 3],
}

fn number(text: &str) -> Option<f64> {
    Cell::kind_and_value(text).1.filter(|it| it.is_finite())
}

impl Clock {
    pub(super) fn new(sources: Sources) -> Self {
        Self {
            is_time: sources.is_time,
            labels: (!sources.is_time).then(Labels::default),
            ..Self::default()
        }
    }

    pub(super) fn push(
        &mut self,
        text: &str,
        hour: Option<&str>,
        line: Option<usize>,
    ) -> Result<()> {
        if self.scale.is_none() && self.labels.is_none() {
            self.scale = match dates::read(text) {
                _ if Kind::of(text) == Kind::Number => Some(Scale::Numbers),
                Some(it) if it.days == [None; 3] => Some(Scale::TimesOfDay),
                written => written.map(|it| Scale::Dates(it.offset)),
            };
            self.labels = self.scale.is_none().then(Labels::default);
        }
        if let Some(labels) = &mut self.labels {
            labels.push(text);
            return Ok(());
        }
        let time = match self.scale {
            Some(Scale::Numbers) => number(text),
            Some(Scale::TimesOfDay) => {
                dates::read(text).filter(|it| it.days == [None; 3]).and_then(|it| it.seconds)
            }
            _ => dates::read(text)
                .filter(|it| it.days != [None; 3])
                .and_then(|it| self.moment(it, text, hour, line)),
        };
        let unread = || {
            let message = format!(
                "{} is no date or time like those above it",
                quote([text, hour.unwrap_or_default()].join(" ").trim_end())
            );
            TextError::new(
                line,
                message,
                "correct it, or set `input_binding.time_key` to `none` to take the rows as they come",
            )
        };
        self.times.push(time.ok_or_else(unread)?);
        Ok(())
    }

    fn moment(
        &mut self,
        Written { days, seconds, offset }: Written,
        text: &str,
        hour: Option<&str>,
        line: Option<usize>,
    ) -> Option<f64> {
        let of_day = match hour {
            Some(hour) => dates::read(hour)
                .and_then(|it| it.seconds)
                .or_else(|| Some(number(hour)? * 3600.0))?,
            None => seconds.unwrap_or(0.0),
        };
        if self.scale != Some(Scale::Dates(offset)) {
            self.scale = Some(Scale::Dates(Some(0)));
        }
        for (misfit, _) in self.misfits.iter_mut().zip(days).filter(|it| it.1.is_none()) {
            misfit.get_or_insert_with(|| (text.to_owned(), line));
        }
        let (time, day) =
            (of_day - f64::from(offset.unwrap_or(0)), days.into_iter().flatten().next()?);
        if days.into_iter().flatten().all(|it| it == day) {
            return Some(time + f64::from(day) * DAY);
        }
        self.first_open.get_or_insert_with(|| (text.to_owned(), line));
        self.open.push((self.times.len() as u32, days.map(|it| it.unwrap_or(day))));
        Some(time)
    }

    /// The one order that fits every cell, or that the signal states.
    fn order(&self, declared: Option<DateOrder>) -> Result<usize> {
        let fitting = Vec::from_iter((0..3).filter(|&it| self.misfits[it].is_none()));
        let ruled_out = |order: usize, fault: String| {
            let (text, line) = self.misfits[order].clone().unwrap_or_default();
            Err(TextError::new(
                line,
                format!("{} {fault}", quote(&text)),
                "write every date in one order, such as 2026-01-31",
            ))
        };
        match (declared.map(|it| it as usize), &fitting[..], &self.first_open) {
            (Some(order), ..) if fitting.contains(&order) => Ok(order),
            (Some(order), ..) => {
                ruled_out(order, "does not have the order that `date_order` sets".into())
            }
            (None, [], _) => {
                let last = (0..3)
                    .max_by_key(|&it| self.misfits[it].as_ref().map(|it| it.1))
                    .unwrap_or_default();
                ruled_out(last, "has day and month in another order than the dates above it".into())
            }
            (None, [only], _) | (None, [only, ..], None) => Ok(*only),
            (None, several, Some((text, line))) => {
                let orders = list(several.iter().map(|&it| quote(DateOrder::ALL[it].0)));
                let help = format!(
                    "set `input_binding.date_order`, or `--date-order`, to one of {orders}"
                );
                Err(TextError::new(
                    *line,
                    format!("the order of day and month in {} is ambiguous", quote(text)),
                    help,
                ))
            }
        }
    }

    /// `name` is the column's. Numbers under the name of a date are read as one, and the remark says how.
    pub(super) fn finish(
        mut self,
        name: &str,
        declared: Option<DateOrder>,
    ) -> Result<(Told, Option<String>)> {
        let Some(scale) = self.scale.filter(|_| self.labels.is_none()) else {
            let remark = self.is_time.then(|| {
                format!(
                    "The rows were taken as they come, since the times in {} cannot be read.",
                    quote(name)
                )
            });
            return Ok((Told::Labels(self.labels.unwrap_or_default()), remark));
        };
        let order = self.order(declared)?;
        for &(row, days) in &self.open {
            self.times[row as usize] += f64::from(days[order]) * DAY;
        }
        let counted =
            (scale == Scale::Numbers).then(|| counted_dates(&mut self.times, name)).flatten();
        let remark =
            counted.map(|how| format!("The numbers in {} were read as {how}.", quote(name)));
        Ok((
            Told::Times(self.times, if remark.is_some() { Scale::Dates(None) } else { scale }),
            remark,
        ))
    }
}

/// Turns numbers that stand for dates into seconds since 1970, and says what they were.
fn counted_dates(times: &mut [f64], name: &str) -> Option<&'static str> {
    let all_in = |range: std::ops::Range<f64>| times.iter().all(|it| range.contains(it));
    let is_dated = ["date", "timestamp"].iter().any(|it| keyword(name).contains(it));
    let compact = |time: f64| Some(f64::from(dates::read(&time.to_string())?.days[0]?) * DAY);
    let per_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(|it| all_in(3e8 * it..4e9 * it));
    let (how, convert): (_, &dyn Fn(f64) -> Option<f64>) = match per_second {
        Some(unit) => ("Unix times, in UTC", &move |it| Some(it / unit)),
        None if all_in(1e7..3e7) && times.iter().all(|&it| compact(it).is_some()) => {
            ("year, month and day", &compact)
        }
        None if is_dated && all_in(SERIALS) => {
            ("a spreadsheet's count of days", &|it| Some(((it - SERIAL_EPOCH) * DAY).round()))
        }
        None => return None,
    };
    times.iter_mut().for_each(|it| *it = convert(*it).unwrap_or(*it));
    Some(how)
}
