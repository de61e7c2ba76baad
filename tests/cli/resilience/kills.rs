//! Racing writers, killed at random moments.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::check_reported;
use crate::support::*;

/// Rounds of kills that a root goes through before a whole weave is checked.
const ROUNDS: usize = 4;
/// How many rows, and how many notices, each round makes due.
const BATCH: usize = 12;

#[derive(Debug, Default)]
struct Tally {
    kills: usize,
    rounds: usize,
    /// Rounds that ended with some of the work on disk and some not.
    cut_short: usize,
    reported: usize,
    torn: usize,
}

fn inbox(root: &Root, prefix: &str) -> usize {
    let entries = fs::read_dir(root.at(INBOX)).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).count()
}

fn progress(root: &Root) -> (u64, usize) {
    (root.at(LEDGER).metadata().map_or(0, |it| it.len()), inbox(root, "AXM-"))
}

/// Waits until the writers have been seen to change the root this often, or one has finished.
fn await_writes(root: &Root, writers: &mut [Child], count: usize) {
    let (mut last, mut seen) = (progress(root), 0);
    let deadline = Instant::now() + Duration::from_secs(60);
    while seen < count && writers.iter_mut().all(|it| it.try_wait().unwrap().is_none()) {
        assert!(Instant::now() < deadline, "the writers are stuck");
        let now = progress(root);
        seen += usize::from(std::mem::replace(&mut last, now) != now);
        std::thread::sleep(Duration::from_micros(50));
    }
}

fn round(root: &Root, number: usize, rng: &mut Rng, tally: &mut Tally) {
    let mut joints = Vec::new();
    for at in number * BATCH..(number + 1) * BATCH {
        root.agree(at, &format!("keep{at}"), &format!("Keep {at}."), MAINTENANCE, &[]);
        joints.push(root.agree(at, &format!("turn{at}"), &format!("Turn {at}."), DIRECTION, &[]));
    }
    let before = progress(root);
    let mut commands = [vec!["weave"], vec!["watch"], vec!["seal"]];
    commands[2].extend(joints.iter().take(BATCH / 2).map(|it| it.joint.as_str()));
    rng.shuffle(&mut commands);
    let mut writers = commands.map(|args| {
        let mut command = root.command(&args);
        command.arg("--json").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    });
    // The higher counts are never reached, so one writer reports before the others are killed.
    await_writes(root, &mut writers, rng.usize(..BATCH * 3 / 2));
    rng.shuffle(&mut writers);
    for writer in &mut writers {
        std::thread::sleep(Duration::from_micros(rng.u64(..1000)));
        writer.kill().unwrap();
    }
    for output in writers.map(|writer| writer.wait_with_output().unwrap()) {
        let was_killed = output.status.signal() == Some(9);
        assert!(was_killed || output.status.success(), "{output:?}");
        tally.kills += usize::from(was_killed);
        tally.reported += check_reported(root, &String::from_utf8_lossy(&output.stdout));
    }
    let is_unfinished = !column(&root.json(&["weave", "--dry-run"]), "action").is_empty();
    tally.cut_short += usize::from(is_unfinished && progress(root) != before);
    tally.torn += usize::from(root.read(LEDGER).bytes().last().is_some_and(|it| it != b'\n'));
    tally.rounds += 1;
}

#[test]
fn killed_writers_lose_no_reported_row_and_double_none() {
    let wanted: usize = std::env::var("LOOM_KILLS").map_or(40, |it| it.parse().unwrap());
    let (mut rng, mut tally) = (Rng::with_seed(1), Tally::default());
    // A busy machine lets more writers finish, so it goes on until enough have been caught.
    while tally.kills < wanted || tally.cut_short < wanted / 10 || tally.reported == 0 {
        assert!(tally.rounds < wanted * 10, "the kills do not land mid-work: {tally:?}");
        let root = Root::new();
        for number in 0..ROUNDS {
            let kept = root.rows();
            round(&root, number, &mut rng, &mut tally);
            assert!(root.rows().starts_with(&kept));
        }
        check_reported(&root, &root.loom(&["weave", "--json"]).ok().stdout);
        let seals = inbox(&root, "CAPTAIN-SEAL-");
        assert_eq!(root.read(LEDGER).lines().count(), ROUNDS * BATCH + seals);
        assert_eq!(root.in_force().len(), ROUNDS * BATCH + seals);
        assert_eq!(inbox(&root, "AXM-"), ROUNDS * BATCH - seals);
        assert_eq!(root.rules(), [""; 0]);
        assert_eq!(root.loom(&["verify", "--json"]).ok().json()[0]["unreceipted"], 0);
        let of_rows =
            root.read(VAULT).lines().filter(|line| !line.contains("\"row_id\":null")).count();
        assert_eq!(of_rows, ROUNDS * BATCH + seals);
    }
    println!("{tally:?}");
}
