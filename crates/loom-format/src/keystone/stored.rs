//! The keys of a row, as they are read and written, and as its schema describes them.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::artifact::scope::{Scope, list};
use crate::artifact::signed::SignedWord;
use crate::ids::{Digest, KeystoneId, RootPath};
use crate::json_schema;

pub(super) const VERSION: u64 = 2;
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
    #[schemars(range(min = 1, max = VERSION))]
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
    pub(super) scope: Scope,
    #[serde(flatten)]
    pub(super) carried: Carried,
    /// The signatures of the parties' last words, where they have keys.
    #[serde(default, deserialize_with = "passed_over", skip_serializing_if = "Vec::is_empty")]
    pub(super) consents: Vec<SignedWord>,
    /// The ids in force whose words resemble it, and which the Captain's answer leaves in force.
    #[serde(default, deserialize_with = "list", skip_serializing)]
    pub(super) leaves: Vec<String>,
    /// The file names of the voids that its seal replaces.
    #[serde(default, deserialize_with = "list", skip_serializing)]
    pub(super) replaces: Vec<String>,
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
    /// When the row took effect: when it was ratified, sealed or revoked.
    #[serde(default, deserialize_with = "words", skip_serializing)]
    pub(super) effective_at: Option<String>,
}

/// What a keystone keeps of its frame, apart from its [`Scope`]. No id covers it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Carried {
    /// The open items labelled Deferred.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(length(min = 1)))]
    pub deferred: Vec<String>,
    /// Why an earlier agreement's words change.
    #[serde(deserialize_with = "words", skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
}

/// Where a row comes from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub stamped_at: crate::artifact::time::Time,
    pub source_ref: RootPath,
    pub source_sha256: Digest,
    pub consent_refs: Vec<String>,
    pub consents: Vec<SignedWord>,
    pub follows: Vec<KeystoneId>,
}

/// The consents are half of a row, and are read only to be checked.
fn passed_over<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<SignedWord>, D::Error> {
    IgnoredAny::deserialize(from).map(|_| Vec::new())
}

/// Those of a row's line. If one cannot be read, none counts.
pub(super) fn consents_in(json: &str) -> Vec<SignedWord> {
    #[derive(Deserialize)]
    struct Only {
        consents: Vec<SignedWord>,
    }
    serde_json::from_str(json).map(|it: Only| it.consents).unwrap_or_default()
}

fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Some(list(from)?.join("\n")).filter(|words| !words.is_empty()))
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
