//! What gives a keystone force beyond its sentence. Its id covers all of it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::frame::{Frame, Intensity};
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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Document {
    pub name: String,
    pub sha256: Digest,
}

impl Scope {
    pub fn of(frame: &Frame) -> Self {
        let intensity = frame.intensity.filter(|&it| it == Intensity::Critical);
        Self { tools: frame.tools.clone(), intensity, ..Self::default() }
    }

    /// `None` if it has nothing.
    pub fn if_any(&self) -> Option<Box<Self>> {
        (*self != Self::default()).then(|| self.clone().into())
    }

    /// Whether a consent to this is one to `other`. Anyone may raise the intensity.
    pub fn allows(&self, other: &Self) -> bool {
        Self { intensity: self.intensity.max(other.intensity), ..self.clone() } == *other
    }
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
