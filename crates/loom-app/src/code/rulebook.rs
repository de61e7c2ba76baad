//! The keystones that bind some files, from the ledger alone.

use std::sync::Arc;

use loom_format::keystone::Unchecked;
use loom_format::trust::{Trust, charter};
use loom_format::{Ledger, Result, Row};
use loom_judge::code::{Globs, Governor};

use crate::store::git::Repository;
use crate::store::read_whole;
use crate::store::record::Record;
use crate::{Loom, Root};

pub(crate) struct Rulebook<'a> {
    root: &'a Root,
    rows: Unchecked,
    stops: Vec<u8>,
    trust: Arc<Trust>,
    /// It has the rows of a commit too.
    has_base: bool,
}

impl<'a> Rulebook<'a> {
    /// A root among the code also has the rows of `base`, which the change cannot take away.
    pub(crate) fn read(root: &'a Root, base: Option<(&Repository, &str)>) -> Result<Self> {
        let paths = [root.config.paths.keystones.clone(), root.config.stops_path()];
        let mut trust = root.config.trust.clone();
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
        let [rows, stops] = both;
        Ok(Self { root, rows: Unchecked::read(&rows), stops, trust, has_base: base.is_some() })
    }

    fn needs_mending(&self) -> bool {
        self.rows.is_damaged() && !self.has_base
    }

    /// The globs of every row, whether or not it is in force.
    pub(crate) fn globs(&self) -> Vec<Globs> {
        let unknown = self.needs_mending().then(|| Globs::of_folder(""));
        self.rows.rows().filter_map(Governor::of).map(|it| it.globs).chain(unknown).collect()
    }

    /// At least the rows whose globs are `wanted`, the permits for a path that `is_changed`, and whatever decides if those are
    /// in force. A ledger that has been tampered with is first mended from the files.
    pub(crate) fn about(
        self,
        wanted: &(dyn Fn(&Globs) -> bool + Sync),
        is_changed: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Ledger> {
        let wants = |row: &Row| {
            Governor::of(row).is_some_and(|it| wanted(&it.globs))
                || row.scope.permits.iter().any(|it| is_changed(&it.path))
        };
        let ledger = self.rows.about(&wants, self.root.config.zone, &self.trust);
        if self.needs_mending() || !(ledger.violations.is_empty() || self.has_base) {
            return Ok(Loom::read(self.root.clone()).judge()?.ledger.clone());
        }
        Ok(ledger.with_stops(&self.stops))
    }
}
