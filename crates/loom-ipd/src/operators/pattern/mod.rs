//! `pattern`: sets of windows that resemble each other.

mod chance;
mod kernel;
mod progress;
mod screen;
mod search;
pub(crate) mod settings;
#[cfg(test)]
mod tests;
mod windows;

use std::cell::LazyCell;
use std::ops::Range;

use chance::Chance;
use kernel::Kernel;
use settings::{PatternSettings, SMALLEST_WINDOW};
use windows::{Series, Windows};

use super::findings::{Motif, Pattern};
use super::stats;
use super::stream::{DEFAULT_WINDOW_SIZES, Prepared};

/// Finds the sets of each window size, smallest size first and best set first.
pub(crate) fn pattern(stream: &Prepared, settings: &PatternSettings) -> Vec<Pattern> {
    pattern_with(Kernel::fastest(), stream, settings)
}

fn pattern_with(kernel: Kernel, stream: &Prepared, settings: &PatternSettings) -> Vec<Pattern> {
    let series = Series::new(stream, settings.metric);
    let chance = LazyCell::new(|| Chance::new(&series));
    let mut patterns = Vec::new();
    let sizes = window_sizes(settings.window_sizes.as_deref(), series.values.len());
    settings.progress.start(sizes.len());
    for (index, size) in sizes.into_iter().enumerate() {
        let windows = Windows::new(&series, size);
        for set in search::find_sets(kernel, &windows, settings) {
            let expected = chance.expected_pairs(&windows, set.similarity_range[1]);
            patterns.push(Pattern {
                pattern: motif(stream, set.representative..set.representative + size),
                position: set.representative,
                positions: set.positions,
                similarity_range: set.similarity_range.map(|end| stats::round_decimals(end, 6)),
                expected_by_chance: stats::round_digits(expected, 3),
            });
        }
        settings.progress.finish_sizes(index + 1);
    }
    patterns
}

fn window_sizes(configured: Option<&[usize]>, length: usize) -> Vec<usize> {
    let fits = |size: &usize| (SMALLEST_WINDOW..=length / 2).contains(size);
    let mut sizes = configured.unwrap_or(&DEFAULT_WINDOW_SIZES).to_vec();
    if configured.is_none() && !sizes.iter().any(fits) {
        sizes.push(length / 3);
    }
    loom_format::sorted(sizes.into_iter().filter(fits))
}

fn motif(stream: &Prepared, span: Range<usize>) -> Motif {
    match stream {
        Prepared::Numeric(numbers) => Motif::Numeric(numbers.raw[span].to_vec()),
        Prepared::Symbolic(symbols) => {
            let codes = symbols.codes[span].iter().flatten();
            Motif::Symbolic(codes.map(|&code| symbols.names[code as usize].clone()).collect())
        }
    }
}
