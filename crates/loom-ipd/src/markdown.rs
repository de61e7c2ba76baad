//! The report for people: the outcome first, then what was found, then what it rests on.

use loom_format::text::{clip, count, markdown, visible};

use super::envelope::{Answer, Consequence, Envelope};
use super::file_names::plot_name;
use super::interpretation::{Interpretation, NOTES, Status, StreamFacts};
use super::invariants::Check;
use super::operators::{Motif, Pattern, PatternSettings, Topology};
use super::signal::Config;
use super::stream::Axis;
use super::summary::place;
use super::wording::{figure, list, quote, quoted_list};

const MOST_ROWS: usize = 20;

pub(super) fn render(result: &Interpretation) -> String {
    let mut page = Page::default();
    page.block(format!("# Interpretation of {}", markdown(&result.signal)));
    let members = result.members().unwrap_or_default();
    let is_partial =
        |it: &Interpretation| !it.suppressed.is_empty() || it.status != Status::Complete;
    let status = match result.status {
        Status::Complete if [result].into_iter().chain(members).any(is_partial) => "Partial",
        Status::Complete => "Complete",
        Status::Halted => "Halted",
        Status::Withheld => "Withheld",
    };
    page.block(format!("**{status}**: {}", prose(&result.summary)));
    page.block(format!("> {NOTES}"));
    body(&mut page, result, 1);
    for (member, number) in members.iter().zip(1..) {
        let kind = if result.columns.is_some() { "Column" } else { "Substrate" };
        page.block(format!("# {kind} {number}: {}", markdown(result.name_of(member))));
        page.block(prose(&member.summary));
        body(&mut page, member, number);
    }
    page.0.join("\n\n") + "\n"
}

fn body(page: &mut Page, result: &Interpretation, number: usize) {
    if let Some(stream) = &result.stream {
        page.block(prose(
            &(stream_line(stream) + &axis_line(result, stream.length).unwrap_or_default()),
        ));
    }
    if result.samples.is_some() {
        page.block(format!("![The plot]({})", plot_name(number)));
    }
    let need = |it| format!("{}: {}. Remedy: {}.", place(it), it.cause, it.remedy);
    page.bullets("What the pass needs", result.requests.iter().map(need));
    findings(page, result);
    let links = result.lineage_map.iter().flatten().map(|link| {
        let from = if link.upstream.is_empty() { "" } else { ", from " };
        format!("{}: {}{from}{}", quote(&link.name), link.state, quoted_list(&link.upstream))
    });
    page.bullets("Lineage", links);
    let audits = result.audit.iter().flatten().map(|audit| {
        let signals = list(audit.entries.iter().map(|entry| entry.signal.to_owned()));
        format!("{}: {}", quote(&audit.report), if audit.clear { "clear" } else { &signals })
    });
    page.bullets("Audit", audits);
    let suppressed = result.suppressed.iter();
    let suppressed = suppressed.map(|it| format!("`{}`: to run it, {}.", it.operator, it.remedy));
    page.bullets("Suppressed operators", suppressed);
    let check = |it: &Check| format!("{}: {} ({})", quote(&it.invariant), it.outcome, it.detail);
    page.bullets("Invariants", result.invariants.iter().map(check));
    page.bullets("Remarks", result.remarks.iter().cloned());
    let log = result.drift_log.iter().map(|it| format!("{}: {}", it.signal, it.message));
    page.bullets("Drift log", log);
    if let Some(filled) = &result.envelope {
        envelope(page, filled);
    }
    let provenance = [
        Some(format!("Task: {}", result.task)),
        result.signal_id.as_deref().map(|id| format!("Signal id: {}", quote(id))),
        result.raw_query.as_deref().map(|query| format!("Query: {}", quote(query))),
        result.settings.as_ref().map(settings_line),
        Some(format!("Inputs: SHA-256 `{}`", result.inputs_sha256)),
    ];
    page.bullets("This pass", provenance.into_iter().flatten());
}

#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn block(&mut self, block: impl Into<String>) {
        self.0.push(block.into());
    }

    /// A section of sentences, left out when there are none.
    fn bullets(&mut self, title: &str, sentences: impl Iterator<Item = String>) {
        let lines: Vec<_> = sentences.map(|sentence| format!("- {}", prose(&sentence))).collect();
        if !lines.is_empty() {
            self.block(format!("## {title}\n\n{}", lines.join("\n")));
        }
    }

    /// A table of plain text, cut short where it would bury the rest of the page.
    fn table<const N: usize>(&mut self, head: [&str; N], rows: impl Iterator<Item = [String; N]>) {
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return;
        }
        let mut lines = vec![format!("| {} |", head.join(" | ")), "|---".repeat(N) + "|"];
        for row in rows.by_ref().take(MOST_ROWS) {
            lines.push(format!("| {} |", row.map(|cell| markdown(&clip(&cell, 400))).join(" | ")));
        }
        self.block(lines.join("\n"));
        if rows.next().is_some() {
            self.block("More are in `interpretation.json`.");
        }
    }
}

/// A message as Markdown: what it quotes stays a code span, and nothing else is markup.
fn prose(message: &str) -> String {
    let parts: Vec<_> = message.split('`').collect();
    let quoted = || parts.iter().skip(1).step_by(2);
    let between = || parts[1..parts.len() - 1].iter();
    if parts.len() % 2 == 0 || quoted().next().is_none() || between().any(|it| it.is_empty()) {
        return markdown(message);
    }
    let render = |(index, part): (usize, &&str)| match index % 2 {
        0 => markdown(part),
        _ => format!("`{}`", visible(part)),
    };
    parts.iter().enumerate().map(render).collect()
}

fn stream_line(stream: &StreamFacts) -> String {
    let column = stream.column.as_deref().map(|name| format!("column {} of ", quote(name)));
    let samples = count(stream.length, &format!("{} sample", stream.kind));
    let gaps = count(stream.gaps, "gap");
    let source = column.unwrap_or_default() + &quote(&stream.file);
    format!("Stream: {samples} with {gaps}, from {source}. Positions count from 0.")
}

fn axis_line(result: &Interpretation, length: usize) -> Option<String> {
    let axis = result.axis.as_ref()?;
    let [first, last] = [0, length.checked_sub(1)?].map(|it| quote(&axis.label(it)));
    let step = axis.span(1.0).map(|it| format!(", in steps of {it}")).unwrap_or_default();
    Some(format!(" They run from {first} to {last} by {}{step}.", quote(&axis.column)))
}

fn settings_line(config: &Config) -> String {
    let PatternSettings { metric, min_similarity, min_repetition, max_drift, .. } = config.pattern;
    let windows = match &config.pattern.window_sizes {
        _ if !config.windowing => "off".into(),
        Some(sizes) => list(sizes.iter().map(usize::to_string)),
        None => "default".into(),
    };
    let drift = max_drift.map_or("unconstrained".into(), |drift| format!("up to {drift}"));
    format!(
        "Settings: normalization {}; windows {windows}; {metric} similarity of {min_similarity} \
         or more, {min_repetition} times or more; drift {drift}",
        config.normalization
    )
}

/// A position with its date or label.
type Place<'a> = &'a dyn Fn(usize) -> String;

fn findings(page: &mut Page, result: &Interpretation) {
    let (findings, axis) = (&result.findings, result.axis.as_ref());
    let at: Place<'_> = &|position| {
        axis.map_or(position.to_string(), |it| format!("{position} ({})", it.label(position)))
    };
    if let Some(found) = &findings.patterns {
        patterns(page, found, at);
    }
    if let Some(found) = findings.periodicity {
        page.block("## Periodicity");
        page.block(found.period.map_or("No period.".into(), |period| {
            let duration = result.duration().map(|it| format!(", or {it}")).unwrap_or_default();
            prose(&format!(
                "Period {} samples{duration}, confidence {:.2}.",
                figure(period),
                found.confidence
            ))
        }));
    }
    if let Some(found) = &findings.local_symmetry {
        page.block("## Local symmetry");
        let regions = count(found.regions.len(), "region");
        page.block(format!("Score {:.2}, from {regions}.", found.symmetry_score));
        let rows = found.regions.iter().map(|it| {
            [span(it.to_string(), axis, [it.start, it.end]), format!("{:.2}", it.strength)]
        });
        page.table(["region", "strength"], rows);
    }
    if let Some(found) = &findings.transition_topology {
        topology(page, found, at, axis);
    }
}

fn span(positions: String, axis: Option<&Axis>, ends: [usize; 2]) -> String {
    axis.map_or(positions.clone(), |axis| {
        format!("{positions} ({})", ends.map(|it| axis.label(it)).join(" to "))
    })
}

fn patterns(page: &mut Page, patterns: &[Pattern], at: Place<'_>) {
    page.block("## Patterns");
    page.block(match patterns {
        [] => "No pattern.",
        _ => "Where \"by chance\" is near 1 or above, a shuffled stream matches as closely.",
    });
    let row = |found: &Pattern| {
        let [size, times] = [found.pattern.len(), found.positions.len()].map(|it| it.to_string());
        let positions = list(found.positions.iter().map(|&it| at(it)));
        let [least, most] = found.similarity_range;
        let chance = found.expected_by_chance;
        let chance = if chance < 0.001 { "under 0.001".into() } else { format!("{chance:.3}") };
        let values = match &found.pattern {
            Motif::Numeric(values) => list(values.iter().copied().map(figure)),
            Motif::Symbolic(symbols) => list(symbols.iter().cloned()),
        };
        [size, times, positions, format!("{least:.3} to {most:.3}"), chance, values]
    };
    let head = ["window", "times", "positions", "similarity", "by chance", "values"];
    page.table(head, patterns.iter().map(row));
}

fn topology(page: &mut Page, topology: &Topology, at: Place<'_>, axis: Option<&Axis>) {
    page.block("## Transition topology");
    if topology.transitions.is_empty() {
        page.block("No transition.");
    }
    let rows = topology.transitions.iter().map(|it| {
        let confidence = format!("{:.2}", it.confidence);
        [at(it.location), it.kind.to_string(), confidence]
    });
    page.table(["position", "type", "confidence"], rows);
    let fitted = topology.segments.iter().filter_map(|segment| {
        let (fit, span) = (
            segment.fit?,
            span(format!("{}-{}", segment.start, segment.end), axis, [segment.start, segment.end]),
        );
        let [mean, slope, deviation] = [fit.mean, fit.slope, fit.deviation].map(figure);
        Some([span, segment.state.clone(), mean, slope, deviation])
    });
    page.table(["segment", "state", "mean", "slope", "deviation"], fitted);
    let edges = topology.edges.iter();
    let edges = edges.map(|edge| [edge.from.clone(), edge.to.clone(), edge.count.to_string()]);
    page.table(["from", "to", "times"], edges);
}

fn envelope(page: &mut Page, envelope: &Envelope) {
    page.block("## Envelope");
    let rows = envelope.fields().map(|(field, resolved)| {
        let consequence = match field.if_unresolved {
            Consequence::Halt(_) => "the pass halts",
            Consequence::Flag(consequence) => consequence,
        };
        let answer = match resolved {
            Answer::Unresolved(reason) => format!("UNRESOLVED (it {reason}): {consequence}"),
            Answer::Null => "null".into(),
            Answer::Text(text) => text.clone(),
            Answer::List(items) if items.is_empty() => format!("none: {consequence}"),
            Answer::List(items) => items.join("; "),
        };
        [field.name.to_owned(), answer]
    });
    page.table(["field", "answer"], rows);
}
