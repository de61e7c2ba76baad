//! The agents' commands.

mod adopting;
mod agreeing;
mod briefing;
mod mcp;
mod sending;
mod waiting;

use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{Root, Run};

/// A root as `init` makes it, with this roster.
fn rostered(agents: &str) -> Root {
    let root = Root::bare();
    root.init(&["--agents", agents]);
    root
}

#[track_caller]
fn field(value: &Value, key: &str) -> String {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value}")).to_owned()
}

/// What an agent's command prints with `--json`.
#[track_caller]
fn act(root: &Root, agent: &str, args: &[&str]) -> Value {
    Run::of(root.command(args).args(["--json", "--as", agent])).ok().json().remove(0)
}

/// Why an agent's command was refused. It must have written nothing.
#[track_caller]
fn refusal(root: &Root, agent: &str, args: &[&str]) -> String {
    let files = || root.snapshot().into_iter().filter(|(path, _)| path.ends_with(".md"));
    let before: Vec<_> = files().collect();
    let run = Run::of(root.command(args).args(["--as", agent]));
    assert_eq!(run.code, 1, "{run:?}");
    assert_eq!(files().collect::<Vec<_>>(), before);
    run.stderr
}

/// The path of a proposal of AZL's.
#[track_caller]
fn propose(root: &Root, to: &str, topic: &str, sentence: &str, mode: &str) -> String {
    let args = ["send", "--to", to, "--topic", topic, "--agreement", sentence, "--mode", mode];
    field(&act(root, "AZL", &args), "path")
}

/// The path of a message that proposes nothing.
#[track_caller]
fn note(root: &Root, from: &str, to: &str) -> String {
    field(&act(root, from, &["send", "--to", to, "--topic", "news", "Hello."]), "path")
}

/// The JSON Lines of a child that ends well.
#[track_caller]
fn finish(child: Child) -> Vec<Value> {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// Starts every command before it waits for any.
fn at_once(commands: impl IntoIterator<Item = Command>) -> Vec<Value> {
    let start = |mut it: Command| it.arg("--json").stdout(Stdio::piped()).spawn().unwrap();
    let children: Vec<Child> = commands.into_iter().map(start).collect();
    children.into_iter().flat_map(finish).collect()
}
