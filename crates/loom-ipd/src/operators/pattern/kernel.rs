//! The innermost loops of the screen, for AVX2 with FMA and for any processor.
//!
//! The two round differently, but only in bounds, and both stay within the error that the screen
//! allows for. Exact scores are never fused or reordered, so the results are the same.

use super::windows::Measure;

/// Independent running maxima: enough to hide the latency of one.
const LANES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(super) struct Kernel {
    /// Set only where the processor has AVX2 and FMA.
    #[cfg(target_arch = "x86_64")]
    wide: bool,
}

/// What moves a run of sums one step down their diagonals.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) measure: Measure,
    pub(super) row: [f64; 2],
    pub(super) columns: [&'a [f64]; 2],
}

impl Kernel {
    #[cfg(test)]
    pub(super) const PORTABLE: Self = Self {
        #[cfg(target_arch = "x86_64")]
        wide: false,
    };

    pub(super) fn fastest() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            wide: is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
        }
    }

    /// Runs `work` compiled for this kernel. It and its callees must be inlined to take part.
    #[inline(always)]
    pub(super) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.wide {
            // SAFETY: `wide` shows that the processor has the features.
            return unsafe { wide::run(work) };
        }
        work()
    }

    /// Moves the sums of a row on to the next, where each belongs one column further. The first is
    /// left as it was. Returns the greatest of the others times their `weights`.
    #[inline(always)]
    pub(super) fn advance_to_maximum(self, step: Step, sums: &mut [f64], weights: &[f64]) -> f64 {
        #[cfg(target_arch = "x86_64")]
        if self.wide && weights.len() >= LANES {
            // SAFETY: `wide` shows that the processor has the features.
            return unsafe { wide::advance_to_maximum(step, sums, weights) };
        }
        step.advance_row(sums);
        weighted_maximum(&sums[1..], weights)
    }
}

impl Step<'_> {
    /// For sums that are kept by column.
    #[inline(always)]
    pub(super) fn advance_row(self, sums: &mut [f64]) {
        sums.copy_within(..sums.len() - 1, 1);
        self.advance(&mut sums[1..]);
    }

    /// For sums that are kept by diagonal.
    #[inline(always)]
    pub(super) fn advance(self, sums: &mut [f64]) {
        let ([a, b], [first, second]) = (self.row, self.columns);
        let terms = sums.iter_mut().zip(first.iter().zip(second));
        match self.measure {
            Measure::Cosine => terms.for_each(|(sum, (c, d))| *sum += a * c - b * d),
            Measure::Correlation => terms.for_each(|(sum, (c, d))| *sum += a * d + b * c),
            Measure::Euclidean => {
                terms.for_each(|(sum, (c, d))| *sum += (b - d) * (b - d) - (a - c) * (a - c));
            }
            Measure::EqualPlaces => {
                terms.for_each(|(sum, (&c, &d))| *sum += f64::from(a == c) - f64::from(b == d));
            }
        }
    }
}

/// Four slices of `length`, each with its second entry at the start of a cache line. A vector that
/// straddles two lines costs two loads, and loads are what limits the kernel.
pub(super) fn aligned_rows(buffer: &mut Vec<f64>, length: usize) -> [&mut [f64]; 4] {
    const LINE: usize = 8;
    let stride = length.next_multiple_of(LINE) + LINE;
    buffer.resize(4 * stride + LINE, 0.0);
    let start = buffer[1..].as_ptr().align_offset(LINE * size_of::<f64>()) % LINE;
    let mut rows = buffer[start..].chunks_exact_mut(stride);
    std::array::from_fn(|_| &mut rows.next().expect("four strides fit")[..length])
}

/// One instruction, where `f64::max` takes three to deal with NaN.
#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn weighted_maximum(sums: &[f64], weights: &[f64]) -> f64 {
    let (sums, last_sums) = sums.as_chunks::<LANES>();
    let (weights, last_weights) = weights.as_chunks::<LANES>();
    let last = last_sums.iter().zip(last_weights).map(|(sum, weight)| sum * weight);
    let maximum = last.fold(f64::NEG_INFINITY, greater);
    if sums.is_empty() {
        return maximum;
    }
    let mut lanes = [maximum; LANES];
    for (sums, weights) in sums.iter().zip(weights) {
        for lane in 0..LANES {
            lanes[lane] = greater(lanes[lane], sums[lane] * weights[lane]);
        }
    }
    // Hides the reduction, whose shape would otherwise scatter the lanes over registers.
    std::hint::black_box(lanes).into_iter().fold(maximum, greater)
}

/// Raises `by_column` to one row's affinities.
#[inline(always)]
pub(super) fn raise(by_column: &mut [f64], sums: &[f64], weights: &[f64], row_weight: f64) {
    for ((raised, sum), weight) in by_column.iter_mut().zip(sums).zip(weights) {
        // Adding 0 keeps the store unconditional; a masked store costs more than all the rest.
        *raised = greater(sum * weight * row_weight, *raised) + 0.0;
    }
}

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::{
        __m256d, _CMP_EQ_OQ, _mm256_add_pd, _mm256_and_pd, _mm256_cmp_pd, _mm256_fmadd_pd,
        _mm256_fnmadd_pd, _mm256_max_pd, _mm256_mul_pd, _mm256_set1_pd, _mm256_sub_pd,
    };
    use std::mem::transmute;

    use super::{LANES, Measure, Step, greater, weighted_maximum};

    #[target_feature(enable = "avx2,fma")]
    pub(super) fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline]
    #[target_feature(enable = "avx2,fma")]
    pub(super) fn advance_to_maximum(step: Step, sums: &mut [f64], weights: &[f64]) -> f64 {
        let [a, b] = [_mm256_set1_pd(step.row[0]), _mm256_set1_pd(step.row[1])];
        match step.measure {
            Measure::Cosine => along_row(step, sums, weights, |sum, c, d| {
                _mm256_fnmadd_pd(b, d, _mm256_fmadd_pd(a, c, sum))
            }),
            Measure::Correlation => along_row(step, sums, weights, |sum, c, d| {
                _mm256_fmadd_pd(a, d, _mm256_fmadd_pd(b, c, sum))
            }),
            Measure::Euclidean => along_row(step, sums, weights, |sum, c, d| {
                let (entering, leaving) = (_mm256_sub_pd(a, c), _mm256_sub_pd(b, d));
                _mm256_fnmadd_pd(entering, entering, _mm256_fmadd_pd(leaving, leaving, sum))
            }),
            Measure::EqualPlaces => along_row(step, sums, weights, |sum, c, d| {
                let one = _mm256_set1_pd(1.0);
                let equal = |x, y| _mm256_and_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(x, y), one);
                _mm256_add_pd(sum, _mm256_sub_pd(equal(a, c), equal(b, d)))
            }),
        }
    }

    /// `advanced` is `step` for four sums and their columns' two terms.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn along_row(
        step: Step,
        sums: &mut [f64],
        weights: &[f64],
        advanced: impl Fn(__m256d, __m256d, __m256d) -> __m256d,
    ) -> f64 {
        let whole = weights.len() / LANES * LANES;
        let [(first, last_first), (second, last_second)] =
            [step.columns[0].split_at(whole), step.columns[1].split_at(whole)];
        let (weights, last_weights) = weights.split_at(whole);
        // From right to left, so that each sum is read before its place is written.
        let mut last = f64::NEG_INFINITY;
        if !last_weights.is_empty() {
            Step { columns: [last_first, last_second], ..step }.advance_row(&mut sums[whole..]);
            last = weighted_maximum(&sums[whole + 1..], last_weights);
        }
        let mut maxima = [_mm256_set1_pd(last); LANES / 4];
        let sums = &mut sums[..whole + 1];
        for start in (0..whole / LANES).rev().map(|run| run * LANES) {
            let run = start..start + LANES;
            let (c, d, weights) = (&first[run.clone()], &second[run.clone()], &weights[run]);
            let sums = &mut sums[start..][..LANES + 1];
            for (quarter, maximum) in maxima.iter_mut().enumerate().rev() {
                let sum = advanced(load(sums, quarter), load(c, quarter), load(d, quarter));
                sums[1..].as_chunks_mut().0[quarter] = unpack(sum);
                *maximum = _mm256_max_pd(*maximum, _mm256_mul_pd(sum, load(weights, quarter)));
            }
        }
        let [a, b, c, d] = maxima;
        let [a, b, c, d] = unpack(_mm256_max_pd(_mm256_max_pd(a, b), _mm256_max_pd(c, d)));
        greater(greater(a, b), greater(c, d))
    }

    #[inline(always)]
    fn load(values: &[f64], quarter: usize) -> __m256d {
        // SAFETY: both types are four `f64`, and any bits are valid in either.
        unsafe { transmute::<[f64; 4], __m256d>(values.as_chunks().0[quarter]) }
    }

    #[inline(always)]
    fn unpack(vector: __m256d) -> [f64; 4] {
        // SAFETY: as in `load`.
        unsafe { transmute::<__m256d, [f64; 4]>(vector) }
    }
}
