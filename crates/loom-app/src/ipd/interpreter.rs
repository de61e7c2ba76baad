//! The threads that make IPD_12 passes beside a daemon or a server, at a lower priority than its own.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use loom_format::path::STANDING_ENVELOPE;
use loom_format::{Error, Finding, Result};
use loom_ipd::Standing;

use super::apart::{self, Outcome};
use crate::signals::{self, Interpreted, Signal};
use crate::store::Root;
use crate::store::read::Version;

/// How often to look at what no event announces: a file outside coord, a fault that may clear.
const RECHECK: Duration = Duration::from_secs(2);

/// A signal with a larger file has its pass in another process.
const MOST_BYTES_HERE: u64 = 1 << 20;

type Work = (Root, Vec<Signal>);

/// What there is to say of a signal. Each is said once.
pub enum Report<'a> {
    Found(&'a Finding),
    Done(&'a Interpreted),
    /// The pass is tried again.
    Failed(&'a Error),
}

pub struct Interpreter {
    work: Sender<Work>,
    writing: Arc<Mutex<()>>,
}

/// What was last seen of one signal.
#[derive(Default)]
struct Seen {
    paths: Vec<String>,
    versions: Vec<(String, Option<Version>)>,
    findings: Vec<Finding>,
    failure: Option<Error>,
    is_early: bool,
    standing: Standing,
}

struct Worker {
    seen: HashMap<String, Seen>,
    pattern_limit: Option<usize>,
    writing: Arc<Mutex<()>>,
    tell: Box<dyn Fn(Report<'_>) + Send>,
}

impl Interpreter {
    pub fn start(tell: impl Fn(Report<'_>) + Send + 'static) -> Result<Self> {
        let (work, orders) = mpsc::channel();
        let writing = Arc::<Mutex<()>>::default();
        let worker = Worker {
            seen: HashMap::default(),
            pattern_limit: None,
            writing: Arc::clone(&writing),
            tell: Box::new(tell),
        };
        // A pool of its own, since files are read on the global one.
        let pool = rayon::ThreadPoolBuilder::new().start_handler(|_| yield_priority()).build();
        let pool = pool.map_err(|error| {
            Error::failed(format!("cannot start threads: {error}"), "raise the limit on processes")
        })?;
        std::thread::spawn(move || worker.run(&orders, &pool));
        Ok(Self { work, writing })
    }

    /// Has each of the root's signals looked at, and passed if its report is out of date.
    pub fn consider(&self, root: &Root, signals: Vec<Signal>) {
        let _ = self.work.send((root.clone(), signals));
    }

    /// Lets a report that is being written finish. A pass under way is dropped, and made again.
    pub fn stop(self) {
        std::mem::forget(self.writing.lock());
    }
}

/// On Linux a thread has a priority of its own; elsewhere this would slow the whole process.
fn yield_priority() {
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(10);
    }
}

impl Worker {
    fn run(mut self, orders: &Receiver<Work>, pool: &rayon::ThreadPool) {
        let Ok(mut work) = orders.recv() else { return };
        loop {
            work = orders.try_iter().last().unwrap_or(work);
            let (root, signals) = &work;
            pool.install(|| self.round(root, signals));
            let is_restless = self.seen.values().any(|seen| {
                seen.is_early
                    || seen.failure.is_some()
                    || seen
                        .versions
                        .iter()
                        .any(|it| !root.is_woven(&it.0) || it.0.ends_with(STANDING_ENVELOPE))
            });
            match orders.recv_timeout(if is_restless { RECHECK } else { Duration::MAX }) {
                Ok(newer) => work = newer,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn round(&mut self, root: &Root, signals: &[Signal]) {
        let mut before = std::mem::take(&mut self.seen);
        let has_new_limit = std::mem::replace(&mut self.pattern_limit, root.config.pattern_limit)
            != self.pattern_limit;
        let mut settings = None;
        for signal in signals {
            let folder = signals::report_folder(&signal.paths[0]);
            let mut seen = before.remove(&folder).unwrap_or_default();
            let is_same = |(path, version): &(String, _)| Version::at(&root.at(path)) == *version;
            let is_current = seen.paths == signal.paths
                && seen.standing == signal.standing(root)
                && !(seen.is_early || has_new_limit || seen.failure.is_some())
                && seen.versions.iter().all(is_same);
            if !is_current {
                self.interpret(
                    root,
                    signal,
                    settings.get_or_insert_with(|| signals::settings(root)),
                    &mut seen,
                );
            }
            self.seen.insert(folder, seen);
        }
    }

    fn interpret(
        &self,
        root: &Root,
        signal: &Signal,
        settings: &loom_ipd::Settings,
        seen: &mut Seen,
    ) {
        (seen.paths, seen.standing) = (signal.paths.clone(), signal.standing(root));
        let gathered = signal.gather_as(root, settings, seen.standing, MOST_BYTES_HERE);
        let outcome = if gathered.is_large {
            apart::pass(root, signal).unwrap_or_else(|error| {
                // It would only end the same way, so it is not tried again until its files change.
                (self.tell)(Report::Failed(&error));
                Outcome { depends_on: gathered.depends_on, ..Outcome::default() }
            })
        } else {
            Outcome::of(root, gathered, || {
                self.writing.lock().unwrap_or_else(PoisonError::into_inner)
            })
        };
        (seen.versions, seen.is_early) = (outcome.depends_on, outcome.is_early);
        if outcome.is_early {
            return;
        }
        let findings = signals::findings_for(root, outcome.errors);
        for finding in findings.iter().filter(|finding| !seen.findings.contains(finding)) {
            (self.tell)(Report::Found(finding));
        }
        outcome.done.iter().for_each(|done| (self.tell)(Report::Done(done)));
        let failure = outcome.failure.map(|(message, help)| Error::failed(message, help));
        failure
            .iter()
            .filter(|_| failure != seen.failure)
            .for_each(|it| (self.tell)(Report::Failed(it)));
        (seen.findings, seen.failure) = (findings, failure);
    }
}
