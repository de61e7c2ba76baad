//! The tools and their schemas. Every word of these is in the client's context at every turn.

use std::time::Duration;

use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use loom_app::agent::framing::Framing;
use loom_app::agent::{self, Message, brief, wait};
use loom_app::query::Filter;
use loom_app::store::Root;
use loom_app::{Loom, lookup};
use loom_format::artifact::{Code, Mode, path};
use loom_format::error::{Error, Result};
use loom_views::thread;

/// Under the minute after which clients commonly give up on a call.
const WAIT_SECONDS: f64 = 50.0;
const MOST_WAIT_SECONDS: f64 = 3600.0;
const ROWS: usize = 20;

pub(super) fn list() -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let texts = |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    let file = text("A file's name or path, or a keystone's id");
    let revises = text("Why an agreement's meaning changes");
    let mode = json!({
        "type": "string",
        "enum": ["course-maintenance", "direction-change"],
        "description": "direction-change if scope, architecture or a principle shifts",
    });
    let tool = |name: &'static str,
                description: &'static str,
                properties: Value,
                required: &[&str]| {
        let schema =
            [("type", "object".into()), ("properties", properties), ("required", required.into())];
        Tool::new(
            name,
            description,
            Map::from_iter(schema.map(|(key, value)| (key.to_owned(), value))),
        )
    };
    let message = json!({
        "to": texts("Agents' codes; or CAPTAIN for a note to the human"),
        "topic": text("A word or two. A new agreement on a topic supersedes the one in force"),
        "body": {"type": "string"},
        "agreement": text("The one sentence proposed; needs mode"),
        "mode": mode,
        "reply_to": text("The file answered; to and topic then default to its own"),
        "type": text("Default MSG. HOLD, or an auditor's VOID, sends what it replies to to the Captain"),
        "supersedes": texts("Ids of keystones on other topics that this replaces"),
        "attach": texts("Paths of files in the root"),
        "intensity": text("Optional: lite, standard, or critical, which needs risk, rollback and OBS evidence"),
        "risk": {"type": "string"},
        "rollback": {"type": "string"},
        "evidence": texts("Each 'OBS: text', or DER, INT, SPEC"),
        "goal": texts("'outcome: text', scope, verification and next"),
        "open_items": texts("Each 'Blocking: text', or Deferred, Out-of-scope, Informational"),
        "reason": text("Why the intensity is lower than it was"),
        "tools": texts("All tools the work may use"),
        "revises": revises,
        "new": {"type": "boolean", "description": "The recipient is new, not a typo"},
    });
    let search = json!({
        "text": text("Part of an agreement or topic"),
        "party": {"type": "string"},
        "topic": {"type": "string"},
        "in_force": {"type": "boolean"},
        "limit": {"type": "integer", "description": "The newest so many; default 20"},
        "thread": text("Instead, show the whole thread of this file or id"),
    });
    let timeout = json!({"type": "number", "description": "Seconds; default 50"});
    vec![
        tool(
            "brief",
            "What you owe, the verdicts on your items, and what is in force.",
            json!({}),
            &[],
        ),
        tool("send", "Send a message, or with agreement and mode a proposal.", message, &[]),
        tool(
            "ack",
            "Consent to a proposal, or acknowledge a message. The last consent records the agreement.",
            json!({"file": file, "body": {"type": "string"}, "mode": mode}),
            &["file"],
        ),
        tool(
            "object",
            "Object to a proposal or joint.",
            json!({"file": file, "reason": {"type": "string"}}),
            &["file", "reason"],
        ),
        tool(
            "withdraw",
            "Take back a file of yours.",
            json!({"file": file, "reason": {"type": "string"}}),
            &["file"],
        ),
        tool(
            "joint",
            "Stamp the joint of a thread that is ready-to-stamp.",
            json!({"file": file, "revises": revises}),
            &["file"],
        ),
        tool(
            "wait",
            "Block until there is something for you, or an answer to file, and give its text.",
            json!({"file": file, "timeout": timeout}),
            &[],
        ),
        tool("query", "Search the ledger of agreements, or show a thread.", search, &[]),
    ]
}

/// The arguments of all the tools. Which of them a tool takes is checked against its schema.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    file: Option<String>,
    to: Vec<String>,
    topic: Option<String>,
    body: String,
    agreement: Option<String>,
    mode: Option<String>,
    reply_to: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    supersedes: Vec<String>,
    attach: Vec<String>,
    new: bool,
    #[serde(flatten)]
    framing: Framing,
    timeout: Option<f64>,
    text: Option<String>,
    party: Option<String>,
    in_force: bool,
    limit: Option<usize>,
    thread: Option<String>,
}

fn arguments(name: &str, mut given: Map<String, Value>) -> Result<Arguments> {
    let schema = list()
        .into_iter()
        .find(|tool| tool.name == name)
        .map(|tool| tool.schema_as_json_value())
        .unwrap_or_default();
    let known = schema["properties"].as_object().cloned().unwrap_or_default();
    let refuse = |cause: String| {
        Error::refused(
            cause,
            format!("{name} takes: {}", known.keys().cloned().collect::<Vec<_>>().join(", ")),
        )
    };
    given.retain(|_, value| !value.is_null());
    for (key, value) in &mut given {
        if let Some(parts) = value.as_object().filter(|_| key == "goal") {
            *value = parts
                .iter()
                .map(|(part, text)| format!("{part}: {}", text.as_str().unwrap_or_default()))
                .collect();
        }
        let property =
            known.get(key).ok_or_else(|| refuse(format!("{name} has no argument `{key}`")))?;
        // Models often give one name, or a list with commas, where a list is asked for.
        if let Some(text) = value.as_str().filter(|_| property["type"] == "array") {
            let is_prose = matches!(key.as_str(), "evidence" | "goal" | "open_items");
            *value = text.split(if is_prose { '\n' } else { ',' }).map(str::trim).collect();
        }
    }
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(key) = required.find(|key| !given.contains_key(*key)) {
        return Err(refuse(format!("{name} needs `{key}`")));
    }
    serde_json::from_value(given.into()).map_err(|error| refuse(error.to_string()))
}

fn shown(value: impl Serialize) -> Result<String> {
    Ok(json!(value).to_string())
}

pub(super) fn call(
    root: Root,
    agent: Code,
    name: &str,
    given: Map<String, Value>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<String> {
    let it = arguments(name, given)?;
    let file = it.file.as_deref().unwrap_or_default();
    let unknown =
        || Error::refused("that is not a mode", "give course-maintenance or direction-change");
    let mode = it.mode.as_deref().map(|mode| Mode::parse(mode).ok_or_else(unknown)).transpose()?;
    match name {
        "brief" => Ok(brief::brief(root, agent)?.text()),
        "send" => {
            let message = message(&root, it, mode)?;
            shown(agent::send(root, agent, &message)?)
        }
        "ack" => shown(agent::ack(&root, agent, file, mode, None, &it.body)?),
        "object" => shown(agent::object(
            &root,
            agent,
            file,
            it.framing.reason.as_deref().unwrap_or_default(),
        )?),
        "withdraw" => shown(agent::withdraw(
            &root,
            agent,
            file,
            it.framing.reason.as_deref().unwrap_or_default(),
        )?),
        "joint" => shown(agent::joint(&root, agent, file, it.framing.revises.as_deref())?),
        "wait" => {
            let timeout = Duration::from_secs_f64(
                it.timeout.unwrap_or(WAIT_SECONDS).clamp(0.0, MOST_WAIT_SECONDS),
            );
            let news =
                wait::wait(root, Some(agent), it.file.as_deref(), Some(timeout), is_cancelled)?;
            shown(json!({"timed_out": news.is_empty(), "news": news}))
        }
        _ => query(root, it),
    }
}

fn message(root: &Root, it: Arguments, mode: Option<Mode>) -> Result<Message> {
    // The server may see more of the machine than its client is meant to.
    let inside = |given: &String| {
        let path = root
            .relative(given.as_ref())
            .or_else(|| path::join("", given))
            .filter(|path| root.has_file(path));
        path.map(|path| root.at(&path)).ok_or_else(|| {
            Error::refused(format!("{given} is not a file in the root"), "copy it there first")
        })
    };
    Ok(Message {
        attachments: it.attach.iter().map(inside).collect::<Result<_>>()?,
        to: it.to,
        topic: it.topic,
        reply_to: it.reply_to,
        kind: it.kind,
        agreement: it.agreement,
        mode,
        supersedes: it.supersedes,
        is_to_new: it.new,
        body: it.body,
        framing: it.framing,
    })
}

fn query(root: Root, it: Arguments) -> Result<String> {
    let newest = |count: usize| count.saturating_sub(it.limit.unwrap_or(ROWS));
    if let Some(item) = &it.thread {
        let mut loom = Loom::read(root.clone());
        let judgement = &loom.judge()?;
        let nodes = thread::nodes(judgement, lookup::node(&root, judgement, item)?);
        return shown(
            json!({"left_out": newest(nodes.len()), "thread": nodes[newest(nodes.len())..]}),
        );
    }
    let filter = Filter {
        text: it.text,
        parties: it.party.into_iter().collect(),
        topic: it.topic,
        in_force: it.in_force,
        ..Filter::default()
    };
    let (ledger, _) = filter.read(&root)?;
    let places = filter.run(&ledger, root.config.zone)?;
    let rows: Vec<_> =
        places[newest(places.len())..].iter().map(|&place| ledger.keys(place)).collect();
    shown(json!({"left_out": newest(places.len()), "keystones": rows}))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tools_are_few_and_small() {
        let tools = super::list();
        assert!(tools.len() <= 8 && serde_json::to_string(&tools).unwrap().len() < 5000);
    }
}
