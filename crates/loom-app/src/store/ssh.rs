//! Keys and signing, through `ssh-keygen`. loom never reads a private key.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::process::{Command, Stdio};

use loom_format::keystone::NAMESPACE;
use loom_format::{Error, Result};

use crate::refusal::refuse;

/// It asks for a passphrase on the terminal, or uses the agent.
fn keygen(key: &Path, args: &[&str]) -> Result<String> {
    let output =
        Command::new("ssh-keygen").arg("-f").arg(key).args(args).stdin(Stdio::inherit()).output();
    let output = output.map_err(|error| {
        Error::failed(format!("cannot run ssh-keygen: {error}"), "install OpenSSH 8.2 or later")
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let cause = String::from_utf8_lossy(&output.stderr);
    let cause = cause.trim().lines().last().unwrap_or_default();
    let message = format!("ssh-keygen failed with {}: {cause}", key.display());
    refuse(message, "check the key's path and passphrase")
}

/// The armored signature of a statement.
pub fn sign(key: &Path, statement: &str) -> Result<String> {
    let failure = Error::io("write", "a temporary file");
    let folder = tempfile::tempdir().map_err(failure)?;
    let file = folder.path().join("statement");
    fs::write(&file, statement).map_err(failure)?;
    keygen(key, &["-q", "-Y", "sign", "-n", NAMESPACE, &file.to_string_lossy()])?;
    fs::read_to_string(file.with_extension("sig")).map_err(Error::io("read", "the signature"))
}

/// Makes an Ed25519 key.
pub fn generate(key: &Path, asks_passphrase: bool) -> Result<()> {
    if let Some(folder) = key.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.map_err(Error::io("make", &folder.to_string_lossy()))?;
    }
    let passphrase = if asks_passphrase { &[][..] } else { &["-N", ""] };
    keygen(key, &[&["-q", "-t", "ed25519", "-C", "loom captain"], passphrase].concat()).map(drop)
}

/// The type and data of a key's public half.
pub(crate) fn public_half(key: &Path) -> Result<String> {
    let mut beside = key.as_os_str().to_owned();
    if key.extension().is_none_or(|extension| extension != "pub") {
        beside.push(".pub");
    }
    let line = fs::read_to_string(beside).or_else(|_| keygen(key, &["-y"]))?;
    Ok(line.split_whitespace().take(2).collect::<Vec<_>>().join(" "))
}
