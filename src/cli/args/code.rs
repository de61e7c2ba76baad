//! The arguments of the commands that hold the code to the keystones.

use std::path::PathBuf;

use clap::Args;

use super::agent::Agent;
use super::flags::Format;

#[derive(Args)]
pub(crate) struct Context {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Files or folders of the code, which need not exist yet
    #[arg(value_name = "PATH", required = true)]
    pub(crate) paths: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Judge what is staged [default: all that is not committed]
    #[arg(long)]
    pub(crate) staged: bool,
    /// Judge what the commits since REV have brought
    #[arg(long, value_name = "REV")]
    pub(crate) since: Option<String>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// How to print findings; github annotates a pull request
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Permit {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// The locked files or folders whose changes are staged, and last the reason, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub(crate) words: Vec<PathBuf>,
    /// A file with the new content, where the change is not staged
    #[arg(long, value_name = "FILE")]
    pub(crate) from: Option<PathBuf>,
    /// Ask for all that has changed in them since REV, committed or staged
    #[arg(long, value_name = "REV")]
    pub(crate) since: Option<String>,
}

#[derive(Args)]
pub(crate) struct Claim {
    #[command(flatten)]
    pub(crate) agent: Agent,
    /// Globs from the top of the repository, and last the goal in words
    #[arg(value_name = "GLOB", required = true)]
    pub(crate) words: Vec<String>,
    /// How long it runs, at most 30d [default: 2h]
    #[arg(long = "for", value_name = "SPAN")]
    pub(crate) span: Option<String>,
    /// The goal, where it could be taken for a glob
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) goal: Option<String>,
}

#[derive(Args)]
#[group(skip)]
pub(crate) struct Release {
    #[command(flatten)]
    pub(crate) agent: Agent,
    #[command(flatten)]
    pub(crate) release: loom_app::code::claims::Release,
}

#[derive(Args)]
pub(crate) struct Import {
    /// The folder of the records
    pub(crate) dir: PathBuf,
    /// Say what would be imported, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) key: super::captain::Key,
}
