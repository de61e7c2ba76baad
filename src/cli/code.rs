//! `context`, `check`, `permit`, `claim`, `release` and `claims`.

use loom_app::code::check::{self, Checked, Range};
use loom_app::code::{claims, context, permit};
use loom_app::{Root, identity};
use loom_format::Result;
use loom_format::artifact::time;
use loom_format::text::{clip, count, label};
use loom_judge::code::claims::{Claim, State};

use super::args::{Format, code as args};
use super::output::{BAD, BOLD, DIM, DUE, Ending, GOOD, Output, PLAIN, Styled};
use super::{agent, findings};

/// Of more keystones on one change, only the number is told.
const MOST_NAMED: usize = 10;

pub(super) fn context(
    root: &Root,
    args: &args::Context,
    is_all: bool,
    out: &mut Output,
) -> Result<()> {
    let context = context::context(root, &args.paths, is_all)?;
    out.stored_json(&context)?;
    if context.is_empty() {
        out.reassure("No keystone governs these files, and nobody has claimed them.")
    } else {
        out.line(context.text().trim_end())
    }
}

pub(super) fn check(
    mut root: Root,
    args: &args::Check,
    is_all: bool,
    out: &mut Output,
) -> Result<()> {
    out.is_json |= args.format == Format::Json;
    let agent = identity::acting(&mut root, args.agent.code)?;
    let checked =
        check::check(&root, agent, Range { since: args.since.as_deref(), is_staged: args.staged })?;
    checked.governing.iter().try_for_each(|it| out.stored_json(it))?;
    show_checked(&checked, args.format == Format::Github && !out.is_json, args.strict, is_all, out)
}

pub(super) fn show_checked(
    checked: &Checked,
    annotates: bool,
    is_strict: bool,
    is_all: bool,
    out: &mut Output,
) -> Result<()> {
    let found = Vec::from_iter(checked.breaches.iter().map(|it| it.finding.clone()));
    if annotates {
        findings::annotate(&found, "", is_strict, out)?;
    } else {
        findings::set_status(&found, is_strict, out);
        for breach in &checked.breaches {
            out.stored_json(breach)?;
            writeln!(
                out,
                "{}\n",
                findings::render(&breach.finding, &breach.finding.path, breach.text.as_deref())
            )?;
        }
    }
    let is_broken = |id| checked.breaches.iter().any(|it| it.id.as_ref() == Some(id));
    let kept = Vec::from_iter(checked.governing.iter().filter(|it| !is_broken(&it.id)));
    let shown = if is_all { kept.len() } else { kept.len().min(MOST_NAMED) };
    for it in &kept[..shown] {
        let files = match &it.governs[..] {
            [only] => only.clone(),
            all => count(all.len(), "changed file"),
        };
        let seal = if it.sealed { ", sealed," } else { "" };
        writeln!(
            out,
            "{}{seal} governs {}: {}",
            Styled(BOLD, &it.id),
            Styled(PLAIN, &files),
            Styled(PLAIN, &it.agreement)
        )?;
        out.detail("conditions: ", &clip(it.conditions.as_deref().unwrap_or_default(), 1000))?;
    }
    if shown < kept.len() {
        writeln!(
            out,
            "{} more govern this change; `loom check --all` names them.",
            kept.len() - shown
        )?;
    }
    if annotates { Ok(()) } else { findings::sum_up(&found, out) }
}

pub(super) fn permit(mut root: Root, mut args: args::Permit, out: &mut Output) -> Result<()> {
    let (author, reason) = (
        identity::author(&mut root, args.agent.code)?,
        agent::body(args.words.pop().map(|it| it.to_string_lossy().into()))?,
    );
    agent::show(
        &permit::permit(
            &root,
            author,
            &args.words,
            &reason,
            args.since.as_deref(),
            args.from.as_deref(),
        )?,
        out,
    )
}

fn show_claim(claim: &Claim, out: &mut Output) -> Result<()> {
    out.json(claim)?;
    let style = match claim.state {
        State::Active | State::Done => GOOD,
        State::Blocked => BAD,
        State::Lapsed | State::Lost => DUE,
        State::Released => DIM,
    };
    let when = match (claim.state, claim.by) {
        (State::Lost, Some(winner)) => format!("to {winner}"),
        (State::Active, _) => format!("until {}", time::format(claim.until)),
        _ => format!("at {}", time::format(claim.until)),
    };
    let (state, paths) = (label(claim.state), claim.paths.join(", "));
    writeln!(
        out,
        "{:<8} {}  {}  {}",
        Styled(style, &state),
        claim.agent,
        Styled(BOLD, &paths),
        Styled(DIM, &when)
    )?;
    out.detail("goal:     ", claim.goal.as_deref().unwrap_or_default())?;
    out.detail("because:  ", claim.reason.as_deref().unwrap_or_default())?;
    out.detail("evidence: ", &claim.evidence.join("\n"))
}

pub(super) fn claim(mut root: Root, mut args: args::Claim, out: &mut Output) -> Result<()> {
    let agent = identity::author(&mut root, args.agent.code)?;
    let goal = args.goal.or_else(|| claims::take_goal(&root, &mut args.words)).unwrap_or_default();
    let claim = claims::claim(&root, agent, &args.words, args.span.as_deref(), &goal)?;
    show_claim(&claim, out)?;
    write!(out, "{}", context::of_claim(&root, &claim)?.text())?;
    out.end(Ending::Done, "claimed; the same command renews it, and `loom release` ends it.")
}

pub(super) fn release(mut root: Root, args: &args::Release, out: &mut Output) -> Result<()> {
    let agent = identity::author(&mut root, args.agent.code)?;
    claims::release(&root, agent, &args.release)?.iter().try_for_each(|it| show_claim(it, out))?;
    out.end(Ending::Done, "released.")
}

pub(super) fn list(root: &Root, is_all: bool, out: &mut Output) -> Result<()> {
    let claims = claims::list(root, is_all);
    claims.iter().try_for_each(|it| show_claim(it, out))?;
    if claims.is_empty() {
        out.remark("Nothing is claimed. `loom claim GLOB GOAL` claims files.")
    } else {
        Ok(())
    }
}
