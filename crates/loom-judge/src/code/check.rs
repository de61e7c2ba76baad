//! What a change to the code breaks. Only what it brings is judged, never what was there.

use std::borrow::Cow;

use foldhash::HashMap;
use loom_format::artifact::permit::Permit;
use loom_format::rule::Levels;
use loom_format::text::{clip, decode_lossy, tidy};
use loom_format::{Code, Finding, KeystoneId, Ledger, Result, Row, Rule, Violation, reach};
use regex::Regex;
use serde::Serialize;

use super::claims::Claim;
use super::{Governor, bounds};

/// Of more forbidden lines in one file, only the number is told.
const MOST_LINES: usize = 20;

/// A file as git has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub mode: String,
    pub object: String,
}

impl Version {
    pub fn is_submodule(&self) -> bool {
        self.mode.starts_with("16")
    }

    fn is_plain(&self) -> bool {
        self.mode.starts_with("10")
    }
}

/// A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// From the top of the repository, in NFC.
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Change {
    /// Its path as globs take it.
    pub fn key(&self) -> Cow<'_, str> {
        let is_folder = self.old.iter().chain(&self.new).any(Version::is_submodule);
        if is_folder { format!("{}/", self.path).into() } else { self.path.as_str().into() }
    }

    fn in_words(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "is added",
            (_, None) => "is deleted or renamed",
            (Some(old), Some(new)) if old.is_plain() && !new.is_plain() => "becomes a link",
            (Some(old), Some(new)) if old.object == new.object => "changes its mode",
            _ => "is changed",
        }
    }
}

/// What git has.
pub trait Objects {
    fn bytes(&self, version: &Version) -> Result<Vec<u8>>;
    /// How a permit names a file's content, or its absence.
    fn state(&self, version: Option<&Version>) -> Result<String>;
}

pub struct Inputs<'a> {
    pub ledger: &'a Ledger,
    pub levels: &'a Levels,
    pub governors: &'a [Governor<'a>],
    pub changes: &'a [Change],
    /// What the other parents of a merge had changed already.
    pub merged: &'a [Change],
    /// The live claims of agents other than the change's author.
    pub claims: &'a [&'a Claim],
    pub objects: &'a dyn Objects,
}

#[derive(Debug, Serialize)]
pub struct Breach {
    #[serde(flatten)]
    pub finding: Finding,
    pub id: Option<KeystoneId>,
    pub agreement: Option<String>,
    /// The forbidden line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|it| it.strip_suffix('\r').unwrap_or(it))
}

/// The same test as git's, once any byte order mark has had its say.
pub fn is_binary(bytes: &[u8]) -> bool {
    decode_lossy(&bytes[..bytes.len().min(8000)]).contains('\0')
}

/// The number and the text of each line that one of the patterns matches.
pub fn matching(patterns: &[Regex], bytes: &[u8]) -> Vec<(usize, String)> {
    let text = decode_lossy(bytes);
    let numbered = (1..).zip(lines(text.strip_suffix('\n').unwrap_or(&text)));
    let found =
        numbered.filter(|it| !text.is_empty() && patterns.iter().any(|own| own.is_match(it.1)));
    found.map(|(number, line)| (number, line.to_owned())).collect()
}

/// Lines that may be there once more each. Indentation makes no line a new one.
#[derive(Default)]
struct Allowance(HashMap<String, usize>);

impl Allowance {
    fn grant(&mut self, lines: Vec<(usize, String)>) {
        lines.iter().for_each(|it| *self.0.entry(it.1.trim().to_owned()).or_default() += 1);
    }

    fn spend(&mut self, line: &str) -> bool {
        self.0.get_mut(line.trim()).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}

/// The changes to a file that the Captain has permitted.
pub fn permits<'a>(ledger: &'a Ledger, path: &'a str) -> impl Iterator<Item = &'a Permit> {
    let sealed = ledger.all().filter(|&at| ledger[at].is_permit() && ledger[at].is_sealed);
    sealed
        .filter(|&at| ledger.is_in_force(at))
        .flat_map(|at| &ledger[at].scope.permits)
        .filter(move |it| it.path == path)
}

/// Whether the Captain has permitted a file to go from one state to the other, in one step or several.
pub fn is_permitted(ledger: &Ledger, path: &str, from: &str, to: &str) -> bool {
    let steps = Vec::from_iter(permits(ledger, path));
    let next = |state| steps.iter().filter(move |it| it.from == state).map(|it| &*it.to);
    reach([from], next).contains(&to)
}

impl Inputs<'_> {
    fn breach(&self, path: &str, row: Option<&Row>, violation: Violation) -> Option<Breach> {
        Some(Breach {
            finding: self.levels.finding(path, violation)?,
            id: row.map(|it| it.id.clone()),
            agreement: row.map(|it| it.terms.agreement.clone()),
            text: None,
        })
    }

    /// The forbidden lines of a file before and after. A text does not become binary by gaining a NUL.
    fn sides(&self, patterns: &[Regex], change: &Change) -> Result<[Vec<(usize, String)>; 2]> {
        let read = |side: &Option<Version>| {
            side.as_ref().filter(|it| it.is_plain()).map(|it| self.objects.bytes(it)).transpose()
        };
        let sides = [read(&change.old)?, read(&change.new)?];
        let is_text = sides.iter().flatten().any(|it| !it.is_empty() && !is_binary(it));
        Ok(sides
            .map(|it| it.filter(|_| is_text).map(|it| matching(patterns, &it)).unwrap_or_default()))
    }

    /// The lines that a change adds. Those of a deleted file go into `moved`.
    fn added(
        &self,
        patterns: &[Regex],
        change: &Change,
        moved: &mut Allowance,
    ) -> Result<Vec<(usize, String)>> {
        let ([old, mut new], mut own) = (self.sides(patterns, change)?, Allowance::default());
        if change.new.is_none() { moved } else { &mut own }.grant(old);
        new.retain(|it| !own.spend(&it.1));
        Ok(new)
    }

    fn forbidden(&self, governor: &Governor<'_>, changes: &[&Change]) -> Result<Vec<Breach>> {
        let row = governor.row;
        let patterns = match bounds::patterns(&row.scope.forbid) {
            Ok(patterns) if patterns.is_empty() => return Ok(Vec::new()),
            Ok(patterns) => patterns,
            Err(it) => {
                let message = format!("{} cannot be checked: {}", row.id, it.message);
                let violation = Rule::Bounds.at(None, message, "replace that keystone");
                return Ok(Vec::from_iter(self.breach(&changes[0].path, Some(row), violation)));
            }
        };
        let [mut moved, mut merged] = <[Allowance; 2]>::default();
        for change in self.merged.iter().filter(|it| governor.globs.cover(&it.key())) {
            merged.grant(self.added(&patterns, change, &mut Allowance::default())?);
        }
        let added = changes.iter().map(|it| self.added(&patterns, it, &mut moved));
        let (added, mut breaches) = (added.collect::<Result<Vec<_>>>()?, Vec::new());
        for (change, mut lines) in changes.iter().zip(added) {
            lines.retain(|it| {
                !(merged.spend(&it.1) || (change.old.is_none() && moved.spend(&it.1)))
            });
            let more = lines.drain(lines.len().min(MOST_LINES)..).count();
            for (place, (number, text)) in lines.into_iter().enumerate() {
                let pattern =
                    patterns.iter().find(|it| it.is_match(&text)).map_or("", Regex::as_str);
                let rest = if more > 0 && place + 1 == MOST_LINES {
                    format!(", and so do {more} more below it")
                } else {
                    String::new()
                };
                let message = format!("this line breaks {}: \"{}\"", row.id, row.terms.agreement);
                let help = format!(
                    "it matches `{pattern}`{rest}; write it another way, or propose a new agreement on `{}`",
                    row.terms.topic
                );
                let breach =
                    self.breach(&change.path, Some(row), Rule::Forbidden.at(number, message, help));
                breaches
                    .extend(breach.map(|it| Breach { text: Some(clip(&text, 300).into()), ..it }));
            }
        }
        Ok(breaches)
    }

    /// Whether a change to a locked file has neither a permit nor a parent of the merge behind it.
    pub fn lacks_permit(&self, change: &Change) -> Result<bool> {
        let same_file = self.merged.iter().filter(|it| it.path == change.path);
        if same_file.clone().any(|it| it.new == change.new) {
            return Ok(false);
        }
        let to = self.objects.state(change.new.as_ref())?;
        for start in [&change.old].into_iter().chain(same_file.map(|it| &it.new)) {
            if is_permitted(self.ledger, &change.path, &self.objects.state(start.as_ref())?, &to) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn locked(&self, row: &Row, change: &Change) -> Option<Breach> {
        let message = format!(
            "this file {}, and {} locks it: \"{}\"",
            change.in_words(),
            row.id,
            row.terms.agreement
        );
        let help = "undo the change, or stage it and ask the Captain with `loom permit PATH REASON`; a permit covers one exact content";
        self.breach(&change.path, Some(row), Rule::Locked.at(None, message, help))
    }

    fn claimed(&self, change: &Change) -> Option<Breach> {
        let claim = self.claims.iter().find(|it| it.globs.cover(&change.key()))?;
        let is_merged = self.merged.iter().any(|it| it.path == change.path && it.new == change.new);
        let help = format!("tell {} with `loom send`, or wait until it is released", claim.agent);
        let message = format!("this file is claimed: {}", claim.in_words());
        self.breach(&change.path, None, Rule::Claimed.at(None, message, help))
            .filter(|_| !is_merged)
    }

    /// A seal that no longer counts, as when the charter is gone, must not open what it had shut.
    fn in_doubt(&self) -> impl Iterator<Item = Breach> {
        let rows = self
            .ledger
            .unverified
            .iter()
            .filter(|it| it.revokes.is_none() && self.ledger.get(&it.id).is_none());
        let binding = rows.filter(|it| it.scope.lock || !it.scope.forbid.is_empty());
        binding.filter_map(Governor::of).filter_map(|Governor { row, globs }| {
            let change = self.changes.iter().find(|it| globs.cover(&it.key()))?;
            let message = format!(
                "{} would govern this file, but its seal does not count: \"{}\"",
                row.id,
                tidy(&row.terms.agreement)
            );
            self.breach(
                &change.path,
                Some(row),
                Rule::SealSignature.at(None, message, "`loom validate` says why"),
            )
        })
    }

    /// In order of file and line.
    pub fn breaches(&self) -> Result<Vec<Breach>> {
        let mut breaches = Vec::from_iter(self.in_doubt());
        for change in self.changes {
            let lock = self.governors.iter().find(|it| it.locks() && it.globs.cover(&change.key()));
            if let Some(lock) = lock
                && self.lacks_permit(change)?
            {
                breaches.extend(self.locked(lock.row, change));
            }
            breaches.extend(self.claimed(change));
        }
        for governor in self.governors.iter().filter(|it| !it.row.scope.forbid.is_empty()) {
            let own =
                Vec::from_iter(self.changes.iter().filter(|it| governor.globs.cover(&it.key())));
            breaches.extend(
                (!own.is_empty())
                    .then(|| self.forbidden(governor, &own))
                    .transpose()?
                    .into_iter()
                    .flatten(),
            );
        }
        breaches.sort_by(|one, other| one.finding.cmp(&other.finding));
        Ok(breaches)
    }
}

/// The claims that a change by this agent would trespass on. A delegate works under its principal's.
pub fn others<'a>(
    claims: &'a [Claim],
    config: &crate::config::Config,
    agent: Option<Code>,
) -> Vec<&'a Claim> {
    let principal = agent.and_then(|it| config.roster.get(&it)?.delegate_of);
    claims
        .iter()
        .filter(|it| it.is_live() && ![agent, principal].contains(&Some(it.agent)))
        .collect()
}
