//! What the Captain's page shows, a part of each list at a time.

pub mod documents;

use documents::Text;
use loom_format::artifact::time;
use loom_format::text::label;
use loom_format::{Code, Ledger, Part, Result, Role, RowId, reach};
use loom_judge::{FileId, Judgement, Reason, story};
use loom_views::inbox::{self, Item};
use loom_views::notes;
use loom_views::overview::{self, Overview};
use loom_views::thread::{self, Node};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::captain::Seen;
use crate::query::Filter;
use crate::{Root, Scope, lookup, replay, signals};

/// A line of keystones can be any length; the nearest are shown.
const MOST_HISTORY: usize = 100;
/// Of the notes and answers about one decision, the latest are shown.
const MOST_REMARKS: usize = 20;

#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
pub struct Listed<T> {
    pub total: usize,
    pub items: Vec<T>,
}

impl Window {
    fn of<T, U>(self, all: Vec<T>, show: impl FnMut(T) -> U) -> Listed<U> {
        let total = all.len();
        let items = all.into_iter().skip(self.offset).take(self.limit).map(show).collect();
        Listed { total, items }
    }
}

pub struct WithText<T> {
    pub item: T,
    pub texts: Vec<Text>,
}

#[derive(Serialize)]
pub struct Pending {
    #[serde(flatten)]
    item: Item,
    topic: String,
    /// The parts of `reason`. They are kept apart, so that no agent's words can pass for one.
    reasons: Vec<String>,
    /// What of `text` is not among the texts.
    beside: Option<String>,
    #[serde(flatten)]
    seen: Option<Seen>,
}

/// A file's words are those of its frontmatter, and then its body. This gives the first part.
fn beside(words: Option<&str>, body: Option<&Text>) -> Option<String> {
    let (words, body) = (words?, body.map_or("", |it| it.markdown.trim()));
    // A long body has been cut.
    let before_start = || Some(words.split_once(body.get(..body.floor_char_boundary(1000))?)?.0);
    let own = words.strip_suffix(body).or_else(before_start).unwrap_or(words);
    Some(own.trim_end().to_owned()).filter(|own| !own.is_empty())
}

/// Also gives the place in the whole list of the item with this id or path.
pub fn inbox(
    root: &Root,
    judgement: &Judgement<'_>,
    wanted: &str,
    window: Window,
) -> (Option<usize>, Listed<WithText<Pending>>) {
    let items = inbox::items(judgement, root.now());
    let place = items.iter().position(|it| it.id.as_deref().unwrap_or(&it.path) == wanted);
    (place, window.of(items, |item| pending(root, judgement, item)))
}

fn pending(root: &Root, judgement: &Judgement<'_>, mut item: Item) -> WithText<Pending> {
    let row = item.row.take();
    let row = row.as_ref();
    item.diff = row.and_then(|row| crate::documents::account(root, &judgement.ledger, row));
    let id = judgement.files.at(item.source_ref.as_ref().unwrap_or(&item.path));
    let file = id.map(|id| &judgement[id]);
    let is_task = file.is_some_and(|it| it.task.is_some());
    let reasons = match row
        .filter(|row| judgement.ledger.get(&row.id).is_none() && item.kind == inbox::Kind::Decision)
    {
        Some(draft) => story::reasons(judgement, draft).iter().map(Reason::to_string).collect(),
        None => vec![item.reason.clone()],
    };
    let own_topic = || file.map(|it| it.topic()).unwrap_or_default();
    let topic = row.filter(|_| !is_task).map_or_else(own_topic, |row| row.terms.topic.clone());
    let texts: Vec<Text> = match row {
        Some(row) => {
            let grounds = story::grounds(judgement, row);
            let remarks = notes::about(judgement, &grounds);
            let latest = &remarks[remarks.len().saturating_sub(MOST_REMARKS)..];
            // A task is shown as it was typed, since its seal is for every character.
            let rendered = if is_task { &[] } else { &grounds[..] };
            let shown = rendered.iter().chain(latest);
            shown.filter_map(|&id| attributed(root, judgement, id)).collect()
        }
        None => Vec::from_iter(documents::body(root, &item.path)),
    };
    let beside = beside(item.text.as_deref(), texts.first().filter(|_| row.is_none()));
    let seen = row
        .map(|row| Seen::of(root, judgement, row))
        .or_else(|| Seen::of_amendment(root, item.id.as_ref()?));
    WithText { item: Pending { seen, topic, reasons, beside, item }, texts }
}

/// A file's body, under the names of its authors.
fn attributed(root: &Root, judgement: &Judgement<'_>, id: FileId) -> Option<Text> {
    let (file, text) = (&judgement[id], documents::body(root, &judgement[id].path)?);
    let verbatim = beside(file.header.words.as_deref(), Some(&text)).unwrap_or_default();
    let byline = format!("{}, {}", Code::join(file.codes(), " and "), label(story::part(file)));
    Some(Text { byline: Some(byline), verbatim, ..text })
}

pub fn threads(judgement: &Judgement<'_>, text: &str, window: Window) -> Listed<Overview> {
    window.of(overview::threads(judgement, text), |files| overview::of(judgement, &files))
}

#[derive(Serialize)]
pub struct Turn {
    #[serde(flatten)]
    node: Node,
    role: Part,
    topic: Option<String>,
    /// Whom a task is for.
    to: Option<Code>,
    /// What of `words` is not in the body.
    beside: Option<String>,
}

/// A thread's agents with the Captain last, and its files.
pub fn thread(
    root: &Root,
    judgement: &Judgement<'_>,
    item: &str,
    window: Window,
) -> Result<(Vec<Code>, Listed<WithText<Turn>>)> {
    let nodes = thread::nodes(judgement, lookup::node(root, judgement, item)?);
    let mut lanes: Vec<Code> = nodes.iter().flat_map(|node| &node.from).copied().collect();
    lanes.sort_by_key(|&code| (code == Code::CAPTAIN, code == Code::AXM, code));
    lanes.dedup();
    let turn = |node: Node| {
        let task = node.file.and_then(|id| judgement[id].task.as_ref());
        let part = node.file.map_or(Part::Joint, |id| story::part(&judgement[id]));
        let (role, to) = task.map_or((part, None), |task| (Part::Task, task.to));
        let has_body = node.file.is_some_and(|id| judgement[id].role != Role::Notice);
        let texts = Vec::from_iter(has_body.then(|| documents::body(root, &node.path)).flatten());
        let row = node.id.as_ref().and_then(|id| judgement.row_or_draft(id));
        let topic = node.file.map(|id| judgement[id].topic());
        let topic = topic.or_else(|| row.map(|row| row.terms.topic.clone()));
        let beside = beside(node.words.as_deref(), texts.first());
        WithText { item: Turn { node, role, topic, to, beside }, texts }
    };
    Ok((lanes, window.of(nodes, turn)))
}

/// Newest first.
pub fn keystones(
    judgement: &Judgement<'_>,
    text: &str,
    in_force: bool,
    window: Window,
) -> Result<Listed<Map<String, Value>>> {
    let text = Some(text.to_owned()).filter(|text| !text.trim().is_empty());
    let filter = Filter { text, in_force, ..Filter::default() };
    let mut places = filter.run(&judgement.ledger, judgement.config)?;
    places.retain(|&place| judgement.ledger.is_written(place));
    places.reverse();
    Ok(window.of(places, |place| row_keys(&judgement.ledger, place)))
}

fn row_keys(ledger: &Ledger, place: RowId) -> Map<String, Value> {
    let mut keys = ledger.keys(place);
    keys.insert("standing".into(), ledger.standing(place).as_str().into());
    keys
}

pub fn keystone(root: &Root, judgement: &Judgement<'_>, item: &str) -> Result<Value> {
    let (replay, ledger) = (replay::replay(root, judgement, item)?, &judgement.ledger);
    let place = ledger.get(&replay.id);
    let replaced = replay.replaces.iter().filter_map(|(id, _)| ledger.get(id));
    let mut line = reach(place.into_iter().chain(replaced), |at| ledger.predecessors(at));
    line.truncate(MOST_HISTORY);
    line.extend(reach(place, |at| ledger.successors(at)).into_iter().take(MOST_HISTORY));
    ledger.sort_by_age(&mut line, root.config.zone);
    line.dedup();
    let history: Vec<_> = line.into_iter().map(|at| row_keys(ledger, at)).collect();
    let row = place.map(|at| row_keys(ledger, at));
    Ok(json!({"row": row, "history": history, "replay": replay.artifact()}))
}

/// Newest first.
pub fn signals(root: &Root, judgement: &Judgement<'_>, window: Window) -> Listed<Value> {
    let firsts = signals::all(judgement.files, &Scope::default()).into_iter();
    let mut files: Vec<_> =
        firsts.filter_map(|it| judgement.files.at(&it.paths[0])).map(|id| &judgement[id]).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.time(root.config.zone)));
    window.of(files, |file| {
        let (stored, folder) =
            (signals::stored(root, &file.path), signals::report_folder(&file.path));
        let paths = stored.iter().flat_map(|it| &it.files).map(|name| format!("{folder}/{name}"));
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
