//! Names of agents, products and files, most of which a model has never seen.

use super::words::{Sentence, Word};

/// A name that gave way to another.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let name = |s, other| own_names(s, other).first().map(|name| name.written);
    let (was, now) = own_literal(old, new)
        .zip(own_literal(new, old))
        .or_else(|| name(old, new).zip(name(new, old)))?;
    Some(format!("`{was}` became `{now}`"))
}

/// A term that gave way to another in a sentence that is otherwise the same. Only a model can tell
/// whether the two are synonyms.
pub fn swapped(old: &Sentence, new: &Sentence) -> Option<String> {
    let is_same = |(was, now): &(&Word, &Word)| was.stem == now.stem;
    let start = old.words.iter().zip(&new.words).take_while(is_same).count();
    let (was, now) = (&old.words[start..], &new.words[start..]);
    let end = was.iter().rev().zip(now.iter().rev()).take_while(is_same).count();
    let (was, now) = (&was[..was.len() - end], &now[..now.len() - end]);
    let is_own_term = |words: &[Word], other: &Sentence| {
        (1..=2).contains(&words.len()) && other.lacks(words).len() == words.len()
    };
    let is_shortened = was.iter().any(|a| now.iter().any(|b| is_short_form(a, b)));
    (is_own_term(was, new) && is_own_term(now, old) && !is_shortened && start + end > 1)
        .then(|| format!("`{}` became `{}`", old.quote(was), new.quote(now)))
}

/// Text that a machine reads, such as `max_size` or `eu-west-1`, which `other` does not have.
fn own_literal<'a>(s: &Sentence<'a>, other: &Sentence) -> Option<&'a str> {
    let other = other.text.to_lowercase();
    s.text.split_whitespace().find_map(|written| {
        let bare = written.trim_matches(|c: char| !c.is_alphanumeric() && c != '*');
        let numbered =
            bare.starts_with(char::is_alphabetic) && bare.ends_with(|c: char| c.is_ascii_digit());
        let literal = numbered || bare.contains('_') || written.starts_with(['`', '/', '#']);
        (literal && !other.replace('-', "").contains(&bare.to_lowercase().replace('-', "")))
            .then_some(bare)
    })
}

/// The names in `s` that `other` has neither as they are, nor shortened, nor spelled out.
fn own_names<'s>(s: &'s Sentence, other: &Sentence) -> Vec<&'s Word<'s>> {
    let initials: String =
        other.words.iter().filter_map(|word| word.lower.chars().next()).collect();
    let named = |i: usize, word: &Word| {
        word.written.chars().skip(usize::from(i == 0)).any(char::is_uppercase)
            && !s.words[..i].last().is_some_and(Word::is_number)
    };
    let names = s.words.iter().enumerate().filter(|(i, word)| word.content && named(*i, word));
    names
        .map(|(_, word)| word)
        .filter(|name| {
            !is_known(name, other) && !initials.contains(name.lower.trim_end_matches('s'))
        })
        .collect()
}

/// Whether `other` has this name, as it is, shortened or in full.
pub(super) fn is_known(name: &Word, other: &Sentence) -> bool {
    other.mentions(name) || other.words.iter().any(|word| word.content && is_short_form(name, word))
}

/// Whether either word is short for the other.
pub(super) fn is_short_form(one: &Word, other: &Word) -> bool {
    shortens(one, other) || shortens(other, one)
}

/// As `DB` does `database`, and `k8s` does `Kubernetes`.
fn shortens(short: &Word, long: &Word) -> bool {
    let mut letters = long.lower.chars();
    short.lower.len() + 1 < long.lower.len()
        && short.lower.chars().next() == long.lower.chars().next()
        && short.lower.chars().filter(|c| c.is_alphabetic()).all(|c| letters.any(|l| l == c))
}

/// `s`, with each acronym that `other` spells out replaced by those words.
pub fn spelled_out(s: &Sentence, other: &Sentence) -> String {
    let mut text = s.text.to_owned();
    for code in s.words.iter().rev().filter(|word| word.is_code() && !other.mentions(word)) {
        let spells = |words: &&[Word]| {
            let mut letters = words.iter().zip(code.lower.chars());
            letters.all(|(word, letter)| {
                word.content && word.lower.starts_with(letter) && !s.mentions(word)
            })
        };
        if let Some(words) = other.words.windows(code.lower.chars().count()).find(spells) {
            text.replace_range(code.span.clone(), other.quote(words));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn a_name_may_be_shortened_but_not_replaced() {
        let cases = [
            ("AZL owns it", "BOW owns it", "`AZL` became `BOW`"),
            ("Host in eu-west-1", "Host in us-west-1", "`eu-west-1` became `us-west-1`"),
            ("Use PostgreSQL", "Use Postgres", ""),
            ("Use Redis", "Use Redis with TLS", ""),
        ];
        assert_reasons(changed, &cases);
    }
}
