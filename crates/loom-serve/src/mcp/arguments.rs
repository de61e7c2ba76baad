//! Arguments as models really send them: `""` for an unused one, and a number, a flag or a list as text.

use loom_format::{Error, Result};
use rmcp::model::Tool;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The lists whose items may have commas in them, and so are given one to a line.
const BY_LINE: [&str; 5] = ["evidence", "goal", "open_items", "paths", "forbid"];

fn is_unused(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty()) || *value == json!([])
}

/// The value that was meant, for a key of this JSON type.
fn meant(key: &str, kind: &str, value: Value) -> Value {
    match (kind, value) {
        ("array", Value::String(text)) => match serde_json::from_str(&text) {
            Ok(Value::Array(items)) if items.iter().all(Value::is_string) => {
                meant(key, kind, items.into())
            }
            Ok(parts @ Value::Object(_)) => meant(key, kind, parts),
            _ => meant(
                key,
                kind,
                text.split(if BY_LINE.contains(&key) { '\n' } else { ',' })
                    .map(|it| if key == "forbid" { it } else { it.trim() })
                    .collect(),
            ),
        },
        ("array", Value::Object(parts)) if key == "goal" => parts
            .iter()
            .map(|(part, text)| format!("{part}: {}", text.as_str().unwrap_or_default()))
            .collect(),
        ("array", Value::Array(items)) => items
            .into_iter()
            .filter(|it| !is_unused(it))
            .map(|it| meant(key, "string", it))
            .collect(),
        ("boolean" | "integer" | "number", Value::String(text)) => {
            serde_json::from_str(&text.to_lowercase()).map_or(text.into(), |it: Value| {
                if it.is_string() { it } else { meant(key, kind, it) }
            })
        }
        ("integer", Value::Number(number)) => number
            .as_f64()
            .filter(|it| it.fract() == 0.0 && *it >= 0.0)
            .map_or(number.into(), |it| json!(it as u64)),
        ("boolean", Value::Number(number)) => (number.as_f64() != Some(0.0)).into(),
        ("string", Value::Number(number)) => number.to_string().into(),
        (_, value) => value,
    }
}

/// Checks the arguments against the tool's schema.
pub(super) fn parse<T: DeserializeOwned>(tool: &Tool, given: Map<String, Value>) -> Result<T> {
    let (name, schema) = (&*tool.name, tool.schema_as_json_value());
    let known = schema["properties"].as_object().cloned().unwrap_or_default();
    let keys = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
    let refuse = |cause: String| Error::refused(cause, format!("{name} takes: {keys}"));
    let mut taken = Map::new();
    for (key, value) in given.into_iter().filter(|it| !is_unused(&it.1)) {
        let property =
            known.get(&key).ok_or_else(|| refuse(format!("{name} has no argument `{key}`")))?;
        let value = meant(&key, property["type"].as_str().unwrap_or_default(), value);
        taken.extend((!is_unused(&value)).then_some((key, value)));
    }
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(key) = required.find(|key| !taken.contains_key(*key)) {
        return Err(refuse(format!("{name} needs `{key}`")));
    }
    serde_json::from_value(json!({name: taken})).map_err(|error| {
        match error.to_string().split_once("\nhelp: ") {
            Some((cause, help)) => Error::refused(cause, help),
            None => refuse(error.to_string()),
        }
    })
}
