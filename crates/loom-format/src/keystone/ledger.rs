//! The rows of a ledger, merged by id and indexed. Their order in the file means nothing.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::contest::Contest;
use super::row::Row;
use super::stop::{Kind, Stop};
use super::terms::Line;
use crate::artifact::stamp::split_extension;
use crate::ids::KeystoneId;
use crate::index::Index;
use crate::rule::Violation;
use crate::text::{ByWording, Wording, loose};
use crate::trust::Trust;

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

/// A sentence on which the Captain has ruled.
#[derive(Clone)]
pub(super) enum Precedent {
    Sealed(RowId),
    /// By this revoking row.
    Revoked(RowId),
    Stopped(Arc<Stop>),
}

/// Some rows and stops, and their indexes.
#[derive(Clone, Default)]
pub(super) struct Rows {
    list: Vec<Row>,
    by_id: HashMap<KeystoneId, RowId>,
    by_source: Index<RowId>,
    by_consent: Index<RowId>,
    /// By party codes and the loose form of the topic.
    by_line: Index<RowId>,
    sealed_by_topic: Index<RowId>,
    /// From an id to the rows that supersede or revoke it.
    by_object: Index<RowId>,
    revocations: Vec<RowId>,
    precedents: ByWording<Precedent>,
    stops: Vec<Arc<Stop>>,
    /// Under its own file's name, and under the keystone, joint or consent that it names.
    stops_by_name: Index<usize>,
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
    pub trust: Arc<Trust>,
    pub(super) tainted: HashMap<RowId, Contest>,
    /// How many stored rows have been looked at since the last ruling, and those that it may be against.
    pub(super) suspects: Arc<Mutex<(RowId, Vec<RowId>)>>,
    /// Sealed and revoking rows for which no signature counts. They are not among the rows.
    pub unverified: Arc<[Row]>,
    pub violations: Vec<Violation>,
    pub tail: Tail,
    /// The same two for the file of stops.
    pub stop_violations: Vec<Violation>,
    pub stop_tail: Tail,
}

fn loose_line((codes, topic): &Line) -> (&[crate::Code], String) {
    (codes, loose(topic))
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
            self.by_line.insert(loose_line(&row.terms.line()), place);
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
    pub(super) fn with_capacity(count: usize, trust: &Arc<Trust>) -> Self {
        let mut rows = Rows::default();
        rows.list.reserve(count);
        rows.by_id.reserve(count);
        rows.by_source.reserve(count);
        rows.by_line.reserve(count);
        rows.by_consent.reserve(2 * count);
        Self { stored: rows.into(), trust: Arc::clone(trust), ..Self::default() }
    }

    /// Adds a row that a judgement has derived and that is now on disk, or another copy of one.
    pub fn push(&mut self, row: Row) -> RowId {
        self.put(self.checked(row), Self::stored_rows)
    }

    /// The same for a row that has yet to be written.
    pub fn push_due(&mut self, row: Row) -> RowId {
        self.put(self.checked(row), |ledger| &mut ledger.due)
    }

    pub(super) fn stored_rows(&mut self) -> &mut Rows {
        Arc::make_mut(&mut self.stored)
    }

    /// A derived row has the Captain's answer only if that counts, so this only finds out why.
    fn checked(&self, mut row: Row) -> Row {
        row.check_consents(&self.trust);
        if row.is_sealed && !row.is_unverified {
            let answered = row.revokes.as_ref().and_then(|id| self.row(id)).unwrap_or(&row);
            row.proof = row.proof_by(answered, &self.trust).ok();
        }
        row
    }

    pub(super) fn put(&mut self, mut row: Row, part: fn(&mut Self) -> &mut Rows) -> RowId {
        let known = self.get(&row.id).filter(|&place| self[place].id == row.id);
        let (place, alias) = (known.unwrap_or(self.len() as RowId), self.alias_for(&row));
        let is_ruling = row.is_sealed && !row.is_unverified && !row.is_permit();
        if is_ruling {
            self.suspects = Arc::default();
        }
        if is_ruling && known.is_none_or(|it| !self[it].is_sealed) {
            let (rows, wording) = (part(self), Wording::of(&row.terms.topic, &row.terms.agreement));
            if row.revokes.is_none() {
                rows.sealed_by_topic.insert(wording.topic, place);
            }
            let precedent =
                if row.revokes.is_none() { Precedent::Sealed } else { Precedent::Revoked };
            rows.precedents.insert(wording, precedent(place));
        }
        let (is_unverified, stored) = (row.is_unverified, self.stored.list.len());
        match known.map(|it| it as usize) {
            None => part(self).add(row, place, alias),
            Some(at) if at >= stored => self.due.list[at - stored].absorb(row),
            Some(at) if !std::ptr::eq(part(self), &self.due) => part(self).list[at].absorb(row),
            Some(_) => {
                row.absorb(self[place].clone());
                self.due_copies.insert(place, row);
            }
        }
        if !is_unverified {
            self.spread_taint(place);
        }
        place
    }

    /// Adds a stop that is on disk.
    pub fn push_stop(&mut self, stop: Stop) {
        self.put_stop(stop, Self::stored_rows);
    }

    /// Adds a stop that has yet to be written, unless the record has it.
    pub fn push_due_stop(&mut self, mut stop: Stop) {
        stop.proof = stop.proof_by(&self.trust);
        if !self
            .stops_under(&stop.file)
            .any(|it| it.is_like(&stop) && (it.proof.is_some() || stop.proof.is_none()))
        {
            self.put_stop(stop, |ledger| &mut ledger.due);
        }
    }

    fn put_stop(&mut self, mut stop: Stop, part: fn(&mut Self) -> &mut Rows) {
        stop.proof = stop.proof_by(&self.trust);
        self.suspects = Arc::default();
        let (stop, rows) = (Arc::new(stop), part(self));
        let source = stop.terms.as_ref().map(|it| &*it.name);
        for name in [Some(&*stop.file), stop.keystone.as_deref(), stop.consent.as_deref(), source]
            .into_iter()
            .flatten()
        {
            rows.stops_by_name.insert(name, rows.stops.len());
        }
        if let (Kind::Void | Kind::Hold, Some(sentence)) = (stop.kind, stop.sentence()) {
            rows.precedents
                .insert(Wording::of("", sentence), Precedent::Stopped(Arc::clone(&stop)));
        }
        rows.stops.push(stop);
    }

    /// At least the stops that were given in the file of this name, or that name it or this id.
    pub fn stops_under<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Stop> {
        [&*self.stored, &self.due]
            .into_iter()
            .flat_map(move |it| it.stops_by_name.get(name).iter().map(|&at| &*it.stops[at]))
    }

    pub fn stops(&self) -> impl Iterator<Item = &Stop> {
        self.stored.stops.iter().map(|it| &**it).chain(self.due_stops())
    }

    pub fn due_stops(&self) -> impl Iterator<Item = &Stop> {
        self.due.stops.iter().map(|it| &**it)
    }

    pub(super) fn precedents(&self) -> impl Iterator<Item = &ByWording<Precedent>> {
        [&self.stored.precedents, &self.due.precedents].into_iter()
    }

    pub(super) fn has_rulings(&self) -> bool {
        self.precedents().any(|it| !it.is_empty()) || self.stops().next().is_some()
    }

    pub(super) fn sealed_on_topic(&self, wording: &Wording) -> impl Iterator<Item = RowId> {
        self.listed(|it| &it.sealed_by_topic, wording.topic)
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

    /// A row may come before or after those that it supersedes, so both sides are looked at.
    fn spread_taint(&mut self, from: RowId) {
        self.tainted.remove(&from);
        let mut pending = Vec::from_iter(self.successors(from).chain([from]));
        while let Some(place) = pending.pop() {
            if let Some(taint) = self.taint(place)
                && self.tainted.insert(place, taint).is_none()
            {
                pending.extend(self.successors(place));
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
        self.on_like_line(line).filter(move |&place| self[place].terms.topic == line.1)
    }

    /// The same, however the topic is spelled.
    pub fn on_like_line(&self, line: &Line) -> impl Iterator<Item = RowId> + use<'_> {
        let key = loose_line(line);
        self.stored.by_line.get(&key).iter().chain(self.due.by_line.get(&key)).copied()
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

    /// The ledger with its unverified rows listed too, for a reader and never for a judgement.
    pub fn into_history(mut self) -> Self {
        for row in Arc::clone(&self.unverified).iter() {
            if self.get(&row.id).is_none() {
                self.push(row.clone());
            }
        }
        self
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
