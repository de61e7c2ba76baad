//! What is in force, and in which order keystones came.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::ledger::{Ledger, RowId};
use super::row::Row;
use super::terms::Line;
use crate::artifact::Code;
use crate::artifact::time::Zone;
use crate::reach::reach;

/// All that is in force between one set of parties.
pub struct Pair {
    pub codes: Vec<Code>,
    pub baseline: RowId,
    /// The baseline first, then the newest first.
    pub in_force: Vec<RowId>,
}

/// How a row stands now.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing<'a> {
    /// Its signature does not count.
    Unverified,
    /// It is the revocation of the keystone with this id.
    Revocation(&'a str),
    Revoked,
    /// It has no effect until the Captain answers it, or the row that supersedes it.
    Contested,
    /// By the keystone with this id, and perhaps by others.
    Superseded(&'a str),
    InForce,
}

impl Standing<'_> {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unverified => "unverified",
            Self::Revocation(_) => "revocation",
            Self::Revoked => "revoked",
            Self::Contested => "awaiting-captain",
            Self::Superseded(_) => "superseded",
            Self::InForce => "in-force",
        }
    }
}

impl Ledger {
    pub fn standing(&self, place: RowId) -> Standing<'_> {
        let successor = || self.replaced_by(place).iter().map(|&next| &*self[next].id).min();
        match &self[place].revokes {
            _ if self[place].is_unverified => Standing::Unverified,
            Some(revoked) => Standing::Revocation(revoked),
            None if self.revocation(place).is_some() => Standing::Revoked,
            None if self.is_contested(place) => Standing::Contested,
            None if self.is_in_force(place) => Standing::InForce,
            None => successor().map_or(Standing::Contested, Standing::Superseded),
        }
    }

    /// Whether a row is a keystone that stands, or stood until another superseded it.
    pub fn has_effect(&self, place: RowId) -> bool {
        self.is_sound(place) && !self.is_contested(place)
    }

    /// The keystones that have taken this one's place, directly or through rows with no effect.
    pub fn replaced_by(&self, place: RowId) -> Vec<RowId> {
        let mut later = reach(self.successors(place), |next| {
            self.successors(next).filter(move |_| !self.has_effect(next))
        });
        later.retain(|&next| next != place && self.has_effect(next));
        later
    }

    pub fn is_in_force(&self, place: RowId) -> bool {
        self.is_sound(place)
            && self.replaced_by(place).is_empty()
            && self.overruling(&self[place]).is_none()
    }

    /// A row's keys, with `in_force`, `signed_by` and for an answer `proof`.
    pub fn keys(&self, place: RowId) -> serde_json::Map<String, serde_json::Value> {
        let (row, mut keys) = (&self[place], self[place].keys());
        keys.extend(row.conditions.as_deref().map(|all| ("conditions".into(), all.into())));
        keys.insert("in_force".into(), self.is_in_force(place).into());
        keys.insert("signed_by".into(), serde_json::json!(row.signed_by));
        keys.extend(row.proof.map(|proof| ("proof".into(), serde_json::json!(proof))));
        keys
    }

    /// These keystones, and those that would fall with them because these have no effect.
    pub fn displaced_with(&self, places: impl IntoIterator<Item = RowId>) -> Vec<RowId> {
        reach(places, |old| self.predecessors(old).filter(move |_| !self.has_effect(old)))
    }

    /// What is in force on a row's line, or among the keystones that it has displaced. Oldest first.
    pub fn in_place_of(&self, row: &Row, zone: Zone) -> Vec<RowId> {
        let (line, earlier) =
            (row.terms.line(), row.terms.superseded.iter().filter_map(|id| self.get(id)));
        let mut standing = Vec::from_iter(self.on_line(&line).chain(self.displaced_with(earlier)));
        standing.retain(|&place| self.is_in_force(place));
        self.sort_by_age(&mut standing, zone);
        standing.dedup();
        standing
    }

    /// The sealed keystones in force that hold the place which a draft was to take, though it does
    /// not name them: they have its topic, and its parties or what it supersedes.
    pub fn rivals(&self, draft: &Row) -> Vec<RowId> {
        let named =
            self.displaced_with(draft.terms.superseded.iter().filter_map(|id| self.get(id)));
        let heirs = reach(named.iter().copied(), |it| self.successors(it));
        let is_rival = |&at: &RowId| {
            let row = &self[at];
            (row.terms.parties == draft.terms.parties || heirs.contains(&at))
                && row.id != draft.id
                && !named.contains(&at)
                && self.is_in_force(at)
        };
        let is_undecided = !draft.is_sealed && !draft.is_permit();
        self.sorted_by_id(
            self.sealed_on_topic(draft.wording()).filter(|_| is_undecided).filter(is_rival),
        )
    }

    /// The keystones that this one follows, supersedes or revokes.
    pub fn parents(&self, place: RowId) -> impl Iterator<Item = RowId> + '_ {
        let row = &self[place];
        let ids = row.follows.iter().chain(&row.terms.superseded).chain(&row.revokes);
        ids.filter_map(|id| self.get(id))
    }

    /// In order of id, and each once.
    pub fn sorted_by_id(&self, places: impl IntoIterator<Item = RowId>) -> Vec<RowId> {
        let keyed = crate::index::sorted(places.into_iter().map(|place| (&self[place].id, place)));
        keyed.into_iter().map(|(_, place)| place).collect()
    }

    /// Sorts oldest first: by `stamped_at`, within one instant by descent, then by id.
    pub fn sort_by_age(&self, places: &mut [RowId], zone: Zone) {
        let (mut depths, has_cycle) = self.depths(places);
        if has_cycle {
            // Depths in a cycle depend on where it is entered, which line order must not decide.
            places.sort_unstable_by_key(|&place| &self[place].id);
            depths = self.depths(places).0;
        }
        places
            .sort_by_cached_key(|&place| (self[place].time(zone), depths[&place], &self[place].id));
    }

    /// The length of the longest line of descent that ends in each row, and whether any is a cycle.
    fn depths(&self, places: &[RowId]) -> (HashMap<RowId, u32>, bool) {
        const OPEN: u32 = u32::MAX;
        let (mut depths, mut has_cycle) = (HashMap::default(), false);
        let mut pending: Vec<_> = places.iter().rev().map(|&place| (place, false)).collect();
        while let Some((node, is_expanded)) = pending.pop() {
            if is_expanded {
                let above = self.parents(node).map(|parent| depths[&parent]);
                let deepest = above
                    .inspect(|&depth| has_cycle |= depth == OPEN)
                    .filter(|&depth| depth != OPEN)
                    .max();
                depths.insert(node, deepest.map_or(0, |depth| depth + 1));
            } else if let std::collections::hash_map::Entry::Vacant(unseen) = depths.entry(node) {
                unseen.insert(OPEN);
                pending.push((node, true));
                pending.extend(self.parents(node).map(|parent| (parent, false)));
            }
        }
        (depths, has_cycle)
    }

    /// Groups keystones in force by their parties, and finds each group's baseline.
    pub fn pairs(&self, in_force: impl Iterator<Item = RowId>, zone: Zone) -> Vec<Pair> {
        let mut groups: BTreeMap<Vec<Code>, Vec<RowId>> = BTreeMap::new();
        for place in in_force {
            groups.entry(self[place].terms.codes()).or_default().push(place);
        }
        let pair = |(codes, mut in_force): (Vec<Code>, Vec<RowId>)| {
            let sealed = in_force.iter().filter(|&&place| self[place].is_sealed);
            let sealed_topics: HashSet<&str> =
                sealed.map(|&place| &*self[place].terms.topic).collect();
            let yields = |place: RowId| {
                !self[place].is_sealed && sealed_topics.contains(&*self[place].terms.topic)
            };
            let leaders = in_force.iter().filter(|&&place| !yields(place));
            let parents = leaders.flat_map(|&place| self.parents(place));
            let earlier: HashSet<RowId> =
                reach(parents, |at| self.parents(at)).into_iter().collect();
            in_force.sort_by_cached_key(|&place| {
                (!yields(place), !earlier.contains(&place), self[place].time(zone), &self[place].id)
            });
            in_force.reverse();
            Pair { codes, baseline: in_force[0], in_force }
        };
        groups.into_iter().map(pair).collect()
    }

    /// The keystones in force on a line if there are several, with the one that counts first.
    pub fn fork(&self, line: &Line, zone: Zone) -> Option<Vec<RowId>> {
        let in_force: Vec<RowId> = self.on_line(line).filter(|&at| self.is_in_force(at)).collect();
        let forked = (in_force.len() > 1).then_some(in_force)?;
        self.pairs(forked.into_iter(), zone).pop().map(|pair| pair.in_force)
    }
}
