//! Samples so far from the rest that nothing else would show beside them, such as a fill value.

use super::stats;
use super::stream::Stream;

/// One or two samples are wild at this many times the size of all others.
const LONE: f64 = 50.0;
/// Up to a twentieth of the stream is wild at this many times.
const MANY: f64 = 1e6;
const SHORTEST: usize = 16;

/// The stream with its wild samples made gaps, and their positions. `None` if it has none.
pub(crate) fn set_aside(stream: &Stream) -> Option<(Stream, Vec<usize>)> {
    let values = stream.numbers()?;
    let centre = stats::median(stats::present(values).collect());
    // Halves cannot overflow.
    let size = |value: f64| (value / 2.0 - centre / 2.0).abs();
    let mut sizes = Vec::from_iter(stats::present(values).map(size));
    let most = (sizes.len() >= SHORTEST).then(|| (sizes.len() / 20).max(2))?;
    sizes.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    sizes[..=most].sort_unstable_by(|a, b| b.total_cmp(a));
    let stands_out = |&count: &usize| {
        sizes[count] > 0.0
            && sizes[count - 1] / sizes[count] >= if count <= 2 { LONE } else { MANY }
    };
    let least = sizes[(1..=most).rfind(stands_out)? - 1];
    let is_wild = |value: f64| value.is_finite() && size(value) >= least;
    let tamed = values.iter().map(|&it| if is_wild(it) { f64::NAN } else { it });
    Some((
        Stream::Numeric(tamed.collect()),
        (0..values.len()).filter(|&at| is_wild(values[at])).collect(),
    ))
}
