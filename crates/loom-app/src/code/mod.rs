//! Holding the code to the keystones: `context`, `check`, `permit` and claims.

pub mod check;
pub mod claims;
pub mod context;
pub mod coverage;
pub mod permit;
mod rulebook;

use std::path::{Component, Path, PathBuf};

use loom_format::text::nfc;
use loom_format::{Error, Result, path};

pub(crate) use self::rulebook::Rulebook;
use crate::environment::working_folder;
use crate::store::git::Repository;
use crate::store::record::Record;
use crate::{Root, identity};

/// Where the code is: the worktree that this process runs in, else one of the root's, else the root.
pub(crate) struct Place {
    pub(crate) repository: Option<Repository>,
    pub(crate) top: PathBuf,
    /// The files and folders of a root that lies among the code. No keystone governs those.
    own: Vec<String>,
}

impl Place {
    pub(crate) fn of(root: &Root) -> Self {
        let here = working_folder().and_then(|it| Repository::around(&it));
        let of_root = || match Record::at(&root.folder).map(|it| it.worktrees()) {
            Some(all) => {
                let is_bound = |it: &&Repository| {
                    root.bound.is_some() && identity::of_worktree(it) == root.bound
                };
                all.iter().find(is_bound).or(all.first()).cloned()
            }
            None => Repository::around(&root.folder),
        };
        Self::within(root, here.filter(|it| Record::at(&it.work_tree).is_none()).or_else(of_root))
    }

    pub(crate) fn within(root: &Root, repository: Option<Repository>) -> Self {
        let top = repository.as_ref().map_or(&root.folder, |it| &it.work_tree);
        let top = top.canonicalize().unwrap_or_else(|_| top.clone());
        let folders = root.woven_folders().map(String::from).into_iter();
        let own = folders
            .chain(root.line_files())
            .chain([root.config.documents_folder(), crate::store::CACHE.into()]);
        let own =
            own.filter_map(|it| Some(root.at(&it).strip_prefix(&top).ok()?.to_str()?.to_owned()));
        Self { own: own.collect(), repository, top }
    }

    pub(crate) fn git(&self) -> Result<&Repository> {
        let message = || format!("{} is not in a git repository", self.top.display());
        self.repository
            .as_ref()
            .ok_or_else(|| Error::failed(message(), "run this in a worktree of the code"))
    }

    pub(crate) fn is_code(&self, path: &str) -> bool {
        !self.own.iter().any(|it| path::is_within(path, it))
    }

    /// Every file of the code that is not ignored: its path as globs take it, and as the disk has it.
    pub(crate) fn files(&self) -> Vec<(String, PathBuf)> {
        let on_disk = || {
            let walk = walkdir::WalkDir::new(&self.top)
                .into_iter()
                .flatten()
                .filter(|it| !it.file_type().is_dir());
            walk.filter_map(|it| Some(it.path().strip_prefix(&self.top).ok()?.to_owned())).collect()
        };
        let all =
            self.repository.as_ref().and_then(|it| it.code_files().ok()).unwrap_or_else(on_disk);
        let named = all.into_iter().map(|it| (nfc(&it.to_string_lossy()).into_owned(), it));
        named.filter(|it| self.is_code(&it.0)).collect()
    }

    /// An absolute path as one from the top. Neither it nor its folders need exist.
    fn below_top(&self, whole: &Path) -> Option<String> {
        let mut spelled = PathBuf::new();
        for part in whole.components() {
            if part == Component::ParentDir { _ = spelled.pop() } else { spelled.push(part) }
        }
        let real = |folder: &Path| {
            Some(folder.canonicalize().ok()?.join(spelled.strip_prefix(folder).ok()?))
        };
        let mut ways =
            spelled.ancestors().skip(1).filter_map(real).take(1).chain([spelled.clone()]);
        ways.find_map(|it| {
            Some(nfc(&it.strip_prefix(&self.top).ok()?.to_string_lossy()).into_owned())
        })
    }

    /// What a path on the command line means. It is from the working folder, unless only the top has it.
    pub(crate) fn locate(&self, given: &Path) -> Option<String> {
        let ways = [working_folder().unwrap_or_default(), self.top.clone()]
            .map(|it| self.below_top(&it.join(given)));
        let exists = |it: &&String| self.top.join(it).symlink_metadata().is_ok();
        ways.iter().flatten().find(exists).or(ways.iter().flatten().next()).cloned()
    }

    pub(crate) fn require(&self, given: &Path) -> Result<String> {
        let message = || format!("{} is not in {}", given.display(), self.top.display());
        self.locate(given)
            .ok_or_else(|| Error::refused(message(), "name a file or a folder of the code"))
    }

    /// A glob as it is stored. One that is absolute, or that names something in the working folder and
    /// nothing at the top, is written from the top.
    pub(crate) fn glob(&self, given: &str) -> String {
        let (given, exists) = (given.trim(), |path: PathBuf| path.symlink_metadata().is_ok());
        let is_local = given.starts_with("./")
            || given == "."
            || (exists(given.into()) && !exists(self.top.join(given)));
        let whole = working_folder().unwrap_or_default().join(given);
        match self.below_top(&whole).filter(|_| is_local || given.starts_with('/')) {
            Some(path) if path.is_empty() => "**".into(),
            Some(path) if !path.contains('/') => format!("/{path}"),
            Some(path) => path,
            None => nfc(given).into_owned(),
        }
    }

    /// The globs in some arguments, each of which may list several with commas.
    pub(crate) fn globs(&self, given: &[String]) -> Vec<String> {
        let listed = given.iter().flat_map(|it| match self.top.join(it).exists() {
            true => vec![it.clone()],
            false => loom_format::artifact::scope::listed_globs(it),
        });
        listed.map(|it| self.glob(&it)).collect()
    }
}
