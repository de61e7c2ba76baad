//! From what is typed to typed values.

use std::path::PathBuf;
use std::time::Duration;

use loom_app::agent::values::Offering;
pub(super) use loom_app::agent::values::{mode, some_words};
use loom_format::Code;
use loom_format::artifact::when::When;
use loom_format::text::keyword;
use loom_judge::config::agent_code;

/// An empty `LOOM_ROOT` counts as none.
pub(super) fn any_path(text: &str) -> Result<PathBuf, String> {
    Ok(text.into())
}

/// The name of an environment variable, unless it is set to nothing, which counts as not set.
pub(super) fn unless_empty(name: &'static str) -> Option<&'static str> {
    std::env::var_os(name).is_none_or(|value| !value.is_empty()).then_some(name)
}

pub(super) fn any_code(text: &str) -> Result<Code, String> {
    Code::of_party(text).map_or_else(|| agent_code(text), Ok)
}

pub(super) fn is_sealed() -> Offering<bool> {
    let parse = |text: &str| match keyword(text).as_str() {
        "captain_seal" | "captain" => Ok(true),
        "agents_self" | "agents" => Ok(false),
        _ => Err("write agents-self or captain-seal"),
    };
    Offering(parse, ["agents-self", "captain-seal"])
}

pub(super) fn when(text: &str) -> Result<When, &'static str> {
    When::parse(text).ok_or("write a date such as 2026-05-23, a time such as 2026-05-23T13:41:00-07:00, monday, yesterday or 5d")
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write a number of seconds above 0")
}

/// An agent or the Captain. `AXM` is loom's own.
pub(super) fn author(text: &str) -> Result<Code, String> {
    Code::of_party(text).filter(|&code| code != Code::AXM).map_or_else(|| agent_code(text), Ok)
}

/// Like [`seconds`], but 0 looks once and returns.
pub(super) fn timeout(text: &str) -> Result<Duration, &'static str> {
    if text.parse() == Ok(0.0) { Ok(Duration::ZERO) } else { seconds(text) }
}
