//! Whether a stream is a random walk. A walk wanders from level to level, and nothing in it changes:
//! each step is drawn like every other. The tests go by the steps' ranks, so they suit any distribution.

use super::cuts::normal_scores;
use super::moments::Point;
use crate::operators::stats::{self, square};

/// What the squares of two normal deviates add up to once in fifty times.
const ECHOES: f64 = 7.8;
/// The greatest excursion that a Brownian bridge makes once in a hundred times.
const EXCURSION: f64 = 1.63;
/// A leap is this many times the size of the next step in size.
const LEAP: f64 = 2.5;
/// In twice the log-likelihood. One cut gains this much in about one short walk of twenty.
const CUT_PRICE: f64 = 21.0;

/// Scores with a mean of 0 and a variance of 1.
fn scores(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let points = Vec::from_iter(values.map(|value| Point { time: 0.0, value }));
    let scores = Vec::from_iter(normal_scores(&points).iter().map(|it| it.value));
    let (mean, variance) = stats::mean_and_variance(&scores);
    scores.iter().map(|it| (it - mean) / variance.sqrt().max(1e-9)).collect()
}

/// How far each score tells of the next, as a normal deviate.
fn echo(scores: &[f64]) -> f64 {
    (scores.windows(2).map(|it| it[0] * it[1]).sum::<f64>() + 1.0) / (scores.len() as f64).sqrt()
}

/// How far the level of the scores moves along the stream.
fn excursion(scores: &[f64]) -> f64 {
    let sums = scores.iter().scan(0.0, |sum: &mut f64, it| {
        *sum += it;
        Some(sum.abs())
    });
    sums.fold(0.0, f64::max) / (scores.len() as f64).sqrt()
}

/// Whether a few sizes stand apart from the rest. A heavy tail thins out, and has no such break.
fn has_leap(mut sizes: Vec<f64>) -> bool {
    let few = sizes.len() / 20 + 1;
    sizes.select_nth_unstable_by(few, |a, b| b.total_cmp(a));
    sizes[..=few].sort_unstable_by(|a, b| b.total_cmp(a));
    sizes[..=few].windows(2).any(|it| it[0] > LEAP * it[1])
}

/// `fitted` is the cost of the stream as lines with white noise, with this many cuts between them.
pub(super) fn is_walk(points: &[Point], fitted: f64, cuts: usize) -> bool {
    // A step across a gap is several, and so is larger by the root of their number.
    let step = |it: &[Point]| (it[1].value - it[0].value) / (it[1].time - it[0].time).sqrt();
    let steps = Vec::from_iter(points.windows(2).map(step));
    if points.len() as f64 * stats::mean_and_variance(&steps).1.ln()
        > fitted + CUT_PRICE * cuts as f64
    {
        return false;
    }
    let centre = stats::median(steps.clone());
    let sizes = Vec::from_iter(steps.iter().map(|it| (it - centre).abs()));
    // Where a step is one of two values, its distance from their median tells only which.
    let is_binary = stats::coincidence(sizes.iter().copied()) > 0.45;
    let both = [
        scores(steps.into_iter()),
        scores(sizes.iter().map(|&it| if is_binary { 0.0 } else { it })),
    ];
    both.iter().map(|it| square(echo(it))).sum::<f64>() < ECHOES
        && both.iter().all(|it| excursion(it) < EXCURSION)
        && !has_leap(sizes)
}
