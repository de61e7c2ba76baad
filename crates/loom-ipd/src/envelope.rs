//! Class A: resolves the twelve probe fields in order, and never guesses.

use std::borrow::Cow;

use Consequence::{Flag, Halt};
use Shape::{List, Text, TextOrNull};
use loom_format::TextError;
use loom_format::text::sha256;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::request::Request;
use super::substrate;
use super::wording::quote;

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

impl Field {
    const fn new(name: &'static str, shape: Shape, if_unresolved: Consequence) -> Self {
        Self { name, question: "", shape, if_unresolved }
    }

    const fn asks(self, question: &'static str) -> Self {
        Self { question, ..self }
    }
}

pub(super) static FIELDS: [Field; 12] = [
    Field::new("intent", Text, Halt("say what the pass is for, as in `intent: find repeats`"))
        .asks("What is the intended outcome of this interpretation?"),
    Field::new("regime", Text, Flag("null regime"))
        .asks("What governing regime applies to this substrate?"),
    Field::new("scale", Text, Flag("no cross-scale inference"))
        .asks("What scale of observation is relevant and valid?"),
    Field::new("transition", TextOrNull, Flag("transition_topology is suppressed"))
        .asks("What transition type is present or expected?"),
    Field::new("boundary", TextOrNull, Flag("transition_topology is suppressed"))
        .asks("What boundary condition applies?"),
    Field::new("invariants", List, Halt("list what must hold, as in `invariants: [finite]`"))
        .asks("What invariants must hold throughout interpretation?"),
    Field::new("modifiers", List, Flag("unmodified"))
        .asks("What modifiers influence the system's behavior?"),
    Field::new("substrate", Text, Halt("name what is probed, as in `substrate: Conditions`"))
        .asks("What substrate (medium, domain, system) is being probed?"),
    Field::new("lineage", List, Flag("lineage-free"))
        .asks("What upstream dependencies or prior interpretations exist?"),
    Field::new("failure_mode", Text, Flag("class D monitors the pass"))
        .asks("What does collapse, drift, or failure look like for this substrate?"),
    Field::new("time_regime", Text, Flag("periodicity is suppressed"))
        .asks("What is the time-regime (steady-state, transient, cyclic, etc.)?"),
    Field::new("symmetry", Text, Flag("local_symmetry is suppressed"))
        .asks("What symmetry or asymmetry structure exists or is expected?"),
];

pub(super) fn field_names() -> [&'static str; 12] {
    FIELDS.each_ref().map(|field| field.name)
}

fn place_of(name: &str) -> usize {
    FIELDS.iter().position(|field| field.name == name).expect("one of the twelve fields")
}

/// What the author wrote for a field, or what that resolves to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub(super) enum Answer {
    /// With the reason, as in "is absent".
    Unresolved(#[serde(serialize_with = "without_reason")] &'static str),
    Null,
    Text(String),
    List(Vec<String>),
}

pub(super) const ABSENT: Answer = Answer::Unresolved("is absent");

/// Each field's line and answer, in the order of [`FIELDS`].
pub(super) type Answers = [(Option<usize>, Answer); 12];

/// A filled envelope. It has no method that changes it, so no later class can.
#[derive(Debug)]
pub(super) struct Envelope([Answer; 12]);

/// Fills the envelope from the answers in `file`, with a request for each hard stop.
pub(super) fn resolve(file: &str, answers: &Answers, known: &[String]) -> (Envelope, Vec<Request>) {
    let mut requests = Vec::new();
    let resolved = std::array::from_fn(|index| {
        let (field, (line, answer)) = (&FIELDS[index], &answers[index]);
        let mut ask = |cause: String, remedy: String| {
            let request = Request::new(file, TextError::new(*line, cause, remedy));
            requests.push(Request { field: Some(field.name), ..request });
        };
        let resolved = resolve_field(field, answer);
        match (&resolved, field.if_unresolved) {
            (Answer::Unresolved(reason), Halt(remedy)) => {
                ask(format!("`{}` {reason}", field.name), remedy.into());
            }
            (Answer::Text(name), _) if field.name == "substrate" => {
                if let Some(canonical) = substrate::near_miss(name, known) {
                    let cause = format!("{} is close to a canonical substrate name", quote(name));
                    ask(cause, format!("write {}, or a clearly different name", quote(canonical)));
                    return Answer::Unresolved("is a near miss of a canonical name");
                }
            }
            _ => {}
        }
        resolved
    });
    (Envelope(resolved), requests)
}

pub(super) fn is_blank(answers: &Answers) -> bool {
    answers.iter().all(|(_, answer)| *answer == ABSENT)
}

/// Resolves `lineage` and no other field.
pub(super) fn lineage(answers: &Answers) -> Option<Vec<String>> {
    let place = place_of("lineage");
    match resolve_field(&FIELDS[place], &answers[place].1) {
        Answer::List(items) => Some(items),
        _ => None,
    }
}

fn resolve_field(field: &Field, answer: &Answer) -> Answer {
    const MARKED: Answer = Answer::Unresolved("is marked UNRESOLVED");
    let is_marked = |text: &String| text.eq_ignore_ascii_case(UNRESOLVED);
    match answer {
        Answer::Null if field.shape != TextOrNull => Answer::Unresolved("is null"),
        Answer::Text(text) if text.is_empty() => Answer::Unresolved("is empty"),
        Answer::Text(text) if is_marked(text) => MARKED,
        Answer::Text(text) if field.shape == List => Answer::List(vec![text.clone()]),
        Answer::List(items) if items.iter().any(is_marked) => MARKED,
        Answer::List(items) => {
            let items: Vec<_> = items.iter().filter(|item| !item.is_empty()).cloned().collect();
            match field.if_unresolved {
                Halt(_) if items.is_empty() => Answer::Unresolved("is empty"),
                _ => Answer::List(items),
            }
        }
        _ => answer.clone(),
    }
}

impl Envelope {
    pub(super) fn fields(&self) -> impl Iterator<Item = (&'static Field, &Answer)> {
        FIELDS.iter().zip(&self.0)
    }

    pub(super) fn unresolved(&self) -> impl Iterator<Item = &'static str> {
        let open = self.fields().filter(|(_, value)| matches!(value, Answer::Unresolved(_)));
        open.map(|(field, _)| field.name)
    }

    pub(super) fn invariants(&self) -> &[String] {
        if let Answer::List(items) = &self.0[place_of("invariants")] { items } else { &[] }
    }

    pub(super) fn substrate(&self) -> Option<&str> {
        if let Answer::Text(name) = &self.0[place_of("substrate")] { Some(name) } else { None }
    }

    /// The hash of the envelope as compact JSON, the same in whatever syntax it was written.
    pub(super) fn sha256(&self) -> String {
        sha256(json!(self).to_string().as_bytes())
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.fields().map(|(field, resolved)| (field.name, resolved)))
    }
}

impl JsonSchema for Envelope {
    fn schema_name() -> Cow<'static, str> {
        "Envelope".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |field: &Field| {
            let mut schema = match field.shape {
                Text => json!({"type": "string"}),
                TextOrNull => json!({"type": ["string", "null"]}),
                List => json!({"type": ["array", "string"], "items": {"type": "string"}}),
            };
            schema["description"] = field.question.into();
            (field.name, schema)
        };
        let properties: Value = FIELDS.iter().map(property).collect();
        json_schema!({"type": "object", "required": field_names(), "properties": properties})
    }
}

fn without_reason<S: Serializer>(_reason: &str, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(UNRESOLVED)
}
