//! The agenda, kept between judgements, so that judging grows with a change and not with the root.
//!
//! A file for which nothing is due, such as a joint that awaits the Captain, can **rest**. It wakes
//! when anything in its vicinity changes, or anything that is tied to that. Files rest and wake a
//! whole vicinity at a time, so what is awake is judged just as it would be among all the others.

use foldhash::{HashMap, HashSet};
use loom_format::keystone::Reading;
use loom_format::text::{loose, nfc};
use loom_format::{Artifact, Line, Role, RowId, path};

use crate::agenda::{self, Agenda};
use crate::files::{Change, FileId};
use crate::inputs::JudgeInputs;
use crate::judge::judge_agenda;
use crate::judgement::Judgement;
use crate::outcome::State;
use crate::stages::precedent::{Twins, twins};
use crate::stages::{drift_guard, lineage, stops};
use crate::vicinity::{Member, Vicinity};

/// Where a vicinity is this many times as large as all that rests, judging it all costs less.
const MOST_VISITS_A_FILE: usize = 16;

/// The ways in which files that do not name each other bear on each other.
#[derive(PartialEq, Eq, Hash)]
enum Tie {
    Line(Line),
    Twins(Twins),
    /// The loose form of a sentence, which a hold stops whoever the parties are.
    Sentence(String),
}

fn ties_of(file: &Artifact) -> impl Iterator<Item = Tie> {
    let has_twins = matches!(file.role, Role::Joint | Role::Notice | Role::Void);
    let sentence = file.agreement().filter(|_| has_twins);
    let line = (file.role == Role::Joint).then(|| Tie::Line(lineage::line_of(file)));
    let ties =
        sentence.map(|it| [Tie::Twins(twins(&file.parties(), it)), Tie::Sentence(loose(it))]);
    line.into_iter().chain(ties.into_iter().flatten())
}

#[derive(Default)]
pub struct Backlog {
    /// Which reading of the ledger it is for, and how many rows that had.
    seen: Option<(Reading, RowId)>,
    awake: Agenda,
    resting: HashSet<FileId>,
    /// At least the resting files, under each of their ties.
    tied: HashMap<Tie, HashSet<FileId>>,
}

impl Backlog {
    /// Takes in what has happened since the last call. `changes` is from [`crate::Files::take_changes`].
    pub fn catch_up(&mut self, inputs: JudgeInputs<'_>, changes: Option<Vec<Change>>) {
        let JudgeInputs { files, ledger, .. } = inputs;
        let now = (ledger.reading(), ledger.all().end);
        let known_rows = self.seen.replace(now).filter(|it| it.0 == now.0).map(|it| it.1);
        let Some((changes, known_rows)) = changes.zip(known_rows) else {
            let awake = agenda::among(inputs, files.unordered());
            return *self = Self { seen: Some(now), awake, ..Self::default() };
        };
        for change in &changes {
            self.resting.remove(&change.id);
            self.awake.insert(change.id);
        }
        self.awake.retain(|&id| files.contains(id));
        if !self.resting.is_empty() {
            let mut near = Vicinity::new(files, ledger);
            near.add_rows(known_rows..now.1);
            for change in &changes {
                near.add_name(&nfc(path::name(&change.path)));
                near.add_files(files.linked_to(&change.stub));
            }
            self.wake(near);
        }
        self.awake = agenda::among(inputs, self.awake.iter().copied());
    }

    /// The same judgement as [`crate::judge`] gives.
    pub fn judge_all<'a>(&self, inputs: JudgeInputs<'a>) -> Judgement<'a> {
        judge_agenda(inputs, self.awake.iter().chain(&self.resting).copied().collect())
    }

    /// A judgement with the plan and the receipts of the whole root. Its states and findings hold
    /// only for what has changed, and for the files with the names in `also`.
    pub fn judge_changes<'a>(&mut self, inputs: JudgeInputs<'a>, also: &[&str]) -> Judgement<'a> {
        let mut near = Vicinity::new(inputs.files, inputs.ledger);
        also.iter().for_each(|name| near.add_name(&nfc(name)));
        self.wake(near);
        loop {
            let (judgement, resting) =
                (judge_agenda(inputs, self.awake.clone()), self.resting.len());
            // Only now is it known which ids and rows the change has brought.
            if resting > 0 {
                let stops =
                    judgement.agenda.iter().copied().filter(|&id| inputs.files.may_stop(id));
                self.wake_around(&judgement, stops.chain(judgement.judged()).collect());
            }
            if self.resting.len() == resting {
                return judgement;
            }
        }
    }

    /// Lets rest what can. Nothing may be due by this judgement, which is the last one of the root.
    pub fn rest(&mut self, judgement: &Judgement) {
        let can_rest = |&id: &FileId| match judgement.outcomes.get(&id) {
            Some(outcome) => match outcome.state {
                State::Voided | State::Withdrawn => true,
                // The models compare a joint with every keystone.
                State::Pending(_) => {
                    judgement.models.is_none()
                        || drift_guard::to_measure(judgement, outcome).is_none()
                }
                _ => false,
            },
            // A void that gives no sentence bears on every joint of its minute.
            None => {
                !(judgement[id].role == Role::Void && judgement[id].agreement().is_none())
                    || judgement[id].is_hold()
            }
        };
        let (calm, restless): (Vec<FileId>, _) = self.awake.iter().copied().partition(can_rest);
        for id in calm {
            let held = stops::held_sentences(judgement, id).into_iter().map(Tie::Sentence);
            for tie in ties_of(&judgement[id]).chain(held) {
                self.tied.entry(tie).or_default().insert(id);
            }
            self.awake.remove(&id);
            self.resting.insert(id);
        }
        self.wake_around(judgement, restless);
    }

    pub fn wake_all(&mut self) {
        self.awake.extend(self.resting.drain());
        self.tied.clear();
    }

    /// Wakes what bears on these files, and on whatever else in a judgement can change unseen.
    fn wake_around(&mut self, judgement: &Judgement, ids: Vec<FileId>) {
        let (files, ledger) = (judgement.files, &judgement.ledger);
        let is_hidden = files.in_role(Role::Inert).any(|folder| files[folder].is_unread);
        if is_hidden || judgement.answers.unread.is_some() {
            return self.wake_all();
        }
        let mut near = Vicinity::new(files, ledger);
        for stop in judgement.agenda.iter().copied().filter(|&id| files.may_stop(id)) {
            if stops::is_broken(judgement, stop) && !judgement.is_withdrawn(stop) {
                return self.wake_all();
            }
            let held = stops::held_sentences(judgement, stop).into_iter();
            let tied = held.filter_map(|it| self.tied.get(&Tie::Sentence(it))).flatten();
            near.add_files(
                tied.copied().filter(|it| self.resting.contains(it) && ids.contains(&stop)),
            );
        }
        ids.iter().filter_map(|&id| judgement.draft(id)).for_each(|row| near.add_name(&row.id));
        judgement.plain_files().iter().for_each(|(cited, _)| near.add_name(path::name(cited)));
        near.add_files(ids);
        near.add_rows(judgement.due_rows.iter().map(|it| it.0).chain(ledger.contested()));
        self.wake(near);
    }

    fn wake(&mut self, mut near: Vicinity<'_>) {
        let (files, ledger) = (near.files, near.ledger);
        for _ in 0..MOST_VISITS_A_FILE * self.resting.len() {
            let ties = match near.next() {
                None => return,
                Some(Member::File(id)) => {
                    self.awake.extend(self.resting.take(&id));
                    ties_of(&files[id]).collect()
                }
                Some(Member::Row(place)) => {
                    let terms = &ledger[place].terms;
                    vec![
                        Tie::Line(terms.line()),
                        Tie::Twins(twins(&terms.parties, &terms.agreement)),
                    ]
                }
            };
            let tied = ties.iter().filter_map(|tie| self.tied.remove(tie)).flatten();
            near.add_files(tied.filter(|id| self.resting.contains(id)));
        }
        self.wake_all();
    }
}
