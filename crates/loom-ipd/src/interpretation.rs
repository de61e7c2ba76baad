//! The result of a pass, in the shape of `interpretation.json`.
//!
//! This is a stored format: add keys, but never rename, remove or retype one.

use std::collections::BTreeMap;

use loom_format::TextError;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::drift_log::Entry;
use super::envelope::Envelope;
use super::invariants::{Check, Outcome};
use super::listing::{AxisFacts, Totals};
use super::named_enum::named_enum;
use super::operators::{Operator, Stream};
use super::request::Request;
use super::selection::{Findings, Suppression};
use super::signal::Config;
use super::stream::Axis;
use super::task::Task;
use super::wording::quote;

const FORMAT: u32 = 1;
/// The annotation that every result carries, whatever its status.
pub(super) const NOTES: &str = "Structural interpretation only; no semantic inference.";

named_enum! {
    #[derive(Default)]
    pub enum Status {
        Complete = "complete",
        /// The pass stopped, and says what it needs.
        #[default]
        Halted = "halted",
        /// An invariant is violated, so the operators' output is kept back.
        Withheld = "withheld",
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Interpretation {
    #[schemars(extend("const" = FORMAT))]
    pub(super) format: u32,
    pub(super) task: Task,
    pub(super) status: Status,
    pub(super) summary: String,
    pub(super) signal: String,
    pub(super) signal_id: Option<String>,
    pub(super) raw_query: Option<String>,
    pub(super) inputs_sha256: String,
    pub(super) requests: Vec<Request>,
    pub(super) envelope: Option<Envelope>,
    pub(super) envelope_sha256: Option<String>,
    pub(super) unresolved: Vec<&'static str>,
    pub(super) stream: Option<StreamFacts>,
    /// The key of its column, if it is one of several.
    pub(super) column: Option<String>,
    /// The stream itself, for the plot.
    #[serde(skip)]
    pub(super) samples: Option<Stream>,
    #[serde(skip)]
    pub(super) axis: Option<Axis>,
    #[serde(rename = "axis")]
    pub(super) axis_facts: Option<AxisFacts>,
    #[schemars(with = "Option<Map<String, Value>>")]
    pub(super) settings: Option<Config>,
    #[serde(serialize_with = "first_causes")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub(super) suppressed: Vec<Suppression>,
    #[serde(flatten, serialize_with = "outcomes_and_details")]
    #[schemars(with = "InvariantTables")]
    pub(super) invariants: Vec<Check>,
    pub(super) invariant_checks: Vec<Checked>,
    #[serde(flatten)]
    pub(super) findings: Findings,
    pub(super) totals: Option<Totals>,
    pub(super) remarks: Vec<String>,
    pub(super) drift_log: Vec<Entry>,
    pub(super) timestamp: String,
    pub(super) handoffs: Vec<Value>,
    /// T-09: each substrate's own result.
    pub(super) substrates: Option<Vec<Interpretation>>,
    /// Where each column of a table has a pass: its own result.
    pub(super) columns: Option<Vec<Interpretation>>,
    /// T-10: the signal and what lies upstream.
    pub(super) lineage_map: Option<Vec<Link>>,
    /// T-08: what the audit found in each report.
    pub(super) audit: Option<Vec<Audit>>,
    /// The report's other files: the one for people, then the plots.
    pub(super) files: Vec<String>,
    #[schemars(extend("const" = NOTES))]
    pub(super) notes: &'static str,
}

/// The check of the invariants that followed one operator.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Checked {
    pub(super) after: Operator,
    pub(super) violated: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct StreamFacts {
    pub(super) file: String,
    pub(super) column: Option<String>,
    #[schemars(extend("enum" = ["numeric", "symbolic"]))]
    pub(super) kind: &'static str,
    /// Gaps included.
    pub(super) length: usize,
    pub(super) gaps: usize,
}

/// The signal or one of its upstream sources.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Link {
    pub(super) name: String,
    /// `traced`: its lineage was read. `unresolved`: its envelope gives none. `declared`: it is
    /// no file with an envelope. `unopened`: it lies past the limit.
    pub(super) state: &'static str,
    pub(super) upstream: Vec<String>,
}

/// One report's part of the audit log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Audit {
    pub report: String,
    /// The status that the report gives itself.
    #[schemars(skip)]
    pub(super) status: Option<String>,
    pub clear: bool,
    /// What the report's own drift log holds, then what the audit found.
    pub entries: Vec<Entry>,
    #[schemars(skip)]
    pub(super) notes: &'static str,
}

impl Interpretation {
    /// A result with nothing in it yet. It is halted until a pass says otherwise.
    pub(super) fn new(task: Task, signal: &str, inputs_sha256: &str, timestamp: &str) -> Self {
        let blank = Self { format: FORMAT, notes: NOTES, ..Self::default() };
        let [signal, inputs_sha256, timestamp] = [signal, inputs_sha256, timestamp].map(Into::into);
        Self { task, signal, inputs_sha256, timestamp, ..blank }
    }

    /// Asks for something of the signal itself.
    pub(super) fn ask(&mut self, error: TextError) {
        self.requests.push(Request::new(&self.signal, error));
    }

    /// The results of its substrates or its columns.
    pub(super) fn members(&self) -> Option<&[Self]> {
        self.substrates.as_deref().or(self.columns.as_deref())
    }

    /// What tells a member of this result from the others.
    pub(super) fn name_of<'a>(&self, member: &'a Self) -> &'a str {
        let name =
            if self.columns.is_some() { member.column.as_deref() } else { member.substrate() };
        name.unwrap_or(super::envelope::UNRESOLVED)
    }

    /// A position with its date or label.
    pub(super) fn place(&self, position: usize) -> String {
        self.axis.as_ref().map_or(position.to_string(), |it| {
            format!("{position} ({})", quote(&it.label(position)))
        })
    }

    /// The period as a span of time.
    pub(super) fn duration(&self) -> Option<String> {
        self.axis.as_ref()?.span(self.findings.periodicity?.period?)
    }

    pub(super) fn substrate(&self) -> Option<&str> {
        self.envelope.as_ref()?.substrate()
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

fn first_causes<S: Serializer>(suppressed: &[Suppression], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(suppressed.iter().map(|it| (it.operator, it.obstacle)))
}

#[derive(Serialize, JsonSchema)]
struct InvariantTables {
    #[schemars(with = "BTreeMap<String, Outcome>")]
    invariants: Value,
    #[schemars(with = "BTreeMap<String, String>")]
    invariant_details: Value,
}

fn outcomes_and_details<S: Serializer>(checks: &[Check], out: S) -> Result<S::Ok, S::Error> {
    let table = |value: fn(&Check) -> &str| -> Value {
        checks.iter().map(|check| (check.invariant.as_str(), value(check))).collect()
    };
    let invariants = table(|check| check.outcome.as_str());
    InvariantTables { invariants, invariant_details: table(|check| &check.detail) }.serialize(out)
}
