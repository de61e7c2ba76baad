//! Decides where a numeric stream changes. A change counts in either of two ways:
//!
//! - It is *sharp*: beyond doubt against the noise on its two sides, however small it is beside
//!   the rest of the stream.
//! - It is *broad*: it accounts for a good part of the whole stream's variance, however the
//!   stream wanders around it.

use std::ops::Range;

use super::moments::{Line, Moments, Point};
use super::partition::{partition, pieces};
use crate::operators::stats::{self, square};

const SHORTEST: usize = 3;
/// Residuals with more autocorrelation than this wander: the lines do not describe them.
const WHITE: f64 = 0.4;
/// This many steps are listed even if they repeat like a square wave.
const FEW_STEPS: usize = 16;
/// A jump of this many standard deviations is no part of any wandering.
const LEAP: f64 = 6.0;

/// What all judgements about one stream share. Prices are in twice the log-likelihood.
pub(super) struct Scale {
    pub(super) ln_length: f64,
    /// Variance under this says nothing: it is rounding, or the grain of the values.
    pub(super) floor: f64,
    variance: f64,
    noise: f64,
}

impl Scale {
    /// The grain is read from `points`, which still has its spikes, and the rest from `despiked`.
    pub(super) fn of(points: &[Point], despiked: &[Point]) -> Self {
        let length = points.len() as f64;
        let variance = Moments::of(despiked).errors()[0] / length;
        // Counts and rounded readings stay put for a while by chance. Their steps are soon taken
        // back, which those of a clean staircase are not.
        let sizes = steps(points).map(f64::abs).filter(|&size| size > 0.0);
        let grain = sizes.fold(f64::MAX.sqrt(), f64::min);
        let clipped = || steps(points).map(|step| step.clamp(-2.0 * grain, 2.0 * grain));
        let taken_back =
            -clipped().zip(clipped().skip(1)).map(|(a, b)| a * b).sum::<f64>() / length;
        let rounding = square(8.0 * f64::EPSILON).max(1e-14 * variance);
        let floor = (square(grain) / 4.0).min(2.0 * taken_back).max(rounding);
        Self { ln_length: length.ln(), floor, variance, noise: noise_variance(despiked) }
    }

    pub(super) fn fit(&self, points: &[Point]) -> Line {
        Moments::of(points).fit(self.ln_length + 2.0, self.floor)
    }

    fn sharp_price(&self) -> f64 {
        3.0 * self.ln_length + 6.0
    }
}

fn steps(points: &[Point]) -> impl Iterator<Item = f64> {
    points.windows(2).map(|pair| pair[1].value - pair[0].value)
}

/// The median step of Gaussian noise is 0.954 σ, and a few changes do not move it.
fn noise_variance(points: &[Point]) -> f64 {
    square(stats::median(steps(points).map(f64::abs).collect()) / 0.954)
}

/// The index of the first point of each segment but the first.
pub(super) fn find(points: &[Point], scale: &Scale, period: Option<f64>) -> Vec<usize> {
    let cuts = sharp_and_broad_cuts(points, scale, period);
    let weighted = |at: Range<usize>| at.len() as f64 * Residuals::of(&points[at], scale).kurtosis;
    let kurtosis = pieces(&cuts, points.len()).map(weighted).sum::<f64>() / points.len() as f64;
    // Heavy tails make clusters that Gaussian prices take for changes. Ranks have no tails, so
    // noise of any distribution is as quiet in them as Gaussian noise is.
    if !cuts.is_empty() && kurtosis > stats::HEAVY_TAILS {
        let scores = normal_scores(points);
        let scale = Scale::of(&scores, &scores);
        let is_white = Residuals::of(&scores, &scale).autocorrelation < WHITE;
        let is_level = is_white && scale.fit(&scores).is_flat();
        if is_level && sharp_and_broad_cuts(&scores, &scale, period).is_empty() {
            return Vec::new();
        }
    }
    cuts
}

/// Twice the negative log-likelihood of the stream as lines with white noise, with the price of each slope.
pub(super) fn cost(points: &[Point], cuts: &[usize], scale: &Scale) -> f64 {
    let of_line = |it: Line| {
        it.count * it.variance.max(scale.floor).ln() + f64::from(!it.is_flat()) * scale.ln_length
    };
    pieces(cuts, points.len()).map(|at| of_line(scale.fit(&points[at]))).sum()
}

/// Each value replaced by the Gaussian quantile of its rank, in Tukey's approximation.
pub(super) fn normal_scores(points: &[Point]) -> Vec<Point> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_unstable_by(|&a, &b| points[a].value.total_cmp(&points[b].value));
    let (mut scores, mut below) = (points.to_vec(), 0);
    for tied in order.chunk_by(|&a, &b| points[a].value == points[b].value) {
        let share = (below as f64 + tied.len() as f64 / 2.0) / points.len() as f64;
        let score = share.powf(0.14) - (1.0 - share).powf(0.14);
        tied.iter().for_each(|&index| scores[index].value = score);
        below += tied.len();
    }
    scores
}

fn sharp_and_broad_cuts(points: &[Point], scale: &Scale, period: Option<f64>) -> Vec<usize> {
    let span = points[points.len() - 1].time - points[0].time + 1.0;

    let mut cycle = period.map_or(0.0, |period| period * points.len() as f64 / span);
    let mut sharp = sharp_cuts(points, scale, 0.0);
    if is_stepwise(points, &sharp, scale) {
        cycle = 0.0;
    } else if cycle > 0.0 && !sharp.is_empty() {
        sharp = sharp_cuts(points, scale, cycle);
    }
    let mut cuts = Vec::new();
    for piece in pieces(&sharp, points.len()) {
        cuts.extend((piece.start > 0).then_some(piece.start));
        let broad = broad_cuts(&points[piece.clone()], scale, cycle);
        cuts.extend(broad.into_iter().map(|cut| piece.start + cut));
    }
    cuts
}

/// Whether the stream is level between clear steps that are worth listing even if evenly spaced:
/// there are few, or they climb one way and so never return to an earlier state.
fn is_stepwise(points: &[Point], cuts: &[usize], scale: &Scale) -> bool {
    let lines: Vec<Line> = pieces(cuts, points.len()).map(|at| scale.fit(&points[at])).collect();
    let (mut up, mut down) = (0, 0);
    for pair in lines.windows(2).filter(|pair| pair[0].is_flat()) {
        let step = pair[1].centre.value - pair[0].centre.value;
        if square(step) > 6.0 * pair[0].variance.max(pair[1].variance) {
            *(if step > 0.0 { &mut up } else { &mut down }) += 1;
        }
    }
    let counted = if cuts.len() <= FEW_STEPS { up + down } else { usize::max(up, down) };
    4 * counted > 3 * cuts.len()
}

/// Partitions with the stream's own variance as the unit of error. A line explains at most one
/// cycle's worth of a periodic stream, so more than that is added to the price of a change.
fn broad_cuts(points: &[Point], scale: &Scale, cycle: f64) -> Vec<usize> {
    let own_variance = Moments::of(points).errors()[1] / points.len() as f64;
    // A steep trend inflates the variance until no bend in it would count, so the unit leans
    // towards what is left without the trend.
    let unit = (square(scale.variance) * own_variance).cbrt().max(own_variance).max(scale.floor);
    // Where noise is most of the variance, the usual price would let chance through.
    let noise = steps(points).map(square).sum::<f64>() / (2 * points.len()) as f64;
    let noise_share = (noise.max(scale.floor) / unit).min(1.0);
    let swing = (own_variance / unit - noise_share).max(0.0);
    let price = (2.0 * scale.ln_length).max(noise_share * (2.0 * scale.ln_length + 5.0));
    let per_unit = 1.0 / unit;
    partition(points, SHORTEST, price + 1.5 * cycle * swing, |moments| {
        let [flat, sloped] = moments.errors();
        (flat * per_unit).min(sloped * per_unit + scale.ln_length)
    })
}

/// Partitions with a variance for each piece, then keeps the cuts that hold up.
fn sharp_cuts(points: &[Point], scale: &Scale, cycle: f64) -> Vec<usize> {
    // Three noisy points fall near a line too often to have a variance of their own.
    let shortest = (SHORTEST + usize::from(scale.noise > 0.0)).max((2.0 * cycle) as usize);
    let price = scale.sharp_price() + cycle;
    let mut cuts = partition(points, shortest, price, |moments| {
        let [flat, sloped] = moments.errors();
        // One imagined sample of ordinary noise keeps a few close values from seeming certain.
        let share = 1.0 / (moments.count + 1.0);
        let variance = |error: f64| ((error + scale.noise) * share).max(scale.floor);
        let (flat, sloped) = (variance(flat), variance(sloped));
        let cost = moments.count * flat.ln();
        if moments.count * (flat - sloped) <= scale.ln_length * sloped {
            return cost;
        }
        cost.min(moments.count * sloped.ln() + scale.ln_length)
    });
    // Dropping a cut changes the case for its neighbours, so no two adjacent ones go in a round.
    loop {
        let spans: Vec<_> = pieces(&cuts, points.len()).collect();
        let margin = |pair: &[Range<usize>]| {
            evidence(&points[pair[0].start..pair[1].end], pair[0].len(), scale) - price
        };
        let mut weak: Vec<(usize, f64)> = spans.windows(2).map(margin).enumerate().collect();
        weak.retain(|&(_, margin)| margin < 0.0);
        if weak.is_empty() {
            return cuts;
        }
        weak.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut dropped = vec![false; cuts.len() + 2];
        for (index, _) in weak {
            dropped[index + 1] = !dropped[index] && !dropped[index + 2];
        }
        cuts = cuts.iter().zip(&dropped[1..]).filter(|cut| !cut.1).map(|cut| *cut.0).collect();
    }
}

/// What is left of a stretch when its line is taken out.
struct Residuals {
    line: Line,
    variance: f64,
    autocorrelation: f64,
    kurtosis: f64,
    /// Twice the negative log-likelihood as white or as autoregressive noise, whichever is less.
    cost: f64,
}

impl Residuals {
    fn of(points: &[Point], scale: &Scale) -> Self {
        let line = scale.fit(points);
        let variance = line.variance.max(scale.floor);
        let residuals = || points.iter().map(|point| point.value - line.at(point.time));
        let echo: f64 = residuals().zip(residuals().skip(1)).map(|(a, b)| a * b).sum();
        let measured = (echo / line.count / variance).min(1.0);
        let cost_of = |variance: f64| line.count * variance.max(scale.floor).ln();
        let wandering = cost_of(variance * (1.0 - square(measured.max(0.0)))) + scale.ln_length;
        let parameters = if line.is_flat() { 1.0 } else { 2.0 };
        // Fitting a line to a short stretch hides some of its autocorrelation.
        let hidden = (parameters + (2.0 + parameters) * measured) / line.count;
        Self {
            line,
            variance,
            autocorrelation: (measured + hidden).clamp(0.0, 0.99),
            kurtosis: residuals().map(|r| square(square(r) / variance)).sum::<f64>() / line.count,
            cost: cost_of(variance).min(wandering) + (parameters - 1.0) * scale.ln_length,
        }
    }
}

/// The case for cutting `points` before `cut`, against the one that they merely wander.
fn evidence(points: &[Point], cut: usize, scale: &Scale) -> f64 {
    let sides = [&points[..cut], &points[cut..]].map(|side| Residuals::of(side, scale));
    let total = |of: &dyn Fn(&Residuals) -> f64| -> f64 {
        sides.iter().map(|side| side.line.count * of(side)).sum()
    };
    let (count, energy) = (points.len() as f64, total(&|side| side.variance));
    let mut gain = Residuals::of(points, scale).cost - sides[0].cost - sides[1].cost;

    // Under heavy tails a variance is less certain than the Gaussian likelihood takes it to be.
    let from_spread = total(&|side| (energy / count / side.variance).ln());
    let tails = (total(&|side| side.kurtosis) / count - 1.0) / 2.0;
    gain -= from_spread * (1.0 - 1.0 / tails.max(1.0));

    let autocorrelation = total(&|side| side.variance * side.autocorrelation) / energy;
    let jump = sides[1].line.at(points[cut].time) - sides[0].line.at(points[cut].time);
    let leaps = square(jump / LEAP) > sides[0].variance.max(sides[1].variance);
    let goes_still = sides[1].variance <= scale.floor && sides[1].line.is_flat();
    if leaps || goes_still {
        return gain;
    }
    // Samples that wander are worth fewer independent ones. The discount sets in gradually, since
    // white residuals of a short stretch pass the limit now and then.
    let independent = (1.0 - autocorrelation) / (1.0 + autocorrelation);
    gain * (1.0 - 4.0 * (autocorrelation - WHITE)).clamp(independent, 1.0)
}

/// Replaces each lone outlier, or pair of them, by the median around it: a spike is not a state.
pub(super) fn without_spikes(points: &[Point]) -> Vec<Point> {
    const REACH: usize = 10;
    const OUTLYING: f64 = 5.0;
    let mut despiked = points.to_vec();
    if points.len() < REACH {
        return despiked;
    }
    for (index, point) in despiked.iter_mut().enumerate() {
        let first = index.saturating_sub(2).min(points.len() - 5);
        let mut nearest: [f64; 5] = std::array::from_fn(|place| points[first + place].value);
        nearest.sort_unstable_by(f64::total_cmp);
        let ordinary = (point.value - nearest[2]).abs() / OUTLYING;
        let around = &points[index.saturating_sub(REACH)..points.len().min(index + REACH + 1)];
        let is_small = |pair: &&[Point]| (pair[1].value - pair[0].value).abs() < ordinary;
        if 3 * around.windows(2).filter(is_small).count() >= 2 * around.len() {
            point.value = nearest[2];
        }
    }
    despiked
}
