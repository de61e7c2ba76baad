//! Fits a cycle of a proposed shape by least squares.

use std::f64::consts::TAU;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use super::view::{View, remove_trend};
use crate::operators::stats::square;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A free value for each phase of a whole period.
    Fold { period: usize },
    /// The first harmonics of a period, which the fit adjusts unless it is held `whole`.
    Waves { period: f64, harmonics: usize, whole: bool },
}

pub(super) struct Cycle {
    pub(super) period: f64,
    /// Of each harmonic, from the first.
    pub(super) powers: Vec<f64>,
    pub(super) residual: Vec<f64>,
}

impl Shape {
    pub(super) fn parameters(self) -> f64 {
        match self {
            Self::Fold { period } => (period - 1) as f64,
            Self::Waves { harmonics, .. } => 2.0 * harmonics as f64,
        }
    }

    /// How many shapes this one was picked from. Every frequency is as likely as any other, and
    /// a whole period `p` stands for a band of width `1 / p²`.
    pub(super) fn rivals(self, samples: f64) -> f64 {
        let whole = |period: f64| square(period).min(4.0 * samples);
        match self {
            Self::Fold { period } => whole(period as f64),
            Self::Waves { period, harmonics, whole: true } => {
                whole(period) * (1 + harmonics) as f64
            }
            Self::Waves { harmonics, .. } => 8.0 * samples * square(harmonics as f64),
        }
    }

    /// `None` if the period leaves the range that the view can show.
    pub(super) fn fit(self, view: &View) -> Option<Cycle> {
        let cycle = match self {
            Self::Fold { period } => fold(view, period),
            Self::Waves { period, harmonics, whole } => waves(view, period, harmonics, whole),
        };
        (2.0..=longest_period(view.values.len())).contains(&cycle.period).then_some(cycle)
    }
}

/// Two cycles must fit in the stream, which is one sample longer than its views.
pub(super) fn longest_period(length: usize) -> f64 {
    (length + 1) as f64 / 2.0
}

pub(super) fn harmonic_powers(one_cycle: &[f64]) -> Vec<f64> {
    let transform = RealFftPlanner::new().plan_fft_forward(one_cycle.len());
    let mut spectrum = transform.make_output_vec();
    transform.process(&mut one_cycle.to_vec(), &mut spectrum).expect("buffers fit the plan");
    // Every harmonic but the one at half the sampling rate has a twin at the negative frequency.
    let twins = |harmonic: usize| if 2 * harmonic == one_cycle.len() { 1.0 } else { 2.0 };
    (1..spectrum.len()).map(|harmonic| spectrum[harmonic].norm_sqr() * twins(harmonic)).collect()
}

fn fold(view: &View, period: usize) -> Cycle {
    let length = view.values.len();
    let counts: Vec<f64> =
        (0..period).map(|phase| (length - phase).div_ceil(period) as f64).collect();
    let mut means = vec![0.0; period];
    for lap in view.values.chunks(period) {
        means.iter_mut().zip(lap).for_each(|(sum, value)| *sum += value);
    }
    means.iter_mut().zip(&counts).for_each(|(sum, count)| *sum /= count);

    // A lopsided cycle tilts the trend that was taken out, so the slope is fitted again from one
    // lap to the next.
    let laps_from_middle = |lap: usize, phase: usize| lap as f64 - (counts[phase] - 1.0) / 2.0;
    let mut slope = 0.0;
    if !view.differenced {
        for (lap, values) in view.values.chunks(period).enumerate() {
            let moment = |(phase, value)| value * laps_from_middle(lap, phase);
            slope += values.iter().enumerate().map(moment).sum::<f64>();
        }
        slope /= counts.iter().map(|count| count * (square(*count) - 1.0) / 12.0).sum::<f64>();
    }
    let mut residual = view.values.clone();
    for (lap, values) in residual.chunks_mut(period).enumerate() {
        for (phase, value) in values.iter_mut().enumerate() {
            *value -= means[phase] + slope * laps_from_middle(lap, phase);
        }
    }
    for (phase, mean) in means.iter_mut().enumerate() {
        *mean += slope * (laps_from_middle(0, phase) - phase as f64 / period as f64);
    }
    Cycle { period: period as f64, powers: harmonic_powers(&means), residual }
}

/// `e^(i·rate·t)` at each time, with `t` counted from the middle of the stream.
fn phasors(rate: f64, length: usize) -> impl Iterator<Item = Complex64> {
    // Each comes from the one four before it, so that no product waits for the last.
    let step = Complex64::cis(4.0 * rate);
    let mut next =
        [0.0, 1.0, 2.0, 3.0].map(|time| Complex64::cis(rate * (time - (length - 1) as f64 / 2.0)));
    (0..length).map(move |_| {
        let [phasor, second, third, fourth] = next;
        next = [second, third, fourth, phasor * step];
        phasor
    })
}

/// Fits the trend, each harmonic and the frequency in turn to what the others leave. They are
/// close to orthogonal once there are many cycles, so few rounds are needed then.
fn waves(view: &View, period: f64, harmonics: usize, whole: bool) -> Cycle {
    let length = view.values.len();
    let rounds = match (length as f64 / period < 8.0, whole) {
        (true, _) if length < 1 << 14 => 8,
        (_, false) => 3,
        (_, true) => 1,
    };
    let mut rate = TAU / period;
    let mut amplitudes = vec![Complex64::default(); harmonics];
    let mut residual = view.values.clone();
    for round in 0..rounds {
        if round > 0 && !whole {
            rate += rate_correction(&residual, rate, &amplitudes);
            let samples = residual.iter_mut().zip(&view.values).zip(phasors(rate, length));
            for ((residual, value), phasor) in samples {
                *residual = value - series(amplitudes.iter().copied(), phasor).re;
            }
        }
        remove_trend(&mut residual, !view.differenced);
        for (index, amplitude) in amplitudes.iter_mut().enumerate() {
            *amplitude += remove_wave(&mut residual, rate * (index + 1) as f64);
        }
    }
    let powers = amplitudes.iter().map(Complex64::norm_sqr).collect();
    Cycle { period: if whole { period } else { TAU / rate }, powers, residual }
}

/// `Σ terms[k - 1] · phasor^k`, by Horner's rule.
fn series(terms: impl DoubleEndedIterator<Item = Complex64>, phasor: Complex64) -> Complex64 {
    terms.rfold(Complex64::default(), |sum, term| (sum + term) * phasor)
}

/// Takes out the best wave `Re(amplitude · phasor)` and returns its amplitude. About the middle
/// of the stream, cosine and sine are exactly orthogonal.
fn remove_wave(residual: &mut [f64], rate: f64) -> Complex64 {
    let length = residual.len();
    let (mut projection, mut cosines) = (Complex64::default(), 0.0);
    for (value, phasor) in residual.iter().zip(phasors(rate, length)) {
        projection += phasor * value;
        cosines += square(phasor.re);
    }
    // Near half the sampling rate one of the two vanishes, and must not be divided by.
    let [cosines, sines] = [cosines, length as f64 - cosines].map(|energy| energy.max(1.0));
    let amplitude = Complex64::new(projection.re / cosines, -projection.im / sines);
    for (value, phasor) in residual.iter_mut().zip(phasors(rate, length)) {
        *value -= (amplitude * phasor).re;
    }
    amplitude
}

/// One Gauss-Newton step for the frequency, kept within the peak that it starts on.
fn rate_correction(residual: &[f64], rate: f64, amplitudes: &[Complex64]) -> f64 {
    let length = residual.len();
    let (mut along, mut energy) = (0.0, f64::MIN_POSITIVE);
    for (time, (value, phasor)) in residual.iter().zip(phasors(rate, length)).enumerate() {
        let turning = amplitudes.iter().enumerate().map(|(index, wave)| wave * (index + 1) as f64);
        let gradient = -series(turning, phasor).im * (time as f64 - (length - 1) as f64 / 2.0);
        along += value * gradient;
        energy += square(gradient);
    }
    (along / energy).clamp(-1.5 / length as f64, 1.5 / length as f64)
}
