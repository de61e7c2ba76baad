//! `setup`, `harness`, `mcp` and `emit`.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;

use loom_app::agent::events;
use loom_app::harness::WAKE;
use loom_app::harness::connection::{self, Connection};
use loom_app::harness::setup::{self, Request};
use loom_app::{Root, identity};
use loom_format::{Code, Error, Result};
use loom_serve::harness::Hook;
use loom_serve::mcp;

use super::args::harness as args;
use super::keys::captains_key;
use super::output::{BOLD, DIM, Ending, GOOD, Output, PLAIN, Styled};
use super::paths::shown;

const MOST_INPUT_BYTES: u64 = 64 << 20;

pub(super) fn setup(root: &Root, args: &args::Setup, out: &mut Output) -> Result<()> {
    let key = captains_key(root, args.key.path.as_ref());
    let request = Request {
        harness: args.harness,
        agent: args.agent,
        worktree: args.worktree.as_deref(),
        key: key.as_deref(),
        is_dry: args.dry_run,
    };
    let outcome = if args.remove {
        setup::disconnect(root, &request)?
    } else {
        setup::connect(root, &request)?
    };
    out.stored_json(&outcome)?;
    for step in &outcome.files {
        let path = step
            .path
            .strip_prefix(&outcome.worktree)
            .ok()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(&step.path);
        let action = format!("{}{}", if args.dry_run { "would be " } else { "" }, step.action);
        writeln!(
            out,
            "{:>7} {}",
            Styled(if step.action == "kept" { DIM } else { GOOD }, &action),
            Styled(PLAIN, &path.to_string_lossy())
        )?;
    }
    let (name, folder) = (args.harness.name(), outcome.worktree.to_string_lossy());
    match (args.dry_run, args.remove) {
        (true, _) => out.end(Ending::Done, "nothing is changed.")?,
        (_, true) => {
            out.end(Ending::Done, &format!("loom is out of {name}'s files in {folder}."))?
        }
        _ => out.end(Ending::Done, &format!("{name} is {} in {folder}.", outcome.agent))?,
    }
    if !outcome.next.is_empty() {
        writeln!(out, "\n{}", Styled(BOLD, "Still for you to do:"))?;
    }
    outcome.next.iter().try_for_each(|it| out.detail("- ", it))
}

/// Gives the exit status, which is 0 whatever goes wrong.
pub(super) fn hook(
    given: Option<&Path>,
    signers: Option<&Path>,
    args: &args::Hook,
    out: &mut Output,
) -> u8 {
    let mut input = Vec::new();
    _ = std::io::stdin().take(MOST_INPUT_BYTES).read_to_end(&mut input);
    let hook = Hook::new(args.harness, &input);
    if args.idle {
        return hook
            .idle(given, signers)
            .map_or(0, |text| writeln!(std::io::stderr(), "{text}").map_or(0, |()| WAKE));
    }
    _ = hook.answer(given, signers).map(|it| out.always_json(&it).and(out.flush()));
    0
}

pub(super) fn mcp(given: Option<&Path>, signers: Option<&Path>, args: &args::Mcp) -> Result<()> {
    if let Some(harness) = args.harness {
        connection::run_by(harness);
    }
    let (start, connection) = (std::env::current_dir(), || Connection::current().into_iter());
    args.worktree.iter().try_for_each(|it| {
        std::env::set_current_dir(it).map_err(Error::io("enter", &it.to_string_lossy()))
    })?;
    let dropped = Vec::from_iter(
        connection().flat_map(|it| it.variables).filter(|it| std::env::var_os(&it.0).is_none()),
    );
    if !dropped.is_empty() {
        let mut again = std::process::Command::new(std::env::current_exe()?);
        return Err(again
            .args(std::env::args_os().skip(1))
            .current_dir(start?)
            .envs(dropped)
            .exec()
            .into());
    }
    // A committed file starts this for everyone who opens the project.
    if args.harness.is_some() && args.agent.code.is_none() && !identity::is_agent() {
        return mcp::serve(None);
    }
    let noted = connection().find_map(|it| it.root);
    let mut root = Root::find(given.or(noted.as_deref()), signers)?.with_signers_last_named()?;
    let agent = identity::author(&mut root, args.agent.code)?;
    mcp::serve(Some((root, agent)))
}

pub(super) fn emit(mut root: Root, args: args::Emit, out: &mut Output) -> Result<()> {
    let (source, text) = (identity::acting(&mut root, None)?, super::agent::body(Some(args.text))?);
    let emitted = events::emit(root, source, &args.event, &text)?;
    out.json(&emitted)?;
    match &emitted.path {
        Some(path) => {
            writeln!(out, "{} {}", Styled(GOOD, "wrote"), Styled(PLAIN, &shown(path)))?;
            out.end(Ending::Done, &format!("sent to {}.", Code::list(&emitted.to, ", ")))
        }
        None => out.remark("No other agent has a role that listens to it. Give one a `role` under `agents:` in loom.yaml."),
    }
}
