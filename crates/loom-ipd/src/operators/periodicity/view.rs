//! A stream as cycles are fitted to it.

use crate::operators::stats::{self, square};

/// The stream without its trend. Cycles in stationary noise are fitted best to the levels, and
/// cycles on a wandering baseline to the steps between them.
pub(super) struct View {
    pub(super) values: Vec<f64>,
    pub(super) differenced: bool,
    pub(super) variance: f64,
}

impl View {
    /// Without the first sample, so that both views predict the same ones.
    pub(super) fn levels(values: &[f64]) -> Self {
        Self::new(values[1..].to_vec(), false)
    }

    pub(super) fn steps(values: &[f64]) -> Self {
        Self::new(values.windows(2).map(|pair| pair[1] - pair[0]).collect(), true)
    }

    fn new(mut values: Vec<f64>, differenced: bool) -> Self {
        remove_trend(&mut values, !differenced);
        let variance = stats::mean_and_variance(&values).1;
        Self { values, differenced, variance }
    }

    /// The autocorrelation one period apart.
    pub(super) fn autocorrelation(&self, period: f64) -> f64 {
        let later = &self.values[period.round() as usize..];
        let products: f64 = self.values.iter().zip(later).map(|(a, b)| a * b).sum();
        products / (later.len() as f64 * self.variance)
    }

    /// The variance of the steps of the stream that `values` stands for.
    pub(super) fn roughness(&self, values: &[f64]) -> f64 {
        let energy: f64 = if self.differenced {
            values.iter().copied().map(square).sum()
        } else {
            values.windows(2).map(|pair| square(pair[1] - pair[0])).sum()
        };
        energy / values.len() as f64
    }
}

/// Takes out the mean and, if `sloped`, the least-squares line.
pub(super) fn remove_trend(values: &mut [f64], sloped: bool) {
    let length = values.len() as f64;
    let offset = |time: usize| time as f64 - (length - 1.0) / 2.0;
    let (mut sum, mut moment) = (0.0, 0.0);
    for (time, value) in values.iter().enumerate() {
        sum += value;
        moment += value * offset(time);
    }
    let mean = sum / length;
    let slope = if sloped { 12.0 * moment / (length * (square(length) - 1.0)) } else { 0.0 };
    values.iter_mut().enumerate().for_each(|(time, value)| *value -= mean + slope * offset(time));
}
