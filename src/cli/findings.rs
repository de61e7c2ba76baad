//! Findings, shown as a compiler shows them.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use loom_format::text::{clip, count, decode_lossy, visible};
use loom_format::{Finding, Result};

use super::output::Output;
use super::status::Status;

/// Prints findings, with the lines that `read` gives for their paths, and sets the exit status.
pub(super) fn show(
    findings: &[Finding],
    is_strict: bool,
    read: impl Fn(&str) -> Option<Vec<u8>>,
    out: &mut Output,
) -> Result<()> {
    set_status(findings, is_strict, out);
    if out.is_json {
        return findings.iter().try_for_each(|finding| out.json(finding));
    }
    for of_file in findings.chunk_by(|one, other| one.path == other.path) {
        let has_lines = of_file.iter().any(|finding| finding.line.is_some());
        let bytes = has_lines.then(|| read(&of_file[0].path)).flatten().unwrap_or_default();
        let text = decode_lossy(&bytes);
        let lines: Vec<&str> = text.lines().collect();
        for finding in of_file {
            let source = finding.line.and_then(|line| lines.get(line.checked_sub(1)?));
            writeln!(
                out,
                "{}\n",
                render(finding, &super::paths::shown(&finding.path), source.copied())
            )?;
        }
    }
    sum_up(findings, out)
}

pub(super) fn sum_up(findings: &[Finding], out: &mut Output) -> Result<()> {
    let Some(first) = findings.iter().min_by_key(|finding| finding.severity) else { return Ok(()) };
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let (warnings, errors) = (count(findings.len() - errors, "warning"), count(errors, "error"));
    out.remark(&format!("{errors} and {warnings}. `loom explain {}` says more.", first.rule.name()))
}

pub(super) fn render(finding: &Finding, place: &str, source: Option<&str>) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let group =
        Group::with_title(level.primary_title(visible(&finding.message)).id(finding.rule.name()));
    let place = visible(place).into_owned();
    let quote = |text: &str| {
        let text = visible(&clip(&text.replace('\t', "    "), 300)).into_owned();
        let span = text.len() - text.trim_start().len()..text.trim_end().len();
        let span = if span.is_empty() { 0..0 } else { span };
        Snippet::source(text).annotation(AnnotationKind::Primary.span(span))
    };
    let group = match (finding.line, source) {
        (Some(line), Some(source)) => group.element(quote(source).line_start(line).path(place)),
        (Some(line), None) => group.element(Origin::path(place).line(line)),
        (None, _) => group.element(Origin::path(place)),
    };
    Renderer::styled().render(&[group.element(Level::HELP.message(visible(&finding.help)))])
}

/// Prints findings as GitHub's workflow commands, which annotate a pull request. Its paths are
/// from the top of the repository, where the root lies at `prefix`.
pub(super) fn annotate(
    findings: &[Finding],
    prefix: &str,
    is_strict: bool,
    out: &mut Output,
) -> Result<()> {
    set_status(findings, is_strict, out);
    let data = |text: &str| visible(text).replace('%', "%25");
    // A line break in a path is encoded and not spelled out, so that it still names the file.
    let property = |text: &str| {
        let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        visible(&text).replace(':', "%3A").replace(',', "%2C")
    };
    for finding in findings {
        let file = property(format!("{prefix}/{}", finding.path).trim_start_matches('/'));
        let (level, rule) = (finding.severity.as_str(), finding.rule.name());
        let text = format!("{}%0Ahelp: {}", data(&finding.message), data(&finding.help));
        let line = finding.line.unwrap_or(1);
        writeln!(out, "::{level} file={file},line={line},title=loom {rule}::{text}")?;
    }
    Ok(())
}

pub(super) fn set_status(findings: &[Finding], is_strict: bool, out: &mut Output) {
    if findings.iter().any(|finding| is_strict || finding.is_error()) {
        out.status = Status::ErrorsFound;
    }
}
