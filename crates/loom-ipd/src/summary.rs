//! A result in one line.

use loom_format::text::{count, visible};

use super::interpretation::{Interpretation, Status};
use super::operators::Operator;
use super::request::Request;
use super::selection::Suppression;
use super::task::Task;
use super::wording::{figure, list, quote, quoted_list};

pub(super) fn of(result: &Interpretation) -> String {
    let line = match result.status {
        Status::Halted if result.members().is_some() => first_of(&result.requests),
        Status::Halted => asked(&result.requests) + &would_suppress(result),
        _ if result.members().is_some() => {
            let members = result.members().into_iter().flatten();
            let said = |it: &Interpretation| {
                if it.requests.is_empty() { it.summary.clone() } else { "halted".into() }
            };
            let named = members.map(|it| (quote(result.name_of(it)), said(it)));
            named.map(|(name, summary)| format!("{name}: {summary}")).collect::<Vec<_>>().join("; ")
        }
        Status::Complete => match (result.task, &result.lineage_map, &result.audit) {
            (Task::EnvelopeOnly, ..) => {
                format!("envelope filled: {} of 12 fields resolved", 12 - result.unresolved.len())
            }
            (_, Some(map), _) if map[0].upstream.is_empty() => "lineage-free".into(),
            (_, Some(map), _) => format!("{} upstream", count(map.len() - 1, "source")),
            (_, _, Some(audits)) => format!("{} audited: all clear", count(audits.len(), "report")),
            _ => found(result),
        },
        Status::Withheld if result.drift_log.is_empty() => "held with the other substrates".into(),
        Status::Withheld => {
            let violated = result.invariants.iter().filter(|it| it.is_violated());
            let violated = violated.map(|it| format!("{} ({})", quote(&it.invariant), it.detail));
            format!("invariant violated: {}", list(violated))
        }
    };
    visible(&line).into_owned()
}

fn found(result: &Interpretation) -> String {
    let counted = |operator, noun| {
        let number = result.findings.count(operator)?;
        Some(if number == 0 { format!("no {noun}") } else { count(number, noun) })
    };
    let period = result.findings.periodicity.and_then(|it| it.period);
    let duration = result.duration().map(|it| format!(" ({it})")).unwrap_or_default();
    let period = period.map(|it| format!("period {}{duration}", figure(it)));
    let parts = [
        counted(Operator::Pattern, "pattern"),
        period.or_else(|| counted(Operator::Periodicity, "period")),
        counted(Operator::LocalSymmetry, "symmetric region"),
        counted(Operator::TransitionTopology, "transition"),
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
        let names = list(result.suppressed.iter().map(|it| it.operator.to_string()));
        line = format!("{line}; suppressed: {names}");
    }
    line
}

/// What else is open, so that one more try is enough.
fn would_suppress(result: &Interpretation) -> String {
    let open = |it: &Suppression| {
        let fields = Vec::from_iter(
            it.operator.needs().iter().filter(|field| result.unresolved.contains(field)),
        );
        (!fields.is_empty()).then(|| {
            format!("; without {}, `{}` would be suppressed", quoted_list(fields), it.operator)
        })
    };
    result.suppressed.iter().filter_map(open).collect()
}

fn asked(requests: &[Request]) -> String {
    let fields: Vec<_> = requests.iter().map_while(|request| request.field).collect();
    match fields.len() {
        0 | 1 => first_of(requests),
        told => and_more(format!("needs {}", quoted_list(fields)), requests.len() - told),
    }
}

fn first_of(requests: &[Request]) -> String {
    let Some((first, rest)) = requests.split_first() else { return String::new() };
    and_more(format!("{}: {}; {}", place(first), first.cause, first.remedy), rest.len())
}

fn and_more(line: String, more: usize) -> String {
    if more == 0 { line } else { format!("{line} (and {more} more)") }
}

pub(super) fn place(request: &Request) -> String {
    match request.line {
        Some(line) => format!("{} line {line}", quote(&request.file)),
        None => quote(&request.file),
    }
}
