//! The part of a large ledger that answers a query: the rows that match, and those that decide
//! their standing and their order. It is a [`Ledger`] like any other, so the same rules answer.

use std::convert::Infallible;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;
use rayon::prelude::*;
use regex::bytes::Regex;

use super::ledger::Ledger;
use super::reading::{Keeps, Lines, pieces};
use super::row::Row;
use crate::artifact::time::Zone;
use crate::text::ByWording;
use crate::trust::Trust;

/// What is looked for.
pub struct Sieve<'a> {
    /// Each is found in the raw line of every row that is wanted, if that line is plain ASCII. None
    /// may have a space or a backslash. The first is looked for in the whole file, and the others
    /// only where it is.
    pub needles: Vec<Regex>,
    pub wants: &'a (dyn Fn(&Row) -> bool + Sync),
    pub keeps: Keeps<'a>,
    pub zone: Zone,
}

/// Where a line is: in which stretch of the file, at which byte of that, and as which of its lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub stretch: u32,
    pub start: u32,
    line: u32,
}

/// What is kept of one stretch of whole lines.
#[derive(Default)]
pub struct Sifted {
    lines: usize,
    /// The lines that are wanted, or are seen to be no rows.
    wanted: Vec<Spot>,
    /// The lines that may hold an answer of the Captain's.
    rulings: Vec<Spot>,
    /// Each line under the hash of every id that it has, supersedes or revokes.
    links: Vec<(u32, Spot)>,
}

/// Ids that share a hash only bring in a row too many.
fn hash(id: &[u8]) -> u32 {
    FixedState::default().hash_one(id) as u32
}

fn links(row: &Row) -> impl Iterator<Item = u32> {
    let ids = [&row.id].into_iter().chain(&row.terms.superseded).chain(&row.revokes);
    let alias = row.is_legacy.then(|| hash(row.terms.id().as_bytes()));
    ids.map(|id| hash(id.as_bytes())).chain(alias)
}

/// The id of a row and the one that it supersedes, if the line is laid out as loom writes it, has
/// no other links, and has no word that reads differently from how it is spelled, but for a backslash.
fn plain_links<'a>(line: &'a [u8]) -> Option<(&'a [u8], Option<&'a [u8]>)> {
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| ["supersedes\"", "\"revokes\""].map(Finder::new));
    let [supersedes, revokes] = &*FINDERS;
    let up_to_quote = |text: &'a [u8]| {
        memchr::memchr2(b'"', b'\\', text)
            .filter(|&at| text[at] == b'"')
            .map(|at| text.split_at(at))
    };
    let line = line.trim_ascii_end();
    let (id, _) = up_to_quote(line.strip_prefix(b"{\"id\":\"")?)?;
    let is_plain = |all, &byte: &u8| all & (b' '..=b'~').contains(&byte);
    let rest = &line[supersedes.find(line)? + supersedes.needle().len()..];
    let (old, rest) = match rest.strip_prefix(b":null") {
        Some(rest) => (None, rest),
        None => {
            up_to_quote(rest.strip_prefix(b":\"")?).map(|(old, rest)| (Some(old), &rest[1..]))?
        }
    };
    let is_all = matches!(rest, [b',', b'"', b'v', b'"', b':', b'1' | b'2', b',', ..])
        && line.ends_with(b"}")
        && line.iter().fold(true, is_plain)
        && has_plain_escapes(line)
        && supersedes.find(rest).or_else(|| revokes.find(line)).is_none();
    is_all.then_some((id, old))
}

/// Whether only backslashes and newlines are escaped, as they are in patterns and signatures.
fn has_plain_escapes(mut text: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(b'\\', text) {
        let [b'\\' | b'n', rest @ ..] = &text[at + 1..] else { return false };
        text = rest;
    }
    true
}

static SELF_RATIFIED: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new(r#""ratified_by":"agents-self""#));

/// Those of the Captain's lines that have the topic of a self-ratified row among `rows`, or similar words.
fn bearing_on<E: Send>(
    rows: &[(usize, Row)],
    trust: &Trust,
    rulings: &[Spot],
    read: impl Fn(Spot) -> Result<Vec<u8>, E> + Sync,
) -> Result<Vec<Spot>, E> {
    let (mut sentences, mut topics) = (ByWording::default(), HashSet::default());
    for (_, row) in rows.iter().filter(|it| !it.1.is_sealed && !it.1.is_exempt(trust)) {
        sentences.insert(row.wording().clone(), ());
        topics.insert(row.wording().topic);
    }
    let bears = |&spot: &Spot| {
        let mut line = Lines::default();
        line.read(&read(spot)?);
        let mut wordings = line.rows.iter().map(|it| it.1.wording());
        Ok(wordings
            .any(|it| topics.contains(&it.topic) || sentences.resembling(it).next().is_some())
            .then_some(spot))
    };
    if topics.is_empty() {
        Ok(Vec::new())
    } else {
        rulings.par_iter().map(bears).filter_map(Result::transpose).collect()
    }
}

/// The rows of a ledger, before any signature is checked. That takes far longer than reading them.
pub struct Unchecked(Lines);

impl Unchecked {
    pub fn read(bytes: &[u8]) -> Self {
        Self(Lines::of_file(bytes))
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.0.rows.iter().map(|it| &it.1)
    }

    /// Whether some line is no row, or does not match its digest.
    pub fn is_damaged(&self) -> bool {
        !self.0.violations.is_empty()
    }

    /// The excerpt for the rows that are wanted.
    pub fn about(&self, wants: Keeps<'_>, zone: Zone, trust: &Arc<Trust>) -> Ledger {
        let sieve = Sieve { needles: Vec::new(), wants, keeps: &|_| true, zone };
        let mut sifted = Sifted::default();
        for (start, (number, row)) in (0..).zip(&self.0.rows) {
            sieve.note(row, Spot { stretch: 0, start, line: *number as u32 - 1 }, &mut sifted);
        }
        let read = |spot: Spot| Ok(self.0.rows[spot.start as usize].1.json.clone().into_bytes());
        let Ok((ledger, _)) = sieve.excerpt::<Infallible>(vec![sifted], trust, read);
        ledger
    }
}

impl Sieve<'_> {
    fn note(&self, row: &Row, spot: Spot, sifted: &mut Sifted) {
        sifted.rulings.extend(row.is_sealed.then_some(spot));
        sifted.links.extend(links(row).map(|id| (id, spot)));
        sifted.wanted.extend((self.wants)(row).then_some(spot));
    }

    pub fn sift(&self, stretch: u32, bytes: &[u8]) -> Sifted {
        let (mut sifted, mut start) = (Sifted::default(), 0);
        let mut hits = self
            .needles
            .iter()
            .take(1)
            .flat_map(|it| it.find_iter(bytes))
            .map(|it| it.start())
            .peekable();
        for line in pieces(bytes, 0) {
            let spot = Spot { stretch, start: start as u32, line: sifted.lines as u32 };
            start += line.len();
            let has_hit = std::iter::from_fn(|| hits.next_if(|&at| at < start)).count() > 0
                && self.needles[1..].iter().all(|it| it.is_match(line));
            if let Some((id, old)) =
                (!self.needles.is_empty() && !has_hit).then(|| plain_links(line)).flatten()
            {
                sifted.links.extend([id].into_iter().chain(old).map(|id| (hash(id), spot)));
                sifted.rulings.extend(SELF_RATIFIED.find(line).is_none().then_some(spot));
                sifted.lines += 1;
                continue;
            }
            let mut read = Lines::default();
            read.read(line);
            sifted.lines += read.count;
            sifted.wanted.extend((!read.violations.is_empty()).then_some(spot));
            read.rows.iter().for_each(|it| self.note(&it.1, spot, &mut sifted));
        }
        sifted.links.shrink_to_fit();
        sifted
    }

    /// The excerpt, and how many lines the whole has. `read` gives the line at a spot.
    pub fn excerpt<E: Send>(
        &self,
        stretches: Vec<Sifted>,
        trust: &Arc<Trust>,
        read: impl Fn(Spot) -> Result<Vec<u8>, E> + Sync,
    ) -> Result<(Ledger, usize), E> {
        let (mut index, mut pending, mut firsts) = (Vec::new(), Vec::new(), vec![0]);
        index.reserve_exact(stretches.iter().map(|it| it.links.len()).sum());
        let mut rulings = Vec::new();
        for sifted in stretches {
            rulings.extend(sifted.rulings);
            firsts.push(firsts[firsts.len() - 1] + sifted.lines);
            index.extend(sifted.links);
            pending.extend(sifted.wanted);
        }
        index.par_sort_unstable_by_key(|link| link.0);
        let (mut lines, mut seen, mut asked) =
            (Lines::default(), HashSet::default(), HashSet::default());
        let mut linked = |id: u32| {
            let from = if asked.insert(id) {
                index.partition_point(|link| link.0 < id)
            } else {
                index.len()
            };
            index[from..].iter().take_while(move |link| link.0 == id).map(|link| link.1)
        };
        // What a row follows matters only to order rows of one instant, and can be the whole ledger.
        for (rules, follows) in [(false, false), (true, false), (false, true)] {
            if rules {
                pending.extend(bearing_on(&lines.rows, trust, &rulings, &read)?);
            } else if follows {
                pending.extend(self.followed_in_ties(&lines).into_iter().flat_map(&mut linked));
            }
            while let Some(spot) = pending.pop() {
                if !seen.insert(spot) {
                    continue;
                }
                let known = lines.rows.len();
                lines.count = firsts[spot.stretch as usize] + spot.line as usize;
                lines.read(&read(spot)?);
                for (_, row) in &lines.rows[known..] {
                    let followed =
                        row.follows.iter().filter(|_| follows).map(|id| hash(id.as_bytes()));
                    pending.extend(links(row).chain(followed).flat_map(&mut linked));
                }
            }
        }
        drop(index);
        lines.rows.sort_by_key(|row| row.0);
        lines.violations.sort_by_key(|violation| violation.line);
        Ok((Ledger::of_lines(lines, trust, self.keeps), firsts[firsts.len() - 1]))
    }

    /// What the rows so far follow, if two that are wanted share an instant.
    fn followed_in_ties(&self, lines: &Lines) -> Vec<u32> {
        let (rows, mut first) = (lines.rows.iter().map(|it| &it.1), HashMap::default());
        let mut wanted = rows.clone().filter(|row| (self.wants)(row));
        let has_tie =
            wanted.any(|row| *first.entry(row.time(self.zone)).or_insert(&row.id) != &row.id);
        let followed = rows.filter(|_| has_tie).flat_map(|row| &row.follows);
        followed.map(|id| hash(id.as_bytes())).collect()
    }
}
