//! How far a search has come, for another thread to show.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The units of work in one window size.
const SIZE_UNITS: u64 = 1 << 40;

/// Follows one call of `pattern`. Every window size counts alike, and nearly all of a size's time
/// goes to its first pass over all pairs, so that pass is what is counted.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// From 0 to 1, over all window sizes.
    pub(crate) fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64).min(1.0)
    }

    pub(super) fn start(&self, sizes: usize) {
        self.done.store(u64::from(sizes == 0), Relaxed);
        self.total.store(sizes as u64 * SIZE_UNITS, Relaxed);
    }

    /// Counts `share` of the current size as done.
    pub(super) fn advance(&self, share: f64) {
        self.done.fetch_add((share * SIZE_UNITS as f64) as u64, Relaxed);
    }

    pub(super) fn finish_sizes(&self, sizes: usize) {
        self.done.fetch_max(sizes as u64 * SIZE_UNITS, Relaxed);
    }
}
