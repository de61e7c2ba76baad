//! Class B: runs the selected operators, and only those, in parallel.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::envelope::Envelope;
use super::operators::{
    self, LocalSymmetry, Operator, Pattern, PatternSettings, Periodicity, Progress, Stream,
    Topology,
};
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
            Operator::TransitionTopology => self.transition_topology.as_ref()?.transitions.len(),
        })
    }
}

pub(super) fn suppressions(
    envelope: &Envelope,
    config: &Config,
    length: usize,
    pattern_limit: usize,
) -> Vec<Suppression> {
    let suppression = |&operator: &Operator| {
        let (obstacle, remedy) = match operator {
            Operator::Pattern => pattern_obstacle(config, length, pattern_limit)?,
            _ => {
                let needed = |field: &&str| operator.needs().contains(field);
                let open: Vec<_> = envelope.unresolved().filter(needed).collect();
                (*open.first()?, format!("resolve `{}`", open.join("` and `")))
            }
        };
        Some(Suppression { operator, obstacle, remedy })
    };
    config.select.iter().filter_map(suppression).collect()
}

fn pattern_obstacle(
    config: &Config,
    length: usize,
    limit: usize,
) -> Option<(&'static str, String)> {
    if !config.windowing {
        Some(("windowing.enabled", "set `windowing.enabled` to `true`".into()))
    } else if config.pattern.window_sizes.as_ref().is_some_and(Vec::is_empty) {
        Some(("windowing.window_sizes", "list a size in `windowing.window_sizes`".into()))
    } else if length > limit {
        let remedy = format!("raise `ipd.pattern_limit` in `loom.yaml` from {limit} to {length}");
        Some(("pattern_limit", remedy))
    } else {
        None
    }
}

pub(super) fn run(
    stream: &Stream,
    config: &Config,
    suppressed: &[Suppression],
    progress: &Arc<Progress>,
) -> Findings {
    let prepared = &operators::normalize(stream, config.normalization);
    let runs = |operator| {
        config.select.contains(&operator) && suppressed.iter().all(|it| it.operator != operator)
    };
    let sizes = config.pattern.window_sizes.as_deref();
    let sizes = sizes.filter(|it| config.windowing && !it.is_empty());
    let mut findings = Findings::default();
    let Findings { patterns, periodicity, local_symmetry, transition_topology } = &mut findings;
    rayon::scope(|scope| {
        if runs(Operator::Pattern) {
            let settings =
                PatternSettings { progress: Some(progress.clone()), ..config.pattern.clone() };
            scope.spawn(move |_| *patterns = Some(operators::pattern(prepared, &settings)));
        }
        if runs(Operator::Periodicity) {
            scope.spawn(|_| *periodicity = Some(operators::periodicity(prepared)));
        }
        if runs(Operator::LocalSymmetry) {
            scope.spawn(|_| *local_symmetry = Some(operators::local_symmetry(prepared, sizes)));
        }
        if runs(Operator::TransitionTopology) {
            scope.spawn(|_| *transition_topology = Some(operators::transition_topology(prepared)));
        }
    });
    findings
}
