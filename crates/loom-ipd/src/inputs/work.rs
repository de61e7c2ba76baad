//! Reads what tasks T-08, T-09 and T-10 work on in place of one stream.

use loom_format::TextError;
use loom_format::text::document;
use serde_json::json;

use super::parts::Parts;
use super::reader::Reader;
use crate::interpretation::{Audit, Link};
use crate::request::{Asked, Request};
use crate::signal::NamedFile;
use crate::task::Task;
use crate::wording::quote;
use crate::{envelope, lineage};

/// What the task works on.
pub(crate) enum Work {
    /// The signal's own envelope and stream.
    Own,
    Substrates(Vec<Parts>),
    Lineage(Vec<Link>),
    Audit(Vec<Audit>),
}

impl Reader<'_> {
    pub(super) fn work(&mut self, name: &str, task: Task, parts: &mut Parts) -> Asked<Work> {
        if task != Task::MultiSubstrate && !parts.signal.members.is_empty() {
            let remark = "The key `substrates` was ignored; only T-09 reads it.";
            parts.signal.remarks.push(remark.into());
        }
        match task {
            Task::Audit => self.audits(name, parts),
            Task::MultiSubstrate => self.substrates(name, parts),
            Task::LineageTrace => self.lineage(name, parts),
            _ => Ok(Work::Own),
        }
    }

    fn audits(&mut self, name: &str, parts: &Parts) -> Asked<Work> {
        let own = self.settings.own_report.clone().filter(|it| self.files.read(it).is_ok());
        let own = own.map(|name| NamedFile { name, line: None });
        let named = &parts.signal.reports;
        let reports = if named.is_empty() { own.as_slice() } else { named };
        if reports.is_empty() {
            let help = "list `interpretation.json` files under `reports`, or run `loom ipd audit`";
            let error = TextError::new(None, "T-08 has no saved report to read", help);
            return Err(vec![self.refuse(name, error)]);
        }
        let mut audits = Vec::new();
        for report in reports {
            let before = self.hashed.len();
            let text = self.named(name, report).map_err(|request| vec![request])?.text;
            // Only the outcome is hashed, or two audits of each other would run again without end.
            self.hashed.truncate(before);
            self.held -= text.len() as u64;
            if document::json(&text).is_ok_and(|tree| tree["task"] == Task::Audit.as_str()) {
                let message = format!("{} is itself an audit", quote(&report.name));
                let error = TextError::new(report.line, message, "name the reports that it read");
                return Err(vec![self.refuse(name, error)]);
            }
            audits.push(Audit::of(&report.name, text.as_bytes()));
        }
        self.hashed.push(json!(audits).to_string());
        Ok(Work::Audit(audits))
    }

    fn substrates(&mut self, name: &str, parts: &mut Parts) -> Asked<Work> {
        let whole = &mut parts.signal;
        let has_stream = whole.has_inline() || whole.stream_file.is_some();
        let fault = if whole.members.is_empty() {
            Some("T-09 has no `substrates`")
        } else if whole.has_envelope()
            || self.settings.envelope.is_some()
            || self.settings.provisions.has_fields()
        {
            Some("an envelope stands outside `substrates`, which may not share fields")
        } else {
            has_stream.then_some("a stream stands outside `substrates`")
        };
        if let Some(message) = fault {
            let help = "give each item of `substrates` its own `envelope` and stream";
            return Err(vec![self.refuse(name, TextError::new(None, message, help))]);
        }
        let member = |signal| {
            let mut parts = self.with_envelope(name, signal);
            self.add_stream(name, &mut parts, &[]);
            parts
        };
        Ok(Work::Substrates(whole.members.drain(..).map(member).collect()))
    }

    fn lineage(&mut self, name: &str, parts: &Parts) -> Asked<Work> {
        let file = parts.envelope.as_ref().map_err(Vec::clone)?;
        let Some(declared) = envelope::lineage(&file.answers) else {
            let help = "list the upstream sources, or write `lineage: []` for none";
            let error = TextError::new(None, "`lineage` is unresolved", help);
            return Err(vec![Request { field: Some("lineage"), ..self.refuse(&file.name, error) }]);
        };
        let map = lineage::trace(name, declared, self.files);
        self.hashed.push(json!(map).to_string());
        Ok(Work::Lineage(map))
    }
}
