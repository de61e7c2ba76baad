//! `verify`, `replay` and `events`.

use loom_app::{Loom, Root, feed, replay, verify};
use loom_format::keystone::consents;
use loom_format::receipt::{ReceiptFile, TASK_RULE};
use loom_format::text::{count, label};
use loom_format::{Code, Part, Result, Verdict, path};
use serde_json::Value;

use super::args::record::{Events, Verify};
use super::findings;
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled, plainly};

pub(super) fn verify(root: Root, args: &Verify, out: &mut Output) -> Result<()> {
    let verified = verify::verify(root, &args.head)?;
    // A row or a receipt is too long a line to quote.
    findings::show(&verified.findings, false, |_| None, out)?;
    out.json(&verified)?;
    if let Some(head) = &verified.head {
        writeln!(out, "head {}", Styled(BOLD, head))?;
    }
    let (receipts, rows) = (count(verified.receipts, "receipt"), count(verified.rows, "row"));
    let checked = format!("Checked {receipts} and {rows}.");
    match (verified.unreceipted, verified.receipts) {
        (0, 0) => out.remark("No receipts yet. `loom weave` writes one for each thing that it does."),
        (0, _) => out.remark(&format!("{checked} Keep the head: `loom verify --head HASH` later shows that nothing was cut off.")),
        (rows, _) => out.remark(&format!("{checked} The next `loom weave` adopts {} without a receipt.", count(rows, "row"))),
    }
}

pub(super) fn events(root: &Root, args: &Events, out: &mut Output) -> Result<()> {
    let mut is_empty = true;
    feed::events(root, args.since.as_deref(), &args.kinds, args.follow, |batch| {
        is_empty &= batch.is_empty();
        batch.iter().try_for_each(|event| out.always_json(event)).and_then(|()| out.flush())
    })?;
    if is_empty { out.remark("No events. `loom events --follow` waits for them.") } else { Ok(()) }
}

pub(super) fn replay(root: Root, item: &str, out: &mut Output) -> Result<()> {
    let replay = replay::replay(&root, &Loom::read(root.clone()).judge()?, item)?;
    if out.is_json {
        return out.stored_json(&replay.artifact());
    }
    let style = match replay.verdict {
        Verdict::Void => BAD,
        Verdict::Hold => DUE,
        _ => GOOD,
    };
    let (id, standing) = (Styled(BOLD, &replay.id), Styled(PLAIN, &replay.standing));
    writeln!(out, "{id}  {}  {standing}", Styled(style, plainly(replay.verdict)))?;
    let is_task = replay.rules().contains(&TASK_RULE);
    out.detail(if is_task { "task:       " } else { "agreement:  " }, &replay.agreement)?;
    if let Some(row) = replay.row.as_ref().filter(|_| !is_task) {
        let (parties, mode) = (Code::join(&row.terms.codes(), ", "), row.terms.mode.as_str());
        out.detail("between:    ", &format!("{parties}, on {}, as {mode}", row.terms.topic))?;
        out.detail("consent:    ", &consents(&replay.signed_by))?;
        out.detail("absent:     ", &row.scope.absent.join(", "))?;
        super::keystones::show_bounds(&row.scope, "  ", out)?;
        out.detail("conditions: ", row.conditions.as_deref().unwrap_or_default())?;
        out.detail("deferred:   ", &row.carried.deferred.join("\n"))?;
    }
    for (id, sentence) in &replay.replaces {
        out.detail("replaces:   ", &format!("{sentence} ({id})"))?;
    }
    out.detail("checks:     ", &replay.rules().join(", "))?;
    if let Some(drift) = replay.drift() {
        let (branch, state, reason) = (label(drift.branch()), label(drift.route()), drift.reason());
        out.detail(
            "drift:      ",
            &format!("{}: {reason} ({branch}, {state})", super::drift::in_words(drift.route())),
        )?;
    }
    out.detail("signature:  ", replay.signature.unwrap_or_default())?;
    out.line("")?;
    for (step, is_pruned) in &replay.steps {
        show_step(step, *is_pruned, &replay.agreement, out)?;
    }
    let heading = if replay.receipts.is_empty() { "No receipts yet." } else { "Receipts" };
    writeln!(out, "\n{}", Styled(BOLD, heading))?;
    for receipt in &replay.receipts {
        let adopted = if receipt.loom.adopted { " (adopted: written after its row)" } else { "" };
        let (intent, hash) = (label(receipt.request.intent), receipt.hash());
        let hash = hash.get(..12).unwrap_or_default();
        out.detail("", &format!("{}  {intent:<6} {hash}{adopted}", receipt.timestamp))?;
        out.field("    ", "", receipt.loom.reason.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

fn show_step(step: &ReceiptFile, is_pruned: bool, agreement: &str, out: &mut Output) -> Result<()> {
    let did = match step.role {
        Part::Proposal if step.agreement.as_ref().is_some_and(|it| it != agreement) => "proposed",
        Part::Proposal => "proposed it",
        Part::Consent => "consented",
        Part::Objection => "objected",
        Part::Joint => "stamped the joint",
        Part::Hold => "held it for the Captain (888_HOLD)",
        Part::Veto => "vetoed it (VOID)",
        Part::Endorsement => "endorsed it (SEAL)",
        Part::Seal => "sealed it",
        Part::Overrule => "overruled the veto and sealed it",
        Part::Void => "voided it",
        other => &label(other),
    };
    let withdrawn = match (step.withdrawn, step.standing) {
        (true, _) => " (since withdrawn)",
        (false, true) => " (standing)",
        (false, false) => "",
    };
    let who = format!("{} {did}{withdrawn}", step.from.join(", "));
    let pruned = if is_pruned { " (pruned)" } else { "" };
    let source = format!("{} {}{pruned}", step.stamped_at, path::name(&step.path));
    writeln!(out, "{}  {}", Styled(BOLD, &who), Styled(DIM, source.trim_start()))?;
    let label = if step.role == Part::Proposal { "" } else { "on:   " };
    out.detail(label, step.agreement.as_deref().unwrap_or_default())?;
    out.detail("says: ", step.words.as_deref().unwrap_or_default())?;
    step.frame.as_ref().map_or(Ok(()), |frame| show_frame(frame, out))
}

/// A frame's parts, one a line.
pub(super) fn show_frame(frame: &Value, out: &mut Output) -> Result<()> {
    for (key, value) in frame.as_object().into_iter().flatten() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let lines: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
        let label = format!("{}:", key.trim_end_matches("_items"));
        out.detail(&format!("{label:<10} "), &lines.join("\n"))?;
    }
    Ok(())
}
