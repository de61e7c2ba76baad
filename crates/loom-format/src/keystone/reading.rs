//! From the bytes of a ledger file to the rows that count.

use std::collections::hash_map::Entry;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::ledger::{Ledger, Tail};
use super::row::Row;
use super::trust::Trust;
use crate::rule::{Rule, Violation};
use crate::text;

/// Below this many bytes, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 2 << 20;
const PIECE: usize = 256 << 10;

/// Blank lines and git's conflict markers.
pub fn is_skipped(line: &str) -> bool {
    const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
    line.is_empty() || CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker))
}

fn tail(bytes: &[u8]) -> Tail {
    let start = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1);
    let last = text::decode_lossy(&bytes[start..]);
    if bytes.ends_with(b"\n") || bytes.is_empty() {
        Tail::Whole
    } else if is_skipped(last.trim()) || serde_json::from_str::<serde_json::Value>(&last).is_ok() {
        Tail::Unterminated
    } else {
        Tail::Torn(start)
    }
}

/// The UTF-16 in which an editor has saved a ledger. A row starts with `{"`, which shows it.
fn wide_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [b'{', 0, b'"', 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, b'{', 0, b'"', ..] => Some(UTF_16BE),
        _ => None,
    }
}

pub fn is_wide(start: &[u8]) -> bool {
    wide_encoding(start).is_some()
}

/// The text of a whole ledger. Each line has its own encoding, since loom appends UTF-8 to whatever
/// an editor has left.
pub fn ledger_text(bytes: &[u8]) -> String {
    match wide_encoding(bytes) {
        Some(encoding) => text::with_lf(&encoding.decode(bytes).0),
        None => pieces(bytes, 0).map(text::decode_lossy).collect(),
    }
}

/// Runs of whole lines, each of more than `least` bytes unless it is the last.
pub(super) fn pieces(mut bytes: &[u8], least: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = bytes.get(least..).and_then(|rest| memchr::memchr(b'\n', rest));
        let piece;
        (piece, bytes) = bytes.split_at(end.map_or(bytes.len(), |end| least + end + 1));
        (!piece.is_empty()).then_some(piece)
    })
}

/// What some lines hold, each with its number among them.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) rows: Vec<(usize, Row)>,
    pub(super) violations: Vec<Violation>,
    pub(super) count: usize,
}

impl Lines {
    /// Line by line, as in [`ledger_text`].
    fn of(bytes: &[u8]) -> Self {
        let mut lines = Self::default();
        lines.rows.reserve(bytes.len() / 500);
        pieces(bytes, 0).for_each(|part| lines.read(part));
        lines
    }

    /// Adds the lines of bytes that have one encoding.
    pub(super) fn read(&mut self, part: &[u8]) {
        let part = text::decode(part).unwrap_or_else(|error| {
            let message = format!("this line cannot be read: {}", error.message);
            self.violations.push(Rule::LedgerLine.at(self.count + 1, message, error.help));
            "\n".into()
        });
        for line in part.lines().map(|line| line.trim().trim_start_matches('\u{feff}')) {
            self.count += 1;
            match (!is_skipped(line)).then(|| Row::parse(line)) {
                Some(Ok(row)) => self.rows.push((self.count, row)),
                Some(Err(violation)) => {
                    self.violations.push(Violation { line: Some(self.count), ..violation })
                }
                None => {}
            }
        }
    }

    fn append(&mut self, later: Self) {
        let before = self.count;
        self.rows.extend(later.rows.into_iter().map(|(number, row)| (before + number, row)));
        let moved = |violation: Violation| Violation {
            line: violation.line.map(|it| before + it),
            ..violation
        };
        self.violations.extend(later.violations.into_iter().map(moved));
        self.count += later.count;
    }
}

impl Ledger {
    pub fn parse(bytes: &[u8], trust: &Trust) -> Self {
        let mut lines = Lines::default();
        if is_wide(bytes) {
            lines.read(ledger_text(bytes).as_bytes());
        } else if bytes.len() < PARALLEL_FROM {
            lines = Lines::of(bytes);
        } else {
            let pieces: Vec<&[u8]> = pieces(bytes, PIECE).collect();
            let pieces: Vec<Lines> = pieces.into_par_iter().map(Lines::of).collect();
            lines.rows.reserve_exact(pieces.iter().map(|it| it.rows.len()).sum());
            pieces.into_iter().for_each(|piece| lines.append(piece));
        }
        let mut ledger = Self::of_lines(lines, trust);
        ledger.tail = if is_wide(bytes) { Tail::Wide } else { tail(bytes) };
        ledger
    }

    /// Takes in lines that were appended to the file, if each is simply one more row. If not, the
    /// ledger is as it was, and the whole file has to be read.
    pub fn extend(&mut self, lines: &[u8], trust: &Trust) -> bool {
        let more = Self::parse(lines, trust);
        let rows = || more.all().map(|place| &more[place]);
        let is_plain = |it: &Self| it.tail == Tail::Whole && it.unverified.is_empty();
        let is_new =
            |row: &Row| self.get(&row.id).is_none() && !row.is_legacy && row.revokes.is_none();
        let fits =
            is_plain(self) && is_plain(&more) && more.violations.is_empty() && rows().all(is_new);
        rows().filter(|_| fits).for_each(|row| _ = self.push(row.clone()));
        fits
    }

    pub(super) fn of_lines(Lines { mut rows, violations, .. }: Lines, trust: &Trust) -> Self {
        let mut ledger = Self::with_capacity(rows.len());
        ledger.violations = violations;
        if trust.needs_signatures() {
            ledger.set_aside_unverified(&mut rows, trust);
        }
        for row in one_for_each_id(rows) {
            ledger.push(row);
        }
        ledger
    }

    /// A row that has been signed anew leaves its earlier copies behind, and they are no fault.
    fn set_aside_unverified(&mut self, rows: &mut Vec<(usize, Row)>, trust: &Trust) {
        let mut by_id: HashMap<&str, Vec<&Row>> = HashMap::default();
        for (_, row) in rows.iter() {
            by_id.entry(&row.id).or_default().push(row);
        }
        let check = |(_, row): &(usize, Row)| {
            if !row.is_sealed {
                return None;
            }
            let verify =
                |of: &Row| trust.verify(|| row.statement(&of.terms), row.signature.as_deref());
            // Any copy will do, or a row added under the revoked id would undo its void.
            let copies = row.revokes.as_deref().and_then(|id| by_id.get(id));
            let is_signed = copies.into_iter().flatten().any(|copy| verify(copy).is_ok());
            if is_signed { None } else { verify(row).err() }
        };
        let causes: Vec<Option<&str>> = rows.iter().map(check).collect();
        let (failed, passed): (Vec<_>, Vec<_>) =
            rows.drain(..).zip(causes).partition(|(_, cause)| cause.is_some());
        rows.extend(passed.into_iter().map(|(row, _)| row));
        let verified: HashSet<&str> =
            rows.iter().filter(|(_, row)| row.is_sealed).map(|(_, row)| &*row.id).collect();
        let mut unverified = Vec::new();
        for ((number, row), cause) in
            failed.into_iter().filter(|((_, row), _)| !verified.contains(&*row.id))
        {
            let (id, cause) = (text::clip(&row.id, 60), cause.unwrap_or_default());
            let message = format!("the sealed row {id} has no effect: {cause}");
            let help = "if the Captain gave this answer, `loom seal --resign` signs it; if not, delete the line";
            self.violations.push(Rule::SealSignature.at(number, message, help));
            unverified.push((number, Row { is_unverified: true, ..row }));
        }
        self.unverified = one_for_each_id(unverified).collect();
    }
}

/// The copy of each id that counts, in the place of its first.
fn one_for_each_id(mut rows: Vec<(usize, Row)>) -> impl Iterator<Item = Row> {
    let mut firsts: HashMap<&str, usize> = HashMap::with_capacity(rows.len());
    let mut copies = Vec::new();
    for (place, (_, row)) in rows.iter().enumerate() {
        match firsts.entry(&row.id) {
            Entry::Occupied(first) => copies.push((*first.get(), place)),
            Entry::Vacant(unseen) => _ = unseen.insert(place),
        }
    }
    let mut counts = vec![true; rows.len()];
    for (first, copy) in copies {
        counts[copy] = false;
        if rows[copy].1.outranks(&rows[first].1) {
            rows.swap(first, copy);
        }
    }
    rows.into_iter().zip(counts).filter_map(|((_, row), counts)| counts.then_some(row))
}
