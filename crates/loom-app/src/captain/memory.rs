//! The Captain's answers, remembered outside the root. Whoever deletes one with all its traces there
//! is still found out.

use foldhash::HashSet;
use loom_format::keystone::stop::Kind;
use loom_format::text::clip;
use loom_format::trust::Basis;
use loom_format::{KeystoneId, Ledger, Rule, Violation};
use serde::{Deserialize, Serialize};

use crate::Root;
use crate::store::home::{Home, RULINGS};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ruled {
    pub id: KeystoneId,
    pub is_void: bool,
    pub agreement: String,
    /// The conditions, or the reason.
    pub words: Option<String>,
}

/// The seals, revocations and voids that count.
pub(super) fn in_ledger(ledger: &Ledger) -> Vec<Ruled> {
    let rows =
        ledger.all().map(|place| &ledger[place]).filter(|row| row.is_sealed).map(|row| Ruled {
            id: row.keystone_id().clone(),
            is_void: row.revokes.is_some(),
            agreement: row.terms.agreement.clone(),
            words: row.ruling().words,
        });
    let voids = ledger.stops().filter(|it| it.kind == Kind::Void && it.proof.is_some()).filter_map(
        |stop| {
            let (id, agreement) = (stop.keystone.clone()?, stop.sentence()?.to_owned());
            Some(Ruled { id, is_void: true, agreement, words: stop.reason.clone() })
        },
    );
    rows.chain(voids).collect()
}

pub(super) fn remember(root: &Root, rulings: &[Ruled]) {
    let home = Home::of(&root.folder);
    let known = HashSet::from_iter(home.lines::<Ruled>(RULINGS));
    home.append(RULINGS, &Vec::from_iter(rulings.iter().filter(|it| !known.contains(it))));
}

/// A violation for each remembered answer that the record no longer bears out.
pub(crate) fn undone(root: &Root, ledger: &Ledger) -> Vec<Violation> {
    let holds = |it: &Ruled| match (ledger.get(&it.id), it.is_void) {
        (place, true) => {
            place.is_some_and(|at| ledger.revocation(at).is_some())
                || ledger.voids_on(&it.id).next().is_some()
        }
        (place, false) => place.map(|at| &ledger[at]).is_some_and(|row| {
            let kept = row.conditions.as_deref().unwrap_or_default();
            row.is_sealed
                && it.words.iter().flat_map(|words| words.lines()).all(|line| kept.contains(line))
        }),
    };
    let violation = |it: Ruled| {
        let answer = if it.is_void { "void" } else { "seal" };
        let message = format!(
            "the Captain's {answer} of {} is not in the record as it was given: \"{}\"",
            it.id,
            clip(&it.agreement, 200)
        );
        Rule::Vault.at(
            None,
            message,
            "restore it from version control, or merge the branch that has it",
        )
    };
    let remembered = Home::of(&root.folder).lines::<Ruled>(RULINGS).into_iter();
    remembered
        .filter(|it| root.config.trust.basis == Basis::Charter && !holds(it))
        .map(violation)
        .collect()
}
