//! When the daemon must not write: while git is at work, and while rows may only be stashed.

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use foldhash::quality::RandomState;

use crate::keystone::Ledger;
use crate::store::Root;
use crate::store::git::Repository;
use crate::store::read::{self, Version};
use crate::weave::{Action, Effect};

/// A hold shorter than this is not worth a line in the log.
const WORTH_TELLING: Duration = Duration::from_secs(2);
/// Events from a git command that ended longer ago than this have all arrived.
const EVENT_LAG: Duration = Duration::from_secs(1);

pub(super) struct Gate {
    settle: Duration,
    /// When a file last vanished, or someone else last changed the ledger.
    disturbed_at: Instant,
    /// Hashes of what every row that has been on disk did, to which keystone.
    seen: HashSet<u64>,
    hasher: RandomState,
    /// Since when git has kept the gate shut.
    shut_since: Option<Instant>,
    has_told: bool,
    index: Option<Version>,
}

/// What git is doing in the root's repository, if anything.
pub(super) fn git_operation(root: &Root) -> Option<&'static str> {
    Repository::around(&root.folder)?.operation()
}

impl Gate {
    pub(super) fn new(settle: Duration) -> Self {
        Self {
            settle,
            disturbed_at: Instant::now(),
            seen: HashSet::default(),
            hasher: RandomState::default(),
            shut_since: None,
            has_told: false,
            index: None,
        }
    }

    pub(super) fn disturb(&mut self) {
        self.disturbed_at = Instant::now();
    }

    pub(super) fn remember_ledger(&mut self, ledger: &Ledger) {
        for row in ledger.all().map(|place| &ledger[place]) {
            let action = match &row.revokes {
                Some(_) => Action::Revoked,
                None if row.is_sealed => Action::Sealed,
                None => Action::Ratified,
            };
            self.seen.insert(self.hash(action, row.revokes.as_ref().unwrap_or(&row.id)));
        }
    }

    pub(super) fn remember_effect(&mut self, effect: &Effect) {
        if effect.row().is_some() {
            self.seen.insert(self.hash(effect.action, &effect.id));
        }
    }

    fn hash(&self, action: Action, id: &str) -> u64 {
        self.hasher.hash_one((action.as_str(), id))
    }

    /// Whether git has just rewritten the tree. Its events may still be on their way, and half a
    /// checkout must not be judged, so everything is looked at again.
    pub(super) fn wants_rescan(&mut self, root: &Root) -> bool {
        let repository = Repository::around(&root.folder);
        if repository.as_ref().is_some_and(|it| it.operation().is_some()) {
            return false;
        }
        let index = repository.and_then(|it| it.git_dir.join("index").metadata().ok());
        let version = index.as_ref().map(Version::of);
        let is_fresh = version != self.index && index.is_some_and(|it| read::age(&it) < EVENT_LAG);
        self.index = version;
        self.has_told &= self.shut_since.is_none();
        self.shut_since.take().is_some() || is_fresh
    }

    /// Whether git is idle, and has not touched the tree since it was last looked at in full.
    pub(super) fn is_open(&mut self, root: &Root) -> bool {
        if let Some(marker) = git_operation(root) {
            if self.shut_since.get_or_insert_with(Instant::now).elapsed() > WORTH_TELLING {
                self.tell(&format!(
                    "git is at work ({marker}); nothing is written until it is done"
                ));
            }
            self.disturb();
        } else if self.wants_rescan(root) {
            self.shut_since = Some(Instant::now());
        }
        !self.is_shut()
    }

    pub(super) fn is_shut(&self) -> bool {
        self.shut_since.is_some()
    }

    /// Whether these effects may be written now.
    pub(super) fn admits(&mut self, root: &Root, effects: &[Effect]) -> bool {
        let puts_back = effects.iter().any(|it| self.seen.contains(&self.hash(it.action, &it.id)));
        if puts_back && self.disturbed_at.elapsed() < self.settle {
            self.tell("rows have vanished from the ledger; they come back once the tree is quiet");
            return false;
        }
        let is_open = self.is_open(root);
        self.has_told &= !is_open;
        is_open
    }

    fn tell(&mut self, why: &str) {
        if !std::mem::replace(&mut self.has_told, true) {
            tracing::info!("{why}");
        }
    }
}
