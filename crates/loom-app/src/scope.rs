//! The files and folders that a command was asked about.

use std::path::PathBuf;

use loom_format::{Error, Result, path};

use crate::store::Root;

/// With none, it is the whole root.
#[derive(Default)]
pub struct Scope(Vec<String>);

impl Scope {
    pub fn of(root: &Root, given: &[PathBuf]) -> Result<Self> {
        let locate = |given: &PathBuf| {
            root.locate(given).ok_or_else(|| {
                let (given, root) = (given.display(), root.folder.display());
                let message = format!("there is no {given} in the root {root}");
                Error::failed(message, "name a file or folder in the root, or none for all of it")
            })
        };
        given.iter().map(locate).collect::<Result<_>>().map(Self)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|folder| path::is_within(path, folder))
    }
}
