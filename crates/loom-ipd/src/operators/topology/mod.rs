//! `transition_topology`: where a stream changes, the states between the changes, and the graph
//! of which state follows which.

mod cuts;
mod moments;
mod partition;
mod states;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use cuts::Scale;
use moments::{Line, Point};

use super::findings::{Edge, Segment, SegmentFit, Topology, Transition, TransitionKind};
use super::stream::{Numbers, Prepared, Symbols};
use super::{periodicity, stats};

/// Gaps are passed over: a transition lies on the first sample that is present after it.
pub(crate) fn transition_topology(stream: &Prepared) -> Topology {
    let (transitions, segments) = match stream {
        Prepared::Numeric(numbers) => split_numbers(numbers),
        Prepared::Symbolic(symbols) => split_symbols(symbols),
    };
    Topology { transitions, edges: edges(&segments), segments }
}

fn split_numbers(numbers: &Numbers) -> (Vec<Transition>, Vec<Segment>) {
    let samples = numbers.centred.iter().enumerate().filter(|(_, value)| !value.is_nan());
    let points: Vec<Point> =
        samples.map(|(time, &value)| Point { time: time as f64, value }).collect();
    if points.is_empty() {
        return Default::default();
    }
    let despiked = cuts::without_spikes(&points);
    let scale = Scale::of(&points, &despiked);
    let cuts = cuts::find(&despiked, &scale, periodicity::swing_length(&numbers.centred));
    let pieces = || partition::pieces(&cuts, points.len());
    let lines: Vec<Line> = pieces().map(|piece| scale.fit(&despiked[piece])).collect();

    let transition = |(&cut, sides): (&usize, &[Line])| {
        let times = [points[cut - 1].time, points[cut].time];
        let (kind, confidence) = states::classify(sides, times, &scale);
        let confidence = stats::round_decimals(confidence, 4);
        Transition { kind, location: times[1] as usize, confidence }
    };
    let boundary = |index: usize| match points.get(index) {
        _ if index == 0 => 0,
        Some(point) => point.time as usize,
        None => numbers.raw.len(),
    };
    let segment = |(piece, state): (std::ops::Range<usize>, usize)| Segment {
        start: boundary(piece.start),
        end: boundary(piece.end) - 1,
        state: format!("S{state}"),
        fit: Some(in_raw_units(&scale.fit(&points[piece]), numbers)),
    };
    let transitions = cuts.iter().zip(lines.windows(2)).map(transition).collect();
    (transitions, pieces().zip(states::group(&lines, &scale)).map(segment).collect())
}

fn in_raw_units(line: &Line, numbers: &Numbers) -> SegmentFit {
    let raw = |value: f64, digits| stats::round_digits(value * numbers.unit, digits);
    SegmentFit {
        mean: raw(line.centre.value + numbers.centre / numbers.unit, 12),
        slope: raw(line.slope, 6),
        deviation: raw(line.variance.sqrt(), 6),
    }
}

/// Each run of one symbol is a segment.
fn split_symbols(symbols: &Symbols) -> (Vec<Transition>, Vec<Segment>) {
    let (mut transitions, mut segments) = (Vec::new(), Vec::<Segment>::new());
    let mut current = None;
    for (location, &code) in symbols.codes.iter().enumerate() {
        let Some(code) = code.filter(|_| code != current) else { continue };
        let mut start = 0;
        if let Some(last) = segments.last_mut() {
            (last.end, start) = (location - 1, location);
            let kind = TransitionKind::Symbol;
            transitions.push(Transition { kind, location, confidence: 1.0 });
        }
        let state = symbols.names[code as usize].clone();
        segments.push(Segment { start, end: symbols.codes.len() - 1, state, fit: None });
        current = Some(code);
    }
    (transitions, segments)
}

/// In order of first appearance.
fn edges(segments: &[Segment]) -> Vec<Edge> {
    let (mut edges, mut places) = (Vec::new(), HashMap::new());
    for (from, to) in segments.windows(2).map(|pair| (&pair[0].state, &pair[1].state)) {
        let place = *places.entry((from, to)).or_insert_with(|| {
            edges.push(Edge { from: from.clone(), to: to.clone(), count: 0 });
            edges.len() - 1
        });
        edges[place].count += 1;
    }
    edges
}
