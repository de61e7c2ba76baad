//! The arguments of the agents' commands.

use std::time::Duration;

use clap::Args;
use loom_app::agent::Message;
pub(crate) use loom_app::agent::framing::Revision;
use loom_format::Code;

use super::values::{author, timeout};

#[derive(Args)]
pub(crate) struct Agent {
    /// Who you are [default: the agent of this worktree, else LOOM_AGENT]
    #[arg(long = "as", id = "as", value_name = "CODE", value_parser = author)]
    pub(crate) code: Option<Code>,
}

#[derive(Args)]
pub(crate) struct Send {
    #[command(flatten)]
    pub(crate) agent: Agent,
    #[command(flatten)]
    pub(crate) message: Message,
    /// Start the body with the sections of an architect, engineer, auditor or validator; with no
    /// recipient, only print them
    #[arg(long, value_name = "ROLE")]
    pub(crate) template: Option<String>,
    /// The text, or - for standard input
    pub(crate) body: Option<String>,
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
pub(crate) struct Read {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// A file's name or path, a keystone's id, or a document's name or hash
    pub(crate) file: Option<String>,
    /// Which part of a long file
    #[arg(long, value_name = "N", default_value = "1")]
    pub(crate) page: usize,
}

#[derive(Args)]
pub(crate) struct Brief {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Print nothing when nothing is owed or unread
    #[arg(long)]
    pub(crate) if_any: bool,
}
