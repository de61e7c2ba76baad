//! `loom.yaml`, read and checked.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde_json::Value;

use super::{Agent, Config, FILE_NAME, MOST_BYTES, Paths};
use loom_format::artifact::time::Zone;
use loom_format::artifact::{Code, path};
use loom_format::rule::{Levels, Rule, Severity};
use loom_format::text::{self, TextError, clip, document, keyword, nearest};

impl Config {
    pub fn parse(bytes: &[u8], defaults: Paths) -> Result<Self, TextError> {
        if bytes.len() as u64 > MOST_BYTES {
            return Err(TextError::new(
                None,
                "it is larger than 1 MiB",
                "keep only settings in it",
            ));
        }
        let text = text::decode_lossy(bytes);
        let tree = document::yaml_as_text(&text)?;
        let top = Node { text: &text, key: FILE_NAME, line: 0, value: &tree };
        let mut config = Self { source: (*text).into(), ..Self::with_paths(defaults) };
        let known = [
            "paths",
            "worktrees",
            "ignore",
            "timezone",
            "rules",
            "agents",
            "captain",
            "high_stakes",
            "drift",
            "ipd",
        ];
        if let Some(node) = top.children()?.into_iter().find(|it| keyword(it.key) == "drift") {
            config.drift = super::drift::read(node)?;
        }
        for (key, node) in top.settings(&known)? {
            match key {
                "paths" => config.paths = paths(node, config.paths)?,
                "worktrees" => {
                    config.shares_worktrees = node.choice(&["shared", "separate"])? == "shared"
                }
                "ignore" => config.ignore = globs(node, false)?,
                "high_stakes" => {
                    config.high_stakes = (
                        globs(node, true)?,
                        node.items().iter().map(|it| it.value.to_string()).collect(),
                    )
                }
                "timezone" => config.zone = zone(node)?,
                "rules" => config.levels = levels(node)?,
                "agents" => config.roster = roster(node)?,
                "captain" => config.allowed_signers = signers(node)?,
                "drift" => {}
                _ => {
                    for (_, limit) in node.settings(&["pattern_limit"])? {
                        config.pattern_limit = limit.count()?;
                    }
                }
            }
        }
        Ok(config)
    }
}

/// A value with the key and line that an error should name.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    text: &'a str,
    pub(super) key: &'a str,
    line: usize,
    pub(super) value: &'a Value,
}

impl<'a> Node<'a> {
    pub(super) fn flaw(self, message: impl Into<String>, help: impl Into<String>) -> TextError {
        TextError::new(Some(self.line.max(1)), message, help)
    }

    fn unknown(self, what: &str, word: &str, known: &[&str]) -> TextError {
        let help = match nearest(word, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        self.flaw(format!("unknown {what} `{}`", clip(word, 60)), help)
    }

    fn children(self) -> Result<Vec<Self>, TextError> {
        let child = |(key, value): (&'a String, &'a Value)| {
            let mut lines = self.text.lines().enumerate().skip(self.line.saturating_sub(1));
            let has_key = |line: &str| line.split('#').next().is_some_and(|it| it.contains(&**key));
            let line = lines.find(|(_, line)| has_key(line)).map_or(self.line, |(at, _)| at + 1);
            Self { key, line, value, ..self }
        };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(entries) => Ok(entries.iter().map(child).collect()),
            _ => Err(self.flaw(
                format!("`{}` should hold keys and values", self.key),
                "write one `key: value` on each line",
            )),
        }
    }

    /// The children that have a value, each under the known key that it spells.
    pub(super) fn settings(
        self,
        known: &[&'static str],
    ) -> Result<Vec<(&'static str, Self)>, TextError> {
        let mut settings: Vec<(&'static str, Self)> = Vec::new();
        for child in self.children()? {
            let key = known.iter().find(|known| keyword(known) == keyword(child.key));
            let key = *key.ok_or_else(|| child.unknown("key", child.key, known))?;
            if settings.iter().any(|(earlier, _)| *earlier == key) {
                return Err(
                    child.flaw(format!("the key `{key}` is repeated"), "keep one of the two")
                );
            }
            settings.push((key, child));
        }
        settings.retain(|(_, child)| !child.value.is_null());
        Ok(settings)
    }

    pub(super) fn text(self) -> Result<&'a str, TextError> {
        let flaw = || self.flaw(format!("`{}` should be one value", self.key), "put it in quotes");
        self.value.as_str().map(str::trim).ok_or_else(flaw)
    }

    fn count(self) -> Result<usize, TextError> {
        let flaw =
            |_| self.flaw(format!("`{}` is not a whole number", self.key), "write digits only");
        self.text()?.replace('_', "").parse().map_err(flaw)
    }

    pub(super) fn choice(self, known: &[&'static str]) -> Result<&'static str, TextError> {
        let word = self.text()?;
        let found = known.iter().find(|known| keyword(known) == keyword(word));
        found.copied().ok_or_else(|| self.unknown("value", word, known))
    }

    /// A list, or one value standing for a list of one.
    pub(super) fn items(self) -> Vec<Self> {
        match self.value {
            Value::Array(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            _ => vec![self],
        }
    }
}

fn paths(node: Node<'_>, mut paths: Paths) -> Result<Paths, TextError> {
    for (key, setting) in node.settings(&["coord", "keystones", "inbox"])? {
        let written = setting.text()?.replace('\\', "/");
        let inside = path::join("", &written).filter(|it| !it.is_empty() && !path::is_in_lane(it));
        let inside = inside.ok_or_else(|| {
            let help = "give a path below the root; under _captain/, only _captain/inbox is open";
            setting.flaw(format!("`{key}` cannot be `{}`", clip(&written, 200)), help)
        })?;
        match key {
            "coord" => paths.coord = inside,
            "inbox" => paths.inbox = inside,
            _ if written.ends_with('/') => paths.keystones = inside + "/keystones.jsonl",
            _ => paths.keystones = inside,
        }
    }
    let all = [&paths.coord, &paths.keystones, &paths.inbox];
    let overlaps = |one: usize, other: usize| one != other && path::is_within(all[one], all[other]);
    if (0..3).any(|one| (0..3).any(|other| overlaps(one, other))) {
        return Err(node.flaw("one of the three paths lies in another", "keep them side by side"));
    }
    Ok(paths)
}

/// A blank is refused, since it would quietly take answers on trust.
fn signers(node: Node<'_>) -> Result<Option<String>, TextError> {
    let named =
        node.settings(&["allowed_signers"])?.pop().map(|(_, path)| path.text()).transpose()?;
    match named.filter(|path| !path.is_empty()) {
        Some(named) if path::join("", named).is_some_and(|it| path::is_in_lane(&it)) => Err(node
            .flaw(
                "`allowed_signers` is in the Captain's lane",
                "move it, or name it with --allowed-signers",
            )),
        None if !node.children()?.is_empty() => {
            Err(node.flaw("`allowed_signers` has no path", "name the signers file"))
        }
        named => Ok(named.map(str::to_owned)),
    }
}

pub(super) fn globs(node: Node<'_>, is_case_blind: bool) -> Result<GlobSet, TextError> {
    let flaw =
        |error: globset::Error| node.flaw(error.to_string(), "write a glob such as \"*.log\"");
    let mut set = GlobSetBuilder::new();
    for item in node.items() {
        let glob = text::nfc(item.text()?.trim_start_matches("./").trim_matches('/'));
        set.add(GlobBuilder::new(&glob).case_insensitive(is_case_blind).build().map_err(flaw)?);
    }
    set.build().map_err(flaw)
}

fn zone(node: Node<'_>) -> Result<Zone, TextError> {
    let name = node.text()?;
    Zone::parse(name).ok_or_else(|| {
        let help = match nearest(name, chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name())) {
            Some(near) if name.contains('/') => format!("did you mean `{near}`?"),
            _ => "write a name such as Europe/Paris, or an offset such as \"-07:00\"".to_owned(),
        };
        node.flaw(format!("unknown time zone `{}`", clip(name, 60)), help)
    })
}

fn levels(node: Node<'_>) -> Result<Levels, TextError> {
    let mut levels = Levels::default();
    if let Some(blank) = node.children()?.into_iter().find(|rule| rule.value.is_null()) {
        return Err(
            blank.flaw(format!("`{}` has no level", blank.key), "write error, warning or off")
        );
    }
    for (name, setting) in node.settings(&Rule::names().collect::<Vec<_>>())? {
        let Some(rule) = Rule::named(name) else { continue };
        let level = match setting.choice(&["error", "warning", "off", "warn", "false"])? {
            "error" => Some(Severity::Error),
            "warning" | "warn" => Some(Severity::Warning),
            _ => None,
        };
        if rule.explanation().severity == Severity::Error && level != Some(Severity::Error) {
            let help = "remove the line; only warnings can be raised or turned off";
            return Err(setting.flaw(format!("`{name}` is an error, and cannot be lowered"), help));
        }
        levels.0.insert(rule, level);
    }
    Ok(levels)
}

/// An agent's code as a person types it. The error says why it cannot be one.
pub fn agent_code(text: &str) -> Result<Code, String> {
    match Code::parse(&text.trim().to_ascii_uppercase()) {
        Some(code) if code.is_reserved() => Err(format!("the code `{code}` is reserved")),
        Some(code) => Ok(code),
        None => Err(format!(
            "`{}` is not a code: 2 to 16 letters and digits, starting with a letter",
            clip(text, 60)
        )),
    }
}

fn roster(node: Node<'_>) -> Result<BTreeMap<Code, Agent>, TextError> {
    let code = |at: Node<'_>, text: &str| {
        agent_code(text).map_err(|cause| at.flaw(cause, "use a code such as AZL"))
    };
    let mut roster = BTreeMap::new();
    if !node.value.is_object() {
        for item in node.items() {
            for name in item.text()?.split(',') {
                roster.insert(code(item, name)?, Agent::default());
            }
        }
        return Ok(roster);
    }
    for agent in node.children()? {
        let mut entry = Agent::default();
        for (key, setting) in agent.settings(&["role", "delegate_of"])? {
            if key == "role" {
                entry.role =
                    Some(setting.choice(&["architect", "engineer", "auditor", "validator"])?);
            } else {
                entry.delegate_of = Some(code(setting, setting.text()?)?);
            }
        }
        roster.insert(code(agent, agent.key)?, entry);
    }
    Ok(roster)
}
