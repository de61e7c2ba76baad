//! What a writer must know of the receipts: the heads, and which deeds have one.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Deserialize;

/// Receipts form a hash graph, so their order in the file means nothing.
#[derive(Default)]
pub(crate) struct Vault {
    heads: BTreeSet<String>,
    cited: HashSet<u128>,
    deeds: HashSet<u128>,
}

#[derive(Deserialize)]
struct Links {
    vault: Hashes,
    loom: Own,
}

#[derive(Deserialize)]
struct Hashes {
    merkle_hash: String,
    parents: Vec<String>,
}

#[derive(Deserialize)]
struct Own {
    key: String,
}

/// Half a hash tells receipts apart, and takes a sixth of the memory of its text.
fn short(hash: &str) -> u128 {
    hash.get(..32).and_then(|half| u128::from_str_radix(half, 16).ok()).unwrap_or_default()
}

impl Vault {
    /// Takes in one line. One that is no receipt is for `loom verify` to report.
    pub(crate) fn take(&mut self, line: &str) {
        let Ok(Links { vault, loom }) = serde_json::from_str(line) else { return };
        self.deeds.insert(short(&loom.key));
        for parent in &vault.parents {
            self.heads.remove(parent);
            self.cited.insert(short(parent));
        }
        if !self.cited.contains(&short(&vault.merkle_hash)) {
            self.heads.insert(vault.merkle_hash);
        }
    }

    /// The receipts that no other cites.
    pub(crate) fn heads(&self) -> Vec<String> {
        self.heads.iter().cloned().collect()
    }

    pub(crate) fn has(&self, deed: &str) -> bool {
        self.deeds.contains(&short(deed))
    }
}
