//! The arguments of `loom ipd`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use loom_ipd::stream::{Binding, DateOrder, Decimal, EACH_COLUMN};
use loom_ipd::{Provisions, Task};

#[derive(Subcommand)]
pub(crate) enum Ipd {
    /// Make a pass on any file, and print its report; exit 1 unless it is complete
    #[command(after_help = TASKS_AND_EXAMPLE)]
    Run(Box<Run>),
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
    /// Make the pass that the daemon orders on standard input
    #[command(hide = true)]
    Apart,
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
  loom ipd run load.csv --intent \"find cycles\" --substrate Conditions --invariant finite --time-regime cyclic";

fn task(text: &str) -> Result<Task, &'static str> {
    let found = Task::ALL.into_iter().find(|(id, _)| id.eq_ignore_ascii_case(text));
    found.map(|(_, task)| task).ok_or("write one of T-01 to T-10")
}

#[derive(Args)]
pub(crate) struct Run {
    /// A signal, or a table whose envelope is beside it, in --envelope or in the flags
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
    /// The column of values, by name or number; `*` gives each a pass
    #[arg(long, value_name = "NAME", help_heading = "Table")]
    column: Option<String>,
    /// Give each column of values a pass, in one report
    #[arg(long, conflicts_with = "column", help_heading = "Table")]
    each_column: bool,
    /// The column of times, or `none` to take the rows as they come [default: the first with dates]
    #[arg(long, value_name = "NAME", help_heading = "Table")]
    time_column: Option<String>,
    /// day-first, month-first or year-first, where the dates do not show it
    #[arg(long, value_name = "ORDER", value_parser = |it: &str| named(&DateOrder::ALL, it), help_heading = "Table")]
    date_order: Option<DateOrder>,
    /// point or comma, where the numbers do not show it
    #[arg(long, value_name = "MARK", value_parser = |it: &str| named(&Decimal::ALL, it), help_heading = "Table")]
    decimal: Option<Decimal>,
    #[command(flatten)]
    fields: Fields,
}

fn named<T: Copy>(all: &[(&str, T)], text: &str) -> Result<T, String> {
    let found = all.iter().find(|it| it.0.eq_ignore_ascii_case(text));
    found.map(|it| it.1).ok_or_else(|| {
        format!("write one of {}", Vec::from_iter(all.iter().map(|it| it.0)).join(", "))
    })
}

#[derive(Args)]
#[command(next_help_heading = "Envelope; each wins over the file's")]
struct Fields {
    /// What the pass is for; needed
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// What is probed; needed
    #[arg(long, value_name = "TEXT")]
    substrate: Option<String>,
    /// What must hold, such as `finite`; needed, and may be repeated
    #[arg(long = "invariant", alias = "invariants", value_name = "TEXT")]
    invariants: Vec<String>,
    /// Steady, transient, cyclic or the like; `periodicity` needs it
    #[arg(long, value_name = "TEXT")]
    time_regime: Option<String>,
    /// The symmetry expected; `local_symmetry` needs it
    #[arg(long, value_name = "TEXT")]
    symmetry: Option<String>,
    /// The kind of transition expected, or `null`; `transition_topology` needs it
    #[arg(long, value_name = "TEXT")]
    transition: Option<String>,
    /// The boundary condition, or `null`; `transition_topology` needs it
    #[arg(long, value_name = "TEXT")]
    boundary: Option<String>,
    /// The rules that govern the substrate
    #[arg(long, value_name = "TEXT")]
    regime: Option<String>,
    /// The scale of observation
    #[arg(long, value_name = "TEXT")]
    scale: Option<String>,
    /// An influence; may be repeated, and "" is none
    #[arg(long = "modifier", alias = "modifiers", value_name = "TEXT")]
    modifiers: Vec<String>,
    /// An upstream source; may be repeated, and "" is none
    #[arg(long, value_name = "TEXT")]
    lineage: Vec<String>,
    /// What collapse or drift looks like
    #[arg(long, value_name = "TEXT")]
    failure_mode: Option<String>,
}

impl Run {
    pub(crate) fn provisions(&self) -> Provisions {
        let it = &self.fields;
        let texts = [
            ("intent", &it.intent),
            ("substrate", &it.substrate),
            ("time_regime", &it.time_regime),
            ("symmetry", &it.symmetry),
            ("transition", &it.transition),
            ("boundary", &it.boundary),
            ("regime", &it.regime),
            ("scale", &it.scale),
            ("failure_mode", &it.failure_mode),
        ];
        let lists = [
            ("invariants", &it.invariants),
            ("modifiers", &it.modifiers),
            ("lineage", &it.lineage),
        ];
        let fields = texts
            .map(|(name, text)| (name, Vec::from_iter(text.clone())))
            .into_iter()
            .chain(lists.map(|(name, list)| (name, list.clone())));
        let key = self.column.clone().or(self.each_column.then(|| EACH_COLUMN.into()));
        let binding = Binding {
            key,
            decimal: self.decimal,
            time_key: self.time_column.clone(),
            date_order: self.date_order,
        };
        Provisions { fields: fields.collect(), binding }
    }
}
