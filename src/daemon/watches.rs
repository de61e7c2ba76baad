//! The system's watches on a root's folders.
//!
//! On Linux each folder is watched by itself, just before it is listed, so that nothing can land
//! in it unseen by both the watch and the scan.

use std::sync::mpsc::Sender;

use foldhash::HashSet;
use loom_app::Root;
use loom_app::store::changes::write_events;
use loom_format::{path, sorted};
use notify::{ErrorKind, RecommendedWatcher, RecursiveMode, Watcher};

pub(super) enum Wake {
    Event(notify::Result<notify::Event>),
    Rescan,
    Stop,
}

pub(super) struct Watches {
    /// `None` when polling.
    watcher: Option<RecommendedWatcher>,
    /// Folders that should be there and are not, and whose coming no watch would see.
    absent: HashSet<String>,
    /// A folder could not be watched, so full scans have to stand in.
    is_short: bool,
    was_short: bool,
}

impl Watches {
    pub(super) fn new(sender: Sender<Wake>, polls: bool) -> Self {
        let forward = move |event| drop(sender.send(Wake::Event(event)));
        let made = (!polls).then(|| RecommendedWatcher::new(forward, write_events()));
        if let Some(Err(error)) = &made {
            let help = "raise fs.inotify.max_user_instances, then restart loom";
            tracing::warn!(help, "cannot get events ({error}); polling instead");
        }
        let watcher = made.and_then(Result::ok);
        Self { watcher, absent: HashSet::default(), is_short: false, was_short: false }
    }

    pub(super) fn polls(&self) -> bool {
        self.watcher.is_none() || self.is_short
    }

    pub(super) fn is_incomplete(&self) -> bool {
        !self.absent.is_empty()
    }

    /// Watches a folder of coord or the inbox, and the reports in it.
    pub(super) fn add(&mut self, root: &Root, folder: &str) {
        if !cfg!(target_os = "linux") {
            // Elsewhere one watch covers a tree, and each new one restarts the stream.
            if root.woven_folders().contains(&folder) {
                self.watch(root, folder, RecursiveMode::Recursive);
            }
            return;
        }
        self.watch(root, folder, RecursiveMode::NonRecursive);
        self.add_reports(root, folder);
    }

    pub(super) fn add_reports(&mut self, root: &Root, folder: &str) {
        let reports = format!("{folder}/{}", path::INTERPRETATIONS);
        if self.watcher.is_some()
            && root.at(&reports).symlink_metadata().is_ok_and(|it| it.is_dir())
        {
            self.watch(root, &reports, RecursiveMode::Recursive);
        }
    }

    /// Watches the folders above coord, the inbox and the ledger, and gives the woven folders that
    /// have come back. A deleted folder takes its watch along, so only its parent can tell.
    pub(super) fn mend(&mut self, root: &Root, anew: bool) -> Vec<String> {
        if self.watcher.is_none() || !(anew || self.absent.iter().any(|it| root.at(it).is_dir())) {
            return Vec::new();
        }
        let was_absent = std::mem::take(&mut self.absent);
        let [coord, inbox] = root.woven_folders();
        let mut frame: Vec<&str> = vec![""];
        for folder in [path::folder(coord), path::folder(inbox), root.ledger_folder()] {
            frame.extend(folder.match_indices('/').map(|(end, _)| &folder[..end]).chain([folder]));
        }
        for folder in sorted(frame).into_iter().filter(|folder| !path::is_in_lane(folder)) {
            self.watch(root, folder, RecursiveMode::NonRecursive);
        }
        let is_unseen = |folder: &&str| folder.is_empty() || path::is_in_lane(path::folder(folder));
        let unseen = ["", inbox].into_iter().filter(is_unseen);
        self.absent.extend(unseen.filter(|folder| !root.at(folder).is_dir()).map(str::to_owned));
        if was_absent == self.absent { Vec::new() } else { vec![coord.into(), inbox.into()] }
    }

    /// Before a full scan, which tries every watch again.
    pub(super) fn retry_all(&mut self) {
        self.was_short = std::mem::take(&mut self.is_short);
    }

    /// After a full scan.
    pub(super) fn all_retried(&mut self) {
        if std::mem::take(&mut self.was_short) && !self.is_short {
            tracing::info!("every folder is watched again");
        }
    }

    fn watch(&mut self, root: &Root, folder: &str, mode: RecursiveMode) {
        let Some(watcher) = &mut self.watcher else { return };
        let Err(error) = watcher.watch(&root.at(folder), mode) else { return };
        // A folder that is gone or unreadable is the scan's to report and to try again.
        if !matches!(error.kind, ErrorKind::MaxFilesWatch) && root.at(folder).read_dir().is_err() {
            return;
        }
        if !self.is_short && !self.was_short {
            let help = "raise the limit with `sysctl fs.inotify.max_user_watches=524288`";
            let why = notify::Error::new(error.kind);
            tracing::warn!(help, folder, "cannot watch a folder ({why}); polling until it can be");
        }
        self.is_short = true;
    }
}
