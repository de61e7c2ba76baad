//! What a Markdown text says, whatever a formatter has made of its markup.

use pulldown_cmark::{Event, Options, Parser, Tag};

/// The same for two texts that differ only in white space, and in how they spell lists, emphasis,
/// headings, tables and escapes.
pub fn substance(text: &str) -> String {
    let mut marks = String::with_capacity(2 * text.len());
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        let mut push = |part: &str| marks.extend(part.split_whitespace());
        match event {
            Event::Text(it) | Event::Html(it) | Event::InlineHtml(it) => push(&it),
            Event::Code(it) => push(&format!("`{it}`")),
            Event::Start(
                Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. },
            ) => {
                push(&format!("[{dest_url}{title}"));
            }
            Event::Start(Tag::List(Some(first))) => push(&first.to_string()),
            Event::Start(Tag::Item | Tag::TableCell | Tag::Emphasis | Tag::Strong) => push("\0"),
            _ => {}
        }
    }
    // The parser passes over some text, such as a link's definition that nothing uses.
    marks.extend(text.chars().filter(|c| c.is_alphabetic()));
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_makes_no_difference_and_words_do() {
        let same = [
            ("* a\n* b", "- a\n\n- b"),
            ("It is *not* __safe__", "It is _not_\n**safe**"),
            ("1. a\n1. b", "1. a\n2. b"),
            ("Title\n=====", "# Title"),
            ("a|b\n-|-\n1|2", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
            ("2 * 3", "2 \\* 3"),
            ("~~~\nx\n~~~", "```\nx\n```"),
        ];
        same.iter().for_each(|(one, other)| assert_eq!(substance(one), substance(other)));
        let different = [
            ("x < 5", "x > 5"),
            ("at -5", "at 5"),
            ("2*3*4", "234"),
            ("not", "~~not~~"),
            ("[a](/1)", "[a](/2)"),
            ("Go.", "Go.\n\n[unless]: /it-rains"),
        ];
        different.iter().for_each(|(one, other)| assert_ne!(substance(one), substance(other)));
    }
}
