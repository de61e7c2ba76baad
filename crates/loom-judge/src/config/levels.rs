//! `rules:` in `loom.yaml`, whose keys are the names of the rules.

use std::fmt;
use std::sync::LazyLock;

use loom_format::rule::Levels;
use loom_format::{Rule, Severity};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::{Map, json};

use super::reader::{KEY, refusal};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Off,
    Warn,
    False,
}

#[derive(Default, JsonSchema)]
#[schemars(inline, schema_with = "schema")]
pub(super) struct Section(pub(super) Levels);

fn schema(generator: &mut SchemaGenerator) -> Schema {
    let levels = generator.definitions_mut();
    levels.insert("error".into(), json!({"const": "error"}));
    levels.insert("warning".into(), json!({"enum": ["error", "warning", "off", false]}));
    let keys = Rule::ALL.iter().map(|rule| rule.explanation()).map(|rule| {
        let levels = format!("#/$defs/{}", rule.severity.as_str());
        (rule.name.to_owned(), json!({"description": rule.summary, "$ref": levels}))
    });
    json_schema!({"type": "object", "properties": Map::from_iter(keys)})
}

impl<'de> Deserialize<'de> for Section {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Rule::names().collect());
        from.deserialize_struct("rules", &NAMES, Self::default())
    }
}

impl<'de> Visitor<'de> for Section {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("rules with their levels")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        let refuse = |cause, help| Err(Error::custom(refusal(format!("{KEY} {cause}"), help)));
        while let Some((name, level)) = entries.next_entry::<String, _>()? {
            let rule = Rule::named(&name).ok_or_else(|| Error::unknown_field(&name, &[]))?;
            let severity = match level {
                None => return refuse("has no level", "write error, warning or off"),
                Some(Level::Error) => Some(Severity::Error),
                Some(_) if rule.explanation().severity == Severity::Error => {
                    let help = "remove the line; only warnings can be raised or turned off";
                    return refuse("is an error, and cannot be lowered", help);
                }
                Some(Level::Warning | Level::Warn) => Some(Severity::Warning),
                Some(Level::Off | Level::False) => None,
            };
            self.0.0.insert(rule, severity);
        }
        Ok(self)
    }
}
