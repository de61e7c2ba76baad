//! Typed reading of a tree that collects every error instead of stopping at the first.

use loom_format::TextError;
use loom_format::text::{keyword, nearest};
use serde_json::Value;

use crate::document::Source;
use crate::wording::{choose, quote};

/// A value and the keys that lead to it, as they were spelled.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub(super) path: Vec<String>,
    pub(super) value: Value,
}

impl Node {
    /// Removes an entry, so that the keys left at the end are the unknown ones.
    pub(super) fn take(&mut self, key: &str) -> Option<Node> {
        let entries = self.value.as_object_mut()?;
        let wanted = fold_key(key);
        let spelled = entries.keys().find(|spelled| fold_key(spelled) == wanted)?.clone();
        let value = entries.shift_remove(&spelled)?;
        Some(Node { path: self.path_to(&spelled), value })
    }

    /// Like [`Self::take`], for a key whose null means the same as its absence.
    pub(super) fn given(&mut self, key: &str) -> Option<Node> {
        self.take(key).filter(|node| !node.value.is_null())
    }

    /// The items of a list. A lone value is a list of one.
    pub(super) fn into_items(self) -> Vec<Node> {
        let items = match self.value {
            Value::Array(items) => items,
            lone => vec![lone],
        };
        items.into_iter().map(|value| Node { path: self.path.clone(), value }).collect()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &String> {
        self.value.as_object().into_iter().flat_map(|entries| entries.keys())
    }

    pub(super) fn path_to(&self, key: &str) -> Vec<String> {
        self.path.iter().cloned().chain([key.to_owned()]).collect()
    }

    pub(super) fn name(&self) -> String {
        quote(&self.path.join("."))
    }

    /// A text, number or truth value as it reads.
    pub(super) fn spelling(&self) -> Option<String> {
        match &self.value {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(_) | Value::Bool(_) => Some(self.value.to_string()),
            _ => None,
        }
    }
}

/// `timeRegime`, `Time Regime` and `time_regime` are one key.
pub(super) fn fold_key(key: &str) -> String {
    keyword(key).replace('_', "")
}

const MOST_ERRORS_WITH_LINES: usize = 100;

pub(super) struct Form<'a> {
    pub(super) source: &'a Source,
    pub(super) errors: Vec<TextError>,
    /// What was passed over although the author may have meant something by it.
    pub(super) remarks: Vec<String>,
}

impl<'a> Form<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, errors: Vec::new(), remarks: Vec::new() }
    }

    /// The remarks, or else the errors in the order of their lines.
    pub(super) fn finish(mut self) -> Result<Vec<String>, Vec<TextError>> {
        self.errors.sort_by_key(|error| error.line);
        if self.errors.is_empty() { Ok(self.remarks) } else { Err(self.errors) }
    }

    pub(super) fn refuse(&mut self, path: &[String], message: String, help: impl Into<String>) {
        // Finding a key's line is a search of the whole text.
        let has_line = self.errors.len() < MOST_ERRORS_WITH_LINES;
        let line = if has_line { self.source.line_of(path) } else { None };
        self.errors.push(TextError::new(line, message, help));
    }

    pub(super) fn wrong<T>(&mut self, node: &Node, help: impl Into<String>) -> Option<T> {
        let found = match &node.value {
            Value::Null => "null".into(),
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "a group of keys".into(),
            _ => quote(&node.spelling().unwrap_or_default()),
        };
        self.refuse(&node.path, format!("{} cannot be {found}", node.name()), help);
        None
    }

    /// A group of keys; an empty one where it is absent or is something else.
    pub(super) fn group(&mut self, node: Option<Node>) -> Node {
        let node = node.unwrap_or_default();
        if node.value.is_object() || node.value.is_null() {
            return node;
        }
        self.wrong(&node, "write it as a group of keys with their values").unwrap_or_default()
    }

    pub(super) fn text(&mut self, node: &Node) -> Option<String> {
        let text = node.value.as_str().map(|text| text.trim().to_owned());
        text.or_else(|| self.wrong(node, "write one text, in double quotes"))
    }

    /// A number for which `allowed` holds; `range` says which those are.
    pub(super) fn number(
        &mut self,
        node: Option<Node>,
        range: &str,
        allowed: impl Fn(f64) -> bool,
    ) -> Option<f64> {
        let node = node?;
        let number = node.spelling().and_then(|text| text.parse::<f64>().ok());
        let number = number.filter(|&number| number.is_finite() && allowed(number));
        number.or_else(|| self.wrong(&node, format!("write {range}")))
    }

    pub(super) fn whole(&mut self, node: Option<Node>, least: usize) -> Option<usize> {
        let allowed = |number: f64| number.fract() == 0.0 && number >= least as f64;
        let range = format!("a whole number of {least} or more");
        self.number(node, &range, allowed).map(|number| number as usize)
    }

    pub(super) fn choice<T: Copy>(&mut self, node: Option<Node>, known: &[(&str, T)]) -> Option<T> {
        let node = node?;
        let word = node.spelling().unwrap_or_default();
        let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
        let chosen = known.iter().find(|(name, _)| fold_key(name) == fold_key(&word));
        chosen.map(|(_, value)| *value).or_else(|| self.wrong(&node, choose(&word, &names)))
    }

    pub(super) fn switch(&mut self, node: &Node) -> Option<bool> {
        match node.spelling().map(|word| word.to_lowercase()).as_deref() {
            Some("true" | "yes" | "on") => Some(true),
            Some("false" | "no" | "off") => Some(false),
            _ => self.wrong(node, "write `true` or `false`"),
        }
    }

    /// Refuses every key that is left in a group.
    pub(super) fn close(&mut self, group: &Node, known: &[&str]) {
        for key in group.keys() {
            self.unknown(group, key, known);
        }
    }

    /// Refuses the keys left in a group that look like a misspelling of a known one.
    pub(super) fn close_loosely(&mut self, group: &Node, known: &[&str]) {
        for key in group.keys().filter(|key| nearest(key, known.iter().copied()).is_some()) {
            self.unknown(group, key, known);
        }
    }

    fn unknown(&mut self, group: &Node, key: &str, known: &[&str]) {
        let path = group.path_to(key);
        if known.iter().any(|name| fold_key(name) == fold_key(key)) {
            self.refuse(&path, format!("{} is given twice", quote(key)), "keep one of the two");
        } else {
            let message = format!("{} has no key {}", group.name(), quote(key));
            self.refuse(&path, message, choose(key, known));
        }
    }
}
