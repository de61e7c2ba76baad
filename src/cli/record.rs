//! `verify`, `replay` and `events`.

use loom_app::{Loom, Root, feed, replay, verify};
use loom_format::receipt::{ReceiptFile, TASK_RULE};
use loom_format::text::{count, label};
use loom_format::{Code, Part, Result, Verdict, path};
use serde_json::Value;

use super::args::record::{Events, Verify};
use super::findings;
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled};

pub(super) fn verify(root: Root, args: &Verify, out: &mut Output) -> Result<()> {
    let verified = verify::verify(root, &args.head)?;
    // A row or a receipt is too long a line to quote.
    findings::show(&verified.findings, false, |_| None, out)?;
    if out.is_json {
        return out.json(&verified);
    }
    if let Some(head) = &verified.head {
        out.line(format_args!("head {}", Styled(BOLD, head)))?;
    }
    let checked = format!(
        "Checked {} and {}.",
        count(verified.receipts, "receipt"),
        count(verified.rows, "row")
    );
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
        batch.iter().try_for_each(|event| out.json(event)).and_then(|()| out.flush())
    })?;
    if is_empty { out.remark("No events. `loom events --follow` waits for them.") } else { Ok(()) }
}

pub(super) fn replay(root: Root, item: &str, out: &mut Output) -> Result<()> {
    let replay = replay::replay(&root, &Loom::read(root.clone()).judge()?, item)?;
    if out.is_json {
        return out.json(&replay.artifact());
    }
    let style = match replay.verdict {
        Verdict::Void => BAD,
        Verdict::Hold => DUE,
        _ => GOOD,
    };
    out.line(format_args!(
        "{}  {}  {}",
        Styled(BOLD, &replay.id),
        Styled(style, &label(replay.verdict)),
        Styled(PLAIN, &replay.standing)
    ))?;
    let is_task = replay.rules().contains(&TASK_RULE);
    out.field("  ", if is_task { "task:       " } else { "agreement:  " }, &replay.agreement)?;
    if let Some(row) = replay.row.as_ref().filter(|_| !is_task) {
        let parties = Code::join(&row.terms.codes(), ", ");
        out.field(
            "  ",
            "between:    ",
            &format!("{parties}, on {}, as {}", row.terms.topic, row.terms.mode.as_str()),
        )?;
        out.field("  ", "conditions: ", row.conditions.as_deref().unwrap_or_default())?;
        out.field("  ", "deferred:   ", &row.carried.deferred.join("\n"))?;
    }
    for (id, sentence) in &replay.replaces {
        out.field("  ", "replaces:   ", &format!("{sentence} ({id})"))?;
    }
    out.field("  ", "checks:     ", &replay.rules().join(", "))?;
    if let Some(drift) = replay.drift() {
        let (branch, state, reason) = (label(drift.branch()), label(drift.route()), drift.reason());
        out.field("  ", "drift:      ", &format!("{branch}, {state}: {reason}"))?;
    }
    out.field("  ", "signature:  ", replay.signature.unwrap_or_default())?;
    out.line("")?;
    for (step, is_pruned) in &replay.steps {
        show_step(step, *is_pruned, out)?;
    }
    out.line(format_args!(
        "\n{}",
        Styled(BOLD, if replay.receipts.is_empty() { "No receipts yet." } else { "Receipts" })
    ))?;
    for receipt in &replay.receipts {
        let adopted = if receipt.loom.adopted { " (adopted: written after its row)" } else { "" };
        let line = format!(
            "{}  {:<6} {}{adopted}",
            receipt.timestamp,
            label(receipt.request.intent),
            receipt.hash().get(..12).unwrap_or_default()
        );
        out.field("  ", "", &line)?;
        out.field("    ", "", receipt.loom.reason.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

fn show_step(step: &ReceiptFile, is_pruned: bool, out: &mut Output) -> Result<()> {
    let did = match step.role {
        Part::Proposal => "proposed it",
        Part::Consent => "consented",
        Part::Objection => "objected",
        Part::Joint => "stamped the joint",
        Part::Hold => "stopped it: 888_HOLD",
        Part::Veto => "stopped it: VOID",
        Part::Endorsement => "endorsed it: SEAL",
        Part::Seal => "sealed it",
        Part::Overrule => "overruled the VOID and sealed it",
        Part::Void => "voided it",
        other => &label(other),
    };
    let who = format!(
        "{} {did}{}",
        step.from.join(", "),
        if step.withdrawn { " (since withdrawn)" } else { "" }
    );
    let source = format!(
        "{} {}{}",
        step.stamped_at,
        path::name(&step.path),
        if is_pruned { " (pruned)" } else { "" }
    );
    out.line(format_args!("{}  {}", Styled(BOLD, &who), Styled(DIM, source.trim_start())))?;
    out.field("  ", "says: ", step.words.as_deref().unwrap_or_default())?;
    step.frame.as_ref().map_or(Ok(()), |frame| show_frame(frame, out))
}

/// A frame's parts, one a line.
pub(super) fn show_frame(frame: &Value, out: &mut Output) -> Result<()> {
    for (key, value) in frame.as_object().into_iter().flatten() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let lines: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
        out.field(
            "  ",
            &format!("{:<10} ", format!("{}:", key.trim_end_matches("_items"))),
            &lines.join("\n"),
        )?;
    }
    Ok(())
}
