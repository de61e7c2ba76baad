//! What a writer must know of the receipts: the heads, and which keys have one.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::ids::Digest;

/// Receipts form a hash graph, so their order in the file means nothing.
#[derive(Default)]
pub struct Vault {
    heads: BTreeSet<Digest>,
    cited: HashSet<u128>,
    keys: HashSet<u128>,
}

#[derive(Deserialize)]
struct Links {
    vault: Hashes,
    loom: Own,
}

/// A receipt's place in the graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hashes {
    #[serde(default)]
    pub(super) sealed_to_vault999: bool,
    pub parents: Vec<Digest>,
    #[serde(skip_serializing)]
    pub merkle_hash: Digest,
}

#[derive(Deserialize)]
struct Own {
    key: String,
}

/// Half a hash tells keys apart, and takes a sixth of the memory of its text.
fn short(hash: &str) -> u128 {
    hash.get(..32).and_then(|half| u128::from_str_radix(half, 16).ok()).unwrap_or_default()
}

/// As small, but of the whole text, since a damaged hash may begin as another does.
fn fingerprint(hash: &str) -> u128 {
    let half = |seed| u128::from(FixedState::with_seed(seed).hash_one(hash));
    half(1) << 64 | half(2)
}

/// The links of a line as loom writes it, found without parsing the rest. No string can hold these
/// marks, since its quotes would be escaped.
fn links_as_written(line: &str) -> Option<(u128, Hashes)> {
    const KEY: &str = r#","loom":{"v":1,"key":""#;
    const VAULT: &str = r#","vault":{"sealed_to_vault999""#;
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| [KEY, VAULT].map(Finder::new));
    let own = line.get(FINDERS[0].find(line.as_bytes())? + KEY.len()..)?;
    let hashes = own.get(FINDERS[1].find(own.as_bytes())? + r#","vault":"#.len()..)?;
    Some((short(own), serde_json::from_str(hashes.strip_suffix('}')?).ok()?))
}

impl Vault {
    /// Takes in one line. One that is no receipt is for `loom verify` to report.
    pub fn take(&mut self, line: &str) {
        let parsed =
            || serde_json::from_str(line).ok().map(|it: Links| (short(&it.loom.key), it.vault));
        let Some((key, vault)) = links_as_written(line).or_else(parsed) else { return };
        self.keys.insert(key);
        for parent in &vault.parents {
            self.heads.remove(parent);
            self.cited.insert(fingerprint(parent));
        }
        if !self.cited.contains(&fingerprint(&vault.merkle_hash)) {
            self.heads.insert(vault.merkle_hash);
        }
    }

    /// The receipts that no other cites.
    pub fn heads(&self) -> Vec<Digest> {
        self.heads.iter().cloned().collect()
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains(&short(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_link_cites_nothing_in_any_order() {
        let line = |hash: &str, parents: &[&str]| {
            let vault = serde_json::json!({"merkle_hash": hash, "parents": parents});
            serde_json::json!({"loom": {"key": ""}, "vault": vault}).to_string()
        };
        let (first, second) = ("a".repeat(64), "b".repeat(64));
        let lines = [line(&first, &[]), line(&second, &[&first[..63]])];
        for order in [[0, 1], [1, 0]] {
            let mut vault = Vault::default();
            order.iter().for_each(|&at| vault.take(&lines[at]));
            assert_eq!(vault.heads(), [&*first, &*second]);
        }
    }
}
