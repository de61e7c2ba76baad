//! The frame rules. Each wakes only on a symptom, so routine work meets none of them.

use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::scope::Scope;
use loom_format::text::clip;
use loom_format::{Artifact, KeystoneId, Role, Row, Rule, Violation, reach};

use crate::code::bounds;
use crate::config::Config;
use crate::files::FileId;
use crate::graph::{Few, Graph};

/// A joint's own frame, with those of its consents and of the proposal that they stand for.
pub(crate) fn frame(graph: &Graph, joint: FileId, words: &[FileId]) -> Frame {
    let sources = graph.with_proposals(words, graph[joint].agreement().unwrap_or_default());
    let mut frame = Frame::default();
    for own in [joint].iter().chain(&sources).filter_map(|&id| graph[id].header.frame.as_ref()) {
        frame.merge(own);
    }
    frame
}

/// The same, with what it inherits from the keystones that it replaces.
pub(crate) fn inheriting(graph: &Graph, mut frame: Frame, replaced: &[KeystoneId]) -> Frame {
    frame
        .bounds
        .inherit(replaced.iter().filter_map(|id| graph.row_or_draft(id)?.terms.scope.as_deref()));
    frame
}

/// Whether an agreement sets, keeps or lifts a lock, which is a change of direction.
pub fn touches_lock(graph: &Graph, locks: bool, replaced: &[KeystoneId]) -> bool {
    locks
        || replaced
            .iter()
            .filter_map(|id| graph.row_or_draft(id)?.terms.scope.as_ref())
            .any(|it| it.lock)
}

/// The frame of a row or a draft, if its joint survives.
pub fn frame_of_row(graph: &Graph, row: &Row) -> Frame {
    let of_joint = |id| frame(graph, id, &graph.words_of_row(row, graph[id].folder()));
    graph.source_of(row).map(of_joint).unwrap_or_default()
}

/// The violation of critical work that does not say what it must.
pub fn critical_violation(config: &Config, frame: &Frame, topic: &str) -> Option<Violation> {
    let why = match frame.intensity {
        Some(Intensity::Critical) => "the work is `intensity: critical`".to_owned(),
        _ if config.is_high_stakes(topic) => {
            format!("the topic `{topic}` is high-stakes")
        }
        _ => return None,
    };
    let lacks = Some(frame.lacks()).filter(|lacks| !lacks.is_empty())?.join(", no ");
    let help = "on the proposal or the joint, give `risk`, `rollback`, and `evidence` with an item such as \"OBS: what was seen\"";
    Some(Rule::FrameCritical.at(None, format!("{why}, and has no {lacks}"), help))
}

pub(crate) fn violations(config: &Config, file: &Artifact, frame: &Frame) -> Vec<Violation> {
    let mut violations = Vec::from_iter(critical_violation(config, frame, &file.topic()));
    violations.extend(bounds::whole(&Scope::of(frame)));
    if let Some(item) = frame.open("Blocking").first() {
        let message = format!("an open item is Blocking: {}", clip(item, 200));
        let help =
            "resolve it, then propose the agreement again without it, or with it as Deferred";
        violations.push(Rule::FrameBlocking.at(None, message, help));
    }
    let principal = |code| config.roster.get(code)?.delegate_of;
    if let Some([first, ..]) =
        file.codes().iter().map(principal).collect::<Option<Vec<_>>>().as_deref()
    {
        let help = format!("add a party who is no delegate, such as {first}");
        let message = "every party is a delegate, and delegates cannot accept their own work";
        violations.push(Rule::FrameSelfAccept.at(None, message, help));
    }
    violations
}

/// A warning if a file states a lower intensity than was last stated before it, and no reason.
pub(crate) fn deescalation(graph: &Graph, id: FileId) -> Option<Violation> {
    let intensity = |id: FileId| graph[id].header.frame.as_ref()?.intensity;
    let own = intensity(id)
        .filter(|&own| own < Intensity::Critical && graph[id].header.words.is_none())?;
    let ends = |at: FileId| intensity(at).is_some() || graph[at].role == Role::Joint;
    let earlier =
        reach(graph.parents(id), |at| if ends(at) { Few::new() } else { graph.parents(at) });
    let stated = |at: FileId| {
        let of_row =
            || graph.rows_of(at).find_map(|it| frame_of_row(graph, &graph.ledger[it]).intensity);
        Some((intensity(at).or_else(of_row)?, &graph[at].name))
    };
    let (higher, name) =
        earlier.into_iter().filter_map(stated).max().filter(|(it, _)| *it > own)?;
    let (higher, own) = (higher.as_str(), own.as_str());
    let message = format!("the intensity falls from {higher} in {name} to {own}, with no `reason`");
    Some(Rule::FrameDeescalation.at(None, message, "add `reason:`, saying which risk is gone"))
}
