//! The arguments of the commands that read the record.

use clap::Args;
use loom_app::feed::kind_named;

#[derive(Args)]
pub(crate) struct Verify {
    /// A head that an earlier run printed; nothing up to it may be missing
    #[arg(long, value_name = "HASH", value_delimiter = ',', value_parser = head)]
    pub(crate) head: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Events {
    /// Keep printing events as they happen
    #[arg(long, short)]
    pub(crate) follow: bool,
    /// From this date or time on, or after the event with this hash
    #[arg(long, value_name = "WHEN|HASH")]
    pub(crate) since: Option<String>,
    /// Only these: ratify, route, hold, seal, void, interpret, drift, or one of the drift guard's
    /// own, such as DELTA_TRIAD_EVAL
    #[arg(long = "type", value_name = "TYPES", value_delimiter = ',', value_parser = kind_named)]
    pub(crate) kinds: Vec<String>,
}

fn head(text: &str) -> Result<String, &'static str> {
    let is_hash = (8..=64).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_hexdigit());
    let help = "give the hash that `loom verify` printed, or its first 8 digits or more";
    is_hash.then(|| text.to_ascii_lowercase()).ok_or(help)
}
