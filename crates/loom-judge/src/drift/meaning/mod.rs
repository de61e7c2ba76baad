//! Whether a new sentence changes the meaning of an old one, or only rewords or refines it.
//!
//! The main signal is whether the new sentence entails the old. Checks on the words cover what
//! NLI models are known to miss. They know English only; other text is left to the model.

mod amounts;
mod bounds;
mod connectives;
mod modality;
mod names;
mod order;
mod parties;
mod quantities;
mod roles;
mod scope;
mod subject;
mod units;
mod words;

use loom_format::inference::{Failure, Inference, Models};
use words::{Sentence, folded};

/// The least probability of entailment at which the meaning counts as kept.
pub const ENTAILMENT: f32 = 0.6;
/// Keystones on other topics that are further away than this are not looked at.
pub const NEAR: f32 = 0.6;
/// The least probability at which a keystone on another topic counts as contradicted.
const CONTRADICTION: f32 = 0.4;
/// On one topic, this much probability of contradiction is a change: for a true rewording the
/// model gives next to none.
const OPPOSED: f32 = 0.05;
/// Where words are gone, the old sentence must not contradict the new either.
const OPPOSED_IN_REVERSE: f32 = 0.8;
/// In sentences as close as this, another amount is a contradiction whatever the model says.
const ALIKE: f32 = 0.2;
/// Where one term has simply taken another's place, less than this is not sure enough.
const SURE: f32 = 0.95;
/// The checks compare every word with every other, so they skip what no agreement is as long as.
const MOST_WORDS: usize = 1000;
const CONTRADICTS: &str = "the new sentence contradicts the old";
const UNSAID: &str = "the new sentence no longer says all that the old one did";

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The new sentence is the premise, and the old the hypothesis.
    pub nli: Inference,
    /// How the meaning changed, if it did, as a plain clause.
    pub why: Option<String>,
}

const IDENTICAL: Inference = Inference { entailment: 1.0, neutral: 0.0, contradiction: 0.0 };
const UNRELATED: Inference = Inference { entailment: 0.0, neutral: 1.0, contradiction: 0.0 };

/// Same topic: does `new` change the meaning of `old`?
pub fn read(
    old: &str,
    new: &str,
    entailment: f32,
    models: &dyn Models,
) -> Result<Reading, Failure> {
    let (old, new) = (Sentence::new(old), Sentence::new(new));
    if folded(old.text) == folded(new.text) {
        // In a unit, case has a meaning.
        let why = checkable(&old, &new).then(|| quantities::changed(&old, &new)).flatten();
        return Ok(Reading { nli: IDENTICAL, why });
    }
    let nli = infer(&old, &new, models)?;
    let checks = [
        quantities::changed,
        modality::changed,
        order::changed,
        roles::changed,
        parties::changed,
        names::changed,
        connectives::changed,
        scope::changed,
    ];
    let found = if checkable(&old, &new) {
        checks.iter().find_map(|check| check(&old, &new))
    } else {
        None
    };
    let swapped = || names::swapped(&old, &new).filter(|_| nli.entailment < SURE);
    let found = found.or_else(swapped);
    let why = match found {
        None => doubt(&old, &new, nli, entailment, models)?.map(str::to_owned),
        found => found,
    };
    Ok(Reading { nli, why })
}

/// Why the model does not find the meaning kept, if it does not.
fn doubt(
    old: &Sentence,
    new: &Sentence,
    nli: Inference,
    entailment: f32,
    models: &dyn Models,
) -> Result<Option<&'static str>, Failure> {
    let lacks =
        |s: &Sentence, other: &Sentence| checkable(s, other) && !s.lacks(&other.words).is_empty();
    if nli.contradiction >= OPPOSED {
        let is_sure = nli.contradiction > nli.neutral.max(nli.entailment);
        return Ok(Some(if is_sure { CONTRADICTS } else { UNSAID }));
    }
    if nli.entailment >= entailment {
        let is_opposed =
            lacks(new, old) && infer(new, old, models)?.contradiction >= OPPOSED_IN_REVERSE;
        return Ok(is_opposed.then_some(CONTRADICTS));
    }
    // A model that wavers over other words for the same thing is often sure the other way round.
    let wavers = nli.entailment >= entailment / 3.0 && lacks(old, new);
    let is_reworded = wavers && infer(new, old, models)?.entailment >= entailment;
    Ok((!is_reworded).then_some(UNSAID))
}

/// Other topics: only a true contradiction counts. `delta_embed` is 1 − the cosine of the two
/// sentences' embeddings.
pub fn contradiction(
    old: &str,
    new: &str,
    delta_embed: f32,
    models: &dyn Models,
) -> Result<Reading, Failure> {
    let is_same = folded(old) == folded(new);
    let (old, new) = (Sentence::new(old), Sentence::new(new));
    if is_same || !checkable(&old, &new) || !subject::same(&old, &new, delta_embed) {
        return Ok(Reading { nli: UNRELATED, why: None });
    }
    let nli = infer(&old, &new, models)?;
    let opposed = nli.contradiction >= CONTRADICTION;
    let amount = quantities::changed(&old, &new).filter(|_| opposed || delta_embed <= ALIKE);
    let why = amount.or_else(|| opposed.then(|| CONTRADICTS.to_owned()));
    Ok(Reading { nli, why })
}

fn checkable(old: &Sentence, new: &Sentence) -> bool {
    old.words.len().max(new.words.len()) <= MOST_WORDS
}

/// The model sees equal amounts and names written alike, and no code quotes, which mislead it.
fn infer(old: &Sentence, new: &Sentence, models: &dyn Models) -> Result<Inference, Failure> {
    let (mut premise, mut hypothesis) = (new.text.to_owned(), old.text.to_owned());
    if checkable(old, new) {
        premise = names::spelled_out(&Sentence::new(&quantities::aligned(old, new)), old);
        hypothesis = names::spelled_out(old, new);
    }
    let (premise, hypothesis) = (premise.replace('`', ""), hypothesis.replace('`', ""));
    if folded(&premise) == folded(&hypothesis) {
        return Ok(IDENTICAL);
    }
    let answers = models.infer(&[(&premise, &hypothesis)])?;
    answers
        .first()
        .copied()
        .ok_or_else(|| Failure::Unavailable("the NLI model gave no answer".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case is an old sentence, a new one, and what the check says of them, if anything.
    #[track_caller]
    pub(super) fn assert_reasons(
        check: fn(&Sentence, &Sentence) -> Option<String>,
        cases: &[(&str, &str, &str)],
    ) {
        for &(old, new, why) in cases {
            let found = check(&Sentence::new(old), &Sentence::new(new));
            assert_eq!(found.unwrap_or_default(), why, "{old} / {new}");
        }
    }

    /// Gives every pair the same answer, or fails if it has none.
    struct Fixed(Option<Inference>);

    impl Models for Fixed {
        fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
            Err(Failure::Unavailable("no model".to_owned()))
        }

        fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
            self.0
                .map(|nli| vec![nli; pairs.len()])
                .ok_or(Failure::Unavailable("no model".to_owned()))
        }
    }

    const OPPOSITE: Inference = Inference { entailment: 0.0, neutral: 0.0, contradiction: 1.0 };

    #[test]
    fn only_the_same_sentence_needs_no_model() {
        for (old, new, same) in [
            ("Sign tags.", "sign  tags", true),
            ("Wait 60 seconds.", "Wait one minute.", true),
            ("Run CI", "Run continuous integration", true),
            ("Wait 1.5 s", "Wait 15 s", false),
            ("Keep x < y", "Keep x > y", false),
            ("Use Python 3.1", "Use Python 3.10", false),
            ("Use C++", "Use C#", false),
            ("Keep 5 Mb", "Keep 5 MB", false),
            ("Allow 80 Mbps", "Allow 10 MB/s", true),
            ("Allow 80 Mbps", "Allow 10 MB", false),
        ] {
            let reading = read(old, new, ENTAILMENT, &Fixed(None));
            assert_eq!(reading.is_ok_and(|reading| reading.why.is_none()), same, "{old} / {new}");
        }
    }

    #[test]
    fn either_the_model_or_a_check_finds_a_change() {
        let why = |new, nli| read("Wait 5 ms", new, ENTAILMENT, &Fixed(Some(nli))).unwrap().why;
        assert_eq!(why("Pause 5 ms", IDENTICAL), None);
        assert_eq!(why("Pause 5 s", IDENTICAL).unwrap(), "`5 ms` became `5 s`");
        let doubtful = Inference { entailment: 0.9, neutral: 0.0, contradiction: 0.1 };
        assert_eq!(why("Wait for 5 ms", doubtful).unwrap(), UNSAID);
        assert_eq!(why("Do not wait", OPPOSITE).unwrap(), CONTRADICTS);
    }

    #[test]
    fn a_contradiction_needs_the_same_subject() {
        let why =
            |new| contradiction("Tags are signed", new, 0.4, &Fixed(Some(OPPOSITE))).unwrap().why;
        assert_eq!(why("Tags are never signed").unwrap(), CONTRADICTS);
        assert_eq!(why("Drafts are never signed"), None);
    }

    #[test]
    fn odd_text_is_read_without_panic() {
        let long = "1 s and ".repeat(500);
        let texts = [
            "",
            "…",
            "ログは30日間保存する",
            "İİ ẞ ٣ µs",
            "half of a",
            "1:2:3 pm $",
            "or",
            "is by",
            "every other",
            "before ,",
            "by the",
            "The AZL team",
            "one in 0",
            "5 is the",
            &long,
        ];
        for old in texts {
            for new in texts {
                assert!(read(old, new, ENTAILMENT, &Fixed(Some(OPPOSITE))).is_ok());
                assert!(contradiction(old, new, 0.0, &Fixed(Some(OPPOSITE))).is_ok());
            }
        }
    }
}
