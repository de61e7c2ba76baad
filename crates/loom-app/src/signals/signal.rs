//! The signals of a root: which files make one, and where its report goes.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{Datelike, NaiveDateTime, Offset, Utc};
use loom_format::artifact::stamp::split_extension;
use loom_format::{Artifact, Role, Stamp, Zone, path};
use loom_ipd::{self as ipd, MARKDOWN as MARKDOWN_REPORT, Standing};
use loom_judge::Files;
use walkdir::WalkDir;

use crate::ipd::history::History;
use crate::ipd::report::JSON as JSON_REPORT;
pub use crate::ipd::report::Stored;
use crate::scope::Scope;
use crate::store::Root;

/// The SIGNAL files that share a folder and a stem: an envelope, a table, or both.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Sorted, and never empty.
    pub paths: Vec<String>,
    /// All of its author's signals, and its place among them.
    pub(super) history: Arc<History>,
    pub(super) place: usize,
}

/// The signals in scope that are ready for a pass.
pub fn all(files: &Files, scope: &Scope) -> Vec<Signal> {
    let mut groups: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for file in files.in_role(Role::Signal).map(|id| &files[id]).filter(|file| !file.is_in_inbox) {
        groups.entry(split_extension(&file.path).0).or_default().push(file);
    }
    let mut by_author: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mut group in groups.into_values() {
        let is_whole = group.iter().all(|file| !file.is_unread);
        group.retain(|file| file.violations.is_empty());
        let mut paths: Vec<String> = group.iter().map(|file| file.path.to_string()).collect();
        paths.sort();
        // A table has no date of its own, and takes its envelope's.
        if let Some(file) = group.iter().min_by_key(|it| (it.header.stated.is_none(), &it.path)) {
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
pub(crate) fn stamped_time(name: &str) -> Option<NaiveDateTime> {
    const LEAP_YEAR: i32 = 2000;
    Stamp::parse(name).ok()?.moment.in_year(LEAP_YEAR)
}

/// The folder of the reports on the signal that has this file.
pub(crate) fn report_folder(file: &str) -> String {
    let stem = split_extension(path::name(file)).0;
    format!("{}/{}/{stem}", path::folder(file), path::INTERPRETATIONS)
}

pub(crate) fn json_report(file: &str) -> String {
    format!("{}/{JSON_REPORT}", report_folder(file))
}

/// A pass on several substrates has a longer name for it.
pub(crate) fn markdown_report(root: &Root, file: &str) -> String {
    let name = stored(root, file).and_then(|it| it.files.first().cloned());
    format!("{}/{}", report_folder(file), name.as_deref().unwrap_or(MARKDOWN_REPORT))
}

pub fn stored(root: &Root, file: &str) -> Option<Stored> {
    let folder = report_folder(file);
    let is_there = |name: &String| root.has_file(&format!("{folder}/{name}"));
    Stored::read(root, &folder).filter(|stored| stored.files.iter().all(is_there))
}

pub fn settings(root: &Root) -> ipd::Settings {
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
        pattern_limit: root.config.pattern_limit.unwrap_or(ipd::DEFAULT_PATTERN_LIMIT),
        substrates: folders.flatten().filter_map(model).collect(),
        ..ipd::Settings::default()
    }
}

impl Signal {
    /// Files that are taken as a signal on request, the first being the one that was named.
    pub(crate) fn alone(paths: Vec<String>) -> Self {
        Self { paths, history: Arc::default(), place: 0 }
    }

    /// How its author stands with the guardian just before it.
    pub fn standing(&self, root: &Root) -> Standing {
        self.history.before(self.place, root)
    }
}
