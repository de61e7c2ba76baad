//! The small words that join the others. NLI models hardly see them.

use super::words::{NEGATIONS, Sentence, Word};

const OPPOSITES: &[(&str, &str)] = &[
    ("and both", "or either"),
    ("if when whenever while once", "unless until"),
    ("with including", "without excluding except"),
    ("to into", "from"),
    ("on", "off"),
    ("inside within", "outside"),
];

/// Each joining word, with the content words on its two sides.
fn joints<'s>(s: &'s Sentence) -> Vec<(&'s Word<'s>, [Option<&'s str>; 2])> {
    let joins = |word: &Word| OPPOSITES.iter().any(|(one, other)| word.is(one) || word.is(other));
    let stem = |word: &'s Word| (word.content && !joins(word)).then_some(&*word.stem);
    let sides =
        |i: usize| [s.words[..i].iter().rev().find_map(stem), s.words[i..].iter().find_map(stem)];
    (0..s.words.len()).filter(|&i| joins(&s.words[i])).map(|i| (&s.words[i], sides(i))).collect()
}

/// The same two things are joined in the opposite way, and nothing else makes up for it.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let denials = |s: &Sentence| s.words.iter().filter(|word| word.is(NEGATIONS)).count();
    let is_reworded = !new.lacks(&old.words).is_empty() && !old.lacks(&new.words).is_empty();
    if denials(old) != denials(new) || is_reworded {
        return None;
    }
    let (before, after) = (joints(old), joints(new));
    before.iter().find_map(|(was, sides)| {
        let mut twins = after.iter().filter(|now| now.1 == *sides).map(|now| now.0);
        let is_kept = twins.clone().any(|now| now.lower == was.lower);
        let opposes = |now: &&Word| {
            OPPOSITES.iter().any(|(a, b)| was.is(a) && now.is(b) || was.is(b) && now.is(a))
        };
        let now = twins.find(opposes).filter(|_| !is_kept)?;
        // `Never log keys and tokens` forbids what `never log keys or tokens` does.
        (denials(old) == 0 || !was.is("and or"))
            .then(|| format!("`{}` became `{}`", was.written, now.written))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn a_joining_word_keeps_its_sense() {
        let cases = [
            ("It needs a build and a review", "It needs a build or a review", "`and` became `or`"),
            ("Deploy if tests fail", "Deploy unless tests fail", "`if` became `unless`"),
            ("Deploy if tests pass", "Never deploy unless tests pass", ""),
            ("Stop if tests fail", "Stop unless tests pass", ""),
            ("Never log keys and tokens", "Never log keys or tokens", ""),
            ("Copy logs to S3", "Copy logs from S3", "`to` became `from`"),
        ];
        assert_reasons(changed, &cases);
    }
}
