//! The signatures that are known to be good. Checking one takes fifty times as long as hashing it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use sha2::{Digest, Sha256};
use ssh_key::encoding::Encode;

use super::Signer;

/// A hash of some keys, a statement, and its signature by one of those keys.
type Mark = [u8; 32];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Recalled,
    /// It was recalled, and has been asked for.
    Used,
    Checked,
}

#[derive(Debug, Default)]
pub struct Passed(Mutex<HashMap<Mark, Source>>);

fn mark(signers: &[Signer], statement: &str, signature: &str) -> Mark {
    let mut keys = Vec::new();
    signers.iter().for_each(|it| _ = it.key.key_data().encode(&mut keys));
    let mut hash = Sha256::new();
    for part in [&keys[..], statement.as_bytes(), signature.as_bytes()] {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}

impl Passed {
    fn marks(&self) -> MutexGuard<'_, HashMap<Mark, Source>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether one of the keys made the signature. The error says why not.
    pub(super) fn check(
        &self,
        signers: &[Signer],
        statement: &str,
        signature: &str,
    ) -> Result<(), &'static str> {
        let mark = mark(signers, statement, signature);
        if let Some(source) = self.marks().get_mut(&mark) {
            if *source == Source::Recalled {
                *source = Source::Used;
            }
            return Ok(());
        }
        super::check(signers, statement, signature)?;
        self.marks().insert(mark, Source::Checked);
        Ok(())
    }

    /// Takes in what [`Self::worth_keeping`] gave. Damaged bytes are the hash of nothing, so they do no harm.
    pub fn recall(&self, bytes: &[u8]) {
        let (mut marks, (recalled, _)) = (self.marks(), bytes.as_chunks());
        marks.reserve(recalled.len());
        recalled.iter().for_each(|&mark| _ = marks.entry(mark).or_insert(Source::Recalled));
    }

    /// All that have been asked for, if at least so many of them had to be checked.
    pub fn worth_keeping(&self, least_checked: usize) -> Option<Vec<u8>> {
        let mut marks = self.marks();
        if marks.values().filter(|&&it| it == Source::Checked).count() < least_checked {
            return None;
        }
        marks.retain(|_, source| std::mem::replace(source, Source::Used) != Source::Recalled);
        Some(marks.keys().flatten().copied().collect())
    }
}
