//! What can stop a joint: objections, holds, and auditors' voids. One with an error stops everything
//! in its folder, since nobody can tell what it was meant for.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use loom_format::artifact::sentence_key;
use loom_format::text::{clip, tidy};
use loom_format::{Artifact, Code, Role, Row, RowId, Rule, Verdict, reach};

use super::answers::{AnswerIndex, releases};
use crate::drift::hold_file;
use crate::files::{FileId, Target};
use crate::graph::{Graph, Walk};
use crate::outcome::Reason;

pub(crate) struct Stops {
    /// Each is worked out when a joint of that folder first needs it.
    by_folder: RefCell<HashMap<String, Rc<FolderStops>>>,
    /// The agents' holds on rows that are on disk.
    pub(crate) by_row: HashMap<RowId, Vec<FileId>>,
}

/// The stops that count in one folder.
#[derive(Default)]
pub(crate) struct FolderStops {
    /// From a file to the stops that cite it.
    citing: HashMap<FileId, Vec<FileId>>,
    /// The joints with no row that a stop cites, by their sentences.
    stopped: HashMap<String, Vec<FileId>>,
    pub(crate) objectors: Vec<Code>,
    /// The first stop with an error.
    pub(crate) broken: Option<FileId>,
}

pub(crate) fn is_broken(graph: &Graph, stop: FileId) -> bool {
    graph.has_error_where(stop, |rule| rule != Rule::Authority)
}

impl FolderStops {
    fn find(graph: &Graph, folder: &str) -> Self {
        let live = |folder: &str| {
            let stops = graph.files.stops_in(folder).iter().copied();
            let stops = stops.filter(|id| graph.agenda.contains(id));
            let stands = |&id: &FileId| !graph[id].is_answer() && !graph.is_withdrawn(id);
            graph.files.sorted(stops.filter(stands))
        };
        let own = live(folder);
        let mut found = Self {
            broken: own.iter().copied().find(|&id| is_broken(graph, id)),
            ..Self::default()
        };
        // A hold that cites a notice is naturally dropped beside it.
        let beside_notices = live(&graph.config.paths.inbox).into_iter();
        for id in own.into_iter().chain(beside_notices.filter(|&id| graph[id].is_hold())) {
            let objector = graph[id].author().filter(|_| graph[id].role == Role::Objection);
            found.objectors.extend(objector.filter(|it| !found.objectors.contains(it)));
            for parent in graph.parents(id) {
                found.citing.entry(parent).or_default().push(id);
                let is_undecided = graph[parent].role == Role::Joint && !graph.is_ratified(parent);
                if let Some(sentence) = graph[parent].agreement().filter(|_| is_undecided) {
                    found.stopped.entry(sentence_key(sentence)).or_default().push(parent);
                }
            }
        }
        found
    }

    pub(crate) fn citing(&self, id: FileId) -> impl Iterator<Item = FileId> + '_ {
        self.citing.get(&id).into_iter().flatten().copied()
    }

    /// The stops that cite a joint or a file of its walk, in order of path. Those on an earlier
    /// stamping of the same consents count too, or stamping again would shed them.
    pub(crate) fn on(
        &self,
        graph: &Graph,
        joint: FileId,
        sentence: &str,
        walk: &Walk,
    ) -> Vec<FileId> {
        let cited = walk.files.iter().copied().chain([joint]);
        let mut found: Vec<FileId> = cited.flat_map(|id| self.citing(id)).collect();
        let twins = (!self.stopped.is_empty()).then(|| self.stopped.get(&sentence_key(sentence)));
        for &twin in twins.flatten().into_iter().flatten().filter(|&&twin| twin != joint) {
            let mut shared = graph.walk(twin).files;
            shared.retain(|id| walk.members.contains(id));
            let bears = |&stop: &FileId| {
                let is_own_word =
                    graph[stop].role == Role::Objection && graph.is_by_party(stop, joint);
                shared.iter().any(|&id| !is_own_word || graph[id].author() == graph[stop].author())
            };
            found.extend(self.citing(twin).filter(bears));
        }
        graph.files.sorted(found)
    }
}

impl Stops {
    /// Holds are few, so they are followed to their rows.
    pub(crate) fn find(graph: &Graph) -> Self {
        let holds = graph.on_agenda(Role::Hold).chain(graph.on_agenda(Role::Void));
        let holds = holds.filter(|&id| graph[id].is_hold() && !graph.is_withdrawn(id));
        let onward = |id| if graph.ends_walk(id) { Vec::new() } else { graph.children(id) };
        let mut by_row: HashMap<RowId, Vec<FileId>> = HashMap::default();
        for hold in graph.files.sorted(holds) {
            let is_near = |id: &FileId| {
                graph[hold].is_in_inbox || graph[*id].folder() == graph[hold].folder()
            };
            let joints = reach(graph.parents(hold), onward).into_iter().filter(is_near);
            let pruned = graph.targets(hold).into_iter().filter_map(Target::keystone);
            for place in joints.flat_map(|id| graph.ledger.of_joint(&graph[id].name)).chain(pruned)
            {
                by_row.entry(place).or_default().push(hold);
            }
        }
        Self { by_folder: RefCell::default(), by_row }
    }

    pub(crate) fn in_folder(&self, graph: &Graph, folder: &str) -> Rc<FolderStops> {
        let mut known = self.by_folder.borrow_mut();
        let entry = known.entry(folder.to_owned());
        Rc::clone(entry.or_insert_with(|| FolderStops::find(graph, folder).into()))
    }

    /// A stop may cite an id that was derived only after its folder had been looked at. If one that
    /// seemed broken is so no longer, every folder is forgotten, and this gives `true`.
    pub(crate) fn forget_if_outdated(&mut self, graph: &Graph) -> bool {
        let known = self.by_folder.get_mut();
        let is_outdated = known.values().filter_map(|it| it.broken).any(|id| !is_broken(graph, id));
        known.retain(|_, _| !is_outdated);
        is_outdated
    }

    /// The holds on a keystone in force that the Captain has not released.
    pub(crate) fn on_row(&self, graph: &Graph, answers: &AnswerIndex, place: RowId) -> Vec<FileId> {
        let holds = self.by_row.get(&place).filter(|_| graph.ledger.is_in_force(place));
        let row = &graph.ledger[place];
        let seals = LazyCell::new(|| answers.on(graph, row).seals);
        let is_released = |&hold: &FileId| {
            // Another clone may have held it, unseen by the one on which it was sealed.
            let is_lifted = || {
                is_drift_hold(&graph[hold], row)
                    || seals.iter().any(|&it| releases(graph, it, hold))
            };
            row.released.contains(&graph[hold].name) || (row.is_sealed && is_lifted())
        };
        holds.into_iter().flatten().copied().filter(|hold| !is_released(hold)).collect()
    }

    /// Whether a row is before the Captain: it is held; or it has no seal, and would displace one
    /// or has a notice, as when one clone held the joint and another ratified it.
    pub(crate) fn is_under_review(
        &self,
        graph: &Graph,
        answers: &AnswerIndex,
        place: RowId,
    ) -> bool {
        let (ledger, row) = (&graph.ledger, &graph.ledger[place]);
        let is_noticed =
            || ledger.is_contested(place) || graph.files.notices(&row.id).next().is_some();
        ((!row.is_sealed && is_noticed()) || !self.on_row(graph, answers, place).is_empty())
            && ledger.revocation(place).is_none()
    }
}

/// Whether this is the drift guard's own hold on a row or a draft.
pub(crate) fn is_drift_hold(file: &Artifact, row: &Row) -> bool {
    file.author() == Some(Code::AXM) && file.name == hold_file::hold_name(&row.terms)
}

/// `None` for an objection.
pub(crate) fn verdict(stop: &Artifact) -> Option<Verdict> {
    stop.is_hold().then(|| if stop.is_veto() { Verdict::Void } else { Verdict::Hold })
}

/// A stop, as a reason for the Captain.
pub(crate) fn reason(stop: &Artifact) -> Reason {
    let words = stop.header.words.as_deref();
    match words.and_then(|words| words.lines().next()).filter(|_| stop.is_guards_hold()) {
        Some(summary) => Reason::Drift(clip(summary, 600).into_owned()),
        None => Reason::Stopped {
            verdict: verdict(stop),
            name: stop.name.clone(),
            words: words.map(|it| clip(&tidy(it), 200).into_owned()),
        },
    }
}
