//! The other end. git's own transport and credentials do the work.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use loom_format::{Error, Result};
use rustix::process::{Pid, Signal, kill_process_group};

use super::Options;
use crate::refuse;
use crate::store::git::cannot_run;
use crate::store::record::{BRANCH, Branch, text_of};

/// How long a transfer may take when nobody is there to stop it.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Remote {
    pub name: String,
    /// Where its branch is fetched to.
    pub tracking: String,
    /// The record has been synced with it before, or came from it.
    pub is_followed: bool,
    /// The branch follows no remote yet.
    is_first: bool,
    is_unattended: bool,
    git: Branch,
}

impl Remote {
    /// `None` if the repository has none.
    pub(super) fn choose(folder: &Path, options: &Options) -> Result<Option<Self>> {
        let git = Branch::at(folder);
        let pattern = r"^(branch\.loom\.remote|remote\..*\.url)$";
        let settings = git.ask(&["config", "--get-regexp", pattern])?.unwrap_or_default();
        let settings = || settings.lines().filter_map(|line| line.split_once(' '));
        let followed =
            settings().filter(|it| it.0.starts_with("branch.")).map(|it| it.1).next_back();
        let names = loom_format::sorted(
            settings().filter_map(|it| it.0.strip_prefix("remote.")?.strip_suffix(".url")),
        );
        let name = match (options.remote.as_deref().or(followed), &names[..]) {
            (Some(name), _) | (None, &[name]) => name,
            (None, []) => return Ok(None),
            (None, _) if names.contains(&"origin") => "origin",
            (None, _) => {
                return refuse(
                    "there are several remotes, and none is `origin`",
                    format!("name one: {}", names.join(", ")),
                );
            }
        };
        let tracking = if names.contains(&name) {
            format!("refs/remotes/{name}/loom")
        } else {
            "refs/loom/fetched".into()
        };
        let (is_followed, is_first) = (followed == Some(name), followed.is_none());
        Ok(Some(Self {
            name: name.into(),
            tracking,
            is_followed,
            is_first,
            is_unattended: options.is_unattended,
            git,
        }))
    }

    fn transfer(&self, args: &[&str]) -> Result<Output> {
        let mut git = self.git.command(args);
        if !self.is_unattended {
            return git.output().map_err(cannot_run);
        }
        git.env("GIT_TERMINAL_PROMPT", "0").process_group(0);
        let child =
            git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let (group, (done, ended)) = (Pid::from_child(&child), mpsc::channel::<()>());
        std::thread::spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                _ = kill_process_group(group, Signal::KILL);
            }
        });
        let output = child.wait_with_output().map_err(cannot_run);
        drop(done);
        output
    }

    fn unreached(&self, error: Error) -> Error {
        let help =
            format!("all is committed here; run `loom sync` again once git can use {}", self.name);
        Error { help, ..error }
    }

    /// The commit of its branch. `None` if it has no such branch.
    pub(super) fn fetch(&self) -> Result<Option<String>> {
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--",
        ];
        let output = self.transfer(
            &[&fetch[..], &[&self.name, &format!("+{BRANCH}:{}", self.tracking)]].concat(),
        )?;
        if String::from_utf8_lossy(&output.stderr).contains("couldn't find remote ref") {
            return Ok(None);
        }
        text_of("fetch", output).map_err(|it| self.unreached(it))?;
        self.git.resolve(&self.tracking)
    }

    pub(super) fn push(&self, commit: &str) -> Result<()> {
        let push =
            ["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--"];
        let output =
            self.transfer(&[&push[..], &[&self.name, &format!("{commit}:{BRANCH}")]].concat())?;
        text_of("push", output).map(drop).map_err(|it| self.unreached(it))
    }

    /// The first remote that is synced with becomes the branch's own.
    pub(super) fn follow(&self) -> Result<()> {
        if self.is_first { self.git.follow(&self.name) } else { Ok(()) }
    }
}
