//! One pass of the loom: judge, plan and apply, until there is nothing left to write.

use loom_format::keystone::Tail;
use loom_format::{Finding, Receipt, Result, RootPath, Row};
use loom_judge::plan::{self, Action, Effect, Write};
use loom_judge::{Judgement, findings};

use crate::loom::Ready;
use crate::store::git::Repository;
use crate::store::lock::{self, Lock};
use crate::{Loom, Scope, receipts};

/// A second round finds work only when the first one's rows or notices bring some, and a third
/// hardly ever. More than this means that something else is undoing the writes.
const MOST_ROUNDS: usize = 8;
/// Not all of them, since on some mounts a file never has the same version twice.
const RECHECKED_ROUNDS: usize = 3;

/// How a front door takes part in a pass.
pub trait Observer {
    /// Whether it makes pass after pass on the whole root, and wants each to judge only the changes.
    fn watches(&self) -> bool {
        false
    }

    /// Sees the first judgement, and each later one that has something to write.
    fn judged(&mut self, _judgement: &Judgement<'_>) {}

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
    fn judged(&mut self, judgement: &Judgement<'_>) {
        self.findings = findings::all(judgement);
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

impl Loom {
    /// What a pass would do and find.
    pub fn dry_run(&mut self, scope: &Scope) -> Result<Record> {
        let judgement = self.judge()?;
        let effects = plan::within(&judgement, &|path| scope.contains(path));
        let findings = findings::all(&judgement);
        Ok(Record { effects, findings: self.with_signal_findings(findings, scope) })
    }

    /// A pass with its findings. The record holds what was done even if the rest failed.
    pub fn weave(&mut self, lock: &Lock, scope: &Scope) -> (Record, Result<()>) {
        let mut record = Record::default();
        let outcome = self.pass(lock, scope, &mut record).map(drop);
        record.findings = self.with_signal_findings(record.findings, scope);
        (record, outcome)
    }

    /// Whether a pass would write anything, but for the receipts of old rows.
    fn is_due(&mut self) -> Result<bool> {
        if self.tree.files.tasks().next().is_some() {
            self.refresh_vault()?;
        }
        let Ready { inputs, backlog, vault, .. } = self.ready()?;
        let (judgement, has) = (backlog.judge_all(inputs), |key: &str| vault.vault.has(key));
        Ok(!plan::all(&judgement).is_empty()
            || !loom_judge::receipts::of_tasks(&judgement, &has).is_empty())
    }

    /// Does what a daemon would have done. `false` if the root is not fit to be judged just now.
    pub(crate) fn weave_if_due(&mut self) -> Result<bool> {
        if !self.is_due()? {
            return Ok(true);
        }
        if Repository::around(&self.root.folder).is_some_and(|it| it.at_work().is_some()) {
            return Ok(false);
        }
        let lock = lock::for_writing(&self.root)?;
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
        for round in 0..MOST_ROUNDS {
            let (effects, drafts) = self.due(scope, observer, round == 0)?;
            if effects.is_empty() && drafts.is_empty() && !self.is_torn() {
                self.ledger.receipted = self.ledger.ledger.all().end;
                return Ok(true);
            }
            if !observer.may_write(&effects) {
                return Ok(false);
            }
            // An edit through a hard link sends no event, and any edit may come during a judgement.
            let grounds = drafts.iter().flat_map(|draft| &draft.loom.files).map(|it| &it.path);
            let edited: Vec<_> =
                grounds.filter(|it| self.tree.is_outdated(&self.root, it)).collect();
            if !edited.is_empty() && round < RECHECKED_ROUNDS {
                self.tree.refresh(&self.root, &edited);
            } else if !self.ledger.has_changed(&self.root) {
                // Receipts come last, so a crash leaves a row to adopt and never a false receipt.
                let mut applied = Vec::new();
                let outcome = self.apply(lock, effects, &mut applied);
                let outcome = outcome
                    .and_then(|()| receipts::record(&self.root, lock, &mut self.vault, drafts));
                applied.into_iter().for_each(|effect| observer.applied(effect));
                outcome.inspect_err(|_| self.ledger.receipted = 0)?;
            }
        }
        Ok(false)
    }

    /// Judges the root, and gives the effects and the receipts that are due.
    fn due(
        &mut self,
        scope: &Scope,
        observer: &mut dyn Observer,
        is_first: bool,
    ) -> Result<(Vec<Effect>, Vec<Receipt>)> {
        self.ledger.refresh(&self.root)?;
        self.refresh_vault()?;
        let receipted = self.ledger.receipted;
        let Ready { inputs, backlog, models, vault } = self.ready()?;
        let judgement = backlog.judge_changes(inputs, &[]);
        // The writers' lock is held, so what the models have said can be kept on disk.
        models.inspect(|models| models.save());
        let effects = plan::within(&judgement, &|path| scope.contains(path));
        if is_first || !effects.is_empty() {
            observer.judged(&judgement);
        }
        let drafts =
            loom_judge::receipts::due(&judgement, &effects, receipted, &|it| vault.vault.has(it));
        if observer.watches() && effects.is_empty() && drafts.is_empty() {
            backlog.rest(&judgement);
        }
        Ok((effects, drafts))
    }

    fn is_torn(&self) -> bool {
        matches!(self.ledger.ledger.tail, Tail::Torn(_))
    }

    fn apply(
        &mut self,
        lock: &Lock,
        effects: Vec<Effect>,
        applied: &mut Vec<Effect>,
    ) -> Result<()> {
        let rows: Vec<&Row> = effects.iter().filter_map(Effect::row).collect();
        let mut outcome = Ok(());
        if !rows.is_empty() || self.is_torn() {
            outcome = self.ledger.append(&self.root, lock, &rows);
        }
        // Without its rows a pass still asks the Captain, but reports and files nothing.
        let has_rows = outcome.is_ok();
        let mut touched = Vec::new();
        let asks = |effect: &Effect| matches!(effect.action, Action::Routed | Action::Held);
        for effect in effects.into_iter().filter(|effect| has_rows || asks(effect)) {
            if let Write::Place { text, copies } = &effect.write {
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

    fn place_notice(&self, path: &str, text: Option<&str>, copies: &[RootPath]) -> Result<()> {
        match text {
            Some(text) => {
                self.root.replace(path, text.as_bytes())?;
                copies.iter().try_for_each(|copy| self.root.remove(copy))
            }
            None => copies.iter().try_for_each(|copy| self.root.rename(copy, path)),
        }
    }
}
