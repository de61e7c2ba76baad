//! Writing a stamped file that reads back as exactly what was meant.

use serde::Serialize;
use serde_json::{Value, json};

use super::scope::Bounds;
use super::stamp::{Code, Moment, Stamp, is_slug_char};
use super::time::{self, Time};
use crate::text::{nfc, quoted, safe_yaml};

/// A file in the making.
#[derive(Clone, Debug, Default)]
pub struct OutgoingFile {
    /// The codes and TYPE, such as `AZL-MSG`.
    head: String,
    slug: String,
    time: Time,
    keys: String,
    body: String,
}

/// A slug for any text: its letters and digits, in lower case, with dashes between the words.
pub fn slug_of(text: &str) -> String {
    let text = nfc(&text.to_lowercase()).into_owned();
    let words = text.split(|c| c == '.' || c == '-' || !is_slug_char(c));
    let slug = words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-");
    let slug = slug[..slug.floor_char_boundary(80)].trim_end_matches('-');
    if slug.is_empty() { "untitled".to_owned() } else { slug.to_owned() }
}

impl OutgoingFile {
    /// With nothing to cite, it opens a thread.
    pub fn new(authors: &[Code], kind: &str, slug: &str, time: Time, cites: &[String]) -> Self {
        let named = Stamp::codes_for(authors);
        let head = format!("{}-{kind}", Code::join(&named, "-"));
        let outgoing = Self { head, slug: slug.to_owned(), time, ..Self::default() };
        let outgoing = match cites {
            [] => outgoing.line("back_reference", "null"),
            [one] => outgoing.key("back_reference", Some(one)),
            several => outgoing.list("back_reference", several),
        };
        let unnamed = if named == authors { &[] } else { authors };
        outgoing.line("stamped_at", &time::format(time)).list("parties", unnamed)
    }

    fn line(mut self, key: &str, value: &str) -> Self {
        self.keys += &format!("{key}: {value}\n");
        self
    }

    /// Adds a key, unless it has no value.
    pub fn key(self, key: &str, value: Option<impl AsRef<str>>) -> Self {
        match value {
            Some(value) => self.line(key, &quoted(value.as_ref())),
            None => self,
        }
    }

    /// Adds a key, unless its list is empty.
    pub fn list(self, key: &str, values: &[impl ToString]) -> Self {
        let values: Vec<String> = values.iter().map(|value| quoted(&value.to_string())).collect();
        if values.is_empty() { self } else { self.line(key, &format!("[{}]", values.join(", "))) }
    }

    /// Adds each field of a struct of texts and lists of texts, unless it has no value.
    pub fn keys(self, fields: &impl Serialize) -> Self {
        let Value::Object(fields) = json!(fields) else { return self };
        fields.iter().fold(self, |file, (key, value)| match value {
            Value::Array(all) => {
                file.list(key, &Vec::from_iter(all.iter().flat_map(Value::as_str)))
            }
            _ => file.key(key, value.as_str()),
        })
    }

    /// Adds the keys that are stated.
    pub fn bounds(self, bounds: &Bounds) -> Self {
        let Value::Object(keys) = json!(bounds) else { return self };
        keys.iter().fold(self, |file, (key, value)| file.value(key, value))
    }

    pub fn value(self, key: &str, value: &impl Serialize) -> Self {
        self.line(key, &safe_yaml(&json!(value)))
    }

    pub fn body(self, body: &str) -> Self {
        let end = if body.is_empty() || body.ends_with('\n') { "" } else { "\n" };
        Self { body: format!("{body}{end}"), ..self }
    }

    pub fn with_slug(self, slug: String) -> Self {
        Self { slug, ..self }
    }

    /// The name, without its extension.
    pub fn stem(&self, rev: &str) -> String {
        format!("{}-{rev}-{}-{}", self.head, Moment::of(self.time.naive_local()), self.slug)
    }

    pub fn text(&self) -> String {
        format!("---\n{}---\n{}", self.keys, self.body)
    }
}

/// Every REV, in order.
pub fn revs() -> impl Iterator<Item = String> {
    ('A'..='Z').flat_map(|letter| (0..1000).map(move |number| format!("{letter}{number:03}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::artifact::{Artifact, Content};
    use crate::text::{document, fence, tidy};

    fn any_text() -> impl Strategy<Value = String> {
        let traps = [
            "---", "...", "\n", "\r\n", ": ", " #", "\"", "'", "\\", "[[", "*a", "\t", "\u{85}",
            "\u{2028}", "\u{feff}", "\0",
        ];
        let piece = prop_oneof![
            any::<char>().prop_map(String::from),
            prop::sample::select(traps.to_vec()).prop_map(String::from)
        ];
        prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_comes_back_from_the_agreement_and_the_body(agreement in any_text(), body in any_text(), topic in any_text()) {
            let author = [Code::parse("AZL").unwrap()];
            let outgoing = OutgoingFile::new(&author, "MSG", &slug_of(&topic), Time::default(), &[]);
            let outgoing = outgoing.key("agreement", Some(&agreement)).body(&body);
            let text = outgoing.text();

            let content = Content::Bytes { head: text.as_bytes(), size: text.len() as u64 };
            let file = Artifact::named(format!("{}.md", outgoing.stem("A000")), false).read(content, Default::default());
            prop_assert_eq!(&file.violations, &[]);
            prop_assert_eq!(file.agreement().unwrap_or_default(), tidy(&agreement));
            let fenced = fence::split(&text).unwrap().unwrap();
            prop_assert_eq!(&document::yaml_as_text(fenced.yaml).unwrap()["agreement"], &agreement);
            prop_assert!(fenced.body == body || fenced.body == body + "\n");
        }
    }
}
