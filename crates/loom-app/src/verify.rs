//! `verify`: whether the record is as loom left it. Nothing is written.

use loom_format::receipt::recorded_hashes;
use loom_format::{Finding, Result, RootPath, Rule};
use loom_ipd::MOST_BYTES;
use loom_judge::guards::verify::Audit;
use serde::Serialize;

use super::Loom;
use crate::store::{Cursor, Met, Root, lock, read};

#[derive(Serialize)]
pub struct Verified {
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// After a merge there are several heads, with commas between them.
    pub head: Option<String>,
    pub receipts: usize,
    pub rows: usize,
    /// Rows that have no receipt yet.
    pub unreceipted: usize,
}

pub fn verify(root: Root, heads: &[String]) -> Result<Verified> {
    let mut loom = Loom::read(root);
    let (root, mut audit, mut torn) = (&loom.root, Audit::default(), None);
    let (ledger_path, vault_path) = (&root.config.paths.keystones, root.vault_path());
    // No writer comes between the two files.
    let lock = lock::if_there(root)?;
    Cursor::default().advance(root, |met| match met {
        Met::Line(number, line) => audit.take(number, line),
        Met::Torn(number) => {
            torn = Some(Rule::LedgerLine.at(
                number,
                "this receipt is torn",
                "`loom weave` writes it again",
            ))
        }
        Met::Restart => {}
    })?;
    loom.ledger.refresh(root)?;
    let bytes = read::settings(&root.at(ledger_path), u64::MAX).unwrap_or_default();
    drop(lock);

    let ledger = &loom.ledger.ledger;
    let hashes_of =
        |path: &str| root.read(path, MOST_BYTES).ok().map(|bytes| recorded_hashes(&bytes));
    let of_vault = audit
        .vault_violations(heads)
        .into_iter()
        .chain(torn)
        .map(|violation| (RootPath::from(&vault_path), violation));
    let of_ledger = audit
        .ledger_violations(&bytes)
        .into_iter()
        .chain(ledger.violations.clone())
        .map(|violation| (ledger_path.into(), violation));
    let violations =
        of_vault.chain(of_ledger).chain(audit.file_violations(&loom.tree.files, hashes_of));
    let mut findings: Vec<Finding> = violations
        .filter_map(|(path, violation)| root.config.levels.finding(&path, violation))
        .collect();
    findings.sort();
    findings.dedup();
    let head = Some(audit.heads().join(",")).filter(|head| !head.is_empty());
    Ok(Verified {
        findings,
        head,
        receipts: audit.receipts(),
        rows: ledger.len(),
        unreceipted: audit.unreceipted(ledger),
    })
}
