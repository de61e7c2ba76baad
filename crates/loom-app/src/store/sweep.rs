//! Reading a root through its [catalog](super::catalog): every file's version is checked, and only
//! those that have changed, or that a judgement looks at, are opened.

use std::borrow::Cow;
use std::os::fd::OwnedFd;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, fstat, openat, statat};

use super::catalog::{self, CachedDir, CachedDirs, Known, LEAST_FILES, WORTH_WRITING};
use super::read::Version;
use super::root::Root;
use super::tree::{self, Tree};

const PATH: &str = ".loom/catalog.bin";
/// Deeper folders are left to the plain scan, which does not recurse.
pub(super) const MOST_DEPTH: usize = 32;

/// A folder as it is now. An entry is a [`Known::File`] only if that is still true.
struct Swept<'a> {
    folder: String,
    version: Option<Version>,
    /// `None` if the plain scan has to read the folder.
    entries: Option<Vec<(Cow<'a, str>, Known)>>,
}

/// The entries that are not passed over, with what the cached folder knows of them.
fn list<'a>(
    root: &Root,
    folder: &str,
    opened: &OwnedFd,
    cached: Option<&CachedDir<'a>>,
) -> Option<Vec<(Cow<'a, str>, Known)>> {
    let known: HashMap<&str, &Known> =
        cached.iter().flat_map(|it| &it.entries).map(|it| (it.0, &it.1)).collect();
    let mut entries = Vec::with_capacity(known.len());
    for entry in Dir::read_from(opened).ok()? {
        let entry = entry.ok()?;
        let name = entry.file_name().to_str().ok()?;
        match (entry.file_type(), known.get_key_value(name)) {
            (FileType::RegularFile, Some((&name, &file @ Known::File(..)))) => {
                entries.push((name.into(), file.clone()))
            }
            _ if root.config.skips(&format!("{folder}/{name}")) => {}
            (FileType::Directory, _) => entries.push((name.to_owned().into(), Known::Folder)),
            _ => entries.push((name.to_owned().into(), Known::Nothing)),
        }
    }
    Some(entries)
}

fn sweep<'a>(
    root: &Root,
    dirs: &CachedDirs<'a>,
    folder: String,
    opened: Option<OwnedFd>,
    depth: usize,
) -> Vec<Swept<'a>> {
    let cached = dirs.get(&*folder);
    let version = opened.as_ref().and_then(|it| Version::if_at_rest(&fstat(it).ok()?));
    let entries = opened.as_ref().filter(|_| depth < MOST_DEPTH).and_then(|opened| match cached {
        Some(cached) if version.is_some() && cached.version == version => Some(
            cached.entries.iter().map(|(name, known)| (Cow::from(*name), known.clone())).collect(),
        ),
        _ => list(root, &folder, opened, cached),
    });
    let (Some(opened), Some(mut entries)) = (opened, entries) else {
        return vec![Swept { folder, version: None, entries: None }];
    };
    entries.par_iter_mut().with_min_len(256).for_each(|(name, known)| {
        let now = || {
            statat(&opened, &**name, AtFlags::SYMLINK_NOFOLLOW).ok().map(|it| Version::of_stat(&it))
        };
        if matches!(known, Known::File(version, _) if now() != Some(*version)) {
            *known = Known::Nothing;
        }
    });
    let folders: Vec<&str> =
        entries.iter().filter(|it| it.1 == Known::Folder).map(|it| &*it.0).collect();
    let below = folders.into_par_iter().flat_map_iter(|name| {
        let inner = openat(&opened, name, OPEN | OFlags::NOFOLLOW, Mode::empty()).ok();
        sweep(root, dirs, format!("{folder}/{name}"), inner, depth + 1)
    });
    let mut swept: Vec<Swept<'_>> = below.collect();
    swept.push(Swept { folder, version, entries: Some(entries) });
    swept
}

pub(super) const OPEN: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

impl Tree {
    /// The same tree as [`Self::read`] gives, for a writer who looks at little of it.
    pub(crate) fn read_lazily(root: &Root) -> Self {
        let bytes = root.read(PATH, u64::MAX).unwrap_or_default();
        let dirs = catalog::decode(&bytes, &root.config).unwrap_or_default();
        let top = |folder: &str| {
            let opened = openat(CWD, root.at(folder), OPEN, Mode::empty()).ok();
            sweep(root, &dirs, folder.to_owned(), opened, 0)
        };
        let mut swept: Vec<Swept<'_>> = Vec::new();
        // The stubs are indexed while they are checked, and those that fail are taken out again.
        let mut tree = rayon::in_place_scope(|scope| {
            scope.spawn(|_| swept = root.woven_folders().into_iter().flat_map(top).collect());
            Self::of_stubs(root, &dirs)
        });
        let by_folder: HashMap<&str, &Swept<'_>> =
            swept.iter().map(|it| (&*it.folder, it)).collect();
        for (folder, cached) in &dirs {
            let entries =
                by_folder.get(folder).and_then(|it| it.entries.as_deref()).unwrap_or_default();
            let sound = entries.iter().filter(|it| it.1.is_file()).map(|it| &*it.0);
            let known = cached.entries.iter().filter(|it| it.1.is_file()).map(|it| it.0);
            if sound.clone().count() < known.clone().count() {
                let sound: HashSet<&str> = sound.collect();
                for name in known.filter(|name| !sound.contains(name)) {
                    tree.forget(&format!("{folder}/{name}"));
                }
            }
        }
        let mut stale = Vec::new();
        for Swept { folder, entries, .. } in &swept {
            stale.extend(entries.is_none().then(|| folder.clone()));
            let unknown = entries.iter().flatten().filter(|it| it.1 == Known::Nothing);
            stale.extend(unknown.map(|(name, _)| format!("{folder}/{name}")));
        }
        if dirs.is_empty() {
            tree.read_in(root, &root.woven_folders());
        } else {
            tree.read_in(root, &stale);
        }
        let learnt = stale.iter().filter(|path| tree.stub(path).is_some());
        if tree.files.len() >= LEAST_FILES && learnt.count() >= WORTH_WRITING {
            let dirs = swept.iter().filter_map(|it| Some((&*it.folder, tree.cached(it)?)));
            root.keep(PATH, &catalog::encode(dirs, &root.config));
        }
        tree
    }

    fn of_stubs(root: &Root, dirs: &CachedDirs<'_>) -> Self {
        let (own, room) = (root.clone(), dirs.values().map(|it| it.entries.len()).sum());
        let mut tree = Self::deferring(Box::new(move |path| tree::read_one(&own, path)), room);
        for (folder, cached) in dirs {
            for (name, known) in &cached.entries {
                if let Known::File(version, stub) = known {
                    tree.defer([*folder, name].join("/"), *version, stub.clone());
                }
            }
        }
        tree
    }

    fn cached<'a>(&self, swept: &'a Swept<'_>) -> Option<CachedDir<'a>> {
        let entry = |(name, known): &'a (Cow<'_, str>, Known)| {
            let is_new = *known == Known::Nothing;
            let learnt = is_new.then(|| self.stub(&format!("{}/{name}", swept.folder))).flatten();
            (&**name, learnt.map_or_else(|| known.clone(), |it| Known::File(it.0, it.1)))
        };
        let entries = swept.entries.as_ref()?.iter().map(entry).collect();
        Some(CachedDir { version: swept.version, entries })
    }
}
