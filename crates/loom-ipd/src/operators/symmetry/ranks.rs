//! The chance of a symmetric window in independent noise of any distribution.
//!
//! Under heavy tails two outliers in opposite places hold most of a window's energy, and so pass
//! for symmetry. Here each pair counts alike instead, by the share of the stream's samples that
//! would have completed it as well. In independent noise that share is uniform.

use crate::operators::findings::SymmetryKind;
use crate::operators::stats::{self, ln_beta_cdf, square};

/// Dependence is looked for up to this lag.
const LAGS: usize = 16;
/// An autocorrelation under this is too weak to make symmetry.
const WEAK: f64 = 0.15;

pub(super) struct Ranks {
    sorted: Vec<f64>,
}

impl Ranks {
    /// `None` unless the stream looks like independent noise with heavy tails.
    pub(super) fn of_heavy_tailed_noise(values: &[f64]) -> Option<Self> {
        let (mean, variance) = stats::mean_and_variance(values);
        let count = stats::present(values).count() as f64;
        let fourth_power = |value: f64| square(square(value - mean) / variance);
        let kurtosis = stats::present(values).map(fourth_power).sum::<f64>() / count;
        let is_weak = |lag: usize| {
            let products = values.iter().zip(&values[lag..]).map(|(a, b)| (a - mean) * (b - mean));
            let echo = products.filter(|product| product.is_finite()).sum::<f64>();
            (echo / (count * variance)).abs() < WEAK + 3.0 / count.sqrt()
        };
        (kurtosis > stats::HEAVY_TAILS && (1..values.len().min(LAGS + 1)).all(is_weak)).then(|| {
            let mut sorted: Vec<f64> = stats::present(values).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            Self { sorted }
        })
    }

    /// Combines the pairs' shares by Fisher's method.
    pub(super) fn ln_chance(&self, window: &[f64], kind: SymmetryKind) -> f64 {
        let half = window.len() / 2;
        let pairs = || window.iter().zip(window.iter().rev()).take(half);
        let twice_centre = pairs().map(|(left, right)| left + right).sum::<f64>() / half as f64;
        let ln_share = |(&left, &right): (&f64, &f64)| {
            let ideal = if kind == SymmetryKind::Mirror { left } else { twice_centre - left };
            let miss = (right - ideal).abs();
            let from = self.sorted.partition_point(|&value| ideal - value > miss);
            let to = self.sorted.partition_point(|&value| value - ideal <= miss);
            // A sample cannot be its own partner, and the partner stands mid-way in its rank.
            let rivals = (to - from) as f64 - f64::from((left - ideal).abs() <= miss) - 0.5;
            (rivals / (self.sorted.len() - 1) as f64).ln()
        };
        // Fitting the centre of a point region uses up one pair.
        let free_pairs = half - usize::from(kind == SymmetryKind::Point);
        ln_gamma_tail(-pairs().map(ln_share).sum::<f64>(), free_pairs as f64)
    }
}

/// `ln P(X ≥ x)` for `X ~ Gamma(shape)`, as the limit of a beta distribution.
fn ln_gamma_tail(x: f64, shape: f64) -> f64 {
    const LARGE: f64 = 1e6;
    ln_beta_cdf((-x / LARGE).exp(), LARGE, shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gamma_tail_matches_its_closed_form() {
        for x in [0.5, 3.0, 40.0] {
            assert!((ln_gamma_tail(x, 3.0) - ((1.0 + x + x * x / 2.0).ln() - x)).abs() < 1e-3);
        }
    }
}
