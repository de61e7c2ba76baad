//! The arguments of `loom ipd`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use loom_ipd::Task;

#[derive(Subcommand)]
pub(crate) enum Ipd {
    /// Make a pass on any file, and print its report; exit 1 unless it is complete
    #[command(after_help = TASKS_AND_EXAMPLE)]
    Run(Run),
    /// Print a signal to fill in, with the twelve questions
    #[command(after_help = "Example:\n  loom ipd new load.yaml")]
    New {
        /// Write it to this new .yaml, .json or .md file instead
        file: Option<PathBuf>,
    },
    /// Review saved reports for drift and violations (T-08); exit 1 unless all are clear
    #[command(after_help = "Example:\n  loom ipd audit coord/AZL-BOW")]
    Audit {
        /// Reports, or folders to search for them [default: the root's coord]
        paths: Vec<PathBuf>,
    },
    /// Print the JSON Schema of a signal, or of interpretation.json
    #[command(after_help = "Example:\n  loom ipd schema interpretation")]
    Schema {
        /// What the schema describes
        #[arg(value_enum, default_value_t = Document::Signal)]
        of: Document,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Document {
    Signal,
    Interpretation,
}

const TASKS_AND_EXAMPLE: &str = "\
Tasks:
  T-01  full pass                    T-06  local_symmetry only
  T-02  envelope only                T-07  transition_topology only
  T-03  re-run on a saved envelope   T-08  audit of saved reports
  T-04  pattern only                 T-09  several substrates
  T-05  periodicity only             T-10  lineage trace

Example:
  loom ipd run load.csv --envelope probe.yaml --out report";

fn task(text: &str) -> Result<Task, &'static str> {
    let found = Task::ALL.into_iter().find(|(id, _)| id.eq_ignore_ascii_case(text));
    found.map(|(_, task)| task).ok_or("write one of T-01 to T-10")
}

#[derive(Args)]
pub(crate) struct Run {
    /// A signal, or a table with its envelope beside it or in --envelope
    pub(crate) file: PathBuf,
    /// T-01 to T-10 [default: the signal's `task`, or T-01]
    #[arg(long, value_parser = task)]
    pub(crate) task: Option<Task>,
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
