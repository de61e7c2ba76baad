//! `loom sync` beside plain git, and the time from one clone to another.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use crate::commands::race;
use crate::roots::{self, git};
use crate::support::{Daemon, command, loom, quantile, run, time};
use crate::{Bench, Line};

const LEDGER: &str = ".git/loom/record/keystones/keystones.jsonl";

/// Two clones of a project whose record has this many files, and a plain checkout of the same branch
/// with a remote of its own.
fn clones(bench: &Bench, files: usize) -> [PathBuf; 3] {
    let (source, folder) = (bench.root(files), bench.folder.join("sync"));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    let [own, other, plain] = ["own", "other", "plain"].map(|it| folder.join(it));
    run(&folder, "cp", &["-a", &source.to_string_lossy(), "own"]);
    git(&folder, &["init", "--quiet", "--bare", "remote.git"]);
    git(&own, &["init", "--quiet"]);
    git(&own, &["remote", "add", "origin", "../remote.git"]);
    run(&own, &loom(), &["init", "--own-branch"]);
    run(&own, &loom(), &["sync"]);
    git(&own, &["gc", "--quiet"]);
    git(&folder.join("remote.git"), &["gc", "--quiet"]);
    git(&folder, &["clone", "--quiet", "--bare", "remote.git", "plain.git"]);
    git(&folder, &["clone", "--quiet", "--branch", "loom", "plain.git", "plain"]);
    git(&folder, &["clone", "--quiet", "--no-checkout", "remote.git", "other"]);
    for clone in [&own, &other, &plain] {
        git(clone, &["config", "user.name", "loom"]);
        git(clone, &["config", "user.email", "loom@example.com"]);
    }
    run(&other, &loom(), &["root"]);
    roots::let_times_settle();
    [own, other, plain]
}

fn drop_message(root: &Path, number: usize) {
    let path = root.join(format!("coord/AZL-MSG-A000-06-01-12-00-note{number}.md"));
    fs::write(path, "---\nback_reference: null\n---\nHello.\n").unwrap();
}

/// From the start of an `ack` in one clone until the other's ledger has the row.
fn relay(own: &Path, other: &Path, number: usize) -> f64 {
    let ([from, to], topic) = (roots::parties(number), format!("relay{number}"));
    let mut send =
        command(own, &loom(), &["send", "--json", "--as", &from, "--to", &to, "--topic", &topic]);
    send.args(["--mode", "course-maintenance", "--agreement", &format!("Relay{number}.")]);
    let sent: serde_json::Value =
        serde_json::from_slice(&send.stdout(Stdio::piped()).output().unwrap().stdout).unwrap();
    // The ACKs fall on all moments between two polls.
    std::thread::sleep(Duration::from_millis(1000 + 377 * number as u64 % 1000));
    let size = || other.join(LEDGER).metadata().unwrap().len();
    let before = size();
    time(|| {
        run(own, &loom(), &["ack", "--as", &to, sent["path"].as_str().unwrap()]);
        while size() == before {
            std::thread::sleep(Duration::from_millis(2));
        }
    })
}

pub fn sync(bench: &Bench, files: usize) -> Vec<Line> {
    let [own, other, plain] = clones(bench, files);
    let by_hand = "git add -A && git commit -qm Note && git pull -q --no-rebase && git push -q";
    let [synced, peer] = race(bench.runs(21), |number| {
        [&own, &plain].into_iter().for_each(|it| drop_message(it, number));
        [command(&own, &loom(), &["sync"]), command(&plain, "sh", &["-c", by_hand])]
    });
    let _daemons = [&own, &other].map(|it| Daemon::start(it, &["--sync", "--sync-every", "1"]));
    let relayed =
        quantile((0..bench.runs(9)).map(|number| relay(&own, &other, number)).collect(), 0.5);
    vec![
        Line::new("`sync` of one new file", synced).beside("`git commit`, `pull` and `push`", peer),
        Line::new("`ack` to the row on another clone", relayed)
            .remark("with `--sync-every 1`".into()),
    ]
}
