//! A root in a git repository, and what the hook says of it.

use std::fs;
use std::ops::Deref;

use crate::support::{Exchange, MAINTENANCE, PAIR, Root, Run, name};

pub const UNRESOLVED: &str = "back-reference-unresolved";
pub const MISSING: &str = "BOW-MSG-A000-05-22-09-00-missing.md";
pub const SENTENCE: &str = "Gaps belong to AZL.";

pub fn paired(name: &str) -> String {
    format!("{PAIR}/{name}")
}

/// A finding as `Repo::finds` takes it.
pub fn error(rule: &str, path: &str) -> String {
    format!("error {rule} {path}")
}

pub fn warning(rule: &str, path: &str) -> String {
    format!("warning {rule} {path}")
}

#[track_caller]
pub fn assert_blocked(run: Run, rule: &str) {
    assert_eq!(run.code, 1, "{run:?}");
    assert!(format!("{}{}", run.stdout, run.stderr).contains(&format!("error[{rule}]")), "{run:?}");
}

pub struct Repo(Root);

impl Deref for Repo {
    type Target = Root;

    fn deref(&self) -> &Root {
        &self.0
    }
}

impl Repo {
    pub fn of(root: Root) -> Self {
        root.git(&["init"]).ok();
        Self(root)
    }

    pub fn new() -> Self {
        Self::of(Root::new())
    }

    pub fn hooked() -> Self {
        let repo = Self::new();
        repo.loom(&["hook", "install"]).ok();
        repo
    }

    /// A sound message that opens a thread. Gives its path.
    pub fn sound(&self, minute: usize) -> String {
        paired(&self.put(name("AZL-MSG", minute, "sound"), &[], ""))
    }

    /// A message that cites nothing that exists. Gives its path.
    pub fn broken(&self, minute: usize) -> String {
        paired(&self.put(name("AZL-MSG", minute, "broken"), &[MISSING], ""))
    }

    /// An agreement, woven and committed.
    pub fn settle(&self, minute: usize, slug: &str) -> Exchange {
        let exchange = self.agree(minute, slug, &format!("AZL owns {slug}."), MAINTENANCE, &[]);
        self.loom(&["weave"]).ok();
        self.record();
        exchange
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{text}");
        self.write(path, text.replace(from, to));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.at(path)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.at(to).parent().unwrap()).unwrap();
        fs::rename(self.at(from), self.at(to)).unwrap();
    }

    pub fn stage(&self) {
        self.git(&["add", "--all"]).ok();
    }

    /// Commits the work tree, with no hook.
    pub fn record(&self) {
        self.stage();
        self.git(&["commit", "--no-verify", "--allow-empty", "-m", "record"]).ok();
    }

    /// Commits the work tree, if the hook lets it.
    pub fn commit(&self) -> Run {
        self.stage();
        self.git(&["commit", "-m", "commit"])
    }

    /// `validate` with these arguments gives just these findings, and the status that goes with them.
    #[track_caller]
    pub fn finds(&self, args: &[&str], expected: &[String]) {
        let run = self.loom(&[&["validate", "--json"], args].concat());
        let found = run.json().into_iter().map(|finding| {
            ["severity", "rule", "path"].map(|key| finding[key].as_str().unwrap()).join(" ")
        });
        assert_eq!(found.collect::<Vec<_>>(), expected, "{run:?}");
        let fails = expected.iter().any(|finding| finding.starts_with("error"));
        assert_eq!(run.code, i32::from(fails), "{run:?}");
    }

    /// Staging the work tree brings just these findings.
    #[track_caller]
    pub fn brings(&self, expected: &[String]) {
        self.stage();
        self.finds(&["--staged"], expected);
    }

    /// Back to the last commit.
    pub fn undo(&self) {
        self.stage();
        self.git(&["reset", "--hard"]).ok();
    }
}
