//! The clock, randomness, and the user's own folders.

use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loom_format::{Error, Result};

use crate::store::record::Record;

/// The present, or the time in `LOOM_NOW`, with which a script or a test fixes the clock.
pub fn now() -> DateTime<Utc> {
    let fixed = std::env::var("LOOM_NOW").ok().and_then(|time| time.parse().ok());
    fixed.unwrap_or_else(|| SystemTime::now().into())
}

/// The working folder as the shell has it, so that one entered through a link is still in its worktree.
pub(crate) fn working_folder() -> Option<PathBuf> {
    let real = std::env::current_dir().ok()?;
    let logical = std::env::var_os("PWD")
        .map(PathBuf::from)
        .filter(|it| it.canonicalize().is_ok_and(|it| it == real));
    let before_link =
        logical.as_deref().and_then(|it| it.ancestors().find(|it| Record::is_link(it))?.parent());
    Some(before_link.map_or(real, PathBuf::from))
}

fn user_folder(variable: &str, below_home: &str) -> Option<PathBuf> {
    let from_env =
        |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    from_env(variable).or_else(|| Some(from_env("HOME")?.join(below_home)))
}

/// Where the user's own settings go.
pub(crate) fn config_home() -> Result<PathBuf> {
    user_folder("XDG_CONFIG_HOME", ".config")
        .ok_or_else(|| Error::failed("there is no home folder", "set HOME or XDG_CONFIG_HOME"))
}

pub(crate) fn state_home() -> Option<PathBuf> {
    user_folder("XDG_STATE_HOME", ".local/state")
}

pub(crate) fn random() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    let failure =
        |error| Error::failed(format!("the system gives no random bytes: {error}"), "try again");
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(failure)
}

/// Whether text has been piped in, and nothing has read it.
pub fn has_unread_input() -> bool {
    let input = std::io::stdin();
    !std::io::IsTerminal::is_terminal(&input)
        && rustix::io::ioctl_fionread(&input).is_ok_and(|it| it > 0)
}

/// Whether the program that reads this one's output has gone.
pub fn has_lost_reader() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let output = std::io::stdout();
    let mut watched = [PollFd::new(&output, PollFlags::empty())];
    poll(&mut watched, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
}
