//! Which root a command means.

use std::path::{Path, PathBuf};

use loom_format::trust::{Basis, charter};
use loom_format::{Error, Result};
use loom_judge::config;

use super::git::Repository;
use super::record::Record;
use super::root::{Root, canonical};
use crate::refusal::fail;

const MOVE: &str =
    "run `loom init --own-branch`, which moves the root to a branch that all worktrees share";

impl Root {
    /// Whether a folder has a root's own files. A link to the record is none.
    pub(crate) fn is_in(folder: &Path) -> bool {
        let has = |name: &str| folder.join(name).exists();
        let has_folder =
            |name: &str| folder.join(name).is_dir() && !Record::is_link(&folder.join(name));
        let is_in_lane = folder.ancestors().take(3).any(|it| it.ends_with("_captain"));
        let is_marked =
            has(config::FILE_NAME) || has(charter::FILE_NAME) || has(".loom.yaml.icloud");
        !is_in_lane
            && (is_marked
                || has_folder("_ops/coord")
                || (has_folder("coord") && !folder.ends_with("_ops")))
    }

    /// The root at `given`, else the nearest one upward. In a repository that has a record, it is that.
    pub fn find(given: Option<&Path>, signers: Option<&Path>) -> Result<Self> {
        let root = Self::with_settings(&Self::folder(given)?)?;
        let is_copy = || {
            Record::at(&root.folder).is_none()
                && Repository::around(&root.folder).is_some_and(|it| it.is_linked())
        };
        if root.config.shares_worktrees && is_copy() {
            return fail(
                "this linked worktree has only a copy of a root that says `worktrees: shared`",
                MOVE,
            );
        }
        root.ready(signers)
    }

    /// The same for a hook, which runs at every step: nothing is gathered, and settings that cannot be read
    /// give way to the charter's.
    pub fn find_as_it_stands(given: Option<&Path>, signers: Option<&Path>) -> Result<Self> {
        let folder = Self::folder(given)?;
        let root = Self::by_settings_or_charter(&folder, signers)?;
        if root.config.trust.basis == Basis::Charter {
            Ok(root)
        } else {
            Self::with_settings(&folder).map(|_| root)
        }
    }

    /// Where that root is. Its settings are not read.
    pub fn folder(given: Option<&Path>) -> Result<PathBuf> {
        let start = canonical(given.unwrap_or(Path::new(".")))?;
        for folder in start.ancestors() {
            let is_root = (given.is_none() || folder == start) && Self::is_in(folder);
            if !is_root && !folder.join(".git").exists() {
                continue;
            }
            if let Some(repository) = Repository::around(folder)
                && let Some(record) = Record::find(&repository)?
                && (!is_root || record.replaces(&repository.prefix(folder)))
            {
                return Ok(record.folder);
            }
            match (is_root, given) {
                (true, _) => return Ok(folder.to_owned()),
                (false, Some(_)) => break,
                (false, None) => {}
            }
        }
        let repository = Repository::around(&start);
        let help = match repository.as_ref().map(Repository::main_work_tree) {
            Some(Some(main)) if Self::is_in(&main) => MOVE,
            Some(_) => {
                "run `loom init --agents AZL,BOW` to make a root, or `loom sync` to fetch the team's; or name one with --root"
            }
            None => "run `loom init --agents AZL,BOW` to make a root, or name one with --root",
        };
        let or_above = if given.is_some() { "" } else { " or above it" };
        Err(Error::failed(
            format!("no loom.yaml, coord/ or _ops/coord/ in {}{or_above}", start.display()),
            help,
        ))
    }
}
