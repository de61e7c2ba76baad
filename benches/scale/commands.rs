//! Commands that run to their end, each in turns with its peer.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::roots::{self, Thread};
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

pub fn validate(bench: &Bench, files: usize) -> Vec<Line> {
    let root = bench.root(files);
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
    let root = bench.made(&format!("ledger-{rows}"), |folder| roots::ledger(folder, rows));
    let ledger = "keystones/keystones.jsonl";
    // jq is spared the folding of case, which makes it several times slower.
    let filter = r#"select(.agreement + " " + .topic | contains("retries"))"#;
    let sql = format!(
        "select * from read_json('{ledger}', format = 'newline_delimited') \
         where agreement ilike '%retries%' or topic ilike '%retries%'"
    );
    let (own, args) = (loom(), ["query", "retries", "--json"]);
    let found = command(&root, &own, &args).stdout(Stdio::piped()).output().unwrap();
    assert_eq!(
        (found.stdout.split(|&it| it == b'\n').count() - 1, &*found.stderr),
        (rows / 1000, &b""[..])
    );
    let [own, duckdb] = race(bench.runs(7), |_| {
        _ = fs::remove_dir_all(root.join(".loom"));
        [command(&root, &own, &args), command(&root, "duckdb", &["-jsonlines", "-c", &sql])]
    });
    let mut lines =
        vec![Line::new("`query TEXT`", own).beside("DuckDB", duckdb).memory(peak(&root, &args))];
    if !bench.is_tenfold {
        let [jq] = race(1, |_| [command(&root, "jq", &["-c", filter, ledger])]);
        lines.push(Line::new("`query TEXT`", own).beside("`jq`", jq));
    }
    lines
}

pub fn send(bench: &Bench, files: usize) -> Vec<Line> {
    let root = bench.scratch(files);
    let mailbox = bench.made("mailbox", |folder| roots::mailbox(folder, 10_000));
    let first = 10_000 + fs::read_dir(mailbox.join("mail/new")).unwrap().count();
    let [send, ack, insert] = race(bench.runs(31), |run| {
        let ([from, to], topic) = (roots::parties(run), format!("timeout-{run}"));
        let mut send =
            command(&root, &loom(), &["send", "--as", &from, "--to", &to, "--topic", &topic]);
        send.args(["--agreement", &format!("Wait {run} seconds."), "--mode", "course-maintenance"]);
        let proposal = format!("{from}-MSG-A000-06-01-12-00-{topic}.md");
        let ack = command(&root, &loom(), &["ack", "--as", &to, &proposal]);
        fs::write(mailbox.join("next"), roots::mail(first + run)).unwrap();
        let mut insert = command(&mailbox, "notmuch", &["--config=config", "insert"]);
        insert.stdin(File::open(mailbox.join("next")).unwrap());
        [send, ack, insert].map(|mut it| {
            it.env("LOOM_NOW", "2026-06-01T12:00:00Z").env("TZ", "UTC");
            it
        })
    });
    let beside =
        |line: Line| if bench.is_tenfold { line } else { line.beside("`notmuch insert`", insert) };
    [Line::new("`send`", send), Line::new("`ack`, with its joint and row", ack)].map(beside).into()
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
        let topic = format!("note-{run}");
        [&root, &plain].map(|it| {
            command(it, &own, &["send", "--as", "AZL0", "--to", "BOW0", "--topic", &topic, "Hi."])
        })
    });
    let rows = files * 100;
    let root = bench.made(&format!("ledger-{rows}"), |folder| roots::ledger(folder, rows));
    // A query with `--id` reads the whole ledger.
    let queries = [&["query", "retries"][..], &["query", "retries", "--id", "none"]];
    let [with_excerpt, whole] = race(3, |_| queries.map(|args| command(&root, &own, args)));
    let [small, large] = queries.map(|args| peak(&root, args));
    vec![
        Line::new("`send` with the catalog", with_catalog).beside("without", without),
        Line::new("`query` with the excerpt, in 100 times as many rows", with_excerpt)
            .beside("without", whole)
            .remark(format!("{small:.0} MB, against {large:.0} MB")),
    ]
}
