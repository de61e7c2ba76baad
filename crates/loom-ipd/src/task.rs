//! The ten tasks.

use super::named_enum::named_enum;
use super::operators::Operator;

named_enum! {
    #[derive(Default)]
    pub enum Task {
        #[default]
        Full = "T-01",
        EnvelopeOnly = "T-02",
        Rerun = "T-03",
        PatternScan = "T-04",
        PeriodicityProbe = "T-05",
        SymmetryScan = "T-06",
        TransitionMap = "T-07",
        Audit = "T-08",
        MultiSubstrate = "T-09",
        LineageTrace = "T-10",
    }
}

impl Task {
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
