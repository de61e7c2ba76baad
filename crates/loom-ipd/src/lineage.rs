//! Class A alone (task T-10): the map of what a signal declares upstream, and what those declare.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use loom_format::text;

use super::caller::Files;
use super::document::{Syntax, may_hold_envelope};
use super::envelope::{self, Answers};
use super::interpretation::Link;
use super::signal::{self, EnvelopeSource};

/// Entries past this many are listed and not opened.
const MOST_OPENED: usize = 1000;

/// The signal, then everything upstream once, nearest first. Nothing is added that no one declared.
pub(super) fn trace(signal: &str, declared: Vec<String>, files: &dyn Files) -> Vec<Link> {
    let mut map = Vec::new();
    let mut seen = HashSet::from_iter([signal.to_owned()]);
    let mut queue = VecDeque::from([(signal.to_owned(), "traced", declared)]);
    while let Some((name, state, declared)) = queue.pop_front() {
        let mut upstream = Vec::new();
        let mut opened_here = HashMap::default();
        for entry in declared {
            let opened = (seen.len() <= MOST_OPENED).then(|| {
                let known = opened_here.entry(entry.clone());
                known.or_insert_with(|| open(&name, &entry, files)).clone()
            });
            let (found, state, above) = match opened {
                None => (entry, "unopened", Vec::new()),
                Some(None) => (entry, "declared", Vec::new()),
                Some(Some((path, answers))) => match envelope::lineage(&answers) {
                    Some(above) => (path, "traced", above),
                    None => (path, "unresolved", Vec::new()),
                },
            };
            if seen.insert(found.clone()) {
                queue.push_back((found.clone(), state, above));
            }
            upstream.push(found);
        }
        map.push(Link { name, state, upstream });
    }
    map
}

/// The path and the answers of the file that `entry` names in the file `from`.
fn open(from: &str, entry: &str, files: &dyn Files) -> Option<(String, Answers)> {
    let read = |from: &str, entry: &str| {
        let paths = [beside(from, entry), beside("", entry)];
        paths.into_iter().filter(|path| may_hold_envelope(path)).find_map(|path| {
            let bytes = files.read(&path).ok()?;
            let (syntax, text) = (Syntax::of(&path, &bytes)?, text::decode(&bytes).ok()?);
            Some((path, signal::envelope_in(syntax, &text).ok()?.0))
        })
    };
    let (path, mut source) = read(from, entry)?;
    if let EnvelopeSource::File(file) = &source {
        source = read(&path, &file.name)?.1;
    }
    let EnvelopeSource::Inline(answers) = source else { return None };
    Some((path, *answers))
}

/// `entry` as seen from the folder of `file`, in one spelling, so that a cycle is noticed.
fn beside(file: &str, entry: &str) -> String {
    let folder = file.rsplit_once('/').filter(|_| !entry.starts_with('/')).map(|it| it.0);
    let mut parts = Vec::new();
    for part in folder.into_iter().flat_map(|it| it.split('/')).chain(entry.split('/')) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
