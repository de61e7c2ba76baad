//! One line of the ledger.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::signers::armored;
use super::stored::{Carried, Provenance, SEALED, SELF_RATIFIED, Stored, VERSION, texts};
use super::terms::{Terms, compact, folded};
use crate::artifact::stamp::split_extension;
use crate::artifact::time::{self, Stated, Time, Zone};
use crate::artifact::{Mode, Stamp};
use crate::ids::{Digest, KeystoneId, RootPath};
use crate::rule::{Rule, Violation};
use crate::text::{clip, keyword, nfc};

#[derive(Clone, Debug)]
pub struct Row {
    pub id: KeystoneId,
    pub terms: Terms,
    pub stamped_at: String,
    pub is_sealed: bool,
    pub source_ref: RootPath,
    /// The row has no `v`: only the eight keys of the first format, and an id of any shape.
    pub is_legacy: bool,
    pub source_sha256: Option<Digest>,
    pub consent_refs: Vec<String>,
    pub follows: Vec<KeystoneId>,
    pub carried: Carried,
    pub conditions: Option<String>,
    /// The holds that the seal released.
    pub released: Vec<String>,
    pub revokes: Option<KeystoneId>,
    pub reason: Option<String>,
    pub signature: Option<String>,
    /// It claims the Captain's seal without a signature that counts, and has no effect.
    pub is_unverified: bool,
    /// The line as it is stored, unknown keys included.
    pub json: String,
}

/// What a row records of the Captain's answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    /// The conditions, or the reason.
    pub words: Option<String>,
    pub signature: Option<String>,
    /// The text of the joint that was answered, if the answer says.
    pub source_sha256: Option<String>,
    /// The file names of the holds that stood when it was sealed.
    pub released: Vec<String>,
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

impl Row {
    /// Reads and checks one line. The violation has no line number yet.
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
        let mut superseded = stored.also_supersedes;
        superseded.extend(texts(stored.supersedes).into_iter().map(KeystoneId::from));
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
            carried: stored.carried,
            conditions: stored.conditions,
            released: stored.released,
            revokes: stored.revokes,
            reason: stored.reason,
            signature: stored.signature,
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
    pub fn new(terms: Terms, provenance: Provenance, carried: Carried) -> Self {
        Self::made(&Stored {
            id: terms.id(),
            stamped_at: time::format(provenance.stamped_at),
            parties: terms.parties,
            agreement: terms.agreement,
            mode: terms.mode.as_str().into(),
            ratified_by: SELF_RATIFIED.into(),
            source_ref: provenance.source_ref,
            supersedes: json!(terms.superseded.first()),
            v: Some(VERSION),
            topic: Some(terms.topic),
            source_sha256: Some(provenance.source_sha256),
            consent_refs: provenance.consent_refs,
            follows: provenance.follows,
            also_supersedes: terms.superseded.into_iter().skip(1).collect(),
            carried,
            ..Stored::default()
        })
    }

    fn made(row: &impl Serialize) -> Self {
        Self::read(&compact(row)).expect("loom reads the rows that it makes")
    }

    /// Every key of the row, in its stored order.
    pub fn keys(&self) -> Map<String, Value> {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// Its own id, or for a revoking row that of the keystone that it revokes.
    pub fn keystone_id(&self) -> &KeystoneId {
        self.revokes.as_ref().unwrap_or(&self.id)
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
            ("id", Some(json!(self.terms.revocation_id(&self.id)))),
            ("ratified_by", Some(SEALED.into())),
            ("supersedes", Some(Value::Null)),
            ("also_supersedes", None),
            ("v", Some(VERSION.into())),
            ("topic", Some(self.terms.topic.as_str().into())),
            ("source_sha256", source.map(Value::from)),
            ("revokes", Some(json!(self.id))),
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
