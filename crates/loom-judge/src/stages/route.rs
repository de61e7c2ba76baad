//! One joint's way: refused, kept waiting, sent to the Captain, or ratified.

use loom_format::artifact::frame::Frame;
use loom_format::artifact::scope::Scope;
use loom_format::keystone::{Contest, Provenance, Stop};
use loom_format::text::{clip, nfc};
use loom_format::trust::Basis;
use loom_format::{Artifact, Digest, Mode, Row, RowId, Rule, Terms, Violation, sorted};

use super::answers::{AnswerIndex, is_doubtful, overruling, recorded_voids, ruling};
use super::lineage::{self, Lineage, UndecidedLines};
use super::precedent::Precedents;
use super::stops::{self, Stops};
use super::{consent, frames, signatures};
use crate::files::FileId;
use crate::graph::Graph;
use crate::outcome::{Ancestor, Fate, Need, Outcome, Reason, State, Wait};

/// What the earlier stages know of the whole root.
pub(crate) struct Router<'a> {
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) answers: &'a AnswerIndex,
    pub(crate) stops: &'a Stops,
    pub(crate) lines: &'a UndecidedLines,
    pub(crate) precedents: &'a Precedents,
}

impl Router<'_> {
    /// While `awaits_ids`, an unknown id may still be derived from another joint.
    pub(crate) fn route(&self, joint: FileId, awaits_ids: bool) -> Result<Outcome, Need> {
        let (outcome, file) = (self.route_on_merits(joint, awaits_ids)?, &self.graph[joint]);
        // The Captain may void a joint that is stuck, and its errors then matter to nobody.
        let is_its_void = |it: &Stop| it.source_sha256.as_deref() == file.sha256.as_deref();
        let is_stuck = outcome.draft.is_none() && outcome.state != State::Withdrawn;
        if is_stuck && self.graph.ledger.voids_of(&file.name).any(is_its_void) {
            return Ok(Outcome { state: State::Voided, ends: outcome.ends, ..Outcome::default() });
        }
        Ok(outcome)
    }

    fn route_on_merits(&self, joint: FileId, awaits_ids: bool) -> Result<Outcome, Need> {
        let (graph, file) = (self.graph, &self.graph[joint]);
        if graph.is_withdrawn(joint) {
            return Ok(Outcome { state: State::Withdrawn, ..Outcome::default() });
        }
        let walk = graph.walk(joint);
        if awaits_ids {
            let cited = walk.holes.iter().filter_map(|hole| hole.reference.as_ref());
            let mut ids = cited.chain(&file.header.supersedes).filter_map(|it| it.id());
            if let Some(id) = ids.find(|id| graph.by_id(id).is_none()) {
                return Err(Need::Id(id));
            }
        }
        let mut lineage = Lineage::default();
        let mut outcome = Outcome::default();
        if !graph.is_on_cycle(joint) {
            lineage = lineage::find(graph, self.lines, joint, &walk)?;
            (outcome.ends, outcome.followed) = (walk.ends.clone(), lineage.followed.clone());
        }
        outcome.violations.extend(graph.namesake(joint));
        outcome.violations.append(&mut lineage.violations);
        outcome.missing = lineage.missing.clone();
        outcome.changes_direction = file.header.mode == Some(Mode::DirectionChange);
        let Some(sentence) = readable_sentence(file) else { return Ok(outcome) };
        let says_so = graph.direction_change_in(&walk, sentence);
        outcome.changes_direction |= says_so.is_some();

        let standing = self.stops.standing(graph);
        outcome.stops = standing.on(graph, joint, sentence, &walk);
        let consent = consent::check(graph, joint, sentence, &walk, &outcome.stops);
        let words = &consent.last_words;
        let replaced = lineage::ids(graph, &lineage.superseded);
        let frame = frames::inheriting(graph, frames::frame(graph, joint, words), &replaced);
        outcome.changes_direction |=
            frames::touches_lock(graph, frame.bounds.lock == Some(true), &replaced);
        outcome.violations.extend(consent.violations);
        outcome.violations.extend(frames::violations(graph.config, file, &frame));
        outcome.violations.extend(consent::spent(graph, joint, words, &rows(&lineage.superseded)));
        let is_error = |it: &Violation| graph.config.levels.is_error(it);
        if graph.has_error(joint) || outcome.violations.iter().any(is_error) {
            return Ok(outcome);
        }

        let draft = self.draft(file, outcome.changes_direction, &lineage, words, &frame);
        outcome
            .stops
            .retain(|&id| !graph[id].is_answer() || is_doubtful(graph, self.answers, id, &draft));
        if let Some(violation) = tool_beyond_hold(graph, &draft, &outcome.stops) {
            outcome.violations.push(violation);
            return Ok(outcome);
        }
        let answers = self.answers.on(graph, &draft);
        let is_voided =
            !answers.voids.is_empty() || !recorded_voids(graph, &draft, &answers.seals).is_empty();
        let unsigned = signatures::violations(graph, joint, &draft, words);
        let broken = standing.broken_for(graph, joint, &walk).or(self.answers.unread);
        outcome.state = if is_voided && outcome.missing.is_none() {
            State::Voided
        } else if !unsigned.is_empty() && outcome.missing.is_none() {
            outcome.violations.extend(unsigned);
            return Ok(outcome);
        } else if let Some((wait, what, help)) = self.wait(file, broken, &lineage) {
            let message = format!("this joint waits for {what}");
            outcome.violations.push(Rule::JointWaiting.at(None, message, help));
            State::Waiting(wait)
        } else {
            let reasons = self.reasons(joint, &draft, says_so, &outcome.stops, &lineage);
            state_for(graph, &draft, reasons, &answers.seals, &outcome.stops)
        };
        outcome.draft = outcome.missing.is_none().then_some(draft);
        Ok(outcome)
    }

    /// What a joint waits for: as a value, in words, and with the remedy.
    fn wait(
        &self,
        joint: &Artifact,
        broken_stop: Option<FileId>,
        lineage: &Lineage,
    ) -> Option<(Wait, String, &'static str)> {
        let graph = self.graph;
        if let Some(cause) = graph.config.charter.mismatch {
            return Some((
                Wait::Charter,
                format!("the charter to be restored: {cause}"),
                "`loom status` says how",
            ));
        }
        if let Some(stop) = broken_stop {
            let (state, help) = match graph[stop].is_unread {
                true => ("readable and whole", "let its writer finish, or make it readable"),
                false => ("repaired", "its author can repair that file, or withdraw it"),
            };
            let what = format!("{} to be {state}: it may stop this joint", graph[stop].name);
            return Some((Wait::Stop(stop), what, help));
        }
        if let Some(missing) = &lineage.missing {
            let help = "what is missing could change what this joint supersedes; \
                add it, or repair or withdraw the file that cites it";
            return Some((Wait::Thread, missing.clone(), help));
        }
        // Without a label, its route hangs on whether the joint before it is sealed.
        let before = if is_unlabelled(joint) { &lineage.followed[..] } else { &[] };
        let is_reviewed = |at: RowId| self.stops.is_under_review(graph, self.answers, at);
        let undecided = lineage.superseded.iter().chain(before).filter_map(|&it| match it {
            Ancestor::Undecided(id) => Some(&graph[id].name),
            Ancestor::Keystone(at) => is_reviewed(at).then_some(&graph.ledger[at].terms.name),
        });
        let what = format!("the verdict on {}, which it builds on", undecided.min()?);
        Some((Wait::Captain, what, "`loom inbox` shows what the Captain has yet to answer"))
    }

    /// Why a sound joint goes to the Captain. `says_so` is a file of its walk that changes direction.
    fn reasons(
        &self,
        joint: FileId,
        draft: &Row,
        says_so: Option<FileId>,
        stops: &[FileId],
        lineage: &Lineage,
    ) -> Vec<Reason> {
        let graph = self.graph;
        let mut reasons = Vec::from_iter(match graph[joint].header.mode {
            Some(Mode::DirectionChange) => Some(Reason::DirectionChange(None)),
            _ if says_so.is_none() && draft.terms.mode == Mode::DirectionChange => {
                Some(Reason::Lock)
            }
            _ => says_so.map(|id| Reason::DirectionChange(Some(graph[id].name.clone()))),
        });
        reasons.extend(reasons_in_ledger(graph, &graph[joint], draft, lineage));
        // A party's objection has made the joint invalid already, or has been lifted.
        let stopping =
            stops.iter().filter(|&&id| graph[id].is_hold() || !graph.is_by_party(id, joint));
        reasons.extend(stopping.map(|&id| stops::reason(&graph[id])));
        if reasons.is_empty() {
            reasons.extend(self.precedents.of(graph, self.answers, joint, draft));
        }
        // The same rule that a reader of the ledger would apply to its row. It is told once.
        let is_told = |contest: &Contest| match contest {
            Contest::TopicOf(id) => reasons.contains(&Reason::SupersedesSealed(id.clone())),
            Contest::Repeats(file, _) => {
                stops.iter().any(|&it| graph[it].name == *file)
                    || matches!(reasons[..], [Reason::Twin(_, Fate::Voided | Fate::Revoked)])
            }
            Contest::Resembles(id, _) => reasons.contains(&Reason::SupersedesSealed(id.into())),
            _ => false,
        };
        if let Some(contest) = graph.ledger.overruling(draft).filter(|it| !is_told(it)) {
            reasons.retain(|it| !matches!(it, Reason::SentBefore(_) | Reason::Twin(_, Fate::Sent)));
            reasons.push(Reason::Overruled(contest));
        }
        reasons
    }

    fn draft(
        &self,
        joint: &Artifact,
        changes_direction: bool,
        lineage: &Lineage,
        words: &[FileId],
        frame: &Frame,
    ) -> Row {
        let graph = self.graph;
        let mut terms = Terms {
            name: joint.name.clone(),
            parties: joint.parties(),
            agreement: joint.agreement().unwrap_or_default().to_owned(),
            mode: if changes_direction { Mode::DirectionChange } else { Mode::CourseMaintenance },
            topic: joint.topic(),
            superseded: lineage::ids(graph, &lineage.superseded),
            scope: None,
        };
        terms.scope = Scope::of(frame).if_any().filter(|scope| !self.keeps_format_1(&terms, scope));
        let provenance = Provenance {
            stamped_at: joint.time(graph.config.zone),
            source_ref: nfc(&joint.path).into(),
            source_sha256: joint.sha256.clone().unwrap_or_default(),
            consent_refs: sorted(words.iter().map(|&id| graph[id].name.clone())),
            consents: signatures::of(graph, words),
            follows: lineage::ids(graph, &lineage.followed),
        };
        Row::new(terms, provenance, frame)
    }

    /// An id of format 1 covers no scope. A joint that went to the Captain under such an id keeps it:
    /// in a root from that time, and once there is a charter, if that lists it.
    fn keeps_format_1(&self, terms: &Terms, scope: &Scope) -> bool {
        let (graph, id) = (self.graph, terms.id());
        let is_known = graph.files.notices(&id).next().is_some()
            || graph.ledger.voids_on(&id).next().is_some();
        is_known
            && (graph.config.is_inherited || graph.config.trust.accepts(|| draft_hash(&id, scope)))
    }
}

/// How a charter lists a joint that keeps its id of format 1.
pub(crate) fn draft_hash(id: &str, scope: &Scope) -> Digest {
    Digest::of(&serde_json::json!(["draft", id, scope]).to_string())
}

/// With no reason a joint is ratified at once. With any, it needs a seal that gets past its stops.
pub(super) fn state_for(
    graph: &Graph,
    draft: &Row,
    reasons: Vec<Reason>,
    seals: &[FileId],
    stops: &[FileId],
) -> State {
    match &overruling(graph, seals, stops)[..] {
        _ if reasons.is_empty() => State::SelfRatified,
        [] => State::Pending(reasons),
        seals => State::Sealed(ruling(graph, seals, draft, stops)),
    }
}

fn rows(ancestors: &[Ancestor]) -> Vec<RowId> {
    let row = |it: &Ancestor| if let Ancestor::Keystone(place) = *it { Some(place) } else { None };
    ancestors.iter().filter_map(row).collect()
}

fn readable_sentence(joint: &Artifact) -> Option<&str> {
    let is_refused =
        |it: &Violation| it.rule == Rule::Frontmatter && it.line == joint.agreement_line();
    let is_readable =
        !joint.is_broken && !joint.is_garbled && !joint.violations.iter().any(is_refused);
    joint.agreement().filter(|_| is_readable)
}

/// Whether nothing but its slug says what a joint is about.
fn is_unlabelled(joint: &Artifact) -> bool {
    joint.header.topic.is_none() && joint.header.supersedes.is_empty()
}

/// An id of format 1 does not cover tools, so a seal must not take in one that was added after the hold.
fn tool_beyond_hold(graph: &Graph, draft: &Row, stops: &[FileId]) -> Option<Violation> {
    let hold = stops.iter().map(|&id| &graph[id]).find(|it| stops::is_drift_hold(it, draft))?;
    let shown = &hold.header.frame.as_ref()?.tools;
    let added = clip(draft.scope.tools.iter().find(|tool| !shown.contains(tool))?, 60);
    let message = format!("the tool `{added}` was added after {} held this joint", hold.name);
    Some(Rule::Joint.at(None, message, "take it out again, or propose it anew"))
}

/// The keystones that the parties cannot displace or contradict by themselves.
fn reasons_in_ledger(
    graph: &Graph,
    joint: &Artifact,
    draft: &Row,
    lineage: &Lineage,
) -> Vec<Reason> {
    let (ledger, mut reasons) = (&graph.ledger, Vec::new());
    let id = |place: RowId| ledger[place].id.clone();
    let displaced = ledger.displaced_with(rows(&lineage.superseded));
    for &place in &displaced {
        let mut parties = ledger[place].terms.codes().into_iter();
        if ledger[place].is_sealed {
            reasons.push(Reason::SupersedesSealed(id(place)));
        } else if let Some(absent) =
            parties.find_map(|it| graph.config.retired.left_out(it, joint.codes()))
        {
            reasons.push(Reason::SupersedesWithout(id(place), absent));
        }
    }
    let (roster, is_signed) = (&graph.config.roster, graph.config.trust.basis == Basis::Charter);
    let strangers = joint
        .codes()
        .iter()
        .filter(|it| is_signed && !roster.is_empty() && !roster.contains_key(it));
    reasons.extend(strangers.copied().map(Reason::Stranger));
    let retired = joint.codes().iter().filter(|&&it| graph.config.retired.contains(it));
    reasons.extend(retired.copied().map(Reason::Retired));
    // An earlier seal that awaits a new signature still guards its ground.
    let is_near = |row: &&Row| {
        row.id != draft.id && row.revokes.is_none() && row.terms.line() == draft.terms.line()
    };
    let unverified = ledger.unverified.iter().filter(is_near);
    reasons.extend(unverified.map(|row| Reason::BesideUnverified(row.id.clone())));
    if reasons.is_empty() && is_unlabelled(joint) {
        let sealed = rows(&lineage.followed).into_iter().filter(|&at| ledger[at].is_sealed);
        reasons.extend(sealed.map(id).map(Reason::FollowsSealed));
    }
    reasons.sort_by_cached_key(Reason::to_string);
    reasons
}
