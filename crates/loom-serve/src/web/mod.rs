//! The Captain's page, and its routes.

mod answers;
mod assets;
mod door;
mod markdown;
mod page;
mod reading;
mod reply;
mod touching;

use std::path::PathBuf;

use axum::Router;
use axum::extract::State;
use axum::middleware::from_fn_with_state;
use axum::response::Html;
use axum::routing::{get, post};
use page::Page;
use reading::view;
use tokio::sync::Semaphore;

use crate::http::Site;

/// One for each open tab. Agents' streams are counted apart, so they cannot shut the Captain out.
const MOST_STREAMS: usize = 16;

pub(crate) fn routes(
    site: Site,
    token: &str,
    key: Option<PathBuf>,
    origins: Vec<String>,
) -> Router {
    let (streams, waiting) = (Semaphore::new(MOST_STREAMS).into(), Default::default());
    let page = Page { site, token: token.into(), key, origins: origins.into(), streams, waiting };
    Router::new()
        .route("/", get(index))
        .route("/assets/{token}/{*name}", get(assets::serve))
        .route("/api/summary", get(reading::summary))
        .route("/api/changes", get(reading::changes))
        .route("/api/inbox", view(reading::inbox))
        .route("/api/digest", view(reading::digest))
        .route("/api/threads", view(reading::threads))
        .route("/api/thread", view(reading::thread))
        .route("/api/keystones", view(reading::keystones))
        .route("/api/keystone", view(reading::keystone))
        .route("/api/signals", view(reading::signals))
        .route("/api/keys", view(reading::keys))
        .route("/api/document", view(reading::document))
        .route("/api/file", get(reading::file))
        .route("/api/seal", post(answers::seal))
        .route("/api/void", post(answers::void))
        .route("/api/answer", post(answers::answer))
        .route("/api/dismiss", post(answers::dismiss))
        .route("/api/decide", post(answers::decide))
        .route("/api/send", post(answers::send))
        .route("/api/enrol", post(answers::enrol))
        .route("/api/touch", post(touching::touched))
        .route_layer(from_fn_with_state(page.clone(), door::only_the_captain))
        .with_state(page.clone())
        .merge(door::routes(page))
}

async fn index(State(page): State<Page>) -> Html<String> {
    Html(assets::INDEX.replace("{{assets}}", &format!("/assets/{}", page.token)))
}
