//! The keys of frontmatter, each with its description and shape, and the JSON Schema that they make.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::claim::Outcome;
use super::permit::Permit;
use super::scope::Document;
use super::shapes::{OneOrMore, Party, Recipient, References, SomeText, Texts};
use super::signed::Consent;
use crate::json_schema;
use crate::text::keyword;

pub const MOST_AGREEMENT_CHARS: usize = 1000;
const TIME_PATTERN: &str = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ][0-9]{2}:[0-9]{2}.*)?$";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(transform = json_schema::variants_as_keys)]
pub enum Key {
    /// What this answers. null opens a thread.
    #[schemars(with = "References")]
    BackReference,
    /// Another name for `back_reference`.
    #[schemars(with = "References")]
    InReplyTo,
    /// When it was written, such as 2026-05-23T13:41:00-07:00. It wins over the name's time. A date
    /// alone gives the year.
    #[schemars(with = "String", extend("pattern" = TIME_PATTERN))]
    StampedAt,
    /// Gives the year, if it is a date and there is no `stamped_at`.
    #[schemars(with = "Value")]
    Date,
    /// The same as `date`.
    #[schemars(with = "Value")]
    Captured,
    /// The recipients' codes; `all` is the roster. Default: the folder's other parties.
    #[schemars(with = "OneOrMore<Recipient>")]
    To,
    /// Compared in lower case. Default: the slug of the file's name.
    #[schemars(with = "String")]
    Topic,
    /// The one sentence that is proposed or agreed.
    #[schemars(with = "SomeText", extend("maxLength" = MOST_AGREEMENT_CHARS))]
    Agreement,
    /// direction-change, if scope, architecture or a principle shifts, takes the agreement to the
    /// Captain.
    #[schemars(with = "Mode")]
    Mode,
    /// In a joint, full ids whose codes are the name's. Default: each code plus -000.
    #[schemars(with = "Vec<Party>", extend("uniqueItems" = true))]
    Parties,
    /// The keystones that the agreement replaces, by id or by their joints' file names.
    #[schemars(with = "References")]
    Supersedes,
    /// The party that wrote this joint, whose last word the joint then is.
    #[schemars(with = "Party")]
    By,
    /// Files of the same author, or joints of theirs with no row, that are taken back.
    #[schemars(with = "References")]
    Withdraws,
    /// `objection`, `hold`, `withdrawal` or a word like them makes a message that. Any other value
    /// means nothing to loom.
    #[schemars(with = "Value")]
    Kind,
    /// The same as `kind`.
    #[schemars(with = "Value")]
    Type,
    /// The names of the files that were sent with this one.
    #[schemars(with = "Texts")]
    Attachments,
    /// The files that are part of the agreement, each kept beside the ledger under its hash. They
    /// pass to the keystone that replaces it, unless that has the key too.
    #[schemars(with = "Vec<Document>")]
    Documents,
    /// Globs of the code that the agreement governs, as in `.gitignore`. They pass on as documents do;
    /// an empty list drops them.
    #[schemars(with = "Texts")]
    Paths,
    /// Regular expressions. No line that matches one may be added to those files.
    #[schemars(with = "Texts")]
    Forbid,
    /// Those files change only with the Captain's permit.
    #[schemars(with = "Value", extend("enum" = [true, false, "true", "false"]))]
    Lock,
    /// In a request to the Captain, the changes to locked files. loom writes it.
    #[schemars(with = "Vec<Permit>")]
    Permits,
    /// In a claim, the globs of its files.
    #[schemars(with = "Texts")]
    Claims,
    /// When a claim lapses.
    #[schemars(with = "String")]
    Until,
    /// In a file that cites a claim, how that ends.
    #[schemars(with = "Outcome")]
    Outcome,
    /// When a proposal that is still undecided goes to the Captain: a span such as 4h, or a time.
    /// Default: a day.
    #[schemars(with = "String")]
    Due,
    /// In the Captain's answer to something that has no joint, its row as JSON. loom writes it.
    #[schemars(with = "String")]
    Draft,
    /// Which of the drift guard's bands apply.
    #[schemars(with = "String")]
    Locale,
    /// In a seal, the Captain's own words. The body serves too.
    #[schemars(with = "Texts")]
    Conditions,
    /// The SSH signature of the Captain's answer or of an agent's file, with or without armor.
    #[schemars(with = "String")]
    Signature,
    /// In an agent's signed file, the agreement to which it consents. loom writes it.
    #[schemars(with = "Consent")]
    SignedFor,
    /// In a signed answer, the keystones with similar words that stay in force. loom writes it.
    #[schemars(with = "Texts")]
    Leaves,
    /// In a signed answer, the hash of the joint's text that was signed.
    #[schemars(with = "String", extend("pattern" = "^[0-9a-f]{64}$"))]
    SourceSha256,
    /// In a seal: it stands though an auditor or a validator has voided the joint.
    #[schemars(with = "Value", extend("enum" = [true, false, "true", "false"]))]
    Overrule,
    /// In a seal, the file names of the holds that it releases.
    #[schemars(with = "Texts")]
    Releases,
    /// In a notice, the id that awaits the Captain. loom writes it.
    #[schemars(with = "String")]
    Keystone,
    /// In a hold or a note of the drift guard, the branch that it took. loom writes it.
    #[schemars(with = "String")]
    TriadBranchId,
    /// In a hold or a note of the drift guard, the state that it reached. loom writes it.
    #[schemars(with = "String")]
    MrpState,
    /// A joint may not claim the Captain's seal.
    #[schemars(with = "Value", extend("not" = {"type": "string", "pattern": "^[Cc]aptain"}))]
    RatifiedBy,
    /// Makes a TASK file a task, which is held until the Captain seals it.
    #[schemars(with = "Skill")]
    A2aSkill,
    /// The A2A caller's messageId.
    #[schemars(with = "String")]
    A2aMessageId,
    /// The A2A caller's contextId.
    #[schemars(with = "String")]
    A2aContextId,
    /// In the Captain's answer, the file name of the task.
    #[schemars(with = "String")]
    A2aTask,
    /// loom does not follow YAML's merge key.
    #[serde(rename = "<<")]
    #[schemars(with = "Value", extend("not" = {}))]
    Merge,
    /// The schema has this from the frame.
    #[schemars(skip)]
    Reason,
    /// A key of the frame, or one that loom does not know.
    #[serde(other)]
    #[schemars(skip)]
    Other,
}

impl Key {
    /// The key of this name, which is in lower case with `_` between words.
    pub(super) fn named(name: &str) -> Self {
        Self::deserialize(StrDeserializer::<Error>::new(name)).unwrap_or(Self::Other)
    }

    pub(super) fn names_files(self) -> bool {
        matches!(self, Self::BackReference | Self::InReplyTo | Self::Supersedes | Self::Withdraws)
    }

    /// A JSON or YAML file with none of these keys is an attachment.
    pub(super) fn makes_a_message(self) -> bool {
        use Key::{Agreement, By, Mode, Parties, To, Topic};
        self.names_files() || matches!(self, To | Agreement | Mode | Parties | Topic | By)
    }

    pub(super) fn is_time(self) -> bool {
        matches!(self, Self::StampedAt | Self::Captured | Self::Date)
    }
}

/// The YAML frontmatter of a stamped Markdown or text file, or the top-level keys of a JSON or YAML
/// one. Unknown keys are allowed. What a file must have depends on its name, which a schema cannot
/// see: a joint needs `agreement` and `mode`, and all but a signal or a note need `back_reference`.
/// Beyond this schema, loom forgives keys, modes, intensities, skills and codes in another case or
/// with `-`, `_` or a space; several codes in one text, as in `to: AZL, BOW`; a number where text
/// is due; nested lists; an optional key left empty; `overrule: yes`; any shape under the keys of a
/// frame; and a `goal` as one text. `loom validate` has the last word.
#[derive(JsonSchema)]
#[schemars(title = "loom frontmatter", extend("dependentSchemas" = {
    "agreement": {"anyOf": [{"required": ["back_reference"]}, {"required": ["in_reply_to"]}]},
    "a2a_skill": {"required": ["to"], "properties": {"to": {"minItems": 1, "maxItems": 1}}},
}))]
pub struct AllKeys<F> {
    #[schemars(flatten)]
    pub common: Key,
    #[schemars(flatten)]
    pub frame: F,
}

/// The schema of frontmatter. `F` is the type from which the keys of a frame are written.
pub fn schema<F: JsonSchema>() -> Schema {
    let mut schema = json_schema::of::<AllKeys<F>>(SchemaSettings::draft2020_12().for_serialize());
    // A key that has no value is not written.
    schema.remove("required");
    schema
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Mode {
    CourseMaintenance,
    DirectionChange,
}

impl Mode {
    pub fn parse(text: &str) -> Option<Self> {
        match keyword(text).as_str() {
            "course_maintenance" => Some(Self::CourseMaintenance),
            "direction_change" => Some(Self::DirectionChange),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::CourseMaintenance => "course-maintenance",
            Self::DirectionChange => "direction-change",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(inline)]
pub enum Skill {
    #[schemars(rename = "agent-dispatch")]
    Dispatch,
    #[schemars(rename = "agent-handoff")]
    Handoff,
}

impl Skill {
    pub fn parse(text: &str) -> Option<Self> {
        match keyword(text).trim_start_matches("agent_") {
            "dispatch" => Some(Self::Dispatch),
            "handoff" => Some(Self::Handoff),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dispatch => "agent-dispatch",
            Self::Handoff => "agent-handoff",
        }
    }
}
