//! What comes with the binary: the help, completions, the manual and the schemas.

mod completions;
mod help;
mod manual;
mod schemas;

use crate::support::*;

/// What a command prints where there is no root.
fn printed(args: &[&str]) -> String {
    Root::bare().loom(args).ok().stdout
}

/// The commands that a help text lists.
fn listed(help: &str) -> Vec<String> {
    let is_list = |part: &&str| part.starts_with("For ") || part.starts_with("Commands:");
    let lines = help.split("\n\n").filter(is_list).flat_map(|part| part.lines().skip(1));
    let entries = lines.filter(|line| !line.starts_with("   "));
    entries.filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
}
