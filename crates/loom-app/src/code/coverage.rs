//! How much of the code a proposal would bind, so that a slip shows before anyone consents.

use std::path::PathBuf;

use loom_format::artifact::scope::Scope;
use loom_format::text::count;
use loom_format::{Error, Result};
use loom_judge::code::check::{is_binary, matching};
use loom_judge::code::{Globs, bounds};
use rayon::prelude::*;
use serde::Serialize;

use super::Place;
use crate::Root;
use crate::hook::Hooks;
use crate::store::read;

/// Of a larger file, only so much is counted.
const MOST_BYTES: u64 = 16 << 20;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub files: usize,
    pub lines: usize,
    /// How many of those a forbidden pattern matches now. They may stay.
    pub forbidden_lines: Option<usize>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Coverage {
    /// `None` if the scope names no paths.
    pub(crate) fn of(root: &Root, scope: &Scope) -> Option<Self> {
        let globs = Globs::parse(&scope.paths).ok().filter(|_| !scope.paths.is_empty())?;
        let place = Place::of(root);
        let mut all = place.files();
        let is_idle = |glob: &&String| {
            Globs::parse(&[glob.trim_start_matches('!')])
                .is_ok_and(|own| !all.iter().any(|it| own.cover(&it.0)))
        };
        let idle = scope.paths.iter().filter(is_idle);
        let mut warnings = Vec::from_iter(idle.map(|it| format!("the glob `{it}` matches no file: 0 files, 0 lines. Globs are from the top of the repository")));
        all.retain(|it| globs.cover(&it.0));

        let patterns = bounds::patterns(&scope.forbid).unwrap_or_default();
        let counts = |(_, path): &(String, PathBuf)| {
            let (file, metadata) = read::open(&place.top.join(path)).ok()?;
            let bytes =
                read::head(&file, &metadata, MOST_BYTES).ok().filter(|it| !is_binary(it))?;
            Some((
                bytes.split_inclusive(|&it| it == b'\n').count(),
                matching(&patterns, &bytes).len(),
            ))
        };
        let (lines, matched) =
            all.par_iter().filter_map(counts).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        warnings.extend(
            (matched > 10 && matched * 2 > lines)
                .then(|| "the patterns match most of the lines that are there".to_owned()),
        );
        let is_unchecked = || Hooks::of(&root.folder).is_ok_and(|it| !it.are_installed());
        if (scope.lock || !scope.forbid.is_empty()) && is_unchecked() {
            warnings.push(
                "commits are not checked in this clone until `loom hook install` is run".into(),
            );
        }
        Some(Self {
            files: all.len(),
            lines,
            forbidden_lines: (!patterns.is_empty()).then_some(matched),
            warnings,
        })
    }

    pub fn in_words(&self) -> String {
        let matched =
            self.forbidden_lines.map(|it| format!(", of which {it} would be forbidden if added"));
        format!(
            "{} with {}{}",
            count(self.files, "file"),
            count(self.lines, "line"),
            matched.unwrap_or_default()
        )
    }

    /// Refuses a scope that could bind nothing, or would stop everything.
    pub(crate) fn require_sound(root: &Root, scope: &Scope) -> Result<()> {
        let Some(violation) = bounds::whole(scope) else { return Ok(()) };
        let covered = Self::of(root, scope).map(|it| format!("; it would cover {}", it.in_words()));
        Err(Error::refused(
            format!("bounds: {}{}", violation.message, covered.unwrap_or_default()),
            violation.help,
        ))
    }
}
