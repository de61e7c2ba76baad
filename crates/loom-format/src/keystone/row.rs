//! One line of the ledger.

use std::sync::OnceLock;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::answer::{Proof, Ruling};
use super::stored::{Carried, Provenance, SEALED, SELF_RATIFIED, Stored, VERSION};
use super::terms::{Terms, compact, folded};
use crate::artifact::frame::Frame;
use crate::artifact::scope::{Scope, texts};
use crate::artifact::stamp::split_extension;
use crate::artifact::time::{self, Stated, Time, Zone};
use crate::artifact::{Code, Mode, Stamp};
use crate::ids::{Digest, KeystoneId, RootPath};
use crate::rule::{Rule, Violation};
use crate::text::{Wording, clip, keyword, nfc, safe_json};
use crate::trust::armored;

#[derive(Clone, Debug)]
pub struct Row {
    pub id: KeystoneId,
    pub terms: Terms,
    pub stamped_at: String,
    pub is_sealed: bool,
    pub source_ref: RootPath,
    /// The row has no `v`: only the eight keys of the first format, and an id of any shape.
    pub is_legacy: bool,
    /// It is from before format 2.
    pub is_old: bool,
    /// It has just been made, and is not from a ledger.
    pub(super) is_derived: bool,
    pub source_sha256: Option<Digest>,
    pub consent_refs: Vec<String>,
    pub follows: Vec<KeystoneId>,
    pub scope: Scope,
    pub carried: Carried,
    /// Those of every seal that it has had, one to a line.
    pub conditions: Option<String>,
    /// The same, each with the time of its seal. Empty until a second seal is taken in.
    seals: Vec<(Option<String>, String)>,
    pub leaves: Vec<String>,
    pub replaces: Vec<String>,
    pub effective_at: Option<String>,
    /// The holds that the seal released.
    pub released: Vec<String>,
    pub revokes: Option<KeystoneId>,
    pub reason: Option<String>,
    pub signature: Option<String>,
    /// It claims the Captain's seal without a signature that counts, and has no effect.
    pub is_unverified: bool,
    /// Why the Captain's answer counts. A ledger fills in this and the next two.
    pub proof: Option<Proof>,
    /// The parties whose signed consent it holds.
    pub signed_by: Vec<Code>,
    /// A party who has a key, and is not among those.
    pub lacks_signature: Option<Code>,
    wording: OnceLock<Box<Wording>>,
    /// The line as it is stored, unknown keys included.
    pub json: String,
}

fn mode(text: &str) -> Option<Mode> {
    let mut modes = [Mode::CourseMaintenance, Mode::DirectionChange].into_iter();
    modes.find(|mode| mode.as_str() == text).or_else(|| Mode::parse(text))
}

fn is_sealed(ratified_by: &str) -> Option<bool> {
    let exact = |text: &str| [SELF_RATIFIED, SEALED].contains(&text).then(|| text == SEALED);
    exact(ratified_by).or_else(|| exact(&keyword(ratified_by).replace('_', "-")))
}

fn listed(list: &[String]) -> Option<Value> {
    (!list.is_empty()).then(|| json!(list))
}

const TIME_KEY: &str = "effective_at";

/// A row's line without the time that loom puts at its end. It is the same on every clone.
pub fn timeless(json: &str) -> std::borrow::Cow<'_, str> {
    let parts = json
        .rsplit_once(",\"effective_at\":\"")
        .filter(|it| it.1.strip_suffix("\"}").is_some_and(|time| !time.contains('"')));
    parts.map_or(json.into(), |(start, _)| format!("{start}}}").into())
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

    /// The row that an answer carries. It has no effect until that answer is known to count.
    pub fn draft(json: &str) -> Option<Self> {
        let row = Self::read(json).ok()?;
        let is_plain = !(row.is_old || row.is_sealed || row.revokes.is_some());
        (is_plain && row.id == row.terms.id()).then_some(row)
    }

    /// Whether it is the Captain's own, with no agent as a party.
    pub fn is_captains(&self) -> bool {
        self.is_sealed && self.terms.codes() == [Code::CAPTAIN]
    }

    /// Whether it allows one change to locked files, and so is no rule.
    pub fn is_permit(&self) -> bool {
        self.terms.parties.len() == 1
            && self.terms.scope.as_ref().is_some_and(|it| !it.permits.is_empty())
    }

    fn read(json: &str) -> Result<Self, Violation> {
        if !json.starts_with('{') {
            return Err(not_a_row("it is not a JSON object"));
        }
        let stored: Stored<'_> = serde_json::from_str(json)
            .map_err(|error| not_a_row(error.to_string().split(" at line").next().unwrap_or("")))?;
        if let Some(version) = stored.v.filter(|version| !(1..=VERSION).contains(version)) {
            let message =
                format!("this row has format {version}, and this loom reads up to {VERSION}");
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
        let is_old = stored.v != Some(VERSION);
        let scope = stored.scope.if_any().filter(|_| !is_old);
        Ok(Self {
            id: stored.id,
            terms: Terms { name, parties, agreement, mode, topic, superseded, scope },
            is_old,
            is_derived: false,
            stamped_at: stored.stamped_at,
            is_sealed,
            source_ref: stored.source_ref,
            // Taking `v` off a row does not free it from its digest.
            is_legacy: stored.v.is_none() && stored.consent_refs.is_empty(),
            source_sha256: stored.source_sha256,
            consent_refs: stored.consent_refs,
            follows: stored.follows,
            scope: stored.scope,
            carried: stored.carried,
            seals: Vec::new(),
            leaves: stored.leaves,
            replaces: stored.replaces,
            effective_at: stored.effective_at,
            proof: None,
            signed_by: Vec::new(),
            lacks_signature: None,
            wording: OnceLock::new(),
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

    /// The row of a joint, as self-ratified. [`Self::sealed`] adds the Captain's answer. Terms that
    /// leave out the frame's scope are those of format 1, and so is their row.
    pub fn new(terms: Terms, provenance: Provenance, frame: &Frame) -> Self {
        let scope = terms.scope.as_deref().cloned().unwrap_or_else(|| Scope::of(frame));
        Self::made(&Stored {
            v: Some(if terms.scope == scope.if_any() { VERSION } else { 1 }),
            scope,
            carried: Carried { deferred: frame.open("Deferred"), revises: frame.revises.clone() },
            consents: provenance.consents,
            id: terms.id(),
            stamped_at: time::format(provenance.stamped_at),
            parties: terms.parties,
            agreement: terms.agreement,
            mode: terms.mode.as_str().into(),
            ratified_by: SELF_RATIFIED.into(),
            source_ref: provenance.source_ref,
            supersedes: json!(terms.superseded.first()),
            topic: Some(terms.topic),
            source_sha256: Some(provenance.source_sha256),
            consent_refs: provenance.consent_refs,
            follows: provenance.follows,
            also_supersedes: terms.superseded.into_iter().skip(1).collect(),
            ..Stored::default()
        })
    }

    fn made(row: &impl Serialize) -> Self {
        Self {
            is_derived: true,
            ..Self::read(&safe_json(&compact(row))).expect("loom reads the rows that it makes")
        }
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
        for (key, value) in [("signature", None), (TIME_KEY, None)].into_iter().chain(changes) {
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
            ("released", listed(&ruling.released)),
            ("leaves", listed(&ruling.leaves)),
            ("replaces", listed(&ruling.replaces)),
            ("signature", ruling.signature.as_deref().map(|it| armored(it).into())),
        ])
    }

    /// A copy with another signature, and the same time.
    pub fn signed(&self, signature: &str) -> Self {
        let signed = self.with([("signature", Some(armored(signature).into()))]);
        self.effective_at.as_ref().map_or_else(|| signed.clone(), |time| signed.effective(time))
    }

    /// A copy of a draft with the time of its joint.
    pub fn stamped(&self, time: Time) -> Self {
        match time::format(time) {
            same if same == self.stamped_at => self.clone(),
            other => self.with([("stamped_at", Some(other.into()))]),
        }
    }

    /// A copy of a row that is due, which says when it took effect.
    pub fn effective(&self, time: &str) -> Self {
        let json =
            format!("{},\"{TIME_KEY}\":{}}}", &self.json[..self.json.len() - 1], json!(time));
        Self { json, effective_at: Some(time.to_owned()), ..self.clone() }
    }

    /// The row by which the Captain revokes this one.
    pub fn revocation(&self, ruling: &Ruling) -> Self {
        let source = ruling.source_sha256.as_deref().or(self.source_sha256.as_deref());
        self.with([
            ("id", Some(json!(self.terms.revocation_id(&self.id)))),
            ("ratified_by", Some(SEALED.into())),
            ("supersedes", Some(Value::Null)),
            ("also_supersedes", None),
            ("consents", None),
            ("replaces", None),
            ("v", Some(if self.is_old { 1 } else { VERSION }.into())),
            ("topic", Some(self.terms.topic.as_str().into())),
            ("source_sha256", source.map(Value::from)),
            ("revokes", Some(json!(self.id))),
            ("reason", Some(ruling.words.as_deref().unwrap_or_default().into())),
            ("leaves", listed(&ruling.leaves)),
            ("signature", ruling.signature.as_deref().map(|it| armored(it).into())),
        ])
    }

    pub fn time(&self, zone: Zone) -> Option<Time> {
        Stated::parse(&self.stamped_at).map(|stated| stated.start(zone))
    }

    pub fn wording(&self) -> &Wording {
        self.wording.get_or_init(|| Wording::of(&self.terms.topic, &self.terms.agreement).into())
    }

    /// Takes in another copy of this row. The one with the best proof counts, then the bytewise
    /// smallest. What one seal has said, no other takes away.
    pub(super) fn absorb(&mut self, mut other: Self) {
        let rank = |it: &Self| {
            (
                !it.is_sealed,
                it.proof,
                it.lacks_signature.is_some(),
                usize::MAX - it.signed_by.len(),
                it.is_old,
            )
        };
        if (rank(&other), &other.json) < (rank(self), &self.json) {
            std::mem::swap(self, &mut other);
        }
        if !(self.proof.is_some() && other.proof.is_some() && self.terms == other.terms) {
            return;
        }
        let lists = [&mut self.released, &mut self.leaves, &mut self.replaces];
        for (own, more) in lists.into_iter().zip([&other.released, &other.leaves, &other.replaces])
        {
            *own = crate::sorted(own.iter().chain(more).cloned());
        }
        let seals = |it: &Self| match &it.seals[..] {
            [] => {
                Vec::from_iter(it.conditions.clone().map(|words| (it.effective_at.clone(), words)))
            }
            several => several.to_vec(),
        };
        self.seals = crate::sorted([seals(self), seals(&other)].concat());
        let mut seen = foldhash::HashSet::default();
        let words =
            Vec::from_iter(self.seals.iter().map(|it| &*it.1).filter(|it| seen.insert(*it)));
        self.conditions = (!words.is_empty()).then(|| words.join("\n"));
    }
}
