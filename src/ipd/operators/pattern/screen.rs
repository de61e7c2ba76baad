//! Passes over all pairs of free windows at O(1) a pair. They give only upper bounds, which tell
//! the search which few windows deserve an exact score.
//!
//! The sum of a pair follows from the sum of the pair one step earlier. That recurrence carries
//! the rounding error of large terms into small ones, so it starts afresh in each *tile*: one
//! block of windows against another, where a block is a short run of windows of like norm. The
//! error left within a tile is bounded, and added to what the tile reports.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Progress;
use super::windows::{Measure, Windows};
use crate::ipd::operators::stats::square;

/// A tile's working set at this width stays in the first-level cache.
const BLOCK_LENGTH: usize = 512;
const GREATEST_NORM_RATIO: f64 = 32.0;
/// Independent running maxima: enough to hide the latency of one.
const LANES: usize = 16;

struct Block {
    span: Range<usize>,
    least_norm: f64,
    greatest_norm: f64,
    lowest_value: f64,
    highest_value: f64,
}

pub(super) struct Screen<'a> {
    windows: &'a Windows<'a>,
    /// The two terms by which each window's sums differ from those of the window before.
    steps: [Vec<f64>; 2],
    blocks: Vec<Block>,
}

/// Runs `work`, compiled for AVX2 where the processor has it. No operation is fused or reordered,
/// so both builds give the same bits. `work` and its callees must be inlined to take part.
#[inline(always)]
fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has AVX2, which is all that `with_avx2` requires.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// One instruction, where `f64::max` takes three to deal with NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl<'a> Screen<'a> {
    pub(super) fn new(windows: &'a Windows<'a>) -> Self {
        let (values, count) = (&windows.series.values, windows.usable.len());
        let mut steps = [vec![0.0; count], vec![0.0; count]];
        for window in 1..count {
            let (entering, leaving) = (values[window + windows.size - 1], values[window - 1]);
            (steps[0][window], steps[1][window]) = match windows.series.measure {
                Measure::Correlation => {
                    let entering_centred = entering - values[window] - windows.lift[window];
                    ((entering - leaving) / 2.0, entering_centred - windows.lift[window - 1])
                }
                _ => (entering, leaving),
            };
        }
        let mut screen = Self { windows, steps, blocks: Vec::new() };
        screen.restrict(&windows.usable);
        screen
    }

    /// Limits every later pass to the windows that are `free`.
    pub(super) fn restrict(&mut self, free: &[bool]) {
        let Windows { size, norm, series, .. } = self.windows;
        // A fresh start costs `size` a diagonal, so long windows need long blocks to repay it.
        let longest = BLOCK_LENGTH.max(4 * size);
        self.blocks.clear();
        for window in (0..free.len()).filter(|&window| free[window]) {
            let (norm, samples) = (norm[window], &series.values[window..window + size]);
            match self.blocks.last_mut() {
                Some(block)
                    if block.span.end == window
                        && block.span.len() < longest
                        && norm <= block.least_norm * GREATEST_NORM_RATIO
                        && block.greatest_norm <= norm * GREATEST_NORM_RATIO =>
                {
                    block.span.end += 1;
                    block.least_norm = block.least_norm.min(norm);
                    block.greatest_norm = block.greatest_norm.max(norm);
                    block.lowest_value = block.lowest_value.min(samples[size - 1]);
                    block.highest_value = block.highest_value.max(samples[size - 1]);
                }
                _ => self.blocks.push(Block {
                    span: window..window + 1,
                    least_norm: norm,
                    greatest_norm: norm,
                    lowest_value: samples.iter().copied().fold(f64::INFINITY, f64::min),
                    highest_value: samples.iter().copied().fold(f64::NEG_INFINITY, f64::max),
                }),
            }
        }
    }

    /// The exact similarity of `window` to each free window clear of it, where at least `least`.
    pub(super) fn matches(&self, window: usize, least: f64) -> Vec<(usize, f64)> {
        let windows = self.windows;
        let (mut found, mut sums) = (Vec::new(), Vec::new());
        for Block { span, .. } in &self.blocks {
            sums.resize(span.len(), 0.0);
            vectorized(
                #[inline(always)]
                || windows.sums(window, span.clone(), &mut sums),
            );
            for (other, sum) in span.clone().zip(&sums) {
                let affinity = sum * windows.weight[other] * windows.weight[window];
                let similarity = windows.similarity(affinity);
                if similarity >= least && other.abs_diff(window) >= windows.size {
                    found.push((other, similarity));
                }
            }
        }
        found
    }

    /// For each window, a bound on its similarity to any free window clear of it; at least 0.
    pub(super) fn best_similarities(&self, progress: &Progress) -> Vec<f64> {
        // Floats that are not negative order as their bits do, and a maximum does not depend on
        // the order in which threads offer to it.
        let bounds: Vec<AtomicU64> = self.windows.usable.iter().map(|_| 0.into()).collect();
        let offer = |span: &Range<usize>, affinities: &[f64], error: f64| {
            for (bound, affinity) in bounds[span.clone()].iter().zip(affinities) {
                let similarity = self.windows.similarity(affinity + error);
                if similarity > f64::from_bits(bound.load(Relaxed)) {
                    bound.fetch_max(similarity.to_bits(), Relaxed);
                }
            }
        };
        self.blocks.par_iter().enumerate().with_max_len(1).for_each(|(index, columns)| {
            let (mut scratch, mut by_row, mut by_column) = (Vec::new(), Vec::new(), Vec::new());
            let clear = |rows: &&Block| rows.span.start + self.windows.size < columns.span.end;
            for rows in self.blocks[..=index].iter().take_while(clear) {
                vectorized(
                    #[inline(always)]
                    || self.tile_maxima(rows, columns, &mut scratch, &mut by_row, &mut by_column),
                );
                let error = self.error(rows, columns);
                offer(&rows.span, &by_row, error);
                offer(&columns.span, &by_column, error);
            }
            progress.advance((2 * index + 1) as f64 / square(self.blocks.len() as f64));
        });
        bounds.into_iter().map(|bound| f64::from_bits(bound.into_inner())).collect()
    }

    /// The greatest affinity in each row and each column, over pairs whose row comes first.
    #[inline(always)]
    fn tile_maxima(
        &self,
        rows: &Block,
        columns: &Block,
        scratch: &mut Vec<f64>,
        by_row: &mut Vec<f64>,
        by_column: &mut Vec<f64>,
    ) {
        let Windows { size, weight, .. } = self.windows;
        by_row.clear();
        by_column.clear();
        by_column.resize(columns.span.len(), f64::NEG_INFINITY);
        self.sweep(
            rows,
            columns,
            scratch,
            #[inline(always)]
            |row, sums| {
                let skip = (row + size).saturating_sub(columns.span.start).min(sums.len());
                let weights = &weight[columns.span.start + skip..columns.span.end];
                by_row.push(row_maximum(
                    &sums[skip..],
                    weight[row],
                    weights,
                    &mut by_column[skip..],
                ));
            },
        );
    }

    /// The free windows that cannot have `wanted` non-overlapping matches within `max_drift`.
    /// Taking matches from left to right fits in as many as any other order can.
    pub(super) fn short_of_matches(&self, wanted: usize, least: f64, max_drift: f64) -> Vec<usize> {
        let windows = self.windows;
        let short_in = |columns: &Block| {
            let span = columns.span.clone();
            let (mut counts, mut next_clear) = (vec![0; span.len()], vec![0; span.len()]);
            let mut scratch = Vec::new();
            for rows in &self.blocks {
                let least = windows.affinity(least) - self.error(rows, columns);
                let count_row = |row: usize, sums: &[f64]| {
                    let weights = &windows.weight[span.clone()];
                    for (at, (sum, weight)) in sums.iter().zip(weights).enumerate() {
                        if sum * weight * windows.weight[row] >= least
                            && row >= next_clear[at]
                            && row.abs_diff(span.start + at) >= windows.size
                            && windows.drift(span.start + at, row).abs() <= max_drift
                        {
                            counts[at] += 1;
                            next_clear[at] = row + windows.size;
                        }
                    }
                };
                vectorized(
                    #[inline(always)]
                    || self.sweep(rows, columns, &mut scratch, count_row),
                );
                if counts.iter().all(|&count| count >= wanted) {
                    break;
                }
            }
            span.zip(counts).filter(move |&(_, count)| count < wanted).map(|(window, _)| window)
        };
        self.blocks.par_iter().flat_map_iter(short_in).collect()
    }

    /// Shows `visit` the sums of each row of a tile, in order.
    #[inline(always)]
    fn sweep(
        &self,
        rows: &Block,
        columns: &Block,
        diagonals: &mut Vec<f64>,
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let (rows, columns) = (rows.span.clone(), columns.span.clone());
        // One slot a diagonal, seeded from the first column (bottom up) and the first row.
        let corner = rows.len() - 1;
        diagonals.resize(corner + columns.len(), 0.0);
        self.windows.sums(columns.start, rows.start + 1..rows.end, &mut diagonals[..corner]);
        diagonals[..corner].reverse();
        self.windows.sums(rows.start, columns.clone(), &mut diagonals[corner..]);
        for (done, row) in rows.enumerate() {
            let sums = &mut diagonals[corner - done..][..columns.len()];
            if done > 0 {
                self.advance(row, columns.start + 1..columns.end, &mut sums[1..]);
            }
            visit(row, sums);
        }
    }

    /// Moves each sum one step down its diagonal, to `row` and `columns`.
    #[inline(always)]
    fn advance(&self, row: usize, columns: Range<usize>, sums: &mut [f64]) {
        let [first, second] = &self.steps;
        let (a, b) = (first[row], second[row]);
        let terms = sums.iter_mut().zip(first[columns.clone()].iter().zip(&second[columns]));
        match self.windows.series.measure {
            Measure::Cosine => terms.for_each(|(sum, (c, d))| *sum += a * c - b * d),
            Measure::Correlation => terms.for_each(|(sum, (c, d))| *sum += a * d + b * c),
            Measure::Euclidean => {
                terms.for_each(|(sum, (c, d))| *sum += square(b - d) - square(a - c));
            }
            Measure::EqualPlaces => {
                terms.for_each(|(sum, (&c, &d))| *sum += f64::from(a == c) - f64::from(b == d));
            }
        }
    }

    /// How far an affinity from a tile may lie from the exact one: a few roundings a step, each
    /// at the scale of the tile's greatest sum.
    fn error(&self, rows: &Block, columns: &Block) -> f64 {
        let size = self.windows.size;
        let steps = rows.span.len().min(columns.span.len()) + 2 * size;
        let scale = match self.windows.series.measure {
            Measure::Cosine | Measure::Correlation => {
                rows.greatest_norm / rows.least_norm * (columns.greatest_norm / columns.least_norm)
            }
            Measure::Euclidean => {
                let highest = rows.highest_value.max(columns.highest_value);
                size as f64 * square(highest - rows.lowest_value.min(columns.lowest_value))
            }
            Measure::EqualPlaces => 0.0,
        };
        4.0 * f64::EPSILON * steps as f64 * scale
    }
}

/// Raises `by_column` to one row's affinities, and returns the greatest of them.
#[inline(always)]
fn row_maximum(sums: &[f64], row_weight: f64, weights: &[f64], by_column: &mut [f64]) -> f64 {
    let mut lanes = [f64::NEG_INFINITY; LANES];
    let (sums, last_sums) = sums.as_chunks::<LANES>();
    let (weights, last_weights) = weights.as_chunks::<LANES>();
    let (by_column, last_by_column) = by_column.as_chunks_mut::<LANES>();
    for ((sums, weights), by_column) in sums.iter().zip(weights).zip(by_column) {
        // Whole arrays are read before any is written, or fear of aliasing keeps the loop scalar.
        let (mut affinities, mut raised) = (*sums, *by_column);
        for lane in 0..LANES {
            affinities[lane] = affinities[lane] * weights[lane] * row_weight;
            lanes[lane] = greater(lanes[lane], affinities[lane]);
            // Adding 0 keeps the store unconditional; a masked store costs more than all the rest.
            raised[lane] = greater(affinities[lane], raised[lane]) + 0.0;
        }
        *by_column = raised;
    }
    // Hides the reduction below, whose shape would otherwise scatter the lanes over registers.
    let lanes = std::hint::black_box(lanes);
    let mut maximum = f64::NEG_INFINITY;
    for ((sum, weight), by_column) in last_sums.iter().zip(last_weights).zip(last_by_column) {
        let affinity = sum * weight * row_weight;
        maximum = greater(maximum, affinity);
        *by_column = greater(affinity, *by_column);
    }
    // By quarters first: a chain through every lane would stall the next row.
    let quarters: [f64; LANES / 4] = std::array::from_fn(|lane| {
        let quarter = |index: usize| lanes[lane + index * LANES / 4];
        greater(greater(quarter(0), quarter(1)), greater(quarter(2), quarter(3)))
    });
    quarters.into_iter().fold(maximum, greater)
}
