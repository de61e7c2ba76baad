//! The order of the stages, and the order in which undecided joints go through them.

use std::collections::VecDeque;

use foldhash::HashMap;
use loom_format::keystone::{Ruling, Stop};
use loom_format::{Role, Row, RowId, Rule, sorted};

use crate::agenda::{self, Agenda};
use crate::files::FileId;
use crate::graph::Graph;
use crate::inputs::JudgeInputs;
use crate::judgement::Judgement;
use crate::outcome::{Fate, Need, Outcome, State};
use crate::recording;
use crate::stages::answers::{AnswerIndex, Subject, overruling, recorded_voids, releases, ruling};
use crate::stages::drift_guard;
use crate::stages::lineage::UndecidedLines;
use crate::stages::precedent::Precedents;
use crate::stages::route::Router;
use crate::stages::stops::Stops;

pub fn judge(inputs: JudgeInputs<'_>) -> Judgement<'_> {
    judge_agenda(inputs, agenda::among(inputs, inputs.files.unordered()))
}

pub(crate) fn judge_agenda(inputs: JudgeInputs<'_>, agenda: Agenda) -> Judgement<'_> {
    let graph = Graph::link(inputs, agenda);
    let answers = AnswerIndex::read(&graph);
    let stops = Stops::find(&graph, &answers);
    let mut queue = Vec::from_iter(graph.on_agenda(Role::Joint));
    let mut judging = Judging {
        lines: UndecidedLines::count(&graph, &queue),
        precedents: Precedents::default(),
        so_far: Judgement { graph, answers, stops, due_rows: Vec::new() },
    };
    judging.keep(recording::of_parties(&judging.so_far));
    if inputs.config.charter.mismatch.is_none() {
        judging.answer_carried();
        judging.answer_rows();
        judging.void_rows();
        judging.release_rows();
    }
    loop {
        judging.settle(inputs.files.sorted(queue));
        let Judgement { graph, stops, .. } = &mut judging.so_far;
        if !stops.forget_if_outdated(graph) {
            judging.keep(recording::of_captain(&judging.so_far));
            return judging.so_far;
        }
        let is_open = |it: &Outcome| matches!(it.state, State::Waiting(_) | State::Invalid);
        queue = graph.outcomes.extract_if(|_, it| is_open(it)).map(|(id, _)| id).collect();
    }
}

/// A judgement that is being made. Only this file adds to one.
struct Judging<'a> {
    so_far: Judgement<'a>,
    lines: UndecidedLines,
    precedents: Precedents,
}

impl Judging<'_> {
    /// Applies the answers that carry their own rows: to a proposal, to a joint that has an error, or
    /// with a rule of the Captain's.
    fn answer_carried(&mut self) {
        for draft in Vec::from_iter(self.so_far.carried.values().cloned()) {
            let so_far = &self.so_far;
            if so_far.ledger.get(&draft.id).is_some() {
                continue;
            }
            let seals = so_far.answers_on(&draft).seals;
            if !so_far.voids_on(&draft).is_empty() {
                self.keep(self.new_voids(&draft));
            } else if !seals.is_empty() && so_far.answers.unread.is_none() {
                let released =
                    sorted(seals.iter().flat_map(|&it| so_far[it].header.releases.clone()));
                self.append(
                    draft.sealed(&Ruling { released, ..ruling(so_far, &seals, &draft, &[]) }),
                );
            }
        }
    }

    /// The voids of a draft that are not in the record yet.
    fn new_voids(&self, draft: &Row) -> Vec<Stop> {
        let graph = &self.so_far;
        let is_new =
            |&id: &FileId| !graph.ledger.voids_on(&draft.id).any(|it| it.file == graph[id].name);
        let stop = |id: FileId| {
            Stop::void(&graph[id].name, &draft.terms, ruling(graph, &[id], draft, &[]))
        };
        graph.answers_on(draft).voids.into_iter().filter(is_new).map(stop).collect()
    }

    /// Applies the Captain's answers to the rows that are in the ledger already.
    fn answer_rows(&mut self) {
        let (graph, mut places) = (&self.so_far.graph, Vec::<RowId>::new());
        let ledger = &graph.ledger;
        for (subject, answers) in &self.so_far.answers.open {
            let has_void = answers.iter().any(|&id| graph[id].role == Role::Void);
            let rows: Vec<RowId> = match subject {
                Subject::Id(id) => ledger.keystone(id).into_iter().collect(),
                Subject::Joint(name) => ledger.of_joint(name).collect(),
            };
            places.extend(rows.into_iter().filter(|&at| has_void || !ledger[at].is_sealed));
        }
        places.retain(|&place| ledger.revocation(place).is_none());
        for place in ledger.sorted_by_id(places) {
            let (so_far, row) = (&self.so_far, &self.so_far.ledger[place]);
            let (answers, holds) = (so_far.answers_on(row), so_far.holds_on(row));
            let seals = overruling(so_far, &answers.seals, &holds);
            let may_seal = !seals.is_empty() && !row.is_sealed && so_far.answers.unread.is_none();
            if !answers.voids.is_empty() {
                self.append(row.revocation(&ruling(so_far, &answers.voids, row, &[])));
            } else if may_seal && so_far.is_under_review(place) {
                self.append(row.sealed(&ruling(so_far, &seals, row, &holds)));
            }
        }
    }

    /// Revokes the rows that one clone derived from a joint that was voided on another.
    fn void_rows(&mut self) {
        let ledger = &self.so_far.ledger;
        let named = ledger.stops().filter_map(|stop| ledger.get(stop.keystone.as_ref()?));
        for place in ledger.sorted_by_id(named.filter(|&it| ledger.revocation(it).is_none())) {
            let row = &self.so_far.ledger[place];
            if let Some(void) =
                recorded_voids(&self.so_far, row, &[]).into_iter().min_by_key(|it| &it.file)
            {
                self.append(row.revocation(&void.ruling()));
            }
        }
    }

    /// A seal that releases a hold on a sealed keystone gets a row too, which keeps its conditions.
    fn release_rows(&mut self) {
        let ledger = &self.so_far.ledger;
        let held = self
            .so_far
            .stops
            .by_row
            .keys()
            .copied()
            .filter(|&it| ledger[it].is_sealed && ledger.is_in_force(it));
        for place in ledger.sorted_by_id(held) {
            let (so_far, row) = (&self.so_far, &self.so_far.ledger[place]);
            let mut holds = so_far.stops.by_row[&place].clone();
            holds.retain(|&it| !row.released.contains(&so_far[it].name));
            let copy = |seal: FileId| {
                let released = Vec::from_iter(
                    holds.iter().copied().filter(|&hold| releases(so_far, seal, hold)),
                );
                (!released.is_empty()).then(|| row.sealed(&ruling(so_far, &[seal], row, &released)))
            };
            let copies = Vec::from_iter(so_far.answers_on(row).seals.into_iter().filter_map(copy));
            copies.into_iter().for_each(|copy| self.append(copy));
        }
    }

    fn keep(&mut self, stops: Vec<Stop>) {
        stops.into_iter().for_each(|stop| self.so_far.graph.ledger.push_due_stop(stop));
    }

    fn route(&self, joint: FileId, awaits_ids: bool) -> Result<Outcome, Need> {
        let Self { so_far: Judgement { graph, answers, stops, .. }, lines, precedents } = self;
        Router { graph, answers, stops, lines, precedents }.route(joint, awaits_ids)
    }

    /// Judges each joint after those that it builds on. Joints with the same parties and sentence
    /// go to the Captain together, so those that agents may ratify alone are judged last.
    fn settle(&mut self, queue: Vec<FileId>) {
        let files = self.so_far.files;
        let mut ready = VecDeque::from(queue);
        let mut routine = Routine::default();
        let mut parked: HashMap<Need, Vec<FileId>> = HashMap::default();
        let (mut awaits_ids, mut captain_bound) = (true, 0);
        loop {
            let (id, outcome) = if let Some(id) = ready.pop_front() {
                routine.is_unawaited = false;
                match self.route(id, awaits_ids) {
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
                let fresh = (seen != captain_bound || replaces).then(|| self.route(id, false));
                (id, fresh.and_then(Result::ok).unwrap_or(outcome))
            } else if std::mem::take(&mut awaits_ids) {
                let for_ids = parked.extract_if(|need, _| matches!(need, Need::Id(_)));
                ready.extend(files.sorted(for_ids.flat_map(|it| it.1)));
                continue;
            } else {
                break;
            };
            let outcome = drift_guard::check(&self.so_far, &self.so_far.answers, id, outcome);
            if matches!(outcome.state, State::Pending(_) | State::Voided | State::Sealed(_)) {
                captain_bound += 1;
            }
            let derived = outcome.draft.as_ref().map(|row| Need::Id(row.id.clone()));
            for need in derived.into_iter().chain([Need::Joint(id)]) {
                ready.extend(parked.remove(&need).into_iter().flatten());
            }
            self.record(id, outcome);
        }
        for id in parked.into_values().flatten() {
            let message = "this joint builds on joints that supersede each other in a circle";
            let violation =
                Rule::Joint.at(None, message, "a joint can supersede only earlier ones");
            self.record(id, Outcome { violations: vec![violation], ..Outcome::default() });
        }
    }

    fn record(&mut self, joint: FileId, outcome: Outcome) {
        let Judgement { graph, answers, .. } = &self.so_far;
        // An identical copy elsewhere may have brought the row already.
        let draft = outcome.draft.as_ref().filter(|_| !graph.is_ratified(joint));
        let (mut row, mut voids) = (None, Vec::new());
        let stamped = |draft: &Row| draft.stamped(graph.time(&graph[joint]));
        match (draft, &outcome.state) {
            (Some(draft), State::SelfRatified) => row = Some(stamped(draft)),
            (Some(draft), State::Sealed(ruling)) => row = Some(stamped(draft).sealed(ruling)),
            (Some(draft), State::Pending(_)) => {
                self.precedents.note(graph, answers, draft, Fate::Pending)
            }
            (Some(draft), State::Voided) => {
                voids = self.new_voids(draft);
                self.precedents.note(graph, answers, draft, Fate::Voided)
            }
            _ => {}
        }
        self.so_far.graph.add_outcome(joint, outcome);
        row.into_iter().for_each(|row| self.append(row));
        self.keep(voids);
    }

    fn append(&mut self, row: Row) {
        // No row is written that a reader would set aside.
        let answered =
            row.revokes.as_ref().and_then(|id| self.so_far.ledger.row(id)).unwrap_or(&row);
        if row.is_sealed && row.proof_by(answered, &self.so_far.config.trust).is_err() {
            return;
        }
        self.so_far.due_rows.push((self.so_far.graph.add_row(row.clone()), row));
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
