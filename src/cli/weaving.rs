//! `validate`, `weave` and `watch`.

use std::path::Path;

use loom_app::signals::{self, Interpreted};
use loom_app::store::git::Repository;
use loom_app::store::{Root, lock};
use loom_app::{self as app, Loom, Scope, staged};
use loom_format::text::{count, label};
use loom_format::{Finding, Result};
use loom_judge::plan::{Action, Effect};

use super::args::{self, Format};
use super::ipd::with_progress;
use super::output::{BAD, BOLD, DIM, DUE, Ending, GOOD, Output, PLAIN, Styled};
use super::{findings, paths};
use crate::daemon;

fn show_findings(root: &Root, found: &[Finding], is_strict: bool, out: &mut Output) -> Result<()> {
    findings::show(found, is_strict, |path| root.read(path, app::MOST_QUOTED_BYTES).ok(), out)
}

/// What to say when a command has nothing to report.
fn all_quiet(loom: &Loom, scope: &Scope, good_news: &str, out: &mut Output) -> Result<()> {
    let (coord, files) = (&loom.root.config.paths.coord, &loom.tree.files);
    if files.is_empty() && loom.ledger.ledger.is_empty() {
        return out.remark(&format!(
            "No stamped files yet. Drop one into {coord}/; `loom explain stamp` shows a name."
        ));
    }
    let checked = files.unordered().filter(|&id| scope.contains(files.path(id))).count();
    out.reassure(&format!("{}: {good_news}.", count(checked, "file")))
}

pub(super) fn validate(
    given: Option<&Path>,
    signers: Option<&Path>,
    args: &args::Validate,
    out: &mut Output,
) -> Result<()> {
    out.is_json |= args.format == Format::Json;
    let annotates = args.format == Format::Github && !out.is_json;
    if args.staged || args.since.is_some() {
        let (since, is_staged, paths) = (args.since.as_deref(), args.staged, &args.paths);
        for review in staged::review(given, &staged::Range { since, is_staged, paths, signers })? {
            if annotates {
                findings::annotate(&review.findings, &review.prefix, args.strict, out)?;
            } else {
                let read = |path: &str| review.sources.get(path).cloned();
                findings::show(&review.findings, args.strict, read, out)?;
            }
            super::code::show_checked(&review.code, annotates, args.strict, false, out)?;
        }
        return Ok(());
    }
    let root = Root::find(given, signers)?;
    paths::work_on(&root.folder);
    let scope = Scope::of(&root, &args.paths)?;
    let mut loom = Loom::read(root);
    let found = loom.validate(&scope, args.hygiene)?;
    if annotates {
        let folder = &loom.root.folder;
        let prefix = Repository::around(folder).map(|it| it.prefix(folder)).unwrap_or_default();
        return findings::annotate(&found, &prefix, args.strict, out);
    }
    show_findings(&loom.root, &found, args.strict, out)?;
    if found.is_empty() { all_quiet(&loom, &scope, "nothing is wrong", out) } else { Ok(()) }
}

pub(super) fn weave(root: Root, args: &args::Weave, out: &mut Output) -> Result<()> {
    let scope = Scope::of(&root, &args.paths)?;
    let lock = (!args.dry_run).then(|| lock::for_writing(&root)).transpose()?;
    let mut loom = Loom::read(root);
    let (record, mut outcome) = match lock {
        Some(lock) => loom.weave(&lock, &scope),
        None => (loom.dry_run(&scope)?, Ok(())),
    };
    let root = &loom.root;
    // A reader that has gone does not keep the signals from their passes.
    let mut shown =
        record.effects.iter().try_for_each(|effect| show_effect(effect, args.dry_run, out));
    shown = shown.and(out.flush());
    let mut is_quiet = record.effects.is_empty() && record.findings.is_empty();
    let mut settings = None;
    for signal in signals::all(&loom.tree.files, &scope) {
        let gathered = signal.gather(root, settings.get_or_insert_with(|| signals::settings(root)));
        let pass = || with_progress(|| gathered.progress(), || gathered.interpret(root, || ()));
        match if args.dry_run { Ok(gathered.due(root)) } else { pass() } {
            Ok(None) => {}
            Ok(Some(done)) => (shown, is_quiet) = (shown.and(show_interpreted(&done, out)), false),
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }
    outcome.and(show_findings(root, &record.findings, false, out)).and(shown)?;
    let done =
        |action: Action| record.effects.iter().filter(|effect| effect.action == action).count();
    let rows = record.effects.iter().filter_map(Effect::row).count();
    let held = done(Action::Routed) + done(Action::Escalated);
    let errors = record.findings.iter().filter(|finding| finding.is_error()).count();
    let (ending, what) = match (errors, held) {
        _ if is_quiet => return all_quiet(&loom, &scope, "nothing to do", out),
        _ if args.dry_run => return Ok(()),
        (0, 0) => (Ending::Done, "woven".to_owned()),
        (0, _) => (Ending::Sabar, format!("{} sent to the Captain", count(held, "item"))),
        _ => (Ending::Void, format!("files with {} have no effect", count(errors, "error"))),
    };
    out.end(ending, &format!("{what}; {} written.", count(rows, "row")))
}

pub(super) fn show_effect(effect: &Effect, is_dry: bool, out: &mut Output) -> Result<()> {
    if out.is_json {
        return out.json(effect);
    }
    let style = match effect.action {
        Action::Ratified | Action::Sealed => GOOD,
        Action::Routed | Action::Held | Action::Escalated => DUE,
        Action::Voided | Action::Revoked => BAD,
        Action::Filed => DIM,
    };
    let action = format!("{}{}", if is_dry { "would be " } else { "" }, label(effect.action));
    let agreement = effect.agreement.as_deref().filter(|_| effect.action != Action::Filed);
    let path = paths::shown(&effect.path);
    let what = Styled(PLAIN, agreement.unwrap_or(&path));
    writeln!(out, "{:<8} {}  {what}", Styled(style, &action), Styled(BOLD, &effect.id))?;
    if effect.action == Action::Routed {
        out.field("         ", "to the Captain: ", &path)?;
    }
    Ok(())
}

fn show_interpreted(done: &Interpreted, out: &mut Output) -> Result<()> {
    out.json(done)?;
    let Some(status) = done.status.as_deref() else {
        let source = Styled(PLAIN, &paths::shown(&done.source_ref)).to_string();
        return writeln!(out, "{} {source}", Styled(GOOD, "would be interpreted"));
    };
    let style = if status == "complete" { GOOD } else { DUE };
    let summary = done.summary.as_deref().unwrap_or_default();
    writeln!(out, "{:<8} {}", Styled(style, status), Styled(PLAIN, summary))?;
    out.field("         ", "report: ", &paths::shown(&done.path))
}

pub(super) fn watch(root: Root, args: args::Watch, out: &Output) -> Result<()> {
    let args::Watch { poll: polls, log_format, rescan, settle, duties } = args;
    let syncing = duties.sync.map(|remote| daemon::Syncing {
        options: app::sync::Options { remote, is_unattended: true, is_idle: false },
        every: duties.sync_every.unwrap_or(std::time::Duration::from_secs(5)),
    });
    let (on_inbox, on_message) = (duties.on_inbox, duties.on_message);
    super::log::start(log_format);
    let options = daemon::Options {
        polls,
        rescan,
        settle,
        prints_json: out.is_json,
        on_inbox,
        on_message,
        syncing,
    };
    daemon::watch(root, options)
}
