//! `completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use loom_format::Result;
use serde_json::json;

use super::args::Cli;
use super::output::Output;

pub(super) fn completions(shell: Shell, out: &mut Output) -> Result<()> {
    // The generator panics when a write fails, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "loom", &mut script);
    let script = String::from_utf8_lossy(&script);
    out.json(&json!({"shell": shell.to_string(), "script": script}))?;
    out.line(script.trim_end())
}
