//! loom's own scripts, beside whatever hooks are there.
//!
//! A hook that was there moves to a sibling of the hooks folder, among links to all that was beside
//! it. It keeps its name, its depth and its neighbours, on each of which hook managers rely.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use loom_format::text::sha256;
use loom_format::{Error, Result};

use super::{Done, HOOKS, runnable};
use crate::refuse;
use crate::store::git::Repository;

const MARK: &str =
    "# Written by `loom hook install`; `loom hook uninstall` puts back what was here.";
const KEPT: &str = ".before-loom";

/// The start of a line that checks only the repository with this mark in its own settings.
const ONLY_IF: &str = "[ \"$(git config --local loom.hook)\" != ";

pub(super) struct Scripts {
    repository: Repository,
    pub(super) folder: PathBuf,
    /// The line that checks this root.
    check: String,
    /// Where other repositories use the folder too, what tells this one from them.
    mark: Option<String>,
}

/// It names no path of this machine, since the folder may be committed.
fn script(hook: &str, checks: &BTreeSet<String>) -> String {
    let checks: String = checks.iter().map(|check| format!("{check}\n")).collect();
    format!(
        r#"#!/bin/sh
{MARK}
kept="$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P){KEPT}"
# Another hook that is a link to this one means the earlier hook.
if [ -L "$0" ] && [ -L "$kept/${{0##*/}}" ]; then
    exec "$kept/${{0##*/}}" "$@"
fi
earlier="$kept/{hook}"
if [ -x "$earlier" ]; then
    "$earlier" "$@" || exit
fi
missing() {{
    echo "{hook}: loom is not installed; install it, or commit with --no-verify" >&2
    exit 2
}}
loom=$(git config --local loom.binary)
[ -x "$loom" ] || loom=$(command -v loom) || loom=missing
{checks}"#
    )
}

impl Scripts {
    pub(super) fn of(repository: &Repository, arguments: &str) -> Result<Self> {
        let real = |folder: PathBuf| folder.canonicalize().unwrap_or(folder);
        let (folder, common) = (real(repository.hooks_folder()?), real(repository.common_dir()));
        let is_own = folder.starts_with(&repository.work_tree) || folder.starts_with(&common);
        let known =
            (!is_own).then(|| repository.ask(&["config", "--local", "loom.hook"])).transpose()?;
        let fresh = || sha256(common.as_os_str().as_encoded_bytes())[..12].to_owned();
        let mark = known.map(|it| {
            it.filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_hexdigit()))
                .unwrap_or_else(fresh)
        });
        let condition =
            mark.as_ref().map(|mark| format!("{ONLY_IF}{mark} ] || ")).unwrap_or_default();
        let check = format!("{condition}\"$loom\" {arguments} || exit");
        Ok(Self { repository: repository.clone(), folder, check, mark })
    }

    fn kept_folder(&self) -> PathBuf {
        let mut folder = self.folder.components().as_path().as_os_str().to_owned();
        folder.push(KEPT);
        folder.into()
    }

    /// The lines that check roots, if the hook is loom's. One repository may hold several roots.
    fn checks(&self, hook: &str) -> Option<BTreeSet<String>> {
        let text = fs::read_to_string(self.folder.join(hook)).ok()?;
        let checks =
            text.lines().filter(|line| line.starts_with("\"$loom\" ") || line.starts_with(ONLY_IF));
        text.contains(MARK).then(|| checks.map(str::to_owned).collect())
    }

    /// Whether git runs this root's check before a commit. `None` if that hook is not loom's.
    pub(super) fn check_commits(&self) -> Option<bool> {
        let is_runnable = runnable(&self.folder.join(HOOKS[0])).is_some();
        let is_its_own = |line: &String| *line == self.check || self.is_for_all(line);
        Some(self.checks(HOOKS[0])?.iter().any(is_its_own) && is_runnable)
    }

    /// Whether a line is this root's check with no condition, which other repositories would run too.
    fn is_for_all(&self, line: &str) -> bool {
        self.mark.is_some() && self.check.ends_with(line)
    }

    fn each(
        &self,
        verb: &str,
        act: impl Fn(&str) -> io::Result<&'static str>,
    ) -> Result<Vec<Done>> {
        let done = |hook: &&str| {
            let path = self.folder.join(hook);
            let action = act(hook).map_err(Error::io(verb, &path.to_string_lossy()))?;
            let kept =
                Some(self.kept_folder().join(hook)).filter(|kept| kept.symlink_metadata().is_ok());
            Ok(Done { action, path, kept, manager: None })
        };
        HOOKS.iter().map(done).collect()
    }

    pub(super) fn install(&self) -> Result<Vec<Done>> {
        let is_foreign = |hook: &&str| {
            self.checks(hook).is_none() && self.folder.join(hook).symlink_metadata().is_ok()
        };
        // Settled before any is written, since one may be a link to the other.
        let foreign: Vec<&str> = HOOKS.into_iter().filter(is_foreign).collect();
        for hook in &foreign {
            let (path, kept) = (self.folder.join(hook), self.kept_folder().join(hook));
            if kept.symlink_metadata().is_ok() && fs::read(&kept).ok() != fs::read(&path).ok() {
                let (path, kept) = (path.display(), kept.display());
                let message =
                    format!("{path} has replaced loom's hook, and an earlier one is in {kept}");
                return refuse(message, "merge the two or delete one, then install again");
            }
        }
        let binary = std::env::current_exe().map(|it| it.to_string_lossy().into_owned()).ok();
        for (key, value) in [("loom.binary", &binary), ("loom.hook", &self.mark)] {
            value
                .as_ref()
                .map(|it| self.repository.ask(&["config", "--local", key, it]))
                .transpose()?;
        }
        self.each("write", |hook| {
            fs::create_dir_all(&self.folder)?;
            if foreign.contains(&hook) {
                fs::create_dir_all(self.kept_folder())?;
                fs::rename(self.folder.join(hook), self.kept_folder().join(hook))?;
            }
            self.link_neighbours()?;
            let mut checks = self.checks(hook).unwrap_or_default();
            checks.retain(|it| !self.is_for_all(it));
            checks.insert(self.check.clone());
            self.write(hook, &checks).map(|()| "installed")
        })
    }

    pub(super) fn uninstall(&self) -> Result<Vec<Done>> {
        let done = self.each("restore", |hook| {
            let mut checks = self.checks(hook).unwrap_or_default();
            if checks.extract_if(.., |it| *it == self.check || self.is_for_all(it)).count() == 0 {
                return Ok("absent");
            }
            let (path, kept) = (self.folder.join(hook), self.kept_folder().join(hook));
            match (checks.is_empty(), kept.symlink_metadata()) {
                (false, _) => self.write(hook, &checks).map(|()| "removed"),
                (true, Ok(_)) => fs::rename(kept, path).map(|()| "restored"),
                (true, Err(_)) => fs::remove_file(path).map(|()| "removed"),
            }
        })?;
        if done.iter().all(|done| done.kept.is_none()) {
            // Only loom's links go. Anything else that has been put there stays, with its folder.
            let entries = fs::read_dir(self.kept_folder()).into_iter().flatten().flatten();
            for link in entries.filter(|it| {
                it.path().read_link().is_ok_and(|to| to == self.link_target(&it.file_name()))
            }) {
                let _ = fs::remove_file(link.path());
            }
            let _ = fs::remove_dir(self.kept_folder());
        }
        Ok(done)
    }

    /// The one of loom's hooks that a neighbour is a link to.
    fn aliased_hook(&self, name: &std::ffi::OsStr) -> Option<&'static str> {
        let target = self.folder.join(self.folder.join(name).read_link().ok()?);
        HOOKS.into_iter().find(|hook| self.folder.join(hook) == target)
    }

    fn link_target(&self, name: &std::ffi::OsStr) -> PathBuf {
        let outside = Path::new("..").join(self.folder.file_name().unwrap_or_default()).join(name);
        self.aliased_hook(name).map_or(outside, PathBuf::from)
    }

    fn link_neighbours(&self) -> io::Result<()> {
        if !self.kept_folder().is_dir() {
            return Ok(());
        }
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            let (text, link) = (name.to_string_lossy(), self.kept_folder().join(&name));
            // A tool that wraps loom's hook leaves it here under another name.
            let is_looms = HOOKS.contains(&&*text)
                || (self.checks(&text).is_some() && self.aliased_hook(&name).is_none());
            if !is_looms && !text.ends_with(".sample") && link.symlink_metadata().is_err() {
                symlink(self.link_target(&name), link)?;
            }
        }
        Ok(())
    }

    fn write(&self, hook: &str, checks: &BTreeSet<String>) -> io::Result<()> {
        let mut draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o777))
            .tempfile_in(&self.folder)?;
        draft.write_all(script(hook, checks).as_bytes())?;
        draft.persist(self.folder.join(hook)).map(drop).map_err(|failure| failure.error)
    }
}
