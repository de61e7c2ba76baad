//! Whether a pinned model's files are the ones that were pinned.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::catalog::{Part, Pinned};
use super::source::fingerprint;
use loom_format::text::hex;

/// Says how the files stood when their sums were last right. Hashing takes longer than loading,
/// so `check` hashes only if they have been touched since.
const RECEIPT: &str = ".checked";

/// Copies at most one byte more than `part` should have. `true` if it was exactly `part`.
pub(super) fn copy(part: &Part, from: impl Read, mut to: impl Write) -> io::Result<bool> {
    let mut from = from.take(part.size + 1);
    let (mut sum, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    loop {
        match from.read(&mut buffer) {
            Ok(0) => break,
            Ok(count) => {
                sum.update(&buffer[..count]);
                to.write_all(&buffer[..count])?;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(hex(sum.finalize().into()) == part.sha256)
}

pub(super) fn is_whole(part: &Part, folder: &Path) -> io::Result<bool> {
    copy(part, File::open(folder.join(part.name))?, io::sink())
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
    for part in &model.files {
        if !is_whole(part, folder).map_err(|error| (part.name, error.to_string()))? {
            return Err((part.name, "it is damaged: its SHA-256 sum is not the pinned one".into()));
        }
    }
    if now == receipt(model, folder) {
        vouch(model, folder);
    }
    Ok(())
}
