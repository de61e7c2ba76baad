//! The daemon's signal passes, and what it logs of them.

pub(super) use loom_app::ipd::interpreter::Interpreter;
use loom_app::ipd::interpreter::Report;
use loom_format::Result;

use super::journal;

pub(super) fn start(prints_json: bool) -> Result<Interpreter> {
    Interpreter::start(move |report| match report {
        Report::Found(finding) => journal::finding(finding, prints_json),
        Report::Failed(error) => journal::failure(error, "; loom keeps trying"),
        Report::Done(done) => {
            let (status, summary) = (done.status.as_deref(), done.summary.as_deref());
            tracing::info!(status, summary, report = done.path, "interpreted");
            if prints_json {
                journal::print(done);
            }
        }
    })
}
