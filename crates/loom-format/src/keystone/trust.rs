//! What the Captain signs, and whose signatures count.

use std::sync::{Mutex, PoisonError};

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use ssh_key::{Algorithm, PublicKey, SshSig};

use super::row::Row;
use super::signers::{self, NAMESPACE, armored};
use super::terms::Terms;
use crate::text::{self, TextError, sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Seal,
    Void,
}

impl Answer {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Seal => "seal",
            Self::Void => "void",
        }
    }

    /// The bytes that are signed. They are a stored format, and can be made again from a row alone.
    pub fn statement(
        self,
        id: &str,
        terms: &Terms,
        source_sha256: Option<&str>,
        words: Option<&str>,
    ) -> String {
        let (source, words) = (source_sha256.unwrap_or_default(), words.unwrap_or_default());
        let digest = terms.digest();
        let mut items = vec!["loom/1", self.as_str(), &digest, source, words];
        // A row without `v` may have any id, and could otherwise borrow another row's signature.
        items.extend((terms.id() != id).then_some(id));
        serde_json::json!(items).to_string()
    }
}

impl Row {
    /// What the signature of a sealed or revoking row must cover. `terms` are those of the
    /// keystone that was answered: the row's own, or the revoked row's.
    pub fn statement(&self, terms: &Terms) -> String {
        let source = self.source_sha256.as_deref();
        match &self.revokes {
            Some(id) => Answer::Void.statement(id, terms, source, self.reason.as_deref()),
            None => Answer::Seal.statement(&self.id, terms, source, self.conditions.as_deref()),
        }
    }
}

#[derive(Debug, Default)]
pub enum Trust {
    /// There is no signers file, so whoever can write an answer can give one.
    #[default]
    Anyone,
    Signers {
        keys: Vec<PublicKey>,
        /// Hashes of what has passed, since the daemon asks again at every pass.
        verified: Mutex<HashSet<String>>,
    },
    /// The signers file at this path cannot be used, so no answer counts.
    Nobody(String, TextError),
}

impl Trust {
    /// From the content of the signers file, or from why there is none.
    pub fn of(path: &str, content: std::io::Result<Vec<u8>>, now: DateTime<Utc>) -> Self {
        let content = content.map_err(|error| {
            TextError::new(None, error.to_string(), "restore it, or correct its path")
        });
        match content.and_then(|bytes| signers::parse(&text::decode(&bytes)?, now)) {
            Ok(keys) => Self::Signers { keys, verified: Mutex::default() },
            Err(error) => Self::Nobody(path.to_owned(), error),
        }
    }

    /// The keys that counted when the signers file was read.
    pub fn keys(&self) -> &[PublicKey] {
        if let Self::Signers { keys, .. } = self { keys } else { &[] }
    }

    pub fn needs_signatures(&self) -> bool {
        !matches!(self, Self::Anyone)
    }

    /// Why no answer counts, and the remedy, if that is so.
    pub fn failure(&self) -> Option<(String, &str)> {
        let Self::Nobody(path, error) = self else { return None };
        let line = error.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let cause = format!("{path}{line}: {}", error.message);
        Some((
            format!("no seal counts while the signers file cannot be used ({cause})"),
            &error.help,
        ))
    }

    /// The error says why the signature does not count.
    pub fn verify(
        &self,
        statement: impl FnOnce() -> String,
        signature: Option<&str>,
    ) -> Result<(), &'static str> {
        let (keys, verified) = match self {
            Self::Anyone => return Ok(()),
            Self::Nobody(..) => return Err("the signers file cannot be used"),
            Self::Signers { keys, verified } => (keys, verified),
        };
        let (signature, statement) = (signature.ok_or("it is not signed")?, statement());
        let verified = || verified.lock().unwrap_or_else(PoisonError::into_inner);
        let hash = sha256(format!("{statement}\n{signature}").as_bytes());
        if verified().contains(&hash) {
            return Ok(());
        }
        let signature =
            SshSig::from_pem(armored(signature)).map_err(|_| "its signature cannot be read")?;
        if matches!(signature.algorithm(), Algorithm::Rsa { .. } | Algorithm::Dsa) {
            return Err("its key is RSA or DSA, and loom takes Ed25519 and ECDSA");
        }
        let key = keys.iter().find(|key| key.key_data() == signature.public_key());
        let key = key.ok_or("it is signed by a key that is not among the allowed signers")?;
        key.verify(NAMESPACE, statement.as_bytes(), &signature)
            .map_err(|_| "its signature is for another verdict, joint or wording")?;
        verified().insert(hash);
        Ok(())
    }
}
