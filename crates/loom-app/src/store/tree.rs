//! Keeping the files in memory the same as those on disk.

use std::fs::Metadata;
use std::time::Duration;

use chrono::DateTime;
use foldhash::{HashMap, HashSet};
use loom_format::artifact::Content;
use loom_format::{Artifact, Role, Violation};
use loom_judge::{FileId, Files, Reader, Stub};
use rayon::prelude::*;

use super::listing::{Found, Listing, is_absence, is_scanned};
use super::read::{self, TIMESTAMP_GRAIN, Version};
use super::root::Root;

const PART: usize = 2048;

#[derive(Default)]
pub struct Tree {
    pub files: Files,
    /// By each file's place.
    versions: Vec<Seen>,
    /// The paths that were being written, or could not be read, and are worth another try.
    pub unread: HashSet<String>,
}

/// A file's version when it was read.
#[derive(Clone, Copy, Default)]
enum Seen {
    #[default]
    Unread,
    /// It had only just changed, so the same version would not prove it the same.
    Moving(Version),
    AtRest(Version),
}

/// How a caller takes part in a scan.
pub struct Scan<'a> {
    /// Called with each folder before it is listed.
    pub enter: &'a mut dyn FnMut(&str),
    /// Where the system will not say: whether a file, changed this long ago, is still being written.
    pub seems_open: SeemsOpen<'a>,
    /// Called with each path that differs, and whether its file has gone.
    pub changed: &'a mut dyn FnMut(&str, bool),
}

type SeemsOpen<'a> = &'a (dyn Fn(&str, Duration) -> bool + Sync);

/// What the tree has of a path.
#[derive(Default)]
struct Known {
    id: Option<FileId>,
    version: Option<Version>,
    /// Only of a file that has no version.
    violations: Option<Vec<Violation>>,
}

enum Reading {
    Unchanged,
    Gone,
    Fresh(Box<Artifact>, Seen),
}

impl Tree {
    /// Reads all of coord and the inbox.
    pub fn read(root: &Root) -> Self {
        let mut tree = Self::default();
        tree.read_in(root, &root.woven_folders());
        tree
    }

    pub(super) fn deferring(reader: Reader, room: usize) -> Self {
        let files = Files::deferring(reader, room);
        Self { files, versions: Vec::with_capacity(room), ..Self::default() }
    }

    /// [`Self::refresh`], giving a writer that is just closing its file a moment to do so.
    pub(super) fn read_in(&mut self, root: &Root, paths: &[impl AsRef<str>]) {
        self.refresh(root, paths);
        for pause in [5, 20, 100] {
            let unread: Vec<String> = self.unread.iter().cloned().collect();
            if !unread.is_empty() {
                std::thread::sleep(Duration::from_millis(pause));
                self.refresh(root, &unread);
            }
        }
    }

    pub(super) fn defer(&mut self, path: String, version: Version, stub: Stub) {
        let id = self.files.defer(path, stub);
        self.note(id, Seen::AtRest(version));
    }

    fn note(&mut self, id: FileId, version: Seen) {
        self.versions.resize(self.versions.len().max(id.place() + 1), Seen::Unread);
        self.versions[id.place()] = version;
    }

    fn version(&self, id: FileId) -> Option<Version> {
        let Seen::AtRest(version) = self.versions.get(id.place())? else { return None };
        Some(*version)
    }

    /// Whether a file is plainly no longer as it was read.
    pub(crate) fn is_outdated(&self, root: &Root, path: &str) -> bool {
        let seen = self.files.at(path).and_then(|id| self.versions.get(id.place()));
        let Some(Seen::Moving(version) | Seen::AtRest(version)) = seen else { return false };
        !root.at(path).symlink_metadata().is_ok_and(|now| Version::of(&now) == *version)
    }

    /// The stub of a file that has been read whole and is at rest.
    pub(super) fn stub(&self, path: &str) -> Option<(Version, Stub)> {
        let id = self.files.at(path)?;
        Some((self.version(id)?, self.files.stub(id)))
    }

    /// [`Self::sync`] for a caller that watches nothing. Gives whether any file differs.
    pub fn refresh(&mut self, root: &Root, paths: &[impl AsRef<str>]) -> bool {
        let mut differs = false;
        let changed = &mut |_: &str, _| differs = true;
        self.sync(root, paths, Scan { enter: &mut |_| {}, seems_open: &|_, _| false, changed });
        differs
    }

    /// Looks again at these files and folders.
    pub fn sync(&mut self, root: &Root, paths: &[impl AsRef<str>], scan: Scan<'_>) {
        let Scan { enter, seems_open, changed } = scan;
        let paths = paths.iter().map(AsRef::as_ref);
        let mut gone: HashSet<FileId> =
            paths.clone().flat_map(|path| self.files.within(path)).collect();
        let mut scanned = HashMap::default();
        let mut tops = paths.filter(|path| is_scanned(root, path, &mut scanned));
        let mut listing = None::<Listing<'_>>;
        // In parts, so that neither the paths nor the files are ever all in memory twice.
        let mut next_part = || {
            let mut part = Vec::new();
            while part.len() < PART {
                match listing.as_mut().and_then(|it| it.next(enter)) {
                    Some(found) => part.push(found),
                    None => match tops.next() {
                        Some(top) => listing = Some(Listing::of(root, top)),
                        None => break,
                    },
                }
            }
            part
        };
        let (mut part, mut read) = (next_part(), Vec::new());
        while !(part.is_empty() && read.is_empty()) {
            let known = |(path, found): (String, Found)| (self.known(&path), path, found);
            let asked: Vec<_> = part.into_iter().map(known).collect();
            let look = |(known, path, found): (Known, String, Found)| {
                (known.id, look(root, path, &found, &known, seems_open))
            };
            let (mut readings, is_large) = (Vec::new(), asked.len() > 32);
            // The last part is indexed, and the next listed, while this one is read.
            part = if is_large {
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| {
                        readings = asked.into_par_iter().with_min_len(16).map(look).collect()
                    });
                    self.take_in(read, &mut gone, changed);
                    next_part()
                })
            } else {
                readings = asked.into_iter().map(look).collect();
                self.take_in(read, &mut gone, changed);
                next_part()
            };
            read = readings;
        }
        for id in gone {
            let path = self.files.path(id).to_owned();
            self.forget(&path);
            changed(&path, true);
        }
    }

    fn known(&self, path: &str) -> Known {
        let id = self.files.at(path);
        let version = id.and_then(|id| self.version(id));
        let unversioned = id.filter(|_| version.is_none());
        Known { id, version, violations: unversioned.map(|id| self.files[id].violations.clone()) }
    }

    fn take_in(
        &mut self,
        readings: Vec<(Option<FileId>, Reading)>,
        gone: &mut HashSet<FileId>,
        changed: &mut dyn FnMut(&str, bool),
    ) {
        for (known, reading) in readings {
            if let Some(id) = known.filter(|_| !matches!(reading, Reading::Gone)) {
                gone.remove(&id);
            }
            if let Reading::Fresh(file, version) = reading {
                changed(&file.path, false);
                self.forget(&file.path);
                self.unread.extend(file.is_unread.then(|| file.path.to_string()));
                let id = self.files.insert(file);
                self.note(id, version);
            }
        }
    }

    pub(crate) fn forget(&mut self, path: &str) {
        if let Some(id) = self.files.at(path) {
            self.note(id, Seen::Unread);
            self.unread.remove(path);
            self.files.remove(path);
        }
    }
}

/// A file whose stub was taken on trust. If it has gone since, it is unreadable, which fails shut.
pub(super) fn read_one(root: &Root, path: &str) -> Artifact {
    let reading = look(root, path.to_owned(), &Found::File, &Known::default(), &|_, _| false);
    if let Reading::Fresh(file, _) = reading {
        return *file;
    }
    let content = Content::Unreadable("it has gone".into());
    root.config.name(path.to_owned()).read(content, DateTime::UNIX_EPOCH)
}

fn look(
    root: &Root,
    path: String,
    found: &Found,
    known: &Known,
    seems_open: SeemsOpen<'_>,
) -> Reading {
    let at = root.at(&path);
    let is_still = |known| at.symlink_metadata().is_ok_and(|it| Version::of(&it) == known);
    if known.version.is_some_and(is_still) {
        return Reading::Unchanged;
    }
    let named = root.config.name(path);
    let without_text = |named: Artifact, content: Content<'_>| {
        let file = root.config.receive(named.read(content, DateTime::UNIX_EPOCH));
        let is_same = known.violations.as_ref() == Some(&file.violations);
        if is_same { Reading::Unchanged } else { Reading::Fresh(Box::new(file), Seen::Unread) }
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
            let age = read::age(&metadata);
            if read::has_writer(&file).unwrap_or_else(|| seems_open(&named.path, age)) {
                return Ok(None);
            }
            // The last writer may have finished between the open and the lease.
            let metadata = if age < TIMESTAMP_GRAIN { file.metadata()? } else { metadata };
            Ok(Some((read::head(&file, &metadata, named.bytes_needed(metadata.len()))?, metadata)))
        }),
    };
    match opened {
        Ok(Some((head, metadata))) => fresh(root, named, &head, &metadata),
        Ok(None) => without_text(named, Content::BeingWritten),
        // A name that is not UTF-8 cannot be opened by its repaired spelling; `stamp` says so.
        Err(_) if named.path.contains(char::REPLACEMENT_CHARACTER) => {
            without_text(named, Content::Bytes { head: b"", size: 0 })
        }
        Err(error) if is_absence(&error) => Reading::Gone,
        Err(error) => without_text(named, Content::Unreadable(error.to_string())),
    }
}

fn fresh(root: &Root, named: Artifact, head: &[u8], metadata: &Metadata) -> Reading {
    let modified = DateTime::from_timestamp(std::os::unix::fs::MetadataExt::mtime(metadata), 0);
    let modified = modified.filter(|time| (0..200_000_000_000).contains(&time.timestamp()));
    let file =
        named.read(Content::Bytes { head, size: metadata.len() }, modified.unwrap_or_default());
    let seen = if read::age(metadata) > TIMESTAMP_GRAIN { Seen::AtRest } else { Seen::Moving };
    Reading::Fresh(Box::new(root.config.receive(file)), seen(Version::of(metadata)))
}
