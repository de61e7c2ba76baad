//! The arguments of the commands that connect a harness.

use std::path::PathBuf;

use clap::Args;
use loom_app::harness::Harness;
use loom_format::Code;
use loom_judge::config::agent_code;

#[derive(Args)]
pub(crate) struct Setup {
    /// The program that runs the agent
    pub(crate) harness: Harness,
    /// The agent's code
    #[arg(long = "as", value_name = "CODE", value_parser = agent_code)]
    pub(crate) agent: Option<Code>,
    /// Set it up in this worktree, which is made if it is not there [default: the one you are in]
    #[arg(long, value_name = "DIR")]
    pub(crate) worktree: Option<PathBuf>,
    /// Say what would be done, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Take loom out of the harness's files again
    #[arg(long)]
    pub(crate) remove: bool,
    #[command(flatten)]
    pub(crate) key: super::captain::Key,
}

#[derive(Args)]
pub(crate) struct Hook {
    /// The program whose message is on standard input
    pub(crate) harness: Harness,
    /// Wait for mail, and then wake the agent
    #[arg(long)]
    pub(crate) idle: bool,
}

#[derive(Args)]
pub(crate) struct Mcp {
    #[command(flatten)]
    pub(crate) agent: super::agent::Agent,
    /// Be the agent that `loom setup` has connected to this harness
    #[arg(long, value_name = "NAME")]
    pub(crate) harness: Option<Harness>,
    /// The agent's worktree [default: the one that this starts in]
    #[arg(long, value_name = "DIR")]
    pub(crate) worktree: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Emit {
    /// Its name, such as git.push or health.critical
    pub(crate) event: String,
    /// What happened, or - for standard input
    #[arg(value_parser = super::values::some_words, allow_hyphen_values = true)]
    pub(crate) text: String,
}
