//! Running and timing whole processes.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Instant;

/// The binary that cargo has built, or another in `LOOM_BINARY`.
pub fn loom() -> String {
    std::env::var("LOOM_BINARY").unwrap_or(env!("CARGO_BIN_EXE_loom").into())
}

pub fn command(folder: &Path, program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

pub fn succeed(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}");
}

pub fn run(folder: &Path, program: &str, args: &[&str]) {
    succeed(&mut command(folder, program, args));
}

/// In milliseconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The value that this share of them do not exceed.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).ceil() as usize]
}

/// A running `loom watch`.
pub struct Daemon {
    pub child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Daemon {
    pub fn start(root: &Path, args: &[&str]) -> Self {
        let mut command = command(root, &loom(), &["watch"]);
        let mut child = command.args(args).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("watching")));
        Self { child, log }
    }

    /// The daemon says so only once the row and its receipt are synced.
    pub fn await_ratified(&mut self) {
        let line = self.log.next().unwrap().unwrap();
        assert!(line.contains("ratified"), "{line}");
    }

    /// `VmRSS` or `VmHWM`, in MB.
    pub fn memory(&self, key: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(key)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
