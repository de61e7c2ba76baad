//! Architecture decision records, as Nygard, MADR and log4brains lay them out.

mod dates;
mod outline;
mod status;

use std::sync::LazyLock;

use chrono::NaiveDate;
use outline::{Line, Outline};
use regex::Regex;
pub use status::{Mention, Status};

use crate::artifact::MOST_AGREEMENT_CHARS;
use crate::artifact::path;
use crate::artifact::stamp::split_extension;
use crate::text::{TextError, clip, decode, tidy};

#[derive(Debug, PartialEq)]
pub struct Record {
    pub title: String,
    /// The title and the start of the decision, short enough for a keystone.
    pub sentence: String,
    pub status: Status,
    /// `Err` says why the date that it gives cannot be read.
    pub date: Result<Option<NaiveDate>, String>,
    pub supersedes: Vec<Mention>,
    pub superseded_by: Vec<Mention>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// What a record is called, without its extension. One in a folder of its own goes by that.
pub fn stem(name: &str) -> &str {
    let own = split_extension(path::name(name)).0;
    let is_index = ["readme", "index"].iter().any(|it| own.eq_ignore_ascii_case(it));
    if is_index && name.contains('/') { path::name(path::folder(name)) } else { own }
}

/// The number or date with which a name or a title starts, and the words after it.
pub fn numbered(text: &str) -> (Option<u64>, &str) {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^\[?(?:(?:adr|madr|dr)[-_ #]*)?(\d{4}-\d\d-\d\d|\d+)\]?(?:[-_.:)\s–—]+|$)")
    });
    match START.captures(text) {
        Some(found) => (found[1].replace('-', "").parse().ok(), &text[found[0].len()..]),
        None => (None, text),
    }
}

fn title(outline: &Outline, name: &str) -> String {
    let stated = outline.heading().or_else(|| outline.values("title").next()).map(|it| &*it.text);
    let own_number = numbered(stem(name)).0;
    let words = stated.map(|text| match numbered(text) {
        // "12 factor apps" starts with no number of a record.
        (number, _)
            if number != own_number
                && text.split(' ').next().is_some_and(|it| it.parse::<u64>().is_ok()) =>
        {
            text
        }
        (_, words) => words,
    });
    let of_name = || numbered(stem(name)).1.replace(['-', '_'], " ");
    tidy(&words.filter(|it| !it.is_empty()).map_or_else(of_name, str::to_owned))
}

fn sentence(title: &str, decision: &[&Line]) -> String {
    let mut said = String::new();
    for line in decision {
        let is_closed = said.is_empty() || said.ends_with(['.', ':', ';', ',', '!', '?', '。']);
        said += if line.continues || is_closed { " " } else { "; " };
        said += &line.text;
    }
    let whole = tidy(&match (title.trim_end_matches(['.', ':']), &*said) {
        (_, "") => title.to_owned(),
        (title, said) => format!("{title}:{said}"),
    });
    if whole.chars().count() <= MOST_AGREEMENT_CHARS {
        return whole;
    }
    let start = clip(&whole, MOST_AGREEMENT_CHARS - 2);
    let start = start.strip_suffix('…').unwrap_or(&start);
    let end =
        start.rfind(". ").map(|at| at + 1).filter(|&at| at > start.len() / 2).or(start.rfind(' '));
    format!("{} …", &start[..end.unwrap_or(start.len())])
}

impl Record {
    /// `name` is its path from the folder of the log.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, TextError> {
        // Markdown takes no other space after a `#` or a `-`.
        let text = decode(bytes)?.replace('\u{a0}', " ");
        if let Some(at) =
            text.lines().position(|it| it.contains(|c: char| c.is_control() && !c.is_whitespace()))
        {
            return Err(TextError::new(Some(at + 1), "it has a control character", "remove that"));
        }
        let outline = Outline::read(&text)?;
        let title = title(&outline, name);
        let (supersedes, superseded_by) = status::relations(&outline);
        let status = match numbered(stem(name)).1.to_lowercase().trim_start_matches(['_', '.']) {
            "template" | "adr-template" | "adr_template" => {
                Status::Other("it is a template".into())
            }
            _ => status::read(&outline),
        };
        Ok(Self {
            sentence: sentence(&title, &outline.decision()),
            date: dates::read(&outline, stem(name)),
            title,
            status,
            supersedes,
            superseded_by,
        })
    }
}

#[cfg(test)]
mod tests;
