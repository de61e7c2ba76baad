//! A receipt: the record of one thing that loom did. Its keys and its hash are a stored format.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::artifact::time::{self, Time};
use crate::text::{decode_lossy, sha256};

pub const FILE_NAME: &str = "receipts.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ratify,
    Route,
    Hold,
    Seal,
    Void,
    Interpret,
    /// The drift guard stopped a joint.
    Drift,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Ratify,
        Self::Route,
        Self::Hold,
        Self::Seal,
        Self::Void,
        Self::Interpret,
        Self::Drift,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ratify => "ratify",
            Self::Route => "route",
            Self::Hold => "hold",
            Self::Seal => "seal",
            Self::Void => "void",
            Self::Interpret => "interpret",
            Self::Drift => "drift",
        }
    }
}

/// A file on which a deed rests, with enough of it to tell the story once it is pruned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReceiptFile {
    pub path: String,
    pub role: String,
    pub from: Vec<String>,
    pub stamped_at: String,
    pub sha256: Option<String>,
    /// The hash without white space, which a formatter may change.
    pub marks_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
}

/// The hashes of a file's decoded text, with and without its white space.
pub fn text_hashes(bytes: &[u8]) -> [String; 2] {
    let text = decode_lossy(bytes);
    let mut marks = String::with_capacity(text.len());
    marks.extend(text.split_whitespace());
    [sha256(text.as_bytes()), sha256(marks.as_bytes())]
}

/// The hash of a row as compact JSON, so that spaces and line ends do not matter.
pub fn row_hash(json: &str) -> String {
    sha256(
        serde_json::from_str::<Value>(json)
            .map_or_else(|_| json.to_owned(), |row| row.to_string())
            .as_bytes(),
    )
}

#[derive(Clone, Debug)]
pub struct ReceiptDraft {
    pub kind: Kind,
    /// A hash that is the same whoever does this deed, so that it gets one receipt.
    pub key: String,
    /// `SEAL`, `VOID` or `888_HOLD`.
    pub status: &'static str,
    /// `None` where no human was asked, or the answer was no.
    pub approval: Option<&'static str>,
    pub keystone: Option<String>,
    pub agreement: Option<String>,
    pub reason: Option<String>,
    pub row_id: Option<String>,
    pub row_sha256: Option<String>,
    /// The row was found without a receipt.
    pub adopted: bool,
    pub rules: Vec<String>,
    pub exhibits: Vec<ReceiptFile>,
    pub created: Vec<String>,
    pub modified: Vec<String>,
    /// What the drift guard measured.
    pub drift: Option<Value>,
}

/// A UUID of version 8, made from a hash.
fn uuid(seed: &str) -> String {
    let hex = sha256(seed.as_bytes());
    format!("{}-{}-8{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}

impl ReceiptDraft {
    pub fn new(kind: Kind, key: String, status: &'static str) -> Self {
        Self {
            kind,
            key,
            status,
            approval: None,
            keystone: None,
            agreement: None,
            reason: None,
            row_id: None,
            row_sha256: None,
            adopted: false,
            rules: Vec::new(),
            exhibits: Vec::new(),
            created: Vec::new(),
            modified: Vec::new(),
            drift: None,
        }
    }

    /// The receipt's line and hash, as the child of these heads. `run` tells one run of loom from
    /// another.
    pub fn receipt(&self, parents: &[String], at: Time, run: &str) -> (String, String) {
        let mut receipt = json!({
            "receipt_id": uuid(&format!("{run} {} {parents:?}", self.key)),
            "timestamp": time::format(at),
            "agent_id": "agent://loom/AXM",
            "session_id": uuid(run),
            "request": {
                "intent": self.kind.as_str(),
                "tools_requested": [],
                "files_accessed": self.exhibits.iter().map(|it| &it.path).collect::<Vec<_>>(),
            },
            "policy_check": {
                "agent_authorized": true,
                "tools_allowed": true,
                "within_boundaries": true,
                "constitutional_passed": self.status == "SEAL",
            },
            "execution": {"tools_executed": [], "files_modified": self.modified, "files_created": self.created, "files_deleted": []},
            "verdict": {"status": self.status, "floors_triggered": self.rules, "human_approval": self.approval},
            "loom": {
                "v": 1,
                "key": self.key,
                "keystone": self.keystone,
                "agreement": self.agreement,
                "reason": self.reason,
                "row_id": self.row_id,
                "row_sha256": self.row_sha256,
                "adopted": self.adopted,
                "files": self.exhibits,
            },
            "vault": {"sealed_to_vault999": true, "parents": parents},
        });
        if let Some(drift) = &self.drift {
            receipt["loom"]["drift"] = drift.clone();
        }
        // `vault` comes last, and its hash last in it.
        let unhashed = receipt.to_string();
        let (open, hash) = (&unhashed[..unhashed.len() - "}}".len()], sha256(unhashed.as_bytes()));
        (format!(r#"{open},"merkle_hash":"{hash}"}}}}"#), hash)
    }
}

/// One line of the vault, read whole.
#[derive(Clone)]
pub struct Receipt {
    pub line: usize,
    pub hash: String,
    pub parents: Vec<String>,
    pub value: Value,
}

impl Receipt {
    pub fn parse(line: usize, json: &str) -> Option<Self> {
        let value: Value = serde_json::from_str(json).ok()?;
        let hash = value["vault"]["merkle_hash"].as_str()?.to_owned();
        Some(Self {
            line,
            hash,
            parents: serde_json::from_value(value["vault"]["parents"].clone()).ok()?,
            value,
        })
    }

    /// Whether it still has the hash that it states: that of its compact JSON without that key.
    pub fn is_intact(&self) -> bool {
        let mut value = self.value.clone();
        value["vault"].as_object_mut().map(|vault| vault.shift_remove("merkle_hash"));
        sha256(value.to_string().as_bytes()) == self.hash
    }

    /// The text under one of loom's own keys.
    pub fn fact(&self, key: &str) -> Option<&str> {
        self.value["loom"][key].as_str()
    }

    pub fn kind(&self) -> &str {
        self.value["request"]["intent"].as_str().unwrap_or_default()
    }

    pub fn timestamp(&self) -> &str {
        self.value["timestamp"].as_str().unwrap_or_default()
    }

    pub fn exhibits(&self) -> Vec<ReceiptFile> {
        serde_json::from_value(self.value["loom"]["files"].clone()).unwrap_or_default()
    }
}
