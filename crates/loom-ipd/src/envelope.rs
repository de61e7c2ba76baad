//! Class A: resolves the twelve probe fields in order, and never guesses.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::request::Request;
use super::substrate;
use super::wording::quote;
use loom_format::text::{TextError, sha256};

pub(super) const UNRESOLVED: &str = "UNRESOLVED";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Text,
    /// An explicit null says that there is none, which is an answer.
    TextOrNull,
    List,
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) question: &'static str,
    pub(super) shape: Shape,
    pub(super) if_unresolved: Consequence,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Consequence {
    /// The pass halts with this request.
    Halt(&'static str),
    /// The pass goes on in this way.
    Flag(&'static str),
}

pub(super) static FIELDS: [Field; 12] = {
    use Consequence::{Flag, Halt};
    use Shape::{List, Text, TextOrNull};
    const fn field(
        name: &'static str,
        question: &'static str,
        shape: Shape,
        if_unresolved: Consequence,
    ) -> Field {
        Field { name, question, shape, if_unresolved }
    }
    [
        field(
            "intent",
            "What is the intended outcome of this interpretation?",
            Text,
            Halt("say what the pass is for, as in `intent: find repeats`"),
        ),
        field(
            "regime",
            "What governing regime applies to this substrate?",
            Text,
            Flag("null regime"),
        ),
        field(
            "scale",
            "What scale of observation is relevant and valid?",
            Text,
            Flag("no cross-scale inference"),
        ),
        field(
            "transition",
            "What transition type is present or expected?",
            TextOrNull,
            Flag("transition_topology is suppressed"),
        ),
        field(
            "boundary",
            "What boundary condition applies?",
            TextOrNull,
            Flag("transition_topology is suppressed"),
        ),
        field(
            "invariants",
            "What invariants must hold throughout interpretation?",
            List,
            Halt("list what must hold, as in `invariants: [finite]`"),
        ),
        field(
            "modifiers",
            "What modifiers influence the system's behavior?",
            List,
            Flag("unmodified"),
        ),
        field(
            "substrate",
            "What substrate (medium, domain, system) is being probed?",
            Text,
            Halt("name what is probed, as in `substrate: Conditions`"),
        ),
        field(
            "lineage",
            "What upstream dependencies or prior interpretations exist?",
            List,
            Flag("lineage-free"),
        ),
        field(
            "failure_mode",
            "What does collapse, drift, or failure look like for this substrate?",
            Text,
            Flag("class D monitors the pass"),
        ),
        field(
            "time_regime",
            "What is the time-regime (steady-state, transient, cyclic, etc.)?",
            Text,
            Flag("periodicity is suppressed"),
        ),
        field(
            "symmetry",
            "What symmetry or asymmetry structure exists or is expected?",
            Text,
            Flag("local_symmetry is suppressed"),
        ),
    ]
};

pub(super) fn field_names() -> [&'static str; 12] {
    FIELDS.each_ref().map(|field| field.name)
}

/// What the author wrote for a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Absent,
    Null,
    Text(String),
    List(Vec<String>),
}

/// Each field's line and answer, in the order of [`FIELDS`].
pub(super) type Answers = [(Option<usize>, Answer); 12];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Resolution {
    /// With the reason, as in "is absent".
    Unresolved(&'static str),
    Null,
    Text(String),
    List(Vec<String>),
}

/// A filled envelope. It has no method that changes it, so no later class can.
#[derive(Debug)]
pub(super) struct Envelope([Resolution; 12]);

/// Fills the envelope from the answers in `file`, with a request for each hard stop.
pub(super) fn resolve(
    file: &str,
    answers: &Answers,
    substrates: &[String],
) -> (Envelope, Vec<Request>) {
    let mut requests = Vec::new();
    let resolutions = std::array::from_fn(|index| {
        let (field, (line, answer)) = (&FIELDS[index], &answers[index]);
        let mut ask = |cause: String, remedy: String| {
            let request = Request::new(file, TextError::new(*line, cause, remedy));
            requests.push(Request { field: Some(field.name), ..request });
        };
        let resolution = resolve_field(field, answer);
        match (&resolution, field.if_unresolved) {
            (Resolution::Unresolved(reason), Consequence::Halt(remedy)) => {
                ask(format!("`{}` {reason}", field.name), remedy.into());
            }
            (Resolution::Text(name), _) if field.name == "substrate" => {
                if let Some(canonical) = substrate::near_miss(name, substrates) {
                    let cause = format!("{} is close to a canonical substrate name", quote(name));
                    ask(cause, format!("write {}, or a clearly different name", quote(canonical)));
                    return Resolution::Unresolved("is a near miss of a canonical name");
                }
            }
            _ => {}
        }
        resolution
    });
    (Envelope(resolutions), requests)
}

pub(super) fn is_blank(answers: &Answers) -> bool {
    answers.iter().all(|(_, answer)| *answer == Answer::Absent)
}

/// Resolves `lineage` and no other field.
pub(super) fn lineage(answers: &Answers) -> Option<Vec<String>> {
    let (field, (_, answer)) = FIELDS.iter().zip(answers).find(|(it, _)| it.name == "lineage")?;
    match resolve_field(field, answer) {
        Resolution::List(items) => Some(items),
        _ => None,
    }
}

fn resolve_field(field: &Field, answer: &Answer) -> Resolution {
    let is_marked = |text: &String| text.eq_ignore_ascii_case(UNRESOLVED);
    match answer {
        Answer::Absent => Resolution::Unresolved("is absent"),
        Answer::Null if field.shape == Shape::TextOrNull => Resolution::Null,
        Answer::Null => Resolution::Unresolved("is null"),
        Answer::Text(text) if text.is_empty() => Resolution::Unresolved("is empty"),
        Answer::Text(text) if is_marked(text) => Resolution::Unresolved("is marked UNRESOLVED"),
        Answer::Text(text) if field.shape == Shape::List => Resolution::List(vec![text.clone()]),
        Answer::Text(text) => Resolution::Text(text.clone()),
        Answer::List(items) if items.iter().any(is_marked) => {
            Resolution::Unresolved("is marked UNRESOLVED")
        }
        Answer::List(items) => {
            let items: Vec<_> = items.iter().filter(|item| !item.is_empty()).cloned().collect();
            match field.if_unresolved {
                Consequence::Halt(_) if items.is_empty() => Resolution::Unresolved("is empty"),
                _ => Resolution::List(items),
            }
        }
    }
}

impl Envelope {
    pub(super) fn fields(&self) -> impl Iterator<Item = (&'static Field, &Resolution)> {
        FIELDS.iter().zip(&self.0)
    }

    pub(super) fn unresolved(&self) -> impl Iterator<Item = &'static str> {
        let open = self.fields().filter(|(_, value)| matches!(value, Resolution::Unresolved(_)));
        open.map(|(field, _)| field.name)
    }

    pub(super) fn invariants(&self) -> &[String] {
        match self.fields().find(|(field, _)| field.name == "invariants") {
            Some((_, Resolution::List(invariants))) => invariants,
            _ => &[],
        }
    }

    /// The hash of the envelope as compact JSON, the same in whatever syntax it was written.
    pub(super) fn sha256(&self) -> String {
        sha256(json!(self).to_string().as_bytes())
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.fields().map(|(field, resolution)| (field.name, resolution)))
    }
}

impl JsonSchema for Envelope {
    fn schema_name() -> Cow<'static, str> {
        "Envelope".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |field: &Field| {
            let mut schema = match field.shape {
                Shape::Text => json!({"type": "string"}),
                Shape::TextOrNull => json!({"type": ["string", "null"]}),
                Shape::List => json!({"type": ["array", "string"], "items": {"type": "string"}}),
            };
            schema["description"] = field.question.into();
            (field.name, schema)
        };
        let properties: Value = FIELDS.iter().map(property).collect();
        json_schema!({"type": "object", "required": field_names(), "properties": properties})
    }
}

impl Serialize for Resolution {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unresolved(_) => out.serialize_str(UNRESOLVED),
            Self::Null => out.serialize_none(),
            Self::Text(text) => out.serialize_str(text),
            Self::List(items) => items.serialize(out),
        }
    }
}
