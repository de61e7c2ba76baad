//! Which step comes first, however the clauses are arranged.

use std::collections::BTreeSet;

use super::words::{Sentence, Word};

const FORWARD: &str = "before prior then precedes precede ahead followed";
const BACKWARD: &str = "after following follows once";

type Step<'s> = BTreeSet<&'s str>;

/// The earlier step and the later, each without the words that both have.
fn steps<'s>(s: &'s Sentence) -> Option<(Step<'s>, Step<'s>)> {
    let marker = s.words.iter().position(|word| word.is(FORWARD) || word.is(BACKWARD));
    let trailing = || {
        s.words
            .iter()
            .rposition(|word| word.is("and , ;"))
            .filter(|_| s.has("afterwards afterward"))
    };
    let at = marker.or_else(trailing)?;
    let (mut main, mut marked) = (&s.words[..at], &s.words[at + 1..]);
    if !main.iter().any(|word| word.content) {
        (marked, main) = marked.split_at(marked.iter().position(|word| word.is(","))?);
    }
    let stems = |words: &'s [Word]| -> Step {
        words.iter().filter(|w| w.content).map(|w| w.stem.as_str()).collect()
    };
    let (main, marked) = (stems(main), stems(marked));
    let (main, marked) = (&main - &marked, &marked - &main);
    // `Never deploy before the review` puts the review first.
    let negated = s.has("not never no cannot nothing nobody");
    Some(if s.at(at, BACKWARD) == negated { (main, marked) } else { (marked, main) })
}

/// Two steps that now come the other way round.
pub(crate) fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let ((first, second), (now_first, now_second)) = (steps(old)?, steps(new)?);
    let common = |a: &Step, b: &Step| a.intersection(b).count();
    let kept = common(&first, &now_first) + common(&second, &now_second);
    let (delayed, advanced) = (common(&first, &now_second), common(&second, &now_first));
    (delayed > 0 && advanced > 0 && delayed + advanced > kept)
        .then(|| "the steps come in the opposite order".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_keep_their_order() {
        for (old, new, why) in [
            ("Test before merging", "Test after merging", "the steps come in the opposite order"),
            ("Test, then merge", "Merge, then test", "the steps come in the opposite order"),
            ("Test before merging", "Merge after testing", ""),
            ("Test before merging", "Before merging, test", ""),
            ("Test before merging", "Never merge before testing", ""),
        ] {
            let found = changed(&Sentence::new(old), &Sentence::new(new));
            assert_eq!(found.unwrap_or_default(), why, "{old} / {new}");
        }
    }
}
