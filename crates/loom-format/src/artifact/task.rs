//! What makes a file a task: the TYPE `TASK`, and the skill that it asks for.

use super::header::Header;
pub use super::keys::Skill;
use super::stamp::{Code, Stamp};
use crate::rule::{Rule, Violation};
use crate::text::{sha256, trim_lines};

pub const TYPE: &str = "TASK";
pub const SKILL_KEY: &str = "a2a_skill";
pub const MESSAGE_KEY: &str = "a2a_message_id";
pub const CONTEXT_KEY: &str = "a2a_context_id";
/// On the Captain's answer: the file name of the task that it answers.
pub const ANSWERS_KEY: &str = "a2a_task";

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
    /// The task that a message is, if it is one. `is_whole` says that `text` is all of the file.
    pub(super) fn read(
        stamp: &Stamp,
        header: &Header,
        text: &str,
        body: &str,
        is_whole: bool,
        violations: &mut Vec<Violation>,
    ) -> Option<Self> {
        let skill = header.a2a.as_ref()?.skill?;
        let [from] = stamp.codes[..] else { return None };
        if from.is_reserved() || stamp.kind.as_str() != TYPE {
            return None;
        }
        let to = match header.to[..] {
            [to] if to != from && !to.is_reserved() && !header.to_all => Some(to),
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
        let (body, sha256) = (trim_lines(body).to_owned(), sha256(text.as_bytes()));
        Some(Self { skill, from, to, body, sha256 })
    }
}
