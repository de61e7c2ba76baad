//! Whether a joint that has a row still says what the row says.

use loom_format::artifact::is_same_sentence;
use loom_format::{Mode, Row, Rule, Violation};

use crate::files::FileId;
use crate::graph::Graph;
use crate::stages::lineage;

pub(super) fn change(graph: &Graph, joint: FileId) -> Option<Violation> {
    let file = &graph[joint];
    let mut rows: Vec<&Row> =
        graph.ledger.of_joint(&file.name).map(|at| &graph.ledger[at]).collect();
    rows.sort_by_key(|row| &row.id);
    let is_source = |id: FileId, row: &Row| match &row.source_sha256 {
        Some(hash) => graph[id].sha256.as_ref() == Some(hash),
        None => graph[id].agreement().is_none_or(|it| is_same_sentence(it, &row.terms.agreement)),
    };
    if file.is_unread || file.is_garbled || rows.iter().any(|row| is_source(joint, row)) {
        return None;
    }
    if graph.files.named(&file.name).any(|other| rows.iter().any(|row| is_source(other, row))) {
        return graph.namesake(joint);
    }
    let restore = "restore the file from version control";
    Some(match rows.iter().find(|row| digest_holds(graph, joint, row)) {
        Some(row) => {
            let message =
                format!("this joint has changed since it became {}; the agreement has not", row.id);
            Rule::BodyChanged.at(None, message, format!("{restore}, and say more in a new message"))
        }
        None => {
            let row = rows.first()?;
            let message =
                format!("this joint no longer matches {}: \"{}\"", row.id, row.terms.agreement);
            let help =
                format!("{restore}; to change the agreement, stamp a new joint that supersedes it");
            Rule::EditedAfterRatification.at(file.agreement_line(), message, help)
        }
    })
}

fn digest_holds(graph: &Graph, joint: FileId, row: &Row) -> bool {
    let (file, terms) = (&graph[joint], &row.terms);
    !file.is_broken
        && file.agreement() == Some(&terms.agreement)
        && file.parties() == terms.parties
        && file.topic() == terms.topic
        && mode_holds(graph, joint, row)
        && supersedes_holds(graph, joint, row)
}

/// A row's `direction-change` may have come from the walk, which may since have been pruned.
fn mode_holds(graph: &Graph, joint: FileId, row: &Row) -> bool {
    let mode = graph[joint].header.mode;
    if mode != Some(Mode::CourseMaintenance) || row.terms.mode == Mode::CourseMaintenance {
        return mode == Some(row.terms.mode);
    }
    graph.direction_change_in(&graph.walk(joint), &row.terms.agreement).is_some()
        || crate::touches_lock(graph, row.scope.lock, &row.terms.superseded)
        || row.consent_refs.iter().any(|name| graph.files.named(name).next().is_none())
}

fn supersedes_holds(graph: &Graph, joint: FileId, row: &Row) -> bool {
    let declared = &graph[joint].header.supersedes;
    if declared.is_empty() {
        let mut old = row.terms.superseded.iter().filter_map(|id| graph.ledger.get(id));
        return old.all(|at| {
            !row.follows.is_empty() && graph.ledger[at].terms.line() == row.terms.line()
        });
    }
    let mut named = Vec::new();
    for reference in declared {
        let Ok(Ok(found)) = lineage::declared(graph, joint, reference) else { return false };
        named.extend(found);
    }
    lineage::ids(graph, &named) == row.terms.superseded
}
