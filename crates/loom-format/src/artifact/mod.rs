//! One file of a root, read: its stamp, its keys, and what is wrong with its form.

pub mod claim;
mod content;
mod form;
pub mod frame;
mod frontmatter;
mod header;
pub mod keys;
mod near_miss;
pub mod outgoing;
pub mod path;
pub mod permit;
pub mod reference;
mod role;
mod salvage;
pub mod scope;
pub mod shapes;
pub mod signed;
pub mod stamp;
pub mod task;
pub mod time;
pub mod when;

use chrono::{DateTime, Utc};
use content::Format;
pub use header::{Header, is_same_sentence, sentence_key};
pub use keys::{MOST_AGREEMENT_CHARS, Mode};
pub use reference::{Reference, notice_id};
pub use role::{Intent, Role};
use signed::SignedWord;
pub use stamp::{Code, Moment, Stamp};
use time::{Time, Zone};

use crate::ids::{Digest, RootPath};
use crate::rule::{Rule, Violation};
use crate::text::{self, nfc};

/// How the name of the note about a looping thread ends.
pub const LOOP_ENDING: &str = "-loop.md";
/// The same for the note about a model that cannot be run.
pub const FAILSAFE_ENDING: &str = "-failsafe.md";
const MOST_JOINT_BYTES: u64 = 16 << 20;
/// Enough for the largest frontmatter in UTF-16.
const HEAD_BYTES: u64 = 3 * text::fence::MOST_BYTES as u64;

/// What the store found at a path.
pub enum Content<'a> {
    /// The first [`Artifact::bytes_needed`] bytes of a file of this size.
    Bytes {
        head: &'a [u8],
        size: u64,
    },
    BeingWritten,
    NotAFile,
    Unreadable(String),
}

#[derive(Clone, Debug, Default)]
pub struct Artifact {
    /// From the root, as the file system spells it.
    pub path: RootPath,
    /// The file name in NFC.
    pub name: String,
    /// For a near miss, the stamp that was meant; its violation keeps the file from any effect.
    pub stamp: Option<Stamp>,
    pub role: Role,
    pub is_in_inbox: bool,
    pub header: Header,
    /// The header is only what could be saved of broken frontmatter.
    pub is_broken: bool,
    /// Nothing is known of the content yet, since it is being written or cannot be read.
    pub is_unread: bool,
    /// Its encoding cannot be told, which is an error. The header is read from its ASCII.
    pub is_garbled: bool,
    /// Its name, its `kind` or its `withdraws` says that it takes something back.
    pub is_withdrawal: bool,
    /// The hash of the decoded text of a joint or a notice.
    pub sha256: Option<Digest>,
    /// Tells a body that says something new from one that repeats. `None` if it is blank.
    pub body_hash: Option<u64>,
    pub task: Option<Box<task::Task>>,
    /// It says `intensity: critical`, or its topic is high-stakes.
    pub is_critical: bool,
    pub modified: DateTime<Utc>,
    pub violations: Vec<Violation>,
}

impl Artifact {
    /// All that a file's path says. [`Self::read`] adds its content.
    pub fn named(path: String, is_in_inbox: bool) -> Self {
        let name = path::name(&path);
        let name = nfc(path::evicted(name).unwrap_or(name)).into_owned();
        let mut file = Self { path: path.into(), name, is_in_inbox, ..Self::default() };
        if path::is_conflict_copy(&file.name) {
            let help = "compare it with the original and delete it, or stamp it under a new REV";
            file.make_inert(Rule::ConflictCopy.at(None, "a conflict copy has no effect", help));
        } else {
            file.read_name();
        }
        file
    }

    /// The same path as a folder, which has no stamp and is here only because it cannot be listed.
    pub fn into_folder(self) -> Self {
        Self { role: Role::Inert, stamp: None, violations: Vec::new(), ..self }
    }

    fn make_inert(&mut self, violation: Violation) {
        (self.role, self.stamp, self.violations) = (Role::Inert, None, vec![violation]);
    }

    fn read_name(&mut self) {
        self.stamp = Stamp::parse(&self.name).map(Some).unwrap_or_else(|cause| {
            let mended = near_miss::mend(&self.name);
            let help = match &mended {
                Some(name) => format!("rename it to {name}"),
                None => "name it CODE-TYPE-REV-MM-DD-HH-MM-slug.ext, as in \
                    AZL-MSG-A000-05-23-13-05-gap-overlap.md, or list it under `ignore:` in loom.yaml"
                    .to_owned(),
            };
            self.violations.push(Rule::Stamp.at(None, cause, help));
            Stamp::parse(&mended?).ok()
        });
        self.role = match &self.stamp {
            Some(stamp) if stamp.is_joint() => Role::Joint,
            Some(stamp) => Role::of_type(stamp.kind.as_str()),
            None => {
                let words = near_miss::words(&self.name);
                let mut roles = words.iter().take(3).skip(1).map(|word| Role::of_type(word));
                roles.find(|role| role.is_stop()).unwrap_or(Role::Message)
            }
        };
        let names_withdrawal =
            |word: &str| word != "MSG" && Intent::named(word) == Some(Intent::Withdrawal);
        self.is_withdrawal = match &self.stamp {
            Some(stamp) => names_withdrawal(stamp.kind.as_str()),
            None => near_miss::words(&self.name).iter().take(3).any(|word| names_withdrawal(word)),
        };
        let claims_loom = self.violations.is_empty() && self.author() == Some(Code::AXM);
        if claims_loom && self.role != Role::Hold && !self.is_event() {
            let is_own_note = self.role == Role::Note
                && [LOOP_ENDING, FAILSAFE_ENDING].iter().any(|it| self.name.ends_with(it));
            if self.is_in_inbox && notice_id(&self.name).is_some() {
                self.role = Role::Notice;
            } else if !(self.is_in_inbox && is_own_note) {
                let message = "the CODE `AXM` is reserved for loom itself";
                self.violations.push(Rule::Stamp.at(None, message, "use your own code"));
            }
        }
    }

    /// How much of a file of this size has to be read.
    pub fn bytes_needed(&self, size: u64) -> u64 {
        let most = match (self.role, Format::of(&self.name)) {
            (Role::Inert, _) => 0,
            (_, Format::Other) if self.may_stop() => HEAD_BYTES,
            (_, Format::Other) => 0,
            (Role::Joint, _) if size > MOST_JOINT_BYTES => 0,
            (Role::Signal, _) => HEAD_BYTES,
            (Role::Joint | Role::Seal | Role::Void, _) | (_, Format::Json | Format::Yaml) => {
                MOST_JOINT_BYTES
            }
            (_, Format::Fenced) => HEAD_BYTES,
        };
        most.min(size)
    }

    pub fn read(mut self, content: Content<'_>, modified: DateTime<Utc>) -> Self {
        self.modified = modified;
        match content {
            _ if self.role == Role::Inert && !self.violations.is_empty() => {}
            _ if path::evicted(path::name(&self.path)).is_some() => {
                let (message, help) = (
                    "a sync tool has evicted this file",
                    "download it again, as with `brctl download`",
                );
                (self.is_unread, self.violations) =
                    (true, vec![Rule::Unreadable.at(None, message, help)]);
            }
            Content::NotAFile => {
                let message = "this is a link, a pipe or a device, and was not opened";
                self.make_inert(Rule::NotAFile.at(None, message, "put a plain file in its place"));
            }
            Content::BeingWritten => {
                let message = "a program is still writing this file";
                let violation = Rule::BeingWritten.at(None, message, "let it close the file");
                (self.is_unread, self.violations) = (true, vec![violation]);
            }
            Content::Unreadable(cause) => {
                let help = "let the user who runs loom read it";
                let violation = Rule::Unreadable.at(None, format!("cannot read it: {cause}"), help);
                (self.is_unread, self.violations) = (true, vec![violation]);
            }
            Content::Bytes { size, .. } if self.role == Role::Joint && size > MOST_JOINT_BYTES => {
                let message = format!("the joint has {size} bytes; the limit is 16 MiB");
                let help = "move the bulk to an attachment";
                self.violations.push(Rule::TooLarge.at(None, message, help));
                self.is_broken = true;
            }
            Content::Bytes { head, size } => {
                let is_whole = head.len() as u64 >= size;
                let head = if is_whole { head } else { text::whole_characters(head) };
                let text = text::decode(head);
                // What can be made out of a garbled file keeps its thread together.
                let legible = |_| text::decode_lossy(head).replace('\0', "").into();
                let (error, text) = (text.as_ref().err().cloned(), text.unwrap_or_else(legible));
                self.read_text(&text, is_whole);
                error.into_iter().for_each(|error| self.note_garbled(error));
                // Most signals have no key of a message, and a long one is not read to its end.
                if self.role == Role::Signal && self.header.stated.is_none() {
                    let times = Format::of(&self.name).times(&text);
                    self.header.stated = Header::read(&times, &mut Vec::new()).0.stated;
                }
            }
        }
        self
    }

    /// Nothing is read from an attachment, a signal is the IPD engine's, and loom mends its notices.
    fn note_garbled(&mut self, error: text::TextError) {
        if !matches!(self.role, Role::Attachment | Role::Signal | Role::Notice) {
            let message = format!("its encoding cannot be told: {}", error.message);
            self.violations.push(Rule::Unreadable.at(None, message, error.help));
            self.is_garbled = true;
        }
    }

    fn read_text(&mut self, text: &str, is_whole: bool) {
        if matches!(self.role, Role::Joint | Role::Notice) {
            self.sha256 = Some(Digest::of(text));
        }
        // A stop counts in a file of any type.
        let format = match Format::of(&self.name) {
            Format::Other if self.may_stop() => Format::Fenced,
            format => format,
        };
        let must_cite = format != Format::Other && (self.may_stop() || self.role == Role::Seal);
        let parts = format.read(text).or(must_cite.then(Default::default));
        let Some((mut frontmatter, body)) = parts else {
            if !matches!(self.role, Role::Signal | Role::Note | Role::Joint) {
                self.role = Role::Attachment;
            }
            return;
        };
        let mut violations = std::mem::take(&mut frontmatter.violations);
        let remarks;
        (self.header, remarks) = Header::read(&frontmatter, &mut violations);
        self.is_broken = frontmatter.is_broken;
        if let Some((stamp, parties)) = self.stamp.as_mut().zip(self.header.parties.as_ref()) {
            stamp.spell_out(&parties.value);
        }
        self.body_hash = body_hash(body);
        let intensity = self.header.frame.as_ref().and_then(|it| it.intensity);
        self.is_critical = intensity == Some(frame::Intensity::Critical);
        self.read_intent(text);
        let is_claim = self.header.claim.as_ref().is_some_and(|it| it.are_whole())
            && path::name(self.folder()) == claim::FOLDER;
        if is_claim && self.role == Role::Message && self.agreement().is_none() && !self.may_stop()
        {
            self.role = Role::Claim;
        }
        if self.header.signature.is_some() {
            self.header.content_sha256 = Some(signed::content_hash(&frontmatter, body));
        }
        if let (Role::Message, Some(stamp)) = (self.role, &self.stamp) {
            let task = task::Task::read(stamp, &self.header, text, body, is_whole, &mut violations);
            self.task = task.map(Box::new);
        }
        // The body of the guard's hold only repeats its `reason`, as Markdown.
        let is_repeat = self.is_guards_hold() && self.header.words.is_some();
        if (self.role.is_stop() || matches!(self.role, Role::Seal | Role::Note | Role::Claim))
            && !is_repeat
        {
            self.header.add_words(body);
        }
        let file = form::File {
            role: self.role,
            stamp: self.stamp.as_ref(),
            author: self.author(),
            is_in_inbox: self.is_in_inbox,
            header: &self.header,
        };
        if !self.is_broken {
            violations.extend(form::check(&file, &remarks));
        }
        // A signal's form is the IPD engine's to judge, and loom mends its own notices.
        if !matches!(self.role, Role::Signal | Role::Notice) {
            violations.extend(form::authority(&file));
            self.violations.append(&mut violations);
        }
    }

    /// Finds what the keys say that the file stops. If they cannot be read, its text has to serve.
    fn read_intent(&mut self, text: &str) {
        let intent =
            self.header.intent.or_else(|| self.is_broken.then(|| salvage::intent(text))?);
        if let (Some(intent), Role::Message | Role::Ack) = (intent, self.role) {
            self.is_withdrawal |= intent == Intent::Withdrawal;
            self.role = intent.role();
        }
        self.is_withdrawal |= !self.header.withdraws.is_empty();
        if self.may_stop()
            && self.header.cites.is_empty()
            && (self.is_broken || self.header.cites_line.is_none())
        {
            self.header.cites =
                salvage::references(text).into_iter().filter(|it| it.text != self.name).collect();
        }
        if self.is_withdrawal && self.header.withdraws.is_empty() {
            self.header.withdraws = self.header.cites.clone();
        }
    }

    /// Whether it is an objection, a hold, a void or a withdrawal.
    pub fn may_stop(&self) -> bool {
        self.role.is_stop() || self.is_withdrawal
    }

    /// Whose word it is: its author's, or for a joint that of the party under `by`.
    pub fn speaker(&self) -> Option<Code> {
        self.author().or_else(|| self.header.by.as_ref()?.value)
    }

    /// Its signature, which has not been checked.
    pub fn signed_word(&self) -> Option<SignedWord> {
        Some(SignedWord {
            party: self.speaker()?,
            file: self.name.clone(),
            sha256: self.header.content_sha256.clone()?,
            signed_for: self.header.signed_for.as_deref().cloned(),
            signature: self.header.signature.clone()?,
        })
    }

    /// The same file with nothing left of it but its place in a thread.
    pub fn adopted(self) -> Self {
        let (header, violations) = (self.header.adopted(), Vec::new());
        Self {
            role: Role::Adopted,
            header,
            violations,
            is_unread: false,
            is_withdrawal: false,
            task: None,
            ..self
        }
    }

    pub fn folder(&self) -> &str {
        path::folder(&self.path)
    }

    /// The author, or the parties of a joint.
    pub fn codes(&self) -> &[Code] {
        self.stamp.as_ref().map_or(&[], |stamp| &stamp.codes)
    }

    /// The one author. Of a name that is no stamp, it is the first word.
    pub fn author(&self) -> Option<Code> {
        match self.codes() {
            [] if self.role != Role::Inert => Code::parse(near_miss::words(&self.name).first()?),
            [one] => Some(*one),
            _ => None,
        }
    }

    pub fn agreement(&self) -> Option<&str> {
        self.header.agreement.as_ref().map(|agreement| agreement.value.as_str())
    }

    /// The id that an A2A caller gave the message from which this was written.
    pub fn message_id(&self) -> Option<&str> {
        self.header.a2a.as_ref()?.message_id.as_deref()
    }

    /// The name of the task that this says it answers, if it is the Captain's seal or void.
    pub fn answered_task(&self) -> Option<&str> {
        self.header.a2a.as_ref().filter(|_| self.is_answer())?.answers.as_deref()
    }

    /// The line to point at when a violation is in what the file says as a whole.
    pub fn agreement_line(&self) -> Option<usize> {
        self.header.agreement.as_ref().map(|agreement| agreement.line)
    }

    /// In lower case.
    pub fn topic(&self) -> String {
        let of_slug = || self.stamp.as_ref().map(|stamp| nfc(&stamp.slug.to_lowercase()).into());
        self.header.topic.clone().or_else(of_slug).unwrap_or_default()
    }

    /// Full ids, sorted.
    pub fn parties(&self) -> Vec<String> {
        match &self.header.parties {
            Some(parties) => parties.value.clone(),
            None => self.codes().iter().map(|code| format!("{code}-000")).collect(),
        }
    }

    pub fn time(&self, zone: Zone) -> Time {
        match &self.stamp {
            Some(stamp) => time::resolve(stamp.moment, self.header.stated, self.modified, zone),
            None => zone.at(self.modified),
        }
    }

    /// Whether its time hangs on the machine's zone, or on when the file came to this disk.
    pub fn is_time_local(&self, zone: Zone) -> bool {
        match self.header.stated {
            Some(time::Stated::Instant(_)) => false,
            stated => stated.is_none() || matches!(zone, Zone::Machine),
        }
    }

    /// Its time, given when and in which zone it was first committed.
    pub fn time_since(&self, committed: Time, zone: Zone) -> Time {
        let zone =
            if matches!(zone, Zone::Machine) { Zone::Fixed(*committed.offset()) } else { zone };
        let resolve = |stamp: &Stamp| {
            time::resolve(stamp.moment, self.header.stated, committed.to_utc(), zone)
        };
        self.stamp.as_ref().map_or(committed, resolve)
    }

    /// Whether this is a HOLD, or a VOID that is not the Captain's.
    pub fn is_hold(&self) -> bool {
        matches!(self.role, Role::Hold | Role::Void) && !self.is_answer()
    }

    /// Whether this is an agent's file in this role, and the agent may give that verdict.
    pub fn is_verdict(&self, role: Role) -> bool {
        let lacks_authority = self.violations.iter().any(|it| it.rule == Rule::Authority);
        self.role == role && !self.is_answer() && !lacks_authority
    }

    /// Whether this is an auditor's or a validator's VOID, which a seal must overrule.
    pub fn is_veto(&self) -> bool {
        self.is_verdict(Role::Void)
    }

    /// Whether it tells of an event from outside.
    pub fn is_event(&self) -> bool {
        self.stamp
            .as_ref()
            .is_some_and(|it| it.codes[..] == [Code::AXM] && it.kind.as_str() == "EVENT")
    }

    pub fn is_guards_hold(&self) -> bool {
        self.role == Role::Hold && self.codes() == [Code::AXM]
    }

    pub fn is_failsafe_note(&self) -> bool {
        self.codes() == [Code::AXM] && self.name.ends_with(FAILSAFE_ENDING)
    }

    /// Whether this is a SEAL or VOID of the Captain's, in the inbox.
    pub fn is_answer(&self) -> bool {
        let is_verdict = matches!(self.role, Role::Seal | Role::Void);
        is_verdict && self.is_in_inbox && self.codes() == [Code::CAPTAIN]
    }
}

/// The same for bodies that differ only in white space or case.
fn body_hash(body: &str) -> Option<u64> {
    use std::hash::BuildHasher;
    let lowered = if body.is_ascii() { body.to_ascii_lowercase() } else { body.to_lowercase() };
    let (mut marks, mut length) = (lowered.into_bytes(), 0);
    // With no branch, since where a space comes cannot be predicted.
    for at in 0..marks.len() {
        marks[length] = marks[at];
        length += usize::from(marks[at] > b' ');
    }
    (length > 0).then(|| foldhash::quality::FixedState::default().hash_one(&marks[..length]))
}
