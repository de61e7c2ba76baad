//! The report for people: the outcome first, then what was found, then what it rests on.

use loom_format::text::{clip, count, markdown, visible};

use super::envelope::{Answer, Consequence, Envelope, UNRESOLVED};
use super::interpretation::{Interpretation, NOTES, Status, StreamFacts};
use super::operators::{Motif, Pattern, Topology};
use super::selection::Findings;
use super::signal::Config;
use super::summary::place;
use super::wording::{figure, list, quote, quoted_list};

const MOST_ROWS: usize = 20;

pub(super) fn render(result: &Interpretation) -> String {
    let mut page = Page::default();
    page.block(format!("# Interpretation of {}", markdown(&result.signal)));
    let status = match result.status {
        Status::Complete => "Complete",
        Status::Halted => "Halted",
        Status::Withheld => "Withheld",
    };
    page.block(format!("**{status}**: {}", prose(&result.summary)));
    page.block(format!("> {NOTES}"));
    body(&mut page, result);
    for (member, number) in result.substrates.iter().flatten().zip(1..) {
        let name = markdown(member.substrate().unwrap_or(UNRESOLVED));
        page.block(format!("# Substrate {number}: {name}"));
        page.block(prose(&member.summary));
        body(&mut page, member);
    }
    page.0.join("\n\n") + "\n"
}

fn body(page: &mut Page, result: &Interpretation) {
    if let Some(stream) = &result.stream {
        page.block(prose(&stream_line(stream)));
    }
    let requests = result.requests.iter();
    let requests =
        requests.map(|it| format!("{}: {}. Remedy: {}.", place(it), it.cause, it.remedy));
    page.bullets("What the pass needs", requests);
    findings(page, &result.findings);
    let links = result.lineage_map.iter().flatten().map(|link| {
        let from = (!link.upstream.is_empty())
            .then(|| format!(", from {}", quoted_list(link.upstream.iter().map(String::as_str))));
        format!("{}: {}{}", quote(&link.name), link.state, from.unwrap_or_default())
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
    let checks = result.invariants.iter();
    let checks =
        checks.map(|it| format!("{}: {} ({})", quote(&it.invariant), it.outcome, it.detail));
    page.bullets("Invariants", checks);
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
        if let more @ 1.. = rows.count() {
            self.block(format!("{more} more are in `interpretation.json`."));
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
    format!(
        "Stream: {} with {}, from {}{}. Positions count from 0.",
        count(stream.length, &format!("{} sample", stream.kind)),
        count(stream.gaps, "gap"),
        column.unwrap_or_default(),
        quote(&stream.file),
    )
}

fn settings_line(config: &Config) -> String {
    let pattern = &config.pattern;
    let windows = match &pattern.window_sizes {
        _ if !config.windowing => "off".into(),
        Some(sizes) => list(sizes.iter().map(usize::to_string)),
        None => "default".into(),
    };
    format!(
        "Settings: normalization {}; windows {windows}; {} similarity of {} or more, \
         {} times or more; drift {}",
        config.normalization,
        pattern.metric,
        pattern.min_similarity,
        pattern.min_repetition,
        pattern.max_drift.map_or("unconstrained".into(), |drift| format!("up to {drift}")),
    )
}

fn findings(page: &mut Page, findings: &Findings) {
    if let Some(found) = &findings.patterns {
        patterns(page, found);
    }
    if let Some(found) = findings.periodicity {
        page.block("## Periodicity");
        page.block(found.period.map_or("No period.".into(), |period| {
            format!("Period {} samples, confidence {:.2}.", figure(period), found.confidence)
        }));
    }
    if let Some(found) = &findings.local_symmetry {
        page.block("## Local symmetry");
        let regions = count(found.regions.len(), "region");
        page.block(format!("Score {:.2}, from {regions}.", found.symmetry_score));
        let rows = found.regions.iter().map(|it| [it.to_string(), format!("{:.2}", it.strength)]);
        page.table(["region", "strength"], rows);
    }
    if let Some(found) = &findings.transition_topology {
        topology(page, found);
    }
}

fn patterns(page: &mut Page, patterns: &[Pattern]) {
    page.block("## Patterns");
    page.block(match patterns {
        [] => "No pattern.",
        _ => "Where \"by chance\" is near 1 or above, a shuffled stream matches as closely.",
    });
    let row = |found: &Pattern| {
        let [least, most] = found.similarity_range;
        [
            found.pattern.len().to_string(),
            found.positions.len().to_string(),
            list(found.positions.iter().map(usize::to_string)),
            format!("{least:.3} to {most:.3}"),
            match found.expected_by_chance {
                ..0.001 => "under 0.001".into(),
                expected => format!("{expected:.3}"),
            },
            match &found.pattern {
                Motif::Numeric(values) => list(values.iter().copied().map(figure)),
                Motif::Symbolic(symbols) => list(symbols.iter().cloned()),
            },
        ]
    };
    let head = ["window", "times", "positions", "similarity", "by chance", "values"];
    page.table(head, patterns.iter().map(row));
}

fn topology(page: &mut Page, topology: &Topology) {
    page.block("## Transition topology");
    if topology.transitions.is_empty() {
        page.block("No transition.");
    }
    let transitions = topology.transitions.iter();
    page.table(
        ["position", "type", "confidence"],
        transitions.map(|it| {
            [it.location.to_string(), it.kind.to_string(), format!("{:.2}", it.confidence)]
        }),
    );
    let fitted = topology.segments.iter().filter_map(|segment| {
        let (fit, span) = (segment.fit?, format!("{}-{}", segment.start, segment.end));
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
