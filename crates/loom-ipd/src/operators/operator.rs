//! The four operators by name.

use crate::named_enum::named_enum;

named_enum! {
    pub(crate) enum Operator {
        Pattern = "pattern",
        Periodicity = "periodicity",
        LocalSymmetry = "local_symmetry",
        TransitionTopology = "transition_topology",
    }
}

impl Operator {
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
