//! `agent add`: an agent's place on the roster, its key, and its worktree.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::text::decode_lossy;
use loom_format::trust::{Basis, listed};
use loom_format::{Code, Error, Result};
use loom_judge::config::{self, Config};
use serde::Serialize;

use super::charter;
use crate::store::agent_key::{self, AgentKey};
use crate::store::git::Repository;
use crate::store::{Root, ssh};
use crate::{identity, refuse};

/// Which key the agent gets.
pub enum KeyChoice {
    /// The one that it has, else a new one.
    Any,
    New,
    /// One whose private half is elsewhere, by its `.pub` file.
    Public(PathBuf),
}

#[derive(Serialize)]
pub struct Added {
    pub agent: Code,
    /// Whether its consents must be signed. That takes a charter.
    pub has_key: bool,
    /// Its private key, if this account has that.
    pub key: Option<PathBuf>,
    /// The linked worktree that is now bound to it.
    pub worktree: Option<PathBuf>,
}

pub fn add(
    root: &Root,
    agent: Code,
    choice: &KeyChoice,
    captains_key: Option<&Path>,
) -> Result<Added> {
    identity::require_captain("add an agent")?;
    add_in(root, agent, choice, captains_key, identity::linked_worktree().as_ref())
}

/// A root in which nobody else has taken part gets a roster, so that a slip in a code is caught.
pub(crate) fn with_roster(root: &Root, agent: Code) -> Result<Root> {
    let is_first = || {
        Ok::<_, Error>(
            crate::agent::known_codes(root, &crate::Loom::read(root.clone()).judge()?)
                .iter()
                .all(|&it| it == agent || it.is_reserved()),
        )
    };
    if root.config.roster.is_empty() && is_first()? {
        let old =
            decode_lossy(&fs::read(root.at(config::FILE_NAME)).unwrap_or_default()).into_owned();
        let new = config::with_agent(&old, agent);
        Config::parse(new.as_bytes(), root.config.paths.clone())
            .map_or(Ok(()), |_| root.replace(config::FILE_NAME, new.as_bytes()))?;
    }
    root.reopen()
}

pub(crate) fn add_in(
    root: &Root,
    agent: Code,
    choice: &KeyChoice,
    captains_key: Option<&Path>,
    worktree: Option<&Repository>,
) -> Result<Added> {
    if root.config.retired.contains(agent) {
        return refuse(
            format!("{agent} is retired, and that is final"),
            "give the new agent another code",
        );
    }
    match root.config.trust.basis {
        Basis::Charter => give_key(root, agent, choice, captains_key)?,
        _ if root.config.trust.is_enrolled() || !matches!(choice, KeyChoice::Any) => {
            return refuse(
                "an agent's key goes into the charter, and this root has none",
                "run `loom captain init` first",
            );
        }
        _ if !list_in_settings(root, agent)? => {
            return refuse(
                "loom.yaml cannot simply be added to",
                format!("put {agent} under `agents:`, and run this again"),
            );
        }
        _ => {}
    }
    let worktree = worktree.filter(|it| it.is_linked());
    worktree.iter().try_for_each(|it| identity::bind(it, Some(agent)))?;
    let worktree = worktree.map(|it| it.work_tree.clone());
    let public = root.reopen()?.config.trust.key_of(agent).map(|it| it.public());
    let key = public
        .as_ref()
        .and_then(|it| agent_key::path_of(agent, it).ok())
        .filter(|path| path.exists());
    Ok(Added { agent, has_key: public.is_some(), key, worktree })
}

fn give_key(
    root: &Root,
    agent: Code,
    choice: &KeyChoice,
    captains_key: Option<&Path>,
) -> Result<()> {
    let Some(captains_key) = captains_key else {
        return refuse(
            "only the Captain can add an agent, and that takes the Captain's key",
            "give --key PATH, or set LOOM_KEY",
        );
    };
    let made = match choice {
        // Binding another worktree is the Captain's act too, though the charter stays as it is.
        KeyChoice::Any if root.config.trust.has_key(agent) => {
            return super::try_key(root, captains_key);
        }
        KeyChoice::Public(_) => None,
        _ => Some(AgentKey::generate()?),
    };
    let public = match (choice, &made) {
        (KeyChoice::Public(path), _) => ssh::public_half(path)?,
        (_, made) => made.as_ref().map(AgentKey::public).transpose()?.unwrap_or_default(),
    };
    let mut text = charter::unchanged(root)?;
    let is_captains = root.config.trust.signers.iter().any(|it| it.public() == public);
    if listed(&format!("{agent} {public}")).is_none()
        || is_captains
        || text.agents.iter().any(|it| *it.0 != agent && *it.1 == public)
    {
        return refuse(
            "that key is someone else's, or is not an Ed25519 or ECDSA key",
            "make the agent one with `ssh-keygen -t ed25519`",
        );
    }
    text.agents.insert(agent, public);
    let mut config = root.config.clone();
    if !config.roster.is_empty() {
        config.roster.entry(agent).or_default();
    }
    text.settings = config.protection();
    let text = charter::draft(root, text)?.text;
    let line = text.line(&ssh::sign(captains_key, &text.statement())?);
    charter::sign_in(root, &text, &[line], || {
        made.iter().try_for_each(|key| key.save(agent).map(drop))
    })?;
    // The charter has it on the roster whatever loom.yaml says, so that edit is only for readers.
    list_in_settings(root, agent).map(drop)
}

/// Whether the roster in `loom.yaml` lets the agent take part, once it has been added there if need be.
fn list_in_settings(root: &Root, agent: Code) -> Result<bool> {
    let old = decode_lossy(&fs::read(root.at(config::FILE_NAME)).unwrap_or_default()).into_owned();
    let lets_in = |text: &str| {
        let settings = Config::parse(text.as_bytes(), root.config.paths.clone());
        settings.is_ok_and(|it| it.roster.is_empty() || it.roster.contains_key(&agent))
    };
    match config::with_agent(&old, agent) {
        _ if lets_in(&old) => Ok(true),
        new if lets_in(&new) => root.replace(config::FILE_NAME, new.as_bytes()).map(|()| true),
        _ => Ok(false),
    }
}
