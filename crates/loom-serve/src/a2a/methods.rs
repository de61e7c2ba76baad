//! The JSON-RPC methods.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use loom_app::agent::{self, task};
use loom_app::tasks::TaskView;
use loom_format::text::clip;
use loom_judge::tasks::Stage;
use serde_json::Value;

use super::caller::{Caller, Gateway};
use super::request::{Configuration, SendParams, TaskParams, Wish, no_push};
use super::rpc::{self, Call, Cause, Outcome};
use super::slots::{self, Slots};
use super::updates::{self, look};
use super::version::Version;
use super::{listing, status, wire};

/// How long a blocking send waits for the recipient's reply, before it returns the task as it is. The
/// Python SDK's client gives up after five seconds.
const MOST_BLOCKING: Duration = Duration::from_secs(3);

enum Answer {
    Message(Value),
    Task(Box<TaskView>, Configuration),
}

pub(super) async fn serve(
    gateway: State<Gateway>,
    mut caller: Caller,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (id, call) = Call::read(&body);
    let asked = headers.get("a2a-version").map(|it| it.to_str().unwrap_or("?"));
    let outcome = match call {
        Ok(_) if !asked.is_none_or(Version::is_served) => Err(Cause::VersionNotSupported
            .failure("loom does not serve that version of A2A", "ask for 1.0 or 0.3")),
        Ok(call) if matches!(&*call.method, "message/stream" | "tasks/resubscribe") => {
            return open_stream(&gateway.slots, caller, id, &call).await;
        }
        Ok(call) => answer(&gateway.slots, &mut caller, &call).await,
        Err(failure) => Err(failure),
    };
    Json(rpc::response(&id, outcome)).into_response()
}

async fn answer(slots: &Slots, caller: &mut Caller, call: &Call) -> Outcome<Value> {
    match &*call.method {
        "message/send" => match send(caller, call).await? {
            Answer::Message(message) => Ok(call.version.event(message)),
            Answer::Task(mut task, configuration) => {
                if configuration
                    .blocking
                    .unwrap_or(call.version == Version::V1 && !configuration.return_immediately)
                    && let Some(_slot) = slots.take(caller.agent)
                {
                    _ = tokio::time::timeout(MOST_BLOCKING, await_reply(caller, &mut task)).await;
                }
                Ok(call.version.event(wire::task(&task, configuration.history_length)))
            }
        },
        "tasks/get" => {
            let TaskParams { id, history_length } = call.params()?;
            Ok(call.version.task(wire::task(&look(caller, &id).await?, history_length)))
        }
        "tasks/cancel" => Ok(call.version.task(cancel(caller, call.params()?).await?)),
        "ListTasks" => listing::list(caller, call.params()?).await,
        "agent/getAuthenticatedExtendedCard" => Err(Cause::NoExtendedCard
            .failure("there is no extended card", "read /.well-known/agent-card.json")),
        method if method.contains("ushNotificationConfig") => Err(no_push()),
        method => Err(Cause::MethodNotFound.failure(
            format!("there is no method `{}`", clip(method, 60)),
            "docs/a2a.md lists the methods of 1.0 and 0.3",
        )),
    }
}

/// A held task is interrupted, in A2A's terms, so only one that is being worked on is waited for.
async fn await_reply(caller: &mut Caller, task: &mut TaskView) {
    while matches!(task.stage, Stage::Released(_)) && caller.next_change().await {
        let Ok(now) = look(caller, &task.id).await else { return };
        *task = now;
    }
}

/// The slot is taken first, so that nothing is written for a caller who is turned away. An error
/// is an event too, since a client that asked for a stream reads nothing else.
async fn open_stream(slots: &Slots, caller: Caller, id: Value, call: &Call) -> Response {
    let Some(slot) = slots.take(caller.agent) else { return slots::none_free() };
    let first = async {
        if call.method == "message/stream" {
            return send(&caller, call).await;
        }
        let task = look(&caller, &call.params::<TaskParams>()?.id).await?;
        if call.version == Version::V1 && task.stage.is_over() {
            return Err(Cause::Unsupported.failure("the task is over", "GetTask gives its end"));
        }
        Ok(Answer::Task(task.into(), Configuration::default()))
    };
    let outcomes = match first.await {
        Ok(Answer::Task(task, it)) => updates::follow(caller, &task, it.history_length).boxed(),
        Ok(Answer::Message(message)) => stream::iter([Ok(message)]).boxed(),
        Err(failure) => stream::iter([Err(failure)]).boxed(),
    };
    let version = call.version;
    slot.stream(
        outcomes.map(move |it| rpc::event(&rpc::response(&id, it.map(|it| version.event(it))))),
    )
}

async fn send(caller: &Caller, call: &Call) -> Outcome<Answer> {
    let (agent, (wish, saying, configuration)) =
        (caller.agent, call.params::<SendParams>()?.read()?);
    let name = match wish {
        Wish::Status { item } => {
            return Ok(Answer::Message(status::answer(caller, item, saying.context_id).await?));
        }
        Wish::Task { skill, to, topic } => {
            let write =
                move |root| task::dispatch(&root, agent, skill, &to, topic.as_deref(), &saying);
            caller.site.act(write).await?
        }
        Wish::FollowUp { task } => {
            let TaskView { id, context_id, stage, .. } = look(caller, &task).await?;
            if saying.context_id.as_ref().is_some_and(|given| *given != context_id) {
                let help = format!("give `{context_id}`, or none");
                return Err(Cause::InvalidParams.failure("`contextId` is not the task's", &help));
            }
            let cause = if call.version == Version::V1 && stage.is_over() {
                Cause::Unsupported
            } else {
                Cause::InvalidParams
            };
            caller
                .site
                .act(move |root| task::follow_up(&root, agent, &task, &saying))
                .await
                .map_err(|it| cause.of(&it))?;
            id
        }
    };
    Ok(Answer::Task(look(caller, &name).await?.into(), configuration))
}

async fn cancel(caller: &Caller, params: TaskParams) -> Outcome<Value> {
    let (agent, TaskView { id, path, .. }) = (caller.agent, look(caller, &params.id).await?);
    let withdrawal = caller.site.act(move |root| agent::withdraw(&root, agent, &path, "")).await;
    if withdrawal.map_err(|error| Cause::TaskNotCancelable.of(&error))?.repeated {
        return Err(
            Cause::TaskNotCancelable.failure("it is canceled already", "nothing more is needed")
        );
    }
    Ok(wire::task(&look(caller, &id).await?, None))
}
