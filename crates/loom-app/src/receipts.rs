//! Writing receipts, and reading them back.

use std::sync::LazyLock;
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use loom_format::artifact::signed::substance_hash;
use loom_format::receipt::{Intent, ReceiptFile, text_hashes};
use loom_format::{Digest, Part, Receipt, Result, Row, Verdict};
use loom_ipd::{MOST_BYTES, Report};
use loom_judge::plan::{Effect, Write};
use rayon::prelude::*;

use crate::environment::now;
use crate::store::lock::{self, Lock};
use crate::store::{Cursor, Met, Root, VaultFile};

/// Receipts are long, so those of a burst are written this many at a time.
const BATCH: usize = 512;

static RUN: LazyLock<String> =
    LazyLock::new(|| format!("{} {:?}", std::process::id(), SystemTime::now()));

fn hash_files(root: &Root, draft: &mut Receipt) {
    for file in draft.loom.files.iter_mut().filter(|file| file.sha256.is_none()) {
        let Ok(bytes) = root.read(&file.path, MOST_BYTES) else { continue };
        [file.sha256, file.marks_sha256] = text_hashes(&bytes).map(Some);
        file.substance_sha256 = substance_hash(loom_format::path::name(&file.path), &bytes);
    }
}

/// Gives each due row its time. One that was lost gets the time in its receipt, and so comes back
/// exactly as it was.
pub(crate) fn date_rows(
    root: &Root,
    vault: &VaultFile,
    effects: &mut [Effect],
    now: &str,
) -> Result<()> {
    let has_receipt = |row: &Row| vault.vault.has(&row.hash());
    let mut times = HashMap::default();
    if effects.iter().filter_map(Effect::row).any(has_receipt) {
        for Receipt { loom, .. } in read(root, |line| line.contains("\"row_sha256\":\""))? {
            times.entry(loom.key).or_insert(loom.effective_at);
        }
    }
    for effect in effects {
        if let Write::Append(row) = &mut effect.write {
            let recorded = (!times.is_empty()).then(|| times.get(&row.hash())).flatten();
            **row = row.effective(recorded.and_then(Option::as_deref).unwrap_or(now));
        }
    }
    Ok(())
}

/// Appends these drafts, each as the child of the one before.
pub(crate) fn record(
    root: &Root,
    lock: &Lock,
    vault: &mut VaultFile,
    mut drafts: Vec<Receipt>,
) -> Result<()> {
    vault.refresh(root)?;
    drafts.retain(|draft| !vault.vault.has(&draft.loom.key));
    let (mut parents, at) = (vault.vault.heads(), root.config.zone.at(now()));
    for batch in drafts.chunks_mut(BATCH) {
        match batch {
            [one] => hash_files(root, one),
            _ => batch.par_iter_mut().with_min_len(16).for_each(|it| hash_files(root, it)),
        }
        let mut lines = Vec::new();
        for draft in batch {
            lines.push(draft.write(parents, at, &RUN));
            parents = vec![draft.hash().clone()];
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
    folder: &str,
    report: &Report,
) -> Result<()> {
    let (status, summary) = (report.status.as_str(), &report.summary);
    let verdict = match status {
        "complete" => Verdict::Seal,
        "withheld" => Verdict::Void,
        _ => Verdict::Hold,
    };
    let file =
        |path: &String| ReceiptFile { path: path.into(), role: Part::Signal, ..Default::default() };
    let key = Digest::of(&format!("interpret {folder} {inputs}"));
    let mut draft = Receipt::draft(Intent::Interpret, key, verdict);
    draft.loom.reason = Some(format!("{status}: {summary}"));
    draft.loom.files = signal.iter().map(file).collect();
    draft.execution.files_created = vec![folder.into()];
    hash_files(root, &mut draft);
    let mut vault = VaultFile::default();
    vault.refresh(root)?;
    record(root, &lock::for_writing(root)?, &mut vault, vec![draft])
}

/// The receipts whose lines `may_matter`, each once, in the file's order.
pub(super) fn read(root: &Root, may_matter: impl Fn(&str) -> bool) -> Result<Vec<Receipt>> {
    let (mut receipts, mut seen) = (Vec::new(), HashSet::default());
    Cursor::default().advance(root, |met| {
        if let Met::Line(_, line) = met
            && may_matter(line)
        {
            receipts.extend(Receipt::parse(line).filter(|it| seen.insert(it.hash().clone())));
        }
    })?;
    Ok(receipts)
}
