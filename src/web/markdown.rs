//! Markdown as HTML in which everything that an agent wrote is text.
//!
//! Raw HTML is shown as it was typed. Nothing is fetched: an image becomes a link. A link leads to
//! the web, to mail, or to a file on this page, or is dropped for its words.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::app::views::documents::Text;
use crate::artifact::path;
use crate::text::is_unsafe;

/// Characters that would reorder what is shown are spelled out.
fn plain(text: &str) -> Event<'static> {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    Event::Text(shown.into())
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
            Some(format!(
                r##"<a href="#/file?path={}">"##,
                utf8_percent_encode(&file, NON_ALPHANUMERIC)
            ))
        }
    }
}

pub(super) fn html(text: &Text) -> String {
    let block = |text: &str| {
        [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            plain(text),
            Event::End(TagEnd::CodeBlock),
        ]
    };
    let mut events = Vec::new();
    if !text.verbatim.trim().is_empty() {
        events.extend(block(&text.verbatim));
    }
    // For each link that is open, whether it got a tag.
    let mut links: Vec<bool> = Vec::new();
    for event in
        Parser::new_ext(&text.markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
    {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                events.push(plain(&text))
            }
            Event::Code(code) => events.extend([
                Event::Html("<code>".into()),
                plain(&code),
                Event::Html("</code>".into()),
            ]),
            // A fence's language would become a class of the agent's choosing.
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => {
                events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)));
            }
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::CodeBlock)),
            // Alignment would be an inline style, which the page's policy forbids.
            Event::Start(Tag::Table(_)) => events.push(Event::Start(Tag::Table(Vec::new()))),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let tag =
                    anchor(path::folder(&text.path), &dest_url).filter(|_| !links.contains(&true));
                links.push(tag.is_some());
                events.extend(tag.map(|tag| Event::Html(tag.into())));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                events.extend((links.pop() == Some(true)).then(|| Event::Html("</a>".into())));
            }
            other => events.push(other),
        }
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
                "<p>a b data:text/html,x</p>",
            ),
            (
                "[a](//example.com) [b](/api/seal) [c](../../../../etc/passwd) [d](#/inbox)",
                "<p>a b c d</p>",
            ),
            (
                "![plot](p%20.svg)",
                r##"<p><a href="#/file?path=coord%2FA%2Fp%20%2Esvg">plot</a></p>"##,
            ),
            (
                r#"[a](https://example.com/"onclick="x&y)"#,
                r#"<p><a href="https://example.com/%22onclick=%22x&amp;y" target="_blank" rel="noopener noreferrer">a</a></p>"#,
            ),
            ("```seal\n`<b>`\n```", "<pre><code>`&lt;b&gt;`</code></pre>"),
            ("a\u{202e}b `<i>`", "<p>a\\u{202e}b <code>&lt;i&gt;</code></p>"),
        ] {
            assert_eq!(rendered(markdown), expected);
        }
        assert!(!rendered("| a |\n|--:|\n| b |").contains("style"));
    }
}
