//! Which keystones a joint follows and supersedes. Neither arrival order nor a clock plays a part.

use foldhash::{HashMap, HashSet};
use loom_format::text::clip;
use loom_format::{Artifact, KeystoneId, Line, Reference, Role, Rule, Violation, reach, sorted};

use crate::files::{FileId, Target};
use crate::graph::{Break, Few, Graph, Hole, Walk};
use crate::outcome::{Ancestor, Need, State};

/// What a joint builds on.
#[derive(Default)]
pub(crate) struct Lineage {
    /// The keystones at which its walk ended, looking through joints that will never be one.
    pub(crate) followed: Vec<Ancestor>,
    pub(crate) superseded: Vec<Ancestor>,
    /// What of its history has yet to arrive.
    pub(crate) missing: Option<String>,
    pub(crate) violations: Vec<Violation>,
}

/// How many joints without a row are on each line.
pub(crate) struct UndecidedLines(HashMap<Line, usize>);

impl UndecidedLines {
    pub(crate) fn count(graph: &Graph, joints: &[FileId]) -> Self {
        let mut counts = HashMap::default();
        joints.iter().for_each(|&id| *counts.entry(line_of(&graph[id])).or_default() += 1);
        Self(counts)
    }
}

pub(crate) fn line_of(joint: &Artifact) -> Line {
    (joint.codes().to_vec(), joint.topic())
}

pub(crate) fn find(
    graph: &Graph,
    lines: &UndecidedLines,
    joint: FileId,
    walk: &Walk,
) -> Result<Lineage, Need> {
    let (file, at_ends) = (&graph[joint], ancestors_at(graph, &walk.ends));
    let inherited = at_ends.iter().filter_map(|it| match it {
        Ancestor::Undecided(id) => graph.outcomes.get(id)?.missing.clone(),
        Ancestor::Keystone(_) => None,
    });
    let mut lineage = Lineage {
        followed: nearest(graph, &at_ends, |_| true)?,
        missing: walk.holes.iter().map(|hole| awaited(graph, hole)).chain(inherited).min(),
        ..Lineage::default()
    };
    for reference in &file.header.supersedes {
        match declared(graph, joint, reference)? {
            Ok(found) => lineage.superseded.extend(found),
            Err(violation) => {
                lineage.violations.push(violation);
                if reference.is_stamped() && graph.resolve(file.folder(), reference).is_err() {
                    let hole = Hole { file: joint, reference: Some(reference.clone()) };
                    lineage.missing.get_or_insert_with(|| awaited(graph, &hole));
                }
            }
        }
    }
    let line = line_of(file);
    let has_company = graph.ledger.on_line(&line).next().is_some() || lines.0[&line] > 1;
    if file.header.supersedes.is_empty() && has_company {
        lineage.superseded = nearest_on_line(graph, &lineage.followed, &line)?;
    }
    Ok(lineage)
}

fn awaited(graph: &Graph, hole: &Hole) -> String {
    let name = &graph[hole.file].name;
    match &hole.reference {
        Some(reference) => format!("{}, which {name} cites", reference.text),
        None => format!("{name} to be readable and whole"),
    }
}

/// What stands at the ends of a walk.
fn ancestors_at(graph: &Graph, ends: &[Target]) -> Few<Ancestor> {
    let mut found = Few::new();
    for &end in ends {
        let name = match end {
            Target::File(id) if !graph.is_ratified(id) => {
                found.push(Ancestor::Undecided(id));
                continue;
            }
            Target::File(id) => &graph[id].name,
            Target::Keystone(place) => &graph.ledger[place].terms.name,
            Target::Consent(_) | Target::Other => continue,
        };
        found.extend(graph.ledger.of_joint(name).map(Ancestor::Keystone));
    }
    found
}

/// One step further back. A row's `follows` serves unless it is missing or names a joint that
/// has no row; then the joint's own thread does, where it survives.
fn before(graph: &Graph, ancestor: Ancestor) -> Few<Ancestor> {
    let place = match ancestor {
        Ancestor::Keystone(place) => place,
        Ancestor::Undecided(id) => {
            return match graph.outcomes.get(&id) {
                // This spares each of a long run of invalid joints the way back through them all.
                Some(it) if it.state == State::Invalid => it.followed.as_slice().into(),
                Some(it) => ancestors_at(graph, &it.ends),
                None => Few::new(),
            };
        }
    };
    let row = &graph.ledger[place];
    let known = row.follows.iter().filter_map(|id| graph.ledger.get(id));
    let mut found: Few<Ancestor> = known.map(Ancestor::Keystone).collect();
    if (row.is_legacy || found.len() < row.follows.len())
        && let Some(joint) = graph.joint_of(place)
    {
        found.extend(ancestors_at(graph, &graph.walk(joint).ends));
    }
    if row.is_legacy {
        found.extend(graph.ledger.predecessors(place).map(Ancestor::Keystone));
    }
    found
}

/// Whether an ancestor is a keystone, or will be one unless the Captain voids it.
fn counts(graph: &Graph, ancestor: Ancestor) -> bool {
    match ancestor {
        Ancestor::Keystone(_) => true,
        Ancestor::Undecided(id) => {
            graph.draft(id).is_some()
                && matches!(graph.state(id), Some(State::Pending(_) | State::Waiting(_)))
        }
    }
}

/// The nearest ancestors that `matches` accepts, on each path back from `start`.
fn nearest(
    graph: &Graph,
    start: &[Ancestor],
    matches: impl Fn(Ancestor) -> bool,
) -> Result<Vec<Ancestor>, Need> {
    let (mut found, mut need) = (Vec::new(), None);
    reach(start.iter().copied(), |ancestor| {
        match ancestor {
            Ancestor::Undecided(id) if !graph.outcomes.contains_key(&id) => {
                need = Some(Need::Joint(id))
            }
            _ if counts(graph, ancestor) && matches(ancestor) => found.push(ancestor),
            _ => return before(graph, ancestor),
        }
        Few::new()
    });
    need.map_or(Ok(found), Err)
}

/// The nearest keystones on a line, among those that the followed ones are or descend from.
fn nearest_on_line(
    graph: &Graph,
    followed: &[Ancestor],
    line: &Line,
) -> Result<Vec<Ancestor>, Need> {
    let mut found = nearest(graph, followed, |ancestor| match ancestor {
        Ancestor::Keystone(at) => {
            graph.ledger[at].terms.topic == line.1 && graph.ledger[at].terms.codes() == line.0
        }
        Ancestor::Undecided(id) => graph[id].codes() == line.0 && graph[id].topic() == line.1,
    })?;
    if found.len() > 1 {
        let earlier = reach(found.iter().flat_map(|&it| before(graph, it)), |it| before(graph, it));
        let earlier: HashSet<Ancestor> = earlier.into_iter().collect();
        found.retain(|ancestor| !earlier.contains(ancestor));
    }
    Ok(found)
}

/// What one item of a joint's `supersedes` names, or the violation if that is no keystone.
pub(crate) fn declared(
    graph: &Graph,
    joint: FileId,
    reference: &Reference,
) -> Result<Result<Few<Ancestor>, Violation>, Need> {
    let refuse = |what: &str, help: &str| {
        let message = format!("`supersedes` names `{}`, {what}", clip(&reference.text, 200));
        Ok(Err(Rule::Joint.at(reference.line, message, help)))
    };
    let help = "name a keystone by its id or its joint's file name; `loom query` lists them";
    let id = reference.id().unwrap_or_else(|| reference.text.as_str().into());
    if let Some(place) = graph.ledger.keystone(&id) {
        return Ok(Ok(Few::from_slice(&[Ancestor::Keystone(place)])));
    }
    let end = match graph.resolve(graph[joint].folder(), reference).map(|it| graph.subject(it)) {
        Ok(Target::File(id)) if graph[id].name == graph[joint].name => {
            return refuse("which is this joint", help);
        }
        Ok(end @ Target::File(id)) if graph[id].role == Role::Joint => end,
        Ok(end @ Target::Keystone(_)) => end,
        Err(Break::Unresolved) => {
            let near = graph.suggestion(reference.name(), Some(joint));
            let help = near.map_or(help.into(), |it| format!("did you mean {it}?"));
            return refuse("which is unknown", &help);
        }
        _ => return refuse("which is not a keystone", help),
    };
    let found = ancestors_at(graph, &[end]);
    match found[..] {
        [Ancestor::Undecided(id)] if !graph.outcomes.contains_key(&id) => Err(Need::Joint(id)),
        [one] if !counts(graph, one) => {
            refuse("which has no row: it has an error, or is void or withdrawn", help)
        }
        [one] if reference.id().is_some() && ids(graph, &[one])[0] != id => {
            refuse("but that joint has changed and has another id", help)
        }
        _ => Ok(Ok(found)),
    }
}

/// Sorted.
pub(crate) fn ids(graph: &Graph, ancestors: &[Ancestor]) -> Vec<KeystoneId> {
    sorted(ancestors.iter().map(|&ancestor| match ancestor {
        Ancestor::Keystone(place) => graph.ledger[place].id.clone(),
        Ancestor::Undecided(id) => graph.draft(id).map(|row| row.id.clone()).unwrap_or_default(),
    }))
}
