//! The tools and their schemas. Every word of these is in the client's context at every turn.

use std::path::PathBuf;
use std::time::Duration;

use loom_app::agent::delivery::{Amount, Delivery};
use loom_app::agent::framing::Revision;
use loom_app::agent::values::optional_mode;
use loom_app::agent::{self, Message, brief, read, wait};
use loom_app::code::{check, claims, context, permit};
use loom_app::query::Filter;
use loom_app::{Loom, Root, lookup};
use loom_format::text::clip;
use loom_format::{Code, Mode, Result, json_schema};
use loom_views::{fit, thread};
use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Under the minute after which clients commonly give up on a call.
const WAIT_SECONDS: f64 = 50.0;
/// The tools that add nothing to the record.
const READERS: [&str; 7] = ["brief", "read", "wait", "query", "context", "check", "claims"];
const ROWS: usize = 20;

/// Each variant is a tool, and its doc comments are what a client reads.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(transform = json_schema::variants_as_keys)]
enum Call {
    /// What you owe and have not read, the verdicts on your items, and what is in force.
    Brief {},
    /// Give the text of a file, keystone or document; with no file, all that you have not read.
    Read {
        file: Option<File>,
        /// Of a long file; default 1
        page: Option<usize>,
    },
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
    /// Before you edit files: the keystones that govern them, and who has claimed them.
    Context { paths: Vec<PathBuf> },
    /// Judge your uncommitted changes against the keystones.
    Check {
        #[serde(default)]
        staged: bool,
        since: Option<String>,
    },
    /// Ask the Captain to allow a change to locked files: what is staged, or the content of from.
    Permit { paths: Vec<PathBuf>, reason: String, from: Option<PathBuf> },
    /// Lease files, by globs, so that no other agent takes them.
    Claim {
        paths: Vec<String>,
        goal: Option<String>,
        /// Default 2h
        r#for: Option<String>,
    },
    /// End a claim.
    Release(claims::Release),
    /// List the claims: active, blocked and done.
    Claims {},
}

/// A file's name or path, or a keystone's id
#[derive(Deserialize, JsonSchema)]
struct File(String);

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words, in any order
    text: Option<String>,
    party: Option<String>,
    topic: Option<String>,
    #[serde(default)]
    in_force: bool,
    /// The newest so many; default 20
    limit: Option<usize>,
    /// Leave out this many of the newest, to see earlier ones
    #[serde(default)]
    skip: usize,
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
        let mut schema = Map::from_iter(parts.map(part));
        schema.retain(|_, it| *it != json!([]));
        let properties =
            schema["properties"].as_object_mut().into_iter().flat_map(|it| it.values_mut());
        for property in properties.filter_map(Value::as_object_mut) {
            property
                .retain(|key, it| !matches!(&**key, "default" | "format" | "minimum") && *it != "");
        }
        // A client asks the user before each call of a tool that does not say this much.
        let annotations = match READERS.contains(&&**name) {
            true => ToolAnnotations::new().read_only(true),
            false => ToolAnnotations::new().destructive(false),
        };
        Tool::new(name.clone(), description.to_owned(), schema)
            .with_annotations(annotations.open_world(false))
    };
    calls["properties"].as_object().into_iter().flatten().map(tool).collect()
}

fn shown(value: impl Serialize) -> Result<String> {
    Ok(json!(value).to_string())
}

pub(super) fn call(
    root: Root,
    agent: Code,
    tool: &Tool,
    given: Map<String, Value>,
    most_wait: Duration,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<String> {
    match super::arguments::parse(tool, given)? {
        Call::Brief {} => {
            let brief = brief::brief(&root, agent)?;
            brief::confirm(&root, agent, &brief);
            Ok(brief.text())
        }
        Call::Read { file, page } => {
            let (file, amount) = (file.map(|it| it.0), Amount::Page(page.unwrap_or(1).max(1)));
            let delivery = read::read(root, Some(agent), file.as_deref(), amount)?;
            delivery.confirm();
            shown(json!({"news": delivery.news, "left_out": delivery.left_out}))
        }
        Call::Send(mut message) => {
            for attachment in message.attachments.iter_mut().chain(message.binding.files()) {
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
            let seconds = timeout.unwrap_or(WAIT_SECONDS).clamp(0.0, most_wait.as_secs_f64());
            let (file, timeout) = (file.map(|it| it.0), Duration::from_secs_f64(seconds));
            let delivery =
                wait::wait(root, Some(agent), file.as_deref(), Some(timeout), is_cancelled)?;
            // A client that has given up does not see the answer.
            if !is_cancelled() {
                delivery.confirm();
            }
            let Delivery { news, left_out, missing, .. } = delivery;
            shown(
                json!({"timed_out": news.is_empty(), "news": news, "left_out": left_out, "missing": missing}),
            )
        }
        Call::Query(search) => query(root, search),
        Call::Context { paths } => Ok(match context::context(&root, &paths, false)? {
            context if context.is_empty() => {
                "No keystone governs these files, and nobody has claimed them.".into()
            }
            context => context.text(),
        }),
        Call::Check { staged, since } => {
            let checked = check::check(
                &root,
                Some(agent),
                check::Range { since: since.as_deref(), is_staged: staged },
            )?;
            let passes = !checked.breaches.iter().any(|it| it.finding.is_error());
            let (findings, governing) =
                (first(&checked.breaches, 6000), first(&checked.governing, 3000));
            let left_out =
                checked.breaches.len() + checked.governing.len() - findings.len() - governing.len();
            shown(
                json!({"passes": passes, "findings": findings, "governing": governing, "left_out": left_out}),
            )
        }
        Call::Permit { paths, reason, from } => {
            let draft = from.map(|it| agent::within_reach(&root, &it)).transpose()?;
            shown(permit::permit(&root, agent, &paths, &reason, None, draft.as_deref())?)
        }
        Call::Claim { paths, goal, r#for } => {
            let claim =
                claims::claim(&root, agent, &paths, r#for.as_deref(), &goal.unwrap_or_default())?;
            let mut answer = json!(claim);
            shorten(&mut answer);
            answer["context"] = context::of_claim(&root, &claim)?.text().into();
            shown(answer)
        }
        Call::Release(asked) => {
            shown(json!({"claims": first(&claims::release(&root, agent, &asked)?, 9000)}))
        }
        Call::Claims {} => {
            let all = claims::list(&root, false);
            let given = first(&all, 9000);
            shown(json!({"left_out": all.len() - given.len(), "claims": given}))
        }
    }
}

/// As many of these as fit in so many characters.
fn first(all: &[impl Serialize], mut room: usize) -> Vec<Value> {
    let fitting = all.iter().map_while(|it| {
        let mut value = json!(it);
        shorten(&mut value);
        room = room.checked_sub(value.to_string().chars().count() + 1)?;
        Some(value)
    });
    fitting.collect()
}

/// The newest of these that are asked for and fit, oldest first, under `key`.
fn newest<T>(key: &str, all: &[T], asked: &Search, keys: impl Fn(&T) -> Value) -> Result<String> {
    let (all, mut room) = (&all[..all.len().saturating_sub(asked.skip)], fit::MOST_CHARS - 200);
    let mut given = Vec::new();
    for mut value in
        all.iter().rev().take(asked.limit.filter(|&it| it > 0).unwrap_or(ROWS)).map(keys)
    {
        shorten(&mut value);
        let cost = value.to_string().chars().count() + 1;
        if cost > room && !given.is_empty() {
            break;
        }
        room = room.saturating_sub(cost);
        given.insert(0, value);
    }
    let left_out = all.len() - given.len();
    let mut answer = json!({"left_out": left_out, key: given});
    if left_out > 0 {
        answer["help"] =
            format!("for earlier ones, ask again with skip: {}", asked.skip + given.len()).into();
    }
    shown(answer)
}

/// Signatures mean nothing to a model, and `read` has the whole of a long text.
fn shorten(value: &mut Value) {
    let Some(keys) = value.as_object_mut() else { return };
    keys.retain(|key, _| !["consents", "signature"].contains(&&**key));
    for value in keys.values_mut() {
        match value {
            Value::String(text) => *text = clip(text, 1000).into_owned(),
            Value::Array(items) if items.len() > 12 => {
                let more = items.drain(10..).count();
                items.push(format!("and {more} more").into());
            }
            _ => {}
        }
    }
}

fn query(root: Root, it: Search) -> Result<String> {
    if let Some(item) = &it.thread {
        let mut loom = Loom::read(root.clone());
        let judgement = &loom.judge()?;
        let nodes = thread::nodes(judgement, lookup::node(&root, judgement, item)?);
        return newest("thread", &nodes, &it, |node| json!(node));
    }
    let (text, topic, parties) =
        (it.text.clone(), it.topic.clone(), Vec::from_iter(it.party.clone()));
    let filter = Filter { text, parties, topic, in_force: it.in_force, ..Filter::default() };
    let (ledger, _) = filter.read(&root)?;
    newest("keystones", &filter.run(&ledger, &root.config)?, &it, |&place| {
        ledger.keys(place).into()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tools_are_few_and_small() {
        let tools = super::list();
        let size = serde_json::to_string(&tools).unwrap().len();
        assert!(size < 8000, "{size}");
    }
}
