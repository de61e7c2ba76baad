//! The committed files that a commit edits, moves or deletes.

use std::collections::BTreeMap;

use loom_format::{Result, Role, Stamp, path};
use loom_ipd as ipd;
use loom_judge::guards::commit::{Departure, Edit};

use crate::signals;
use crate::store::git::{Entry, Listing};
use crate::store::snapshot::{self, Snapshot};

pub(super) type Changes = BTreeMap<String, Option<Entry>>;

/// Where each deleted path has gone. A move is known by its name, which is a stamp, and not by
/// git's guess at likeness. Among namesakes the same content decides, and then the folders' names.
fn moves<'a>(old: &Listing, changes: &'a Changes) -> BTreeMap<&'a String, &'a String> {
    let mut namesakes: BTreeMap<&str, (Vec<&String>, Vec<&String>)> = BTreeMap::new();
    for (path, entry) in changes.iter().filter(|(path, _)| Stamp::parse(path::name(path)).is_ok()) {
        match (old.get(path), entry) {
            (Some(_), None) => namesakes.entry(path::name(path)).or_default().0.push(path),
            (None, Some(_)) => namesakes.entry(path::name(path)).or_default().1.push(path),
            _ => {}
        }
    }
    let is_copy = |from: &String, to: &String| old.get(from) == changes[to].as_ref();
    let likeness = |from: &str, to: &str| {
        from.rsplit('/').zip(to.rsplit('/')).take_while(|(from, to)| from == to).count()
    };
    let mut moves = BTreeMap::new();
    for (gone, added) in namesakes.values() {
        let edited: Vec<&String> =
            added.iter().copied().filter(|to| !gone.iter().any(|it| is_copy(it, to))).collect();
        for &from in gone {
            let copies = added.iter().filter(|to| is_copy(from, to));
            let to = copies.max_by_key(|to| likeness(from, to));
            let to = to.or_else(|| edited.iter().max_by_key(|to| likeness(from, to)));
            moves.extend(to.map(|&to| (from, to)));
        }
    }
    moves
}

pub(super) fn departures(
    before: &Snapshot,
    new: &Listing,
    changes: &Changes,
) -> Result<Vec<Departure>> {
    let moves = moves(&before.listing, changes);
    let mut departures = Vec::new();
    for from in changes.keys() {
        let Some(file) = before.files.at(from).map(|id| &before.files[id]) else { continue };
        let to = if new.contains_key(from) { Some(from) } else { moves.get(from).copied() };
        let entries = [before.listing.get(from), to.and_then(|to| new.get(to))];
        let edit = if to.is_none() || entries[0] == entries[1] {
            Edit::None
        } else if file.role == Role::Signal && has_halted(before, from)? {
            Edit::Repair
        } else {
            let [old, new] =
                entries.map(|entry| snapshot::bytes(&before.repository, entry, ipd::MOST_BYTES));
            Edit::between(path::name(from), &old?, &new?)
        };
        departures.push(Departure { from: from.into(), to: to.map(Into::into), edit });
    }
    Ok(departures)
}

fn has_halted(snapshot: &Snapshot, signal: &str) -> Result<bool> {
    let report = snapshot.bytes(&signals::json_report(signal), u64::MAX)?;
    Ok(serde_json::from_slice::<signals::Stored>(&report).is_ok_and(|it| it.status != "complete"))
}
