//! A stream as it was read, and the form of it that the operators share.

use super::stats;
use crate::named_enum::named_enum;

/// The window sizes of `pattern` and `local_symmetry` where none are configured.
pub(super) const DEFAULT_WINDOW_SIZES: [usize; 3] = [8, 16, 32];

#[derive(Debug, Clone, PartialEq)]
pub enum Stream {
    /// A value that is not finite is a gap.
    Numeric(Vec<f64>),
    /// Each code is an index into `symbols`; `None` is a gap.
    Symbolic { codes: Vec<Option<u32>>, symbols: Vec<String> },
}

impl Stream {
    /// Gaps included.
    pub(crate) fn length(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Symbolic { codes, .. } => codes.len(),
        }
    }

    /// The positions that the operators pass over.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.length()).filter(move |&at| match self {
            Self::Numeric(values) => !values[at].is_finite(),
            Self::Symbolic { codes, .. } => codes[at].is_none(),
        })
    }

    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numeric(values) = self { Some(values) } else { None }
    }
}

named_enum! {
    #[derive(Default)]
    pub(crate) enum Normalization {
        None = "none",
        #[default]
        Zscore = "zscore",
        Minmax = "minmax",
    }
}

/// A stream that is ready for the operators.
#[derive(Debug)]
pub(crate) enum Prepared<'a> {
    Numeric(Numbers<'a>),
    Symbolic(Symbols<'a>),
}

#[derive(Debug)]
pub(crate) struct Numbers<'a> {
    pub(super) raw: &'a [f64],
    /// Normalized as configured; NaN at a gap.
    pub(super) normalized: Vec<f64>,
    /// `(raw - centre) / unit`, within ±4; NaN at a gap. Operators that are blind to offset and
    /// scale read this, so that no square overflows or vanishes whatever the normalization.
    pub(super) centred: Vec<f64>,
    /// The median.
    pub(super) centre: f64,
    /// A power of two, so that dividing by it rounds nothing.
    pub(super) unit: f64,
}

#[derive(Debug)]
pub(crate) struct Symbols<'a> {
    pub(crate) codes: &'a [Option<u32>],
    pub(crate) names: &'a [String],
}

impl Symbols<'_> {
    /// How often each symbol occurs.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &code in self.codes.iter().flatten() {
            counts[code as usize] += 1;
        }
        counts
    }

    /// The chance that two samples drawn at random are the same symbol.
    pub(super) fn coincidence(&self) -> f64 {
        let counts = self.counts();
        let total = counts.iter().sum::<usize>().max(1) as f64;
        counts.iter().map(|&count| stats::square(count as f64 / total)).sum()
    }
}

/// Prepares a stream. Symbols have no scale, so `normalization` leaves them as they are.
pub(crate) fn normalize(stream: &Stream, normalization: Normalization) -> Prepared<'_> {
    match stream {
        Stream::Numeric(raw) => Prepared::Numeric(prepare_numbers(raw, normalization)),
        Stream::Symbolic { codes, symbols: names } => Prepared::Symbolic(Symbols { codes, names }),
    }
}

fn prepare_numbers(raw: &[f64], normalization: Normalization) -> Numbers<'_> {
    let with_gaps = || raw.iter().map(|&value| if value.is_finite() { value } else { f64::NAN });
    let centre = stats::median(stats::present(raw).collect());
    let unit = stats::binary_unit(raw);
    let centred: Vec<f64> = with_gaps().map(|value| value / unit - centre / unit).collect();
    let rescaled = |origin: f64, width: f64| {
        let width = if width > 0.0 { width } else { 1.0 };
        centred.iter().map(|value| (value - origin) / width).collect()
    };
    let normalized = match normalization {
        Normalization::None => with_gaps().collect(),
        Normalization::Zscore => {
            let (mean, variance) = stats::mean_and_variance(&centred);
            rescaled(mean, variance.sqrt())
        }
        Normalization::Minmax => {
            let [least, greatest] = stats::present(&centred).fold([0.0; 2], stats::widened);
            rescaled(least, greatest - least)
        }
    };
    Numbers { raw, normalized, centred, centre, unit }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalized(raw: &[f64], normalization: Normalization) -> Vec<f64> {
        prepare_numbers(raw, normalization).normalized
    }

    #[test]
    fn zscore_holds_at_any_magnitude() {
        for scale in [1.0, 1.7e308, 1e-300, 5e-324] {
            assert_eq!(normalized(&[-scale, scale], Normalization::Zscore), [-1.0, 1.0]);
        }
    }

    #[test]
    fn minmax_keeps_gaps_in_place() {
        let values = normalized(&[2.0, f64::INFINITY, 6.0, 3.0], Normalization::Minmax);
        assert!(values[1].is_nan());
        assert_eq!([values[0], values[2], values[3]], [0.0, 1.0, 0.25]);
    }

    #[test]
    fn a_constant_stream_becomes_zero() {
        assert_eq!(normalized(&[0.1; 3], Normalization::Zscore), [0.0; 3]);
        assert_eq!(normalized(&[0.1; 3], Normalization::Minmax), [0.0; 3]);
    }
}
