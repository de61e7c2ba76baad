//! A full disk, and other things that run out.

use std::fs;

use rustix::process::{Pid, Resource, getrlimit, prlimit};

use super::{holds, problems, said_once};
use crate::support::*;

/// A daemon in namespaces of its own, after this shell has run there. Gives the problems that
/// `loom status` saw there too.
fn confined(root: &Root, setup: &str) -> (Watcher, String) {
    let script = format!("{setup}\nloom status --json >../status || true\nexec loom watch");
    let watcher =
        Watcher::start(program("unshare", &root.path).args(["-Urm", "sh", "-ec", &script]));
    (watcher, problems(&serde_json::from_str(&root.read("../status")).unwrap()))
}

#[test]
#[ignore = "needs unshare"]
fn a_full_disk_is_told_once_and_written_when_there_is_room() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    let setup = "mkdir keystones; mount -t tmpfs -o size=64k none keystones
        head -c 65536 /dev/zero >keystones/ballast";
    let (watcher, problems) = confined(&root, setup);
    assert!(
        problems.contains("the disk that holds keystones/keystones.jsonl is full"),
        "{problems}"
    );
    watcher.says("free some space");
    let inside = |path| format!("/proc/{}/root{}", watcher.pid(), root.at(path).display());
    fs::remove_file(inside("keystones/ballast")).unwrap();
    said_once(&watcher, "caught up");
    said_once(&watcher, "No space left on device");
    let ledger = fs::read_to_string(inside(LEDGER)).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ledger).unwrap()["agreement"], "One.");
}

#[test]
fn a_row_that_only_half_fits_is_taken_back_and_written_later() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    root.agree(3, "api", "Two.", MAINTENANCE, &[]);
    let script = "ulimit -S -f 1; exec loom watch";
    let watcher = Watcher::start(program("sh", &root.path).args(["-c", script]));
    watcher.says("raise the limit on file size");
    prlimit(Pid::from_raw(watcher.pid() as i32), Resource::Fsize, getrlimit(Resource::Fsize))
        .unwrap();
    said_once(&watcher, "caught up");
    said_once(&watcher, "File too large");
    assert_eq!((root.read(LEDGER).lines().count(), root.in_force().len()), (2, 2));
    assert!(!root.at(&format!("{LEDGER}.torn")).exists());
}

#[test]
#[ignore = "needs unshare"]
fn with_no_watches_left_it_polls_until_there_are_some() {
    let root = Root::new();
    root.write("../hold", "");
    // In a user namespace, this limit is the namespace's own.
    let setup = "limit=/proc/sys/user/max_inotify_watches; echo 1 >$limit
        (while [ -e ../hold ]; do sleep 0.02; done; echo 1000 >$limit) &";
    let (watcher, problems) = confined(&root, setup);
    assert!(problems.contains("inotify allows 1 watch"), "{problems}");
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    holds(&root, &watcher, &["One."]);
    fs::remove_file(root.at("../hold")).unwrap();
    said_once(&watcher, "every folder is watched again");
    root.agree(3, "api", "Two.", MAINTENANCE, &[]);
    holds(&root, &watcher, &["One.", "Two."]);
    said_once(&watcher, "cannot watch a folder");
}
