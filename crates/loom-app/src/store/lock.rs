//! The two locks of a root. Both are held on folders, so there is no lock file to delete or leave.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;

use loom_format::{Error, Result};

use super::root::Root;

/// Released when dropped, or when the process ends in any way.
pub struct Lock {
    folder: File,
}

impl Lock {
    fn is_on(&self, folder: &std::path::Path) -> bool {
        let identity = |it: std::fs::Metadata| (it.dev(), it.ino());
        folder.metadata().is_ok_and(|now| {
            self.folder.metadata().is_ok_and(|held| identity(held) == identity(now))
        })
    }

    /// Whether the daemon's lock is still on the root, which someone may have replaced.
    pub fn guards(&self, root: &Root) -> bool {
        self.is_on(&root.at(watcher_folder(root)))
    }
}

pub enum Attempt {
    Held(Lock),
    Taken,
    NoFolder,
}

fn attempt(root: &Root, folder: &str, waits: bool) -> Result<Attempt> {
    let failure = Error::io("lock", if folder.is_empty() { "the root" } else { folder });
    loop {
        let file = match File::open(root.at(folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Attempt::NoFolder),
            opened => opened.map_err(failure)?,
        };
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) if waits => file.lock().map_err(failure)?,
            Err(TryLockError::WouldBlock) => return Ok(Attempt::Taken),
            Err(TryLockError::Error(error)) => return Err(failure(error)),
        }
        // git may have replaced the folder while this waited.
        let lock = Lock { folder: file };
        if lock.is_on(&root.at(folder)) {
            return Ok(Attempt::Held(lock));
        }
    }
}

/// The lock that every writer holds, on the ledger's folder.
pub fn writer(root: &Root, waits: bool) -> Result<Attempt> {
    attempt(root, root.ledger_folder(), waits)
}

/// Takes the writers' lock, waiting for it. A root with no ledger yet gets a folder for one.
pub fn for_writing(root: &Root) -> Result<Lock> {
    loop {
        match writer(root, true)? {
            Attempt::Held(lock) => return Ok(lock),
            Attempt::Taken | Attempt::NoFolder => root.make_folder(root.ledger_folder())?,
        }
    }
}

/// The writers' lock for one who only reads, and so makes no folder.
pub fn if_there(root: &Root) -> Result<Option<Lock>> {
    Ok(if let Attempt::Held(lock) = writer(root, true)? { Some(lock) } else { None })
}

/// The root; or coord, if the writers' lock is on the root.
fn watcher_folder(root: &Root) -> &str {
    if root.ledger_folder().is_empty() { &root.config.paths.coord } else { "" }
}

/// The lock that a root's one daemon holds.
pub fn watcher(root: &Root) -> Result<Attempt> {
    attempt(root, watcher_folder(root), false)
}

/// The process that holds the daemon's lock, where the system says.
pub(crate) fn watcher_pid(root: &Root) -> Option<u32> {
    let folder = root.at(watcher_folder(root)).metadata().ok()?;
    let (major, minor) =
        (rustix::fs::major(folder.dev() as _), rustix::fs::minor(folder.dev() as _));
    let place = format!("{major:02x}:{minor:02x}:{}", folder.ino());
    std::fs::read_to_string("/proc/locks").ok()?.lines().find_map(|line| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "FLOCK", _, _, pid, at, ..] if at == place => pid.parse().ok(),
            _ => None,
        }
    })
}
