//! `loom sync`: commit, fetch, merge here, weave and push.
//!
//! loom does the merge itself, so there is never a conflict, or a merge left half done. Every step
//! may be cut short: what it has written to the disk is a local change to the next run.

mod guard;
mod merge;
mod remote;
mod worktree;

use std::path::Path;
use std::time::Duration;

use guard::{Guard, Side};
use loom_format::{Error, Result, path};
use loom_judge::plan::Effect;
use remote::Remote;
use serde::Serialize;

use crate::store::git::Repository;
use crate::store::lock::{self, Lock};
use crate::store::record::{BRANCH, Branch, CHECKED, Change, Delta, MARKER, Record};
use crate::{Loom, Root, Scope, fail, refuse};

/// How often a push is tried while others keep pushing first.
const MOST_ATTEMPTS: u32 = 30;

#[derive(Clone, Default)]
pub struct Options {
    /// A remote's name or URL. By default it is the branch's own, else `origin`, else the only one.
    pub remote: Option<String>,
    /// Nobody is there to type a password, or to stop a transfer that hangs.
    pub is_unattended: bool,
    /// Nothing has changed here since the last sync, so only news from the remote needs work.
    pub is_idle: bool,
}

/// A change that is kept out of the branch.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub path: String,
    /// It came from the remote. Otherwise it was made here.
    pub is_incoming: bool,
    pub reason: String,
    pub help: &'static str,
}

#[derive(Default)]
pub struct Report {
    /// `None` if there is none, and the record was only committed.
    pub remote: Option<String>,
    pub committed: usize,
    pub taken: usize,
    pub is_pushed: bool,
    pub refusals: Vec<Refusal>,
    pub effects: Vec<Effect>,
}

struct Syncer<'a> {
    record: Record,
    git: Branch,
    repository: Repository,
    root: Root,
    report: &'a mut Report,
}

/// The branch once all that may be is committed.
struct Committed {
    commit: String,
    /// What is otherwise on the disk.
    held: Delta,
}

/// The record to sync. A clone that has not fetched the branch yet gets it now.
pub fn record(given: Option<&Path>, options: &Options) -> Result<Record> {
    let found = Root::folder(given);
    if let Some(record) = found.as_deref().ok().and_then(Record::at) {
        return Ok(record);
    }
    let start = std::path::absolute(given.unwrap_or(Path::new("."))).unwrap_or_default();
    if let Some(repository) = Repository::around(&start).filter(|_| found.is_err())
        && let Some(remote) = Remote::choose(&repository.work_tree, options)?
        && let Some(commit) = remote.fetch()?
        && Branch::at(&repository.work_tree).has_had(&commit, MARKER)?
    {
        return Record::check_out(&repository, &commit, Some(&remote.name));
    }
    refuse(
        format!("the root {} has no branch of its own to sync", found?.display()),
        "in a git repository, `loom init --own-branch` moves it to one; or commit it with the code",
    )
}

/// The report has what was done even if the rest failed.
pub fn sync(record: &Record, signers: Option<&Path>, options: &Options) -> (Report, Result<()>) {
    let mut report = Report::default();
    let outcome = Syncer::open(record, signers, &mut report).and_then(|mut it| it.run(options));
    (report, outcome)
}

/// Commits what is in a record that has just been made.
pub(crate) fn commit(record: &Record) -> Result<()> {
    let _only_one = record.lock()?;
    Syncer::open(record, None, &mut Report::default())?.commit_here().map(drop)
}

impl<'a> Syncer<'a> {
    fn open(record: &Record, signers: Option<&Path>, report: &'a mut Report) -> Result<Self> {
        let (git, repository) = (Branch::at(&record.folder), Repository::require(&record.folder)?);
        // Settings that are broken here may be mended by what comes.
        let root = Root::by_settings_or_charter(&record.folder, signers)?;
        record.gather(&root);
        Ok(Self { record: record.clone(), git, repository, root, report })
    }

    fn run(&mut self, options: &Options) -> Result<()> {
        let _only_one = self.record.lock()?;
        self.git.free_refs(&self.record.git_dir(), &["index", "HEAD"]);
        self.git.free_refs(self.record.common_dir(), &[BRANCH, CHECKED]);
        // A remote's relative path is from the main worktree.
        let worktrees = self.record.worktrees();
        let main = worktrees.iter().find(|it| !it.is_linked()).or(worktrees.first());
        let place = main.map_or(self.record.common_dir(), |it| &it.work_tree);
        let Some(remote) = Remote::choose(place, options)? else {
            return self.settle(None, None).map(drop);
        };
        self.report.remote = Some(remote.name.clone());
        self.git.free_refs(self.record.common_dir(), &[&remote.tracking]);
        let mut failed: Option<(Option<String>, Error)> = None;
        for attempt in 0..MOST_ATTEMPTS {
            let theirs = match remote.fetch() {
                Ok(theirs) => theirs,
                Err(error) if options.is_idle => return Err(error),
                Err(error) => return self.settle(None, None).and(Err(error)),
            };
            if options.is_idle && theirs == self.git.resolve(BRANCH)? {
                return Ok(());
            }
            // If nobody else has pushed, the last push did not fail for a race.
            if let Some((_, error)) = failed.take().filter(|it| it.0 == theirs && attempt > 2) {
                return Err(error);
            }
            let ours = self.settle(theirs.as_deref(), Some(&remote))?;
            if Some(&ours) == theirs.as_ref() {
                return remote.follow();
            }
            match remote.push(&ours) {
                Ok(()) => {
                    self.report.is_pushed = true;
                    return remote.follow();
                }
                Err(error) => failed = Some((theirs, error)),
            }
            let jitter = u64::from(crate::environment::random()?[0]);
            std::thread::sleep(Duration::from_millis(jitter * u64::from(attempt.min(8)) / 2));
        }
        fail("others kept pushing first", "run this again; all is committed here")
    }

    /// Merges a commit in, weaves, and gives the commit that results. The weave comes after the
    /// merge, so that nothing is ratified against an objection that has been fetched.
    fn settle(&mut self, theirs: Option<&str>, remote: Option<&Remote>) -> Result<String> {
        let lock = lock::for_writing(&self.root)?;
        let mut ours = self.commit_here()?;
        if let Some((theirs, remote)) = theirs.zip(remote) {
            self.take(&ours, theirs, remote).map(|merged| ours = merged)?;
        }
        let woven = self.weave(&lock);
        let is_same = woven == Ok(false);
        let ours = if is_same { ours } else { self.commit_here()? };
        woven.map(|_| ours.commit)
    }

    /// Whether it wrote anything.
    fn weave(&mut self, lock: &Lock) -> Result<bool> {
        self.root = match self.root.reopen() {
            Ok(root) => root,
            // Broken settings stop the weave here, and have been reported. The rest is still sent.
            Err(_) if self.report.refusals.iter().any(|it| !it.is_incoming) => return Ok(false),
            Err(error) => return Err(error),
        };
        let (root, before) = (&self.root, self.report.effects.len());
        let versions =
            || root.line_files().map(|it| crate::store::read::Version::at(&root.at(&it)));
        let earlier = versions();
        Loom::read_lazily(root.clone()).pass(lock, &Scope::default(), &mut self.report.effects)?;
        Ok(self.report.effects.len() > before || versions() != earlier)
    }

    fn guard(&self) -> Guard<'_> {
        Guard { root: &self.root, git: &self.git, repository: &self.repository }
    }

    fn note(&mut self, refusals: Vec<Refusal>) {
        for refusal in refusals {
            if !self.report.refusals.contains(&refusal) {
                self.report.refusals.push(refusal);
            }
        }
    }

    /// The checks start from the last commit that passed them, so they also cover one made by hand.
    fn commit_here(&mut self) -> Result<Committed> {
        let format = "--format=%(HEAD) %(objectname) %(tree)";
        let refs = self.git.run(&["for-each-ref", format, BRANCH, CHECKED])?;
        let (head, tree, checked) = match Vec::from_iter(refs.split_whitespace())[..] {
            ["*", head, tree, ref rest @ ..] if self.repository.operation().is_none() => {
                (head, tree, *rest.first().unwrap_or(&head))
            }
            _ => {
                let help = "finish or abort what git is doing there, and run `git switch loom`";
                let folder = self.record.folder.display();
                return fail(format!("{folder} is not at rest on the branch `loom`"), help);
            }
        };
        let on_disk = worktree::stage(&self.root, &self.git)?;
        if on_disk == tree && head == checked {
            return Ok(Committed { commit: head.into(), held: Delta::new() });
        }
        let found = self.git.diff(checked, &on_disk)?;
        let side = Side { base: checked, tip: head, is_incoming: false };
        let (kept, refusals) = self.guard().check(&side, found.clone())?;
        self.note(refusals);
        // What has gone missing comes back. An edit stays on the disk, and is not sent.
        let undone = merge::between(&found, &kept);
        let is_moved = |from: &str| {
            undone.iter().any(|(to, it)| it.new.is_none() && path::name(to) == path::name(from))
        };
        let is_mended = |(path, it): &(String, Change)| {
            it.new.is_some()
                && (it.old.is_none() && !is_moved(path) || self.root.line_files().contains(path))
        };
        let (mended, held): (Delta, Delta) = undone.clone().into_iter().partition(is_mended);
        worktree::apply(&self.root, &self.repository, &mended)?;
        let new_tree = if kept == found { on_disk } else { self.git.tree(Some(checked), &kept)? };
        let commit = if new_tree == tree {
            head.to_owned()
        } else {
            self.report.committed += kept.len();
            let subject = format!("Record {}", loom_format::text::count(kept.len(), "file"));
            self.git.commit(&new_tree, &[head], &subject)?
        };
        self.advance(head, &commit)?;
        Ok(Committed { commit, held: merge::reversed(held) })
    }

    fn take(&mut self, ours: &Committed, theirs: &str, remote: &Remote) -> Result<Committed> {
        let head = &*ours.commit;
        let base = match self.git.ask(&["merge-base", head, theirs])? {
            Some(base) if base == theirs => {
                return Ok(Committed { commit: head.into(), held: ours.held.clone() });
            }
            Some(base) => base,
            None => {
                self.check_stranger(theirs, remote).and_then(|()| self.repository.empty_tree())?
            }
        };
        let side = Side { base: &base, tip: theirs, is_incoming: true };
        let (incoming, refusals) = self.guard().check(&side, self.git.diff(&base, theirs)?)?;
        self.note(refusals);
        let own = self.git.diff(&base, head)?;
        let mut merged = merge::merge(&self.guard(), &own, &incoming)?;
        if !own.is_empty() {
            self.guard().keep_what_is_needed(&base, &mut merged)?;
        }
        let arriving = merge::between(&own, &merged);
        let on_disk =
            merge::between(&ours.held, &merge::merge(&self.guard(), &ours.held, &arriving)?);
        worktree::apply(&self.root, &self.repository, &on_disk)?;
        self.report.taken += arriving.len();
        let tree = self.git.tree(Some(head), &arriving)?;
        let is_theirs =
            base == head && self.git.resolve(&format!("{theirs}^{{tree}}"))? == Some(tree.clone());
        let commit = if is_theirs {
            theirs.into()
        } else {
            self.git.commit(&tree, &[head, theirs], "Merge the record")?
        };
        self.advance(head, &commit)?;
        worktree::note(&self.git, on_disk.keys())?;
        Ok(Committed { commit, held: ours.held.clone() })
    }

    /// A branch with no history in common is merged too, since a forced push must not stop a team.
    /// At first sight it may as well be another team's, or a branch of the code.
    fn check_stranger(&self, theirs: &str, remote: &Remote) -> Result<()> {
        let name = &remote.name;
        if remote.is_followed {
            Ok(())
        } else if !self.git.has_had(theirs, MARKER)? {
            refuse(
                format!("the branch `loom` of {name} is not a record"),
                "rename that branch, or sync with another remote",
            )
        } else if self.guard().has_other_charter(theirs)? {
            refuse(
                format!("{name} has a record of its own, under another charter"),
                "to join that one, clone the repository again",
            )
        } else {
            Ok(())
        }
    }

    fn advance(&self, from: &str, to: &str) -> Result<()> {
        let updates = format!("update {BRANCH} {to} {from}\nupdate {CHECKED} {to}\n");
        self.git.feed(&["update-ref", "--stdin"], updates.as_bytes())?;
        // A clone that is used for nothing else needs packing too; one commit in 256 is often enough.
        if from != to && to.starts_with("00") {
            _ = self.git.run(&["gc", "--auto", "--quiet"]);
        }
        Ok(())
    }
}
