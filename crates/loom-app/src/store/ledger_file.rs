//! The ledger on disk: read when it has changed, and appended to under the writers' lock.

use std::fs::{File, OpenOptions};
use std::hash::BuildHasher;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;

use foldhash::quality::FixedState;
use loom_format::keystone::{Stop, Tail, stop};
use loom_format::{Error, Ledger, Result, Row, RowId};

use super::lock::Lock;
use super::read::{Version, if_there, or_evicted};
use super::root::Root;
use crate::refusal::fail;

#[derive(Default)]
pub struct LedgerFile {
    pub ledger: Ledger,
    /// The file as it was last read or written. `None` if there was none.
    version: Option<Version>,
    /// The same of the file of stops.
    stops_version: Option<Version>,
    /// `ledger` is exactly what those files hold.
    pub is_faithful: bool,
    /// The length and hash of each stretch of the file, as it was read or appended.
    stretches: Vec<(usize, u64)>,
    /// How many of its first rows are known to have receipts.
    pub receipted: RowId,
    /// It stays empty, whatever the files hold.
    pub(crate) is_left_out: bool,
}

fn stretch(bytes: &[u8]) -> (usize, u64) {
    (bytes.len(), FixedState::default().hash_one(bytes))
}

/// The bytes of a file of the record, and its version. It is empty if it is not there.
pub(crate) fn read_whole(root: &Root, path: &str) -> Result<(Vec<u8>, Option<Version>)> {
    let read = || {
        let metadata = root.at(path).metadata().map_err(|it| or_evicted(it, &root.at(path)))?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(root.at(path))?.read_to_end(&mut bytes)?;
        Ok((bytes, Some(Version::of(&metadata))))
    };
    Ok(if_there(read()).map_err(Error::io("read", path))?.unwrap_or_default())
}

impl LedgerFile {
    pub fn read(root: &Root) -> Result<Self> {
        let mut file = Self::default();
        file.refresh(root).map(|()| file)
    }

    /// Whether someone else has changed the file.
    pub fn has_changed(&self, root: &Root) -> bool {
        Version::at(&root.at(&root.config.paths.keystones)) != self.version
            || Version::at(&root.at(&root.config.stops_path())) != self.stops_version
    }

    pub fn refresh(&mut self, root: &Root) -> Result<()> {
        if self.is_left_out || (self.is_faithful && !self.has_changed(root)) {
            return Ok(());
        }
        let (bytes, version) = read_whole(root, &root.config.paths.keystones)?;
        let (stops, stops_version) = read_whole(root, &root.config.stops_path())?;
        if stops_version == self.stops_version
            && let Some(added) = self.added_in(&bytes)
            && self.ledger.extend(added)
        {
            self.stretches.push(stretch(added));
            self.version = version;
            return Ok(());
        }
        self.ledger = Ledger::default();
        *self = Self {
            ledger: Ledger::parse(&bytes, &root.config.trust).with_stops(&stops),
            version,
            stops_version,
            is_faithful: true,
            stretches: vec![stretch(&bytes)],
            receipted: 0,
            is_left_out: false,
        };
        Ok(())
    }

    /// What follows the bytes that are in memory, if the file still starts with those.
    fn added_in<'a>(&self, mut bytes: &'a [u8]) -> Option<&'a [u8]> {
        let is_kept =
            |known: &(usize, u64)| bytes.split_off(..known.0).map(stretch) == Some(*known);
        (self.is_faithful && self.stretches.iter().all(is_kept)).then_some(bytes)
    }

    pub(crate) fn append_stops(&mut self, root: &Root, _: &Lock, stops: Vec<Stop>) -> Result<()> {
        if self.stops_version.is_none() {
            root.merge_beside_ledger(stop::FILE_NAME)?;
        }
        let lines = Vec::from_iter(stops.iter().map(Stop::line));
        let lines = Vec::from_iter(lines.iter().map(String::as_str));
        let appended = append_lines(root, &root.config.stops_path(), self.ledger.stop_tail, &lines);
        self.is_faithful &= matches!(appended, Ok(Some(_))) && self.ledger.stop_tail == Tail::Whole;
        stops.into_iter().for_each(|stop| self.ledger.push_stop(stop));
        appended.map(|version| self.stops_version = version)
    }

    /// See [`append_lines`].
    pub fn append(&mut self, root: &Root, _: &Lock, rows: &[&Row]) -> Result<()> {
        let (path, lines) =
            (&root.config.paths.keystones, Vec::from_iter(rows.iter().map(|it| &*it.json)));
        let appended = append_lines(root, path, self.ledger.tail, &lines);
        let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        self.is_faithful &= appended.is_ok();
        for &row in rows.iter().filter(|_| self.is_faithful) {
            self.ledger.push(row.clone());
        }
        self.stretches.push(stretch(text.as_bytes()));
        self.version = match &appended {
            Ok(version) => version.filter(|_| self.ledger.tail == Tail::Whole),
            Err(_) => Version::at(&root.at(path)),
        };
        appended.map(drop)
    }
}

/// Appends whole lines and syncs them, after setting aside a torn last line. On failure the file is
/// left without any of them. Gives the file's version, unless someone else has written to it too.
pub(crate) fn append_lines(
    root: &Root,
    path: &str,
    tail: Tail,
    lines: &[&str],
) -> Result<Option<Version>> {
    let failure = Error::io("append to", path);
    let mut text = String::new();
    let open = || OpenOptions::new().read(true).append(true).create(true).open(root.at(path));
    let mut file = open().map_err(failure)?;
    match tail {
        Tail::Whole => {}
        Tail::Unterminated => text.push('\n'),
        Tail::Torn(start) => set_aside(root, path, &file, start as u64).map_err(failure)?,
        Tail::Wide => {
            let message = format!("cannot append to {path}: it has been saved as UTF-16");
            return fail(message, "save it as UTF-8");
        }
    }
    text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    let length = file.metadata().map_err(failure)?.len();
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
    let written = written.and_then(|()| if length == 0 { root.sync_above(path) } else { Ok(()) });
    if let Err(error) = written {
        // If this fails too, the next writer finds whole lines or a torn one, and copes.
        let _ = file.set_len(length);
        return Err(failure(error));
    }
    let metadata = file.metadata().map_err(failure)?;
    Ok(Some(Version::of(&metadata)).filter(|_| metadata.len() == length + text.len() as u64))
}

/// Moves the bytes from `start` on to `<path>.torn`.
fn set_aside(root: &Root, path: &str, file: &File, start: u64) -> io::Result<()> {
    let mut torn = vec![0; file.metadata()?.len().saturating_sub(start) as usize];
    file.read_exact_at(&mut torn, start)?;
    torn.push(b'\n');
    let aside = root.at(&format!("{path}.torn"));
    let mut aside = OpenOptions::new().append(true).create(true).open(aside)?;
    aside.write_all(&torn)?;
    aside.sync_data()?;
    root.sync_above(path)?;
    file.set_len(start)
}
