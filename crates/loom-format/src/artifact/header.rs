//! What loom's keys mean.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use smallvec::SmallVec;

use super::claim::{ClaimKeys, Outcome};
use super::frame::{self, Frame};
use super::frontmatter::{Entry, Frontmatter};
use super::keys::{Key, MOST_AGREEMENT_CHARS, Mode, Skill};
use super::permit::Permit;
use super::reference::{self, Reference};
use super::role::Intent;
use super::signed::Consent;
use super::stamp::Code;
use super::time::Stated;
use super::when::Due;
use crate::ids::Digest;
use crate::rule::{Rule, Violation};
use crate::text::{clip, keyword, nearest, nfc, tidy};

/// The form in which two sentences are compared: no case, no final full stop, white space folded.
pub fn sentence_key(agreement: &str) -> String {
    let folded = tidy(&agreement.to_uppercase().to_lowercase());
    folded.strip_suffix(['.', '。']).unwrap_or(&folded).trim_end().to_owned()
}

pub fn is_same_sentence(one: &str, other: &str) -> bool {
    one == other || sentence_key(one) == sentence_key(other)
}

type References = SmallVec<[Reference; 1]>;

/// A value with the line that it stands on.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    /// The line of `back_reference`, if the key is there.
    pub cites_line: Option<usize>,
    pub cites: References,
    pub to: SmallVec<[Code; 1]>,
    pub to_all: bool,
    pub agreement: Option<Located<String>>,
    pub mode: Option<Mode>,
    /// In lower case.
    pub topic: Option<String>,
    pub stated: Option<Stated>,
    pub frame: Option<Box<Frame>>,
    pub signature: Option<String>,
    /// Of an agent's signed file: what it consents to, and the hash of all else that it says.
    pub signed_for: Option<Box<Consent>>,
    pub content_sha256: Option<Digest>,
    rare: Option<Box<Rare>>,
}

/// The keys that few files have. They are kept apart, since a large root holds every header in
/// memory, and are reached through the header as if they were its own.
#[derive(Clone, Debug, Default)]
pub struct Rare {
    pub supersedes: References,
    pub withdraws: References,
    /// Full ids, sorted.
    pub parties: Option<Located<Vec<String>>>,
    pub by: Option<Located<Option<Code>>>,
    /// What its `kind` says that it is.
    pub intent: Option<Intent>,
    /// `reason` or `conditions`, and for a verdict its body too.
    pub words: Option<String>,
    /// Of a signed answer: the hash of the joint's text that it was made for, and the keystones with
    /// similar words that it leaves in force.
    pub source_sha256: Option<String>,
    pub leaves: Vec<String>,
    /// Of a seal: it overrules an auditor's VOID; and the holds on a sealed row that it releases.
    pub overrules: bool,
    pub releases: Vec<String>,
    pub attachments: Vec<String>,
    pub due: Option<Due>,
    /// Of an answer to something that has no joint: the row that was answered, as JSON.
    pub draft: Option<String>,
    pub a2a: Option<Box<A2a>>,
    pub permits: Vec<Permit>,
    pub claim: Option<Box<ClaimKeys>>,
}

/// The keys of a task, and of the files about one.
#[derive(Clone, Debug, Default)]
pub struct A2a {
    pub skill: Option<Skill>,
    pub message_id: Option<String>,
    pub context_id: Option<String>,
    pub answers: Option<String>,
}

impl Deref for Header {
    type Target = Rare;

    fn deref(&self) -> &Rare {
        static NONE: LazyLock<Rare> = LazyLock::new(Rare::default);
        self.rare.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for Header {
    fn deref_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }
}

/// What the checks on a file's form need of its keys, beyond their meaning.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) unknown_mode: Option<Located<String>>,
    pub(super) unknown_intensity: Option<usize>,
    pub(super) goal_lacks: Option<Located<Vec<&'static str>>>,
    pub(super) seal_claim: Option<usize>,
    pub(super) stamped_at: Option<Located<Option<Stated>>>,
    unknown_keys: Vec<String>,
    /// Keys whose values were refused, and so are not also missing.
    pub(super) refused: Vec<String>,
}

impl Remarks {
    /// How to supply a missing key, pointing at a likely slip if there is one.
    pub(super) fn remedy(&self, key: &str, otherwise: &str) -> String {
        match nearest(key, self.unknown_keys.iter().map(String::as_str)) {
            Some(slip) => format!("rename the key `{slip}` to `{key}`"),
            None => otherwise.to_owned(),
        }
    }
}

impl Header {
    pub(super) fn read(keys: &Frontmatter, violations: &mut Vec<Violation>) -> (Self, Remarks) {
        let (mut header, mut remarks) = (Self::default(), Remarks::default());
        let mut taken = SmallVec::<[&Entry; 8]>::new();
        let mut lines_in_error: BTreeSet<_> = violations.iter().map(|it| it.line).collect();
        for entry in &keys.entries {
            let is_twin = |other: &&&Entry| {
                let cites = |it: &Entry| matches!(it.known, Key::BackReference | Key::InReplyTo);
                other.key == entry.key
                    || (cites(entry) && cites(other) && other.value != entry.value)
            };
            if let Some(first) = taken.iter().find(is_twin) {
                if !keys.is_broken {
                    let message = format!("`{}` repeats the key on line {}", entry.key, first.line);
                    lines_in_error.insert(Some(entry.line));
                    let help = "keep one of the two";
                    violations.push(Rule::Frontmatter.at(entry.line, message, help));
                }
                // Of two modes, the one that reaches the Captain counts.
                if !(entry.known == Key::Mode && header.mode != Some(Mode::DirectionChange)) {
                    continue;
                }
            }
            match header.take(entry, &mut remarks) {
                Ok(true) => taken.push(entry),
                Ok(false) => remarks.unknown_keys.push(entry.key.clone()),
                Err(violation) => {
                    if lines_in_error.insert(violation.line) {
                        violations.push(violation);
                    }
                    remarks.refused.push(entry.key.clone());
                }
            }
        }
        (header, remarks)
    }

    /// The same with nothing left but its place in a thread.
    pub(super) fn adopted(self) -> Self {
        Self { cites: self.cites, stated: self.stated, ..Self::default() }
    }

    /// Whether the key is one that loom reads.
    fn take(&mut self, entry: &Entry, remarks: &mut Remarks) -> Result<bool, Violation> {
        let line = entry.line;
        let exact = || entry.value.as_str().map(str::to_owned);
        let is_yes = |text: &str| matches!(&*keyword(text), "true" | "yes");
        let word = || entry.value.as_str().map(keyword).unwrap_or_default();
        match entry.known {
            Key::BackReference | Key::InReplyTo => {
                self.cites_line = Some(line);
                self.cites = references(entry)?;
            }
            Key::Supersedes => self.supersedes = references(entry)?,
            Key::Withdraws => self.withdraws = references(entry)?,
            Key::Agreement => self.agreement = agreement(entry)?,
            Key::Mode => {
                let mode = text(entry)?;
                self.mode = mode.as_deref().and_then(Mode::parse);
                let unknown = mode.filter(|_| self.mode.is_none());
                remarks.unknown_mode = unknown.map(|value| Located { value, line });
            }
            Key::Topic => self.topic = text(entry)?.map(|topic| nfc(&topic.to_lowercase()).into()),
            Key::To => {
                let names = names(entry)?;
                self.to_all = names.iter().any(|name| name == "ALL");
                let codes = names.iter().filter(|name| *name != "ALL");
                self.to = codes.filter_map(|name| Code::of_party(name)).collect();
            }
            Key::Parties => {
                let full = |id: String| if id.contains('-') { id } else { id + "-000" };
                let mut value: Vec<String> = names(entry)?.into_iter().map(full).collect();
                value.sort();
                self.parties = (!value.is_empty()).then_some(Located { value, line });
            }
            Key::By => {
                let value = match &names(entry)?[..] {
                    [] => return Ok(true),
                    [one] => Code::of_party(one),
                    _ => None,
                };
                self.by = Some(Located { value, line });
            }
            Key::StampedAt => {
                let Some(time) = text(entry)? else { return Ok(true) };
                let value = Stated::parse(&time);
                self.stated = value.or(self.stated);
                remarks.stamped_at = Some(Located { value, line });
            }
            Key::Captured | Key::Date => {
                let day = entry.value.as_str().and_then(Stated::parse).map(Stated::day);
                self.stated = self.stated.or(day);
            }
            Key::Kind | Key::Type => {
                if let Some(intent) = Intent::named(&word()) {
                    self.intent = Some(intent);
                }
            }
            Key::SignedFor => self.signed_for = Box::deserialize(&entry.value).ok(),
            Key::Leaves => self.leaves = frame::lines(&entry.value),
            Key::Signature => self.signature = exact(),
            Key::SourceSha256 => self.source_sha256 = exact(),
            Key::Overrule => self.overrules = is_yes(&scalar(&entry.value)),
            Key::Releases => self.releases = frame::lines(&entry.value),
            Key::Attachments => self.attachments = frame::lines(&entry.value),
            Key::Due => self.due = Due::parse(&scalar(&entry.value)),
            Key::Draft => self.draft = exact(),
            Key::Permits => self.permits = Vec::deserialize(&entry.value).unwrap_or_default(),
            Key::Claims => {
                self.claim.get_or_insert_default().globs = super::scope::globs(&entry.value)
            }
            Key::Until => {
                self.claim.get_or_insert_default().until = Stated::parse(&scalar(&entry.value))
            }
            Key::Outcome => {
                self.claim.get_or_insert_default().outcome =
                    Outcome::deserialize(Value::from(word())).ok();
            }
            Key::A2aSkill => {
                self.a2a.get_or_insert_default().skill = entry.value.as_str().and_then(Skill::parse)
            }
            Key::A2aMessageId => self.a2a.get_or_insert_default().message_id = exact(),
            Key::A2aContextId => self.a2a.get_or_insert_default().context_id = exact(),
            Key::A2aTask => self.a2a.get_or_insert_default().answers = exact(),
            Key::RatifiedBy => remarks.seal_claim = word().starts_with("captain").then_some(line),
            Key::Reason | Key::Conditions => match scalars(entry) {
                Ok(words) => self.add_words(&words.join("\n")),
                Err(_) => self.add_words(&entry.value.to_string()),
            },
            Key::Merge => {
                let message = "loom does not follow YAML's merge key";
                return Err(Rule::Frontmatter.at(line, message, "write the keys out"));
            }
            Key::Keystone | Key::TriadBranchId | Key::MrpState => return Ok(false),
            Key::Locale | Key::Documents | Key::Paths | Key::Forbid | Key::Lock | Key::Other => {
                return Ok(self.take_into_frame(entry, remarks));
            }
        }
        Ok(true)
    }

    /// Whether the key is one of a frame.
    fn take_into_frame(&mut self, entry: &Entry, remarks: &mut Remarks) -> bool {
        let Entry { key, value, line, .. } = entry;
        let Some(read) = frame::reader(key) else { return false };
        if !value.is_null() {
            let frame = self.frame.get_or_insert_default();
            read(frame, value);
            if key == "intensity" {
                remarks.unknown_intensity = frame.intensity.is_none().then_some(*line);
            } else if key == "goal" {
                remarks.goal_lacks = Some(Located { value: frame::goal_lacks(value), line: *line });
            }
        }
        true
    }

    pub(super) fn add_words(&mut self, more: &str) {
        let more = more.trim();
        match &mut self.words {
            _ if more.is_empty() => {}
            Some(words) if words == more => {}
            Some(words) => *words += &format!("\n{more}"),
            None => self.words = Some(more.to_owned()),
        }
    }
}

fn wrong_shape(entry: &Entry, expected: &str) -> Violation {
    let found = if entry.value.is_array() { "a list" } else { "keys and values" };
    let message = format!("`{}` should be {expected}, but reads as {found}", entry.key);
    Rule::Frontmatter.at(entry.line, message, "put the value in double quotes, on one line")
}

fn scalar(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

/// One text, tidied. `None` if it is empty.
fn text(entry: &Entry) -> Result<Option<String>, Violation> {
    match &entry.value {
        Value::Null => Ok(None),
        Value::Array(_) | Value::Object(_) => Err(wrong_shape(entry, "text")),
        value => Ok(Some(tidy(&scalar(value))).filter(|text| !text.is_empty())),
    }
}

/// One text, or a list of them at any depth.
fn scalars(entry: &Entry) -> Result<SmallVec<[Cow<'_, str>; 2]>, Violation> {
    let (mut found, mut pending) =
        (SmallVec::new(), SmallVec::<[_; 4]>::from_elem(&entry.value, 1));
    while let Some(value) = pending.pop() {
        match value {
            Value::Null => {}
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(_) => return Err(wrong_shape(entry, "a name or a list of names")),
            value => found.push(scalar(value)),
        }
    }
    Ok(found)
}

/// Agents' names in capitals, from a list or from one text such as `AZL, BOW`.
fn names(entry: &Entry) -> Result<Vec<String>, Violation> {
    let all = scalars(entry)?.join(",").to_uppercase();
    let names = all.split(|c: char| c.is_whitespace() || ",;&+@".contains(c));
    Ok(names.filter(|name| !matches!(*name, "" | "AND")).map(str::to_owned).collect())
}

fn references(entry: &Entry) -> Result<References, Violation> {
    let values = scalars(entry)?;
    let mut found = References::with_capacity(values.len());
    let targets = values.iter().flat_map(|value| reference::targets(value));
    found.extend(targets.map(|text| Reference { text, line: entry.line }));
    Ok(found)
}

fn agreement(entry: &Entry) -> Result<Option<Located<String>>, Violation> {
    let Some(value) = text(entry)? else { return Ok(None) };
    let length = value.chars().count();
    if length > MOST_AGREEMENT_CHARS {
        let start = clip(&value, 30);
        let message =
            format!("the `agreement` \"{start}\" has {length} characters; the limit is 1,000");
        let help = "state it in one sentence, and put the detail in the body";
        return Err(Rule::TooLarge.at(entry.line, message, help));
    }
    Ok(Some(Located { value, line: entry.line }))
}
