//! One line of the ledger.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::terms::{compact, folded};
use super::{Ruling, Terms, armored};
use crate::artifact::frame::Intensity;
use crate::artifact::time::{self, Stated, Time, Zone};
use crate::artifact::{Mode, Stamp, stamp::split_extension};
use crate::rule::{Rule, Violation};
use crate::text::{clip, keyword, nfc};

const VERSION: u64 = 1;
const SELF_RATIFIED: &str = "agents-self";
const SEALED: &str = "captain-seal";

#[derive(Clone, Debug)]
pub struct Row {
    pub id: String,
    pub terms: Terms,
    pub stamped_at: String,
    pub is_sealed: bool,
    pub source_ref: String,
    /// The row has no `v`: only the eight keys of the first format, and an id of any shape.
    pub is_legacy: bool,
    pub source_sha256: Option<String>,
    pub consent_refs: Vec<String>,
    pub follows: Vec<String>,
    /// The open items that were labelled Deferred.
    pub deferred: Vec<String>,
    pub tools: Vec<String>,
    pub revises: Option<String>,
    pub is_critical: bool,
    pub conditions: Option<String>,
    /// The holds that the seal released.
    pub released: Vec<String>,
    pub revokes: Option<String>,
    pub reason: Option<String>,
    pub signature: Option<String>,
    /// It claims the Captain's seal without a signature that counts, and has no effect.
    pub is_unverified: bool,
    /// The line as it is stored, unknown keys included.
    pub json: String,
}

/// What a row records beside its terms.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub stamped_at: Time,
    pub source_ref: String,
    pub source_sha256: String,
    pub consent_refs: Vec<String>,
    pub follows: Vec<String>,
    pub deferred: Vec<String>,
    pub tools: Vec<String>,
    pub revises: Option<String>,
    pub is_critical: bool,
}

#[derive(Deserialize)]
struct Stored<'a> {
    id: String,
    stamped_at: String,
    parties: Vec<String>,
    agreement: String,
    #[serde(borrow)]
    mode: Cow<'a, str>,
    #[serde(borrow)]
    ratified_by: Cow<'a, str>,
    source_ref: String,
    #[serde(default)]
    supersedes: Value,
    v: Option<u64>,
    topic: Option<String>,
    source_sha256: Option<String>,
    #[serde(default)]
    consent_refs: Vec<String>,
    #[serde(default)]
    follows: Vec<String>,
    #[serde(default)]
    also_supersedes: Vec<String>,
    #[serde(default)]
    conditions: Value,
    revokes: Option<String>,
    #[serde(default)]
    reason: Value,
    #[serde(default)]
    signature: Value,
    #[serde(default)]
    deferred: Value,
    #[serde(default)]
    released: Value,
    #[serde(default)]
    tools: Value,
    #[serde(default)]
    revises: Value,
    #[serde(default)]
    intensity: Value,
}

/// The keys of a new row, in their stored order.
#[derive(Serialize)]
struct Written<'a> {
    id: String,
    stamped_at: String,
    parties: &'a [String],
    agreement: &'a str,
    mode: &'a str,
    ratified_by: &'a str,
    source_ref: &'a str,
    supersedes: Option<&'a String>,
    v: u64,
    topic: &'a str,
    source_sha256: &'a str,
    consent_refs: &'a [String],
    follows: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    also_supersedes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    deferred: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tools: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    revises: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intensity: Option<Intensity>,
}

fn mode(text: &str) -> Option<Mode> {
    let mut modes = [Mode::CourseMaintenance, Mode::DirectionChange].into_iter();
    modes.find(|mode| mode.as_str() == text).or_else(|| Mode::parse(text))
}

fn is_sealed(ratified_by: &str) -> Option<bool> {
    let exact = |text: &str| [SELF_RATIFIED, SEALED].contains(&text).then(|| text == SEALED);
    exact(ratified_by).or_else(|| exact(&keyword(ratified_by).replace('_', "-")))
}

fn not_a_row(cause: &str) -> Violation {
    let help = "restore the line from version control, or delete it if it is no keystone";
    Rule::LedgerLine.at(None, format!("this line is not a row: {}", clip(cause, 200)), help)
}

fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

fn words(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        value => Some(texts(value).join("\n")).filter(|words| !words.is_empty()),
    }
}

impl Row {
    /// Reads and checks one line. The fault has no line number yet.
    pub fn parse(json: &str) -> Result<Self, Violation> {
        let row = Self::read(json)?;
        row.check()?;
        Ok(row)
    }

    fn read(json: &str) -> Result<Self, Violation> {
        if !json.starts_with('{') {
            return Err(not_a_row("it is not a JSON object"));
        }
        let stored: Stored<'_> = serde_json::from_str(json)
            .map_err(|error| not_a_row(error.to_string().split(" at line").next().unwrap_or("")))?;
        if let Some(version) = stored.v.filter(|&version| version != VERSION) {
            let message = format!("this row has format {version}, and this loom reads {VERSION}");
            return Err(Rule::LedgerLine.at(None, message, "upgrade loom"));
        }
        let mode = mode(&stored.mode).ok_or_else(|| not_a_row("its `mode` is unknown"))?;
        let is_sealed = is_sealed(&stored.ratified_by)
            .ok_or_else(|| not_a_row("its `ratified_by` is unknown"))?;
        let name = nfc(stored.source_ref.rsplit(['/', '\\']).next().unwrap_or("")).into_owned();
        let topic = stored.topic.unwrap_or_else(|| {
            Stamp::parse(&name).map_or_else(|_| split_extension(&name).0.into(), |stamp| stamp.slug)
        });
        let mut superseded = texts(stored.supersedes);
        superseded.extend(stored.also_supersedes);
        superseded.sort();
        let mut parties = stored.parties;
        parties.sort();
        let (agreement, topic) = (stored.agreement, folded(topic.into()).into_owned());
        Ok(Self {
            id: stored.id,
            terms: Terms { name, parties, agreement, mode, topic, superseded },
            stamped_at: stored.stamped_at,
            is_sealed,
            source_ref: stored.source_ref,
            // Taking `v` off a row does not free it from its digest.
            is_legacy: stored.v.is_none() && stored.consent_refs.is_empty(),
            source_sha256: stored.source_sha256,
            consent_refs: stored.consent_refs,
            follows: stored.follows,
            deferred: texts(stored.deferred),
            tools: texts(stored.tools),
            revises: words(stored.revises),
            is_critical: stored.intensity == Intensity::Critical.as_str(),
            conditions: words(stored.conditions),
            released: texts(stored.released),
            revokes: stored.revokes,
            reason: words(stored.reason),
            signature: words(stored.signature),
            is_unverified: false,
            json: json.to_owned(),
        })
    }

    fn check(&self) -> Result<(), Violation> {
        let is_intact = match &self.revokes {
            Some(id) => self.terms.superseded.is_empty() && self.id == self.terms.revocation_id(id),
            None => self.is_legacy || self.id == self.terms.id(),
        };
        let cause = if !is_intact {
            "does not match its digest"
        } else if !self.is_sealed && self.revokes.is_some() {
            "revokes a keystone without the Captain's seal"
        } else if !self.is_sealed && self.terms.mode == Mode::DirectionChange {
            "changes direction without the Captain's seal"
        } else {
            return Ok(());
        };
        let message = format!("the row {} {cause}, and has no effect", clip(&self.id, 60));
        let help = "restore the line from version control, or delete it: \
            `loom weave` derives the true row from its joint";
        Err(Rule::Ledger.at(None, message, help))
    }

    /// The row of a joint, as self-ratified. [`Self::sealed`] adds the Captain's answer.
    pub fn new(terms: &Terms, provenance: &Provenance) -> Self {
        Self::made(&Written {
            id: terms.id(),
            stamped_at: time::format(provenance.stamped_at),
            parties: &terms.parties,
            agreement: &terms.agreement,
            mode: terms.mode.as_str(),
            ratified_by: SELF_RATIFIED,
            source_ref: &provenance.source_ref,
            supersedes: terms.superseded.first(),
            v: VERSION,
            topic: &terms.topic,
            source_sha256: &provenance.source_sha256,
            consent_refs: &provenance.consent_refs,
            follows: &provenance.follows,
            also_supersedes: terms.superseded.get(1..).unwrap_or_default(),
            deferred: &provenance.deferred,
            tools: &provenance.tools,
            revises: provenance.revises.as_deref(),
            intensity: provenance.is_critical.then_some(Intensity::Critical),
        })
    }

    fn made(row: &impl Serialize) -> Self {
        Self::read(&compact(row)).expect("loom reads the rows that it makes")
    }

    /// Every key of the row, in its stored order.
    pub fn keys(&self) -> Map<String, Value> {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    pub fn ratified_by(&self) -> &'static str {
        if self.is_sealed { SEALED } else { SELF_RATIFIED }
    }

    /// A copy with these keys set, and those whose value is `None` taken out.
    fn with<const N: usize>(&self, changes: [(&str, Option<Value>); N]) -> Self {
        let mut row = self.keys();
        row.shift_remove("signature");
        for (key, value) in changes {
            match value {
                Some(value) => row.insert(key.to_owned(), value),
                None => row.shift_remove(key),
            };
        }
        Self::made(&row)
    }

    /// A copy with the Captain's seal and own words.
    pub fn sealed(&self, ruling: &Ruling) -> Self {
        self.with([
            ("ratified_by", Some(SEALED.into())),
            ("conditions", ruling.words.as_deref().map(Value::from)),
            ("released", (!ruling.released.is_empty()).then(|| json!(ruling.released))),
            ("signature", ruling.signature.as_deref().map(|it| armored(it).into())),
        ])
    }

    /// A copy with another signature.
    pub fn signed(&self, signature: &str) -> Self {
        self.with([("signature", Some(armored(signature).into()))])
    }

    /// The row by which the Captain revokes this one.
    pub fn revocation(&self, ruling: &Ruling) -> Self {
        let source = ruling.source_sha256.as_deref().or(self.source_sha256.as_deref());
        self.with([
            ("id", Some(self.terms.revocation_id(&self.id).into())),
            ("ratified_by", Some(SEALED.into())),
            ("supersedes", Some(Value::Null)),
            ("also_supersedes", None),
            ("v", Some(VERSION.into())),
            ("topic", Some(self.terms.topic.as_str().into())),
            ("source_sha256", source.map(Value::from)),
            ("revokes", Some(self.id.as_str().into())),
            ("reason", Some(ruling.words.as_deref().unwrap_or_default().into())),
            ("signature", ruling.signature.as_deref().map(|it| armored(it).into())),
        ])
    }

    pub fn time(&self, zone: Zone) -> Option<Time> {
        Stated::parse(&self.stamped_at).map(|stated| stated.start(zone))
    }

    /// Of two rows with one id, whether this is the one that counts.
    pub(super) fn outranks(&self, other: &Self) -> bool {
        (!self.is_sealed, &self.json) < (!other.is_sealed, &other.json)
    }
}
