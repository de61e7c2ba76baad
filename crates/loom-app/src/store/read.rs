//! Opening a file that someone else wrote, and may still be writing.

use std::fs::{File, Metadata, OpenOptions};
use std::hash::{BuildHasher, Hash};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use foldhash::quality::FixedState;
use rustix::fs::Stat;

/// Opens a plain file. It follows no link at the last part, and never blocks on a pipe.
pub fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(flags)
        .open(path)
        .map_err(|it| or_evicted(it, path))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok((file, metadata))
}

/// A file for which iCloud has left a placeholder is not absent, but cannot be read.
pub(super) fn or_evicted(error: io::Error, path: &Path) -> io::Error {
    let placeholder = || {
        path.with_file_name(format!(".{}.icloud", path.file_name().unwrap_or_default().display()))
    };
    match error.kind() == io::ErrorKind::NotFound && placeholder().exists() {
        true => io::Error::other("iCloud has not downloaded it"),
        false => error,
    }
}

/// Up to `most` bytes from the start.
pub fn head(file: &File, metadata: &Metadata, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

/// `None` in place of the error that there is no such file.
pub(crate) fn if_there<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Up to `most` bytes of a file of settings, which its owner may have made a link.
pub fn settings(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open(&path.canonicalize().map_err(|it| or_evicted(it, path))?)?;
    head(&file, &metadata, most)
}

/// Whether any program has the file open for writing. `None` where the system will not say.
///
/// Linux grants a read lease only while there is no writer, and then keeps writers out until the
/// file is closed, so what is read next is whole. It tells only the file's owner, and root.
#[cfg(target_os = "linux")]
pub fn has_writer(file: &File) -> Option<bool> {
    use std::os::fd::AsRawFd;
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: both calls take plain integers, on a descriptor that `file` keeps open. A writer
    // that arrives during the lease raises a signal; SIGURG, unlike the default, is ignored.
    let is_leased = unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) == 0
    };
    if is_leased {
        return Some(false);
    }
    let is_refused = io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    // Network file systems refuse in the same words whenever the server has delegated nothing.
    const NETWORKED: [u32; 3] = [0x6969, 0xff53_4d42, 0xfe53_4d42];
    let is_local =
        || rustix::fs::fstatfs(file).is_ok_and(|fs| !NETWORKED.contains(&(fs.f_type as u32)));
    (is_refused && is_local()).then_some(true)
}

#[cfg(not(target_os = "linux"))]
pub fn has_writer(_: &File) -> Option<bool> {
    None
}

/// How long ago a file or its metadata last changed. Unlike the modification time, no tool sets it.
pub fn age(metadata: &Metadata) -> Duration {
    since(metadata.ctime(), metadata.ctime_nsec())
}

fn since(seconds: i64, nanoseconds: i64) -> Duration {
    let changed = Duration::new(seconds.max(0) as u64, nanoseconds as u32);
    SystemTime::now().duration_since(UNIX_EPOCH + changed).unwrap_or_else(|ahead| ahead.duration())
}

/// A value that differs whenever the file has been changed or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Version(pub(super) u64);

/// A change this recent may be followed by another that leaves the same timestamps.
pub(super) const TIMESTAMP_GRAIN: Duration = Duration::from_secs(2);

impl Version {
    pub(super) fn of_facts(facts: impl Hash) -> Self {
        Self(FixedState::default().hash_one(facts))
    }

    pub fn of(it: &Metadata) -> Self {
        let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
        Self::of_facts(([it.ino(), it.len(), it.mode().into()], times))
    }

    /// The same as [`Self::of`].
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub(super) fn of_stat(it: &Stat) -> Self {
        let times = [
            it.st_mtime as i64,
            it.st_mtime_nsec as i64,
            it.st_ctime as i64,
            it.st_ctime_nsec as i64,
        ];
        Self::of_facts(([it.st_ino as u64, it.st_size as u64, it.st_mode as u64], times))
    }

    /// `None` if it changed too lately for the next change to be sure to show.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub(super) fn if_at_rest(it: &Stat) -> Option<Self> {
        (since(it.st_ctime as i64, it.st_ctime_nsec as i64) > TIMESTAMP_GRAIN)
            .then(|| Self::of_stat(it))
    }

    /// `None` if there is nothing at the path.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }
}
