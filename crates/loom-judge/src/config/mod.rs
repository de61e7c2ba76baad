//! A root's settings, and what they make of a file.

mod authority;
pub(crate) mod drift;
mod editing;
mod events;
mod file;
mod globs;
mod levels;
mod paths;
mod protection;
mod reader;
mod roster;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use authority::{Amendment, Sources};
use drift::{ModelNames, Settings};
pub use editing::{with_agent, with_models, with_retired, with_signers};
pub use file::schema;
use file::{File, Worktrees};
use globs::{PathGlobs, TopicGlobs};
use loom_format::artifact::scope::Document;
use loom_format::rule::Levels;
use loom_format::text::{self, document};
use loom_format::trust::charter::Charter;
use loom_format::trust::{Retired, Trust};
use loom_format::{Artifact, Code, Role, Rule, TextError, Zone, path};
pub use paths::Paths;
use reader::Node;
pub use roster::{Agent, AgentRole, agent_code};

pub const FILE_NAME: &str = "loom.yaml";
pub const ADOPTED_FILE_NAME: &str = "loom-adopted.txt";
pub const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub paths: Paths,
    /// The root is meant for all worktrees, so a linked one must not use its copy.
    pub shares_worktrees: bool,
    ignore: PathGlobs,
    pub zone: Zone,
    pub levels: Levels,
    pub roster: BTreeMap<Code, Agent>,
    pub retired: Retired,
    pub events: events::Events,
    /// The topics that are always critical.
    high_stakes: TopicGlobs,
    /// `None` if the drift guard is off.
    pub drift: Option<Settings>,
    /// `None` leaves the IPD engine its default.
    pub pattern_limit: Option<usize>,
    /// The signers file, as `loom.yaml` names it.
    pub allowed_signers: Option<String>,
    /// `captain: {unsigned: true}`.
    takes_unsigned: bool,
    /// [`Self::govern`] fills in this and the next three.
    pub trust: Arc<Trust>,
    pub charter: Arc<Charter>,
    /// It has no charter file, and so may be from before format 2.
    pub(crate) is_inherited: bool,
    pub amendment: Option<Arc<Amendment>>,
    /// The names in the file of adopted names.
    pub adopted: BTreeSet<String>,
}

impl Config {
    pub fn with_paths(paths: Paths) -> Self {
        Self { paths, ..Self::default() }
    }

    pub fn parse(bytes: &[u8], defaults: Paths) -> Result<Self, TextError> {
        if bytes.len() as u64 > MOST_BYTES {
            let help = "keep only settings in it";
            return Err(TextError::new(None, "it is larger than 1 MiB", help));
        }
        let text = text::decode(bytes)?;
        Self::of_tree(&text, &document::yaml_as_text(&text)?, defaults)
    }

    fn of_tree(text: &str, tree: &serde_json::Value, defaults: Paths) -> Result<Self, TextError> {
        let top = Node::top(FILE_NAME, text, tree);
        let file: File = top.read()?;
        let drift = file.drift.map_or(Ok(None), drift::Section::settings);
        let roster = file.agents.map(roster::Section::roster).transpose();
        let captain = file.captain.unwrap_or_default();
        let (takes_unsigned, signers) = (captain.takes_unsigned(), captain.signers());
        Ok(Self {
            drift: drift.map_err(top.blame("drift"))?,
            paths: file.paths.unwrap_or_default().over(defaults).map_err(top.blame("paths"))?,
            shares_worktrees: file.worktrees == Some(Worktrees::Shared),
            ignore: file.ignore.unwrap_or_default(),
            zone: file.timezone.unwrap_or_default().0,
            levels: file.rules.unwrap_or_default().0,
            roster: roster.map_err(top.blame("agents"))?.unwrap_or_default(),
            retired: file.retired.map(roster::Retirements::read).unwrap_or_default(),
            events: file.events.unwrap_or_default(),
            high_stakes: file.high_stakes.unwrap_or_default(),
            pattern_limit: file.ipd.and_then(|ipd| ipd.pattern_limit),
            allowed_signers: signers.map_err(top.blame("captain"))?,
            takes_unsigned,
            ..Self::default()
        })
    }

    pub fn read_adopted(&mut self, bytes: &[u8]) {
        let text = text::decode_lossy(bytes);
        let names = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("# "));
        self.adopted = names.map(|name| text::nfc(path::name(name)).into_owned()).collect();
    }

    pub fn models(&self) -> Option<&ModelNames> {
        self.drift.as_ref()?.models.as_ref()
    }

    /// The file of stops, which lies beside the ledger.
    pub fn stops_path(&self) -> String {
        path::join(path::folder(&self.paths.keystones), loom_format::keystone::stop::FILE_NAME)
            .unwrap_or_default()
    }

    /// The folder of the agreements' documents, which lies there too.
    pub fn documents_folder(&self) -> String {
        path::join(path::folder(&self.paths.keystones), "documents").unwrap_or_default()
    }

    /// The hash that a file must have, if this is the path of a document.
    pub fn document_at<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path::name(path))
            .filter(|name| Document::is_hash(name) && path::folder(path) == self.documents_folder())
    }

    pub fn is_high_stakes(&self, topic: &str) -> bool {
        if self.high_stakes.is_empty() {
            return false;
        }
        // Another spelling of the topic is no way round a glob.
        self.high_stakes.is_match(topic) || self.high_stakes.is_loose_match(topic)
    }

    /// Why a topic's stakes are high, as the drift guard words it.
    pub fn stakes_of(&self, topic: &str) -> Option<&'static str> {
        self.is_high_stakes(topic).then_some("the topic is high-stakes")
    }

    /// The agents who have one of these roles and are not retired.
    pub fn with_role(&self, is_wanted: impl Fn(AgentRole) -> bool) -> Vec<Code> {
        let holders =
            self.roster.iter().filter(|it| it.1.role.is_some_and(&is_wanted)).map(|it| *it.0);
        self.retired.stand_ins(holders)
    }

    /// Whether an agent's role lets it give the verdict of this TYPE.
    pub fn may_give(&self, agent: Code, verdict: &str) -> bool {
        let role = self.roster.get(&agent).and_then(|agent| agent.role);
        role.is_some_and(|role| role.may_give(verdict))
    }

    /// Whether files that were read under `other` settings need not be read again.
    pub fn receives_like(&self, other: &Self) -> bool {
        (&self.paths, &self.adopted, &self.roster, &self.high_stakes)
            == (&other.paths, &other.adopted, &other.roster, &other.high_stakes)
    }

    /// Differs between any two settings under which a file could be read differently.
    pub fn fingerprint(&self) -> impl std::hash::Hash {
        (self.protection().to_string(), &self.adopted)
    }

    /// All that a path says of the file there.
    pub fn name(&self, path: String) -> Artifact {
        let is_in_inbox = path::is_within(&path, &self.paths.inbox);
        Artifact::named(path, is_in_inbox)
    }

    /// A file as this root takes it.
    pub fn receive(&self, mut file: Artifact) -> Artifact {
        let stamped = file.stamp.as_ref().zip(file.author());
        if stamped.is_some_and(|(stamp, code)| self.may_give(code, stamp.kind.as_str())) {
            file.violations.retain(|violation| violation.rule != Rule::Authority);
        }
        file.is_critical |= !self.high_stakes.is_empty() && self.is_high_stakes(&file.topic());
        // The Captain's sound answers and loom's notices are never set aside.
        let is_exempt = file.is_in_inbox
            && file.violations.is_empty()
            && matches!(file.role, Role::Void | Role::Notice);
        if !is_exempt && self.adopted.contains(&file.name) { file.adopted() } else { file }
    }

    /// Whether a path lies in coord or the inbox, and neither it nor a folder above it is skipped.
    pub fn is_scanned(&self, mut path: &str) -> bool {
        while path != self.paths.coord && path != self.paths.inbox {
            if path.is_empty() || self.skips(path) {
                return false;
            }
            path = path::folder(path);
        }
        true
    }

    /// Whether a file or folder is passed over without a word.
    pub fn skips(&self, path: &str) -> bool {
        path::is_passed_over(path::name(path)) || self.ignores(path)
    }

    /// Whether an `ignore:` glob matches a file or folder: by its name, or by its path from the
    /// root, from coord or from the inbox.
    fn ignores(&self, path: &str) -> bool {
        if self.ignore.is_empty() {
            return false;
        }
        let path = text::nfc(path);
        let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
        let forms = [below(&self.paths.coord), below(&self.paths.inbox)].into_iter().flatten();
        forms.chain([&path, path::name(&path)]).any(|it| self.ignore.is_match(it))
    }
}
