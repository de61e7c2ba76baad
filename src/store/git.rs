//! What loom needs to know of the git repository around a root, read from its files.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) struct Repository {
    pub(crate) work_tree: PathBuf,
    /// This worktree's own git folder.
    pub(crate) git_dir: PathBuf,
}

/// The files by which git marks an operation that is under way.
const MARKERS: [&str; 6] =
    ["index.lock", "MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

impl Repository {
    pub(crate) fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|work_tree| {
            let dot_git = work_tree.join(".git");
            let git_dir = if dot_git.is_dir() {
                dot_git
            } else {
                work_tree.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim())
            };
            Some(Self { work_tree: work_tree.to_owned(), git_dir })
        })
    }

    /// The main worktree, if this is a linked one and the repository is not bare.
    pub(crate) fn main_work_tree(&self) -> Option<PathBuf> {
        let common = fs::read_to_string(self.git_dir.join("commondir")).ok()?;
        let common = self.git_dir.join(common.trim()).canonicalize().ok()?;
        common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
    }

    /// The marker of an operation that is rewriting the tree, or has stopped half way.
    pub(crate) fn operation(&self) -> Option<&'static str> {
        MARKERS.into_iter().find(|marker| self.git_dir.join(marker).symlink_metadata().is_ok())
    }
}
