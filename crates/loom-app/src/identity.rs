//! Who is acting. A process that is bound to an agent acts as nobody else, and never as the Captain.

use std::fs;

use loom_format::{Code, Error, Result};

use crate::harness::connection::Connection;
use crate::store::git::Repository;
use crate::store::record::Record;
use crate::{Root, fail, refuse};

/// In a worktree's own git folder.
const BINDING: &str = "loom-agent";
const INSTEAD: &str =
    "ask with `loom send`, wait with `loom wait`, or take it to the Captain with `loom hold`";

/// The linked worktree that this process runs in. The main one cannot be bound, so that it stays the Captain's.
pub(crate) fn linked_worktree() -> Option<Repository> {
    let repository = Repository::around(&crate::environment::working_folder()?)?;
    Some(repository).filter(|it| it.is_linked() && Record::at(&it.work_tree).is_none())
}

pub(crate) fn bind(worktree: &Repository, agent: Option<Code>) -> Result<()> {
    let file = worktree.git_dir.join(BINDING);
    let done =
        agent.map_or_else(|| fs::remove_file(&file), |it| fs::write(&file, format!("{it}\n")));
    done.map_err(Error::io("write", &file.to_string_lossy()))
}

/// The agent to which a worktree is bound.
pub(crate) fn of_worktree(repository: &Repository) -> Option<Code> {
    Code::of_party(&fs::read_to_string(repository.git_dir.join(BINDING)).ok()?)
}

/// The agent to which this process is bound, and what binds it.
fn binding() -> Result<Option<(Code, &'static str)>> {
    let of_worktree =
        linked_worktree().and_then(|it| fs::read_to_string(it.git_dir.join(BINDING)).ok());
    let of_harness = || Some((Connection::current()?.agent.to_string(), "its harness"));
    let of_variable = || {
        std::env::var_os("LOOM_AGENT")
            .filter(|it| !it.is_empty())
            .map(|it| it.to_string_lossy().into_owned())
    };
    let named = of_worktree
        .map(|it| (it, "its worktree"))
        .or_else(of_harness)
        .or_else(|| Some((of_variable()?, "LOOM_AGENT")));
    let Some((text, by)) = named else { return Ok(None) };
    match Code::of_party(&text).filter(|&code| code != Code::AXM) {
        Some(code) => Ok(Some((code, by))),
        None => fail(
            format!("{by} names `{}`, which is no agent's code", text.trim()),
            "give it a code such as AZL",
        ),
    }
}

/// Whether this process is an agent's.
pub fn is_agent() -> bool {
    binding().is_ok_and(|it| it.is_some_and(|it| it.0 != Code::CAPTAIN))
}

/// Who a command is from: the agent that this process is bound to, else the one that is `given`.
pub fn acting(root: &mut Root, given: Option<Code>) -> Result<Option<Code>> {
    let Some((code, by)) = binding()? else { return Ok(given) };
    if let Some(other) = given.filter(|&it| it != code && code != Code::CAPTAIN) {
        return refuse(
            format!("this process is {code}'s, by {by}, and cannot act as {other}"),
            INSTEAD,
        );
    }
    root.bound = Some(code).filter(|&it| it != Code::CAPTAIN);
    Ok(given.or(Some(code)))
}

/// The same, for a command that needs an author.
pub fn author(root: &mut Root, given: Option<Code>) -> Result<Code> {
    acting(root, given)?
        .ok_or_else(|| Error::failed("who is this from?", "give --as CODE, or set LOOM_AGENT"))
}

/// Refuses a bound process. `what` ends the sentence "Only the Captain can …".
pub fn require_captain(what: &str) -> Result<()> {
    match binding()?.filter(|it| it.0 != Code::CAPTAIN) {
        Some((code, by)) => refuse(
            format!("only the Captain can {what}, and this process is {code}'s, by {by}"),
            INSTEAD,
        ),
        None => Ok(()),
    }
}
