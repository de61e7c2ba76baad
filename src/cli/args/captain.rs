//! The arguments of the commands with which the Captain leads.

use std::path::PathBuf;

use clap::Args;
use loom_app::agent::Binding;
use loom_format::Code;
use loom_format::artifact::when::When;
use loom_judge::config::agent_code;

use super::values::{some_words, unless_empty, when};

#[derive(Args)]
pub(crate) struct Key {
    /// The Captain's SSH key, which signs this
    #[arg(long = "key", id = "key", value_name = "PATH", env = unless_empty("LOOM_KEY"), hide_env_values = true)]
    pub(crate) path: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Decide {
    /// The rule, in one sentence, or - for standard input
    pub(crate) sentence: String,
    /// A word or two; the rule supersedes whatever is in force on it
    #[arg(long, allow_hyphen_values = true)]
    pub(crate) topic: String,
    /// A keystone on another topic that it replaces too
    #[arg(long, value_name = "ID")]
    pub(crate) supersedes: Vec<String>,
    #[command(flatten)]
    pub(crate) binding: Binding,
    #[command(flatten)]
    pub(crate) key: Key,
}

#[derive(Args)]
pub(crate) struct Answer {
    /// The note's file name, or the id of something to ask about
    pub(crate) item: String,
    /// Your reply, or - for standard input
    #[arg(value_parser = some_words)]
    pub(crate) text: String,
    /// Also lay the reply down as a rule, as `loom decide` does
    #[arg(long)]
    pub(crate) decide: bool,
    /// The rule's topic [default: that of the note]
    #[arg(long, requires = "decide", allow_hyphen_values = true)]
    pub(crate) topic: Option<String>,
    #[command(flatten)]
    pub(crate) key: Key,
}

#[derive(Args)]
pub(crate) struct Digest {
    /// A date, a time, a weekday, `yesterday`, or a span such as 5d [default: the last digest]
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(crate) since: Option<When>,
}

#[derive(Args)]
pub(crate) struct Retire {
    /// The agent
    #[arg(value_name = "CODE", value_parser = agent_code)]
    pub(crate) agent: Code,
    /// The agent that takes over its debts, and its place in keystones
    #[arg(long, value_name = "CODE", value_parser = agent_code)]
    pub(crate) successor: Option<Code>,
    #[command(flatten)]
    pub(crate) key: Key,
}
