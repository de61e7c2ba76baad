//! The Captain's word wins in any order. These rules read the ledger, so they hold after any merge.

use std::fmt;
use std::sync::PoisonError;

use super::ledger::{Ledger, Precedent, RowId};
use super::row::Row;
use super::stop::{Kind, Stop};
use crate::artifact::Code;
use crate::ids::KeystoneId;
use crate::reach::reach;
use crate::rule::{Rule, Violation};

/// Why a row that its parties ratified is not in force, or why a joint goes to the Captain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contest {
    SupersedesSealed,
    SupersedesContested(KeystoneId),
    SupersedesWithout(KeystoneId, Code),
    SupersedesNewer(KeystoneId),
    Unsigned(Code),
    TopicOf(KeystoneId),
    /// With the id or the file of the Captain's ruling, and what that ruling was.
    Repeats(String, &'static str),
    Resembles(String, &'static str),
    Retracted {
        consent: String,
        file: String,
    },
}

impl fmt::Display for Contest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SupersedesSealed => write!(out, "it would supersede a sealed keystone"),
            Self::SupersedesContested(id) => {
                write!(out, "it would supersede {id}, which awaits the Captain")
            }
            Self::SupersedesWithout(id, party) => {
                write!(out, "it would supersede {id} without its party {party}")
            }
            Self::SupersedesNewer(id) => {
                write!(out, "its row has an older format than {id}, which it would supersede")
            }
            Self::Unsigned(party) => {
                write!(out, "it lacks the signature of {party}, who has a key")
            }
            Self::TopicOf(id) => write!(out, "it has the topic of the sealed {id}"),
            Self::Repeats(what, how) => {
                write!(out, "it repeats a sentence that the Captain {how}, in {what}")
            }
            Self::Resembles(what, how) => {
                write!(out, "it shares most of its words with {what}, which the Captain {how}")
            }
            Self::Retracted { consent, file } => {
                write!(out, "it rests on {consent}, which {file} took back")
            }
        }
    }
}

/// A void or a revocation of the Captain's.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Refusal {
    pub at: Option<String>,
    /// `voided` or `revoked`.
    pub action: &'static str,
    pub id: KeystoneId,
    pub agreement: String,
    pub reason: Option<String>,
}

impl Ledger {
    /// Those of a row's sentence, or of one like it. Oldest first.
    pub fn refusals_like(&self, row: &Row) -> Vec<Refusal> {
        let wording = row.wording();
        let like = self
            .precedents()
            .flat_map(|it| it.with_sentence(wording).chain(it.resembling(wording)));
        crate::sorted(like.filter_map(|precedent| match precedent {
            Precedent::Sealed(_) => None,
            Precedent::Revoked(place) => {
                let it = &self[*place];
                let (id, agreement) = (it.keystone_id().clone(), it.terms.agreement.clone());
                Some(Refusal {
                    at: it.effective_at.clone(),
                    action: "revoked",
                    id,
                    agreement,
                    reason: it.reason.clone(),
                })
            }
            Precedent::Stopped(it) => {
                let (id, agreement) =
                    (it.proof.and(it.keystone.clone())?, it.sentence()?.to_owned());
                Some(Refusal {
                    at: it.effective_at.clone(),
                    action: "voided",
                    id,
                    agreement,
                    reason: it.reason.clone(),
                })
            }
        }))
    }

    /// What is wrong with a self-ratified row itself, or with what it supersedes. It passes to
    /// the rows that supersede this one.
    pub(super) fn taint(&self, place: RowId) -> Option<Contest> {
        let row = Some(&self[place]).filter(|row| !row.is_sealed)?;
        let against = |old: RowId| {
            let (id, codes) = (|| self[old].id.clone(), || row.terms.codes());
            if self[old].is_sealed {
                Some(Contest::SupersedesSealed)
            } else if row.is_old && !self[old].is_old {
                Some(Contest::SupersedesNewer(id()))
            } else if self[old].terms.parties != row.terms.parties
                && let Some(absent) = self[old]
                    .terms
                    .codes()
                    .into_iter()
                    .find_map(|it| self.trust.retired.left_out(it, &codes()))
                && !row.is_exempt(&self.trust)
            {
                Some(Contest::SupersedesWithout(id(), absent))
            } else {
                self.tainted.contains_key(&old).then(|| Contest::SupersedesContested(id()))
            }
        };
        row.lacks_signature
            .map(Contest::Unsigned)
            .or_else(|| self.predecessors(place).find_map(against))
    }

    /// What the Captain has said, or a party has taken back, against a row or a draft.
    pub fn overruling(&self, row: &Row) -> Option<Contest> {
        if !self.has_rulings()
            || (row.is_old && self.trust.basis != crate::trust::Basis::Charter && !row.is_sealed)
        {
            return None;
        }
        if row.is_sealed {
            let void = self.voids_on(&row.id).find(|void| !row.replaces.contains(&void.file))?;
            return Some(Contest::Repeats(void.file.clone(), "voided"));
        }
        let found = self
            .sealed_rival(row)
            .or_else(|| self.precedent_against(row))
            .or_else(|| self.retraction_of(row));
        found.filter(|_| !row.is_exempt(&self.trust))
    }

    fn sealed_rival(&self, row: &Row) -> Option<Contest> {
        let rivals = self.sealed_on_topic(row.wording()).filter(|&it| self.is_in_force(it));
        rivals.map(|it| &self[it].id).min().cloned().map(Contest::TopicOf)
    }

    fn precedent_against(&self, row: &Row) -> Option<Contest> {
        let repeated = self.precedents().flat_map(|it| it.with_sentence(row.wording()));
        let repeated = repeated
            .filter(|it| !matches!(it, Precedent::Sealed(_)))
            .filter_map(|it| self.told(it, row, false));
        repeated.min().map(|(what, how)| Contest::Repeats(what, how)).or_else(|| {
            let near = self.precedents().flat_map(|it| it.resembling(row.wording()));
            let (what, how) = near.filter_map(|it| self.told(it, row, true)).next()?;
            Some(Contest::Resembles(what, how))
        })
    }

    /// The name of a ruling and what it was, unless it spares this row. It spares what it would have
    /// replaced, and of the rows that are only similar, those that were in force when it was given.
    fn told(
        &self,
        precedent: &Precedent,
        row: &Row,
        is_only_similar: bool,
    ) -> Option<(String, &'static str)> {
        let (what, how, leaves, replaced): (&str, _, _, &[KeystoneId]) = match precedent {
            Precedent::Sealed(place) => {
                (&self[*place].id, "sealed", &self[*place].leaves, &self[*place].terms.superseded)
            }
            Precedent::Revoked(place) => {
                let (revocation, id) = (&self[*place], self[*place].keystone_id());
                (
                    id,
                    "revoked",
                    &revocation.leaves,
                    self.row(id).map_or(&[], |it| &it.terms.superseded),
                )
            }
            Precedent::Stopped(stop) => {
                let is_lifted = || self.lifts(&stop.file).any(|lift| lift.proof.is_some());
                let how = match stop.kind {
                    Kind::Void if stop.proof.is_some() => "voided",
                    Kind::Hold if is_only_similar || is_lifted() => return None,
                    _ if stop.file.starts_with("CAPTAIN-VOID-") => "may have voided",
                    _ => "held",
                };
                let replaced = stop.terms.as_ref().map_or(&stop.supersedes, |it| &it.superseded);
                (&stop.file, how, &stop.leaves, replaced)
            }
        };
        let is_replaced = || {
            let line =
                || reach(replaced.iter().filter_map(|id| self.get(id)), |it| self.predecessors(it));
            self.get(&row.id).is_some_and(|own| line().contains(&own))
        };
        let is_spared =
            (is_only_similar && leaves.iter().any(|id| **id == *row.id)) || is_replaced();
        (!is_spared).then(|| (what.to_owned(), how))
    }

    fn retraction_of(&self, row: &Row) -> Option<Contest> {
        let named = row
            .consent_refs
            .iter()
            .chain([&row.terms.name])
            .flat_map(|name| self.retractions(name));
        let stop =
            named.filter(|it| self.lifts(&it.file).next().is_none()).min_by_key(|it| &it.file)?;
        Some(Contest::Retracted { consent: stop.consent.clone()?, file: stop.file.clone() })
    }

    /// The voids that count against a joint that had no row.
    pub fn voids_on<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Stop> {
        self.stops_under(id).filter(move |it| {
            it.kind == Kind::Void && it.proof.is_some() && it.keystone.as_deref() == Some(id)
        })
    }

    /// The same, by the file name of the joint or the proposal.
    pub fn voids_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Stop> {
        self.stops_under(name).filter(move |it| {
            it.proof.is_some() && it.terms.as_ref().is_some_and(|terms| terms.name == name)
        })
    }

    fn retractions<'a>(&'a self, consent: &'a str) -> impl Iterator<Item = &'a Stop> {
        self.stops_under(consent).filter(move |it| it.consent.as_deref() == Some(consent))
    }

    fn lifts<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Stop> {
        self.stops_under(file).filter(move |it| it.kind == Kind::Lift && it.file == file)
    }

    /// Whether a row is a keystone that nothing has ended or tainted.
    pub(super) fn is_sound(&self, place: RowId) -> bool {
        self[place].revokes.is_none()
            && !self[place].is_unverified
            && !self.tainted.contains_key(&place)
            && self.revocation(place).is_none()
    }

    /// Why a row awaits the Captain, and has no effect meanwhile. One that has been superseded is
    /// history, and only the last of its line is put before the Captain.
    pub fn contest(&self, place: RowId) -> Option<Contest> {
        self.tainted.get(&place).cloned().or_else(|| {
            let later = || {
                reach(self.successors(place), |next| {
                    self.successors(next).filter(move |_| !self.is_sound(next))
                })
            };
            let is_last = || later().into_iter().all(|next| next == place || !self.is_sound(next));
            let may_be = self.has_rulings() && self.is_sound(place) && is_last();
            may_be.then(|| self.overruling(&self[place]))?
        })
    }

    pub fn is_contested(&self, place: RowId) -> bool {
        self.contest(place).is_some()
    }

    pub fn contested(&self) -> Vec<RowId> {
        let mut found = Vec::from_iter(self.tainted.keys().copied());
        if self.has_rulings() {
            // Until the next ruling, a row that is not contested can never become so.
            let mut known = self.suspects.lock().unwrap_or_else(PoisonError::into_inner);
            let unseen = known.0.min(self.written().end)..self.written().end;
            known.0 = known.0.max(unseen.end);
            known.1.extend(
                unseen.filter(|&it| self.is_sound(it) && self.overruling(&self[it]).is_some()),
            );
            let suspects = known.1.iter().copied().filter(|&it| self.is_written(it));
            found.extend(
                suspects
                    .chain(self.written().end..self.all().end)
                    .filter(|&it| self.is_contested(it)),
            );
        }
        crate::sorted(found)
    }

    /// The self-ratified keystones in force whose words resemble those of this row or draft, sorted.
    pub fn resembling(&self, row: &Row) -> Vec<String> {
        let is_like = |it: &Row| {
            !it.is_sealed
                && it.id != row.id
                && !it.is_exempt(&self.trust)
                && it.wording().resembles(row.wording())
        };
        let places = self.all().filter(|&it| is_like(&self[it]) && self.is_in_force(it));
        crate::sorted(places.map(|it| self[it].id.to_string()))
    }

    /// A violation for each row that claims a consent which its party did not sign.
    pub fn unsigned_consents(&self) -> Vec<Violation> {
        let violation = |(&place, _): (&RowId, &Contest)| {
            let (row, party) = (
                &self[place],
                self[place].lacks_signature.filter(|_| self.revocation(place).is_none())?,
            );
            let id = crate::text::clip(&row.id, 60);
            let message = format!(
                "the row {id} has no effect: it lacks the signature of {party}, who has a key"
            );
            Some(Rule::ConsentSignature.at(
                None,
                message,
                "the Captain can seal or void it; `loom inbox` shows it",
            ))
        };
        self.tainted.iter().filter_map(violation).collect()
    }
}
