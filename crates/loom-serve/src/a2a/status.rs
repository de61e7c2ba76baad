//! The skill `status-query`. It answers with a message, and makes no task.

use loom_app::Root;
use loom_app::tasks::{self, TaskView};
use loom_format::text::{clip, label};
use loom_format::{Code, Error, Result};
use loom_judge::Judgement;
use serde_json::{Value, json};

use super::caller::Caller;
use super::wire;
use crate::http::random_token;

pub(super) const SKILL: &str = "status-query";

pub(super) async fn answer(
    caller: &Caller,
    item: Option<String>,
    context: Option<String>,
) -> Result<Value> {
    let agent = caller.agent;
    let question = move |root: &Root, judgement: &Judgement<'_>| match item {
        Some(item) => of_item(root, judgement, agent, &item),
        None => Ok(of_agent(root, judgement, agent)),
    };
    let (text, data) = caller.site.ask(question).await?;
    let id = random_token()?;
    Ok(json!({
        "kind": "message", "role": "agent", "messageId": id[..32],
        "contextId": context.as_deref().unwrap_or(&id[32..]),
        "parts": [wire::text_part(&text), {"kind": "data", "data": data}],
    }))
}

/// An answer in words, and as data.
type Told = (String, Value);

fn line(task: &TaskView) -> String {
    format!("{} is {}.", task.id, wire::state(task))
}

fn of_agent(root: &Root, judgement: &Judgement<'_>, agent: Code) -> Told {
    let (brief, open) = (
        loom_app::agent::brief::for_remote(root, judgement, agent),
        tasks::open(root, judgement, agent),
    );
    let text = brief.text() + &open.iter().map(line).collect::<Vec<_>>().join("\n");
    let open: Vec<Value> = open.iter().map(|task| wire::task(task, Some(0))).collect();
    (text, json!({"brief": brief, "tasks": open}))
}

fn of_item(root: &Root, judgement: &Judgement<'_>, agent: Code, item: &str) -> Result<Told> {
    if let Some(task) = tasks::view(root, judgement, agent, item) {
        let text = format!("{}\n{}", line(&task), wire::account(&task));
        return Ok((text, json!({"task": wire::task(&task, Some(0))})));
    }
    let view = tasks::thread(root, judgement, agent, item).ok_or_else(|| {
        let help = "name a task, a file or a keystone of yours, or nothing for your brief";
        Error::refused(format!("you have no task or thread `{}`", clip(item, 200)), help)
    })?;
    let tips = view.open.iter().map(|tip| {
        format!("{} is {} ({}).", tip.path, label(tip.state), Code::join(&tip.awaiting, ", "))
    });
    let text = tips.collect::<Vec<_>>().join("\n");
    Ok((if text.is_empty() { "Nothing in this thread is open.".into() } else { text }, json!(view)))
}
