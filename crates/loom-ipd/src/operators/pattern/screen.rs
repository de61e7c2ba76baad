//! Passes over all pairs of free windows at O(1) a pair. They give only upper bounds, which tell
//! the search which few windows deserve an exact score.
//!
//! The sum of a pair follows from the sum of the pair one step earlier. That recurrence carries
//! the rounding error of large terms into small ones, so it starts afresh in each *tile*: one
//! block of windows against another, where a block is a short run of windows of like norm. The
//! error left within a tile is bounded, and added to what the tile reports.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::kernel::{self, Kernel, Step, greater};
use super::progress::Progress;
use super::windows::{Measure, Windows};
use crate::operators::stats::{NO_RANGE, square, widened};

/// A tile's working set at this width stays in the first-level cache. Its first column is seeded,
/// and the rest fill whole vectors.
const BLOCK_LENGTH: usize = 513;
const GREATEST_NORM_RATIO: f64 = 32.0;
/// How many of the best rows against a block of columns [`Detail::Leaders`] follows.
const LEADERS: usize = 128;
/// Fewer blocks than this are not worth handing to another thread for one window's scores.
const BLOCKS_A_TASK: usize = 16;

/// Which rows of a tile raise the bounds of its columns one by one, at twice the cost. The rest
/// raise all of them alike, which is sound but loose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Those among the best so far. That is enough to pick out the few best windows.
    Leaders,
    /// All that hold a match.
    All,
}

/// What one pass learns about a block of columns.
struct Columns<'a> {
    block: &'a Block,
    detail: Detail,
    /// A row whose similarity is at most this is not followed to its columns.
    floor: f64,
    /// The bits of the best rows' similarities.
    leaders: BinaryHeap<Reverse<u64>>,
    bounds: Vec<f64>,
}

impl Columns<'_> {
    /// Whether a row this similar is to be followed to its columns.
    #[inline(always)]
    fn admit(&mut self, similarity: f64) -> bool {
        if similarity <= self.floor {
            return false;
        }
        if self.detail == Detail::Leaders {
            self.leaders.push(Reverse(similarity.to_bits()));
            if self.leaders.len() > LEADERS
                && let Some(Reverse(bits)) = self.leaders.pop()
            {
                self.floor = f64::from_bits(bits);
            }
        }
        true
    }
}

/// What the tiles of one block of columns work in.
struct Scratch<'a> {
    /// Copies of the columns' steps and weights, and the current row's sums.
    aligned: [&'a mut [f64]; 4],
    diagonals: Vec<f64>,
    by_column: Vec<f64>,
}

struct Block {
    span: Range<usize>,
    /// Each is the least and the greatest.
    norms: [f64; 2],
    values: [f64; 2],
}

pub(super) struct Screen<'a> {
    kernel: Kernel,
    windows: &'a Windows<'a>,
    /// The two terms by which each window's sums differ from those of the window before.
    steps: [Vec<f64>; 2],
    blocks: Vec<Block>,
}

impl<'a> Screen<'a> {
    pub(super) fn new(kernel: Kernel, windows: &'a Windows<'a>) -> Self {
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
        let mut screen = Self { kernel, windows, steps, blocks: Vec::new() };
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
            let continues = |block: &&mut Block| {
                let [least, greatest] = block.norms;
                let is_alike =
                    norm <= least * GREATEST_NORM_RATIO && greatest <= norm * GREATEST_NORM_RATIO;
                block.span.end == window && block.span.len() < longest && is_alike
            };
            if let Some(block) = self.blocks.last_mut().filter(continues) {
                block.span.end += 1;
                block.norms = widened(block.norms, norm);
                block.values = widened(block.values, samples[size - 1]);
            } else {
                let values = samples.iter().copied().fold(NO_RANGE, widened);
                self.blocks.push(Block { span: window..window + 1, norms: [norm; 2], values });
            }
        }
    }

    /// The exact similarity of `window` to each free window clear of it, where at least `least`.
    pub(super) fn matches(&self, window: usize, least: f64) -> Vec<(usize, f64)> {
        let windows = self.windows;
        let in_blocks = |blocks: &[Block]| {
            let (mut found, mut sums) = (Vec::new(), Vec::new());
            for Block { span, .. } in blocks {
                sums.resize(span.len(), 0.0);
                self.kernel.run(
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
        };
        self.blocks.par_chunks(BLOCKS_A_TASK).map(in_blocks).collect::<Vec<_>>().concat()
    }

    /// For each window, a bound on its similarity to any free window clear of it; at least 0.
    /// Bounds under `least` are not worked out any further.
    pub(super) fn bounds(&self, least: f64, detail: Detail, progress: &Progress) -> Vec<f64> {
        // Floats that are not negative order as their bits do, and a maximum does not depend on
        // the order in which threads offer to it.
        let bounds: Vec<AtomicU64> = self.windows.usable.iter().map(|_| 0.into()).collect();
        let offer = |window: usize, similarity: f64| {
            if similarity > f64::from_bits(bounds[window].load(Relaxed)) {
                bounds[window].fetch_max(similarity.to_bits(), Relaxed);
            }
        };
        self.blocks.par_iter().enumerate().with_max_len(1).for_each(|(index, block)| {
            let mut columns = Columns {
                block,
                detail,
                floor: least.next_down().max(0.0),
                leaders: BinaryHeap::new(),
                bounds: vec![0.0; block.span.len()],
            };
            let mut buffer = Vec::new();
            let mut aligned = kernel::aligned_rows(&mut buffer, block.span.len());
            let originals = [&self.steps[0], &self.steps[1], &self.windows.weight];
            for (copy, original) in aligned.iter_mut().zip(originals) {
                copy.copy_from_slice(&original[block.span.clone()]);
            }
            let mut scratch = Scratch { aligned, diagonals: Vec::new(), by_column: Vec::new() };
            let clear = |rows: &&Block| rows.span.start + self.windows.size < block.span.end;
            for rows in self.blocks[..=index].iter().take_while(clear) {
                self.kernel.run(
                    #[inline(always)]
                    || self.bound_tile(rows, &mut columns, &mut scratch, offer),
                );
            }
            for (window, bound) in block.span.clone().zip(columns.bounds) {
                offer(window, bound.max(columns.floor));
            }
            progress.advance((2 * index + 1) as f64 / square(self.blocks.len() as f64));
        });
        bounds.into_iter().map(|bound| f64::from_bits(bound.into_inner())).collect()
    }

    /// Offers each row's bound and raises the columns', over pairs whose row comes first.
    #[inline(always)]
    fn bound_tile(
        &self,
        rows: &Block,
        columns: &mut Columns,
        Scratch { aligned: [first, second, weights, sums], diagonals, by_column }: &mut Scratch,
        offer: impl Fn(usize, f64),
    ) {
        let Windows { size, weight, .. } = self.windows;
        let (span, error) = (columns.block.span.clone(), self.error(rows, columns.block));
        self.seed(rows, columns.block, diagonals);
        sums.copy_from_slice(&diagonals[rows.span.len() - 1..]);
        by_column.clear();
        for row in rows.span.clone() {
            let skip = (row + size).saturating_sub(span.start).min(span.len());
            let step = self.step(row, [&first[1..], &second[1..]]);
            let mut maximum = f64::NEG_INFINITY;
            if row > rows.span.start {
                maximum = self.kernel.advance_to_maximum(step, sums, &weights[1..]);
                sums[0] = diagonals[rows.span.end - 1 - row];
                maximum = greater(sums[0] * weights[0], maximum);
            }
            if row == rows.span.start || skip > 0 {
                maximum = kernel::weighted_maximum(&sums[skip..], &weights[skip..]);
            }
            let similarity = self.windows.similarity(maximum * weight[row] + error);
            offer(row, similarity);
            if columns.admit(similarity) {
                by_column.resize(span.len(), f64::NEG_INFINITY);
                kernel::raise(&mut by_column[skip..], &sums[skip..], &weights[skip..], weight[row]);
            }
        }
        for (bound, affinity) in columns.bounds.iter_mut().zip(by_column) {
            *bound = greater(self.windows.similarity(*affinity + error), *bound);
        }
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
                self.kernel.run(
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
        self.seed(rows, columns, diagonals);
        let later = self.steps.each_ref().map(|terms| &terms[columns.span.clone()][1..]);
        for row in rows.span.clone() {
            let sums = &mut diagonals[rows.span.end - 1 - row..][..columns.span.len()];
            if row > rows.span.start {
                self.step(row, later).advance(&mut sums[1..]);
            }
            visit(row, sums);
        }
    }

    /// Gives each diagonal of a tile its first sum: the first column bottom up, then the first row.
    #[inline(always)]
    fn seed(&self, rows: &Block, columns: &Block, diagonals: &mut Vec<f64>) {
        let (rows, columns) = (rows.span.clone(), columns.span.clone());
        let corner = rows.len() - 1;
        diagonals.resize(corner + columns.len(), 0.0);
        self.windows.sums(columns.start, rows.start + 1..rows.end, &mut diagonals[..corner]);
        diagonals[..corner].reverse();
        self.windows.sums(rows.start, columns, &mut diagonals[corner..]);
    }

    #[inline(always)]
    fn step<'b>(&self, row: usize, columns: [&'b [f64]; 2]) -> Step<'b> {
        let row = [self.steps[0][row], self.steps[1][row]];
        Step { measure: self.windows.series.measure, row, columns }
    }

    /// How far an affinity from a tile may lie from the exact one: a few roundings a step, each
    /// at the scale of the tile's greatest sum.
    fn error(&self, rows: &Block, columns: &Block) -> f64 {
        let size = self.windows.size;
        let steps = rows.span.len().min(columns.span.len()) + 2 * size;
        let norm_ratio = |block: &Block| block.norms[1] / block.norms[0];
        let scale = match self.windows.series.measure {
            Measure::Cosine | Measure::Correlation => norm_ratio(rows) * norm_ratio(columns),
            Measure::Euclidean => {
                let highest = rows.values[1].max(columns.values[1]);
                size as f64 * square(highest - rows.values[0].min(columns.values[0]))
            }
            Measure::EqualPlaces => 0.0,
        };
        4.0 * f64::EPSILON * steps as f64 * scale
    }
}
