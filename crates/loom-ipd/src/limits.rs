//! How much the engine reads.

use std::borrow::Cow;

use loom_format::{TextError, text};

/// The largest signal, envelope or stream file.
pub const MOST_BYTES: u64 = 256 << 20;
/// The longest stream that `pattern`, whose time is quadratic, searches unless told otherwise.
pub const DEFAULT_PATTERN_LIMIT: usize = 500_000;
pub(super) const MOST_SAMPLES: usize = 10_000_000;

/// Room for titles, a header, an envelope and blank lines around a stream of the greatest length.
const SPARE: usize = 10_000;
/// Of regions, transitions and edges, a report lists the first so many.
pub(super) const MOST_LISTED: usize = 1000;
/// The same for the positions of a pattern.
pub(super) const MOST_POSITIONS: usize = 200;
/// Of a symbol or a label in a report.
pub(super) const MOST_SHOWN_CHARS: usize = 64;
/// That have a pass each.
pub(super) const MOST_COLUMNS: usize = 32;

pub fn within_limit(size: u64) -> Result<(), TextError> {
    if size <= MOST_BYTES {
        return Ok(());
    }
    let message = format!("it has {size} bytes; the limit is {} MiB", MOST_BYTES >> 20);
    Err(TextError::new(None, message, "split or downsample the stream").past_limit())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    within_limit(bytes.len() as u64)
        .and_then(|()| count_samples(bytes))
        .and_then(|()| text::decode(bytes))
}

/// Refuses too many lines, or too many cells in one, before anything is made of them.
pub(super) fn count_samples(bytes: &[u8]) -> Result<(), TextError> {
    let is_over = |bytes: &[u8], mark| {
        bytes.len() > MOST_SAMPLES
            && memchr::memchr_iter(mark, bytes).count() > MOST_SAMPLES + SPARE
    };
    let mut starts =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes)).chain([bytes.len()]).peekable();
    let mut lines = std::iter::from_fn(|| Some(&bytes[starts.next()?..*starts.peek()?]));
    let is_wide = |line: &[u8]| b",;|\t \r".iter().any(|&it| is_over(line, it));
    if bytes.len() > MOST_SAMPLES && (is_over(bytes, b'\n') || lines.any(is_wide)) {
        Err(too_many_samples())
    } else {
        Ok(())
    }
}

pub(super) fn too_many_samples() -> TextError {
    let message = format!("the stream has more than {} million samples", MOST_SAMPLES / 1_000_000);
    TextError::new(None, message, "split it into shorter signals").past_limit()
}
