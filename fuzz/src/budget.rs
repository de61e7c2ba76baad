//! What one input may cost. libFuzzer's own limits go by the wall clock, which a busy machine
//! stretches, and see single allocations only through a sanitizer.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const MOST_TIME: Duration = Duration::from_secs(2);
const MOST_BYTES: usize = 128 << 20;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Runs a target, and panics if it was slow or held much memory.
pub fn within_budget(target: fn(&[u8]), input: &[u8]) {
    let (start, held) = (cpu_time(), HELD.load(Relaxed));
    PEAK.store(held, Relaxed);
    target(input);
    let (time, bytes) = (cpu_time() - start, PEAK.load(Relaxed).saturating_sub(held));
    assert!(time <= MOST_TIME && bytes <= MOST_BYTES, "it took {time:?} and {bytes} bytes");
}
