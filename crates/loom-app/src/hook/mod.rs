//! The commit hook. Where a manager owns git's hooks, loom joins it, since the manager would overwrite
//! any script of loom's. Elsewhere loom writes its own.

mod managers;
mod outline;
mod scripts;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use loom_format::Result;
use managers::Manager;
use scripts::Scripts;

use crate::fail;
use crate::store::git::Repository;
use crate::store::record::Record;

const HOOKS: [&str; 2] = ["pre-commit", "pre-merge-commit"];

/// What was done to one file.
pub struct Done {
    pub action: &'static str,
    pub path: PathBuf,
    /// The earlier hook, which runs first.
    pub kept: Option<PathBuf>,
    /// The manager whose file it is. The user commits such a file.
    pub manager: Option<&'static str>,
}

pub struct Hooks {
    scripts: Scripts,
    manager: Option<Manager>,
}

fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The text of a hook that git would run.
fn runnable(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|it| it.permissions().mode() & 0o111 != 0)?;
    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether a script or a manager's settings call loom's check, in a line that is no comment.
fn calls_loom(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    lines.any(|line| {
        let id = line
            .trim_start_matches(['-', ' '])
            .strip_prefix("id:")
            .map(|it| it.trim_matches([' ', '"', '\'']));
        matches!(id, Some("loom" | "loom-system"))
            || (line.contains("loom") && line.contains("validate --staged"))
    })
}

impl Hooks {
    pub fn of(root: &Path) -> Result<Self> {
        let of_record = Record::at(root)
            .and_then(|it| Some((it.worktrees().into_iter().next()?, it.marker().folder)));
        let (repository, prefix) = match of_record {
            Some(found) => found,
            None => Repository::require(root).map(|it| (it.clone(), it.prefix(root)))?,
        };
        if prefix.contains('\n') {
            return fail("the root's path has a line break", "rename that folder");
        }
        let arguments =
            format!("validate --staged --root {}", shell_quoted(&format!("./{prefix}")));
        let scripts = Scripts::of(&repository, &arguments)?;
        let manager = Manager::of(&repository.work_tree, &scripts.folder, &prefix, &arguments);
        Ok(Self { scripts, manager })
    }

    /// Whether a commit made now would be checked.
    pub(crate) fn are_installed(&self) -> bool {
        let hook = runnable(&self.scripts.folder.join(HOOKS[0])).unwrap_or_default();
        let by_manager =
            || self.manager.as_ref().is_some_and(|it| it.is_active(HOOKS[0]) && it.has_loom());
        self.scripts.check_commits().unwrap_or_else(|| calls_loom(&hook)) || by_manager()
    }

    pub fn install(&self) -> Result<Vec<Done>> {
        let Some(manager) = &self.manager else { return self.scripts.install() };
        let mut done = manager.join()?;
        self.scripts.uninstall()?;
        if !manager.activate() {
            // Until the manager is set up in this clone.
            done.extend(self.scripts.install()?);
        }
        Ok(done)
    }

    pub fn uninstall(&self) -> Result<Vec<Done>> {
        let left = self.manager.as_ref().map(Manager::leave).transpose()?.unwrap_or_default();
        let mut done = self.scripts.uninstall()?;
        done.retain(|it| left.is_empty() || it.action != "absent");
        Ok(left.into_iter().chain(done).collect())
    }
}
