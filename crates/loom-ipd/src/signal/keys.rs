//! Where the keys of a signal stand.

/// The keys that a misspelt key at the top level is compared with, beside the twelve fields.
pub(super) const PARTS: [&str; 10] = [
    "substrates",
    "envelope",
    "signal_input",
    "query_envelope",
    "interpreter_config",
    "query",
    "input_binding",
    "stream",
    "signal_id",
    "session_anchor",
];
pub(super) const QUERY_KEYS: [&str; 2] = ["select", "where"];
pub(super) const WHERE_KEYS: [&str; 3] = ["min_similarity", "min_repetition", "max_drift"];
pub(super) const CONFIG_KEYS: [&str; 4] =
    ["normalization", "windowing", "similarity_metric", "max_pattern_sets"];
pub(super) const WINDOWING_KEYS: [&str; 2] = ["enabled", "window_sizes"];
pub(super) const BINDING_KEYS: [&str; 5] =
    ["signal_source", "stream_key", "decimal", "time_key", "date_order"];

/// The path and the keys of each group that takes no other key, outer groups first.
pub(crate) const GROUPS: [(&str, &[&str]); 5] = [
    ("query", &QUERY_KEYS),
    ("query.where", &WHERE_KEYS),
    ("interpreter_config", &CONFIG_KEYS),
    ("interpreter_config.windowing", &WINDOWING_KEYS),
    ("input_binding", &BINDING_KEYS),
];

/// Each optional wrapper, and the keys that usually stand in it.
pub(crate) const WRAPPERS: [(&str, &[&str]); 2] = [
    ("signal_input", &["signal_id", "stream", "metadata"]),
    ("query_envelope", &["query", "input_binding"]),
];
