//! The gateway for A2A 1.0 and 0.3, for agents that have no access to the folder. It only translates.

mod caller;
mod card;
mod events;
mod listing;
mod methods;
mod request;
mod rpc;
mod slots;
mod status;
mod updates;
mod version;
mod wire;

use axum::Router;
use axum::routing::{get, post};
use caller::Gateway;

use crate::http::Site;

pub(crate) fn routes(site: Site) -> Router {
    Router::new()
        .route("/.well-known/agent-card.json", get(card::serve))
        .route("/a2a", post(methods::serve))
        .route("/a2a/events", get(events::serve))
        .with_state(Gateway { site, slots: slots::Slots::default() })
}
