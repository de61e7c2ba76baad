//! Which team, service or agent has which duty, in sentences that are worded differently.

use std::collections::BTreeSet;

use super::names::{is_known, is_short_form};
use super::words::{ARTICLES, AUXILIARIES, JOINERS, PREPOSITIONS, Sentence, Word};

/// What follows a party's name, as in `the storage team` and `pricing-svc`.
const BODIES: &str = "team teams squad guild group crew department service svc lead manager";
/// These point at a party, and name none.
const ANY_PARTY: &str = "owning responsible relevant affected requesting calling same other own";
const CLAUSE_STARTS: &str = "that which who then after before once when if until";
/// Enough to bring `approves` and `approval` together.
const ROOT_LETTERS: usize = 5;
/// Each is compared with every other.
const MOST_PARTIES: usize = 12;

pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    replaced(old, new).or_else(|| other_agent(old, new)).or_else(|| {
        let shared: Vec<&Word> = parties(old)
            .map(|i| &old.words[i])
            .filter(|party| new.mentions(party))
            .take(MOST_PARTIES)
            .collect();
        let mut pairs = shared.iter().flat_map(|a| shared.iter().map(move |b| (*a, *b)));
        let (a, b) = pairs.find(|&(a, b)| {
            a.stem != b.stem && (crossed(old, new, a, b) || reversed(old, new, a, b))
        })?;
        Some(format!("`{}` and `{}` changed places", a.written, b.written))
    })
}

fn is_body(s: &Sentence, i: usize) -> bool {
    let is_verb = s.at(i + 1, "lead group service") && s.at(i + 2, "to by the");
    s.words[i].content && s.at(i + 1, BODIES) && !is_verb && !s.at(i, ANY_PARTY)
}

fn parties<'s>(s: &'s Sentence) -> impl Iterator<Item = usize> + 's {
    let is_named = |i: usize| {
        let word = &s.words[i];
        word.is_code() || i > 0 && word.content && word.written.starts_with(char::is_uppercase)
    };
    (0..s.words.len()).filter(move |&i| is_body(s, i) || is_named(i))
}

/// A team or a service that gave way to another.
fn replaced(old: &Sentence, new: &Sentence) -> Option<String> {
    fn own<'s>(s: &'s Sentence, other: &Sentence) -> Option<&'s [Word<'s>]> {
        let at = parties(s)
            .find(|&i| !is_known(&s.words[i], other) && (is_body(s, i) || s.words[i].is_code()))?;
        Some(&s.words[at..=at + usize::from(is_body(s, at))])
    }
    let (was, now) =
        own(old, new).zip(own(new, old)).filter(|(was, now)| was.len() + now.len() > 2)?;
    Some(format!("`{}` became `{}`", old.quote(was), new.quote(now)))
}

/// `The gateway signs it` has become `it is signed by the proxy`, or the other way round.
fn other_agent(old: &Sentence, new: &Sentence) -> Option<String> {
    fn agents<'s>(active: &'s Sentence, passive: &'s Sentence) -> Option<[&'s str; 2]> {
        let by =
            (1..passive.words.len()).find(|&i| passive.at(i, "by") && passive.at(i + 1, "the"))?;
        let agent = passive.phrase(by + 1, &[JOINERS, PREPOSITIONS, CLAUSE_STARTS]);
        let subject = active.words.get(
            ..active
                .words
                .iter()
                .skip(1)
                .position(|word| !word.content || passive.mentions(word))?
                + 1,
        )?;
        let is_own = |words: &[Word], other: &Sentence| {
            let is_echoed = |word: &Word| {
                other.words.iter().any(|it| it.stem == word.stem || is_short_form(word, it))
            };
            words.len() > 1 && words[0].is("the") && !words[1..].iter().any(is_echoed)
        };
        let is_active = active
            .words
            .get(subject.len())
            .is_some_and(|verb| verb.content && verb.lower.ends_with('s'));
        (is_active && !active.has("by") && is_own(subject, passive) && is_own(agent, active))
            .then(|| [active.quote(subject), passive.quote(agent)])
    }
    let [was, now] = agents(old, new).or_else(|| agents(new, old).map(|[now, was]| [was, now]))?;
    Some(format!("`{was}` became `{now}`"))
}

/// The roots of the words in the clauses that name `party`, and not `other`.
fn duties(s: &Sentence, party: &Word, other: &Word) -> BTreeSet<String> {
    let names = |clause: &[Word], name: &Word| clause.iter().any(|word| word.stem == name.stem);
    let clauses = s.words.split(|word| word.is(JOINERS) || word.is(CLAUSE_STARTS));
    let own = clauses.filter(|clause| names(clause, party) && !names(clause, other)).flatten();
    let own = own.filter(|word| word.content && word.stem != party.stem);
    let own = own.filter(|word| !word.is(BODIES) && !word.is("one ones"));
    own.map(root).chain(deeds(s, party)).collect()
}

fn root(word: &Word) -> String {
    word.stem.chars().take(ROOT_LETTERS).collect()
}

/// The preposition that leads to the party at `i`, and its place.
fn lead_in<'s>(s: &'s Sentence, i: usize) -> Option<(usize, &'s Word<'s>)> {
    let at = s.words[..i].iter().rposition(|word| !word.is(ARTICLES))?;
    s.at(at, PREPOSITIONS).then(|| (at, &s.words[at]))
}

/// The roots of the verbs of which a party is the agent: `AZL signs`, `signed by AZL`, and `to AZL
/// for signing`.
fn deeds(s: &Sentence, party: &Word) -> Vec<String> {
    let deed = |i: usize| {
        let next = i + 1 + usize::from(s.at(i + 1, BODIES));
        match lead_in(s, i) {
            Some((at, word)) if word.is("by") => s.words[..at].last(),
            Some(_) => s.words.get(next + 1).filter(|_| s.at(next, "for")),
            None if s.at(next, "is are") || s.at(next + 1, "be") => None,
            None => s.words.get(next..)?.iter().find(|word| !word.is(AUXILIARIES)),
        }
    };
    s.places(party).filter_map(deed).filter(|word| word.content).map(root).collect()
}

/// Each party has been given something that only the other had.
fn crossed(old: &Sentence, new: &Sentence, a: &Word, b: &Word) -> bool {
    let moved = |from: &Word, to: &Word| {
        let was = &duties(old, from, to) - &duties(old, to, from);
        let now = &duties(new, to, from) - &duties(new, from, to);
        !was.is_disjoint(&now)
    };
    moved(a, b) && moved(b, a)
}

/// What went from `a` to `b` goes from `b` to `a`.
fn reversed(old: &Sentence, new: &Sentence, a: &Word, b: &Word) -> bool {
    let way = |s: &Sentence, party: &Word| {
        Some(lead_in(s, s.only_place(party)?).map_or(String::new(), |(_, word)| word.lower.clone()))
    };
    // To request something from a party is to send it a request.
    if [old, new].iter().any(|s| s.has("request requests requested ask asks order orders")) {
        return false;
    }
    let ways = [way(old, a), way(old, b), way(new, a), way(new, b)];
    matches!(
        ways.each_ref().map(Option::as_deref),
        [Some("" | "from"), Some("to"), Some("" | "to"), Some("from")]
            | [Some("" | "to"), Some("from"), Some("" | "from"), Some("to")]
            | [Some(""), Some("from"), Some("from"), Some("")]
            | [Some(""), Some("to"), Some("to"), Some("")]
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn duties_stay_with_their_parties() {
        const SWAP: &str = "`AZL` and `BOW` changed places";
        let cases = [
            ("The web team owns it", "It lies with the data team", "`web team` became `data team`"),
            ("The proxy signs it", "It is signed by the mesh", "`The proxy` became `the mesh`"),
            ("The proxy signs it", "It is signed by the edge proxy", ""),
            ("The database team owns it", "It lies with the DB team", ""),
            ("It is approved by AZL and applied by BOW", "AZL applies it once BOW approves", SWAP),
            ("It is approved by AZL and applied by BOW", "BOW applies it once AZL approves", ""),
            (
                "AZL approves plans proposed by BOW",
                "Plans that AZL proposes go to BOW for approval",
                SWAP,
            ),
            ("AZL encodes clips and BOW scores them", "BOW scores clips, which AZL encodes", ""),
            ("AZL gives icons to BOW", "AZL gets icons from BOW", SWAP),
            ("AZL requests a review from BOW", "AZL sends a review request to BOW", ""),
            ("The owning team signs", "The responsible team signs", ""),
            ("Failed jobs lead to alerts", "Failed tasks lead to alerts", ""),
            ("AZL gives icons to BOW", "BOW gets icons from AZL", ""),
        ];
        assert_reasons(changed, &cases);
    }
}
