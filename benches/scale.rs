//! How loom scales, measured on whole processes beside a peer in the same run.
//!
//! `cargo bench --bench scale` prints the table in `docs/figures.md`.

mod support;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use support::{LOOM, median, run, time};

const FOLDERS: usize = 50;
const FILES_A_THREAD: usize = 10;

/// Writes one thread: talk, a proposal and its ACK. The joint's path and text are given back.
fn thread(root: &Path, number: usize) -> (std::path::PathBuf, String) {
    let parties = [format!("AZL{}", number % FOLDERS), format!("BOW{}", number % FOLDERS)];
    let folder = root.join("coord").join(parties.join("-"));
    fs::create_dir_all(&folder).unwrap();
    let terms = format!(
        "agreement: \"Module {number} is kept under {number} kB.\"\nmode: course-maintenance\n"
    );
    let text = |cited: &str, keys: &str| {
        format!("---\nback_reference: {cited}\n{keys}---\n{}", "Some reasoning.\n".repeat(20))
    };
    let mut cited = "null".to_owned();
    for turn in 1..FILES_A_THREAD {
        let (kind, keys) = match FILES_A_THREAD - turn {
            1 => ("ACK", ""),
            2 => ("MSG", terms.as_str()),
            _ => ("MSG", ""),
        };
        let name =
            format!("{}-{kind}-A000-05-23-13-{turn:02}-module-{number}.md", parties[turn % 2]);
        fs::write(folder.join(&name), text(&cited, keys)).unwrap();
        cited = name;
    }
    let joint = format!("{}-COORD-A000-05-23-13-41-module-{number}.md", parties.join("-"));
    (folder.join(joint), text(&cited, &terms))
}

fn woven_root(files: usize) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for number in 0..files / FILES_A_THREAD {
        let (path, text) = thread(root.path(), number);
        fs::write(path, text).unwrap();
    }
    run(root.path(), LOOM, &["weave"]);
    rustix::fs::sync();
    root
}

fn row(work: &str, own: f64, peer_name: &str, peer: f64) {
    println!("| {work} | {own:.1} ms | {peer_name}: {peer:.1} ms | {:.1} |", own / peer);
}

/// The CPU time that all of a process's threads have used.
fn cpu_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let used = |thread: fs::DirEntry| -> Option<u64> {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    };
    Duration::from_nanos(threads.filter_map(used).sum())
}

fn daemon(root: &Path, files: usize) {
    let mut daemon =
        Command::new(LOOM).arg("watch").current_dir(root).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(daemon.stderr.take().unwrap()).lines();
    let mut until = |word: &str| assert!(log.any(|line| line.unwrap().contains(word)));
    until("watching");
    let latency = median(101, |number| {
        let (path, text) = thread(root, files + number);
        std::thread::sleep(Duration::from_millis(30));
        // The daemon says `ratified` only once the row is synced.
        time(|| {
            fs::write(path, text).unwrap();
            until("ratified");
        })
    });
    let mut scratch = File::create(root.join("scratch")).unwrap();
    let append = median(101, |_| {
        time(|| scratch.write_all(&[b'x'; 600]).and_then(|()| scratch.sync_data()).unwrap())
    });
    row(&format!("drop to synced row, {files} files"), latency, "a bare append and sync", append);

    std::thread::sleep(Duration::from_secs(2));
    let before = cpu_time(daemon.id());
    std::thread::sleep(Duration::from_secs(10));
    let idle = (cpu_time(daemon.id()) - before).as_secs_f64() * 1e3;
    println!("| CPU of the daemon in 10 idle seconds, {files} files | {idle:.1} ms | | |");
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
}

/// Grows the vault of a woven root to this many receipts, each a copy of its first in a chain.
fn pad_vault(root: &Path, receipts: usize) {
    let path = root.join("keystones/receipts.jsonl");
    let mut text = fs::read_to_string(&path).unwrap();
    let mut receipt: serde_json::Value =
        serde_json::from_str(text.lines().last().unwrap()).unwrap();
    for number in text.lines().count()..receipts {
        let hash = format!("{number:032x}{:032x}", 0);
        receipt["vault"]["parents"] = serde_json::json!([receipt["vault"]["merkle_hash"]]);
        (receipt["vault"]["merkle_hash"], receipt["loom"]["key"]) =
            (hash.clone().into(), hash.into());
        text += &format!("{receipt}\n");
    }
    fs::write(path, text).unwrap();
    rustix::fs::sync();
}

/// The time from a drop until its receipt is in the vault, in milliseconds.
fn drop_to_receipt(receipts: usize) -> f64 {
    let root = woven_root(1_000);
    pad_vault(root.path(), receipts);
    let size = || fs::metadata(root.path().join("keystones/receipts.jsonl")).unwrap().len();
    let mut daemon =
        Command::new(LOOM).arg("watch").current_dir(&root).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(daemon.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("watching")));
    let latency = median(101, |number| {
        let ((path, text), before) = (thread(root.path(), 1_000 + number), size());
        std::thread::sleep(Duration::from_millis(30));
        time(|| {
            fs::write(path, text).unwrap();
            while size() == before {
                std::thread::sleep(Duration::from_micros(50));
            }
        })
    });
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
    latency
}

fn main() {
    println!("| work | loom | peer | ratio |\n|---|---|---|---|");
    for files in [3_000, 30_000] {
        let root = woven_root(files);
        let timed =
            |program: &str, args: &[&str]| median(9, |_| time(|| run(root.path(), program, args)));
        let grep = timed("grep", &["-rc", "^back_reference", "coord"]);
        row(&format!("`validate`, {files} files"), timed(LOOM, &["validate"]), "`grep -rc`", grep);
        daemon(root.path(), files);
    }
    row(
        "drop to receipt, 100000 receipts",
        drop_to_receipt(100_000),
        "with 100",
        drop_to_receipt(100),
    );
}
