//! Whether each party that has a key signed its consent, and for these terms.

use loom_format::artifact::signed::SignedWord;
use loom_format::{Role, Row, Rule, Violation};

use crate::files::FileId;
use crate::graph::Graph;

/// The signatures that a row keeps.
pub(crate) fn of(graph: &Graph, words: &[FileId]) -> Vec<SignedWord> {
    Vec::from_iter(words.iter().filter_map(|&id| graph.signed_word(id)))
}

pub(super) fn violations(
    graph: &Graph,
    joint: FileId,
    draft: &Row,
    words: &[FileId],
) -> Vec<Violation> {
    let violation = |&word: &FileId| {
        let (name, party) = (
            &graph[word].name,
            graph[word].speaker().filter(|&it| graph.config.trust.has_key(it))?,
        );
        let (rule, cause, help) = match graph.signed_word(word).and_then(|it| it.signed_for) {
            None => (
                Rule::ConsentSignature,
                format!("is not signed with {party}'s key, or has been edited since"),
                format!(
                    "if {party} wrote it, {party} runs `loom sign {name}`; otherwise wait for its ACK, or `loom hold` it"
                ),
            ),
            Some(consent) => match draft.beyond(&consent, &graph.config.trust) {
                Some(cause) => (
                    Rule::ConsentSignature,
                    format!("has a signature that {cause}"),
                    "make the joint match, or propose it anew".into(),
                ),
                None => {
                    let mut used = graph.ledger.consented_by(name);
                    let ended = used.find(|&it| {
                        graph.ledger[it].id != draft.id && !graph.ledger.is_in_force(it)
                    })?;
                    let cause = format!(
                        "was signed for {}, which is no longer in force",
                        graph.ledger[ended].id
                    );
                    (Rule::ConsentSpent, cause, "cite a new consent from each party".into())
                }
            },
        };
        Some(rule.at(
            graph[joint].header.cites_line,
            format!("{party}'s last word, {name}, {cause}"),
            help,
        ))
    };
    words.iter().filter_map(violation).collect()
}

/// Said of a proposal or an ACK until something answers it.
pub(crate) fn unsigned(graph: &Graph, id: FileId) -> Option<Violation> {
    let (file, party) = (&graph[id], graph[id].author()?);
    if file.role == Role::Claim && !crate::code::claims::is_vouched_for(graph.config, file) {
        let message =
            format!("this has no effect: {party} has a key, and has not signed it as it is");
        return Some(Rule::ConsentSignature.at(
            None,
            message,
            "delete it, and use `loom claim` or `loom release`",
        ));
    }
    let is_idle = matches!(file.role, Role::Message | Role::Ack)
        && graph.config.trust.has_key(party)
        && graph.children(id).is_empty()
        && !graph.is_in_row(id)
        && !graph.stands_for([id]).is_empty()
        // Last, since this checks the signature.
        && !graph.is_vouched_for(id);
    is_idle.then(|| {
        let message =
            format!("this is no consent: {party} has a key, and has not signed it as it is");
        let help = format!(
            "if {party} wrote it, {party} runs `loom sign {}`; otherwise delete it",
            file.name
        );
        Rule::ConsentSignature.at(None, message, help)
    })
}
