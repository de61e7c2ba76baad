//! `decide`, `answer`, `agent list`, `agent retire` and `prune`.

use loom_app::agent::{self, Binding};
use loom_app::captain::Signing;
use loom_app::captain::deciding::{self, Decided, Rule};
use loom_app::captain::retiring;
use loom_app::{Root, prune};
use loom_format::Result;
use loom_format::text::{count, label};
use serde_json::json;

use super::agent::{body, show};
use super::args::captain as args;
use super::keys::captains_key;
use super::output::{BOLD, DIM, Ending, GOOD, Output, PLAIN, Styled, age};
use super::paths::shown;

pub(super) fn decide(root: Root, args: args::Decide, out: &mut Output) -> Result<()> {
    let (sentence, key) =
        (&body(Some(args.sentence))?, captains_key(&root, args.key.path.as_ref()));
    let (topic, supersedes, binding) = (&*args.topic, &*args.supersedes, &args.binding);
    let decided = deciding::decide(
        root,
        &Rule { sentence, topic, supersedes, binding, signing: &Signing::with(key) },
    )?;
    show_rule(&decided, out)?;
    out.end(
        Ending::Done,
        if decided.repeated {
            "it was in force already."
        } else {
            "it is in force, and every agent is told."
        },
    )
}

fn show_rule(decided: &Decided, out: &mut Output) -> Result<()> {
    out.json(decided)?;
    writeln!(
        out,
        "{} {}  {}",
        Styled(GOOD, "decided"),
        Styled(BOLD, &decided.id),
        Styled(PLAIN, &decided.agreement)
    )?;
    for (label, rows) in
        [("supersedes: ", &decided.supersedes), ("now in the inbox: ", &decided.unseated)]
    {
        rows.iter()
            .try_for_each(|it| out.detail(label, &format!("{} ({})", it.agreement, it.id)))?;
    }
    out.detail("covers: ", &decided.covers.as_ref().map(|it| it.in_words()).unwrap_or_default())?;
    decided.warnings.iter().try_for_each(|it| out.warn(it))
}

pub(super) fn answer(root: Root, args: args::Answer, out: &mut Output) -> Result<()> {
    let sentence = &body(Some(args.text))?;
    if !args.decide {
        return show(&agent::answer(root, &args.item, sentence)?, out);
    }
    let (key, topic) =
        (captains_key(&root, args.key.path.as_ref()), args.topic.as_deref().unwrap_or_default());
    let rule = Rule {
        sentence,
        topic,
        supersedes: &[],
        binding: &Binding::default(),
        signing: &Signing::with(key),
    };
    let (decided, posted) = deciding::answer(root, &args.item, &rule)?;
    show_rule(&decided, out)?;
    show(&posted, out)
}

pub(super) fn list(root: &Root, out: &mut Output) -> Result<()> {
    let agents = retiring::list(root)?;
    let width = agents.iter().map(|it| it.agent.as_str().len()).max().unwrap_or_default();
    for it in &agents {
        out.json(it)?;
        let state = match (it.retired, it.successor) {
            (true, Some(successor)) => format!("retired, succeeded by {successor}"),
            (true, None) => "retired".into(),
            (false, _) => format!("owes {}, {} unread", it.owes, it.unread),
        };
        let seen = it
            .last_seen
            .map_or("has written nothing".into(), |time| format!("last wrote {}", age(time)));
        let key = if it.has_key { "has a key" } else { "no key" };
        let facts =
            Vec::from_iter(it.role.map(label).into_iter().chain([key.into(), seen])).join(", ");
        writeln!(
            out,
            "{:width$}  {state}  {}",
            Styled(BOLD, it.agent.as_str()),
            Styled(DIM, &facts)
        )?;
    }
    if agents.is_empty() {
        out.remark("No agents yet. `loom agent add CODE` adds one.")
    } else {
        Ok(())
    }
}

pub(super) fn retire(root: &Root, args: &args::Retire, out: &mut Output) -> Result<()> {
    let key = captains_key(root, args.key.path.as_ref());
    let retirement = retiring::retire(root, args.agent, args.successor, key.as_deref())?;
    out.json(&retirement)?;
    let successor =
        args.successor.map(|it| format!("; {it} takes its debts and its place in keystones"));
    writeln!(out, "{} {}{}", Styled(GOOD, "retired"), args.agent, successor.unwrap_or_default())?;
    retirement.joints.iter().try_for_each(|it| out.detail("no longer waits for it: ", &shown(it)))
}

pub(super) fn prune(root: &Root, is_dry: bool, out: &mut Output) -> Result<()> {
    let (threads, action) =
        (prune::prune(root, is_dry)?, if is_dry { "would remove" } else { "removed" });
    for thread in &threads {
        for path in &thread.files {
            out.json(&json!({"action": if is_dry { "prunable" } else { "pruned" }, "path": path, "topic": thread.topic}))?;
        }
        writeln!(out, "{} {}", Styled(GOOD, action), Styled(BOLD, &thread.topic))?;
        thread.files.iter().rev().try_for_each(|it| out.detail("", &shown(it)))?;
    }
    match threads.iter().map(|it| it.files.len()).sum() {
        0 => out.remark("Nothing can be pruned. A thread stays while it is open or unread, or a keystone or a stop needs it."),
        files => out.remark(&format!("{} in {}.", count(files, "file"), count(threads.len(), "thread"))),
    }
}
