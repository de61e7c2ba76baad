//! Seeded streams for the operators' tests.

use std::f64::consts::TAU;

use super::stream::Stream;

/// Gaussian white noise of variance 1.
pub(super) fn noise(seed: u64, length: usize) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut draw = || (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
    (0..length).map(|_| draw()).collect()
}

pub(super) fn walk(seed: u64, length: usize) -> Vec<f64> {
    let mut values = noise(seed, length);
    (1..length).for_each(|at| values[at] += values[at - 1]);
    values
}

/// `shape(time, noise)` at each time.
pub(super) fn shaped(seed: u64, length: usize, shape: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    noise(seed, length).iter().enumerate().map(|(time, &noise)| shape(time as f64, noise)).collect()
}

pub(super) fn sine(time: f64, period: f64) -> f64 {
    (TAU * time / period).sin()
}

/// One symbol a lower-case letter; anything else is a gap.
pub(super) fn letters(text: &str) -> Stream {
    let code = |byte: u8| byte.is_ascii_lowercase().then(|| u32::from(byte - b'a'));
    let symbols = ('a'..='z').map(String::from).collect();
    Stream::Symbolic { codes: text.bytes().map(code).collect(), symbols }
}

pub(super) fn random_text(seed: u64, length: usize, alphabet: u8) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| char::from(b'a' + rng.u8(..alphabet))).collect()
}
