//! A task in the shapes of A2A.

use loom_app::tasks::{Said, TaskView};
use loom_format::Code;
use loom_format::artifact::time;
use loom_format::text::sha256;
use loom_judge::tasks::Stage;
use serde_json::{Value, json};

pub(super) fn state(task: &TaskView) -> &'static str {
    match task.stage {
        // A file with an error can be repaired, so this is not the end of the task.
        Stage::Held | Stage::Invalid => "input-required",
        Stage::Released(_) => "working",
        Stage::Completed(_) => "completed",
        Stage::Voided(_) | Stage::Declined(_) => "rejected",
        Stage::Withdrawn => "canceled",
    }
}

/// How a task stands, for a reader.
pub(super) fn account(task: &TaskView) -> String {
    let mut lines = vec![format!("The task {}.", task.stage.in_words())];
    let decision = task.decision.iter().filter(|_| task.stage == Stage::Held);
    lines.extend(decision.map(|id| format!("The Captain answers with `loom seal {id}`.")));
    lines.extend(task.reason.iter().map(|reason| format!("Reason: {reason}")));
    lines.extend(task.conditions.iter().map(|it| format!("Conditions of the seal: {it}")));
    // Only a change of status reaches a caller who is streaming.
    let last = task.history.last().filter(|it| it.from == Some(Code::CAPTAIN));
    lines.extend(last.map(|said| format!("The Captain says: {}", said.text)));
    lines.join("\n")
}

pub(super) fn text_part(text: &str) -> Value {
    json!({"kind": "text", "text": text})
}

fn message(task: &TaskView, id: &str, role: &str, text: &str) -> Value {
    json!({
        "kind": "message", "messageId": id, "role": role, "parts": [text_part(text)],
        "taskId": task.id, "contextId": task.context_id,
    })
}

pub(super) fn status(task: &TaskView) -> Value {
    let account = account(task);
    let id = sha256(format!("{} {account}", task.id).as_bytes());
    let message = message(task, &id[..32], "agent", &account);
    json!({"state": state(task), "message": message, "timestamp": time::format(task.since)})
}

fn artifact(task: &TaskView) -> Option<Value> {
    let Said { id, from, path, text, attachments } = task.reply.as_ref()?;
    Some(json!({
        "artifactId": id, "name": "reply", "parts": [text_part(text)],
        "metadata": {"from": from, "path": path, "attachments": attachments},
    }))
}

fn metadata(task: &TaskView) -> Value {
    json!({
        "skill": task.skill.as_str(), "from": task.from, "to": task.to, "path": task.path,
        "decision": task.decision, "conditions": task.conditions, "reason": task.reason,
    })
}

/// With only the last `history_length` messages, if that is given.
pub(super) fn task(task: &TaskView, history_length: Option<usize>) -> Value {
    let told = |said: &Said| {
        let role = if said.from == Some(task.from) { "user" } else { "agent" };
        let mut message = message(task, &said.id, role, &said.text);
        message["metadata"] = json!({"from": said.from});
        message
    };
    let left_out = history_length.map_or(0, |most| task.history.len().saturating_sub(most));
    json!({
        "kind": "task",
        "id": task.id,
        "contextId": task.context_id,
        "status": status(task),
        "history": task.history[left_out..].iter().map(told).collect::<Vec<_>>(),
        "artifacts": Vec::from_iter(artifact(task)),
        "metadata": metadata(task),
    })
}

pub(super) fn status_update(task: &TaskView) -> Value {
    json!({
        "kind": "status-update", "taskId": task.id, "contextId": task.context_id,
        "status": status(task), "final": task.stage.is_over(), "metadata": metadata(task),
    })
}

pub(super) fn artifact_update(task: &TaskView) -> Option<Value> {
    Some(json!({
        "kind": "artifact-update", "taskId": task.id, "contextId": task.context_id,
        "artifact": artifact(task)?, "append": false, "lastChunk": true,
    }))
}
