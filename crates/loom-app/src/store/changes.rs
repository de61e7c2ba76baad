//! Sleeping until something in a root may have changed, for a command that has no daemon.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::root::Root;

const MOST_PATHS: usize = 1000;

pub struct Changes {
    events: Receiver<()>,
    /// The paths that the events have named. `None` if some were lost, or they are too many.
    touched: Arc<Mutex<Option<BTreeSet<PathBuf>>>>,
    /// Without one, the caller's own interval is all there is.
    watcher: Option<RecommendedWatcher>,
    /// The inodes of the folders that are watched.
    folders: [Option<u64>; 3],
}

/// The events that tell of writes. With any other access events, loom's own reads would wake it.
pub fn write_events() -> notify::Config {
    notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
}

fn folders(root: &Root) -> [Option<u64>; 3] {
    let [coord, inbox] = root.woven_folders();
    [coord, inbox, root.ledger_folder()].map(|it| Some(root.at(it).metadata().ok()?.ino()))
}

impl Changes {
    pub fn watch(root: &Root) -> Self {
        let folders = folders(root);
        let (sender, events) = mpsc::sync_channel(1);
        let touched = Arc::new(Mutex::new(Some(BTreeSet::new())));
        let noted = Arc::clone(&touched);
        let wake = move |event: notify::Result<notify::Event>| {
            let mut noted = noted.lock().unwrap_or_else(PoisonError::into_inner);
            match (event, &mut *noted) {
                (Ok(event), Some(paths)) if !event.need_rescan() && paths.len() < MOST_PATHS => {
                    paths.extend(event.paths);
                }
                _ => *noted = None,
            }
            _ = sender.try_send(());
        };
        let mut watcher =
            RecommendedWatcher::new(wake, write_events().with_follow_symlinks(false)).ok();
        if let Some(watcher) = &mut watcher {
            for folder in root.woven_folders() {
                _ = watcher.watch(&root.at(folder), RecursiveMode::Recursive);
            }
            _ = watcher.watch(&root.at(root.ledger_folder()), RecursiveMode::NonRecursive);
        }
        Self { events, touched, watcher, folders }
    }

    pub(crate) fn gets_events(&self) -> bool {
        self.watcher.is_some()
    }

    /// The paths that have changed since the last call. `None` if any may have.
    pub(crate) fn take(&self, root: &Root) -> Option<Vec<String>> {
        let touched =
            self.touched.lock().unwrap_or_else(PoisonError::into_inner).replace(BTreeSet::new());
        touched?.iter().map(|it| root.relative(it)).collect()
    }

    /// Watches anew if one of the root's own folders has been made or replaced.
    pub(crate) fn renew(&mut self, root: &Root) {
        if folders(root) != self.folders {
            *self = Self::watch(root);
        }
    }

    /// Returns at the next change, or after `most`.
    pub fn pause(&self, most: Duration) {
        match self.events.recv_timeout(most) {
            // The rest of a burst gets a moment to land.
            Ok(()) => std::thread::sleep(Duration::from_millis(10)),
            Err(mpsc::RecvTimeoutError::Disconnected) => std::thread::sleep(most),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        _ = self.events.try_recv();
    }
}
