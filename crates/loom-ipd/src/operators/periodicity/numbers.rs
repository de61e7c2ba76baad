//! The period of a numeric stream.

use rayon::prelude::*;

use super::candidates::{self, Proposer};
use super::cycle::{self, Shape};
use super::trial::{Baseline, ROUNDING, Trial};
use super::view::View;
use crate::operators::stats::{self, square};

/// The nominal share of noise streams that may show a period. Trying two views and several models
/// of the noise about doubles it.
pub(super) const FALSE_ALARMS: f64 = 0.004;
/// A shorter stream has a period only if it repeats exactly.
const SHORTEST: usize = 8;
/// With fewer swings than this, each rise and fall is an event of its own.
const FEWEST_SWINGS: f64 = 3.5;
/// With this many laps, their likeness to each other is enough.
const MANY_LAPS: f64 = 8.0;
/// Few samples trace a wave this short. If it divides a longer period, it is a part of that one's shape.
const OVERTONE: f64 = 5.0;

/// A step is a leap at this many times the size that nineteen steps in twenty stay under.
const LEAP: f64 = 6.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Detection {
    pub(super) period: f64,
    pub(super) confidence: f64,
}

/// How long the stream takes to swing back to where it was. That is its period, or longer where
/// a slower oscillation rides with it; it is also found in a stream that only oscillates in part.
pub(crate) fn swing_length(values: &[f64]) -> Option<f64> {
    let bridged = bridge_gaps(values);
    if bridged.len() < SHORTEST {
        return None;
    }
    let (echo, period) = rayon::join(
        || candidates::first_recurrence(&View::levels(&bridged).values),
        || detect(values, FALSE_ALARMS).map(|found| found.period),
    );
    let recurs = |length: &f64| FEWEST_SWINGS * length <= bridged.len() as f64;
    echo.into_iter().chain(period).filter(recurs).reduce(f64::max)
}

/// The period of values that are scaled to about 1.
pub(super) fn detect(values: &[f64], false_alarms: f64) -> Option<Detection> {
    let samples = stats::present(values).count();
    let values = bridge_gaps(values);
    if let Some(period) = exact_period(&values, |a, b| square(a - b) <= 64.0 * ROUNDING) {
        let powers = cycle::harmonic_powers(&values[..period]);
        let period = fundamental(period as f64, &powers);
        return (period >= 2.0).then_some(Detection { period, confidence: 1.0 });
    }
    if samples < SHORTEST {
        return None;
    }
    let values = clip_outliers(values);
    let views: [View; 2] = rayon::join(|| View::levels(&values), || View::steps(&values)).into();
    if views[1].variance < ROUNDING {
        return None;
    }
    let (baseline, proposer) =
        rayon::join(|| Baseline::new(&views, samples - 1), || Proposer::new(views[0].values.len()));
    let shapes = views.par_iter().flat_map_iter(|view| proposer.propose(&view.values));
    let mut shapes: Vec<Shape> = shapes.collect();
    candidates::drop_duplicates(&mut shapes, values.len());
    let baseline = &baseline;
    let tried = |view| shapes.iter().filter_map(move |&shape| baseline.try_out(view, shape));
    let trials: Vec<Trial> = views.par_iter().flat_map_iter(tried).collect();

    let clean = trials.iter().any(|trial| trial.clean);
    let evidence = |trial: &Trial| if clean { trial.plain_evidence } else { trial.evidence };

    let best = trials.iter().max_by(|a, b| evidence(a).total_cmp(&evidence(b)));
    let Some(best) = best.filter(|it| evidence(it) >= -false_alarms.ln()) else {
        return views.iter().rev().find_map(recurring);
    };
    let evidence = evidence(best);
    let best = if clean { best } else { whole_cycle(best, &trials, -false_alarms.ln()) };
    let period = dominant(best.period, &best.level_powers(), values.len() as f64 / best.period);
    Some(Detection {
        period: whole_if_indistinguishable(period, values.len()),
        confidence: (1.0 - (-evidence).exp()) * best.explained.sqrt(),
    })
}

/// The stream with its level joined up across each leap. `None` if it has none. A great change of level
/// is most of what cannot be predicted in a stream, and so can hide a cycle.
pub(super) fn without_leaps(values: &[f64]) -> Option<Vec<f64>> {
    let present = Vec::from_iter(stats::present(values));
    let mut sizes = Vec::from_iter(present.windows(2).map(|it| (it[1] - it[0]).abs()));
    let rank = Some(sizes.len() * 19 / 20).filter(|_| sizes.len() >= 2 * SHORTEST)?;
    let least = LEAP * *sizes.select_nth_unstable_by(rank, f64::total_cmp).1;
    (square(least) > ROUNDING && sizes[rank..].iter().any(|&it| it > least)).then_some(())?;
    let (mut last, mut shift) = (present[0], 0.0);
    let joined = values.iter().map(|&value| {
        if !value.is_nan() {
            let step = value - std::mem::replace(&mut last, value);
            shift += if step.abs() > least { step } else { 0.0 };
        }
        value - shift
    });
    Some(joined.collect())
}

/// A cycle whose size or phase wanders. No fixed wave fits it better than the model of the noise does,
/// but each lap resembles the next, and the one after that.
fn recurring(view: &View) -> Option<Detection> {
    let period = candidates::first_recurrence(&view.values)
        .filter(|it| MANY_LAPS * it <= view.values.len() as f64)?;
    let [next, later] = [1.0, 2.0].map(|laps| view.autocorrelation(laps * period));
    let chance = 4.0 / (view.values.len() as f64).sqrt();
    (next > chance && later > next / 2.0).then_some(Detection { period, confidence: next.min(1.0) })
}

/// The cycle of which `best` is a harmonic, or else `best`. A harmonic can win by being picked from
/// fewer rivals, which no longer matters once a cycle is certain, or because the model of the
/// noise mimics the fundamental that it leaves behind.
fn whole_cycle<'a>(best: &'a Trial, trials: &'a [Trial], least_evidence: f64) -> &'a Trial {
    let contains_best = |trial: &&Trial| {
        let times = (trial.period / best.period).round();
        let is_multiple = (trial.period / best.period / times - 1.0).abs() < 0.005;
        let fits_better = trial.evidence + trial.ln_rivals > best.evidence + best.ln_rivals
            || trial.plain_evidence > best.plain_evidence + least_evidence;
        let is_longer = times >= 2.0 && (times <= 4.0 || times <= 6.0 && best.period < OVERTONE);
        is_longer && is_multiple && fits_better && trial.adds_to_harmonic(times as usize)
    };
    let believed = trials.iter().filter(|trial| trial.evidence >= least_evidence);
    believed.filter(contains_best).max_by(|a, b| a.evidence.total_cmp(&b.evidence)).unwrap_or(best)
}

/// Rounds a period if that shifts the phase by next to nothing over the whole stream.
fn whole_if_indistinguishable(period: f64, length: usize) -> f64 {
    let whole = period.round();
    let slip = (1.0 / whole - 1.0 / period).abs() * length as f64;
    if slip < 0.05 && (whole / period - 1.0).abs() < 0.005 { whole } else { period }
}

/// Drops gaps at the ends, and draws a straight line across each of the others.
fn bridge_gaps(values: &[f64]) -> Vec<f64> {
    let mut bridged: Vec<f64> = Vec::with_capacity(values.len());
    let mut missing = 0u32;
    for &value in values {
        if value.is_nan() {
            missing += 1;
            continue;
        }
        if let Some(&last) = bridged.last() {
            let step = (value - last) / f64::from(missing + 1);
            bridged.extend((1..=missing).map(|place| last + step * f64::from(place)));
        }
        bridged.push(value);
        missing = 0;
    }
    bridged
}

/// One wild sample has more energy than all of a cycle. Clipping, unlike removal, leaves a train
/// of rare spikes standing. Values are measured from their median.
fn clip_outliers(mut values: Vec<f64>) -> Vec<f64> {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    let rank = sizes.len() - 2 - sizes.len() / 50;
    let limit = 4.0 * *sizes.select_nth_unstable_by(rank, f64::total_cmp).1;
    if square(limit) > ROUNDING {
        values.iter_mut().for_each(|value| *value = value.clamp(-limit, limit));
    }
    values
}

/// The least shift under which the items equal themselves, if it fits twice (Knuth-Morris-Pratt).
pub(super) fn exact_period<T>(items: &[T], same: impl Fn(&T, &T) -> bool) -> Option<usize> {
    let mut borders = vec![0; items.len()];
    for (index, item) in items.iter().enumerate().skip(1) {
        let mut border = borders[index - 1];
        while border > 0 && !same(&items[border], item) {
            border = borders[border - 1];
        }
        borders[index] = border + usize::from(same(&items[border], item));
    }
    Some(items.len() - borders.last()?).filter(|period| 2 * period <= items.len())
}

/// Undoes a multiple of the period. `powers[k - 1]` is the power of harmonic `k`.
///
/// A wave of period 7.5 repeats its samples only every 15, and if it has corners its overtones
/// fold back onto the odd harmonics of 15. So a fractional divisor is allowed more stray power.
fn fundamental(period: f64, powers: &[f64]) -> f64 {
    let total: f64 = powers.iter().sum();
    let divides = |&divisor: &usize| {
        let share = powers[divisor - 1..].iter().step_by(divisor).sum::<f64>() / total;
        let shorter = period / divisor as f64;
        let folds_back = period.fract() == 0.0 && shorter.fract() != 0.0 && shorter > 5.0;
        share > 0.995 || (folds_back && share > 0.75 && powers[divisor - 1] > 0.5 * total)
    };
    period / (2..=powers.len()).rev().find(divides).unwrap_or(1) as f64
}

/// As [`fundamental`], but a much shorter cycle that holds most of the power is preferred to the
/// slow beat in which it varies. So is any shorter one, if the long one has too few `laps` to be sure of.
fn dominant(period: f64, powers: &[f64], laps: f64) -> f64 {
    let total: f64 = powers.iter().sum();
    let family = |divisor: usize| powers.iter().skip(divisor - 1).step_by(divisor).copied();
    let is_rival = |&divisor: &usize| {
        let shorter = period / divisor as f64;
        let is_overtone =
            shorter < OVERTONE && (shorter - shorter.round()).abs() > 0.05 && divisor <= 6;
        (divisor >= 5 || laps < 4.0 && powers[divisor - 1] > 0.5 * total) && !is_overtone
    };
    let shares = (2..=powers.len())
        .filter(is_rival)
        .map(|divisor| (divisor, family(divisor).sum::<f64>() / total));
    match shares.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((divisor, share)) if share > 0.6 => {
            fundamental(period / divisor as f64, &family(divisor).collect::<Vec<f64>>())
        }
        _ => fundamental(period, powers),
    }
}
