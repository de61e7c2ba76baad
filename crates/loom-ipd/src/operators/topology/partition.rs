//! The cheapest partition of a stream into pieces, by dynamic programming.

use std::ops::Range;

use super::moments::{Moments, Point};

/// Up to this length every start is kept, and the partition is the exact optimum.
const EXACT_LENGTH: usize = 2000;
const THINNING_INTERVAL: usize = 16;
const STARTS_PER_OCTAVE: usize = 2;

/// A place where the last piece may begin.
struct Start {
    index: usize,
    /// Of the best partition of all that comes before.
    cost_before: f64,
    moments: Moments,
    /// Of the whole partition, as of the latest point.
    cost: f64,
}

/// Where the pieces after the first begin. Each has at least `shortest` points, and costs `price`
/// more than `cost` says.
pub(super) fn partition(
    points: &[Point],
    shortest: usize,
    price: f64,
    cost: impl Fn(&Moments) -> f64,
) -> Vec<usize> {
    if points.len() < 2 * shortest {
        return Vec::new();
    }
    let mut last_start = vec![0; points.len() + 1];
    let mut starts: Vec<Start> = Vec::new();
    let mut best = 0.0;
    for (index, &point) in points.iter().enumerate() {
        if best < f64::INFINITY {
            let moments = Moments::starting_at(point);
            starts.push(Start { index, cost_before: best + price, moments, cost: 0.0 });
        }
        let end = index + 1;
        best = f64::INFINITY;
        for start in &mut starts {
            start.moments.add(point);
            start.cost = start.cost_before + cost(&start.moments);
            if start.cost < best && end - start.index >= shortest {
                (best, last_start[end]) = (start.cost, start.index);
            }
        }
        if points.len() > EXACT_LENGTH && end % THINNING_INTERVAL == 0 {
            thin(&mut starts, end, shortest, best + 2.0 * price);
        }
    }
    let earlier = |&start: &usize| Some(last_start[start]).filter(|&start| start > 0);
    let mut cuts: Vec<usize> = std::iter::successors(Some(points.len()), earlier).skip(1).collect();
    cuts.reverse();
    cuts
}

/// Keeps the cheapest few starts in each octave of age. Dropping only the `hopeless` ones would
/// leave nearly all on a stream with no change, and the time quadratic. A true change is the
/// cheapest start of its age long before it is the cheapest of all, so it survives.
fn thin(starts: &mut Vec<Start>, end: usize, shortest: usize, hopeless: f64) {
    let octave = |start: &Start| (end - start.index).ilog2();
    for peers in starts.chunk_by_mut(|a, b| octave(a) == octave(b)) {
        peers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }
    let (mut current, mut rank) = (u32::MAX, 0);
    starts.retain(|start| {
        rank = if octave(start) == current { rank + 1 } else { 0 };
        current = octave(start);
        let age = end - start.index;
        age < 4 || (rank < STARTS_PER_OCTAVE && (age < 2 * shortest || start.cost <= hopeless))
    });
    starts.sort_by_key(|start| start.index);
}

/// The pieces that `cuts` make of `length` points.
pub(super) fn pieces(cuts: &[usize], length: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(0).chain(cuts.iter().copied());
    starts.zip(cuts.iter().copied().chain([length])).map(|(start, end)| start..end)
}
