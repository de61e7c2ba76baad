//! The ways in which one file names another.

use std::sync::LazyLock;

use regex::Regex;

use super::path;
use super::stamp::Stamp;
use crate::ids::KeystoneId;
use crate::text::nfc;

const ID_PREFIX: &str = "AXM-K-";

/// A file name, path or keystone id, with the link syntax around it taken off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub text: String,
    pub line: usize,
}

impl Reference {
    /// A reference that stands in no file.
    pub fn to(text: &str) -> Self {
        Self { text: text.to_owned(), line: 0 }
    }

    /// The file name or id, without any folders.
    pub fn name(&self) -> &str {
        path::name(&self.text)
    }

    /// The keystone id that this is, or whose notice it names.
    pub fn id(&self) -> Option<KeystoneId> {
        let is_id = self.text.starts_with(ID_PREFIX);
        if is_id { Some(self.text.as_str().into()) } else { notice_id(self.name()) }
    }

    /// Whether this names a stamped file or a keystone: something that can bring a thread with it.
    pub fn is_stamped(&self) -> bool {
        self.text.starts_with(ID_PREFIX) || Stamp::parse(&format!("{}.md", self.name())).is_ok()
    }
}

/// The id in the name of one of loom's notices, with or without its extension.
pub fn notice_id(name: &str) -> Option<KeystoneId> {
    if !name.starts_with("AXM-INBOX-") {
        return None;
    }
    let stamp = Stamp::parse(&format!("{}.md", name.strip_suffix(".md").unwrap_or(name))).ok()?;
    let (_, hex) = stamp.slug.rsplit_once('-')?;
    let is_hex = hex.len() == 10 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then(|| format!("{ID_PREFIX}{}-{hex}", stamp.moment.digits()).into())
}

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let wikilink = r"\[\[([^\[\]]+)\]\]";
    let markdown = r#"\[[^\[\]]*\]\(\s*(?:<([^<>]*)>|([^)]*?))(?:\s+"[^"]*")?\s*\)"#;
    Regex::new(&format!("{wikilink}|{markdown}")).expect("the pattern is fixed")
});

/// Whether a value is nothing but wikilinks and Markdown links, which YAML would take for lists.
pub(super) fn is_links(value: &str) -> bool {
    let is_filler = |c: char| matches!(c, ',' | ' ' | '[' | ']');
    // This stops at the first stray text: past an unclosed link, each search runs to the end.
    value.starts_with('[')
        && LINK.is_match(value)
        && LINK.split(value).all(|between| between.chars().all(is_filler))
}

/// What one written value names: nothing, one thing, or several with commas between them.
pub fn targets(value: &str) -> Vec<String> {
    let value = nfc(value.trim().trim_matches(['`', '“', '”', '‘', '’']));
    let value = if value.contains('\\') { value.replace('\\', "/") } else { value.into_owned() };
    if value.is_empty() || ["null", "none"].iter().any(|word| value.eq_ignore_ascii_case(word)) {
        return Vec::new();
    }
    if is_links(&value) {
        let links = LINK.captures_iter(&value).map(|link| match link.get(1) {
            Some(page) => page.as_str().split(['|', '#']).next().unwrap_or_default().trim().into(),
            None => {
                let url = link.get(2).or(link.get(3)).map_or("", |url| url.as_str());
                let url = url.split('#').next().unwrap_or_default();
                nfc(&percent_encoding::percent_decode_str(url).decode_utf8_lossy()).into_owned()
            }
        });
        return links.collect();
    }
    if value.contains(',') {
        let parts = value.split(',').map(|part| Reference::to(part.trim()));
        if parts.clone().all(|part| part.is_stamped()) {
            return parts.map(|part| part.text).collect();
        }
    }
    vec![value]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_syntax_comes_off() {
        let ack = "BOW-ACK-A000-05-23-13-20-x";
        for (value, expected) in [
            ("None", vec![]),
            ("[[a#part|shown]]", vec!["a"]),
            ("[[a]], [[b]]", vec!["a", "b"]),
            ("[the plan](../caf%C3%A9%20plan.md#top \"title\")", vec!["../café plan.md"]),
            ("[x](<a b.md>)", vec!["a b.md"]),
            ("..\\AZL-BOW\\a.md", vec!["../AZL-BOW/a.md"]),
            ("plans, final.md", vec!["plans, final.md"]),
            (&format!("{ack}.md, {ack}"), vec![&format!("{ack}.md"), ack]),
        ] {
            assert_eq!(targets(value), expected, "{value}");
        }
    }

    #[test]
    fn a_notice_carries_its_id_in_its_name() {
        let id = notice_id("AXM-INBOX-A000-05-23-13-41-v1.2-9f2c41d7ab");
        assert_eq!(id.as_deref(), Some("AXM-K-0523-1341-9f2c41d7ab"));
        assert_eq!(notice_id("AXM-INBOX-A000-05-23-13-41-gap.md"), None);
    }

    /// Either would take minutes if each link were searched for to the end of the value.
    #[test]
    fn unclosed_links_are_read_in_one_pass() {
        assert_eq!(targets(&"[](<)".repeat(100_000)).len(), 100_000);
        assert!(!is_links(&"[]([[a]]".repeat(100_000)));
    }
}
