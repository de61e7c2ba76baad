//! What loom keeps of a root in the user's state folder, where deleting things in the root does not reach.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use loom_format::text::{decode_lossy, safe_json, sha256};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::environment::state_home;

/// Every version of the charter that has been seen.
pub(crate) const PIN: &str = "charter.jsonl";
/// The answers that the Captain gave from this account.
pub(crate) const RULINGS: &str = "rulings.jsonl";
/// Each inbox item as it was first shown.
pub(crate) const SHOWN: &str = "shown.jsonl";
/// The rows that a digest has shown.
pub(crate) const DIGESTED: &str = "digested.jsonl";
/// The browser's name for each passkey.
pub(crate) const PASSKEYS: &str = "passkeys.jsonl";
/// Hashes of the agents' signatures that have passed.
pub(crate) const CONSENTS: &str = "consents.bin";
/// The path of the Captain's key.
pub(crate) const KEY_PATH: &str = "key-path";
/// The path of the signers file that the Captain last named.
pub(crate) const SIGNERS_PATH: &str = "signers-path";
/// Only a person makes this file, to allow a new charter that no earlier key signs.
pub(crate) const LOST_KEY: &str = "lost-key";

/// The folder that has taken over from this one.
const HEIR: &str = "heir";

/// With no home folder, it is empty and keeps nothing.
pub(crate) struct Home(Option<PathBuf>);

/// Writes a file that only its user can read, in place of any that is there.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|it| it.error)
}

impl Home {
    pub(crate) fn of(root: &Path) -> Self {
        let name = &sha256(root.as_os_str().as_encoded_bytes())[..16];
        Self(state_home().map(|it| it.join("loom/roots").join(name)))
    }

    pub(crate) fn at(&self, name: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(name))
    }

    /// Its folder, which is made if need be.
    pub(crate) fn make(&self) -> Option<PathBuf> {
        self.0.clone().filter(|it| DirBuilder::new().recursive(true).mode(0o700).create(it).is_ok())
    }

    pub(crate) fn exists(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.exists())
    }

    /// Takes over what was kept for a root's former place. That happens once, so that a person can
    /// still start anew by deleting this folder.
    pub(crate) fn inherit(&self, former: &Self) {
        if former.exists() && former.read(HEIR).is_empty() {
            for name in [PIN, RULINGS, SHOWN, DIGESTED, KEY_PATH, PASSKEYS]
                .into_iter()
                .filter(|it| self.read(it).is_empty())
            {
                self.write(name, &former.read(name));
            }
            former.write(
                HEIR,
                self.0.as_deref().unwrap_or(Path::new("")).as_os_str().as_encoded_bytes(),
            );
        }
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        self.at(name).and_then(|path| fs::read(path).ok()).unwrap_or_default()
    }

    /// A service may have a home that it cannot write to, and then it only reads.
    pub(crate) fn write(&self, name: &str, bytes: &[u8]) {
        _ = self.at(name).map(|path| write_private(&path, bytes));
    }

    pub(crate) fn lines<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        decode_lossy(&self.read(name))
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    pub(crate) fn append(&self, name: &str, lines: &[impl Serialize]) {
        let line = |it| safe_json(&serde_json::json!(it).to_string()).into_owned() + "\n";
        let append = |path: PathBuf| {
            DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&path))?;
            let text: String = lines.iter().map(line).collect();
            fs::OpenOptions::new().append(true).create(true).open(path)?.write_all(text.as_bytes())
        };
        _ = self.at(name).filter(|_| !lines.is_empty()).map(append);
    }
}
