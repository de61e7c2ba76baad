//! `hook`, `service` and `status`.

use std::path::Path;

use loom_app::hook::Hooks;
use loom_app::service::Service;
use loom_app::{Root, status};
use loom_format::text::count;
use loom_format::{Result, Severity};
use serde_json::json;

use super::args::{Duties, Setup};
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled};
use super::status::Status;

pub(super) fn hook(given: Option<&Path>, setup: Setup, out: &mut Output) -> Result<()> {
    if setup == Setup::Uninstall {
        loom_app::identity::require_captain("remove the commit hook")?;
    }
    let hooks = Hooks::of(&Root::folder(given)?)?;
    for done in if setup == Setup::Install { hooks.install()? } else { hooks.uninstall()? } {
        let path = done.path.to_string_lossy();
        let kept = done.kept.as_ref().map(|it| it.to_string_lossy());
        out.json(
            &json!({"action": done.action, "path": path, "kept": kept, "manager": done.manager}),
        )?;
        writeln!(out, "{:>9} {}", Styled(GOOD, done.action), Styled(PLAIN, &path))?;
        out.field("          ", "your earlier hook runs first, from ", &kept.unwrap_or_default())?;
        out.field(
            "          ",
            "commit this file, which belongs to ",
            done.manager.unwrap_or_default(),
        )?;
    }
    Ok(())
}

pub(super) fn service(root: &Root, setup: Setup, duties: Duties, out: &mut Output) -> Result<()> {
    let unit = Service::of(root)?;
    let name = &unit.name;
    let (action, next) = match setup {
        Setup::Install => {
            let flags = [
                duties.on_inbox.map(|command| format!("--on-inbox={command}")),
                duties.on_message.map(|command| format!("--on-message={command}")),
                duties.sync.map(|remote| remote.map_or("--sync".into(), |it| format!("--sync={it}"))),
                duties.sync_every.map(|it| format!("--sync-every={}", it.as_secs_f64())),
            ];
            ("installed", format!("Start it with: {}", unit.install(root, flags.into_iter().flatten().collect())?))
        }
        Setup::Uninstall => match unit.uninstall()? {
            Some(true) => ("removed", "Its daemon is stopped.".to_owned()),
            Some(false) => ("removed", "The service manager did not know it. `loom status` says whether a daemon still runs.".to_owned()),
            None => ("absent", "`loom service install` writes it.".to_owned()),
        },
    };
    let path = unit.path.to_string_lossy();
    out.json(&json!({"action": action, "path": path, "unit": name}))?;
    writeln!(out, "{} {}", Styled(GOOD, action), Styled(PLAIN, &path))?;
    out.remark(&next)
}

pub(super) fn status(given: Option<&Path>, signers: Option<&Path>, out: &mut Output) -> Result<()> {
    let status = status::status(given, signers)?;
    if status.problems.iter().any(|problem| problem.severity == Severity::Error) {
        out.status = Status::ErrorsFound;
    }
    out.json(&status)?;
    let daemon = match (status.running, status.pid) {
        (true, Some(pid)) => format!("running, as process {pid}"),
        (true, None) => "running".to_owned(),
        (false, _) => "not running; start it with `loom watch`".to_owned(),
    };
    let hinted = |text: String, number: usize, command: &str| {
        if number == 0 { text } else { format!("{text}; see `loom {command}`") }
    };
    let findings =
        format!("{}, {}", count(status.errors, "error"), count(status.warnings, "warning"));
    let keystones = count(status.keystones, "keystone");
    let pending = count(status.pending, "item") + " for the Captain";
    let unwoven = count(status.unwoven, "write") + " due";
    for (label, text) in [
        ("root", format!("{}, with {}", status.root, count(status.files, "file"))),
        ("daemon", daemon),
        ("ledger", format!("{keystones}, {} in force", status.in_force)),
        ("pending", hinted(pending, status.pending, "inbox")),
        ("open", hinted(count(status.open, "exchange"), status.open, "open")),
        ("unwoven", hinted(unwoven, status.unwoven, "weave --dry-run")),
        ("findings", hinted(findings, status.errors + status.warnings, "validate")),
    ] {
        writeln!(out, "{:<9}{}", Styled(DIM, label), Styled(PLAIN, &text))?;
    }
    for (place, link) in status.agents.iter().enumerate() {
        let (name, folder) =
            (link.harness.map(|it| it.name()), link.worktree.clone().unwrap_or_default());
        let seen = link
            .last_hook
            .as_ref()
            .and_then(|it| it.parse().ok())
            .map(|it| format!("a hook last ran {}", super::output::age(it)));
        let state = match (name, seen) {
            (Some(name), seen) if link.connected => format!(
                "connected to {name} in {}; {}",
                folder.display(),
                seen.unwrap_or("no hook has run yet".into())
            ),
            (Some(name), _) => format!(
                "not connected any more; run `loom setup {name}` again in {}",
                folder.display()
            ),
            (None, Some(seen)) => format!("not set up, but {seen}"),
            (None, None) => "not connected; see `loom setup --help`".into(),
        };
        writeln!(
            out,
            "{:<9}{} is {}",
            Styled(DIM, if place == 0 { "agents" } else { "" }),
            Styled(BOLD, &link.agent),
            Styled(PLAIN, &state)
        )?;
    }
    for problem in &status.problems {
        let style = if problem.severity == Severity::Error { BAD } else { DUE };
        let severity = Styled(style, problem.severity.as_str());
        writeln!(out, "\n{severity}: {}", Styled(BOLD, &problem.message))?;
        out.detail("help: ", &problem.help)?;
    }
    Ok(())
}
