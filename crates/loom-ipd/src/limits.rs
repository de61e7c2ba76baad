//! How much the engine reads.

use std::borrow::Cow;

use loom_format::{TextError, text};

/// The largest signal, envelope or stream file.
pub const MOST_BYTES: u64 = 256 << 20;
/// The longest stream that `pattern`, whose time is quadratic, searches unless told otherwise.
pub const DEFAULT_PATTERN_LIMIT: usize = 500_000;
pub(super) const MOST_SAMPLES: usize = 10_000_000;

pub fn within_limit(size: u64) -> Result<(), TextError> {
    if size <= MOST_BYTES {
        return Ok(());
    }
    let message = format!("it has {size} bytes; the limit is {} MiB", MOST_BYTES >> 20);
    Err(TextError::new(None, message, "split or downsample the stream").past_limit())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    within_limit(bytes.len() as u64).and_then(|()| text::decode(bytes))
}

pub(super) fn too_many_samples() -> TextError {
    let message = format!("the stream has more than {} million samples", MOST_SAMPLES / 1_000_000);
    TextError::new(None, message, "split it into shorter signals").past_limit()
}
