//! Text as people save it: decoding, normal forms, near misses and bounded YAML.

mod decode;
pub mod document;
mod error;
pub mod fence;
mod likeness;
pub mod markdown;
mod yaml;
mod yaml_events;

use std::borrow::Cow;
use std::sync::LazyLock;

pub(crate) use decode::with_lf;
pub use decode::{decode, decode_lossy, whole_characters};
pub use error::TextError;
pub use likeness::{ByWording, Wording, loose, stands_alone};
use regex::Regex;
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

/// Whether a character shows as nothing or as a blank, so that a model would read what a person
/// does not.
fn is_invisible(c: char) -> bool {
    static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
        let class = r"[\p{Default_Ignorable_Code_Point}\p{Cf}[\p{Zs}--[\u00a0\u3000]]\p{Noncharacter_Code_Point}\u2800\ufffc\U0001d159]";
        Regex::new(class).expect("the pattern is fixed")
    });
    !c.is_ascii() && INVISIBLE.is_match(c.encode_utf8(&mut [0; 4]))
}

/// Blank lines and git's conflict markers, which every file of JSON Lines may have.
pub fn is_skipped(line: &str) -> bool {
    const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
    line.is_empty() || CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker))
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

/// A string that YAML reads back as exactly this text, and that hides nothing on a terminal.
pub fn quoted(text: &str) -> String {
    safe_yaml(&text.into())
}

/// The same for any value, on one line.
pub fn safe_yaml(value: &serde_json::Value) -> String {
    escaped(&value.to_string(), |c| format!("\\U{:08x}", u32::from(c))).into_owned()
}

/// Compact JSON with the same meaning, which is one line to any reader and hides nothing on a terminal.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    escaped(json, |c| {
        c.encode_utf16(&mut [0; 2]).iter().map(|half| format!("\\u{half:04x}")).collect()
    })
}

/// JSON and YAML differ only in how they escape a character beyond U+FFFF.
fn escaped(json: &str, escape_high: fn(char) -> String) -> Cow<'_, str> {
    let hides = |c: char| is_unsafe(c) || is_invisible(c);
    if !json.contains(hides) {
        return json.into();
    }
    let escape = |c: char| match u32::from(c) {
        _ if !hides(c) => c.into(),
        low @ ..=0xffff => format!("\\u{low:04x}"),
        _ => escape_high(c),
    };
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
        for c in "\u{e0041}\u{200b}\u{200d}\u{fe0f}\u{e0100}\u{ad}\u{3164}\u{34f}\u{2800}\u{200a}"
            .chars()
        {
            assert_eq!(visible(&format!("é{c}")), format!("é\\u{{{:x}}}", u32::from(c)));
            let text = serde_json::Value::from(c.to_string());
            let (json, yaml) = (safe_json(&text.to_string()).into_owned(), quoted(&c.to_string()));
            assert!(json.is_ascii() && yaml.is_ascii());
            assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), text);
            assert_eq!(document::yaml_as_text(&yaml).unwrap(), text);
        }
    }

    #[test]
    fn markdown_escapes_markup() {
        assert_eq!(markdown("<b>[x](y)</b>"), "\\<b\\>\\[x\\](y)\\</b\\>");
    }
}
