//! The panel of a numeric stream: its axis, its trace and the lines fitted to it.

use super::canvas::{Canvas, INK, RED, SILVER, block};
use super::scale::{COLUMNS, Positions, Values};
use crate::operators::Topology;

const HEIGHT: f64 = 280.0;
const PADDING: f64 = 12.0;

pub(super) struct Panel {
    pub(super) x: Positions,
    pub(super) top: f64,
    pub(super) scale: Values,
}

impl Panel {
    /// Draws the panel, and returns its lower edge.
    pub(super) fn draw(&self, canvas: &mut Canvas, values: &[f64], fits: Option<&Topology>) -> f64 {
        for (value, label) in self.scale.ticks() {
            canvas.rule(self.x.left, self.y(self.scale.height(value)), &label);
        }
        self.trace(canvas, values);
        if let Some(topology) = fits {
            self.fits(canvas, topology);
        }
        self.top + HEIGHT
    }

    fn y(&self, height: f64) -> f64 {
        self.top + HEIGHT - PADDING - height * (HEIGHT - 2.0 * PADDING)
    }

    /// A line through the least and greatest value of each column, broken where there is none.
    fn trace(&self, canvas: &mut Canvas, values: &[f64]) {
        let (mut line, mut dots, mut gaps) = (String::new(), String::new(), String::new());
        let column = |range: std::ops::Range<usize>| {
            (self.x.edge(range.start), self.x.edge(range.end), extremes(&values[range]))
        };
        let columns: Vec<_> = self.x.stretches(COLUMNS).map(column).collect();
        for run in columns.chunk_by(|a, b| a.2.is_empty() == b.2.is_empty()) {
            if run[0].2.is_empty() {
                gaps += &block(run[0].0, run[run.len() - 1].1, self.top, HEIGHT);
            }
            let mut command = 'M';
            for (left, right, extremes) in run {
                for &value in extremes {
                    let y = self.y(self.scale.height(value));
                    let point = format!("{:.1} {y:.1}", (left + right) / 2.0);
                    line += &format!("{command}{point}");
                    command = 'L';
                    if run.len() == 1 || self.x.pitch() >= 8.0 {
                        dots += &format!("M{point}h0.01");
                    }
                }
            }
        }
        canvas.fill(&gaps, INK, 0.08);
        // A dense trace is a solid area, and has to be light for the fitted lines to show on it.
        let (colour, width) = if values.len() > 3 * COLUMNS { (SILVER, 1.0) } else { (INK, 1.2) };
        canvas.stroke(&line, colour, width);
        canvas.path(&dots, &format!(r#"stroke="{INK}" stroke-width="4" stroke-linecap="round""#));
    }

    /// Each segment's line, in a band of one deviation either way.
    fn fits(&self, canvas: &mut Canvas, topology: &Topology) {
        let (mut lines, mut bands) = (String::new(), String::new());
        for segment in &topology.segments {
            let (left, right) = (self.x.edge(segment.start), self.x.edge(segment.end + 1));
            let Some(fit) = segment.fit.filter(|_| right - left >= 2.0) else { continue };
            let middle = self.scale.height(fit.mean);
            let rise = self.scale.share(fit.slope) * (segment.end + 1 - segment.start) as f64 / 2.0;
            let ends = |shift| (self.y(middle - rise + shift), self.y(middle + rise + shift));
            let spread = self.scale.share(fit.deviation);
            let (line, upper, lower) = (ends(0.0), ends(spread), ends(-spread));
            lines += &format!("M{left:.1} {:.1}L{right:.1} {:.1}", line.0, line.1);
            bands += &format!("M{left:.1} {:.1}L{right:.1} {:.1}", upper.0, upper.1);
            bands += &format!("V{:.1}L{left:.1} {:.1}z", lower.1, lower.0);
        }
        // A nested viewport cuts off what leaves the panel.
        let (left, top) = (self.x.left, self.top);
        canvas.element(&format!(
            r#"<svg x="{left}" y="{top}" width="{COLUMNS}" height="{HEIGHT}" viewBox="{left} {top} {COLUMNS} {HEIGHT}">"#
        ));
        canvas.fill(&bands, RED, 0.14);
        canvas.stroke(&lines, RED, 1.8);
        canvas.element("</svg>");
    }
}

/// The least and the greatest value in the order of their coming; one value if they are equal.
fn extremes(values: &[f64]) -> Vec<f64> {
    let present = || values.iter().copied().enumerate().filter(|it| it.1.is_finite());
    let least = present().min_by(|a, b| a.1.total_cmp(&b.1));
    let greatest = present().max_by(|a, b| a.1.total_cmp(&b.1));
    let mut found: Vec<_> = least.into_iter().chain(greatest).collect();
    found.sort_by_key(|it| it.0);
    found.dedup_by_key(|it| it.1);
    found.into_iter().map(|it| it.1).collect()
}
