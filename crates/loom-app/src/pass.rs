//! One pass of the loom: judge, plan and apply, until there is nothing left to write.

use super::{Loom, Scope, receipts};
use crate::store::git::Repository;
use crate::store::lock::{self, Attempt, Lock};
use crate::store::{Root, VaultFile};
use loom_format::error::Result;
use loom_format::keystone::Tail;
use loom_format::rule::Finding;
use loom_judge::weave::{Action, Effect, Weave, Write};

/// A second round finds work only when the first one's rows or notices bring some, and a third
/// hardly ever. More than this means that something else is undoing the writes.
const MOST_ROUNDS: usize = 8;
/// Not all of them, since on some mounts a file never has the same version twice.
const RECHECKED_ROUNDS: usize = 3;

/// How a front door takes part in a pass.
pub trait Observer {
    /// Sees the first judgement, and each later one that has something to write.
    fn judged(&mut self, _weave: &Weave<'_>, _effects: &[Effect]) {}

    /// Asked just before anything is written.
    fn may_write(&mut self, _effects: &[Effect]) -> bool {
        true
    }

    /// Told of each effect once it is on disk, with its receipt.
    fn applied(&mut self, effect: Effect);
}

/// The effects and findings of a pass, for a command to print.
#[derive(Default)]
pub struct Record {
    pub effects: Vec<Effect>,
    pub findings: Vec<Finding>,
}

impl Observer for Record {
    fn judged(&mut self, weave: &Weave<'_>, _: &[Effect]) {
        self.findings = weave.findings();
    }

    fn applied(&mut self, effect: Effect) {
        self.effects.push(effect);
    }
}

impl Observer for Vec<Effect> {
    fn applied(&mut self, effect: Effect) {
        self.push(effect);
    }
}

/// Takes the writers' lock, waiting for it. A root with no ledger yet gets a folder for one.
pub fn lock_for_writing(root: &Root) -> Result<Lock> {
    loop {
        match lock::writer(root, true)? {
            Attempt::Held(lock) => return Ok(lock),
            Attempt::Taken | Attempt::NoFolder => root.make_folder(root.ledger_folder())?,
        }
    }
}

/// The writers' lock for one who only reads, and so makes no folder.
pub fn lock_if_there(root: &Root) -> Result<Option<Lock>> {
    Ok(if let Attempt::Held(lock) = lock::writer(root, true)? { Some(lock) } else { None })
}

impl Loom {
    /// What a pass would do and find.
    pub fn dry_run(&mut self, scope: &Scope) -> Result<Record> {
        let (effects, findings) =
            self.judge(|weave| (weave.plan(&|it| scope.contains(it)), weave.findings()))?;
        Ok(Record { effects, findings: self.with_signal_findings(findings, scope) })
    }

    /// A pass with its findings. The record holds what was done even if the rest failed.
    pub fn weave(&mut self, lock: &Lock, scope: &Scope) -> (Record, Result<()>) {
        let mut record = Record::default();
        let outcome = self.pass(lock, scope, &mut record).map(drop);
        record.findings = self.with_signal_findings(record.findings, scope);
        (record, outcome)
    }

    /// Whether a task lacks a receipt. Nothing else is written for one, so no plan shows it.
    fn owes_task_receipt(&mut self) -> Result<bool> {
        if self.tree.files.tasks().next().is_none() {
            return Ok(false);
        }
        self.with_vault(|loom, vault| {
            loom.refresh_vault(vault)?;
            loom.judge(|weave| !weave.task_deeds(&|deed| vault.vault.has(deed)).is_empty())
        })
    }

    /// Lends the vault out, so that a judgement can look at it.
    fn with_vault<T>(&mut self, work: impl FnOnce(&mut Self, &mut VaultFile) -> T) -> T {
        let mut vault = std::mem::take(&mut self.vault);
        let outcome = work(self, &mut vault);
        self.vault = vault;
        outcome
    }

    /// A vault that has been rewritten may have lost the receipt of any row.
    fn refresh_vault(&mut self, vault: &mut VaultFile) -> Result<()> {
        let restarts = vault.restarts;
        let outcome = vault.refresh(&self.root);
        if vault.restarts != restarts {
            self.ledger.receipted = 0;
        }
        outcome
    }

    /// Does what a daemon would have done. `false` if the root is not fit to be judged just now.
    pub fn weave_if_due(&mut self) -> Result<bool> {
        if self.judge(|weave| weave.plan(&|_| true).is_empty())? && !self.owes_task_receipt()? {
            return Ok(true);
        }
        if Repository::around(&self.root.folder).is_some_and(|it| it.at_work().is_some()) {
            return Ok(false);
        }
        let lock = lock_for_writing(&self.root)?;
        self.tree.refresh(&self.root, &self.root.woven_folders());
        self.pass(&lock, &Scope::default(), &mut Vec::new())
    }

    /// Whether the pass came to its end, and was not put off by its observer.
    pub fn pass(
        &mut self,
        lock: &Lock,
        scope: &Scope,
        observer: &mut dyn Observer,
    ) -> Result<bool> {
        self.with_vault(|loom, vault| loom.rounds(lock, scope, observer, vault))
    }

    fn rounds(
        &mut self,
        lock: &Lock,
        scope: &Scope,
        observer: &mut dyn Observer,
        vault: &mut VaultFile,
    ) -> Result<bool> {
        for round in 0..MOST_ROUNDS {
            self.ledger.refresh(&self.root)?;
            self.refresh_vault(vault)?;
            let (receipted, on_disk) = (self.ledger.receipted, self.ledger.ledger.all().end);
            let (effects, deeds, new_rows) = self.judge_under(Some(lock), |weave| {
                let effects = weave.plan(&|path| scope.contains(path));
                if round == 0 || !effects.is_empty() {
                    observer.judged(weave, &effects);
                }
                let deeds = weave.deeds(&effects, receipted, &|deed| vault.vault.has(deed));
                (effects, deeds, weave.new_row_count())
            })?;
            if effects.is_empty()
                && deeds.is_empty()
                && !matches!(self.ledger.ledger.tail, Tail::Torn(_))
            {
                self.ledger.receipted = on_disk;
                return Ok(true);
            }
            if !observer.may_write(&effects) {
                return Ok(false);
            }
            // An edit through a hard link sends no event, and any edit may come during a judgement.
            let grounds = deeds.iter().flat_map(|deed| &deed.exhibits).map(|it| &it.path);
            let edited: Vec<_> =
                grounds.filter(|it| self.tree.is_outdated(&self.root, it)).collect();
            if !edited.is_empty() && round < RECHECKED_ROUNDS {
                self.tree.refresh(&self.root, &edited);
            } else if !self.ledger.has_changed(&self.root) {
                // A receipt follows its deed, so a crash leaves a deed to adopt and never a false receipt.
                let mut applied = Vec::new();
                let outcome = self.apply(lock, effects, new_rows, &mut applied);
                let outcome =
                    outcome.and_then(|()| receipts::record(&self.root, lock, vault, deeds));
                applied.into_iter().for_each(|effect| observer.applied(effect));
                outcome.inspect_err(|_| self.ledger.receipted = 0)?;
            }
        }
        Ok(false)
    }

    fn apply(
        &mut self,
        lock: &Lock,
        effects: Vec<Effect>,
        new_rows: usize,
        applied: &mut Vec<Effect>,
    ) -> Result<()> {
        let rows: Vec<&str> = effects.iter().filter_map(Effect::row).collect();
        let mut outcome = Ok(());
        if !rows.is_empty() || matches!(self.ledger.ledger.tail, Tail::Torn(_)) {
            outcome = self.ledger.append(&self.root, lock, &rows);
            self.ledger.is_faithful = outcome.is_ok() && rows.len() == new_rows;
            self.ledger.ledger.keep_derived();
        }
        // Without its rows a pass still asks the Captain, but reports and files nothing.
        let has_rows = outcome.is_ok();
        let mut touched = Vec::new();
        for effect in effects
            .into_iter()
            .filter(|it| has_rows || matches!(it.action, Action::Routed | Action::Held))
        {
            if let Write::Notice { text, copies } = &effect.write {
                touched.extend(copies.iter().chain([&effect.path]).cloned());
                if let Err(error) = self.place_notice(&effect.path, text.as_deref(), copies) {
                    outcome = outcome.and(Err(error));
                    continue;
                }
            }
            applied.push(effect);
        }
        self.tree.refresh(&self.root, &touched);
        outcome
    }

    fn place_notice(&self, path: &str, text: Option<&str>, copies: &[String]) -> Result<()> {
        match text {
            Some(text) => {
                self.root.replace(path, text.as_bytes())?;
                copies.iter().try_for_each(|copy| self.root.remove(copy))
            }
            None => copies.iter().try_for_each(|copy| self.root.rename(copy, path)),
        }
    }
}
