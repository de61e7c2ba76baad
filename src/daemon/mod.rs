//! `loom watch`: the pass of `loom weave`, run again for whatever changes.
//!
//! Events are only hints at which paths to look at. Every pass judges the root as it then stands.

mod announcer;
mod companions;
mod courier;
mod gate;
mod hints;
mod interpreter;
mod journal;
mod runner;
mod supervisor;
mod watches;

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

use announcer::Announcer;
pub(crate) use companions::Syncing;
use courier::Courier;
use gate::Gate;
use hints::Hints;
use interpreter::Interpreter;
use journal::Journal;
use loom_app::pass::Observer;
use loom_app::store::lock::{self, Attempt, Lock};
use loom_app::store::read::{self, Version};
use loom_app::store::record::Record;
use loom_app::store::{Root, Scan, Tree};
use loom_app::{Loom, Scope, signals};
use loom_format::keystone::Reading;
use loom_format::{Error, Result, RowId, path};
use loom_judge::plan::Effect;
use loom_judge::{Judgement, config, plan};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use supervisor::Supervisor;
use watches::{Wake, Watches};

/// How long events must pause before a pass, and how long a steady stream can put one off.
const LULL: Duration = Duration::from_millis(3);
const LONGEST_BATCH: Duration = Duration::from_millis(100);
/// How long `loom.yaml` must rest before it is read: an editor's half-saved file is valid too.
const CONFIG_REST: Duration = Duration::from_millis(200);
/// How soon to look again at what no event will announce, and how far that backs off.
const FIRST_RETRY: Duration = Duration::from_millis(20);
const LAST_RETRY: Duration = Duration::from_secs(1);
/// A write that fails sends events too, which would have it tried again without a pause.
const FAULT_REST: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(500);

pub(crate) struct Options {
    pub(crate) polls: bool,
    /// The time between full scans, for mounts that send no events.
    pub(crate) rescan: Duration,
    /// How long the tree must be quiet before rows that vanished are put back.
    pub(crate) settle: Duration,
    pub(crate) prints_json: bool,
    pub(crate) on_inbox: Option<String>,
    pub(crate) on_message: Option<String>,
    pub(crate) syncing: Option<Syncing>,
}

struct Daemon {
    loom: Loom,
    options: Options,
    watches: Watches,
    hints: Hints,
    gate: Gate,
    journal: Journal,
    interpreter: Interpreter,
    supervisor: Supervisor,
    announcer: Option<Announcer>,
    courier: Option<Courier>,
    /// Tells the syncing thread of a change.
    syncer: Option<SyncSender<()>>,
    only_watcher: Lock,
    /// The conflict copies of the ledger, as last seen.
    copies: Vec<Option<Version>>,
    config_version: Version,
    config_changed_at: Option<Instant>,
    /// It has made its first report.
    is_ready: bool,
    /// The last pass did not come to its end.
    owes_pass: bool,
    /// Someone else has changed the ledger since the last pass.
    is_ledger_news: bool,
    /// Which reading of the ledger was last taken in, and how many rows it had.
    rows_seen: (Option<Reading>, RowId),
    /// The last pass looked for files that no watch covers.
    cites_plain_files: bool,
    /// When the last pass failed, if it did.
    failed_at: Option<Instant>,
    retry: Duration,
    next_scan: Instant,
}

pub(crate) fn watch(root: Root, mut options: Options) -> Result<()> {
    let only_watcher = claim(&root)?;
    let start_syncing = |syncing: Syncing| {
        let record = loom_app::sync::record(Some(&root.folder), &syncing.options);
        record.map(|record| companions::sync(record, &root, syncing, options.prints_json))
    };
    let syncer = options.syncing.take().map(start_syncing).transpose()?;
    if let Some(record) = Record::at(&root.folder) {
        companions::gather(record, root.clone());
    }
    let (sender, wakes) = mpsc::channel();
    forward_signals(sender.clone())?;
    let mut daemon = Daemon {
        watches: Watches::new(sender, options.polls),
        hints: Hints::everything(),
        gate: Gate::new(options.settle),
        journal: Journal::new(options.prints_json),
        interpreter: interpreter::start(options.prints_json)?,
        config_version: root.settings_version(),
        supervisor: Supervisor::new(),
        courier: options.on_message.clone().map(|command| Courier::start(&root, command)),
        announcer: options.on_inbox.clone().map(|command| Announcer::start(&root, command)),
        syncer,
        only_watcher,
        copies: Vec::new(),
        config_changed_at: None,
        is_ready: false,
        owes_pass: true,
        is_ledger_news: true,
        rows_seen: (None, 0),
        cites_plain_files: false,
        failed_at: None,
        retry: FIRST_RETRY,
        next_scan: Instant::now(),
        loom: Loom::with_tree(root, Tree::default()),
        options,
    };
    // Read before the files, the ledger needs no room beyond theirs. The pass reports any failure.
    _ = daemon.loom.ledger.refresh(&daemon.loom.root);
    daemon.step();
    // Another writer's turn is waited for; git's, or a fault, may last, and is not.
    let started = Instant::now();
    while daemon.owes_pass && started.elapsed() < LAST_RETRY {
        if !daemon.listen(&wakes) {
            return Ok(());
        }
        daemon.step();
    }
    daemon.journal.report_all(&mut daemon.loom);
    daemon.is_ready = true;
    daemon.announce();
    let (root, files) = (daemon.loom.root.folder.to_string_lossy(), daemon.loom.tree.files.len());
    tracing::info!(root = &*root, files, keystones = daemon.loom.ledger.ledger.len(), "watching");
    daemon.supervisor.ready();
    while daemon.listen(&wakes) {
        daemon.keep_claim()?;
        daemon.step();
        daemon.supervisor.feed();
    }
    daemon.supervisor.stopping();
    daemon.interpreter.stop();
    tracing::info!("stopped");
    Ok(())
}

fn claim(root: &Root) -> Result<Lock> {
    // `loom status` holds the lock for an instant when it looks.
    for _ in 0..5 {
        match lock::watcher(root)? {
            Attempt::Held(lock) => return Ok(lock),
            Attempt::NoFolder => root.make_folder(&root.config.paths.coord)?,
            Attempt::Taken => std::thread::sleep(FIRST_RETRY),
        }
    }
    let message = format!("another `loom watch` is already running on {}", root.folder.display());
    Err(Error::failed(message, "one is enough; every other command works beside it"))
}

fn forward_signals(sender: Sender<Wake>) -> Result<()> {
    let signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP]);
    let mut signals = signals.map_err(Error::io("listen for", "signals"))?;
    std::thread::spawn(move || {
        let wake = |signal| if signal == SIGHUP { Wake::Rescan } else { Wake::Stop };
        signals.forever().try_for_each(|signal| sender.send(wake(signal)))
    });
    Ok(())
}

/// Passes a pass's questions and news on to those who keep track of them.
struct PassObserver<'a> {
    root: Root,
    gate: &'a mut Gate,
    journal: &'a mut Journal,
    cites_plain_files: &'a mut bool,
}

impl Observer for PassObserver<'_> {
    fn watches(&self) -> bool {
        true
    }

    fn judged(&mut self, judgement: &Judgement<'_>) {
        *self.cites_plain_files = !judgement.plain_files().is_empty();
        self.journal.note_ratified(judgement);
    }

    fn may_write(&mut self, effects: &[Effect]) -> bool {
        self.gate.admits(&self.root, effects)
    }

    fn applied(&mut self, effect: Effect) {
        self.gate.remember_effect(&effect);
        self.journal.effect(&effect);
    }
}

impl Daemon {
    /// Waits for a batch of events or the next deadline. `false` means stop.
    fn listen(&mut self, wakes: &Receiver<Wake>) -> bool {
        let is_restless = self.owes_pass
            || self.config_changed_at.is_some()
            || !self.loom.tree.unread.is_empty()
            || self.watches.is_incomplete()
            || !self.only_watcher.guards(&self.loom.root)
            || self.journal.awaits_files()
            || self.loom.model_has_come().is_some();
        let retry = is_restless.then(|| Instant::now() + self.retry);
        let deadlines =
            [retry, self.journal.next_report(), self.supervisor.next_feed(), self.next_stall()];
        let deadline = deadlines.into_iter().flatten().fold(self.next_scan, Instant::min);
        self.retry = (self.retry * 2).min(LAST_RETRY);
        let mut patience = deadline.saturating_duration_since(Instant::now());
        let mut batch_end = None;
        while let Ok(wake) = wakes.recv_timeout(patience) {
            match wake {
                Wake::Stop => return false,
                Wake::Rescan | Wake::Event(Err(_)) => self.hints.is_everything = true,
                Wake::Event(Ok(event)) => self.hints.take_in(&self.loom.root, &event),
            }
            (patience, self.retry) = (LULL, FIRST_RETRY);
            if *batch_end.get_or_insert_with(|| Instant::now() + LONGEST_BATCH) < Instant::now() {
                break;
            }
        }
        true
    }

    /// A root that has been replaced is claimed anew. If another daemon was quicker, this one ends.
    fn keep_claim(&mut self) -> Result<()> {
        let root = &self.loom.root;
        if !self.only_watcher.guards(root) && root.at(&root.config.paths.coord).is_dir() {
            self.only_watcher = claim(root)?;
            (self.hints.is_everything, self.hints.is_layout_touched, self.owes_pass) =
                (true, true, true);
        }
        Ok(())
    }

    fn step(&mut self) {
        let is_config_settled = self.reload_config();
        self.hints.is_everything |=
            self.gate.wants_rescan(&self.loom.root) || self.next_scan <= Instant::now();
        self.sync();
        if let Some(announcer) = &mut self.announcer {
            announcer.take_stock(&mut self.loom);
        }
        if self.loom.ledger.has_changed(&self.loom.root) {
            self.gate.disturb();
            (self.owes_pass, self.is_ledger_news) = (true, true);
        }
        let root = &self.loom.root;
        let copies =
            Vec::from_iter(root.ledger_copies().iter().map(|it| Version::at(&root.at(&it.0))));
        self.owes_pass |= std::mem::replace(&mut self.copies, copies) != self.copies;
        self.owes_pass |= self.journal.awaited_file_arrived(&self.loom.root);
        self.owes_pass |= self.loom.model_has_come() == Some(true);
        let is_rested = self.failed_at.is_none_or(|when| when.elapsed() >= FAULT_REST);
        if self.owes_pass && is_config_settled && is_rested && self.gate.is_open(&self.loom.root) {
            let outcome = self.pass();
            self.owes_pass = outcome != Ok(true);
            self.failed_at = outcome.is_err().then(Instant::now);
            if !self.owes_pass {
                self.gate.caught_up();
                _ = self.syncer.as_ref().map(|it| it.try_send(()));
            }
            if outcome != Ok(false) {
                self.journal.outcome(outcome.err());
            }
        }
        let has_stalled = self.next_stall().is_some_and(|it| it <= Instant::now());
        if self.journal.report_due(&mut self.loom, self.gate.is_shut()) || has_stalled {
            self.announce();
        }
    }

    fn next_stall(&self) -> Option<Instant> {
        let stall = self.announcer.iter().filter_map(|it| it.next_stall);
        stall.chain(self.courier.iter().filter_map(|it| it.next_lapse)).min()
    }

    fn announce(&mut self) {
        if let Some(announcer) = &mut self.announcer {
            announcer.announce(&mut self.loom);
        }
        if let Some(courier) = &mut self.courier {
            courier.announce(&mut self.loom);
        }
    }

    /// Whether the settings in use are the ones that the root means.
    fn reload_config(&mut self) -> bool {
        let root = &self.loom.root;
        let at = root.at(config::FILE_NAME);
        let version = root.settings_version();
        let layout_may_differ = std::mem::take(&mut self.hints.is_layout_touched);
        if version != self.config_version {
            (self.config_version, self.config_changed_at) = (version, Some(Instant::now()));
        }
        let is_open =
            || read::open(&at).is_ok_and(|(file, _)| read::has_writer(&file) == Some(true));
        match self.config_changed_at {
            Some(when) if when.elapsed() < CONFIG_REST || is_open() => return false,
            None if !layout_may_differ => return true,
            _ => {}
        }
        let was_edited = self.config_changed_at.take().is_some();
        match root.reopen() {
            Ok(fresh) if was_edited || fresh.config.paths != root.config.paths => {
                tracing::info!("reloaded loom.yaml");
                (self.loom.ledger.is_faithful, self.is_ledger_news) = (false, true);
                if !fresh.config.receives_like(&root.config) {
                    self.loom = Loom::with_tree(fresh, Tree::default());
                } else {
                    self.loom.root = fresh;
                }
                (self.hints.is_everything, self.owes_pass) = (true, true);
                self.journal.suspect_everything();
            }
            Err(error) if was_edited => {
                journal::failure(&error, "; the last good settings stay in use")
            }
            _ => {}
        }
        true
    }

    /// Brings the files in memory up to date with the hints.
    fn sync(&mut self) {
        let (root, tree) = (&self.loom.root, &mut self.loom.tree);
        let started = Instant::now();
        let is_everything = self.hints.is_everything;
        if is_everything {
            self.watches.retry_all();
        }
        let mut paths = self.hints.take_paths(root);
        for reports in paths.iter().filter(|path| path::name(path) == path::INTERPRETATIONS) {
            self.watches.add_reports(root, path::folder(reports));
        }
        let is_frame_touched = std::mem::take(&mut self.hints.is_frame_touched);
        paths.extend(self.watches.mend(root, is_frame_touched || is_everything));
        paths.extend(tree.unread.iter().cloned());
        let paths = hints::outermost(paths);
        let (watches, hints) = (&mut self.watches, &self.hints);
        let (mut has_changed, mut has_lost, is_first) = (false, false, !self.is_ready);
        let scan = Scan {
            enter: &mut |folder| watches.add(root, folder),
            seems_open: &|path, age| hints.seems_open(path, age),
            changed: &mut |path, is_gone| {
                (has_changed, has_lost) = (true, has_lost || is_gone);
                // The first report is of everything.
                if !is_first {
                    self.journal.suspect(path)
                }
            },
        };
        tree.sync(root, &paths, scan);
        self.hints.forget_all_but(&tree.unread);
        if is_everything {
            self.watches.all_retried();
            // Polling a large root slowly keeps it from taking more than a tenth of a core.
            let (poll, rescan) = (POLL.max(started.elapsed() * 10), self.options.rescan);
            let pause = if self.watches.polls() { poll.min(rescan) } else { rescan };
            self.next_scan = Instant::now() + pause;
        } else if self.watches.polls() {
            self.next_scan = self.next_scan.min(Instant::now() + POLL);
        }
        if has_lost {
            self.gate.disturb();
        }
        self.owes_pass |= has_changed || (is_everything && self.cites_plain_files);
        if is_everything || has_changed || std::mem::take(&mut self.hints.is_report_touched) {
            self.interpreter.consider(root, signals::all(&tree.files, &Scope::default()));
        }
    }

    /// Rows that were only appended bear on their own joints. Any other change may bear on all.
    fn take_in_rows(&mut self) {
        let ledger = &self.loom.ledger.ledger;
        let (reading, known) =
            std::mem::replace(&mut self.rows_seen, (Some(ledger.reading()), ledger.all().end));
        let first = if reading == Some(ledger.reading()) { known } else { 0 };
        let rows = (first..ledger.all().end).map(|place| &ledger[place]);
        self.gate.remember(rows.clone(), &self.loom.tree.files);
        match first {
            0 => self.journal.suspect_everything(),
            _ => rows.for_each(|row| self.journal.suspect(&row.source_ref)),
        }
    }

    /// Whether the pass came to its end.
    fn pass(&mut self) -> Result<bool> {
        let root = self.loom.root.clone();
        let lock = match lock::writer(&root, false)? {
            Attempt::Held(lock) => lock,
            Attempt::Taken => return Ok(false),
            Attempt::NoFolder => {
                let effects = plan::all(&self.loom.judge()?);
                if effects.is_empty() || !root.folder.is_dir() || !self.gate.admits(&root, &effects)
                {
                    return Ok(effects.is_empty());
                }
                return root.make_folder(root.ledger_folder()).and_then(|()| self.pass());
            }
        };
        if std::mem::take(&mut self.is_ledger_news) {
            self.loom.ledger.refresh(&root).inspect_err(|_| self.is_ledger_news = true)?;
            self.take_in_rows();
        }
        let Self { gate, journal, cites_plain_files, .. } = self;
        let mut observer = PassObserver { root, gate, journal, cites_plain_files };
        self.loom.pass(&lock, &Scope::default(), &mut observer)
    }
}
