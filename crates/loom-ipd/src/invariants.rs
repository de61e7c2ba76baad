//! Class C: checks the declared invariants. What it cannot check is never reported as held.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use loom_format::text::{keyword, nearest};

use super::named_enum::named_enum;
use super::operators::{Operator, Stream};
use super::selection::Findings;
use super::wording::{choose, figure};

const PROPERTIES: [&str; 2] = ["finite", "monotonic"];
const QUANTITIES: [&str; 8] =
    ["length", "min", "max", "mean", "period", "patterns", "transitions", "symmetry_score"];
/// Each sign and the orderings that meet it. The longer signs come first.
const SIGNS: [(&str, &[Ordering]); 10] = [
    (">=", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("≥", &[Greater, Equal]),
    ("≤", &[Less, Equal]),
    ("≠", &[Less, Greater]),
    (">", &[Greater]),
    ("<", &[Less]),
    ("=", &[Equal]),
];

named_enum! {
    pub enum Outcome {
        Held = "held",
        Violated = "violated",
        Unchecked = "unchecked",
    }
}

#[derive(Debug)]
pub struct Check {
    pub(super) invariant: String,
    pub outcome: Outcome,
    pub(super) detail: String,
    /// Where the stream breaks it.
    pub(super) position: Option<usize>,
}

impl Check {
    pub(super) fn not_reached(invariant: &str) -> Self {
        let detail = "the pass halted first".into();
        Self {
            invariant: invariant.to_owned(),
            outcome: Outcome::Unchecked,
            detail,
            position: None,
        }
    }

    pub(super) fn is_violated(&self) -> bool {
        self.outcome == Outcome::Violated
    }
}

type Verdict = (Outcome, String);
/// A quantity, the orderings that meet the bound, and the bound.
type Comparison = (String, &'static [Ordering], f64);

pub fn check(invariant: &str, stream: &Stream, findings: &Findings) -> Check {
    let values = stream.numbers();
    let mut position = None;
    let (outcome, detail) = match keyword(invariant).as_str() {
        "finite" => finite(values.unwrap_or_default(), &mut position),
        "monotonic" => values.map_or_else(no_numbers, |it| monotonic(it, &mut position)),
        _ => match comparison(invariant) {
            Some(comparison) => compare(comparison, stream, findings),
            None => match nearest(invariant, PROPERTIES) {
                Some(property) => (Outcome::Unchecked, format!("to check it, write `{property}`")),
                None => (Outcome::Unchecked, "free text".into()),
            },
        },
    };
    Check { invariant: invariant.to_owned(), outcome, detail, position }
}

fn no_numbers() -> Verdict {
    (Outcome::Unchecked, "the stream is symbolic".into())
}

/// A gap is the absence of a value, so only an infinity breaks this.
fn finite(values: &[f64], breach: &mut Option<usize>) -> Verdict {
    *breach = values.iter().position(|value| value.is_infinite());
    match breach {
        Some(position) => (Outcome::Violated, format!("position {position} is infinite")),
        None => (Outcome::Held, "no sample is infinite".into()),
    }
}

fn monotonic(values: &[f64], breach: &mut Option<usize>) -> Verdict {
    let present = || values.iter().enumerate().filter(|(_, value)| !value.is_nan());
    let steps = present().zip(present().skip(1));
    let mut moves = steps.filter(|(a, b)| a.1 != b.1).map(|(a, b)| (b.0, b.1 > a.1));
    let rises = moves.next().is_none_or(|(_, rises)| rises);
    *breach = moves.find(|step| step.1 != rises).map(|it| it.0);
    match breach {
        Some(position) => (Outcome::Violated, format!("it turns at position {position}")),
        None => (Outcome::Held, format!("it never {}", if rises { "falls" } else { "rises" })),
    }
}

fn comparison(invariant: &str) -> Option<Comparison> {
    SIGNS.iter().find_map(|(sign, meets)| {
        let (quantity, bound) = invariant.split_once(sign)?;
        let bound = bound.trim().parse::<f64>().ok().filter(|bound| bound.is_finite())?;
        Some((keyword(quantity), *meets, bound))
    })
}

fn compare((quantity, meets, bound): Comparison, stream: &Stream, findings: &Findings) -> Verdict {
    // A missing value, such as the period of noise, is unequal to everything and nothing more.
    let outcome = |value: f64| {
        let order = value.partial_cmp(&bound);
        let holds = order.map_or(meets == [Less, Greater], |order| meets.contains(&order));
        if holds { Outcome::Held } else { Outcome::Violated }
    };
    let of_stream = |value: f64| (outcome(value), format!("`{quantity}` is {}", figure(value)));
    // The value itself is operator output, which a violation must not pass on.
    let of_operator = |operator: Operator, value: Option<f64>| match value {
        Some(value) => (outcome(value), format!("checked on the result of `{operator}`")),
        None => (Outcome::Unchecked, format!("`{operator}` did not run")),
    };
    let counted = |operator| of_operator(operator, findings.count(operator).map(|it| it as f64));
    let period = findings.periodicity.map(|found| found.period.unwrap_or(f64::NAN));
    let symmetry = findings.local_symmetry.as_ref().map(|found| found.symmetry_score);
    match (quantity.as_str(), stream) {
        ("length", _) => of_stream(stream.length() as f64),
        ("min" | "max" | "mean", Stream::Symbolic { .. }) => no_numbers(),
        ("min", Stream::Numeric(values)) => of_stream(present(values).fold(f64::NAN, f64::min)),
        ("max", Stream::Numeric(values)) => of_stream(present(values).fold(f64::NAN, f64::max)),
        ("mean", Stream::Numeric(values)) => of_stream(mean_near(values, bound)),
        ("period", _) => of_operator(Operator::Periodicity, period),
        ("patterns", _) => counted(Operator::Pattern),
        ("transitions", _) => counted(Operator::TransitionTopology),
        ("symmetry_score", _) => of_operator(Operator::LocalSymmetry, symmetry),
        _ => (Outcome::Unchecked, format!("to check it, {}", choose(&quantity, &QUANTITIES))),
    }
}

fn present(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().copied().filter(|value| !value.is_nan())
}

/// The mean, or `bound` itself where only the rounding of the sum parts the two.
fn mean_near(values: &[f64], bound: f64) -> f64 {
    let count = present(values).count() as f64;
    let mean: f64 = present(values).map(|value| value / count).sum();
    let size: f64 = present(values).map(|value| value.abs() / count).sum();
    let rounding = size * f64::EPSILON * (count.sqrt() + 2.0);
    if mean.is_finite() && (mean - bound).abs() <= rounding { bound } else { mean }
}

#[cfg(test)]
mod tests {
    use super::Outcome::{Held, Unchecked, Violated};
    use super::*;
    use crate::operators::Periodicity;

    #[test]
    fn invariants_of_the_stream() {
        let rising = [0.1, f64::NAN, 0.2, 0.2, 0.3];
        let table: [(&str, &[f64], Outcome); 19] = [
            ("finite", &rising, Held),
            ("Finite", &[1.0, f64::INFINITY], Violated),
            ("monotonic", &rising, Held),
            ("monotonic", &[3.0, 3.0, 1.0], Held),
            ("monotonic", &[1.0, 2.0, f64::NAN, 1.5], Violated),
            ("length >= 5", &rising, Held),
            ("length>5", &rising, Violated),
            ("length ≠ 5", &rising, Violated),
            ("min = 0.1", &rising, Held),
            ("max < 0.3", &rising, Violated),
            ("min >= -1e3", &rising, Held),
            ("mean == 0.2", &rising, Held),
            ("mean == 0", &[0.1, 0.2, -0.3], Held),
            ("mean > 0.2000001", &rising, Violated),
            ("period == 12", &rising, Unchecked),
            ("lenght >= 1", &rising, Unchecked),
            ("0 < min < 1", &rising, Unchecked),
            ("length >= 1 and max < 0", &rising, Unchecked),
            ("DOI validity", &rising, Unchecked),
        ];
        for (invariant, values, expected) in table {
            let found = check(invariant, &Stream::Numeric(values.into()), &Findings::default());
            assert_eq!(found.outcome, expected, "{invariant} on {values:?}");
        }
    }

    #[test]
    fn invariants_of_the_findings() {
        let stream = Stream::Symbolic { codes: vec![Some(0)], symbols: vec!["a".into()] };
        for (invariant, period, expected) in [
            ("period == 12", Some(12.0), Held),
            ("period == 12", Some(12.5), Violated),
            ("period < 12", None, Violated),
            ("period != 12", None, Held),
            ("patterns == 0", None, Held),
            ("patterns > 0", None, Violated),
            ("transitions == 0", None, Unchecked),
            ("symmetry_score <= 1", None, Unchecked),
            ("mean > 0", None, Unchecked),
            ("monotonic", None, Unchecked),
        ] {
            let periodicity = Some(Periodicity { period, confidence: 0.0 });
            let findings = Findings { periodicity, patterns: Some(vec![]), ..Findings::default() };
            assert_eq!(check(invariant, &stream, &findings).outcome, expected, "{invariant}");
        }
    }
}
