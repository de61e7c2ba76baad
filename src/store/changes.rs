//! Sleeping until something in a root may have changed, for a command that has no daemon.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Root;

pub(crate) struct Changes {
    events: Receiver<()>,
    /// Without one, the caller's own interval is all there is.
    _watcher: Option<RecommendedWatcher>,
}

/// The events that tell of writes. With any other access events, loom's own reads would wake it.
pub(crate) fn write_events() -> notify::Config {
    notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
}

impl Changes {
    pub(crate) fn watch(root: &Root) -> Self {
        let (sender, events) = mpsc::sync_channel(1);
        let wake = move |_| _ = sender.try_send(());
        let mut watcher =
            RecommendedWatcher::new(wake, write_events().with_follow_symlinks(false)).ok();
        if let Some(watcher) = &mut watcher {
            for folder in root.woven_folders() {
                _ = watcher.watch(&root.at(folder), RecursiveMode::Recursive);
            }
            _ = watcher.watch(&root.at(root.ledger_folder()), RecursiveMode::NonRecursive);
        }
        Self { events, _watcher: watcher }
    }

    /// Returns at the next change, or after `most`.
    pub(crate) fn pause(&self, most: Duration) {
        match self.events.recv_timeout(most) {
            // The rest of a burst gets a moment to land.
            Ok(()) => std::thread::sleep(Duration::from_millis(10)),
            Err(mpsc::RecvTimeoutError::Disconnected) => std::thread::sleep(most),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        _ = self.events.try_recv();
    }
}
