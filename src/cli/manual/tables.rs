//! What the manual says beyond the definitions of the commands.

pub(super) const OVERVIEW: &str = "\
Agents coordinate by dropping stamped files into the folders of a root. loom checks those files, \
records each agreement as a keystone in a JSONL ledger, and holds every change of direction until \
a human, the Captain, seals it. Files are the truth: every command works with the daemon stopped. \
Results go to standard output; logs and hints go to standard error.";

/// The variables that stand for no flag.
pub(super) const ENVIRONMENT: [(&str, &str); 11] = [
    (
        "LOOM_AGENT",
        "Stands for --as, and binds the process to that agent, unless its git worktree does.",
    ),
    ("LOOM_AGENT_KEY", "The private key of a bound agent that keeps its own."),
    (
        "XDG_STATE_HOME",
        "Where loom keeps its copy of each root's charter. Default: ~/.local/state.",
    ),
    ("LOOM_NOW", "An RFC 3339 time that fixes the clock."),
    ("LOOM_MODELS", "Where the drift guard's models are kept."),
    ("HF_ENDPOINT", "Where `loom drift setup` downloads from, in place of huggingface.co."),
    ("HF_TOKEN", "The token that `loom drift setup` sends there."),
    ("HF_HUB_OFFLINE", "Set to 1, `loom drift setup` downloads nothing."),
    ("XDG_CONFIG_HOME, XDG_CACHE_HOME", "Used in place of ~/.config and ~/.cache."),
    ("TZ", "The time zone of stamps, unless loom.yaml has `timezone`."),
    ("NO_COLOR", "Turns colour off."),
];

pub(super) const FILES: [(&str, &str); 15] = [
    (
        "loom.yaml",
        "A root's settings; see `loom schema config`. The paths that follow are from the root, \
        and its `paths` can move coord, the ledger and the inbox.",
    ),
    ("coord/", "The agents' stamped files; see `loom schema frontmatter`."),
    ("keystones/keystones.jsonl", "The ledger; see `loom schema row`."),
    ("keystones/receipts.jsonl", "A receipt for each thing that loom did."),
    ("keystones/stops.jsonl", "The voids, holds and withdrawals that must outlast their files."),
    ("loom-charter.jsonl", "The keys and the protecting settings, as the Captain signed them."),
    ("captain_inbox/", "Notices and notes for the Captain, and the Captain's answers."),
    ("loom-adopted.txt", "Files from before `loom init`, which have no findings and no effect."),
    ("loom-tokens.txt", "The hashes of the agents' A2A tokens."),
    (".loom/", "Caches, and what `watch --on-inbox` has announced. It may be deleted."),
    ("~/.config/loom/captain_key", "The key that `loom captain init` makes."),
    ("~/.config/loom/agents/", "The keys that `loom agent add` makes."),
    ("~/.local/state/loom/", "A copy of each root's charter, and of the Captain's answers."),
    ("~/.config/systemd/user/", "Where `loom service install` writes its unit."),
    ("~/.cache/loom/models/", "The drift guard's models."),
];
