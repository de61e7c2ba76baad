//! A whole thread, from any point in it, as a tree.

use foldhash::{HashMap, HashSet};
use loom_format::artifact::time;
use loom_format::{Code, KeystoneId, Role, RootPath, RowId, Time, reach, sorted};
use loom_judge::proposal::{self, Course};
use loom_judge::tasks::{self, Stage};
use loom_judge::{FileId, Judgement, State, Target, findings};
use serde::Serialize;

use crate::notes;

#[derive(Debug, Serialize)]
pub struct Node {
    pub path: RootPath,
    /// The paths of what it cites. It is drawn under the last of them to be drawn.
    pub parents: Vec<RootPath>,
    /// How many steps it lies from the start of the thread.
    pub depth: usize,
    pub from: Vec<Code>,
    #[serde(rename = "type")]
    pub kind: Option<Code>,
    #[serde(serialize_with = "time::serialize")]
    pub stamped_at: Time,
    pub agreement: Option<String>,
    pub id: Option<KeystoneId>,
    pub state: Option<String>,
    /// The Captain's conditions, or the reason for a void, hold or objection.
    pub words: Option<String>,
    pub attachments: Vec<String>,
    /// Only the row is left.
    pub pruned: bool,
    /// The place in the list of the node that it is drawn under.
    #[serde(skip)]
    pub under: Option<usize>,
    #[serde(skip)]
    pub file: Option<FileId>,
}

/// Every node of the thread, each after all that it cites.
pub fn nodes(judgement: &Judgement, start: Target) -> Vec<Node> {
    let mut followers: HashMap<RowId, Vec<Target>> = HashMap::default();
    for place in judgement.ledger.all().filter(|&at| judgement.ledger[at].revokes.is_none()) {
        for parent in judgement.ledger.parents(place) {
            followers.entry(parent).or_default().push(node_of(judgement, place));
        }
    }
    let mut parents: HashMap<Target, Vec<Target>> = HashMap::default();
    let members = reach([start], |node| {
        let following = rows_at(judgement, node).into_iter().filter_map(|at| followers.get(&at));
        let following =
            following.flatten().copied().filter(|&it| earlier(judgement, it).contains(&node));
        let neighbours =
            [earlier(judgement, node), later(judgement, node), following.collect()].concat();
        parents.insert(node, earlier(judgement, node));
        neighbours
    });
    let mut nodes: Vec<(Target, Node)> =
        members.iter().map(|&it| (it, node(judgement, it))).collect();
    nodes.sort_by(|(_, one), (_, other)| {
        (other.stamped_at, &other.path).cmp(&(one.stamped_at, &one.path))
    });
    arrange(nodes, &parents)
}

fn node_of(judgement: &Judgement, place: RowId) -> Target {
    judgement.joint_of(place).map_or(Target::Keystone(place), Target::File)
}

fn rows_at(judgement: &Judgement, node: Target) -> Vec<RowId> {
    match node {
        Target::File(id) => judgement.rows_of(id).collect(),
        Target::Keystone(place) => vec![place],
        Target::Consent(_) | Target::Other => Vec::new(),
    }
}

/// What a node cites. Where that has been pruned, its row says what it followed.
fn earlier(judgement: &Judgement, node: Target) -> Vec<Target> {
    let mut found =
        if let Target::File(id) = node { judgement.targets(id).to_vec() } else { Vec::new() };
    found.retain(|it| matches!(it, Target::File(_) | Target::Keystone(_)));
    if found.is_empty() {
        let rows = rows_at(judgement, node).into_iter().flat_map(|at| judgement.ledger.parents(at));
        found.extend(rows.map(|at| node_of(judgement, at)));
    }
    sorted(found)
}

fn later(judgement: &Judgement, node: Target) -> Vec<Target> {
    let children = match node {
        Target::File(id) => judgement.children(id),
        Target::Keystone(place) => {
            let row = &judgement.ledger[place];
            let citing =
                [&*row.id, &row.terms.name].map(|name| judgement.files.mentioning(name)).concat();
            citing.into_iter().filter(|&id| judgement.targets(id).contains(&node)).collect()
        }
        Target::Consent(_) | Target::Other => Vec::new(),
    };
    children.into_iter().map(Target::File).collect()
}

pub(crate) fn node(judgement: &Judgement, target: Target) -> Node {
    let zone = judgement.config.zone;
    let place = rows_at(judgement, target).into_iter().min_by_key(|&at| &judgement.ledger[at].id);
    let row = place.map(|place| &judgement.ledger[place]);
    let revocation = place.and_then(|place| judgement.ledger.revocation(place));
    let mut node = Node {
        path: row.map(|row| row.source_ref.clone()).unwrap_or_default(),
        parents: Vec::new(),
        depth: 0,
        from: row.map(|row| row.terms.codes()).unwrap_or_default(),
        kind: Code::parse("COORD"),
        stamped_at: row.and_then(|row| row.time(zone)).unwrap_or_default(),
        agreement: row.map(|row| row.terms.agreement.clone()),
        id: row.map(|row| row.id.clone()),
        state: place.map(|place| row_state(judgement, place).to_owned()),
        words: revocation
            .map_or(row.and_then(|row| row.conditions.clone()), |it| it.reason.clone()),
        attachments: Vec::new(),
        pruned: true,
        under: None,
        file: None,
    };
    let Target::File(id) = target else { return node };
    let file = &judgement[id];
    (node.path, node.pruned, node.file) = (file.path.clone(), false, Some(id));
    node.attachments = notes::attachments(judgement, &[id]);
    if row.is_none() {
        node.from = file.codes().to_vec();
        node.kind = file.stamp.as_ref().map(|stamp| stamp.kind);
        node.stamped_at = file.time(zone);
        node.agreement = file.agreement().filter(|_| file.role != Role::Notice).map(str::to_owned);
        node.id = judgement.draft(id).map(|draft| draft.id.clone());
        node.state = file_state(judgement, id).map(str::to_owned);
        node.words = file.header.words.clone();
    }
    node
}

fn row_state(judgement: &Judgement<'_>, place: RowId) -> &'static str {
    if judgement.ledger.is_written(place) {
        judgement.ledger.standing(place).as_str()
    } else {
        "ready-to-weave"
    }
}

fn file_state(judgement: &Judgement<'_>, id: FileId) -> Option<&'static str> {
    match judgement.state(id) {
        _ if judgement.is_withdrawn(id) => Some("withdrawn"),
        _ if proposal::is_one(judgement, id) && !judgement.has_error(id) => {
            match proposal::course(judgement, id) {
                Course::Lost(_) => Some("lost"),
                Course::Voided => Some("voided"),
                _ => None,
            }
        }
        _ if tasks::stage(judgement, id) == Some(Stage::Held) => Some("awaiting-captain"),
        _ if matches!(tasks::stage(judgement, id), Some(Stage::Voided(_))) => Some("voided"),
        Some(State::Pending(_)) => Some("awaiting-captain"),
        Some(State::Voided) => Some("voided"),
        Some(State::Waiting(_)) => Some("waiting"),
        Some(State::Invalid) => Some("invalid"),
        _ => (judgement.has_error(id) || findings::idle_answer(judgement, id).is_some())
            .then_some("invalid"),
    }
}

/// Depth first, oldest sibling first. `nodes` come newest first, as a stack wants them.
fn arrange(nodes: Vec<(Target, Node)>, parents: &HashMap<Target, Vec<Target>>) -> Vec<Node> {
    let mut children: HashMap<Target, Vec<Target>> = HashMap::default();
    for (node, _) in &nodes {
        for parent in &parents[node] {
            children.entry(*parent).or_default().push(*node);
        }
    }
    let paths: HashMap<Target, RootPath> =
        nodes.iter().map(|(it, node)| (*it, node.path.clone())).collect();
    // Nodes on a cycle never have all their parents drawn, so they start trees of their own.
    let (roots, others): (Vec<Target>, Vec<Target>) =
        nodes.iter().map(|it| it.0).partition(|it| parents[it].is_empty());
    let mut pending: Vec<(Target, Option<usize>)> =
        others.into_iter().chain(roots).map(|it| (it, None)).collect();
    let mut undrawn: HashMap<Target, Node> = nodes.into_iter().collect();
    let (mut drawn, mut list): (HashSet<Target>, Vec<Node>) = Default::default();
    while let Some((target, under)) = pending.pop() {
        let Some(mut node) = undrawn.remove(&target) else { continue };
        node.parents = parents[&target].iter().map(|parent| paths[parent].clone()).collect();
        node.parents.sort();
        (node.under, node.depth) = (under, under.map_or(0, |place| list[place].depth + 1));
        drawn.insert(target);
        let is_ready =
            |child: &&Target| parents[*child].iter().all(|parent| drawn.contains(parent));
        let ready = children.get(&target).into_iter().flatten().filter(is_ready);
        pending.extend(ready.map(|&child| (child, Some(list.len()))));
        list.push(node);
    }
    list
}
