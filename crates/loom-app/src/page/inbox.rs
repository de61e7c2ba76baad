//! The inbox, with all that the Captain reads of each item.

use loom_format::text::label;
use loom_format::{Code, Result};
use loom_judge::{FileId, Judgement, Reason, story};
use loom_views::inbox::{self, Item, Kind};
use loom_views::{notes, overview};
use serde::Serialize;

use super::documents::{self, Text};
use super::{Listed, Window, WithText, beside};
use crate::captain::{self, Seen};
use crate::{Root, refuse};

/// Of the notes and answers about one decision, the latest are shown.
const MOST_REMARKS: usize = 20;

#[derive(Serialize)]
pub struct Pending {
    #[serde(flatten)]
    item: Item,
    topic: String,
    /// The parts of `reason`. They are kept apart, so that no agent's words can pass for one.
    reasons: Vec<String>,
    /// What of `text` is not among the texts.
    beside: Option<String>,
    /// It is a change to the charter.
    charter: bool,
    #[serde(flatten)]
    seen: Option<Seen>,
}

/// Also gives the place in the whole list of the item with this id or path.
pub fn list(
    root: &Root,
    judgement: &Judgement<'_>,
    wanted: &str,
    window: Window,
) -> Result<(Option<usize>, Listed<WithText<Pending>>)> {
    let items = inbox::items(judgement, root.now());
    let place = items.iter().position(|it| it.id.as_deref().unwrap_or(&it.path) == wanted);
    let Listed { total, mut items } = window.of(items, |item| item);
    captain::fill_in(root, judgement, &mut items)?;
    let items = items.into_iter().map(|item| pending(root, judgement, item)).collect();
    Ok((place, Listed { total, items }))
}

fn seen(root: &Root, judgement: &Judgement<'_>, item: &Item) -> Option<Seen> {
    match (&item.row, &item.id) {
        (Some(row), _) => Some(Seen::of(root, judgement, row)),
        (None, Some(id)) => Seen::of_amendment(root, id),
        (None, None) => Some(Seen::of_file(root, judgement, judgement.files.at(&item.path)?)),
    }
}

/// Refuses an item that has left the inbox, or is not as it was shown.
pub fn check_unchanged(
    root: &Root,
    judgement: &Judgement<'_>,
    name: &str,
    shown: &str,
) -> Result<()> {
    let item = inbox::items(judgement, root.now())
        .into_iter()
        .find(|it| it.id.as_deref().unwrap_or(&it.path) == name);
    match item.and_then(|it| seen(root, judgement, &it)?.shown) {
        Some(now) if now == shown => Ok(()),
        _ => refuse(
            format!("{name} is not as it was shown, and is not answered"),
            "read it again, then answer",
        ),
    }
}

fn pending(root: &Root, judgement: &Judgement<'_>, mut item: Item) -> WithText<Pending> {
    let (seen, charter) = (seen(root, judgement, &item), item.id.is_some() && item.row.is_none());
    let row = item.row.take();
    let row = row.as_ref();
    let id = judgement.files.at(item.source_ref.as_ref().unwrap_or(&item.path));
    let file = id.map(|id| &judgement[id]);
    let is_task = file.is_some_and(|it| it.task.is_some());
    let reasons = match row
        .filter(|row| judgement.ledger.get(&row.id).is_none() && item.kind == Kind::Decision)
    {
        Some(draft) => story::reasons(judgement, draft).iter().map(Reason::to_string).collect(),
        None => {
            let fault = id
                .filter(|_| item.kind == Kind::Stuck)
                .and_then(|id| overview::fault(judgement, id));
            vec![fault.unwrap_or_else(|| item.reason.clone())]
        }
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
        None => {
            let remarks = id
                .into_iter()
                .flat_map(|id| notes::about(judgement, &[id]))
                .filter(|&it| Some(it) != id);
            documents::body(root, &item.path)
                .into_iter()
                .chain(remarks.filter_map(|id| attributed(root, judgement, id)))
                .collect()
        }
    };
    let beside = beside(item.text.as_deref(), texts.first().filter(|_| row.is_none()));
    WithText { item: Pending { charter, seen, topic, reasons, beside, item }, texts }
}

/// A file's body, under the names of its authors.
fn attributed(root: &Root, judgement: &Judgement<'_>, id: FileId) -> Option<Text> {
    let (file, text) = (&judgement[id], documents::body(root, &judgement[id].path)?);
    let verbatim = beside(file.header.words.as_deref(), Some(&text)).unwrap_or_default();
    let byline = format!("{}, {}", Code::join(file.codes(), " and "), label(story::part(file)));
    Some(Text {
        byline: Some(byline),
        is_captains: file.author() == Some(Code::CAPTAIN),
        verbatim,
        ..text
    })
}
