//! The panel of a symbolic stream: a row for each symbol, dark where it occurs.

use std::cmp::Reverse;

use loom_format::text::count;

use super::canvas::{Canvas, INK, MARGIN, block, fitted};
use super::scale::{COLUMNS, Positions};
use crate::operators::Symbols;

const MOST_ROWS: usize = 12;
const ROW: f64 = 24.0;
/// Where a cell holds several samples, its shade is the symbol's share of them.
const SHADES: usize = 5;

/// Draws the panel from `top` down, and returns its lower edge.
pub(super) fn draw(canvas: &mut Canvas, x: Positions, top: f64, symbols: &Symbols) -> f64 {
    let (labels, row_of) = rows(symbols, x.left - MARGIN - 8.0);
    let cell = |range: std::ops::Range<usize>| {
        let mut counts = [0usize; MOST_ROWS];
        for &code in symbols.codes[range.clone()].iter().flatten() {
            counts[row_of[code as usize]] += 1;
        }
        let shades = counts.map(|count| (count * SHADES).div_ceil(range.len()));
        (x.edge(range.start), x.edge(range.end), shades)
    };
    let cells: Vec<_> = x.stretches(COLUMNS / 2).map(cell).collect();
    let mut paths = [const { String::new() }; SHADES + 1];
    for (row, label) in labels.iter().enumerate() {
        let y = top + (row as f64 + 0.5) * ROW;
        canvas.rule(x.left, y, label);
        for run in cells.chunk_by(|a, b| a.2[row] == b.2[row]) {
            paths[run[0].2[row]] += &block(run[0].0, run[run.len() - 1].1, y - 8.0, 16.0);
        }
    }
    for (shade, path) in paths.iter().enumerate().skip(1) {
        canvas.fill(path, INK, shade as f64 / SHADES as f64);
    }
    top + labels.len().max(1) as f64 * ROW
}

/// The rows' labels, commonest symbol first, and each code's row. The rarest share the last row.
fn rows(symbols: &Symbols, room: f64) -> (Vec<String>, Vec<usize>) {
    let counts = symbols.counts();
    let mut used: Vec<_> = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
    used.sort_by_key(|&code| Reverse(counts[code]));
    let named = if used.len() > MOST_ROWS { MOST_ROWS - 1 } else { used.len() };
    let (mut labels, mut row_of) = (Vec::new(), vec![named; counts.len()]);
    for (row, &code) in used[..named].iter().enumerate() {
        labels.push(fitted(&symbols.names[code], room));
        row_of[code] = row;
    }
    if named < used.len() {
        labels.push(count(used.len() - named, "other"));
    }
    (labels, row_of)
}
