//! Which part of a file is its frontmatter, by the kind of file.

use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::frontmatter::{Entry, Frontmatter, yaml_keys};
use super::keys::Key;
use super::stamp::split_extension;
use crate::text::{fence, keyword};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Fenced,
    Json,
    Yaml,
    Other,
}

impl Format {
    pub(super) fn of(name: &str) -> Self {
        let extension = split_extension(name).1;
        let is = |known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(extension));
        match () {
            _ if is(&["md", "markdown", "txt", ""]) => Self::Fenced,
            _ if is(&["json"]) => Self::Json,
            _ if is(&["yaml", "yml"]) => Self::Yaml,
            _ => Self::Other,
        }
    }

    /// The frontmatter and the body. `None` for an attachment.
    pub(super) fn read(self, text: &str) -> Option<(Frontmatter, &str)> {
        let parse: fn(&str) -> Frontmatter = match self {
            Self::Fenced => {
                return Some(match fence::split(text) {
                    Ok(Some(it)) => (Frontmatter::from_yaml(it.yaml, it.first_line), it.body),
                    Ok(None) => (Frontmatter::default(), text),
                    Err(error) => (Frontmatter::unclosed(text, error), ""),
                });
            }
            Self::Json if json_has_key(text) => Frontmatter::from_json,
            Self::Yaml if yaml_has_key(text) => yaml_file,
            _ => return None,
        };
        let too_large = || Frontmatter::broken(fence::too_large(1));
        Some((if text.len() > fence::MOST_BYTES { too_large() } else { parse(text) }, ""))
    }

    /// The top-level keys that say when a signal was made. `text` may be any start of its file.
    pub(super) fn times(self, text: &str) -> Frontmatter {
        match self {
            Self::Yaml => {
                let is_time = |line: &&str| yaml_keys(line).any(Key::is_time);
                let lines: Vec<&str> = text.lines().filter(is_time).collect();
                Frontmatter::from_yaml(&lines.join("\n"), 1)
            }
            Self::Json => {
                let mut skim = Skim { keeps_times: true, ..Skim::default() };
                // What was met before an error, or before the text was cut, still counts.
                _ = serde_json::Deserializer::from_str(text).deserialize_map(&mut skim);
                Frontmatter { entries: skim.times, ..Frontmatter::default() }
            }
            Self::Fenced | Self::Other => Frontmatter::default(),
        }
    }
}

/// People fence a `.yaml` file as they would frontmatter.
fn yaml_file(text: &str) -> Frontmatter {
    match fence::split(text) {
        Ok(Some(it)) if it.body.trim().is_empty() => Frontmatter::from_yaml(it.yaml, it.first_line),
        _ => Frontmatter::from_yaml(text, 1),
    }
}

fn yaml_has_key(text: &str) -> bool {
    yaml_keys(text).any(Key::makes_a_message)
        || (text.len() <= fence::MOST_BYTES
            && yaml_file(text).entries.iter().any(|entry| entry.known.makes_a_message()))
}

/// Looks without building a tree, since an attachment may be large. Where a small file is not
/// JSON, a key anywhere in it counts: a broken message must not pass for an attachment.
fn json_has_key(text: &str) -> bool {
    let mut skim = Skim::default();
    let parsed = serde_json::Deserializer::from_str(text).deserialize_map(&mut skim);
    let is_broken = parsed.is_err_and(|error| !error.is_data()) && text.len() <= fence::MOST_BYTES;
    let before_colon = |part: &str| {
        let word = part.trim_end().trim_end_matches(['"', '\'', '”']);
        word.rsplit(['"', '\'', '“', '{', ',', '\n']).next().map(|key| Key::named(&keyword(key)))
    };
    skim.has_key
        || (is_broken && text.split(':').filter_map(before_colon).any(Key::makes_a_message))
}

/// What the top-level keys of JSON show, with all other values passed over.
#[derive(Default)]
struct Skim {
    has_key: bool,
    keeps_times: bool,
    times: Vec<Entry>,
}

impl<'de> Visitor<'de> for &mut Skim {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()?.map(|key| keyword(&key)) {
            let known = Key::named(&key);
            self.has_key |= known.makes_a_message();
            if self.keeps_times && known.is_time() {
                self.times.push(Entry::new(&key, entries.next_value()?, 1));
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
