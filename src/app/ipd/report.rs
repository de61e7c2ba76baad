//! The files of a report, in its folder.

use crate::error::Result;
use crate::ipd::Report;
use crate::store::Root;

pub(crate) const JSON: &str = "interpretation.json";
pub(crate) const MARKDOWN: &str = "example_interpretation_output.md";
const PLOT: &str = "plot.svg";

/// Writes a report into a folder of `root`, and removes what is left of an earlier one.
pub(crate) fn write(root: &Root, folder: &str, report: &Report) -> Result<()> {
    let at = |name: &str| format!("{folder}/{name}").trim_start_matches('/').to_owned();
    root.replace(&at(MARKDOWN), report.markdown.as_bytes())?;
    match &report.plot {
        Some(plot) => root.replace(&at(PLOT), plot.as_bytes())?,
        None => root.remove(&at(PLOT))?,
    }
    // The JSON goes last, since it is what marks the pass as done.
    root.replace(&at(JSON), report.json.as_bytes())
}
