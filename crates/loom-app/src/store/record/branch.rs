//! Reading and writing the record's branch through git's plumbing. No hook, filter or sparse
//! checkout of the code has a say.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use loom_format::{Error, Result};

use crate::refusal::fail;
use crate::store::git::cannot_run;
use crate::store::read;

const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "core.attributesFile=/dev/null",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.fileMode=false",
    "core.autocrlf=false",
    "log.showSignature=false",
];

/// git holds the lock of a ref or an index for an instant, so one of this age was left by a kill.
const ABANDONED: Duration = Duration::from_secs(2);

/// The blobs that a path had before and after. A link or a submodule counts as no file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Change {
    pub old: Option<String>,
    pub new: Option<String>,
}

pub(crate) type Delta = BTreeMap<String, Change>;

/// git, run in one folder.
pub(crate) struct Branch(PathBuf);

fn changes(raw: &str) -> Vec<(String, Change)> {
    let (mut fields, mut changes) = (raw.split('\0'), Vec::new());
    while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
        if let [old_mode, new_mode, old, new, _] =
            Vec::from_iter(facts.trim().trim_start_matches(':').split(' '))[..]
        {
            let blob = |mode: &str, blob: &str| mode.starts_with("10").then(|| blob.to_owned());
            changes
                .push((path.into(), Change { old: blob(old_mode, old), new: blob(new_mode, new) }));
        }
    }
    changes
}

/// The text of a command's output, or its complaint as an error.
pub(crate) fn text_of(name: &str, output: Output) -> Result<String> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().find(|it| it.starts_with("fatal: ") || it.starts_with("error: "));
    let cause = cause.or(said.lines().next()).unwrap_or("it was stopped");
    fail(format!("`git {name}` failed: {cause}"), "mend that, and run this again; nothing is lost")
}

impl Branch {
    pub(crate) fn at(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(SETTINGS.iter().flat_map(|it| ["-c", it])).args(args).current_dir(&self.0);
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            git.env_remove(inherited);
        }
        git.env("LC_ALL", "C").env("GIT_LITERAL_PATHSPECS", "1").stdin(Stdio::null());
        git
    }

    /// In a process group of its own, so that it ends its work and frees its locks if loom's is killed.
    fn output(mut git: Command, input: &[u8]) -> Result<Output> {
        let mut run = || -> io::Result<Output> {
            if !input.is_empty() {
                let mut file = tempfile::tempfile()?;
                file.write_all(input)?;
                file.rewind()?;
                git.stdin(file);
            }
            git.process_group(0).output()
        };
        run().map_err(cannot_run)
    }

    pub(crate) fn feed(&self, args: &[&str], input: &[u8]) -> Result<String> {
        let name = args.iter().find(|it| !it.contains(['=', '.']) && !it.starts_with('-'));
        text_of(name.unwrap_or(&""), Self::output(self.command(args), input)?)
    }

    pub(crate) fn run(&self, args: &[&str]) -> Result<String> {
        self.feed(args, b"")
    }

    /// `None` if git says no.
    pub(crate) fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = Self::output(self.command(args), b"")?;
        if output.status.code() == Some(1) { Ok(None) } else { text_of(args[0], output).map(Some) }
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--quiet", "--verify", name])
    }

    /// Whether a file is anywhere in the history of a commit.
    pub(crate) fn has_had(&self, commit: &str, path: &str) -> Result<bool> {
        Ok(self.resolve(&format!("{commit}:{path}"))?.is_some()
            || !self.run(&["rev-list", "-1", commit, "--", path])?.is_empty())
    }

    pub(crate) fn diff(&self, from: &str, to: &str) -> Result<Delta> {
        let raw = self.run(&["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", from, to])?;
        Ok(changes(&raw).into_iter().filter(|it| it.1.old != it.1.new).collect())
    }

    fn log(&self, format: &[&str], range: &str, paths: &[&str]) -> Result<String> {
        let log =
            ["log", "--format=", "--reverse", "--topo-order", "--no-merges", "--full-history"];
        let plain = ["--root", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv"];
        self.run(&[&log[..], &plain, format, &[range, "--"], paths].concat())
    }

    /// What each commit of a range did to these paths, or to any, oldest first.
    pub(crate) fn history(&self, range: &str, paths: &[&str]) -> Result<Vec<(String, Change)>> {
        Ok(changes(&self.log(&["--raw", "-z", "--no-abbrev"], range, paths)?))
    }

    /// The lines of JSON that the commits of a range added to a file.
    pub(crate) fn added_lines(&self, range: &str, path: &str) -> Result<String> {
        let patch = self.log(&["--patch", "--text", "--unified=0"], range, &[path])?;
        let added = patch.lines().filter(|it| it.starts_with("+{"));
        Ok(added.flat_map(|line| [&line[1..], "\n"]).collect())
    }

    pub(crate) fn store(&self, bytes: &[u8]) -> Result<String> {
        self.feed(&["hash-object", "-w", "--stdin"], bytes)
    }

    /// The blobs of these files, in order.
    pub(crate) fn store_files(&self, files: &[PathBuf]) -> Result<Vec<String>> {
        let mut blobs = Vec::new();
        for some in files.chunks(200) {
            let mut git = self.command(&["hash-object", "-w", "--no-filters", "--"]);
            git.args(some);
            blobs
                .extend(text_of("hash-object", Self::output(git, b"")?)?.lines().map(String::from));
        }
        Ok(blobs)
    }

    /// The tree of a commit, or an empty one, with these changes.
    pub(crate) fn tree(&self, base: Option<&str>, delta: &Delta) -> Result<String> {
        let scratch = tempfile::tempdir().map_err(Error::io("make", "a temporary folder"))?;
        let run = |args: &[&str], input: &[u8]| {
            let mut git = self.command(args);
            git.env("GIT_INDEX_FILE", scratch.path().join("index"));
            text_of(args[0], Self::output(git, input)?)
        };
        let line = |(path, change): (&String, &Change)| match &change.new {
            Some(blob) => Some(format!("100644 {blob}\t{path}\0")),
            None => Some(format!("0 {}\t{path}\0", change.old.as_ref()?)),
        };
        base.map(|it| run(&["read-tree", it], b"")).transpose()?;
        let lines: String = delta.iter().filter_map(line).collect();
        run(&["update-index", "--replace", "-z", "--index-info"], lines.as_bytes())?;
        run(&["write-tree"], b"")
    }

    /// The user is the author, or loom if git has no name for them.
    pub(crate) fn commit(&self, tree: &str, parents: &[&str], subject: &str) -> Result<String> {
        let attempt = |identity: &[&str]| {
            let mut git = self.command(identity);
            git.args(["commit-tree", tree, "-m", subject])
                .args(parents.iter().flat_map(|it| ["-p", it]));
            let now = loom_format::Zone::Machine.at(crate::now());
            git.env("GIT_AUTHOR_DATE", now.format("%s %z").to_string());
            text_of("commit-tree", Self::output(git, b"")?)
        };
        attempt(&[])
            .or_else(|_| attempt(&["-c", "user.name=loom", "-c", "user.email=loom@localhost"]))
    }

    /// Makes a remote the branch's own.
    pub(crate) fn follow(&self, remote: &str) -> Result<()> {
        self.run(&["config", "branch.loom.merge", super::BRANCH])?;
        self.run(&["config", "--", "branch.loom.remote", remote]).map(drop)
    }

    /// Waits for the locks on these files of a git folder, and removes any that is abandoned. Only
    /// for the holder of the record's lock, and for what nobody else writes.
    pub(crate) fn free_refs(&self, git_dir: &Path, names: &[&str]) {
        for lock in names.iter().map(|name| git_dir.join(format!("{name}.lock"))) {
            while lock.metadata().is_ok_and(|it| read::age(&it) < ABANDONED) {
                std::thread::sleep(Duration::from_millis(20));
            }
            _ = fs::remove_file(lock);
        }
    }
}
