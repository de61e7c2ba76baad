//! What the operators report. Positions count from 0, and every number is finite.

use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::named_enum::named_enum;

/// A set of non-overlapping windows that resemble one of them, the representative.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Pattern {
    /// The representative as it stands in the raw stream.
    #[schemars(with = "Vec<Value>")]
    pub(crate) pattern: Motif,
    /// Where the representative starts.
    pub(crate) position: usize,
    /// Where each member starts, ascending, the representative included.
    pub(crate) positions: Vec<usize>,
    /// The least and the greatest similarity of another member to the representative.
    #[schemars(with = "Vec<f64>", inner(range(min = 0, max = 1)))]
    pub(crate) similarity_range: [f64; 2],
    /// How many pairs of windows would match as well as the best one if the order were random.
    pub(crate) expected_by_chance: f64,
}

/// The content of one window.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Motif {
    Numeric(Vec<f64>),
    Symbolic(Vec<String>),
}

impl Motif {
    /// The window size.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Symbolic(symbols) => symbols.len(),
        }
    }
}

/// The fundamental period, in samples. Without one, the confidence is 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Periodicity {
    #[serde(serialize_with = "whole_if_possible")]
    pub period: Option<f64>,
    #[schemars(range(min = 0, max = 1))]
    pub confidence: f64,
}

fn whole_if_possible<S: Serializer>(period: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    match *period {
        Some(period) if period.fract() == 0.0 => out.serialize_u64(period as u64),
        other => other.serialize(out),
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct LocalSymmetry {
    /// The share of the stream that is symmetric, weighted by strength.
    #[schemars(range(min = 0, max = 1))]
    pub(crate) symmetry_score: f64,
    /// In stream order, and not overlapping.
    #[schemars(with = "Vec<String>")]
    pub(crate) regions: Vec<Region>,
}

/// A symmetric stretch. It prints and serializes as `mirror:10-25`, both ends included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Region {
    pub(crate) kind: SymmetryKind,
    pub(crate) start: usize,
    /// The last index inside the region.
    pub(crate) end: usize,
    /// From 0 to 1.
    pub(crate) strength: f64,
}

named_enum! {
    pub(crate) enum SymmetryKind {
        /// The same when read backwards.
        Mirror = "mirror",
        /// The same when turned by half a circle about its centre.
        Point = "point",
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}-{}", self.kind, self.start, self.end)
    }
}

impl Serialize for Region {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct Topology {
    pub(crate) transitions: Vec<Transition>,
    #[schemars(with = "Vec<Value>")]
    pub(crate) segments: Vec<Segment>,
    #[schemars(with = "Vec<Value>")]
    pub(crate) edges: Vec<Edge>,
    /// Of a symbolic stream, only the first transitions and edges are listed. These count all.
    #[serde(skip)]
    pub(crate) transition_count: usize,
    #[serde(skip)]
    pub(crate) edge_count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub(crate) struct Transition {
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    pub(crate) kind: TransitionKind,
    /// The first index of the new segment.
    pub(crate) location: usize,
    #[schemars(range(min = 0, max = 1))]
    pub(crate) confidence: f64,
}

named_enum! {
    pub(crate) enum TransitionKind {
        Level = "level",
        Slope = "slope",
        Variance = "variance",
        /// The variance is gone.
        Collapse = "collapse",
        /// One symbol gives way to another.
        Symbol = "symbol",
    }
}

/// The stretch between two transitions.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Segment {
    pub(crate) start: usize,
    /// The last index inside the segment.
    pub(crate) end: usize,
    /// `S0`, `S1`, … in order of first appearance; in a symbolic stream, the symbol.
    pub(crate) state: String,
    /// Absent in a symbolic stream.
    #[serde(flatten)]
    pub(crate) fit: Option<SegmentFit>,
}

/// The line through a segment, in the raw stream's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct SegmentFit {
    /// The line's height at the middle of the segment.
    pub(crate) mean: f64,
    /// Per sample.
    pub(crate) slope: f64,
    /// The standard deviation about the line.
    pub(crate) deviation: f64,
}

/// How often one state is followed by another.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Edge {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) count: usize,
}
