//! A root in memory, ready to be judged.

use loom_format::Result;
use loom_judge::{Backlog, JudgeInputs, Judgement};

use crate::store::models::CachedModels;
use crate::store::read::Version;
use crate::store::{FirstTimes, LedgerFile, Root, Tree, VaultFile, consents};

pub struct Loom {
    pub root: Root,
    pub tree: Tree,
    pub ledger: LedgerFile,
    /// Read only by a pass.
    pub(crate) vault: VaultFile,
    models: Option<CachedModels>,
    backlog: Backlog,
    first_times: FirstTimes,
    /// git's index as it was before the tree was read.
    pub(crate) index: Option<Version>,
    /// What git was doing when a pass was put off.
    pub(crate) put_off: Option<&'static str>,
}

/// The parts of a [`Loom`] that a judgement needs, up to date with each other.
pub(crate) struct Ready<'a> {
    pub(crate) root: &'a Root,
    pub(crate) inputs: JudgeInputs<'a>,
    pub(crate) backlog: &'a mut Backlog,
    pub(crate) models: Option<&'a CachedModels>,
    pub(crate) vault: &'a VaultFile,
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
    pub(crate) fn read_lazily(root: Root) -> Self {
        Self::read_by(root, Tree::read_lazily, true)
    }

    /// For an agent, who is waiting: see [`consents`].
    pub fn read_for_agent(root: Root) -> Self {
        consents::remembering(&root.clone(), || Self::read(root))
    }

    /// A failure to read the ledger or the vault is met again by whoever needs them.
    fn read_by(root: Root, read: fn(&Root) -> Tree, needs_vault: bool) -> Self {
        let (mut ledger, mut vault) = (LedgerFile::default(), VaultFile::default());
        let index = root.index_version();
        let tree = std::thread::scope(|scope| {
            scope.spawn(|| (ledger.refresh(&root), needs_vault.then(|| vault.refresh(&root))));
            read(&root)
        });
        let mut loom = Self::with_tree(root, tree);
        (loom.ledger, loom.vault, loom.index) = (ledger, vault, index);
        loom
    }

    pub fn with_tree(root: Root, tree: Tree) -> Self {
        let (ledger, vault, backlog) = Default::default();
        let first_times = FirstTimes::of(&root);
        Self {
            root,
            tree,
            ledger,
            vault,
            models: None,
            backlog,
            first_times,
            index: None,
            put_off: None,
        }
    }

    pub(crate) fn ready(&mut self) -> Result<Ready<'_>> {
        self.ledger.refresh(&self.root)?;
        if !self.models.as_ref().is_some_and(|models| models.is_current(&self.root)) {
            self.models = CachedModels::of(&self.root);
        }
        self.first_times.forget_if_outdated();
        let (changes, models) = (self.tree.files.take_changes(), self.models.as_ref());
        let inputs = JudgeInputs {
            location: Some(&self.root.folder),
            plain_files: Some(&self.root),
            first_seen: Some(&self.first_times),
            models: models.map(|it| it as _),
            ..JudgeInputs::new(&self.tree.files, &self.ledger.ledger, &self.root.config)
        };
        self.backlog.catch_up(inputs, changes);
        Ok(Ready {
            root: &self.root,
            inputs,
            backlog: &mut self.backlog,
            models,
            vault: &self.vault,
        })
    }

    /// Judges the root. Nothing is written.
    pub fn judge(&mut self) -> Result<Judgement<'_>> {
        self.ready().map(|it| it.backlog.judge_all(it.inputs))
    }

    /// See [`Backlog::judge_changes`].
    pub fn judge_changes(&mut self, also: &[&str]) -> Result<Judgement<'_>> {
        self.ready().map(|it| it.backlog.judge_changes(it.inputs, also))
    }

    /// A vault that has been rewritten may have lost any receipt.
    pub(crate) fn refresh_vault(&mut self) -> Result<()> {
        let outcome = self.vault.refresh(&self.root);
        if std::mem::take(&mut self.vault.was_rewritten) {
            self.ledger.receipted = 0;
            self.backlog.wake_all();
        }
        outcome
    }

    /// If a model was needed and could not be run: whether its files have changed since.
    pub fn model_has_come(&self) -> Option<bool> {
        let failed = self.models.as_ref().filter(|models| models.has_failed())?;
        Some(!failed.is_current(&self.root))
    }
}
