//! Every command and flag, defined once.

pub(super) mod agent;
pub(super) mod captain;
pub(super) mod code;
pub(super) mod drift;
mod flags;
pub(super) mod groups;
pub(super) mod harness;
pub(super) mod ipd;
pub(super) mod record;
mod values;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
pub(super) use flags::*;
use loom_format::{Code, Mode};
use values::{any_code, any_path, mode, some_words};

/// Weaves the stamped files that agents drop into a ledger of agreements, and takes every change
/// of direction to the Captain for a seal.
#[derive(Parser)]
#[command(
    name = "loom",
    version,
    max_term_width = 100,
    after_help = "Example:\n  loom init --agents AZL,BOW && loom watch"
)]
pub(super) struct Cli {
    /// The root [default: the repository's record, else the nearest folder upward with loom.yaml or coord/]
    #[arg(long, global = true, env = "LOOM_ROOT", value_name = "DIR", hide_env_values = true, help_heading = "Global options", value_parser = any_path)]
    pub(super) root: Option<PathBuf>,
    /// The keys whose seals count, in place of the file that loom.yaml names
    #[arg(long, global = true, env = "LOOM_ALLOWED_SIGNERS", value_name = "PATH", hide_env_values = true, help_heading = "Global options", value_parser = any_path)]
    pub(super) allowed_signers: Option<PathBuf>,
    /// Print JSON Lines and nothing else
    #[arg(long, global = true, help_heading = "Global options")]
    pub(super) json: bool,
    /// Print everything; what an agent reads is otherwise cut at 10,000 characters
    #[arg(long, global = true, help_heading = "Global options")]
    pub(super) all: bool,
    #[command(subcommand)]
    pub(super) command: Command,
}

// Only the command that is run has its arguments built. A doc comment on a struct of arguments would
// then take the place of the command's description.
#[derive(Subcommand)]
#[command(defer = true)]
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
    /// Commit the record, merge the remote's into it, weave, and push
    #[command(after_help = "Example:\n  loom sync origin")]
    Sync {
        /// A remote's name or URL [default: the one that was first synced with, else origin]
        remote: Option<String>,
    },
    /// Print where the root is
    #[command(after_help = "Example:\n  loom root")]
    Root,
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
    /// Send a message; with --agreement and --mode, a proposal
    #[command(
        after_help = "Example:\n  loom send --as AZL --to BOW --topic retries --agreement \"Retry three times.\" --mode course-maintenance"
    )]
    Send(Box<agent::Send>),
    /// Consent to a proposal, or acknowledge a message; the last consent stamps the joint
    #[command(after_help = "Example:\n  loom ack --as BOW AZL-MSG-A000-05-23-13-05-retries.md")]
    Ack {
        #[command(flatten)]
        subject: agent::Subject,
        /// direction-change takes the agreement to the Captain, whatever the proposal says
        #[arg(long, value_parser = mode(), hide_possible_values = true)]
        mode: Option<Mode>,
        #[command(flatten)]
        revision: agent::Revision,
        /// Anything to add, or - for standard input
        body: Option<String>,
    },
    /// Object to a proposal or a joint
    #[command(
        after_help = "Example:\n  loom object --as BOW AZL-MSG-A000-05-23-13-05-retries.md \"Three is too few.\""
    )]
    Object {
        #[command(flatten)]
        subject: agent::Subject,
        /// Why, or - for standard input
        reason: String,
    },
    /// Take back a file of yours, or a joint that has no effect yet
    #[command(
        after_help = "Example:\n  loom withdraw --as AZL AZL-MSG-A000-05-23-13-05-retries.md"
    )]
    Withdraw {
        #[command(flatten)]
        subject: agent::Subject,
        /// Why, or - for standard input
        reason: Option<String>,
    },
    /// Send a joint or a proposal to the Captain, who then decides it
    #[command(after_help = "Example:\n  loom hold --as AUD 9f2c41 \"No rollback is named.\"")]
    Hold {
        #[command(flatten)]
        subject: agent::Subject,
        /// Why, or - for standard input
        #[arg(required_unless_present = "reason_flag", value_parser = some_words)]
        reason: Option<String>,
        /// The same as REASON
        #[arg(long = "reason", value_name = "TEXT", conflicts_with = "reason", allow_hyphen_values = true, value_parser = some_words)]
        reason_flag: Option<String>,
    },
    /// Stamp the joint of a thread that is ready for it
    #[command(after_help = "Example:\n  loom joint --as AZL BOW-ACK-A000-05-23-13-20-retries.md")]
    Joint {
        #[command(flatten)]
        subject: agent::Subject,
        #[command(flatten)]
        revision: agent::Revision,
    },
    /// Sign a file that you wrote by hand, with your agent's key
    #[command(after_help = "Example:\n  loom sign BOW-ACK-A000-05-23-13-20-retries.md")]
    Sign(agent::Subject),
    /// Block until there is something for you, or an answer to a file, and print it
    #[command(
        after_help = "Example:\n  loom wait --as AZL AZL-MSG-A000-05-23-13-05-retries.md --timeout 600"
    )]
    Wait(agent::Wait),
    /// Print a file, a keystone or a document; with none, all that you have not read
    #[command(after_help = "Example:\n  loom read --as BOW")]
    Read(agent::Read),
    /// Catch up: what you owe and have not read, the verdicts on your items, and what is in force
    #[command(after_help = "Example:\n  loom brief --as BOW --if-any")]
    Brief(agent::Brief),
    /// Show the keystones that govern some files, and who has claimed them
    #[command(after_help = "Example:\n  loom context src/pay/total.rs")]
    Context(code::Context),
    /// Judge a change to the code against the keystones; the commit hook runs this
    #[command(after_help = "Example:\n  loom check --since origin/main")]
    Check(code::Check),
    /// Ask the Captain to allow a staged change to locked files
    #[command(after_help = "Example:\n  loom permit api/schema.json \"Orders need a currency.\"")]
    #[command(override_usage = "loom permit [OPTIONS] <PATH>... <REASON>")]
    Permit(code::Permit),
    /// Lease some files for a while, so that no other agent takes them
    #[command(after_help = "Example:\n  loom claim src/pay/ --for 2h \"Move to whole cents.\"")]
    #[command(override_usage = "loom claim [OPTIONS] <GLOB>... [GOAL]")]
    Claim(code::Claim),
    /// End a claim: as done, as blocked, or just so
    #[command(after_help = "Example:\n  loom release --evidence \"All 212 tests pass.\"")]
    Release(code::Release),
    /// Show who works on what, what is blocked, and what is done
    #[command(after_help = "Example:\n  loom claims")]
    Claims,
    /// As the Captain, bring in a folder of decision records as keystones
    #[command(after_help = "Example:\n  loom import docs/adr --dry-run")]
    Import(code::Import),
    /// Serve the agents' commands over MCP on standard input and output, as one agent
    #[command(after_help = "Example:\n  loom mcp --as AZL")]
    Mcp(harness::Mcp),
    /// Connect Claude Code, Codex, Gemini CLI or Cursor as one agent
    #[command(after_help = "Example:\n  loom setup claude --as AZL --worktree ../azl")]
    Setup(harness::Setup),
    /// Answer a harness's hook; `loom setup` puts this into its settings
    #[command(after_help = "Example:\n  loom harness claude")]
    Harness(harness::Hook),
    /// Tell the agents whose roles listen to it of an event from outside
    #[command(after_help = "Example:\n  loom emit git.push \"main is now at 3c9a1f0.\"")]
    Emit(harness::Emit),
    /// Give an agent a token for the A2A gateway of `loom serve`, or take it back
    #[command(subcommand, after_help = "Example:\n  loom token add AZL")]
    Token(Token),
    /// Show what awaits the Captain
    #[command(after_help = "Example:\n  loom inbox")]
    Inbox,
    /// Show on one screen what agents have replaced and agreed, and what is stalled or disputed
    #[command(after_help = "Example:\n  loom digest --since monday")]
    Digest(captain::Digest),
    /// As the Captain, lay down a rule; it needs no agent's consent
    #[command(
        after_help = "Example:\n  loom decide \"Money is kept in whole cents.\" --topic money"
    )]
    Decide(captain::Decide),
    /// Remove the threads that are settled and read; the ledger and the receipts keep their story
    #[command(after_help = "Example:\n  loom prune --dry-run")]
    Prune {
        /// Say what would be removed, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Serve the Captain's page and the A2A gateway on 127.0.0.1
    #[command(after_help = "Example:\n  loom serve --port 7878")]
    Serve(Serve),
    /// As the Captain, approve a joint, or a proposal that is stalled
    #[command(after_help = "Example:\n  loom seal 9f2c41 --condition \"Review in June.\"")]
    Seal(Seal),
    /// As the Captain, refuse a joint or a proposal, or revoke a keystone; as an auditor, stop one
    #[command(after_help = "Example:\n  loom void 9f2c41 --reason \"Not before the audit.\"")]
    Void(Void),
    /// As the Captain, reply to a note; with --decide, the reply becomes a rule
    #[command(
        after_help = "Example:\n  loom answer AZL-INBOX-A000-05-23-13-05-budget.md \"Stay under it.\""
    )]
    Answer(captain::Answer),
    /// Enrol the Captain's key, which signs seals and the charter
    #[command(subcommand, after_help = "Example:\n  loom captain init")]
    Captain(Captain),
    /// List the agents; as the Captain, add or retire one
    #[command(subcommand, after_help = "Example:\n  loom agent add AZL")]
    Agent(Agents),
    /// Describe the structure of a stream with the IPD_12 engine
    #[command(subcommand, after_help = "Example:\n  loom ipd run load.yaml --out report")]
    Ipd(ipd::Ipd),
    /// Set up and inspect the guard against reversals that call themselves course maintenance
    #[command(subcommand, after_help = "Example:\n  loom drift setup")]
    Drift(drift::Drift),
    /// Check the receipts, and the ledger and the surviving files against them
    #[command(after_help = "Example:\n  loom verify --head 3c9a1f04")]
    Verify(record::Verify),
    /// Tell one decision from start to end
    #[command(after_help = "Example:\n  loom replay 9f2c41")]
    Replay {
        /// An id, the start of its hex part, or a joint's file name
        #[arg(value_name = "ID")]
        item: String,
    },
    /// Print what loom has done, as JSON Lines
    #[command(after_help = "Example:\n  loom events --follow --type seal,void")]
    Events(record::Events),
    /// Say whether a daemon is running, what is pending, and what is wrong with the set-up
    #[command(after_help = "Example:\n  loom status")]
    Status,
    /// Set or remove the commit hook, in husky, lefthook or pre-commit if the repository uses one
    #[command(after_help = "Example:\n  loom hook install")]
    Hook {
        /// What to do
        action: Setup,
    },
    /// Write or remove the service that watches this root: a systemd user unit, or a launchd agent
    #[command(after_help = "Example:\n  loom service install")]
    Service {
        /// What to do
        action: Setup,
        #[command(flatten)]
        flags: Duties,
    },
    /// Say what a rule means and how to meet it; with no rule, list them
    #[command(after_help = "Example:\n  loom explain consent-missing")]
    Explain {
        /// The name that a finding shows in brackets
        rule: Option<String>,
    },
    /// Print the script that completes loom's commands and flags in a shell
    #[command(after_help = "Example:\n  loom completions bash")]
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the manual page, for `man -l -`
    #[command(after_help = "Example:\n  loom man --out ~/.local/share/man/man1")]
    Man {
        /// Write it into this folder instead, with a page for each command beside it
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print the JSON Schema of frontmatter, of a ledger row or of loom.yaml
    #[command(after_help = "Example:\n  loom schema config")]
    Schema {
        /// What the schema describes
        of: Document,
    },
}

impl Command {
    /// Whether it writes a stamped file, and so ends with a verdict line.
    pub(super) fn acts(&self) -> bool {
        use Command::{Ack, Answer, Hold, Joint, Object, Seal, Send, Void, Withdraw};
        matches!(self, Send(_) | Ack { .. } | Object { .. } | Withdraw { .. } | Joint { .. })
            || matches!(self, Self::Permit(_) | Self::Claim(_) | Self::Release(_) | Self::Import(_))
            || matches!(
                self,
                Hold { .. } | Seal(_) | Void(_) | Answer(_) | Self::Sign(_) | Self::Decide(_)
            )
    }

    /// Whether it lists things, and so is cut short for an agent.
    pub(super) fn lists_for_agent(&self) -> bool {
        match self {
            Self::Open(Open { agent: Some(_), .. }) => true,
            Self::Query(Query { format: Export::Text, .. })
            | Self::Validate(Validate { format: Format::Text, .. })
            | Self::Check(code::Check { format: Format::Text, .. })
            | Self::Claims
            | Self::Baselines(_)
            | Self::Open(_)
            | Self::Thread { .. }
            | Self::Replay { .. }
            | Self::Verify(_)
            | Self::Weave(_)
            | Self::Prune { .. }
            | Self::Agent(Agents::List)
            | Self::Inbox => loom_app::identity::is_agent(),
            _ => false,
        }
    }
}

#[derive(Subcommand)]
pub(super) enum Captain {
    /// Make a key or take one that is there, and sign the charter with it
    #[command(after_help = "Example:\n  loom captain init --key ~/.ssh/id_ed25519")]
    Init(CaptainInit),
    /// Write the charter again from the copy that this account keeps
    #[command(after_help = "Example:\n  loom captain restore")]
    Restore,
}

#[derive(Subcommand)]
pub(super) enum Agents {
    /// Put an agent on the roster and give it a key; in a linked worktree, also bind that to it
    #[command(after_help = "Example:\n  loom agent add AZL")]
    Add(AgentAdd),
    /// Show each agent, when it last wrote, and how much it owes
    #[command(after_help = "Example:\n  loom agent list")]
    List,
    /// Retire an agent for good: it owes nothing, and nobody waits for it
    #[command(after_help = "Example:\n  loom agent retire BOW --successor CAT")]
    Retire(captain::Retire),
}

#[derive(Subcommand)]
pub(super) enum Token {
    /// Make an agent's token, and print it this once
    #[command(after_help = "Example:\n  loom token add AZL")]
    Add {
        #[arg(value_name = "CODE", value_parser = any_code)]
        agent: Code,
    },
    /// Show which agents have a token
    #[command(after_help = "Example:\n  loom token list")]
    List,
    /// End an agent's token, and the streams that were opened with it
    #[command(after_help = "Example:\n  loom token revoke AZL")]
    Revoke {
        #[arg(value_name = "CODE", value_parser = any_code)]
        agent: Code,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        let mut loom = Cli::command().disable_help_subcommand(true);
        loom.build();
        for command in loom.get_subcommands() {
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
