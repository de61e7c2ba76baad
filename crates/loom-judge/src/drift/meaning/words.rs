//! A sentence as words, and the closed classes of English words that the checks share.

use std::ops::Range;
use std::sync::LazyLock;

use loom_format::artifact::sentence_key;
use regex::Regex;

pub const ARTICLES: &str = "a an the its their our your his her this these those";
pub const AUXILIARIES: &str = "is are was were be been being am has have had do does did get gets \
    must shall will should may can might could would ought";
pub const PREPOSITIONS: &str = "in on at to from by for with without of into onto over under via \
    through during within before after until per as than between against across";
pub const JOINERS: &str = "and or but while whereas plus , ; : ( )";
pub const CONDITIONS: &str = "if when whenever unless provided once where";
pub const UNIVERSALS: &str = "all every each any always anyone anybody everyone everybody anything \
    everything anywhere everywhere";
pub const NEGATIONS: &str = "not no never nobody none nothing neither nor cannot forbidden forbid \
    forbids prohibited prohibit prohibits banned disallowed barred avoid";
const OTHERS: &str = "we you they it them that which who there so then also too both either only \
    need needs required require requires allowed permitted up least most more less";

#[derive(Debug)]
pub struct Word<'a> {
    pub written: &'a str,
    pub lower: String,
    pub stem: String,
    pub span: Range<usize>,
    /// Names a thing or an action, as opposed to holding the sentence together.
    pub content: bool,
}

impl Word<'_> {
    /// `list` is words with spaces between them.
    pub fn is(&self, list: &str) -> bool {
        list.split(' ').any(|word| word == self.lower)
    }

    pub fn is_number(&self) -> bool {
        self.lower.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Written like `AZL` or `TTL`.
    pub fn is_code(&self) -> bool {
        self.content && self.written.len() > 1 && self.written.chars().all(char::is_uppercase)
    }
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            let number = r"[0-9]+(?:,[0-9]{3})*(?:[.:][0-9]+)*";
            Regex::new(&format!(r"{number}|\p{{L}}\w*(?:['’]\p{{L}}+)?|[<>]=|[,;:()%$€£/<>≤≥]"))
                .expect("the pattern is valid")
        });
        let words = WORD.find_iter(text).map(|found| {
            let lower = found.as_str().to_lowercase().replace('’', "'");
            let lower = if lower.ends_with("n't") { "not" } else { lower.trim_end_matches("'s") };
            let closed = [
                ARTICLES,
                AUXILIARIES,
                PREPOSITIONS,
                JOINERS,
                CONDITIONS,
                UNIVERSALS,
                NEGATIONS,
                OTHERS,
            ];
            let content = lower.starts_with(char::is_alphanumeric)
                && !closed.iter().flat_map(|list| list.split(' ')).any(|word| word == lower);
            let (written, span) = (found.as_str(), found.range());
            // `IDs` is too short for the stemmer.
            let code = written
                .strip_suffix('s')
                .filter(|it| it.len() == 2 && it.bytes().all(|it| it.is_ascii_uppercase()));
            let stem = stem(code.map_or(lower, |_| &lower[..2]));
            Word { written, stem, lower: lower.to_owned(), span, content }
        });
        Self { text, words: words.collect() }
    }

    pub fn find(&self, list: &str) -> Option<&Word<'a>> {
        self.words.iter().find(|word| word.is(list))
    }

    pub fn has(&self, list: &str) -> bool {
        self.find(list).is_some()
    }

    /// Whether there is a word at `index`, and it is in `list`.
    pub fn at(&self, index: usize, list: &str) -> bool {
        self.words.get(index).is_some_and(|word| word.is(list))
    }

    pub fn follows(&self, index: usize, list: &str) -> bool {
        index > 0 && self.at(index - 1, list)
    }

    /// Whether `word` is here in any inflection.
    pub fn mentions(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.stem == word.stem)
    }

    /// Where `word` stands, in any inflection.
    pub fn places(&self, word: &Word) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(|&i| self.words[i].stem == word.stem)
    }

    /// Where `word` stands, if it is here just once.
    pub fn only_place(&self, word: &Word) -> Option<usize> {
        let mut places = self.places(word);
        places.next().filter(|_| places.next().is_none())
    }

    /// The content words among `words` that this sentence does not have.
    pub fn lacks<'w>(&self, words: &'w [Word<'w>]) -> Vec<&'w Word<'w>> {
        words.iter().filter(|word| word.content && !self.mentions(word)).collect()
    }

    /// The words from `start` up to the first later one that is in any of `ends`.
    pub fn phrase(&self, start: usize, ends: &[&str]) -> &[Word<'a>] {
        let rest = &self.words[start..];
        let end = rest.iter().skip(1).position(|word| ends.iter().any(|list| word.is(list)));
        &rest[..end.map_or(rest.len(), |end| end + 1)]
    }

    /// Consecutive words of this sentence, as written.
    pub fn quote(&self, words: &[Word]) -> &'a str {
        match (words.first(), words.last()) {
            (Some(first), Some(last)) => &self.text[first.span.start..last.span.end],
            _ => "",
        }
    }
}

/// Enough stemming to bring `stores`, `stored` and `storing` together.
fn stem(word: &str) -> String {
    let irregular = [
        ("written", "write"),
        ("kept", "keep"),
        ("sent", "send"),
        ("built", "build"),
        ("paid", "pay"),
        ("made", "make"),
        ("given", "give"),
        ("taken", "take"),
        ("held", "hold"),
        ("chosen", "choose"),
        ("used", "use"),
        ("using", "use"),
    ];
    let mut stem = irregular.iter().find(|(form, _)| *form == word).map_or(word, |(_, base)| base);
    if !stem.chars().all(|c| c.is_ascii_alphabetic()) {
        return stem.to_owned();
    }
    for suffix in ["s", "ing", "ed", "e"] {
        stem = stem.strip_suffix(suffix).filter(|rest| rest.len() > 2).unwrap_or(stem);
    }
    let mut letters: Vec<char> = stem.replace('y', "i").chars().collect();
    letters.dedup();
    if letters.len() > 3 && letters.last() == Some(&'s') {
        letters.pop();
    }
    letters.into_iter().collect()
}

/// Equal for sentences that differ only in case, spacing and punctuation. Signs, operators and
/// decimal points carry meaning, so they stay.
pub fn folded(text: &str) -> Vec<String> {
    let quotes = ['"', '\'', '`', '“', '”', '‘', '’', '(', ')'];
    text.split_whitespace()
        .map(|word| word.trim_start_matches(quotes))
        .map(|word| word.trim_end_matches(|c| quotes.contains(&c) || ".,;:!?。".contains(c)))
        .filter(|word| !word.is_empty())
        .map(sentence_key)
        .collect()
}
