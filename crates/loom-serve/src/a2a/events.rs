//! `loom events`, as server-sent events.

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use loom_app::feed::{Feed, kind_named};
use loom_app::tasks;
use loom_format::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::caller::{Caller, Gateway};
use super::{rpc, slots};
use crate::http::{Refusal, blocking};

#[derive(Deserialize)]
pub(super) struct Filter {
    since: Option<String>,
    #[serde(rename = "type")]
    kinds: Option<String>,
}

pub(super) async fn serve(
    State(gateway): State<Gateway>,
    caller: Caller,
    Query(filter): Query<Filter>,
    headers: HeaderMap,
) -> Response {
    let Some(slot) = gateway.slots.take(caller.agent) else { return slots::none_free() };
    // A client that reconnects repeats its first URL, so the header is the later word.
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()).map(str::to_owned);
    let filter = Filter { since: last.filter(|id| !id.is_empty()).or(filter.since), ..filter };
    let (past, feed) = match open(&caller, filter).await {
        Ok(opened) => opened,
        Err(error) => return Refusal::with(StatusCode::BAD_REQUEST)(error).into_response(),
    };
    let later = stream::unfold((caller, feed), |(mut caller, feed)| async {
        caller.next_change().await.then_some(())?;
        let (events, feed) = advance(&caller, feed).await.ok()?;
        Some((events, (caller, feed)))
    });
    slot.stream(stream::iter(past).chain(later.flat_map(stream::iter)))
}

async fn open(caller: &Caller, filter: Filter) -> Result<(Vec<Event>, Feed)> {
    let named = |name: &str| {
        kind_named(name.trim())
            .map_err(|help| Error::refused("`type` names no type of event", help))
    };
    let names = filter.kinds.as_deref().unwrap_or_default().split_terminator(',');
    let (root, kinds) = (caller.root.clone(), names.map(named).collect::<Result<Vec<_>>>()?);
    let feed = blocking(move || Feed::new(&root, filter.since.as_deref(), &kinds)).await?;
    advance(caller, feed).await
}

async fn advance(caller: &Caller, mut feed: Feed) -> Result<(Vec<Event>, Feed)> {
    let (root, agent) = (caller.root.clone(), caller.agent);
    let (mut events, feed) = blocking(move || Ok((feed.advance(&root)?, feed))).await?;
    if events.iter().any(tasks::is_task_event) {
        let shown = caller.site.ask(move |_, judgement| {
            events.retain(|event| tasks::may_see_event(judgement, agent, event));
            Ok(events)
        });
        events = shown.await?;
    }
    // Resuming skips a whole receipt, so only the last of its events carries the id.
    let frame = |(place, event): (usize, &Value)| {
        let is_last = events.get(place + 1).is_none_or(|next| next["hash"] != event["hash"]);
        match event["hash"].as_str().filter(|hash| hash.bytes().all(|it| it.is_ascii_hexdigit())) {
            Some(hash) if is_last => rpc::event(event).id(hash),
            _ => rpc::event(event),
        }
    };
    Ok((events.iter().enumerate().map(frame).collect(), feed))
}
