//! Clones that weave apart, and then merge or rebase.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use super::{commit, repository};
use crate::support::*;

const STEPS: usize = 60;

fn clones() -> [Root; 3] {
    let first = repository();
    let clone = || {
        let root = Root::bare();
        root.git(&["clone", first.path.to_str().unwrap(), "."]).ok();
        root
    };
    [clone(), clone(), first]
}

#[track_caller]
fn pull(into: &Root, from: &Root, rng: &mut Rng) {
    commit(into);
    commit(from);
    let how = if rng.bool() { "--rebase" } else { "--no-rebase" };
    let run = into.git(&["pull", how, from.path.to_str().unwrap(), "main"]);
    assert_eq!(run.code, 0, "{run:?}\n{}", into.git(&["diff"]).stdout);
}

/// A new agreement on one of three topics, which may follow a keystone that this clone knows.
fn drop_files(root: &Root, step: usize, rng: &mut Rng) {
    let earlier = rng.choice(column(&root.json(&["query", "--in-force"]), "id"));
    let after: Vec<&str> = earlier.as_deref().filter(|_| rng.bool()).into_iter().collect();
    let (topic, mode) = (["gap", "api", "cache"][rng.usize(..3)], [MAINTENANCE, DIRECTION]);
    root.agree(step * 3, topic, &format!("Step {step}."), mode[rng.usize(..2)], &after);
}

/// The id, if the answer was taken. One that another clone has overtaken may be refused.
fn answer(root: &Root, verb: &str, ids: Vec<String>, step: usize, rng: &mut Rng) -> Option<String> {
    let (id, flag) = (rng.choice(ids)?, if verb == "seal" { "--condition" } else { "--reason" });
    let run = root.loom(&[verb, &id, flag, &format!("Said at step {step}.")]);
    assert!(matches!(run.code, 0 | 1), "{run:?}");
    (run.code == 0).then_some(id)
}

/// The files, with the ledger and the stops as sets of lines: their order and repeats mean nothing.
fn files(root: &Root) -> BTreeMap<String, String> {
    let mut files = root.outcome();
    for path in [LEDGER, STOPS] {
        let text = root.read(path);
        files.insert(
            path.to_owned(),
            BTreeSet::from_iter(text.split_inclusive('\n')).into_iter().collect(),
        );
    }
    files
}

fn answers(root: &Root) -> [Vec<Value>; 4] {
    ["query", "baselines", "inbox", "open"].map(|command| root.json(&[command]))
}

fn converge(seed: u64) -> (usize, usize) {
    let (rng, clones) = (&mut Rng::with_seed(seed), clones());
    let (mut sealed, mut voided) = (Vec::new(), Vec::new());
    for step in 0..STEPS {
        let here = rng.usize(..3);
        let root = &clones[here];
        match rng.usize(..10) {
            0..3 => drop_files(root, step, rng),
            3..5 => drop(root.json(&["weave"])),
            5 => sealed.extend(answer(root, "seal", root.pending(), step, rng)),
            6 => {
                let ids = [root.pending(), column(&root.json(&["query", "--in-force"]), "id")];
                voided.extend(answer(root, "void", ids.concat(), step, rng));
            }
            _ => pull(root, &clones[(here + rng.usize(1..3)) % 3], rng),
        }
    }
    // Each takes in the others' work by itself, so no clone's result is a copy of another's.
    clones.iter().for_each(commit);
    let tips = clones.each_ref().map(|root| Root::copy_of(&root.path, &["."]));
    for (here, root) in clones.iter().enumerate() {
        (1..3).for_each(|offset| pull(root, &tips[(here + offset) % 3], rng));
        root.json(&["weave"]);
    }
    for root in &clones[1..] {
        assert_eq!(answers(root), answers(&clones[0]));
        assert_eq!(files(root), files(&clones[0]));
    }
    for root in &clones {
        assert_eq!(root.loom(&["verify", "--json"]).ok().json()[0]["unreceipted"], 0);
    }
    let in_force = column(&clones[0].json(&["query", "--in-force"]), "id");
    assert!(voided.iter().all(|id| !in_force.contains(id)));
    let history = clones[0].json(&["query"]);
    for id in sealed.iter().filter(|id| !voided.contains(id)) {
        assert!(
            history.iter().any(|row| row["id"] == **id && row["ratified_by"] == "captain-seal")
        );
    }
    (sealed.len(), voided.len())
}

#[test]
fn three_clones_that_work_at_random_converge_with_no_conflict() {
    let seeds = std::env::var("LOOM_SEEDS").map_or(3, |it| it.parse().unwrap());
    let (mut seals, mut voids) = (0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let (sealed, voided) = converge(seed);
        (seals, voids) = (seals + sealed, voids + voided);
    }
    assert!(seals > 0 && voids > 0, "{seals} seals and {voids} voids");
}
