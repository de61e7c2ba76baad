//! `inbox`, `seal` and `void`.

use serde_json::json;

use super::args;
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled, age};
use crate::app::Loom;
use crate::app::captain::{self, Answer, Decision};
use crate::artifact::Code;
use crate::error::Result;
use crate::store::Root;
use crate::weave::Action;
use crate::weave::inbox::{Item, Kind};

pub(super) fn inbox(root: Root, out: &mut Output) -> Result<()> {
    let items = Loom::read(root).judge(|weave| weave.inbox())?;
    if out.is_json {
        return items.iter().try_for_each(|item| out.json(item));
    }
    for item in &items {
        show_item(item, out)?;
    }
    let trust = "Answers are taken on trust: anyone who can write to the inbox can seal.";
    if !items.is_empty() {
        return out.line(Styled(DIM, trust));
    }
    out.remark("Nothing awaits the Captain. Changes of direction arrive here; `loom query` shows what was agreed.")?;
    out.remark(trust)
}

fn show_item(item: &Item, out: &mut Output) -> Result<()> {
    let (style, title) = match item.kind {
        Kind::Decision => (DUE, item.id.as_deref().unwrap_or_default()),
        Kind::Note => (BOLD, "note"),
        Kind::Stuck => (BAD, "stuck"),
    };
    let waiting =
        format!("{} waiting, stamped {}", Code::join(&item.waiting, ", "), age(item.since));
    out.line(format_args!("{}  {}", Styled(style, title), Styled(PLAIN, &waiting)))?;
    out.field("  ", "proposed:  ", item.agreement.as_deref().unwrap_or_default())?;
    for old in &item.replaces {
        out.field(
            "  ",
            "replaces:  ",
            &format!("{} ({})", old.agreement.as_deref().unwrap_or("?"), old.id),
        )?;
        out.field("  ", "sealed on: ", old.conditions.as_deref().unwrap_or_default())?;
    }
    out.field("  ", "why here:  ", &item.reason)?;
    out.field("  ", "file:      ", item.source_ref.as_deref().unwrap_or(&item.path))?;
    if let Some(hex) = item.id.as_ref().and_then(|id| id.rsplit('-').next()) {
        out.field(
            "  ",
            "answer:    ",
            &format!("loom seal {hex}    or    loom void {hex} --reason \"…\""),
        )?;
    }
    out.line("")
}

pub(super) fn seal(root: Root, args: &args::Seal, out: &mut Output) -> Result<()> {
    let words = args.condition.join("\n");
    captain::answer(root, Answer::Seal, &args.items, &words)?
        .iter()
        .try_for_each(|it| show_decision(it, &words, out))
}

pub(super) fn void(root: Root, args: args::Void, out: &mut Output) -> Result<()> {
    let decisions = captain::answer(root, Answer::Void, &[args.item], &args.reason)?;
    decisions.iter().try_for_each(|decision| show_decision(decision, &args.reason, out))
}

fn show_decision(decision: &Decision, words: &str, out: &mut Output) -> Result<()> {
    let Decision { action, id, path, agreement, now_in_force } = decision;
    if out.is_json {
        let now: Vec<_> = now_in_force
            .iter()
            .map(|row| json!({"id": row.id, "agreement": row.terms.agreement}))
            .collect();
        return out.json(&json!({"action": action, "id": id, "path": path, "agreement": agreement, "now_in_force": now}));
    }
    let (style, label) =
        if *action == Action::Sealed { (GOOD, "conditions: ") } else { (BAD, "reason: ") };
    out.line(format_args!(
        "{} {}  {}",
        Styled(style, action.as_str()),
        Styled(BOLD, id),
        Styled(PLAIN, agreement)
    ))?;
    out.field("  ", label, words)?;
    for row in now_in_force.iter().filter(|row| row.id != *id) {
        let label = if *action == Action::Sealed { "also in force: " } else { "in force now: " };
        out.field("  ", label, &format!("{} ({})", row.terms.agreement, row.id))?;
    }
    if now_in_force.is_empty() {
        out.field("  ", "in force now: ", "nothing on this topic")?;
    }
    Ok(())
}
