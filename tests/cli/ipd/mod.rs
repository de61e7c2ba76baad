//! `loom ipd`, and the tasks of dropped signals.

mod commands;
mod dropped;
mod tables;
mod tasks;

use serde_json::Value;

use crate::support::Root;

const OUTPUTS: [&str; 4] = ["patterns", "periodicity", "local_symmetry", "transition_topology"];
const FIELDS: &str = "intent: find repeats, invariants: [finite], substrate: Conditions, \
    time_regime: cyclic, symmetry: mirror, transition: step, boundary: null";

fn sawtooth(period: usize) -> String {
    format!("{:?}", (0..120).map(|at| at % period).collect::<Vec<_>>())
}

/// A signal in YAML, whose stream has period 12.
fn signal(keys: &str) -> String {
    format!("envelope: {{{FIELDS}}}\nstream: {}\n{keys}\n", sawtooth(12))
}

/// A signal of two substrates, with periods 12 and 5.
fn two_substrates() -> String {
    let member = |fields: &str, period| {
        format!("  - envelope: {{{fields}}}\n    stream: {}\n", sawtooth(period))
    };
    let second = FIELDS.replace("Conditions", "Incident");
    format!("task: T-09\nsubstrates:\n{}{}", member(FIELDS, 12), member(&second, 5))
}

/// The result of `loom ipd run`, whose exit status must agree with it.
#[track_caller]
fn run(folder: &Root, args: &[&str]) -> Value {
    let run = folder.loom(&[&["ipd", "run", "--json"], args].concat());
    let [result] = &run.json()[..] else { panic!("{run:?}") };
    assert_eq!(run.code, i32::from(result["status"] != "complete"), "{run:?}");
    assert_eq!(result["notes"], "Structural interpretation only; no semantic inference.");
    result.clone()
}

fn ran(result: &Value) -> Vec<&'static str> {
    OUTPUTS.into_iter().filter(|key| !result[key].is_null()).collect()
}

fn files_in(folder: &Root, below: &str) -> Vec<String> {
    let paths = folder.snapshot().into_keys();
    paths.filter_map(|path| Some(path.strip_prefix(below)?.to_owned())).collect()
}

#[track_caller]
fn assert_says(result: &Value, words: &str) {
    assert!(result["summary"].as_str().unwrap().contains(words), "{}", result["summary"]);
}
