//! The windows of one size, and the similarity of two of them computed from their samples.

use std::ops::Range;

use super::settings::Metric;
use crate::operators::stats::{self, square};
use crate::operators::stream::Prepared;

/// Under this norm the squares of a window's samples underflow, so it counts as flat.
const LEAST_NORM: f64 = 1e-140;
/// This many sums stay in registers while they grow.
const RUN: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Cosine,
    Correlation,
    Euclidean,
    EqualPlaces,
}

/// The stream as the search reads it.
pub(super) struct Series {
    pub(super) measure: Measure,
    /// Normalized values over `unit`, or symbol codes; NaN at a gap.
    pub(super) values: Vec<f64>,
    pub(super) unit: f64,
}

impl Series {
    pub(super) fn new(stream: &Prepared, metric: Metric) -> Self {
        match stream {
            Prepared::Numeric(numbers) => {
                let measure = match metric {
                    Metric::Cosine => Measure::Cosine,
                    Metric::Correlation => Measure::Correlation,
                    Metric::Euclidean => Measure::Euclidean,
                };
                let unit = stats::binary_unit(&numbers.normalized);
                let values = numbers.normalized.iter().map(|value| value / unit).collect();
                Self { measure, values, unit }
            }
            Prepared::Symbolic(symbols) => {
                let values = symbols.codes.iter().map(|code| code.map_or(f64::NAN, f64::from));
                Self { measure: Measure::EqualPlaces, values: values.collect(), unit: 1.0 }
            }
        }
    }
}

/// Each vector has one entry a window.
///
/// A pair of windows has a *sum* over its places: of products for cosine and correlation, of
/// negated squared differences for Euclidean, of equal places for symbols. The sum times both
/// weights is the pair's *affinity*, which rises with its similarity.
pub(super) struct Windows<'a> {
    pub(super) series: &'a Series,
    pub(super) size: usize,
    /// Neither flat nor holding a gap.
    pub(super) usable: Vec<bool>,
    /// The magnitude of the terms that the window brings to a sum.
    pub(super) norm: Vec<f64>,
    pub(super) weight: Vec<f64>,
    /// The mean less the first sample. Kept apart from that sample, it survives a large offset.
    pub(super) lift: Vec<f64>,
}

impl<'a> Windows<'a> {
    pub(super) fn new(series: &'a Series, size: usize) -> Self {
        let (mut usable, mut norms, mut weight, mut lifts) = (vec![], vec![], vec![], vec![]);
        for window in series.values.windows(size) {
            let rises = || window.iter().map(|value| value - window[0]);
            let lift = rises().sum::<f64>() / size as f64;
            let spread = rises().map(|rise| square(rise - lift)).sum::<f64>().sqrt();
            let norm = match series.measure {
                Measure::Cosine => window.iter().copied().map(square).sum::<f64>().sqrt(),
                Measure::Correlation | Measure::Euclidean => spread,
                Measure::EqualPlaces => 1.0,
            };
            // A gap makes the spread NaN, which fails this test too.
            usable.push(spread > LEAST_NORM);
            weight.push(match series.measure {
                Measure::Cosine | Measure::Correlation => 1.0 / norm,
                Measure::Euclidean | Measure::EqualPlaces => 1.0,
            });
            norms.push(norm);
            lifts.push(lift);
        }
        Self { series, size, usable, norm: norms, weight, lift: lifts }
    }

    /// The mean of window `other` less that of `window`, on the normalized stream.
    #[inline(always)]
    pub(super) fn drift(&self, window: usize, other: usize) -> f64 {
        let Series { measure, values, unit } = self.series;
        if *measure == Measure::EqualPlaces {
            return 0.0;
        }
        (values[other] - values[window] + (self.lift[other] - self.lift[window])) * unit
    }

    /// The sums of `window` with each of `others`, from the samples. The inner loops run across
    /// `others`, so they vectorize without changing the order of any one sum.
    #[inline(always)]
    pub(super) fn sums(&self, window: usize, others: Range<usize>, sums: &mut [f64]) {
        let (runs, rest) = sums.as_chunks_mut::<RUN>();
        for (run, start) in runs.iter_mut().zip(others.clone().step_by(RUN)) {
            let mut sums = [0.0; RUN];
            self.add_terms(window, start..start + RUN, &mut sums);
            *run = sums;
        }
        rest.fill(0.0);
        self.add_terms(window, others.end - rest.len()..others.end, rest);
    }

    #[inline(always)]
    fn add_terms(&self, window: usize, others: Range<usize>, sums: &mut [f64]) {
        let values = &self.series.values;
        for (place, &own) in values[window..window + self.size].iter().enumerate() {
            let pairs = sums.iter_mut().zip(&values[others.start + place..others.end + place]);
            match self.series.measure {
                Measure::Cosine => pairs.for_each(|(sum, other)| *sum += own * other),
                Measure::Euclidean => pairs.for_each(|(sum, other)| *sum -= square(own - other)),
                Measure::EqualPlaces => {
                    pairs.for_each(|(sum, &other)| *sum += f64::from(own == other));
                }
                Measure::Correlation => {
                    // One side sums to zero, so the other may be measured from any level.
                    let centred = own - values[window] - self.lift[window];
                    for ((sum, other), first) in pairs.zip(&values[others.clone()]) {
                        *sum += centred * (other - first);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn similarity(&self, affinity: f64) -> f64 {
        let (size, unit) = (self.size as f64, self.series.unit);
        match self.series.measure {
            Measure::Cosine | Measure::Correlation => affinity.clamp(-1.0, 1.0),
            Measure::Euclidean => (1.0 + affinity * unit * unit / (2.0 * size)).clamp(0.0, 1.0),
            Measure::EqualPlaces => affinity / size,
        }
    }

    /// The least affinity that reaches `similarity`.
    pub(super) fn affinity(&self, similarity: f64) -> f64 {
        let (size, unit) = (self.size as f64, self.series.unit);
        match self.series.measure {
            Measure::Cosine | Measure::Correlation => similarity,
            Measure::Euclidean if similarity <= 0.0 => f64::NEG_INFINITY,
            Measure::Euclidean => (similarity - 1.0) * 2.0 * size / unit / unit,
            Measure::EqualPlaces => similarity * size,
        }
    }
}
