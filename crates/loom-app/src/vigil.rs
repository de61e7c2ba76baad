//! Keeping a root up to date for a command that waits, at no cost while nothing happens.

use std::time::{Duration, Instant};

use loom_format::{Result, path, sorted};

use crate::store::changes::Changes;
use crate::store::lock;
use crate::store::read::Version;
use crate::store::record::Record;
use crate::{Loom, Root};

/// How often to look at what is known to be under way, and whether the wait is over.
const TICK: Duration = Duration::from_millis(500);
/// How often to look at the folders' times, for a mount that sends no events.
const PATROL: Duration = Duration::from_secs(5);
/// How often to look at every file, for an edit there that leaves its folder's time alone.
const SWEEP: Duration = Duration::from_secs(300);

pub(crate) enum Stirred {
    Everything,
    /// These files or folders of coord, and perhaps new rows.
    Paths(Vec<String>),
}

pub(crate) struct Vigil {
    changes: Changes,
    settings: Version,
    /// The ledger, the stops and each folder, as they were at the last patrol.
    patrolled: Vec<(String, Option<Version>)>,
    next_patrol: Instant,
    next_sweep: Instant,
}

fn versions(root: &Root, folders: impl Iterator<Item = String>) -> Vec<(String, Option<Version>)> {
    let own = [root.config.paths.keystones.clone(), root.config.stops_path()];
    let all = sorted(folders.chain(root.woven_folders().map(String::from)).chain(own));
    all.into_iter().map(|it| (it.clone(), Version::at(&root.at(&it)))).collect()
}

impl Vigil {
    /// Call this before the root is read, so that no change falls between the two.
    pub(crate) fn start(root: &Root) -> Self {
        let (changes, now) = (Changes::watch(root), Instant::now());
        let inner =
            root.woven_folders().into_iter().flat_map(|it| walkdir::WalkDir::new(root.at(it)));
        let folders = inner.flatten().filter(|it| it.file_type().is_dir());
        Self {
            changes,
            settings: root.settings_version(),
            patrolled: versions(root, folders.filter_map(|it| root.relative(it.path()))),
            next_patrol: now + TICK,
            next_sweep: now + SWEEP,
        }
    }

    /// Sleeps until something has changed, and reads that. With `is_restless` it returns after one
    /// tick in any case. `None` once `is_over`.
    pub(crate) fn next(
        &mut self,
        loom: &mut Loom,
        deadline: Option<Instant>,
        is_restless: bool,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Option<Stirred>> {
        while !is_over() {
            let left = deadline.map_or(TICK, |it| it.saturating_duration_since(Instant::now()));
            self.changes.pause(left.min(TICK));
            let mut touched = self.changes.take(&loom.root).filter(|_| !is_restless);
            if self.next_patrol <= Instant::now() {
                touched = self.patrol(loom)?.zip(touched).map(|it| [it.0, it.1].concat());
            }
            touched.iter_mut().for_each(|it| it.extend(loom.tree.unread.iter().cloned()));
            if touched.as_ref().is_none_or(|it| !it.is_empty()) {
                return self.catch_up(loom, touched).map(Some);
            }
        }
        Ok(None)
    }

    /// What has changed whether or not an event said so. `None` if anything may have.
    fn patrol(&mut self, loom: &mut Loom) -> Result<Option<Vec<String>>> {
        let now = Instant::now();
        self.next_patrol = now + if self.changes.gets_events() { PATROL } else { TICK };
        let settings = loom.root.settings_version();
        if std::mem::replace(&mut self.settings, settings) != settings
            && let Ok(root) = loom.root.reopen()
        {
            *loom = Loom::read(root);
            return Ok(None);
        }
        let (root, files) = (&loom.root, &loom.tree.files);
        Record::at(&root.folder).inspect(|it| it.gather(root));
        let differs = |it: &&(String, _)| Version::at(&root.at(&it.0)) != it.1;
        let changed = Vec::from_iter(self.patrolled.iter().filter(differs).map(|it| it.0.clone()));
        if !changed.is_empty() {
            let known = sorted(files.unordered().map(|id| path::folder(files.path(id))));
            let old = std::mem::take(&mut self.patrolled).into_iter().map(|it| it.0);
            self.patrolled = versions(root, old.chain(known.into_iter().map(String::from)));
            self.changes.renew(root);
        }
        if self.next_sweep <= now {
            self.next_sweep = now + SWEEP;
            return Ok(None);
        }
        Ok(Some(changed))
    }

    fn catch_up(&mut self, loom: &mut Loom, touched: Option<Vec<String>>) -> Result<Stirred> {
        let root = &loom.root;
        // A command that is under way ends first, and what it wrote is taken together.
        drop(lock::if_there(root)?);
        let Some(mut touched) =
            touched.zip(self.changes.take(root)).map(|it| [it.0, it.1].concat())
        else {
            loom.tree.refresh(root, &root.woven_folders());
            return Ok(Stirred::Everything);
        };
        let (mut paths, mut is_far_reaching) =
            (Vec::new(), touched.contains(&root.config.stops_path()));
        touched.retain(|it| root.is_woven(it));
        let changed = &mut |path: &str, is_gone: bool| {
            is_far_reaching |= is_gone || !path::is_within(path, &root.config.paths.coord);
            paths.push(path.to_owned());
        };
        let scan = crate::store::Scan { enter: &mut |_| {}, seems_open: &|_, _| false, changed };
        loom.tree.sync(root, &sorted(touched), scan);
        let reading = loom.ledger.ledger.reading();
        loom.ledger.refresh(root)?;
        is_far_reaching |= reading != loom.ledger.ledger.reading();
        Ok(if is_far_reaching { Stirred::Everything } else { Stirred::Paths(paths) })
    }
}
