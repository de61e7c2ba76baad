//! The agents, what their roles let them do, and `agents:` in `loom.yaml`.

use std::collections::BTreeMap;

use loom_format::Code;
use loom_format::text::clip;
use loom_format::trust::Retired;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use super::reader::refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum AgentRole {
    Architect,
    Engineer,
    Auditor,
    Validator,
}

impl AgentRole {
    /// `auditor`, `auditors` or `A-AUDITOR`.
    pub fn named(text: &str) -> Option<Self> {
        let word = text.trim().to_lowercase();
        Self::deserialize(serde_json::json!(word.trim_start_matches("a-").trim_end_matches('s')))
            .ok()
    }

    /// Whether it may give the verdict of this TYPE.
    pub fn may_give(self, verdict: &str) -> bool {
        match self {
            Self::Architect | Self::Engineer => false,
            Self::Auditor => verdict == "VOID",
            Self::Validator => matches!(verdict, "VOID" | "SEAL"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Agent {
    /// An auditor or a validator may void a joint, and a validator may endorse one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<AgentRole>,
    /// The agent for whom this one works. Delegates alone cannot agree.
    #[serde(default, deserialize_with = "optional_code", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "AgentCode")]
    pub delegate_of: Option<Code>,
}

fn optional_code<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Code>, D::Error> {
    Ok(Option::deserialize(from)?.map(|AgentCode(code)| code))
}

/// An agent's code as a person types it. The error says why it cannot be one.
pub fn agent_code(text: &str) -> Result<Code, String> {
    let form = "2 to 16 letters and digits, starting with a letter";
    match Code::parse(&text.trim().to_ascii_uppercase()) {
        Some(code) if code.is_reserved() => Err(format!("the code `{code}` is reserved")),
        Some(code) => Ok(code),
        None => Err(format!("`{}` is not a code: {form}", clip(text, 60))),
    }
}

/// 2 to 16 capitals and digits, starting with a capital.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(rename = "code", with = "String", extend("pattern" = "^[A-Z][A-Z0-9]{1,15}$"))]
#[schemars(extend("not" = {"enum": [Code::AXM, Code::CAPTAIN]}))]
pub(super) struct AgentCode(Code);

impl TryFrom<String> for AgentCode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        agent_code(&text).map(Self).map_err(|cause| refusal(cause, "use a code such as AZL"))
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline, schema_with = "schema")]
pub(super) enum Section {
    #[serde(alias = "Text")]
    List(Vec<String>),
    Keys(BTreeMap<AgentCode, Agent>),
}

fn schema(generator: &mut SchemaGenerator) -> Schema {
    let code = generator.subschema_for::<AgentCode>();
    json_schema!({
        "type": ["object", "array"],
        "items": code,
        "propertyNames": code,
        "additionalProperties": generator.subschema_for::<Agent>(),
    })
}

impl Section {
    pub(super) fn roster(self) -> Result<BTreeMap<Code, Agent>, String> {
        let plain = |name: &str| Ok((AgentCode::try_from(name.to_owned())?.0, Agent::default()));
        match self {
            Self::List(items) => items.iter().flat_map(|it| it.split(',')).map(plain).collect(),
            Self::Keys(agents) => Ok(agents.into_iter().map(|(code, it)| (code.0, it)).collect()),
        }
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Retirements(BTreeMap<AgentCode, Option<AgentCode>>);

pub(super) fn retirements(generator: &mut SchemaGenerator) -> Schema {
    let code = generator.subschema_for::<AgentCode>();
    json_schema!({
        "type": "object",
        "propertyNames": code,
        "additionalProperties": {"anyOf": [code, {"type": "null"}]},
    })
}

impl Retirements {
    pub(super) fn read(self) -> Retired {
        Retired(self.0.into_iter().map(|(agent, next)| (agent.0, next.map(|it| it.0))).collect())
    }
}
