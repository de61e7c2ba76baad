//! Keeping what an agent reads within what its harness passes on.

use loom_format::text::visible;

/// Harnesses cut a tool's output short beyond about this many characters.
pub const MOST_CHARS: usize = 10_000;

/// No fewer characters than this one takes, on a screen with indentation or in JSON.
fn width(c: char) -> usize {
    match c {
        '\n' => 3,
        '"' | '\\' | '\t' => 2,
        ' '..='~' => 1,
        _ if visible(c.encode_utf8(&mut [0; 4])).len() != c.len_utf8() => 12,
        _ => 1,
    }
}

pub fn weight(text: &str) -> usize {
    text.chars().map(width).sum()
}

/// A text in parts of at most this weight, which end with a line where they can.
pub fn pages(mut text: &str, room: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    loop {
        let mut used = 0;
        let beyond = text.char_indices().find(|it| {
            used += width(it.1);
            used > room
        });
        let Some((end, _)) = beyond else { break };
        let line_end = text[..end].rfind('\n').map(|at| at + 1).filter(|&at| at > end / 2);
        let page;
        (page, text) = text.split_at(line_end.unwrap_or(end));
        pages.push(page);
    }
    pages.push(text);
    pages
}

#[cfg(test)]
mod tests {
    use loom_format::text::safe_json;

    use super::*;

    #[test]
    fn pages_fit_in_either_form_and_lose_nothing() {
        for piece in ["word ", "a line\n", "\"\\", "\u{1b}\u{202e}", "漢字", "\u{e0041}"] {
            let text = piece.repeat(500);
            let pages = pages(&text, 100);
            assert_eq!(pages.concat(), text);
            for page in pages {
                let json = serde_json::json!(page).to_string();
                assert!(
                    safe_json(&json).chars().count() <= 102 && visible(page).chars().count() <= 100
                );
            }
        }
    }
}
