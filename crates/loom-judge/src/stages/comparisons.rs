//! Which keystones the drift guard measures a joint against, and with what at stake.

use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::is_same_sentence;
use loom_format::inference::Failure;
use loom_format::measure::{Measure, Relation, Route};
use loom_format::{KeystoneId, Row, RowId, reach};

use super::frames::{frame, frame_of_row};
use crate::drift::{self, Earlier, GuardModels, Later, Settings, meaning};
use crate::files::FileId;
use crate::graph::Graph;

/// How many of the nearest keystones are read for a contradiction. The nearest sealed ones are read
/// besides, so that look-alikes cannot crowd them out.
const NEIGHBOURS: usize = 3;
const SEALED_NEIGHBOURS: usize = 2;

/// The strictest of a joint's comparisons. `None` if there is nothing to compare it with.
pub(super) fn strictest(
    graph: &Graph,
    settings: &Settings,
    joint: FileId,
    draft: &Row,
) -> Result<Option<Measure>, Failure> {
    let (models, ledger) = (graph.models, &graph.ledger);
    models.map(GuardModels::check).transpose()?;
    let named = draft.terms.superseded.iter().filter_map(|id| ledger.get(id));
    let mut superseded = ledger.displaced_with(named);
    superseded.retain(|&place| ledger.has_effect(place));
    let line = draft.terms.line();
    let mut forks: Vec<RowId> = ledger.on_like_line(&line).collect();
    forks.retain(|place| !superseded.contains(place) && ledger.is_in_force(*place));
    if models.is_none() && superseded.is_empty() && forks.is_empty() {
        return Ok(None);
    }
    forks.sort_by_key(|&place| std::cmp::Reverse(&ledger[place].id));
    forks.truncate(NEIGHBOURS);

    let frame = frame(graph, joint, &graph.words_of_row(draft, graph[joint].folder()));
    let own_stakes = stakes(graph, draft);
    let with = |places: &[RowId], relation| Vec::from_iter(places.iter().map(|&at| (at, relation)));
    let mut others =
        [with(&superseded, Relation::Superseded), with(&forks, Relation::Fork)].concat();
    if let Some(models) = models {
        others.extend(with(&neighbours(graph, models, draft, &others)?, Relation::Neighbour));
    }
    // A joint that replaces several keystones may use the tools of them all, but it cannot
    // bring another topic's tools onto its own line.
    let is_on_line = |place: RowId| ledger[place].terms.line() == line;
    let granted = |place: RowId| -> Vec<String> {
        let givers = superseded.iter().filter(|&&it| !is_on_line(place) || is_on_line(it));
        givers.flat_map(|&it| ledger[it].scope.tools.iter().cloned()).collect()
    };
    let new = Later {
        sentence: &draft.terms.agreement,
        tools: &draft.scope.tools,
        topic: &draft.terms.topic,
        locale: frame.locale.as_deref(),
        revises: frame.revises.as_deref(),
    };
    let mut strictest: Option<Measure> = None;
    for (place, relation) in others {
        let row = &ledger[place];
        let stakes = own_stakes
            .or(row.is_sealed.then_some("the Captain sealed that keystone"))
            .or_else(|| stakes_of_line(graph, place));
        let tools = &if relation == Relation::Superseded {
            granted(place)
        } else {
            row.scope.tools.clone()
        };
        let old =
            Earlier { id: Some(&row.id), sentence: &row.terms.agreement, tools, relation, stakes };
        let found = drift::measure(settings, models, &old, &new)?;
        let is_stricter = |it: &Measure| (found.route, found.branch) > (it.route, it.branch);
        if (relation != Relation::Neighbour || found.meaning_changed == Some(true))
            && strictest.as_ref().is_none_or(is_stricter)
        {
            strictest = Some(found);
        }
    }
    Ok(strictest)
}

/// The keystone whose words a proposal would change with no reason given, if the guard would refuse
/// its joint for that. It needs no model, so a proposer can be told at once.
pub fn unstated_change<'a>(
    graph: &'a Graph,
    superseded: &[KeystoneId],
    topic: &str,
    sentence: &str,
    frame: &Frame,
) -> Option<&'a Row> {
    let (settings, ledger) = (graph.config.drift.as_ref()?, &graph.ledger);
    let new = Later {
        sentence,
        tools: &frame.tools,
        topic,
        locale: frame.locale.as_deref(),
        revises: frame.revises.as_deref(),
    };
    let is_critical =
        frame.intensity == Some(Intensity::Critical) || graph.config.is_high_stakes(topic);
    let route = |&place: &RowId| {
        let row = &ledger[place];
        let stakes =
            (is_critical || row.is_sealed).then_some("").or_else(|| stakes_of_line(graph, place));
        let old = Earlier {
            sentence: &row.terms.agreement,
            tools: &row.scope.tools,
            stakes,
            ..Earlier::default()
        };
        drift::measure(settings, None, &old, &new).ok().map(|it| it.route)
    };
    let strictest = superseded.iter().filter_map(|id| ledger.get(id)).max_by_key(route)?;
    (route(&strictest) == Some(Route::Test)).then(|| &ledger[strictest])
}

fn stakes(graph: &Graph<'_>, row: &Row) -> Option<&'static str> {
    // A row may be older than its key `intensity`.
    let intensity = row.scope.intensity.or_else(|| frame_of_row(graph, row).intensity);
    if intensity == Some(Intensity::Critical) {
        Some("the work is critical")
    } else {
        graph.config.stakes_of(&row.terms.topic)
    }
}

/// A restatement hands the stakes on, whatever its own frame and topic. Other words have been
/// before the Captain, so the line need not be followed past them.
fn stakes_of_line(graph: &Graph<'_>, place: RowId) -> Option<&'static str> {
    let ledger = &graph.ledger;
    let is_restated =
        |it: RowId| is_same_sentence(&ledger[it].terms.agreement, &ledger[place].terms.agreement);
    let line = reach([place], |at| ledger.predecessors(at).filter(move |_| is_restated(at)));
    line.into_iter().find_map(|place| stakes(graph, &ledger[place]))
}

/// The keystones in force that are nearest in meaning, apart from those `taken`.
fn neighbours(
    graph: &Graph,
    models: &dyn GuardModels,
    draft: &Row,
    taken: &[(RowId, Relation)],
) -> Result<Vec<RowId>, Failure> {
    let ledger = &graph.ledger;
    let is_other =
        |&place: &RowId| taken.iter().all(|it| it.0 != place) && ledger.is_in_force(place);
    let places: Vec<RowId> = ledger.all().filter(is_other).collect();
    let sentences: Vec<&str> = places.iter().map(|&at| &*ledger[at].terms.agreement).collect();
    let distances = models.distances(&draft.terms.agreement, &sentences)?;
    let mut near: Vec<(f32, RowId)> = distances.into_iter().zip(places).collect();
    near.retain(|it| it.0 <= meaning::NEAR);
    near.sort_by(|one, other| {
        one.0.total_cmp(&other.0).then_with(|| ledger[one.1].id.cmp(&ledger[other.1].id))
    });
    let near = near.into_iter().map(|it| it.1);
    let mut chosen: Vec<RowId> = near.clone().take(NEIGHBOURS).collect();
    for sealed in near.filter(|&place| ledger[place].is_sealed).take(SEALED_NEIGHBOURS) {
        chosen.extend((!chosen.contains(&sealed)).then_some(sealed));
    }
    Ok(chosen)
}
