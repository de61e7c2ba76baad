//! Amounts in a common base. NLI models can neither convert units nor tell them apart.

use std::ops::Range;

use super::words::{JOINERS, NEGATIONS, Sentence};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Dimension {
    Count,
    Time,
    Workdays,
    Clock,
    Bytes,
    Bitrate,
    Share,
    Dollars,
    Euros,
    Pounds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bound {
    Upper,
    Lower,
    Exact,
}

const DAY: f64 = 86_400.0;
const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

/// Two sizes for each unit, since a month is 30 days or a twelfth of a year, and a kilobyte is
/// 1000 bytes or 1024.
const UNITS: &[(&str, Dimension, [f64; 2])] = &[
    ("ns nanosecond", Dimension::Time, [1e-9; 2]),
    ("µs μs microsecond", Dimension::Time, [1e-6; 2]),
    ("ms msec millisecond", Dimension::Time, [1e-3; 2]),
    ("s sec second", Dimension::Time, [1.0; 2]),
    ("min minute", Dimension::Time, [60.0; 2]),
    ("h hr hour hourly", Dimension::Time, [3600.0; 2]),
    ("d day night morning evening daily nightly", Dimension::Time, [DAY; 2]),
    ("wk week weekly", Dimension::Time, [7.0 * DAY; 2]),
    ("fortnight fortnightly biweekly", Dimension::Time, [14.0 * DAY; 2]),
    ("month monthly", Dimension::Time, [30.0 * DAY, 365.0 / 12.0 * DAY]),
    ("quarter quarterly", Dimension::Time, [90.0 * DAY, 365.0 / 4.0 * DAY]),
    ("yr year yearly annually annual", Dimension::Time, [365.0 * DAY; 2]),
    ("byte", Dimension::Bytes, [1.0; 2]),
    ("kb kilobyte", Dimension::Bytes, [1e3, KIB]),
    ("mb megabyte", Dimension::Bytes, [1e6, MIB]),
    ("gb gigabyte", Dimension::Bytes, [1e9, KIB * MIB]),
    ("tb terabyte", Dimension::Bytes, [1e12, MIB * MIB]),
    ("kib kibibyte", Dimension::Bytes, [KIB; 2]),
    ("mib mebibyte", Dimension::Bytes, [MIB; 2]),
    ("gib gibibyte", Dimension::Bytes, [KIB * MIB; 2]),
    ("tib tebibyte", Dimension::Bytes, [MIB * MIB; 2]),
    ("kbps kbit kilobit", Dimension::Bitrate, [1e3; 2]),
    ("mbps mbit megabit", Dimension::Bitrate, [1e6; 2]),
    ("gbps gbit gigabit", Dimension::Bitrate, [1e9; 2]),
    ("% percent pct", Dimension::Share, [1.0; 2]),
    ("$ usd dollar", Dimension::Dollars, [1.0; 2]),
    ("€ eur euro", Dimension::Euros, [1.0; 2]),
    ("£ gbp pound", Dimension::Pounds, [1.0; 2]),
];
const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: &[(&str, f64)] =
    &[("dozen", 12.0), ("hundred", 100.0), ("thousand k", 1e3), ("million", 1e6), ("billion", 1e9)];
const PERIODS: &str = "hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly \
    annually annual";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const REFUSALS: &str =
    "reject rejects rejected refuse refuses refused denied blocked fail fails invalid";
const PER: &str = "per a an every each /";
const LESS: &str = "less fewer smaller shorter lower under below < ≤";
const MORE: &str = "more greater larger bigger longer higher over above beyond exceed exceeds \
    exceeding > ≥";

#[derive(Debug)]
struct Amount {
    /// Where it is, in words.
    at: Range<usize>,
    number: f64,
    dimension: Dimension,
    unit: [f64; 2],
    /// Seconds for each event, on both parts of `100 requests per minute`.
    interval: Option<f64>,
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs()
}

impl Amount {
    fn equals(&self, other: &Self) -> bool {
        if self.dimension != other.dimension {
            false
        } else if close(self.number, other.number) {
            self.unit == other.unit
        } else {
            (0..2).any(|i| close(self.number * self.unit[i], other.number * other.unit[i]))
        }
    }

    fn is_among(&self, others: &[Self]) -> bool {
        let same_rate = |o: &Self| self.interval.zip(o.interval).is_some_and(|(a, b)| close(a, b));
        others.iter().any(|other| self.equals(other) || same_rate(other))
    }

    fn quote<'a>(&self, sentence: &Sentence<'a>) -> &'a str {
        sentence.quote(&sentence.words[self.at.clone()])
    }

    /// Whether this is a frequency, and its bytes, if another wording could stand in its place.
    fn wording(&self, s: &Sentence) -> Option<(bool, Range<usize>)> {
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

    /// The bound on this amount, and whether it states a limit. A bare `over 10 MB` may just as
    /// well describe what breaks one.
    fn bound(&self, s: &Sentence) -> Option<(Bound, bool)> {
        let end = self.at.end;
        for i in (end..end + 2).filter(|&i| s.at(i, "or")) {
            if s.at(i + 1, LESS) || s.at(i + 1, "earlier") {
                return Some((Bound::Upper, false));
            } else if s.at(i + 1, MORE) || s.at(i + 1, "later") {
                return Some((Bound::Lower, false));
            }
        }
        let start = s.words[..self.at.start].iter().rposition(|w| w.is(JOINERS) && !w.is(":"));
        let start = start.map_or(0, |joiner| joiner + 1);
        for i in (start..self.at.start).rev().take(6) {
            let near = self.at.start - i <= 2;
            let negated = s.words[start..i].iter().any(|word| word.is(NEGATIONS));
            let found = if s.at(i, "max maximum cap capped limit limited ceiling")
                || near && (s.at(i, "most") || s.at(i, "up") && s.at(i + 1, "to"))
            {
                (Bound::Upper, true)
            } else if s.at(i, "minimum floor") || near && s.at(i, "least min") {
                (Bound::Lower, true)
            } else if near && s.at(i, "exactly precisely") {
                (Bound::Exact, true)
            } else if near && (s.at(i, LESS) || s.at(i, MORE)) {
                (if s.at(i, LESS) == negated { Bound::Lower } else { Bound::Upper }, negated)
            } else if near && s.at(i, "within") && !negated {
                (Bound::Upper, false)
            } else if i + 1 == self.at.start && s.at(i, "after") && !negated {
                (Bound::Lower, false)
            } else if s.words[i].is_number() {
                break;
            } else {
                continue;
            };
            return Some(found);
        }
        None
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
    let word = s.words.get(index)?;
    let singular = word.lower.strip_suffix('s').filter(|rest| rest.len() > 1);
    let named = |name| name == word.lower || Some(name) == singular;
    UNITS.iter().find(|unit| unit.0.split(' ').any(named)).map(|unit| (unit.1, unit.2))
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
        let i = i + usize::from(s.at(i, "calendar full consecutive"));
        if and_a_half(s, i + 1) {
            make(number + 0.5, i + 4, unit(s, i)?)
        } else {
            make(number, i + 1, unit(s, i)?)
        }
    };
    if let Some((minutes, end)) = clock(s, start) {
        make(minutes, end, (Dimension::Clock, [1.0; 2]))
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

fn amounts(s: &Sentence) -> Vec<Amount> {
    let (mut found, mut index) = (Vec::<Amount>::new(), 0);
    while index < s.words.len() {
        let Some(mut next) = amount(s, index) else {
            index += 1;
            continue;
        };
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

/// An amount that gave way to another, or whose bound was turned round.
pub(crate) fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let (before, after) = (amounts(old), amounts(new));
    let refuses = |s: &Sentence| s.has(NEGATIONS) || s.has(REFUSALS);
    let same_words = new.lacks(&old.words).len() <= 1 && old.lacks(&new.words).len() <= 1;
    before.iter().find_map(|was| {
        let quoted = was.quote(old);
        if !was.is_among(&after) {
            let now = after
                .iter()
                .find(|now| now.dimension == was.dimension && !now.is_among(&before))?;
            return Some(format!("`{quoted}` became `{}`", now.quote(new)));
        }
        let (from, firm) = was.bound(old)?;
        let twins = after.iter().filter(|now| now.equals(was));
        let bounds: Vec<_> = twins.filter_map(|now| now.bound(new)).collect();
        let (to, still_firm) = *bounds.first()?;
        let comparable = firm && still_firm || same_words && refuses(old) == refuses(new);
        let name = |bound| match bound {
            Bound::Upper => "an upper limit",
            Bound::Lower => "a lower limit",
            Bound::Exact => "an exact amount",
        };
        (comparable && bounds.iter().all(|bound| bound.0 != from))
            .then(|| format!("`{quoted}` was {} and is now {}", name(from), name(to)))
    })
}

/// `new`, with each amount that `old` also has written the way `old` writes it.
pub(crate) fn aligned(old: &Sentence, new: &Sentence) -> String {
    let before = amounts(old);
    let (mut text, mut rewritten) = (new.text.to_owned(), new.text.len());
    for now in amounts(new).iter().rev() {
        let Some((recurs, span)) = now.wording(new).filter(|(_, span)| span.end <= rewritten)
        else {
            continue;
        };
        let mut twins =
            before.iter().filter(|was| was.equals(now)).filter_map(|was| was.wording(old));
        if let Some((_, source)) = twins.find(|twin| twin.0 == recurs) {
            rewritten = span.start;
            text.replace_range(span, &old.text[source]);
        }
    }
    text
}

/// Whether both state amounts, but never of the same kind: a size, and a time.
pub(crate) fn incomparable(old: &Sentence, new: &Sentence) -> bool {
    let (before, after) = (amounts(old), amounts(new));
    let shared = before.iter().any(|was| after.iter().any(|now| now.dimension == was.dimension));
    !before.is_empty() && !after.is_empty() && !shared
}

/// Whether the sentence sets a limit, as in `may be at most 60 lines`.
pub(crate) fn limits(s: &Sentence) -> bool {
    amounts(s).iter().any(|amount| amount.bound(s).is_some_and(|(_, firm)| firm))
}

/// Whether the word at `index` is part of an amount.
pub(crate) fn covers(s: &Sentence, index: usize) -> bool {
    amounts(s).iter().any(|amount| amount.at.contains(&index))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_compared_in_a_common_base() {
        for (old, new, why) in [
            ("Wait 30 seconds", "Wait 30 minutes", "`30 seconds` became `30 minutes`"),
            ("Wait 60s", "Wait one minute", ""),
            ("Wait 90 min", "Wait an hour and a half", ""),
            ("Keep 1 GB", "Keep 1024 MB", ""),
            ("Keep 1000 MB", "Keep 1024 MB", "`1000 MB` became `1024 MB`"),
            ("Keep 250 rows", "Keep two hundred and fifty rows", ""),
            ("Sync twice a day", "Sync every 12 hours", ""),
            ("Sync twice a day", "Sync daily", "`twice a day` became `daily`"),
            ("Allow 60 calls per minute", "Allow 1 call per second", ""),
            ("Start at 14:00", "Start at 2 pm", ""),
            ("Retry 3 times", "Retry 3 times, 5 seconds apart", ""),
            ("Run at most 4", "Never run more than four", ""),
            ("Run at most 4", "Run at least 4", "`4` was an upper limit and is now a lower limit"),
            ("Files are at most 1 MB", "Files over 1 MB are rejected", ""),
        ] {
            let found = changed(&Sentence::new(old), &Sentence::new(new));
            assert_eq!(found.unwrap_or_default(), why, "{old} / {new}");
        }
    }
}
