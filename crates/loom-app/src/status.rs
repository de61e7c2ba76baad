//! How a root stands: its daemon, what is pending, and what is wrong with its set-up.

use std::path::Path;

use loom_format::keystone::Tail;
use loom_format::trust::{Basis, charter};
use loom_format::{Error, Finding, Ledger, Result, Rule, Severity, path};
use loom_judge::guards::commit::rows_lost;
use loom_views::{inbox, open};
use rustix::fs::Access;
use serde::Serialize;

use crate::code::Rulebook;
use crate::harness::connection::{self, Link};
use crate::hook::Hooks;
use crate::store::git::Repository;
use crate::store::home::{Home, PIN};
use crate::store::lock::{self, Attempt};
use crate::store::read_whole;
use crate::store::record::Record;
use crate::{Loom, Root, Scope};

/// With less room than this, the next pass may not fit.
const LEAST_FREE_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

#[derive(Default, Serialize)]
pub struct Status {
    pub root: String,
    /// Whether a daemon is watching the root.
    pub running: bool,
    pub pid: Option<u32>,
    pub files: usize,
    pub keystones: usize,
    pub in_force: usize,
    /// Items in the Captain's inbox.
    pub pending: usize,
    pub open: usize,
    /// Rows and notices that the next pass will write.
    pub unwoven: usize,
    pub errors: usize,
    pub warnings: usize,
    pub agents: Vec<Link>,
    pub problems: Vec<Problem>,
}

impl Status {
    fn add_error(&mut self, Error { message, help, .. }: Error) {
        self.problems.push(Problem { severity: Severity::Error, message, help });
    }

    fn advise(&mut self, message: impl Into<String>, help: impl Into<String>) {
        let (message, help) = (message.into(), help.into());
        self.problems.push(Problem { severity: Severity::Warning, message, help });
    }
}

/// Writes nothing, and works on a root whose settings or ledger cannot be read.
pub fn status(given: Option<&Path>, signers: Option<&Path>) -> Result<Status> {
    let mut status = Status::default();
    let root = match Root::find(given, signers) {
        Ok(root) => root,
        Err(error) => {
            let root = Root::with_defaults(Root::folder(given)?);
            status.add_error(error);
            root
        }
    };
    status.root = root.folder.to_string_lossy().into_owned();
    status.running = matches!(lock::watcher(&root), Ok(Attempt::Taken));
    status.pid = lock::watcher_pid(&root).filter(|_| status.running);
    if let Some((message, help)) = root.config.trust.failure() {
        status.add_error(Error::failed(message, help));
    }
    for violation in root.config.charter_violations().into_iter().filter(|it| it.line.is_none()) {
        let pin = Home::of(&root.folder).at(PIN).filter(|it| it.exists());
        let or_accept = pin.map(|it| format!(". To trust the charter that is there now, or to start anew, delete the folder of {}", it.display()));
        status.add_error(Error::failed(
            format!("{}: {}", charter::FILE_NAME, violation.message),
            violation.help + &or_accept.unwrap_or_default(),
        ));
    }
    if let Some(error) = super::drift::failure(&root) {
        status.add_error(error);
    }
    check_disk(&root, &mut status);
    if let Some(repository) = Repository::around(&root.folder)
        && let Err(error) = check_git(&root, &repository, &mut status)
    {
        status.advise(error.message, error.help);
    }
    let mut loom = Loom::read(root);
    if let Err(error) = count(&mut loom, &mut status) {
        status.add_error(error);
    }
    check_watches(&loom, &mut status);
    let root = loom.root.clone();
    let known = root
        .config
        .roster
        .is_empty()
        .then(|| loom.judge().ok().map(|it| crate::agent::known_codes(&root, &it)));
    status.agents = connection::links(&root, known.into_iter().flatten().flatten());
    status.problems.sort_by_key(|problem| problem.severity);
    Ok(status)
}

fn count(loom: &mut Loom, status: &mut Status) -> Result<()> {
    status.files = loom.tree.files.len();
    loom.ledger.refresh(&loom.root)?;
    let ledger = &loom.ledger.ledger;
    status.keystones = ledger.len() - ledger.revocations().count();
    status.in_force = ledger.all().filter(|&place| ledger.is_in_force(place)).count();
    if ledger.tail == Tail::Wide {
        let message = "the ledger has been saved as UTF-16, and cannot be appended to";
        status.add_error(Error::failed(message, "save it as UTF-8"));
    }
    let judgement = loom.judge()?;
    status.pending = inbox::items(&judgement, judgement.config.zone.at(crate::now())).len();
    if status.pending > 0 && matches!(judgement.config.trust.basis, Basis::NoKey | Basis::Inherited)
    {
        status
            .advise("the Captain has no key, so nothing can be sealed", "run `loom captain init`");
    }
    status.open = open::tips(&judgement, judgement.files.all()).len();
    let record = loom.dry_run(&Scope::default())?;
    status.unwoven = record.effects.len();
    status.errors = record.findings.iter().filter(|finding| finding.is_error()).count();
    status.warnings = record.findings.len() - status.errors;
    let is_unreadable = |it: &Finding| it.rule == Rule::Unreadable && it.is_error();
    for finding in record.findings.into_iter().filter(is_unreadable).take(10) {
        let message = format!("{}: {}", finding.path, finding.message);
        status.add_error(Error::failed(message, finding.help));
    }
    Ok(())
}

fn check_disk(root: &Root, status: &mut Status) {
    let paths = &root.config.paths;
    for wanted in [&paths.keystones, &paths.inbox] {
        let mut existing = wanted.as_str();
        while !existing.is_empty() && !root.at(existing).exists() {
            existing = path::folder(existing);
        }
        // Opening the ledger would wake the daemon, so the system is only asked.
        if let Err(cause) = rustix::fs::access(root.at(existing), Access::WRITE_OK) {
            status.add_error(Error::io("write to", wanted)(cause.into()));
        } else if rustix::fs::statvfs(root.at(existing))
            .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES)
        {
            let message = format!("the disk that holds {wanted} is full");
            status.add_error(Error::failed(message, "free some space"));
        }
    }
    if !root.at(&paths.coord).exists() {
        status.advise(format!("there is no {}/", paths.coord), "run `loom init`");
    }
}

fn check_git(root: &Root, repository: &Repository, status: &mut Status) -> Result<()> {
    if let Some(marker) = repository.operation() {
        status.advise(
            format!("git is at work ({marker}), so nothing is ratified"),
            "finish or abort it",
        );
    }
    if let Some(lock) = repository.abandoned_lock() {
        status.advise(
            format!("a git that was killed has left {}", lock.display()),
            "delete it; loom passes over it, but git does not",
        );
    }
    if let Some(record) = Record::at(&root.folder) {
        let binds = |ledger: Ledger| {
            loom_judge::code::governors(&ledger, root.config.zone, |_| true)
                .iter()
                .any(|it| it.locks() || !it.row.scope.forbid.is_empty())
        };
        if Rulebook::read(root, None)
            .and_then(|it| it.about(&|_| true, &|_| false))
            .is_ok_and(binds)
            && !Hooks::of(&root.folder)?.are_installed()
        {
            status.advise(
                "no commit hook holds the code to the keystones",
                "run `loom hook install`",
            );
        }
        return check_former_roots(root, &record, status);
    }
    if repository.is_linked() {
        status.advise(
            "this linked worktree has a root of its own, and other worktrees do not hear it",
            "`loom init --own-branch` gives them all one",
        );
    }
    let ledger = &root.config.paths.keystones;
    let from_top = |path: &str| repository.prefix(&root.at(path));
    let merges_by_union = |path: &str| {
        let rule = repository.ask(&["check-attr", "merge", "--", &from_top(path)]);
        rule.map(|rule| rule.is_some_and(|it| it.ends_with(": union")))
    };
    if repository.ask(&["check-ignore", "--", &from_top(ledger)])?.is_some() {
        let message = format!("git ignores {ledger}, so other clones never get it");
        status.advise(message, "take it out of .gitignore");
    } else if !merges_by_union(ledger)? {
        let help = format!("add `{ledger} merge=union eol=lf` to the root's .gitattributes");
        status.advise("the ledger is not merged by union, so clones will conflict", help);
    }
    let vault = root.vault_path();
    if !merges_by_union(&vault)? && root.has_file(&vault) {
        let help = format!("add `{vault} merge=union eol=lf` to the root's .gitattributes");
        status.advise("the receipts are not merged by union, so clones will conflict", help);
    }
    if !Hooks::of(&root.folder)?.are_installed() {
        status.advise("no commit hook checks this root", "run `loom hook install`");
    }
    Ok(())
}

/// A branch from before the record had its own may have rows that never reached it.
fn check_former_roots(root: &Root, record: &Record, status: &mut Status) -> Result<()> {
    let ledger = &root.config.paths.keystones;
    for folder in record.worktrees().iter().map(|it| it.work_tree.join(record.marker().folder)) {
        let Ok(rows) = std::fs::read(folder.join(ledger)) else { continue };
        let lost = rows_lost(
            &Ledger::parse(&rows, &root.config.trust),
            &rows,
            &read_whole(root, ledger)?.0,
        );
        if !lost.is_empty() {
            let message = format!(
                "{} has {} that the record lacks",
                folder.join(ledger).display(),
                loom_format::text::count(lost.len(), "row")
            );
            status.add_error(Error::failed(
                message,
                "`loom init --own-branch`, run there, adds them",
            ));
        }
    }
    Ok(())
}

fn check_watches(loom: &Loom, status: &mut Status) {
    let limit = |file: &str| std::fs::read_to_string(file).ok()?.trim().parse::<usize>().ok();
    let limits = ["/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"];
    let files = &loom.tree.files;
    let folders: foldhash::HashSet<&str> = files.unordered().map(|id| files[id].folder()).collect();
    // The root, the ledger's folder, coord and the inbox are always watched.
    let needed = folders.len() + 4;
    if let Some(limit) = limits.into_iter().filter_map(limit).min().filter(|&limit| limit < needed)
    {
        let message = format!(
            "inotify allows {limit} watches and the root needs about {needed}, so the daemon polls"
        );
        status.advise(message, "raise the limit with `sysctl fs.inotify.max_user_watches=524288`");
    }
}
