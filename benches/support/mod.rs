//! Running and timing whole processes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const LOOM: &str = env!("CARGO_BIN_EXE_loom");

pub fn run(root: &Path, program: &str, args: &[&str]) {
    let status = Command::new(program).args(args).current_dir(root).stdout(Stdio::null()).status();
    assert!(status.unwrap().success(), "{program} {args:?}");
}

/// In milliseconds.
pub fn median(runs: usize, mut timed: impl FnMut(usize) -> Duration) -> f64 {
    let mut times: Vec<Duration> = (0..runs).map(&mut timed).collect();
    times.sort();
    times[runs / 2].as_secs_f64() * 1e3
}

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
