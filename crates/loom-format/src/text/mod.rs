//! Text as people save it: decoding, normal forms, near misses and bounded YAML.

mod decode;
pub mod document;
mod error;
pub mod fence;
mod yaml;
mod yaml_events;

use std::borrow::Cow;

pub(crate) use decode::with_lf;
pub use decode::{decode, decode_lossy, whole_characters};
pub use error::TextError;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Unicode normal form C, so that composed and decomposed accents compare equal.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { Cow::Owned(text.nfc().collect()) }
}

/// NFC, trimmed, with each run of white space as one space: the form that a row stores.
pub fn tidy(text: &str) -> String {
    let is_printable = text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
    if is_printable && !text.contains("  ") {
        return text.trim_matches(' ').to_owned();
    }
    let mut tidied = String::with_capacity(text.len());
    for word in nfc(text).split_whitespace() {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        tidied.push_str(word);
    }
    tidied
}

/// Without the blank lines around it. The first line keeps its indentation.
pub fn trim_lines(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    text[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end()
}

/// A key or keyword with case and the choice of `-`, `_` or space taken out.
pub fn keyword(text: &str) -> String {
    text.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let reach = (length / 3).max(2);
    let lowered = candidates.into_iter().map(|it| (it.to_lowercase(), it));
    let as_long = lowered.filter(|(lower, _)| lower.chars().count().abs_diff(length) <= reach);
    let distances = as_long.map(|(lower, it)| (strsim::osa_distance(&word, &lower), it));
    distances.min().filter(|(distance, _)| *distance <= reach).map(|(_, candidate)| candidate)
}

/// Whether a character could move the cursor, restyle a terminal or reorder what it shows.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a character takes no room, so that a model would read what a person does not. The
/// joiners are left out, since emoji and several scripts need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line that is safe on a terminal: control and invisible characters are spelled out.
pub fn visible(text: &str) -> Cow<'_, str> {
    spelled_out(text, &[])
}

/// Like [`visible`], but the characters in `kept` stay as they are.
pub fn spelled_out<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let hides = |c: char| (is_unsafe(c) || is_invisible(c)) && !kept.contains(&c);
    if !text.contains(hides) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if hides(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// The first `most` characters, with an ellipsis where some were cut.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The name under which a variant of an enum is stored.
pub fn label(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One line of Markdown that renders as exactly this text.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in visible(text).chars() {
        if "\\`*_[]<>&|~#!$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A string that JSON and YAML both read back as exactly this text, and that is safe on a terminal.
pub fn quoted(text: &str) -> String {
    safe_json(&serde_json::Value::from(text).to_string()).into_owned()
}

/// Compact JSON with the same meaning, and no character that a terminal or a YAML reader trips on.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    let trips = |c: char| is_unsafe(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if !json.contains(trips) {
        return json.into();
    }
    let escape = |c: char| if trips(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escape).collect::<String>().into()
}

/// Lower-case hexadecimal SHA-256.
pub fn sha256(bytes: &[u8]) -> String {
    use sha2::{Digest, Sha256};
    hex(Sha256::digest(bytes).into())
}

/// 256 bits in lower-case hexadecimal.
pub fn hex(bytes: [u8; 32]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let pairs = bytes.map(|byte| [byte >> 4, byte & 15].map(|it| DIGITS[usize::from(it)]));
    String::from_utf8_lossy(pairs.as_flattened()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidy_composes_and_folds_white_space() {
        assert_eq!(tidy("  cafe\u{301}\t\u{a0}au\nlait "), "café au lait");
    }

    #[test]
    fn nearest_offers_only_close_words() {
        assert_eq!(nearest("timezon", ["timezone", "paths"]), Some("timezone"));
        assert_eq!(nearest("colour", ["timezone", "paths"]), None);
        // Words of very different lengths are not measured.
        assert_eq!(nearest(&"a".repeat(1_000_000), [&*"a".repeat(10_000)]), None);
    }

    #[test]
    fn visible_spells_out_controls() {
        assert_eq!(visible("a\x1b[2J\u{9b}\u{202e}\n"), "a\\u{1b}[2J\\u{9b}\\u{202e}\\n");
        assert_eq!(visible("a\u{e0041}\u{200b}b\u{200d}"), "a\\u{e0041}\\u{200b}b\u{200d}");
    }

    #[test]
    fn markdown_escapes_markup() {
        assert_eq!(markdown("<b>[x](y)</b>"), "\\<b\\>\\[x\\](y)\\</b\\>");
    }
}
