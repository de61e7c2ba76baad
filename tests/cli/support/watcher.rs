//! A running `loom watch`, and waiting on conditions.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::Root;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn comes_true(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    assert!(comes_true(holds), "it never came true that {what}");
}

pub struct Watcher {
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Root {
    /// Starts the daemon, and waits for the end of its first pass.
    pub fn watch(&self, args: &[&str]) -> Watcher {
        Watcher::start(self.command(&["watch"]).args(args))
    }
}

impl Watcher {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let log = Arc::<Mutex<String>>::default();
        let (lines, shared) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), Arc::clone(&log));
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *shared.lock().unwrap() += &(line + "\n"))
        });
        let watcher = Self { child, log };
        watcher.says("watching");
        watcher
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits until the log has this text.
    #[track_caller]
    pub fn says(&self, text: &str) {
        self.until(&format!("the log says `{text}`"), || self.log().contains(text));
    }

    /// [`eventually`], with the log if it fails.
    #[track_caller]
    pub fn until(&self, what: &str, holds: impl FnMut() -> bool) {
        assert!(comes_true(holds), "it never came true that {what}\n{}", self.log());
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Sends SIGTERM, and gives the exit status.
    pub fn stop(&mut self) -> Option<i32> {
        self.signal(Signal::TERM);
        eventually("the daemon has ended", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
