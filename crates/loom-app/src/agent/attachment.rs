//! A file that goes along with a message.

use std::path::{Path, PathBuf};

use loom_format::artifact::Content;
use loom_format::artifact::outgoing::slug_of;
use loom_format::artifact::stamp::split_extension;
use loom_format::{Artifact, Error, Result, Role, path};
use loom_ipd::MOST_BYTES;

use crate::refuse;
use crate::store::git::Repository;
use crate::store::{Root, read};

pub(super) struct Attachment {
    pub(super) slug: String,
    pub(super) extension: String,
    pub(super) bytes: Vec<u8>,
}

impl Attachment {
    pub(super) fn read(root: &Root, given: &Path) -> Result<Self> {
        let shown = given.to_string_lossy();
        let failure = Error::io("attach", &shown);
        let real = given.canonicalize().map_err(failure)?;
        if root.relative(&real).is_some_and(|it| path::is_in_lane(&it)) {
            return refuse(format!("{shown} is in the Captain's lane"), "attach something else");
        }
        let (file, metadata) = read::open(&real).map_err(failure)?;
        if metadata.len() > MOST_BYTES {
            let message = format!("{shown} is larger than 256 MiB");
            return refuse(message, "say in the body where it is");
        }
        let bytes = read::head(&file, &metadata, MOST_BYTES).map_err(failure)?;
        let name = given.file_name().unwrap_or_default().to_string_lossy();
        let (stem, extension) = split_extension(&name);
        let is_usable = (1..=12).contains(&extension.len())
            && extension.bytes().all(|it| it.is_ascii_alphanumeric());
        let extension = if is_usable { extension } else { "data" }.to_owned();
        Ok(Self { slug: slug_of(stem), extension, bytes })
    }

    /// Its extension, with `.data` added where loom would take it for a message or pass it over.
    pub(super) fn inert_extension(&self) -> String {
        let name = format!("AZL-FILE-A000-01-01-00-00-x.{}", self.extension);
        let (file, size) = (Artifact::named(name.clone(), false), self.bytes.len() as u64);
        let head = &self.bytes[..file.bytes_needed(size) as usize];
        let role = file.read(Content::Bytes { head, size }, Default::default()).role;
        let is_inert = role == Role::Attachment && !path::is_passed_over(&name);
        format!("{}{}", self.extension, if is_inert { "" } else { ".data" })
    }
}

/// A file of the agent's own worktree, or of the root. A server may see more of the machine than its
/// client is meant to, so no link is followed out of those, and git's folder is no part of them.
pub fn within_reach(root: &Root, given: &Path) -> Result<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let common = |it: &Repository| it.common_dir().canonicalize().ok();
    let of_root = Repository::around(&root.folder).as_ref().and_then(common);
    let worktree =
        Repository::around(&here).filter(|it| of_root.is_some() && common(it) == of_root);
    let is_private =
        |it: &str| path::is_in_lane(it) || it.split('/').any(|it| it.eq_ignore_ascii_case(".git"));
    let in_worktree = || {
        let real = here.join(given).canonicalize().ok().filter(|it| it.is_file())?;
        let below = real.strip_prefix(&worktree.as_ref()?.work_tree).ok()?.to_str()?;
        (!is_private(below)).then_some(real.clone())
    };
    let in_root = || {
        let path = root.relative(given).or_else(|| path::join("", given.to_str()?));
        let linked =
            || root.relative(&given.parent()?.canonicalize().ok()?.join(given.file_name()?));
        path.or_else(linked)
            .filter(|path| root.has_file(path) && !is_private(path))
            .map(|path| root.at(&path))
    };
    in_worktree().or_else(in_root).ok_or_else(|| {
        Error::refused(
            format!("{} is not a file in the root or in your worktree", given.display()),
            "copy it there first",
        )
    })
}
