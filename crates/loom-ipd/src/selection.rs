//! Class B: which of the selected operators may run, and what they find.

use schemars::JsonSchema;
use serde::Serialize;

use super::envelope::Envelope;
use super::operators::{self, LocalSymmetry, Operator, Pattern, Periodicity, Prepared, Topology};
use super::provisions::flag;
use super::signal::Config;

/// An operator that was selected and may not run.
#[derive(Debug)]
pub(super) struct Suppression {
    pub(super) operator: Operator,
    /// The first field or setting that stands in its way.
    pub(super) obstacle: &'static str,
    pub(super) remedy: String,
}

/// `None` for an operator that did not run, or whose output is withheld.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    pub patterns: Option<Vec<Pattern>>,
    pub periodicity: Option<Periodicity>,
    pub local_symmetry: Option<LocalSymmetry>,
    pub transition_topology: Option<Topology>,
}

impl Findings {
    /// How many patterns, periods, regions or transitions the operator found.
    pub(super) fn count(&self, operator: Operator) -> Option<usize> {
        Some(match operator {
            Operator::Pattern => self.patterns.as_ref()?.len(),
            Operator::Periodicity => self.periodicity?.period.iter().len(),
            Operator::LocalSymmetry => self.local_symmetry.as_ref()?.regions.len(),
            Operator::TransitionTopology => self.transition_topology.as_ref()?.transition_count,
        })
    }
}

pub(super) fn suppressions(
    envelope: &Envelope,
    config: &Config,
    length: usize,
    limit: usize,
) -> Vec<Suppression> {
    let has_no_size = config.pattern.window_sizes.as_ref().is_some_and(Vec::is_empty);
    let suppression = |&operator: &Operator| {
        let (obstacle, remedy) = match operator {
            Operator::Pattern if !config.windowing => {
                ("windowing.enabled", "set `windowing.enabled` to `true`".into())
            }
            Operator::Pattern if has_no_size => {
                ("windowing.window_sizes", "list a size in `windowing.window_sizes`".into())
            }
            Operator::Pattern if length > limit => {
                let setting = "`ipd.pattern_limit` in `loom.yaml`";
                ("pattern_limit", format!("raise {setting} from {limit} to {length}"))
            }
            _ => {
                let needed = |field: &&str| operator.needs().contains(field);
                let open: Vec<_> = envelope.unresolved().filter(needed).collect();
                let flags = Vec::from_iter(open.iter().map(|it| flag(it))).join("` and `");
                (*open.first()?, format!("resolve `{}`, as with `{flags}`", open.join("` and `")))
            }
        };
        Some(Suppression { operator, obstacle, remedy })
    };
    config.select.iter().filter_map(suppression).collect()
}

pub(super) fn run(operator: Operator, stream: &Prepared, config: &Config, found: &mut Findings) {
    let sizes =
        config.pattern.window_sizes.as_deref().filter(|it| config.windowing && !it.is_empty());
    match operator {
        Operator::Pattern => found.patterns = Some(operators::pattern(stream, &config.pattern)),
        Operator::Periodicity => found.periodicity = Some(operators::periodicity(stream)),
        Operator::LocalSymmetry => {
            found.local_symmetry = Some(operators::local_symmetry(stream, sizes))
        }
        Operator::TransitionTopology => {
            found.transition_topology = Some(operators::transition_topology(stream))
        }
    }
}
