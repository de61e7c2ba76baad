//! Commands that run to their end, each in turns with its peer.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::roots::{self, Thread};
use crate::signed::{self, RECORD, by};
use crate::support::{command, loom, quantile, succeed, time};
use crate::{Bench, Line};

/// The most memory that a command takes, in MB, as GNU time reports it.
fn peak(folder: &Path, args: &[&str]) -> f64 {
    let mut timed = command(folder, "time", &["-f", "%M", &loom()]);
    let report = timed.args(args).stderr(Stdio::piped()).output().expect("GNU time runs").stderr;
    let kibibytes = String::from_utf8(report).unwrap().lines().last().unwrap().parse::<f64>();
    kibibytes.unwrap() * 1024.0 / 1e6
}

/// Each command's median time. They take turns, so that all meet the same noise.
pub fn race<const N: usize>(
    runs: usize,
    mut commands: impl FnMut(usize) -> [Command; N],
) -> [f64; N] {
    let round = |run: usize| commands(run).map(|mut it| time(|| succeed(&mut it)));
    let rounds: Vec<[f64; N]> = (0..runs).map(round).collect();
    std::array::from_fn(|place| quantile(rounds.iter().map(|it| it[place]).collect(), 0.5))
}

/// What an agent waits for before an edit and a commit.
pub fn code(bench: &Bench, files: usize) -> Vec<Line> {
    let (project, own) = (bench.project(files), loom());
    let event = bench.folder.join("event");
    let file = |run: usize| signed::code_file(run * 7 % (files / 10), 3);
    let shown = signed::lines(by("AG0", &project, &["context", "--json", &file(0)]));
    assert_eq!(shown[0]["in_force"]["entries"].as_array().unwrap().len(), 1);
    let [context, hook, check, peer] = race(bench.runs(41), |run| {
        roots::git(&project, &["reset", "--quiet", "--hard"]);
        fs::write(project.join(file(run)), "pub const LIMIT: u32 = 0;\npub const MORE: u32 = 1;\n")
            .unwrap();
        roots::git(&project, &["add", &file(run)]);
        let edit = json!({
            "hook_event_name": "PreToolUse", "session_id": std::process::id().to_string(), "cwd": project,
            "tool_name": "Edit", "tool_input": {"file_path": project.join(file(run))},
        });
        fs::write(&event, edit.to_string()).unwrap();
        let mut hook = by("AG0", &project, &["harness", "claude"]);
        hook.stdin(File::open(&event).unwrap())
            .stdout(File::create(bench.folder.join("told")).unwrap());
        let mut check = command(&project, &own, &["check", "--staged"]);
        check.stderr(Stdio::null());
        [
            by("AG0", &project, &["context", &file(run)]),
            hook,
            check,
            command(&project, "git", &["status"]),
        ]
    });
    assert!(fs::read_to_string(bench.folder.join("told")).unwrap().contains("AXM-K-"));
    let works = [
        ("`context PATH`", context),
        ("the hook before an edit", hook),
        ("`check --staged`, one changed file", check),
    ];
    works.map(|(work, time)| Line::new(work, time).beside("`git status`", peer)).into()
}

pub fn validate(bench: &Bench, files: usize) -> Vec<Line> {
    let root = bench.project(files).join(RECORD);
    let [own, peer] = race(bench.runs(9), |_| {
        _ = fs::remove_dir_all(root.join(".loom"));
        // ripgrep stops at its first match if it prints to /dev/null.
        let mut rg = command(&root, "rg", &["-c", "^back_reference", "coord", "captain_inbox"]);
        rg.stdout(File::create(bench.folder.join("counts")).unwrap());
        [command(&root, &loom(), &["validate", "--strict"]), rg]
    });
    vec![
        Line::new("cold `validate`", own)
            .beside("`rg -c`", peer)
            .memory(peak(&root, &["validate"])),
    ]
}

pub fn query(bench: &Bench, rows: usize) -> Vec<Line> {
    let root = bench.ledger(rows);
    // jq is spared the folding of case, which makes it several times slower.
    let filter =
        r#"select(.agreement + " " + .topic | contains("retries") and contains("allows"))"#;
    let (own, args) = (loom(), ["query", "retries allows", "--json"]);
    let found = signed::lines(command(&root, &own, &args));
    assert_eq!(found.iter().filter(|it| it["in_force"] == true).count(), rows / 1000);
    let [own] = race(bench.runs(7), |_| [command(&root, &own, &args)]);
    let line = Line::new("`query`, two words in the other order", own).memory(peak(&root, &args));
    if bench.is_tenfold {
        return vec![line];
    }
    let [jq] = race(1, |_| [command(&root, "jq", &["-c", filter, "keystones/keystones.jsonl"])]);
    vec![line.beside("`jq`", jq)]
}

pub fn send(bench: &Bench, files: usize) -> Vec<Line> {
    let project = bench.project(files);
    let mailbox = bench.made("mailbox", |folder| roots::mailbox(folder, 10_000));
    let first = 10_000 + fs::read_dir(mailbox.join("mail/new")).unwrap().count();
    let [send, ack, insert] = race(bench.runs(31), |run| {
        let ([from, to], topic) = (signed::parties(run), format!("timeout-{}", first + run));
        let send = |more: &[&str]| {
            by(&from, &project, &[&["send", "--json", "--to", &to, "--topic"][..], more].concat())
        };
        let sentence = roots::sentence(files + first + run);
        let sent = signed::lines(send(&[
            &topic,
            "--agreement",
            &sentence,
            "--mode",
            "course-maintenance",
        ]));
        let ack = by(&to, &project, &["ack", sent[0]["path"].as_str().unwrap()]);
        fs::write(mailbox.join("next"), roots::mail(first + run)).unwrap();
        let mut insert = command(&mailbox, "notmuch", &["--config=config", "insert"]);
        insert.stdin(File::open(mailbox.join("next")).unwrap());
        [send(&[&format!("note-{topic}"), "The nightly run is slow."]), ack, insert]
    });
    let beside =
        |line: Line| if bench.is_tenfold { line } else { line.beside("`notmuch insert`", insert) };
    [Line::new("`send` of a plain message", send), Line::new("`ack` that ratifies", ack)]
        .map(beside)
        .into()
}

pub fn staged(bench: &Bench, files: usize) -> Vec<Line> {
    let root = bench.scratch(files);
    // With that threshold the files go straight into a pack, as a clone has them.
    for args in
        [&["init"][..], &["-c", "core.bigFileThreshold=1", "add", "."], &["commit", "-qm", "All"]]
    {
        roots::git(&root, args);
    }
    let [own, peer] = race(bench.runs(21), |run| {
        roots::git(&root, &["commit", "--allow-empty", "-m", "More"]);
        Thread { number: files + run, is_routine: true }.write_up_to_joint(&root, 2);
        roots::git(&root, &["add", "."]);
        [command(&root, &loom(), &["validate", "--staged"]), command(&root, "git", &["status"])]
    });
    vec![Line::new("`validate --staged`, one new file", own).beside("`git status`", peer)]
}

/// Each hand-written fast path beside the plain one. It has to halve a time or a memory figure.
pub fn shortcuts(bench: &Bench, files: usize) -> Vec<Line> {
    if bench.is_tenfold {
        return Vec::new();
    }
    let (root, own) = (bench.scratch(files), loom());
    // loom keeps nothing in a cache folder that is a link.
    let plain = bench.copy(&root);
    std::os::unix::fs::symlink("nowhere", plain.join(".loom")).unwrap();
    roots::let_times_settle();
    let [with_catalog, without] = race(15, |run| {
        let (topic, sentence) = (format!("limit-{run}"), roots::sentence(files + run));
        let send = ["send", "--as", "AZL0", "--to", "BOW0", "--topic", &topic];
        let args =
            [&send[..], &["--agreement", &sentence, "--mode", "course-maintenance"]].concat();
        [&root, &plain].map(|it| command(it, &own, &args))
    });
    let root = bench.ledger(files * 10);
    // A query with `--id` reads the whole ledger.
    let queries = [&["query", "retries"][..], &["query", "retries", "--id", "none"]];
    let [with_excerpt, whole] = race(3, |_| queries.map(|args| command(&root, &own, args)));
    let [small, large] = queries.map(|args| peak(&root, args));
    vec![
        Line::new("`send` of a proposal with the catalog", with_catalog).beside("without", without),
        Line::new("`query` with the excerpt, in ten times as many rows", with_excerpt)
            .beside("without", whole)
            .remark(format!("{small:.0} MB, against {large:.0} MB")),
    ]
}
