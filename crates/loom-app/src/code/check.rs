//! `check`: a change to the code against the keystones in force.

use loom_format::{Code, KeystoneId, Ledger, Result};
use loom_judge::code::check::{self as rules, Breach, Change, Inputs};
use loom_judge::code::{Globs, Governor, claims, governors};
use serde::Serialize;

use super::{Place, Rulebook};
use crate::Root;
use crate::staged::fork_point;
use crate::store::git::Repository;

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
    let rulebook = Rulebook::read(root, Some((repository, &base)))?;
    // Of a range of commits, nobody knows whose claims are the author's own.
    let claims = if range.since.is_some() && agent.is_none() {
        Vec::new()
    } else {
        super::claims::read(root)
    };
    let claims = rules::others(&claims, &root.config, agent);
    let named = rulebook.globs();
    if named.is_empty() && claims.is_empty() {
        return Ok(Checked::default());
    }
    let is_claimed = |path: &str| claims.iter().any(|it: &&claims::Claim| it.globs.cover(path));
    let wanted = |path: &str| {
        place.is_code(path) && (named.iter().any(|it| it.cover(path)) || is_claimed(path))
    };
    let compared = range.compare(repository, &base, &wanted)?;
    let keys = Vec::from_iter(compared.changes.iter().map(Change::key));
    let is_touched = |globs: &Globs| keys.iter().any(|it| globs.cover(it));
    let changed = foldhash::HashSet::from_iter(compared.changes.iter().map(|it| &*it.path));
    let ledger = rulebook.about(&is_touched, &|path| changed.contains(path))?;
    let governors = governors(&ledger, root.config.zone, is_touched);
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
