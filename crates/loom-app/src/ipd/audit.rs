//! Finds saved reports and has each audited. Nothing is written.

use std::path::{Path, PathBuf};

use loom_format::{Error, Result};
use loom_ipd::Audit;
use walkdir::WalkDir;

use super::report;
use super::run::read_whole;
use crate::store::Root;

/// The reports in these files and folders; with none, those in the root's coord.
pub fn audit(root: Option<&Path>, paths: &[PathBuf]) -> Result<Vec<Audit>> {
    if paths.is_empty() {
        let root = Root::find(root, None)?;
        let coord = root.at(&root.config.paths.coord);
        return if coord.exists() { under(&coord, &root.folder) } else { Ok(Vec::new()) };
    }
    let each = paths.iter().map(|path| under(path, Path::new("")));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

fn under(start: &Path, shown_from: &Path) -> Result<Vec<Audit>> {
    let is_open = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "_captain")
    };
    let mut audits = Vec::new();
    for entry in WalkDir::new(start).sort_by_file_name().into_iter().filter_entry(is_open) {
        let entry = entry.map_err(|error| {
            let message = format!("cannot search {}: {error}", start.display());
            Error::failed(message, "name a report, or a folder that you may read")
        })?;
        let is_given = entry.depth() == 0 && !entry.path().is_dir();
        if is_given || (entry.file_type().is_file() && entry.file_name() == report::JSON) {
            let path = entry.path();
            let name = path.strip_prefix(shown_from).unwrap_or(path).to_string_lossy();
            audits.push(match read_whole(path) {
                Ok(bytes) => Audit::of(&name, &bytes),
                Err(error) => Audit::unreadable(&name, &error.message),
            });
        }
    }
    Ok(audits)
}
