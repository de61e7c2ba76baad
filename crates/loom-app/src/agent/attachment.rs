//! A file that goes along with a message.

use std::path::Path;

use loom_format::artifact::Content;
use loom_format::artifact::outgoing::slug_of;
use loom_format::artifact::stamp::split_extension;
use loom_format::{Artifact, Error, Result, Role, path};
use loom_ipd::MOST_BYTES;

use crate::refuse;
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
