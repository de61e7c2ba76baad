//! JSON Schemas of a signal and of `interpretation.json`, derived from the types that hold them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, RestrictFormats};
use serde_json::{Value, json};

use super::envelope::Envelope;
use super::handoff;
use super::interpretation::Interpretation;
use super::signal::Signal;
use super::signal::keys::{GROUPS, WRAPPERS};

/// A stored report may lack these keys.
const OPTIONAL_IN_A_REPORT: [&str; 11] = [
    "timestamp",
    "handoffs",
    "substrates",
    "lineage_map",
    "audit",
    "files",
    "axis",
    "totals",
    "column",
    "columns",
    "invariant_checks",
];

/// A signal, with or without its wrappers. No key is required, since a pass asks for what it lacks.
pub fn signal_schema() -> Value {
    let optional = RecursiveTransform(|it: &mut schemars::Schema| drop(it.remove("required")));
    let mut schema = derive::<Signal>("IPD_12 signal", settings().with_transform(optional));
    let properties = schema["properties"].as_object_mut().expect("a signal has keys");
    // The types hold the settings side by side, and a signal has them in groups.
    for (path, keys) in GROUPS.into_iter().rev() {
        let inner: Value = keys.iter().map(|&key| (key, properties.shift_remove(key))).collect();
        let group = json!({"type": "object", "properties": inner, "additionalProperties": false});
        properties.insert(path.rsplit('.').next().unwrap_or(path).into(), group);
    }
    properties.insert("metadata".into(), json!({"type": "object"}));
    for (wrapper, keys) in WRAPPERS {
        let inner: Value = keys.iter().map(|&key| (key, properties[key].clone())).collect();
        properties.insert(wrapper.into(), json!({"type": "object", "properties": inner}));
    }
    let envelope = derive::<Envelope>("envelope", settings());
    properties.extend(envelope["properties"].as_object().cloned().unwrap_or_default());
    schema
}

/// The schema of `interpretation.json`.
pub fn report_schema() -> Value {
    let mut schema = derive::<Interpretation>("IPD_12 interpretation", settings().for_serialize());
    let required = schema["required"].as_array_mut().expect("a report has required keys");
    required.retain(|key| OPTIONAL_IN_A_REPORT.iter().all(|optional| key != optional));
    let package = json!({"type": "object", "required": handoff::KEYS});
    schema["properties"]["handoffs"]["items"] = package;
    schema
}

/// Everything stands in place, and without formats such as `uint`, which strict validators refuse.
fn settings() -> SchemaSettings {
    let inline = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    inline.with_transform(RestrictFormats::default())
}

fn derive<T: JsonSchema>(title: &str, settings: SchemaSettings) -> Value {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    // It would be that of a flattened part, not of the whole.
    schema.remove("description");
    schema.into()
}
