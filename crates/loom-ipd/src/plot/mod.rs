//! `plot.svg`: the stream with what was found.
//!
//! From the top down: the title, the transitions' marks, the stream, its positions, the lanes and
//! a caption. Nothing is drawn finer than a pixel, so the size is bounded whatever the stream.

mod canvas;
mod lanes;
mod numbers;
mod scale;
mod symbols;
#[cfg(test)]
mod tests;
mod transitions;

use canvas::{Canvas, GREY, MARGIN, Row, block, upright};
use lanes::Lanes;
use loom_format::text::count;
use scale::{Positions, Values};

use super::operators::{Operator, Stream, Symbols};
use super::selection::Findings;
use super::stream::Axis;

/// The room for labels on the left, unless the axis needs more, and for notes on the right.
const LEFT: f64 = 140.0;
const RIGHT: f64 = 160.0;
const TITLE_HEIGHT: f64 = 46.0;

/// A self-contained picture, the same bytes for the same arguments.
pub(super) fn svg(
    title: &str,
    stream: &Stream,
    axis: Option<&Axis>,
    findings: &Findings,
) -> String {
    let length = stream.length();
    let scale = stream.numbers().and_then(Values::of);
    let ticks = scale.map(Values::ticks).unwrap_or_default();
    let needed = ticks.iter().map(|(_, label)| (canvas::width(label) + MARGIN).ceil());
    let x = Positions { left: needed.fold(LEFT, f64::max), length };
    let topology = findings.transition_topology.as_ref();
    let top = TITLE_HEIGHT + transitions::headroom(topology);

    let mut canvas = Canvas::default();
    let bottom = match (stream, scale) {
        (Stream::Numeric(values), Some(scale)) => {
            numbers::Panel { x, top, scale }.draw(&mut canvas, values, topology)
        }
        (Stream::Numeric(_), None) => top + 48.0,
        (Stream::Symbolic { codes, symbols }, _) => {
            symbols::draw(&mut canvas, x, top, &Symbols { codes, names: symbols })
        }
    };
    frame(&mut canvas, x, axis, top, bottom);
    if let Some(topology) = topology {
        transitions::draw(&mut canvas, x, axis, top, bottom, topology);
    }

    let mut lanes = Lanes { canvas: &mut canvas, x, y: bottom + 30.0 };
    lanes.gaps(stream.gaps());
    lanes.period(findings.periodicity.unwrap_or_default(), axis);
    if let Some(symmetry) = &findings.local_symmetry {
        lanes.symmetry(symmetry);
    }
    lanes.patterns(findings.patterns.as_deref().unwrap_or_default());
    let end = lanes.y;

    canvas.text(MARGIN, end + 16.0, GREY, &caption(length, findings));
    canvas.finish(title, x.right() + RIGHT, end + 36.0)
}

/// The panel's border, and the positions along its lower edge.
fn frame(canvas: &mut Canvas, x: Positions, axis: Option<&Axis>, top: f64, bottom: f64) {
    let mut path = block(x.left, x.right(), top, bottom - top);
    let mut labels = Row::default();
    let label =
        |index: usize| axis.map_or(index.to_string(), |it| canvas::fitted(&it.label(index), 200.0));
    let room = (canvas::width(&label(x.length.saturating_sub(1))) + 3.0 * canvas::LETTER).max(80.0)
        / x.pitch();
    let stride =
        axis.and_then(|it| it.round_stride(room)).unwrap_or_else(|| scale::whole_step(room));
    for index in (0..x.length).step_by(stride) {
        path += &upright(x.centre(index), bottom, 5.0);
        labels.write(canvas, x.centre(index), bottom + 15.0, &label(index));
    }
    canvas.stroke(&path, GREY, 1.0);
    let name = axis.map_or("position".into(), |it| canvas::fitted(&it.column, 70.0));
    canvas.text(x.right() + if axis.is_some() { 84.0 } else { 36.0 }, bottom + 15.0, GREY, &name);
}

/// The stream's length, and the operators that leave no mark on the picture.
fn caption(length: usize, findings: &Findings) -> String {
    let mut caption = format!("{}.", count(length, "sample"));
    for (heading, found) in [("Nothing found", Some(0)), ("Not run or withheld", None)] {
        let operators = Operator::ALL.iter().filter(|it| findings.count(it.1) == found);
        let names: Vec<_> = operators.map(|it| it.0).collect();
        if !names.is_empty() {
            caption += &format!(" {heading}: {}.", names.join(", "));
        }
    }
    caption
}
