//! Every command and flag, defined once.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::artifact::time::Stated;
use crate::artifact::{Code, Mode};
use crate::config::agent_code;
use crate::text::keyword;

/// Weaves the stamped files that agents drop into a ledger of agreements, and takes every change
/// of direction to the Captain for a seal.
#[derive(Parser)]
#[command(
    name = "loom",
    version,
    max_term_width = 100,
    after_help = "\
Example:
  loom init --agents AZL,BOW && loom watch

Exit status: 0 fine; 1 errors found, or the action refused; 2 could not run."
)]
pub(super) struct Cli {
    /// The root [default: the nearest folder upward with loom.yaml, coord/ or _ops/coord/]
    #[arg(long, global = true, env = "LOOM_ROOT", value_name = "DIR", hide_env_values = true, help_heading = "Global options", value_parser = any_path)]
    pub(super) root: Option<PathBuf>,
    /// Print JSON Lines and nothing else
    #[arg(long, global = true, help_heading = "Global options")]
    pub(super) json: bool,
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Make a root; nothing that is there is overwritten
    #[command(after_help = "Example:\n  loom init --agents AZL,BOW")]
    Init(Init),
    /// Report what is wrong, and write nothing
    #[command(after_help = "Example:\n  loom validate coord/AZL-BOW --strict")]
    Validate(Validate),
    /// Make one pass: validate, extract keystones, route to the Captain, apply seals, run signals
    #[command(after_help = "Example:\n  loom weave --dry-run")]
    Weave(Weave),
    /// Weave on every change, until stopped
    #[command(after_help = "Example:\n  loom watch --log-format json")]
    Watch(Watch),
    /// Search the history of keystones, oldest first
    #[command(after_help = "Example:\n  loom query retries --party AZL --in-force")]
    Query(Query),
    /// Show everything in force, by pair, with each pair's baseline marked
    #[command(after_help = "Example:\n  loom baselines coord/AZL-BOW --latest")]
    Baselines(Baselines),
    /// Show the exchanges that await an answer, and who owes it
    #[command(after_help = "Example:\n  loom open --as BOW")]
    Open(Open),
    /// Show a whole thread, from any point in it, as a tree
    #[command(after_help = "Example:\n  loom thread 9f2c41")]
    Thread {
        /// A file, a keystone's id, or the start of an id's hex part
        #[arg(value_name = "FILE|ID")]
        item: String,
    },
    /// Show what awaits the Captain
    #[command(after_help = "Example:\n  loom inbox")]
    Inbox,
    /// As the Captain, approve what is in the inbox
    #[command(after_help = "Example:\n  loom seal 9f2c41 --condition \"Review in June.\"")]
    Seal(Seal),
    /// As the Captain, refuse a joint or revoke a keystone
    #[command(after_help = "Example:\n  loom void 9f2c41 --reason \"Not before the audit.\"")]
    Void(Void),
    /// Say whether a daemon is running, what is pending, and what is wrong with the set-up
    #[command(after_help = "Example:\n  loom status")]
    Status,
    /// Set or remove git's pre-commit and pre-merge-commit hooks; one that is there keeps running
    #[command(after_help = "Example:\n  loom hook install")]
    Hook { action: Setup },
    /// Write or remove the systemd user unit for this root
    #[command(after_help = "Example:\n  loom service install")]
    Service { action: Setup },
    /// Say what a rule means and how to meet it; with no rule, list them
    #[command(after_help = "Example:\n  loom explain consent-missing")]
    Explain { rule: Option<String> },
}

#[derive(Args)]
pub(super) struct Init {
    /// Where [default: here]
    pub(super) dir: Option<PathBuf>,
    /// The agents' codes, which get a roster and a folder
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = agent_code)]
    pub(super) agents: Vec<Code>,
}

#[derive(Args)]
pub(super) struct Validate {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub(super) strict: bool,
    /// Judge git's index, and report only what the commit would bring
    #[arg(long)]
    pub(super) staged: bool,
    /// Report only what the commits since REV have brought
    #[arg(long, value_name = "REV")]
    pub(super) since: Option<String>,
    /// How to print findings; github annotates a pull request
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(super) format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Github,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Setup {
    Install,
    Uninstall,
}

#[derive(Args)]
pub(super) struct Weave {
    /// Act only on these files and folders, and on the joints that they build on
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Say what would be done, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum LogFormat {
    Plain,
    Json,
}

#[derive(Args)]
pub(super) struct Watch {
    /// Look for changes twice a second, for mounts that send no events
    #[arg(long)]
    pub(super) poll: bool,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "plain")]
    pub(super) log_format: LogFormat,
    /// Look at every file this often, whatever the events say
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub(super) rescan: Duration,
    /// Put back rows that vanished from the ledger only after this much quiet
    #[arg(long, value_name = "SECONDS", default_value = "7", value_parser = seconds)]
    pub(super) settle: Duration,
}

#[derive(Args)]
pub(super) struct Query {
    /// Part of an agreement or topic, in any case
    pub(super) text: Option<String>,
    /// Take TEXT as a regular expression
    #[arg(long, requires = "text")]
    pub(super) regex: bool,
    /// With this party, by code or full id; given more than once, with all of them
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub(super) party: Vec<String>,
    /// On exactly this topic
    #[arg(long)]
    pub(super) topic: Option<String>,
    /// course-maintenance or direction-change
    #[arg(long, value_parser = mode)]
    pub(super) mode: Option<Mode>,
    /// agents-self or captain-seal
    #[arg(long, value_name = "WHO", value_parser = is_sealed)]
    pub(super) ratified_by: Option<bool>,
    /// Stamped on or after this date or time
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(super) since: Option<Stated>,
    /// Stamped on or before this date or time
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(super) until: Option<Stated>,
    /// Only what is neither superseded nor revoked
    #[arg(long)]
    pub(super) in_force: bool,
    /// Answer as if nothing had been stamped after this date or time
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(super) as_of: Option<Stated>,
    /// This keystone, by id, the start of its hex part, or its joint's file name
    #[arg(long)]
    pub(super) id: Option<String>,
    /// Show only the first N
    #[arg(long, value_name = "N")]
    pub(super) limit: Option<usize>,
    /// Show the newest first
    #[arg(long)]
    pub(super) reverse: bool,
    /// Print only how many there are
    #[arg(long)]
    pub(super) count: bool,
}

#[derive(Args)]
pub(super) struct Baselines {
    /// Only what was agreed in this folder
    pub(super) folder: Option<PathBuf>,
    /// Show only each pair's baseline
    #[arg(long)]
    pub(super) latest: bool,
}

#[derive(Args)]
pub(super) struct Open {
    /// Only in this folder
    pub(super) folder: Option<PathBuf>,
    /// Only what this agent owes
    #[arg(long = "as", value_name = "CODE", value_parser = any_code)]
    pub(super) agent: Option<Code>,
}

#[derive(Args)]
pub(super) struct Seal {
    /// An id, the start of its hex part, or the file name of a notice or joint
    #[arg(value_name = "ID", required = true)]
    pub(super) items: Vec<String>,
    /// Your own words, kept in the row and shown wherever it is
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) condition: Vec<String>,
}

#[derive(Args)]
pub(super) struct Void {
    /// An id, the start of its hex part, or the file name of a notice or joint
    #[arg(value_name = "ID")]
    pub(super) item: String,
    /// Why, for the agents to read
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = some_words)]
    pub(super) reason: String,
}

/// An empty `LOOM_ROOT` counts as none.
fn any_path(text: &str) -> Result<PathBuf, String> {
    Ok(text.into())
}

fn any_code(text: &str) -> Result<Code, String> {
    Code::of_party(text).map_or_else(|| agent_code(text), Ok)
}

fn some_words(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|words| !words.is_empty()).ok_or("say why, in a few words")
}

fn mode(text: &str) -> Result<Mode, &'static str> {
    Mode::parse(text).ok_or("write course-maintenance or direction-change")
}

fn is_sealed(text: &str) -> Result<bool, &'static str> {
    match keyword(text).as_str() {
        "captain_seal" | "captain" => Ok(true),
        "agents_self" | "agents" => Ok(false),
        _ => Err("write agents-self or captain-seal"),
    }
}

fn when(text: &str) -> Result<Stated, &'static str> {
    Stated::parse(text)
        .ok_or("write a date such as 2026-05-23, or a time such as 2026-05-23T13:41:00-07:00")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write a number of seconds above 0")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let example = help.lines().nth(1).unwrap().trim();
            let words = example.split('"').enumerate().flat_map(|(place, part)| {
                if place % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            });
            assert!(example.contains(command.get_name()));
            assert!(Cli::try_parse_from(words).is_ok(), "{example}");
        }
    }
}
