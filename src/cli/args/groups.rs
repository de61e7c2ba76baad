//! Who uses each command. The help and the manual list them in this order.

pub(crate) struct Group {
    pub(crate) heading: &'static str,
    pub(crate) commands: &'static [&'static str],
}

pub(crate) const GROUPS: [Group; 4] = [
    Group {
        heading: "For agents",
        commands: &[
            "brief", "send", "ack", "object", "withdraw", "hold", "joint", "wait", "ipd", "mcp",
        ],
    },
    Group {
        heading: "For the Captain",
        commands: &["inbox", "seal", "void", "answer", "serve", "captain"],
    },
    Group {
        heading: "For anyone who reads the record",
        commands: &[
            "query",
            "baselines",
            "open",
            "thread",
            "replay",
            "events",
            "verify",
            "explain",
        ],
    },
    Group {
        heading: "For whoever sets up and runs a root",
        commands: &[
            "init",
            "watch",
            "weave",
            "validate",
            "status",
            "hook",
            "service",
            "token",
            "drift",
            "schema",
            "completions",
            "man",
            "help",
        ],
    },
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
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|it| it.commands).copied().collect();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }
}
