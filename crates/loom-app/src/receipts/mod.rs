//! Writing receipts, and reading them back.

mod feed;

use std::sync::LazyLock;
use std::time::SystemTime;

use foldhash::HashSet;
use rayon::prelude::*;

pub use feed::{Feed, event, events, kind_named};

use super::now;
use super::pass::lock_for_writing;
use crate::store::lock::Lock;
use crate::store::{Cursor, Met, Root, VaultFile};
use loom_format::error::Result;
use loom_format::keystone::receipt::{Kind, Receipt, ReceiptDraft, ReceiptFile, text_hashes};
use loom_format::text::sha256;
use loom_ipd::MOST_BYTES;

/// Receipts are long, so those of a burst are written this many at a time.
const BATCH: usize = 512;

static RUN: LazyLock<String> =
    LazyLock::new(|| format!("{} {:?}", std::process::id(), SystemTime::now()));

fn hash_exhibits(root: &Root, deed: &mut ReceiptDraft) {
    for exhibit in &mut deed.exhibits {
        let hashes = root.read(&exhibit.path, MOST_BYTES).map(|bytes| text_hashes(&bytes));
        [exhibit.sha256, exhibit.marks_sha256] =
            hashes.map_or([None, None], |hashes| hashes.map(Some));
    }
}

/// Appends one receipt for each deed, each the child of the one before.
pub(super) fn record(
    root: &Root,
    lock: &Lock,
    vault: &mut VaultFile,
    mut deeds: Vec<ReceiptDraft>,
) -> Result<()> {
    vault.refresh(root)?;
    deeds.retain(|deed| !vault.vault.has(&deed.key));
    let (mut parents, at) = (vault.vault.heads(), root.config.zone.at(now()));
    for batch in deeds.chunks_mut(BATCH) {
        let hash = |deed: &mut ReceiptDraft| {
            if deed.exhibits.iter().any(|exhibit| exhibit.sha256.is_none()) {
                hash_exhibits(root, deed);
            }
        };
        match batch {
            [one] => hash(one),
            _ => batch.par_iter_mut().with_min_len(16).for_each(hash),
        }
        let mut lines = Vec::new();
        for deed in batch {
            let (line, hash) = deed.receipt(&parents, at, &RUN);
            parents = vec![hash];
            lines.push(line);
        }
        vault.append(root, lock, &lines.iter().map(String::as_str).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// The receipt of a signal's pass. All that is slow is done before the writers' lock is taken.
pub(super) fn record_pass(
    root: &Root,
    signal: &[String],
    inputs: &str,
    report: &str,
    status: &str,
    summary: &str,
) -> Result<()> {
    let verdict = match status {
        "complete" => "SEAL",
        "withheld" => "VOID",
        _ => "888_HOLD",
    };
    let exhibit = |path: &String| ReceiptFile {
        path: path.clone(),
        role: "signal".into(),
        ..ReceiptFile::default()
    };
    let mut deed = ReceiptDraft {
        reason: Some(format!("{status}: {summary}")),
        exhibits: signal.iter().map(exhibit).collect(),
        created: vec![report.to_owned()],
        ..ReceiptDraft::new(
            Kind::Interpret,
            sha256(format!("interpret {report} {inputs}").as_bytes()),
            verdict,
        )
    };
    hash_exhibits(root, &mut deed);
    let mut vault = VaultFile::default();
    vault.refresh(root)?;
    record(root, &lock_for_writing(root)?, &mut vault, vec![deed])
}

/// The receipts whose lines `may_matter`, each once, in the file's order.
pub(super) fn read(root: &Root, may_matter: impl Fn(&str) -> bool) -> Result<Vec<Receipt>> {
    let (mut receipts, mut seen) = (Vec::new(), HashSet::default());
    Cursor::default().advance(root, |met| {
        if let Met::Line(number, line) = met
            && may_matter(line)
        {
            receipts.extend(Receipt::parse(number, line).filter(|it| seen.insert(it.hash.clone())));
        }
    })?;
    Ok(receipts)
}
