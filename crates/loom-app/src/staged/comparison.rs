//! One root, judged before and after some changes.
//!
//! Changes that only add files and rows are judged in their vicinity, and where all is quiet there
//! the earlier state is never read.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use loom_format::receipt::recorded_hashes;
use loom_format::text::{nfc, sha256};
use loom_format::trust::charter;
use loom_format::{Finding, Ledger, Result, Role, Row, Rule, Stamp, path, sorted};
use loom_ipd as ipd;
use loom_judge::config::Config;
use loom_judge::guards::commit::{self, Before, Nearby};
use loom_judge::guards::verify::Audit;
use loom_judge::{JudgeInputs, Judgement, PlainFiles, config, judge};
use loom_views::prunable;

use super::departures::{Changes, departures};
use crate::store::git::{Entry, Listing, Repository};
use crate::store::models::CachedModels;
use crate::store::snapshot::{self, Snapshot};
use crate::store::{Cursor, Met};
use crate::{MOST_QUOTED_BYTES, Root, documents, fail};

/// What a range brings to one root.
#[derive(Default)]
pub struct Review {
    /// The root's path from the top of the work tree.
    pub prefix: String,
    pub findings: Vec<Finding>,
    /// The new text of the files that the findings point into.
    pub sources: BTreeMap<String, Vec<u8>>,
    pub code: crate::code::check::Checked,
}

pub(crate) fn review_root(
    repository: &Repository,
    prefix: String,
    old: Listing,
    changes: &Changes,
    merged: &[String],
    signers: Option<&Path>,
) -> Result<Review> {
    let folder = repository.work_tree.join(&prefix);
    let base = Listing::from_iter(
        old.get_key_value(charter::FILE_NAME).map(|(path, entry)| (path.clone(), entry.clone())),
    );
    let config_of =
        |listing: &Listing| snapshot::config_of(repository, listing, &base, &folder, signers);
    let mut review = Review { prefix, ..Review::default() };
    let mut new = old.clone();
    for (path, entry) in changes {
        match entry {
            Some(entry) => new.insert(path.clone(), entry.clone()),
            None => new.remove(path),
        };
    }
    let config = match config_of(&new) {
        // Settings that were broken before are not this commit's doing, but nothing can be judged.
        Err(error) if !changes.contains_key(config::FILE_NAME) => {
            let may_matter =
                |path: &String| path.ends_with(".jsonl") || Stamp::parse(path::name(path)).is_ok();
            if !changes.keys().any(may_matter) {
                return Ok(review);
            }
            fail(error.message, error.help)
        }
        config => config,
    }?;
    let spoiled = spoiled_documents(repository, &config, &old, changes)?;
    review.findings.clone_from(&spoiled);
    let is_setting = |path: &String| {
        [config::FILE_NAME, config::ADOPTED_FILE_NAME, charter::FILE_NAME, &config.stops_path()]
            .contains(&path.as_str())
            || config.allowed_signers.as_ref() == Some(path)
    };
    let matters = |(path, entry): (&String, &Option<Entry>)| {
        entry.as_ref().is_none_or(|entry| entry.is_link)
            || config.is_scanned(path)
            || is_setting(path)
            || *path == config.paths.keystones
    };
    if !changes.iter().any(matters) && merged.is_empty() {
        return Ok(review);
    }
    let old_config = config_of(&old).unwrap_or_else(|_| config.clone());

    let (old, new) = (Arc::new(old), Arc::new(new));
    let only_adds = merged.is_empty()
        && changes
            .keys()
            .all(|path| !(is_setting(path) || config.is_scanned(path) && old.contains_key(path)))
        && config.paths == old_config.paths;
    let (mut earlier, mut nearby) = (None, None);
    if only_adds {
        let after = Snapshot::read_lazily(repository, &review.prefix, &new, config.clone())?;
        if let Some(rows) = appended_rows(&old, &after)? {
            let paths: Vec<&str> = changes.keys().map(String::as_str).collect();
            let near = judged(&after, &folder, |judgement| Nearby::of(judgement, &paths, &rows));
            if near.is_quiet && signal_findings(&after, paths.into_iter())?.is_empty() {
                review.findings.extend(edited_grounds(&after, &folder, changes)?);
                return Ok(review);
            }
            (earlier, nearby) = (Some(after), Some(near));
        }
    }

    let mut before = Snapshot::read(repository, &old, old_config, earlier)?;
    let departures = departures(&before, &new, changes)?;
    let others = signal_findings(&before, departures.iter().map(|it| &*it.from))?;
    let standing =
        judged(&before, &folder, |judgement| Before::of(judgement, nearby, &others, &departures));
    let mut ledgers =
        vec![(std::mem::take(&mut before.ledger), std::mem::take(&mut before.ledger_bytes))];

    let after = Snapshot::read(repository, &new, config, Some(before))?;
    let others = signal_findings(&after, changes.keys().map(String::as_str))?;
    let changed = |path: &str| changes.contains_key(path);
    review.findings = judged(&after, &folder, |judgement| {
        standing.brought(judgement, others, &departures, &changed)
    });

    let ledger_path = &after.config.paths.keystones;
    for head in merged {
        let theirs = snapshot::below(repository.listing(head)?, &review.prefix);
        let config = config_of(&theirs);
        let path = config.as_ref().map_or(ledger_path, |config| &config.paths.keystones);
        let bytes = snapshot::bytes(repository, theirs.get(path), u64::MAX)?;
        let stops = snapshot::bytes(repository, theirs.get(&after.config.stops_path()), u64::MAX)?;
        ledgers.push((Ledger::parse(&bytes, &after.config.trust).with_stops(&stops), bytes));
    }
    let lost =
        ledgers.iter().flat_map(|(old, bytes)| commit::lost_rows(old, bytes, &after.ledger_bytes));
    let lost = lost.filter_map(|violation| after.config.levels.finding(ledger_path, violation));
    let lost_stops = ledgers.iter().flat_map(|(old, _)| commit::lost_stops(old, &after.ledger));
    let lost_stops =
        lost_stops.filter_map(|it| after.config.levels.finding(&after.config.stops_path(), it));
    let mut edited = edited_grounds(&after, &folder, changes)?;
    edited.retain(|it| !review.findings.iter().any(|told| told.path == it.path && told.is_error()));
    review.findings = sorted(
        review.findings.into_iter().chain(lost).chain(lost_stops).chain(edited).chain(spoiled),
    );
    review.sources = sources(&after, &review.findings)?;
    Ok(review)
}

/// A document has the hash that names it, and stays for good.
pub(crate) fn spoiled_documents(
    repository: &Repository,
    config: &Config,
    old: &Listing,
    changes: &Changes,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (path, entry) in changes {
        let Some(hash) = config.document_at(path) else { continue };
        let is_sound = |entry: Option<&Entry>| {
            let bytes =
                entry.map(|it| snapshot::bytes(repository, Some(it), documents::MOST_BYTES));
            Ok::<_, loom_format::Error>(bytes.transpose()?.is_some_and(|it| sha256(&it) == hash))
        };
        if !is_sound(entry.as_ref())? && (entry.is_some() || is_sound(old.get(path))?) {
            let help = "restore it, and propose the new text with `loom send --document FILE`";
            let violation =
                Rule::Immutable.at(None, "a document may not be edited or deleted", help);
            findings.extend(config.levels.finding(path, violation));
        }
    }
    Ok(findings)
}

/// Those of these files that are in a thread which is still open.
pub(crate) fn in_open_threads(
    repository: &Repository,
    root: &Root,
    listing: Listing,
    paths: &[&str],
) -> Result<Vec<String>> {
    let snapshot = Snapshot::read(repository, &Arc::new(listing), root.config.clone(), None)?;
    Ok(judged(&snapshot, &root.folder, |judgement| {
        let threads =
            prunable::threads(judgement, paths.iter().filter_map(|it| judgement.files.at(it)));
        let open = threads.into_iter().filter(|it| prunable::is_open(judgement, it)).flatten();
        open.map(|id| judgement[id].path.to_string()).collect()
    }))
}

/// What `verify` would say of the changed files: a file may have been edited between its receipt and
/// its first commit. The receipts are those on the disk, which `verify` reads.
fn edited_grounds(after: &Snapshot, folder: &Path, changes: &Changes) -> Result<Vec<Finding>> {
    let (files, ledger) = (&after.files, &after.ledger);
    let is_ground =
        |name: &str| ledger.of_joint(name).chain(ledger.consented_by(name)).next().is_some();
    let changed = changes.keys().filter(|it| files.at(it).is_some());
    let may_matter = |path: &&String| {
        let name = path::name(path);
        is_ground(name) || name.starts_with("CAPTAIN-") || !files.mentioning(name).is_empty()
    };
    let names =
        Vec::from_iter(changed.filter(may_matter).map(|it| regex::escape(&nfc(path::name(it)))));
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let root = Root {
        folder: folder.to_owned(),
        config: after.config.clone(),
        signers: None,
        bound: None,
    };
    let (mut audit, wanted) = (Audit::default(), regex::Regex::new(&names.join("|")).ok());
    Cursor::default().advance(&root, |met| match met {
        Met::Line(number, line) if wanted.as_ref().is_none_or(|it| it.is_match(line)) => {
            audit.take(number, line)
        }
        _ => {}
    })?;
    let hashes_of = |path: &str| {
        let bytes = changes.contains_key(path).then(|| after.bytes(path, ipd::MOST_BYTES))?;
        Some(recorded_hashes(path::name(path), &bytes.ok()?))
    };
    let violations = audit.file_violations(files, hashes_of).into_iter();
    Ok(sorted(violations.filter_map(|(path, it)| after.config.levels.finding(&path, it))))
}

/// The text of the files that these findings, which are in order, point into.
fn sources(snapshot: &Snapshot, findings: &[Finding]) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut sources = BTreeMap::<String, Vec<u8>>::new();
    let mut quoted: Vec<&str> =
        findings.iter().filter(|it| it.line.is_some()).map(|it| &*it.path).collect();
    quoted.dedup();
    quoted.retain(|path| snapshot.listing.contains_key(*path));
    let blobs: Vec<&str> =
        quoted.iter().map(|path| snapshot.listing[*path].blob.as_str()).collect();
    snapshot.repository.read_blobs(&blobs, |place, _, content| {
        let source = sources.entry(quoted[place].to_owned()).or_default();
        content.take(MOST_QUOTED_BYTES).read_to_end(source).map(drop)
    })?;
    Ok(sources)
}

/// The rows that were appended to the ledger. `None` if anything else was done to it.
fn appended_rows(old: &Listing, after: &Snapshot) -> Result<Option<Vec<Row>>> {
    let path = &after.config.paths.keystones;
    if old.get(path) == after.listing.get(path) {
        return Ok(Some(Vec::new()));
    }
    let before = snapshot::bytes(&after.repository, old.get(path), u64::MAX)?;
    let is_whole = before.last().is_none_or(|&it| it == b'\n');
    let added = after.ledger_bytes.strip_prefix(&*before).filter(|_| is_whole);
    let rows = |text: &str| text.lines().map(|line| Row::parse(line).ok()).collect();
    Ok(added.and_then(|bytes| rows(str::from_utf8(bytes).ok()?)))
}

impl PlainFiles for Snapshot {
    fn has(&self, path: &str) -> bool {
        self.listing.get(path).is_some_and(|entry| !entry.is_link)
    }
}

fn judged<T>(snapshot: &Snapshot, folder: &Path, look: impl FnOnce(&Judgement<'_>) -> T) -> T {
    let root = Root {
        folder: folder.to_owned(),
        config: snapshot.config.clone(),
        signers: None,
        bound: None,
    };
    let models = CachedModels::of(&root);
    look(&judge(JudgeInputs {
        location: Some(folder),
        plain_files: Some(snapshot),
        models: models.as_ref().map(|it| it as _),
        ..JudgeInputs::new(&snapshot.files, &snapshot.ledger, &snapshot.config)
    }))
}

fn signal_findings<'a>(
    snapshot: &Snapshot,
    paths: impl Iterator<Item = &'a str>,
) -> Result<Vec<Finding>> {
    let (files, mut findings) = (&snapshot.files, Vec::new());
    let is_signal = |path: &&str| files.at(path).is_some_and(|id| files[id].role == Role::Signal);
    for path in paths.filter(is_signal) {
        let bytes = snapshot.bytes(path, ipd::MOST_BYTES + 1)?;
        let finding = |error| snapshot.config.levels.finding(path, Rule::Signal.for_text(error));
        findings.extend(ipd::check_form(path::name(path), &bytes).into_iter().filter_map(finding));
    }
    Ok(findings)
}
