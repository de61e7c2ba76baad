//! The Captain's seals and voids: what each one is about, and which of them count.

use std::cell::OnceCell;

use foldhash::HashMap;
use loom_format::keystone::{Answer, Proof, Ruling, Stop};
use loom_format::text::markdown::substance;
use loom_format::trust::Basis;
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
        voids.retain(|void| {
            !(row.replaces.contains(&graph[*void].name) || (is_cited(void) && may_be_replaced()))
        });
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
            Err(_) if reference.name().starts_with("CAPTAIN-VOID-") => {
                let mut recorded = graph.ledger.stops_under(reference.name());
                return recorded.find_map(|it| it.keystone.clone()).map(Subject::Id);
            }
            Err(_) if graph.is_on_record(file, reference) => joint_name(reference),
            _ => return None,
        }))
    };
    loom_format::sorted(file.header.cites.iter().filter_map(subject))
}

/// One answer, as it would be signed. A seal is for the joint's text as it is. A void holds whatever
/// is done to that text later.
pub(crate) fn said(graph: &Graph, answer: FileId, row: &Row) -> (Answer, Ruling) {
    let (header, source) = (&graph[answer].header, row.source_sha256.as_deref());
    let (kind, source) = match graph[answer].role {
        Role::Seal => (Answer::Seal, source),
        _ => (Answer::Void, header.source_sha256.as_deref().or(source)),
    };
    let voids = header
        .cites
        .iter()
        .filter(|it| kind == Answer::Seal && it.name().starts_with("CAPTAIN-VOID-"));
    let name_of = |it: &Reference| match graph.resolve(graph[answer].folder(), it) {
        Ok(Target::File(void)) => graph[void].name.clone(),
        _ => joint_name(it),
    };
    // A formatter may have respelled the words since they went into the record.
    let revocation = graph.ledger.get(&row.id).and_then(|at| graph.ledger.revocation(at));
    let recorded = graph
        .ledger
        .voids_on(&row.id)
        .map(|it| &it.reason)
        .chain([&row.conditions])
        .chain(revocation.map(|it| &it.reason));
    let is_respelled = |words: &&String| {
        header.words.as_ref().is_some_and(|own| own == *words || substance(own) == substance(words))
    };
    let ruling = Ruling {
        words: recorded
            .flatten()
            .filter(|_| header.signature.is_some())
            .find(is_respelled)
            .or(header.words.as_ref())
            .cloned(),
        signature: header.signature.clone(),
        source_sha256: source.map(str::to_owned),
        released: Vec::new(),
        leaves: header.leaves.clone(),
        replaces: loom_format::sorted(voids.map(name_of)),
    };
    (kind, ruling)
}

/// Why an answer to a row or a draft counts, or why not.
pub(crate) fn verify(graph: &Graph<'_>, answer: FileId, row: &Row) -> Result<Proof, &'static str> {
    let ((kind, ruling), trust) = (said(graph, answer, row), &graph.config.trust);
    if trust.basis == Basis::Inherited && is_history(graph, answer, row) {
        return Ok(Proof::Unsigned);
    }
    let statement = row.statement(kind, &ruling);
    let proof = statement.proof(trust)?;
    let is_barred = proof == Proof::Signed
        && trust.is_barred(&statement.text(trust), ruling.signature.as_deref());
    if is_barred && !is_history(graph, answer, row) {
        Err("its key has lapsed, or has left the signers file")
    } else {
        Ok(proof)
    }
}

/// Whether an answer has been acted on: its keystone is sealed, or its task's recipient has replied.
fn is_history(graph: &Graph, answer: FileId, row: &Row) -> bool {
    let recipient = graph.task_with(&row.id).and_then(|task| graph[task].task.as_ref()?.to);
    let has_replied = |to| graph.children(answer).iter().any(|&it| graph[it].author() == Some(to));
    (graph[answer].role == Role::Seal && row.is_sealed) || recipient.is_some_and(has_replied)
}

/// Whether a void of the Captain's bears on a row or a draft and does not count. It is then a hold.
pub(crate) fn is_doubtful(graph: &Graph, answers: &AnswerIndex, void: FileId, row: &Row) -> bool {
    let is_claimed = || answers.claimed(graph, &row.id, &row.terms.name).voids.contains(&void);
    (graph[void].is_answer() && graph[void].role == Role::Void)
        && (!counts(graph, void)
            || subjects(graph, void).is_empty()
            || (is_claimed() && verify(graph, void, row).is_err()))
}

/// What the record keeps of these answers to a row or a draft. A signature covers its own answer alone.
pub(crate) fn ruling(graph: &Graph, answers: &[FileId], row: &Row, stops: &[FileId]) -> Ruling {
    let signed = answers.iter().copied().find(|&id| graph[id].header.signature.is_some());
    let mut ruling = signed.map(|id| said(graph, id, row).1).unwrap_or_else(|| {
        let replaces =
            loom_format::sorted(answers.iter().flat_map(|&id| said(graph, id, row).1.replaces));
        let source_sha256 = row.source_sha256.as_deref().map(str::to_owned);
        Ruling {
            words: graph.files.words_of(answers),
            source_sha256,
            replaces,
            ..Ruling::default()
        }
    });
    if graph.config.trust.basis != Basis::Charter {
        ruling.leaves = graph.ledger.resembling(row);
    }
    let holds = stops.iter().map(|&id| &graph[id]).filter(|stop| stop.role != Role::Objection);
    ruling.released =
        holds.map(|hold| hold.name.clone()).filter(|it| !ruling.replaces.contains(it)).collect();
    ruling
}

/// The voids in the record that stand against a row or a draft, and that no seal replaces.
pub(crate) fn recorded_voids<'a>(
    graph: &'a Graph,
    row: &'a Row,
    seals: &[FileId],
) -> Vec<&'a Stop> {
    let is_replaced = |void: &Stop| {
        let by_file = || {
            graph.ledger.get(&row.id).is_none()
                && seals.iter().any(|&it| said(graph, it, row).1.replaces.contains(&void.file))
        };
        row.replaces.contains(&void.file) || by_file()
    };
    graph.ledger.voids_on(&row.id).filter(|void| !is_replaced(void)).collect()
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
