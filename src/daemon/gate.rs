//! When the daemon must not write: while git is at work, and while what it would write again may
//! only be stashed.

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use foldhash::quality::RandomState;
use loom_app::Root;
use loom_app::store::git::Repository;
use loom_app::store::read::{self, Version};
use loom_format::{Role, Row, notice_id};
use loom_judge::Files;
use loom_judge::plan::{Action, Effect};

/// A hold shorter than this is not worth a line in the log.
const WORTH_TELLING: Duration = Duration::from_secs(2);
/// Events from a git command that ended longer ago than this have all arrived.
const EVENT_LAG: Duration = Duration::from_secs(1);
const AT_WORK: &str = "git is at work; nothing is written until it is done";

pub(super) struct Gate {
    settle: Duration,
    /// When a file last vanished, or someone else last changed the ledger.
    disturbed_at: Instant,
    /// Hashes of the rows and notices that have been on disk.
    seen: HashSet<u64>,
    hasher: RandomState,
    /// Since when git has kept the gate shut.
    shut_since: Option<Instant>,
    /// It was shut by a command that leaves no marker, whose end has to be looked for.
    awaits_command: bool,
    /// The reason for holding back that was last logged.
    told: Option<&'static str>,
    index: Option<Version>,
    stash_size: Option<u64>,
    /// The last thing that happened to the tree was a stash, which has not been popped.
    is_stashed: bool,
}

impl Gate {
    pub(super) fn new(settle: Duration) -> Self {
        Self {
            settle,
            disturbed_at: Instant::now(),
            seen: HashSet::default(),
            hasher: RandomState::default(),
            shut_since: None,
            awaits_command: false,
            told: None,
            index: None,
            stash_size: None,
            is_stashed: false,
        }
    }

    pub(super) fn disturb(&mut self) {
        self.disturbed_at = Instant::now();
    }

    pub(super) fn remember<'a>(&mut self, rows: impl Iterator<Item = &'a Row>, files: &Files) {
        for row in rows {
            self.seen.insert(self.hash(Action::of(row), row.keystone_id()));
        }
        for id in files.in_role(Role::Notice).filter_map(|id| notice_id(&files.name(id))) {
            self.seen.insert(self.hash(Action::Routed, &id));
        }
    }

    pub(super) fn remember_effect(&mut self, effect: &Effect) {
        self.seen.insert(self.hash(effect.action, &effect.id));
    }

    /// A notice is the same notice wherever it goes.
    fn hash(&self, action: Action, id: &str) -> u64 {
        let kind =
            if matches!(action, Action::Voided | Action::Filed) { Action::Routed } else { action };
        self.hasher.hash_one((kind, id))
    }

    /// Whether git has just rewritten the tree. Its events may still be on their way, and half a
    /// checkout must not be judged, so everything is looked at again.
    pub(super) fn wants_rescan(&mut self, root: &Root) -> bool {
        self.has_git_acted(root, EVENT_LAG)
    }

    /// Whether git has finished something since the last look, and no longer ago than `within`.
    fn has_git_acted(&mut self, root: &Root, within: Duration) -> bool {
        let repository = Repository::around(&root.folder);
        let (size, age) = repository.as_ref().map_or((0, Duration::MAX), Repository::stash);
        // git logs a stash before it takes the changes out of the tree.
        self.awaits_command |= self.stash_size.is_some_and(|before| before != size);
        let is_busy = |it: &Repository| {
            it.operation().is_some() || (self.awaits_command && it.running_command().is_some())
        };
        if repository.as_ref().is_some_and(is_busy) {
            return false;
        }
        if let Some(before) = self.stash_size.replace(size).filter(|&before| before != size) {
            self.is_stashed = size > before && (self.is_shut() || age < EVENT_LAG * 5);
        }
        let index = repository.and_then(|it| it.git_dir.join("index").metadata().ok());
        let version = index.as_ref().map(Version::of);
        let is_fresh = version != self.index && index.is_some_and(|it| read::age(&it) < within);
        (self.index, self.awaits_command) = (version, false);
        self.told = self.told.filter(|&why| why != AT_WORK);
        self.shut_since.take().is_some() || is_fresh
    }

    /// Whether git is idle, and has not touched the tree since it was last looked at in full.
    pub(super) fn is_open(&mut self, root: &Root) -> bool {
        let ask = if self.awaits_command { Repository::at_work } else { Repository::operation };
        let at_work = Repository::around(&root.folder).as_ref().and_then(ask);
        if let Some(what) = at_work {
            if self.shut_since.get_or_insert_with(Instant::now).elapsed() > WORTH_TELLING {
                self.tell(AT_WORK, Some(what));
            }
            self.disturb();
        } else if self.has_git_acted(root, Duration::MAX) {
            // However long the scan or the judgement took, git ended after it began.
            self.shut_since = Some(Instant::now());
        }
        !self.is_shut()
    }

    pub(super) fn is_shut(&self) -> bool {
        self.shut_since.is_some()
    }

    /// Whether these effects may be written now.
    pub(super) fn admits(&mut self, root: &Root, effects: &[Effect]) -> bool {
        // Looking through the processes takes time, so it is done only when there is work.
        self.awaits_command = true;
        if !self.is_open(root) {
            return false;
        }
        let is_seen = |effect: &Effect| self.seen.contains(&self.hash(effect.action, &effect.id));
        let why_not = if self.is_stashed && effects.iter().all(is_seen) {
            "rows or notices are in a git stash; they come back with it, or with the next new one"
        } else if effects.iter().any(|it| it.row().is_some() && is_seen(it))
            && self.disturbed_at.elapsed() < self.settle
        {
            "rows have vanished from the ledger; they come back once the tree is quiet"
        } else {
            return true;
        };
        self.tell(why_not, None);
        false
    }

    /// A pass has come to its end, so nothing is being held back.
    pub(super) fn caught_up(&mut self) {
        (self.is_stashed, self.told) = (false, None);
    }

    fn tell(&mut self, why: &'static str, sign: Option<&str>) {
        if self.told.replace(why) != Some(why) {
            tracing::info!(sign, "{why}");
        }
    }
}
