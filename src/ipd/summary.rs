//! A result in one line.

use super::interpretation::{Interpretation, Request, Status};
use super::invariants::Outcome;
use super::wording::{count, figure, list, quote, quoted_list};
use crate::text::visible;

pub(super) fn of(result: &Interpretation) -> String {
    let line = match result.status {
        Status::Complete => found(result),
        Status::Halted => asked(&result.requests),
        Status::Withheld => {
            let violated = result.invariants.iter().filter(|it| it.outcome == Outcome::Violated);
            let violated = violated.map(|it| format!("{} ({})", quote(&it.invariant), it.detail));
            format!("invariant violated: {}", list(violated))
        }
    };
    visible(&line).into_owned()
}

fn found(result: &Interpretation) -> String {
    let findings = &result.findings;
    let some = |number, noun| match number {
        0 => format!("no {noun}"),
        _ => count(number, noun),
    };
    let parts = [
        findings.patterns.as_ref().map(|patterns| some(patterns.len(), "pattern")),
        findings.periodicity.map(|found| {
            found.period.map_or("no period".into(), |period| format!("period {}", figure(period)))
        }),
        findings.local_symmetry.as_ref().map(|it| some(it.regions.len(), "symmetric region")),
        findings.transition_topology.as_ref().map(|it| some(it.transitions.len(), "transition")),
    ];
    let mut line = list(parts.into_iter().flatten());
    if line.is_empty() {
        line.push_str("no operator ran");
    }
    if let Some(stream) = &result.stream {
        let gaps = (stream.gaps > 0).then(|| format!(" with {}", count(stream.gaps, "gap")));
        line = format!("{}{}: {line}", count(stream.length, "sample"), gaps.unwrap_or_default());
    }
    if !result.suppressed.is_empty() {
        let names = list(result.suppressed.iter().map(|it| it.operator.name().to_owned()));
        line = format!("{line}; suppressed: {names}");
    }
    line
}

fn asked(requests: &[Request]) -> String {
    let fields: Vec<_> = requests.iter().map_while(|request| request.field).collect();
    let (line, told) = match requests.first() {
        Some(first) if fields.len() < 2 => {
            (format!("{}: {}; {}", place(first), first.cause, first.remedy), 1)
        }
        _ => (format!("needs {}", quoted_list(fields.iter().copied())), fields.len()),
    };
    match requests.len() - told {
        0 => line,
        more => format!("{line} (and {more} more)"),
    }
}

pub(super) fn place(request: &Request) -> String {
    match request.line {
        Some(line) => format!("{} line {line}", quote(&request.file)),
        None => quote(&request.file),
    }
}
