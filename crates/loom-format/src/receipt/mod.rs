//! A receipt: the record of one thing that loom did. Its keys and its hash are a stored format.

mod hashes;
mod vault;

pub use hashes::{recorded_hashes, row_hash, text_hashes};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use vault::{Hashes, Vault};

use crate::artifact::time::{self, Time};
use crate::ids::{Digest, KeystoneId, RootPath};
use crate::measure::Drift;
use crate::text::safe_json;

pub const FILE_NAME: &str = "receipts.jsonl";
/// Among the rules of a receipt, it says that the receipt is a task's.
pub const TASK_RULE: &str = "task";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Intent {
    #[default]
    Ratify,
    Route,
    Hold,
    Seal,
    Void,
    Interpret,
    /// The drift guard stopped a joint.
    Drift,
}

impl Intent {
    pub const ALL: [Self; 7] = [
        Self::Ratify,
        Self::Route,
        Self::Hold,
        Self::Seal,
        Self::Void,
        Self::Interpret,
        Self::Drift,
    ];
}

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    #[default]
    Seal,
    /// Sealed, on conditions.
    Partial,
    #[serde(rename = "888_HOLD")]
    Hold,
    Void,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Approval {
    Pending,
    Approved,
}

/// The part that a file plays in its thread. The first ten are in the order of a decision's story.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Task,
    Proposal,
    Objection,
    #[default]
    Consent,
    Joint,
    Hold,
    Veto,
    Endorsement,
    Seal,
    Overrule,
    Void,
    Message,
    Notice,
    Note,
    Signal,
    Attachment,
}

/// A file on which a receipt rests, with enough of it to tell the story once it is pruned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReceiptFile {
    pub path: RootPath,
    pub role: Part,
    pub from: Vec<String>,
    pub stamped_at: String,
    pub sha256: Option<Digest>,
    /// The hash without white space, which a formatter may change.
    pub marks_sha256: Option<Digest>,
    /// The hash of what it says, which also outlasts a formatter's changes to quotes and markup.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub substance_sha256: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
    /// The sentence that it states or answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<String>,
    /// How many files of the story lead up to it, along the longest chain of back-references.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// It is an objection that has been neither withdrawn nor answered by a consent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub standing: bool,
}

/// What loom adds to the receipt of its source, under the key `loom`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub v: u64,
    /// A hash that is the same whoever does this thing, so that it gets one receipt.
    pub key: Digest,
    pub keystone: Option<KeystoneId>,
    pub agreement: Option<String>,
    pub reason: Option<String>,
    pub row_id: Option<KeystoneId>,
    pub row_sha256: Option<Digest>,
    /// The row's own, so that a row that is lost can be derived again as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective_at: Option<String>,
    /// The row was found without a receipt.
    pub adopted: bool,
    pub files: Vec<ReceiptFile>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "through_value")]
    pub drift: Option<Drift>,
}

/// A `Value` widens the models' numbers, and a receipt's hash is that of the wide form.
fn through_value<S: serde::Serializer>(drift: &Option<Drift>, to: S) -> Result<S::Ok, S::Error> {
    serde_json::json!(drift).serialize(to)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub intent: Intent,
    tools_requested: Vec<String>,
    pub files_accessed: Vec<RootPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct PolicyCheck {
    agent_authorized: bool,
    tools_allowed: bool,
    within_boundaries: bool,
    constitutional_passed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Execution {
    tools_executed: Vec<String>,
    pub files_modified: Vec<RootPath>,
    pub files_created: Vec<RootPath>,
    files_deleted: Vec<RootPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    pub status: Verdict,
    #[serde(rename = "floors_triggered")]
    pub rules: Vec<String>,
    /// `None` where no human was asked, or the answer was no.
    pub human_approval: Option<Approval>,
}

/// One line of the vault. Until it is [written](Self::write) it is a draft, with no time or hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub receipt_id: String,
    pub timestamp: String,
    agent_id: String,
    session_id: String,
    pub request: Request,
    policy_check: PolicyCheck,
    pub execution: Execution,
    pub verdict: Decision,
    pub loom: Facts,
    pub vault: Hashes,
}

/// A UUID of version 8, made from a hash.
fn uuid(seed: &str) -> String {
    let hex = Digest::of(seed);
    format!("{}-{}-8{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}

impl Receipt {
    pub fn draft(intent: Intent, key: Digest, status: Verdict) -> Self {
        let mut draft = Self::default();
        (draft.request.intent, draft.loom.key, draft.verdict.status) = (intent, key, status);
        draft
    }

    /// Makes a draft the child of these heads, and gives its line. `run` tells one run of loom from
    /// another.
    pub fn write(&mut self, parents: Vec<Digest>, at: Time, run: &str) -> String {
        self.receipt_id = uuid(&format!("{run} {} {parents:?}", self.loom.key));
        (self.timestamp, self.session_id) = (time::format(at), uuid(run));
        (self.agent_id, self.loom.v) = ("agent://loom/AXM".into(), 1);
        self.request.files_accessed = self.loom.files.iter().map(|it| it.path.clone()).collect();
        self.policy_check = PolicyCheck {
            agent_authorized: true,
            tools_allowed: true,
            within_boundaries: true,
            constitutional_passed: self.verdict.status == Verdict::Seal,
        };
        self.vault = Hashes { sealed_to_vault999: true, parents, merkle_hash: Digest::default() };
        // `vault` comes last, and its hash last in it.
        let unhashed = serde_json::to_string(self).expect("a receipt has only texts for keys");
        self.vault.merkle_hash = Digest::of(&unhashed);
        let open = &unhashed[..unhashed.len() - "}}".len()];
        format!(r#"{},"merkle_hash":"{}"}}}}"#, safe_json(open), self.hash())
    }

    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line).ok().filter(|it: &Self| !it.hash().is_empty())
    }

    pub fn hash(&self) -> &Digest {
        &self.vault.merkle_hash
    }

    /// Whether the line that it was read from still has the hash that it states: that of its
    /// compact JSON without that key.
    pub fn is_intact(&self, line: &str) -> bool {
        let mut value: Value = serde_json::from_str(line).unwrap_or_default();
        value["vault"].as_object_mut().map(|vault| vault.shift_remove("merkle_hash"));
        Digest::of(&value.to_string()) == *self.hash()
    }
}
