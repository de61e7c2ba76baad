//! What becomes of a self-declared joint once the drift guard has measured it. This stage comes
//! last, so that a joint is measured against all that was ratified before it.

use loom_format::inference::Failure;
use loom_format::measure::{Drift, Measure, Relation, Route};
use loom_format::text::clip;
use loom_format::{Row, Rule, Violation};

use super::answers::AnswerIndex;
use super::comparisons;
use super::route::state_for;
use super::stops::is_drift_hold;
use crate::files::FileId;
use crate::graph::Graph;
use crate::outcome::{Outcome, Reason, State, Wait};

/// The draft of a joint that the guard has to measure.
pub(crate) fn to_measure<'a>(graph: &Graph<'_>, outcome: &'a Outcome) -> Option<&'a Row> {
    let draft = outcome.draft.as_ref()?;
    let is_open = match outcome.state {
        State::Pending(_) => !outcome.stops.iter().any(|&id| is_drift_hold(&graph[id], draft)),
        _ => outcome.state == State::SelfRatified,
    };
    (is_open && !outcome.changes_direction).then_some(draft)
}

pub(crate) fn check(
    graph: &Graph,
    answers: &AnswerIndex,
    joint: FileId,
    mut outcome: Outcome,
) -> Outcome {
    let draft = to_measure(graph, &outcome).filter(|_| !graph.is_ratified(joint));
    let (Some(settings), Some(draft)) = (&graph.config.drift, draft) else { return outcome };
    let held_for = |reason: String, is_kept: &dyn Fn(&Reason) -> bool| {
        let earlier = if let State::Pending(reasons) = &outcome.state { &reasons[..] } else { &[] };
        let reasons =
            earlier.iter().filter(|it| is_kept(it)).cloned().chain([Reason::Drift(reason)]);
        state_for(graph, draft, reasons.collect(), &answers.on(graph, draft).seals, &outcome.stops)
    };
    let drift = match comparisons::strictest(graph, settings, joint, draft) {
        Ok(None) => return outcome,
        Ok(Some(measure)) => Drift::Measured(Box::new(measure)),
        // Waiting would not help. With no hold to explain it, its own notice would pass for an
        // earlier visit to the Captain.
        Err(failure @ Failure::TooLong { .. }) => {
            let own_notice = Reason::SentBefore(draft.id.clone());
            let reason = format!("the drift guard cannot compare it: {failure}");
            return Outcome { state: held_for(reason, &|it| *it != own_notice), ..outcome };
        }
        Err(failure) => Drift::unmeasured(failure.to_string()),
    };
    let (state, violation) = match drift.measure() {
        Some(measure) if measure.route >= Route::Hold => {
            (held_for(measure.summary(), &|_| true), None)
        }
        // The Captain decides it whatever the guard says.
        _ if outcome.state != State::SelfRatified => return outcome,
        Some(measure) if measure.route == Route::Test => {
            (State::Invalid, Some(unstated(graph[joint].agreement_line(), measure)))
        }
        Some(_) => (State::SelfRatified, None),
        None => {
            let message =
                format!("this joint waits for the drift guard's models: {}", drift.reason());
            let help = "it takes effect at the first pass that can run them; \
                `loom hold` takes it to the Captain instead";
            (State::Waiting(Wait::Model), Some(Rule::JointWaiting.at(None, message, help)))
        }
    };
    outcome.drift = Some(Box::new((draft.clone(), drift)));
    outcome.violations.extend(violation);
    Outcome { draft: outcome.draft.filter(|_| state != State::Invalid), state, ..outcome }
}

fn unstated(line: Option<usize>, measure: &Measure) -> Violation {
    let message = format!("{}; that keystone says \"{}\"", measure.reason, clip(&measure.old, 300));
    let supersede = match (measure.relation, &measure.against) {
        (Relation::Fork | Relation::Neighbour, Some(id)) => {
            format!(", and `supersedes: {id}` if it replaces that")
        }
        _ => String::new(),
    };
    let help = format!(
        "add `revises:` to the joint, with the reason in words{supersede}; or make it a \
         `direction-change`. If it has no file yet, run `loom joint PROPOSAL --revises REASON`"
    );
    Rule::DriftUnstated.at(line, message, help)
}
