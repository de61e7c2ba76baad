//! The rows of a ledger, merged by id and indexed. Their order in the file means nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};

use super::row::Row;
use super::terms::Line;
use crate::artifact::stamp::split_extension;
use crate::ids::KeystoneId;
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
#[derive(Clone, Copy, PartialEq)]
pub struct Reading(u64);

impl Default for Reading {
    fn default() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Some rows and their indexes.
#[derive(Clone, Default)]
struct Rows {
    list: Vec<Row>,
    by_id: HashMap<KeystoneId, RowId>,
    by_source: Index<RowId>,
    by_consent: Index<RowId>,
    by_line: Index<RowId>,
    sealed_by_line: Index<RowId>,
    /// From an id to the rows that supersede or revoke it.
    by_object: Index<RowId>,
    revocations: Vec<RowId>,
}

#[derive(Clone, Default)]
pub struct Ledger {
    reading: Reading,
    /// What is on disk. A copy of the ledger shares it, so a copy costs little.
    stored: Arc<Rows>,
    /// The rows that a judgement has added to its own copy.
    due: Rows,
    /// The sealed copies that it has put in the place of stored rows.
    due_copies: HashMap<RowId, Row>,
    /// Self-ratified rows that supersede a sealed one, directly or through others of their kind.
    contested: HashSet<RowId>,
    /// Sealed and revoking rows for which no signature counts. They are not among the rows.
    pub unverified: Arc<[Row]>,
    pub violations: Vec<Violation>,
    pub tail: Tail,
}

impl Rows {
    fn add(&mut self, row: Row, place: RowId, alias: Option<KeystoneId>) {
        self.by_id.insert(row.id.clone(), place);
        self.by_id.extend(alias.map(|id| (id, place)));
        if row.is_unverified {
            self.by_source.insert(split_extension(&row.terms.name).0, place);
        } else if let Some(revoked) = &row.revokes {
            self.by_object.insert(revoked, place);
            self.revocations.push(place);
        } else {
            self.by_source.insert(split_extension(&row.terms.name).0, place);
            self.by_line.insert(row.terms.line(), place);
            for name in &row.consent_refs {
                self.by_consent.insert(split_extension(name).0, place);
            }
            for id in &row.terms.superseded {
                self.by_object.insert(id, place);
            }
        }
        self.list.push(row);
    }
}

impl Ledger {
    pub(super) fn with_capacity(count: usize) -> Self {
        let mut rows = Rows::default();
        rows.list.reserve(count);
        rows.by_id.reserve(count);
        rows.by_source.reserve(count);
        rows.by_line.reserve(count);
        rows.by_consent.reserve(2 * count);
        Self { stored: rows.into(), ..Self::default() }
    }

    /// Adds a row that is on disk, or the sealed copy of one that is there.
    pub fn push(&mut self, row: Row) -> RowId {
        self.put(row, |ledger| Arc::make_mut(&mut ledger.stored))
    }

    /// The same for a row that has yet to be written.
    pub fn push_due(&mut self, row: Row) -> RowId {
        match self.get(&row.id).filter(|&place| self.is_written(place) && self[place].id == row.id)
        {
            Some(place) => {
                self.due.sealed_by_line.insert(row.terms.line(), place);
                self.due_copies.insert(place, row);
                self.spread_contest(place);
                place
            }
            None => self.put(row, |ledger| &mut ledger.due),
        }
    }

    fn put(&mut self, row: Row, part: fn(&mut Self) -> &mut Rows) -> RowId {
        let known = self.get(&row.id).filter(|&place| self[place].id == row.id);
        let (place, alias) = (known.unwrap_or(self.len() as RowId), self.alias_for(&row));
        let (is_unverified, from_end) = (row.is_unverified, self.len() - place as usize);
        let rows = part(self);
        if row.is_sealed && !is_unverified {
            rows.sealed_by_line.insert(row.terms.line(), place);
        }
        match rows.list.len() - from_end {
            at if known.is_some() => rows.list[at] = row,
            _ => rows.add(row, place, alias),
        }
        if !is_unverified {
            self.spread_contest(place);
        }
        place
    }

    /// The notice of a row without `v` is named by the id that the row would have today. Of several
    /// rows with the same terms, the one with the least id goes by that name too.
    fn alias_for(&self, row: &Row) -> Option<KeystoneId> {
        let is_old_keystone = row.is_legacy && !row.is_unverified && row.revokes.is_none();
        let today = is_old_keystone.then(|| row.terms.id())?;
        let holder = self.get(&today).map(|other| &self[other]);
        holder.is_none_or(|other| other.id != today && other.id > row.id).then_some(today)
    }

    /// The same for as long as this ledger only gains rows.
    pub fn reading(&self) -> Reading {
        self.reading
    }

    /// The places under a key, in one index of the stored rows and then of the due ones.
    fn listed<K: std::hash::Hash + Copy>(
        &self,
        index: fn(&Rows) -> &Index<RowId>,
        key: K,
    ) -> impl Iterator<Item = RowId> + use<'_, K> {
        index(&self.stored).get(key).iter().chain(index(&self.due).get(key)).copied()
    }

    /// At least the lines that have more than one keystone.
    pub fn shared_lines(&self) -> HashSet<Line> {
        let due = self.written().end..self.all().end;
        let places = self.stored.by_line.shared().copied().chain(due);
        places.map(|place| self[place].terms.line()).collect()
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
        self.stored.list.len() + self.due.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows that are on disk.
    pub fn written(&self) -> std::ops::Range<RowId> {
        0..self.stored.list.len() as RowId
    }

    pub fn is_written(&self, place: RowId) -> bool {
        self.written().contains(&place)
    }

    /// Every row, revoking ones included.
    pub fn all(&self) -> std::ops::Range<RowId> {
        0..self.len() as RowId
    }

    /// The row with this id.
    pub fn get(&self, id: &str) -> Option<RowId> {
        self.due.by_id.get(id).or_else(|| self.stored.by_id.get(id)).copied()
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.get(id).map(|place| &self[place])
    }

    /// The keystone that this id means: for a revoking row, the one that it revokes.
    pub fn keystone(&self, id: &str) -> Option<RowId> {
        let place = self.get(id)?;
        self[place].revokes.as_ref().map_or(Some(place), |revoked| self.get(revoked))
    }

    /// The keystones of the joint with this file name. Clones can derive more than one.
    pub fn of_joint<'a>(&'a self, name: &'a str) -> impl Iterator<Item = RowId> + 'a {
        let places = self.listed(|it| &it.by_source, split_extension(name).0);
        places.filter(move |&place| self[place].terms.name == name)
    }

    /// The keystones that rest on a consent with this file name.
    pub fn consented_by<'a>(&'a self, name: &'a str) -> impl Iterator<Item = RowId> + 'a {
        let places = self.listed(|it| &it.by_consent, split_extension(name).0);
        places.filter(move |&place| self[place].consent_refs.iter().any(|used| used == name))
    }

    pub fn on_line<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = RowId> + 'a {
        let places = self.listed(|it| &it.by_line, line);
        places.filter(move |&place| self[place].terms.topic == line.1)
    }

    /// The sealed keystones in force on a line.
    pub fn sealed_on_line(&self, line: &Line) -> Vec<RowId> {
        let places = self.listed(|it| &it.sealed_by_line, line);
        places.filter(|&at| self.is_in_force(at) && self[at].terms.line() == *line).collect()
    }

    /// The keystones that this one supersedes, by their stored ids as in [`Self::successors`].
    pub fn predecessors(&self, place: RowId) -> impl Iterator<Item = RowId> + '_ {
        let ids = self[place].terms.superseded.iter();
        ids.filter_map(|id| self.get(id).filter(|&old| self[old].id == *id))
    }

    /// The keystones that supersede this one.
    pub fn successors(&self, place: RowId) -> impl Iterator<Item = RowId> + '_ {
        let id = &self[place].id;
        let places = self.listed(|it| &it.by_object, id);
        places.filter(move |&next| next != place && self[next].terms.superseded.contains(id))
    }

    /// The row that revokes this one: of several, that with the least id.
    pub fn revocation(&self, place: RowId) -> Option<&Row> {
        let id = &self[place].id;
        let rows = self.listed(|it| &it.by_object, id).map(|other| &self[other]);
        rows.filter(|row| row.revokes.as_ref() == Some(id)).min_by_key(|row| &row.id)
    }

    pub fn revocations(&self) -> impl Iterator<Item = &Row> {
        self.stored.revocations.iter().chain(&self.due.revocations).map(|&place| &self[place])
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
        for row in Arc::clone(&self.unverified).iter() {
            if self.get(&row.id).is_none() {
                self.push(row.clone());
            }
        }
        self
    }

    /// The ledger as it would be with only these rows.
    pub fn filtered(&self, keep: impl Fn(&Row) -> bool) -> Self {
        let mut ledger = Self::default();
        for row in self.all().map(|place| &self[place]).filter(|row| keep(row)) {
            ledger.push(row.clone());
        }
        ledger
    }
}

impl std::ops::Index<RowId> for Ledger {
    type Output = Row;

    fn index(&self, place: RowId) -> &Row {
        let stored = &self.stored.list;
        let listed = stored.get(place as usize);
        let listed = listed.unwrap_or_else(|| &self.due.list[place as usize - stored.len()]);
        self.due_copies.get(&place).unwrap_or(listed)
    }
}
