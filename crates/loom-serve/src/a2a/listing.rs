//! `ListTasks`.

use loom_app::tasks;
use loom_format::Time;
use serde::Deserialize;
use serde_json::{Value, json};

use super::caller::Caller;
use super::rpc::{Cause, Outcome};
use super::version::{self, Version};
use super::wire;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Params {
    context_id: String,
    status: String,
    page_size: Option<usize>,
    page_token: String,
    history_length: Option<usize>,
    status_timestamp_after: Option<String>,
    include_artifacts: bool,
}

/// The caller's tasks, the one that changed last first. A token is the id of the last task of a page.
pub(super) async fn list(caller: &Caller, params: Params) -> Outcome<Value> {
    let invalid =
        |cause: &str| Cause::InvalidParams.failure(cause, "write the params as A2A 1.0 specifies");
    let size = Some(params.page_size.unwrap_or(50))
        .filter(|it| (1..=100).contains(it))
        .ok_or_else(|| invalid("`pageSize` is not from 1 to 100"))?;
    let after = params
        .status_timestamp_after
        .map(|it| it.parse::<Time>())
        .transpose()
        .map_err(|_| invalid("`statusTimestampAfter` is not a time"))?;
    let agent = caller.agent;
    let mut all =
        caller.site.ask(move |root, judgement| Ok(tasks::all(root, judgement, agent))).await?;
    all.retain(|it| {
        [&*it.context_id, ""].contains(&&*params.context_id)
            && [&*version::state(wire::state(it)), "", "TASK_STATE_UNSPECIFIED"]
                .contains(&&*params.status)
            && after.is_none_or(|time| it.since >= time)
    });
    all.sort_by(|one, other| (other.since, &other.id).cmp(&(one.since, &one.id)));
    let start = match &*params.page_token {
        "" => 0,
        last => {
            all.iter()
                .position(|it| it.id == last)
                .ok_or_else(|| invalid("`pageToken` is of no page"))?
                + 1
        }
    };
    let page = &all[start..all.len().min(start + size)];
    let shown = page.iter().map(|task| {
        let mut task = Version::V1.task(wire::task(task, params.history_length));
        task.as_object_mut()
            .filter(|_| !params.include_artifacts)
            .and_then(|it| it.remove("artifacts"));
        task
    });
    let next = page.last().filter(|_| start + size < all.len()).map_or("", |it| &it.id);
    Ok(
        json!({"tasks": Vec::from_iter(shown), "nextPageToken": next, "pageSize": size, "totalSize": all.len()}),
    )
}
