//! Answers of a model, kept in `.loom/`. The file is disposable: what fails its check is worked
//! out again.
//!
//! A record is a key of 16 bytes, a count of 4, that many floats, and 8 bytes of the SHA-256 of
//! all those. Numbers are little-endian.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::disk::CACHE;
use super::root::Root;

pub(super) type Key = [u8; 16];

pub(super) fn key(parts: &[&str]) -> Key {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digest = hasher.finalize();
    std::array::from_fn(|at| digest[at])
}

pub(super) struct Memo {
    path: String,
    known: HashMap<Key, Vec<f32>>,
    unsaved: Vec<Key>,
    /// The file is not there, or has a bad record after which nothing is read.
    needs_rewrite: bool,
}

fn take_record(bytes: &[u8]) -> Option<(Key, Vec<f32>, &[u8])> {
    let (key, after_key) = bytes.split_first_chunk::<16>()?;
    let count = u32::from_le_bytes(*after_key.first_chunk()?) as usize;
    let (record, rest) = bytes.split_at_checked(count.checked_mul(4)?.checked_add(20)?)?;
    let (check, rest) = rest.split_first_chunk::<8>()?;
    let floats = record[20..].as_chunks().0.iter().map(|&float| f32::from_le_bytes(float));
    (Sha256::digest(record)[..8] == *check).then(|| (*key, floats.collect(), rest))
}

impl Memo {
    pub(super) fn read(root: &Root, name: &str) -> Self {
        let path = format!("{CACHE}/{name}");
        let bytes = root.read(&path, u64::MAX).unwrap_or_default();
        let (mut known, mut rest) = (HashMap::default(), &bytes[..]);
        while let Some((key, floats, after)) = take_record(rest) {
            known.insert(key, floats);
            rest = after;
        }
        let needs_rewrite = bytes.is_empty() || !rest.is_empty();
        Self { path, known, unsaved: Vec::new(), needs_rewrite }
    }

    pub(super) fn get(&self, key: &Key) -> Option<&[f32]> {
        self.known.get(key).map(Vec::as_slice)
    }

    pub(super) fn put(&mut self, key: Key, floats: Vec<f32>) {
        self.known.insert(key, floats);
        self.unsaved.push(key);
    }

    /// A failure costs only time, later, and is no error.
    pub(super) fn save(&mut self, root: &Root) {
        if self.unsaved.is_empty() {
            return;
        }
        let mut keys = std::mem::take(&mut self.unsaved);
        self.needs_rewrite |= !root.has_file(&self.path);
        if self.needs_rewrite {
            keys = self.known.keys().copied().collect();
        }
        let mut bytes = Vec::new();
        for key in keys {
            let (start, floats) = (bytes.len(), &self.known[&key]);
            bytes.extend(key.into_iter().chain((floats.len() as u32).to_le_bytes()));
            bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
            let check = Sha256::digest(&bytes[start..]);
            bytes.extend(&check[..8]);
        }
        self.needs_rewrite = if self.needs_rewrite {
            !root.keep(&self.path, &bytes)
        } else {
            let mut options = OpenOptions::new();
            let file =
                options.append(true).custom_flags(libc::O_NOFOLLOW).open(root.at(&self.path));
            file.and_then(|mut file| file.write_all(&bytes)).is_err()
        };
    }
}
