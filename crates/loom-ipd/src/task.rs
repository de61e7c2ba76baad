//! The ten tasks.

use serde::{Serialize, Serializer};

use super::operators::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Full,
    EnvelopeOnly,
    Rerun,
    PatternScan,
    PeriodicityProbe,
    SymmetryScan,
    TransitionMap,
    Audit,
    MultiSubstrate,
    LineageTrace,
}

impl Task {
    pub const ALL: [(&str, Self); 10] = [
        ("T-01", Self::Full),
        ("T-02", Self::EnvelopeOnly),
        ("T-03", Self::Rerun),
        ("T-04", Self::PatternScan),
        ("T-05", Self::PeriodicityProbe),
        ("T-06", Self::SymmetryScan),
        ("T-07", Self::TransitionMap),
        ("T-08", Self::Audit),
        ("T-09", Self::MultiSubstrate),
        ("T-10", Self::LineageTrace),
    ];

    pub(super) fn id(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The one operator of a task that runs no other.
    pub(super) fn only_operator(self) -> Option<Operator> {
        match self {
            Self::PatternScan => Some(Operator::Pattern),
            Self::PeriodicityProbe => Some(Operator::Periodicity),
            Self::SymmetryScan => Some(Operator::LocalSymmetry),
            Self::TransitionMap => Some(Operator::TransitionTopology),
            _ => None,
        }
    }

    /// Whether it runs operators on the signal's own stream.
    pub(super) fn reads_stream(self) -> bool {
        matches!(self, Self::Full | Self::Rerun) || self.only_operator().is_some()
    }
}

impl Serialize for Task {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.id())
    }
}
