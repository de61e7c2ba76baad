//! Checking the receipts against each other, and the ledger and the surviving files against them.

use foldhash::{HashMap, HashSet};
use loom_format::keystone::{ledger_text, stop};
use loom_format::receipt::{Facts, row_hash};
use loom_format::text::clip;
use loom_format::{Digest, KeystoneId, Ledger, Part, Receipt, RootPath, Rule, Violation, path};
use serde_json::Value;

use crate::files::{FileId, Files};

fn broken(line: impl Into<Option<usize>>, message: String) -> Violation {
    Rule::Vault.at(line, message, "restore it from version control")
}

/// Takes receipts one at a time, so that a large vault is never in memory whole.
#[derive(Default)]
pub struct Audit {
    hashes: HashSet<Digest>,
    /// Each parent that is cited, and the first line that cites it.
    cited: HashMap<Digest, usize>,
    /// The id and sentence of each row hash that a receipt carries.
    rows: HashMap<Digest, (KeystoneId, String)>,
    /// For each file on which a row rests: that row's id, and the hashes that the file has had.
    grounds: HashMap<RootPath, (KeystoneId, Vec<Digest>)>,
    keys: HashSet<Digest>,
    /// The id and sentence of each void that went into the file of stops.
    voids: Vec<(KeystoneId, String)>,
    violations: Vec<Violation>,
}

impl Audit {
    pub fn take(&mut self, number: usize, line: &str) {
        let mut refuse = |message| self.violations.push(broken(number, message));
        let Some(receipt) = Receipt::parse(line) else {
            return refuse("this line is not a receipt".into());
        };
        self.hashes.insert(receipt.hash().clone());
        for parent in &receipt.vault.parents {
            self.cited.entry(parent.clone()).or_insert(number);
        }
        let about = receipt.loom.keystone.clone().unwrap_or_else(|| "no keystone".into());
        if !receipt.is_intact(line) {
            let (id, hash) = (&receipt.receipt_id, clip(receipt.hash(), 64));
            return refuse(format!("the receipt {id} ({hash}, on {about}) has been edited"));
        }
        self.keys.insert(receipt.loom.key.clone());
        if receipt.execution.files_modified.iter().any(|it| path::name(it) == stop::FILE_NAME) {
            self.voids.push((about.clone(), receipt.loom.agreement.clone().unwrap_or_default()));
        }
        let Facts { row_id: Some(id), row_sha256: Some(hash), agreement, files, .. } = receipt.loom
        else {
            return;
        };
        self.rows.insert(hash, (id, agreement.unwrap_or_default()));
        let grounds = [
            Part::Proposal,
            Part::Consent,
            Part::Joint,
            Part::Seal,
            Part::Overrule,
            Part::Attachment,
        ];
        for file in files.into_iter().filter(|it| grounds.contains(&it.role)) {
            let known =
                self.grounds.entry(file.path).or_insert_with(|| (about.clone(), Vec::new()));
            known.1.extend(
                file.sha256.into_iter().chain(file.marks_sha256).chain(file.substance_sha256),
            );
        }
    }

    pub fn receipts(&self) -> usize {
        self.hashes.len()
    }

    /// The receipts that no other cites, sorted.
    pub fn heads(&self) -> Vec<&str> {
        let heads = self.hashes.iter().filter(|it| !self.cited.contains_key(*it));
        loom_format::sorted(heads.map(|hash| &**hash))
    }

    /// The violations of the graph. Each of `heads` was once a head, and must still be there.
    pub fn vault_violations(&self, heads: &[String]) -> Vec<Violation> {
        let deleted = self.cited.iter().filter(|(hash, _)| !self.hashes.contains(*hash));
        let deleted = deleted.map(|(hash, &line)| {
            let hash = clip(hash, 64);
            broken(
                line,
                format!("the receipt {hash} before this one has been deleted or rewritten"),
            )
        });
        let is_gone = |head: &&String| !self.hashes.iter().any(|hash| hash.starts_with(&**head));
        let cut = heads.iter().filter(is_gone).map(|head| {
            broken(None, format!("the head {head} is not in the vault: its tail has been cut off"))
        });
        self.violations.iter().cloned().chain(deleted).chain(cut).collect()
    }

    /// The rows that have a receipt, and are no longer in the ledger as they were.
    pub fn ledger_violations(&self, ledger: &[u8]) -> Vec<Violation> {
        let text = ledger_text(ledger);
        let lines = || text.lines().map(|line| line.trim().trim_start_matches('\u{feff}'));
        let present: HashSet<Digest> = lines().map(row_hash).collect();
        let id_of =
            |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["id"].as_str()?.to_owned());
        let line_of = std::cell::LazyCell::new(|| {
            let numbered = lines().zip(1..).filter_map(|(line, at)| Some((id_of(line)?, at)));
            HashMap::<String, usize>::from_iter(numbered)
        });
        let violation = |(id, agreement): &(KeystoneId, String)| {
            let line = line_of.get(&**id).copied();
            let how = if line.is_some() { "edited" } else { "deleted" };
            let said = clip(agreement, 200);
            broken(line, format!("the row {id} has been {how}; its receipt says \"{said}\""))
        };
        let lost = self.rows.iter().filter(|(hash, _)| !present.contains(*hash));
        lost.map(|(_, row)| violation(row)).collect()
    }

    /// The voids that have a receipt, and no longer count in the file of stops.
    pub fn stop_violations(&self, ledger: &Ledger) -> Vec<Violation> {
        let lost = self.voids.iter().filter(|(id, _)| ledger.voids_on(id).next().is_none());
        lost.map(|(id, said)| {
            broken(
                None,
                format!(
                    "the void of {id} has been deleted or edited; its receipt says \"{}\"",
                    clip(said, 200)
                ),
            )
        })
        .collect()
    }

    /// How many rows have no receipt yet. The next pass adopts them.
    pub fn unreceipted(&self, ledger: &Ledger) -> usize {
        ledger
            .all()
            .filter(|&at| !self.keys.contains(&crate::receipts::key_of(&ledger[at])))
            .count()
    }

    /// The files on which a row rests that survive, and have been edited. A pruned one is no fault.
    pub fn file_violations(
        &self,
        files: &Files,
        hashes_of: impl Fn(&str) -> Option<Vec<Digest>>,
    ) -> Vec<(RootPath, Violation)> {
        let violation = |(was, (id, known)): (&RootPath, &(KeystoneId, Vec<Digest>))| {
            let unclaimed = |&it: &FileId| !self.grounds.contains_key(&files[it].path);
            let moved = || files.named(path::name(was)).filter(unclaimed).collect::<Vec<_>>();
            let survivors = files.at(was).map_or_else(moved, |it| vec![it]);
            let is_intact = |&it: &FileId| {
                hashes_of(&files[it].path).is_none_or(|now| now.iter().any(|it| known.contains(it)))
            };
            let is_edited = !known.is_empty() && !survivors.iter().any(is_intact);
            let edited = survivors.first().filter(|_| is_edited)?;
            let message =
                format!("{} has been edited since {id} was recorded on it", path::name(was));
            Some((files[*edited].path.clone(), broken(None, message)))
        };
        self.grounds.iter().filter_map(violation).collect()
    }
}
