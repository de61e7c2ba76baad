//! Writes that survive a crash whole or not at all: sync, then rename, then sync the folder.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use loom_format::text::decode_lossy;
use loom_format::{Error, Result, path};
use tempfile::NamedTempFile;

use super::git::Repository;
use super::read::if_there;
use super::root::Root;
use crate::refusal::fail;

/// The folder of a root that holds what can be made again.
pub(crate) const CACHE: &str = ".loom";

/// Has git merge a file by union, unless the root says how to. A root that is older than the file
/// has no rule for it. `attributes` lies in the file's own folder.
pub(crate) fn merge_by_union(root: &Root, attributes: &str, name: &str) -> Result<()> {
    let text_of =
        |path: &str| decode_lossy(&root.read(path, 1 << 20).unwrap_or_default()).into_owned();
    let own = text_of(attributes);
    if Repository::around(&root.folder).is_none()
        || super::record::Record::at(&root.folder).is_some()
        || own.contains(name)
        || text_of(".gitattributes").contains(name)
    {
        return Ok(());
    }
    let end = if own.is_empty() || own.ends_with('\n') { "" } else { "\n" };
    let append = || fs::OpenOptions::new().append(true).create(true).open(root.at(attributes));
    append()
        .and_then(|mut it| writeln!(it, "{end}/{name}* merge=union eol=lf"))
        .map_err(Error::io("append to", attributes))
}

impl Root {
    pub(super) fn merge_beside_ledger(&self, name: &str) -> Result<()> {
        merge_by_union(
            self,
            &path::join(self.ledger_folder(), ".gitattributes").unwrap_or_default(),
            name,
        )
    }

    /// Makes a folder and those above it. Below coord and the inbox, where agents write, no link
    /// is followed.
    pub fn make_folder(&self, folder: &str) -> Result<()> {
        let ends = folder.match_indices('/').map(|(end, _)| end).chain([folder.len()]);
        let parts = ends.map(|end| &folder[..end]);
        for part in parts.filter(|part| !path::is_in_lane(part) || !self.at(folder).is_dir()) {
            let at = self.at(part);
            if self.is_woven(path::folder(part)) && at.is_symlink() {
                return fail(format!("{part} is a link"), "put a folder in its place");
            }
            if !at.is_dir() {
                let made = fs::create_dir(&at)
                    .or_else(|error| if at.is_dir() { Ok(()) } else { Err(error) });
                made.and_then(|()| self.sync_above(part)).map_err(Error::io("make", part))?;
            }
        }
        Ok(())
    }

    /// Syncs the folder that holds this path.
    pub(super) fn sync_above(&self, path: &str) -> io::Result<()> {
        File::open(self.at(path::folder(path)))?.sync_all().or_else(|error| match error.kind() {
            // Some network file systems cannot sync a folder, and have no need to.
            io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }

    fn draft(&self, path: &str, bytes: &[u8]) -> Result<NamedTempFile> {
        self.make_folder(path::folder(path))?;
        let write = || {
            let mut builder = tempfile::Builder::new();
            builder.prefix(".loom-").suffix(".tmp").permissions(Permissions::from_mode(0o666));
            let mut draft = builder.tempfile_in(self.at(path::folder(path)))?;
            draft.as_file_mut().write_all(bytes)?;
            draft.as_file().sync_all().map(|()| draft)
        };
        write().map_err(Error::io("write", path))
    }

    /// Writes one of loom's own files, in place of any that is there.
    pub fn replace(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let placed = self.draft(path, bytes)?.persist(self.at(path)).map_err(|it| it.error);
        placed.and_then(|_| self.sync_above(path)).map_err(Error::io("write", path))
    }

    /// Writes a file of the cache, which git ignores. Whether it is written matters only to speed.
    pub fn keep(&self, path: &str, bytes: &[u8]) -> bool {
        self.make_cache() && self.replace(path, bytes).is_ok()
    }

    pub(crate) fn make_cache(&self) -> bool {
        !self.at(CACHE).is_symlink() && self.create(&format!("{CACHE}/.gitignore"), b"*\n").is_ok()
    }

    /// Writes a new file. `false` if the path is taken, and then nothing has changed.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        if self.at(path).symlink_metadata().is_ok() {
            return Ok(false);
        }
        match self.draft(path, bytes)?.persist_noclobber(self.at(path)) {
            Ok(_) => self.sync_above(path).map(|()| true),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error),
        }
        .map_err(Error::io("write", path))
    }

    /// Moves one of loom's own files. One that is gone already is no error.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.make_folder(path::folder(to))?;
        let moved = fs::rename(self.at(from), self.at(to)).and_then(|()| self.sync_above(to));
        if_there(moved).map(drop).map_err(Error::io("move", from))
    }

    /// Removes one of loom's own files.
    pub fn remove(&self, path: &str) -> Result<()> {
        if_there(fs::remove_file(self.at(path))).map(drop).map_err(Error::io("remove", path))
    }
}
