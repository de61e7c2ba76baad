//! Checking the receipts against each other, and the ledger and the surviving files against them.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::weave::{FileId, Files};
use loom_format::artifact::path;
use loom_format::keystone::Ledger;
use loom_format::keystone::receipt::{Receipt, row_hash};
use loom_format::rule::{Rule, Violation};
use loom_format::text::{clip, decode_lossy};

const RESTORE: &str = "restore it from version control";

/// Takes receipts one at a time, so that a large vault is never in memory whole.
#[derive(Default)]
pub struct Audit {
    hashes: HashSet<String>,
    /// Each parent that is cited, and the first line that cites it.
    cited: HashMap<String, usize>,
    /// The id and sentence of each row hash that a receipt carries.
    rows: HashMap<String, (String, String)>,
    /// For each file on which a row rests: that row's id, and the hashes that the file has had.
    grounds: HashMap<String, (String, Vec<String>)>,
    violations: Vec<Violation>,
}

impl Audit {
    pub fn take(&mut self, number: usize, line: &str) {
        let Some(receipt) = Receipt::parse(number, line) else {
            return self.violations.push(Rule::Vault.at(
                number,
                "this line is not a receipt",
                RESTORE,
            ));
        };
        self.hashes.insert(receipt.hash.clone());
        for parent in &receipt.parents {
            self.cited.entry(parent.clone()).or_insert(receipt.line);
        }
        let about = receipt.fact("keystone").unwrap_or("no keystone");
        if !receipt.is_intact() {
            let id = receipt.value["receipt_id"].as_str().unwrap_or_default();
            let message = format!(
                "the receipt {id} ({}, on {about}) has been edited",
                clip(&receipt.hash, 64)
            );
            return self.violations.push(Rule::Vault.at(number, message, RESTORE));
        }
        let (Some(id), Some(hash)) = (receipt.fact("row_id"), receipt.fact("row_sha256")) else {
            return;
        };
        self.rows.insert(
            hash.to_owned(),
            (id.to_owned(), receipt.fact("agreement").unwrap_or_default().to_owned()),
        );
        for exhibit in receipt.exhibits().into_iter().filter(|it| {
            matches!(&*it.role, "proposal" | "consent" | "joint" | "seal" | "overrule")
        }) {
            let hashes = exhibit.sha256.into_iter().chain(exhibit.marks_sha256);
            self.grounds
                .entry(exhibit.path)
                .or_insert_with(|| (about.to_owned(), Vec::new()))
                .1
                .extend(hashes);
        }
    }

    pub fn receipts(&self) -> usize {
        self.hashes.len()
    }

    /// The receipts that no other cites, sorted.
    pub fn heads(&self) -> Vec<&str> {
        let mut heads: Vec<&str> = self
            .hashes
            .iter()
            .filter(|it| !self.cited.contains_key(*it))
            .map(String::as_str)
            .collect();
        heads.sort_unstable();
        heads
    }

    /// The faults of the graph. Each of `heads` was once a head, and must still be there.
    pub fn vault_violations(&self, heads: &[String]) -> Vec<Violation> {
        let deleted = self.cited.iter().filter(|(hash, _)| !self.hashes.contains(*hash)).map(
            |(hash, &line)| {
                Rule::Vault.at(
                    line,
                    format!(
                        "the receipt {} before this one has been deleted or rewritten",
                        clip(hash, 64)
                    ),
                    RESTORE,
                )
            },
        );
        let is_gone = |head: &&String| !self.hashes.iter().any(|hash| hash.starts_with(&**head));
        let cut = heads.iter().filter(is_gone).map(|head| {
            Rule::Vault.at(
                None,
                format!("the head {head} is not in the vault: its tail has been cut off"),
                RESTORE,
            )
        });
        self.violations.iter().cloned().chain(deleted).chain(cut).collect()
    }

    /// The rows that have a receipt, and are no longer in the ledger as they were.
    pub fn ledger_violations(&self, ledger: &[u8]) -> Vec<Violation> {
        let text = decode_lossy(ledger);
        let lines = || text.lines().map(|line| line.trim().trim_start_matches('\u{feff}'));
        let present: HashSet<String> = lines().map(row_hash).collect();
        let id_of =
            |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["id"].as_str()?.to_owned());
        let line_of = std::cell::LazyCell::new(|| {
            lines()
                .enumerate()
                .filter_map(|(at, line)| Some((id_of(line)?, at + 1)))
                .collect::<HashMap<String, usize>>()
        });
        let violation = |(id, agreement): &(String, String)| {
            let line = line_of.get(id).copied();
            let how = if line.is_some() { "edited" } else { "deleted" };
            Rule::Vault.at(
                line,
                format!(
                    "the row {id} has been {how}; its receipt says \"{}\"",
                    clip(agreement, 200)
                ),
                RESTORE,
            )
        };
        self.rows
            .iter()
            .filter(|(hash, _)| !present.contains(*hash))
            .map(|(_, row)| violation(row))
            .collect()
    }

    /// How many rows have no receipt yet. The next pass adopts them.
    pub fn unreceipted(&self, ledger: &Ledger) -> usize {
        ledger
            .all()
            .filter(|&place| !self.rows.contains_key(&row_hash(&ledger[place].json)))
            .count()
    }

    /// The files on which a row rests that survive, and have been edited. A pruned one is no fault.
    pub fn file_violations(
        &self,
        files: &Files,
        hashes_of: impl Fn(&str) -> Option<[String; 2]>,
    ) -> Vec<(String, Violation)> {
        let violation = |(was, (id, known)): (&String, &(String, Vec<String>))| {
            let unclaimed = |&it: &FileId| !self.grounds.contains_key(&files[it].path);
            let moved = || files.named(path::name(was)).filter(unclaimed).collect::<Vec<_>>();
            let survivors = files.at(was).map_or_else(moved, |it| vec![it]);
            let is_intact = |&it: &FileId| {
                hashes_of(&files[it].path).is_none_or(|now| now.iter().any(|it| known.contains(it)))
            };
            let edited = survivors
                .first()
                .filter(|_| !known.is_empty() && !survivors.iter().any(is_intact))?;
            let message =
                format!("{} has been edited since {id} was recorded on it", path::name(was));
            Some((files[*edited].path.clone(), Rule::Vault.at(None, message, RESTORE)))
        };
        self.grounds.iter().filter_map(violation).collect()
    }
}
