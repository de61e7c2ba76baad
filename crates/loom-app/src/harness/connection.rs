//! Which agent a harness is in a worktree. That is kept in git's own folder, so no committed file says it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use loom_format::artifact::time;
use loom_format::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Harness, files, memory};
use crate::environment::working_folder;
use crate::store::git::Repository;
use crate::store::read::if_there;
use crate::{Root, identity};

/// Clients start an MCP server without these, so those that were set at setup are kept.
const VARIABLES: [&str; 7] = [
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "LOOM_ALLOWED_SIGNERS",
    "LOOM_AGENT_KEY",
    "LOOM_MODELS",
    "HF_HOME",
];

static RUNNING: OnceLock<Harness> = OnceLock::new();

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub agent: Code,
    /// The root, unless it is found from the worktree.
    pub root: Option<PathBuf>,
    pub variables: BTreeMap<String, PathBuf>,
}

/// Says which harness has started this process.
pub fn run_by(harness: Harness) {
    _ = RUNNING.set(harness);
}

impl Connection {
    pub(super) fn new(root: &Root, worktree: &Repository, agent: Code) -> Self {
        let set = |name: &str| {
            Some((name.to_owned(), std::path::absolute(std::env::var_os(name)?).ok()?))
        };
        let mut variables = BTreeMap::from_iter(VARIABLES.into_iter().filter_map(set));
        variables.extend(root.signers.clone().map(|it| ("LOOM_ALLOWED_SIGNERS".to_owned(), it)));
        let is_found = Root::folder(Some(&worktree.work_tree)).is_ok_and(|it| it == root.folder);
        Self { agent, root: (!is_found).then(|| root.folder.clone()), variables }
    }

    fn file(worktree: &Repository, harness: Harness) -> PathBuf {
        worktree.git_dir.join(format!("loom-{}.json", harness.name()))
    }

    pub fn of(worktree: &Repository, harness: Harness) -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::file(worktree, harness)).ok()?).ok()
    }

    /// That of the harness which has started this process, or in whose shell it runs.
    pub fn current() -> Option<Self> {
        let is_around =
            |it: &Harness| it.shell_variable().is_some_and(|name| std::env::var_os(name).is_some());
        let around = Harness::ALL
            .into_iter()
            .filter(|it| RUNNING.get().map_or_else(|| is_around(it), |own| own == it));
        let worktree = Repository::around(&working_folder()?)?;
        around.into_iter().find_map(|it| Self::of(&worktree, it))
    }

    pub(super) fn keep(new: Option<&Self>, worktree: &Repository, harness: Harness) -> Result<()> {
        let file = Self::file(worktree, harness);
        let done = match new {
            _ if new == Self::of(worktree, harness).as_ref() => Ok(()),
            Some(new) => fs::write(&file, serde_json::json!(new).to_string()),
            None => if_there(fs::remove_file(&file)).map(drop),
        };
        done.map_err(Error::io("write", &file.to_string_lossy()))
    }
}

/// One agent, as `loom status` shows it.
#[derive(Clone, Default, Serialize)]
pub struct Link {
    pub agent: String,
    /// It has been set up, and its harness's files still have all that was put there.
    pub connected: bool,
    pub harness: Option<Harness>,
    pub worktree: Option<PathBuf>,
    /// Its latest session, and when a hook of that last ran.
    pub session: Option<String>,
    pub last_hook: Option<String>,
}

/// The worktrees of a root's code.
pub(super) fn worktrees(root: &Root) -> Vec<Repository> {
    match crate::store::record::Record::at(&root.folder) {
        Some(record) => record.worktrees(),
        None => Vec::from_iter(crate::code::Place::of(root).repository),
    }
}

/// Each agent that is on the roster, has been set up, or is among `others`.
pub fn links(root: &Root, others: impl IntoIterator<Item = Code>) -> Vec<Link> {
    let mut links = BTreeMap::<Code, Link>::new();
    links.extend(root.config.roster.keys().copied().chain(others).map(|it| (it, Link::default())));
    for worktree in worktrees(root) {
        if let Some(agent) = identity::of_worktree(&worktree) {
            links.entry(agent).or_default().worktree.get_or_insert(worktree.work_tree.clone());
        }
        for harness in Harness::ALL {
            let Some(Connection { agent, .. }) = Connection::of(&worktree, harness) else {
                continue;
            };
            let wanted = files::of(harness, root, &worktree, agent);
            let connected = wanted.iter().all(|file| file.edit(false).is_ok_and(|it| it.is_none()));
            if connected || links.get(&agent).is_none_or(|it| !it.connected) {
                links.insert(
                    agent,
                    Link {
                        connected,
                        harness: Some(harness),
                        worktree: Some(worktree.work_tree.clone()),
                        ..Link::default()
                    },
                );
            }
        }
    }
    links.retain(|agent, _| !agent.is_reserved() && !root.config.retired.contains(*agent));
    let whole = |(agent, link): (Code, Link)| {
        let (seen, session) = memory::latest(root, agent).unzip();
        Link {
            agent: agent.to_string(),
            session,
            last_hook: seen.map(|it| time::format(root.config.zone.at(it.into()))),
            ..link
        }
    };
    links.into_iter().map(whole).collect()
}
