//! The keystones that a log of decision records becomes.

use foldhash::HashMap;
use loom_format::adr::{self, Mention, Record, Status};
use loom_format::artifact::frame::Frame;
use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::artifact::scope::{Document, Scope};
use loom_format::artifact::time::Stated;
use loom_format::keystone::Provenance;
use loom_format::text::loose;
use loom_format::{Code, Index, KeystoneId, Ledger, Mode, Row, RowId, Terms, Time, path, sorted};
use serde::Serialize;

use crate::config::Config;

/// How the name of an imported keystone starts.
const HEAD: &str = "CAPTAIN-IMPORT-";

pub struct Source {
    /// Its name is its path from the folder of the log.
    pub document: Document,
    /// Or why it cannot be read.
    pub record: Result<Record, String>,
    /// When it was first committed, for a record that gives no date.
    pub committed: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Imported,
    /// An earlier run imported it.
    Known,
    /// It was imported, and now says that it is superseded by something that is not.
    Revoked,
    Left,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub action: Action,
    pub file: String,
    pub id: Option<KeystoneId>,
    pub date: Option<String>,
    pub agreement: Option<String>,
    pub supersedes: Vec<KeystoneId>,
    pub in_force: bool,
    /// Why it is left, or what else should be known of it.
    pub reason: Option<String>,
}

#[derive(Default)]
pub struct Plan {
    /// One for each source, in their order.
    pub entries: Vec<Entry>,
    /// The rows to seal, each after those that it supersedes, with the place of its source.
    pub drafts: Vec<(usize, Row)>,
    /// The keystones that are superseded by nothing in force.
    pub ended: Vec<KeystoneId>,
}

/// For each record, the records that it supersedes.
fn predecessors(sources: &[Source]) -> Vec<Vec<usize>> {
    let name = |at: usize| &*sources[at].document.name;
    let mut index = Index::default();
    for at in 0..sources.len() {
        index.insert(adr::stem(name(at)).to_lowercase(), at);
        adr::numbered(adr::stem(name(at))).0.inspect(|number| index.insert(number, at));
    }
    let find = |mention: &Mention, from: usize| {
        let of_number = |number: Option<u64>| number.map_or(&[][..], |it| index.get(it));
        let found = match mention {
            Mention::Stem(stem) => match index.get(stem.to_lowercase()) {
                // A date is no record's own number.
                [] => of_number(adr::numbered(stem).0.filter(|it| *it < 100_000)),
                found => found,
            },
            Mention::Number(number) => of_number(Some(*number)),
        };
        let beside = Vec::from_iter(
            found.iter().copied().filter(|&it| path::folder(name(it)) == path::folder(name(from))),
        );
        match (found, &beside[..]) {
            (&[only], _) | (_, &[only]) => Some(only).filter(|&it| it != from),
            _ => None,
        }
    };
    let mut earlier = vec![Vec::new(); sources.len()];
    for (at, record) in
        sources.iter().enumerate().filter_map(|(at, it)| Some((at, it.record.as_ref().ok()?)))
    {
        earlier[at].extend(record.supersedes.iter().filter_map(|it| find(it, at)));
        record
            .superseded_by
            .iter()
            .filter_map(|it| find(it, at))
            .for_each(|later| earlier[later].push(at));
    }
    earlier.into_iter().map(sorted).collect()
}

/// Each record after those that it supersedes. One that is on a circle, or follows one, is left out.
fn in_order(earlier: &[Vec<usize>]) -> Vec<usize> {
    let (mut waiting, mut later) =
        (Vec::from_iter(earlier.iter().map(Vec::len)), vec![Vec::new(); earlier.len()]);
    earlier
        .iter()
        .enumerate()
        .for_each(|(at, all)| all.iter().for_each(|&old| later[old].push(at)));
    let (mut order, mut next) =
        (Vec::from_iter((0..earlier.len()).filter(|&it| waiting[it] == 0)), 0);
    while let Some(&at) = order.get(next) {
        for &successor in &later[at] {
            waiting[successor] -= 1;
            order.extend((waiting[successor] == 0).then_some(successor));
        }
        next += 1;
    }
    order
}

fn draft(config: &Config, source: &Source, terms: Terms, time: Time) -> Row {
    let scope = Scope { documents: vec![source.document.clone()], ..Scope::default() }.if_any();
    let slug = format!("{}-{}", slug_of(&terms.topic), &source.document.sha256[..10]);
    let name = OutgoingFile::new(&[Code::CAPTAIN], "IMPORT", &slug, time, &[]).stem("A000") + ".md";
    let provenance = Provenance {
        stamped_at: time,
        source_ref: format!("{}/{name}", config.paths.inbox).into(),
        source_sha256: source.document.sha256.clone(),
        ..Provenance::default()
    };
    Row::new(Terms { name, scope, ..terms }, provenance, &Frame::default())
}

pub fn plan(ledger: &Ledger, config: &Config, sources: &[Source], now: Time) -> Plan {
    let imported = ledger.all().filter(|&at| {
        ledger[at].is_captains()
            && ledger[at].revokes.is_none()
            && ledger[at].terms.name.starts_with(HEAD)
    });
    let keyed = imported.flat_map(|at| {
        ledger[at].scope.documents.iter().flat_map(move |it| [(&*it.name, at), (&*it.sha256, at)])
    });
    let known: HashMap<&str, RowId> = keyed.collect();
    let mut topics =
        foldhash::HashSet::from_iter(ledger.all().map(|at| loose(&ledger[at].terms.topic)));
    let left = |it: &Source| Entry {
        action: Action::Left,
        file: it.document.name.clone(),
        id: None,
        date: None,
        agreement: None,
        supersedes: Vec::new(),
        in_force: false,
        reason: Some("its supersession goes round in a circle".into()),
    };
    let mut plan = Plan { entries: sources.iter().map(left).collect(), ..Plan::default() };
    let earlier = predecessors(sources);
    let order = in_order(&earlier);
    for &at in &order {
        let (source, superseded) = (
            &sources[at],
            sorted(earlier[at].iter().filter_map(|&old| plan.entries[old].id.clone())),
        );
        let entry = &mut plan.entries[at];
        let usable =
            source.record.as_ref().map_err(String::clone).and_then(|record| match &record.status {
                Status::Other(cause) => Err(cause.clone()),
                _ => Ok((record, record.date.clone()?)),
            });
        let row = match (
            known.get(&*source.document.sha256).or(known.get(&*source.document.name)),
            usable,
        ) {
            (Some(&place), usable) => {
                let has_changed =
                    ledger[place].source_sha256.as_ref() != Some(&source.document.sha256);
                entry.reason = (has_changed && ledger.is_in_force(place)).then(|| match usable {
                    Ok(_) => "it has been edited since; its keystone keeps the earlier text".into(),
                    Err(cause) => format!("{cause} now; `loom void` revokes its keystone"),
                });
                (entry.action, entry.in_force) = (Action::Known, ledger.is_in_force(place));
                &ledger[place]
            }
            (None, Err(cause)) => {
                entry.reason = Some(cause);
                continue;
            }
            (None, Ok((record, date))) => {
                let stem = adr::stem(&source.document.name);
                let own = [adr::numbered(stem).1, &record.title, stem].map(slug_of);
                let spare = format!("{}-{}", own[2], &source.document.sha256[..6]);
                let topic = own
                    .into_iter()
                    .find(|it| it != "untitled" && topics.insert(loose(it)))
                    .unwrap_or(spare);
                let terms = Terms {
                    name: String::new(),
                    parties: vec!["CAPTAIN-000".into()],
                    agreement: record.sentence.clone(),
                    mode: Mode::DirectionChange,
                    topic,
                    superseded,
                    scope: None,
                };
                let time = date
                    .map(|it| Stated::Day(it).start(config.zone))
                    .or(source.committed)
                    .unwrap_or(now);
                let instead =
                    if source.committed.is_some() { "that of its first commit" } else { "today's" };
                entry.reason =
                    date.is_none().then(|| format!("it gives no date, and gets {instead}"));
                (entry.action, entry.in_force) = (Action::Imported, true);
                plan.drafts.push((at, draft(config, source, terms, time)));
                &plan.drafts[plan.drafts.len() - 1].1
            }
        };
        (entry.id, entry.agreement) = (Some(row.id.clone()), Some(row.terms.agreement.clone()));
        (entry.date, entry.supersedes) =
            (row.stamped_at.get(..10).map(str::to_owned), row.terms.superseded.clone());
    }
    end_superseded(&mut plan, sources, &earlier, &order);
    plan
}

/// A revocation brings back what the revoked keystone had replaced, so it goes down the whole line.
fn end_superseded(plan: &mut Plan, sources: &[Source], earlier: &[Vec<usize>], order: &[usize]) {
    let (mut is_replaced, mut is_named) = (vec![false; sources.len()], vec![false; sources.len()]);
    let mut would_return = vec![false; sources.len()];
    for &at in order.iter().rev() {
        let entry = &mut plan.entries[at];
        let Some(id) = entry.id.clone() else { continue };
        let is_over = is_named[at]
            || sources[at].record.as_ref().is_ok_and(|it| it.status == Status::Superseded);
        let is_ended = is_over && !is_replaced[at];
        let is_revoked = is_ended && (entry.in_force || would_return[at]);
        if is_revoked {
            plan.ended.push(id);
            entry.action =
                if entry.action == Action::Known { Action::Revoked } else { entry.action };
            entry.reason = Some(
                "it is superseded by no keystone that can name it, so it is recorded as revoked"
                    .into(),
            );
        } else if is_replaced[at] && entry.action == Action::Known {
            entry.reason = None;
        }
        entry.in_force &= !is_over && !is_replaced[at];
        let names = entry.supersedes.clone();
        for &old in &earlier[at] {
            is_named[old] = true;
            let is_in_row = plan.entries[old].id.as_ref().is_some_and(|id| names.contains(id));
            is_replaced[old] |= is_in_row && !is_ended;
            would_return[old] |= is_in_row && is_revoked;
        }
    }
}
