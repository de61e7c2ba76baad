//! The files of a report, in its folder.

use loom_format::Result;
use loom_ipd::{self as ipd, Report};
use serde::Deserialize;

use crate::store::Root;

pub const JSON: &str = "interpretation.json";

/// What the report on disk says of itself.
#[derive(Deserialize)]
pub struct Stored {
    pub inputs_sha256: String,
    pub status: String,
    pub summary: String,
    /// The names of its other files, the report for people first.
    #[serde(default)]
    pub(crate) files: Vec<String>,
}

impl Stored {
    pub fn read(root: &Root, folder: &str) -> Option<Self> {
        let bytes = root.read(&at(folder, JSON), u64::MAX).ok()?;
        let mut stored: Self = serde_json::from_slice(&bytes).ok()?;
        stored.files.retain(|name| ipd::is_report_file(name));
        if stored.files.is_empty() {
            stored.files.push(ipd::MARKDOWN.to_owned());
        }
        Some(stored)
    }
}

fn at(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// Writes a report into a folder of `root`, and removes what is left of the one before.
pub fn write(root: &Root, folder: &str, report: &Report) -> Result<()> {
    let earlier = Stored::read(root, folder).map(|it| it.files).unwrap_or_default();
    for (name, text) in &report.files {
        root.replace(&at(folder, name), text.as_bytes())?;
    }
    for name in earlier.iter().map(String::as_str).chain([ipd::PLOT]) {
        if report.files.iter().all(|(new, _)| new != name) {
            root.remove(&at(folder, name))?;
        }
    }
    // The JSON goes last, since it is what marks the pass as done.
    root.replace(&at(folder, JSON), report.json.as_bytes())
}
