//! The ways in which the Captain signs, and whether a signature would count.

use std::path::{Path, PathBuf};

use loom_format::Result;
use loom_format::trust::{Basis, armored};

use crate::refuse;
use crate::store::{Root, ssh};

/// Gives one signature that stands for all the statements.
pub type Touching = Box<dyn Fn(&[String]) -> Result<String> + Send>;

pub enum Signing {
    Not,
    Key(PathBuf),
    /// A signature of the item's [`statement`](super::statement), made elsewhere.
    Given(String),
    Passkey(Touching),
}

impl Signing {
    pub fn with(key: Option<PathBuf>) -> Self {
        key.map_or(Self::Not, Self::Key)
    }

    /// Whether it may wait for a person. Other writers are not kept waiting meanwhile.
    pub(super) fn takes_time(&self) -> bool {
        matches!(self, Self::Key(_) | Self::Passkey(_))
    }

    /// A signature for each statement.
    pub(super) fn sign_all(&self, statements: &[String]) -> Result<Vec<Option<String>>> {
        let common = match self {
            Self::Key(key) => {
                return statements.iter().map(|it| ssh::sign(key, it).map(Some)).collect();
            }
            Self::Not => None,
            Self::Given(signature) => Some(armored(signature)),
            Self::Passkey(touch) => Some(touch(statements)?),
        };
        Ok(vec![common; statements.len()])
    }

    pub(super) fn sign(&self, statement: &str) -> Result<Option<String>> {
        Ok(self.sign_all(&[statement.to_owned()])?.pop().flatten())
    }
}

pub(super) fn check_trust(root: &Root) -> Result<()> {
    root.config.trust.failure().map_or(Ok(()), |(message, help)| refuse(message, help))
}

pub(super) fn check_signature(root: &Root, statement: &str, signature: Option<&str>) -> Result<()> {
    let trust = &root.config.trust;
    let cause = match trust.verify(statement, signature) {
        _ if trust.basis == Basis::Unsigned => return Ok(()),
        Ok(()) if trust.is_barred(statement, signature) => {
            "its key has lapsed, or has left the signers file"
        }
        Ok(()) => return Ok(()),
        Err(cause) => cause,
    };
    let help = match trust.is_enrolled() {
        true if trust.has_only_passkeys() => {
            "do this on the page, or add a key for the terminal with `loom captain init`"
        }
        true => "sign it with --key PATH, using a key that you have enrolled",
        false => "run `loom captain init`",
    };
    refuse(format!("seal-signature: this answer would not count: {cause}"), help)
}

/// Refuses a key whose answers would not count.
pub fn try_key(root: &Root, key: &Path) -> Result<()> {
    // No answer's statement looks like this, so its signature is good for nothing.
    const TRIAL: &str = "a trial of the key";
    check_trust(root)?;
    check_signature(root, TRIAL, Some(&ssh::sign(key, TRIAL)?))
}
