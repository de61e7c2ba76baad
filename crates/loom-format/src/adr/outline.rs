//! A record as lines of plain text, each under its key or heading. Frontmatter, `Status: …`, a row of a
//! table and a section all come to the same.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::Value;

use super::pattern;
use crate::artifact::scope::texts;
use crate::text::{TextError, document, fence, keyword, tidy};

const DECISION_KEYS: [&str; 9] = [
    "decision_outcome",
    "decision",
    "decisions",
    "the_decision",
    "decision_made",
    "outcome",
    "resolution",
    "proposal",
    "solution",
];
/// These are headings however they are marked up.
const SECTIONS: [&str; 6] = ["status", "date", "context", "decision", "consequences", "links"];
/// The sections that are about the record, and not about its subject.
const ABOUT_KEYS: [&str; 11] = [
    "",
    "status",
    "state",
    "date",
    "meta",
    "metadata",
    "links",
    "related",
    "references",
    "deciders",
    "more_information",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub(super) text: String,
    pub(super) links: Vec<String>,
    /// It goes on with the paragraph of the line before.
    pub(super) continues: bool,
    /// 0 unless it is a heading.
    level: usize,
}

#[derive(Default)]
pub(super) struct Outline {
    lines: Vec<Line>,
    /// What the record says about itself, with each line's key.
    facts: Vec<(String, Line)>,
}

fn key_of(text: &str) -> String {
    let words = text.trim_start_matches(|c: char| !c.is_alphabetic());
    keyword(words.trim_end_matches(|c: char| !c.is_alphanumeric()))
}

/// Leaves out code, images, comments, struck words and unticked boxes.
fn lines(markdown: &str) -> Vec<Line> {
    static COMMENT_OR_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<[^>]*>"));
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut lines, mut line, mut hidden) = (Vec::new(), Line::default(), 0);
    let (mut heads, mut cells, mut html, mut is_unticked) =
        (Vec::<Line>::new(), Vec::new(), String::new(), false);
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::Strikethrough) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Strikethrough) => hidden -= 1,
            _ if hidden > 0 => {}
            Event::Text(text) | Event::Code(text) if !is_unticked => line.text += &text,
            Event::Html(text) => html += &text,
            Event::End(TagEnd::HtmlBlock) => {
                let text = COMMENT_OR_TAG.replace_all(&std::mem::take(&mut html), "").into_owned();
                lines.extend(text.lines().map(|it| Line { text: it.into(), ..Line::default() }));
            }
            Event::TaskListMarker(is_ticked) => is_unticked = !is_ticked,
            Event::Start(Tag::Link { dest_url, .. }) => line.links.push(dest_url.to_string()),
            Event::End(TagEnd::TableCell) => cells.push(std::mem::take(&mut line)),
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                let row = std::mem::take(&mut cells);
                let pair = |key: &Line, value: &Line| Line {
                    text: format!("{}: {}", key.text.trim_end_matches(':'), value.text),
                    ..value.clone()
                };
                let are_keys = |row: &[Line]| {
                    row.iter().filter(|it| is_key(&key_of(&it.text))).count()
                        > usize::from(row.len() == 2)
                };
                match &row[..] {
                    _ if end == TagEnd::TableHead && are_keys(&row) => {}
                    _ if end == TagEnd::TableRow && are_keys(&heads) => {
                        lines.extend(heads.iter().zip(&row).map(|it| pair(it.0, it.1)))
                    }
                    [key, value] => lines.push(pair(key, value)),
                    _ => lines.extend(row.iter().cloned()),
                }
                heads = if end == TagEnd::TableHead { row } else { heads };
            }
            Event::SoftBreak | Event::HardBreak => {
                lines.push(std::mem::replace(
                    &mut line,
                    Line { continues: true, ..Line::default() },
                ));
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => {
                lines.push(std::mem::take(&mut line))
            }
            Event::End(TagEnd::Heading(level)) => {
                lines.push(Line { level: level as usize, ..std::mem::take(&mut line) });
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) => {
                lines.push(std::mem::take(&mut line));
                is_unticked = false;
            }
            _ => {}
        }
    }
    for line in &mut lines {
        // `##Status`, which renderers of old took for a heading.
        let marks = line.text.bytes().take_while(|&it| it == b'#').count();
        if line.level == 0 && line.text[marks..].starts_with(char::is_alphabetic) {
            (line.level, line.text) = (marks, line.text[marks..].to_owned());
        }
        line.text = tidy(&line.text);
        if line.level == 0
            && line.text.starts_with(char::is_uppercase)
            && SECTIONS.contains(&&*keyword(line.text.trim_end_matches(':')))
        {
            line.level = 2;
        }
    }
    lines.retain(|it| !it.text.is_empty());
    lines
}

fn is_key(key: &str) -> bool {
    matches!(
        key,
        "title"
            | "status"
            | "state"
            | "date"
            | "decision_date"
            | "date_decided"
            | "decided"
            | "created"
            | "last_updated"
            | "updated"
            | "supersedes"
            | "supercedes"
            | "replaces"
            | "superseded_by"
            | "superceded_by"
            | "replaced_by"
            | "deciders"
            | "author"
            | "authors"
    )
}

impl Outline {
    pub(super) fn read(text: &str) -> Result<Self, TextError> {
        let (mut outline, fenced) = (Self::default(), fence::split(text)?);
        if let Some(fenced) = &fenced {
            let shifted = |it: TextError| TextError {
                line: it.line.map(|line| line + fenced.first_line - 1),
                ..it
            };
            let keys = match document::yaml_as_text(fenced.yaml).map_err(shifted)? {
                Value::Object(keys) => keys,
                _ => Default::default(),
            };
            for (key, value) in keys {
                let said = texts(value).into_iter().flat_map(|it| {
                    // A value such as `1. Title` or `- 5` is no list.
                    lines(&format!("x {it}"))
                        .into_iter()
                        .take(1)
                        .map(|it| Line { text: it.text[1..].trim().into(), ..it })
                });
                outline
                    .facts
                    .extend(said.filter(|it| !it.text.is_empty()).map(|it| (keyword(&key), it)));
            }
        }
        outline.lines = lines(fenced.map_or(text, |it| it.body));
        let (mut section, mut has_title) = (String::new(), false);
        for line in &outline.lines {
            let keyed =
                line.text.split_once([':', '：']).map(|(key, value)| (key_of(key), value.trim()));
            let is_title =
                line.level > 0 && !std::mem::replace(&mut has_title, true) && !is_section(line);
            match keyed.filter(|it| is_key(&it.0) && !it.1.is_empty()) {
                _ if is_title => {}
                Some((key, value)) if line.level > 0 || ABOUT_KEYS.contains(&&*section) => {
                    outline.facts.push((key, Line { text: value.into(), ..line.clone() }));
                    section = if line.level > 0 { String::new() } else { section };
                }
                _ if line.level > 0 => section = key_of(&line.text),
                _ if ABOUT_KEYS.contains(&&*section) || is_key(&section) => {
                    outline.facts.push((section.clone(), line.clone()));
                }
                _ => {}
            }
        }
        Ok(outline)
    }

    /// The first heading, unless that starts a section.
    pub(super) fn heading(&self) -> Option<&Line> {
        self.lines.iter().find(|it| it.level > 0).filter(|it| !is_section(it))
    }

    pub(super) fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Line> {
        self.facts.iter().filter(move |it| it.0 == key).map(|it| &it.1)
    }

    pub(super) fn facts(&self) -> &[(String, Line)] {
        &self.facts
    }

    /// The lines of the section that gives the decision, up to its consequences.
    pub(super) fn decision(&self) -> Vec<&Line> {
        let find =
            |key: &&str| self.lines.iter().position(|it| it.level > 0 && key_of(&it.text) == *key);
        let Some(at) = DECISION_KEYS.iter().find_map(find) else {
            let start = self.lines.iter().position(|it| it.text.starts_with("Decision: "));
            let paragraph = self.lines[start.unwrap_or(self.lines.len())..].iter().enumerate();
            return paragraph.take_while(|it| it.0 == 0 || it.1.continues).map(|it| it.1).collect();
        };
        let is_within = |it: &&Line| {
            let is_aftermath = || {
                ["consequences", "confirmation"].iter().any(|end| key_of(&it.text).ends_with(end))
            };
            it.level == 0 || (it.level > self.lines[at].level && !is_aftermath())
        };
        self.lines[at + 1..].iter().take_while(is_within).collect()
    }
}

fn is_section(line: &Line) -> bool {
    let key = key_of(&line.text);
    SECTIONS.contains(&&*key) || key.starts_with("status:") || key.starts_with("context_and_")
}
