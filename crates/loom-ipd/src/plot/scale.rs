//! From positions and values to pixels, and the round numbers along each axis.

use std::ops::Range;

/// The width of the stream, in pixels.
pub(super) const COLUMNS: usize = 800;

/// The horizontal axis. Each sample has an equal cell and stands in the middle of it.
#[derive(Clone, Copy)]
pub(super) struct Positions {
    pub(super) left: f64,
    pub(super) length: usize,
}

impl Positions {
    pub(super) fn right(self) -> f64 {
        self.left + COLUMNS as f64
    }

    /// The width of one sample.
    pub(super) fn pitch(self) -> f64 {
        COLUMNS as f64 / self.length.max(1) as f64
    }

    /// Where the cell of this sample begins.
    pub(super) fn edge(self, index: usize) -> f64 {
        self.left + index as f64 * self.pitch()
    }

    pub(super) fn centre(self, index: usize) -> f64 {
        self.edge(index) + self.pitch() / 2.0
    }

    /// The stream in at most `most` stretches of nearly equal length, none of them empty.
    pub(super) fn stretches(self, most: usize) -> impl Iterator<Item = Range<usize>> {
        let count = self.length.min(most) as u64;
        let bound = move |at: u64| (at * self.length as u64 / count) as usize;
        (0..count).map(move |at| bound(at)..bound(at + 1))
    }
}

/// The vertical axis, from the least value to the greatest.
#[derive(Clone, Copy)]
pub(super) struct Values {
    least: f64,
    greatest: f64,
}

impl Values {
    /// `None` if there are only gaps.
    pub(super) fn of(values: &[f64]) -> Option<Self> {
        let present = values.iter().filter(|it| it.is_finite());
        present.map(|&it| Self { least: it, greatest: it }).reduce(|all, next| Self {
            least: all.least.min(next.least),
            greatest: all.greatest.max(next.greatest),
        })
    }

    /// The range as a length and its unit, which is 2 where the range itself would overflow.
    fn span(self) -> (f64, f64) {
        let unit = if (self.greatest - self.least).is_finite() { 1.0 } else { 2.0 };
        (self.greatest / unit - self.least / unit, unit)
    }

    /// A difference of values as a share of the range.
    pub(super) fn share(self, difference: f64) -> f64 {
        match self.span() {
            (0.0, _) => 0.0,
            (span, unit) => difference / unit / span,
        }
    }

    /// 0 for the least value and 1 for the greatest. A constant stream lies halfway.
    pub(super) fn height(self, value: f64) -> f64 {
        match self.span() {
            (0.0, _) => 0.5,
            (span, unit) => (value / unit - self.least / unit) / span,
        }
    }

    /// Round values within the range, or just outside it, ascending and with their labels.
    pub(super) fn ticks(self) -> Vec<(f64, String)> {
        let (span, unit) = self.span();
        let rough = span / 8.0 * unit;
        let magnitude = self.least.abs().max(self.greatest.abs());
        let plain = magnitude == 0.0 || (1e-4..1e10).contains(&magnitude);
        let exact = |it: f64| if plain || it == 0.0 { it.to_string() } else { format!("{it:e}") };
        if rough < f64::MIN_POSITIVE || rough < magnitude * 1e-15 {
            // There are too few numbers in the range for any of them to be round.
            let mut ends = vec![self.least, self.greatest];
            ends.dedup();
            return ends.into_iter().map(|it| (it, exact(it))).collect();
        }
        let (digit, exponent) = round_step(rough);
        let multiple = |times: i64| format!("{}e{exponent}", times * digit).parse::<f64>().ok();
        let first = multiple(1).map_or(0, |step| (self.least / step) as i64 - 1);
        let decimals = (-exponent).max(0) as usize;
        (first..first + 12)
            .filter_map(multiple)
            .filter(|&it| (-0.04..=1.04).contains(&self.height(it)))
            .map(|it| (it, if plain { format!("{it:.decimals$}") } else { exact(it) }))
            .collect()
    }
}

/// The least of 1, 2, 5, 10, 20, … that reaches `rough`.
pub(super) fn whole_step(rough: f64) -> usize {
    let (digit, exponent) = round_step(rough.max(1.0));
    digit as usize * 10usize.pow(exponent as u32)
}

/// The least 1, 2 or 5 times a power of ten that reaches `rough`, as digit and exponent. It is read
/// from decimal text, which unlike a logarithm is the same on every platform.
fn round_step(rough: f64) -> (i64, i32) {
    let text = format!("{rough:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let (mantissa, exponent) = (mantissa.parse().unwrap_or(1.0), exponent.parse().unwrap_or(0));
    let digit = [1, 2, 5].into_iter().find(|&digit| digit as f64 >= mantissa);
    digit.map_or((1, exponent + 1), |digit| (digit, exponent))
}
