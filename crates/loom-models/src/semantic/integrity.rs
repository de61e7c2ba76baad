//! Whether a pinned model's files are the ones that were pinned.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use loom_format::text::hex;
use sha2::{Digest, Sha256};

use crate::pinned::{Part, Pinned};
use crate::source::fingerprint;

/// Says how the files stood when their sums were last right. Hashing takes longer than loading,
/// so `check` hashes only if they have been touched since.
const RECEIPT: &str = ".checked";

/// Whether the file is exactly `part`. At most one byte more than it should have is read.
pub(super) fn is_whole(part: &Part, path: &Path) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?.take(part.size + 1));
    let mut sum = Sha256::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        sum.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Ok(hex(sum.finalize().into()) == part.sha256)
}

fn receipt(model: &Pinned, folder: &Path) -> Option<String> {
    Some(format!("{} {}\n", model.revision, fingerprint(folder)?))
}

/// Notes that the sums are right. A cache that cannot be written is only slower to load.
pub(super) fn vouch(model: &Pinned, folder: &Path) {
    if let Some(receipt) = receipt(model, folder) {
        let _ = fs::write(folder.join(RECEIPT), receipt);
    }
}

/// Fails with the first file that is wrong, and how.
pub(super) fn check(model: &Pinned, folder: &Path) -> Result<(), (&'static str, String)> {
    let now = receipt(model, folder);
    if now.is_some() && now == fs::read_to_string(folder.join(RECEIPT)).ok() {
        return Ok(());
    }
    for part in model.parts() {
        let path = folder.join(part.name);
        if !is_whole(&part, &path).map_err(|error| (part.name, error.to_string()))? {
            return Err((part.name, "it is damaged: its SHA-256 sum is not the pinned one".into()));
        }
    }
    if now == receipt(model, folder) {
        vouch(model, folder);
    }
    Ok(())
}
