//! How well a series is predicted from its own recent past.

use std::array;

/// Moving-average coefficients to try. They describe a slow drift seen through white noise, which
/// a short autoregression would leave in as false long cycles.
const MEMORIES: [f64; 4] = [0.0, 0.5, 0.8, 0.95];

/// The prediction error of the best ARMA model up to order (2, 1), with each coefficient charged
/// for as in the Bayesian information criterion. Higher orders would predict short cycles
/// themselves, and so hide them.
pub(super) fn innovation_variance(values: &[f64], floor: f64) -> f64 {
    let mut past = [[0.0; MEMORIES.len()]; 2];
    let mut sums = [[0.0; MEMORIES.len()]; 6];
    for (time, value) in values.iter().enumerate() {
        let [one, two] = past;
        let now: [f64; MEMORIES.len()] = array::from_fn(|lane| value + MEMORIES[lane] * one[lane]);
        if time >= 2 {
            let pairs = [(now, now), (now, one), (now, two), (one, one), (one, two), (two, two)];
            for (sum, (a, b)) in sums.iter_mut().zip(pairs) {
                *sum = array::from_fn(|lane| sum[lane] + a[lane] * b[lane]);
            }
        }
        past = [now, one];
    }
    let count = (values.len() - 2) as f64;
    let charge = (count.ln() / count).exp();
    let mut best = f64::INFINITY;
    for lane in 0..MEMORIES.len() {
        let [now_now, now_one, now_two, one_one, one_two, two_two] = sums.map(|sum| sum[lane]);
        let ridge = floor * count;
        let first = now_now - now_one * now_one / (one_one + ridge);
        let new_covariance = now_two - now_one * one_two / (one_one + ridge);
        let new_variance = (two_two - one_two * one_two / (one_one + ridge)).max(0.0);
        let second = first - new_covariance * new_covariance / (new_variance + ridge);
        for (order, error) in (0..).zip([now_now, first, second]) {
            best = best.min((error / count).max(floor) * charge.powi(order + i32::from(lane > 0)));
        }
    }
    best
}
