#![no_main]

// Only this file is taken, since the rest of its crate would be instrumented for nothing.
#[path = "../../crates/loom-serve/src/harness/targets.rs"]
mod targets;

use std::path::Path;

use axm_loom_fuzz::within_budget;

/// The input is a command that an agent is about to run.
fn shell(input: &[u8]) {
    let command = String::from_utf8_lossy(input);
    let call = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": command}});
    for (path, text) in targets::of(&call, Path::new("/shop")) {
        assert!(path.is_absolute() && text.is_none());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| within_budget(shell, input));
