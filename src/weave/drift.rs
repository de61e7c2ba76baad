//! The drift guard in the weave: what a self-declared joint is measured against, and what becomes
//! of it.

use super::judge::{Outcome, State, Wait};
use super::{FileId, Weave};
use crate::artifact::Code;
use crate::artifact::frame::{Frame, Intensity};
use crate::drift::models::Failure;
use crate::drift::{self, Earlier, Finding, Gauge, Later, Measure, Relation, Route, Settings};
use crate::drift::{meaning, papers};
use crate::keystone::{Row, RowId};
use crate::reach::reach;
use crate::rule::{Fault, Rule};
use crate::text::clip;

/// How many of the nearest keystones are read for a contradiction. The nearest sealed ones are read
/// besides, so that look-alikes cannot crowd them out.
const NEIGHBOURS: usize = 3;
const SEALED_NEIGHBOURS: usize = 2;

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
                outcome.faults.push(self.unstated(joint, measure));
                outcome.state = State::Invalid;
            }
            Finding::Measured(_) => {}
            Finding::Unmeasured(failure) => {
                let message = format!("this joint waits for the drift guard's models: {failure}");
                let help = "it takes effect at the first pass that can run them; \
                    `loom hold` takes it to the Captain instead";
                outcome.faults.push(Rule::JointWaiting.fault(None, message, help));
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

    fn unstated(&self, joint: FileId, measure: &Measure) -> Fault {
        let message =
            format!("{}; that keystone says \"{}\"", measure.reason, clip(&measure.old, 300));
        let supersede = match (measure.relation, &measure.against) {
            (Relation::Fork | Relation::Neighbour, Some(id)) => {
                format!(", and `supersedes: {id}` if it replaces that")
            }
            _ => String::new(),
        };
        let help = format!(
            "add `revises:` with the reason to the joint or its proposal \
             (`loom joint FILE --revises REASON`){supersede}; or make it a `direction-change`"
        );
        Rule::DriftUnstated.fault(self.files[joint].agreement_line(), message, help)
    }

    /// An id does not cover tools, so a seal must not take in one that was added after the hold.
    pub(super) fn tool_beyond_hold(&self, draft: &Row, brakes: &[FileId]) -> Option<Fault> {
        let hold = &self.files[*brakes.iter().find(|&&id| self.is_drift_hold(id, draft))?];
        let shown = &hold.header.frame.as_ref()?.tools;
        let added = draft.tools.iter().find(|tool| !shown.contains(tool))?;
        let message =
            format!("the tool `{}` was added after {} held this joint", clip(added, 60), hold.name);
        Some(Rule::Joint.fault(None, message, "take it out again, or propose it anew"))
    }

    /// Whether this is the guard's own hold on a row or a draft.
    pub(super) fn is_drift_hold(&self, id: FileId, row: &Row) -> bool {
        let file = &self.files[id];
        file.author() == Some(Code::AXM) && file.name == papers::hold_name(&row.terms)
    }

    /// The strictest of a joint's comparisons. `None` if there is nothing to compare it with.
    fn measure(
        &self,
        settings: &Settings,
        joint: FileId,
        draft: &Row,
    ) -> Result<Option<Measure>, Failure> {
        let (gauge, ledger) = (self.scene.gauge, &*self.ledger);
        gauge.map(Gauge::check).transpose()?;
        let named = draft.terms.superseded.iter().filter_map(|id| ledger.get(id));
        let mut superseded = ledger.displaced_with(named);
        superseded.retain(|&place| ledger.has_effect(place));
        let line = draft.terms.line();
        let mut forks: Vec<RowId> = ledger.on_line(&line).collect();
        forks.retain(|place| !superseded.contains(place) && ledger.is_in_force(*place));
        if gauge.is_none() && superseded.is_empty() && forks.is_empty() {
            return Ok(None);
        }
        forks.sort_by_key(|&place| std::cmp::Reverse(&ledger[place].id));
        forks.truncate(NEIGHBOURS);

        let frame = self.frame(joint, &self.words_of_row(draft, self.files[joint].folder()));
        let own_stakes = self.stakes(&frame, &draft.terms.topic);
        let with =
            |places: &[RowId], relation| Vec::from_iter(places.iter().map(|&at| (at, relation)));
        let mut others =
            [with(&superseded, Relation::Superseded), with(&forks, Relation::Fork)].concat();
        if let Some(gauge) = gauge {
            let mut firsts = self.firsts(&superseded, own_stakes.is_some());
            firsts.retain(|place| !superseded.contains(place));
            others.extend(with(&firsts, Relation::First));
            others.extend(with(&self.neighbours(gauge, draft, &others)?, Relation::Neighbour));
        }
        // A joint that replaces several keystones may use the tools of them all.
        let tools_of = |&place: &RowId| ledger[place].tools.iter().cloned();
        let granted: Vec<String> = superseded.iter().flat_map(tools_of).collect();
        let new = Later {
            sentence: &draft.terms.agreement,
            tools: &draft.tools,
            topic: &draft.terms.topic,
            locale: frame.locale.as_deref(),
            revises: frame.revises.as_deref(),
        };
        let mut strictest: Option<Measure> = None;
        for (place, relation) in others {
            let row = &ledger[place];
            let stakes = own_stakes
                .or(row.is_sealed.then_some("the Captain sealed that keystone"))
                .or_else(|| self.stakes(&self.frame_of_row(row), &row.terms.topic));
            let tools = if relation == Relation::Superseded { &granted } else { &row.tools };
            let old = Earlier {
                id: Some(&row.id),
                sentence: &row.terms.agreement,
                tools,
                relation,
                stakes,
            };
            let found = drift::measure(settings, gauge, &old, &new)?;
            let is_stricter = |it: &Measure| (found.route, found.branch) > (it.route, it.branch);
            if (relation != Relation::Neighbour || found.meaning_changed == Some(true))
                && strictest.as_ref().is_none_or(is_stricter)
            {
                strictest = Some(found);
            }
        }
        Ok(strictest)
    }

    fn stakes(&self, frame: &Frame, topic: &str) -> Option<&'static str> {
        match frame.intensity {
            Some(Intensity::Critical) => Some("the work is critical"),
            _ => self.config().stakes_of(topic),
        }
    }

    /// Where the lines of these keystones began, or last changed course in the open: with a seal,
    /// or, unless the stakes are high, with `revises`.
    fn firsts(&self, superseded: &[RowId], has_stakes: bool) -> Vec<RowId> {
        let ledger = &*self.ledger;
        let earlier = |place: RowId| {
            let row = &ledger[place];
            let is_stated = row.revises.is_some() && !has_stakes;
            let is_fresh_start = ledger.has_effect(place) && (row.is_sealed || is_stated);
            ledger.predecessors(place).filter(move |_| !is_fresh_start)
        };
        let mut line = reach(superseded.iter().copied(), earlier);
        line.retain(|&place| earlier(place).next().is_none() && ledger.has_effect(place));
        line.sort_by_key(|&place| &ledger[place].id);
        line
    }

    /// The keystones in force that are nearest in meaning, apart from those `taken`.
    fn neighbours(
        &self,
        gauge: &dyn Gauge,
        draft: &Row,
        taken: &[(RowId, Relation)],
    ) -> Result<Vec<RowId>, Failure> {
        let ledger = &*self.ledger;
        let is_other =
            |&place: &RowId| taken.iter().all(|it| it.0 != place) && ledger.is_in_force(place);
        let places: Vec<RowId> = ledger.all().filter(is_other).collect();
        let sentences: Vec<&str> = places.iter().map(|&at| &*ledger[at].terms.agreement).collect();
        let distances = gauge.distances(&draft.terms.agreement, &sentences)?;
        let mut near: Vec<(f32, RowId)> = distances.into_iter().zip(places).collect();
        near.retain(|it| it.0 <= meaning::NEAR);
        near.sort_by(|one, other| {
            one.0.total_cmp(&other.0).then_with(|| ledger[one.1].id.cmp(&ledger[other.1].id))
        });
        let near = near.into_iter().map(|it| it.1);
        let mut chosen: Vec<RowId> = near.clone().take(NEIGHBOURS).collect();
        for sealed in near.filter(|&place| ledger[place].is_sealed).take(SEALED_NEIGHBOURS) {
            chosen.extend((!chosen.contains(&sealed)).then_some(sealed));
        }
        Ok(chosen)
    }
}
