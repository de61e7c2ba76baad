//! From the bytes of a ledger file to the rows that count.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::ledger::{Ledger, Tail};
use super::row::Row;
use super::stop::Stop;
use crate::rule::{Rule, Violation};
use crate::text::{self, is_skipped};
use crate::trust::Trust;

/// Below this many bytes, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 256 << 10;
const PIECE: usize = 64 << 10;

pub fn tail(bytes: &[u8]) -> Tail {
    let start = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1);
    let last = text::decode_lossy(&bytes[start..]);
    if is_wide(bytes) {
        Tail::Wide
    } else if bytes.ends_with(b"\n") || bytes.is_empty() {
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

/// Which rows to read, for a ledger as it was at some time.
pub type Keeps<'a> = &'a (dyn Fn(&Row) -> bool + Sync);

/// Every sound line of a ledger, unchecked and with each copy of a row.
pub fn rows_in(bytes: &[u8]) -> impl Iterator<Item = Row> + use<> {
    Lines::of_file(bytes).rows.into_iter().map(|it| it.1)
}

impl Lines {
    pub(super) fn of_file(bytes: &[u8]) -> Self {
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
        lines
    }
}

impl Ledger {
    pub fn parse(bytes: &[u8], trust: &Arc<Trust>) -> Self {
        Self::parse_where(bytes, trust, &|_| true)
    }

    pub fn parse_where(bytes: &[u8], trust: &Arc<Trust>, keeps: Keeps<'_>) -> Self {
        let mut ledger = Self::of_lines(Lines::of_file(bytes), trust, keeps);
        ledger.tail = tail(bytes);
        ledger
    }

    /// Adds the lines of the file of stops.
    pub fn with_stops(self, bytes: &[u8]) -> Self {
        self.with_stops_where(bytes, |_| true)
    }

    pub fn with_stops_where(mut self, bytes: &[u8], keeps: impl Fn(&Stop) -> bool) -> Self {
        let text = ledger_text(bytes);
        for (number, line) in (1..).zip(text.lines().map(str::trim)).filter(|it| !is_skipped(it.1))
        {
            match serde_json::from_str::<Stop>(line) {
                Ok(stop) if keeps(&stop) => self.push_stop(stop),
                Ok(_) => {}
                Err(_) => {
                    let help = "restore the line from version control, or delete it";
                    self.stop_violations.push(Rule::LedgerLine.at(
                        number,
                        "this line is not a stop",
                        help,
                    ));
                }
            }
        }
        self.stop_tail = tail(bytes);
        self
    }

    /// Takes in lines that were appended to the file, if each is simply one more row. If not, the
    /// ledger is as it was, and the whole file has to be read.
    pub fn extend(&mut self, lines: &[u8]) -> bool {
        let more = Self::parse(lines, &self.trust);
        let rows = || more.all().map(|place| &more[place]);
        let is_plain = |it: &Self| it.tail == Tail::Whole && it.unverified.is_empty();
        let is_new =
            |row: &Row| self.get(&row.id).is_none() && !row.is_legacy && row.revokes.is_none();
        let fits =
            is_plain(self) && is_plain(&more) && more.violations.is_empty() && rows().all(is_new);
        rows().filter(|_| fits).for_each(|row| _ = self.push(row.clone()));
        fits
    }

    pub(super) fn of_lines(
        Lines { mut rows, violations, .. }: Lines,
        trust: &Arc<Trust>,
        keeps: Keeps<'_>,
    ) -> Self {
        let mut ledger = Self::with_capacity(rows.len(), trust);
        ledger.violations = violations;
        let causes = check_signatures(&mut rows, trust);
        let failed = Vec::from_iter(
            rows.extract_if(.., |it| it.1.is_sealed && it.1.proof.is_none()).zip(causes),
        );
        rows.retain(|it| keeps(&it.1));
        for row in one_for_each_id(rows) {
            ledger.put(row, Self::stored_rows);
        }
        ledger.set_aside(failed.into_iter().filter(|it| keeps(&it.0.1)));
        ledger
    }

    /// A row that has been signed anew leaves its earlier copies behind, and they are no fault.
    fn set_aside(&mut self, failed: impl Iterator<Item = ((usize, Row), &'static str)>) {
        let mut unverified = Vec::new();
        for ((number, mut row), cause) in failed {
            if self.row(&row.id).is_some_and(|it| it.is_sealed) {
                continue;
            }
            // A void stops its sentence though nobody can tell who gave it.
            if let Some(id) = &row.revokes {
                let hold = Stop::of(super::stop::Kind::Hold, &format!("CAPTAIN-VOID-{id}"));
                let supersedes =
                    self.row(id).map(|it| it.terms.superseded.clone()).unwrap_or_default();
                self.push_stop(Stop {
                    agreement: Some(row.terms.agreement.clone()),
                    supersedes,
                    ..hold
                });
            }
            let message =
                format!("the sealed row {} has no effect: {cause}", text::clip(&row.id, 60));
            let help = "if the Captain gave this answer, `loom seal --resign` signs it; if not, delete the line";
            self.violations.push(Rule::SealSignature.at(number, message, help));
            row.is_unverified = true;
            unverified.push((number, row));
        }
        self.unverified = one_for_each_id(unverified).collect();
    }
}

/// Fills in what the signatures prove. Gives the cause for each answer that does not count, in order.
fn check_signatures(rows: &mut [(usize, Row)], trust: &Trust) -> Vec<&'static str> {
    let revoked: HashSet<&str> = rows.iter().filter_map(|it| it.1.revokes.as_deref()).collect();
    let mut copies: HashMap<&str, Vec<&Row>> = HashMap::default();
    for (_, row) in rows.iter().filter(|it| revoked.contains(&*it.1.id)) {
        copies.entry(&row.id).or_default().push(row);
    }
    let prove = |(_, row): &&(usize, Row)| {
        // Any copy will do, or a row added under the revoked id would undo its void.
        let mut answered =
            row.revokes.as_deref().and_then(|id| copies.get(id)).into_iter().flatten();
        answered
            .find_map(|copy| row.proof_by(copy, trust).ok())
            .map_or_else(|| row.proof_by(row, trust), Ok)
    };
    let sealed = Vec::from_iter(rows.iter().filter(|it| it.1.is_sealed));
    let is_slow = |count: usize| trust.is_enrolled() && count > 50;
    let proofs: Vec<_> = match is_slow(sealed.len()) {
        true => sealed.par_iter().map(prove).collect(),
        false => sealed.iter().map(prove).collect(),
    };
    for ((_, row), proof) in rows.iter_mut().filter(|it| it.1.is_sealed).zip(&proofs) {
        row.proof = proof.ok();
    }
    match is_slow(rows.len()) {
        true => rows.par_iter_mut().for_each(|it| it.1.check_consents(trust)),
        false => rows.iter_mut().for_each(|it| it.1.check_consents(trust)),
    }
    proofs.into_iter().filter_map(Result::err).collect()
}

/// One row for each id, in the place of its first copy.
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
        let copy = rows[copy].1.clone();
        rows[first].1.absorb(copy);
    }
    rows.into_iter().zip(counts).filter_map(|((_, row), counts)| counts.then_some(row))
}
