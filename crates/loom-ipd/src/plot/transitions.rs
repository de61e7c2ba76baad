//! Transitions: a line through the panel, a shape for the type, and a label where one fits.

use super::canvas::{Canvas, GREY, INK, RED, Row, fitted, upright};
use super::scale::Positions;
use crate::operators::{Topology, TransitionKind};
use crate::stream::Axis;

/// With more than this, lines would hide the stream, and each is only a tick above it.
const MOST_LINES: usize = 32;

/// The room that the marks need above the panel.
pub(super) fn headroom(topology: Option<&Topology>) -> f64 {
    match topology.map_or(0, |it| it.transitions.len()) {
        0 => 0.0,
        1..=MOST_LINES => 46.0,
        _ => 16.0,
    }
}

pub(super) fn draw(
    canvas: &mut Canvas,
    x: Positions,
    axis: Option<&Axis>,
    top: f64,
    bottom: f64,
    found: &Topology,
) {
    let few = found.transitions.len() <= MOST_LINES;
    let [mut columns, mut shapes, mut lower, mut upper] = <[Row; 4]>::default();
    let (mut lines, mut marks) = (String::new(), String::new());
    // Marks for only the first ones would look as if the rest of the stream had none.
    let unlisted = found.transition_count.saturating_sub(found.transitions.len());
    for transition in found.transitions.iter().filter(|_| unlisted == 0) {
        let at = x.edge(transition.location);
        if !columns.claim(at, 1.0) {
            continue;
        }
        lines += &upright(at, top - 5.0, if few { bottom - top + 5.0 } else { 5.0 });
        if shapes.claim(at, 9.0) {
            let kind = transition.kind;
            marks += &shape(kind, at, top - 10.0);
            let label = format!(
                "{kind} at {}",
                axis.map_or(transition.location.to_string(), |it| fitted(
                    &it.label(transition.location),
                    200.0
                ))
            );
            if few && !lower.write(canvas, at, top - 25.0, &label) {
                upper.write(canvas, at, top - 39.0, &label);
            }
        }
    }
    let dashes = if few { r#" stroke-dasharray="5 3""# } else { "" };
    canvas.path(&lines, &format!(r#"fill="none" stroke="{RED}"{dashes}"#));
    canvas.fill(&marks, RED, 1.0);
    key(canvas, x.right() + 12.0, top + 8.0, found, unlisted);
}

/// Each type's shape and count, and what the fitted lines are.
fn key(canvas: &mut Canvas, left: f64, mut y: f64, found: &Topology, unlisted: usize) {
    let mut counts = Vec::new();
    for transition in &found.transitions {
        match counts.iter_mut().find(|(kind, _)| *kind == transition.kind) {
            Some((_, count)) => *count += 1,
            None => counts.push((transition.kind, 1usize)),
        }
    }
    for (kind, count) in counts {
        canvas.fill(&shape(kind, left + 8.0, y), RED, 1.0);
        canvas.text(left + 22.0, y, INK, &format!("{kind} ×{}", count + unlisted));
        y += 18.0;
    }
    if found.segments.iter().any(|it| it.fit.is_some()) {
        canvas.fill(&format!("M{left:.1} {:.1}h16v12h-16z", y - 6.0), RED, 0.14);
        canvas.stroke(&format!("M{left:.1} {y:.1}h16"), RED, 1.8);
        canvas.text(left + 22.0, y, INK, "fitted line");
        canvas.text(left + 22.0, y + 15.0, GREY, "± deviation");
    }
}

fn shape(kind: TransitionKind, x: f64, y: f64) -> String {
    let outline = match kind {
        TransitionKind::Level => "m-4 -4h8v8h-8z",
        TransitionKind::Slope => "m0 -5l5 9h-10z",
        TransitionKind::Variance => "m0 -5l5 5l-5 5l-5 -5z",
        TransitionKind::Collapse => "m-5 -4h10l-5 9z",
        TransitionKind::Symbol => "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0 -8 0z",
    };
    format!("M{x:.1} {y:.1}{outline}")
}
