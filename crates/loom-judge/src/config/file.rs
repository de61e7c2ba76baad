//! The top-level keys of `loom.yaml`, its small sections, and its JSON Schema.

use loom_format::text::{clip, nearest};
use loom_format::{Zone, json_schema, path};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::globs::{PathGlobs, TopicGlobs};
use super::reader::{present, refusal};
use super::{drift, levels, paths, roster};

/// A root's settings. The file and each key are optional, and an unknown key is an error. Beyond
/// this schema, loom forgives keys, words and codes in another case or with `-`, `_` or a space;
/// most keys left empty; a number in quotes or with `_`; a number where text is due;
/// `agents: AZL, BOW`; one band outside a list; `yes` and `no` under `drift`; `warn` for `warning`;
/// and `medium` for `med`. It also checks what a schema cannot: that the paths lie apart inside the
/// root, that the globs and the time zone are real, and that a band's edges are in order.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "loom.yaml")]
pub(super) struct File {
    /// Where things are, from the root. None may lie inside another. Where _ops/coord/ exists, the
    /// defaults are _ops/coord, _ops/keystones/keystones.jsonl and _captain/inbox.
    pub(super) paths: Option<paths::Section>,
    /// With `shared`, a linked git worktree refuses to use its copy of the root. `loom init --own-branch`
    /// gives all worktrees one root.
    #[schemars(extend("default" = "separate"))]
    pub(super) worktrees: Option<Worktrees>,
    /// Files and folders to pass over, by name, or by path from the root, coord or the inbox.
    pub(super) ignore: Option<PathGlobs>,
    /// The zone of stamps: a name such as Europe/Paris, or an offset such as "-07:00". Default: the
    /// machine's.
    pub(super) timezone: Option<Timezone>,
    /// Raises a warning to an error, or turns it off. An error cannot be lowered.
    pub(super) rules: Option<levels::Section>,
    /// The roster: a list of codes, or each code with its settings.
    pub(super) agents: Option<roster::Section>,
    /// The agents that `loom agent retire` has retired, each with its successor or null.
    #[serde(default)]
    #[schemars(schema_with = "roster::retirements")]
    pub(super) retired: Option<roster::Retirements>,
    /// The events of `loom emit` that each role listens to, as globs. A role that is left out keeps its
    /// usual ones.
    pub(super) events: Option<super::events::Events>,
    /// Whose answers count.
    pub(super) captain: Option<Captain>,
    /// The topics that are always critical.
    pub(super) high_stakes: Option<TopicGlobs>,
    /// The drift guard. The bare key turns it on.
    #[serde(default, deserialize_with = "present")]
    pub(super) drift: Option<drift::Section>,
    /// The IPD_12 engine.
    pub(super) ipd: Option<Ipd>,
}

pub fn schema() -> Schema {
    let mut schema = json_schema::of::<File>(SchemaSettings::draft2020_12());
    RecursiveTransform(as_section).transform(&mut schema);
    schema
}

/// Every section may be left empty, and none takes an unknown key.
fn as_section(schema: &mut Schema) {
    match schema.get_mut("type") {
        Some(Value::Array(types)) if types.contains(&json!("object")) => types.push(json!("null")),
        Some(only) if only == "object" => *only = json!(["object", "null"]),
        _ => return,
    }
    schema.ensure_object().entry("additionalProperties").or_insert(false.into());
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(super) enum Worktrees {
    Shared,
    Separate,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", extend("minLength" = 1))]
pub(super) struct Timezone(pub(super) Zone);

impl TryFrom<String> for Timezone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Zone::parse(&name).map(Self).ok_or_else(|| {
            let help = match nearest(&name, Zone::names()) {
                Some(near) if name.contains('/') => &format!("did you mean `{near}`?"),
                _ => "write a name such as Europe/Paris, or an offset such as \"-07:00\"",
            };
            refusal(format!("unknown time zone `{}`", clip(&name, 60)), help)
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Captain {
    /// The file of the keys whose seals count, from the root. Under a charter, a new key in it
    /// counts once the Captain has sealed that change.
    #[serde(default, deserialize_with = "present")]
    #[schemars(length(min = 1))]
    allowed_signers: Option<Option<String>>,
    /// Takes answers on trust, for demos and tests. It is ignored once a key is enrolled.
    #[schemars(with = "Option<bool>")]
    unsigned: Option<drift::Switch>,
}

impl Captain {
    pub(super) fn takes_unsigned(&self) -> bool {
        matches!(self.unsigned, Some(drift::Switch::On | drift::Switch::True | drift::Switch::Yes))
    }

    /// A blank is refused, since it would quietly take answers on trust.
    pub(super) fn signers(self) -> Result<Option<String>, String> {
        match self.allowed_signers.map(Option::unwrap_or_default) {
            Some(named) if named.is_empty() => {
                Err(refusal("`allowed_signers` has no path", "name the signers file"))
            }
            Some(named) if path::join("", &named).is_some_and(|it| path::is_in_lane(&it)) => {
                let help = "move it, or name it with --allowed-signers";
                Err(refusal("`allowed_signers` is in the Captain's lane", help))
            }
            named => Ok(named),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Ipd {
    /// The longest stream that `pattern` searches.
    #[schemars(extend("default" = 500_000))]
    pub(super) pattern_limit: Option<usize>,
}
