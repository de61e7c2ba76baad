//! Which step comes first, however the clauses are arranged.

use std::collections::BTreeSet;

use super::words::{PREPOSITIONS, Sentence, Word};

const FORWARD: &str = "before prior then precedes precede ahead followed";
const BACKWARD: &str = "after following follows once";

type Step<'s> = BTreeSet<&'s str>;

/// `Once` may also count.
fn looks_back(s: &Sentence, i: usize) -> bool {
    s.at(i, BACKWARD) && !(s.at(i, "once") && s.at(i + 1, ", a an per every each at and"))
}

/// The earlier step and the later, each without the words that both have.
fn steps<'s>(s: &'s Sentence) -> Option<(Step<'s>, Step<'s>)> {
    let marker = (0..s.words.len()).find(|&i| s.at(i, FORWARD) || looks_back(s, i));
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

pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let is_reshuffled = || reshuffled(old, new).then(|| "the steps come in another order".into());
    reversed(old, new).or_else(is_reshuffled)
}

/// Both tell their steps from first to last, and the steps are not in the same order.
fn reshuffled(old: &Sentence, new: &Sentence) -> bool {
    let is_in_sequence = |s: &Sentence| {
        s.has("then finally finishes ends lastly followed")
            && !s.has("if when before prior")
            && !(0..s.words.len()).any(|i| looks_back(s, i))
    };
    // A step is known by its last word, since the first step also holds the subject.
    let now = |step: &[Word]| {
        let mut words = step.iter().rev().filter(|word| word.content);
        words.find_map(|word| old.only_place(word).and(new.only_place(word)))
    };
    let steps = old.words.split(|word| word.is(", then"));
    let is_step = |step: &&[Word]| step.first().is_some_and(|word| !word.is(PREPOSITIONS));
    let places: Vec<usize> = steps.filter(is_step).filter_map(now).collect();
    is_in_sequence(old) && is_in_sequence(new) && places.len() > 2 && !places.is_sorted()
}

/// Two steps that now come the other way round.
fn reversed(old: &Sentence, new: &Sentence) -> Option<String> {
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
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn steps_keep_their_order() {
        let cases = [
            ("Test before merging", "Test after merging", "the steps come in the opposite order"),
            ("Test, then merge", "Merge, then test", "the steps come in the opposite order"),
            ("Test before merging", "Merge after testing", ""),
            ("Test before merging", "Before merging, test", ""),
            ("Test before merging", "Never merge before testing", ""),
            ("On Fridays, build, then ship", "Build, then ship on Fridays", ""),
            (
                "Lint, then build, then ship",
                "Build, ship, and finally lint",
                "the steps come in another order",
            ),
            ("Lint, then build, then ship", "First lint, next build, and finally ship", ""),
        ];
        assert_reasons(changed, &cases);
    }
}
