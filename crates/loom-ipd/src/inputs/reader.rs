//! Finds and reads a signal's envelope and stream, and notes each file for the fingerprint.

use loom_format::TextError;
use loom_format::path::{self, STANDING_ENVELOPE};
use loom_format::text::{self, sha256};
use serde_json::json;

use super::parts::{EnvelopeFile, Parts, TextFile};
use crate::caller::{Files, Settings};
use crate::document::Syntax;
use crate::file_names::is_report_file;
use crate::limits::{MOST_BYTES, decode};
use crate::request::{Asked, Request};
use crate::signal::{self, EnvelopeSource, NamedFile, Signal};
use crate::task::Task;
use crate::wording::{extension, quote, quoted_list};
use crate::{audit, stream};

/// Of all the files of one signal together.
const MOST_HELD_BYTES: u64 = 2 * MOST_BYTES;

pub(super) struct Reader<'a> {
    pub(super) files: &'a dyn Files,
    pub(super) given: (&'a str, &'a [u8]),
    pub(super) settings: &'a Settings,
    /// What was read and what could not be, for the fingerprint.
    pub(super) hashed: Vec<String>,
    /// How many bytes have been read and kept.
    pub(super) held: u64,
}

impl<'a> Reader<'a> {
    /// The file of this stem that holds the envelope, or else the given one.
    pub(super) fn signal_file(&self, stem_files: &'a [String]) -> Result<&'a str, TextError> {
        if self.holds_envelope(self.given.0) {
            return Ok(self.given.0);
        }
        let names = stem_files.iter().map(String::as_str);
        match names.filter(|name| self.holds_envelope(name)).collect::<Vec<_>>()[..] {
            [] => Ok(self.given.0),
            [only] => Ok(only),
            ref several => {
                let names = quoted_list(several);
                let message = format!("more than one envelope lies beside this stream: {names}");
                Err(TextError::new(None, message, "keep one, and rename the others"))
            }
        }
    }

    fn holds_envelope(&self, name: &str) -> bool {
        if name == self.given.0 {
            return Syntax::of(name, self.given.1).is_some();
        }
        // Only a `.txt` file is judged by its content, so no large table is read for this.
        let bytes = (extension(name) == "txt").then(|| self.files.read(name).ok()).flatten();
        Syntax::of(name, &bytes.unwrap_or_default()).is_some()
    }

    pub(super) fn parts(&mut self, name: &str, stem_files: &[String]) -> Asked<Parts> {
        let own = self.read(name).map_err(|error| vec![self.refuse(name, error)])?;
        let syntax = Syntax::of(name, own.text.as_bytes());
        let is_audited =
            self.settings.task == Some(Task::Audit) && audit::parse_report(&own.text).is_some();
        let (mut home, given) = (name, self.settings.envelope.is_some());
        let standing = (syntax.is_none() && !given && self.files.read(STANDING_ENVELOPE).is_ok())
            .then(|| self.read(STANDING_ENVELOPE));
        let signal = match (syntax, standing) {
            (Some(syntax), _) if !is_audited => signal::read(syntax, &own.text),
            (_, Some(standing)) => {
                home = STANDING_ENVELOPE;
                standing.map_err(|it| vec![it]).and_then(|it| signal::read(Syntax::Yaml, &it.text))
            }
            // A bare table answers nothing and sets nothing.
            _ => signal::read(Syntax::Json, "{}"),
        };
        let mut signal = signal.map_err(|errors| Request::each(home, errors))?;
        if home != name {
            signal.remarks.push(format!("The envelope is the standing one, in `{home}`."));
        }
        self.settings.provisions.bind(&mut signal.binding);
        self.hashed.extend(self.settings.provisions.spelled());
        if is_audited {
            signal.reports.push(NamedFile { name: name.to_owned(), line: None });
        }
        let reads_stream = self.task(&signal).reads_stream();
        let mut parts = self.with_envelope(home, signal);
        parts.is_bare = syntax.is_none() && !given && home == name;
        parts.envelope.iter_mut().for_each(|it| self.settings.provisions.answer(&mut it.answers));
        match syntax {
            _ if !reads_stream => {}
            Some(_) => self.add_stream(name, &mut parts, stem_files),
            None => parts.stream_file = Ok(Some(own)),
        }
        if reads_stream && parts.signal.has_inline() {
            let mut unread = stem_files.to_vec();
            unread.retain(|it| !self.hashed.contains(it));
            unread.retain(|it| stream::is_stream_file(it) || self.holds_envelope(it));
            unread.dedup();
            for other in &unread {
                let (other, name) = (quote(other), quote(name));
                let remark = format!("{other} was not read: {name} has a stream of its own.");
                self.hashed.push(remark.clone());
                parts.signal.remarks.push(remark);
            }
        }
        Ok(parts)
    }

    pub(super) fn task(&self, signal: &Signal) -> Task {
        let is_multiple = !signal.members.is_empty() && !signal.has_envelope();
        let implied = if is_multiple { Task::MultiSubstrate } else { Task::Full };
        self.settings.task.or(signal.task).unwrap_or(implied)
    }

    /// A signal's parts, with no stream file yet.
    pub(super) fn with_envelope(&mut self, name: &str, signal: Signal) -> Parts {
        let envelope = match (&self.settings.envelope, &signal.envelope) {
            (Some((name, bytes)), _) => match text::decode(bytes) {
                Ok(text) => {
                    self.hashed.extend([name.clone(), sha256(text.as_bytes())]);
                    read_envelope(TextFile { name: name.clone(), text: text.into() })
                }
                Err(error) => Err(vec![self.refuse(name, error)]),
            },
            (None, EnvelopeSource::Inline(answers)) => {
                let answers = (**answers).clone();
                Ok(EnvelopeFile { name: name.to_owned(), answers, saved_sha256: None })
            }
            (None, EnvelopeSource::File(file)) => {
                self.named(name, file).map_err(|request| vec![request]).and_then(read_envelope)
            }
        };
        Parts { signal, envelope, stream_file: Ok(None), is_bare: false }
    }

    pub(super) fn add_stream(&mut self, name: &str, parts: &mut Parts, stem_files: &[String]) {
        parts.stream_file = match &parts.signal.stream_file {
            _ if parts.signal.has_inline() => Ok(None),
            Some(file) => self.named(name, file).map(Some),
            None => self.stream_beside(name, stem_files).map(Some),
        };
    }

    fn stream_beside(&mut self, signal: &str, stem_files: &[String]) -> Result<TextFile, Request> {
        let names = stem_files.iter().map(String::as_str);
        let is_table = |name: &&str| stream::is_stream_file(name) && !self.holds_envelope(name);
        let tables: Vec<_> = names.filter(is_table).collect();
        let (message, help) = match tables[..] {
            [only] => return self.read(only).map_err(|error| self.refuse(only, error)),
            [] => (
                "the signal has no stream".into(),
                "add `stream: [1, 2, 3]`, name a file as `input_binding.signal_source`, \
                 or put a CSV file with the same stem beside the signal",
            ),
            _ => (
                format!("more than one stream lies beside the signal: {}", quoted_list(tables)),
                "name one as `input_binding.signal_source`",
            ),
        };
        Err(self.refuse(signal, TextError::new(None, message, help)))
    }

    /// A file that cannot be read is an error at the line that names it.
    pub(super) fn named(&mut self, signal: &str, file: &NamedFile) -> Result<TextFile, Request> {
        self.read(&file.name).map_err(|error| {
            let message = format!("cannot read {}: {}", quote(&file.name), error.message);
            self.refuse(signal, TextError { line: file.line, message, ..error })
        })
    }

    fn read(&mut self, name: &str) -> Result<TextFile, TextError> {
        if self.held > MOST_HELD_BYTES {
            let message =
                format!("the signal's files come to more than {} MiB", MOST_HELD_BYTES >> 20);
            return Err(TextError::new(None, message, "split it into several signals").past_limit());
        }
        let text = match self.given {
            (given, bytes) if given == name => decode(bytes)?.into_owned(),
            _ => decode(&self.files.read(name)?)?.into_owned(),
        };
        self.hashed.extend([name.to_owned(), hash_of(name, &text)]);
        self.held += text.len() as u64;
        Ok(TextFile { name: name.to_owned(), text })
    }

    pub(super) fn refuse(&mut self, file: &str, error: TextError) -> Request {
        self.hashed.extend([file.to_owned(), error.message.clone(), error.help.clone()]);
        Request::new(file, error)
    }
}

/// Reads a file that a signal names as its envelope. An earlier `interpretation.json` is one.
fn read_envelope(TextFile { name, text }: TextFile) -> Asked<EnvelopeFile> {
    let Some(syntax) = Syntax::of(&name, text.as_bytes()) else {
        let help = "name a JSON, YAML or Markdown file as `envelope`";
        let error = TextError::new(None, "a file of this kind cannot hold an envelope", help);
        return Err(vec![Request::new(&name, error)]);
    };
    match signal::envelope_in(syntax, &text).map_err(|errors| Request::each(&name, errors))? {
        (EnvelopeSource::Inline(answers), saved_sha256) => {
            Ok(EnvelopeFile { name, answers: *answers, saved_sha256 })
        }
        (EnvelopeSource::File(file), _) => {
            let help = format!("name {} in the signal itself", quote(&file.name));
            let error = TextError::new(file.line, "this envelope only names another file", help);
            Err(vec![Request::new(&name, error)])
        }
    }
}

/// Only the envelope of a report is hashed. The rest depends on the report's own fingerprint, so
/// two signals that name each other's reports would make each other run again without end.
fn hash_of(name: &str, text: &str) -> String {
    let tree = text.contains("\"inputs_sha256\"").then(|| audit::parse_report(text)).flatten();
    match tree {
        Some(it) => sha256(json!([it["envelope"], it["envelope_sha256"]]).to_string().as_bytes()),
        None if is_report_file(path::name(name)) && !text.starts_with("---") => String::new(),
        None => sha256(text.as_bytes()),
    }
}
