//! What an agent signs: one file, and the agreement to which that file consents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::content::Format;
use super::frontmatter::Frontmatter;
use super::keys::{Key, Mode};
use super::scope::Scope;
use super::stamp::Code;
use crate::ids::{Digest, KeystoneId};
use crate::text::{decode, fence, markdown, safe_yaml};

const KEYS: [&str; 2] = ["signed_for", "signature"];

/// How much of a body a signature covers, in bytes that are not white space. It is less than what
/// is read of a file, in any encoding.
const SIGNED_BODY_BYTES: usize = 32 << 10;

/// The agreement to which a signed file consents. It is spelled out because an ACK takes its
/// meaning from a proposal, which someone else can edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Consent {
    pub agreement: String,
    pub topic: String,
    pub mode: Mode,
    /// The codes of those who may be parties, sorted. If empty, anyone may.
    pub parties: Vec<String>,
    /// The keystones that it may supersede, sorted.
    pub may_replace: Vec<KeystoneId>,
    pub scope: Scope,
}

/// An agent's signature, with all that is needed to check it once its file is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct SignedWord {
    #[schemars(with = "String")]
    pub party: Code,
    /// The file's name.
    pub file: String,
    /// The hash of the file's other keys and of its body.
    pub sha256: Digest,
    /// Null if the file consents to nothing.
    pub signed_for: Option<Consent>,
    /// An SSH signature, without armor.
    pub signature: String,
}

impl SignedWord {
    /// The bytes that are signed. They are a stored format.
    pub fn statement(&self) -> String {
        let items = ("loom/2", "word", self.party, &self.file, &self.sha256, &self.signed_for);
        serde_json::to_string(&items).expect("all of it is text, flags and lists")
    }
}

/// The hash of what a file says, apart from its signature. Quotes, white space and the spelling of
/// markup make no difference, so a formatter or other line ends leave it as it is.
pub(super) fn content_hash(frontmatter: &Frontmatter, body: &str) -> Digest {
    let own = frontmatter
        .entries
        .iter()
        .filter(|it| !matches!(it.known, Key::Signature | Key::SignedFor));
    let keys = Vec::from_iter(own.map(|entry| (&entry.key, &entry.value)));
    let beyond = body
        .char_indices()
        .filter(|it| !it.1.is_whitespace())
        .scan(0, |size, (at, c)| {
            *size += c.len_utf8();
            Some((at, *size))
        })
        .find(|it| it.1 > SIGNED_BODY_BYTES);
    let signed = &body[..beyond.map_or(body.len(), |it| it.0)];
    Digest::of(&json!([keys, markdown::substance(signed)]).to_string())
}

/// The same of a whole file with this name, signature and all. `None` if it is no message or Markdown,
/// or is too large to be worth it.
pub fn substance_hash(name: &str, bytes: &[u8]) -> Option<Digest> {
    let text = decode(Some(bytes).filter(|it| it.len() <= 1 << 20)?).ok()?;
    let (frontmatter, body) = Format::of(name).read(&text).filter(|it| !it.0.is_broken)?;
    let keys = Vec::from_iter(frontmatter.entries.iter().map(|entry| (&entry.key, &entry.value)));
    // The letters take in any comment among the keys.
    let letters: String =
        text[..text.len() - body.len()].chars().filter(|c| c.is_alphabetic()).collect();
    Some(Digest::of(&json!([keys, letters, markdown::substance(body)]).to_string()))
}

/// The text of the file at `path` with a signature's keys, in place of any that it has. `None` if it
/// has no room for keys. The caller reads the result back, since YAML is edited by the line.
pub fn with_keys(path: &str, text: &str, word: &SignedWord) -> Option<String> {
    let signed_for = word.signed_for.as_ref().map(|it| ("signed_for", json!(it)));
    let keys = signed_for.into_iter().chain([("signature", json!(word.signature))]);
    if Format::of(path) == Format::Json {
        let mut all: serde_json::Map<_, _> = serde_json::from_str(text).ok()?;
        all.retain(|key, _| !KEYS.contains(&&**key));
        all.extend(keys.map(|(key, value)| (key.to_owned(), value)));
        return Some(format!("{:#}\n", serde_json::Value::from(all)));
    }
    let yaml = match fence::split(text).ok()? {
        Some(fenced) => fenced.yaml,
        None => Some(text).filter(|_| Format::of(path) == Format::Yaml)?,
    };
    let start = yaml.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    let is_kept = |line: &&str| !line.split_once(':').is_some_and(|it| KEYS.contains(&it.0));
    let kept: String = yaml.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect();
    let added: String =
        keys.map(|(key, value)| format!("{key}: {}\n", safe_yaml(&value))).collect();
    Some([text.get(..start)?, &kept, &added, text.get(start + yaml.len()..)?].concat())
}
