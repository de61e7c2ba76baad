//! Who uses each command. The help and the manual list them in this order.

/// Each heading, and the names of its commands.
pub(crate) const GROUPS: [(&str, &str); 4] = [
    (
        "For agents",
        "brief read send ack object withdraw hold joint sign wait context check permit claim release claims ipd mcp",
    ),
    ("For the Captain", "inbox digest seal void decide answer import serve captain agent"),
    ("For anyone who reads the record", "query baselines open thread replay events verify explain"),
    (
        "For whoever sets up and runs a root",
        "init setup root sync watch weave validate prune status hook harness emit service token drift schema completions man help",
    ),
];

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::args::Cli;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let mut loom = Cli::command();
        loom.build();
        let mut defined: Vec<&str> = loom.get_subcommands().map(|it| it.get_name()).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|it| it.1.split(' ')).collect();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }
}
