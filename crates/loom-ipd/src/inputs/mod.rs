//! Collects a signal and the files it names, so that the pass itself needs no I/O.

mod parts;
mod reader;
mod work;

use loom_format::text::sha256;
use loom_format::{path, sorted};
pub(super) use parts::{EnvelopeFile, Parts};
use reader::Reader;
use serde_json::json;
pub(super) use work::Work;

use super::caller::{Files, Settings};
use super::request::Asked;
use super::standing::{Anchoring, Standing};
use super::task::Task;
use super::timestamp;

/// Everything that a report depends on.
pub struct Inputs {
    /// The signal's file name, without its folder.
    pub(super) name: String,
    pub(super) parts: Asked<Parts>,
    pub(super) settings: Settings,
    pub(super) task: Task,
    pub(super) work: Asked<Work>,
    pub(super) timestamp: String,
    fingerprint: String,
}

impl Inputs {
    /// SHA-256 over everything that the report depends on. Encodings and line ends do not count.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// How far a pass on these inputs has come, from 0 to 1. Any thread may ask.
    pub fn progress(&self) -> f64 {
        let parts = match &self.work {
            Ok(Work::Substrates(members)) => members,
            _ => self.parts.as_ref().map_or(&[][..], std::slice::from_ref),
        };
        let searches = parts.iter().map(|it| &it.signal.config.pattern.progress);
        searches.map(|it| it.fraction() / parts.len() as f64).sum()
    }
}

/// Reads the signal and all it names. What is wrong becomes a halted report.
///
/// A table and the envelope beside it give the same inputs whichever of the two is passed.
pub fn gather(name: &str, bytes: &[u8], files: &dyn Files, settings: &Settings) -> Inputs {
    let given = (path::name(name), bytes);
    let mut reader = Reader { files, given, settings, hashed: Vec::new(), held: 0 };
    let mut stem_files = files.beside();
    stem_files.push(given.0.to_owned());
    stem_files.sort();
    let (name, mut parts) = match reader.signal_file(&stem_files) {
        Ok(name) => (name, reader.parts(name, &stem_files)),
        Err(error) => (given.0, Err(vec![reader.refuse(given.0, error)])),
    };
    let (mut task, mut work) = (settings.task.unwrap_or(Task::Full), Ok(Work::Own));
    if let Ok(parts) = &mut parts {
        task = reader.task(&parts.signal);
        work = reader.work(name, task, parts);
        // The standing counts only where it changes the report.
        if settings.standing.after(Anchoring::of(&parts.signal.anchor)) == Standing::Reset {
            reader.hashed.push("RESET".into());
        }
    }
    if task != Task::Full {
        reader.hashed.push(task.as_str().into());
    }
    let settings = Settings { substrates: sorted(settings.substrates.clone()), ..settings.clone() };
    let all = json!([name, reader.hashed, settings.pattern_limit, settings.substrates]);
    let fingerprint = sha256(all.to_string().as_bytes());
    let times = parts.as_ref().map_or(&[][..], |it| &it.signal.times);
    let timestamp = timestamp::of(times, settings.stamp);
    Inputs { name: name.to_owned(), parts, settings, task, work, timestamp, fingerprint }
}
