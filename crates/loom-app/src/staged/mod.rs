//! Validating what git is about to commit, or what a range of commits brought.

mod beside;
mod comparison;
mod departures;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use comparison::Review;
pub(crate) use comparison::{in_open_threads, review_root, spoiled_documents};
use loom_format::{Error, Result, Stamp, path};
use loom_judge::config;

use crate::code::Place;
use crate::code::check::{self, Checked};
use crate::store::git::Repository;
use crate::store::record::Record;
use crate::store::{Root, snapshot};
use crate::{fail, identity};

/// The two states to compare: `HEAD` or the point where `since` forks off it, against the index or
/// `HEAD`.
pub struct Range<'a> {
    pub since: Option<&'a str>,
    pub is_staged: bool,
    /// If there are any, only findings on these files and folders count. They may be deleted ones.
    pub paths: &'a [PathBuf],
    pub signers: Option<&'a Path>,
}

/// Reviews the root at `given`, else the one around the working folder, else each that git has.
/// The work tree has no say in the findings on a root; the code is also held to the rows on the disk.
pub fn review(given: Option<&Path>, range: &Range<'_>) -> Result<Vec<Review>> {
    let folder = match given {
        // The commit may delete the root, or be on a branch that has none.
        Some(given) => given.canonicalize().or_else(|_| std::path::absolute(given)).map(Some),
        None => Ok(Root::folder(None).ok()),
    };
    let folder: Option<PathBuf> = folder.map_err(Error::io("find", "the root"))?;
    let here = std::env::current_dir().map_err(Error::io("find", "the working folder"))?;
    let folder = folder.filter(|it| given.is_some() || Repository::around(it).is_some());
    let record = folder.as_deref().and_then(|it| Record::at(&Root::folder(Some(it)).ok()?));
    let start =
        if record.is_some() && given.is_none() { &here } else { folder.as_ref().unwrap_or(&here) };
    let mut repository = Repository::require(start)?;
    if let Some((record, since)) = record.as_ref().zip(range.since) {
        // A revision of the record's branch asks about the record, from any worktree.
        let own = Repository::require(&record.folder)?;
        let commit = repository.commit(since)?;
        if commit.map(|it| own.ask(&["merge-base", &it, "HEAD"])).transpose()?.flatten().is_some()
            && !range.is_staged
        {
            repository = own;
        }
    }
    let beside = record.as_ref().filter(|it| it.folder != repository.work_tree);

    let head = repository.commit("HEAD")?;
    let base = range.since.map_or(Ok(head), |since| fork_point(&repository, since))?;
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
    if let Some(record) = beside {
        let review = beside::review(record, &repository, &listing, &changes)?;
        return Ok(vec![Review { code: code(&record.folder, &repository, range)?, ..review }]);
    }
    let prefixes = match folder {
        Some(_) if record.is_some() => vec![String::new()],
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
        if record.is_none() {
            review.code = code(&repository.work_tree.join(&review.prefix), &repository, range)?;
        }
        let is_asked =
            |path: &str| asked.is_empty() || asked.iter().any(|it| path::is_within(path, it));
        review.code.breaches.retain(|it| is_asked(&it.finding.path));
        Ok(review)
    };
    prefixes.into_iter().map(review).collect()
}

/// What the keystones of the root in a folder say to the range.
fn code(folder: &Path, repository: &Repository, range: &Range<'_>) -> Result<Checked> {
    let mut root = Root::by_settings_or_charter(folder, range.signers)?;
    let agent = identity::acting(&mut root, None).ok().flatten();
    let place = Place::within(&root, Some(repository.clone()));
    check::check_in(
        &root,
        &place,
        agent,
        check::Range { since: range.since, is_staged: range.is_staged },
    )
}

/// `None` for the all-zero revision, which a forge sends for a branch's first push.
pub(crate) fn fork_point(repository: &Repository, since: &str) -> Result<Option<String>> {
    if since.len() >= 40 && since.bytes().all(|byte| byte == b'0') {
        return Ok(None);
    }
    let help =
        "name a commit or branch, and fetch its history (in GitHub Actions: `fetch-depth: 0`)";
    let Some(commit) = repository.commit(since)? else {
        return fail(format!("git has no commit `{since}`"), help);
    };
    match repository.ask(&["merge-base", &commit, "HEAD"])? {
        None => fail(format!("`{since}` and HEAD have no commit in common"), help),
        base => Ok(base),
    }
}

/// The outermost folders that are roots, going by the paths in them.
fn roots_among<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let root_of = |path: &'a String| {
        let is_stamped = Stamp::parse(path::name(path)).is_ok();
        let start = format!("/{path}").find("/coord/").filter(|_| is_stamped);
        let coord = start.map(|at| &path[..at.saturating_sub(1)]);
        let above_coord =
            coord.map(|it| if path::name(it) == "_ops" { path::folder(it) } else { it });
        (path::name(path) == config::FILE_NAME).then(|| path::folder(path)).or(above_coord)
    };
    let roots: BTreeSet<&str> = paths.filter_map(root_of).collect();
    let is_inner =
        |root: &str| roots.iter().any(|other| *other != root && path::is_within(root, other));
    roots.iter().filter(|root| !is_inner(root)).map(|&root| root.to_owned()).collect()
}
