//! `setup`: one command adds an agent, binds it, and puts loom into its harness's files.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::trust::Basis;
use loom_format::{Code, Error, Result};
use serde::Serialize;

use super::Harness;
use super::connection::{Connection, worktrees};
use super::files::{self, Edit, File};
use crate::captain::agents::{self, KeyChoice};
use crate::hook::Hooks;
use crate::store::git::Repository;
use crate::store::record::Record;
use crate::{Root, captain, identity, refuse};

pub struct Request<'a> {
    pub harness: Harness,
    /// It may be left out where the worktree has its agent already.
    pub agent: Option<Code>,
    /// A worktree to use in place of this one. It is made if it is not there.
    pub worktree: Option<&'a Path>,
    pub key: Option<&'a Path>,
    pub is_dry: bool,
}

#[derive(Serialize)]
pub struct Step {
    /// `created`, `changed`, `removed` or `kept`.
    pub action: &'static str,
    pub path: PathBuf,
}

#[derive(Serialize)]
pub struct Outcome {
    pub agent: Code,
    pub harness: Harness,
    pub worktree: PathBuf,
    pub files: Vec<Step>,
    /// What the user must still do.
    pub next: Vec<String>,
}

fn here() -> Result<Repository> {
    let found = crate::environment::working_folder().and_then(|it| Repository::around(&it));
    let help = "run this in the git worktree in which the agent will work";
    found
        .filter(|it| Record::at(&it.work_tree).is_none())
        .ok_or_else(|| Error::failed("this is no worktree of the code", help))
}

fn apply(worktree: &Repository, file: &File, edit: Option<Edit>, is_dry: bool) -> Result<Step> {
    let (path, was_there) = (&file.path, file.path.symlink_metadata().is_ok());
    let action = match edit {
        None => "kept",
        Some(Edit::Delete) => "removed",
        Some(_) if was_there => "changed",
        Some(_) => "created",
    };
    let write = |edit: Edit| {
        path.parent().map(fs::create_dir_all).transpose()?;
        match edit {
            Edit::Write(text) if was_there => {
                // A link, as from CLAUDE.md to AGENTS.md, stays one.
                let real = path.canonicalize()?;
                let draft = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
                fs::write(&draft, text)?;
                fs::set_permissions(&draft, real.metadata()?.permissions())?;
                draft.persist(real).map(drop).map_err(|it| it.error)
            }
            Edit::Write(text) => fs::write(path, text),
            Edit::Link(target) => {
                path.is_symlink().then(|| fs::remove_file(path)).transpose()?;
                std::os::unix::fs::symlink(target, path)
            }
            Edit::Delete => fs::remove_file(path).map(|()| _ = path.parent().map(fs::remove_dir)),
        }?;
        let hidden =
            file.hidden_as.filter(|_| action != "removed" && (!was_there || !file.is_common));
        hidden.map_or(Ok(()), |it| worktree.exclude(&[it.to_owned()]))
    };
    edit.filter(|_| !is_dry)
        .map(write)
        .transpose()
        .map_err(Error::io("write", &path.to_string_lossy()))?;
    Ok(Step { action, path: path.clone() })
}

fn agent_of(worktree: &Repository, request: &Request<'_>) -> Result<Code> {
    let name = request.harness.name();
    let known = identity::of_worktree(worktree)
        .or_else(|| Some(Connection::of(worktree, request.harness)?.agent));
    match (request.agent, known) {
        (Some(asked), Some(known)) if asked != known => refuse(
            format!("{name} is {known} in {}", worktree.work_tree.display()),
            format!(
                "give {asked} a worktree of its own with --worktree DIR, or first run `loom setup {name} --remove`"
            ),
        ),
        (asked, known) => asked
            .or(known)
            .ok_or_else(|| Error::failed("which agent is this?", "give it a code, as in --as AZL")),
    }
}

pub fn connect(root: &Root, request: &Request<'_>) -> Result<Outcome> {
    let (harness, is_dry, mut steps) = (request.harness, request.is_dry, Vec::new());
    let wanted = request
        .worktree
        .map(std::path::absolute)
        .transpose()
        .map_err(Error::io("find", "the worktree"))?
        .map(|it| super::visit::real(&it));
    let needs_key = |agent: Code| {
        root.config.trust.basis == Basis::Charter && !root.config.trust.has_key(agent)
    };
    let worktree = match wanted {
        None => here()?,
        Some(folder) if folder.join(".git").exists() => {
            Repository::require(&folder.canonicalize().unwrap_or(folder))?
        }
        Some(folder) => {
            let agent = request.agent.ok_or_else(|| {
                Error::failed("which agent is this?", "give it a code, as in --as AZL")
            })?;
            steps.push(Step { action: "created", path: folder.clone() });
            if is_dry {
                return Ok(Outcome {
                    agent,
                    harness,
                    worktree: folder,
                    files: steps,
                    next: Vec::new(),
                });
            }
            identity::require_captain("add an agent")?;
            captain::deciding::check_can_sign(root, request.key)
                .or_else(|error| if needs_key(agent) { Err(error) } else { Ok(()) })?;
            here()?.add_worktree(&folder)?
        }
    };
    let agent = agent_of(&worktree, request)?;
    let files = files::of(harness, root, &worktree, agent);
    let edits = files.iter().map(|it| it.edit(false)).collect::<Result<Vec<_>>>()?;
    let is_bound =
        identity::of_worktree(&worktree).is_some() || Connection::of(&worktree, harness).is_some();
    if !is_dry && (!is_bound || needs_key(agent)) {
        // A worktree may have been bound before the Captain had a key to give its agent one with.
        if !is_bound {
            identity::require_captain("add an agent")?;
        }
        agents::add_in(
            &agents::with_roster(root, agent)?,
            agent,
            &KeyChoice::Any,
            request.key,
            Some(&worktree),
        )?;
    }
    for (file, edit) in files.iter().zip(edits) {
        steps.push(apply(&worktree, file, edit, is_dry)?);
    }
    let mut next = Vec::new();
    if !is_dry {
        Connection::keep(Some(&Connection::new(root, &worktree, agent)), &worktree, harness)?;
        match Hooks::of(&root.folder)
            .and_then(|it| if it.are_installed() { Ok(Vec::new()) } else { it.install() })
        {
            Ok(done) => {
                steps.extend(done.into_iter().map(|it| Step { action: "changed", path: it.path }))
            }
            Err(error) => next.push(format!(
                "Run `loom hook install`, which failed just now: {}.",
                error.message
            )),
        }
        // This links coord into a new worktree.
        root.reopen()?;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    next.extend(
        (!std::env::split_paths(&path).any(|it| it.join("loom").is_file()))
            .then(|| "Put loom on the PATH, where the harness looks for it.".to_owned()),
    );
    next.extend((root.config.trust.basis != Basis::Charter).then(|| format!("Run `loom captain init` in the main worktree, and then this again, so that {agent} gets a key.")));
    next.extend((harness == Harness::Codex && files::overrides_codex_roots(&worktree)).then(
        || {
            format!(
                "Start Codex with `--add-dir {}`, since the project's `writable_roots` hide yours.",
                root.folder.display()
            )
        },
    ));
    next.extend(harness.approvals().iter().map(ToString::to_string));
    Ok(Outcome { agent, harness, worktree: worktree.work_tree, files: steps, next })
}

/// The agent keeps its key and its place on the roster.
pub fn disconnect(root: &Root, request: &Request<'_>) -> Result<Outcome> {
    let (harness, worktree) =
        (request.harness, request.worktree.map_or_else(here, Repository::require)?);
    let agent = agent_of(&worktree, request)
        .or_else(|error| request.agent.map_or(Ok(Code::AXM), |_| Err(error)))?;
    let is_elsewhere = worktrees(root)
        .iter()
        .any(|it| it.work_tree != worktree.work_tree && Connection::of(it, harness).is_some());
    let neighbours = Vec::from_iter(
        Harness::ALL
            .into_iter()
            .filter(|&it| it != harness && Connection::of(&worktree, it).is_some()),
    );
    let shared = Vec::from_iter(
        neighbours.iter().flat_map(|&it| files::of(it, root, &worktree, agent)).map(|it| it.path),
    );
    let mut files = files::of(harness, root, &worktree, agent);
    files.retain(|it| !(it.is_common && is_elsewhere || shared.contains(&it.path)));
    let edits = files.iter().map(|it| it.edit(true)).collect::<Result<Vec<_>>>()?;
    let changed = files.iter().zip(edits).filter(|it| it.1.is_some());
    let steps = changed
        .map(|(file, edit)| apply(&worktree, file, edit, request.is_dry))
        .collect::<Result<_>>()?;
    let mut next = Vec::new();
    if !request.is_dry {
        Connection::keep(None, &worktree, harness)?;
        let is_captain = || {
            root.config.trust.basis != Basis::Charter
                || request.key.is_some_and(|key| captain::try_key(root, key).is_ok())
        };
        match identity::of_worktree(&worktree).filter(|_| neighbours.is_empty()) {
            Some(_) if is_captain() => identity::bind(&worktree, None)?,
            Some(agent) => next.push(format!(
                "The worktree stays {agent}'s until the Captain runs this with --key."
            )),
            None => {}
        }
    }
    Ok(Outcome { agent, harness, worktree: worktree.work_tree, files: steps, next })
}
