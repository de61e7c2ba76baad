//! The Captain's page: who may open it, and its routes.

mod answers;
mod assets;
mod markdown;
mod page;
mod reading;
mod reply;

use std::collections::HashMap;
use std::path::PathBuf;

use axum::Router;
use axum::extract::{Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use page::Page;
use reading::view;
use reply::Reply;
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;

use crate::http::{Site, bearer, refusal};

/// One for each open tab. Agents' streams are counted apart, so they cannot shut the Captain out.
const MOST_STREAMS: usize = 16;

pub(crate) fn routes(site: Site, token: &str, key: Option<PathBuf>) -> Router {
    let page =
        Page { site, token: token.into(), key, streams: Semaphore::new(MOST_STREAMS).into() };
    Router::new()
        .route("/", get(index))
        .route("/assets/{token}/{*name}", get(asset))
        .route("/api/summary", get(reading::summary))
        .route("/api/changes", get(reading::changes))
        .route("/api/inbox", view(reading::inbox))
        .route("/api/threads", view(reading::threads))
        .route("/api/thread", view(reading::thread))
        .route("/api/keystones", view(reading::keystones))
        .route("/api/keystone", view(reading::keystone))
        .route("/api/signals", view(reading::signals))
        .route("/api/document", view(reading::document))
        .route("/api/file", get(reading::file))
        .route("/api/seal", post(answers::seal))
        .route("/api/void", post(answers::void))
        .route("/api/answer", post(answers::answer))
        .route_layer(from_fn_with_state(page.clone(), only_the_captain))
        .with_state(page)
}

/// There is no cookie: a browser would send it to every port of this host, agents' servers included.
/// So the page and its files have the token in their addresses, and the API takes it as a bearer's.
async fn only_the_captain(State(page): State<Page>, request: Request, next: Next) -> Response {
    let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
    let in_address = match request.uri().path() {
        "/" => query.get("token").map(String::as_str),
        path => path.strip_prefix("/assets/").and_then(|rest| rest.split('/').next()),
    };
    let given = in_address.or(bearer(request.headers())).unwrap_or_default();
    if given.as_bytes().ct_eq(page.token.as_bytes()).into() {
        return next.run(request).await;
    }
    let help = "open the link that `loom serve` printed; each start makes a new one";
    let refusal = refusal(StatusCode::UNAUTHORIZED, "this needs the Captain's token", help);
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

async fn index(State(page): State<Page>) -> Html<String> {
    Html(assets::INDEX.replace("{{assets}}", &format!("/assets/{}", page.token)))
}

async fn asset(Path((_, name)): Path<(String, String)>) -> Reply<Response> {
    let unknown =
        || refusal(StatusCode::NOT_FOUND, "the page has no such file", "load the page again");
    let (kind, text) = assets::find(&name).ok_or_else(unknown)?;
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}
