//! `receipts.jsonl` on disk. It is read once, and after that only where it has grown.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};

use loom_format::keystone::Tail;
use loom_format::receipt::{FILE_NAME, Vault};
use loom_format::text::{decode_lossy, is_skipped};
use loom_format::{Error, Result, path};

use super::ledger_file::append_lines;
use super::lock::Lock;
use super::read;
use super::root::Root;

/// The place that a reader of the vault has come to.
#[derive(Default)]
pub struct Cursor {
    inode: u64,
    offset: u64,
    /// The last line that was read. If the file no longer has it there, it has been rewritten.
    last: Vec<u8>,
    lines: usize,
    tail: Tail,
}

/// What a read of the vault meets.
pub enum Met<'a> {
    /// The file is not the one that was read before, and is read from its start.
    Restart,
    Line(usize, &'a str),
    /// The file ends in part of a line.
    Torn(usize),
}

impl Root {
    pub(crate) fn vault_path(&self) -> String {
        path::join(self.ledger_folder(), FILE_NAME).unwrap_or_default()
    }
}

impl Cursor {
    /// Reads what has been added since the last time.
    pub fn advance(&mut self, root: &Root, mut meet: impl FnMut(Met<'_>)) -> Result<()> {
        let path = root.vault_path();
        match root.at(&path).canonicalize().and_then(|at| read::open(&at)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                if std::mem::take(self).inode != 0 {
                    meet(Met::Restart);
                }
                Ok(())
            }
            opened => opened
                .and_then(|(file, metadata)| self.read(file, metadata.ino(), &mut meet))
                .map_err(Error::io("read", &path)),
        }
    }

    fn read(
        &mut self,
        mut file: File,
        inode: u64,
        meet: &mut dyn FnMut(Met<'_>),
    ) -> io::Result<()> {
        let mut line = vec![0; self.last.len()];
        let is_same = inode == self.inode
            && file.read_exact_at(&mut line, self.offset - self.last.len() as u64).is_ok()
            && line == self.last;
        if !is_same && std::mem::replace(self, Self { inode, ..Self::default() }).offset > 0 {
            meet(Met::Restart);
        }
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader = BufReader::with_capacity(1 << 16, file);
        self.tail = Tail::Whole;
        loop {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            let text = decode_lossy(&line);
            let (text, number) = (text.trim(), self.lines + 1);
            if !line.ends_with(b"\n") {
                // It is met again once it has its newline, which no reader minds.
                let is_whole =
                    is_skipped(text) || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
                self.tail =
                    if is_whole { Tail::Unterminated } else { Tail::Torn(self.offset as usize) };
            }
            match self.tail {
                Tail::Torn(_) => meet(Met::Torn(number)),
                _ if is_skipped(text) => {}
                _ => meet(Met::Line(number, text)),
            }
            if self.tail != Tail::Whole {
                return Ok(());
            }
            (self.offset, self.lines) = (self.offset + line.len() as u64, number);
            std::mem::swap(&mut self.last, &mut line);
        }
    }
}

#[derive(Default)]
pub struct VaultFile {
    pub vault: Vault,
    cursor: Cursor,
    pub(crate) was_rewritten: bool,
}

impl VaultFile {
    pub fn refresh(&mut self, root: &Root) -> Result<()> {
        self.cursor.advance(root, |met| match met {
            Met::Restart => (self.vault, self.was_rewritten) = (Vault::default(), true),
            Met::Line(_, line) => self.vault.take(line),
            Met::Torn(_) => {}
        })
    }

    /// Appends whole lines and syncs them. The caller has refreshed it under this lock.
    pub fn append(&mut self, root: &Root, _: &Lock, lines: &[&str]) -> Result<()> {
        if self.cursor.inode == 0 {
            root.merge_beside_ledger(FILE_NAME)?;
        }
        append_lines(root, &root.vault_path(), self.cursor.tail, lines)?;
        self.refresh(root)
    }
}
