//! The labelled lanes under the stream: gaps, the period, pattern sets and symmetric regions.

use std::ops::Range;

use loom_format::text::count;

use super::canvas::{BLUE, Canvas, GREEN, GREY, INK, PURPLE, block, upright};
use super::scale::{Positions, whole_step};
use crate::operators::{LocalSymmetry, Pattern, Periodicity, SymmetryKind};
use crate::stream::Axis;
use crate::wording::figure;

const LANE: f64 = 18.0;
const BAR: f64 = 10.0;
const MOST_PATTERNS: usize = 15;
/// A set is drawn pale where at least this many matches as good are expected by chance.
const PALE_FROM: f64 = 0.1;

pub(super) struct Lanes<'a> {
    pub(super) canvas: &'a mut Canvas,
    pub(super) x: Positions,
    /// The top of the next lane.
    pub(super) y: f64,
}

impl Lanes<'_> {
    pub(super) fn gaps(&mut self, gaps: impl Iterator<Item = usize> + Clone) {
        let total = gaps.clone().count();
        if total > 0 {
            let top = self.open("gaps", &count(total, "sample"));
            self.canvas.fill(&bars(self.x, top, 0.0, gaps.map(|at| at..at + 1)), GREY, 1.0);
        }
    }

    /// A ruler from the first sample on. It shows the period's length, and claims no phase.
    pub(super) fn period(&mut self, found: Periodicity, axis: Option<&Axis>) {
        let Some(period) = found.period.filter(|&it| it >= 1.0) else { return };
        let span = axis.and_then(|it| it.span(period)).filter(|it| !it.contains('`'));
        let label = format!("period {}", span.unwrap_or_else(|| figure(period)));
        let top = self.open(&label, &format!("confidence {:.2}", found.confidence));
        let every = whole_step(8.0 / (period * self.x.pitch()));
        let step = every as f64 * period * self.x.pitch();
        let places = (0..).map(|tick| self.x.centre(0) + f64::from(tick) * step);
        let ticks: String =
            places.take_while(|&at| at <= self.x.right()).map(|at| upright(at, top, BAR)).collect();
        self.canvas.stroke(&ticks, INK, 1.5);
        if every > 1 {
            self.remark(&format!("one tick every {every} periods"));
        }
    }

    pub(super) fn patterns(&mut self, patterns: &[Pattern]) {
        for (index, set) in patterns.iter().take(MOST_PATTERNS).enumerate() {
            let size = set.pattern.len();
            let note = format!("window {size}, ×{}", set.positions.len());
            let top = self.open(&format!("pattern {}", index + 1), &note);
            let members = bars(self.x, top, 1.0, set.positions.iter().map(|&at| at..at + size));
            let pale = set.expected_by_chance >= PALE_FROM;
            self.canvas.fill(&members, BLUE, if pale { 0.3 } else { 1.0 });
        }
        if patterns.len() > MOST_PATTERNS {
            self.remark(&format!("{} not drawn", count(patterns.len() - MOST_PATTERNS, "set")));
        }
        if patterns.iter().take(MOST_PATTERNS).any(|it| it.expected_by_chance >= PALE_FROM) {
            self.remark(&format!("pale: matches expected by chance ≥ {PALE_FROM}"));
        }
    }

    pub(super) fn symmetry(&mut self, found: &LocalSymmetry) {
        for (kind, colour) in [(SymmetryKind::Mirror, GREEN), (SymmetryKind::Point, PURPLE)] {
            let regions = found.regions.iter().filter(|it| it.kind == kind);
            let spans: Vec<_> = regions.map(|it| it.start..it.end + 1).collect();
            if !spans.is_empty() {
                let top = self.open(&format!("{kind} symmetry"), &count(spans.len(), "region"));
                self.canvas.fill(&bars(self.x, top, 1.0, spans.into_iter()), colour, 1.0);
            }
        }
    }

    /// Starts a lane, and returns the top of its bars.
    fn open(&mut self, label: &str, note: &str) -> f64 {
        let middle = self.y + LANE / 2.0;
        self.canvas.rule(self.x.left, middle, label);
        self.canvas.text(self.x.right() + 12.0, middle, GREY, note);
        self.y += LANE;
        middle - BAR / 2.0
    }

    fn remark(&mut self, text: &str) {
        self.canvas.text(self.x.left, self.y + LANE / 2.0, GREY, text);
        self.y += LANE;
    }
}

/// A bar for each of the ascending spans, `inset` short of its end so that neighbours stay apart.
/// Those too narrow to tell apart are joined, which bounds their number by the width.
fn bars(x: Positions, top: f64, inset: f64, spans: impl Iterator<Item = Range<usize>>) -> String {
    let mut bars: Vec<(f64, f64)> = Vec::new();
    for span in spans {
        let left = x.edge(span.start);
        let right = (x.edge(span.end) - inset).max(left + 1.5);
        match bars.last_mut() {
            Some(last) if left < last.1 + 0.5 => last.1 = last.1.max(right),
            _ => bars.push((left, right)),
        }
    }
    bars.into_iter().map(|(left, right)| block(left, right, top, BAR)).collect()
}
