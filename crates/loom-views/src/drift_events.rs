//! The guard's events and counts, told from the receipts in their order.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use loom_format::Receipt;
use loom_format::measure::{Branch, Drift, Route};
use loom_format::receipt::Intent;
use loom_format::text::label;
use serde::Serialize;
use serde_json::{Value, json};

const EVAL: &str = "DELTA_TRIAD_EVAL";
const ROUTING: &str = "DRIFT_ROUTING_DECISION";
const OPENED: &str = "DRIFT_INCIDENT_OPENED";
const RESOLVED: &str = "DRIFT_INCIDENT_RESOLVED";
pub const TYPES: [&str; 4] = [EVAL, ROUTING, OPENED, RESOLVED];

/// What the receipts so far leave open.
#[derive(Default)]
pub struct Story {
    /// The last state of each joint that the guard has stopped, by its id.
    stopped: HashMap<String, Route>,
    /// The joints that have an incident of their own, which has their id.
    incidents: HashSet<String>,
    /// However many joints wait for a model, that is one incident, with the id of the first.
    outage: Option<String>,
    /// The joints that still wait for one.
    waiting: HashSet<String>,
}

impl Story {
    /// The guard's events in one receipt.
    pub fn tell(&mut self, receipt: &Receipt) -> Vec<Value> {
        let (id, drift) =
            (receipt.loom.keystone.as_deref().unwrap_or_default(), &receipt.loom.drift);
        let mut events = Vec::new();
        let mut tell = |kind: &str, more: Value| {
            let mut event = json!({"type": kind, "id": id, "timestamp": receipt.timestamp, "hash": receipt.hash()});
            for (key, value) in more.as_object().into_iter().flatten() {
                event[key] = value.clone();
            }
            events.push(event);
        };
        let (branch, intent) = (drift.as_ref().map(Drift::branch), receipt.request.intent);
        let is_measured = drift.as_ref().map(|it| it.measure().is_some());
        let is_decided = matches!(intent, Intent::Ratify | Intent::Seal | Intent::Void);
        let was_last = is_decided && self.waiting.remove(id) && self.waiting.is_empty();
        let ends_outage = was_last || intent == Intent::Ratify || is_measured == Some(true);
        if ends_outage {
            self.waiting.clear();
        }
        let outage = self.outage.take_if(|_| ends_outage);
        let own = (is_decided && self.incidents.remove(id)).then(|| id.to_owned());
        for incident in outage.into_iter().chain(own) {
            tell(RESOLVED, json!({"incident_id": incident}));
        }
        if let Some(drift) = drift {
            // A joint that nothing has stopped was on its way to being ratified.
            let before = self.stopped.insert(id.to_owned(), drift.route()).unwrap_or(Route::Decide);
            tell(EVAL, json!(drift));
            tell(
                ROUTING,
                json!({"triad_branch_id": branch, "mrp_state_before": before, "mrp_state_after": drift.route()}),
            );
        }
        let opens = if is_measured == Some(false) {
            self.waiting.insert(id.to_owned());
            self.outage.is_none().then(|| self.outage.insert(format!("outage-{id}")).clone())
        } else {
            let is_severe = drift.as_ref().is_some_and(|it| it.route() == Route::FailSafe);
            (is_severe && self.incidents.insert(id.to_owned())).then(|| id.to_owned())
        };
        if let Some(incident) = opens {
            let reason = drift.as_ref().map(Drift::reason);
            tell(OPENED, json!({"incident_id": incident, "reason": reason, "branch_id": branch}));
        }
        if is_decided {
            self.stopped.remove(id);
        }
        events
    }
}

type Tally = BTreeMap<String, usize>;

fn count(tally: &mut Tally, key: &Value) {
    if let Some(key) = key.as_str() {
        *tally.entry(key.to_owned()).or_default() += 1;
    }
}

#[derive(Serialize)]
pub struct BandCounts {
    pub delta_p_norm_band_counts: Tally,
    pub delta_embed_band_counts: Tally,
    pub delta_tools_band_counts: Tally,
}

impl Default for BandCounts {
    fn default() -> Self {
        let zeros = || ["low", "med", "high"].map(|band| (band.to_owned(), 0)).into();
        Self {
            delta_p_norm_band_counts: zeros(),
            delta_embed_band_counts: zeros(),
            delta_tools_band_counts: zeros(),
        }
    }
}

impl BandCounts {
    fn take(&mut self, bands: &Value) {
        count(&mut self.delta_p_norm_band_counts, &bands["delta_p_norm"]);
        count(&mut self.delta_embed_band_counts, &bands["delta_embed"]);
        count(&mut self.delta_tools_band_counts, &bands["delta_tools"]);
    }
}

#[derive(Default, Serialize)]
pub struct Counts {
    pub evaluations: usize,
    #[serde(flatten)]
    pub bands: BandCounts,
    pub triad_branch_counts: Tally,
    pub branch_to_mrp_state_counts: BTreeMap<String, Tally>,
    pub drift_incidents_count: usize,
    pub drift_resolved_in_session_count: usize,
    pub drift_unresolved_count: usize,
    by_topic: BTreeMap<String, BandCounts>,
    by_locale: BTreeMap<String, BandCounts>,
    by_context_band: BTreeMap<String, BandCounts>,
}

impl Counts {
    pub fn new() -> Self {
        let zeros = Branch::ALL.map(|branch| (label(branch), 0));
        Self { triad_branch_counts: zeros.into(), ..Self::default() }
    }

    pub fn take(&mut self, event: &Value) {
        match event["type"].as_str() {
            Some(EVAL) => self.take_evaluation(event),
            Some(OPENED) => {
                self.drift_incidents_count += 1;
                self.drift_unresolved_count += 1;
            }
            Some(RESOLVED) => {
                self.drift_resolved_in_session_count += 1;
                self.drift_unresolved_count = self.drift_unresolved_count.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn take_evaluation(&mut self, event: &Value) {
        let (branch, bands) = (&event["triad_branch_id"], &event["bands"]);
        self.evaluations += 1;
        self.bands.take(bands);
        count(&mut self.triad_branch_counts, branch);
        let states = self.branch_to_mrp_state_counts.entry(label(branch)).or_default();
        count(states, &event["mrp_state"]);
        for (groups, key) in [
            (&mut self.by_topic, "topic"),
            (&mut self.by_locale, "locale"),
            (&mut self.by_context_band, "context_band"),
        ] {
            if let Some(group) = event[key].as_str() {
                groups.entry(group.to_owned()).or_default().take(bands);
            }
        }
    }
}
