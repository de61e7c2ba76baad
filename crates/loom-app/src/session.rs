//! Where commands write stamped files: under the writers' lock, with a pass before and after.

use loom_format::artifact::Content;
use loom_format::artifact::outgoing::{OutgoingFile, revs};
use loom_format::artifact::signed::{SignedWord, with_keys};
use loom_format::{Artifact, Error, Finding, Result, Row, Time};
use loom_judge::{FileId, Judgement, findings, round};

use crate::pass::git_is_at_work;
use crate::store::agent_key::AgentKey;
use crate::store::lock::Lock;
use crate::store::{Root, consents, lock};
use crate::{Loom, Scope, now, refuse};

pub struct WriteSession {
    pub loom: Loom,
    lock: Lock,
    pub time: Time,
}

impl WriteSession {
    /// Whatever is due is done first, so that what is written meets the root as it stands.
    pub fn open(root: Root) -> Result<Self> {
        consents::remembering(&root.clone(), || Self::open_anew(root))
    }

    /// The same with every signature checked now.
    pub(crate) fn open_anew(root: Root) -> Result<Self> {
        let lock = lock::for_writing(&root)?;
        let mut session =
            Self { time: root.config.zone.at(now()), loom: Loom::read_lazily(root), lock };
        session.weave().map(|()| session)
    }

    /// A session that knows only these files and no row, and so makes no pass.
    pub(crate) fn among(root: Root, lock: Lock, time: Time, paths: &[String]) -> Self {
        let mut loom = Loom::with_tree(root, Default::default());
        loom.tree.refresh(&loom.root, paths);
        loom.ledger.is_left_out = true;
        Self { loom, lock, time }
    }

    /// [`Self::open_anew`] for the Captain, whose answer must meet the whole tree.
    pub(crate) fn open_settled(root: Root) -> Result<Self> {
        let mut session = Self::open_anew(root)?;
        if session.loom.await_git() == Some(false) {
            session.weave()?;
        }
        let put_off = session.loom.put_off;
        put_off.map_or(Ok(session), |sign| Err(git_is_at_work(sign)))
    }

    fn weave(&mut self) -> Result<()> {
        if self.loom.ledger.is_left_out {
            return Ok(());
        }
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
        let text = self.try_outgoing(folder, outgoing)?;
        let path = self.file(folder, outgoing, "md", text.as_bytes())?;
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

    fn read(&self, path: &str, text: &str) -> Artifact {
        let (config, size) = (&self.loom.root.config, text.len() as u64);
        let file = config.name(path.to_owned());
        let head = &text.as_bytes()[..file.bytes_needed(size) as usize];
        config.receive(file.read(Content::Bytes { head, size }, now()))
    }

    /// Judges the root as it would be with this text at this path.
    fn supposing<T>(
        &mut self,
        path: &str,
        text: &str,
        look: impl FnOnce(&Judgement<'_>, FileId) -> T,
    ) -> Result<T> {
        let id = self.loom.tree.files.insert(self.read(path, text));
        let found = self.loom.judge().map(|judgement| look(&judgement, id));
        self.loom.tree.forget(path);
        self.loom.tree.refresh(&self.loom.root, &[path]);
        found
    }

    /// The text of an outgoing file, signed if its author has a key and this process may use that. One
    /// that would have an error is refused, and so is a consent that would lack its signature.
    pub(crate) fn try_outgoing(&mut self, folder: &str, outgoing: &OutgoingFile) -> Result<String> {
        let (path, text) = (format!("{folder}/{}.md", self.free_stem(outgoing)?), outgoing.text());
        let has_key = self
            .loom
            .root
            .config
            .name(path.clone())
            .author()
            .is_some_and(|it| self.loom.root.config.trust.has_key(it));
        let signed = has_key
            .then(|| self.signed(&path, &|word| with_keys(&path, &text, word)))
            .transpose()?;
        let text = signed.flatten().unwrap_or(text);
        let findings = self.supposing(&path, &text, findings::of)?;
        let Some(error) = findings.into_iter().find(Finding::is_error) else { return Ok(text) };
        refuse(format!("{}: {}", error.rule.name(), error.message), error.help)
    }

    /// The text that `with` gives for a file's signature. `None` if there is none, and the file can
    /// do without: an objection or a hold stops whoever wrote it.
    pub(crate) fn signed(
        &mut self,
        path: &str,
        with: &dyn Fn(&SignedWord) -> Option<String>,
    ) -> Result<Option<String>> {
        let (root, name) = (self.loom.root.clone(), loom_format::path::name(path));
        let blank = SignedWord {
            party: loom_format::Code::AXM,
            file: name.into(),
            sha256: Default::default(),
            signed_for: None,
            signature: "none".into(),
        };
        let Some(text) = with(&blank) else { return Ok(None) };
        let (word, consent) = self.supposing(path, &text, |judgement, id| {
            (judgement[id].signed_word(), round::consent(judgement, id))
        })?;
        let Some((word, listed)) =
            word.and_then(|it| root.config.trust.key_of(it.party).map(|key| (it, key)))
        else {
            return Ok(None);
        };
        let party = word.party;
        let key = match root.bound == Some(party) {
            true => AgentKey::load(party, listed),
            false => refuse(
                format!(
                    "consent-signature: {party} has a key, and only a process that is bound to {party} can consent for it"
                ),
                format!(
                    "ask {party} with `loom send`, wait with `loom wait`, or take it to the Captain with `loom hold`"
                ),
            ),
        };
        if key.is_err() && consent.is_none() && self.loom.tree.files.at(path).is_none() {
            return Ok(None);
        }
        let word = SignedWord { signed_for: consent, ..word };
        let signed = with(&SignedWord { signature: key?.sign(&word.statement())?, ..word });
        Ok(signed.filter(|text| {
            self.read(path, text).signed_word().is_some_and(|it| root.config.trust.is_signed(&it))
        }))
    }
}
