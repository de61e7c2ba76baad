//! The guardian's entries in a report.

use schemars::JsonSchema;
use serde::Serialize;

pub(super) const SIGNALS: [&str; 3] = ["WARN", "RESET", "HALT"];
pub(super) const RULES: [&str; 6] = [
    "session_anchor",
    "handoff",
    "envelope_integrity",
    "invariant",
    "output_contract",
    "prohibited_content",
];

/// One line of the drift log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Entry {
    #[schemars(extend("enum" = SIGNALS))]
    pub signal: &'static str,
    #[schemars(extend("enum" = RULES))]
    pub rule: &'static str,
    pub message: String,
}

impl Entry {
    pub(super) fn halt(rule: &'static str, message: String) -> Self {
        Self { signal: "HALT", rule, message }
    }
}
