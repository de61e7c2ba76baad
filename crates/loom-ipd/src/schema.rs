//! JSON Schemas of a signal and of `interpretation.json`, for editors and other programs.

use serde_json::{Value, json};

use super::drift::ANCHOR;
use super::envelope::{FIELDS, Field, Shape};
use super::interpretation::NOTES;
use super::operators::Operator;
use super::task::Task;
use super::{drift_log, handoff};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

fn of_type(name: &str) -> Value {
    json!({"type": name})
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn or_null(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

fn share() -> Value {
    json!({"type": "number", "minimum": 0, "maximum": 1})
}

fn whole(least: u8) -> Value {
    json!({"type": "integer", "minimum": least})
}

/// An object that has all of these keys, and may have more.
fn record(properties: Value) -> Value {
    let keys: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({"type": "object", "required": keys, "properties": properties})
}

/// An object that may have these keys, and no other.
fn closed(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn fields() -> Value {
    let field = |field: &Field| {
        let types = match field.shape {
            Shape::Text => json!("string"),
            Shape::TextOrNull => json!(["string", "null"]),
            Shape::List => json!(["array", "string"]),
        };
        (
            field.name,
            json!({"description": field.question, "type": types, "items": of_type("string")}),
        )
    };
    FIELDS.iter().map(field).collect()
}

/// A signal, with or without its wrappers.
pub fn signal_schema() -> Value {
    let text = of_type("string");
    let query = closed(json!({
        "select": {"type": "array", "minItems": 1, "items": {"enum": Operator::ALL.map(|it| it.0)}},
        "where": closed(json!({
            "min_similarity": share(),
            "min_repetition": whole(2),
            "max_drift": {"type": ["number", "null"], "minimum": 0},
        })),
    }));
    let binding = closed(json!({
        "signal_source": text,
        "stream_key": {"type": ["string", "integer"]},
        "decimal": {"enum": ["point", "comma"]},
    }));
    let input = json!({
        "signal_id": text,
        "stream": or_null(list(json!({"type": ["number", "string", "object", "null"]}))),
        "metadata": of_type("object"),
    });
    let request = json!({"query": query, "input_binding": binding});
    let mut schema = json!({
        "$schema": DIALECT,
        "title": "IPD_12 signal",
        "type": "object",
        "properties": {
            "task": {"enum": Task::ALL.map(|it| it.0)},
            "session_anchor": {"const": ANCHOR},
            "timestamp": text,
            "raw_query": text,
            "envelope": {"type": ["object", "string"], "properties": fields()},
            "envelope_sha256": text,
            "signal_input": {"type": "object", "properties": input},
            "query_envelope": {"type": "object", "properties": request},
            "interpreter_config": closed(json!({
                "normalization": {"enum": ["none", "zscore", "minmax"]},
                "similarity_metric": {"enum": ["cosine", "euclidean", "correlation"]},
                "windowing": closed(json!({"enabled": of_type("boolean"), "window_sizes": list(whole(2))})),
                "max_pattern_sets": whole(1),
            })),
            "substrates": list(json!({"$ref": "#"})),
            "reports": list(text.clone()),
        },
    });
    for wrapped in [fields(), input, request] {
        for (key, value) in wrapped.as_object().into_iter().flatten() {
            schema["properties"][key] = value.clone();
        }
    }
    schema
}

/// The keys that came after the first reports were stored are not required.
pub fn report_schema() -> Value {
    let (text, texts) = (of_type("string"), list(of_type("string")));
    let maybe_text = or_null(text.clone());
    let table = |values: &Value| json!({"type": "object", "additionalProperties": values});
    let entries = list(record(json!({
        "signal": {"enum": ["WARN", "RESET", "HALT"]}, "rule": {"enum": drift_log::RULES}, "message": text,
    })));
    let mut schema = record(json!({
        "format": {"const": 1},
        "task": {"enum": Task::ALL.map(|it| it.0)},
        "status": {"enum": ["complete", "halted", "withheld"]},
        "summary": text,
        "signal": text,
        "signal_id": maybe_text,
        "raw_query": maybe_text,
        "inputs_sha256": text,
        "requests": list(record(json!({
            "field": maybe_text, "file": text, "line": or_null(whole(1)), "cause": text, "remedy": text,
        }))),
        "envelope": or_null(record(fields())),
        "envelope_sha256": maybe_text,
        "unresolved": texts,
        "stream": or_null(record(json!({
            "file": text, "column": maybe_text, "kind": {"enum": ["numeric", "symbolic"]},
            "length": whole(0), "gaps": whole(0),
        }))),
        "settings": or_null(of_type("object")),
        "suppressed": table(&text),
        "invariants": table(&json!({"enum": ["held", "violated", "unchecked"]})),
        "invariant_details": table(&text),
        "patterns": or_null(list(record(json!({
            "pattern": of_type("array"), "position": whole(0), "positions": list(whole(0)),
            "similarity_range": list(share()), "expected_by_chance": of_type("number"),
        })))),
        "periodicity": or_null(record(json!({"period": or_null(of_type("number")), "confidence": share()}))),
        "local_symmetry": or_null(record(json!({"symmetry_score": share(), "regions": texts}))),
        "transition_topology": or_null(record(json!({
            "transitions": list(record(json!({"type": text, "location": whole(0), "confidence": share()}))),
            "segments": of_type("array"), "edges": of_type("array"),
        }))),
        "remarks": texts,
        "drift_log": entries,
        "notes": {"const": NOTES},
    }));
    let link = record(json!({"name": text, "state": text, "upstream": texts}));
    let audit = record(json!({"report": text, "clear": of_type("boolean"), "entries": entries}));
    for (key, value) in [
        ("timestamp", text),
        ("handoffs", list(json!({"type": "object", "required": handoff::KEYS}))),
        ("substrates", or_null(list(json!({"$ref": "#"})))),
        ("lineage_map", or_null(list(link))),
        ("audit", or_null(list(audit))),
        ("files", texts),
    ] {
        schema["properties"][key] = value;
    }
    schema["$schema"] = DIALECT.into();
    schema["title"] = "IPD_12 interpretation".into();
    schema
}
