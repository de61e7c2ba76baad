//! `seal` and `void`.

use loom_app::captain::{self, Decision, Request, Signing, resigning};
use loom_app::{Root, agent, identity};
use loom_format::keystone::Answer;
use loom_format::text::count;
use loom_format::{Code, Error, Result, Row, text};
use loom_judge::plan::Action;
use serde_json::json;

use super::agent::body;
use super::output::{BAD, BOLD, Ending, GOOD, Output, PLAIN, Styled};
use super::{args, keys};

pub(super) fn seal(root: Root, args: &args::Seal, out: &mut Output) -> Result<()> {
    if args.resign {
        return resign(root, args, out);
    }
    let conditions = args.condition.iter().map(|it| body(Some(it.clone())));
    let words = conditions.collect::<Result<Vec<_>>>()?.join("\n");
    let request = Request {
        overrules: args.overrule,
        changed: args.changed.as_deref(),
        ..request(Answer::Seal, &args.items, &words)
    };
    answer(root, request, &args.signing, out)
}

pub(super) fn void(mut root: Root, args: args::Void, out: &mut Output) -> Result<()> {
    let reason = body(Some(args.reason))?;
    if let Some(agent) =
        identity::acting(&mut root, args.agent.code)?.filter(|&code| code != Code::CAPTAIN)
    {
        if args.signing.statement || args.signing.signature.is_some() {
            let message = format!("only the Captain's answers are signed, and this is {agent}'s");
            let help = "leave out --statement and --signature";
            return Err(Error::failed(message, help));
        }
        return super::agent::show(&agent::hold(&root, agent, true, &args.item, &reason)?, out);
    }
    answer(root, request(Answer::Void, &[args.item], &reason), &args.signing, out)
}

fn request<'a>(answer: Answer, items: &'a [String], words: &'a str) -> Request<'a> {
    Request {
        answer,
        items,
        words,
        signing: Signing::Not,
        overrules: false,
        seen: &[],
        changed: None,
    }
}

fn answer(root: Root, request: Request<'_>, args: &args::Signing, out: &mut Output) -> Result<()> {
    let Request { answer, items, words, .. } = request;
    if (args.statement || args.signature.is_some()) && items.len() > 1 {
        let help = "answer them one at a time";
        return Err(Error::failed("a statement and its signature are for one item", help));
    }
    if args.statement {
        let statement = captain::statement(root, &request)?;
        out.json(&json!({"statement": statement}))?;
        return out.exactly(&statement);
    }
    let signing = match (&args.signature, keys::captains_key(&root, args.key.as_ref())) {
        (Some(file), _) => {
            let path = file.to_string_lossy();
            let bytes = std::fs::read(file).map_err(Error::io("read", &path))?;
            Signing::Given(text::decode(&bytes).map_err(|it| Error::in_file(&path, it))?.into())
        }
        (None, Some(key)) => Signing::Key(key),
        (None, None) => Signing::Not,
    };
    let decisions = captain::answer(root, &Request { signing, ..request })?;
    decisions.iter().try_for_each(|it| {
        show_decision(
            it,
            if answer == Answer::Seal && it.action != Action::Sealed { "" } else { words },
            out,
        )
    })?;
    let decisions = Vec::from_iter(
        decisions.iter().filter(|it| answer == Answer::Void || it.action == Action::Sealed),
    );
    let thing = match decisions.iter().filter(|it| it.is_task).count() {
        0 => "agreement",
        _ if decisions[0].path.ends_with(".jsonl") => "change",
        tasks if tasks == decisions.len() => "task",
        _ => "item",
    };
    let done = match answer {
        Answer::Void => "voided",
        Answer::Seal if words.trim().is_empty() => "sealed",
        Answer::Seal => "sealed with conditions (PARTIAL)",
    };
    out.end(Ending::Done, &format!("{} {done}.", count(decisions.len(), thing)))
}

fn show_decision(decision: &Decision, words: &str, out: &mut Output) -> Result<()> {
    let Decision { action, id, path, agreement, now_in_force, unseated, absent, is_task } =
        decision;
    let cited = |row: &Row| json!({"id": row.id, "agreement": row.terms.agreement});
    let now = Vec::from_iter(now_in_force.iter().map(cited));
    out.json(&json!({"action": action, "id": id, "path": path, "agreement": agreement, "now_in_force": now, "absent": absent, "unseated": Vec::from_iter(unseated.iter().map(cited))}))?;
    let (style, words_label, rows_label) = match action {
        Action::Sealed => (GOOD, "conditions: ", "also in force: "),
        _ => (BAD, "reason: ", "in force now: "),
    };
    let (action, agreement) = (text::label(action), Styled(PLAIN, agreement));
    writeln!(out, "{} {}  {agreement}", Styled(style, &action), Styled(BOLD, id))?;
    out.detail(words_label, words)?;
    out.detail("without the consent of: ", &absent.join(", "))?;
    for row in now_in_force.iter().filter(|row| row.id != *id) {
        out.detail(rows_label, &format!("{} ({})", row.terms.agreement, row.id))?;
    }
    for row in unseated {
        out.detail("now in the inbox: ", &format!("{} ({})", row.terms.agreement, row.id))?;
    }
    if now_in_force.is_empty() && !is_task {
        out.detail("in force now: ", "nothing on this topic")?;
    }
    Ok(())
}

/// Each row is shown before it is signed, since an agent may have written it.
fn resign(root: Root, args: &args::Seal, out: &mut Output) -> Result<()> {
    let unsigned = resigning::unsigned(&root, &args.items)?;
    if unsigned.is_empty() {
        return out.remark("Every seal in the ledger is signed by a key that counts.");
    }
    let key = keys::captains_key(&root, args.signing.key.as_ref());
    let key = key
        .ok_or_else(|| Error::refused("signing needs a key", "give --key PATH, or set LOOM_KEY"))?;
    let (all, mut chosen) = (unsigned.len(), Vec::new());
    for it in unsigned {
        let (row, terms) = (&it.row, &it.answered.terms);
        let what = row.revokes.as_ref().map_or("a seal".into(), |id| format!("the void of {id}"));
        let parties = Code::join(&terms.codes(), "-");
        let about = format!("{what}, {parties} on {}, {}", terms.topic, row.stamped_at);
        writeln!(out, "{}  {}", Styled(BOLD, &row.id), Styled(PLAIN, &about))?;
        out.detail("", &terms.agreement)?;
        out.detail("supersedes: ", &terms.superseded.join(", "))?;
        out.detail("conditions: ", row.conditions.as_deref().unwrap_or_default())?;
        out.detail("reason: ", row.reason.as_deref().unwrap_or_default())?;
        out.flush()?;
        if args.yes
            || !args.items.is_empty()
            || (!out.is_json && keys::is_yes("Did you give this answer? Sign it"))
        {
            chosen.push(it);
        }
    }
    if chosen.is_empty() {
        let help = "answer y to each that you gave, or name their ids, or add --yes for all";
        return Err(Error::refused(format!("{} left unsigned", count(all, "row")), help));
    }
    resigning::resign(root, &chosen, &key)?;
    chosen.iter().try_for_each(|it| {
        out.json(
            &json!({"action": "signed", "id": it.row.id, "agreement": it.answered.terms.agreement}),
        )?;
        writeln!(out, "{} {}", Styled(GOOD, "signed"), Styled(BOLD, &it.row.id))
    })
}
