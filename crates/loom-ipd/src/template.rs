//! A signal to fill in. It answers nothing for its author.

use serde_json::{Value, json};

use super::document::Syntax;
use super::envelope::{Consequence, FIELDS, Shape, UNRESOLVED};
use super::signal::ANCHOR;

/// The text for a file of this name. `None` if such a file cannot hold an envelope.
pub fn template(name: &str) -> Option<String> {
    Some(match Syntax::of(name, b"---")? {
        Syntax::Json => format!("{:#}\n", template_tree()),
        Syntax::Yaml => yaml(),
        Syntax::Frontmatter => format!("---\n{}---\n", yaml()),
    })
}

/// JSON has no comments, so the questions stand under a key that a pass ignores.
pub fn template_tree() -> Value {
    json!({
        "session_anchor": ANCHOR,
        "task": "T-01",
        "questions": Value::from_iter(FIELDS.iter().map(|field| (field.name, field.question))),
        "envelope": Value::from_iter(FIELDS.iter().map(|field| (field.name, UNRESOLVED))),
        "signal_input": {"stream": null},
    })
}

fn yaml() -> String {
    let mut text = format!("session_anchor: {ANCHOR}\ntask: T-01\n\nenvelope:\n");
    for (field, number) in FIELDS.iter().zip(1..) {
        let shape = match field.shape {
            Shape::Text => "",
            Shape::TextOrNull => "Write null for none. ",
            Shape::List => "A list. ",
        };
        let advice = match field.if_unresolved {
            Consequence::Halt(remedy) => format!("Required: {remedy}"),
            Consequence::Flag(consequence) => format!("If unresolved: {consequence}"),
        };
        text += &format!("  # {number}. {}\n  # {shape}{advice}.\n", field.question);
        text += &format!("  {}: {UNRESOLVED}\n", field.name);
    }
    text + "
# Put a CSV file with the same stem beside this one, or use one of these:
# stream: [1, 4, 2, 1, 4, 2]
# input_binding: {signal_source: data.csv, stream_key: value}

query:
  select: [pattern, periodicity, local_symmetry, transition_topology]
  where: {min_similarity: 0.8, min_repetition: 2}

interpreter_config:
  normalization: zscore      # none, zscore or minmax
  similarity_metric: cosine  # cosine, euclidean or correlation
  # windowing: {window_sizes: [8, 16, 32]}
"
}
