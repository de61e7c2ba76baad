//! The Captain's seals and voids: what each one is about, and which of them count.

use std::cell::OnceCell;

use foldhash::HashMap;
use loom_format::keystone::{Answer, Ruling};
use loom_format::{KeystoneId, Reference, Role, Row, Rule, Violation};

use crate::files::{FileId, Target};
use crate::graph::{Graph, joint_name};

/// What an answer is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    Id(KeystoneId),
    /// A joint by its file name, which binds only while it has had a single id.
    Joint(String),
}

type BySubject = HashMap<Subject, Vec<FileId>>;

pub(crate) struct AnswerIndex {
    /// The sound answers on the agenda.
    pub(crate) open: BySubject,
    /// The seals that are off it.
    spent: OnceCell<BySubject>,
    /// A void, or a part of the inbox, that cannot be read. It may void any joint.
    pub(crate) unread: Option<FileId>,
}

/// The answers that bind one keystone, each in order of path.
#[derive(Default)]
pub struct Answers {
    pub seals: Vec<FileId>,
    pub voids: Vec<FileId>,
}

impl AnswerIndex {
    pub(crate) fn read(graph: &Graph) -> Self {
        let may_void = graph.on_agenda(Role::Void).chain(graph.files.in_role(Role::Inert));
        let unread = may_void.filter(|&id| graph[id].is_unread && graph[id].is_in_inbox);
        Self {
            open: by_subject(graph, graph.on_agenda(Role::Seal).chain(graph.on_agenda(Role::Void))),
            spent: OnceCell::new(),
            unread: unread.min_by_key(|&id| &graph[id].path),
        }
    }

    /// The answers to the keystone with this id, from the joint with this name, signed or not.
    pub(crate) fn claimed(&self, graph: &Graph, id: &KeystoneId, joint: &str) -> Answers {
        let ledger = &graph.ledger;
        let spent = graph.files.in_role(Role::Seal).filter(|seal| !graph.agenda.contains(seal));
        let is_settled =
            ledger.get(id).is_some_and(|at| ledger.is_written(at) && ledger[at].is_sealed);
        let spent = is_settled.then(|| self.spent.get_or_init(|| by_subject(graph, spent)));
        let on = |subject: Subject| -> Vec<FileId> {
            let lists = spent.into_iter().chain([&self.open]).filter_map(|it| it.get(&subject));
            lists.flatten().copied().collect()
        };
        let mut answers = on(Subject::Joint(joint.to_owned()));
        if !answers.is_empty() && graph.ids_of_joint(joint).iter().any(|other| other != id) {
            answers.clear();
        }
        answers.extend(on(Subject::Id(id.clone())));
        let is_seal = |&it: &FileId| graph[it].role == Role::Seal;
        let (seals, voids) = graph.files.sorted(answers).into_iter().partition(is_seal);
        Answers { seals, voids }
    }

    /// The answers that bind a row or a draft.
    pub(crate) fn on(&self, graph: &Graph, row: &Row) -> Answers {
        let Answers { mut seals, mut voids } = self.claimed(graph, &row.id, &row.terms.name);
        for answers in [&mut seals, &mut voids] {
            answers.retain(|&answer| verify(graph, answer, row).is_ok());
        }
        // A seal can replace a void only before there is a row, and then makes a sealed one.
        // The void of a task is final.
        let may_be_replaced = || {
            graph.ledger.row(&row.id).is_none_or(|it| it.is_sealed)
                && graph.task_with(&row.id).is_none()
        };
        let is_cited = |void: &FileId| seals.iter().any(|&seal| graph.parents(seal).contains(void));
        voids.retain(|void| !(is_cited(void) && may_be_replaced()));
        Answers { seals, voids }
    }
}

fn by_subject(graph: &Graph, answers: impl Iterator<Item = FileId>) -> BySubject {
    let mut index = BySubject::default();
    for id in answers.filter(|&id| counts(graph, id)) {
        for subject in subjects(graph, id) {
            index.entry(subject).or_default().push(id);
        }
    }
    index
}

/// An id that is not known yet is no error here: this judgement may derive it. A void counts for
/// what it does name, whatever else it cites and however it is encoded.
fn counts(graph: &Graph, id: FileId) -> bool {
    let (file, is_void) = (&graph[id], graph[id].role == Role::Void);
    let resolves = |reference: &Reference| {
        reference.id().is_some()
            || graph.resolve(file.folder(), reference).is_ok()
            || graph.is_on_record(file, reference)
    };
    let spoils = |it: &Violation| {
        graph.config.levels.is_error(it) && !(is_void && it.rule == Rule::Unreadable)
    };
    file.is_answer()
        && !file.is_unread
        && !file.violations.iter().any(spoils)
        && (is_void || file.header.cites.iter().all(resolves))
        && !graph.is_withdrawn(id)
}

pub(crate) fn subjects(graph: &Graph, answer: FileId) -> Vec<Subject> {
    let mut found = cited_subjects(graph, answer);
    // A note is an agent's to edit, so it speaks only for an answer that names nothing itself.
    let is_direct = !found.is_empty();
    for cited in graph.parents(answer) {
        match graph[cited].role {
            Role::Note if !is_direct => {
                if let [only] = &cited_subjects(graph, cited)[..] {
                    found.push(only.clone());
                }
            }
            Role::Void if graph[cited].is_answer() && graph[answer].role == Role::Seal => {
                found.extend(subjects(graph, cited));
            }
            _ => {}
        }
    }
    loom_format::sorted(found)
}

fn cited_subjects(graph: &Graph, id: FileId) -> Vec<Subject> {
    let file = &graph[id];
    let subject = |reference: &Reference| {
        let stored = || Some(graph.ledger.row(&reference.text)?.id.clone());
        if let Some(id) = reference.id().or_else(stored) {
            return Some(Subject::Id(graph.stored_id(id)));
        }
        Some(Subject::Joint(match graph.resolve(file.folder(), reference) {
            Ok(Target::File(id)) if graph[id].role == Role::Joint => graph[id].name.clone(),
            Ok(Target::Keystone(place)) => graph.ledger[place].terms.name.clone(),
            Err(_) if graph.is_on_record(file, reference) => joint_name(reference),
            _ => return None,
        }))
    };
    loom_format::sorted(file.header.cites.iter().filter_map(subject))
}

/// A seal is for the joint's text as it is. A void holds whatever is done to that text later.
pub(crate) fn verify(graph: &Graph<'_>, answer: FileId, row: &Row) -> Result<(), &'static str> {
    let (header, source) = (&graph[answer].header, row.source_sha256.as_deref());
    let (kind, source) = match graph[answer].role {
        Role::Seal => (Answer::Seal, source),
        _ => (Answer::Void, header.source_sha256.as_deref().or(source)),
    };
    let statement = || kind.statement(&row.id, &row.terms, source, header.words.as_deref());
    graph.config.trust.verify(statement, header.signature.as_deref())
}

/// What a row records of these answers. A signature covers its own answer's words alone.
pub(crate) fn ruling(graph: &Graph, answers: &[FileId], stops: &[FileId]) -> Ruling {
    let holds = stops.iter().map(|&id| &graph[id]).filter(|stop| stop.is_hold());
    let released = holds.map(|hold| hold.name.clone()).collect();
    match answers.iter().map(|&id| &graph[id].header).find(|it| it.signature.is_some()) {
        Some(signed) => Ruling {
            words: signed.words.clone(),
            signature: signed.signature.clone(),
            source_sha256: signed.source_sha256.clone(),
            released,
        },
        None => Ruling { words: graph.files.words_of(answers), released, ..Ruling::default() },
    }
}

/// The seals that get past the auditors' voids among these stops.
pub(crate) fn overruling(graph: &Graph, seals: &[FileId], stops: &[FileId]) -> Vec<FileId> {
    let overrules = |&seal: &FileId| {
        let mut vetoes = stops.iter().filter(|&&id| graph[id].is_veto());
        graph[seal].header.overrules || vetoes.all(|veto| graph.parents(seal).contains(veto))
    };
    seals.iter().copied().filter(overrules).collect()
}

/// Whether a seal names a hold, under `releases` or among what it cites.
pub(crate) fn releases(graph: &Graph, seal: FileId, hold: FileId) -> bool {
    graph[seal].header.releases.contains(&graph[hold].name) || graph.parents(seal).contains(&hold)
}
