//! Collects a signal and the files it names, so that the pass itself needs no I/O.

mod work;

use std::sync::Arc;

use serde_json::json;

use super::envelope::Answers;
use super::interpretation::Request;
use super::lineage::Link;
use super::operators::Progress;
use super::signal::{self, EnvelopeSource, Named, Signal, Syntax};
use super::wording::{base_name, extension, quote, quoted_list};
use super::{
    Anchoring, Audit, Files, MOST_BYTES, Settings, Standing, Task, audit, holds_envelope,
    is_report_file, stream, timestamp,
};
use loom_format::text::{self, TextError, document, sha256};

/// Of all the files of one signal together.
const MOST_HELD_BYTES: u64 = 2 * MOST_BYTES;

/// Everything that a report depends on.
pub struct Inputs {
    /// The signal's file name, without its folder.
    pub(super) name: String,
    pub(super) parts: Result<Parts, Vec<Request>>,
    pub(super) pattern_limit: usize,
    pub(super) substrates: Vec<String>,
    pub(super) task: Task,
    pub(super) work: Work,
    pub(super) standing: Standing,
    pub(super) timestamp: String,
    fingerprint: String,
}

/// What the task works on.
pub(super) enum Work {
    /// The signal's own envelope and stream.
    Own,
    Substrates(Vec<Parts>),
    Lineage(Vec<Link>),
    Audit(Vec<Audit>),
    /// The signal lacks what its task needs.
    Refused(Vec<Request>),
}

/// A file, and the answers to the twelve fields that it gives.
type FileAnswers = (String, Answers);

pub(super) struct Parts {
    pub(super) signal: Signal,
    pub(super) answers: Result<FileAnswers, Vec<Request>>,
    /// `None` where the stream is inside the signal.
    pub(super) stream_file: Result<Option<TextFile>, Request>,
    /// The signal is a table with no envelope beside it.
    pub(super) is_bare: bool,
    /// The hash that was saved with an envelope from another file.
    pub(super) saved_sha256: Option<String>,
    pub(super) progress: Arc<Progress>,
}

pub(super) struct TextFile {
    pub(super) name: String,
    pub(super) text: String,
}

impl Inputs {
    /// SHA-256 over everything that the report depends on. Encodings and line ends do not count.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// How far a pass on these inputs has come, from 0 to 1. Any thread may ask.
    pub fn progress(&self) -> f64 {
        let parts = match &self.work {
            Work::Substrates(members) => members,
            _ => self.parts.as_ref().map_or(&[][..], std::slice::from_ref),
        };
        parts.iter().map(|it| it.progress.fraction() / parts.len() as f64).sum()
    }
}

pub fn within_limit(size: u64) -> Result<(), TextError> {
    if size <= MOST_BYTES {
        return Ok(());
    }
    let message = format!("it has {size} bytes; the limit is {} MiB", MOST_BYTES >> 20);
    Err(TextError::new(None, message, "split or downsample the stream").past_limit())
}

/// Of a report only the envelope counts. The rest depends on its own fingerprint, so two signals
/// that name each other's reports would never come to rest.
fn hash_of(name: &str, text: &str) -> String {
    let tree = text.contains("\"inputs_sha256\"").then(|| document::json(text).ok()).flatten();
    match tree.filter(audit::is_report) {
        Some(tree) => {
            sha256(json!([tree["envelope"], tree["envelope_sha256"]]).to_string().as_bytes())
        }
        None if is_report_file(base_name(name)) && !text.starts_with("---") => String::new(),
        None => sha256(text.as_bytes()),
    }
}

/// Reads the signal and all it names. What is wrong becomes a halted report.
///
/// A table and the envelope beside it give the same inputs whichever of the two is passed.
pub fn gather(name: &str, bytes: &[u8], files: &dyn Files, settings: &Settings) -> Inputs {
    let given = (base_name(name), bytes);
    let mut reader = Reader { files, given, settings, trail: Vec::new(), held: 0 };
    let mut stem_files = files.beside();
    stem_files.push(given.0.to_owned());
    stem_files.sort();
    let (name, mut parts) = match reader.lead(&stem_files) {
        Ok(name) => (name, reader.parts(name, &stem_files)),
        Err(flaw) => (given.0, Err(vec![reader.refuse(given.0, flaw)])),
    };
    let mut times = Vec::new();
    let mut task = settings.task.unwrap_or(Task::Full);
    let mut work = Work::Own;
    if let Ok(parts) = &mut parts {
        task = reader.task(&parts.signal);
        work = reader.work(name, task, parts);
        times.clone_from(&parts.signal.times);
        // The standing counts only where it changes the report.
        if settings.standing.after(Anchoring::of(&parts.signal.anchor)) == Standing::Reset {
            reader.trail.push("RESET".into());
        }
    }
    if task != Task::Full {
        reader.trail.push(task.id().into());
    }
    let mut substrates = settings.substrates.clone();
    substrates.sort();
    substrates.dedup();
    let pattern_limit = settings.pattern_limit;
    let all = json!([name, reader.trail, pattern_limit, substrates]);
    let fingerprint = sha256(all.to_string().as_bytes());
    Inputs {
        name: name.to_owned(),
        parts,
        pattern_limit,
        substrates,
        task,
        work,
        standing: settings.standing,
        timestamp: timestamp::of(&times, settings.stamp),
        fingerprint,
    }
}

struct Reader<'a> {
    files: &'a dyn Files,
    given: (&'a str, &'a [u8]),
    settings: &'a Settings,
    /// What was read and what could not be, for the fingerprint.
    trail: Vec<String>,
    /// How many bytes have been read and kept.
    held: u64,
}

impl<'a> Reader<'a> {
    /// The file of this stem that holds the envelope, or else the given one.
    fn lead(&self, stem_files: &'a [String]) -> Result<&'a str, TextError> {
        if self.holds_envelope(self.given.0) {
            return Ok(self.given.0);
        }
        let names = stem_files.iter().map(String::as_str);
        match names.filter(|name| self.holds_envelope(name)).collect::<Vec<_>>()[..] {
            [] => Ok(self.given.0),
            [only] => Ok(only),
            ref several => {
                let names = quoted_list(several.iter().copied());
                let message = format!("more than one envelope lies beside this stream: {names}");
                Err(TextError::new(None, message, "keep one, and rename the others"))
            }
        }
    }

    fn holds_envelope(&self, name: &str) -> bool {
        if name == self.given.0 {
            return holds_envelope(name, self.given.1);
        }
        // Only a text file's content has a say, so no large table is read for this.
        let bytes = (extension(name) == "txt").then(|| self.files.read(name).ok()).flatten();
        holds_envelope(name, &bytes.unwrap_or_default())
    }

    fn parts(&mut self, name: &str, stem_files: &[String]) -> Result<Parts, Vec<Request>> {
        let own = self.read(name).map_err(|flaw| vec![self.refuse(name, flaw)])?;
        let syntax = Syntax::of(name, own.text.as_bytes());
        let is_audited = self.settings.task == Some(Task::Audit) && work::is_report(&own.text);
        let signal = match syntax {
            Some(syntax) if !is_audited => signal::read(syntax, &own.text),
            _ => Signal::blank(),
        };
        let mut signal = signal.map_err(|flaws| Request::each(name, flaws))?;
        if is_audited {
            signal.reports.push(Named { name: name.to_owned(), line: None });
        }
        let reads_stream = self.task(&signal).reads_stream();
        let mut parts = self.with_envelope(name, signal);
        parts.is_bare = syntax.is_none() && self.settings.envelope.is_none();
        if reads_stream {
            parts.stream_file = match syntax {
                Some(_) => self.stream(name, &parts.signal, stem_files),
                None => Ok(Some(own)),
            };
        }
        if reads_stream && parts.signal.has_inline() {
            let mut unread: Vec<&String> =
                stem_files.iter().filter(|it| !self.trail.contains(it)).collect();
            unread.retain(|it| stream::is_stream_file(it) || self.holds_envelope(it));
            unread.dedup();
            for other in unread {
                let remark = format!(
                    "{} was not read: {} has a stream of its own.",
                    quote(other),
                    quote(name)
                );
                self.trail.push(remark.clone());
                parts.signal.remarks.push(remark);
            }
        }
        Ok(parts)
    }

    fn task(&self, signal: &Signal) -> Task {
        let is_multiple = !signal.members.is_empty() && !signal.has_envelope();
        let implied = if is_multiple { Task::MultiSubstrate } else { Task::Full };
        self.settings.task.or(signal.task).unwrap_or(implied)
    }

    /// A signal's parts, with no stream file yet.
    fn with_envelope(&mut self, name: &str, signal: Signal) -> Parts {
        let found = match (&self.settings.envelope, &signal.envelope) {
            (Some((name, bytes)), _) => {
                let text = text::decode_lossy(bytes).into_owned();
                self.trail.extend([name.clone(), sha256(text.as_bytes())]);
                Self::envelope(TextFile { name: name.clone(), text })
            }
            (None, EnvelopeSource::Inline(answers)) => {
                Ok(((name.to_owned(), (**answers).clone()), None))
            }
            (None, EnvelopeSource::File(file)) => {
                self.named(name, file).map_err(|request| vec![request]).and_then(Self::envelope)
            }
        };
        Parts {
            signal,
            saved_sha256: found.as_ref().ok().and_then(|(_, hash)| hash.clone()),
            answers: found.map(|(answers, _)| answers),
            stream_file: Ok(None),
            is_bare: false,
            progress: Arc::default(),
        }
    }

    fn envelope(
        TextFile { name, text }: TextFile,
    ) -> Result<(FileAnswers, Option<String>), Vec<Request>> {
        let found = match Syntax::of(&name, text.as_bytes()) {
            Some(syntax) => signal::read_envelope(syntax, &text),
            None => {
                let help = "name a JSON, YAML or Markdown file as `envelope`";
                Err(vec![TextError::new(None, "a file of this kind cannot hold an envelope", help)])
            }
        };
        let (answers, hash) = found.map_err(|flaws| Request::each(&name, flaws))?;
        Ok(((name, answers), hash))
    }

    fn stream(
        &mut self,
        name: &str,
        signal: &Signal,
        stem_files: &[String],
    ) -> Result<Option<TextFile>, Request> {
        match &signal.stream_file {
            _ if signal.has_inline() => Ok(None),
            Some(file) => self.named(name, file).map(Some),
            None => self.stream_beside(name, stem_files).map(Some),
        }
    }

    fn stream_beside(&mut self, signal: &str, stem_files: &[String]) -> Result<TextFile, Request> {
        let names = stem_files.iter().map(String::as_str);
        let tables: Vec<_> = names
            .filter(|name| stream::is_stream_file(name) && !self.holds_envelope(name))
            .collect();
        let flaw = match tables[..] {
            [only] => return self.read(only).map_err(|flaw| self.refuse(only, flaw)),
            [] => TextError::new(
                None,
                "the signal has no stream",
                "add `stream: [1, 2, 3]`, name a file as `input_binding.signal_source`, \
                 or put a CSV file with the same stem beside the signal",
            ),
            _ => TextError::new(
                None,
                format!("more than one stream lies beside the signal: {}", quoted_list(tables)),
                "name one as `input_binding.signal_source`",
            ),
        };
        Err(self.refuse(signal, flaw))
    }

    /// A file that cannot be read is a fault at the line that names it.
    fn named(&mut self, signal: &str, file: &Named) -> Result<TextFile, Request> {
        self.read(&file.name).map_err(|flaw| {
            let message = format!("cannot read {}: {}", quote(&file.name), flaw.message);
            self.refuse(signal, TextError { line: file.line, message, ..flaw })
        })
    }

    fn read(&mut self, name: &str) -> Result<TextFile, TextError> {
        let decode = |bytes: &[u8]| {
            within_limit(bytes.len() as u64).map(|()| text::decode_lossy(bytes).into_owned())
        };
        if self.held > MOST_HELD_BYTES {
            let message =
                format!("the signal's files come to more than {} MiB", MOST_HELD_BYTES >> 20);
            return Err(TextError::new(None, message, "split it into several signals").past_limit());
        }
        let text = match self.given {
            (given, bytes) if given == name => decode(bytes)?,
            _ => decode(&self.files.read(name)?)?,
        };
        self.trail.extend([name.to_owned(), hash_of(name, &text)]);
        self.held += text.len() as u64;
        Ok(TextFile { name: name.to_owned(), text })
    }

    fn refuse(&mut self, file: &str, flaw: TextError) -> Request {
        self.trail.extend([file.to_owned(), flaw.message.clone(), flaw.help.clone()]);
        Request::new(file, flaw)
    }
}
