//! The order in which undecided joints are judged, and what becomes of each.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Action, FileId, Target, Weave};
use crate::drift;
use loom_format::keystone::{Line, Row, Ruling};
use loom_format::rule::{Rule, Violation};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Withdrawn,
    Invalid,
    Waiting(Wait),
    /// With the Captain, for these reasons.
    Pending(Vec<String>),
    Voided,
    Sealed(Ruling),
    SelfRatified,
}

/// What a sound joint waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Brake,
    Thread,
    Captain,
    Model,
}

pub(super) struct Outcome {
    pub(super) state: State,
    pub(super) violations: Vec<Violation>,
    pub(super) stops: Vec<Target>,
    pub(super) brakes: Vec<FileId>,
    /// The row that it has or would have, as self-ratified.
    pub(super) draft: Option<Row>,
    /// What of its history has yet to arrive. Joints that descend from it wait for that too.
    pub(super) missing: Option<String>,
    /// It, or a file of its walk that stands for its sentence, says `direction-change`.
    pub(super) changes_direction: bool,
    /// The row that the drift guard measured, and what it found.
    pub(super) drift: Option<Box<(Row, drift::Finding)>>,
}

impl Outcome {
    pub(super) fn bare(state: State) -> Self {
        let (violations, stops) = (Vec::new(), Vec::new());
        Self {
            state,
            violations,
            stops,
            brakes: Vec::new(),
            draft: None,
            missing: None,
            changes_direction: false,
            drift: None,
        }
    }
}

/// What has to be known before a joint can be judged.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Joint(FileId),
    /// An id that another undecided joint may turn out to have.
    Id(String),
}

impl Weave<'_> {
    pub(super) fn judge_joints(&mut self) {
        let mut queue = Vec::from_iter(self.agenda.joints.iter().copied());
        for &id in &queue {
            *self.undecided_lines.entry(self.line_of(id)).or_default() += 1;
        }
        // A brake may cite an id that was derived only after its folder had been looked at.
        loop {
            self.files.sort(&mut queue);
            self.settle(queue);
            let brakes = self.memo.brakes.take();
            if brakes.values().filter_map(|it| it.broken).all(|id| self.is_broken_brake(id)) {
                self.memo.brakes.replace(brakes);
                return;
            }
            let is_open = |state: &State| matches!(state, State::Waiting(_) | State::Invalid);
            queue =
                self.outcomes.extract_if(|_, it| is_open(&it.state)).map(|(id, _)| id).collect();
        }
    }

    pub(super) fn line_of(&self, joint: FileId) -> Line {
        (self.files[joint].codes().to_vec(), self.files[joint].topic())
    }

    /// Judges each joint after those that it builds on. Joints that agents may ratify alone go
    /// last, since one that is with the Captain takes its twins along, whatever their names.
    fn settle(&mut self, queue: Vec<FileId>) {
        let mut ready = VecDeque::from(queue);
        let mut routine = Routine::default();
        let mut parked: HashMap<Need, Vec<FileId>> = HashMap::default();
        let (mut awaits_ids, mut captain_bound) = (true, 0);
        loop {
            let (id, outcome) = if let Some(id) = ready.pop_front() {
                routine.is_unawaited = false;
                match self.decide(id, awaits_ids) {
                    Err(need) => {
                        parked.entry(need).or_default().push(id);
                        continue;
                    }
                    Ok(outcome) if outcome.state == State::SelfRatified => {
                        routine.queue.push_back((id, outcome, captain_bound));
                        continue;
                    }
                    Ok(outcome) => (id, outcome),
                }
            } else if let Some((id, outcome, seen)) = routine.next(&parked) {
                let replaces =
                    outcome.draft.as_ref().is_some_and(|it| !it.terms.superseded.is_empty());
                // What was decided meanwhile may bear on it.
                match (seen != captain_bound || replaces).then(|| self.decide(id, false)) {
                    Some(Ok(fresh)) => (id, fresh),
                    _ => (id, outcome),
                }
            } else if awaits_ids {
                awaits_ids = false;
                ready.extend(
                    parked.extract_if(|need, _| matches!(need, Need::Id(_))).flat_map(|it| it.1),
                );
                ready.make_contiguous().sort_by_key(|&id| &self.files[id].path);
                continue;
            } else {
                break;
            };
            let outcome = self.guard(id, outcome);
            if matches!(outcome.state, State::Pending(_) | State::Voided | State::Sealed(_)) {
                captain_bound += 1;
            }
            let derived = outcome.draft.as_ref().map(|row| Need::Id(row.id.clone()));
            for need in derived.into_iter().chain([Need::Joint(id)]) {
                ready.extend(parked.remove(&need).into_iter().flatten());
            }
            self.commit(id, outcome);
        }
        for id in parked.into_values().flatten() {
            let message = "this joint builds on joints that supersede each other in a circle";
            let violation =
                Rule::Joint.at(None, message, "a joint can supersede only earlier ones");
            self.commit(
                id,
                Outcome { violations: vec![violation], ..Outcome::bare(State::Invalid) },
            );
        }
    }

    fn commit(&mut self, id: FileId, outcome: Outcome) {
        if let Some(draft) = &outcome.draft {
            self.derived.entry(draft.id.clone()).or_insert(id);
            // An identical copy elsewhere may have brought the row already.
            let row = match &outcome.state {
                _ if self.is_ratified(id) => None,
                State::SelfRatified => Some((draft.clone(), Action::Ratified)),
                State::Sealed(ruling) => Some((draft.sealed(ruling), Action::Sealed)),
                State::Pending(_) | State::Voided => {
                    self.note_before_captain(draft, &outcome.state);
                    None
                }
                _ => None,
            };
            if let Some((row, action)) = row {
                self.append(row, action);
            }
        }
        self.outcomes.insert(id, outcome);
    }

    pub(super) fn append(&mut self, row: Row, action: Action) {
        let place = self.ledger.derive(row);
        self.new_rows.push((place, action));
    }

    /// What became of a joint that had no row.
    pub fn state(&self, joint: FileId) -> Option<&State> {
        self.outcomes.get(&joint).map(|outcome| &outcome.state)
    }

    /// The row that a joint would have, or the draft of a task.
    pub fn draft(&self, file: FileId) -> Option<&Row> {
        self.outcomes.get(&file).map_or_else(|| self.task_draft(file), |it| it.draft.as_ref())
    }

    /// The joints that had no row, in order of path.
    pub fn judged(&self) -> Vec<FileId> {
        let mut joints = self.outcomes.keys().copied().collect();
        self.files.sort(&mut joints);
        joints
    }
}

/// The joints that agents may ratify alone, each with how many had gone to the Captain before it.
#[derive(Default)]
struct Routine {
    queue: VecDeque<(FileId, Outcome, usize)>,
    /// No joint in the queue is awaited, and none has been judged since that was seen.
    is_unawaited: bool,
}

impl Routine {
    /// One that others wait for goes first.
    fn next(&mut self, parked: &HashMap<Need, Vec<FileId>>) -> Option<(FileId, Outcome, usize)> {
        if !self.is_unawaited && !parked.is_empty() {
            match self.queue.iter().rposition(|(id, ..)| parked.contains_key(&Need::Joint(*id))) {
                Some(place) => return self.queue.swap_remove_back(place),
                None => self.is_unawaited = true,
            }
        }
        self.queue.pop_front()
    }
}
