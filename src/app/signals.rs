//! The signals of a root: which files make one, and where its report goes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{Datelike, NaiveDateTime, Offset, Utc};
use serde::Serialize;
use walkdir::WalkDir;

use super::Scope;
use super::ipd::history::History;
pub(crate) use super::ipd::report::Stored;
use super::ipd::report::{self, JSON as JSON_REPORT};
use crate::artifact::stamp::split_extension;
use crate::artifact::time::Zone;
use crate::artifact::{Artifact, Role, Stamp, path};
use crate::error::Result;
use crate::ipd::{self, MARKDOWN as MARKDOWN_REPORT, Standing};
use crate::rule::{Finding, Rule};
use crate::store::Root;
use crate::store::read::{self, Version};
use crate::text::Flaw;
use crate::weave::Files;

/// The SIGNAL files that share a folder and a stem: an envelope, a table, or both.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    /// Sorted, and never empty.
    pub(crate) paths: Vec<String>,
    /// All of its author's signals, and its place among them.
    history: Arc<History>,
    place: usize,
}

/// A pass that was made, or is due.
#[derive(Debug, Serialize)]
pub(crate) struct Interpreted {
    action: &'static str,
    /// The report's folder.
    pub(crate) path: String,
    pub(crate) source_ref: String,
    pub(crate) status: Option<&'static str>,
    pub(crate) summary: Option<String>,
}

/// The signals in scope that are ready for a pass.
pub(crate) fn all(files: &Files, scope: &Scope) -> Vec<Signal> {
    let mut groups: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for file in files.in_role(Role::Signal).map(|id| &files[id]).filter(|file| !file.is_in_inbox) {
        groups.entry(split_extension(&file.path).0).or_default().push(file);
    }
    let mut by_author: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mut group in groups.into_values() {
        let is_whole = group.iter().all(|file| !file.is_unread);
        group.retain(|file| file.faults.is_empty());
        let mut paths: Vec<String> = group.iter().map(|file| file.path.clone()).collect();
        paths.sort();
        if let Some(file) = group.first() {
            let time = time_in_its_year(file);
            by_author.entry(file.author()).or_default().push((time, paths, is_whole));
        }
    }
    let mut signals = Vec::new();
    for mut own in by_author.into_values() {
        own.sort();
        let history = Arc::new(History::of(own.iter().map(|it| it.1.clone()).collect()));
        for (place, (_, paths, is_whole)) in own.into_iter().enumerate() {
            if is_whole && paths.iter().any(|path| scope.contains(path)) {
                signals.push(Signal { paths, history: Arc::clone(&history), place });
            }
        }
    }
    signals.sort_by(|a, b| split_extension(&a.paths[0]).0.cmp(split_extension(&b.paths[0]).0));
    signals
}

/// The time in a file's name, in the year that the protocol gives it. No zone has a say, so that
/// all machines put an author's signals in one order.
fn time_in_its_year(file: &Artifact) -> Option<NaiveDateTime> {
    let moment = file.stamp.as_ref()?.moment;
    let time = file.time(Zone::Fixed(Utc.fix())).naive_local();
    let readings = (-1..=1).filter_map(|step| moment.in_year(time.year() + step));
    readings.min_by_key(|&reading| (reading - time).abs())
}

/// The time in a stamped name. A stamp has no year, so it is put in one that has every day.
pub(super) fn stamped_time(name: &str) -> Option<NaiveDateTime> {
    const LEAP_YEAR: i32 = 2000;
    Stamp::parse(name).ok()?.moment.in_year(LEAP_YEAR)
}

/// The folder of the reports on the signal that has this file.
pub(crate) fn report_folder(file: &str) -> String {
    format!(
        "{}/{}/{}",
        path::folder(file),
        path::INTERPRETATIONS,
        split_extension(path::name(file)).0
    )
}

pub(crate) fn json_report(file: &str) -> String {
    format!("{}/{JSON_REPORT}", report_folder(file))
}

/// A pass on several substrates has a longer name for it.
pub(crate) fn markdown_report(root: &Root, file: &str) -> String {
    let name = stored(root, file).and_then(|it| it.files().first().cloned());
    format!("{}/{}", report_folder(file), name.as_deref().unwrap_or(MARKDOWN_REPORT))
}

pub(crate) fn stored(root: &Root, file: &str) -> Option<Stored> {
    let folder = report_folder(file);
    let is_there = |name: &String| root.has_file(&format!("{folder}/{name}"));
    Stored::read(root, &folder).filter(|stored| stored.files().iter().all(is_there))
}

pub(crate) fn settings(root: &Root) -> ipd::Settings {
    let may_hold_models = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped =
            name.starts_with('.') || matches!(&*name, "target" | "node_modules" | "_captain");
        let is_woven = || root.relative(entry.path()).is_some_and(|path| root.is_woven(&path));
        entry.depth() == 0 || (entry.file_type().is_dir() && !is_skipped && !is_woven())
    };
    let folders = WalkDir::new(&root.folder).max_depth(3).into_iter().filter_entry(may_hold_models);
    let model = |entry: walkdir::DirEntry| {
        Some(entry.file_name().to_str()?.strip_suffix("_Substrate_Model")?.to_owned())
    };
    ipd::Settings {
        pattern_limit: root.config.pattern_limit,
        substrates: folders.flatten().filter_map(model).collect(),
        ..ipd::Settings::default()
    }
}

/// Refuses an oversized file before any of it is read.
pub(super) fn within_limit(metadata: &std::fs::Metadata) -> std::result::Result<(), Flaw> {
    if metadata.len() <= ipd::MOST_BYTES {
        return Ok(());
    }
    let message = format!("it has {} bytes; the limit is 256 MiB", metadata.len());
    Err(Flaw::new(None, message, "split or downsample the stream").past_limit())
}

/// The engine's view of the root, which notes what was asked of it.
pub(super) struct Sources<'a> {
    root: &'a Root,
    signal: &'a Signal,
    asked: RefCell<Vec<(String, Option<Version>)>>,
    met_writer: Cell<bool>,
    /// The report that the pass will replace. A pass that read it would never be up to date.
    own_report: Option<String>,
}

impl Sources<'_> {
    /// Notes how a file stands before it is read, so that any later change shows.
    fn depend_on(&self, path: &str) {
        self.asked.borrow_mut().push((path.to_owned(), Version::at(&self.root.at(path))));
    }

    fn read_path(&self, path: &str) -> std::result::Result<Vec<u8>, Flaw> {
        let failure =
            |error: std::io::Error| Flaw::new(None, error.to_string(), "make the file readable");
        let (file, metadata) = read::open(&self.root.at(path)).map_err(failure)?;
        within_limit(&metadata)?;
        self.met_writer.set(self.met_writer.get() || read::has_writer(&file) == Some(true));
        read::head(&file, &metadata, ipd::MOST_BYTES).map_err(failure)
    }
}

impl ipd::Files for Sources<'_> {
    fn read(&self, name: &str) -> std::result::Result<Vec<u8>, Flaw> {
        let name = name.replace('\\', "/");
        let places =
            [path::folder(&self.signal.paths[0]), ""].map(|folder| path::join(folder, &name));
        if places[0].is_none() || places.iter().flatten().any(|place| path::is_in_lane(place)) {
            let message = "it is outside the root, or in the Captain's lane";
            return Err(Flaw::new(None, message, "put the file beside the signal"));
        }
        if self.own_report.is_some() && places.contains(&self.own_report) {
            let message = "it is this signal's own report, which the pass replaces";
            return Err(Flaw::new(None, message, "refer to it from a new signal"));
        }
        let mut tried = places.iter().flatten().inspect(|place| self.depend_on(place));
        match tried.find(|place| self.root.has_file(place)) {
            Some(place) => self.read_path(place),
            None => Err(Flaw::new(
                None,
                "there is no such file",
                "put it beside the signal, or correct the name",
            )),
        }
    }

    fn beside(&self) -> Vec<String> {
        self.signal.paths[1..].iter().map(|path| path::name(path).to_owned()).collect()
    }
}

/// A signal with everything that it names read in.
pub(crate) struct Gathered {
    pub(crate) signal: Signal,
    /// `None` if a file could not be read whole, so that a report would not be true.
    inputs: Option<ipd::Inputs>,
    /// The files, there or not, on which the report depends, and the report's own.
    pub(crate) depends_on: Vec<(String, Option<Version>)>,
    /// A file that it names is still being written.
    pub(crate) is_early: bool,
}

impl Signal {
    /// Files that are taken as a signal on request, the first being the one that was named.
    pub(super) fn alone(paths: Vec<String>) -> Self {
        Self { paths, history: Arc::default(), place: 0 }
    }

    /// How its author stands with the guardian just before it.
    pub(crate) fn standing(&self, root: &Root) -> Standing {
        self.history.before(self.place, root)
    }

    pub(super) fn sources<'a>(&'a self, root: &'a Root) -> Sources<'a> {
        Sources {
            root,
            signal: self,
            asked: RefCell::default(),
            met_writer: Cell::new(false),
            own_report: None,
        }
    }

    /// Its faults of form.
    pub(crate) fn findings(&self, root: &Root) -> Vec<Finding> {
        let sources = self.sources(root);
        let of_file = |path: &String| {
            let flaws = match sources.read_path(path) {
                Ok(bytes) => ipd::check_form(path::name(path), &bytes),
                Err(flaw) => Vec::from_iter(flaw.too_large.then_some(flaw)),
            };
            let finding = |flaw| root.config.levels.finding(path, Rule::Signal.flaw(flaw));
            flaws.into_iter().filter_map(finding).collect::<Vec<_>>()
        };
        self.paths.iter().flat_map(of_file).collect()
    }

    pub(crate) fn gather(&self, root: &Root, settings: &ipd::Settings) -> Gathered {
        let first = &self.paths[0];
        let sources = Sources { own_report: Some(json_report(first)), ..self.sources(root) };
        self.paths.iter().for_each(|path| sources.depend_on(path));
        sources.depend_on(&json_report(first));
        let folder = report_folder(first);
        for name in Stored::read(root, &folder).iter().flat_map(Stored::files) {
            sources.depend_on(&format!("{folder}/{name}"));
        }
        let (stamp, standing) = (stamped_time(path::name(first)), self.standing(root));
        let settings = &ipd::Settings { stamp, standing, ..settings.clone() };
        let inputs = sources
            .read_path(first)
            .map(|bytes| ipd::gather(path::name(first), &bytes, &sources, settings));
        let is_early = sources.met_writer.get();
        let depends_on = sources.asked.into_inner();
        Gathered {
            signal: self.clone(),
            inputs: inputs.ok().filter(|_| !is_early),
            depends_on,
            is_early,
        }
    }
}

impl Gathered {
    /// How far its pass has come, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        self.inputs.as_ref().map_or(0.0, ipd::Inputs::progress)
    }

    /// The pass that is due, if the report on disk is not of these inputs.
    pub(crate) fn due(&self, root: &Root) -> Option<Interpreted> {
        let (inputs, first) = (self.inputs.as_ref()?, &self.signal.paths[0]);
        if stored(root, first).is_some_and(|stored| stored.inputs_sha256 == inputs.fingerprint()) {
            return None;
        }
        let (path, source_ref) = (report_folder(first), first.clone());
        Some(Interpreted { action: "interpreted", path, source_ref, status: None, summary: None })
    }

    /// Makes the pass if it is due. Whatever `before_writing` gives is held while the reports are
    /// written.
    pub(crate) fn interpret<T>(
        &self,
        root: &Root,
        before_writing: impl FnOnce() -> T,
    ) -> Result<Option<Interpreted>> {
        let (Some(inputs), Some(due)) = (&self.inputs, self.due(root)) else { return Ok(None) };
        let report = ipd::run(inputs);
        let _held = before_writing();
        report::write(root, &due.path, &report)?;
        super::receipts::record_pass(
            root,
            &self.signal.paths,
            inputs.fingerprint(),
            &due.path,
            report.status.as_str(),
            &report.summary,
        )?;
        Ok(Some(Interpreted {
            status: Some(report.status.as_str()),
            summary: Some(report.summary),
            ..due
        }))
    }
}
