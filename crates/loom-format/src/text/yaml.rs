//! YAML as a tree. Numbers and booleans stay as they were typed: `007` and `1.10` are text.

use foldhash::{HashSet, HashSetExt};
use serde_json::{Map, Value};

use super::yaml_events::{Event, Events, MOST_LEVELS, TAGS, Typing, malformed, too_deep};
use super::{TextError, clip, quoted};

type Result<T> = std::result::Result<T, TextError>;

/// Parses YAML. `.nan` becomes null, and tags are dropped.
pub fn yaml_as_text(text: &str) -> Result<Value> {
    document(text, |tree| if tree.is_empty() { Ok(Value::Null) } else { tree.value(0) })
}

/// Parses YAML into what `entry` makes of each top-level key. `None` if it is a list or a text.
pub fn yaml_entries<T>(text: &str, entry: impl Fn(&str, Value) -> T) -> Result<Option<Vec<T>>> {
    document(text, |tree| {
        if !matches!(tree.events.list.first(), Some((Event::Map, _))) {
            return Ok((tree.is_empty() || tree.value(0)?.is_null()).then(Vec::new));
        }
        let mut entries = Vec::with_capacity(8);
        tree.next()?;
        tree.each_entry(1, &mut |key, value| entries.push(entry(key, value)))?;
        Ok(Some(entries))
    })
}

/// Whether a text uses an alias, or nests too deeply to tell.
pub fn has_alias(text: &str) -> bool {
    text.contains('*') && !Events::read(text).is_ok_and(|events| events.aliases == 0)
}

pub(super) fn repeated(key: &str, line: Option<usize>) -> TextError {
    TextError::new(line, format!("the key `{}` is repeated", clip(key, 60)), "keep one of the two")
}

/// What `read` makes of the one document in a text.
fn document<T>(text: &str, read: impl FnOnce(&mut Tree<'_>) -> Result<T>) -> Result<T> {
    let in_file =
        |error: TextError| TextError { line: error.line.map(|it| file_line(text, it)), ..error };
    let events = Events::read(text).map_err(in_file)?;
    // Even a few aliases can multiply a text, so the tree may be only so much larger than it.
    let mut tree = Tree { events: &events, at: 0, bytes_left: text.len() * 4 + (1 << 18) };
    let whole = read(&mut tree).and_then(|value| tree.end().map(|()| value));
    whole.map_err(in_file).map_err(|error| {
        let source = error.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        let is_tabbed = source.trim_start_matches(' ').starts_with('\t');
        let help = "indent YAML with spaces";
        if is_tabbed { TextError::new(error.line, "a tab indents this line", help) } else { error }
    })
}

/// A line of the parser's as an editor counts it. To YAML, three more characters end a line.
fn file_line(text: &str, line: usize) -> usize {
    let ends = text.matches(['\n', '\u{85}', '\u{2028}', '\u{2029}']);
    line - ends.take(line.saturating_sub(1)).filter(|end| *end != "\n").count()
}

struct Tree<'a> {
    events: &'a Events,
    /// The index of the next event.
    at: usize,
    bytes_left: usize,
}

impl<'a> Tree<'a> {
    fn is_empty(&self) -> bool {
        self.events.list.is_empty() && self.events.syntax_error.is_none()
    }

    fn next(&mut self) -> Result<(&'a Event, usize)> {
        self.at += 1;
        let Events { list, syntax_error, .. } = self.events;
        let early = || malformed(None, "the YAML ends early");
        list.get(self.at - 1)
            .map(|it| (&it.0, it.1 as usize))
            .ok_or_else(|| syntax_error.clone().unwrap_or_else(early))
    }

    /// Steps over the end of a list or a map, if that is next.
    fn is_at_end(&mut self) -> bool {
        let is_end = matches!(self.events.list.get(self.at), Some((Event::End, _)));
        self.at += usize::from(is_end);
        is_end
    }

    /// Checks that the document ends here, and the text with it.
    fn end(&mut self) -> Result<()> {
        if !self.is_empty() {
            self.next()?;
        }
        if self.at < self.events.list.len() || self.events.syntax_error.is_some() {
            let cause =
                "deserializing from YAML containing more than one document is not supported";
            return Err(malformed(None, cause));
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize, line: usize) -> Result<()> {
        let cause = "aliases expand to too much data";
        let too_much = || TextError::new(Some(line), cause, "write the values out").past_limit();
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(too_much)?;
        Ok(())
    }

    /// Reads what an alias stands for, and comes back.
    fn follow<T>(
        &mut self,
        anchor: Option<u32>,
        line: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let anchor = anchor.ok_or_else(|| malformed(Some(line), "unknown anchor"))?;
        let back = std::mem::replace(&mut self.at, anchor as usize);
        read(self).inspect(|_| self.at = back)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        let (event, line) = self.next()?;
        self.spend(1, line)?;
        match event {
            Event::Alias(anchor) => self.follow(*anchor, line, |tree| tree.value(depth)),
            Event::Scalar(place, typing) => {
                self.spend(place.len(), line)?;
                scalar(self.events.text(place), *typing, line)
            }
            _ if depth == MOST_LEVELS => Err(too_deep(Some(line))),
            Event::List => {
                let mut items = Vec::new();
                while !self.is_at_end() {
                    super::document::push(&mut items, self.value(depth + 1)?);
                }
                Ok(items.into())
            }
            Event::Map => {
                let mut entries = Map::new();
                let mut insert = |key: &str, value| drop(entries.insert(key.into(), value));
                self.each_entry(depth + 1, &mut insert)?;
                Ok(entries.into())
            }
            Event::End => Err(malformed(Some(line), "a value is missing")),
        }
    }

    fn each_entry(&mut self, depth: usize, take: &mut dyn FnMut(&str, Value)) -> Result<()> {
        let mut seen = HashSet::with_capacity(7);
        while !self.is_at_end() {
            let (key, line) = self.key()?;
            self.spend(key.len(), line)?;
            if !seen.insert(key) {
                return Err(repeated(key, Some(line)));
            }
            take(key, self.value(depth)?);
        }
        Ok(())
    }

    fn key(&mut self) -> Result<(&'a str, usize)> {
        let (event, line) = self.next()?;
        let found = match event {
            Event::Scalar(place, _) => return Ok((self.events.text(place), line)),
            Event::Alias(anchor) => return self.follow(*anchor, line, Self::key),
            Event::List => "sequence",
            Event::Map | Event::End => "map",
        };
        Err(malformed(Some(line), format!("invalid type: {found}, expected a plain key")))
    }
}

fn scalar(text: &str, typing: Typing, line: usize) -> Result<Value> {
    if let Typing::Tagged(tag) = typing
        && let tag = TAGS[usize::from(tag)]
        && let Err(error) = serde_yaml::from_str::<Value>(&format!("!!{tag} {}", quoted(text)))
    {
        return Err(malformed(Some(line), clip(&error.to_string(), 200)));
    }
    Ok(match text {
        _ if matches!(typing, Typing::Text) => text.into(),
        "" | "~" | "null" | "Null" | "NULL" | ".nan" | ".NaN" | ".NAN" => Value::Null,
        ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => ".inf".into(),
        "-.Inf" | "-.INF" => "-.inf".into(),
        _ => text.into(),
    })
}
