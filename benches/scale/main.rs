//! How loom scales, measured on whole processes beside their peers in the same run.
//!
//! `cargo bench --bench scale` prints the table in `docs/figures.md`. It needs Linux, and `rg`, `jq`,
//! `notmuch`, `git` and GNU `time` on the path. After `--`, the names of some works run only
//! those, and `--quick` leaves out the tenfold sizes. `LOOM_BENCH_DIR` keeps the roots for another run.

mod commands;
mod daemon;
mod roots;
mod rounds;
mod signed;
#[path = "../support/mod.rs"]
mod support;
mod sync;
mod waiting;

use std::fs;
use std::path::{Path, PathBuf};

type Work = fn(&Bench, usize) -> Vec<Line>;

/// Each work's name, size and unit.
const WORKS: [(&str, usize, &str, Work); 12] = [
    ("code", 10_000, "files", commands::code),
    ("send", 10_000, "files", commands::send),
    ("validate", 100_000, "files", commands::validate),
    ("query", 1_000_000, "rows", commands::query),
    ("drop", 100_000, "files", daemon::drop),
    ("burst", 10_000, "joints", daemon::burst),
    ("staged", 10_000, "files", commands::staged),
    ("sync", 10_000, "files", sync::sync),
    ("wait", 10_000, "files", waiting::wait),
    ("rounds", 250, "rounds", rounds::rounds),
    ("pending", 1_000, "pending", daemon::pending),
    ("shortcuts", 10_000, "files", commands::shortcuts),
];

pub struct Bench {
    folder: PathBuf,
    is_tenfold: bool,
}

impl Bench {
    fn runs(&self, usual: usize) -> usize {
        if self.is_tenfold { (usual / 4).max(3) | 1 } else { usual }
    }

    /// A folder that is made once, and then left as it is.
    fn made(&self, name: &str, make: impl FnOnce(&Path)) -> PathBuf {
        let (folder, mark) = (self.folder.join(name), self.folder.join(format!("{name}.made")));
        if !mark.exists() {
            _ = fs::remove_dir_all(&folder);
            fs::create_dir_all(&folder).unwrap();
            make(&folder);
            fs::write(mark, "").unwrap();
            rustix::fs::sync();
        }
        folder
    }

    fn root(&self, files: usize) -> PathBuf {
        self.made(&format!("root-{files}"), |folder| roots::root(folder, files))
    }

    fn project(&self, files: usize) -> PathBuf {
        self.made(&format!("project-{files}"), |folder| {
            signed::project(folder, files);
            roots::let_times_settle();
            roots::git(folder, &["status"]);
        })
    }

    fn ledger(&self, rows: usize) -> PathBuf {
        self.made(&format!("ledger-{rows}"), |folder| signed::ledger(folder, rows))
            .join(signed::RECORD)
    }

    /// A root that a work may change. Its stamped files are hard links, which are quick to make.
    fn copy(&self, root: &Path) -> PathBuf {
        let copy = root.with_added_extension("copy");
        _ = fs::remove_dir_all(&copy);
        fs::create_dir(&copy).unwrap();
        let to = &*copy.to_string_lossy();
        support::run(root, "cp", &["-al", "coord", "captain_inbox", to]);
        support::run(root, "cp", &["-a", "keystones", "loom.yaml", ".gitattributes", to]);
        copy
    }

    fn scratch(&self, files: usize) -> PathBuf {
        let copy = self.copy(&self.root(files));
        roots::let_times_settle();
        copy
    }
}

#[derive(Default)]
pub struct Line {
    work: &'static str,
    milliseconds: f64,
    peer: String,
    remark: String,
}

impl Line {
    fn new(work: &'static str, milliseconds: f64) -> Self {
        Self { work, milliseconds, ..Self::default() }
    }

    fn beside(self, peer: &str, milliseconds: f64) -> Self {
        let ratio = self.milliseconds / milliseconds;
        Self { peer: format!("{ratio:.3} × {peer}, {milliseconds:.1} ms"), ..self }
    }

    fn remark(self, remark: String) -> Self {
        Self { remark, ..self }
    }

    fn memory(self, megabytes: f64) -> Self {
        self.remark(format!("{megabytes:.0} MB at most"))
    }
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let has = |word: &str| args.iter().any(|arg| arg == word);
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("LOOM_BENCH_DIR").map_or(temporary.path().into(), PathBuf::from);
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("XDG_STATE_HOME", folder.join("state")) };
    let is_all = !WORKS.iter().any(|work| has(work.0));
    println!(
        "| work | size | loom | against its peer | also | at ten times the size |\n|---|---|---|---|---|---|"
    );
    for (_, size, unit, work) in WORKS.into_iter().filter(|work| is_all || has(work.0)) {
        let lines = work(&Bench { folder: folder.clone(), is_tenfold: false }, size);
        let tenfold = Bench { folder: folder.clone(), is_tenfold: true };
        let larger = if has("--quick") { Vec::new() } else { work(&tenfold, size * 10) };
        for (place, Line { work, milliseconds, peer, remark }) in lines.into_iter().enumerate() {
            let times = |it: &Line| format!("{:.1} × the time", it.milliseconds / milliseconds);
            let growth = larger.get(place).map(times).unwrap_or_default();
            println!(
                "| {work} | {size} {unit} | {milliseconds:.1} ms | {peer} | {remark} | {growth} |"
            );
        }
    }
}
