//! Whether a joint that has a row still says what the row says.

use super::{FileId, Weave};
use loom_format::artifact::{Mode, is_same_sentence};
use loom_format::keystone::Row;
use loom_format::rule::{Rule, Violation};

impl Weave<'_> {
    pub(super) fn change_after_ratification(&self, joint: FileId) -> Option<Violation> {
        let file = &self.files[joint];
        let mut rows: Vec<&Row> =
            self.ledger.of_joint(&file.name).map(|at| &self.ledger[at]).collect();
        rows.sort_by_key(|row| &row.id);
        let is_source = |id: FileId, row: &Row| match &row.source_sha256 {
            Some(hash) => self.files[id].sha256.as_ref() == Some(hash),
            None => self.files[id]
                .agreement()
                .is_none_or(|it| is_same_sentence(it, &row.terms.agreement)),
        };
        if file.is_unread || rows.iter().any(|row| is_source(joint, row)) {
            return None;
        }
        if self.files.named(&file.name).any(|other| rows.iter().any(|row| is_source(other, row))) {
            return self.namesake(joint);
        }
        let restore = "restore the file from version control";
        Some(match rows.iter().find(|row| self.digest_holds(joint, row)) {
            Some(row) => {
                let message = format!(
                    "this joint has changed since it became {}; the agreement has not",
                    row.id
                );
                Rule::BodyChanged.at(
                    None,
                    message,
                    format!("{restore}, and say more in a new message"),
                )
            }
            None => {
                let row = rows.first()?;
                let message =
                    format!("this joint no longer matches {}: \"{}\"", row.id, row.terms.agreement);
                let help = format!(
                    "{restore}; to change the agreement, stamp a new joint that supersedes it"
                );
                Rule::EditedAfterRatification.at(file.agreement_line(), message, help)
            }
        })
    }

    fn digest_holds(&self, joint: FileId, row: &Row) -> bool {
        let (file, terms) = (&self.files[joint], &row.terms);
        !file.is_broken
            && file.agreement() == Some(&terms.agreement)
            && file.parties() == terms.parties
            && file.topic() == terms.topic
            && self.mode_holds(joint, row)
            && self.supersedes_holds(joint, row)
    }

    /// A row's `direction-change` may have come from the walk, which may since have been pruned.
    fn mode_holds(&self, joint: FileId, row: &Row) -> bool {
        let mode = self.files[joint].header.mode;
        if mode != Some(Mode::CourseMaintenance) || row.terms.mode == Mode::CourseMaintenance {
            return mode == Some(row.terms.mode);
        }
        self.herald(&self.walk(joint), &row.terms.agreement).is_some()
            || row.consent_refs.iter().any(|name| self.files.named(name).next().is_none())
    }

    fn supersedes_holds(&self, joint: FileId, row: &Row) -> bool {
        let declared = &self.files[joint].header.supersedes;
        if declared.is_empty() {
            let mut old = row.terms.superseded.iter().filter_map(|id| self.ledger.get(id));
            return old.all(|at| {
                !row.follows.is_empty() && self.ledger[at].terms.line() == row.terms.line()
            });
        }
        let mut ids = Vec::new();
        for reference in declared {
            let Ok(Ok(found)) = self.declared(joint, reference) else { return false };
            ids.extend(found.into_iter().map(|ancestor| self.id_of(ancestor)));
        }
        ids.sort();
        ids.dedup();
        ids == row.terms.superseded
    }
}
