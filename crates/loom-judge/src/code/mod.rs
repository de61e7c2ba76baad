//! How keystones bind the code: the files that they govern, the lines that they forbid, locks and claims.

pub mod bounds;
pub mod check;
pub mod claims;
mod globs;

pub use globs::Globs;
use loom_format::{Ledger, Row, RowId, Zone};

/// A keystone in force that names files.
pub struct Governor<'a> {
    pub row: &'a Row,
    pub globs: Globs,
}

impl<'a> Governor<'a> {
    /// An id of format 1 covers no paths, so its row governs none.
    pub fn of(row: &'a Row) -> Option<Self> {
        let paths = Some(&row.terms.scope.as_ref()?.paths).filter(|it| !it.is_empty())?;
        Some(Self { row, globs: Globs::parse(paths).ok()? })
    }

    /// Only the Captain's seal locks.
    pub fn locks(&self) -> bool {
        self.row.scope.lock && self.row.is_sealed
    }
}

/// Those whose globs are `wanted`: the sealed first, and then the newest.
pub fn governors(
    ledger: &Ledger,
    zone: Zone,
    wanted: impl Fn(&Globs) -> bool,
) -> Vec<Governor<'_>> {
    let is_wanted = |&at: &RowId| {
        Governor::of(&ledger[at]).is_some_and(|it| wanted(&it.globs)) && ledger.is_in_force(at)
    };
    let mut places = Vec::from_iter(ledger.all().filter(is_wanted));
    ledger.sort_by_age(&mut places, zone);
    places.reverse();
    places.sort_by_key(|&at| !ledger[at].is_sealed);
    places.into_iter().filter_map(|at| Governor::of(&ledger[at])).collect()
}
