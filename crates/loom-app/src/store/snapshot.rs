//! A root as a commit or the index has it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loom_format::artifact::Content;
use loom_format::text::sha256;
use loom_format::trust::{Signers, charter};
use loom_format::{Artifact, Error, Ledger, Result, path};
use loom_judge::Files;
use loom_judge::config::{self, Config, Paths, Sources};
use rayon::prelude::*;

use super::catalog::{self, CachedDir, Known, LEAST_FILES, WORTH_WRITING};
use super::git::{Entry, Listing, Repository};
use super::read::Version;
use super::root::{named_path, read_signers};
use crate::environment::now;

pub struct Snapshot {
    pub repository: Repository,
    /// Every file of the root, by its path from the root.
    pub listing: Arc<Listing>,
    pub config: Config,
    pub files: Files,
    pub ledger_bytes: Vec<u8>,
    pub ledger: Ledger,
}

/// The part of a repository's listing that lies below `prefix`.
pub fn below<T>(all: impl IntoIterator<Item = (String, T)>, prefix: &str) -> BTreeMap<String, T> {
    let inner = |(path, entry): (String, T)| match prefix {
        "" => Some((path, entry)),
        _ => Some((path.strip_prefix(prefix)?.strip_prefix('/')?.to_owned(), entry)),
    };
    all.into_iter().filter_map(inner).collect()
}

/// Up to `most` bytes of a file in a listing. Empty if it is not there.
pub fn bytes(repository: &Repository, entry: Option<&Entry>, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let blobs = Vec::from_iter(entry.map(|entry| entry.blob.as_str()));
    repository
        .read_blobs(&blobs, |_, _, content| content.take(most).read_to_end(&mut bytes).map(drop))?;
    Ok(bytes)
}

/// The settings in a listing. A signers file that git does not have is read from the disk. Only
/// the charter of `base` is trusted, and the versions that follow from it.
pub(crate) fn config_of(
    repository: &Repository,
    listing: &Listing,
    base: &Listing,
    root: &Path,
    signers: Option<&Path>,
) -> Result<Config> {
    let after_ops = listing.range("_ops/coord/".to_owned()..).next();
    let has_ops = listing.contains_key("_ops/coord")
        || after_ops.is_some_and(|it| path::is_within(it.0, "_ops/coord"));
    let text = bytes(repository, listing.get(config::FILE_NAME), config::MOST_BYTES + 1)?;
    let paths = if has_ops { Paths::ops() } else { Paths::standard() };
    let mut config = Config::parse(&text, paths).map_err(|error| {
        let Error { message, help, .. } = Error::in_file(config::FILE_NAME, error);
        Error::refused(message, help)
    })?;
    config.read_adopted(&bytes(repository, listing.get(config::ADOPTED_FILE_NAME), u64::MAX)?);
    let named = config.allowed_signers.as_deref().filter(|_| signers.is_none());
    let content = match named.and_then(|named| listing.get_key_value(&path::join("", named)?)) {
        Some((path, entry)) if !entry.is_link => {
            let content = bytes(repository, Some(entry), config::MOST_BYTES)?;
            Some((path.clone(), Signers::read(Ok(content), SystemTime::now().into())))
        }
        _ => signers
            .map(Path::to_owned)
            .or(named.map(|named| named_path(root, named)))
            .map(|it| read_signers(&it)),
    };
    let charter_in = |it: &Listing| bytes(repository, it.get(charter::FILE_NAME), u64::MAX);
    config.govern(Sources {
        charter: listing
            .contains_key(charter::FILE_NAME)
            .then(|| charter_in(listing))
            .transpose()?,
        known: charter_in(base)?,
        signers: content,
        is_signers_given: signers.is_some(),
        ..Sources::default()
    });
    Ok(config)
}

impl Snapshot {
    /// Reads a listing. What it shares with an `earlier` snapshot is not read again.
    pub fn read(
        repository: &Repository,
        listing: &Arc<Listing>,
        config: Config,
        earlier: Option<Self>,
    ) -> Result<Self> {
        let earlier = earlier.filter(|earlier| earlier.config.receives_like(&config));
        let (old, mut files) = earlier.map(|it| (it.listing, it.files)).unwrap_or_default();
        let is_gone = |path: &&String| !listing.contains_key(*path) || !config.is_scanned(path);
        for path in old.keys().filter(is_gone) {
            files.remove(path);
        }
        let is_known =
            |path: &String, entry: &Entry| old.get(path) == Some(entry) && files.at(path).is_some();
        let fresh = listing.iter().filter(|(path, entry)| !is_known(path, entry)).collect();
        Self::complete(repository, listing, config, files, fresh, now())
    }

    /// Up to `most` bytes of one of its files. Empty if it is not there.
    pub fn bytes(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        bytes(&self.repository, self.listing.get(path), most)
    }

    /// The same, for one who looks at few of the files. The catalog is kept in git's own folder.
    pub(crate) fn read_lazily(
        repository: &Repository,
        prefix: &str,
        listing: &Arc<Listing>,
        config: Config,
    ) -> Result<Self> {
        let now = now();
        let at =
            repository.git_dir.join(format!("loom-catalog-{}", &sha256(prefix.as_bytes())[..8]));
        let bytes = std::fs::read(&at).unwrap_or_default();
        let cached = catalog::decode(&bytes, &config).and_then(|mut it| it.remove(""));
        let mut known = cached.unwrap_or_default().entries.into_iter().peekable();
        let own = (repository.clone(), Arc::clone(listing), config.clone());
        let reader = move |path: &str| read_one(&own.0, &own.1[path], &own.2, path, now);
        let (mut files, mut fresh) =
            (Files::deferring(Box::new(reader), listing.len()), Vec::new());
        // Both are in order of path.
        for (path, entry) in listing.iter() {
            while known.next_if(|it| it.0 < path.as_str()).is_some() {}
            match known.next_if(|it| it.0 == path) {
                Some((_, Known::File(version, stub))) if version == Version::of_facts(entry) => {
                    _ = files.defer(path.clone(), stub)
                }
                _ => fresh.push((path, entry)),
            }
        }
        let deferred = files.len();
        let this = Self::complete(repository, listing, config, files, fresh, now)?;
        if this.files.len() >= LEAST_FILES && this.files.len() - deferred >= WORTH_WRITING {
            let known = |(path, entry)| {
                let stub = this.files.stub(this.files.at(String::as_str(path))?);
                Some((path.as_str(), Known::File(Version::of_facts(entry), stub)))
            };
            let cached =
                CachedDir { version: None, entries: listing.iter().filter_map(known).collect() };
            // Half a catalog fails its check, and is made again.
            _ = std::fs::write(at, catalog::encode([("", cached)].into_iter(), &this.config));
        }
        Ok(this)
    }

    /// Adds the `fresh` files and the ledger.
    fn complete(
        repository: &Repository,
        listing: &Arc<Listing>,
        config: Config,
        mut files: Files,
        fresh: Vec<(&String, &Entry)>,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        let fresh = fresh.into_iter().filter(|(path, _)| config.is_scanned(path));
        let named = |(path, entry)| (config.name(String::clone(path)), entry);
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
            let empty = Content::Bytes { head: b"", size: 0 };
            let content = if entry.is_link { Content::NotAFile } else { empty };
            files.insert(config.receive(file.read(content, now)));
        }
        let ledger_bytes = bytes(repository, listing.get(&config.paths.keystones), u64::MAX)?;
        let stops = bytes(repository, listing.get(&config.stops_path()), u64::MAX)?;
        let ledger = Ledger::parse(&ledger_bytes, &config.trust).with_stops(&stops);
        let (repository, listing) = (repository.clone(), Arc::clone(listing));
        Ok(Self { repository, listing, config, files, ledger_bytes, ledger })
    }
}

/// If git cannot give it, it is unreadable, which fails shut.
fn read_one(
    repository: &Repository,
    entry: &Entry,
    config: &Config,
    path: &str,
    now: DateTime<Utc>,
) -> Artifact {
    let (file, mut head, mut size) = (config.name(path.to_owned()), Vec::new(), 0);
    let outcome = repository.read_blobs(&[&entry.blob], |_, whole, content| {
        size = whole;
        content.take(file.bytes_needed(size)).read_to_end(&mut head).map(drop)
    });
    let content = outcome.map_or_else(
        |it| Content::Unreadable(it.message),
        |()| Content::Bytes { head: &head, size },
    );
    config.receive(file.read(content, now))
}
