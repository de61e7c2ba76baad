//! The ledger, with one entry for each keystone. A revocation is part of the entry that it ends.

use foldhash::HashMap;
use loom_format::keystone::Ruling;
use loom_format::text::{loose, tidy};
use loom_format::{Result, RowId, Time, reach};
use loom_judge::Judgement;
use loom_views::disputes::{self, Objection};
use loom_views::overview::Only;
use serde_json::{Value, json};

use super::{Listed, Window};
use crate::query::Filter;
use crate::{Root, documents, replay};

/// A line of keystones can be any length; the nearest are shown.
const MOST_HISTORY: usize = 100;

/// Each part that is given must hold.
pub struct Search<'a> {
    pub text: &'a str,
    pub topic: &'a str,
    pub in_force: bool,
    pub only: Option<Only>,
}

struct Entries<'a> {
    judgement: &'a Judgement<'a>,
    objections: HashMap<RowId, Vec<Objection>>,
}

impl<'a> Entries<'a> {
    fn of(judgement: &'a Judgement<'a>) -> Self {
        Self { judgement, objections: disputes::by_keystone(judgement) }
    }

    /// When it took effect, or was revoked.
    fn time(&self, place: RowId) -> Option<Time> {
        let ledger = &self.judgement.ledger;
        let row = ledger.revocation(place).unwrap_or(&ledger[place]);
        row.effective_at
            .as_ref()
            .and_then(|it| it.parse().ok())
            .or_else(|| row.time(self.judgement.config.zone))
    }

    fn show(&self, place: RowId) -> Value {
        let ledger = &self.judgement.ledger;
        let mut keys = Value::from(ledger.keys(place));
        keys["standing"] = ledger.standing(place).as_str().into();
        keys["dated"] = json!(self.time(place).map(|it| it.to_rfc3339()));
        keys["objections"] = json!(self.objections.get(&place).map_or(&[][..], Vec::as_slice));
        ledger.revocation(place).inspect(|it| keys["reason"] = json!(it.reason));
        keys
    }
}

/// Newest first.
pub fn list(
    judgement: &Judgement<'_>,
    search: &Search<'_>,
    window: Window,
) -> Result<Listed<Value>> {
    let (ledger, entries, topic) =
        (&judgement.ledger, Entries::of(judgement), loose(&tidy(search.topic)));
    let text = Some(search.text.to_owned()).filter(|text| !text.trim().is_empty());
    let filter = Filter { text, in_force: search.in_force, ..Filter::default() };
    let found =
        filter.run(ledger, judgement.config)?.into_iter().filter(|&at| ledger.is_written(at));
    let mut seen = foldhash::HashSet::default();
    let mut places = Vec::from_iter(
        found.filter_map(|at| ledger.get(ledger[at].keystone_id())).filter(|&at| seen.insert(at)),
    );
    places.retain(|&at| topic.is_empty() || loose(&ledger[at].terms.topic) == topic);
    places.retain(|&at| match search.only {
        Some(Only::Stuck) => ledger.is_contested(at),
        Some(Only::Disputed) => entries.objections.contains_key(&at),
        Some(Only::SelfRatified) => !ledger[at].is_sealed,
        None => true,
    });
    places.sort_by_cached_key(|&at| entries.time(at));
    places.reverse();
    Ok(window.of(places, |place| entries.show(place)))
}

pub fn one(root: &Root, judgement: &Judgement<'_>, item: &str) -> Result<Value> {
    let (replay, ledger, entries) =
        (replay::replay(root, judgement, item)?, &judgement.ledger, Entries::of(judgement));
    let place = ledger.get(&replay.id);
    let replaced = replay.replaces.iter().filter_map(|(id, _)| ledger.get(id));
    let mut line = reach(place.into_iter().chain(replaced), |at| ledger.predecessors(at));
    line.truncate(MOST_HISTORY);
    line.extend(reach(place, |at| ledger.successors(at)).into_iter().take(MOST_HISTORY));
    ledger.sort_by_age(&mut line, root.config.zone);
    line.dedup();
    let revoking = place.filter(|&at| ledger.revocation(at).is_none()).map(|at| {
        let (row, mut after) = (&ledger[at], ledger.clone());
        after.push_due(row.revocation(&Ruling { words: Some("?".into()), ..Ruling::default() }));
        let left = after.in_place_of(row, root.config.zone).into_iter().map(|it| entries.show(it));
        json!({"digest": row.terms.digest(), "then_in_force": Vec::from_iter(left)})
    });
    Ok(json!({
        "row": place.map(|at| entries.show(at)),
        "history": Vec::from_iter(line.into_iter().map(|at| entries.show(at))),
        "replay": replay.artifact(),
        "diff": replay.row.as_ref().and_then(|row| documents::account(root, ledger, row)),
        "revoking": revoking,
    }))
}
