//! `captain init`: enrolling a key of the Captain's, which signs the charter.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::text::{decode_lossy, hex};
use loom_format::trust::charter::Text;
use loom_format::trust::{Signer, listed};
use loom_format::{Digest, Error, KeystoneId, Result};
use loom_judge::config::{self, Config};

use super::charter::{self, Draft};
use crate::environment::{config_home, random};
use crate::store::home::{Home, KEY_PATH, LOST_KEY};
use crate::store::{Root, ssh};
use crate::{identity, refuse};

const SIGNERS_IN_ROOT: &str = "allowed_signers";

#[derive(Default)]
pub struct Wishes {
    /// It is made if it is not there.
    pub key: Option<PathBuf>,
    /// A key of the present charter, which signs the change.
    pub old_key: Option<PathBuf>,
    pub asks_passphrase: bool,
    /// No other key may seal afterwards.
    pub replaces: bool,
    /// The old key is lost, so the charter starts anew.
    pub recovers: bool,
}

pub struct Enrolled {
    pub key: PathBuf,
    pub is_key_new: bool,
    pub signers: PathBuf,
    /// How many seals, voids and revocations the charter now stands behind.
    pub confirmed: usize,
    /// How many rows claim an answer that did not count before, and still does not.
    pub unsigned: usize,
}

/// The key that was last enrolled from this account.
pub fn remembered_key(root: &Root) -> Option<PathBuf> {
    Some(PathBuf::from(&*decode_lossy(&Home::of(&root.folder).read(KEY_PATH))))
        .filter(|path| path.exists())
}

/// `confirm` is shown the answers that the key will stand behind, and the other keys that may seal.
pub fn enrol(
    root: &Root,
    wishes: Wishes,
    confirm: impl FnOnce(&Draft) -> Result<()>,
) -> Result<Enrolled> {
    identity::require_captain("enrol a key")?;
    let key = wishes
        .key
        .clone()
        .map_or_else(|| config_home().map(|home| home.join("loom/captain_key")), Ok)?;
    let key = resolved(&key).map_err(Error::io("find", "the key"))?;
    if key.starts_with(&root.folder) {
        return refuse(
            format!("{} is in the root, where agents read", key.display()),
            "keep the key elsewhere",
        );
    }
    let settings = settings_with_signers(root)?;
    let is_key_new = ssh::is_absent(&key)?;
    let found = (!is_key_new).then(|| signer_of(&key)).transpose()?;
    let mut text = if wishes.recovers { fresh_start(root)? } else { charter::unchanged(root)? };
    let is_first = text.previous.is_empty();
    let is_listed = found.as_ref().is_some_and(|it| text.signers.contains(&it.line()));
    let old_key = if is_first || is_listed { Some(&key) } else { wishes.old_key.as_ref() };
    if old_key.is_none() && root.config.trust.has_only_passkeys() {
        is_key_new.then(|| ssh::generate(&key, wishes.asks_passphrase)).transpose()?;
        let id = propose(root, &signer_of(&key)?)?;
        Home::of(&root.folder).write(KEY_PATH, key.to_string_lossy().as_bytes());
        return refuse(
            format!("{} is proposed as {id}, and counts once you seal that", key.display()),
            "open the page with `loom serve`, and seal it with your passkey",
        );
    }
    let Some(old_key) = old_key else {
        let help = "name that key with --old-key PATH or LOOM_KEY; if it is lost, see --recover";
        return refuse("this root has a charter, and only one of its keys can enrol another", help);
    };
    text.signers
        .retain(|line| !wishes.replaces && found.as_ref().is_none_or(|it| it.line() != *line));
    // The draft is made without the new key, which has signed nothing unless it is listed already.
    let others = text.signers.clone();
    text.signers.extend(found.iter().filter(|_| is_listed).map(Signer::line));
    let mut draft = charter::draft(root, text)?;
    if is_first || !is_listed || wishes.replaces {
        draft.text.signers = others.clone();
        confirm(&draft)?;
    }
    if is_key_new {
        ssh::generate(&key, wishes.asks_passphrase)?;
    }
    let (signer, mut text) = (found.map_or_else(|| signer_of(&key), Ok)?, draft.text);
    text.signers = [others, vec![signer.line()]].concat();
    if is_first {
        text.root = hex(random()?)[..32].to_owned();
    }
    let known = &root.config.charter;
    let is_signed_already = text.previous.len() == 1
        && known.next().as_ref() == Some(&text)
        && known.is_vouched_for(&[signer]);
    if !is_signed_already {
        charter::sign_in(root, &text, &signed_lines(&text, old_key, &key)?, || Ok(()))?;
    }
    let signers = write_down(root, &text, settings)?;
    let home = Home::of(&root.folder);
    home.write(KEY_PATH, key.to_string_lossy().as_bytes());
    home.at(LOST_KEY).map(fs::remove_file);
    let unsigned = crate::store::LedgerFile::read(&root.reopen()?)?.ledger.unverified.len();
    Ok(Enrolled { key, is_key_new, signers, confirmed: draft.rulings.len(), unsigned })
}

/// Makes the signers file and the settings say what a signed version does. It gives that file's path.
pub(super) fn write_down(root: &Root, text: &Text, settings: Option<String>) -> Result<PathBuf> {
    let signers = root.signers_path().unwrap_or_else(|| root.at(SIGNERS_IN_ROOT));
    let dropped = root.config.trust.signers.iter().filter(|it| !text.signers.contains(&it.line()));
    list_keys(&signers, &text.signers, &Vec::from_iter(dropped.map(Signer::public)))
        .map_err(Error::io("write", &signers.to_string_lossy()))?;
    settings.map(|it| root.replace(config::FILE_NAME, it.as_bytes())).transpose().map(|_| signers)
}

/// Adds a key to the signers file, which puts a change of the charter in the inbox. It gives the id of that.
pub(super) fn propose(root: &Root, signer: &Signer) -> Result<KeystoneId> {
    let signers = root.signers_path().unwrap_or_else(|| root.at(SIGNERS_IN_ROOT));
    list_keys(&signers, &[signer.line()], &[])
        .map_err(Error::io("write", &signers.to_string_lossy()))?;
    let id = root.reopen()?.config.amendment.as_ref().map(|it| it.id.clone());
    id.ok_or_else(|| {
        Error::refused(
            "the key is listed, but nothing awaits a seal",
            "`loom status` says what is wrong",
        )
    })
}

/// A second version, which the new key signs, shows that it works and lets it vouch for the charter alone.
fn signed_lines(text: &Text, old_key: &Path, key: &Path) -> Result<Vec<String>> {
    let mut lines = vec![text.line(&ssh::sign(old_key, &text.statement())?)];
    if old_key != key {
        let next = Text {
            previous: vec![Digest::of(&text.statement())],
            accepted: Default::default(),
            ..text.clone()
        };
        lines.push(next.line(&ssh::sign(key, &next.statement())?));
    }
    Ok(lines)
}

/// No key signs the step from the old charter to this one. So that no command alone can take it, a
/// person first makes a file outside the root.
fn fresh_start(root: &Root) -> Result<Text> {
    match Home::of(&root.folder).at(LOST_KEY) {
        Some(mark) if !mark.exists() => {
            let help = format!(
                "if you are the Captain and the key is lost, make the file {}, and run this again",
                mark.display()
            );
            refuse("a new charter takes the place of the Captain's", help)
        }
        _ => {
            let agents = root.config.charter.next().unwrap_or_default().agents;
            Ok(Text {
                agents,
                settings: root.config.protection(),
                adopted: root.config.adopted.clone(),
                ..Text::default()
            })
        }
    }
}

fn signer_of(key: &Path) -> Result<Signer> {
    listed(&format!("captain {}", ssh::public_half(key)?)).ok_or_else(|| {
        Error::refused(
            format!("{} is not an Ed25519 or ECDSA key", key.display()),
            "name another, or a new path",
        )
    })
}

/// A path that need not exist, with the links and `..` of its folders followed.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let real =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    Ok(path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.clone()))
}

/// Makes a signers file allow these lines' keys, and takes out the lines of the `dropped` keys.
fn list_keys(path: &Path, lines: &[String], dropped: &[String]) -> std::io::Result<()> {
    let bytes = crate::store::read::if_there(fs::read(path))?.unwrap_or_default();
    let old = decode_lossy(&bytes);
    let allowed = loom_format::trust::Signers::read(Ok(bytes.clone()), crate::now())
        .unwrap_or_default()
        .allowed;
    let kept = old.lines().filter(|line| !dropped.iter().any(|key| line.contains(key)));
    let missing =
        lines.iter().map(String::as_str).filter(|line| allowed.iter().all(|it| it.line() != *line));
    let text: String = kept.chain(missing).flat_map(|line| [line, "\n"]).collect();
    path.parent().map(fs::create_dir_all).transpose()?;
    if text == old { Ok(()) } else { fs::write(path, text) }
}

/// `None` if the root names a signers file already.
pub(super) fn settings_with_signers(root: &Root) -> Result<Option<String>> {
    if root.signers_path().is_some() {
        return Ok(None);
    }
    let old = fs::read(root.at(config::FILE_NAME)).unwrap_or_default();
    let text = config::with_signers(&decode_lossy(&old), SIGNERS_IN_ROOT);
    if Config::parse(text.as_bytes(), root.config.paths.clone())
        .is_ok_and(|it| it.allowed_signers.is_some())
    {
        return Ok(Some(text));
    }
    let help =
        format!("add `captain: {{allowed_signers: {SIGNERS_IN_ROOT}}}` to it, and run this again");
    refuse("loom.yaml cannot simply be added to", help)
}
