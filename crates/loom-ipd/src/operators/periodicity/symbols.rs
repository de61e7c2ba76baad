//! The period of a symbolic stream, from where its commonest symbols occur.

use std::cmp::Reverse;
use std::f64::consts::TAU;

use realfft::num_complex::Complex64;

use super::numbers::{self, Detection, FALSE_ALARMS, exact_period};
use crate::operators::stats;
use crate::operators::stream::Symbols;

const SYMBOLS_TRACED: usize = 4;

pub(super) fn detect(symbols: &Symbols) -> Option<Detection> {
    let codes = symbols.codes;
    if !codes.contains(&None)
        && let Some(period) = exact_period(codes, PartialEq::eq)
        && repeats_something(&codes[period..], symbols)
    {
        return (period >= 2).then_some(Detection { period: period as f64, confidence: 1.0 });
    }
    let mut commonest: Vec<(u32, usize)> = (0..).zip(symbols.counts()).collect();
    commonest.retain(|&(_, count)| count >= 3);
    commonest.sort_by_key(|&(_, count)| Reverse(count));
    let period_of = |&(symbol, _): &(u32, usize)| {
        let mark = |code: &Option<u32>| code.map_or(f64::NAN, |code| f64::from(code == symbol));
        let marks: Vec<f64> = codes.iter().map(mark).collect();
        let allowed = FALSE_ALARMS / (2 * SYMBOLS_TRACED) as f64;
        let period = numbers::detect(&marks, allowed)?.period;
        (ln_chance(&marks, period) < allowed.ln()).then_some(period)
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

/// Two lone events in a stream of one symbol lie some distance apart, which is no repeat.
fn repeats_something(repeated: &[Option<u32>], symbols: &Symbols) -> bool {
    let commonest = (0..).zip(symbols.counts()).max_by_key(|it| it.1).map(|it| it.0);
    repeated.iter().filter(|&&it| it != commonest).nth(1).is_some()
}

/// The chance that marks strewn at random keep to some period as well as these keep to this one. The
/// test of a numeric stream takes its noise for Gaussian, which that of a few marks is not. So the
/// rarer kind is counted: those one period apart, those in one phase, and their pull to one side of the cycle.
fn ln_chance(marks: &[f64], period: f64) -> f64 {
    let (length, mean) = (stats::present(marks).count() as f64, stats::mean_and_variance(marks).0);
    let rare = f64::from(mean <= 0.5);
    let places = Vec::from_iter((0..marks.len()).filter(|&at| marks[at] == rare));
    let (count, lag) = (places.len() as f64, period.round() as usize);
    let at_least = |hits: usize, trials: f64, each: f64| match hits {
        0 => 0.0,
        _ => stats::ln_beta_cdf(each, hits as f64, (trials - hits as f64).max(0.0) + 1.0),
    };
    let echoes = places.iter().filter(|&&at| marks.get(at + lag) == Some(&rare)).count();
    let mut phases = vec![0; lag];
    places.iter().for_each(|at| phases[at % lag] += 1);
    let (fullest, laps) = (phases.into_iter().max().unwrap_or(0), marks.len().div_ceil(lag) as f64);
    let pull: Complex64 = places.iter().map(|&at| Complex64::cis(TAU * at as f64 / period)).sum();
    let chances = [
        at_least(echoes, count, count / length) + length.ln(),
        at_least(fullest, laps, count / length) + 2.0 * period.ln() + length.ln().ln(),
        -pull.norm_sqr() / (count * (1.0 - count / length)) + (4.0 * length).ln(),
    ];
    chances.into_iter().fold(0.0, f64::min)
}

/// The share of symbols that equal the one `lag` later.
fn agreement(codes: &[Option<u32>], lag: usize) -> f64 {
    let pairs = || codes.iter().zip(&codes[lag..]).filter_map(|(a, b)| a.zip(*b));
    pairs().filter(|(a, b)| a == b).count() as f64 / pairs().count().max(1) as f64
}
