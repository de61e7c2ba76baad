//! The small statistics that more than one operator needs. All of them skip gaps.

/// A kurtosis over this shows heavy tails. That of Gaussian noise is 3.
pub(super) const HEAVY_TAILS: f64 = 3.5;

/// The least and the greatest of nothing.
pub(super) const NO_RANGE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

pub(super) fn widened([low, high]: [f64; 2], value: f64) -> [f64; 2] {
    [low.min(value), high.max(value)]
}

pub(super) fn square(value: f64) -> f64 {
    value * value
}

pub(super) fn present(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().copied().filter(|value| value.is_finite())
}

/// The upper median, or 0 of nothing.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

pub(super) fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let count = present(values).count().max(1) as f64;
    let mean = present(values).sum::<f64>() / count;
    (mean, present(values).map(|value| square(value - mean)).sum::<f64>() / count)
}

/// The power of two at or just under the greatest magnitude.
pub(super) fn binary_unit(values: &[f64]) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let greatest = present(values).map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    f64::from_bits(greatest.to_bits() & EXPONENT_BITS)
}

/// The chance that two different samples have exactly the same value.
pub(super) fn coincidence(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
    let equal: f64 = sorted.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum();
    equal / pairs(sorted.len()).max(1.0)
}

/// Rounds a score for reporting. Adding 0 turns -0 into 0.
pub(super) fn round_decimals(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}

/// Rounds a quantity of any magnitude for reporting, and keeps it finite.
pub(super) fn round_digits(value: f64, digits: usize) -> f64 {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    rounded.clamp(f64::MIN, f64::MAX) + 0.0
}

/// `ln P(X ≤ x)` for `X ~ Beta(a, b)`. The F, binomial and correlation tails all reduce to it,
/// and as a logarithm it still ranks results whose chance is far below the least `f64`.
pub(super) fn ln_beta_cdf(x: f64, a: f64, b: f64) -> f64 {
    if x <= 0.0 {
        return f64::NEG_INFINITY;
    }
    if x >= 1.0 {
        return 0.0;
    }
    let front = ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b) + a * x.ln() + b * (-x).ln_1p();
    if x < (a + 1.0) / (a + b + 2.0) {
        front + (beta_fraction(x, a, b) / a).ln()
    } else {
        (-(front.exp() * beta_fraction(1.0 - x, b, a) / b).min(1.0)).ln_1p()
    }
}

/// The continued fraction of the incomplete beta function, by Lentz's method.
fn beta_fraction(x: f64, a: f64, b: f64) -> f64 {
    let nonzero = |value: f64| if value.abs() < 1e-300 { 1e-300 } else { value };
    let mut upper = 1.0;
    let mut lower = 1.0 / nonzero(1.0 - (a + b) * x / (a + 1.0));
    let mut fraction = lower;
    for step in 1..2000 {
        let (k, base) = (f64::from(step), a + 2.0 * f64::from(step));
        let even = k * (b - k) * x / ((base - 1.0) * base);
        let odd = -(a + k) * (a + b + k) * x / (base * (base + 1.0));
        for term in [even, odd] {
            lower = 1.0 / nonzero(1.0 + term * lower);
            upper = nonzero(1.0 + term / upper);
            fraction *= upper * lower;
        }
        if (upper * lower - 1.0).abs() < 1e-12 {
            break;
        }
    }
    fraction
}

/// Stirling's series, after stepping up to where it is accurate.
fn ln_gamma(mut x: f64) -> f64 {
    let mut steps = 1.0;
    while x < 10.0 {
        steps *= x;
        x += 1.0;
    }
    let series = (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / (1260.0 * x * x)) / (x * x)) / x;
    (x - 0.5) * x.ln() - x + 0.5 * std::f64::consts::TAU.ln() + series - f64::ln(steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_beta_distribution_matches_its_closed_forms() {
        for x in [0.01, 0.3, 0.5, 0.9] {
            assert!((ln_beta_cdf(x, 2.0, 2.0).exp() - x * x * (3.0 - 2.0 * x)).abs() < 1e-9);
            let arcsine = f64::sqrt(x).asin() / std::f64::consts::FRAC_PI_2;
            assert!((ln_beta_cdf(x, 0.5, 0.5).exp() - arcsine).abs() < 1e-9);
            assert!((ln_beta_cdf(x, 5000.0, 1.0) - 5000.0 * x.ln()).abs() < 1e-6);
        }
    }

    #[test]
    fn rounding_stays_finite() {
        assert_eq!(round_digits(0.001_234_56, 3), 0.001_23);
        assert_eq!(round_digits(f64::MAX, 3), f64::MAX);
        assert_eq!(round_digits(f64::NEG_INFINITY, 3), f64::MIN);
    }
}
