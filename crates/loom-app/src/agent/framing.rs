//! The frame that an agent gives a message, and the sections with which each role writes one.

use serde::Deserialize;
use serde_json::json;

use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::outgoing::OutgoingFile;
use loom_format::error::{Error, Result};

const TEMPLATES: [(&str, &[&str]); 4] = [
    (
        "architect",
        &[
            "Design Proposal",
            "Rationale",
            "Trade-offs",
            "Integration Points",
            "F1 Reversibility Check",
            "Constitutional Compliance",
        ],
    ),
    (
        "engineer",
        &["Implementation", "Test Coverage", "Constitutional Check", "Diff Summary", "Receipt"],
    ),
    (
        "auditor",
        &[
            "Review Summary",
            "Constitutional Audit",
            "Issues Found",
            "Verdict",
            "Recommendations",
            "Evidence",
        ],
    ),
    (
        "validator",
        &[
            "Validation Report",
            "Deployment Plan",
            "Constitutional SEAL",
            "Approval Chain",
            "VAULT999 Receipt",
        ],
    ),
];

/// A body with a role's sections, and `text` in the first of them.
pub fn template(role: &str, text: &str) -> Result<String> {
    let role = role.to_lowercase();
    let found = TEMPLATES.iter().find(|(name, _)| *name == role.trim_start_matches("a-"));
    let unknown = || {
        Error::refused(
            format!("there is no role `{role}`"),
            "use architect, engineer, auditor or validator",
        )
    };
    let mut sections: Vec<String> =
        found.ok_or_else(unknown)?.1.iter().map(|heading| format!("## {heading}\n")).collect();
    if !text.trim().is_empty() {
        sections[0] += &format!("\n{}\n", text.trim_end());
    }
    Ok(sections.join("\n"))
}

/// Items of the lists are `Label: text`.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Framing {
    pub intensity: Option<String>,
    pub risk: Option<String>,
    pub rollback: Option<String>,
    pub evidence: Vec<String>,
    pub goal: Vec<String>,
    pub open_items: Vec<String>,
    /// Why the intensity is lower than it was.
    pub reason: Option<String>,
    pub tools: Vec<String>,
    /// Why an earlier agreement's meaning changes.
    pub revises: Option<String>,
}

impl Framing {
    /// The frame as it will be read back.
    pub(super) fn frame(&self) -> Result<Frame> {
        let unknown =
            || Error::refused("that is not an intensity", "give lite, standard or critical");
        let intensity = self
            .intensity
            .as_ref()
            .map(|it| Intensity::parse(it).ok_or_else(unknown))
            .transpose()?;
        let mut frame = Frame { intensity, ..Frame::default() };
        for (key, value) in [
            ("risk", json!(self.risk)),
            ("rollback", json!(self.rollback)),
            ("evidence", json!(self.evidence)),
        ] {
            frame.take(key, &value);
        }
        Ok(frame)
    }

    pub(super) fn onto(&self, outgoing: OutgoingFile) -> OutgoingFile {
        outgoing
            .key("intensity", self.intensity.as_ref())
            .key("risk", self.risk.as_ref())
            .key("rollback", self.rollback.as_ref())
            .list("evidence", &self.evidence)
            .list("goal", &self.goal)
            .list("open_items", &self.open_items)
            .key("reason", self.reason.as_ref())
            .list("tools", &self.tools)
            .key("revises", self.revises.as_ref())
    }
}
