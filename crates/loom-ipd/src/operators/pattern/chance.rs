//! How many pairs of windows would match by chance, were the samples independent.

use super::windows::{Measure, Series, Windows};
use crate::operators::stats::{self, ln_beta_cdf, square};

/// `Beta(a, b)` scaled by `b / a` is a chi-squared ratio to within 1e-6 at this `b / a`.
const CHI_SQUARED_LIMIT: f64 = 1e6;

/// What the estimate needs to know of the stream's values.
pub(super) struct Chance {
    mean: f64,
    variance: f64,
    coincidence: f64,
}

impl Chance {
    pub(super) fn new(series: &Series) -> Self {
        let (mean, variance) = stats::mean_and_variance(&series.values);
        Self { mean, variance, coincidence: stats::coincidence(stats::present(&series.values)) }
    }

    /// The expected number of non-overlapping pairs at least this similar.
    pub(super) fn expected_pairs(&self, windows: &Windows, similarity: f64) -> f64 {
        let (mut earlier, mut pairs) = (0.0, 0.0);
        for (&first, &second) in windows.usable.iter().zip(&windows.usable[windows.size..]) {
            earlier += f64::from(first);
            pairs += earlier * f64::from(second);
        }
        // Values that come from a few levels repeat exactly more often than any density allows.
        let identical = self.coincidence.powf(windows.size as f64);
        pairs * self.of_one_pair(windows, similarity).max(identical)
    }

    fn of_one_pair(&self, windows: &Windows, similarity: f64) -> f64 {
        let size = windows.size as f64;
        let shortfall = (1.0 - similarity) / 2.0;
        match windows.series.measure {
            // Two rising or falling pairs correlate perfectly, one way or the other.
            Measure::Correlation if windows.size == 2 => 0.5,
            Measure::Correlation => beta_with_mean(shortfall, (size - 2.0) / 2.0, 0.5),
            // Exact about a mean of zero. A mean away from zero turns all windows one way.
            Measure::Cosine => {
                let usual = self.variance / (self.variance + square(self.mean)) / 2.0;
                beta_with_mean(shortfall, (size - 1.0) / 2.0, usual)
            }
            Measure::Euclidean if similarity <= 0.0 => 1.0,
            Measure::Euclidean => {
                let ratio = -windows.affinity(similarity) / (2.0 * size * self.variance);
                beta_with_mean(ratio / CHI_SQUARED_LIMIT, size / 2.0, 1.0 / CHI_SQUARED_LIMIT)
            }
            Measure::EqualPlaces => match (similarity * size).round() {
                0.0 => 1.0,
                equal => ln_beta_cdf(self.coincidence, equal, size - equal + 1.0).exp(),
            },
        }
    }
}

/// `P(X ≤ x)` for the beta distribution with this first shape and this mean.
fn beta_with_mean(x: f64, shape: f64, mean: f64) -> f64 {
    let mean = mean.max(f64::MIN_POSITIVE);
    let stretch = (1.0 / (mean * CHI_SQUARED_LIMIT)).max(1.0);
    ln_beta_cdf(x * stretch, shape, shape * (1.0 / (mean * stretch) - 1.0)).exp()
}
