//! `check`: a change to the code against the keystones in force.

use loom_format::trust::charter;
use loom_format::{Code, KeystoneId, Ledger, Result};
use loom_judge::code::check::{self as rules, Breach, Change, Inputs};
use loom_judge::code::{Governor, claims, governors};
use serde::Serialize;

use super::Place;
use crate::staged::fork_point;
use crate::store::git::Repository;
use crate::store::read_whole;
use crate::store::record::Record;
use crate::{Loom, Root};

/// With neither, the work tree is compared with `HEAD`.
#[derive(Clone, Copy, Default)]
pub struct Range<'a> {
    pub since: Option<&'a str>,
    pub is_staged: bool,
}

/// A keystone that governs some of a change.
#[derive(Serialize)]
pub struct Governing {
    pub id: KeystoneId,
    pub agreement: String,
    pub sealed: bool,
    pub conditions: Option<String>,
    /// The changed files that it governs.
    pub governs: Vec<String>,
}

#[derive(Default)]
pub struct Checked {
    pub breaches: Vec<Breach>,
    pub governing: Vec<Governing>,
}

/// What is in force, from the ledger alone. One that has been tampered with is first mended from the
/// files. A root among the code also has the rows of `base`, which the change cannot take away.
pub(crate) fn in_force(root: &Root, base: Option<(&Repository, &str)>) -> Result<Ledger> {
    let (paths, mut trust) = (
        [root.config.paths.keystones.clone(), root.config.stops_path()],
        root.config.trust.clone(),
    );
    let mut both = [read_whole(root, &paths[0])?.0, read_whole(root, &paths[1])?.0];
    let base = base.filter(|it| {
        Record::at(&root.folder).is_none() && root.folder.starts_with(&it.0.work_tree)
    });
    if let Some((repository, base)) = base {
        let earlier = |path: &str| repository.file_at(base, &repository.prefix(&root.at(path)));
        for (bytes, path) in both.iter_mut().zip(&paths) {
            let old = earlier(path)?;
            if !bytes.starts_with(&old) {
                *bytes = [old, b"\n".into(), std::mem::take(bytes)].concat();
            }
        }
        trust = root.under_charter(earlier(charter::FILE_NAME)?)?.config.trust;
    }
    let ledger = Ledger::parse(&both[0], &trust).with_stops(&both[1]);
    if ledger.violations.is_empty() || base.is_some() {
        return Ok(ledger);
    }
    Ok(Loom::read(root.clone()).judge()?.ledger.clone())
}

/// A change, and all that is needed to judge it.
pub(super) struct Compared {
    pub(super) repository: Repository,
    pub(super) changes: Vec<Change>,
    merged: Vec<Change>,
    _scratch: Option<tempfile::TempDir>,
}

impl Range<'_> {
    pub(super) fn base(&self, repository: &Repository) -> Result<String> {
        let base = self
            .since
            .map_or_else(|| repository.commit("HEAD"), |it| fork_point(repository, it))?;
        base.map_or_else(|| repository.empty_tree(), Ok)
    }

    pub(super) fn compare(
        &self,
        repository: &Repository,
        base: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Compared> {
        let target = Some("HEAD").filter(|_| self.since.is_some() && !self.is_staged);
        let mut merged = Vec::new();
        for head in repository.merge_heads().iter().filter(|_| target.is_none()) {
            let fork = repository.ask(&["merge-base", "HEAD", head])?;
            let fork = fork.map_or_else(|| repository.empty_tree(), Ok)?;
            merged.extend(repository.code_changes(&fork, Some(head), wanted)?);
        }
        let (repository, _scratch) = match self.is_staged || target.is_some() {
            true => (repository.clone(), None),
            false => repository.with_work_tree_staged(base, wanted)?,
        };
        Ok(Compared {
            changes: repository.code_changes(base, target, wanted)?,
            repository,
            merged,
            _scratch,
        })
    }
}

impl Compared {
    pub(super) fn inputs<'a>(
        &'a self,
        root: &'a Root,
        ledger: &'a Ledger,
        governors: &'a [Governor<'a>],
    ) -> Inputs<'a> {
        let (levels, objects) = (&root.config.levels, &self.repository);
        Inputs {
            ledger,
            levels,
            governors,
            changes: &self.changes,
            merged: &self.merged,
            claims: &[],
            objects,
        }
    }
}

pub fn check(root: &Root, agent: Option<Code>, range: Range<'_>) -> Result<Checked> {
    check_in(root, &Place::of(root), agent, range)
}

pub(crate) fn check_in(
    root: &Root,
    place: &Place,
    agent: Option<Code>,
    range: Range<'_>,
) -> Result<Checked> {
    let (repository, base) = (place.git()?, range.base(place.git()?)?);
    let ledger = in_force(root, Some((repository, &base)))?;
    // Of a range of commits, nobody knows whose claims are the author's own.
    let claims = if range.since.is_some() && agent.is_none() {
        Vec::new()
    } else {
        super::claims::read(root)
    };
    let claims = rules::others(&claims, &root.config, agent);
    let rows = ledger.all().map(|at| &ledger[at]).chain(ledger.unverified.iter());
    let named = Vec::from_iter(rows.filter_map(Governor::of).map(|it| it.globs));
    if named.is_empty() && claims.is_empty() {
        return Ok(Checked::default());
    }
    let is_claimed = |path: &str| claims.iter().any(|it: &&claims::Claim| it.globs.cover(path));
    let wanted = |path: &str| {
        place.is_code(path) && (named.iter().any(|it| it.cover(path)) || is_claimed(path))
    };
    let compared = range.compare(repository, &base, &wanted)?;
    let keys = Vec::from_iter(compared.changes.iter().map(Change::key));
    let governors =
        governors(&ledger, root.config.zone, |globs| keys.iter().any(|it| globs.cover(it)));
    let governing = governors.iter().map(|Governor { row, globs }| Governing {
        id: row.id.clone(),
        agreement: row.terms.agreement.clone(),
        sealed: row.is_sealed,
        conditions: row.conditions.clone(),
        governs: keys.iter().filter(|it| globs.cover(it)).map(ToString::to_string).collect(),
    });
    let breaches =
        Inputs { claims: &claims, ..compared.inputs(root, &ledger, &governors) }.breaches()?;
    Ok(Checked { breaches, governing: governing.collect() })
}
