//! What a caller's message asks for. A2A has no place for a skill, so several are looked at.

use loom_app::agent::task::{MOST_TOPIC_CHARS, Saying};
use loom_format::artifact::task::Skill;
use loom_format::text::{clip, keyword};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::rpc::{Cause, Failure, Outcome};
use super::status;

const MOST_ID_BYTES: usize = 256;
/// The names of each field, in lower case and without `-` or `_`.
const SKILL: &[&str] = &["skill", "skillid"];
const TO: &[&str] = &["to", "recipient", "target", "targetagent", "agent", "agentid", "assignee"];
const TOPIC: &[&str] = &["topic", "subject", "title"];
const ITEM: &[&str] = &["item", "taskid", "task", "thread", "id"];
const TEXT: &[&str] = &["text", "body"];

type Object = Map<String, Value>;

#[derive(Deserialize)]
pub(super) struct SendParams {
    message: Message,
    pub(super) configuration: Option<Configuration>,
    metadata: Option<Object>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Configuration {
    pub(super) blocking: Option<bool>,
    pub(super) history_length: Option<usize>,
    /// 1.0 has this in place of `blocking`, and blocks unless it is set.
    #[serde(default)]
    pub(super) return_immediately: bool,
    #[serde(alias = "taskPushNotificationConfig")]
    push_notification_config: Option<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    message_id: String,
    #[serde(rename = "role")]
    _role: Role,
    parts: Vec<Object>,
    task_id: Option<String>,
    context_id: Option<String>,
    metadata: Option<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    #[serde(alias = "ROLE_USER")]
    User,
    #[serde(alias = "ROLE_AGENT")]
    Agent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TaskParams {
    pub(super) id: String,
    pub(super) history_length: Option<usize>,
}

pub(super) enum Wish {
    Task { skill: Skill, to: String, topic: Option<String> },
    FollowUp { task: String },
    Status { item: Option<String> },
}

impl Wish {
    /// Whether the task's topic will be the whole of this value.
    fn has_topic(&self, value: &Value) -> bool {
        matches!(self, Self::Task { topic: Some(topic), .. }
            if value == topic && topic.chars().count() <= MOST_TOPIC_CHARS)
    }
}

pub(super) fn no_push() -> Failure {
    let help = "use message/stream, tasks/resubscribe or /a2a/events";
    Cause::PushNotSupported.failure("loom sends no push notifications", help)
}

fn invalid(message: impl AsRef<str>, help: &str) -> Failure {
    Cause::InvalidParams.failure(message, help)
}

/// Takes a field out of an object, under the first of its names that holds a text.
fn take(object: &mut Object, names: &[&str]) -> Option<String> {
    let (key, text) = names.iter().find_map(|name| {
        let (key, value) = object.iter().find(|(key, _)| keyword(key).replace('_', "") == *name)?;
        let value =
            if let Some([only]) = value.as_array().map(Vec::as_slice) { only } else { value };
        Some((key.clone(), value.as_str()?.to_owned()))
    })?;
    object.shift_remove(&key);
    Some(text)
}

/// Whether an object has a skill of loom's, and not just a key of that name.
fn names_a_skill(object: &Object) -> bool {
    take(&mut object.clone(), SKILL).is_some_and(|it| is_status(&it) || Skill::parse(&it).is_some())
}

fn is_status(skill: &str) -> bool {
    keyword(skill) == keyword(status::SKILL)
}

/// The texts of a message, and its data. A text that is a JSON object with a skill counts as data.
fn split(parts: Vec<Object>) -> Outcome<(Vec<String>, Vec<Object>)> {
    let (mut texts, mut data) = (Vec::new(), Vec::new());
    for mut part in parts {
        match (part.remove("text"), part.remove("data")) {
            (Some(Value::String(text)), _) => match serde_json::from_str::<Object>(&text) {
                Ok(object) if names_a_skill(&object) => data.push(object),
                _ => texts.push(text),
            },
            (_, Some(Value::Object(object))) => data.push(object),
            (_, Some(other)) if !other.is_null() => texts.push(format!("```json\n{other:#}\n```")),
            _ if ["file", "raw", "url"].iter().any(|it| part.contains_key(*it)) => {
                let help = "send text and data parts, and say in them where the file is";
                return Err(
                    Cause::ContentTypeNotSupported.failure("loom takes no file parts", help)
                );
            }
            _ => return Err(invalid("a part has no `text` and no `data` object", "give it one")),
        }
    }
    Ok((texts, data))
}

impl SendParams {
    pub(super) fn read(self) -> Outcome<(Wish, Saying, Configuration)> {
        let Message { message_id, parts, task_id, context_id, metadata, .. } = self.message;
        let configuration = self.configuration.unwrap_or_default();
        if configuration.push_notification_config.is_some() {
            return Err(no_push());
        }
        let fits = |id: &String| (1..=MOST_ID_BYTES).contains(&id.len());
        if !context_id.iter().chain([&message_id]).all(fits) {
            let help = "use 1 to 256 bytes";
            return Err(invalid("`messageId` or `contextId` is empty or too long", help));
        }
        let (mut texts, mut data) = split(parts)?;
        let mut metadata: Vec<Object> = metadata.into_iter().chain(self.metadata).collect();
        let mut stated = |names| metadata.iter_mut().find_map(|it| take(it, names));
        let (skill, to, topic, item) = (stated(SKILL), stated(TO), stated(TOPIC), stated(ITEM));
        // Where the metadata routes the message, a `skill` that is not loom's is the caller's data.
        let is_routed = to.is_some() || task_id.is_some();
        let mut routing = data.iter_mut().filter(|it| !is_routed || names_a_skill(it));
        let skill = skill.or_else(|| routing.find_map(|it| take(it, SKILL)));
        let mut field = |names| data.iter_mut().find_map(|it| take(it, names));
        let wish = match (skill, task_id) {
            (Some(skill), task) if is_status(&skill) => {
                Wish::Status { item: item.or_else(|| field(ITEM)).or(task) }
            }
            (_, Some(task)) => Wish::FollowUp { task },
            (skill, None) => {
                let to = to.or_else(|| field(TO));
                // A topic is cut short, and a `subject` or `title` may be part of the work.
                let copied = || data.iter().find_map(|it| take(&mut it.clone(), TOPIC));
                new_task(skill.as_deref(), to, topic.or_else(copied))?
            }
        };
        // Data that is not about the routing is part of what the Captain seals.
        for mut object in data {
            texts.extend(take(&mut object, TEXT));
            if !object.iter().all(|(key, value)| key == "topic" && wish.has_topic(value)) {
                texts.push(format!("```json\n{:#}\n```", Value::from(object)));
            }
        }
        Ok((wish, Saying { message_id, context_id, text: texts.join("\n\n") }, configuration))
    }
}

/// With a recipient and no skill, a dispatch is meant.
fn new_task(skill: Option<&str>, to: Option<String>, topic: Option<String>) -> Outcome<Wish> {
    const HELP: &str = "give the message `\"metadata\": {\"skill\": \"agent-dispatch\", \"to\": \"BOW\"}`; \
        the skills are agent-dispatch, agent-handoff and status-query";
    let known = |name| {
        Skill::parse(name)
            .ok_or_else(|| invalid(format!("there is no skill `{}`", clip(name, 60)), HELP))
    };
    match (skill.map(known).transpose()?, to) {
        (skill, Some(to)) => Ok(Wish::Task { skill: skill.unwrap_or(Skill::Dispatch), to, topic }),
        (Some(_), None) => Err(invalid("the message names no single recipient", HELP)),
        (None, None) => Err(invalid("the message names no skill and no recipient", HELP)),
    }
}
