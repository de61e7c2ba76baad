//! Changes to the code, and the content of its files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};

use loom_format::artifact::permit::State;
use loom_format::text::{hex, nfc};
use loom_format::{Error, Result};
use loom_judge::code::check::{Change, Objects, Version, is_binary};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::repository::Repository;
use crate::fail;

/// A larger text is not searched for forbidden lines.
const MOST_TEXT_BYTES: u64 = 256 << 20;

fn path_of(bytes: &[u8]) -> String {
    nfc(&String::from_utf8_lossy(bytes)).into_owned()
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&it| it == 0).filter(|it| !it.is_empty())
}

impl Repository {
    /// What differs between a tree and a commit, or else the index, among the paths that are `wanted`.
    pub(crate) fn code_changes(
        &self,
        from: &str,
        to: Option<&str>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Change>> {
        let output = self.raw_diff(from, to)?;
        let (mut records, mut changes) = (records(&output), Vec::new());
        while let (Some(facts), Some(path)) = (records.next(), records.next()) {
            let (facts, path) = (String::from_utf8_lossy(&facts[1..]), path_of(path));
            let [old_mode, new_mode, old, new, status] = facts.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let version = |mode: &str, object: &str| {
                (mode != "000000").then(|| Version { mode: mode.into(), object: object.into() })
            };
            let change = Change { path, old: version(old_mode, old), new: version(new_mode, new) };
            match wanted(&change.key()) {
                true if status == "U" => {
                    return fail(
                        format!("{} has a merge conflict", change.path),
                        "resolve it and `git add` it",
                    );
                }
                true => changes.push(change),
                false => {}
            }
        }
        Ok(changes)
    }

    /// Every file of the work tree that is not ignored.
    pub(crate) fn code_files(&self) -> Result<Vec<std::path::PathBuf>> {
        let listed = self.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let path = |it| <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(it).into();
        Ok(loom_format::sorted(records(&listed).map(path)))
    }

    /// The same repository with the `wanted` files of the work tree staged, as git would store them. The
    /// repository itself is not changed.
    pub(crate) fn with_work_tree_staged(
        &self,
        base: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<(Self, Option<TempDir>)> {
        let (edited, new) = rayon::join(
            || {
                self.run(&[
                    "diff-index",
                    "-z",
                    "--name-only",
                    "--no-renames",
                    "--ignore-submodules=dirty",
                    base,
                    "--",
                ])
            },
            || self.run(&["ls-files", "-z", "--others", "--exclude-standard", "--modified"]),
        );
        let (edited, new) = (edited?, new?);
        let is_wanted = |it: &&[u8]| {
            !it.ends_with(b"/") && (wanted(&path_of(it)) || wanted(&(path_of(it) + "/")))
        };
        let paths = loom_format::sorted(records(&edited).chain(records(&new)).filter(is_wanted));
        if paths.is_empty() {
            return Ok((self.clone(), None));
        }
        let (staged, folder) = self.aside()?;
        let mut list = tempfile::tempfile()?;
        list.write_all(&[paths.join(&0), vec![0]].concat()).and_then(|()| list.rewind())?;
        let mut update = staged.git(&[
            "-c",
            "core.splitIndex=false",
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ]);
        Self::output("update-index", update.stdin(list))?;
        Ok((staged, Some(folder)))
    }

    /// The same with one file's content staged under another path.
    pub(crate) fn with_draft_staged(
        &self,
        path: &str,
        draft: &std::path::Path,
    ) -> Result<(Self, TempDir)> {
        let (staged, folder) = self.aside()?;
        let blob = Self::output(
            "hash-object",
            staged.git(&["hash-object", "-w", "--path", path, "--"]).arg(draft),
        )?;
        let old = self
            .ask(&["--literal-pathspecs", "ls-files", "--stage", "--", path])?
            .unwrap_or_default();
        let mode = if old.starts_with("100755") { "100755" } else { "100644" };
        let entry = format!("{mode},{},{path}", String::from_utf8_lossy(&blob).trim());
        staged.run(&[
            "-c",
            "core.splitIndex=false",
            "update-index",
            "--add",
            "--cacheinfo",
            &entry,
        ])?;
        Ok((staged, folder))
    }

    /// The same repository with a copy of its index, which writes that and new objects into a folder of its own.
    fn aside(&self) -> Result<(Self, TempDir)> {
        let prepare = || -> io::Result<TempDir> {
            let folder = tempfile::tempdir()?;
            let own = std::env::var_os("GIT_INDEX_FILE").map(|it| self.work_tree.join(it));
            let (index, copy) =
                (own.unwrap_or_else(|| self.git_dir.join("index")), folder.path().join("index"));
            if let Ok(metadata) = index.metadata() {
                fs::copy(&index, &copy)?;
                // By this time git knows which entries are too fresh to be trusted.
                File::open(&copy)?.set_modified(metadata.modified()?)?;
            }
            fs::create_dir(folder.path().join("objects"))?;
            Ok(folder)
        };
        let folder = prepare().map_err(Error::io("write", "a temporary index"))?;
        let objects = self.common_dir().join("objects");
        let staged = self.with_variables(vec![
            ("GIT_INDEX_FILE", folder.path().join("index").into()),
            ("GIT_OBJECT_DIRECTORY", folder.path().join("objects").into()),
            // git reads a quoted entry as C does, so that it may have a colon.
            (
                "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                serde_json::json!(objects.to_string_lossy()).to_string().into(),
            ),
        ]);
        Ok((staged, folder))
    }

    /// A file in a commit. It is empty if it is not there.
    pub(crate) fn file_at(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        match self.ask(&["rev-parse", "--quiet", "--verify", &format!("{commit}:{path}")])? {
            Some(blob) => self.run(&["cat-file", "blob", &blob]),
            None => Ok(Vec::new()),
        }
    }
}

impl Objects for Repository {
    fn bytes(&self, version: &Version) -> Result<Vec<u8>> {
        let (mut bytes, mut is_whole) = (Vec::new(), true);
        self.read_blobs(&[&version.object], |_, size, content| {
            is_whole = size <= MOST_TEXT_BYTES;
            content.take(if is_whole { size } else { 8000 }).read_to_end(&mut bytes).map(drop)
        })?;
        if is_whole || is_binary(&bytes) {
            return Ok(bytes);
        }
        fail(
            format!("the text file {} is larger than 256 MiB", version.object),
            "take it out of the keystone's paths with a `!` glob",
        )
    }

    fn state(&self, version: Option<&Version>) -> Result<String> {
        let Some(Version { mode, object }) = version else { return Ok(State::ABSENT.into()) };
        if version.is_some_and(Version::is_submodule) {
            return Ok(format!("{mode} {object}"));
        }
        let mut state = String::new();
        self.read_blobs(&[object], |_, size, content| {
            let (mut hasher, mut piece) = (Sha256::new(), vec![0; 1 << 16]);
            while let length @ 1.. = content.read(&mut piece)? {
                hasher.update(&piece[..length]);
            }
            state = format!("{mode} {} {size}", hex(hasher.finalize().into()));
            Ok(())
        })?;
        Ok(state)
    }
}
