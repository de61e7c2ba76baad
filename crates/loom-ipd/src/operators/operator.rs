//! The four operators by name.

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operator {
    Pattern,
    Periodicity,
    LocalSymmetry,
    TransitionTopology,
}

impl Operator {
    pub(crate) const ALL: [Self; 4] =
        [Self::Pattern, Self::Periodicity, Self::LocalSymmetry, Self::TransitionTopology];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pattern => "pattern",
            Self::Periodicity => "periodicity",
            Self::LocalSymmetry => "local_symmetry",
            Self::TransitionTopology => "transition_topology",
        }
    }

    /// The probe fields that must be resolved for it to run.
    pub(crate) fn needs(self) -> &'static [&'static str] {
        match self {
            Self::Pattern => &[],
            Self::Periodicity => &["time_regime"],
            Self::LocalSymmetry => &["symmetry"],
            Self::TransitionTopology => &["transition", "boundary"],
        }
    }
}

impl Serialize for Operator {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}
