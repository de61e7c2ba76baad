//! An error, and a kill, at each call by which a weave changes the disk.

use std::collections::BTreeMap;

use super::check_reported;
use crate::support::*;

const TORN: &str = "{\"id\":\"AXM-K-05";
/// strace counts each call by itself. A `?` allows for machines that lack one.
const CALLS: [&[&str]; 6] = [
    &["write"],
    &["fsync"],
    &["fdatasync"],
    &["ftruncate"],
    &["?rename", "?renameat", "renameat2"],
    &["?mkdir", "mkdirat"],
];

/// A root where every kind of write is due, after a torn line.
fn busy_root() -> Root {
    let root = Root::new();
    let sealed = root.agree(0, "sealed", "Sealed.", DIRECTION, &[]);
    let voided = root.agree(3, "voided", "Voided.", DIRECTION, &[]);
    let revoked = root.agree(6, "revoked", "Revoked.", MAINTENANCE, &[]);
    root.loom(&["weave"]).ok();
    for (head, exchange, slug) in [
        ("CAPTAIN-SEAL", sealed, "a"),
        ("CAPTAIN-VOID", voided, "b"),
        ("CAPTAIN-VOID", revoked, "c"),
    ] {
        let text = message(&[&exchange.joint], "") + "So be it.\n";
        root.write(&format!("{INBOX}/{}", name(head, 20, slug)), text);
    }
    root.agree(9, "kept", "Kept.", MAINTENANCE, &[]);
    root.agree(12, "routed", "Routed.", DIRECTION, &[]);
    let signal = format!("{PAIR}/AZL-SIGNAL-A000-05-23-14-00-load.json");
    root.write(&signal, std::fs::read(project("tests/format-1").join(&signal)).unwrap());
    root.write(LEDGER, root.read(LEDGER) + TORN);
    root
}

/// The files after a whole weave, without the drafts that a kill leaves.
fn woven(root: &Root) -> BTreeMap<String, String> {
    check_reported(root, &root.loom(&["weave", "--json"]).ok().stdout);
    let mut files = root.outcome();
    let torn = files.remove(&format!("{LEDGER}.torn")).unwrap();
    assert!(torn.lines().all(|line| line == TORN) && !torn.is_empty(), "{torn}");
    files.retain(|path, _| !(path.contains("/.loom-") && path.ends_with(".tmp")));
    files
}

/// Whether the weave made that call so many times, and so met the fault.
fn weave_with(root: &Root, call: &str, fault: &str, when: usize) -> bool {
    let mut strace = program("strace", &root.path);
    strace.args(["-f", "-o", "../trace", "-e", &format!("trace={call}"), "-e"]);
    strace.arg(format!("inject={call}:{fault}:when={when}"));
    let run = Run::of(strace.args(["loom", "weave", "--json"]));
    check_reported(root, &run.stdout);
    let trace = root.read("../trace");
    let (has_failed, was_killed) = (trace.contains("(INJECTED)"), trace.contains("by SIGKILL"));
    if has_failed {
        assert!(run.code == 2 && run.stderr.contains("Input/output error"), "{run:?}\n{trace}");
    } else if !was_killed {
        run.ok();
    }
    has_failed || was_killed
}

fn survives(fault: &str) {
    let start = busy_root();
    let copy = || Root::copy_of(&start.path, &["."]);
    let expected = woven(&copy());
    assert_eq!(expected[LEDGER].lines().count(), 4);
    for family in CALLS {
        let mut points = 0;
        for call in family {
            for when in 1.. {
                let root = copy();
                if !weave_with(&root, call, fault, when) {
                    break;
                }
                assert_eq!(woven(&root), expected, "after {fault} at {call} number {when}");
                points += 1;
            }
        }
        println!("{fault} at {family:?}: {points} points");
        assert!(points > 0, "a weave never called {family:?}");
    }
}

#[test]
#[ignore = "needs strace"]
fn an_error_at_any_write_sync_or_rename_is_reported_and_made_good() {
    survives("error=EIO");
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_write_sync_or_rename_is_made_good() {
    survives("signal=KILL");
}
