//! The tools and their schemas. Every word of these is in the client's context at every turn.

use std::time::Duration;

use loom_app::agent::framing::Revision;
use loom_app::agent::values::optional_mode;
use loom_app::agent::{self, Message, brief, wait};
use loom_app::query::Filter;
use loom_app::{Loom, Root, lookup};
use loom_format::{Code, Error, Mode, Result, json_schema};
use loom_views::thread;
use rmcp::model::Tool;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Under the minute after which clients commonly give up on a call.
const WAIT_SECONDS: f64 = 50.0;
const MOST_WAIT_SECONDS: f64 = 3600.0;
const ROWS: usize = 20;

/// Each variant is a tool, and its doc comments are what a client reads.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(transform = json_schema::variants_as_keys)]
enum Call {
    /// What you owe, the verdicts on your items, and what is in force.
    Brief {},
    /// Send a message, or with agreement and mode a proposal.
    Send(Box<Message>),
    /// Consent to a proposal, or acknowledge a message. The last consent records the agreement.
    Ack {
        file: File,
        #[serde(default)]
        body: String,
        /// direction-change if scope, architecture or a principle shifts
        #[serde(default, deserialize_with = "optional_mode")]
        mode: Option<Mode>,
    },
    /// Object to a proposal or joint.
    Object { file: File, reason: String },
    /// Take back a file of yours.
    Withdraw { file: File, reason: Option<String> },
    /// Stamp the joint of a thread that is ready-to-stamp.
    Joint {
        file: File,
        #[serde(flatten)]
        revision: Revision,
    },
    /// Block until there is something for you, or an answer to file, and give its text.
    Wait {
        file: Option<File>,
        /// Seconds; default 50
        timeout: Option<f64>,
    },
    /// Search the ledger of agreements, or show a thread.
    Query(Search),
}

/// A file's name or path, or a keystone's id
#[derive(Deserialize, JsonSchema)]
struct File(String);

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Part of an agreement or topic
    text: Option<String>,
    party: Option<String>,
    topic: Option<String>,
    #[serde(default)]
    in_force: bool,
    /// The newest so many; default 20
    limit: Option<usize>,
    /// Instead, show the whole thread of this file or id
    thread: Option<String>,
}

pub(super) fn list() -> Vec<Tool> {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let calls = json_schema::of::<Call>(settings).to_value();
    let tool = |(name, call): (&String, &Value)| {
        let part = |(key, empty): (&str, _)| (key.into(), call.get(key).cloned().unwrap_or(empty));
        let parts = [("type", json!("object")), ("properties", json!({})), ("required", json!([]))];
        let description = call["description"].as_str().unwrap_or_default();
        Tool::new(name.clone(), description.to_owned(), Map::from_iter(parts.map(part)))
    };
    calls["properties"].as_object().into_iter().flatten().map(tool).collect()
}

/// Checks the arguments against the tool's schema, and forgives the shapes that models often give.
fn parse(tool: &Tool, mut given: Map<String, Value>) -> Result<Call> {
    let (name, schema) = (&*tool.name, tool.schema_as_json_value());
    let known = schema["properties"].as_object().cloned().unwrap_or_default();
    let keys = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
    let refuse = |cause: String| Error::refused(cause, format!("{name} takes: {keys}"));
    given.retain(|_, value| !value.is_null());
    for (key, value) in &mut given {
        if let Some(parts) = value.as_object().filter(|_| key == "goal") {
            let lines = parts.iter().map(|(part, text)| (part, text.as_str().unwrap_or_default()));
            *value = lines.map(|(part, text)| format!("{part}: {text}")).collect();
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
    serde_json::from_value(json!({name: given})).map_err(|error| {
        match error.to_string().split_once("\nhelp: ") {
            Some((cause, help)) => Error::refused(cause, help),
            None => refuse(error.to_string()),
        }
    })
}

fn shown(value: impl Serialize) -> Result<String> {
    Ok(json!(value).to_string())
}

pub(super) fn call(
    root: Root,
    agent: Code,
    tool: &Tool,
    given: Map<String, Value>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<String> {
    match parse(tool, given)? {
        Call::Brief {} => Ok(brief::brief(root, agent)?.text()),
        Call::Send(mut message) => {
            for attachment in &mut message.attachments {
                *attachment = agent::within_reach(&root, attachment)?;
            }
            shown(agent::send(root, agent, &message)?)
        }
        Call::Ack { file, body, mode } => {
            shown(agent::ack(&root, agent, &file.0, mode, None, &body)?)
        }
        Call::Object { file, reason } => shown(agent::object(&root, agent, &file.0, &reason)?),
        Call::Withdraw { file, reason } => {
            shown(agent::withdraw(&root, agent, &file.0, &reason.unwrap_or_default())?)
        }
        Call::Joint { file, revision } => {
            shown(agent::joint(&root, agent, &file.0, revision.revises.as_deref())?)
        }
        Call::Wait { file, timeout } => {
            let seconds = timeout.unwrap_or(WAIT_SECONDS).clamp(0.0, MOST_WAIT_SECONDS);
            let (file, timeout) = (file.map(|it| it.0), Duration::from_secs_f64(seconds));
            let news = wait::wait(root, Some(agent), file.as_deref(), Some(timeout), is_cancelled)?;
            shown(json!({"timed_out": news.is_empty(), "news": news}))
        }
        Call::Query(search) => query(root, search),
    }
}

fn query(root: Root, it: Search) -> Result<String> {
    let newest = |count: usize| count.saturating_sub(it.limit.unwrap_or(ROWS));
    if let Some(item) = &it.thread {
        let mut loom = Loom::read(root.clone());
        let judgement = &loom.judge()?;
        let nodes = thread::nodes(judgement, lookup::node(&root, judgement, item)?);
        let left_out = newest(nodes.len());
        return shown(json!({"left_out": left_out, "thread": nodes[left_out..]}));
    }
    let Search { text, topic, in_force, .. } = it;
    let parties = Vec::from_iter(it.party);
    let filter = Filter { text, parties, topic, in_force, ..Filter::default() };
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
