//! `open` and `thread`.

use loom_app::{Loom, Root, Scope, lookup, signals};
use loom_format::text::{clip, label};
use loom_format::{Code, Result, Role, path};
use loom_views::open::TipState;
use loom_views::thread::Node;
use loom_views::{open, thread};
use serde::Serialize;

use super::args;
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled, age};

/// Forks deeper than this are drawn without more indentation.
const MOST_INDENTS: usize = 20;

pub(super) fn open(root: Root, args: &args::Open, out: &mut Output) -> Result<()> {
    let scope = Scope::of(&root, args.folder.as_slice())?;
    let coord = root.config.paths.coord.clone();
    let mut loom = Loom::read(root);
    let judgement = loom.judge()?;
    let in_scope = judgement.files.all().filter(|&id| scope.contains(&judgement[id].path));
    let mut tips = open::tips(&judgement, in_scope);
    tips.retain(|tip| args.agent.is_none_or(|agent| tip.awaiting.contains(&agent)));
    for tip in &tips {
        if out.is_json {
            out.json(tip)?;
            continue;
        }
        let style = match tip.state {
            TipState::ReadyToStamp => GOOD,
            TipState::AwaitingReply | TipState::AwaitingCaptain => DUE,
            TipState::Disputed | TipState::Voided | TipState::Invalid => BAD,
        };
        let who = Code::list(&tip.awaiting, ", ");
        let who = if who.is_empty() { "anyone" } else { &who };
        let owed = format!("owed by {who}, stamped {}", age(tip.since));
        writeln!(out, "{}  {}", Styled(style, &label(tip.state)), Styled(PLAIN, &owed))?;
        out.detail("", &super::paths::shown(&tip.path))?;
        out.detail("agreement: ", tip.agreement.as_deref().unwrap_or_default())?;
        out.detail("reason: ", &clip(tip.reason.as_deref().unwrap_or_default(), 600))?;
    }
    if !tips.is_empty() {
        return Ok(());
    }
    let nothing =
        args.agent.map_or("Nothing is open".to_owned(), |agent| format!("{agent} owes nothing"));
    out.remark(&format!("{nothing}. To start an exchange, drop a stamped message into {coord}/."))
}

/// A node, with the status of its pass if it is a signal.
#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    node: Node,
    summary: Option<String>,
}

pub(super) fn thread(root: Root, item: &str, out: &mut Output) -> Result<()> {
    let mut loom = Loom::read(root.clone());
    let judgement = &loom.judge()?;
    let entry = |mut node: Node| {
        let is_signal = node.file.is_some_and(|id| judgement[id].role == Role::Signal);
        let report = is_signal.then(|| signals::stored(&root, &node.path));
        if let Some(report) = report.as_ref().filter(|_| node.state.is_none()) {
            node.state =
                Some(report.as_ref().map_or("ready-to-weave".into(), |it| it.status.clone()));
        }
        Entry { node, summary: report.flatten().map(|report| report.summary) }
    };
    let nodes = thread::nodes(judgement, lookup::node(&root, judgement, item)?);
    let entries = Vec::from_iter(nodes.into_iter().map(entry));
    if out.is_json {
        entries.iter().try_for_each(|entry| out.json(entry))
    } else {
        draw(&entries, out)
    }
}

/// A chain stays in one column, and only a fork indents, so a thread of any depth fits a screen.
fn draw(entries: &[Entry], out: &mut Output) -> Result<()> {
    let mut children = vec![0_usize; entries.len()];
    for under in entries.iter().filter_map(|entry| entry.node.under) {
        children[under] += 1;
    }
    let mut undrawn = children.clone();
    let mut margins: Vec<String> = Vec::with_capacity(entries.len());
    for (place, Entry { node, summary }) in entries.iter().enumerate() {
        let (lead, margin) = match node.under {
            Some(under) if children[under] > 1 => {
                undrawn[under] -= 1;
                let (corner, rail) =
                    if undrawn[under] == 0 { ("└─", "  ") } else { ("├─", "│ ") };
                let outer = clip(&margins[under], MOST_INDENTS * 2).into_owned();
                (format!("{outer}{corner}"), format!("{outer}{rail}"))
            }
            Some(under) => (margins[under].clone(), margins[under].clone()),
            None => Default::default(),
        };
        let state = node.state.as_deref().unwrap_or_default();
        let style = match state {
            "in-force" | "complete" => GOOD,
            "invalid" | "voided" | "revoked" => BAD,
            "superseded" | "withdrawn" | "lost" => DIM,
            _ => DUE,
        };
        let facts = [Some(state), node.id.as_deref(), node.pruned.then_some("(pruned)")];
        let facts = facts.into_iter().flatten().filter(|it| !it.is_empty());
        let facts = String::from_iter(facts.flat_map(|it| ["  ", it]));
        writeln!(out, "{lead}● {}{}", Styled(BOLD, path::name(&node.path)), Styled(style, &facts))?;
        let indent = format!("{margin}{}   ", if children[place] > 0 { "│" } else { " " });
        let under = node.under.map(|under| &entries[under].node.path);
        for parent in node.parents.iter().filter(|&parent| Some(parent) != under) {
            out.field(&indent, "also cites ", path::name(parent))?;
        }
        let gist = node.agreement.as_deref().or(summary.as_deref());
        out.field(&indent, "", gist.unwrap_or_default())?;
        out.field(&indent, "says: ", &clip(node.words.as_deref().unwrap_or_default(), 600))?;
        for attachment in &node.attachments {
            out.field(&indent, "attached: ", path::name(attachment))?;
        }
        margins.push(margin);
    }
    Ok(())
}
