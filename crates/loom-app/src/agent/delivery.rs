//! Handing news to an agent: with its text, within a bounded size, and marked as read once it is out.

use loom_format::text::{count, decode_lossy, fence, safe_json, whole_characters};
use loom_format::{Code, Result, Role, path};
use loom_judge::{FileId, Judgement, proposal, round, story};
use loom_views::fit::{self, MOST_CHARS};
use loom_views::news::News;

use crate::store::marks;
use crate::{MOST_QUOTED_BYTES, Root, documents, refuse};

/// What one text may take, so that it fits with all that is said about it.
const PAGE: usize = 6500;
const MOST_NEWS: usize = 20;

/// How much to give.
#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    /// This page of a long text, from 1.
    Page(usize),
    All,
}

pub struct Delivery {
    pub news: Vec<News>,
    /// How many more there were than fit.
    pub left_out: usize,
    /// If there is no news, who has yet to answer.
    pub missing: Vec<Code>,
    root: Root,
    reader: Option<Code>,
}

impl Delivery {
    pub(super) fn none(root: &Root, missing: Vec<Code>) -> Self {
        Self { news: Vec::new(), left_out: 0, missing, root: root.clone(), reader: None }
    }

    pub(super) fn of(
        root: &Root,
        judgement: &Judgement<'_>,
        reader: Option<Code>,
        all: Vec<News>,
        amount: Amount,
    ) -> Result<Self> {
        let (total, mut given, mut room) = (all.len(), Vec::new(), MOST_CHARS - 400);
        for news in all.into_iter().take(if amount == Amount::All { total } else { MOST_NEWS }) {
            let text = news.text.clone().unwrap_or_else(|| text_of(root, judgement, &news.path));
            let text = Some(part(&text, &news, amount)?);
            let cost = text.as_deref().map_or(0, fit::weight)
                + safe_json(&serde_json::json!(News { text: None, ..news.clone() }).to_string())
                    .chars()
                    .count()
                + root.folder.as_os_str().len()
                + 10;
            if cost > room && !given.is_empty() && amount != Amount::All {
                break;
            }
            room = room.saturating_sub(cost);
            given.push(News { text, ..news });
        }
        let left_out = total - given.len();
        if let Some(last) = given.last_mut().filter(|_| left_out > 0) {
            let more = format!(
                "{} more after this: `loom read` gives the next that are unread, and `loom open` lists what is owed.",
                left_out
            );
            last.remark =
                Some(last.remark.take().map_or(more.clone(), |it| format!("{it}. {more}")));
        }
        Ok(Self { news: given, left_out, missing: Vec::new(), root: root.clone(), reader })
    }

    /// Call this once the news has reached the agent.
    pub fn confirm(&self) {
        if let Some(reader) = self.reader {
            let known = marks::of(&self.root, reader);
            let shown = self.news.iter().flat_map(|it| &it.marks).filter(|it| !known.contains(it));
            marks::add(&self.root, reader, &Vec::from_iter(shown.copied()));
        }
    }
}

fn part(text: &str, news: &News, amount: Amount) -> Result<String> {
    let Amount::Page(number) = amount else { return Ok(text.to_owned()) };
    let pages = fit::pages(text, PAGE);
    let Some(page) = number.checked_sub(1).and_then(|at| pages.get(at)) else {
        return refuse(
            format!("it has {}", count(pages.len(), "page")),
            "give --page a number from 1 to that",
        );
    };
    let (name, all) = (news.id.as_deref().unwrap_or(path::name(&news.path)), pages.len());
    Ok(match number < all {
        true => format!(
            "{}\n… page {number} of {all}; `loom read {name} --page {}` goes on",
            page.trim_end(),
            number + 1
        ),
        false => (*page).to_owned(),
    })
}

/// A file's text without its signature, and then what comes with it.
pub(super) fn text_of(root: &Root, judgement: &Judgement<'_>, path: &str) -> String {
    let bytes = root.read(path, MOST_QUOTED_BYTES).unwrap_or_default();
    let whole = decode_lossy(if (bytes.len() as u64) < MOST_QUOTED_BYTES {
        &bytes
    } else {
        whole_characters(&bytes)
    });
    let id = judgement
        .files
        .at(path)
        .filter(|&id| !matches!(judgement[id].role, Role::Attachment | Role::Signal));
    let mut text = match (fence::split(&whole), id) {
        _ if whole.contains('\0') => {
            format!("This file is not text. It has {}.", count(bytes.len(), "byte"))
        }
        (Ok(Some(fenced)), Some(_)) => {
            let is_shown = |line: &&str| {
                !["signature:", "signed_for:", "draft:"].iter().any(|it| line.starts_with(it))
            };
            let keys: String =
                fenced.yaml.lines().filter(is_shown).flat_map(|it| [it, "\n"]).collect();
            format!("---\n{keys}---\n{}", fenced.body)
        }
        _ => whole.to_string(),
    };
    for line in id.into_iter().flat_map(|id| enclosures(root, judgement, id)) {
        text = format!("{}\n{line}\n", text.trim_end());
    }
    text
}

fn enclosures(root: &Root, judgement: &Judgement<'_>, id: FileId) -> Vec<String> {
    let attached = story::attachments(judgement, &[id]).into_iter().map(|it| &judgement[it].name);
    let mut lines = Vec::from_iter(attached.map(|name| format!("Attached: `loom read {name}`")));
    let has_terms = proposal::is_one(judgement, id);
    let draft = has_terms.then(|| proposal::draft(judgement, id, &round::of(judgement, id)));
    let recorded = judgement
        .ledger
        .consented_by(&judgement[id].name)
        .filter(|_| has_terms)
        .chain(judgement.rows_of(id))
        .next();
    let row = recorded.map(|at| &judgement.ledger[at]).or(draft.as_ref()).or(judgement.draft(id));
    lines.extend(row.and_then(|row| documents::account(root, &judgement.ledger, row)));
    lines
}
