//! From the system's events to the paths that are worth another look.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use loom_app::Root;
use loom_format::path;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind};

/// How long a file must rest before it counts as whole, when nothing else can tell.
const REST: Duration = Duration::from_secs(1);
/// The same for a file that was seen to be written, on a system that would have told of its close.
const REST_UNCLOSED: Duration = Duration::from_secs(60);

/// The last that was heard of a file.
#[derive(Clone, Copy, PartialEq)]
enum News {
    Written,
    Whole,
}

#[derive(Default)]
pub(super) struct Hints {
    paths: Vec<String>,
    news: HashMap<String, News>,
    pub(super) is_everything: bool,
    /// coord, the inbox, the ledger's folder or one above them came or went.
    pub(super) is_frame_touched: bool,
    /// `_ops/coord/`, which decides the default paths, may have come or gone.
    pub(super) is_layout_touched: bool,
    /// Something that a signal's report may depend on changed.
    pub(super) is_report_touched: bool,
}

impl Hints {
    pub(super) fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    pub(super) fn take_in(&mut self, root: &Root, event: &Event) {
        // After an overflow, folders made meanwhile are unwatched; a full scan watches them again.
        self.is_everything |= event.need_rescan();
        let news = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(_)) => Some(News::Whole),
            EventKind::Modify(ModifyKind::Data(_)) => Some(News::Written),
            EventKind::Access(_) => return,
            _ => None,
        };
        for path in event.paths.iter().filter_map(|path| root.relative(path)) {
            let folders = root.woven_folders().into_iter().chain([root.ledger_folder()]);
            for folder in folders.filter(|folder| path::is_within(folder, &path)) {
                self.is_frame_touched = true;
                self.paths.extend(root.is_woven(folder).then(|| folder.to_owned()));
            }
            self.is_layout_touched |= path::is_within("_ops/coord", &path);
            self.is_report_touched = true;
            if root.is_woven(&path) {
                self.news.extend(news.map(|news| (path.clone(), news)));
                self.paths.push(path);
            }
        }
    }

    pub(super) fn take_paths(&mut self, root: &Root) -> Vec<String> {
        let paths = std::mem::take(&mut self.paths);
        if std::mem::take(&mut self.is_everything) {
            root.woven_folders().map(str::to_owned).into()
        } else {
            paths
        }
    }

    /// Whether a file seems to be still open, where the system will not say for certain. A close
    /// or a move means that it is whole; a hard link brings neither, and macOS reports no close.
    pub(super) fn seems_open(&self, path: &str, age: Duration) -> bool {
        match self.news.get(path) {
            Some(News::Whole) => false,
            Some(News::Written) if cfg!(target_os = "linux") => age < REST_UNCLOSED,
            _ => age < REST,
        }
    }

    pub(super) fn forget_all_but(&mut self, unread: &HashSet<String>) {
        self.news = self.news.drain().filter(|(path, _)| unread.contains(path)).collect();
    }
}

/// These paths, each once, without those that lie in another.
pub(super) fn outermost(paths: Vec<String>) -> Vec<String> {
    let all: HashSet<String> = paths.into_iter().collect();
    let is_inner = |path: &str| path.match_indices('/').any(|(end, _)| all.contains(&path[..end]));
    all.iter().filter(|path| !is_inner(path)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use loom_judge::config::{Config, Paths};
    use notify::event::{CreateKind, DataChange, Flag};

    use super::*;

    fn root() -> Root {
        Root {
            folder: "/root".into(),
            config: Config::with_paths(Paths::standard()),
            signers: None,
            bound: None,
        }
    }

    #[test]
    fn an_overflow_asks_for_everything() {
        let mut hints = Hints::default();
        hints.take_in(&root(), &Event::new(EventKind::Other).set_flag(Flag::Rescan));
        assert_eq!(hints.take_paths(&root()), ["coord", "captain_inbox"]);
    }

    #[test]
    fn without_a_lease_a_file_is_whole_once_closed_or_at_rest() {
        let mut hints = Hints::default();
        let mut seems_open_after = |kind, seconds| {
            hints.take_in(&root(), &Event::new(kind).add_path("/root/coord/x.md".into()));
            hints.seems_open("coord/x.md", Duration::from_secs(seconds))
        };
        assert!(seems_open_after(EventKind::Create(CreateKind::File), 0));
        assert!(!seems_open_after(EventKind::Create(CreateKind::File), 2));
        let written = EventKind::Modify(ModifyKind::Data(DataChange::Any));
        assert_eq!(seems_open_after(written, 2), cfg!(target_os = "linux"));
        assert!(!seems_open_after(EventKind::Access(AccessKind::Close(AccessMode::Write)), 0));
    }
}
