//! The rules of the protocol: threads, consent, routing and the Captain's answers.
//!
//! A [`Weave`] is one judgement of a root's files and ledger. It touches no file. It judges only
//! what is still undecided and answers every other question on demand, so a pass costs little
//! however much has been settled.

mod agenda;
mod answers;
mod brakes;
mod comparisons;
mod consent;
mod deeds;
mod descent;
mod drift;
mod drift_reports;
mod exhibits;
mod files;
mod findings;
mod frames;
mod holds;
pub mod inbox;
mod judge;
mod links;
mod loops;
pub mod news;
pub mod open;
pub mod overview;
mod plan;
mod precedent;
mod ratified;
pub mod round;
mod route;
mod soundness;
mod stub;
pub mod task;
mod task_reports;
pub mod thread;
mod verdict;
mod vicinity;
mod walk;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

pub use files::{FileId, Files, Reader};
pub use judge::State;
pub use links::Target;
pub use plan::{Action, Effect, Write};
pub use stub::Stub;
pub use task_reports::TASK_RULE;

use crate::config::Config;
use crate::drift::GuardModels;
use loom_format::artifact::Role;
use loom_format::keystone::{Ledger, Line, RowId};

/// What a judgement reads, apart from the ledger.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub files: &'a Files,
    pub config: &'a Config,
    /// The root's absolute path, for references that spell it out.
    pub location: &'a str,
    /// Whether a plain file lies at a path from the root. Never asked of the Captain's lane.
    pub exists: &'a dyn Fn(&str) -> bool,
    /// The drift guard's models, if the root names any.
    pub gauge: Option<&'a dyn GuardModels>,
}

pub struct Weave<'a> {
    scene: Scene<'a>,
    pub files: &'a Files,
    agenda: agenda::Agenda,
    /// Gains the rows that this judgement derives. The plan says to append them.
    ledger: &'a mut Ledger,
    /// Rows from here on are not on disk yet.
    first_new_row: RowId,
    new_rows: Vec<(RowId, Action)>,
    /// The joints that had no row when the judgement began.
    outcomes: HashMap<FileId, judge::Outcome>,
    /// How many of those are on each line.
    undecided_lines: HashMap<Line, usize>,
    /// The ids that they have, or would have if ratified.
    derived: HashMap<String, FileId>,
    answers: answers::Answers,
    /// The agents' holds on rows that were on disk.
    held: HashMap<RowId, Vec<FileId>>,
    memo: Memo,
}

/// Answers that hold for one judgement, and cost too much to work out twice.
#[derive(Default)]
struct Memo {
    on_cycle: RefCell<HashMap<FileId, bool>>,
    settled: RefCell<HashMap<FileId, bool>>,
    brakes: RefCell<HashMap<String, Rc<brakes::Brakes>>>,
    before_captain: OnceCell<RefCell<precedent::BeforeCaptain>>,
    /// The seals that are off the agenda.
    spent_seals: OnceCell<answers::Answers>,
    suggestions_made: Cell<usize>,
    tasks: OnceCell<task::Drafts>,
}

impl<'a> Weave<'a> {
    pub fn judge(scene: Scene<'a>, ledger: &'a mut Ledger) -> Self {
        let mut weave = Self {
            scene,
            files: scene.files,
            agenda: scene.files.agenda(ledger, &scene.config.paths.decided()),
            first_new_row: ledger.len() as RowId,
            ledger,
            new_rows: Vec::new(),
            outcomes: HashMap::default(),
            undecided_lines: HashMap::default(),
            derived: HashMap::default(),
            answers: answers::Answers::default(),
            held: HashMap::default(),
            memo: Memo::default(),
        };
        let open = weave.agenda.seals.iter().copied().chain(scene.files.in_role(Role::Void));
        weave.answers = weave.read_answers(open);
        weave.held = weave.find_held_rows();
        weave.answer_rows();
        weave.judge_joints();
        weave
    }

    pub fn ledger(&self) -> &Ledger {
        self.ledger
    }

    /// How many rows this judgement has added to the ledger in memory.
    pub fn new_row_count(&self) -> usize {
        self.new_rows.len()
    }

    /// Whether a row was on disk when this judgement began.
    pub fn is_written(&self, place: RowId) -> bool {
        place < self.first_new_row
    }

    pub fn config(&self) -> &'a Config {
        self.scene.config
    }
}
