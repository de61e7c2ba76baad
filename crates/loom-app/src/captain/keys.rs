//! Setting up the Captain's key, and signing what was sealed before it.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::keystone::{NAMESPACE, Trust};
use loom_format::text::decode_lossy;
use loom_format::{Error, Result, Row, Terms};
use loom_judge::config::{self, Config};

use crate::session::WriteSession;
use crate::store::{LedgerFile, Root, ssh};
use crate::{config_home, lookup, refuse};

const SIGNERS_IN_ROOT: &str = "allowed_signers";

pub struct KeySetup {
    pub key: PathBuf,
    pub is_key_new: bool,
    pub signers: PathBuf,
    /// How many earlier seals and voids do not count until they are signed.
    pub unsigned: usize,
}

/// Makes the key if it is not there, lists it among the signers, and turns signing on.
pub fn set_up(root: &Root, key: Option<PathBuf>, asks_passphrase: bool) -> Result<KeySetup> {
    let key = key.map_or_else(|| config_home().map(|home| home.join("loom/captain_key")), Ok)?;
    let key = resolved(&key).map_err(Error::io("find", "the key"))?;
    if key.starts_with(&root.folder) {
        let message = format!("{} is in the root, where agents read", key.display());
        return refuse(message, "keep the key elsewhere");
    }
    let settings =
        root.signers_path().is_none().then(|| settings_with_signers(root)).transpose()?;
    let is_key_new = !key.exists();
    if is_key_new {
        ssh::generate(&key, asks_passphrase)?;
    }
    let public = ssh::public_half(&key)?;
    let line = format!("captain namespaces=\"{NAMESPACE}\" {public}\n");
    if !allows_a_key(&line) {
        let message = format!("{} is not an Ed25519 or ECDSA key", key.display());
        return refuse(message, "name another, or a new path");
    }
    let signers = root.signers_path().unwrap_or_else(|| root.at(SIGNERS_IN_ROOT));
    add_line(&signers, &line, &public).map_err(Error::io("write", &signers.to_string_lossy()))?;
    if let Some(settings) = settings {
        root.replace(config::FILE_NAME, settings.as_bytes())?;
    }
    let unsigned = LedgerFile::read(&root.reopen()?)?.ledger.unverified.len();
    Ok(KeySetup { key, is_key_new, signers, unsigned })
}

/// A path that need not exist, with the links and `..` of its folders followed.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let real =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    Ok(path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.clone()))
}

fn allows_a_key(line: &str) -> bool {
    Trust::of("", Ok(line.into()), crate::now()).failure().is_none()
}

fn add_line(path: &Path, line: &str, unless_there: &str) -> std::io::Result<()> {
    let text = if path.exists() { fs::read_to_string(path)? } else { String::new() };
    if text.lines().any(|line| line.contains(unless_there) && allows_a_key(line)) {
        return Ok(());
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    fs::write(path, format!("{text}{end}{line}"))
}

/// `loom.yaml` with one setting added at its end.
fn settings_with_signers(root: &Root) -> Result<String> {
    let old = fs::read(root.at(config::FILE_NAME)).unwrap_or_default();
    let addition = format!("captain:\n  allowed_signers: {SIGNERS_IN_ROOT}\n");
    let text = format!("{}\n\n{addition}", decode_lossy(&old).trim_end()).trim_start().to_owned();
    let read_back = Config::parse(text.as_bytes(), root.config.paths.clone());
    if read_back.is_ok_and(|config| config.allowed_signers.is_some()) {
        return Ok(text);
    }
    let help =
        format!("add `captain: {{allowed_signers: {SIGNERS_IN_ROOT}}}` to it, and run this again");
    refuse("loom.yaml cannot simply be added to", help)
}

/// A sealed or revoking row whose signature does not count, with what a new one must cover.
pub struct Unsigned {
    pub row: Row,
    /// What the signature would be about: for a revoking row, the keystone that it revokes.
    pub terms: Terms,
}

/// The rows to review: those that `items` name, or all.
pub fn unsigned(root: &Root, items: &[String]) -> Result<Vec<Unsigned>> {
    super::check_trust(root)?;
    if !root.config.trust.needs_signatures() {
        return refuse("signing is not turned on", "run `loom captain init` first");
    }
    let whole = LedgerFile::read(root)?.ledger.into_history();
    let mut asked = Vec::new();
    for text in items {
        let ids = lookup::rows(&whole, text)?;
        if !whole.unverified.iter().any(|row| ids.contains(&row.id)) {
            let message = format!("`{text}` names no seal that needs signing");
            return refuse(message, "`loom seal --resign` lists them");
        }
        asked.extend(ids);
    }
    let rows = whole.unverified.iter().filter(|row| items.is_empty() || asked.contains(&row.id));
    let unsigned = |row: &Row| {
        let revoked = row.revokes.as_ref().and_then(|id| whole.row(id));
        Unsigned { terms: revoked.unwrap_or(row).terms.clone(), row: row.clone() }
    };
    Ok(rows.map(unsigned).collect())
}

/// Appends a signed copy of each row.
pub fn resign(root: Root, rows: &[Unsigned], key: &Path) -> Result<()> {
    let sign = |it: &Unsigned| {
        let statement = it.row.statement(&it.terms);
        let signature = ssh::sign(key, &statement)?;
        super::check_signature(&root, &statement, Some(&signature))
            .map(|()| it.row.signed(&signature))
    };
    let signed = rows.iter().map(sign).collect::<Result<Vec<Row>>>()?;
    WriteSession::open(root)?.append(&signed)
}
