//! Who does what to whom. NLI models lean on shared words, and a swap shares them all.

use super::words::{AUXILIARIES, JOINERS, PREPOSITIONS, Sentence, Word};

/// The words that `other` shares and those that relate them, each clause in the active voice.
fn skeleton<'s>(s: &'s Sentence, other: &Sentence) -> Vec<&'s Word<'s>> {
    let mut all = Vec::new();
    for clause in s.words.split_inclusive(|word| word.is(JOINERS)) {
        let mut words: Vec<&Word> = clause.iter().collect();
        let be = clause.iter().position(|word| word.is("is are be been"));
        let verb = be.and_then(|be| {
            (be..clause.len()).find(|&i| clause[i].content && !clause[i].lower.ends_with("ly"))
        });
        let by = clause.iter().position(|word| word.is("by"));
        let mut passive = be.is_some();
        if let Some((verb, by)) = verb.zip(by).filter(|(verb, by)| verb < by) {
            let end = (by + 1..clause.len())
                .find(|&i| clause[i].is(PREPOSITIONS) || clause[i].is(JOINERS));
            let end = end.unwrap_or(clause.len());
            let parts = [by + 1..end, verb..verb + 1, 0..verb, verb + 1..by, end..clause.len()];
            words = parts.into_iter().flat_map(|part| &clause[part]).collect();
            passive = false;
        }
        all.extend(words.into_iter().filter(|word| {
            word.content && other.mentions(word)
                || word.is(PREPOSITIONS)
                || word.is(JOINERS)
                || passive && word.is("is are be")
        }));
    }
    while all.last().is_some_and(|word| !word.content) {
        all.pop();
    }
    all
}

/// The old sentence reads `… A link B …` and the new one `… B link A …`.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let (was, now) = (skeleton(old, new), skeleton(new, old));
    if was.len() != now.len() || new.lacks(&old.words).len() > 1 {
        return None;
    }
    let alike = |a: &Word, b: &Word| {
        a.stem == b.stem || [JOINERS, AUXILIARIES].iter().any(|list| a.is(list) && b.is(list))
    };
    let same = |a: &[&Word], b: &[&Word]| a.iter().zip(b).all(|(a, b)| alike(a, b));
    let start = (0..was.len()).find(|&i| !alike(was[i], now[i]))?;
    let end = (0..was.len()).rfind(|&i| !alike(was[i], now[i]))? + 1;
    let (was, now, n) = (&was[start..end], &now[start..end], end - start);
    let lengths = (1..=3).flat_map(|a| (1..=3).map(move |b| (a, b)));
    lengths.filter(|(a, b)| a + b < n).find_map(|(a, b)| {
        let (first, link, second) = (&was[..a], &was[a..n - b], &was[n - b..]);
        let symmetric = link[0].is(JOINERS) && link[link.len() - 1].is(JOINERS)
            || link.iter().all(|word| word.is(AUXILIARIES) || word.is("with of as"));
        // Two clauses may change places, each subject with its verb.
        let is_reordered = a > 1 && b > 1 && link.iter().any(|word| word.is(JOINERS));
        // A party keeps its form, unlike a verb that is turned into an adjective.
        let parties = first.iter().chain(second).all(|word| word.content && new.has(&word.lower));
        let swap =
            same(second, &now[..b]) && same(link, &now[b..n - a]) && same(first, &now[n - a..]);
        let say = |words: &[&Word]| words.iter().map(|w| w.written).collect::<Vec<_>>().join(" ");
        (swap && parties && !symmetric && !is_reordered)
            .then(|| format!("`{}` and `{}` changed places", say(first), say(second)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn parties_keep_their_places_in_either_voice() {
        let cases = [
            ("AZL audits BOW", "BOW audits AZL", "`AZL` and `BOW` changed places"),
            ("AZL audits BOW", "AZL is audited by BOW", "`AZL` and `BOW` changed places"),
            ("AZL audits BOW", "BOW is audited by AZL", ""),
            ("AZL and BOW sign", "BOW and AZL sign", ""),
            ("AZL writes and BOW tests", "BOW tests and AZL writes", ""),
            ("Copy from disk to tape", "Copy to tape from disk", ""),
            (
                "Copy from disk to tape",
                "Copy from tape to disk",
                "`disk` and `tape` changed places",
            ),
        ];
        assert_reasons(changed, &cases);
    }
}
