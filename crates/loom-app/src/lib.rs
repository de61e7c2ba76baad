//! The use cases that every front door shares. Each goes read, judge, plan, apply.

mod adopt;
pub mod agent;
pub mod captain;
pub mod drift;
pub mod hook;
pub mod init;
pub mod ipd;
pub mod live;
pub mod lookup;
pub mod pass;
pub mod query;
pub mod receipts;
pub mod replay;
pub mod service;
mod session;
pub mod signals;
pub mod staged;
pub mod status;
pub mod store;
pub mod tasks;
pub mod tokens;
pub mod verify;
pub mod views;

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use foldhash::HashMap;

use crate::store::gauge::CachedModels;
use crate::store::lock::Lock;
use crate::store::{LedgerFile, Root, Tree, VaultFile};
use loom_format::artifact::path;
use loom_format::error::{Error, Result};
use loom_format::rule::Finding;
use loom_judge::guards::hygiene;
use loom_judge::weave::{Scene, Weave};

/// Beyond this much of a file, a finding is shown without its line.
pub const MOST_QUOTED_BYTES: u64 = 64 << 20;

/// The present, or the time in `LOOM_NOW`, with which a script or a test fixes the clock.
pub fn now() -> DateTime<Utc> {
    let fixed = std::env::var("LOOM_NOW").ok().and_then(|time| time.parse().ok());
    fixed.unwrap_or_else(|| SystemTime::now().into())
}

/// Where the user's own settings go.
fn config_home() -> Result<PathBuf> {
    let from_env =
        |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let home = from_env("XDG_CONFIG_HOME").or_else(|| Some(from_env("HOME")?.join(".config")));
    home.ok_or_else(|| Error::failed("there is no home folder", "set HOME or XDG_CONFIG_HOME"))
}

/// A root, with its files and its ledger in memory.
pub struct Loom {
    pub root: Root,
    pub tree: Tree,
    pub ledger: LedgerFile,
    /// Read only by a pass.
    vault: VaultFile,
    gauge: Option<CachedModels>,
    /// The other files of the root that the last judgement asked for, and whether each was there.
    pub cited_files: RefCell<HashMap<String, bool>>,
}

impl Drop for Loom {
    /// Freeing a large root takes a tenth as long as reading it, and nobody need wait for that.
    fn drop(&mut self) {
        if self.tree.files.len() >= 1000 {
            let bulk = (std::mem::take(&mut self.tree), std::mem::take(&mut self.ledger));
            _ = std::thread::Builder::new().spawn(move || drop(bulk));
        }
    }
}

impl Loom {
    pub fn read(root: Root) -> Self {
        Self::read_by(root, Tree::read, false)
    }

    /// For a writer, who holds the lock and looks at few of the files.
    fn read_lazily(root: Root) -> Self {
        Self::read_by(root, Tree::read_lazily, true)
    }

    /// A failure to read the ledger or the vault is met again by whoever needs them.
    fn read_by(root: Root, read: fn(&Root) -> Tree, needs_vault: bool) -> Self {
        let (mut ledger, mut vault) = (LedgerFile::default(), VaultFile::default());
        let tree = std::thread::scope(|scope| {
            scope.spawn(|| (ledger.refresh(&root), needs_vault.then(|| vault.refresh(&root))));
            read(&root)
        });
        let mut loom = Self::with_tree(root, tree);
        (loom.ledger, loom.vault) = (ledger, vault);
        loom
    }

    pub fn with_tree(root: Root, tree: Tree) -> Self {
        Self {
            root,
            tree,
            ledger: LedgerFile::default(),
            vault: VaultFile::default(),
            gauge: None,
            cited_files: RefCell::default(),
        }
    }

    /// Judges the root and lets `look` ask about it. Nothing is written.
    pub fn judge<T>(&mut self, look: impl FnOnce(&Weave<'_>) -> T) -> Result<T> {
        self.judge_under(None, look)
    }

    /// Under the writers' lock, what the models say is kept on disk.
    fn judge_under<T>(
        &mut self,
        lock: Option<&Lock>,
        look: impl FnOnce(&Weave<'_>) -> T,
    ) -> Result<T> {
        self.ledger.refresh(&self.root)?;
        self.cited_files.get_mut().clear();
        if !self.gauge.as_ref().is_some_and(|gauge| gauge.is_current(&self.root)) {
            self.gauge = CachedModels::of(&self.root);
        }
        let gauge = self.gauge.as_ref().inspect(|gauge| gauge.saves.set(lock.is_some()));
        let (root, cited) = (&self.root, &self.cited_files);
        let exists = |path: &str| {
            *cited.borrow_mut().entry(path.to_owned()).or_insert_with(|| root.has_file(path))
        };
        let location = root.folder.to_string_lossy();
        let scene = Scene {
            files: &self.tree.files,
            config: &root.config,
            location: &location,
            exists: &exists,
            gauge: gauge.map(|gauge| gauge as _),
        };
        let weave = Weave::judge(scene, &mut self.ledger.ledger);
        gauge.inspect(|gauge| gauge.save());
        Ok(look(&weave))
    }

    /// If a model was needed and could not be run: whether its files have changed since.
    pub fn model_has_come(&self) -> Option<bool> {
        let failed = self.gauge.as_ref().filter(|gauge| gauge.has_failed())?;
        Some(!failed.is_current(&self.root))
    }

    /// Every finding in scope. Nothing is written.
    pub fn validate(&mut self, scope: &Scope, with_hygiene: bool) -> Result<Vec<Finding>> {
        let findings = self.judge(|weave| {
            let prunable = with_hygiene.then(|| hygiene::findings(weave, now()));
            weave.findings().into_iter().chain(prunable.into_iter().flatten()).collect()
        })?;
        Ok(self.with_signal_findings(findings, scope))
    }

    fn with_signal_findings(&self, mut findings: Vec<Finding>, scope: &Scope) -> Vec<Finding> {
        let signals = signals::all(&self.tree.files, scope);
        findings.extend(signals.iter().flat_map(|signal| signal.findings(&self.root)));
        findings.retain(|finding| scope.contains(&finding.path));
        findings.sort();
        findings
    }
}

/// The files and folders that a command was asked about. With none, it is the whole root.
#[derive(Default)]
pub struct Scope(Vec<String>);

impl Scope {
    pub fn of(root: &Root, given: &[PathBuf]) -> Result<Self> {
        let locate = |given: &PathBuf| {
            root.locate(given).ok_or_else(|| {
                let message = format!(
                    "there is no {} in the root {}",
                    given.display(),
                    root.folder.display()
                );
                Error::failed(message, "name a file or folder in the root, or none for all of it")
            })
        };
        given.iter().map(locate).collect::<Result<_>>().map(Self)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|folder| path::is_within(path, folder))
    }
}
