//! Whether a joint shows that every party agreed to its sentence.

use foldhash::HashSet;
use loom_format::artifact::is_same_sentence;
use loom_format::text::clip;
use loom_format::{Code, Role, RowId, Rule, Violation, reach};

use crate::files::FileId;
use crate::graph::{Graph, Walk};

#[derive(Default)]
pub(super) struct Consent {
    pub(super) last_words: Vec<FileId>,
    pub(super) violations: Vec<Violation>,
}

pub(super) fn check(
    graph: &Graph,
    joint: FileId,
    sentence: &str,
    walk: &Walk,
    stops: &[FileId],
) -> Consent {
    let file = &graph[joint];
    let writer = file.header.by.as_ref().and_then(|by| by.value);
    let mut consent = Consent::default();
    for &party in file.codes() {
        let words = match writer {
            Some(writer) if writer == party => vec![joint],
            _ => graph.last_words(party, &walk.members, |_| true),
        };
        if words.is_empty() {
            let message = format!("{party} has no file among this joint's back-references");
            let help = format!(
                "cite {party}'s ACK or proposal (the walk stops at earlier joints), \
                 or add `by: {party}` if {party} wrote this joint"
            );
            consent.violations.push(Rule::ConsentMissing.at(file.header.cites_line, message, help));
        }
        let violations: Vec<Violation> = (words.iter().filter(|&&word| word != joint))
            .filter_map(|&word| last_word_violation(graph, joint, sentence, party, word))
            .collect();
        // Every objection in the walk has a last word that descends from it.
        let has_consented = !words.is_empty()
            && words.iter().all(|&word| word == joint || graph.is_consent(word, sentence));
        let stands = |&&id: &&FileId| {
            let stop = &graph[id];
            stop.role == Role::Objection
                && stop.author() == Some(party)
                && !words.contains(&id)
                && !(has_consented && walk.members.contains(&id))
                && !graph.has_consented_since(id, party, sentence)
        };
        let is_objected =
            violations.iter().any(|violation| violation.rule == Rule::ConsentObjected);
        if !is_objected && let Some(&objection) = stops.iter().find(stands) {
            consent.violations.push(objected(graph, joint, party, objection));
        }
        consent.violations.extend(violations);
        consent.last_words.extend(words);
    }
    consent
}

fn last_word_violation(
    graph: &Graph,
    joint: FileId,
    sentence: &str,
    party: Code,
    word: FileId,
) -> Option<Violation> {
    let (file, name) = (&graph[joint], &graph[word].name);
    if graph[word].is_unread {
        return None;
    }
    if graph.has_error(word) {
        let message = format!("{party}'s last word, {name}, has an error");
        let help = "repair that file; this joint then takes effect by itself";
        return Some(Rule::ConsentMissing.at(file.header.cites_line, message, help));
    }
    if graph[word].role == Role::Objection {
        return Some(objected(graph, joint, party, word));
    }
    let sentences = graph.stands_for([word]);
    if let Some(other) = sentences.iter().find(|other| !is_same_sentence(other, sentence)) {
        let message = format!("{party}'s last word, {name}, stands for \"{}\"", clip(other, 300));
        let help = format!("copy that sentence, or cite an ACK of {party}'s for this one");
        return Some(Rule::ConsentMismatch.at(file.agreement_line(), message, help));
    }
    sentences.is_empty().then(|| {
        let message = format!("{party}'s last word, {name}, stands for no sentence");
        let help =
            format!("cite a file of {party}'s that has this `agreement`, or ACKs one that does");
        Rule::ConsentImplicit.at(file.header.cites_line, message, help)
    })
}

fn objected(graph: &Graph, joint: FileId, party: Code, objection: FileId) -> Violation {
    let message = format!("{party} has objected, in {}", graph[objection].name);
    let help =
        format!("{party} can withdraw the objection, or ACK this sentence in a file that cites it");
    Rule::ConsentObjected.at(graph[joint].agreement_line(), message, help)
}

/// A violation if a last word has already served one of the keystones that would be replaced.
pub(super) fn spent(
    graph: &Graph,
    joint: FileId,
    words: &[FileId],
    superseded: &[RowId],
) -> Option<Violation> {
    let uses =
        |&word: &FileId| graph.ledger.consented_by(&graph[word].name).map(move |at| (word, at));
    let mut uses = words.iter().flat_map(uses).peekable();
    uses.peek()?;
    let line = reach(superseded.iter().copied(), |place| graph.ledger.predecessors(place));
    let line: HashSet<RowId> = line.into_iter().collect();
    let spent = uses.filter(|(_, place)| line.contains(place));
    let (name, id) = spent.map(|(word, at)| (&graph[word].name, &graph.ledger[at].id)).min()?;
    let message =
        format!("{name} was already used for {id}, and cannot replace it or what came after");
    let help = "cite a new consent from each party";
    Some(Rule::ConsentSpent.at(graph[joint].header.cites_line, message, help))
}
