//! Installing loom's git hooks beside whatever hooks are there.
//!
//! A hook that was there moves to a sibling of the hooks folder, among links to all that was beside
//! it. It keeps its name, its depth and its neighbours, on each of which hook managers rely.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use loom_format::{Error, Result};

use crate::store::git::Repository;
use crate::{fail, refuse};

const HOOKS: [&str; 2] = ["pre-commit", "pre-merge-commit"];
const MARK: &str =
    "# Written by `loom hook install`; `loom hook uninstall` puts back what was here.";
const KEPT: &str = ".before-loom";

pub struct Hooks {
    folder: PathBuf,
    /// The line that checks this root.
    check: String,
}

/// What was done to one hook.
pub struct Done {
    pub action: &'static str,
    pub path: PathBuf,
    /// The earlier hook, which runs first.
    pub kept: Option<PathBuf>,
}

fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn script(hook: &str, checks: &BTreeSet<String>) -> String {
    let binary =
        std::env::current_exe().map(|path| path.to_string_lossy().into_owned()).unwrap_or_default();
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
loom={binary}
[ -x "$loom" ] || loom=$(command -v loom) || {{
    echo "{hook}: loom is not installed; install it, or commit with --no-verify" >&2
    exit 2
}}
{checks}"#,
        binary = shell_quoted(&binary),
    )
}

impl Hooks {
    pub fn of(root: &Path) -> Result<Self> {
        let repository = Repository::require(root)?;
        let prefix = repository.prefix(root);
        if prefix.contains('\n') {
            return fail("the root's path has a line break", "rename that folder");
        }
        let folder = repository.hooks_folder()?;
        let root = shell_quoted(&format!("./{prefix}"));
        let check = format!("\"$loom\" validate --staged --root {root} || exit");
        Ok(Self { folder: folder.canonicalize().unwrap_or(folder), check })
    }

    fn kept_folder(&self) -> PathBuf {
        let mut folder = self.folder.components().as_path().as_os_str().to_owned();
        folder.push(KEPT);
        folder.into()
    }

    /// The lines that check roots, if the hook is loom's. One repository may hold several roots.
    fn checks(&self, hook: &str) -> Option<BTreeSet<String>> {
        let text = fs::read_to_string(self.folder.join(hook)).ok()?;
        let checks = text.lines().filter(|line| line.starts_with("\"$loom\" "));
        text.contains(MARK).then(|| checks.map(str::to_owned).collect())
    }

    pub(crate) fn are_installed(&self) -> bool {
        HOOKS.iter().all(|hook| self.checks(hook).is_some_and(|it| it.contains(&self.check)))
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
            Ok(Done { action, path, kept })
        };
        HOOKS.iter().map(done).collect()
    }

    pub fn install(&self) -> Result<Vec<Done>> {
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
        self.each("write", |hook| {
            fs::create_dir_all(&self.folder)?;
            if foreign.contains(&hook) {
                fs::create_dir_all(self.kept_folder())?;
                fs::rename(self.folder.join(hook), self.kept_folder().join(hook))?;
            }
            self.link_neighbours()?;
            let mut checks = self.checks(hook).unwrap_or_default();
            checks.insert(self.check.clone());
            self.write(hook, &checks).map(|()| "installed")
        })
    }

    pub fn uninstall(&self) -> Result<Vec<Done>> {
        let done = self.each("restore", |hook| {
            let mut checks = self.checks(hook).unwrap_or_default();
            if !checks.remove(&self.check) {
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
