//! Frontmatter in its plainest forms, read without a YAML parser, which takes ten times as long.
//!
//! Nearly every file is in these forms. At anything else this gives up, and the parser decides. A
//! property test holds the two against each other.

use serde_json::Value;

use super::frontmatter::Entry;

/// Beyond this, looking for a repeated key would take longer than parsing.
const MOST_KEYS: usize = 32;

/// Whether YAML takes every character as itself, and none for a space or a line end.
fn is_printable(text: &str) -> bool {
    let is_fine = |c: char| {
        matches!(c, ' '..='~')
            || (c > '\u{a0}'
                && !c.is_whitespace()
                && !matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}'))
    };
    text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
        || text.chars().all(is_fine)
}

/// A text in double quotes with no escapes, and what follows it.
fn quoted(text: &str) -> Option<(Value, &str)> {
    let (inner, rest) = text.strip_prefix('"')?.split_once('"')?;
    (!inner.contains('\\')).then(|| (inner.into(), rest))
}

fn unquoted(text: &str) -> Option<Value> {
    if matches!(text, "null" | "Null" | "NULL" | "~") {
        return Some(Value::Null);
    }
    let is_mark = |at: usize| match text.as_bytes()[at] {
        b':' => text.as_bytes().get(at + 1).is_none_or(|&next| next == b' '),
        _ => true,
    };
    let is_plain = text.starts_with(char::is_alphanumeric)
        && !memchr::memchr2_iter(b':', b'#', text.as_bytes()).any(is_mark);
    is_plain.then(|| text.into())
}

fn scalar(text: &str) -> Option<Value> {
    match quoted(text) {
        Some((value, rest)) => rest.is_empty().then_some(value),
        None => unquoted(text),
    }
}

/// What stands between `[` and `]`.
fn list(mut rest: &str) -> Option<Value> {
    let mut items = Vec::new();
    while !rest.is_empty() {
        let (item, after) = quoted(rest).or_else(|| {
            let (word, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
            let has_syntax = word.contains(['[', ']', '{', '}', ':', '?', '"', '\'']);
            Some((unquoted(word.trim_end_matches(' ')).filter(|_| !has_syntax)?, after))
        })?;
        items.push(item);
        rest =
            if after.is_empty() { after } else { after.strip_prefix(',')?.trim_start_matches(' ') };
    }
    Some(items.into())
}

pub(super) fn entries(yaml: &str, first_line: usize) -> Option<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::with_capacity(8);
    // While the last key has no value on its own line: how its items are indented, once one is seen.
    let mut block: Option<Option<&str>> = None;
    for (number, line) in yaml.split_terminator('\n').enumerate() {
        let line = Some(line.trim_end_matches(' ')).filter(|line| is_printable(line))?;
        let unindented = line.trim_start_matches(' ');
        if let Some(item) = unindented.strip_prefix("- ") {
            let indent = &line[..line.len() - unindented.len()];
            let last = entries.last_mut().filter(|last| last.key != "agreement")?;
            if *block.as_mut()?.get_or_insert(indent) != indent {
                return None;
            }
            match &mut last.value {
                Value::Array(items) => items.push(scalar(item)?),
                none => *none = vec![scalar(item)?].into(),
            }
            continue;
        }
        if line.is_empty() {
            continue;
        }
        let (key, rest) = line.split_once(':')?;
        let is_key = key.starts_with(|c: char| c.is_ascii_lowercase())
            && key.len() <= 64
            && key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
            && (rest.is_empty() || rest.starts_with(' '));
        if !is_key || entries.len() == MOST_KEYS || entries.iter().any(|it| it.key == key) {
            return None;
        }
        let rest = rest.trim_start_matches(' ');
        block = rest.is_empty().then_some(None);
        let value = match rest.strip_prefix('[').filter(|_| key != "agreement") {
            Some(items) => list(items.strip_suffix(']')?.trim_matches(' '))?,
            None if rest.is_empty() => Value::Null,
            None => scalar(rest)?,
        };
        entries.push(Entry::new(key.to_owned(), value, first_line + number));
    }
    Some(entries)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::super::frontmatter::Frontmatter;
    use super::*;

    fn line() -> impl Strategy<Value = String> {
        let starts = [
            "agreement: ",
            "back_reference: ",
            "reason: ",
            "to:",
            "null:  ",
            "x1: ",
            "- ",
            "  - ",
            "",
            " ",
        ];
        let words = [
            "a", "A-b.md", "é", "007", "1.10", "1e999", "0x1F", "true", "null", "12:30", "it's",
            " ", ", ",
        ];
        let marks = [
            ":", ": ", "#", " #", "\"", "'", "\\", "[", "]", "{", "}", "?", "-", "~", "&a", "*a",
            "!", "|", ">", "@", "`", ".nan", "\t", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}",
            "\u{7f}", "(b)", "%", "---",
        ];
        let piece = prop_oneof![12 => select(words.to_vec()), 1 => select(marks.to_vec())];
        let around = [("", ""), ("", ""), ("\"", "\""), ("[", "]"), ("[\"", "\", b]")];
        (select(starts.to_vec()), select(around.to_vec()), prop::collection::vec(piece, 0..4))
            .prop_map(|(start, (open, close), pieces)| {
                format!("{start}{open}{}{close}\n", pieces.concat())
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_reads_the_parser_reads_alike(first in select(vec!["", "", "tools:\n"]), lines in prop::collection::vec(line(), 0..3)) {
            let yaml = format!("{first}{}", lines.concat());
            if let Some(entries) = entries(&yaml, 2) {
                let parsed = Frontmatter::parsed(&yaml, 2);
                prop_assert_eq!((entries, vec![], false), (parsed.entries, parsed.violations, parsed.is_broken));
            }
        }
    }

    #[test]
    fn it_reads_what_loom_and_most_agents_write() {
        let yaml = "back_reference: null\nstamped_at: 2026-05-23T13:05:00+00:00\nto: [\"AZL\", BOW]\n\n\
            agreement: \"Ship it #3: now.\"\nevidence:\n  - \"OBS: café\"\n  - more\nrisk: It's small, really.\n";
        assert_eq!(entries(yaml, 2).unwrap(), Frontmatter::parsed(yaml, 2).entries);
    }
}
