//! The record on a branch of its own. It is checked out once in a clone, inside git's folder, where
//! no checkout, stash or clean of the code reaches it. Every worktree uses that one root.

mod branch;
mod drops;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use branch::{Branch, Change, Delta, text_of};
use loom_format::{Error, Result, path};
use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::read::if_there;
use crate::refusal::fail;

pub const BRANCH: &str = "refs/heads/loom";
/// The last commit that passed the checks of `loom sync`.
pub(crate) const CHECKED: &str = "refs/loom/checked";
/// The file that tells the record's branch from a branch of code with the same name.
pub(crate) const MARKER: &str = ".loom-record";

/// Below git's common folder.
const PLACE: &str = "loom/record";
/// git's name for the record's worktree.
const WORKTREE: &str = "loom-record";

/// What the marker says.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marker {
    /// The folder of a worktree whose root this is, from the top. Its `coord` leads here.
    pub folder: String,
    /// The commit of the code from which the root was moved. Its history dates the older files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
}

#[derive(Clone)]
pub struct Record {
    pub folder: PathBuf,
    /// The git folder that all worktrees share.
    common: PathBuf,
}

impl Record {
    fn of(repository: &Repository) -> Self {
        let common = repository.common_dir();
        let common = common.canonicalize().unwrap_or(common);
        Self { folder: common.join(PLACE), common }
    }

    /// The record, if this root is one.
    pub fn at(folder: &Path) -> Option<Self> {
        let common = folder.parent()?.parent().filter(|_| folder.ends_with(PLACE))?;
        common.join("HEAD").is_file().then(|| Self { folder: folder.into(), common: common.into() })
    }

    /// The repository's record. If the clone has only its branch, that is checked out first.
    pub(crate) fn find(repository: &Repository) -> Result<Option<Self>> {
        let record = Self::of(repository);
        if record.folder.is_dir() {
            return Ok(Some(record));
        }
        // A worktree that has the branch checked out is a root like any other.
        if !record.may_have_branch() || repository.work_tree.join(MARKER).exists() {
            return Ok(None);
        }
        let git = Branch::at(&repository.work_tree);
        let patterns = [BRANCH, "refs/remotes/origin/loom", "refs/remotes/*/loom"];
        let names = git.run(&[&["for-each-ref", "--format=%(refname)"][..], &patterns].concat())?;
        let mut names = Vec::from_iter(names.lines().filter(|it| it.ends_with("/loom")));
        names.sort_by_key(|name| patterns.iter().position(|it| it == name).unwrap_or(2));
        for name in names {
            if git.has_had(name, MARKER)? {
                let remote = name.strip_prefix("refs/remotes/").map(path::folder);
                return Self::check_out(repository, name, remote).map(Some);
            }
        }
        Ok(None)
    }

    /// Looks at git's files alone, so that a repository with no record starts no process.
    fn may_have_branch(&self) -> bool {
        let remotes = fs::read_dir(self.common.join("refs/remotes")).into_iter().flatten();
        let packed = || fs::read(self.common.join("packed-refs")).unwrap_or_default();
        self.common.join(BRANCH).is_file()
            || self.common.join("reftable").is_dir()
            || remotes.flatten().any(|it| it.path().join("loom").is_file())
            || memchr::memmem::find(&packed(), b"/loom\n").is_some()
    }

    /// Starts the branch with these files, which git has stored already.
    pub(crate) fn create(
        repository: &Repository,
        marker: &Marker,
        mut files: Delta,
    ) -> Result<Self> {
        let git = Branch::at(&repository.work_tree);
        // `info/exclude` hides the links to coord and the inbox in every worktree, but must not here.
        let own = [
            (MARKER, serde_json::json!(marker).to_string() + "\n"),
            (".gitattributes", "* -text\n*.jsonl merge=union\n*.jsonl.torn merge=union\n".into()),
            (".gitignore", "!*/\n.loom-*.tmp\n".into()),
        ];
        for (path, text) in own {
            files.insert(path.into(), Change { old: None, new: Some(git.store(text.as_bytes())?) });
        }
        // Two records that begin in the same second must not seem to share a history.
        let subject = format!(
            "Start the record {}",
            &loom_format::text::hex(crate::environment::random()?)[..12]
        );
        let commit = git.commit(&git.tree(None, &files)?, &[], &subject)?;
        Self::check_out(repository, &commit, None)
    }

    /// The checkout is made aside and then renamed, so that nobody ever reads half of it.
    pub(crate) fn check_out(
        repository: &Repository,
        start: &str,
        remote: Option<&str>,
    ) -> Result<Self> {
        let (record, git) = (Self::of(repository), Branch::at(&repository.work_tree));
        let _lock = record.lock()?;
        if record.folder.is_dir() {
            return Ok(record);
        }
        if git.resolve(BRANCH)?.is_none() {
            git.free_refs(&record.common, &[BRANCH]);
            git.run(&["update-ref", BRANCH, start, ""])?;
        } else if !git.has_had(BRANCH, MARKER)? {
            let help = "rename it with `git branch -m loom NAME`; the record needs that name";
            return fail("the branch `loom` is a branch of the code", help);
        }
        let draft = record.folder.with_file_name(WORKTREE);
        let failure = Error::io("check out", "the branch `loom`");
        for leftover in [&draft, &record.git_dir()] {
            if_there(fs::remove_dir_all(leftover)).map_err(failure)?;
        }
        let add = ["worktree", "add", "--quiet", "--lock", "--no-checkout"];
        git.run(&[&add[..], &[&draft.to_string_lossy(), "loom"]].concat())?;
        // That has the settings of a sparse checkout, if this worktree is one.
        if_there(fs::remove_file(record.git_dir().join("config.worktree"))).map_err(failure)?;
        let own = Branch::at(&draft);
        own.run(&["-c", "core.symlinks=false", "read-tree", "--reset", "-u", "HEAD"])?;
        own.free_refs(&record.common, &[CHECKED]);
        own.run(&["update-ref", CHECKED, "HEAD"])?;
        remote.map(|it| own.follow(it)).transpose()?;
        let finish = || -> io::Result<()> {
            // No cache is taken from another machine.
            if_there(fs::remove_dir_all(draft.join(super::disk::CACHE)))?;
            // A relative path lets the clone be moved.
            fs::write(draft.join(".git"), format!("gitdir: ../../worktrees/{WORKTREE}\n"))?;
            fs::rename(&draft, &record.folder)
        };
        finish().map_err(failure)?;
        record.register();
        Ok(record)
    }

    /// Tells git where the record's worktree is now.
    fn register(&self) {
        let (file, text) = (self.git_dir().join("gitdir"), self.folder.join(".git"));
        let text = format!("{}\n", text.display());
        if fs::read_to_string(&file).is_ok_and(|it| it != text) {
            _ = fs::write(file, text);
        }
    }

    /// One process at a time checks the branch out or syncs it.
    pub(crate) fn lock(&self) -> Result<File> {
        let folder = self.folder.parent().unwrap_or(&self.folder);
        let lock = || {
            fs::create_dir_all(folder)?;
            File::open(folder).and_then(|file| file.lock().map(|()| file))
        };
        lock().map_err(Error::io("lock", &folder.to_string_lossy()))
    }

    pub(crate) fn common_dir(&self) -> &Path {
        &self.common
    }

    pub(crate) fn git_dir(&self) -> PathBuf {
        self.common.join("worktrees").join(WORKTREE)
    }

    pub(crate) fn marker(&self) -> Marker {
        let bytes = fs::read(self.folder.join(MARKER)).unwrap_or_default();
        let marker: Marker = serde_json::from_slice(&bytes).unwrap_or_default();
        let is_commit = |it: &String| it.bytes().all(|byte| byte.is_ascii_hexdigit());
        Marker {
            folder: path::join("", &marker.folder).unwrap_or_default(),
            moved_from: marker.moved_from.filter(is_commit),
        }
    }

    /// Whether it takes the place of a root in this folder of a worktree, as an older branch may have.
    pub(crate) fn replaces(&self, prefix: &str) -> bool {
        prefix.is_empty() || prefix == self.marker().folder
    }

    /// The worktrees of the code, with the one that this process runs in first.
    pub(crate) fn worktrees(&self) -> Vec<Repository> {
        let read = |file: PathBuf| Some(fs::read_to_string(file).ok()?.trim_end().to_owned());
        let linked = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|it| Some(it.path().join(read(it.path().join("gitdir"))?)));
        // git notes nowhere where the main worktree of a submodule is, so loom does.
        let noted = self.folder.with_file_name("main");
        let main = read(noted.clone()).map(PathBuf::from);
        let folders = crate::environment::working_folder().into_iter();
        let folders = folders.chain(main.clone()).chain([self.common.clone()]).chain(linked);
        let mut found: Vec<Repository> = Vec::new();
        for repository in folders.filter_map(|it| Repository::around(&it)) {
            let Ok(top) = repository.work_tree.canonicalize() else { continue };
            let is_new = top != self.folder && found.iter().all(|it| it.work_tree != top);
            if is_new && Self::of(&repository).common == self.common {
                if !repository.is_linked() && main.as_ref() != Some(&top) {
                    _ = fs::write(&noted, top.as_os_str().as_encoded_bytes());
                }
                found.extend(Repository::around(&top));
            }
        }
        found
    }
}

/// A path from a root as the reader can open it. A record lies in git's folder, so its path is given
/// whole unless a link makes it lead to the same place from here.
pub fn shown<'a>(root: &Path, path: &'a str) -> std::borrow::Cow<'a, str> {
    if path.is_empty() || path.starts_with('/') || Record::at(root).is_none() {
        return path.into();
    }
    let leads_there = |part: &Path| part.canonicalize().is_ok_and(|it| it == root.join(part));
    let is_in_root = path.contains('/') || root.join(path).exists();
    if !is_in_root || Path::new(path).ancestors().any(leads_there) || leads_there(Path::new(".")) {
        return path.into();
    }
    root.join(path).to_string_lossy().into_owned().into()
}
