//! What makes a file a task: the TYPE `TASK`, and the skill that it asks for.

use serde_json::Value;

use super::{Artifact, Code, Role};
use crate::rule::{Rule, Violation};
use crate::text::{keyword, sha256, trim_lines};

pub const TYPE: &str = "TASK";
pub const SKILL_KEY: &str = "a2a_skill";
pub const MESSAGE_KEY: &str = "a2a_message_id";
pub const CONTEXT_KEY: &str = "a2a_context_id";
/// On the Captain's answer: the file name of the task that it answers.
pub const ANSWERS_KEY: &str = "a2a_task";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skill {
    Dispatch,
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

/// The keys of a task, and of the files about one.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    pub skill: Option<Skill>,
    pub message_id: Option<String>,
    pub context_id: Option<String>,
    pub answers: Option<String>,
}

impl Keys {
    pub(super) fn take(&mut self, key: &str, value: &Value) {
        let text = value.as_str().map(str::to_owned);
        match key {
            SKILL_KEY => self.skill = text.as_deref().and_then(Skill::parse),
            MESSAGE_KEY => self.message_id = text,
            CONTEXT_KEY => self.context_id = text,
            _ => self.answers = text,
        }
    }
}

/// What one agent asks of another.
#[derive(Clone, Debug)]
pub struct Task {
    pub skill: Skill,
    pub from: Code,
    /// `None` is an error of the file.
    pub to: Option<Code>,
    pub body: String,
    /// Of the whole file, keys included.
    pub sha256: String,
}

impl Task {
    /// The task that a file is, if it is one. `is_whole` says that `text` is all of the file.
    pub(super) fn read(
        file: &Artifact,
        text: &str,
        body: &str,
        is_whole: bool,
        violations: &mut Vec<Violation>,
    ) -> Option<Self> {
        let (stamp, skill) = (file.stamp.as_ref()?, file.header.a2a.as_ref()?.skill?);
        let from = file.author().filter(|code| !code.is_reserved())?;
        if file.role != Role::Message || stamp.kind.as_str() != TYPE {
            return None;
        }
        let to = match file.header.to[..] {
            [to] if to != from && !to.is_reserved() && !file.header.to_all => Some(to),
            _ => None,
        };
        if to.is_none() {
            let help = "name one other agent under `to`";
            violations.push(Rule::Frontmatter.at(1, "a task has exactly one recipient", help));
        }
        if !is_whole {
            let message = "the task is larger than 192 KiB, and a seal must cover all of it";
            violations.push(Rule::TooLarge.at(None, message, "shorten it"));
        }
        Some(Self {
            skill,
            from,
            to,
            body: trim_lines(body).to_owned(),
            sha256: sha256(text.as_bytes()),
        })
    }
}
