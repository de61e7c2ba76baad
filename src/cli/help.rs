//! `loom --help`, with the commands grouped by who uses them.

use std::collections::BTreeMap;

use anstream::adapter::strip_str;
use clap::{Command, CommandFactory, FromArgMatches, Parser};

use super::args::Cli;
use super::args::groups::GROUPS;
use super::status::EXIT_STATUSES;

/// The arguments; or the help or a usage error, and the end of the process.
pub(super) fn parse() -> Cli {
    // Laying the help out takes time that a command which runs should not pay.
    Cli::try_parse().unwrap_or_else(|error| {
        // A harness takes a failure of its hook for a refusal.
        let words = Vec::from_iter(std::env::args_os().skip(1));
        let is_hook = words.first().is_some_and(|it| it == "harness")
            || words.iter().any(|it| it == "--if-any");
        if is_hook && error.use_stderr() {
            _ = error.print();
            std::process::exit(0);
        }
        Cli::from_arg_matches(&grouped().get_matches()).unwrap_or_else(|error| error.exit())
    })
}

fn grouped() -> Command {
    let loom = Cli::command();
    let (style, entries) = (*loom.get_styles().get_header(), entries());
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        template += &format!("\n{style}{heading}:{style:#}\n");
        template.extend(names.split(' ').filter_map(|name| entries.get(name).cloned()));
    }
    template += &format!("\n{style}Options:{style:#}\n{{options}}{{after-help}}");
    let example = loom.get_after_help().map(ToString::to_string).unwrap_or_default();
    let statuses = EXIT_STATUSES.map(|(status, meaning)| format!("{status} {meaning}")).join("; ");
    loom.help_template(template).after_help(format!("{example}\n\nExit status: {statuses}."))
}

/// Each command's lines in clap's own list, which is aligned, and wrapped to the terminal.
fn entries() -> BTreeMap<String, String> {
    let list = Cli::command().help_template("{subcommands}").render_help().ansi().to_string();
    let (mut entries, mut name) = (BTreeMap::<String, String>::new(), String::new());
    for line in list.lines().filter(|line| !line.trim().is_empty()) {
        if !line.starts_with("   ") {
            name = strip_str(line).to_string().split_whitespace().take(1).collect();
        }
        entries.entry(name.clone()).or_default().extend([line, "\n"]);
    }
    entries
}
