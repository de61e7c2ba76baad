//! The arguments of the drift guard's commands.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub(crate) enum Drift {
    /// Fetch the models and turn them on; nothing else in loom uses the network
    #[command(after_help = "Example:\n  loom drift setup --from /media/models")]
    Setup(Setup),
    /// Measure two sentences, as if the new one superseded the old
    #[command(
        after_help = "Example:\n  loom drift compare \"Retry three times.\" \"Never retry.\""
    )]
    Compare(Compare),
    /// Count the bands, branches and incidents so far
    #[command(after_help = "Example:\n  loom drift report --since 2026-05-01")]
    Report {
        /// From this date or time on, or after the event with this hash
        #[arg(long, value_name = "WHEN|HASH")]
        since: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Setup {
    /// Take the models from this folder, with no network
    #[arg(long, value_name = "DIR")]
    pub(crate) from: Option<PathBuf>,
    /// Another embedding model, by its name or its folder
    #[arg(long, value_name = "NAME|DIR")]
    pub(crate) embedding: Option<String>,
    /// Another NLI model, by its name or its folder
    #[arg(long, value_name = "NAME|DIR")]
    pub(crate) nli: Option<String>,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// The sentence in force
    pub(crate) old: String,
    /// The sentence that would replace it
    pub(crate) new: String,
    /// The old agreement's tools
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    pub(crate) old_tools: Vec<String>,
    /// The new agreement's tools
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    pub(crate) new_tools: Vec<String>,
    /// Use this topic's bands and stakes
    #[arg(long)]
    pub(crate) topic: Option<String>,
    /// Use this locale's bands
    #[arg(long)]
    pub(crate) locale: Option<String>,
}
