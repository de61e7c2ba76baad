//! Markdown as HTML in which everything that an agent wrote is text.
//!
//! Raw HTML is shown as it was typed. Nothing is fetched: an image becomes a link. A link leads to
//! the web, to mail, or to a file on this page, or is shown as its words and its address.

use std::ops::Range;

use loom_app::page::documents::Text;
use loom_format::path;
use loom_format::text::spelled_out;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Characters that would hide or reorder what is shown are spelled out.
fn plain(text: &str) -> Event<'static> {
    Event::Text(spelled_out(text, &['\n', '\t']).into_owned().into())
}

/// Text between two tags.
fn between([open, close]: [&'static str; 2], text: &str) -> [Event<'static>; 3] {
    [Event::Html(open.into()), plain(text), Event::Html(close.into())]
}

/// The opening tag of a link from a file in `folder`, if it may be followed.
fn anchor(folder: &str, address: &str) -> Option<String> {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'<').add(b'>').add(b'`');
    let scheme = address.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    match scheme.as_deref() {
        Some("http" | "https" | "mailto") => {
            let address = utf8_percent_encode(address, UNSAFE).to_string().replace('&', "&amp;");
            Some(format!(r#"<a href="{address}" target="_blank" rel="noopener noreferrer">"#))
        }
        Some(_) => None,
        None => {
            let file = address.split(['#', '?']).next().filter(|it| !it.is_empty())?;
            let file = path::join(folder, &percent_decode_str(file).decode_utf8().ok()?)?;
            let file = utf8_percent_encode(&file, NON_ALPHANUMERIC);
            Some(format!(r##"<a href="#/file?path={file}">"##))
        }
    }
}

/// Finds the words that Markdown would drop: a table's surplus cells, a fence's label, a link's
/// definition or title. The Captain must see all that the agents can read.
struct Leftovers<'a> {
    source: &'a str,
    /// All before this has been shown, or is markup.
    done: usize,
}

impl Leftovers<'_> {
    fn skip_to(&mut self, end: usize) {
        self.done = self.done.max(end);
    }

    /// The words before `end` that no event has had, between two tags.
    fn up_to(&mut self, end: usize, tags: [&'static str; 2]) -> Vec<Event<'static>> {
        let gap = self.source.get(self.done..end).unwrap_or_default();
        self.skip_to(end);
        if !gap.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let words = gap.trim_start_matches(|c: char| c.is_whitespace() || "|]>`~".contains(c));
        let words = words.trim_end_matches(|c: char| c.is_whitespace() || c == '|');
        between(tags, words).into()
    }

    fn before(&mut self, event: &Event<'_>, range: Range<usize>) -> Vec<Event<'static>> {
        const ASIDE: [&str; 2] = [r#"<p class="aside lines">"#, "</p>"];
        let own = &self.source[range.clone()];
        match event {
            Event::End(TagEnd::Link | TagEnd::Image) => self.up_to(range.end, [" ", ""]),
            Event::End(TagEnd::TableRow | TagEnd::TableHead) => {
                self.up_to(range.end, ["<td>", "</td>"])
            }
            Event::End(_) => self.up_to(range.end, ASIDE),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                self.up_to(range.start + own.lines().next().map_or(0, str::len), ASIDE)
            }
            other => {
                let events = self.up_to(range.start, ASIDE);
                self.skip_to(match other {
                    Event::Start(Tag::Item) => {
                        range.end - own.trim_start().trim_start_matches(char::is_numeric).len()
                    }
                    Event::Start(_) => range.start,
                    _ => range.end,
                });
                events
            }
        }
    }
}

pub(super) fn html(text: &Text) -> String {
    let code_block = || Event::Start(Tag::CodeBlock(CodeBlockKind::Indented));
    let mut events = Vec::new();
    if !text.verbatim.trim().is_empty() {
        events.extend([code_block(), plain(&text.verbatim), Event::End(TagEnd::CodeBlock)]);
    }
    // For each link that is open and got a tag: where its label starts, and whether it has a title.
    let mut links: Vec<Option<(usize, bool)>> = Vec::new();
    let mut leftovers = Leftovers { source: &text.markdown, done: 0 };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(&text.markdown, options).into_offset_iter() {
        if let Event::End(TagEnd::Link | TagEnd::Image) = event
            && let Some(Some((label, has_title))) = links.pop()
        {
            let shows = |it: &Event<'_>| matches!(it, Event::Text(text) if !text.trim().is_empty());
            if !events[label..].iter().any(shows) {
                events.extend(leftovers.up_to(range.end, ["", ""]));
            }
            events.push(Event::Html("</a>".into()));
            leftovers.skip_to(if has_title { 0 } else { range.end });
        }
        events.extend(leftovers.before(&event, range));
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                events.push(plain(&text))
            }
            Event::Code(code) => events.extend(between(["<code>", "</code>"], &code)),
            // A fence's language would become a class of the agent's choosing.
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => events.push(code_block()),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::CodeBlock)),
            // Alignment would be an inline style, which the page's policy forbids.
            Event::Start(Tag::Table(_)) => events.push(Event::Start(Tag::Table(Vec::new()))),
            Event::Start(
                Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. },
            ) => {
                let is_nested = links.iter().any(Option::is_some);
                let tag = anchor(path::folder(&text.path), &dest_url).filter(|_| !is_nested);
                links.push(tag.is_some().then_some((events.len(), !title.is_empty())));
                events.extend(tag.map(|tag| Event::Html(tag.into())));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {}
            other => events.push(other),
        }
    }
    events.extend(leftovers.before(&Event::End(TagEnd::Paragraph), 0..text.markdown.len()));
    if let Some(byline) = text.byline.as_ref().filter(|_| !events.is_empty()) {
        events.splice(..0, between([r#"<p class="byline">"#, "</p>"], byline));
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(markdown: &str) -> String {
        let text = Text {
            path: "coord/A/x.md".into(),
            byline: None,
            is_captains: false,
            verbatim: String::new(),
            markdown: markdown.into(),
        };
        html(&text).trim().replace('\n', "")
    }

    #[test]
    fn what_an_agent_wrote_stays_text() {
        for (markdown, expected) in [
            ("<script>x()</script>", "<pre><code>&lt;script&gt;x()&lt;/script&gt;</code></pre>"),
            (
                "a <img src=x onerror=y> **b**",
                "<p>a &lt;img src=x onerror=y&gt; <strong>b</strong></p>",
            ),
            (
                "[a](javascript:x()) [b](JaVa&#x53;cript:x) <data:text/html,x>",
                "<p>a (javascript:x()) b (JaVa&amp;#x53;cript:x) data:text/html,x</p>",
            ),
            (
                "[a](//example.com) [b](/api/seal) [c](../../../../etc/passwd) [d](#/inbox)",
                "<p>a (//example.com) b (/api/seal) c (../../../../etc/passwd) d (#/inbox)</p>",
            ),
            (
                "![plot](p%20.svg)",
                r##"<p><a href="#/file?path=coord%2FA%2Fp%20%2Esvg">plot</a></p>"##,
            ),
            (
                r#"[a](https://example.com/"onclick="x&y)"#,
                r#"<p><a href="https://example.com/%22onclick=%22x&amp;y" target="_blank" rel="noopener noreferrer">a</a></p>"#,
            ),
            (
                "```seal\n`<b>`\n```",
                r#"<p class="aside lines">seal</p><pre><code>`&lt;b&gt;`</code></pre>"#,
            ),
            ("![](p.png)", r##"<p><a href="#/file?path=coord%2FA%2Fp%2Epng">![](p.png)</a></p>"##),
            ("1. a\n2. b", "<ol><li>a</li><li>b</li></ol>"),
            ("a\u{202e}b `<i>`", "<p>a\\u{202e}b <code>&lt;i&gt;</code></p>"),
        ] {
            assert_eq!(rendered(markdown), expected);
        }
        assert!(!rendered("| a |\n|--:|\n| b |").contains("style"));
    }

    #[test]
    fn no_word_is_dropped() {
        for markdown in [
            "| step |\n|---|\n| `make || WORD` |",
            "| a |\n|---|\n| b | WORD |\n| c |",
            "[Warning]: WORD",
            "[a]: one\n[a]: WORD\n\ntext",
            "> - [//]: # (WORD)",
            "```sh WORD\n```",
            "[a](https://example.com \"WORD\")",
            "[a](s3://WORD)",
            "![](#WORD)",
        ] {
            assert_eq!(rendered(markdown).matches("WORD").count(), 1, "{markdown}");
        }
    }

    #[test]
    fn no_mix_of_markup_drops_a_word_or_lets_a_tag_through() {
        let marks = [
            "|", "\n", "\n\n", "|-|\n", "`", "```", "[", "]", "]: ", "](x:", ")", "> ", "- ",
            "1. ", "*", "# ", "<q>", "é", " ", "\t", "\\", "\r\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let part =
                |_| if random.u8(..4) == 0 { "W" } else { marks[random.usize(..marks.len())] };
            let markdown: String = (0..14).map(part).collect();
            let html = rendered(&markdown);
            let is_whole =
                html.contains("href") || html.matches('W').count() == markdown.matches('W').count();
            assert!(is_whole && !html.contains("<q>"), "{markdown:?} gave {html}");
        }
    }
}
