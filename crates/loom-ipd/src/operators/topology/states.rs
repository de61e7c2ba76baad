//! Says how neighbouring segments differ, and which segments are alike.

use std::collections::BTreeMap;

use super::cuts::Scale;
use super::moments::Line;
use crate::operators::findings::TransitionKind;
use crate::operators::stats::square;

/// A segment has collapsed when it keeps less than this share of the variance before it.
const COLLAPSED: f64 = 1e-3;
/// Only this many states on each side, by level, are compared with a segment.
const NEAREST_STATES: usize = 16;

/// The greatest of the ways in which two lines differ where they meet, and the confidence that
/// chance does not explain it. `times` are those of the points on either side of the cut.
pub(super) fn classify(sides: &[Line], times: [f64; 2], scale: &Scale) -> (TransitionKind, f64) {
    let (before, after) = (&sides[0], &sides[1]);
    let variance = |line: &Line| line.variance.max(scale.floor);
    let slope_doubt =
        |line: &Line| if line.is_flat() { 0.0 } else { variance(line) / line.time_spread };
    let tilt_doubt = |line: &Line| slope_doubt(line) * square(times[1] - line.centre.time);
    let level_doubt = |line: &Line| variance(line) / line.count + tilt_doubt(line);
    // Lines that cross at the cut make a corner, and no jump.
    let [early, late] = times.map(|time| after.at(time) - before.at(time));
    let jump = if early * late <= 0.0 { 0.0 } else { early.abs().min(late.abs()) };
    let level = square(jump) / (level_doubt(before) + level_doubt(after));
    let slope = square(after.slope - before.slope)
        / (slope_doubt(before) + slope_doubt(after)).max(f64::MIN_POSITIVE);
    let pooled = (before.count * variance(before) + after.count * variance(after))
        / (before.count + after.count);
    let spread: f64 =
        [before, after].map(|line| line.count * (pooled / variance(line)).ln()).iter().sum();

    let had_variance = before.variance > scale.floor;
    let kind = if had_variance && after.is_flat() && after.variance < COLLAPSED * before.variance {
        TransitionKind::Collapse
    } else if spread > level.max(slope) {
        TransitionKind::Variance
    } else if slope > level {
        TransitionKind::Slope
    } else {
        TransitionKind::Level
    };
    // The odds of a change at one of all the places where it could have been.
    let ln_odds = (level + slope + spread) / 2.0 - scale.ln_length;
    (kind, 1.0 / (1.0 + (-ln_odds).exp()))
}

/// A state for each segment, numbered in order of first appearance. A segment joins the state
/// nearest in level whose first segment it resembles; never that of the segment before it.
pub(super) fn group(lines: &[Line], scale: &Scale) -> Vec<usize> {
    let mut founders: BTreeMap<(i64, usize), &Line> = BTreeMap::new();
    let mut states: Vec<usize> = Vec::with_capacity(lines.len());
    for line in lines {
        // Levels lie within ±4, so this keeps their order and nearly all their digits.
        let key = ((line.centre.value * 1e18) as i64, founders.len());
        let below = founders.range(..key).rev().take(NEAREST_STATES);
        let nearest = below
            .chain(founders.range(key..).take(NEAREST_STATES))
            .filter(|(key, founder)| states.last() != Some(&key.1) && alike(founder, line, scale))
            .min_by_key(|(other, _)| other.0.abs_diff(key.0))
            .map(|(key, _)| key.1);
        if nearest.is_none() {
            founders.insert(key, line);
        }
        states.push(nearest.unwrap_or(key.1));
    }
    states
}

/// Whether level, slope and spread differ by less than the two segments' own scatter.
fn alike(a: &Line, b: &Line, scale: &Scale) -> bool {
    let [calm, rough] =
        [a.variance.min(b.variance), a.variance.max(b.variance)].map(|v| v.max(scale.floor));
    let count = a.count.min(b.count);
    let climb = a.slope.abs().min(b.slope.abs()) * count;
    let tolerance = (rough * (0.25 + 18.0 / count)).sqrt() + climb / 4.0;
    (rough / calm).ln() < 0.7 + 6.0 / count.sqrt()
        && (a.centre.value - b.centre.value).abs() <= tolerance
        && (a.slope - b.slope).abs() * count / 2.0 <= tolerance
}
