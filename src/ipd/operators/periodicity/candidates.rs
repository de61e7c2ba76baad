//! Proposes the few cycles that are worth fitting, from one transform and its inverse.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::cycle::{Shape, longest_period};
use crate::ipd::operators::stats;

const MOST_HARMONICS: usize = 16;
/// Each harmonic costs passes over the stream, and with this many samples a few settle the period.
const HARMONICS_TIMES_LENGTH: usize = 1 << 21;
const FEWEST_HARMONICS: usize = 4;
/// Past this length the spectrum ranks cycles reliably, and each fit is costly.
const LONG: usize = 1 << 13;

pub(super) struct Proposer {
    length: usize,
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

impl Proposer {
    pub(super) fn new(length: usize, planner: &mut RealFftPlanner<f64>) -> Self {
        // Twice the length keeps the autocorrelation from wrapping; more places the peaks better.
        let padded = fast_length(length * if length < LONG { 8 } else { 2 });
        let (forward, inverse) =
            (planner.plan_fft_forward(padded), planner.plan_fft_inverse(padded));
        Self { length, forward, inverse }
    }

    pub(super) fn propose(&self, values: &[f64]) -> Vec<Shape> {
        let mut signal = self.forward.make_input_vec();
        let mut spectrum = self.forward.make_output_vec();
        signal[..values.len()].copy_from_slice(values);
        self.forward.process(&mut signal, &mut spectrum).expect("buffers fit the plan");
        let power: Vec<f64> = spectrum.iter().map(|bin| bin.norm_sqr()).collect();
        let contrast = self.over_background(&power);
        spectrum.iter_mut().zip(&contrast).for_each(|(bin, &contrast)| *bin = contrast.into());
        self.inverse.process(&mut spectrum, &mut signal).expect("buffers fit the plan");

        let strongest = self.peaks(&power, 1);
        let mut combs = Vec::new();
        for period in self.peaks(&contrast, 5).into_iter().chain(strongest.iter().copied()) {
            let multiples = (1..=12).map(|multiple| period * f64::from(multiple));
            let fitting = multiples.filter(|&period| period < longest_period(self.length) * 1.1);
            combs.extend(fitting.map(|period| self.comb(&contrast, period)));
        }
        let mut shapes = self.most_promising(self.folds(&signal));
        let mut waves = self.most_promising(combs);
        if self.length < LONG {
            // With few cycles the lines crowd out the background, and contrast means little.
            for period in strongest {
                let counts = [1, self.most_harmonics(period)];
                waves.extend(counts.map(|harmonics| Shape::Waves {
                    period,
                    harmonics,
                    whole: false,
                }));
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

    /// Each bin's power over the median of its neighbourhood, so that noise of any colour is 1.
    fn over_background(&self, power: &[f64]) -> Vec<f64> {
        let floor = 1e-4 * power.iter().sum::<f64>() / power.len() as f64 + f64::MIN_POSITIVE;
        let reach = |bin: usize| (bin / 4).max((8.0 * self.bins_per_cycle()) as usize);
        let background = |bin: usize| {
            let around = &power[bin.saturating_sub(reach(bin))..power.len().min(bin + reach(bin))];
            let sample = around.iter().step_by(around.len().div_ceil(1024)).copied().collect();
            (stats::median(sample) / std::f64::consts::LN_2).max(floor)
        };
        let mut contrast = Vec::with_capacity(power.len());
        let mut from = background(0);
        while contrast.len() < power.len() {
            let start = contrast.len();
            let end = power.len().min(start + reach(start) / 2);
            let to = background(end);
            let slope = (to - from) / (end - start) as f64;
            let level = |bin: usize| from + slope * (bin - start) as f64;
            contrast.extend((start..end).map(|bin| power[bin] / level(bin)));
            from = to;
        }
        contrast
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
    fn folds(&self, autocovariance: &[f64]) -> Vec<(f64, Shape)> {
        let lags = &autocovariance[..self.length];
        // Over very many lines a slight error in the background would pass for a cycle.
        let scale = if self.length < LONG { lags[0] / self.forward.len() as f64 } else { 1.0 };
        let fold = |period: usize| {
            let echoes: f64 = lags[period..].iter().step_by(period).sum();
            let total = scale * period as f64 * (0.5 + echoes / lags[0]);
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
pub(super) fn first_echo(values: &[f64]) -> Option<f64> {
    let longest = values.len() / 4;
    let padded = fast_length(values.len() + longest + 1);
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(padded), planner.plan_fft_inverse(padded));
    let (mut signal, mut spectrum) = (values.to_vec(), forward.make_output_vec());
    signal.resize(padded, 0.0);
    forward.process(&mut signal, &mut spectrum).expect("buffers fit the plan");
    spectrum.iter_mut().for_each(|bin| *bin = bin.norm_sqr().into());
    inverse.process(&mut spectrum, &mut signal).expect("buffers fit the plan");
    let trough = signal[..longest].iter().position(|&echo| echo < 0.0)?;
    let peaks = |&lag: &usize| signal[lag] > signal[0] / 2.0 && signal[lag] >= signal[lag + 1];
    (trough..=longest).find(peaks).map(|lag| lag as f64)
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
    let mut seen: Vec<Shape> = Vec::new();
    shapes.retain(|&shape| {
        let new = !seen.iter().any(|&earlier| same(earlier, shape));
        seen.push(shape);
        new
    });
}
