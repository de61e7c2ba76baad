//! The manual's pages in roff, from the definitions of the commands.

use std::collections::BTreeMap;

use clap::{Arg, ArgAction, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::tables::{ENVIRONMENT, FILES, OVERVIEW};
use crate::cli::args::groups::GROUPS;
use crate::cli::status::EXIT_STATUSES;

/// A command, and all those below it.
pub(super) fn family(command: &Command) -> Vec<&Command> {
    [command].into_iter().chain(command.get_subcommands().flat_map(family)).collect()
}

/// `loom`, or `loom-token-add`.
pub(super) fn title(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

/// The page that has everything.
pub(super) fn whole(loom: &Command) -> String {
    let mut page = Page::start(loom, "agreements between agents, with a human's seal");
    page.control("PP", &[]).text(OVERVIEW);
    page.control("SH", &["OPTIONS"]).options(loom, |_| true);
    for (heading, names) in GROUPS {
        page.control("SH", &[&format!("COMMANDS {}", heading.to_uppercase())]);
        let commands = names.split(' ').filter_map(|name| loom.find_subcommand(name));
        for command in commands.flat_map(family) {
            page.control("SS", &[command.get_bin_name().unwrap_or_default()]).usage(command);
            page.control("PP", &[]).text(&about(command));
            page.options(command, |arg| {
                !arg.is_global_set() && !matches!(arg.get_action(), ArgAction::Help)
            });
            if !command.has_subcommands() {
                page.example(command);
            }
        }
    }
    page.control("SH", &["EXIT STATUS"]).table(EXIT_STATUSES);
    page.control("SH", &["ENVIRONMENT"]).table(flag_variables(loom)).table(ENVIRONMENT);
    page.control("SH", &["FILES"]).table(FILES);
    page.control("SH", &["SEE ALSO"]).text("git(1), ssh-keygen(1), systemctl(1)");
    page.0
}

/// The page of one command.
pub(super) fn single(command: &Command) -> String {
    let mut page = Page::start(command, &about(command));
    page.example(command).control("SH", &["OPTIONS"]).options(command, |_| true);
    if command.has_subcommands() {
        let below = command.get_subcommands().map(|it| (format!("{}(1)", title(it)), about(it)));
        page.control("SH", &["COMMANDS"]).table(below);
    }
    page.control("SH", &["SEE ALSO"]).text("loom(1) has the exit statuses, environment and files.");
    page.0
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// The variables that stand for a flag.
fn flag_variables(loom: &Command) -> BTreeMap<String, String> {
    let variable = |arg: &Arg| {
        let meaning = format!("Stands for --{}. {}", arg.get_long()?, arg.get_help()?);
        Some((arg.get_env()?.to_string_lossy().into_owned(), meaning))
    };
    family(loom).into_iter().flat_map(Command::get_arguments).filter_map(variable).collect()
}

struct Page(String);

impl Page {
    /// A page up to the first paragraph of its description.
    fn start(command: &Command, summary: &str) -> Self {
        let (name, source) = (title(command), concat!("loom ", env!("CARGO_PKG_VERSION")));
        // An empty document renders as the definitions that the rest relies on.
        let mut page = Self(Roff::new().render());
        page.control("TH", &[&name.to_uppercase(), "1", "\"\"", source]);
        // Flags and paths must not be hyphenated.
        page.control("nh", &[]).control("ad", &["l"]);
        page.control("SH", &["NAME"]).text(&format!("{name} - {summary}"));
        page.control("SH", &["SYNOPSIS"]).usage(command);
        page.control("SH", &["DESCRIPTION"]).text(&about(command));
        page
    }

    fn add(&mut self, roff: &Roff) -> &mut Self {
        let rendered = roff.render();
        self.0 += rendered.strip_prefix(&Roff::new().render()).unwrap_or(&rendered);
        self
    }

    fn control(&mut self, name: &str, args: &[&str]) -> &mut Self {
        self.add(Roff::new().control(name, args.iter().copied()))
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.add(Roff::new().text([roman(text)]))
    }

    fn table(
        &mut self,
        rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> &mut Self {
        for (term, meaning) in rows {
            self.add(Roff::new().control("TP", []).text([bold(term.as_ref())]));
            self.text(meaning.as_ref());
        }
        self
    }

    fn usage(&mut self, command: &Command) -> &mut Self {
        self.text(command.clone().render_usage().to_string().trim_start_matches("Usage: "))
    }

    /// What follows the flags in the command's help, line for line.
    fn example(&mut self, command: &Command) -> &mut Self {
        let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        self.control("PP", &[]);
        for line in text.lines() {
            self.text(line).control("br", &[]);
        }
        self
    }

    /// The arguments as clap_mangen lists them, with its sections run into the current one.
    fn options(&mut self, command: &Command, is_shown: impl Fn(&Arg) -> bool) -> &mut Self {
        let command =
            command.clone().mut_args(|arg| if is_shown(&arg) { arg } else { arg.hide(true) });
        let mut roff = Vec::new();
        Man::new(command).render_options_section(&mut roff).expect("memory takes any write");
        let roff = String::from_utf8_lossy(&roff);
        let is_heading = |line: &&str| line.starts_with(".SH");
        let lines = roff.lines().skip_while(|it| !is_heading(it)).filter(|it| !is_heading(it));
        self.0.extend(lines.flat_map(|line| [line, "\n"]));
        self
    }
}
