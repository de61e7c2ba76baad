//! A root that is kept in memory and up to date, for a server that answers many questions.
//!
//! While no daemon runs it also weaves, and runs the signals.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use loom_format::text::visible;
use loom_format::{Error, Result};
use loom_judge::Judgement;

use crate::ipd::interpreter::{Interpreter, Report};
use crate::store::changes::Changes;
use crate::store::lock::{self, Attempt};
use crate::store::read::Version;
use crate::store::record::Record;
use crate::store::{Root, Tree};
use crate::{Loom, Scope, signals};

/// How often to look even if no event says so.
const RECHECK: Duration = Duration::from_secs(1);
/// A root that is looked over in less than this is looked over before each answer.
const QUICK: Duration = Duration::from_millis(20);

struct Held {
    loom: Loom,
    settings: Version,
    /// Why the settings in use are not those in the file.
    settings_error: Option<Error>,
    /// The ledger, the stops and the receipts.
    records: [Option<Version>; 3],
    /// How long the last look took.
    look: Duration,
    /// Something has changed that nobody has been told of.
    is_news: bool,
}

pub struct Live(Mutex<Held>);

impl Held {
    fn catch_up(&mut self) {
        let started = Instant::now();
        let settings = self.loom.root.settings_version();
        // Settings with an error leave the last good ones in use.
        if std::mem::replace(&mut self.settings, settings) != settings {
            let reopened = self.loom.root.reopen().inspect_err(log);
            let renewed = reopened.map(|root| self.loom = Loom::with_tree(root, Tree::default()));
            (self.settings_error, self.is_news) = (renewed.err(), true);
        }
        let root = &self.loom.root;
        let records = [&root.config.paths.keystones, &root.config.stops_path(), &root.vault_path()]
            .map(|it| Version::at(&root.at(it)));
        self.is_news |= std::mem::replace(&mut self.records, records) != records;
        Record::at(&root.folder).inspect(|it| it.gather(root));
        self.is_news |= self.loom.tree.refresh(root, &root.woven_folders());
        self.is_news |= self.loom.model_has_come() == Some(true);
        self.look = started.elapsed();
    }
}

impl Live {
    /// `tell` is called after each change, from another thread.
    pub fn start(root: Root, tell: impl Fn() + Send + 'static) -> Result<Arc<Self>> {
        crate::identity::require_captain("serve the page")?;
        let interpreter = Interpreter::start(|report| {
            if let Report::Failed(error) = report {
                log(error);
            }
        })?;
        let changes = Changes::watch(&root);
        let live = Arc::new(Self(Mutex::new(Held {
            settings: root.settings_version(),
            loom: Loom::with_tree(root, Tree::default()),
            settings_error: None,
            records: [None; 3],
            look: Duration::ZERO,
            is_news: true,
        })));
        let own = Arc::clone(&live);
        std::thread::spawn(move || own.follow(changes, &interpreter, tell));
        Ok(live)
    }

    fn follow(&self, mut changes: Changes, interpreter: &Interpreter, tell: impl Fn()) {
        let (mut owes_pass, mut failure) = (true, None);
        loop {
            let mut held = self.held();
            held.catch_up();
            let is_news = std::mem::take(&mut held.is_news);
            let root = held.loom.root.clone();
            owes_pass |= is_news;
            if owes_pass && !matches!(lock::watcher(&root), Ok(Attempt::Taken)) {
                let outcome = held.loom.weave_if_due();
                owes_pass = outcome != Ok(true);
                let error = outcome.err();
                error.iter().filter(|_| error != failure).for_each(log);
                failure = error;
                let signals = signals::all(&held.loom.tree.files, &Scope::default());
                interpreter.consider(&root, signals);
            } else if owes_pass {
                // The signals are the daemon's for as long as it runs.
                interpreter.consider(&root, Vec::new());
            }
            // Looking at a large root slowly keeps it from taking more than a tenth of a core.
            let pause = RECHECK.max(held.look * 10);
            drop(held);
            if is_news {
                tell();
                changes.renew(&root);
            }
            changes.pause(pause);
        }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(|poisoned| {
            // A panic may have left it half up to date.
            let mut held = poisoned.into_inner();
            held.loom = Loom::read(held.loom.root.clone());
            self.0.clear_poison();
            held
        })
    }

    pub fn ask<T>(&self, question: impl FnOnce(&Root, &Judgement<'_>) -> Result<T>) -> Result<T> {
        let mut held = self.held();
        if held.look < QUICK {
            held.catch_up();
        }
        let root = held.loom.root.clone();
        question(&root, &held.loom.judge()?)
    }

    pub fn settings_error(&self) -> Option<Error> {
        self.held().settings_error.clone()
    }

    /// Runs a use case that may write, on the settings as they are now. Later questions see it.
    pub fn act<T>(&self, work: impl FnOnce(Root) -> Result<T>) -> Result<T> {
        let root = self.held().loom.root.clone();
        let outcome = work(root.reopen()?);
        self.held().look = Duration::ZERO;
        outcome
    }
}

fn log(error: &Error) {
    tracing::error!(help = &*error.help, "{}", visible(&error.message));
}
