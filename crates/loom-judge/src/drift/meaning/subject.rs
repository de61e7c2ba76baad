//! Whether two sentences speak of the same thing. NLI models assume that they do, and so call
//! any two different rules a contradiction.

use super::words::{AUXILIARIES, JOINERS, NEGATIONS, PREPOSITIONS, Sentence, Word};
use super::{names, quantities};

/// Sentences as close as this may call one subject by two names.
const PARAPHRASE: f32 = 0.3;
/// With no negation or amount to set them against each other, sentences further apart than this
/// tell of different sides of their subject.
const SAME_MATTER: f32 = 0.45;
const NEGATIVES: &str = "disabled off without denied rejected blocked optional";

/// The first noun phrase that is not merely whoever acts: `parser` in `AZL owns the parser`.
fn subject<'s>(s: &'s Sentence) -> &'s [Word<'s>] {
    let next = |from: usize| (from..s.words.len()).find(|&i| s.words[i].content);
    let Some(mut start) = next(0) else { return &[] };
    let verb_at = |i: usize| {
        s.words.get(i).is_some_and(|word| word.is(AUXILIARIES) || word.lower.ends_with('s'))
    };
    let before_article = |i: usize| s.at(i, "the all every a an");
    let actor = if s.at(start + 1, "team") {
        Some(start + 1)
    } else {
        let agent = s.words[start].is_code() && !s.follows(start, "the a an all every each");
        let plural = !s.at(start + 1, AUXILIARIES) && s.at(start + 2, AUXILIARIES);
        (agent && verb_at(start + 1) && !plural).then_some(start)
    };
    let verb = match actor {
        Some(actor) => next(actor + 1),
        None => (s.at(0, "we never always do")
            || start == 0 && (s.at(0, "use keep") || before_article(1)))
        .then_some(start),
    };
    if let Some(object) = verb.and_then(|verb| next(verb + 1)) {
        start = object;
    }
    let length = s.words[start..].iter().take_while(|word| word.content || is_label(word)).count();
    let run = &s.words[start..start + length];
    if verb.is_some() || s.at(start + length, AUXILIARIES) {
        return run;
    }
    if s.at(start + length, "of for") {
        let rest = s.phrase(start + length, &[AUXILIARIES, PREPOSITIONS, JOINERS]).len();
        if s.at(start + length + rest, AUXILIARIES) {
            return &s.words[start..start + length + rest];
        }
    }
    // With no auxiliary to mark it, the verb is the first word in -s, or the one after a plural.
    let in_s = run.iter().position(|word| {
        word.written.len() > 2 && word.written.ends_with('s') && !word.lower.ends_with("ss")
    });
    &run[..in_s.unwrap_or(run.len()).max(1)]
}

/// As in `service 12`, `API v2` and `shard B`.
fn is_label(word: &Word) -> bool {
    word.lower.contains(|c: char| c.is_ascii_digit())
        || word.span.start > 0 && word.written.len() == 1 && word.written != word.lower
}

/// The subject of `a` is in `b` with another qualifier: `cache TTL` and `session TTL`.
fn qualified_apart(a: &Sentence, b: &Sentence) -> bool {
    let own = subject(a);
    let start =
        a.words.iter().position(|word| own.first().is_some_and(|first| first.span == word.span));
    let phrase =
        start.map_or(own, |start| &a.words[start..a.words.len().min(start + own.len() + 1)]);
    phrase.windows(2).any(|x| {
        b.words.windows(2).any(|y| {
            let labelled = x[0].stem == y[0].stem
                && is_label(&x[1])
                && is_label(&y[1])
                && own.iter().any(|w| w.span == x[1].span);
            let modified = x[1].stem == y[1].stem && x.iter().chain(y).all(|word| word.content);
            let in_subject = subject(b).iter().any(|word| word.span == y[0].span);
            labelled && x[1].lower != y[1].lower
                || modified && in_subject && !b.mentions(&x[0]) && !a.mentions(&y[0])
        })
    })
}

/// The same preposition leads to different things: `in production` and `in staging`.
fn placed_apart(a: &Sentence, b: &Sentence) -> bool {
    let places = |s: &Sentence, other: &Sentence| -> Vec<String> {
        let opens = (0..s.words.len()).filter(|&i| s.at(i, "in on to for from during of"));
        opens
            .filter(|&i| {
                let phrase = s.phrase(i, &[PREPOSITIONS, JOINERS, AUXILIARIES]);
                let measured = (i..i + phrase.len()).any(|i| quantities::covers(s, i));
                !measured && !other.lacks(phrase).is_empty()
            })
            .map(|i| s.words[i].lower.clone())
            .collect()
    };
    let there = places(b, a);
    places(a, b).iter().any(|place| there.contains(place))
}

/// Whether the two could be rules for the same case, so that a contradiction would be real.
pub fn same(old: &Sentence, new: &Sentence, delta_embed: f32) -> bool {
    let named_in =
        |a: &Sentence, b: &Sentence| !subject(a).is_empty() && b.lacks(subject(a)).is_empty();
    let negative = |s: &Sentence| s.has(NEGATIONS) || s.has(NEGATIVES);
    let opposed = negative(old) != negative(new) || quantities::changed(old, new).is_some();
    (named_in(old, new) || named_in(new, old) || delta_embed <= PARAPHRASE)
        && !qualified_apart(old, new)
        && !qualified_apart(new, old)
        && !quantities::incomparable(old, new)
        && if opposed {
            !placed_apart(old, new) && names::changed(old, new).is_none()
        } else {
            delta_embed <= SAME_MATTER
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_for_other_things_are_told_apart() {
        for (old, new, expected) in [
            ("The cache TTL is 60 seconds", "The session TTL is 30 minutes", false),
            ("The cache TTL is 60 seconds", "The cache TTL is 30 minutes", true),
            ("AZL owns the parser", "BOW owns the scheduler", false),
            ("AZL owns the parser", "BOW owns the parser", true),
            ("Service 12 keeps logs for 7 days", "Service 13 keeps logs for 9 days", false),
            ("Logs of node 1 are kept 7 days", "Logs of node 2 are kept 9 days", false),
            ("AZL may deploy the site", "BOW may not deploy the site", false),
            ("Tracing is on in staging", "Tracing is off in production", false),
            ("Uploads are at most 2 MB", "Uploads expire after 3 days", false),
        ] {
            assert_eq!(
                same(&Sentence::new(old), &Sentence::new(new), 0.35),
                expected,
                "{old} / {new}"
            );
        }
    }
}
