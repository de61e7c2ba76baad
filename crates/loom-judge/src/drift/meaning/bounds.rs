//! Whether an amount is the most, the least, or just that.

use super::amounts::Amount;
use super::words::{JOINERS, NEGATIONS, Sentence};

const REFUSALS: &str =
    "reject rejects rejected refuse refuses refused denied blocked fail fails invalid";
const LESS: &str = "less fewer smaller shorter lower under below sooner earlier < ≤ <=";
const MORE: &str = "more greater larger bigger longer higher over above beyond exceed exceeds \
    exceeding later > ≥ >=";
const CEILINGS: &str = "max maximum cap capped limit limited ceiling";
const FLOORS: &str = "minimum floor";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Upper,
    Lower,
    Exact,
}

impl Side {
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Upper => "an upper limit",
            Self::Lower => "a lower limit",
            Self::Exact => "an exact amount",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub(super) side: Side,
    /// It states a limit. A bare `over 10 MB` may just as well describe what breaks one.
    pub(super) is_firm: bool,
    /// The amount itself is left out, as by `more than`. `None` where people do not mean to say.
    pub(super) is_strict: Option<bool>,
}

fn bound(side: Side, is_firm: bool, is_strict: Option<bool>) -> Option<Bound> {
    Some(Bound { side, is_firm, is_strict })
}

pub(super) fn refuses(s: &Sentence) -> bool {
    s.has(NEGATIONS) || s.has(REFUSALS)
}

pub(super) fn of(amount: &Amount, s: &Sentence) -> Option<Bound> {
    or_beyond(amount, s).or_else(|| leading(amount, s)).or_else(|| trailing(amount, s))
}

/// `Five or more`.
fn or_beyond(amount: &Amount, s: &Sentence) -> Option<Bound> {
    let end = amount.at.end;
    let or = (end..end + 2).find(|&i| s.at(i, "or") && (s.at(i + 1, LESS) || s.at(i + 1, MORE)))?;
    bound(if s.at(or + 1, LESS) { Side::Upper } else { Side::Lower }, false, Some(false))
}

/// `At most five`.
fn leading(amount: &Amount, s: &Sentence) -> Option<Bound> {
    let at = amount.at.start;
    let start = s.words[..at].iter().rposition(|w| w.is(JOINERS) && !w.is(":"));
    let start = start.map_or(0, |joiner| joiner + 1);
    let mut reach = (start..at).rev().take(6).take_while(|&i| !s.words[i].is_number());
    reach.find_map(|i| {
        let near = at - i <= 2;
        let negated = s.words[start..i].iter().any(|word| word.is(NEGATIONS));
        if s.at(i, CEILINGS) || near && s.at(i, "up") && s.at(i + 1, "to") {
            bound(Side::Upper, true, None)
        } else if near && s.at(i, "most least") {
            bound(if s.at(i, "most") { Side::Upper } else { Side::Lower }, true, Some(false))
        } else if s.at(i, FLOORS) || near && s.at(i, "min") {
            bound(Side::Lower, true, None)
        } else if near && s.at(i, "exactly precisely") {
            bound(Side::Exact, true, None)
        } else if near && (s.at(i, LESS) || s.at(i, MORE)) {
            let side = if s.at(i, LESS) == negated { Side::Lower } else { Side::Upper };
            let is_loose = s.at(i, "under below over above beyond");
            bound(side, negated, (!is_loose).then(|| s.at(i, "≤ <= ≥ >=") == negated))
        } else if near && s.at(i, "within") && !negated {
            bound(Side::Upper, !refuses(s), None)
        } else if i + 1 == at && s.at(i, "after") && !negated {
            bound(Side::Lower, false, None)
        } else {
            None
        }
    })
}

/// `Five tries at most`, and `five is the minimum`.
fn trailing(amount: &Amount, s: &Sentence) -> Option<Bound> {
    let rest = amount.at.end..s.words.len();
    let mut reach = rest.take(5).take_while(|&i| !s.at(i, JOINERS) && !s.words[i].is_number());
    reach.find_map(|i| {
        let is_stated = s.follows(i, "the a") && s.follows(i - 1, "is are as be")
            || s.follows(i, "at the") && s.words.get(i + 1).is_none_or(|word| word.is(JOINERS));
        let side = if s.at(i, CEILINGS) || s.at(i, "most longest largest highest") {
            Side::Upper
        } else if s.at(i, FLOORS) || s.at(i, "least fewest shortest smallest lowest") {
            Side::Lower
        } else {
            return None;
        };
        bound(side, true, None).filter(|_| is_stated)
    })
}
