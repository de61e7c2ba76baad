//! JSON Schemas, derived from the types that loom reads and writes.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Map, Value, json};

/// The schema of a type. An `Option` in it is a key that may be left out, and not a `null`.
pub fn of<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<T>()
}

/// Takes out what only the Rust source explains: line breaks, number formats and empty defaults.
fn tidy(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    let empty = [json!(null), json!(false), json!(""), json!([])];
    keywords.retain(|key, value| match &**key {
        "default" => !empty.contains(value),
        _ => key != "format" && key != "writeOnly",
    });
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(refuse_null);
    }
}

fn refuse_null(property: &mut Map<String, Value>) {
    let nulls =
        [("type", json!("null")), ("enum", json!(null)), ("anyOf", json!({"type": "null"}))];
    for (keyword, null) in nulls {
        let Some(Value::Array(choices)) = property.get_mut(keyword) else { continue };
        choices.retain(|choice| *choice != null);
        match &choices.clone()[..] {
            [only] if keyword == "type" => property[keyword] = only.clone(),
            [Value::Object(only)] => {
                property.shift_remove(keyword);
                for (key, value) in only {
                    property.entry(key).or_insert(value.clone());
                }
            }
            _ => {}
        }
    }
}

/// Turns the schema of an enum into that of an object with one optional key for each variant.
pub fn variants_as_keys(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.remove("oneOf") else { return };
    let mut keys = Map::new();
    for variant in variants.iter().filter_map(Value::as_object) {
        let wrapping = ["type", "properties", "required", "additionalProperties"];
        let own = variant.iter().filter(|(keyword, _)| !wrapping.contains(&keyword.as_str()));
        for (name, content) in variant["properties"].as_object().into_iter().flatten() {
            let mut key = content.as_object().cloned().unwrap_or_default();
            key.extend(own.clone().map(|(keyword, value)| (keyword.clone(), value.clone())));
            keys.insert(name.clone(), key.into());
        }
    }
    *schema = json_schema!({"type": "object", "properties": keys});
}
