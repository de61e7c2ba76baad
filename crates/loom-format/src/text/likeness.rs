//! Comparing topics and sentences so that another spelling is no way round the Captain.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::is_invisible;

/// In lower case, with no invisible characters, and each wide or look-alike letter in its plain form.
fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let narrow: String =
        text.chars().filter(|&c| c.is_whitespace() || !is_invisible(c)).nfkc().collect();
    let mut plain = String::with_capacity(narrow.len());
    for c in narrow.to_uppercase().to_lowercase().nfd() {
        if c.is_ascii() || !c.is_alphabetic() {
            plain.push(c);
        } else {
            plain.extend(unicode_security::skeleton(c.encode_utf8(&mut [0; 4])));
        }
    }
    plain
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// The same for texts that differ only in case, width, punctuation, separators, invisible characters
/// and look-alike letters. A text that has no letter or digit keeps its symbols.
pub fn loose(text: &str) -> String {
    let mut loose = plain(text);
    if loose.contains(is_letter) {
        loose.retain(is_letter);
    }
    loose
}

/// Scripts that put no space between words.
pub fn stands_alone(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// A topic and a sentence, as hashes of their loose forms.
#[derive(Clone, Debug)]
pub struct Wording {
    pub topic: u64,
    pub sentence: u64,
    /// The hash and the length of each word, sorted and each once.
    pub words: Vec<(u64, usize)>,
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}

impl Wording {
    pub fn of(topic: &str, sentence: &str) -> Self {
        let plain = plain(sentence);
        let runs = plain.split(|c| !is_letter(c)).flat_map(|run| run.split_inclusive(stands_alone));
        let words = crate::sorted(runs.map(|word| (hash(word), word.chars().count())));
        Self { topic: hash(&loose(topic)), sentence: hash(&loose(sentence)), words }
    }

    /// Whether most words of the two sentences are in both, by number and by length. Length keeps
    /// words such as "the" from deciding it, in any language.
    pub fn resembles(&self, other: &Self) -> bool {
        let size = |words: &mut dyn Iterator<Item = &(u64, usize)>| {
            words.fold((0, 0), |(count, length), word| (count + 1, length + word.1))
        };
        let shared =
            size(&mut self.words.iter().filter(|it| other.words.binary_search(it).is_ok()));
        let all = size(&mut self.words.iter().chain(&other.words));
        self.sentence == other.sentence || (4 * shared.0 > all.0 && 4 * shared.1 > all.1)
    }
}

/// Values filed by wording.
#[derive(Clone)]
pub struct ByWording<T> {
    entries: Vec<(Wording, T)>,
    by_sentence: crate::Index<usize>,
    by_word: crate::Index<usize>,
}

impl<T> Default for ByWording<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), by_sentence: Default::default(), by_word: Default::default() }
    }
}

impl<T> ByWording<T> {
    pub fn insert(&mut self, wording: Wording, value: T) {
        self.by_sentence.insert(wording.sentence, self.entries.len());
        wording.words.iter().for_each(|word| self.by_word.insert(word.0, self.entries.len()));
        self.entries.push((wording, value));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn with_sentence(&self, wording: &Wording) -> impl Iterator<Item = &T> {
        self.by_sentence.get(wording.sentence).iter().map(|&at| &self.entries[at].1)
    }

    /// Those whose sentence resembles this one. One may come more than once.
    pub fn resembling<'a>(&'a self, wording: &'a Wording) -> impl Iterator<Item = &'a T> {
        let mut lists = Vec::from_iter(wording.words.iter().map(|word| self.by_word.get(word.0)));
        // A match has more than a third of the words, so the commonest third need not be looked up.
        lists.sort_by_key(|list| list.len());
        lists.truncate(lists.len() - lists.len() / 3);
        let near = lists.into_iter().flatten().map(|&at| &self.entries[at]);
        let near = near.filter(|it| it.0.resembles(wording)).map(|it| &it.1);
        self.with_sentence(wording).chain(near)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_makes_no_difference() {
        for other in [
            "Data_Retention",
            "data retention!",
            "dataretention",
            "ｄａｔａ－ｒｅｔｅｎｔｉｏｎ",
            "da\u{200d}ta\u{3164}-reten\u{ad}tion\u{e0100}",
            "d\u{430}ta\u{2011}r\u{435}tention",
        ] {
            assert_eq!(loose(other), loose("data-retention"), "{other}");
        }
        assert_ne!(loose("data-retention"), loose("data-detention"));
        assert_ne!(loose("🔒"), loose("🔑"));
    }

    #[test]
    fn sentences_resemble_each_other_when_most_words_are_shared() {
        for (one, other, is_like) in [
            ("Drop the orders table.", "Now drop the old orders table!", true),
            ("Keep logs for a year.", "Keep logs for 30 days.", true),
            ("Use MySQL.", "Do not use MySQL.", true),
            ("ログは30日間保存する", "ログは90日間保存する", true),
            ("Use MySQL.", "Use Postgres.", false),
            ("Use the cache for reads.", "Use the queue for writes.", false),
        ] {
            let mut filed = ByWording::default();
            filed.insert(Wording::of("a", one), ());
            assert_eq!(
                filed.resembling(&Wording::of("b", other)).next().is_some(),
                is_like,
                "{other}"
            );
        }
    }
}
