//! Which paths a scan reaches.

use std::io;

use foldhash::HashMap;
use loom_format::path;
use walkdir::WalkDir;

use super::root::Root;

pub(super) enum Found {
    File,
    NotAFile,
    Unreadable(String),
}

pub(super) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Whether a scan from the top would reach this path. `links` keeps which folders are links.
pub(super) fn is_scanned<'a>(
    root: &Root,
    path: &'a str,
    links: &mut HashMap<&'a str, bool>,
) -> bool {
    let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
    let is_link = |folder: &'a str| {
        root.is_woven(path::folder(folder))
            && *links.entry(folder).or_insert_with(|| root.at(folder).is_symlink())
    };
    root.config.is_scanned(path) && !above.any(is_link)
}

/// The files at or below a path.
pub(super) struct Listing<'a> {
    root: &'a Root,
    top: &'a str,
    entries: walkdir::IntoIter,
}

impl<'a> Listing<'a> {
    pub(super) fn of(root: &'a Root, top: &'a str) -> Self {
        let walk =
            WalkDir::new(root.at(top)).follow_root_links(root.woven_folders().contains(&top));
        Self { root, top, entries: walk.into_iter() }
    }

    /// `enter` is called with each folder before it is listed.
    pub(super) fn next(&mut self, enter: &mut dyn FnMut(&str)) -> Option<(String, Found)> {
        let (root, top) = (self.root, self.top);
        loop {
            let entry = match self.entries.next()? {
                Ok(entry) => entry,
                Err(error) => match error.io_error().filter(|cause| !is_absence(cause)) {
                    Some(cause) => {
                        let path = error.path().and_then(|at| root.relative(at));
                        let path = path.unwrap_or_else(|| top.into());
                        return Some((path, Found::Unreadable(cause.to_string())));
                    }
                    None => continue,
                },
            };
            let path = match entry.relative_path().to_string_lossy() {
                below if below.is_empty() => top.to_owned(),
                below => [top, &below].join("/"),
            };
            let is_top = entry.depth() == 0 && root.woven_folders().contains(&top);
            let kind = entry.file_type();
            if is_top && !root.at(top).is_dir() {
                return Some((path, Found::Unreadable("it is not a folder".into())));
            } else if entry.depth() > 0 && root.config.skips(&path) {
                if kind.is_dir() {
                    self.entries.skip_current_dir();
                }
            } else if kind.is_dir() || is_top {
                enter(&path);
            } else {
                return Some((path, if kind.is_file() { Found::File } else { Found::NotAFile }));
            }
        }
    }
}
