//! `seal`, `void` and `captain init`.

use std::io::{IsTerminal, Write};

use loom_app::captain::{self, Decision, Signing, keys};
use loom_app::{Root, agent};
use loom_format::keystone::Answer;
use loom_format::text::{count, decode_lossy};
use loom_format::{Code, Error, Result, text};
use loom_judge::plan::Action;
use serde_json::json;

use super::agent::body;
use super::args;
use super::output::{BAD, BOLD, DIM, GOOD, Output, PLAIN, Styled, Verdict};

pub(super) fn seal(root: Root, args: &args::Seal, out: &mut Output) -> Result<()> {
    if args.resign {
        return resign(root, args, out);
    }
    let conditions = args.condition.iter().map(|it| body(Some(it.clone())));
    let words = conditions.collect::<Result<Vec<_>>>()?.join("\n");
    if words.trim().is_empty() && args.condition.iter().any(|it| it == "-") {
        let help = "state the condition, or leave --condition out";
        return Err(Error::refused("standard input holds no condition", help));
    }
    answer(root, Answer::Seal, &args.items, &words, &args.signing, args.overrule, out)
}

pub(super) fn void(root: Root, args: args::Void, out: &mut Output) -> Result<()> {
    let reason = body(Some(args.reason))?;
    if let Some(agent) = args.agent.code.filter(|&code| code != Code::CAPTAIN) {
        if args.signing.statement || args.signing.signature.is_some() {
            let message = format!("only the Captain's answers are signed, and this is {agent}'s");
            let help = "add --as CAPTAIN, or leave out --statement and --signature";
            return Err(Error::failed(message, help));
        }
        return super::agent::show(&agent::hold(&root, agent, true, &args.item, &reason)?, out);
    }
    answer(root, Answer::Void, &[args.item], &reason, &args.signing, false, out)
}

fn answer(
    root: Root,
    answer: Answer,
    items: &[String],
    words: &str,
    args: &args::Signing,
    overrules: bool,
    out: &mut Output,
) -> Result<()> {
    if (args.statement || args.signature.is_some()) && items.len() > 1 {
        return Err(Error::failed(
            "a statement and its signature are for one item",
            "answer them one at a time",
        ));
    }
    if args.statement {
        let statement = captain::statement(root, answer, &items[0], words)?;
        return if out.is_json {
            out.json(&json!({"statement": statement}))
        } else {
            out.exactly(&statement)
        };
    }
    let signing = match (&args.signature, &args.key) {
        (Some(file), _) => {
            let bytes = std::fs::read(file).map_err(Error::io("read", &file.to_string_lossy()))?;
            Signing::Given(decode_lossy(&bytes).into_owned())
        }
        (None, Some(key)) => Signing::Key(key.clone()),
        (None, None) => Signing::Not,
    };
    let decisions = captain::answer(root, answer, items, words, &signing, overrules, None)?;
    decisions.iter().try_for_each(|it| show_decision(it, words, out))?;
    let thing = match decisions.iter().filter(|it| it.is_task).count() {
        0 => "agreement",
        tasks if tasks == decisions.len() => "task",
        _ => "item",
    };
    let what = count(decisions.len(), thing);
    match answer {
        Answer::Void => out.verdict(Verdict::Void, &format!("{what} voided.")),
        Answer::Seal if words.trim().is_empty() => {
            out.verdict(Verdict::Done, &format!("{what} sealed."))
        }
        Answer::Seal => {
            out.verdict(Verdict::Done, &format!("{what} sealed with conditions (PARTIAL)."))
        }
    }
}

fn show_decision(decision: &Decision, words: &str, out: &mut Output) -> Result<()> {
    let Decision { action, id, path, agreement, now_in_force, is_task } = decision;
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
        Styled(style, &text::label(action)),
        Styled(BOLD, id),
        Styled(PLAIN, agreement)
    ))?;
    out.field("  ", label, words)?;
    for row in now_in_force.iter().filter(|row| row.id != *id) {
        let label = if *action == Action::Sealed { "also in force: " } else { "in force now: " };
        out.field("  ", label, &format!("{} ({})", row.terms.agreement, row.id))?;
    }
    if now_in_force.is_empty() && !is_task {
        out.field("  ", "in force now: ", "nothing on this topic")?;
    }
    Ok(())
}

/// Each row is shown before it is signed, since an agent may have written it.
fn resign(root: Root, args: &args::Seal, out: &mut Output) -> Result<()> {
    let unsigned = keys::unsigned(&root, &args.items)?;
    if unsigned.is_empty() {
        return out.remark("Every seal in the ledger is signed by a key that counts.");
    }
    let key = args.signing.key.as_ref();
    let key = key
        .ok_or_else(|| Error::refused("signing needs a key", "give --key PATH, or set LOOM_KEY"))?;
    let (all, mut chosen) = (unsigned.len(), Vec::new());
    for it in unsigned {
        let (row, terms) = (&it.row, &it.terms);
        if !out.is_json {
            let what =
                row.revokes.as_ref().map_or("a seal".to_owned(), |id| format!("the void of {id}"));
            let about = format!(
                "{what}, {} on {}, {}",
                Code::join(&terms.codes(), "-"),
                terms.topic,
                row.stamped_at
            );
            out.line(format_args!("{}  {}", Styled(BOLD, &row.id), Styled(PLAIN, &about)))?;
            out.field("  ", "", &terms.agreement)?;
            out.field("  ", "supersedes: ", &terms.superseded.join(", "))?;
            out.field("  ", "conditions: ", row.conditions.as_deref().unwrap_or_default())?;
            out.field("  ", "reason: ", row.reason.as_deref().unwrap_or_default())?;
            out.flush()?;
        }
        if args.yes || !args.items.is_empty() || (!out.is_json && is_confirmed()) {
            chosen.push(it);
        }
    }
    if chosen.is_empty() {
        let help = "answer y to each that you gave, or name their ids, or add --yes for all";
        return Err(Error::refused(format!("{} left unsigned", count(all, "row")), help));
    }
    keys::resign(root, &chosen, key)?;
    chosen.iter().try_for_each(|it| match out.is_json {
        true => {
            out.json(&json!({"action": "signed", "id": it.row.id, "agreement": it.terms.agreement}))
        }
        false => out.line(format_args!("{} {}", Styled(GOOD, "signed"), Styled(BOLD, &it.row.id))),
    })
}

fn is_confirmed() -> bool {
    let mut reply = String::new();
    _ = write!(std::io::stderr(), "Did you give this answer? Sign it [y/N]: ");
    std::io::stdin().read_line(&mut reply).is_ok()
        && matches!(&*reply.trim().to_lowercase(), "y" | "yes")
}

pub(super) fn set_up_key(root: &Root, args: args::CaptainInit, out: &mut Output) -> Result<()> {
    let asks = !args.no_passphrase && std::io::stdin().is_terminal();
    let setup = keys::set_up(root, args.key, asks)?;
    let (key, signers) = (setup.key.to_string_lossy(), setup.signers.to_string_lossy());
    if out.is_json {
        return out.json(&json!({"key": key, "created": setup.is_key_new, "path": signers, "unsigned": setup.unsigned}));
    }
    let action = if setup.is_key_new { "created" } else { "kept" };
    out.line(format_args!("{:>7} {}", Styled(GOOD, action), Styled(PLAIN, &key)))?;
    out.line(format_args!("{:>7} it in {}", Styled(GOOD, "listed"), Styled(PLAIN, &signers)))?;
    out.line(format_args!(
        "\nOnly signed answers count now: `loom seal ID --key {}`, or set LOOM_KEY.",
        Styled(PLAIN, &key)
    ))?;
    if setup.unsigned > 0 {
        let rows = count(setup.unsigned, "earlier answer");
        out.line(format_args!(
            "Review and sign {rows} with `loom seal --resign`; until then they have no effect."
        ))?;
    }
    if setup.is_key_new && !asks {
        out.line(Styled(
            DIM,
            "The key has no passphrase. If agents can read it, add one with `ssh-keygen -p`.",
        ))?;
    }
    if setup.signers.starts_with(&root.folder) {
        let advice = "Agents can write to the root. Keep a copy of the signers file out of their reach, and name it in LOOM_ALLOWED_SIGNERS.";
        out.line(Styled(DIM, advice))?;
    }
    Ok(())
}
