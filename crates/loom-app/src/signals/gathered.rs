//! One pass on a dropped signal: gathering its inputs, seeing whether it is due, and making it.

use loom_format::{Result, path};
use loom_ipd as ipd;
use serde::{Deserialize, Serialize};

use super::signal::{Signal, Stored, json_report, report_folder, stamped_time, stored};
use crate::ipd::report;
use crate::receipts;
use crate::store::Root;
use crate::store::read::Version;

/// A pass that was made, or is due.
#[derive(Debug, Serialize, Deserialize)]
pub struct Interpreted {
    action: String,
    /// The report's folder.
    pub path: String,
    pub source_ref: String,
    pub status: Option<String>,
    pub summary: Option<String>,
}

/// A signal with everything that it names read in.
pub struct Gathered {
    pub signal: Signal,
    /// `None` if a file could not be read whole, so that a report would not be true.
    inputs: Option<ipd::Inputs>,
    /// The files, there or not, on which the report depends, and the report's own.
    pub depends_on: Vec<(String, Option<Version>)>,
    /// A file that it names is still being written.
    pub is_early: bool,
    /// One of its files is larger than was asked for, and has not been read.
    pub(crate) is_large: bool,
}

impl Signal {
    pub fn gather(&self, root: &Root, settings: &ipd::Settings) -> Gathered {
        self.gather_as(root, settings, self.standing(root), ipd::MOST_BYTES)
    }

    pub(crate) fn gather_as(
        &self,
        root: &Root,
        settings: &ipd::Settings,
        standing: ipd::Standing,
        most_bytes: u64,
    ) -> Gathered {
        let first = &self.paths[0];
        let mut sources = self.sources(root);
        sources.most_bytes = most_bytes;
        sources.own_report = Some(json_report(first));
        self.paths.iter().for_each(|path| sources.depend_on(path));
        sources.depend_on(&json_report(first));
        let folder = report_folder(first);
        for name in Stored::read(root, &folder).iter().flat_map(|it| &it.files) {
            sources.depend_on(&format!("{folder}/{name}"));
        }
        let stamp = stamped_time(path::name(first));
        let settings = &ipd::Settings { stamp, standing, ..settings.clone() };
        let inputs = sources
            .read_path(first)
            .map(|bytes| ipd::gather(path::name(first), &bytes, &sources, settings));
        let (is_early, is_large) = (sources.met_writer.get(), sources.met_large.get());
        let depends_on = sources.asked.into_inner();
        let inputs = inputs.ok().filter(|_| !is_early);
        Gathered { signal: self.clone(), inputs, depends_on, is_early, is_large }
    }
}

impl Gathered {
    /// Lets go of what was read.
    pub(crate) fn into_parts(self) -> (Signal, Vec<(String, Option<Version>)>) {
        (self.signal, self.depends_on)
    }

    /// How far its pass has come, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.inputs.as_ref().map_or(0.0, ipd::Inputs::progress)
    }

    /// The pass that is due, if the report on disk is not of these inputs.
    pub fn due(&self, root: &Root) -> Option<Interpreted> {
        let (inputs, first) = (self.inputs.as_ref()?, &self.signal.paths[0]);
        if stored(root, first).is_some_and(|stored| stored.inputs_sha256 == inputs.fingerprint()) {
            return None;
        }
        let (path, source_ref) = (report_folder(first), first.clone());
        Some(Interpreted {
            action: "interpreted".into(),
            path,
            source_ref,
            status: None,
            summary: None,
        })
    }

    /// Makes the pass if it is due. Whatever `before_writing` gives is held while the reports are
    /// written.
    pub fn interpret<T>(
        &self,
        root: &Root,
        before_writing: impl FnOnce() -> T,
    ) -> Result<Option<Interpreted>> {
        let (Some(inputs), Some(due)) = (&self.inputs, self.due(root)) else { return Ok(None) };
        let report = ipd::run(inputs);
        let _held = before_writing();
        report::write(root, &due.path, &report)?;
        receipts::record_pass(root, &self.signal.paths, inputs.fingerprint(), &due.path, &report)?;
        let (status, summary) = (Some(report.status.to_string()), Some(report.summary));
        Ok(Some(Interpreted { status, summary, ..due }))
    }
}
