//! A root in a temporary folder, and the binary run on it.

mod watcher;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;
pub use watcher::{Watcher, eventually};

pub const LEDGER: &str = "keystones/keystones.jsonl";
pub const VAULT: &str = "keystones/receipts.jsonl";
pub const STOPS: &str = "keystones/stops.jsonl";
pub const CHARTER: &str = "loom-charter.jsonl";
pub const PAIR: &str = "coord/AZL-BOW";
pub const INBOX: &str = "captain_inbox";
pub const MAINTENANCE: &str = "course-maintenance";
pub const DIRECTION: &str = "direction-change";

/// The setting under which a seal needs no key.
pub const ON_TRUST: &str = "captain: {unsigned: true}\n";

/// A file of this repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary under test: the one that cargo has built, or an installed one in `LOOM_BINARY`.
pub fn loom() -> &'static str {
    static GIVEN: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("LOOM_BINARY").ok());
    GIVEN.as_deref().unwrap_or(env!("CARGO_BIN_EXE_loom"))
}

/// A program with nothing of the caller's environment but where to find programs, loom first.
pub fn program(name: &str, folder: &Path) -> Command {
    let binaries = Path::new(loom()).parent().unwrap();
    let mut command = Command::new(name);
    command.current_dir(folder).env_clear();
    command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    command.env("TZ", "UTC").env("LOOM_NOW", "2026-06-01T12:00:00Z");
    command
}

/// A stamped name on 23 May: `name("AZL-MSG", 5, "gap")` is `AZL-MSG-A000-05-23-00-05-gap.md`.
pub fn name(head: &str, minute: usize, slug: &str) -> String {
    format!("{head}-A000-05-23-{:02}-{:02}-{slug}.md", minute / 60 % 24, minute % 60)
}

/// The keys by which a proposal or a joint states its sentence.
pub fn terms(sentence: &str, mode: &str) -> String {
    format!("agreement: {}\nmode: {mode}", Value::from(sentence))
}

/// A message's text.
pub fn message(cites: &[&str], keys: &str) -> String {
    format!("---\nback_reference: {}\ndate: 2026-05-23\n{keys}\n---\n", Value::from(cites))
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Standard output as JSON Lines.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

/// The text under one key of each value.
pub fn column(values: &[Value], key: &str) -> Vec<String> {
    values.iter().filter_map(|value| Some(value[key].as_str()?.to_owned())).collect()
}

/// The three files of one agreement between AZL and BOW, by name.
pub struct Exchange {
    pub proposal: String,
    pub ack: String,
    pub joint: String,
}

pub struct Root {
    pub path: PathBuf,
    /// What loom gets in its environment, beyond the clock and the path.
    pub env: Vec<(&'static str, String)>,
    _folder: TempDir,
}

impl Root {
    /// A folder with nothing in it.
    pub fn bare() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().canonicalize().unwrap().join("root");
        fs::create_dir(&path).unwrap();
        Self { path, env: Vec::new(), _folder: folder }
    }

    /// A root with `coord/AZL-BOW/`, which takes answers on trust and has no other setting.
    pub fn new() -> Self {
        let root = Self::bare();
        fs::create_dir_all(root.at(PAIR)).unwrap();
        root.settings("");
        root
    }

    /// Writes `loom.yaml`. Answers are taken on trust, unless the text says whose count.
    pub fn settings(&self, text: impl AsRef<str>) {
        let text = text.as_ref();
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        self.write(
            "loom.yaml",
            format!("{text}{end}{}", if text.contains("captain:") { "" } else { ON_TRUST }),
        );
    }

    /// Runs `loom init` with these arguments, and takes answers on trust.
    pub fn init(&self, args: &[&str]) -> Run {
        let run = self.loom(&[&["init"], args].concat()).ok();
        self.settings(self.read("loom.yaml"));
        run
    }

    /// The user's home folder, beside the root.
    pub fn home(&self) -> PathBuf {
        self.path.with_file_name("home")
    }

    /// A root with copies of these files and folders of another.
    pub fn copy_of(source: &Path, parts: &[&str]) -> Self {
        let root = Self::bare();
        Run::of(program("cp", source).arg("-Rp").args(parts).arg(&root.path)).ok();
        root
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.path.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), bytes).unwrap();
    }

    /// Empty if there is no such file.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap_or_default()
    }

    /// Drops a message into a folder, and gives its name back.
    pub fn put_in(&self, folder: &str, name: String, cites: &[&str], keys: &str) -> String {
        self.write(&format!("{folder}/{name}"), message(cites, keys));
        name
    }

    /// The same, into `coord/AZL-BOW/`.
    pub fn put(&self, name: String, cites: &[&str], keys: &str) -> String {
        self.put_in(PAIR, name, cites, keys)
    }

    /// AZL proposes, citing `after`; BOW ACKs; the joint follows. They take three minutes.
    pub fn agree(
        &self,
        minute: usize,
        slug: &str,
        sentence: &str,
        mode: &str,
        after: &[&str],
    ) -> Exchange {
        let proposal = self.put(name("AZL-MSG", minute, slug), after, &terms(sentence, mode));
        let ack = self.put(name("BOW-ACK", minute + 1, slug), &[&proposal], "");
        let joint =
            self.put(name("AZL-BOW-COORD", minute + 2, slug), &[&ack], &terms(sentence, mode));
        Exchange { proposal, ack, joint }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = program(loom(), &self.path);
        command.args(args).env("HOME", self.home()).envs(self.env.clone());
        command
    }

    pub fn git(&self, args: &[&str]) -> Run {
        Run::of(&mut self.git_command(args))
    }

    /// git, with an identity and none of the machine's settings.
    pub fn git_command(&self, args: &[&str]) -> Command {
        let mut git = program("git", &self.path);
        git.env("HOME", self.home()).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        git.args([
            "-c",
            "user.name=loom",
            "-c",
            "user.email=loom@example.com",
            "-c",
            "init.defaultBranch=main",
        ]);
        git.args(args);
        git
    }

    pub fn loom(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// What a command prints with `--json`.
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        let run = Run::of(self.command(args).arg("--json"));
        assert!(matches!(run.code, 0 | 1), "{run:?}");
        run.json()
    }

    /// The rules that `validate` raises, in its order.
    pub fn rules(&self) -> Vec<String> {
        column(&self.json(&["validate"]), "rule")
    }

    /// The ledger's whole lines, in the file's order.
    pub fn rows(&self) -> Vec<Value> {
        self.read(LEDGER).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The sentences in force, oldest first.
    pub fn in_force(&self) -> Vec<String> {
        column(&self.json(&["query", "--in-force"]), "agreement")
    }

    /// The ids that await the Captain.
    pub fn pending(&self) -> Vec<String> {
        column(&self.json(&["inbox"]), "id")
    }

    /// The same as [`Self::snapshot`] without the receipts, which tell of each run and its time.
    pub fn outcome(&self) -> BTreeMap<String, String> {
        let mut files = self.snapshot();
        files.retain(|path, _| !path.starts_with(VAULT));
        files
    }

    /// Every plain file outside `.git`, with its text.
    pub fn snapshot(&self) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(&self.path).into_iter();
        let files = entries.filter_entry(|entry| entry.file_name() != ".git").flatten();
        let file = |entry: walkdir::DirEntry| {
            let text =
                String::from_utf8_lossy(&fs::read(entry.path()).unwrap_or_default()).into_owned();
            (entry.relative_path().to_string_lossy().into_owned(), text)
        };
        files.filter(|entry| entry.file_type().is_file()).map(file).collect()
    }
}
