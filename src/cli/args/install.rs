//! The arguments of the commands that print what comes with loom.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Document {
    /// The keys of a stamped file
    Frontmatter,
    /// One line of the ledger
    Row,
    /// loom.yaml
    Config,
}
