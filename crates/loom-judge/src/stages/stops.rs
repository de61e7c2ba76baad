//! What can stop a joint: objections, holds and voids, from any folder. One with an error makes
//! all that it may be meant for wait.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use loom_format::artifact::sentence_key;
use loom_format::text::{clip, loose, tidy};
use loom_format::{Artifact, Code, Reference, Role, Row, RowId, Rule, Verdict, reach};

use super::answers::{AnswerIndex, is_doubtful, releases};
use crate::drift::hold_file;
use crate::files::{FileId, Target};
use crate::graph::{Graph, Walk};
use crate::outcome::Reason;

pub(crate) struct Stops {
    /// It is worked out when a joint first needs it.
    standing: RefCell<Option<Rc<Standing>>>,
    /// The holds on rows that are on disk. A void that does not count is one too.
    pub(crate) by_row: HashMap<RowId, Vec<FileId>>,
}

/// The stops that have not been withdrawn.
#[derive(Default)]
pub(crate) struct Standing {
    /// From a file to the stops that cite it.
    citing: HashMap<FileId, Vec<FileId>>,
    /// The joints with no row that a stop cites, by their sentences.
    stopped: HashMap<String, Vec<FileId>>,
    /// The holds on what has no row, by the loose form of its sentence.
    held: HashMap<String, Vec<FileId>>,
    /// Those that have an error, and the files that may be stops and cannot be read.
    broken: Vec<FileId>,
}

pub(crate) fn is_broken(graph: &Graph, stop: FileId) -> bool {
    let file = &graph[stop];
    match file.is_answer() {
        true => file.is_broken && file.role == Role::Void,
        // A withdrawal of someone else's file may be meant to take back a consent to it.
        false => graph.has_error_where(stop, |rule| {
            rule != Rule::Authority || (file.is_withdrawal && !graph.is_settled(stop))
        }),
    }
}

/// The loose sentences that a hold stands against, wherever they come back.
pub(crate) fn held_sentences(graph: &Graph, hold: FileId) -> Vec<String> {
    let is_hold = graph[hold].is_hold() && !graph[hold].is_guards_hold();
    let cited = graph.parents(hold).into_iter().filter(|&it| is_hold && !graph.is_settled(it));
    graph.stands_for(cited).into_iter().map(loose).collect()
}

/// Whether a file that has an error, or cannot be read, may be meant to stop this joint.
fn may_stop(graph: &Graph, stop: FileId, joint: FileId, walk: &Walk) -> bool {
    let (file, other) = (&graph[stop], &graph[joint]);
    let (own, its) = (file.stamp.as_ref(), other.stamp.as_ref());
    let has_its_slug = own.zip(its).is_some_and(|(own, its)| {
        [&its.slug, &other.topic()].iter().any(|it| loose(it) == loose(&own.slug))
    });
    let named = || file.header.cites.iter().chain(&file.header.withdraws);
    let names_it = |reference: &Reference| match graph
        .resolve(file.folder(), reference)
        .map(|it| graph.subject(it))
    {
        Ok(target) => target.file().is_some_and(|it| it == joint || walk.members.contains(&it)),
        Err(_) => {
            has_its_slug
                || graph.is_by_party(stop, joint)
                || its.is_some_and(|its| reference.text.contains(&its.moment.digits()))
        }
    };
    let names_nothing = named().next().is_none();
    match file.role {
        Role::Inert => true,
        role if role.is_stop() => {
            names_nothing || file.folder() == other.folder() || named().any(names_it)
        }
        _ if file.is_withdrawal => {
            graph.is_by_party(stop, joint) && (names_nothing || named().any(names_it))
        }
        _ => {
            has_its_slug
                && graph.is_by_party(stop, joint)
                && !walk.members.contains(&stop)
                && !graph.is_in_row(stop)
        }
    }
}

impl Standing {
    fn find(graph: &Graph) -> Self {
        let stops = graph.agenda.iter().copied().filter(|&id| graph.files.may_stop(id));
        let mut found = Self::default();
        for id in graph.files.sorted(stops.filter(|&id| !graph.is_withdrawn(id))) {
            found.broken.extend(is_broken(graph, id).then_some(id));
            if !graph[id].role.is_stop() {
                continue;
            }
            for sentence in held_sentences(graph, id) {
                found.held.entry(sentence).or_default().push(id);
            }
            for parent in graph.parents(id) {
                found.citing.entry(parent).or_default().push(id);
                let is_undecided = graph[parent].role == Role::Joint && !graph.is_ratified(parent);
                if let Some(sentence) =
                    graph[parent].agreement().filter(|_| is_undecided && !graph[id].is_answer())
                {
                    found.stopped.entry(sentence_key(sentence)).or_default().push(parent);
                }
            }
        }
        found
    }

    /// The first broken stop for which a joint has to wait.
    pub(crate) fn broken_for(&self, graph: &Graph, joint: FileId, walk: &Walk) -> Option<FileId> {
        self.broken.iter().copied().find(|&stop| may_stop(graph, stop, joint, walk))
    }

    pub(crate) fn citing(&self, id: FileId) -> impl Iterator<Item = FileId> + '_ {
        self.citing.get(&id).into_iter().flatten().copied()
    }

    /// The stops that cite a joint or a file of its walk, in order of path. Those on an earlier
    /// stamping of the same consents count too, and so do the holds on the same sentence. Otherwise
    /// stamping or sending it again would shed them.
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
        found.extend(
            (!self.held.is_empty())
                .then(|| self.held.get(&loose(sentence)))
                .flatten()
                .into_iter()
                .flatten(),
        );
        graph.files.sorted(found)
    }
}

impl Stops {
    /// Holds are few, so they are followed to their rows.
    pub(crate) fn find(graph: &Graph, answers: &AnswerIndex) -> Self {
        let holds = graph.on_agenda(Role::Hold).chain(graph.on_agenda(Role::Void));
        let holds = holds.filter(|&id| !graph.is_withdrawn(id));
        let onward = |id| if graph.ends_walk(id) { Vec::new() } else { graph.children(id) };
        let mut by_row: HashMap<RowId, Vec<FileId>> = HashMap::default();
        for hold in graph.files.sorted(holds) {
            let joints = reach(graph.parents(hold), onward).into_iter();
            let pruned = graph.targets(hold).into_iter().filter_map(Target::keystone);
            for place in joints.flat_map(|id| graph.ledger.of_joint(&graph[id].name)).chain(pruned)
            {
                let row = &graph.ledger[place];
                if graph[hold].is_hold()
                    || (graph.ledger.revocation(place).is_none()
                        && is_doubtful(graph, answers, hold, row))
                {
                    by_row.entry(place).or_default().push(hold);
                }
            }
        }
        Self { standing: RefCell::default(), by_row }
    }

    pub(crate) fn standing(&self, graph: &Graph) -> Rc<Standing> {
        Rc::clone(self.standing.borrow_mut().get_or_insert_with(|| Standing::find(graph).into()))
    }

    /// A stop may cite an id that was derived only after the stops had been looked at. If one that
    /// seemed broken is so no longer, they are forgotten, and this gives `true`.
    pub(crate) fn forget_if_outdated(&mut self, graph: &Graph) -> bool {
        self.standing
            .get_mut()
            .take_if(|it| it.broken.iter().any(|&id| !is_broken(graph, id)))
            .is_some()
    }

    /// The holds on a keystone in force that the Captain has not released.
    pub(crate) fn on_row(&self, graph: &Graph, answers: &AnswerIndex, place: RowId) -> Vec<FileId> {
        let holds = self
            .by_row
            .get(&place)
            .filter(|_| graph.ledger.is_in_force(place) || graph.ledger.is_contested(place));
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
    file.author() == Some(Code::AXM) && file.name.starts_with(&hold_file::hold_start(&row.terms))
}

/// `None` for an objection.
pub(crate) fn verdict(stop: &Artifact) -> Option<Verdict> {
    (stop.role != Role::Objection)
        .then(|| if stop.is_veto() { Verdict::Void } else { Verdict::Hold })
}

/// A stop, as a reason for the Captain.
pub(crate) fn reason(stop: &Artifact) -> Reason {
    let words = stop.header.words.as_deref();
    match words.and_then(|words| words.lines().next()).filter(|_| stop.is_guards_hold()) {
        Some(summary) => Reason::Drift(clip(summary, 600).into_owned()),
        None if stop.is_answer() => Reason::DoubtfulVoid(stop.name.clone()),
        None => Reason::Stopped {
            verdict: verdict(stop),
            name: stop.name.clone(),
            words: words.map(|it| clip(&tidy(it), 200).into_owned()),
        },
    }
}
