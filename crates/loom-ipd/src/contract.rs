//! Class C: holds the operators' output to the bounds of its schema before it is stored.

use super::operators::Operator;
use super::selection::Findings;

/// The first operator whose output claims more than the schema allows, or lies off the stream.
pub(super) fn breach(findings: &Findings, length: usize) -> Option<Operator> {
    let share = |value: f64| (0.0..=1.0).contains(&value);
    let patterns = findings.patterns.iter().flatten().all(|found| {
        let [least, most] = found.similarity_range;
        let inside = found.positions.iter().all(|start| start + found.pattern.len() <= length);
        share(least) && share(most) && inside && found.positions.contains(&found.position)
    });
    let periodicity = findings.periodicity.iter().all(|found| {
        let possible = |period| (1.0..=length as f64).contains(&period);
        share(found.confidence) && found.period.is_none_or(possible)
    });
    let symmetry = findings.local_symmetry.iter().all(|found| {
        share(found.symmetry_score) && found.regions.iter().all(|region| region.end < length)
    });
    let mut transitions = findings.transition_topology.iter().flat_map(|it| &it.transitions);
    let topology = transitions.all(|found| share(found.confidence) && found.location < length);
    let mut verdicts = Operator::ALL.into_iter().zip([patterns, periodicity, symmetry, topology]);
    verdicts.find(|(_, sound)| !sound).map(|((_, operator), _)| operator)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operators::Periodicity;

    #[test]
    fn output_outside_the_schema_is_a_breach() {
        for (period, confidence, sound) in [
            (Some(12.0), 1.0, true),
            (None, 0.0, true),
            (Some(12.0), 1.01, false),
            (Some(12.0), f64::NAN, false),
            (Some(101.0), 0.5, false),
        ] {
            let periodicity = Some(Periodicity { period, confidence });
            let found = breach(&Findings { periodicity, ..Findings::default() }, 100);
            assert_eq!(found, (!sound).then_some(Operator::Periodicity), "{period:?} {confidence}");
        }
    }
}
