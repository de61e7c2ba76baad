//! Whether git, or a hook, is in the middle of something.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::repository::Repository;
use crate::store::read::{self, Version};
use crate::store::record::Record;

/// The files by which git marks an operation that is under way.
const MARKERS: [&str; 7] = [
    "index.lock",
    "MERGE_HEAD",
    "rebase-merge",
    "rebase-apply",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
];

/// No git command holds the index this long. Only Linux can also tell that none is running.
const ABANDONED: Duration = Duration::from_secs(if cfg!(target_os = "linux") { 30 } else { 600 });

/// The commands that change the tree, or run hooks that do, at moments when no marker shows.
const COMMANDS: [&str; 15] = [
    "am",
    "apply",
    "checkout",
    "cherry-pick",
    "clean",
    "commit",
    "merge",
    "mv",
    "pull",
    "rebase",
    "reset",
    "restore",
    "revert",
    "stash",
    "switch",
];

impl Repository {
    /// The marker of an operation that is rewriting the tree, or has stopped half way.
    pub fn operation(&self) -> Option<&'static str> {
        MARKERS.into_iter().find(|marker| self.has_marker(marker))
    }

    fn has_marker(&self, marker: &str) -> bool {
        let is_there = |name: &str| self.git_dir.join(name).symlink_metadata().is_ok();
        match marker {
            "index.lock" => self.has_index_lock(),
            // With reftable these are no files, but the message that comes with them is.
            "CHERRY_PICK_HEAD" | "REVERT_HEAD" if is_there("MERGE_MSG") && is_there("reftable") => {
                self.commit(marker).is_ok_and(|it| it.is_some())
            }
            _ => is_there(marker),
        }
    }

    pub(crate) fn has_index_lock(&self) -> bool {
        self.git_dir.join("index.lock").symlink_metadata().is_ok()
            && self.abandoned_lock().is_none()
    }

    /// The lock of the index, if a git that was killed has left it. It is not loom's to delete.
    pub fn abandoned_lock(&self) -> Option<PathBuf> {
        let lock = self.git_dir.join("index.lock");
        let age = lock.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()?;
        (age > ABANDONED && self.running_command().is_none()).then_some(lock)
    }

    /// What git, or a hook, is doing in this work tree.
    pub fn at_work(&self) -> Option<&'static str> {
        self.operation().or_else(|| self.running_command())
    }

    /// What may be changing the tree under a command, and whether that ends by itself. A commit
    /// changes no file, and a git that has called loom as its hook waits for it.
    pub(crate) fn change_under_way(&self) -> Option<(&'static str, bool)> {
        let is_there = |marker: &&str| self.has_marker(marker);
        let [lock, lasting @ ..] = MARKERS;
        let parent_of = |process: &String| {
            let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
            Some(status.lines().find_map(|it| it.strip_prefix("PPid:"))?.trim().to_owned())
        };
        let callers = Vec::from_iter(std::iter::successors(Some("self".to_owned()), parent_of));
        let running = || {
            self.command_among(|process, command| {
                command != "commit" && !callers.iter().any(|it| process.ends_with(it))
            })
        };
        let passing = || {
            Some(lock)
                .filter(|it| is_there(it) && std::env::var_os("GIT_INDEX_FILE").is_none())
                .or_else(running)
        };
        passing()
            .map(|it| (it, true))
            .or_else(|| lasting.into_iter().find(is_there).map(|it| (it, false)))
    }

    /// A git command or a hook framework that is running in this work tree. Only Linux can tell.
    pub fn running_command(&self) -> Option<&'static str> {
        self.command_among(|_, _| true)
    }

    fn command_among(&self, counts: impl Fn(&Path, &str) -> bool) -> Option<&'static str> {
        let processes = fs::read_dir("/proc").ok()?.flatten();
        let is_process = |entry: &fs::DirEntry| {
            entry.file_name().to_str().is_some_and(|it| it.parse::<u32>().is_ok())
        };
        processes.filter(is_process).find_map(|process| {
            let folder = process.path();
            command_of(&folder).filter(|it| counts(&folder, it) && self.is_workplace(&folder))
        })
    }

    /// A sandbox hides where the user's other processes work. They are then assumed to work here,
    /// unless this is the record, which no command on the code touches.
    fn is_workplace(&self, process: &Path) -> bool {
        match fs::read_link(process.join("cwd")) {
            Ok(folder) => Self::around(&folder).is_some_and(|it| it.work_tree == self.work_tree),
            Err(error) => {
                let user = rustix::process::geteuid().as_raw();
                let is_own = process.metadata().is_ok_and(|it| it.uid() == user);
                is_own
                    && error.kind() == std::io::ErrorKind::PermissionDenied
                    && Record::at(&self.work_tree).is_none()
            }
        }
    }

    /// The size of the stash's log, which grows with a push and shrinks with a pop, and its age.
    pub fn stash(&self) -> (u64, Duration) {
        /// With reftable only git can read that log, so it is asked once for each version of the refs.
        static KNOWN: Mutex<Option<(Version, u64)>> = Mutex::new(None);
        let at = |name: &str| {
            self.common_dir()
                .join(name)
                .metadata()
                .ok()
                .filter(|_| Record::at(&self.work_tree).is_none())
        };
        let Some(tables) = at("reftable/tables.list") else {
            return at("logs/refs/stash")
                .map_or((0, Duration::MAX), |log| (log.len(), read::age(&log)));
        };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|it| it.0 != Version::of(&tables));
        let size = || self.run(&["stash", "list", "--format=%H"]).unwrap_or_default().len() as u64;
        (known.get_or_insert_with(|| (Version::of(&tables), size())).1, read::age(&tables))
    }
}

fn command_of(process: &Path) -> Option<&'static str> {
    let program = fs::read_to_string(process.join("comm")).ok()?;
    let program = program.trim_end();
    if !(["git", "pre-commit", "prek"].contains(&program) || program.starts_with("python")) {
        return None;
    }
    let line = fs::read(process.join("cmdline")).ok()?;
    command(program, &String::from_utf8_lossy(&line).split('\0').skip(1).collect::<Vec<_>>())
}

fn command(program: &str, args: &[&str]) -> Option<&'static str> {
    if program != "git" {
        let is_framework = |arg: &&str| arg.ends_with("pre_commit") || arg.ends_with("/pre-commit");
        return (!program.starts_with("python") || args.iter().take(3).any(is_framework))
            .then_some("pre-commit");
    }
    let mut args = args.iter();
    loop {
        match *args.next()? {
            "-c" | "-C" | "--git-dir" | "--work-tree" => drop(args.next()),
            option if option.starts_with('-') => {}
            "stash" if args.as_slice().first() == Some(&"list") => return None,
            name => return COMMANDS.into_iter().find(|known| *known == name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_touch_the_tree_count() {
        assert_eq!(command("git", &["-c", "a=b", "--no-pager", "stash", "-u"]), Some("stash"));
        assert_eq!(command("git", &["-C", "commit", "log", "stash"]), None);
        assert_eq!(command("python3", &["-mpre_commit", "hook-impl"]), Some("pre-commit"));
        assert_eq!(command("python3", &["agent.py"]), None);
    }
}
