//! What a commit of the code has to do with a record that is on its own branch.

use loom_format::{Ledger, Result, Rule, Violation, path};
use loom_judge::guards::commit;

use super::comparison::Review;
use super::departures::Changes;
use crate::Root;
use crate::store::git::{Listing, Repository};
use crate::store::record::Record;
use crate::store::{read_whole, snapshot};

/// A root that has been moved may be deleted from the code, as long as the record has all its rows.
pub(super) fn review(
    record: &Record,
    repository: &Repository,
    old: &Listing,
    changes: &Changes,
) -> Result<Review> {
    let (root, prefix) =
        (Root::by_settings_or_charter(&record.folder, None)?, record.marker().folder);
    let ledger = &root.config.paths.keystones;
    let place = path::join(&prefix, ledger).unwrap_or_default();
    let mut review = Review { prefix, ..Review::default() };
    let Some(new) = changes.get(&place) else { return Ok(review) };
    let kept = read_whole(&root, ledger)?.0;
    let help = "the record is on the branch `loom`; `loom init --own-branch`, run where this ledger is, adds its rows";
    for entry in [old.get(&place), new.as_ref()] {
        let rows = snapshot::bytes(repository, entry, u64::MAX)?;
        let lost = commit::rows_lost(&Ledger::parse(&rows, &root.config.trust), &rows, &kept);
        let violations = lost.iter().map(|row| -> Violation {
            Rule::Ledger.at(None, format!("the record lacks the row {}", row.id), help)
        });
        review.findings.extend(violations.filter_map(|it| root.config.levels.finding(ledger, it)));
    }
    review.findings = loom_format::sorted(review.findings);
    Ok(review)
}
