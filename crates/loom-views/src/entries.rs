//! Lists that keep within a number of characters, as text and as JSON.

use loom_format::keystone::Proof;
use loom_format::text::{clip, label, safe_json, tidy, visible};
use loom_format::{Code, Row};
use loom_judge::code::claims::Claim;
use serde::Serialize;

use crate::news::Mark;
use crate::tidings::quote;

/// As text or as JSON, and in bytes, which are never fewer than characters.
pub(crate) const MOST_BYTES: usize = 4000;
/// What the headings and the notes on what was left out may take.
pub(crate) const FRAME_BYTES: usize = 720;
pub(crate) const MOST_ENTRY_CHARS: usize = 240;
/// More than this many entries never fit.
const MOST_ENTRIES: usize = 60;

#[derive(Serialize)]
pub struct Entry {
    state: String,
    /// A path or an id.
    item: String,
    text: String,
    /// What it shows in full.
    #[serde(skip)]
    pub(crate) marks: Vec<Mark>,
}

#[derive(Default, Serialize)]
pub struct Section {
    pub(crate) entries: Vec<Entry>,
    left_out: usize,
}

impl Entry {
    pub(crate) fn new(state: &str, item: &str, parts: &[(&str, Option<&str>)]) -> Self {
        Self::within(MOST_ENTRY_CHARS, state, item, parts)
    }

    fn within(most_chars: usize, state: &str, item: &str, parts: &[(&str, Option<&str>)]) -> Self {
        let part = |(title, text): &(&str, Option<&str>)| {
            let text = Some(tidy((*text)?)).filter(|it| !it.is_empty())?;
            Some(format!("{title}{}", clip(&text, most_chars)))
        };
        Self {
            state: state.to_owned(),
            item: item.to_owned(),
            text: parts.iter().filter_map(part).collect::<Vec<_>>().join(" "),
            marks: Vec::new(),
        }
    }

    pub(crate) fn of_claim(claim: &Claim) -> Self {
        let mut entry = Self::within(
            500,
            &label(claim.state),
            claim.agent.as_str(),
            &[("", Some(&claim.in_words()))],
        );
        entry.text = entry.text.split_once(' ').map_or("", |it| it.1).to_owned();
        entry
    }

    pub fn of_row(state: &str, row: &Row, reason: Option<&str>) -> Self {
        Self::of_row_within(MOST_ENTRY_CHARS, state, row, reason)
    }

    pub(crate) fn of_row_within(
        most_chars: usize,
        state: &str,
        row: &Row,
        reason: Option<&str>,
    ) -> Self {
        let about = format!("{} on {}:", Code::list(&row.terms.codes(), "-"), row.terms.topic);
        let signers = Some(format!("{}.", Code::list(&row.signed_by, ", ")))
            .filter(|_| !row.signed_by.is_empty());
        let is_unsigned = (row.proof == Some(Proof::Unsigned)).then_some("(unsigned seal)");
        let scope = &row.scope;
        let documents = Vec::from_iter(scope.documents.iter().map(|it| it.name.clone()));
        let patterns = Vec::from_iter(scope.forbid.iter().map(|it| format!("`{it}`")));
        let [tools, documents, absent, paths, patterns] =
            [&scope.tools, &documents, &scope.absent, &scope.paths, &patterns]
                .map(|it| it.join(", "));
        let parts = [
            ("", Some(&*about)),
            ("", Some(&row.terms.agreement)),
            (if scope.lock { "Locks: " } else { "Paths: " }, Some(&paths)),
            ("Forbids: ", Some(&patterns)),
            ("Tools: ", Some(&tools)),
            ("Documents: ", Some(&documents)),
            ("Conditions: ", row.conditions.as_deref()),
            ("Reason: ", reason),
            ("Sealed without: ", Some(&absent)),
            ("Signed: ", signers.as_deref()),
            ("", is_unsigned),
        ];
        Self::within(most_chars, state, &row.id, &parts)
    }

    fn line(&self) -> String {
        visible(format!("- {} {} {}", self.state, self.item, self.text).trim_end()).into_owned()
            + "\n"
    }

    fn quoted(&self) -> String {
        let is_plain = self.item.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        format!(
            "- {} {} {}\n",
            self.state,
            if is_plain { self.item.clone() } else { quote(&self.item) },
            quote(&self.text)
        )
    }

    pub(crate) fn cost(&self) -> usize {
        self.line().len().max(safe_json(&serde_json::json!(self).to_string()).len() + 1)
    }
}

impl Section {
    pub(crate) fn whole<T>(
        all: impl IntoIterator<Item = T>,
        entry: impl FnMut(T) -> Entry,
    ) -> Self {
        Self { entries: all.into_iter().map(entry).collect(), left_out: 0 }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.left_out == 0
    }

    pub(crate) fn of<T>(all: impl IntoIterator<Item = T>, entry: impl FnMut(T) -> Entry) -> Self {
        let mut all = all.into_iter().fuse();
        Self {
            entries: all.by_ref().take(MOST_ENTRIES).map(entry).collect(),
            left_out: all.count(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.left_out == 0
    }

    /// Keeps the first entries that fit in its share. The very first may take all the room.
    pub(crate) fn trim(&mut self, share: usize, room: &mut usize) {
        let (mut used, mut kept) = (0, 0);
        for cost in self.entries.iter().map(Entry::cost) {
            if used + cost > if kept == 0 { *room } else { share } {
                break;
            }
            (used, kept) = (used + cost, kept + 1);
        }
        self.left_out += self.entries.drain(kept..).count();
        *room -= used;
    }

    pub(crate) fn text(&self, heading: &str, command: &str, quotes: bool) -> String {
        let mut text = format!("{heading}:{}\n", if self.is_empty() { " nothing" } else { "" });
        text.extend(self.entries.iter().map(if quotes { Entry::quoted } else { Entry::line }));
        if self.left_out > 0 {
            text += &format!("- {} more left out; see `{command}`\n", self.left_out);
        }
        text
    }
}
