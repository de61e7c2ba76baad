//! Which keystones the drift guard measures a joint against, and with what at stake.

use loom_format::artifact::frame::Intensity;
use loom_format::inference::Failure;
use loom_format::measure::{Measure, Relation};
use loom_format::{Row, RowId, reach};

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
    let mut forks: Vec<RowId> = ledger.on_line(&line).collect();
    forks.retain(|place| !superseded.contains(place) && ledger.is_in_force(*place));
    if models.is_none() && superseded.is_empty() && forks.is_empty() {
        return Ok(None);
    }
    forks.sort_by_key(|&place| std::cmp::Reverse(&ledger[place].id));
    forks.truncate(NEIGHBOURS);

    let frame = frame(graph, joint, &graph.words_of_row(draft, graph[joint].folder()));
    // Stakes bear only on a change of meaning, so without models no line is walked for them.
    let line_stakes = |places: &[RowId]| models.and_then(|_| stakes_of_line(graph, places));
    let own_stakes = stakes(graph, draft).or_else(|| line_stakes(&superseded));
    let with = |places: &[RowId], relation| Vec::from_iter(places.iter().map(|&at| (at, relation)));
    let mut others =
        [with(&superseded, Relation::Superseded), with(&forks, Relation::Fork)].concat();
    if let Some(models) = models {
        let mut firsts = firsts(graph, settings, models, &superseded, own_stakes.is_some())?;
        firsts.retain(|place| !superseded.contains(place));
        others.extend(with(&firsts, Relation::First));
        others.extend(with(&neighbours(graph, models, draft, &others)?, Relation::Neighbour));
    }
    // A joint that replaces several keystones may use the tools of them all, but it cannot
    // bring another topic's tools onto its own line.
    let is_on_line = |place: RowId| ledger[place].terms.line() == line;
    let granted = |place: RowId| -> Vec<String> {
        let givers = superseded.iter().filter(|&&it| !is_on_line(place) || is_on_line(it));
        givers.flat_map(|&it| ledger[it].carried.tools.iter().cloned()).collect()
    };
    let new = Later {
        sentence: &draft.terms.agreement,
        tools: &draft.carried.tools,
        topic: &draft.terms.topic,
        locale: frame.locale.as_deref(),
        revises: frame.revises.as_deref(),
    };
    let mut strictest: Option<Measure> = None;
    for (place, relation) in others {
        let row = &ledger[place];
        let is_on_other_line = matches!(relation, Relation::Fork | Relation::Neighbour);
        let stakes = own_stakes
            .or(row.is_sealed.then_some("the Captain sealed that keystone"))
            .or_else(|| is_on_other_line.then(|| line_stakes(&[place])).flatten());
        let tools = &if relation == Relation::Superseded {
            granted(place)
        } else {
            row.carried.tools.clone()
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

fn stakes(graph: &Graph<'_>, row: &Row) -> Option<&'static str> {
    // A row may be older than its key `intensity`.
    let intensity = row.carried.intensity.or_else(|| frame_of_row(graph, row).intensity);
    if intensity == Some(Intensity::Critical) {
        Some("the work is critical")
    } else {
        graph.config.stakes_of(&row.terms.topic)
    }
}

/// A rewording hands the stakes on, whatever its own frame and topic.
fn stakes_of_line(graph: &Graph<'_>, places: &[RowId]) -> Option<&'static str> {
    let line = reach(places.iter().copied(), |place| graph.ledger.predecessors(place));
    line.into_iter().find_map(|place| stakes(graph, &graph.ledger[place]))
}

/// Where the lines of these keystones began, or last changed course in the open: with a seal,
/// or, unless the stakes are high, with a change of meaning that `revises` stated.
fn firsts(
    graph: &Graph,
    settings: &Settings,
    models: &dyn GuardModels,
    superseded: &[RowId],
    has_stakes: bool,
) -> Result<Vec<RowId>, Failure> {
    let ledger = &graph.ledger;
    let is_stated = |place: RowId| {
        !has_stakes && ledger[place].carried.revises.is_some() && ledger.has_effect(place)
    };
    let differs = |old: RowId, new: RowId| {
        let (old, new) = (&ledger[old].terms, &ledger[new].terms);
        let old = Earlier { sentence: &old.agreement, ..Earlier::default() };
        let new = Later { sentence: &new.agreement, topic: &new.topic, ..Later::default() };
        drift::measure(settings, Some(models), &old, &new)
            .map(|it| it.meaning_changed == Some(true))
    };
    let (mut firsts, mut unexplained, mut failure) = (Vec::new(), Vec::new(), None);
    reach(superseded.iter().copied(), |place| {
        let mut earlier: Vec<RowId> = ledger.predecessors(place).collect();
        let mut turns =
            |&old: &RowId| differs(old, place).map_err(|it| failure = Some(it)) == Ok(true);
        let is_sealed = ledger.has_effect(place) && ledger[place].is_sealed;
        if is_sealed || is_stated(place) && earlier.iter().any(&mut turns) {
            earlier.clear();
        }
        if earlier.is_empty() {
            firsts.extend(ledger.has_effect(place).then_some(place));
        } else if is_stated(place) {
            unexplained.push(place);
        }
        earlier
    });
    failure.map_or(Ok(()), Err)?;
    // A `revises` on a small step may have been given for the sum of the steps so far.
    ledger.sort_by_age(&mut unexplained, graph.config.zone);
    for place in unexplained {
        let line = reach([place], |it| ledger.predecessors(it));
        for first in firsts.iter_mut().filter(|first| line.contains(first)) {
            *first = if differs(*first, place)? { place } else { *first };
        }
    }
    firsts.sort_by_key(|&place| &ledger[place].id);
    firsts.dedup();
    Ok(firsts)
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
