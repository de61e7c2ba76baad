//! The limit on open streams.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{Stream, StreamExt};
use loom_format::Code;

use crate::http::refusal;

const MOST_IN_ALL: usize = 64;
const MOST_FOR_ONE: usize = 8;
/// A seal may take hours, and the Python SDK's client gives up after five silent seconds.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// An agent's code, once for each stream that it has open.
#[derive(Clone, Default)]
pub(super) struct Slots(Arc<Mutex<Vec<Code>>>);

/// It is free again once this is dropped.
pub(super) struct Slot(Slots, Code);

impl Slots {
    fn taken(&self) -> MutexGuard<'_, Vec<Code>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self, agent: Code) -> Option<Slot> {
        let mut taken = self.taken();
        let own = taken.iter().filter(|&&code| code == agent).count();
        (taken.len() < MOST_IN_ALL && own < MOST_FOR_ONE).then(|| {
            taken.push(agent);
            Slot(self.clone(), agent)
        })
    }
}

pub(super) fn none_free() -> Response {
    let message = format!(
        "too many streams are open: an agent may have {MOST_FOR_ONE}, and all {MOST_IN_ALL}"
    );
    let refusal =
        refusal(StatusCode::TOO_MANY_REQUESTS, &message, "close one, or poll with tasks/get");
    ([(header::RETRY_AFTER, "5")], refusal).into_response()
}

impl Slot {
    /// A response that holds this slot until its events end or its client goes.
    pub(super) fn stream(self, events: impl Stream<Item = Event> + Send + 'static) -> Response {
        let events = events.map(move |event| {
            let _held = &self;
            Ok::<_, Infallible>(event)
        });
        Sse::new(events).keep_alive(KeepAlive::new().interval(HEARTBEAT)).into_response()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut taken = self.0.taken();
        if let Some(place) = taken.iter().position(|&code| code == self.1) {
            taken.swap_remove(place);
        }
    }
}
