//! The git repository around a root.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use loom_format::{Error, Result};

use super::blobs::Blobs;
use crate::refusal::fail;

#[derive(Clone)]
pub struct Repository {
    pub work_tree: PathBuf,
    /// This worktree's own git folder.
    pub git_dir: PathBuf,
    blobs: Arc<Mutex<Option<Blobs>>>,
    /// For git's environment.
    variables: Vec<(&'static str, OsString)>,
}

impl Repository {
    /// Found from git's files alone, which is cheap enough for every pass.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|work_tree| {
            let dot_git = work_tree.join(".git");
            let git_dir = if dot_git.is_dir() {
                dot_git
            } else {
                work_tree.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim())
            };
            Some(Self {
                work_tree: work_tree.to_owned(),
                git_dir,
                blobs: Arc::default(),
                variables: Vec::new(),
            })
        })
    }

    pub(crate) fn require(folder: &Path) -> Result<Self> {
        Self::around(folder).ok_or_else(|| {
            let message = format!("{} is not in a git repository", folder.display());
            Error::failed(message, "run `git init` first; plain `loom validate` needs no git")
        })
    }

    /// The git folder that all worktrees share.
    pub(crate) fn common_dir(&self) -> PathBuf {
        let named = fs::read_to_string(self.git_dir.join("commondir")).ok();
        let named = named.and_then(|common| self.git_dir.join(common.trim()).canonicalize().ok());
        named.unwrap_or_else(|| self.git_dir.clone())
    }

    pub(crate) fn is_linked(&self) -> bool {
        self.git_dir.join("commondir").exists()
    }

    /// The main worktree, if this is a linked one and the repository is not bare.
    pub(crate) fn main_work_tree(&self) -> Option<PathBuf> {
        let common = self.common_dir();
        let is_linked = common != self.git_dir && common.ends_with(".git");
        common.parent().filter(|_| is_linked).map(Path::to_owned)
    }

    /// A folder's path from the top of the work tree.
    pub fn prefix(&self, folder: &Path) -> String {
        folder.strip_prefix(&self.work_tree).unwrap_or(Path::new("")).to_string_lossy().into_owned()
    }

    /// git, run from the top of the work tree as hooks are. `GIT_INDEX_FILE` is kept: with
    /// `commit -a` and `commit PATH` it names the index that is being committed.
    pub(super) fn git(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(args).current_dir(&self.work_tree).stdin(Stdio::null());
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("GIT_OPTIONAL_LOCKS", "0");
        git.envs(self.variables.iter().cloned());
        git
    }

    pub(super) fn with_variables(&self, variables: Vec<(&'static str, OsString)>) -> Self {
        Self { variables, blobs: Arc::default(), ..self.clone() }
    }

    pub(super) fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        Self::output(args[0], &mut self.git(args))
    }

    pub(super) fn output(name: &str, git: &mut Command) -> Result<Vec<u8>> {
        let output = git.output().map_err(cannot_run)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        let message = format!("`git {name}` failed: {}", cause.lines().next().unwrap_or_default());
        fail(message, "see that `git status` works here")
    }

    /// One line of output, or `None` if git says no.
    pub fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.git(args).output().map_err(cannot_run)?;
        // git exits with 1 for "no", and with 128 when it cannot answer.
        if output.status.code().is_none_or(|code| code > 1) {
            return self.run(args).map(|_| None);
        }
        let line = String::from_utf8_lossy(&output.stdout);
        Ok(output.status.success().then(|| line.trim_end_matches('\n').into()))
    }

    /// The first file at or below these paths that a sparse checkout leaves out.
    pub(crate) fn left_out(&self, paths: &[String]) -> Option<String> {
        self.git_dir.join("info/sparse-checkout").metadata().ok()?;
        let list = ["--literal-pathspecs", "ls-files", "-t", "-z", "--"].into_iter();
        let listed =
            self.run(&Vec::from_iter(list.chain(paths.iter().map(String::as_str)))).ok()?;
        String::from_utf8_lossy(&listed)
            .split('\0')
            .find_map(|it| Some(it.strip_prefix("S ")?.to_owned()))
    }

    /// Keeps files that belong to this machine out of `git status`, in every worktree.
    pub(crate) fn exclude(&self, places: &[String]) -> io::Result<()> {
        let file = self.common_dir().join("info/exclude");
        let known = crate::store::read::if_there(fs::read(&file))?.unwrap_or_default();
        let known = String::from_utf8_lossy(&known);
        let literal =
            |c: char| ["\\[*? ".contains(c).then_some('\\'), Some(c)].into_iter().flatten();
        let patterns =
            places.iter().map(|it| format!("/{}", String::from_iter(it.chars().flat_map(literal))));
        let missing = Vec::from_iter(patterns.filter(|it| !known.lines().any(|line| line == it)));
        if missing.is_empty() {
            return Ok(());
        }
        fs::create_dir_all(self.common_dir().join("info"))?;
        let text = format!("\n# loom's own, on this machine.\n{}\n", missing.join("\n"));
        fs::OpenOptions::new().append(true).create(true).open(file)?.write_all(text.as_bytes())
    }

    /// Makes a worktree, on a branch that is named for its folder.
    pub(crate) fn add_worktree(&self, folder: &Path) -> Result<Self> {
        if self.commit("HEAD")?.is_none() {
            return fail("a worktree needs a commit to start from", "commit something first");
        }
        Self::output("worktree", self.git(&["worktree", "add", "--quiet", "--"]).arg(folder))?;
        Self::require(&folder.canonicalize().map_err(Error::io("find", "the worktree"))?)
    }

    /// Where git looks for hooks, which `core.hooksPath` may change.
    pub(crate) fn hooks_folder(&self) -> Result<PathBuf> {
        let named = self.ask(&["rev-parse", "--git-path", "hooks"])?.unwrap_or_default();
        Ok(self.work_tree.join(named))
    }

    /// Calls `take` with each blob's place in the list, its size, and a reader of its bytes.
    pub(crate) fn read_blobs(
        &self,
        blobs: &[&str],
        mut take: impl FnMut(usize, u64, &mut dyn Read) -> io::Result<()>,
    ) -> Result<()> {
        if blobs.is_empty() {
            return Ok(());
        }
        let idle = || self.blobs.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let open = idle().take();
        let start = || Blobs::start(self.git(&["cat-file", "--batch"])).map_err(cannot_run);
        let mut open = open.map_or_else(start, Ok)?;
        open.read(blobs, &mut take).map_err(|error| {
            Error::failed(format!("cannot read a staged file: {error}"), "run `git fsck`")
        })?;
        *idle() = Some(open);
        Ok(())
    }
}

pub(crate) fn cannot_run(error: std::io::Error) -> Error {
    Error::failed(format!("cannot run git: {error}"), "install git, or put it on PATH")
}
