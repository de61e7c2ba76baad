//! One pass of the loom: judge, plan and apply, until there is nothing left to write.

use std::time::{Duration, Instant};

use loom_format::artifact::time;
use loom_format::keystone::{Stop, Tail};
use loom_format::{Error, Finding, Receipt, Result, RootPath, Row};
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

/// How long a command waits for a git command to end, before it leaves its pass to the next.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a judgement leaves to be written.
struct Due {
    effects: Vec<Effect>,
    stops: Vec<Stop>,
    drafts: Vec<Receipt>,
}

/// The refusal of a command that cannot do its work without a pass.
pub(crate) fn git_is_at_work(sign: &str) -> Error {
    let help = "finish or abort it, then run this again";
    Error::refused(
        format!(
            "git is at work ({sign}), and nothing is decided from a tree that is still changing"
        ),
        help,
    )
}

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
        let outcome = self.pass(lock, scope, &mut record);
        let outcome =
            outcome.and_then(|_| self.put_off.map_or(Ok(()), |sign| Err(git_is_at_work(sign))));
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
            || judgement.ledger.due_stops().next().is_some()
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
        self.root.take_in_copies(lock)?;
        for round in 0..MOST_ROUNDS {
            let Due { effects, stops, drafts } = self.due(scope, observer, round == 0)?;
            if effects.is_empty() && stops.is_empty() && drafts.is_empty() && !self.is_torn() {
                self.ledger.receipted = self.ledger.ledger.all().end;
                return Ok(true);
            }
            if !observer.may_write(&effects) {
                return Ok(false);
            }
            self.root.require_whole()?;
            // The daemon has its own gate.
            if !observer.watches() {
                match self.await_git() {
                    Some(true) => {}
                    Some(false) => continue,
                    None => return Ok(false),
                }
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
                if !stops.is_empty() {
                    self.ledger.append_stops(&self.root, lock, stops)?;
                }
                let outcome = self.apply(lock, effects, &mut applied);
                let outcome = outcome
                    .and_then(|()| receipts::record(&self.root, lock, &mut self.vault, drafts));
                applied.into_iter().for_each(|effect| observer.applied(effect));
                outcome.inspect_err(|_| self.ledger.receipted = 0)?;
            }
        }
        Ok(false)
    }

    /// Whether the tree in memory is the one that git has left. If not, it is read again. `None`
    /// if git is still at work.
    pub(crate) fn await_git(&mut self) -> Option<bool> {
        let Some(repository) = Repository::around(&self.root.folder) else { return Some(true) };
        let (start, mut is_whole) = (Instant::now(), self.put_off.is_none());
        while let Some((sign, is_passing)) = repository.change_under_way() {
            if !is_passing || self.put_off.is_some() || start.elapsed() > PATIENCE {
                self.put_off = Some(sign);
                return None;
            }
            std::thread::sleep(Duration::from_millis(20));
            is_whole = false;
        }
        let index = self.root.index_version();
        is_whole &= std::mem::replace(&mut self.index, index) == index;
        if !is_whole {
            self.tree.refresh(&self.root, &self.root.woven_folders());
        }
        self.put_off = None;
        Some(is_whole)
    }

    fn due(&mut self, scope: &Scope, observer: &mut dyn Observer, is_first: bool) -> Result<Due> {
        self.ledger.refresh(&self.root)?;
        self.refresh_vault()?;
        let receipted = self.ledger.receipted;
        let Ready { root, inputs, backlog, models, vault } = self.ready()?;
        let judgement = backlog.judge_changes(inputs, &[]);
        // The writers' lock is held, so what the models have said can be kept on disk.
        models.inspect(|models| models.save());
        let mut effects = plan::within(&judgement, &|path| scope.contains(path));
        let now = time::format(root.config.zone.at(crate::now()));
        receipts::date_rows(root, vault, &mut effects, &now)?;
        let dated = |stop: &Stop| Stop { effective_at: Some(now.clone()), ..stop.clone() };
        let stops = Vec::from_iter(judgement.ledger.due_stops().map(dated));
        if is_first || !effects.is_empty() {
            observer.judged(&judgement);
        }
        let drafts =
            loom_judge::receipts::due(&judgement, &effects, receipted, &|it| vault.vault.has(it));
        if observer.watches() && effects.is_empty() && stops.is_empty() && drafts.is_empty() {
            backlog.rest(&judgement);
        }
        Ok(Due { effects, stops, drafts })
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
