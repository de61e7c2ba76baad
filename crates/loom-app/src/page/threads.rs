//! The threads, and the files of one.

use loom_format::{Code, Part, Result, Role};
use loom_judge::{Judgement, story};
use loom_views::open;
use loom_views::overview::{self, Only, Overview};
use loom_views::thread::{self, Node};
use serde::Serialize;

use super::{Listed, Window, WithText, beside, documents};
use crate::{Root, lookup};

pub fn list(
    root: &Root,
    judgement: &Judgement<'_>,
    text: &str,
    only: Option<Only>,
    window: Window,
) -> Listed<Overview> {
    let body = |path: &str| documents::body(root, path).map(|it| it.markdown).unwrap_or_default();
    let mut threads = overview::threads(judgement, text, body);
    if let Some(marked) = only.map(|it| overview::marked(judgement, it, root.now())) {
        threads.retain(|files| files.iter().any(|id| marked.contains(id)));
    }
    window.of(threads, |files| overview::of(judgement, &files))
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
    /// Why it is invalid, or waits.
    fault: Option<String>,
    /// Who owes an answer to it.
    awaiting: Vec<Code>,
}

/// A thread's agents with the Captain last, and its files. Whoever owes an answer is among them, though silent.
pub fn one(
    root: &Root,
    judgement: &Judgement<'_>,
    item: &str,
    window: Window,
) -> Result<(Vec<Code>, Listed<WithText<Turn>>)> {
    let nodes = thread::nodes(judgement, lookup::node(root, judgement, item)?);
    let tips = open::tips(judgement, nodes.iter().filter_map(|it| it.file)).into_iter();
    let owed = foldhash::HashMap::from_iter(tips.map(|it| (it.path, it.awaiting)));
    let mut lanes: Vec<Code> =
        nodes.iter().flat_map(|node| &node.from).chain(owed.values().flatten()).copied().collect();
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
        let faulty =
            node.file.filter(|_| matches!(node.state.as_deref(), Some("invalid" | "waiting")));
        let (fault, awaiting) = (
            faulty.and_then(|id| overview::fault(judgement, id)),
            owed.get(&node.path).cloned().unwrap_or_default(),
        );
        WithText { item: Turn { node, role, topic, to, beside, fault, awaiting }, texts }
    };
    Ok((lanes, window.of(nodes, turn)))
}
