//! From the bytes of a ledger file to the rows that count.

use foldhash::{HashMap, HashSet};

use super::{Ledger, Row, Tail, Trust};
use crate::rule::{Fault, Rule};
use crate::text;

/// Blank lines and git's conflict markers.
pub(crate) fn is_skipped(line: &str) -> bool {
    const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
    line.is_empty() || CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker))
}

fn tail(bytes: &[u8]) -> Tail {
    let start = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1);
    let last = text::decode(&bytes[start..]);
    if bytes.ends_with(b"\n") || bytes.is_empty() {
        Tail::Whole
    } else if is_skipped(last.trim()) || serde_json::from_str::<serde_json::Value>(&last).is_ok() {
        Tail::Unterminated
    } else {
        Tail::Torn(start)
    }
}

impl Ledger {
    pub(crate) fn parse(bytes: &[u8], trust: &Trust) -> Self {
        let is_wide = matches!(
            bytes,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, b'"', 0, ..] | [0, b'{', 0, b'"', ..]
        );
        let mut ledger = Self::default();
        ledger.tail = if is_wide { Tail::Wide } else { tail(bytes) };
        let (mut rows, mut number): (Vec<(usize, Row)>, usize) = Default::default();
        // Line by line, since loom appends UTF-8 to whatever an editor has left.
        for part in bytes.split_inclusive(|&byte| !is_wide && byte == b'\n').map(text::decode) {
            for line in part.lines().map(|line| line.trim().trim_start_matches('\u{feff}')) {
                number += 1;
                match (!is_skipped(line)).then(|| Row::parse(line)) {
                    Some(Ok(row)) => rows.push((number, row)),
                    Some(Err(fault)) => ledger.faults.push(Fault { line: Some(number), ..fault }),
                    None => {}
                }
            }
        }
        if trust.needs_signatures() {
            ledger.set_aside_unverified(&mut rows, trust);
        }
        for row in one_for_each_id(rows.into_iter().map(|(_, row)| row)) {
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
            let message = format!(
                "the sealed row {} has no effect: {}",
                text::clip(&row.id, 60),
                cause.unwrap_or_default()
            );
            let help = "if the Captain gave this answer, `loom seal --resign` signs it; if not, delete the line";
            self.faults.push(Rule::SealSignature.fault(number, message, help));
            unverified.push(Row { is_unverified: true, ..row });
        }
        self.unverified = one_for_each_id(unverified.into_iter());
    }
}

fn one_for_each_id(all: impl Iterator<Item = Row>) -> Vec<Row> {
    let (mut rows, mut places): (Vec<Row>, HashMap<String, usize>) = Default::default();
    for row in all {
        match places.get(&row.id) {
            Some(&place) if row.outranks(&rows[place]) => rows[place] = row,
            Some(_) => {}
            None => {
                places.insert(row.id.clone(), rows.len());
                rows.push(row);
            }
        }
    }
    rows
}
