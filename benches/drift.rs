//! How long the drift guard takes over a joint among 10,000 keystones, and in how much memory.
//!
//! `cargo bench --features semantic --bench drift` prints the table in `docs/figures.md`.

mod support;

use std::fs;
use std::path::Path;

use support::{Daemon, loom, quantile, run, time};

const KEYSTONES: usize = 10_000;
const RUNS: usize = 31;

fn median(runs: usize, timed: impl FnMut(usize) -> f64) -> f64 {
    quantile((0..runs).map(timed).collect(), 0.5)
}

/// Sentences that are much alike, so that every joint has near neighbours to be read against.
fn sentence(number: usize, is_reworded: bool) -> String {
    const TEAMS: [&str; 10] =
        ["billing", "search", "mail", "login", "export", "audit", "video", "chat", "map", "tax"];
    const THINGS: [&str; 5] = ["access logs", "backups", "metrics", "crash dumps", "receipts"];
    let service = format!("{} service {}", TEAMS[number % 10], number / 50);
    let (thing, days) = (THINGS[number / 10 % 5], number % 83 + 2);
    match is_reworded {
        false => format!("The {service} must keep its {thing} for {days} days."),
        true => format!("The {thing} of the {service} must be kept for {days} days."),
    }
}

fn joint_name(number: usize, hour: usize) -> String {
    format!("AZL-BOW-COORD-A000-05-23-{hour}-41-rule-{number}.md")
}

/// Writes a proposal, and gives the work of writing its joint. A rewording follows the first joint.
fn propose(root: &Path, number: usize, is_reworded: bool) -> impl FnOnce() {
    let (folder, hour) = (root.join("coord/AZL-BOW"), 13 + usize::from(is_reworded));
    let said = sentence(number, is_reworded);
    let terms = format!("agreement: {said}\nmode: course-maintenance\nrevises: It is clearer.");
    let proposal = format!("AZL-MSG-A000-05-23-{hour}-05-rule-{number}.md");
    let cited = if is_reworded { joint_name(number, 13) } else { "null".into() };
    fs::write(folder.join(&proposal), format!("---\nback_reference: {cited}\n{terms}\n---\n"))
        .unwrap();
    let joint = format!("---\nback_reference: {proposal}\nby: BOW\n{terms}\n---\n");
    move || fs::write(folder.join(joint_name(number, hour)), joint).unwrap()
}

/// The median time from a drop to its row, the time of the first, and the daemon's peak memory in MB.
fn watched(root: &Path, first: usize) -> (f64, f64, f64) {
    let mut daemon = Daemon::start(root, &[]);
    let mut drop = |number: usize| {
        let stamp = propose(root, number, true);
        time(|| {
            stamp();
            daemon.await_ratified();
        })
    };
    let (cold, warm) = (drop(first), median(RUNS, |run| drop(first + 1 + run * 7)));
    (warm, cold, daemon.memory("VmHWM"))
}

fn woven(root: &Path, first: usize) -> f64 {
    median(5, |number| {
        propose(root, first + number * 7, true)();
        time(|| run(root, &loom(), &["weave"]))
    })
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    fs::create_dir_all(root.join("coord/AZL-BOW")).unwrap();
    (0..KEYSTONES).for_each(|number| propose(root, number, false)());
    run(root, &loom(), &["weave"]);
    let (plain, plain_weave) = (watched(root, 0), woven(root, 1000));
    let set_up = time(|| run(root, &loom(), &["drift", "setup"])) / 1e3;
    let (guarded, guarded_weave) = (watched(root, 2000), woven(root, 3000));
    println!(
        "| among {KEYSTONES} keystones | with models | with no guard | ratio |\n|---|---|---|---|"
    );
    for (work, own, peer, unit) in [
        ("drop to synced row, models loaded", guarded.0, plain.0, "ms"),
        ("the first drop, which loads them", guarded.1, plain.1, "ms"),
        ("`loom weave` of one new joint", guarded_weave, plain_weave, "ms"),
        ("the daemon's peak memory", guarded.2, plain.2, "MB"),
    ] {
        println!("| {work} | {own:.0} {unit} | {peer:.0} {unit} | {:.1} |", own / peer);
    }
    println!("| `loom drift setup`, which embeds them all once | {set_up:.0} s | | |");
}
