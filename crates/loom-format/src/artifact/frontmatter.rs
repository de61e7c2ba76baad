//! From the text of a file to its top-level keys, each with its line.
//!
//! YAML is read line by line first, to mend what people commonly leave unquoted and to refuse what
//! the parser would change without a word.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::Value;

use super::keys::Key;
use super::reference::is_links;
use crate::rule::{Rule, Violation};
use crate::text::{TextError, document, keyword, quoted};

pub(super) struct Entry {
    /// In lower case, with `_` between words.
    pub(super) key: String,
    pub(super) known: Key,
    pub(super) value: Value,
    pub(super) line: usize,
}

impl Entry {
    pub(super) fn new(key: &str, value: Value, line: usize) -> Self {
        let key = normal(key).into_owned();
        Self { known: Key::named(&key), key, value, line }
    }
}

/// A key in lower case, with `_` between words. Nearly all are written so, and need no copy.
fn normal(key: &str) -> Cow<'_, str> {
    let is_normal = key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if is_normal { key.into() } else { keyword(key).into() }
}

#[derive(Default)]
pub(super) struct Frontmatter {
    pub(super) entries: Vec<Entry>,
    pub(super) violations: Vec<Violation>,
    /// It could not be read as a whole, and `entries` holds what could be saved of it.
    pub(super) is_broken: bool,
}

impl Frontmatter {
    pub(super) fn broken(error: TextError) -> Self {
        let violations = vec![Rule::Frontmatter.for_text(error)];
        Self { entries: Vec::new(), violations, is_broken: true }
    }

    pub(super) fn from_json(text: &str) -> Self {
        let mut lines = json_key_lines(text);
        let entry = |(key, value): (String, _)| Entry::new(&key, value, lines.next().unwrap_or(1));
        match document::json(text) {
            Ok(Value::Object(keys)) => {
                Self { entries: keys.into_iter().map(entry).collect(), ..Self::default() }
            }
            Ok(_) => Self::default(),
            Err(error) => Self::broken(error),
        }
    }

    pub(super) fn from_yaml(yaml: &str, first_line: usize) -> Self {
        let mut this = Self::default();
        let mut blocks = blocks(yaml, first_line);
        for block in &mut blocks {
            this.violations.extend(block.mend());
        }
        let lines: HashMap<_, _> = blocks.iter().rev().map(|it| (it.key, it.line)).collect();
        let line_of = |key: &str| lines.get(key).copied().unwrap_or(first_line);
        let is_mended = blocks.iter().any(|block| matches!(block.text, Cow::Owned(_)));
        let mended = is_mended.then(|| blocks.iter().map(|block| &*block.text).collect::<String>());
        match parse(mended.as_deref().unwrap_or(yaml), line_of) {
            Ok(entries) => this.entries = entries,
            Err(error) => {
                let line = Some(error.line.unwrap_or(1) + first_line - 1);
                if !error.too_large {
                    this.entries = salvage(&blocks);
                }
                let says_it = |it: &Violation| it.rule == Rule::Frontmatter && it.line == line;
                if !this.violations.iter().any(says_it) {
                    this.violations.push(Rule::Frontmatter.for_text(TextError { line, ..error }));
                }
                this.is_broken = true;
            }
        }
        this
    }

    /// What can be saved of frontmatter that has no closing fence.
    pub(super) fn unclosed(text: &str, error: TextError) -> Self {
        let entries = if error.too_large { Vec::new() } else { salvage(&blocks(text, 1)) };
        Self { entries, ..Self::broken(error) }
    }
}

/// The top-level keys of a YAML text, found without parsing it.
pub(super) fn yaml_keys(yaml: &str) -> impl Iterator<Item = Key> {
    yaml.lines().filter_map(|line| Some(Key::named(&normal(split_key(line)?.0))))
}

/// The line of each top-level key of sound JSON, in order.
fn json_key_lines(json: &str) -> impl Iterator<Item = usize> {
    let (mut line, mut depth, mut is_quoted, mut is_escaped) = (1, 0, false, false);
    json.bytes().filter_map(move |byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'\n' => line += 1,
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b':' if depth == 1 => return Some(line),
            _ => {}
        }
        None
    })
}

fn parse(yaml: &str, line_of: impl Fn(&str) -> usize) -> Result<Vec<Entry>, TextError> {
    let is_tabbed = |line: &str| line.starts_with('\t') && !line.trim().is_empty();
    if yaml.contains('\t')
        && let Some(at) = yaml.lines().position(is_tabbed)
    {
        return Err(TextError::new(Some(at + 1), "a tab indents this line", "indent with spaces"));
    }
    let entries = document::yaml_entries(yaml, |key, value| Entry::new(key, value, line_of(key)))?;
    let message = "the frontmatter is not a list of keys and values";
    let help = "write one `key: value` on each line, with a space after the colon";
    entries.ok_or_else(|| TextError::new(None, message, help))
}

/// The keys that parse by themselves. A broken objection must still be known as one.
fn salvage(blocks: &[Block<'_>]) -> Vec<Entry> {
    let alone = |block: &Block<'_>| parse(&block.text, |_| block.line).ok();
    // The limit on aliases is for a whole text, and would be granted to each block anew.
    let plain = blocks.iter().filter(|block| !document::has_alias(&block.text));
    plain.filter_map(alone).flatten().collect()
}

/// A top-level key with all the lines of its value.
struct Block<'a> {
    key: &'a str,
    line: usize,
    text: Cow<'a, str>,
    /// Where in `text` the value starts, just after the colon.
    value_at: usize,
}

/// The key on a line, and where its value starts.
fn split_key(line: &str) -> Option<(&str, usize)> {
    if !line.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '\'')) {
        return None;
    }
    let ends_key =
        |at: &usize| line[at + 1..].chars().next().is_none_or(|c| c.is_ascii_whitespace());
    let colon = memchr::memchr_iter(b':', line.as_bytes()).find(ends_key)?;
    Some((line[..colon].trim_end().trim_matches(['"', '\'']), colon + 1))
}

/// How far a value that opens with a quote or a bracket runs, since it may span unindented lines.
fn enclosed_length(value: &str) -> usize {
    if !value.trim_start_matches(' ').starts_with(['"', '\'', '[', '{']) {
        return 0;
    }
    let (mut quote, mut depth, mut escaped, mut previous) = (None, 0, false, ' ');
    for (at, c) in value.char_indices() {
        match (quote, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some('\''), '\'') if value[at + 1..].starts_with('\'') => escaped = true,
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            _ => {}
        }
        if quote.is_none() && depth == 0 && c != ' ' {
            return at;
        }
        previous = c;
    }
    value.len()
}

fn blocks(yaml: &str, first_line: usize) -> Vec<Block<'_>> {
    let first = yaml.lines().find(|line| split_key(line.trim_start()).is_some()).unwrap_or("");
    let indent = &first[..first.len() - first.trim_start_matches(' ').len()];
    let mut blocks = Vec::with_capacity(8);
    blocks.push(Block { key: "", line: first_line, text: "".into(), value_at: 0 });
    let (mut start, mut at, mut enclosed_until) = (0, 0, 0);
    for (number, line) in yaml.split_inclusive('\n').enumerate() {
        let key = line.strip_prefix(indent).and_then(split_key).filter(|_| at >= enclosed_until);
        if let Some((key, value_at)) = key {
            let value_at = value_at + indent.len();
            enclosed_until = at + value_at + enclosed_length(&yaml[at + value_at..]);
            blocks.push(Block { key, line: first_line + number, text: "".into(), value_at });
            start = at;
        }
        at += line.len();
        if let Some(block) = blocks.last_mut() {
            block.text = yaml[start..at].into();
        }
    }
    blocks
}

fn before_comment(value: &str) -> &str {
    let mut marks = memchr::memchr_iter(b'#', value.as_bytes());
    let end = marks.find(|&at| value[..at].ends_with([' ', '\t']));
    value[..end.unwrap_or(value.len())].trim_end()
}

impl Block<'_> {
    /// Quotes what needs it, keeping every line in its place, and says what was wrong.
    fn mend(&mut self) -> Option<Violation> {
        if self.key.is_empty() {
            return None;
        }
        let key = Key::named(&normal(self.key));
        if key.names_files() && self.text.contains('[') {
            self.quote_links();
            return None;
        }
        let (head, value) = self.text.split_at(self.value_at);
        let (first, more) = value.split_once('\n').unwrap_or((value, ""));
        let first = first.trim();
        let is_plain = !first.starts_with(['"', '\'', '[', '{', '|', '>', '&', '!', '*', '#']);
        let kept = before_comment(first);
        let is_verdict_cut = matches!(key, Key::Reason | Key::Conditions) && kept != first;
        let is_invalid = kept.contains(": ") || kept.ends_with(':') || kept.starts_with(['@', '`']);
        if is_plain && (is_invalid || is_verdict_cut) {
            let (key, value) = (self.key, quoted(first));
            let message = format!("`{key}` needs quotes; it was read as the rest of its line");
            let help = format!("write {key}: {value}");
            self.text = format!("{head} {value}\n{more}").into();
            return Some(Rule::FrontmatterQuoting.at(self.line, message, help));
        }
        if key == Key::Agreement { self.changed_by_yaml() } else { None }
    }

    fn quote_links(&mut self) {
        let (head, value) = self.text.split_at(self.value_at);
        let mut mended = head.to_owned();
        for line in value.split_inclusive('\n') {
            let item = before_comment(line).trim_start_matches([' ', '-']);
            if is_links(item) {
                mended += &line.replacen(item, &quoted(item), 1);
            } else {
                mended += line;
            }
        }
        self.text = mended.into();
    }

    /// An error if the value is unquoted, and YAML would take part of it for syntax.
    fn changed_by_yaml(&mut self) -> Option<Violation> {
        let own_lines = self.text[self.value_at..].lines().filter(|line| !line.starts_with('#'));
        let mut words = own_lines.flat_map(str::split_whitespace).peekable();
        let first =
            words.peek()?.chars().next().filter(|c| !matches!(c, '"' | '\'' | '|' | '>'))?;
        let value = words.collect::<Vec<_>>().join(" ");
        let mark = match first {
            mark @ ('!' | '&' | '*' | '#' | '[' | '{') => mark,
            _ if value.contains(" #") => '#',
            _ => return None,
        };
        let message = format!("YAML would cut or change this `agreement` at `{mark}`");
        let help = format!("quote it: agreement: {}", quoted(&value));
        // The file has no effect, but wherever it is listed its sentence should be whole.
        let line_ends = "\n".repeat(self.text.matches('\n').count());
        self.text = format!("{} {}{line_ends}", &self.text[..self.value_at], quoted(&value)).into();
        Some(Rule::Frontmatter.at(self.line, message, help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_json_key_has_its_own_line() {
        let json = "{\"a\": {\"to\": \"by\\\":{\"},\n\"to\": 1,\n\"\\u0062y\": 2}";
        let lines = Frontmatter::from_json(json).entries.into_iter().map(|entry| entry.line);
        assert_eq!(lines.collect::<Vec<_>>(), [1, 2, 3]);
    }

    #[test]
    fn aliases_are_not_salvaged() {
        let yaml = "a: [&a [x, x], &b [*a, *a], *b]\nreason: R&D *must* wait\n";
        let saved = salvage(&blocks(yaml, 1));
        assert_eq!(saved.iter().map(|entry| &*entry.key).collect::<Vec<_>>(), ["reason"]);
    }
}
