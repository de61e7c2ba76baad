//! The charter: who may seal, the agents' keys, and the settings that protect. Each version is one
//! line, signed with a key of the version before it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::signers::{self, Signer, bare};
use crate::artifact::Code;
use crate::ids::Digest;
use crate::rule::{Rule, Violation};
use crate::text::{decode_lossy, is_skipped, safe_json};

pub const FILE_NAME: &str = "loom-charter.jsonl";

/// What one version says. The order of the fields is that of the stored keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// The versions that it follows: none for the first, and several after a merge.
    pub previous: Vec<Digest>,
    /// Random, so that no version of another root fits this one.
    pub root: String,
    /// Lines of a signers file.
    pub signers: Vec<String>,
    pub agents: BTreeMap<Code, String>,
    /// In the form of `loom.yaml`.
    pub settings: Value,
    pub adopted: BTreeSet<String>,
    /// Hashes of the rows, answers and stops that counted before this version, and would not
    /// under it. They go on counting.
    pub accepted: BTreeSet<Digest>,
}

fn statement_of(text: &Value) -> String {
    json!(["loom/2", "charter", text]).to_string()
}

impl Text {
    /// The bytes that are signed. Their hash is the version's id.
    pub fn statement(&self) -> String {
        statement_of(&json!(self))
    }

    pub fn line(&self, signature: &str) -> String {
        safe_json(&json!({"v": 2, "charter": self, "signature": bare(signature)}).to_string())
            .into()
    }
}

#[derive(Clone, Debug)]
struct Version {
    id: Digest,
    text: Text,
    signers: Vec<Signer>,
    statement: String,
    signature: String,
    /// Its line in the root's file, if it is there.
    number: Option<usize>,
}

impl Version {
    fn read(line: &str) -> Option<Self> {
        let line: Value = serde_json::from_str(line).ok()?;
        let (text, statement) =
            (Text::deserialize(&line["charter"]).ok()?, statement_of(&line["charter"]));
        let signers = text.signers.iter().filter_map(|it| signers::listed(it)).collect();
        let signature = line["signature"].as_str()?.to_owned();
        Some(Self { id: Digest::of(&statement), text, signers, statement, signature, number: None })
    }

    fn is_signed_by(&self, signers: &[Signer]) -> bool {
        super::check(signers, &self.statement, &self.signature).is_ok()
    }
}

/// The versions that count.
#[derive(Clone, Debug, Default)]
pub struct Charter {
    /// Each after those that it follows.
    versions: Vec<Version>,
    /// Why nothing may be ratified: the root's file lacks the charter that is known, or has two.
    pub mismatch: Option<&'static str>,
    /// The root's file lacks a later version that is known.
    pub is_behind: bool,
    /// It counts versions that were not known before.
    pub has_news: bool,
    pub violations: Vec<Violation>,
}

fn lines(bytes: &[u8]) -> Vec<(usize, Option<Version>)> {
    let text = decode_lossy(bytes);
    let numbered = (1..).zip(text.lines().map(str::trim)).filter(|it| !is_skipped(it.1));
    numbered.map(|(number, line)| (number, Version::read(line))).collect()
}

impl Charter {
    /// `known` is a copy from a place that agents do not write to. It counts whatever `found` says.
    pub fn read(known: &[u8], found: &[u8]) -> Self {
        let mut charter = Self::default();
        charter.take(lines(known).into_iter().filter_map(|it| it.1).collect());
        let (found, pinned) = (lines(found), charter.versions.len());
        let mut candidates = Vec::from_iter(found.iter().filter_map(|it| it.1.clone()));
        candidates.retain(|it| charter.get(&it.id).is_none());
        let firsts = candidates
            .iter()
            .filter(|it| it.text.previous.is_empty() && it.is_signed_by(&it.signers));
        if pinned == 0 && BTreeSet::from_iter(firsts.map(|it| &it.id)).len() > 1 {
            charter.mismatch =
                Some("it holds two charters, and nothing says which is the Captain's");
            return charter;
        }
        charter.take(candidates);
        charter.has_news = charter.versions.len() > pinned;
        for (number, read) in &found {
            let is_it = |it: &&mut Version| {
                read.as_ref().is_some_and(|read| {
                    read.id == it.id
                        && (read.signature == it.signature || read.is_signed_by(&it.signers))
                })
            };
            match charter.versions.iter_mut().find(is_it) {
                Some(version) => version.number = Some(*number),
                None => charter.violations.push(Rule::Charter.at(
                    *number,
                    "this line has no effect: it is no version that the Captain signed with a key of the one before",
                    "restore the line from version control, or delete it",
                )),
            }
        }
        charter.is_behind = charter.versions.iter().any(|it| it.number.is_none());
        charter.mismatch = match charter.versions.first() {
            Some(first) if first.number.is_some() => None,
            Some(_) if found.is_empty() => Some("the charter is gone"),
            Some(_) => Some("it is not the charter that this root had"),
            None => (!found.is_empty()).then_some("it holds no charter that can be verified"),
        };
        charter
    }

    /// Adds each version that follows from those that count, in an order that line order has no say in.
    fn take(&mut self, mut candidates: Vec<Version>) {
        candidates.sort_by(|one, other| one.id.cmp(&other.id));
        while let Some(at) = candidates.iter().position(|it| self.may_follow(it)) {
            self.versions.push(candidates.remove(at));
        }
    }

    fn may_follow(&self, version: &Version) -> bool {
        let previous =
            version.text.previous.iter().map(|id| self.get(id)).collect::<Option<Vec<_>>>();
        match previous.as_deref() {
            None => false,
            Some([]) => self.versions.is_empty() && version.is_signed_by(&version.signers),
            Some(previous) => {
                // A key that has been dropped cannot start a branch from the time when it was listed.
                let mut signers = self.signers();
                signers.retain(|it| previous.iter().any(|before| before.signers.contains(it)));
                self.get(&version.id).is_none() && version.is_signed_by(&signers)
            }
        }
    }

    fn get(&self, id: &Digest) -> Option<&Version> {
        self.versions.iter().find(|it| it.id == *id)
    }

    /// The versions that no other follows. There are several if two clones changed the charter.
    fn heads(&self) -> Vec<&Version> {
        let followed = BTreeSet::from_iter(self.versions.iter().flat_map(|it| &it.text.previous));
        let mut heads =
            Vec::from_iter(self.versions.iter().filter(|it| !followed.contains(&it.id)));
        heads.sort_by_key(|it| &it.id);
        heads
    }

    /// The keys of the heads, less any that a branch has dropped.
    pub fn signers(&self) -> Vec<Signer> {
        let (heads, mut signers) = (self.heads(), Vec::new());
        for signer in heads.iter().flat_map(|head| &head.signers) {
            let has_dropped = |head: &&Version| {
                !head.signers.contains(signer)
                    && self.history(head).any(|it| it.signers.contains(signer))
            };
            if !signers.contains(signer) && !heads.iter().any(has_dropped) {
                signers.push(signer.clone());
            }
        }
        signers
    }

    fn history<'a>(&'a self, head: &'a Version) -> impl Iterator<Item = &'a Version> {
        let ids = crate::reach([&head.id], |id| {
            self.get(id).into_iter().flat_map(|it| &it.text.previous)
        });
        ids.into_iter().filter_map(|id| self.get(id))
    }

    /// A next version that changes nothing. `None` if there is no charter. Of several heads it has
    /// every agent, each with its newest key, and the settings of the first.
    pub fn next(&self) -> Option<Text> {
        let heads = self.heads();
        let mut agents = BTreeMap::new();
        for (code, key) in self
            .agent_keys()
            .filter(|(code, key)| heads.iter().any(|it| it.text.agents.get(code) == Some(key)))
        {
            agents.insert(*code, key.clone());
        }
        Some(Text {
            previous: heads.iter().map(|it| it.id.clone()).collect(),
            signers: self.signers().iter().map(Signer::line).collect(),
            agents,
            accepted: BTreeSet::new(),
            ..heads.first()?.text.clone()
        })
    }

    /// Every key that an agent has had, oldest first and each once.
    pub(super) fn agent_keys(&self) -> impl Iterator<Item = (&Code, &String)> {
        let mut seen = BTreeSet::new();
        self.versions.iter().flat_map(|it| &it.text.agents).filter(move |it| seen.insert(*it))
    }

    pub(super) fn accepted(&self) -> impl Iterator<Item = &Digest> {
        self.versions.iter().flat_map(|it| &it.text.accepted)
    }

    /// Whether one of these keys has signed a latest version.
    pub fn is_vouched_for(&self, signers: &[Signer]) -> bool {
        self.heads().iter().any(|head| head.is_signed_by(signers))
    }

    /// The versions that count, as the text of a file.
    pub fn text(&self) -> String {
        let line = |it: &Version| {
            let text = &serde_json::from_str::<Value>(&it.statement).unwrap_or_default()[2];
            safe_json(&json!({"v": 2, "charter": text, "signature": it.signature}).to_string())
                .into_owned()
                + "\n"
        };
        self.versions.iter().map(line).collect()
    }
}
