//! Which names a root has, found without opening a stamped file.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustix::fs::{CWD, Dir, FileType, OFlags, openat};

use super::root::Root;
use super::sweep::{MOST_DEPTH, OPEN};

type Found = (usize, Vec<String>);

fn joined(parts: impl ParallelIterator<Item = Option<Found>>) -> Option<Found> {
    parts
        .try_reduce(Found::default, |one, other| Some((one.0 + other.0, [one.1, other.1].concat())))
}

fn below(root: &Root, folder: &str, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Option<Found> {
    (folder.matches('/').count() < MOST_DEPTH).then_some(())?;
    let flags = if root.woven_folders().contains(&folder) { OPEN } else { OPEN | OFlags::NOFOLLOW };
    let entries =
        Dir::new(openat(CWD, root.at(folder), flags, rustix::fs::Mode::empty()).ok()?).ok()?;
    let (mut own, mut folders) = (Found::default(), Vec::new());
    for entry in entries {
        let entry = entry.ok()?;
        let name = entry.file_name().to_string_lossy();
        let path = || Some(format!("{folder}/{name}")).filter(|it| !root.config.skips(it));
        match entry.file_type() {
            FileType::Unknown => return None,
            FileType::Directory => folders.extend(path()),
            _ => {
                own.0 += 1;
                own.1.extend(is_wanted(&name).then(path).flatten());
            }
        }
    }
    joined(folders.par_iter().map(|it| below(root, it, is_wanted)).chain([Some(own)]))
}

/// How many files coord and the inbox have, and the paths of those whose names are wanted. `None` if
/// some folder cannot simply be listed.
pub(crate) fn matching(root: &Root, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Option<Found> {
    joined(root.woven_folders().into_par_iter().map(|it| below(root, it, is_wanted)))
}

/// `false` only if the ledger is UTF-8, and no line of it has this text.
pub(crate) fn may_be_in_ledger(root: &Root, text: &str) -> bool {
    let search = || -> io::Result<bool> {
        let file = File::open(root.at(&root.config.paths.keystones))?;
        let (mut lines, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
        let (finder, mut is_found) =
            (Finder::new(text), loom_format::keystone::is_wide(lines.fill_buf()?));
        while !is_found && lines.read_until(b'\n', &mut line)? > 0 {
            is_found = finder.find(&line).is_some();
            line.clear();
        }
        Ok(is_found)
    };
    let is_file = root.at(&root.config.paths.keystones).is_file();
    !is_file || search().unwrap_or(true)
}
