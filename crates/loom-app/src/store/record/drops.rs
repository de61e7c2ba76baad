//! How a file that is dropped in any worktree arrives. coord and the inbox are links to the record
//! there. Where a real folder has taken a link's place, its new files are moved over.

use std::fs;
use std::io;
use std::path::Path;

use loom_format::text::sha256;
use loom_format::{Stamp, path};
use loom_judge::config::Paths;

use super::{Branch, PLACE, Record};
use crate::store::git::Repository;
use crate::store::{Root, read};

/// One folder of the record, as one worktree has it.
struct Door<'a> {
    root: &'a Root,
    worktree: &'a Repository,
    /// From the root.
    folder: &'a str,
    /// From the top of the worktree.
    place: String,
}

impl Record {
    /// A worktree that cannot be written to, as in a sandbox, is left to the next command.
    pub fn gather(&self, root: &Root) {
        self.register();
        let prefix = self.marker().folder;
        let place = |folder: &str| path::join(&prefix, folder).unwrap_or_default();
        let worktrees = self.worktrees();
        if worktrees.first().is_none_or(|it| it.exclude(&root.woven_folders().map(place)).is_err())
        {
            return;
        }
        for worktree in &worktrees {
            for folder in root.woven_folders() {
                _ = Door { root, worktree, folder, place: place(folder) }.open();
            }
        }
    }

    /// Whether this is one of loom's links, perhaps from before the clone was moved.
    pub(crate) fn is_link(at: &Path) -> bool {
        at.read_link().is_ok_and(|to| to.ancestors().any(|it| it.ends_with(PLACE)))
    }
}

impl Door<'_> {
    fn open(&self) -> io::Result<()> {
        let (at, real) = (self.worktree.work_tree.join(&self.place), self.root.at(self.folder));
        // Where it can be, the link is relative, so that a copy of the clone has its own.
        let up = || Path::new(&"../".repeat(self.place.matches('/').count())).to_owned();
        let target =
            real.strip_prefix(&self.worktree.work_tree).map_or(real.clone(), |it| up().join(it));
        if at.is_symlink() {
            if !Record::is_link(&at) || at.read_link()? == target {
                return Ok(());
            }
            fs::remove_file(&at)?;
        }
        let Some(tracked) = self.tracked() else { return Ok(()) };
        // Otherwise one command could make the link while another still empties the folder, through that link.
        let only_one = fs::File::open(&self.worktree.git_dir)?;
        only_one.lock()?;
        if at.is_dir() && !at.is_symlink() {
            self.empty(&at, &tracked)?;
        }
        if tracked.is_empty() && !self.is_stashed() {
            fs::create_dir_all(&real)?;
            at.parent().map(fs::create_dir_all).transpose()?;
            std::os::unix::fs::symlink(target, at)?;
        }
        Ok(())
    }

    /// `git stash --all` takes the link away, and its `pop` fails if there is another by then.
    fn is_stashed(&self) -> bool {
        let git = Branch::at(&self.worktree.work_tree);
        let stashes = git
            .run(&["rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash"])
            .unwrap_or_default();
        let links: String = stashes.lines().map(|it| format!("{it}^3:{}\n", self.place)).collect();
        !links.is_empty()
            && git
                .feed(&["cat-file", "--batch-check"], links.as_bytes())
                .is_ok_and(|it| it.contains(" blob "))
    }

    fn is_git_idle(&self) -> bool {
        let git_dir = &self.worktree.git_dir;
        let is_being_added = git_dir.join("locked").exists() && !git_dir.join("index").exists();
        !self.worktree.has_index_lock() && !is_being_added
    }

    /// The files that the worktree's branch has there, as one from before the record had its own.
    fn tracked(&self) -> Option<foldhash::HashSet<String>> {
        let list = || {
            Branch::at(&self.worktree.work_tree).run(&["ls-files", "-z", "--", &self.place]).ok()
        };
        let listed = self.is_git_idle().then(list)??;
        let below =
            |it: &str| Some(it.strip_prefix(&self.place)?.trim_start_matches('/').to_owned());
        Some(listed.split('\0').filter_map(below).collect())
    }

    /// From a folder that may be the user's own, only stamped files and copies are taken.
    fn empty(&self, at: &Path, tracked: &foldhash::HashSet<String>) -> io::Result<()> {
        let is_looms = |paths: Paths| [paths.coord, paths.inbox].iter().any(|it| it == self.folder);
        let takes_all =
            tracked.is_empty() && (is_looms(Paths::standard()) || is_looms(Paths::ops()));
        let index = read::Version::at(&self.worktree.git_dir.join("index"));
        for entry in walkdir::WalkDir::new(at)
            .follow_root_links(false)
            .contents_first(true)
            .into_iter()
            .flatten()
        {
            let below = entry.relative_path().to_string_lossy();
            let (name, to) = (path::name(&below), format!("{}/{below}", self.folder));
            let is_copy = || {
                fs::read(self.root.at(&to)).is_ok_and(|it| fs::read(entry.path()).ok() == Some(it))
            };
            if entry.file_type().is_dir() {
                if tracked.is_empty() && fs::remove_dir(entry.path()).is_ok() {
                    fs::create_dir_all(self.root.at(&to))?;
                }
            } else if entry.file_type().is_file()
                && !tracked.contains(&*below)
                && (takes_all
                    || (Stamp::parse(name).is_ok() && !path::is_passed_over(name))
                    || is_copy())
            {
                // A checkout that has begun since writes files that were not tracked then.
                if !self.is_git_idle()
                    || read::Version::at(&self.worktree.git_dir.join("index")) != index
                {
                    return Err(io::ErrorKind::Interrupted.into());
                }
                _ = self.bring(entry.path(), &to);
            }
        }
        Ok(())
    }

    /// A file whose name is taken by another goes into a folder beside it, so that both count.
    fn bring(&self, from: &Path, to: &str) -> io::Result<()> {
        let refused = |error: loom_format::Error| io::Error::other(error.message);
        self.root.make_folder(path::folder(to)).map_err(refused)?;
        // With a hard link, a program that is still writing the file goes on writing it here.
        if fs::hard_link(from, self.root.at(to)).is_err() {
            let (file, metadata) = read::open(from)?;
            if read::has_writer(&file) == Some(true) {
                return Ok(());
            }
            let bytes = read::head(&file, &metadata, u64::MAX)?;
            let is_placed = self.root.create(to, &bytes).map_err(refused)?
                || fs::read(self.root.at(to))? == bytes;
            if !is_placed {
                self.root.create(&path::aside(to, &sha256(&bytes)), &bytes).map_err(refused)?;
            }
        }
        fs::remove_file(from)
    }
}
