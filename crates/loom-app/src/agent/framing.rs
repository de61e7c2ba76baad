//! The frame that an agent gives a message, and the sections with which each role writes one.

use std::borrow::Cow;

use clap::Args;
use loom_format::Result;
use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::shapes::{Goal, Item, OneOrMore, SomeText, Texts};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::values::some_words;
use crate::refuse;

/// A body with a role's sections, and `text` in the first of them.
pub fn template(role: &str, text: &str) -> Result<String> {
    let role = role.to_lowercase();
    let headings: &[&str] = match role.trim_start_matches("a-") {
        "architect" => &[
            "Design Proposal",
            "Rationale",
            "Trade-offs",
            "Integration Points",
            "F1 Reversibility Check",
            "Constitutional Compliance",
        ],
        "engineer" => {
            &["Implementation", "Test Coverage", "Constitutional Check", "Diff Summary", "Receipt"]
        }
        "auditor" => &[
            "Review Summary",
            "Constitutional Audit",
            "Issues Found",
            "Verdict",
            "Recommendations",
            "Evidence",
        ],
        "validator" => &[
            "Validation Report",
            "Deployment Plan",
            "Constitutional SEAL",
            "Approval Chain",
            "VAULT999 Receipt",
        ],
        _ => {
            let help = "use architect, engineer, auditor or validator";
            return refuse(format!("there is no role `{role}`"), help);
        }
    };
    let mut sections: Vec<String> = headings.iter().map(|it| format!("## {it}\n")).collect();
    if !text.trim().is_empty() {
        sections[0] += &format!("\n{}\n", text.trim_end());
    }
    Ok(sections.join("\n"))
}

const HEADING: &str = "Frame (routine work needs none)";

// The keys of a frame. Each field is a flag of `loom send`, an argument of MCP's `send`, a key in
// the schema of frontmatter, and a line of the outgoing file, in this order of fields.
#[derive(Clone, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Framing {
    /// How much is at stake: lite, standard, or critical, which needs `risk`, `rollback` and OBS
    /// `evidence`.
    #[arg(long, help_heading = HEADING)]
    #[arg(help = "lite, standard, or critical, which needs --risk, --rollback and OBS --evidence")]
    #[schemars(with = "Shape<String, Intensity>")]
    pub intensity: Option<String>,
    /// What could go wrong.
    #[arg(long, help_heading = HEADING, value_name = "TEXT", allow_hyphen_values = true)]
    #[schemars(with = "Shape<String, Texts>")]
    pub risk: Option<String>,
    /// How to undo it.
    #[arg(long, help_heading = HEADING, value_name = "TEXT", allow_hyphen_values = true)]
    #[schemars(with = "Shape<String, Texts>")]
    pub rollback: Option<String>,
    /// What is known, each item as `OBS: text`, or labelled DER, INT or SPEC.
    #[arg(long, help_heading = HEADING, value_name = "LABEL: TEXT")]
    #[arg(help = "One item, labelled OBS, DER, INT or SPEC")]
    #[schemars(with = "Shape<Vec<String>, OneOrMore<Item>>")]
    pub evidence: Vec<String>,
    /// All four parts, each as `part: text`: outcome, scope, verification and next.
    #[arg(long, help_heading = HEADING, value_name = "PART: TEXT")]
    #[arg(help = "One part, labelled outcome, scope, verification or next; give all four")]
    #[schemars(with = "Shape<Vec<String>, Goal>")]
    pub goal: Vec<String>,
    /// What is left, each item as `Blocking: text`, or labelled Deferred, Out-of-scope or
    /// Informational. A Blocking one stops the joint.
    #[arg(long = "open-item", alias = "open-items", help_heading = HEADING, value_name = "LABEL: TEXT")]
    #[arg(help = "One item, labelled Blocking, Deferred, Out-of-scope or Informational")]
    #[schemars(with = "Shape<Vec<String>, OneOrMore<Item>>")]
    pub open_items: Vec<String>,
    /// Why a verdict is given, or the intensity is lower than it was.
    #[arg(long, help_heading = HEADING, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(help = "Why the intensity is lower than it was")]
    #[schemars(with = "Shape<String, Texts>")]
    pub reason: Option<String>,
    /// All the tools that the work may use. The drift guard holds a joint that adds one.
    #[arg(long, alias = "tool", value_name = "TOOLS", value_delimiter = ',')]
    #[arg(help = "All the tools that the agreed work may use")]
    #[schemars(with = "Shape<Vec<String>, Texts>")]
    pub tools: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub revision: Revision,
}

// The part of a frame that `ack` and `joint` take too.
#[derive(Clone, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Revision {
    /// Why the agreement changes what an earlier one meant. It is a reason, not a yes or no.
    #[arg(long, value_name = "REASON", allow_hyphen_values = true, value_parser = some_words)]
    #[arg(help = "Why the agreement changes what an earlier one meant")]
    #[schemars(with = "Shape<String, SomeText>")]
    pub revises: Option<String>,
}

/// The schema of a key: one as an argument, which is deserialized, and another in a file.
struct Shape<Argument, InFile>(Argument, InFile);

impl<Argument: JsonSchema, InFile: JsonSchema> JsonSchema for Shape<Argument, InFile> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{} or {}", Argument::schema_id(), InFile::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        if generator.contract().is_deserialize() {
            generator.subschema_for::<Argument>()
        } else {
            generator.subschema_for::<InFile>()
        }
    }
}

impl Framing {
    /// The frame as it will be read back.
    pub(super) fn frame(&self) -> Result<Frame> {
        let mut frame = Frame::default();
        for (key, value) in json!(self).as_object().into_iter().flatten() {
            frame.take(key, value);
        }
        if self.intensity.is_some() && frame.intensity.is_none() {
            return refuse("that is not an intensity", "give lite, standard or critical");
        }
        Ok(frame)
    }
}
