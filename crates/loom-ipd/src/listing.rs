//! Makes a result ready to be stored: its lists are cut to a length, and its positions get their labels.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::interpretation::Interpretation;
use crate::limits::{MOST_LISTED, MOST_POSITIONS};
use crate::selection::Findings;

/// What the positions stand for.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct AxisFacts {
    column: String,
    /// The time from one position to the next, if that is even.
    step: Option<String>,
    /// The period as a duration.
    period: Option<String>,
    /// The date or label of the first and the last position, and of each that the findings name.
    #[schemars(with = "BTreeMap<String, String>")]
    labels: BTreeMap<usize, String>,
}

/// How many there are in all, of which the findings may list only the first.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Totals {
    /// For each pattern.
    positions: Vec<usize>,
    regions: usize,
    transitions: usize,
    edges: usize,
}

fn cut(findings: &mut Findings, share: usize) -> Totals {
    let mut totals = Totals { positions: Vec::new(), regions: 0, transitions: 0, edges: 0 };
    let most = MOST_LISTED / share;
    for pattern in findings.patterns.iter_mut().flatten() {
        totals.positions.push(pattern.positions.len());
        pattern.positions.truncate(MOST_POSITIONS / share);
        pattern
            .positions
            .extend(Some(pattern.position).filter(|it| !pattern.positions.contains(it)));
    }
    if let Some(found) = &mut findings.local_symmetry {
        totals.regions = found.regions.len();
        found.regions.truncate(most);
    }
    if let Some(found) = &mut findings.transition_topology {
        (totals.transitions, totals.edges) = (found.transition_count, found.edge_count);
        found.transitions.truncate(most);
        found.segments.truncate(most + 1);
        found.edges.truncate(most);
    }
    totals
}

fn positions(findings: &Findings) -> impl Iterator<Item = usize> {
    let patterns = findings.patterns.iter().flatten().flat_map(|it| it.positions.iter().copied());
    let regions =
        findings.local_symmetry.iter().flat_map(|it| &it.regions).flat_map(|it| [it.start, it.end]);
    let segments = findings
        .transition_topology
        .iter()
        .flat_map(|it| &it.segments)
        .flat_map(|it| [it.start, it.end]);
    patterns.chain(regions).chain(segments)
}

/// `share` is the number of results that have one report between them.
pub(crate) fn finish(result: &mut Interpretation, share: usize) {
    for members in [&mut result.substrates, &mut result.columns].into_iter().flatten() {
        let share = members.len().min(MOST_POSITIONS);
        members.iter_mut().for_each(|it| finish(it, share));
    }
    let Some(length) = result.stream.as_ref().map(|it| it.length).filter(|&it| it > 0) else {
        return;
    };
    result.totals = Some(cut(&mut result.findings, share));
    result.axis_facts = result.axis.as_ref().map(|axis| AxisFacts {
        column: axis.column.clone(),
        step: axis.span(1.0),
        period: result.duration(),
        labels: positions(&result.findings)
            .chain([0, length - 1])
            .map(|at| (at, axis.label(at)))
            .collect(),
    });
}
