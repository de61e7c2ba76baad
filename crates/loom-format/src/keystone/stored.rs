//! The keys of a row, as they are read and written, and as its schema describes them.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::artifact::frame::{Frame, Intensity};
use crate::ids::{Digest, KeystoneId, RootPath};
use crate::json_schema;

pub(super) const VERSION: u64 = 1;
pub(super) const SELF_RATIFIED: &str = "agents-self";
pub(super) const SEALED: &str = "captain-seal";

/// One line of keystones.jsonl. A row without `v` is of the oldest form: eight keys, and an id of
/// any shape. Unknown keys are allowed and kept. Beyond this schema, loom forgives `mode` and
/// `ratified_by` in another case or with `_` or a space, a `stamped_at` in another form, a missing
/// `supersedes`, one text in place of the list under `deferred`, `tools` or `released`, and a list
/// in place of the text under `supersedes`, `revises`, `conditions` or `reason`. It also checks what
/// a schema cannot: that the id comes from the row's digest, and the signature.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "loom ledger row")]
pub(super) struct Stored<'a> {
    /// AXM-K-<MMDD>-<HHMM>-<hex>: the digits of the joint's stamp, and the first ten hex digits of
    /// the digest.
    pub(super) id: KeystoneId,
    /// The joint's time.
    pub(super) stamped_at: String,
    /// The parties' full ids, such as AZL-000, sorted.
    #[schemars(inner(length(min = 1)))]
    pub(super) parties: Vec<String>,
    /// The sentence that was agreed.
    #[schemars(length(min = 1))]
    pub(super) agreement: String,
    /// Whether the agreement keeps the course or changes it.
    #[serde(borrow)]
    #[schemars(extend("enum" = ["course-maintenance", "direction-change"]))]
    pub(super) mode: Cow<'a, str>,
    /// Whether the parties' consent was enough, or the Captain answered.
    #[serde(borrow)]
    #[schemars(extend("enum" = [SELF_RATIFIED, SEALED]))]
    pub(super) ratified_by: Cow<'a, str>,
    /// The joint's path from the root when it was ratified.
    pub(super) source_ref: RootPath,
    /// The first superseded id in sorted order.
    #[serde(default)]
    pub(super) supersedes: Value,
    /// The format of the row.
    #[schemars(extend("const" = VERSION))]
    pub(super) v: Option<u64>,
    /// The topic, in lower case.
    pub(super) topic: Option<String>,
    /// SHA-256 of the joint's decoded text, with LF line ends and no BOM.
    #[schemars(pattern("^[0-9a-f]{64}$"))]
    pub(super) source_sha256: Option<Digest>,
    /// The file names of the parties' last words, sorted.
    #[serde(default)]
    #[schemars(inner(length(min = 1)))]
    pub(super) consent_refs: Vec<String>,
    /// The ids at which the joint's walk stopped, sorted.
    #[serde(default)]
    pub(super) follows: Vec<KeystoneId>,
    /// The other superseded ids, if there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) also_supersedes: Vec<KeystoneId>,
    #[serde(flatten)]
    pub(super) carried: Carried,
    /// The file names of the holds that stood when it was sealed.
    #[serde(default, deserialize_with = "list", skip_serializing)]
    #[schemars(inner(length(min = 1)))]
    pub(super) released: Vec<String>,
    /// The Captain's own words on sealing it.
    #[serde(default, deserialize_with = "words", skip_serializing)]
    pub(super) conditions: Option<String>,
    /// In a revoking row, the id of the keystone that it ends.
    #[serde(skip_serializing)]
    pub(super) revokes: Option<KeystoneId>,
    /// In a revoking row, the Captain's reason.
    #[serde(default, deserialize_with = "words", skip_serializing)]
    pub(super) reason: Option<String>,
    /// The armored SSH signature of the Captain's answer.
    #[serde(default, deserialize_with = "words", skip_serializing)]
    pub(super) signature: Option<String>,
}

/// What a keystone keeps of its frame. A new key of a keystone goes here.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Carried {
    /// The open items labelled Deferred.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(length(min = 1)))]
    pub deferred: Vec<String>,
    /// The tools that the agreed work may use, sorted.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(length(min = 1)))]
    pub tools: Vec<String>,
    /// Why an earlier agreement's meaning changes.
    #[serde(deserialize_with = "words", skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    /// Only for critical work.
    #[serde(deserialize_with = "critical", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("const" = "critical"))]
    pub intensity: Option<Intensity>,
}

impl From<Frame> for Carried {
    fn from(frame: Frame) -> Self {
        let intensity = frame.intensity.filter(|&it| it == Intensity::Critical);
        let deferred = frame.open("Deferred");
        Self { deferred, tools: frame.tools, revises: frame.revises, intensity }
    }
}

/// Where a row comes from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub stamped_at: crate::artifact::time::Time,
    pub source_ref: RootPath,
    pub source_sha256: Digest,
    pub consent_refs: Vec<String>,
    pub follows: Vec<KeystoneId>,
}

pub(super) fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(from).map(texts)
}

fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Some(list(from)?.join("\n")).filter(|words| !words.is_empty()))
}

fn critical<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Intensity>, D::Error> {
    Ok((Value::deserialize(from)? == "critical").then_some(Intensity::Critical))
}

/// It adds what the keys' types cannot say: only `supersedes` may be null, and some keys need others.
pub fn row_schema() -> Schema {
    let mut schema = json_schema::of::<Stored<'_>>(Default::default());
    let keys = schema.ensure_object();
    keys["properties"]["supersedes"]["type"] = json!(["string", "null"]);
    keys["properties"]["stamped_at"]["format"] = "date-time".into();
    keys["required"].as_array_mut().into_iter().for_each(|it| it.push("supersedes".into()));
    let of_keystone = json!({
        "required": ["source_sha256", "consent_refs", "follows"],
        "properties": {"id": {"pattern": "^AXM-K-[0-9]{4}-[0-9]{4}-[0-9a-f]{10}$"}},
    });
    let of_revocation = json!({
        "ratified_by": {"const": SEALED}, "supersedes": {"type": "null"}, "also_supersedes": false,
    });
    let dependent = json!({
        "v": {"required": ["topic"], "if": {"required": ["revokes"]}, "else": of_keystone},
        "revokes": {"required": ["v", "reason"], "properties": of_revocation},
    });
    keys.insert("dependentSchemas".into(), dependent);
    keys.insert("if".into(), json!({"properties": {"mode": {"const": "direction-change"}}}));
    keys.insert("then".into(), json!({"properties": {"ratified_by": {"const": SEALED}}}));
    schema
}
