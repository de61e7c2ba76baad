//! Where commands write stamped files: under the writers' lock, with a pass before and after.

use loom_format::artifact::Content;
use loom_format::artifact::outgoing::{OutgoingFile, revs};
use loom_format::{Error, Finding, Result, Row, Time};
use loom_judge::{Judgement, findings};

use crate::store::lock::Lock;
use crate::store::{Root, lock};
use crate::{Loom, Scope, now, refuse};

pub struct WriteSession {
    pub loom: Loom,
    lock: Lock,
    pub time: Time,
}

impl WriteSession {
    /// Whatever is due is done first, so that what is written meets the root as it stands.
    pub fn open(root: Root) -> Result<Self> {
        let lock = lock::for_writing(&root)?;
        let mut session =
            Self { time: root.config.zone.at(now()), loom: Loom::read_lazily(root), lock };
        session.weave().map(|()| session)
    }

    fn weave(&mut self) -> Result<()> {
        self.loom.pass(&self.lock, &Scope::default(), &mut Vec::new()).map(drop)
    }

    pub fn judge(&mut self) -> Result<Judgement<'_>> {
        self.loom.judge()
    }

    /// The judgement is dropped before the answer is given, so that the caller can go on to write.
    pub fn ask<T>(&mut self, question: impl FnOnce(&Judgement<'_>) -> Result<T>) -> Result<T> {
        question(&self.judge()?)
    }

    /// Writes a file and weaves it in. One that would have an error is refused instead.
    pub fn post(&mut self, folder: &str, outgoing: &OutgoingFile) -> Result<String> {
        self.try_outgoing(folder, outgoing)?;
        let path = self.file(folder, outgoing, "md", outgoing.text().as_bytes())?;
        self.weave_in(std::slice::from_ref(&path)).map(|()| path)
    }

    /// Writes any bytes under a file's stamp, with the first REV that is free.
    pub fn file(
        &mut self,
        folder: &str,
        outgoing: &OutgoingFile,
        extension: &str,
        bytes: &[u8],
    ) -> Result<String> {
        loop {
            let path = format!("{folder}/{}.{extension}", self.free_stem(outgoing)?);
            let is_new = self.loom.root.create(&path, bytes)?;
            self.loom.tree.refresh(&self.loom.root, &[&path]);
            if self.loom.tree.files.at(&path).is_none() {
                let help = "change `ignore:` in loom.yaml";
                return refuse(format!("{path} is ignored, so it has no effect"), help);
            }
            // A name that is not new was dropped by hand just now.
            if is_new {
                return Ok(path);
            }
        }
    }

    /// Weaves after files have been written.
    pub(crate) fn weave_in(&mut self, paths: &[String]) -> Result<()> {
        self.loom.tree.refresh(&self.loom.root, paths);
        self.weave().map_err(|error| {
            let (help, paths) = (&error.help, paths.join(", "));
            let help = format!("{help}; {paths} is written, and the next `loom weave` takes it up");
            Error { help, ..error }
        })
    }

    /// Appends rows that no judgement derives, and weaves.
    pub fn append(&mut self, rows: &[Row]) -> Result<()> {
        self.loom.ledger.refresh(&self.loom.root)?;
        self.loom.ledger.is_faithful = false;
        self.loom.ledger.append(&self.loom.root, &self.lock, &Vec::from_iter(rows))?;
        self.weave()
    }

    /// A stem that no file anywhere in the root has, or has had in a row, so that its name alone
    /// will always be enough to cite it.
    pub(crate) fn free_stem(&self, outgoing: &OutgoingFile) -> Result<String> {
        let (files, ledger) = (&self.loom.tree.files, &self.loom.ledger.ledger);
        let is_free = |stem: &String| {
            let name = format!("{stem}.md");
            let is_in_ledger =
                ledger.of_joint(&name).chain(ledger.consented_by(&name)).next().is_some();
            !is_in_ledger && !files.like(stem).iter().any(|&id| files.name(id).starts_with(stem))
        };
        let stem = revs().map(|rev| outgoing.stem(&rev)).find(is_free);
        stem.ok_or_else(|| {
            let message = format!("every REV of {} is taken", outgoing.stem("A000"));
            Error::failed(message, "try again in a minute")
        })
    }

    /// Judges the root as it would be with this file in it, and refuses one that has an error.
    pub(crate) fn try_outgoing(&mut self, folder: &str, outgoing: &OutgoingFile) -> Result<()> {
        let (path, text) = (format!("{folder}/{}.md", self.free_stem(outgoing)?), outgoing.text());
        let (path, bytes) = (path.as_str(), text.as_bytes());
        let config = &self.loom.root.config;
        let file = config.name(path.to_owned());
        let size = bytes.len() as u64;
        let head = &bytes[..file.bytes_needed(size) as usize];
        let file = config.receive(file.read(Content::Bytes { head, size }, now()));
        let id = self.loom.tree.files.insert(file);
        let findings = self.loom.judge().map(|judgement| findings::of(&judgement, id));
        self.loom.tree.files.remove(path);
        let Some(error) = findings?.into_iter().find(Finding::is_error) else { return Ok(()) };
        refuse(format!("{}: {}", error.rule.name(), error.message), error.help)
    }
}
