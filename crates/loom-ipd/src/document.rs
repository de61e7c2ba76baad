//! A signal's text as a tree, and the way back from a key to its line.

use std::sync::{Arc, LazyLock};

use loom_format::TextError;
pub(crate) use loom_format::text::document::unpacked;
use loom_format::text::{self, document, fence};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::limits::MOST_SAMPLES;
use crate::wording::extension;

/// Room for the envelope and the settings around a stream of the greatest length.
const SPARE_VALUES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
    Frontmatter,
}

impl Syntax {
    /// `None` for a file that can hold only a stream.
    pub(crate) fn of(name: &str, bytes: &[u8]) -> Option<Self> {
        match extension(name).as_str() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "md" | "markdown" => Some(Self::Frontmatter),
            "txt" => {
                let start = text::decode_lossy(&bytes[..bytes.len().min(1024)]);
                let fenced = start.trim_start().lines().next().map(str::trim_end) == Some("---");
                fenced.then_some(Self::Frontmatter)
            }
            _ => None,
        }
    }
}

/// Whether a file of this name is worth opening for an envelope.
pub fn may_hold_envelope(name: &str) -> bool {
    Syntax::of(name, b"---").is_some()
}

/// The text that a tree was parsed from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    text: Arc<str>,
    /// Where the search for a key begins.
    start: usize,
    first_line: usize,
}

/// Parses a document. YAML's numbers stay as they were typed, so that `010` is not taken for 8.
pub(crate) fn parse(syntax: Syntax, text: &str) -> Result<(Value, Source), TextError> {
    if text.trim().is_empty() {
        return Err(TextError::new(None, "the file is empty", "save it again with its content"));
    }
    let (text, first_line) = match syntax {
        Syntax::Frontmatter => fence::split(text)?.map_or(("", 1), |at| (at.yaml, at.first_line)),
        Syntax::Json | Syntax::Yaml => (text, 1),
    };
    // A tree takes many times the memory of its text, so its size is judged before it is built.
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    if count(b',').max(count(b'\n')) > MOST_SAMPLES + SPARE_VALUES {
        let millions = MOST_SAMPLES / 1_000_000;
        let message = format!("the file has more than {millions} million values or lines");
        let help = "split it, or save the stream as CSV or JSON Lines";
        return Err(TextError::new(None, message, help).past_limit());
    }
    let tree = match syntax {
        Syntax::Json => json(text),
        _ if text.trim().is_empty() => Ok(Value::Null),
        _ => document::yaml_as_text(text),
    };
    let in_file = |it: TextError| TextError { line: it.line.map(|at| at + first_line - 1), ..it };
    Ok((tree.map_err(in_file)?, Source { text: text.into(), start: 0, first_line }))
}

/// Parses JSON, and also the bare `NaN` and `Infinity` that Python writes into it.
pub(crate) fn json(text: &str) -> Result<Value, TextError> {
    static STRING_OR_BARE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).expect("a fixed pattern")
    });
    let mend = |found: &Captures<'_>| match &found[0] {
        "NaN" => "null".to_owned(),
        string if string.starts_with('"') => string.to_owned(),
        infinity => format!("\"{infinity}\""),
    };
    if text.contains("NaN") || text.contains("Infinity") {
        return document::json(&STRING_OR_BARE.replace_all(text, mend));
    }
    document::json(text)
}

impl Source {
    /// The same text from the key at `path` on.
    pub(super) fn onward(&self, path: &[String]) -> Self {
        Self { start: self.after(path).unwrap_or(self.start), ..self.clone() }
    }

    /// The same text past the keys of `group`, so that a list's next item finds its own lines.
    pub(super) fn past(&self, group: &Value) -> Self {
        let entries = group.as_object().into_iter().flatten();
        entries.fold(self.clone(), |source, (key, value)| {
            source.onward(std::slice::from_ref(key)).past(value)
        })
    }

    /// The line of the last key of `path`. The parsers keep no positions, so this searches.
    pub(crate) fn line_of(&self, path: &[String]) -> Option<usize> {
        self.after(path).filter(|_| !path.is_empty()).map(|offset| self.line_at(offset))
    }

    /// The line on which `value` first stands after the key at `path`.
    pub(crate) fn line_of_value(&self, path: &[String], value: &str) -> Option<usize> {
        let start = self.after(path)?;
        let found = self.words(start, value).next();
        found.map(|end| self.line_at(end)).or_else(|| self.line_of(path))
    }

    /// Whether nothing follows the key. YAML reads that as null, but nobody wrote a null.
    pub(crate) fn is_blank(&self, path: &[String]) -> bool {
        let key = &path[path.len().saturating_sub(1)..];
        let again = |&start: &usize| Self { start, ..self.clone() }.after(key);
        // The same word may stand before, in a text or as a key that has a value.
        let mut places = std::iter::successors(self.after(path).filter(|_| !key.is_empty()), again);
        let verdict = places.find_map(|offset| {
            let mut lines = self.text[offset..].lines().map(str::trim).enumerate();
            let content = lines.find(|(_, it)| !it.is_empty() && !it.starts_with('#'));
            let Some((at, first)) = content else { return Some(true) };
            let is_null = first.starts_with('~')
                || first.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("null"));
            (is_null || at > 0 || first.starts_with([',', '}'])).then_some(!is_null)
        });
        verdict.unwrap_or(false)
    }

    /// The offset just past the colon of the last key of `path`.
    fn after(&self, path: &[String]) -> Option<usize> {
        path.iter().try_fold(self.start, |start, key| {
            let mut comment_end = 0;
            self.words(start, key).find_map(|end| {
                let end = Some(end).filter(|&end| end >= comment_end)?;
                let rest =
                    self.text[end..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
                let line = self.text[..end].rsplit('\n').next().unwrap_or_default();
                let offset = self.text.len() - rest.len();
                if line.trim_start().starts_with('#') {
                    comment_end = offset + rest.find('\n').unwrap_or(rest.len());
                    return None;
                }
                Some(offset)
            })
        })
    }

    /// The end of each place from `start` on where `word` is not part of a longer one.
    fn words(&self, start: usize, word: &str) -> impl Iterator<Item = usize> {
        let joins = |c: char| c.is_alphanumeric() || c == '_';
        self.text[start..].match_indices(word).filter_map(move |(at, _)| {
            let (at, end) = (start + at, start + at + word.len());
            (!self.text[..at].ends_with(joins) && !self.text[end..].starts_with(joins))
                .then_some(end)
        })
    }

    fn line_at(&self, offset: usize) -> usize {
        self.first_line + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count()
    }
}
