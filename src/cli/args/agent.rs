//! The arguments of the agents' commands.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values::{author, mode, some_words, timeout, unless_empty};
use loom_format::artifact::{Code, Mode};

#[derive(Args)]
pub(crate) struct Agent {
    /// Who you are
    #[arg(long = "as", id = "as", env = unless_empty("LOOM_AGENT"), value_name = "CODE", value_parser = author)]
    pub(crate) code: Option<Code>,
}

#[derive(Args)]
pub(crate) struct Send {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// The recipients; `all` is the roster, and CAPTAIN makes it a note in the inbox
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    pub(crate) to: Vec<String>,
    /// A word or two; a new agreement on a topic supersedes the one in force
    #[arg(long, allow_hyphen_values = true)]
    pub(crate) topic: Option<String>,
    /// What this answers; --to and --topic then default to its own
    #[arg(long, value_name = "FILE")]
    pub(crate) reply_to: Option<String>,
    /// The TYPE in its name [default: MSG]
    #[arg(long = "type", value_name = "TYPE")]
    pub(crate) kind: Option<String>,
    /// The one sentence that you propose
    #[arg(long, value_name = "SENTENCE", allow_hyphen_values = true)]
    pub(crate) agreement: Option<String>,
    /// course-maintenance, or direction-change if scope, architecture or a principle shifts
    #[arg(long, value_parser = mode(), hide_possible_values = true)]
    pub(crate) mode: Option<Mode>,
    /// A keystone on another topic that the agreement would replace
    #[arg(long, value_name = "ID", requires = "agreement")]
    pub(crate) supersedes: Vec<String>,
    /// All the tools that the agreed work may use
    #[arg(long, value_name = "TOOLS", value_delimiter = ',', alias = "tool")]
    pub(crate) tools: Vec<String>,
    #[command(flatten)]
    pub(crate) revision: Revision,
    /// A file to copy in beside the message
    #[arg(long, value_name = "FILE")]
    pub(crate) attach: Vec<PathBuf>,
    /// The recipient is a new agent, not a slip for a known one
    #[arg(long)]
    pub(crate) new: bool,
    /// Start the body with the sections of an architect, engineer, auditor or validator; with no
    /// recipient, only print them
    #[arg(long, value_name = "ROLE")]
    pub(crate) template: Option<String>,
    /// The text, or - for standard input
    pub(crate) body: Option<String>,
    #[command(flatten)]
    pub(crate) frame: Frame,
}

#[derive(Args)]
#[command(next_help_heading = "Frame (routine work needs none)")]
pub(crate) struct Frame {
    /// lite, standard, or critical, which needs --risk, --rollback and OBS --evidence
    #[arg(long)]
    pub(crate) intensity: Option<String>,
    /// What could go wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) risk: Option<String>,
    /// How to undo it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) rollback: Option<String>,
    /// One item, labelled OBS, DER, INT or SPEC
    #[arg(long, value_name = "LABEL: TEXT")]
    pub(crate) evidence: Vec<String>,
    /// One part, labelled outcome, scope, verification or next; give all four
    #[arg(long, value_name = "PART: TEXT")]
    pub(crate) goal: Vec<String>,
    /// One item, labelled Blocking, Deferred, Out-of-scope or Informational
    #[arg(long, value_name = "LABEL: TEXT", alias = "open-items")]
    pub(crate) open_item: Vec<String>,
    /// Why the intensity is lower than it was
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) reason: Option<String>,
}

#[derive(Args)]
pub(crate) struct Revision {
    /// Why the agreement changes what an earlier one meant
    #[arg(long, value_name = "REASON", allow_hyphen_values = true, value_parser = some_words)]
    pub(crate) revises: Option<String>,
}

#[derive(Args)]
pub(crate) struct Subject {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// A file's name or path, or a keystone's id
    pub(crate) file: String,
}

#[derive(Args)]
pub(crate) struct Wait {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Wait for an answer to this: a reply, seal, void, hold, error or signal report
    pub(crate) file: Option<String>,
    /// Give up after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    pub(crate) timeout: Option<Duration>,
}

#[derive(Args)]
pub(crate) struct Brief {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Print nothing when nothing is owed
    #[arg(long)]
    pub(crate) if_any: bool,
}
