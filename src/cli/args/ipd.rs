//! The arguments of `loom ipd`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub(crate) enum Ipd {
    /// Make a pass on any file, and print its report; exit 1 unless it is complete
    #[command(after_help = "Example:\n  loom ipd run load.csv --envelope probe.yaml --out report")]
    Run(Run),
}

#[derive(Args)]
pub(crate) struct Run {
    /// A signal, or a table with its envelope beside it or in --envelope
    pub(crate) file: PathBuf,
    /// Take the twelve fields from this file: an envelope, a signal or an interpretation.json
    #[arg(long, value_name = "FILE")]
    pub(crate) envelope: Option<PathBuf>,
    /// Write the report and its plot into this folder; without it, nothing is written
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// The longest stream that `pattern` searches [default: as in loom.yaml, or 500000]
    #[arg(long, value_name = "N")]
    pub(crate) pattern_limit: Option<usize>,
}
