//! The rows of a ledger, merged by id and indexed. Their order in the file means nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};

use super::{Line, Row, Trust};
use crate::artifact::stamp::split_extension;
use crate::index::Index;
use crate::rule::Violation;

/// A row's place in one [`Ledger`].
pub type RowId = u32;

/// How the file ends, which decides how to append to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tail {
    #[default]
    Whole,
    /// The last line lacks only its newline.
    Unterminated,
    /// The bytes from this offset on are part of a line.
    Torn(usize),
    /// An editor saved the file as UTF-16, to which UTF-8 cannot be appended.
    Wide,
}

/// A number that no other ledger in this process has.
struct Reading(u64);

impl Default for Reading {
    fn default() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// How to take back a row that a judgement has derived.
enum Undo {
    /// With what its id stood for before.
    Remove(Option<RowId>),
    Restore(RowId, Box<Row>),
}

#[derive(Default)]
pub struct Ledger {
    reading: Reading,
    /// While there are derived rows: what was contested before the first, and the way back.
    derived: Option<(HashSet<RowId>, Vec<Undo>)>,
    rows: Vec<Row>,
    by_id: HashMap<String, RowId>,
    by_source: Index<RowId>,
    by_consent: Index<RowId>,
    by_line: Index<RowId>,
    sealed_by_line: Index<RowId>,
    /// From an id to the rows that supersede or revoke it.
    by_object: Index<RowId>,
    /// Self-ratified rows that supersede a sealed one, directly or through others of their kind.
    contested: HashSet<RowId>,
    revocations: Vec<RowId>,
    /// Sealed and revoking rows for which no signature counts. They are not among `rows`.
    pub unverified: Vec<Row>,
    pub violations: Vec<Violation>,
    pub tail: Tail,
}

impl Ledger {
    pub(super) fn with_capacity(rows: usize) -> Self {
        let mut ledger = Self::default();
        ledger.rows.reserve(rows);
        ledger.by_id.reserve(rows);
        ledger.by_source.reserve(rows);
        ledger.by_line.reserve(rows);
        ledger.by_consent.reserve(2 * rows);
        ledger
    }

    /// Adds a row, or the sealed copy of one that is there.
    pub fn push(&mut self, row: Row) -> RowId {
        let place = match self.by_id.get(&row.id) {
            Some(&place) if self[place].id == row.id => {
                self.rows[place as usize] = row;
                place
            }
            _ => self.add(row),
        };
        if self[place].is_unverified {
            return place;
        }
        if self[place].is_sealed {
            self.sealed_by_line.insert(self[place].terms.line(), place);
        }
        self.spread_contest(place);
        place
    }

    /// Takes in lines that were appended to the file, if each is simply one more row. If not, the
    /// ledger is as it was, and the whole file has to be read.
    pub fn extend(&mut self, lines: &[u8], trust: &Trust) -> bool {
        let more = Self::parse(lines, trust);
        let is_plain = |it: &Self| it.tail == Tail::Whole && it.unverified.is_empty();
        let is_new =
            |row: &Row| self.get(&row.id).is_none() && !row.is_legacy && row.revokes.is_none();
        let fits = is_plain(self)
            && is_plain(&more)
            && more.violations.is_empty()
            && more.rows.iter().all(is_new);
        more.rows.into_iter().filter(|_| fits).for_each(|row| _ = self.push(row));
        fits
    }

    /// [`Self::push`] for a row that is not on disk yet.
    pub fn derive(&mut self, row: Row) -> RowId {
        let undo = match self.get(&row.id) {
            Some(place) if self[place].id == row.id => {
                Undo::Restore(place, self[place].clone().into())
            }
            alias => Undo::Remove(alias),
        };
        self.derived.get_or_insert_with(|| (self.contested.clone(), Vec::new())).1.push(undo);
        self.push(row)
    }

    /// The derived rows are on disk now.
    pub fn keep_derived(&mut self) {
        self.derived = None;
    }

    pub fn drop_derived(&mut self) {
        let Some((contested, undos)) = self.derived.take() else { return };
        self.contested = contested;
        for undo in undos.into_iter().rev() {
            match undo {
                Undo::Remove(alias) => self.remove_last(alias),
                Undo::Restore(place, row) => {
                    if !row.is_sealed {
                        self.sealed_by_line.remove(row.terms.line(), place);
                    }
                    self.rows[place as usize] = *row;
                }
            }
        }
    }

    fn remove_last(&mut self, alias: Option<RowId>) {
        let Some(row) = self.rows.pop() else { return };
        let place = self.rows.len() as RowId;
        self.revocations.pop_if(|last| *last == place);
        self.by_source.remove(split_extension(&row.terms.name).0, place);
        for index in [&mut self.by_line, &mut self.sealed_by_line] {
            index.remove(row.terms.line(), place);
        }
        for name in &row.consent_refs {
            self.by_consent.remove(split_extension(name).0, place);
        }
        for id in row.terms.superseded.iter().chain(&row.revokes) {
            self.by_object.remove(id, place);
        }
        match alias {
            Some(other) => self.by_id.insert(row.id, other),
            None => self.by_id.remove(&row.id),
        };
    }

    /// The same for as long as this ledger only gains rows.
    pub fn reading(&self) -> u64 {
        self.reading.0
    }

    /// At least the lines that have more than one keystone.
    pub fn shared_lines(&self) -> HashSet<Line> {
        self.by_line.shared().map(|&place| self[place].terms.line()).collect()
    }

    fn add(&mut self, row: Row) -> RowId {
        let place = self.rows.len() as RowId;
        self.by_id.insert(row.id.clone(), place);
        if row.is_unverified {
            self.by_source.insert(split_extension(&row.terms.name).0, place);
        } else if let Some(revoked) = &row.revokes {
            self.by_object.insert(revoked, place);
            self.revocations.push(place);
        } else {
            if row.is_legacy {
                // Its notice, if it ever needs one, is named by the id that it would have today.
                // Of several with the same terms, the least id has that name.
                let today = row.terms.id();
                let holder = self.get(&today).and_then(|other| self.rows.get(other as usize));
                if holder.is_none_or(|other| other.id != today && other.id > row.id) {
                    self.by_id.insert(today, place);
                }
            }
            self.by_source.insert(split_extension(&row.terms.name).0, place);
            self.by_line.insert(row.terms.line(), place);
            for name in &row.consent_refs {
                self.by_consent.insert(split_extension(name).0, place);
            }
            for id in &row.terms.superseded {
                self.by_object.insert(id, place);
            }
        }
        self.rows.push(row);
        place
    }

    fn spread_contest(&mut self, from: RowId) {
        if self[from].is_sealed {
            self.contested.remove(&from);
        } else if self.predecessors(from).any(|old| self[old].is_sealed || self.is_contested(old)) {
            self.contested.insert(from);
        } else {
            return;
        }
        let mut pending = vec![from];
        while let Some(place) = pending.pop() {
            for next in self.successors(place).collect::<Vec<_>>() {
                if !self[next].is_sealed && self.contested.insert(next) {
                    pending.push(next);
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Every row, revoking ones included.
    pub fn all(&self) -> std::ops::Range<RowId> {
        0..self.rows.len() as RowId
    }

    /// The row with this id.
    pub fn get(&self, id: &str) -> Option<RowId> {
        self.by_id.get(id).copied()
    }

    /// The keystone that this id means: for a revoking row, the one that it revokes.
    pub fn keystone(&self, id: &str) -> Option<RowId> {
        let place = self.get(id)?;
        self[place].revokes.as_ref().map_or(Some(place), |revoked| self.get(revoked))
    }

    /// The keystones of the joint with this file name. Clones can derive more than one.
    pub fn of_joint<'a>(&'a self, name: &'a str) -> impl Iterator<Item = RowId> + 'a {
        let places = self.by_source.get(split_extension(name).0).iter().copied();
        places.filter(move |&place| self[place].terms.name == name)
    }

    /// The keystones that rest on a consent with this file name.
    pub fn consented_by<'a>(&'a self, name: &'a str) -> impl Iterator<Item = RowId> + 'a {
        let places = self.by_consent.get(split_extension(name).0).iter().copied();
        places.filter(move |&place| self[place].consent_refs.iter().any(|used| used == name))
    }

    pub fn on_line<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = RowId> + 'a {
        let places = self.by_line.get(line).iter().copied();
        places.filter(move |&place| self[place].terms.topic == line.1)
    }

    /// The sealed keystones in force on a line.
    pub fn sealed_on_line(&self, line: &Line) -> Vec<RowId> {
        let places = self.sealed_by_line.get(line).iter().copied();
        places.filter(|&at| self.is_in_force(at) && self[at].terms.line() == *line).collect()
    }

    /// The keystones that this one supersedes, by their stored ids as in [`Self::successors`].
    pub fn predecessors(&self, place: RowId) -> impl Iterator<Item = RowId> + '_ {
        self[place]
            .terms
            .superseded
            .iter()
            .filter_map(|id| self.get(id).filter(|&old| self[old].id == *id))
    }

    /// The keystones that supersede this one.
    pub fn successors(&self, place: RowId) -> impl Iterator<Item = RowId> + '_ {
        let id = &self[place].id;
        let places = self.by_object.get(id).iter().copied();
        places.filter(move |&next| next != place && self[next].terms.superseded.contains(id))
    }

    /// The row that revokes this one: of several, that with the least id.
    pub fn revocation(&self, place: RowId) -> Option<&Row> {
        let id = &self[place].id;
        let rows = self.by_object.get(id).iter().map(|&other| &self[other]);
        rows.filter(|row| row.revokes.as_ref() == Some(id)).min_by_key(|row| &row.id)
    }

    pub fn revocations(&self) -> impl Iterator<Item = &Row> {
        self.revocations.iter().map(|&place| &self[place])
    }

    /// Whether this row would take a sealed keystone's place with no seal of its own.
    pub fn is_contested(&self, place: RowId) -> bool {
        self.contested.contains(&place)
    }

    pub fn contested(&self) -> impl Iterator<Item = RowId> + '_ {
        self.contested.iter().copied()
    }

    /// The ledger with its unverified rows listed too, for a reader and never for a judgement.
    pub fn into_history(mut self) -> Self {
        for row in self.unverified.clone() {
            if self.get(&row.id).is_none() {
                self.push(row);
            }
        }
        self
    }

    /// The ledger as it would be with only these rows.
    pub fn filtered(&self, keep: impl Fn(&Row) -> bool) -> Self {
        let mut ledger = Self::default();
        for row in self.rows.iter().filter(|row| keep(row)) {
            ledger.push(row.clone());
        }
        ledger
    }
}

impl std::ops::Index<RowId> for Ledger {
    type Output = Row;

    fn index(&self, place: RowId) -> &Row {
        &self.rows[place as usize]
    }
}
