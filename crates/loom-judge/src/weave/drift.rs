//! The drift guard in the weave: what becomes of a self-declared joint once it is measured.

use super::judge::{Outcome, State, Wait};
use super::{FileId, Weave};
use crate::drift::{Finding, Measure, Relation, Route, papers};
use loom_format::artifact::Code;
use loom_format::inference::Failure;
use loom_format::keystone::Row;
use loom_format::rule::{Rule, Violation};
use loom_format::text::clip;

impl Weave<'_> {
    /// The outcome once the guard has seen the joint. It comes last, so that the joint is measured
    /// against all that was ratified before it.
    pub(super) fn guard(&self, joint: FileId, mut outcome: Outcome) -> Outcome {
        let (Some(settings), Some(draft)) = (&self.config().drift, &outcome.draft) else {
            return outcome;
        };
        let is_alone = outcome.state == State::SelfRatified;
        let is_measured = match outcome.state {
            State::Pending(_) => !outcome.brakes.iter().any(|&id| self.is_drift_hold(id, draft)),
            _ => is_alone,
        };
        if !is_measured || outcome.changes_direction || self.is_ratified(joint) {
            return outcome;
        }
        let finding = match self.measure(settings, joint, draft) {
            Ok(None) => return outcome,
            Ok(Some(measure)) => Finding::Measured(Box::new(measure)),
            // Waiting would not help.
            Err(failure @ Failure::TooLong { .. }) => {
                // With no hold to explain it, its own notice would pass for an earlier visit.
                if let State::Pending(reasons) = &mut outcome.state {
                    reasons.retain(|reason| !reason.ends_with(&draft.id));
                }
                let reason = format!("the drift guard cannot compare it: {failure}");
                return self.held_for(reason, outcome);
            }
            Err(failure) => Finding::Unmeasured(failure),
        };
        match &finding {
            Finding::Measured(measure) if measure.route >= Route::Hold => {
                outcome = self.held_for(measure.summary(), outcome);
            }
            // The Captain decides it whatever the guard says.
            _ if !is_alone => return outcome,
            Finding::Measured(measure) if measure.route == Route::Test => {
                outcome.violations.push(self.unstated(joint, measure));
                outcome.state = State::Invalid;
            }
            Finding::Measured(_) => {}
            Finding::Unmeasured(failure) => {
                let message = format!("this joint waits for the drift guard's models: {failure}");
                let help = "it takes effect at the first pass that can run them; \
                    `loom hold` takes it to the Captain instead";
                outcome.violations.push(Rule::JointWaiting.at(None, message, help));
                outcome.state = State::Waiting(Wait::Model);
            }
        }
        let is_refused = outcome.state == State::Invalid;
        let measured = if is_refused { outcome.draft.take() } else { outcome.draft.clone() };
        outcome.drift = measured.map(|row| Box::new((row, finding)));
        outcome
    }

    /// The outcome of a joint that needs a seal for this reason too.
    fn held_for(&self, reason: String, mut outcome: Outcome) -> Outcome {
        let mut reasons = match outcome.state {
            State::Pending(reasons) => reasons,
            _ => Vec::new(),
        };
        reasons.push(reason);
        let seals = outcome.draft.as_ref().map(|draft| self.verdict(draft).seals);
        let seals = self.overruling(&seals.unwrap_or_default(), &outcome.brakes);
        outcome.state = match seals.is_empty() {
            true => State::Pending(reasons),
            false => State::Sealed(self.ruling(&seals, &outcome.brakes)),
        };
        outcome
    }

    fn unstated(&self, joint: FileId, measure: &Measure) -> Violation {
        let message =
            format!("{}; that keystone says \"{}\"", measure.reason, clip(&measure.old, 300));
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
        Rule::DriftUnstated.at(self.files[joint].agreement_line(), message, help)
    }

    /// An id does not cover tools, so a seal must not take in one that was added after the hold.
    pub(super) fn tool_beyond_hold(&self, draft: &Row, brakes: &[FileId]) -> Option<Violation> {
        let hold = &self.files[*brakes.iter().find(|&&id| self.is_drift_hold(id, draft))?];
        let shown = &hold.header.frame.as_ref()?.tools;
        let added = draft.tools.iter().find(|tool| !shown.contains(tool))?;
        let message =
            format!("the tool `{}` was added after {} held this joint", clip(added, 60), hold.name);
        Some(Rule::Joint.at(None, message, "take it out again, or propose it anew"))
    }

    /// Whether this is the guard's own hold on a row or a draft.
    pub(super) fn is_drift_hold(&self, id: FileId, row: &Row) -> bool {
        let file = &self.files[id];
        file.author() == Some(Code::AXM) && file.name == papers::hold_name(&row.terms)
    }
}
