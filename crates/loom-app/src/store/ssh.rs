//! Keys and signing, through `ssh-keygen`. loom never reads the Captain's private key.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::process::{Command, Stdio};

use loom_format::text::spelled_out;
use loom_format::trust::NAMESPACE;
use loom_format::{Error, Result};

use crate::refusal::refuse;

/// It asks for a passphrase on the terminal, or uses the agent. What it says is shown as it comes,
/// since a hardware key asks there to be touched.
fn keygen(key: &Path, args: &[&str]) -> Result<String> {
    let cannot_run = |error| {
        Error::failed(format!("cannot run ssh-keygen: {error}"), "install OpenSSH 8.2 or later")
    };
    let mut command = Command::new("ssh-keygen");
    command
        .arg("-f")
        .arg(key)
        .args(args)
        .stdin(Stdio::inherit())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(cannot_run)?;
    let (mut said, mut piece) = (Vec::new(), [0; 512]);
    while let Some(Ok(length @ 1..)) = child.stderr.as_mut().map(|it| it.read(&mut piece)) {
        _ = std::io::stderr().write_all(
            spelled_out(&String::from_utf8_lossy(&piece[..length]), &['\n', '\r']).as_bytes(),
        );
        said.extend(&piece[..length]);
    }
    let output = child.wait_with_output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let cause = String::from_utf8_lossy(&said);
    let message = format!(
        "ssh-keygen failed with {}: {}",
        key.display(),
        cause.trim().lines().last().unwrap_or_default()
    );
    refuse(message, "check the key's path and passphrase")
}

/// Whether a key has yet to be made. It has not if its `.pub` file is there, which making it would
/// overwrite: the private half may be in an ssh-agent.
pub(crate) fn is_absent(key: &Path) -> Result<bool> {
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    if !is_there(key) && key.extension().is_some_and(|it| it == "pub") {
        return refuse(
            format!("there is no {}", key.display()),
            "for a new key, give the path of its private half",
        );
    }
    Ok(!is_there(key) && !is_there(&key.with_added_extension("pub")))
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
