//! Keeping the files in memory the same as those on disk.

use std::fs::Metadata;
use std::io;
use std::time::Duration;

use chrono::DateTime;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::Root;
use super::read::{self, Version};
use crate::artifact::{Artifact, Content, Role, path};
use crate::weave::{FileId, Files};

/// A change this recent may be followed by another that leaves the same timestamps.
const TIMESTAMP_GRAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) files: Files,
    versions: HashMap<FileId, Version>,
    /// The paths that were being written, or could not be read, and are worth another try.
    pub(crate) unread: HashSet<String>,
}

/// How a caller takes part in a scan.
pub(crate) struct Scan<'a> {
    /// Called with each folder before it is listed.
    pub(crate) enter: &'a mut dyn FnMut(&str),
    /// Where the system will not say: whether a file, changed this long ago, is still being written.
    pub(crate) seems_open: &'a (dyn Fn(&str, Duration) -> bool + Sync),
}

enum Found {
    File,
    NotAFile,
    Unreadable(String),
}

enum Reading {
    Unchanged,
    Gone,
    Fresh(Box<Artifact>, Option<Version>),
}

impl Tree {
    /// Reads all of coord and the inbox.
    pub(crate) fn read(root: &Root) -> Self {
        let mut tree = Self::default();
        tree.refresh(root, &root.woven_folders());
        // A writer that is just closing its file gets a moment to do so.
        for pause in [5, 20, 100] {
            let unread: Vec<String> = tree.unread.iter().cloned().collect();
            if !unread.is_empty() {
                std::thread::sleep(Duration::from_millis(pause));
                tree.refresh(root, &unread);
            }
        }
        tree
    }

    /// [`Self::sync`] for a caller that watches nothing.
    pub(crate) fn refresh(&mut self, root: &Root, paths: &[impl AsRef<str>]) -> Vec<String> {
        self.sync(root, paths, Scan { enter: &mut |_| {}, seems_open: &|_, _| false })
    }

    /// Looks again at these files and folders, and gives the paths of the files that differ.
    pub(crate) fn sync(
        &mut self,
        root: &Root,
        paths: &[impl AsRef<str>],
        scan: Scan<'_>,
    ) -> Vec<String> {
        let mut found: Vec<(String, Found)> = Vec::new();
        let mut before: HashSet<FileId> = HashSet::default();
        for path in paths.iter().map(AsRef::as_ref) {
            before.extend(self.files.within(path));
            if is_scanned(root, path) {
                list(root, path, &mut found, scan.enter);
            }
        }
        let (mut changed, seems_open) = (Vec::new(), scan.seems_open);
        // In parts, so that the files are never all in memory twice.
        for part in found.chunks(4096) {
            let look = |(path, found): &(String, Found)| self.look(root, path, found, seems_open);
            let readings: Vec<Reading> = part.par_iter().with_min_len(32).map(look).collect();
            for ((path, _), reading) in part.iter().zip(readings) {
                if !matches!(reading, Reading::Gone)
                    && let Some(id) = self.files.at(path)
                {
                    before.remove(&id);
                }
                if let Reading::Fresh(file, version) = reading {
                    self.forget(path);
                    self.unread.extend(file.is_unread.then(|| path.clone()));
                    let id = self.files.insert(root.config.receive(*file));
                    self.versions.extend(version.map(|version| (id, version)));
                    changed.push(path.clone());
                }
            }
        }
        for id in before {
            let path = self.files[id].path.clone();
            self.forget(&path);
            changed.push(path);
        }
        changed
    }

    fn forget(&mut self, path: &str) {
        if let Some(id) = self.files.at(path) {
            self.versions.remove(&id);
            self.unread.remove(path);
            self.files.remove(path);
        }
    }

    fn look(
        &self,
        root: &Root,
        path: &str,
        found: &Found,
        seems_open: &(dyn Fn(&str, Duration) -> bool + Sync),
    ) -> Reading {
        let known = self.files.at(path);
        let at = root.at(path);
        let version = known.and_then(|id| self.versions.get(&id));
        if version
            .is_some_and(|&known| at.symlink_metadata().is_ok_and(|it| Version::of(&it) == known))
        {
            return Reading::Unchanged;
        }
        let named =
            Artifact::named(path.to_owned(), path::is_within(path, &root.config.paths.inbox));
        let without_text = |named: Artifact, content: Content<'_>| {
            let file = named.read(content, DateTime::UNIX_EPOCH);
            let is_same = known.is_some_and(|id| self.files[id].faults == file.faults);
            if is_same { Reading::Unchanged } else { Reading::Fresh(Box::new(file), None) }
        };
        let opened = match found {
            Found::NotAFile => return without_text(named, Content::NotAFile),
            Found::Unreadable(cause) => {
                return without_text(named.into_folder(), Content::Unreadable(cause.clone()));
            }
            Found::File if named.bytes_needed(1) == 0 && named.role != Role::Signal => {
                at.symlink_metadata().map(|metadata| Some((Vec::new(), metadata)))
            }
            Found::File => read::open(&at).and_then(|(file, metadata)| {
                if read::has_writer(&file).unwrap_or_else(|| seems_open(path, read::age(&metadata)))
                {
                    return Ok(None);
                }
                // The last writer may have finished between the open and the lease.
                let is_recent = read::age(&metadata) < TIMESTAMP_GRAIN;
                let metadata = if is_recent { file.metadata()? } else { metadata };
                Ok(Some((
                    read::head(&file, &metadata, named.bytes_needed(metadata.len()))?,
                    metadata,
                )))
            }),
        };
        match opened {
            Ok(Some((head, metadata))) => fresh(named, &head, &metadata),
            Ok(None) => without_text(named, Content::BeingWritten),
            // A name that is not UTF-8 cannot be opened by its repaired spelling; `stamp` says so.
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                without_text(named, Content::Bytes { head: b"", size: 0 })
            }
            Err(error) if is_absence(&error) => Reading::Gone,
            Err(error) => without_text(named, Content::Unreadable(error.to_string())),
        }
    }
}

fn fresh(named: Artifact, head: &[u8], metadata: &Metadata) -> Reading {
    let modified = DateTime::from_timestamp(std::os::unix::fs::MetadataExt::mtime(metadata), 0);
    let modified = modified.filter(|time| (0..200_000_000_000).contains(&time.timestamp()));
    let file =
        named.read(Content::Bytes { head, size: metadata.len() }, modified.unwrap_or_default());
    Reading::Fresh(
        Box::new(file),
        (read::age(metadata) > TIMESTAMP_GRAIN).then(|| Version::of(metadata)),
    )
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Whether a scan from the top would reach this path.
fn is_scanned(root: &Root, path: &str) -> bool {
    let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
    let is_link =
        |folder: &str| root.is_woven(path::folder(folder)) && root.at(folder).is_symlink();
    root.config.is_scanned(path) && !above.any(is_link)
}

fn list(root: &Root, top: &str, found: &mut Vec<(String, Found)>, enter: &mut dyn FnMut(&str)) {
    let walk = WalkDir::new(root.at(top)).follow_root_links(root.woven_folders().contains(&top));
    let mut entries = walk.into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path =
                    error.path().and_then(|at| root.relative(at)).unwrap_or_else(|| top.into());
                if let Some(cause) = error.io_error().filter(|cause| !is_absence(cause)) {
                    found.push((path, Found::Unreadable(cause.to_string())));
                }
                continue;
            }
        };
        let path = match entry.relative_path().to_string_lossy() {
            below if below.is_empty() => top.to_owned(),
            below => format!("{top}/{below}"),
        };
        let is_top = entry.depth() == 0 && root.woven_folders().contains(&top);
        let kind = entry.file_type();
        if is_top && !root.at(top).is_dir() {
            found.push((path, Found::Unreadable("it is not a folder".into())));
        } else if entry.depth() > 0 && root.config.skips(&path) {
            if kind.is_dir() {
                entries.skip_current_dir();
            }
        } else if kind.is_dir() || is_top {
            enter(&path);
        } else {
            found.push((path, if kind.is_file() { Found::File } else { Found::NotAFile }));
        }
    }
}
