//! The optional keys that frame a piece of work: how much is at stake, and what is known.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::scope::{self, Bounds, Document};
use crate::text::{keyword, tidy};

const EVIDENCE_LABELS: [&str; 4] = ["OBS", "DER", "INT", "SPEC"];
const OPEN_LABELS: [&str; 4] = ["Blocking", "Deferred", "Out-of-scope", "Informational"];
const NO_REASONS: [&str; 7] = ["true", "false", "yes", "no", "none", "null", "n/a"];
pub(super) const GOAL_PARTS: [&str; 4] = ["outcome", "scope", "verification", "next"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Intensity {
    Lite,
    Standard,
    Critical,
}

impl Intensity {
    pub const ALL: [Self; 3] = [Self::Lite, Self::Standard, Self::Critical];

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.as_str() == keyword(text))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lite => "lite",
            Self::Standard => "standard",
            Self::Critical => "critical",
        }
    }
}

/// An item of `evidence` or `open_items`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub label: Option<&'static str>,
    pub text: String,
}

impl Item {
    /// `Label: text`, `[Label] text` or `Label text`. A slip in a long label before a colon is
    /// forgiven, since a misspelt `Blocking` must still block.
    fn parse(text: &str, labels: &[&'static str]) -> Self {
        let marked =
            text.strip_prefix('[').and_then(|rest| rest.split_once(']')).or(text.split_once(':'));
        let distance = |one, other| strsim::osa_distance(&keyword(one), &keyword(other));
        let labelled = labels.iter().find_map(|&label| {
            let bare = || text.strip_prefix(label).filter(|rest| rest.starts_with(' '));
            let spelled = marked.filter(|(head, _)| distance(label, head) <= label.len() / 8);
            let rest = spelled.map(|(_, rest)| rest).or_else(bare)?;
            Some(Self { label: Some(label), text: tidy(rest.trim_start_matches([':', ' '])) })
        });
        labelled.unwrap_or_else(|| Self { label: None, text: tidy(text) })
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.label {
            Some(label) => write!(formatter, "{label}: {}", self.text),
            None => formatter.write_str(&self.text),
        }
    }
}

impl Serialize for Item {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Frame {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intensity: Option<Intensity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goal: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Item>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub open_items: Vec<Item>,
    /// The tools that the work may use, sorted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// Why an earlier agreement's meaning changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// They are shown from the scope, which has what is inherited too.
    #[serde(skip)]
    pub bounds: Bounds,
}

/// A value as a list of texts, with each entry of a map as `key: text`.
pub(super) fn lines(value: &Value) -> Vec<String> {
    flattened(value, false)
}

/// With `keeps_keys`, a key that has no value is a text too.
fn flattened(value: &Value, keeps_keys: bool) -> Vec<String> {
    let inner = |value| flattened(value, keeps_keys);
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.trim().is_empty() => Vec::new(),
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Array(items) => items.iter().flat_map(inner).collect(),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| match &inner(value)[..] {
                [] if keeps_keys => vec![key.clone()],
                texts => texts.iter().map(|it| format!("{key}: {it}")).collect(),
            };
            entries.iter().flat_map(entry).collect()
        }
        other => vec![other.to_string()],
    }
}

/// The parts that a `goal` lacks.
pub(super) fn goal_lacks(goal: &Value) -> Vec<&'static str> {
    let lines = lines(goal);
    let items = lines.iter().flat_map(|it| it.lines()).map(|it| Item::parse(it, &GOAL_PARTS));
    let given: Vec<_> = items.filter(|it| !it.text.is_empty()).filter_map(|it| it.label).collect();
    GOAL_PARTS.into_iter().filter(|part| !given.contains(part)).collect()
}

fn text(value: &Value) -> Option<String> {
    Some(tidy(&lines(value).join("; "))).filter(|text| !text.is_empty())
}

fn items(value: &Value, labels: &[&'static str]) -> Vec<Item> {
    let items = lines(value).into_iter().map(|line| Item::parse(&line, labels));
    items.filter(|item| !item.text.is_empty()).collect()
}

/// How a key's value goes into a frame. `None` if a frame has no such key.
pub(super) fn reader(key: &str) -> Option<fn(&mut Frame, &Value)> {
    Some(match key {
        "intensity" => |frame, value| frame.intensity = value.as_str().and_then(Intensity::parse),
        "goal" => |frame, value| frame.goal = lines(value),
        "risk" => |frame, value| frame.risk = text(value),
        "rollback" => |frame, value| frame.rollback = text(value),
        "evidence" => |frame, value| frame.evidence = items(value, &EVIDENCE_LABELS),
        "open_items" => |frame, value| frame.open_items = items(value, &OPEN_LABELS),
        "tools" => |frame, value| {
            let separators: &[char] = if value.is_array() { &[] } else { &[',', '\n'] };
            let names = flattened(value, true);
            let tools = names.iter().flat_map(|name| name.split(separators));
            frame.add_tools(tools.filter(|tool| keyword(tool) != "none"));
        },
        "revises" => |frame, value| {
            frame.revises = text(value).filter(|it| !NO_REASONS.contains(&&*keyword(it)));
        },
        "documents" => |frame, value| frame.bounds.documents = Document::listed(value),
        "paths" => |frame, value| frame.bounds.paths = Some(scope::globs(value)),
        "forbid" => |frame, value| {
            frame.bounds.forbid =
                Some(if value == "none" { Vec::new() } else { scope::texts(value.clone()) });
        },
        // A misspelt yes must not pass for no lock.
        "lock" => |frame, value| {
            let word = text(value).map(|it| keyword(&it));
            frame.bounds.lock = word.map(|it| !["false", "no", "off", "none", "0"].contains(&&*it));
        },
        "locale" => |frame, value| frame.locale = text(value),
        _ => return None,
    })
}

impl Frame {
    /// Takes in a key, if it is one of a frame.
    pub fn take(&mut self, key: &str, value: &Value) {
        if let Some(read) = reader(key) {
            read(self, value);
        }
    }

    fn add_tools<'a>(&mut self, tools: impl Iterator<Item = &'a str>) {
        self.tools.extend(tools.map(tidy).filter(|tool| !tool.is_empty()));
        self.tools.sort();
        self.tools.dedup();
    }

    /// Adds what another file says. Nothing that is said can be taken back this way.
    pub fn merge(&mut self, other: &Self) {
        self.intensity = self.intensity.max(other.intensity);
        if self.goal.is_empty() {
            self.goal.clone_from(&other.goal);
        }
        self.risk = self.risk.take().or(other.risk.clone());
        self.rollback = self.rollback.take().or(other.rollback.clone());
        self.revises = self.revises.take().or(other.revises.clone());
        self.locale = self.locale.take().or(other.locale.clone());
        self.add_tools(other.tools.iter().map(String::as_str));
        self.bounds.merge(&other.bounds);
        let lists = [&mut self.evidence, &mut self.open_items];
        for (own, more) in lists.into_iter().zip([&other.evidence, &other.open_items]) {
            let new: Vec<Item> = more.iter().filter(|item| !own.contains(item)).cloned().collect();
            own.extend(new);
        }
    }

    /// What critical work must name, and this does not.
    pub fn lacks(&self) -> Vec<&'static str> {
        let has_observation = self.evidence.iter().any(|item| item.label == Some("OBS"));
        let parts = [
            ("`risk`", self.risk.is_some()),
            ("`rollback`", self.rollback.is_some()),
            ("`evidence` labelled OBS", has_observation),
        ];
        parts.into_iter().filter(|(_, is_there)| !is_there).map(|(part, _)| part).collect()
    }

    pub fn open(&self, label: &str) -> Vec<String> {
        let labelled = self.open_items.iter().filter(|item| item.label == Some(label));
        labelled.map(|item| item.text.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_way_of_listing_a_tool_hides_it() {
        for tools in [
            json!("read, shell"),
            json!(["read", {"shell": null}]),
            json!(["read", {"shell": {}}, "None"]),
            json!({"read": null, "shell": []}),
        ] {
            let mut frame = Frame::default();
            frame.take("tools", &tools);
            assert_eq!(frame.tools, ["read", "shell"], "{tools}");
        }
    }

    #[test]
    fn an_item_is_a_text_or_a_one_key_map() {
        let mut frame = Frame::default();
        let items = json!(["blocking: a", {"Blocking": "b"}, "[Blocking] c", "Blockng: d", "Out of scope: e", "unblocking: f"]);
        frame.take("open_items", &items);
        assert_eq!(frame.open("Blocking"), ["a", "b", "c", "d"]);
        assert_eq!(frame.open("Out-of-scope"), ["e"]);
        frame.take("evidence", &json!(["OBS p99 is 3 s", "OBSOLETE: x", "OPS: y"]));
        let labels: Vec<_> = frame.evidence.iter().map(|it| it.label).collect();
        assert_eq!(labels, [Some("OBS"), None, None]);
    }
}
