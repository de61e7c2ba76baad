//! What the models make of two sentences. They only tighten: no answer here lets a change through.

use loom_format::artifact::is_same_sentence;
use loom_format::inference::{Failure, Inference, Models};

use super::deltas::tokens;

/// The least probability of entailment at which the meaning counts as kept.
pub const ENTAILMENT: f32 = 0.6;

/// On one topic, this much probability of contradiction is a change: for a true rewording the
/// model gives next to none.
const OPPOSED: f32 = 0.05;

/// Keystones on other topics that are further away than this are not looked at. The NLI model takes
/// sentences about different things for contradictions.
pub const NEAR: f32 = 0.45;

/// The least probability, each way round, at which a keystone on another topic is contradicted.
const CONTRADICTION: f32 = 0.4;

const CONTRADICTS: &str = "the new sentence contradicts the old";
const UNSAID: &str = "the new sentence no longer says all that the old one did";

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The new sentence is the premise, and the old the hypothesis.
    pub nli: Inference,
    /// How the meaning changed, if it did, as a plain clause.
    pub why: Option<&'static str>,
}

/// Same topic: does `new` change the meaning of `old`?
pub fn read(
    old: &str,
    new: &str,
    entailment: f32,
    models: &dyn Models,
) -> Result<Reading, Failure> {
    let nli = infer(old, new, models)?;
    let is_sure = nli.contradiction > nli.neutral.max(nli.entailment);
    let is_changed = nli.contradiction >= OPPOSED || nli.entailment < entailment;
    Ok(Reading { nli, why: is_changed.then_some(if is_sure { CONTRADICTS } else { UNSAID }) })
}

/// Other topics: only a contradiction counts.
pub fn contradiction(old: &str, new: &str, models: &dyn Models) -> Result<Reading, Failure> {
    let nli = infer(old, new, models)?;
    let is_opposed = nli.contradiction >= CONTRADICTION
        && !differ_in_two_places(old, new)
        && infer(new, old, models)?.contradiction >= CONTRADICTION;
    Ok(Reading { nli, why: is_opposed.then_some(CONTRADICTS) })
}

/// "The read timeout is 5 s" and "The connect timeout is 2 s" give another value to another thing,
/// which the NLI model takes for a contradiction.
fn differ_in_two_places(old: &str, new: &str) -> bool {
    let (old, new) = (tokens(old), tokens(new));
    let own_runs = |words: &[String], other: &[String]| {
        let is_own = Vec::from_iter(words.iter().map(|word| !other.contains(word)));
        is_own.chunk_by(PartialEq::eq).filter(|run| run[0]).count()
    };
    own_runs(&old, &new).min(own_runs(&new, &old)) >= 2
}

/// The model is shown no code quotes, which mislead it.
fn infer(old: &str, new: &str, models: &dyn Models) -> Result<Inference, Failure> {
    let (premise, hypothesis) = (new.replace('`', ""), old.replace('`', ""));
    if is_same_sentence(&premise, &hypothesis) {
        return Ok(Inference { entailment: 1.0, neutral: 0.0, contradiction: 0.0 });
    }
    let answer = models.infer(&[(&premise, &hypothesis)])?.pop();
    answer.ok_or_else(|| Failure::Unavailable("the NLI model gave no answer".to_owned()))
}
