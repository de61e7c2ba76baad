//! Proposes the few cycles that are worth fitting, from the spectrum and the autocovariance.

use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::cycle::{Shape, longest_period};
use crate::operators::stats::{self, square};

const MOST_HARMONICS: usize = 16;
/// Each harmonic costs passes over the stream, and with this many samples a few settle the period.
const HARMONICS_TIMES_LENGTH: usize = 1 << 21;
const FEWEST_HARMONICS: usize = 4;
/// Past this length the spectrum ranks cycles reliably, and each fit is costly.
const LONG: usize = 1 << 13;

pub(super) struct Proposer {
    length: usize,
    /// Single precision is ample for ranking cycles, and halves the memory to be swept.
    forward: Arc<dyn RealToComplex<f32>>,
}

impl Proposer {
    pub(super) fn new(length: usize) -> Self {
        // Twice the length keeps the autocorrelation from wrapping; more places the peaks better.
        let padded = fast_length(length * if length < LONG { 8 } else { 2 });
        Self { length, forward: RealFftPlanner::new().plan_fft_forward(padded) }
    }

    pub(super) fn propose(&self, values: &[f64]) -> Vec<Shape> {
        let mut transform = Transform::new(&*self.forward);
        let mut contrast = transform.power(values);
        let strongest = self.peaks(&contrast, 1);
        self.divide_by_background(&mut contrast);
        let autocovariance = transform.autocovariance(&contrast, self.length);

        let mut combs = Vec::new();
        for period in self.peaks(&contrast, 5).into_iter().chain(strongest.iter().copied()) {
            let multiples = (1..=12).map(|multiple| period * f64::from(multiple));
            let fitting = multiples.filter(|&period| period < longest_period(self.length) * 1.1);
            combs.extend(fitting.map(|period| self.comb(&contrast, period)));
        }
        let mut shapes = self.most_promising(self.folds(autocovariance));
        let mut waves = self.most_promising(combs);
        if self.length < LONG {
            // With few cycles the lines crowd out the background, and contrast means little.
            for period in strongest {
                let shape = |harmonics| Shape::Waves { period, harmonics, whole: false };
                waves.extend([1, self.most_harmonics(period)].map(shape));
            }
        }
        for shape in waves {
            shapes.push(shape);
            shapes.extend(self.whole_variants(shape));
        }
        shapes
    }

    /// The same cycle at the nearest whole period, if the stream cannot tell the two apart.
    fn whole_variants(&self, shape: Shape) -> Vec<Shape> {
        let Shape::Waves { period: proposed, harmonics, .. } = shape else { return Vec::new() };
        let period = proposed.round();
        let slip = (1.0 / period - 1.0 / proposed).abs() * self.length as f64;
        if slip > 0.5 || period > longest_period(self.length) {
            return Vec::new();
        }
        let mut variants = vec![Shape::Fold { period: period as usize }];
        if 2.0 * (harmonics as f64) < period - 1.0 {
            variants.push(Shape::Waves { period, harmonics, whole: true });
        }
        variants
    }

    fn most_harmonics(&self, period: f64) -> usize {
        let affordable =
            (HARMONICS_TIMES_LENGTH / self.length).clamp(FEWEST_HARMONICS, MOST_HARMONICS);
        // The margin lets a period estimated just under 4 keep its second harmonic.
        ((period / 2.0 + 0.05) as usize).clamp(1, affordable)
    }

    fn bins_per_cycle(&self) -> f64 {
        self.forward.len() as f64 / self.length as f64
    }

    /// Divides each bin's power by the median of its neighbourhood: noise of any colour becomes 1.
    fn divide_by_background(&self, power: &mut [f64]) {
        let floor = 1e-4 * power.iter().sum::<f64>() / power.len() as f64 + f64::MIN_POSITIVE;
        let reach = |bin: usize| (bin / 4).max((8.0 * self.bins_per_cycle()) as usize);
        let background = |bin: usize| {
            let around = &power[bin.saturating_sub(reach(bin))..power.len().min(bin + reach(bin))];
            let sample = around.iter().step_by(around.len().div_ceil(1024)).copied().collect();
            (bin, (stats::median(sample) / std::f64::consts::LN_2).max(floor))
        };
        let next =
            |&bin: &usize| (bin < power.len()).then(|| power.len().min(bin + reach(bin) / 2));
        let knots: Vec<_> = std::iter::successors(Some(0), next).map(background).collect();
        for (&(start, from), &(end, to)) in knots.iter().zip(&knots[1..]) {
            let slope = (to - from) / (end - start) as f64;
            for (past, power) in power[start..end].iter_mut().enumerate() {
                *power /= from + slope * past as f64;
            }
        }
    }

    /// The periods of the highest peaks, placed between bins by a parabola.
    fn peaks(&self, heights: &[f64], count: usize) -> Vec<f64> {
        let last = heights.len() - 1;
        let around = |bin: usize| [bin - 1, bin, if bin < last { bin + 1 } else { bin - 1 }];
        let mut highest: Vec<usize> = Vec::new();
        for bin in (1.7 * self.bins_per_cycle()) as usize..=last {
            let [before, here, after] = around(bin).map(|bin| heights[bin]);
            let ranks = highest.get(count - 1).is_none_or(|&lowest| here > heights[lowest]);
            if ranks && here > before && here >= after {
                highest.insert(highest.partition_point(|&other| heights[other] >= here), bin);
                highest.truncate(count);
            }
        }
        let period = |bin: usize| {
            let [before, here, after] = around(bin).map(|bin| heights[bin]);
            let shift = (after - before) / (2.0 * (2.0 * here - before - after));
            self.forward.len() as f64 / (bin as f64 + shift)
        };
        highest.into_iter().map(period).collect()
    }

    /// The most promising number of harmonics for a period.
    fn comb(&self, contrast: &[f64], period: f64) -> (f64, Shape) {
        let mut total = 0.0;
        let with_harmonics = |harmonics: usize| {
            let bin = (self.forward.len() as f64 * harmonics as f64 / period).round() as usize;
            total += contrast[bin.min(contrast.len() - 1)];
            let shape = Shape::Waves { period, harmonics, whole: false };
            (self.promise(total, shape), shape)
        };
        let combs = (1..=self.most_harmonics(period)).map(with_harmonics);
        combs.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a first harmonic")
    }

    /// Every whole period at once: what folding explains is a sum of the autocorrelation over
    /// the period's multiples.
    fn folds(&self, mut lags: Vec<f64>) -> Vec<(f64, Shape)> {
        sum_over_multiples(&mut lags);
        // Over very many lines a slight error in the background would pass for a cycle.
        let scale = if self.length < LONG { lags[0] / self.forward.len() as f64 } else { 1.0 };
        let fold = |period: usize| {
            let total = scale * period as f64 * (0.5 + lags[period] / lags[0]);
            let shape = Shape::Fold { period };
            (self.promise(total, shape), shape)
        };
        // Noise has a promise of about 0; this only keeps the list short on a long stream.
        let hopeful = |entry: &(f64, Shape)| self.length < LONG || entry.0 > 0.0;
        (2..=longest_period(self.length) as usize).map(fold).filter(hopeful).collect()
    }

    /// A rough evidence for lines whose contrasts add up to `total`: the Chernoff bound on a sum
    /// of exponentials.
    fn promise(&self, total: f64, shape: Shape) -> f64 {
        let lines = shape.parameters() / 2.0;
        let mean = (total / lines).max(1.0);
        lines * (mean - 1.0 - mean.ln()) - shape.rivals(self.length as f64).ln()
    }

    fn most_promising(&self, mut scored: Vec<(f64, Shape)>) -> Vec<Shape> {
        let (count, least) = if self.length < LONG { (5, -3.0) } else { (2, 2.0) };
        scored.retain(|entry| entry.0 > least);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut shapes: Vec<Shape> = scored.iter().take(8 * count).map(|entry| entry.1).collect();
        drop_duplicates(&mut shapes, self.length);
        shapes.truncate(count);
        shapes
    }
}

/// The first lag at which the autocorrelation, having gone negative, peaks above one half.
pub(super) fn first_recurrence(values: &[f64]) -> Option<f64> {
    let longest = values.len() / 4;
    let plan = RealFftPlanner::new().plan_fft_forward(fast_length(values.len() + longest + 1));
    let mut transform = Transform::new(&*plan);
    let power = transform.power(values);
    let signal = transform.autocovariance(&power, longest + 2);
    let trough = signal[..longest].iter().position(|&echo| echo < 0.0)?;
    let peaks = |&lag: &usize| signal[lag] > signal[0] / 2.0 && signal[lag] >= signal[lag + 1];
    (trough..=longest).find(peaks).map(|lag| lag as f64)
}

/// One plan and its buffers, which serve both ways.
struct Transform<'a> {
    plan: &'a dyn RealToComplex<f32>,
    signal: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl<'a> Transform<'a> {
    fn new(plan: &'a dyn RealToComplex<f32>) -> Self {
        let (signal, spectrum) = (plan.make_input_vec(), plan.make_output_vec());
        Self { plan, signal, spectrum, scratch: plan.make_scratch_vec() }
    }

    fn run(&mut self) {
        (self.plan.process_with_scratch(&mut self.signal, &mut self.spectrum, &mut self.scratch))
            .expect("buffers fit the plan");
    }

    /// The power spectrum of the padded values, in a unit of their own.
    fn power(&mut self, values: &[f64]) -> Vec<f64> {
        let scale = 1.0 / stats::binary_unit(values);
        let (samples, padding) = self.signal.split_at_mut(values.len());
        samples.iter_mut().zip(values).for_each(|(sample, value)| *sample = (value * scale) as f32);
        padding.fill(0.0);
        self.run();
        self.spectrum.iter().map(|bin| square(bin.re.into()) + square(bin.im.into())).collect()
    }

    /// A power spectrum is real and even, so its transform is also its inverse transform.
    fn autocovariance(mut self, power: &[f64], lags: usize) -> Vec<f64> {
        let both_sides = power.iter().chain(power[1..power.len() - 1].iter().rev());
        self.signal.iter_mut().zip(both_sides).for_each(|(sample, &power)| *sample = power as f32);
        self.run();
        self.spectrum[..lags].iter().map(|bin| bin.re.into()).collect()
    }
}

/// Adds to each entry but the first those at its multiples, a prime at a time: O(n log log n).
pub(super) fn sum_over_multiples(values: &mut [f64]) {
    let mut composite = vec![false; values.len()];
    for prime in 2..values.len() {
        if !composite[prime] {
            for index in (1..=(values.len() - 1) / prime).rev() {
                values[index] += values[index * prime];
                composite[index * prime] = true;
            }
        }
    }
}

/// The least power of two, or three quarters of one, that is `length` or more.
fn fast_length(length: usize) -> usize {
    let power = length.next_power_of_two().max(8);
    if power / 4 * 3 >= length { power / 4 * 3 } else { power }
}

/// Keeps the first of the shapes that would be fitted to the same cycle.
pub(super) fn drop_duplicates(shapes: &mut Vec<Shape>, length: usize) {
    let same = |a: Shape, b: Shape| match (a, b) {
        (
            Shape::Waves { period, harmonics, whole: false },
            Shape::Waves { period: other, harmonics: others, whole: false },
        ) => harmonics == others && (1.0 / period - 1.0 / other).abs() * (length as f64) < 0.05,
        _ => a == b,
    };
    let all = std::mem::take(shapes);
    let is_new = |&at: &usize| !all[..at].iter().any(|&earlier| same(earlier, all[at]));
    shapes.extend((0..all.len()).filter(is_new).map(|at| all[at]));
}
