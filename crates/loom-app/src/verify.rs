//! `verify`: whether the record is as loom left it. Nothing is written.

use loom_format::receipt::recorded_hashes;
use loom_format::{Digest, Finding, Result, RootPath, Rule, sorted};
use loom_ipd::MOST_BYTES;
use loom_judge::guards::verify::Audit;
use serde::Serialize;

use crate::Loom;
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

fn hashes_of(root: &Root, path: &str) -> Option<Vec<Digest>> {
    root.read(path, MOST_BYTES)
        .ok()
        .map(|bytes| recorded_hashes(loom_format::path::name(path), &bytes))
}

/// The files that rows rest on, and that have been edited.
pub(crate) fn edited_files(root: &Root, files: &loom_judge::Files) -> Result<Vec<RootPath>> {
    let mut audit = Audit::default();
    Cursor::default().advance(root, |met| {
        if let Met::Line(number, line) = met {
            audit.take(number, line);
        }
    })?;
    Ok(audit.file_violations(files, |it| hashes_of(root, it)).into_iter().map(|it| it.0).collect())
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
            let help = "`loom weave` writes it again";
            torn = Some(Rule::LedgerLine.at(number, "this receipt is torn", help));
        }
        Met::Restart => {}
    })?;
    loom.ledger.refresh(root)?;
    let bytes = read::settings(&root.at(ledger_path), u64::MAX).unwrap_or_default();
    drop(lock);

    let ledger = &loom.ledger.ledger;
    let finding = |path: &str, violation| root.config.levels.finding(path, violation);
    let of_vault = audit.vault_violations(heads).into_iter().chain(torn);
    let mut findings = Vec::from_iter(of_vault.filter_map(|it| finding(&vault_path, it)));
    let of_ledger =
        audit.ledger_violations(&bytes).into_iter().chain(crate::captain::undone(root, ledger));
    findings.extend(of_ledger.filter_map(|it| finding(ledger_path, it)));
    findings.extend(
        audit
            .stop_violations(ledger)
            .into_iter()
            .filter_map(|it| finding(&root.config.stops_path(), it)),
    );
    findings.extend(loom_judge::findings::of_record(&root.config, ledger));
    findings.extend(crate::documents::findings(root, ledger, ledger.all()));
    let of_files = audit.file_violations(&loom.tree.files, |it| hashes_of(root, it)).into_iter();
    findings.extend(of_files.filter_map(|(path, it)| finding(&path, it)));
    let head = Some(audit.heads().join(",")).filter(|head| !head.is_empty());
    let (receipts, unreceipted) = (audit.receipts(), audit.unreceipted(ledger));
    Ok(Verified { findings: sorted(findings), head, receipts, rows: ledger.len(), unreceipted })
}
