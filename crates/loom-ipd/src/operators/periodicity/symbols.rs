//! The period of a symbolic stream, from where its commonest symbols occur.

use std::cmp::Reverse;

use super::numbers::{self, Detection, FALSE_ALARMS, exact_period};
use crate::operators::stream::Symbols;

const SYMBOLS_TRACED: usize = 4;

pub(super) fn detect(symbols: &Symbols) -> Option<Detection> {
    let codes = symbols.codes;
    if !codes.contains(&None)
        && let Some(period) = exact_period(codes, PartialEq::eq)
    {
        return (period >= 2).then_some(Detection { period: period as f64, confidence: 1.0 });
    }
    let mut commonest: Vec<(u32, usize)> = (0..).zip(symbols.counts()).collect();
    commonest.retain(|&(_, count)| count >= 3);
    commonest.sort_by_key(|&(_, count)| Reverse(count));
    let period_of = |&(symbol, _): &(u32, usize)| {
        let mark = |code: &Option<u32>| code.map_or(f64::NAN, |code| f64::from(code == symbol));
        let marks: Vec<f64> = codes.iter().map(mark).collect();
        Some(numbers::detect(&marks, FALSE_ALARMS / (2 * SYMBOLS_TRACED) as f64)?.period)
    };
    let mut periods: Vec<_> = commonest.iter().take(SYMBOLS_TRACED).filter_map(period_of).collect();

    // In `abacabac` the `a` has period 2, and the stream has not: the whole stream decides.
    let multiples = |&period: &f64| [2.0, 3.0, 4.0].map(|times| period * times);
    periods.extend(periods.iter().flat_map(multiples).collect::<Vec<f64>>());
    periods.retain(|period| 2.0 * period.round() <= codes.len() as f64);
    periods.sort_by(f64::total_cmp);
    let chance = symbols.coincidence();
    let scored = |&period: &f64| {
        let confidence = (agreement(codes, period.round() as usize) - chance) / (1.0 - chance);
        Detection { period, confidence }
    };
    let scored: Vec<Detection> = periods.iter().map(scored).collect();
    let best = scored.iter().map(|found| found.confidence).fold(0.0, f64::max);
    let sampling_error = 1.0 / (codes.len() as f64).sqrt();
    let good_enough = (0.9 * best - sampling_error).max(0.0);
    let shortest = *scored.iter().find(|found| found.confidence > good_enough)?;
    // Each symbol gives its own estimate of the same period; a whole one is the likeliest.
    let is_whole_twin = |found: &Detection| found.period == shortest.period.round();
    Some(scored.into_iter().find(is_whole_twin).unwrap_or(shortest))
}

/// The share of symbols that equal the one `lag` later.
fn agreement(codes: &[Option<u32>], lag: usize) -> f64 {
    let pairs = || codes.iter().zip(&codes[lag..]).filter_map(|(a, b)| a.zip(*b));
    pairs().filter(|(a, b)| a == b).count() as f64 / pairs().count().max(1) as f64
}
