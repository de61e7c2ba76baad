//! A root as a commit or the index has it.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use rayon::prelude::*;

use super::git::{Entry, Listing, Repository};
use super::root::{named_path, read_trust};
use crate::artifact::{Artifact, Content, path};
use crate::config::{self, Config, Paths};
use crate::error::{Error, Result};
use crate::keystone::{Ledger, Trust};
use crate::weave::Files;

pub(crate) struct Snapshot {
    /// Every file of the root, by its path from the root.
    pub(crate) listing: Listing,
    pub(crate) config: Config,
    pub(crate) files: Files,
    pub(crate) ledger_bytes: Vec<u8>,
}

/// The part of a repository's listing that lies below `prefix`.
pub(crate) fn below<T>(
    all: impl IntoIterator<Item = (String, T)>,
    prefix: &str,
) -> std::collections::BTreeMap<String, T> {
    let inner = |(path, entry): (String, T)| match prefix {
        "" => Some((path, entry)),
        _ => Some((path.strip_prefix(prefix)?.strip_prefix('/')?.to_owned(), entry)),
    };
    all.into_iter().filter_map(inner).collect()
}

/// Up to `most` bytes of a file in a listing. Empty if it is not there.
pub(crate) fn bytes(repository: &Repository, entry: Option<&Entry>, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let blobs = Vec::from_iter(entry.map(|entry| entry.blob.as_str()));
    repository
        .read_blobs(&blobs, |_, _, content| content.take(most).read_to_end(&mut bytes).map(drop))?;
    Ok(bytes)
}

/// The settings in a listing. A signers file that git does not have is read from the disk.
pub(crate) fn config_of(
    repository: &Repository,
    listing: &Listing,
    root: &Path,
    signers: Option<&Path>,
) -> Result<Config> {
    let has_ops = listing.keys().any(|it| path::is_within(it, "_ops/coord"));
    let text = bytes(repository, listing.get(config::FILE_NAME), config::MOST_BYTES + 1)?;
    let mut config = Config::parse(&text, if has_ops { Paths::ops() } else { Paths::standard() })
        .map_err(|flaw| {
        let Error { message, help, .. } = Error::in_file(config::FILE_NAME, flaw);
        Error::refused(message, help)
    })?;
    config.read_adopted(&bytes(repository, listing.get(config::ADOPTED_FILE_NAME), u64::MAX)?);
    let named = config.allowed_signers.as_deref().filter(|_| signers.is_none());
    config.trust = match named.and_then(|named| listing.get_key_value(&path::join("", named)?)) {
        Some((path, entry)) if !entry.is_link => {
            let content = bytes(repository, Some(entry), config::MOST_BYTES)?;
            Arc::new(Trust::of(path, Ok(content), SystemTime::now().into()))
        }
        _ => {
            let on_disk =
                signers.map(Path::to_owned).or(named.map(|named| named_path(root, named)));
            on_disk.map(|path| read_trust(&path)).unwrap_or_default()
        }
    };
    Ok(config)
}

impl Snapshot {
    /// Reads a listing. What it shares with an `earlier` snapshot is not read again.
    pub(crate) fn read(
        repository: &Repository,
        listing: Listing,
        config: Config,
        earlier: Option<Self>,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        let earlier = earlier.filter(|earlier| earlier.config.receives_like(&config));
        let (old, mut files) = earlier.map(|it| (it.listing, it.files)).unwrap_or_default();
        for path in
            old.keys().filter(|path| !listing.contains_key(*path) || !config.is_scanned(path))
        {
            files.remove(path);
        }
        let is_known =
            |path: &String, entry: &Entry| old.get(path) == Some(entry) && files.at(path).is_some();
        let fresh = listing
            .iter()
            .filter(|(path, entry)| !is_known(path, entry) && config.is_scanned(path));
        let named = |(path, entry)| {
            (
                Artifact::named(String::clone(path), path::is_within(path, &config.paths.inbox)),
                entry,
            )
        };
        let (read, unread): (Vec<(Artifact, &Entry)>, Vec<_>) =
            fresh.map(named).partition(|(file, entry)| !entry.is_link && file.bytes_needed(1) > 0);

        let blobs: Vec<&str> = read.iter().map(|(_, entry)| entry.blob.as_str()).collect();
        let mut waiting = read.into_iter().map(|(file, _)| file);
        let mut batch: Vec<(Artifact, Vec<u8>, u64)> = Vec::new();
        repository.read_blobs(&blobs, |place, size, content| {
            let Some(file) = waiting.next() else { return Ok(()) };
            let mut head = Vec::with_capacity(file.bytes_needed(size) as usize);
            content.take(file.bytes_needed(size)).read_to_end(&mut head)?;
            let is_full = batch.len() == 1024 || head.len() > 1 << 20 || place + 1 == blobs.len();
            batch.push((file, head, size));
            if is_full {
                let parse = |(file, head, size): (Artifact, Vec<u8>, u64)| {
                    file.read(Content::Bytes { head: &head, size }, now)
                };
                for file in batch.par_drain(..).map(parse).collect::<Vec<_>>() {
                    files.insert(config.receive(file));
                }
            }
            Ok(())
        })?;
        for (file, entry) in unread {
            let content = if entry.is_link {
                Content::NotAFile
            } else {
                Content::Bytes { head: b"", size: 0 }
            };
            files.insert(config.receive(file.read(content, now)));
        }
        let ledger_bytes = bytes(repository, listing.get(&config.paths.keystones), u64::MAX)?;
        Ok(Self { listing, config, files, ledger_bytes })
    }

    pub(crate) fn ledger(&self) -> Ledger {
        Ledger::parse(&self.ledger_bytes, &self.config.trust)
    }
}
