//! `transition_topology`: where a stream changes, the states between the changes, and the graph
//! of which state follows which.

mod cuts;
mod moments;
mod partition;
mod states;
#[cfg(test)]
mod tests;
mod walk;

use cuts::Scale;
use foldhash::HashMap;
use moments::{Line, Point};

use super::findings::{Edge, Segment, SegmentFit, Topology, Transition, TransitionKind};
use super::stream::{Numbers, Prepared, Symbols};
use super::{periodicity, stats};
use crate::limits::MOST_LISTED;

/// Gaps are passed over: a transition lies on the first sample that is present after it.
pub(crate) fn transition_topology(stream: &Prepared) -> Topology {
    match stream {
        Prepared::Numeric(numbers) => {
            let (transitions, segments) = split_numbers(numbers);
            let (edges, edge_count) = edges(segments.iter().map(|it| &*it.state), str::to_owned);
            Topology {
                transition_count: transitions.len(),
                transitions,
                segments,
                edges,
                edge_count,
            }
        }
        Prepared::Symbolic(symbols) => split_symbols(symbols),
    }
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
    let mut cuts = cuts::find(&despiked, &scale, periodicity::swing_length(&numbers.centred));
    if !cuts.is_empty() && walk::is_walk(&points, cuts::cost(&despiked, &cuts, &scale), cuts.len())
    {
        cuts.clear();
    }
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
fn split_symbols(symbols: &Symbols) -> Topology {
    let present = symbols.codes.iter().enumerate().filter_map(|(at, code)| Some((at, (*code)?)));
    let runs = present
        .scan(None, |last, (at, code)| {
            Some((last.replace(code) != Some(code)).then_some((at, code)))
        })
        .flatten();
    let name = |code: u32| symbols.names[code as usize].clone();
    let first = Vec::from_iter(runs.clone().take(MOST_LISTED + 2));
    let segment = |(index, &(start, code)): (usize, &(usize, u32))| Segment {
        start: if index == 0 { 0 } else { start },
        end: first.get(index + 1).map_or(symbols.codes.len(), |it| it.0) - 1,
        state: name(code),
        fit: None,
    };
    let segments = Vec::from_iter(first.iter().enumerate().take(MOST_LISTED + 1).map(segment));
    let transition = |it: &Segment| Transition {
        kind: TransitionKind::Symbol,
        location: it.start,
        confidence: 1.0,
    };
    let (edges, edge_count) = edges(runs.clone().map(|it| it.1), name);
    let transitions = segments.iter().skip(1).map(transition).collect();
    Topology {
        transitions,
        segments,
        edges,
        transition_count: runs.count().saturating_sub(1),
        edge_count,
    }
}

/// The first edges between these states, in order of first appearance, and how many there are in all.
fn edges<T: Copy + Eq + std::hash::Hash>(
    states: impl Iterator<Item = T> + Clone,
    name: impl Fn(T) -> String,
) -> (Vec<Edge>, usize) {
    let (mut edges, mut places) = (Vec::<Edge>::new(), HashMap::<(T, T), u32>::default());
    for (from, to) in states.clone().zip(states.skip(1)) {
        let next = places.len() as u32;
        let place = *places.entry((from, to)).or_insert(next) as usize;
        if place == edges.len() && place < MOST_LISTED {
            edges.push(Edge { from: name(from), to: name(to), count: 0 });
        }
        edges.get_mut(place).into_iter().for_each(|it| it.count += 1);
    }
    (edges, places.len())
}
