//! Validating what git is about to commit, or what a range of commits brought.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MOST_QUOTED_BYTES, now, signals};
use crate::artifact::{Role, Stamp, path};
use crate::config;
use crate::error::{Error, Result};
use crate::guards::commit::{self, Before, Departure, Edit, Vicinity};
use crate::ipd;
use crate::keystone::{Ledger, Row};
use crate::rule::{Finding, Rule};
use crate::store::Root;
use crate::store::gauge::ModelGauge;
use crate::store::git::{Entry, Listing, Repository};
use crate::store::snapshot::{self, Snapshot};
use crate::weave::{Scene, Weave};

/// The two states to compare: `HEAD` or the point where `since` forks off it, against the index or
/// `HEAD`.
pub(crate) struct Range<'a> {
    pub(crate) since: Option<&'a str>,
    pub(crate) is_staged: bool,
    /// If there are any, only findings on these files and folders count. They may be deleted ones.
    pub(crate) paths: &'a [PathBuf],
    pub(crate) signers: Option<&'a Path>,
}

/// What a range brings to one root.
pub(crate) struct Review {
    /// The root's path from the top of the work tree.
    pub(crate) prefix: String,
    pub(crate) findings: Vec<Finding>,
    /// The new text of the files that the findings point into.
    pub(crate) sources: BTreeMap<String, Vec<u8>>,
}

type Changes = BTreeMap<String, Option<Entry>>;

/// Reviews the root at `given`, else the one around the working folder, else each that git has.
/// The work tree has no say in the findings.
pub(crate) fn review(given: Option<&Path>, range: &Range<'_>) -> Result<Vec<Review>> {
    let folder = match given {
        // The commit may delete the root, or be on a branch that has none.
        Some(given) => given.canonicalize().or_else(|_| std::path::absolute(given)).map(Some),
        None => Ok(Root::folder(None).ok()),
    };
    let folder: Option<PathBuf> = folder.map_err(Error::io("find", "the root"))?;
    let here = std::env::current_dir().map_err(Error::io("find", "the working folder"))?;
    let folder = folder.filter(|it| given.is_some() || Repository::around(it).is_some());
    let repository = Repository::require(folder.as_ref().unwrap_or(&here))?;

    let head = repository.commit("HEAD")?;
    let base = match (range.since, &head) {
        (Some(since), _) => fork_point(&repository, since)?,
        (None, head) => head.clone(),
    };
    let base = base.map_or_else(|| repository.empty_tree(), Ok)?;
    let target = Some("HEAD").filter(|_| !range.is_staged);
    let (changes, listing) =
        rayon::join(|| repository.changes(&base, target), || repository.listing(&base));
    let changes = changes?;
    let merged = if range.is_staged { repository.merge_heads() } else { Vec::new() };
    if changes.is_empty() && merged.is_empty() {
        return Ok(Vec::new());
    }
    let mut listing = listing?;
    let prefixes = match folder {
        Some(folder) => vec![repository.prefix(&folder)],
        None => roots_among(listing.keys().chain(changes.keys())),
    };
    let review = |prefix: String| {
        // A root at the top is the only one.
        let listing = if prefix.is_empty() {
            std::mem::take(&mut listing)
        } else {
            snapshot::below(listing.clone(), &prefix)
        };
        let changes = snapshot::below(changes.clone(), &prefix);
        let mut review =
            review_root(&repository, prefix, listing, &changes, &merged, range.signers)?;
        let from_here = |given: &PathBuf| path::join("", &repository.prefix(&here.join(given)));
        let from_root = |given: &PathBuf| path::join(&review.prefix, given.to_str()?);
        let asked: Vec<String> =
            range.paths.iter().flat_map(|it| [from_here(it), from_root(it)]).flatten().collect();
        review.findings.retain(|finding| {
            let path = path::join(&review.prefix, &finding.path).unwrap_or_default();
            asked.is_empty() || asked.iter().any(|folder| path::is_within(&path, folder))
        });
        Ok(review)
    };
    prefixes.into_iter().map(review).collect()
}

/// `None` for the all-zero revision, which a forge sends for a branch's first push.
fn fork_point(repository: &Repository, since: &str) -> Result<Option<String>> {
    if since.len() >= 40 && since.bytes().all(|byte| byte == b'0') {
        return Ok(None);
    }
    let help =
        "name a commit or branch, and fetch its history (in GitHub Actions: `fetch-depth: 0`)";
    let commit = repository
        .commit(since)?
        .ok_or_else(|| Error::failed(format!("git has no commit `{since}`"), help))?;
    let base = repository.ask(&["merge-base", &commit, "HEAD"])?;
    base.ok_or_else(|| Error::failed(format!("`{since}` and HEAD have no commit in common"), help))
        .map(Some)
}

/// The outermost folders that are roots, going by the paths in them.
fn roots_among<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let root_of = |path: &'a String| {
        let is_stamped = Stamp::parse(path::name(path)).is_ok();
        let coord = format!("/{path}")
            .find("/coord/")
            .filter(|_| is_stamped)
            .map(|at| &path[..at.saturating_sub(1)]);
        let above_coord =
            coord.map(|it| if path::name(it) == "_ops" { path::folder(it) } else { it });
        (path::name(path) == config::FILE_NAME).then(|| path::folder(path)).or(above_coord)
    };
    let roots: BTreeSet<&str> = paths.filter_map(root_of).collect();
    let is_inner =
        |root: &str| roots.iter().any(|other| *other != root && path::is_within(root, other));
    roots.iter().filter(|root| !is_inner(root)).map(|&root| root.to_owned()).collect()
}

fn review_root(
    repository: &Repository,
    prefix: String,
    old: Listing,
    changes: &Changes,
    merged: &[String],
    signers: Option<&Path>,
) -> Result<Review> {
    let folder = repository.work_tree.join(&prefix);
    let config_of = |listing: &Listing| snapshot::config_of(repository, listing, &folder, signers);
    let mut review = Review { prefix, findings: Vec::new(), sources: BTreeMap::new() };
    let mut new = old.clone();
    for (path, entry) in changes {
        match entry {
            Some(entry) => new.insert(path.clone(), entry.clone()),
            None => new.remove(path),
        };
    }
    let config = config_of(&new);
    let config = match config {
        // Settings that were broken before are not this commit's doing, but nothing can be judged.
        Err(error) if !changes.contains_key(config::FILE_NAME) => {
            let may_matter =
                |path: &String| path.ends_with(".jsonl") || Stamp::parse(path::name(path)).is_ok();
            if !changes.keys().any(may_matter) {
                return Ok(review);
            }
            Err(Error::failed(error.message, error.help))
        }
        config => config,
    }?;
    let is_setting = |path: &String| {
        [config::FILE_NAME, config::ADOPTED_FILE_NAME].contains(&path.as_str())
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
    let (mut earlier, mut vicinity) = (None, None);
    if only_adds {
        let mut after = Snapshot::read_lazily(
            repository,
            &review.prefix,
            Arc::clone(&new),
            config.clone(),
            now(),
        )?;
        if let Some(rows) = appended_rows(repository, &old, &after)? {
            let names: Vec<&str> = changes.keys().map(|path| path::name(path)).collect();
            let near = judge(&mut after, &folder, |weave| Vicinity::of(weave, &names, &rows));
            if near.is_quiet && signal_findings(repository, &after, changes.keys())?.is_empty() {
                return Ok(review);
            }
            (earlier, vicinity) = (Some(after), Some(near));
        }
    }

    let mut before = Snapshot::read(repository, old, old_config, earlier, now())?;
    let departures = departures(repository, &before, &new, changes)?;
    let others = signal_findings(repository, &before, departures.iter().map(|it| &it.from))?;
    let standing =
        judge(&mut before, &folder, |weave| Before::of(weave, vicinity, &others, &departures));
    let mut ledgers = vec![std::mem::take(&mut before.ledger)];

    let mut after = Snapshot::read(repository, new, config, Some(before), now())?;
    let others = signal_findings(repository, &after, changes.keys())?;
    let changed = |path: &str| changes.contains_key(path);
    review.findings =
        judge(&mut after, &folder, |weave| standing.brought(weave, others, &departures, &changed));

    let ledger_path = &after.config.paths.keystones;
    for head in merged {
        let theirs = snapshot::below(repository.listing(head)?, &review.prefix);
        let config = config_of(&theirs);
        let path = config.as_ref().map_or(ledger_path, |config| &config.paths.keystones);
        ledgers.push(Ledger::parse(
            &snapshot::bytes(repository, theirs.get(path), u64::MAX)?,
            &after.config.trust,
        ));
    }
    let lost =
        ledgers.iter().flat_map(|old| commit::lost_rows(old, &after.ledger, &after.ledger_bytes));
    review
        .findings
        .extend(lost.filter_map(|fault| after.config.levels.finding(ledger_path, fault)));
    review.findings.sort();
    review.findings.dedup();

    let mut quoted: Vec<&String> =
        review.findings.iter().filter(|it| it.line.is_some()).map(|it| &it.path).collect();
    quoted.dedup();
    quoted.retain(|path| after.listing.contains_key(*path));
    let blobs: Vec<&str> = quoted.iter().map(|path| after.listing[*path].blob.as_str()).collect();
    repository.read_blobs(&blobs, |place, _, content| {
        let source = review.sources.entry(quoted[place].clone()).or_default();
        content.take(MOST_QUOTED_BYTES).read_to_end(source).map(drop)
    })?;
    Ok(review)
}

/// The rows that were appended to the ledger. `None` if anything else was done to it.
fn appended_rows(
    repository: &Repository,
    old: &Listing,
    after: &Snapshot,
) -> Result<Option<Vec<Row>>> {
    let path = &after.config.paths.keystones;
    if old.get(path) == after.listing.get(path) {
        return Ok(Some(Vec::new()));
    }
    let before = snapshot::bytes(repository, old.get(path), u64::MAX)?;
    let added = after
        .ledger_bytes
        .strip_prefix(&*before)
        .filter(|_| before.last().is_none_or(|&it| it == b'\n'));
    let rows = |text: &str| text.lines().map(|line| Row::parse(line).ok()).collect();
    Ok(added.and_then(|bytes| rows(str::from_utf8(bytes).ok()?)))
}

fn judge<T>(snapshot: &mut Snapshot, folder: &Path, look: impl FnOnce(&Weave<'_>) -> T) -> T {
    let exists = |path: &str| snapshot.listing.get(path).is_some_and(|entry| !entry.is_link);
    let (files, config, location) = (&snapshot.files, &snapshot.config, &*folder.to_string_lossy());
    let gauge =
        ModelGauge::of(&Root { folder: folder.to_owned(), config: config.clone(), signers: None });
    let scene =
        Scene { files, config, location, exists: &exists, gauge: gauge.as_ref().map(|it| it as _) };
    let seen = look(&Weave::judge(scene, &mut snapshot.ledger));
    snapshot.ledger.drop_derived();
    seen
}

/// Where each deleted path has gone. A move is known by its name, which is a stamp, and not by
/// git's guess at likeness. Among namesakes the same content decides, and then the folders' names.
fn moves<'a>(old: &Listing, changes: &'a Changes) -> BTreeMap<&'a String, &'a String> {
    let mut namesakes: BTreeMap<&str, (Vec<&String>, Vec<&String>)> = BTreeMap::new();
    for (path, entry) in changes.iter().filter(|(path, _)| Stamp::parse(path::name(path)).is_ok()) {
        match (old.get(path), entry) {
            (Some(_), None) => namesakes.entry(path::name(path)).or_default().0.push(path),
            (None, Some(_)) => namesakes.entry(path::name(path)).or_default().1.push(path),
            _ => {}
        }
    }
    let is_copy = |from: &String, to: &String| old.get(from) == changes[to].as_ref();
    let likeness = |from: &str, to: &str| {
        from.rsplit('/').zip(to.rsplit('/')).take_while(|(from, to)| from == to).count()
    };
    let mut moves = BTreeMap::new();
    for (gone, added) in namesakes.values() {
        let edited: Vec<&String> =
            added.iter().copied().filter(|to| !gone.iter().any(|it| is_copy(it, to))).collect();
        for &from in gone {
            let copies = added.iter().filter(|to| is_copy(from, to));
            let to = copies.max_by_key(|to| likeness(from, to));
            let to = to.or_else(|| edited.iter().max_by_key(|to| likeness(from, to)));
            moves.extend(to.map(|&to| (from, to)));
        }
    }
    moves
}

fn departures(
    repository: &Repository,
    before: &Snapshot,
    new: &Listing,
    changes: &Changes,
) -> Result<Vec<Departure>> {
    let moves = moves(&before.listing, changes);
    let mut departures = Vec::new();
    for from in changes.keys() {
        let Some(file) = before.files.at(from).map(|id| &before.files[id]) else { continue };
        let to = if new.contains_key(from) { Some(from) } else { moves.get(from).copied() };
        let entries = [before.listing.get(from), to.and_then(|to| new.get(to))];
        let edit = if to.is_none() || entries[0] == entries[1] {
            Edit::None
        } else if file.role == Role::Signal && has_halted(repository, before, from)? {
            Edit::Repair
        } else {
            let [old, new] =
                entries.map(|entry| snapshot::bytes(repository, entry, ipd::MOST_BYTES));
            Edit::between(&old?, &new?)
        };
        departures.push(Departure { from: from.clone(), to: to.cloned(), edit });
    }
    Ok(departures)
}

fn has_halted(repository: &Repository, snapshot: &Snapshot, signal: &str) -> Result<bool> {
    let report =
        snapshot::bytes(repository, snapshot.listing.get(&signals::json_report(signal)), u64::MAX)?;
    Ok(serde_json::from_slice::<signals::Stored>(&report)
        .is_ok_and(|report| report.status != "complete"))
}

fn signal_findings<'a>(
    repository: &Repository,
    snapshot: &Snapshot,
    paths: impl Iterator<Item = &'a String>,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for path in paths.filter(|path| {
        snapshot.files.at(path).is_some_and(|id| snapshot.files[id].role == Role::Signal)
    }) {
        let bytes = snapshot::bytes(repository, snapshot.listing.get(path), ipd::MOST_BYTES + 1)?;
        let faults = ipd::check_form(path::name(path), &bytes)
            .into_iter()
            .map(|flaw| Rule::Signal.flaw(flaw));
        findings.extend(faults.filter_map(|fault| snapshot.config.levels.finding(path, fault)));
    }
    Ok(findings)
}
