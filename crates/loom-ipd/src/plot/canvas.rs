//! Writes SVG, and keeps labels apart.

use loom_format::text::{clip, visible};

use super::scale::COLUMNS;

// The hues are Okabe and Ito's, and no meaning rests on hue alone.
pub(super) const INK: &str = "#222";
pub(super) const GREY: &str = "#666";
pub(super) const SILVER: &str = "#a0a6ad";
const FAINT: &str = "#e8e8e8";
pub(super) const BLUE: &str = "#0072b2";
pub(super) const RED: &str = "#d55e00";
pub(super) const GREEN: &str = "#009e73";
pub(super) const PURPLE: &str = "#cc79a7";

/// The width of a character. The font is monospaced so that widths are known without it.
pub(super) const LETTER: f64 = 7.3;
pub(super) const MARGIN: f64 = 16.0;

#[derive(Default)]
pub(super) struct Canvas {
    body: String,
}

impl Canvas {
    pub(super) fn element(&mut self, markup: &str) {
        self.body.push_str(markup);
        self.body.push('\n');
    }

    pub(super) fn stroke(&mut self, path: &str, colour: &str, width: f64) {
        self.path(path, &format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#));
    }

    pub(super) fn fill(&mut self, path: &str, colour: &str, opacity: f64) {
        self.path(path, &format!(r#"fill="{colour}" fill-opacity="{opacity:.2}""#));
    }

    pub(super) fn path(&mut self, path: &str, style: &str) {
        if !path.is_empty() {
            self.element(&format!(r#"<path d="{path}" {style}/>"#));
        }
    }

    /// Text that starts at `x` and is centred on `y`.
    pub(super) fn text(&mut self, x: f64, y: f64, colour: &str, text: &str) {
        let (y, text) = (y + 4.0, escape(text));
        self.element(&format!(r#"<text x="{x:.1}" y="{y:.1}" fill="{colour}">{text}</text>"#));
    }

    /// A faint line across the stream from `x` on, with a label that ends just short of it.
    pub(super) fn rule(&mut self, x: f64, y: f64, label: &str) {
        self.stroke(&format!("M{x:.1} {y:.1}h{COLUMNS}"), FAINT, 1.0);
        self.text(x - 8.0 - width(label), y, INK, label);
    }

    pub(super) fn finish(self, title: &str, width: f64, height: f64) -> String {
        let title = escape(&fitted(title, width * 0.7));
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0} {height:.0}" role="img" font-family="Menlo, 'DejaVu Sans Mono', 'Liberation Mono', monospace" font-size="12" stroke-linejoin="round">
<title>{title}</title>
<rect {size} fill="#fff"/>
<text x="{MARGIN}" y="28" font-size="16" font-weight="bold" fill="{INK}">{title}</text>
{}</svg>
"##,
            self.body
        )
    }
}

/// A line that is filled from left to right.
#[derive(Default)]
pub(super) struct Row {
    taken: f64,
}

impl Row {
    /// Takes this stretch if it is free.
    pub(super) fn claim(&mut self, x: f64, width: f64) -> bool {
        let free = x >= self.taken;
        if free {
            self.taken = x + width;
        }
        free
    }

    /// Writes `text` centred on `x` if there is room for it.
    pub(super) fn write(&mut self, canvas: &mut Canvas, x: f64, y: f64, text: &str) -> bool {
        let start = x - width(text) / 2.0;
        let free = self.claim(start, width(text) + 1.5 * LETTER);
        if free {
            canvas.text(start, y, INK, text);
        }
        free
    }
}

/// A rectangle, as part of a path.
pub(super) fn block(left: f64, right: f64, top: f64, height: f64) -> String {
    format!("M{left:.1} {top:.1}H{right:.1}v{height:.1}H{left:.1}z")
}

/// A vertical line, as part of a path.
pub(super) fn upright(x: f64, top: f64, height: f64) -> String {
    format!("M{x:.1} {top:.1}v{height:.1}")
}

/// Past the alphabets of Europe, a character is taken to be twice as wide.
pub(super) fn width(text: &str) -> f64 {
    let cells = |c: char| if c < '\u{530}' || c == '…' { 1.0 } else { 2.0 };
    text.chars().map(cells).sum::<f64>() * LETTER
}

/// The user's text with its controls spelled out, cut to fit into `room`.
pub(super) fn fitted(text: &str, room: f64) -> String {
    let most = (room / LETTER) as usize;
    let shown = visible(&clip(text, most)).into_owned();
    let mut cuts = (0..=most).rev().map(|length| clip(&shown, length));
    cuts.find(|cut| width(cut) <= room).unwrap_or_default().into_owned()
}

fn escape(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
