//! The amounts that a sentence states, in digits or in words.

use std::ops::Range;

use super::units::{DAY, Dimension};
use super::words::Sentence;

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: &[(&str, f64)] =
    &[("dozen", 12.0), ("hundred", 100.0), ("thousand k", 1e3), ("million", 1e6), ("billion", 1e9)];
const PERIODS: &str = "hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly \
    annually annual";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const PER: &str = "per a an every each /";
const PARTS: &[(&str, f64)] = &[
    ("third thirds", 3.0),
    ("quarter quarters", 4.0),
    ("fifth fifths", 5.0),
    ("tenth tenths", 10.0),
];

#[derive(Debug)]
pub(super) struct Amount {
    /// Where it is, in words.
    pub(super) at: Range<usize>,
    pub(super) number: f64,
    pub(super) dimension: Dimension,
    unit: [f64; 2],
    /// Seconds for each event, on both parts of `100 requests per minute`.
    interval: Option<f64>,
}

pub(super) fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs()
}

impl Amount {
    pub(super) fn equals(&self, other: &Self) -> bool {
        if self.dimension != other.dimension {
            false
        } else if close(self.number, other.number) {
            self.unit == other.unit
        } else {
            (0..2).any(|i| close(self.number * self.unit[i], other.number * other.unit[i]))
        }
    }

    pub(super) fn is_among(&self, others: &[Self]) -> bool {
        let same_rate = |o: &Self| self.interval.zip(o.interval).is_some_and(|(a, b)| close(a, b));
        others.iter().any(|other| self.equals(other) || same_rate(other))
    }

    pub(super) fn quote<'a>(&self, sentence: &Sentence<'a>) -> &'a str {
        sentence.quote(&sentence.words[self.at.clone()])
    }

    /// Whether this is a frequency, and its bytes, if another wording could stand in its place.
    pub(super) fn wording(&self, s: &Sentence) -> Option<(bool, Range<usize>)> {
        let Range { start, end } = self.at;
        let every = self.dimension == Dimension::Time && s.follows(start, "every");
        let adjective = s.at(start, PERIODS) && s.words.get(end).is_some_and(|word| word.content);
        let times = s.at(start, "once twice") || s.at(start + 1, "time times");
        let recurs = self.dimension == Dimension::Time
            && (every || times || s.at(start, PERIODS) || s.at(start, "every each"));
        // Version 3.1 is not version 3.10.
        let version = self.dimension == Dimension::Count && self.quote(s).contains('.');
        let bound_up =
            !recurs && (self.interval.is_some() || s.at(start, "per / once twice single"));
        let span = s.words[start - usize::from(every)].span.start..s.words[end - 1].span.end;
        (!adjective && !version && !bound_up && !s.at(end, WEEKDAYS)).then_some((recurs, span))
    }
}

/// The number that starts at word `start`, and the index after it.
fn number(s: &Sentence, start: usize) -> Option<(f64, usize)> {
    let place = |i: usize, list: &str| list.split(' ').position(|w| s.at(i, w)).map(|n| n as f64);
    let spelled = |i: usize| match (place(i, TENS), place(i + 1, SMALL)) {
        (Some(tens), Some(ones)) if ones < 10.0 => Some((tens * 10.0 + 20.0 + ones, i + 2)),
        (Some(tens), _) => Some((tens * 10.0 + 20.0, i + 1)),
        (None, _) => place(i, SMALL).map(|small| (small, i + 1)),
    };
    let scale = |i: usize| SCALES.iter().find(|(names, _)| s.at(i, names)).map(|(_, by)| *by);
    let word = s.words.get(start)?;
    let (mut value, mut end) = if word.is_number() {
        (word.lower.replace(',', "").parse().ok()?, start + 1)
    } else if word.is("a") && scale(start + 1).is_some() || word.is("single") {
        (1.0, start + 1)
    } else if scale(start).is_some() && s.follows(start, "every per each") {
        (1.0, start)
    } else {
        spelled(start)?
    };
    while let Some(by) = scale(end) {
        (value, end) = (value * by, end + 1);
        if let Some((rest, after)) = spelled(end + usize::from(s.at(end, "and"))) {
            (value, end) = (value + rest * scale(after).filter(|s| *s < by).unwrap_or(1.0), after);
            end += usize::from(scale(after).is_some_and(|next| next < by));
        }
    }
    if and_a_half(s, end) {
        (value, end) = (value + 0.5, end + 3);
    }
    Some((value, end))
}

fn and_a_half(s: &Sentence, index: usize) -> bool {
    s.at(index, "and") && s.at(index + 1, "a") && s.at(index + 2, "half")
}

fn unit(s: &Sentence, index: usize) -> Option<(Dimension, [f64; 2])> {
    super::units::unit(s.words.get(index)?)
}

/// A share such as `a tenth of` or `one in every hundred`, in percent, and the index after it.
fn fraction(s: &Sentence, start: usize) -> Option<(f64, usize)> {
    let (count, end) = if s.at(start, "a") { (1.0, start + 1) } else { number(s, start)? };
    if let Some(part) = PARTS.iter().find(|part| s.at(end, part.0)) {
        let is_share = s.at(end + 1, "of") && !s.at(end + 2, "a an");
        return is_share.then_some((count * 100.0 / part.1, end + 1));
    }
    let whole = end + 1 + usize::from(s.at(end + 1, "every"));
    let (whole, end) = number(s, whole).filter(|_| s.at(start, "one 1") && s.at(end, "in"))?;
    unit(s, end).is_none().then_some((100.0 / whole, end))
}

/// A time of day, in minutes, and the index after it.
fn clock(s: &Sentence, start: usize) -> Option<(f64, usize)> {
    if s.at(start, "noon midday midnight") {
        return Some((if s.at(start, "midnight") { 0.0 } else { 720.0 }, start + 1));
    }
    let dotted = s.at(start + 1, "a p") && s.at(start + 2, "m");
    let twelve_hour = dotted || s.at(start + 1, "am pm");
    let (hours, minutes): (f64, f64) = match s.words[start].lower.split_once(':') {
        Some((hours, minutes)) => (hours.parse().ok()?, minutes.parse().ok()?),
        None => (number(s, start).filter(|_| twelve_hour)?.0, 0.0),
    };
    let afternoon = if s.at(start + 1, "pm p") { 12.0 } else { 0.0 };
    let hours = if twelve_hour { hours % 12.0 + afternoon } else { hours };
    Some((hours * 60.0 + minutes, start + 1 + usize::from(twelve_hour) + usize::from(dotted)))
}

fn amount(s: &Sentence, start: usize) -> Option<Amount> {
    let make = |number, end, (dimension, unit)| {
        Some(Amount { at: start..end, number, dimension, unit, interval: None })
    };
    let timed = |number, i: usize| {
        if s.at(i, "business working") && s.at(i + 1, "day days") {
            return make(number, i + 2, (Dimension::Workdays, [1.0; 2]));
        }
        let i = i + usize::from(s.at(i, "calendar full consecutive degrees"));
        if and_a_half(s, i + 1) {
            make(number + 0.5, i + 4, unit(s, i)?)
        } else {
            make(number, i + 1, unit(s, i)?)
        }
    };
    if let Some((minutes, end)) = clock(s, start) {
        make(minutes, end, (Dimension::Clock, [1.0; 2]))
    } else if let Some((percent, end)) = fraction(s, start) {
        make(percent, end, (Dimension::Share, [1.0; 2]))
    } else if s.at(start, "$ € £") {
        let (value, end) = number(s, start + 1)?;
        make(value, end, unit(s, start)?)
    } else if s.at(start, "every")
        && s.words
            .get(start + 1 + usize::from(s.at(start + 1, "other")))
            .is_some_and(|day| day.is(WEEKDAYS))
    {
        // The day itself stays out of the amount, so that the model still sees which it is.
        let weeks = if s.at(start + 1, "other") { 2.0 } else { 1.0 };
        make(weeks, start + weeks as usize, (Dimension::Time, [7.0 * DAY; 2]))
    } else if let Some((value, end)) = number(s, start) {
        let counted = || make(value, end, (Dimension::Count, [1.0; 2]));
        if s.at(end, PERIODS) { counted() } else { timed(value, end).or_else(counted) }
    } else if s.at(start, "twice")
        || s.at(start, "once") && s.at(start + 1, PER) && unit(s, start + 2).is_some()
    {
        make(if s.at(start, "once") { 1.0 } else { 2.0 }, start + 1, (Dimension::Count, [1.0; 2]))
    } else if s.at(start, "half") || s.at(start, "quarter") && s.at(start + 1, "of") {
        let part = if s.at(start, "half") { 0.5 } else { 0.25 };
        let whole = (start + 1..).find(|&i| !s.at(i, "of a an"))?;
        timed(part, whole).or_else(|| make(part * 100.0, start + 1, (Dimension::Share, [1.0; 2])))
    } else if s.at(start, PERIODS) {
        timed(1.0, start)
    } else if s.at(start, "every")
        && s.at(start + 1, "other second")
        && unit(s, start + 2).is_some()
    {
        timed(2.0, start + 2)
    } else if s.at(start, PER)
        && !s.at(start + 2, "of")
        && !s.at(start + 1, PERIODS)
        && !s.at(start + 1, "$ € £ %")
    {
        // `A second reviewer` is no length of time.
        let ordinal =
            s.at(start + 1, "second") && s.words.get(start + 2).is_some_and(|w| w.content);
        timed(1.0, start + 1).filter(|_| !(ordinal && s.at(start, "a")))
    } else {
        None
    }
}

pub(super) fn amounts(s: &Sentence) -> Vec<Amount> {
    let (mut found, mut index) = (Vec::<Amount>::new(), 0);
    while index < s.words.len() {
        let Some(mut next) = amount(s, index) else {
            index += 1;
            continue;
        };
        let end = next.at.end;
        if next.dimension == Dimension::Bytes && s.at(end, PER) && s.at(end + 1, "s sec second") {
            (next.dimension, next.at.end) = (Dimension::BytesPerSecond, end + 2);
        }
        let recurs = s.at(index, PER) || s.at(index, PERIODS) || s.follows(index, PER);
        let count = found.last_mut().filter(|count| {
            count.dimension == Dimension::Count && count.number > 0.0 && index - count.at.end <= 3
        });
        if let Some(count) = count.filter(|_| recurs && next.dimension == Dimension::Time) {
            next.interval = Some(next.number * next.unit[0] / count.number);
            count.interval = next.interval;
            // `Twice a day` is one amount, twelve hours.
            if s.at(count.at.start, "once twice") || s.at(count.at.end, "time times") {
                (next.number, next.at.start) = (next.number / count.number, count.at.start);
                found.pop();
            }
        }
        index = next.at.end;
        found.push(next);
    }
    found
}
