//! What the Captain's page shows, a part of each list at a time.

pub(crate) mod documents;

use serde::Serialize;
use serde_json::{Map, Value, json};

use documents::Text;

use super::captain::Seen;
use super::query::Filter;
use super::{Scope, lookup, replay, signals};
use crate::artifact::{Code, Role, time};
use crate::error::Result;
use crate::keystone::{Ledger, RowId};
use crate::reach::reach;
use crate::store::Root;
use crate::weave::inbox::Item;
use crate::weave::overview::Overview;
use crate::weave::thread::Node;
use crate::weave::{State, Weave};

/// A line of keystones can be any length; the nearest are shown.
const MOST_HISTORY: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub(crate) offset: usize,
    pub(crate) limit: usize,
}

#[derive(Serialize)]
pub(crate) struct Listed<T> {
    pub(crate) total: usize,
    pub(crate) items: Vec<T>,
}

impl Window {
    fn of<T, U>(self, all: Vec<T>, show: impl FnMut(T) -> U) -> Listed<U> {
        Listed {
            total: all.len(),
            items: all.into_iter().skip(self.offset).take(self.limit).map(show).collect(),
        }
    }
}

pub(crate) struct WithText<T> {
    pub(crate) item: T,
    pub(crate) texts: Vec<Text>,
}

#[derive(Serialize)]
pub(crate) struct Pending {
    #[serde(flatten)]
    item: Item,
    topic: String,
    /// The parts of `reason`. They are kept apart, so that no agent's words can pass for one.
    reasons: Vec<String>,
    #[serde(flatten)]
    seen: Option<Seen>,
}

pub(crate) fn inbox(root: &Root, weave: &Weave<'_>, window: Window) -> Listed<WithText<Pending>> {
    window.of(weave.inbox(), |item| {
        let row = item.id.as_ref().and_then(|id| weave.row_or_draft(id));
        let file = weave.files.at(item.source_ref.as_ref().unwrap_or(&item.path));
        let reasons = match file.and_then(|id| weave.state(id)) {
            Some(State::Pending(reasons)) => reasons.clone(),
            _ => vec![item.reason.clone()],
        };
        let (topic, paths) = match (row, file.map(|id| &weave.files[id])) {
            // A task is shown as it was typed, since its seal is for every character.
            (_, Some(file)) if file.task.is_some() => (file.topic(), Vec::new()),
            (Some(row), _) => {
                let grounds = weave.exhibits(row).into_iter();
                let grounds =
                    grounds.filter(|it| matches!(&*it.role, "proposal" | "consent" | "joint"));
                (row.terms.topic.clone(), grounds.map(|it| it.path).collect())
            }
            (None, file) => {
                (file.map(|it| it.topic()).unwrap_or_default(), vec![item.path.clone()])
            }
        };
        let texts = paths.iter().filter_map(|path| documents::body(root, path)).collect();
        WithText {
            item: Pending { seen: row.map(|row| Seen::of(weave, row)), topic, reasons, item },
            texts,
        }
    })
}

pub(crate) fn threads(weave: &Weave<'_>, text: &str, window: Window) -> Listed<Overview> {
    window.of(weave.threads(text), |files| weave.overview(&files))
}

#[derive(Serialize)]
pub(crate) struct Turn {
    #[serde(flatten)]
    node: Node,
    role: &'static str,
    topic: Option<String>,
}

/// A thread's agents with the Captain last, and its files.
pub(crate) fn thread(
    root: &Root,
    weave: &Weave<'_>,
    item: &str,
    window: Window,
) -> Result<(Vec<Code>, Listed<WithText<Turn>>)> {
    let nodes = weave.thread(lookup::node(root, weave, item)?);
    let mut lanes: Vec<Code> = nodes.iter().flat_map(|node| &node.from).copied().collect();
    lanes.sort_by_key(|&code| (code == Code::CAPTAIN, code == Code::AXM, code));
    lanes.dedup();
    let turn = |node: Node| {
        let role = node.file.map_or("joint", |id| weave.part_of(id));
        let has_body = node.file.is_some_and(|id| weave.files[id].role != Role::Notice);
        let texts = Vec::from_iter(has_body.then(|| documents::body(root, &node.path)).flatten());
        let row = node.id.as_ref().and_then(|id| weave.row_or_draft(id));
        let topic = node.file.map(|id| weave.files[id].topic());
        let topic = topic.or_else(|| row.map(|row| row.terms.topic.clone()));
        WithText { item: Turn { node, role, topic }, texts }
    };
    Ok((lanes, window.of(nodes, turn)))
}

/// Newest first.
pub(crate) fn keystones(
    weave: &Weave<'_>,
    text: &str,
    in_force: bool,
    window: Window,
) -> Result<Listed<Map<String, Value>>> {
    let text = Some(text.to_owned()).filter(|text| !text.trim().is_empty());
    let filter = Filter { text, in_force, ..Filter::default() };
    let mut places = filter.run(weave.ledger(), weave.config().zone)?;
    places.retain(|&place| weave.is_written(place));
    places.reverse();
    Ok(window.of(places, |place| row_keys(weave.ledger(), place)))
}

fn row_keys(ledger: &Ledger, place: RowId) -> Map<String, Value> {
    let mut keys = ledger.keys(place);
    keys.insert("standing".into(), ledger.standing(place).as_str().into());
    keys
}

pub(crate) fn keystone(root: &Root, weave: &Weave<'_>, item: &str) -> Result<Value> {
    let (replay, ledger) = (replay::of(root, weave, item)?, weave.ledger());
    let place = ledger.get(&replay.id);
    let replaced = replay.replaces.iter().filter_map(|(id, _)| ledger.get(id));
    let mut line = reach(place.into_iter().chain(replaced), |at| ledger.predecessors(at));
    line.truncate(MOST_HISTORY);
    line.extend(reach(place, |at| ledger.successors(at)).into_iter().take(MOST_HISTORY));
    ledger.sort_by_age(&mut line, root.config.zone);
    line.dedup();
    let history: Vec<_> = line.into_iter().map(|at| row_keys(ledger, at)).collect();
    Ok(
        json!({"row": place.map(|at| row_keys(ledger, at)), "history": history, "replay": replay.artifact()}),
    )
}

/// Newest first.
pub(crate) fn signals(root: &Root, weave: &Weave<'_>, window: Window) -> Listed<Value> {
    let firsts = signals::all(weave.files, &Scope::default()).into_iter();
    let mut files: Vec<_> =
        firsts.filter_map(|it| weave.files.at(&it.paths[0])).map(|id| &weave.files[id]).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.time(root.config.zone)));
    window.of(files, |file| {
        let (stored, folder) =
            (signals::stored(root, &file.path), signals::report_folder(&file.path));
        let paths = stored.iter().flat_map(|it| it.files()).map(|name| format!("{folder}/{name}"));
        json!({
            "path": file.path,
            "topic": file.topic(),
            "from": file.codes(),
            "stamped_at": time::format(file.time(root.config.zone)),
            "status": stored.as_ref().map(|it| &it.status),
            "summary": stored.as_ref().map(|it| &it.summary),
            "report": paths.clone().next(),
            "plots": paths.filter(|path| path.ends_with(".svg")).collect::<Vec<_>>(),
        })
    })
}
