//! What gives a keystone force beyond its sentence. Its id covers all of it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::frame::{Frame, Intensity};
use super::permit::Permit;
use crate::ids::Digest;

/// A key that an id must cover goes here. The order of the fields is part of the digest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// The tools that the agreed work may use, sorted.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(length(min = 1)))]
    pub tools: Vec<String>,
    /// Only for critical work.
    #[serde(deserialize_with = "critical", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("const" = "critical"))]
    pub intensity: Option<Intensity>,
    /// The files that are part of the agreement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<Document>,
    /// Globs of the files that it governs.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Patterns of the lines that may not be added to those files.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    /// Those files change only with the Captain's seal.
    #[serde(deserialize_with = "is_true", skip_serializing_if = "std::ops::Not::not")]
    pub lock: bool,
    /// The codes of the parties without whose consent the Captain sealed it.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    /// The changes to locked files that it allows. Only a permit has these.
    #[serde(deserialize_with = "permits", skip_serializing_if = "Vec::is_empty")]
    pub permits: Vec<Permit>,
}

/// The part of a scope that passes to the keystone which replaces it. `None` is a key that is not
/// stated, and so is inherited.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Bounds {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub documents: Option<Vec<Document>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forbid: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<bool>,
}

fn unite<T: Clone + PartialEq>(own: &mut Option<Vec<T>>, more: Option<&Vec<T>>) {
    if let Some(more) = more {
        let own = own.get_or_insert_default();
        let new = Vec::from_iter(more.iter().filter(|it| !own.contains(it)).cloned());
        own.extend(new);
    }
}

impl Bounds {
    /// Adds what another file states.
    pub(super) fn merge(&mut self, other: &Self) {
        unite(&mut self.documents, other.documents.as_ref());
        unite(&mut self.paths, other.paths.as_ref());
        unite(&mut self.forbid, other.forbid.as_ref());
        self.lock = self.lock.max(other.lock);
    }

    /// Takes each key that is not stated from the keystones that are replaced.
    pub fn inherit<'a>(&mut self, replaced: impl IntoIterator<Item = &'a Scope>) {
        let mut old = Self::default();
        for scope in replaced {
            unite(&mut old.documents, Some(&scope.documents));
            unite(&mut old.paths, Some(&scope.paths));
            unite(&mut old.forbid, Some(&scope.forbid));
            old.lock = old.lock.max(Some(scope.lock));
        }
        self.documents = self.documents.take().or(old.documents);
        // With no paths left, nothing is forbidden or locked.
        if self.paths.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        self.paths = self.paths.take().or(old.paths);
        self.forbid = self.forbid.take().or(old.forbid);
        self.lock = self.lock.or(old.lock);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Document {
    pub name: String,
    pub sha256: Digest,
}

impl Document {
    /// The documents that a key lists. `None` if it has something else, and so is not loom's key.
    pub(super) fn listed(value: &Value) -> Option<Vec<Self>> {
        let all =
            if value == "none" { Vec::new() } else { Vec::<Self>::deserialize(value).ok()? };
        all.iter().all(|it| Self::is_hash(&it.sha256)).then_some(all)
    }

    /// Whether a text can be the hash of a document, and so the name of its file.
    pub fn is_hash(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    }
}

impl Scope {
    pub fn of(frame: &Frame) -> Self {
        let intensity = frame.intensity.filter(|&it| it == Intensity::Critical);
        let Bounds { documents, paths, forbid, lock } = frame.bounds.clone();
        Self {
            tools: frame.tools.clone(),
            intensity,
            documents: documents.unwrap_or_default(),
            paths: paths.unwrap_or_default(),
            forbid: forbid.unwrap_or_default(),
            lock: lock.unwrap_or_default(),
            ..Self::default()
        }
    }

    /// What it binds in the code, in sentences.
    pub fn in_words(&self) -> Vec<String> {
        let governs = format!(
            "It {} {}.",
            if self.lock { "locks" } else { "governs" },
            self.paths.join(", ")
        );
        let forbids = self.forbid.iter().map(|it| format!("It forbids lines that match `{it}`."));
        (!self.paths.is_empty()).then_some(governs).into_iter().chain(forbids).collect()
    }

    /// How it binds less than a scope that it replaces, in sentences.
    pub fn loosening(&self, old: &Self) -> Vec<String> {
        let lifted = (old.lock && !self.lock)
            .then(|| format!("It lifts the lock on {}.", old.paths.join(", ")));
        let beyond = |these: &[String], those: &[String]| {
            Vec::from_iter(these.iter().filter(|it| !those.contains(it)).cloned())
        };
        let excepted =
            beyond(&self.paths, &old.paths).into_iter().filter(|_| !old.paths.is_empty());
        let excepted = excepted.filter_map(|it| Some(it.strip_prefix('!')?.to_owned()));
        let freed = beyond(&old.paths, &self.paths)
            .into_iter()
            .filter(|it| !it.starts_with('!'))
            .chain(excepted);
        let allowed = beyond(&old.forbid, &self.forbid)
            .into_iter()
            .map(|it| format!("It no longer forbids `{it}`."));
        lifted
            .into_iter()
            .chain(freed.map(|it| format!("It no longer names {it}.")))
            .chain(allowed)
            .collect()
    }

    /// `None` if it has nothing.
    pub fn if_any(&self) -> Option<Box<Self>> {
        (*self != Self::default()).then(|| self.clone().into())
    }

    /// Whether a consent to this is one to `other`. Anyone may raise the intensity.
    pub fn allows(&self, other: &Self) -> bool {
        let intensity = self.intensity.max(other.intensity);
        Self { intensity, absent: other.absent.clone(), ..self.clone() } == *other
    }
}

/// The globs in one text, which commas or line breaks part, but for commas within braces or brackets.
pub fn listed_globs(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let parts = text.split(|c| {
        depth =
            (depth + usize::from("{[".contains(c))).saturating_sub(usize::from("}]".contains(c)));
        c == '\n' || (c == ',' && depth == 0)
    });
    parts.map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

pub(super) fn globs(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some("none") => Vec::new(),
        Some(text) => listed_globs(text),
        None => texts(value.clone()),
    }
}

fn permits<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Permit>, D::Error> {
    Ok(Vec::deserialize(Value::deserialize(from)?).unwrap_or_default())
}

/// Any value as a list of texts.
pub(crate) fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

pub(crate) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(from).map(texts)
}

fn critical<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Intensity>, D::Error> {
    Ok((Value::deserialize(from)? == "critical").then_some(Intensity::Critical))
}

/// Frontmatter gives every value as text.
fn is_true<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    Ok(list(from)? == ["true"])
}
