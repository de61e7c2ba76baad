//! What is worked out once for a thread, however many questions need it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use loom_format::{Code, RowId};

use crate::files::FileId;

/// What is looked for at or below a file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    InRow,
    /// Of this party's, or of anyone's.
    Turn(Option<Code>),
    /// Looked for at or above the file.
    Citing(RowId),
    Objection(Code),
    Side(Code),
    LastSide(Code),
    /// To the sentence with this key, or to any.
    LastingConsent(Code, Option<String>),
}

/// The files that have been visited, and the sentences in them.
type Met = (HashSet<FileId>, HashSet<String>);

/// Searches that share what they have found.
#[derive(Default)]
pub(super) struct Searches {
    found: RefCell<HashMap<(Sought, FileId), Option<FileId>>>,
    sentences: RefCell<HashMap<Sought, Met>>,
}

#[derive(Default)]
pub(super) struct Memo {
    pub(super) on_cycle: RefCell<HashMap<FileId, bool>>,
    pub(super) settled: Searches,
    /// It is emptied when a new id links files that were not linked.
    pub(super) later: Searches,
    /// Asked for only once all is judged.
    pub(super) outcomes_of_thread: RefCell<HashMap<FileId, Rc<[RowId]>>>,
    /// Likewise.
    pub(super) origins: RefCell<HashMap<FileId, Option<FileId>>>,
    pub(super) suggestions_made: Cell<usize>,
    pub(super) plain_files: RefCell<HashMap<String, bool>>,
}

impl Searches {
    /// A file that `is_it`: `start`, or one to which `next` leads from there.
    pub(super) fn find(
        &self,
        sought: &Sought,
        start: FileId,
        next: impl Fn(FileId) -> Vec<FileId>,
        is_it: impl Fn(FileId) -> bool,
    ) -> Option<FileId> {
        let key = |id: FileId| (sought.clone(), id);
        let (mut came_from, mut pending) = (HashMap::from_iter([(start, None)]), vec![start]);
        while let Some(at) = pending.pop() {
            let known = self.found.borrow().get(&key(at)).copied();
            if let Some(found) = known.unwrap_or_else(|| is_it(at).then_some(at)) {
                let way_back = std::iter::successors(Some(at), |id| came_from[id]);
                self.found.borrow_mut().extend(way_back.map(|id| (key(id), Some(found))));
                return Some(found);
            }
            for child in if known.is_none() { next(at) } else { Vec::new() } {
                came_from.entry(child).or_insert_with(|| {
                    pending.push(child);
                    Some(at)
                });
            }
        }
        self.found.borrow_mut().extend(came_from.into_keys().map(|id| (key(id), None)));
        None
    }

    /// `false` only if `sentence_of` gives this sentence for no file at or below `start`.
    pub(super) fn may_meet(
        &self,
        sought: Sought,
        start: FileId,
        sentence: &str,
        next: impl Fn(FileId) -> Vec<FileId>,
        sentence_of: impl Fn(FileId) -> Option<String>,
    ) -> bool {
        let mut all = self.sentences.borrow_mut();
        let ((visited, met), mut pending) = (all.entry(sought).or_default(), vec![start]);
        while let Some(at) = pending.pop() {
            if visited.insert(at) {
                met.extend(sentence_of(at));
                pending.extend(next(at));
            }
        }
        met.contains(sentence)
    }
}
