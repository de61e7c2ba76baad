//! The arguments of the Captain's and the operator's commands.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use loom_format::artifact::when::When;
use loom_format::{Code, Mode};
use loom_judge::config::agent_code;

use super::values::{any_code, is_sealed, mode, seconds, some_words, unless_empty, when};

#[derive(Args)]
pub(crate) struct Init {
    /// Where [default: here]
    pub(crate) dir: Option<PathBuf>,
    /// The agents' codes, which get a roster and a folder
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = agent_code)]
    pub(crate) agents: Vec<Code>,
    /// In a git repository, make the root in the work tree, to be committed with the code
    #[arg(long)]
    pub(crate) in_tree: bool,
    /// Move a root out of the work tree, to the branch `loom` that all worktrees share
    #[arg(long, conflicts_with = "in_tree")]
    pub(crate) own_branch: bool,
}

#[derive(Args)]
pub(crate) struct Validate {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// Also report the threads that are settled or long idle, and could be pruned
    #[arg(long, conflicts_with_all = ["staged", "since"])]
    pub(crate) hygiene: bool,
    /// Judge git's index, and report only what the commit would bring
    #[arg(long)]
    pub(crate) staged: bool,
    /// Report only what the commits since REV have brought
    #[arg(long, value_name = "REV")]
    pub(crate) since: Option<String>,
    /// How to print findings; github annotates a pull request
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Github,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Setup {
    Install,
    Uninstall,
}

#[derive(Args)]
pub(crate) struct Weave {
    /// Act only on these files and folders, and on the joints that they build on
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Say what would be done, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Plain,
    Json,
}

#[derive(Args)]
pub(crate) struct Watch {
    /// Look for changes twice a second, for mounts that send no events
    #[arg(long)]
    pub(crate) poll: bool,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "plain")]
    pub(crate) log_format: LogFormat,
    /// Look at every file this often, whatever the events say
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub(crate) rescan: Duration,
    /// Put back rows that vanished from the ledger only after this much quiet
    #[arg(long, value_name = "SECONDS", default_value = "7", value_parser = seconds)]
    pub(crate) settle: Duration,
    #[command(flatten)]
    pub(crate) duties: Duties,
}

// What a daemon does beside weaving.
#[derive(Args)]
pub(crate) struct Duties {
    /// Run this shell command for each new inbox item, with the item as JSON on its standard input
    #[arg(long, value_name = "CMD")]
    pub(crate) on_inbox: Option<String>,
    /// Run this shell command for each new piece of an agent's mail, with that as JSON on its standard input
    #[arg(long, value_name = "CMD")]
    pub(crate) on_message: Option<String>,
    /// Also run `loom sync` after each change, and whenever the remote has news
    #[arg(long, value_name = "REMOTE")]
    pub(crate) sync: Option<Option<String>>,
    /// With --sync, ask the remote for news this often [default: 5]
    #[arg(long, value_name = "SECONDS", requires = "sync", value_parser = seconds)]
    pub(crate) sync_every: Option<Duration>,
}

#[derive(Args)]
pub(crate) struct Query {
    /// Words, in any order and case, from the sentence, topic, id, conditions, reason or paths
    pub(crate) text: Vec<String>,
    /// Take TEXT as a regular expression
    #[arg(long, requires = "text")]
    pub(crate) regex: bool,
    /// With this party, by code or full id; given more than once, with all of them
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub(crate) party: Vec<String>,
    /// On exactly this topic
    #[arg(long)]
    pub(crate) topic: Option<String>,
    /// course-maintenance or direction-change
    #[arg(long, value_parser = mode(), hide_possible_values = true)]
    pub(crate) mode: Option<Mode>,
    /// agents-self or captain-seal
    #[arg(long, value_name = "WHO", value_parser = is_sealed(), hide_possible_values = true)]
    pub(crate) ratified_by: Option<bool>,
    /// Stamped on or after this date or time; or monday, yesterday or 5d
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(crate) since: Option<When>,
    /// Stamped on or before this date or time
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(crate) until: Option<When>,
    /// Only what is neither superseded nor revoked
    #[arg(long)]
    pub(crate) in_force: bool,
    /// Answer as the record stood at this date or time
    #[arg(long, value_name = "WHEN", value_parser = when)]
    pub(crate) as_of: Option<When>,
    /// This keystone, by id, the start of its hex part, or its joint's file name
    #[arg(long)]
    pub(crate) id: Option<String>,
    /// Show only the first N
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<usize>,
    /// Show the newest first
    #[arg(long)]
    pub(crate) reverse: bool,
    /// Print only how many there are
    #[arg(long)]
    pub(crate) count: bool,
    /// csv and markdown export a decision log
    #[arg(long, default_value = "text", conflicts_with = "json")]
    pub(crate) format: Export,
}

#[derive(Args)]
pub(crate) struct Baselines {
    /// Only what was agreed in this folder
    pub(crate) folder: Option<PathBuf>,
    /// Show only each pair's baseline
    #[arg(long)]
    pub(crate) latest: bool,
}

#[derive(Args)]
pub(crate) struct Open {
    /// Only in this folder
    pub(crate) folder: Option<PathBuf>,
    /// Only what this agent owes
    #[arg(long = "as", value_name = "CODE", value_parser = any_code)]
    pub(crate) agent: Option<Code>,
}

#[derive(Args)]
pub(crate) struct Seal {
    /// An id, the start of its hex part, or the file name of a notice or joint
    #[arg(value_name = "ID", required_unless_present = "resign")]
    pub(crate) items: Vec<String>,
    /// Your own words, kept in the row and shown wherever it is; or - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) condition: Vec<String>,
    #[command(flatten)]
    pub(crate) signing: Signing,
    /// Seal it though an auditor or a validator has voided it
    #[arg(long)]
    pub(crate) overrule: bool,
    /// Seal it though it has changed since it reached the inbox; loom prints the hash with the change
    #[arg(long, value_name = "HASH")]
    pub(crate) changed: Option<String>,
    /// Review the earlier seals and voids whose signatures do not count, and sign them
    #[arg(long, conflicts_with_all = ["condition", "statement", "signature"])]
    pub(crate) resign: bool,
    /// With --resign, sign them all without asking
    #[arg(long, short, requires = "resign")]
    pub(crate) yes: bool,
}

#[derive(Args)]
pub(crate) struct Void {
    /// An id, the start of its hex part, or the file name of a notice or joint
    #[arg(value_name = "ID")]
    pub(crate) item: String,
    #[command(flatten)]
    pub(crate) agent: super::agent::Agent,
    /// Why, for the agents to read; or - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = some_words)]
    pub(crate) reason: String,
    #[command(flatten)]
    pub(crate) signing: Signing,
}

#[derive(Args)]
pub(crate) struct Signing {
    /// Sign with this SSH key, through ssh-keygen
    #[arg(long, value_name = "PATH", env = unless_empty("LOOM_KEY"), hide_env_values = true)]
    pub(crate) key: Option<PathBuf>,
    /// Only print the bytes to sign, for a key that is elsewhere
    #[arg(long, conflicts_with = "signature")]
    pub(crate) statement: bool,
    /// Use this signature of the statement, from `ssh-keygen -Y sign -n axm-loom`
    #[arg(long, value_name = "FILE")]
    pub(crate) signature: Option<PathBuf>,
}

#[derive(Args, Default)]
pub(crate) struct CaptainInit {
    /// The key to use; it is made if it is not there [default: ~/.config/loom/captain_key]
    #[arg(long, value_name = "PATH")]
    pub(crate) key: Option<PathBuf>,
    /// Make the key without asking for a passphrase
    #[arg(long)]
    pub(crate) no_passphrase: bool,
    /// Sign the earlier seals and voids without asking
    #[arg(long, short)]
    pub(crate) yes: bool,
    /// A key that the charter lists already, which signs for the new one
    #[arg(long, value_name = "PATH", env = unless_empty("LOOM_KEY"), hide_env_values = true)]
    pub(crate) old_key: Option<PathBuf>,
    /// Let no other key seal from now on
    #[arg(long)]
    pub(crate) replace: bool,
    /// Start a new charter, because the key of the old one is lost
    #[arg(long)]
    pub(crate) recover: bool,
}

#[derive(Args)]
pub(crate) struct AgentAdd {
    /// The agent
    #[arg(value_name = "CODE", value_parser = agent_code)]
    pub(crate) agent: Code,
    /// The Captain's key, which signs the charter
    #[arg(long, value_name = "PATH", env = unless_empty("LOOM_KEY"), hide_env_values = true)]
    pub(crate) key: Option<PathBuf>,
    /// Make a key in place of the one that the agent has
    #[arg(long)]
    pub(crate) new_key: bool,
    /// The .pub file of an agent that keeps its own key, on another account or machine
    #[arg(long, value_name = "FILE", conflicts_with = "new_key")]
    pub(crate) public_key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Export {
    Text,
    Json,
    Csv,
    Markdown,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 7878)]
    pub(crate) port: u16,
    /// Sign the page's answers with this SSH key; without it, the page signs with a passkey
    #[arg(long, value_name = "PATH")]
    pub(crate) key: Option<PathBuf>,
    /// The https address of your own tunnel to this port
    #[arg(long, value_name = "URL")]
    pub(crate) url: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Document {
    /// The keys of a stamped file
    Frontmatter,
    /// One line of the ledger
    Row,
    /// loom.yaml
    Config,
}
