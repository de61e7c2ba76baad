//! Puts samples in the order of their times, one for each step of time, with gaps where rows are missing.

use chrono::{DateTime, Datelike, Months, NaiveDate};
use loom_format::text::count;

use super::axis::{Axis, Marks, Scale, Step};
use super::clock::{Clock, Told};
use super::dates::DAY;
use super::reading::{Binding, Reading, Result};
use crate::limits::MOST_SAMPLES;
use crate::operators::Stream;
use crate::wording::quote;

/// With more positions than this for each row, or than this many more in all, the rows keep to no step.
const MOST_POSITIONS_A_ROW: usize = 20;
const MOST_GAPS: usize = 1_000_000;
/// Under this share of the rows, the commonest distance between them is chance.
const USUAL: f64 = 0.3;
/// Fewer rows than this have a step only if all their distances are multiples of it.
const FEW_ROWS: usize = 8;

/// A time, and a number or a symbol's code. NaN is a gap.
type Row = (f64, f64);

/// Gives a reading its axis. The clock has had a cell for each sample.
pub(super) fn arrange(
    mut reading: Reading,
    clock: Clock,
    column: &str,
    binding: &Binding,
) -> Result<Reading> {
    let ((told, remark), column) = (clock.finish(column, binding.date_order)?, column.to_owned());
    reading.remarks.extend(remark);
    let (times, scale) = match told {
        Told::Labels(labels) => {
            return Ok(Reading {
                axis: Some(Axis { column, marks: Marks::Labels(labels) }),
                ..reading
            });
        }
        Told::Times(times, scale) => (times, scale),
    };
    let (name, (values, symbols)) = (quote(&column), parts(reading.stream));
    let mut rows = Vec::from_iter(times.into_iter().zip(values));
    let (rises, falls) =
        (rows.is_sorted_by(|a, b| a.0 <= b.0), rows.is_sorted_by(|a, b| a.0 >= b.0));
    let differing = rows
        .windows(2)
        .filter(|it| it[0].0 == it[1].0 && it[0].1.total_cmp(&it[1].1).is_ne())
        .count();
    // A time of day starts anew at midnight, and a year may stand beside each of its months.
    let is_no_clock =
        !matches!(scale, Scale::Dates(_)) && (!(rises || falls) || 2 * differing > rows.len());
    let mut step = None;
    if is_no_clock {
        reading.remarks.push(format!(
            "The rows were taken as they come, since {name} does not put them in order."
        ));
    } else {
        if !rises {
            falls.then(|| rows.reverse());
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            let were = if falls { "were newest first" } else { "were out of order" };
            reading.remarks.push(format!("The rows {were}, and were put in the order of {name}."));
        }
        step = settle(&mut rows, scale, symbols.is_some(), &mut reading.remarks);
    }
    let (times, values): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
    let stream = match symbols {
        Some(symbols) => Stream::Symbolic {
            codes: values.iter().map(|it| (!it.is_nan()).then_some(*it as u32)).collect(),
            symbols,
        },
        None => Stream::Numeric(values),
    };
    let format = Axis::format_for(&times, scale);
    Ok(Reading {
        stream,
        axis: Some(Axis { column, marks: Marks::Times { times, scale, step, format } }),
        ..reading
    })
}

fn parts(stream: Stream) -> (Vec<f64>, Option<Vec<String>>) {
    match stream {
        Stream::Numeric(values) => (values, None),
        Stream::Symbolic { codes, symbols } => {
            (codes.into_iter().map(|it| it.map_or(f64::NAN, f64::from)).collect(), Some(symbols))
        }
    }
}

/// Leaves one row for each step of time, if the rows keep to one, and says what that took.
fn settle(
    rows: &mut Vec<Row>,
    scale: Scale,
    is_symbolic: bool,
    remarks: &mut Vec<String>,
) -> Option<Step> {
    let given = rows.len();
    if !is_symbolic {
        rows.chunk_by_mut(|a, b| a.0 == b.0)
            .for_each(|same| same.sort_by(|a, b| a.1.total_cmp(&b.1)));
    }
    rows.dedup_by(|a, b| a.0 == b.0 && a.1.total_cmp(&b.1).is_eq());
    if rows.len() < given {
        remarks.push(format!(
            "Left out, as a repeat of the same time and value: {}.",
            count(given - rows.len(), "row")
        ));
    }
    let grid = Grid::of(rows, scale).filter(|it| !is_symbolic || it.holds_nearly_all(rows));
    let place = |row: &Row| grid.as_ref().map_or(row.0, |it| it.place(row.0));
    let (mut settled, mut shared, mut missing, mut moved) =
        (Vec::<Row>::with_capacity(rows.len()), 0, 0, 0);
    for same in rows.chunk_by(|a, b| place(a) == place(b) && (grid.is_some() || !is_symbolic)) {
        if let Some(grid) = &grid {
            let at = place(&same[0]) as usize;
            missing += at - settled.len();
            settled.extend((settled.len()..at).map(|it| (grid.time(it), f64::NAN)));
            moved += same.iter().filter(|it| !grid.is_on(it.0)).count();
        }
        shared += usize::from(same.len() > 1);
        let present = || same.iter().map(|it| it.1).filter(|it| !it.is_nan());
        let number = present().count() as f64;
        let value = if is_symbolic || number < 2.0 {
            present().next_back()
        } else {
            Some(present().map(|it| it / number).sum())
        };
        settled.push((same[0].0, value.unwrap_or(f64::NAN)));
    }
    let kept = if is_symbolic { "the last" } else { "their mean" };
    remarks.extend(
        (moved > 0).then(|| format!("Taken at the nearest step of time: {}.", count(moved, "row"))),
    );
    remarks.extend((shared > 0).then(|| {
        format!(
            "Several rows with different values fall on {}, and {kept} was taken.",
            count(shared, "time")
        )
    }));
    remarks.extend(
        (missing > 0)
            .then(|| format!("Counted among the gaps: {} with no row.", count(missing, "time"))),
    );
    if grid.is_none() && settled.len() > 2 {
        remarks.push("The times keep to no even step, so each row is one position.".into());
    }
    *rows = settled;
    grid.map(|it| it.step)
}

struct Grid {
    start: f64,
    step: Step,
}

/// Months since the year 0. Half a day is added, so that no offset from UTC moves the first of a month.
fn month_of(time: f64) -> i32 {
    DateTime::from_timestamp((time + DAY / 2.0) as i64, 0)
        .map_or(0, |it| it.year() * 12 + it.month0() as i32)
}

/// The commonest of some distances, and the share that it has. Of two as common, the shorter.
fn commonest(sorted: &[f64], slack: f64) -> (f64, f64) {
    let (mut best, mut rest) = (&sorted[..0], sorted);
    while let Some(first) = rest.first() {
        let run;
        (run, rest) = rest.split_at(rest.partition_point(|it| it - first <= slack * first));
        best = if run.len() > best.len() { run } else { best };
    }
    (best.iter().sum::<f64>() / best.len() as f64, best.len() as f64 / sorted.len() as f64)
}

impl Grid {
    fn of(rows: &[Row], scale: Scale) -> Option<Self> {
        let distances = |of: &dyn Fn(f64) -> f64| {
            let mut all = Vec::from_iter(
                rows.windows(2).filter(|it| it[1].0 > it[0].0).map(|it| of(it[1].0) - of(it[0].0)),
            );
            all.sort_unstable_by(f64::total_cmp);
            all
        };
        let all = distances(&|it| it);
        let (median, (usual, share)) = (*all.get(all.len() / 2)?, commonest(&all, 0.002));
        let is_monthly = matches!(scale, Scale::Dates(_))
            && all[0] > 25.0 * DAY
            && all.iter().any(|it| (it / DAY).round() % 7.0 != 0.0);
        let months =
            is_monthly.then(|| distances(&|it| month_of(it).into())).filter(|it| it[0] > 0.0);
        let step = match months {
            Some(months) => Step::Months(commonest(&months, 0.0).0 as i32),
            None if share >= USUAL => Step::Even(usual),
            // A clock that jitters has no usual distance, but its mean one is true.
            None => {
                let near = || all.iter().filter(|it| (*it / median).round() == 1.0);
                Step::Even(near().sum::<f64>() / near().count() as f64)
            }
        };
        let grid = Self { start: rows[0].0, step };
        let positions = grid.place(rows[rows.len() - 1].0) + 1.0;
        let most =
            (rows.len() * MOST_POSITIONS_A_ROW).min(rows.len() + MOST_GAPS).min(MOST_SAMPLES);
        let is_shown = rows.len() >= FEW_ROWS
            || (share > 0.5 || matches!(step, Step::Months(_)))
                && rows.iter().all(|it| grid.is_on(it.0));
        (positions <= most as f64 && is_shown).then_some(grid)
    }

    fn steps(&self, time: f64) -> f64 {
        match self.step {
            Step::Even(step) => (time - self.start) / step,
            Step::Months(months) => {
                f64::from(month_of(time) - month_of(self.start)) / f64::from(months)
            }
        }
    }

    fn place(&self, time: f64) -> f64 {
        // A time halfway between two steps must not hang on rounding.
        (self.steps(time) + 0.4999).floor()
    }

    fn is_on(&self, time: f64) -> bool {
        (self.steps(time) - self.place(time)).abs() < 0.05
    }

    fn time(&self, place: usize) -> f64 {
        let months = match self.step {
            Step::Even(step) => return self.start + step * place as f64,
            Step::Months(months) => months,
        };
        let (day, later) = ((self.start / DAY).floor(), Months::new(months as u32 * place as u32));
        let date =
            NaiveDate::from_epoch_days(day as i32).and_then(|it| it.checked_add_months(later));
        date.map_or(self.start, |it| self.start + (f64::from(it.to_epoch_days()) - day) * DAY)
    }

    /// Symbols have no mean, so events that come at any time are left one to a position.
    fn holds_nearly_all(&self, rows: &[Row]) -> bool {
        let is_sound = |it: &&[Row]| self.place(it[1].0) > self.place(it[0].0);
        50 * rows.windows(2).filter(is_sound).count() >= 49 * (rows.len() - 1)
    }
}
