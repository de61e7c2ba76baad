//! Who may open the page: whoever has its token, which a passkey can fetch.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use loom_app::captain::passkeys;
use loom_format::text::sha256;
use loom_format::trust::touch::{self, Touch};
use serde::Deserialize;
use serde_json::json;
use subtle::ConstantTimeEq;

use super::assets;
use super::page::{Page, origin};
use super::reply::{Posted, Reply};
use crate::http::{Refusal, bearer, refusal};

const NONCE_LIFE: Duration = Duration::from_secs(300);

/// There is no cookie: a browser would send it to every port of this host, agents' servers included.
/// So the page and its files have the token in their addresses, and the API takes it as a bearer's.
pub(super) async fn only_the_captain(
    State(page): State<Page>,
    request: Request,
    next: Next,
) -> Response {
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
    let body = match request.uri().path() {
        "/" => Html(assets::SIGN_IN).into_response(),
        _ => refusal(StatusCode::UNAUTHORIZED, "this needs the Captain's token", help)
            .into_response(),
    };
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
}

/// Anyone may ask for a nonce, so one is remembered only once it has been used.
#[derive(Clone)]
struct Door {
    page: Page,
    opened: Instant,
    used: Arc<Mutex<HashSet<u64>>>,
}

impl Door {
    /// A nonce is the age of the server in microseconds. The token makes its statement unforeseeable.
    fn statement(&self, nonce: u64) -> [String; 1] {
        [json!(["loom/2", "sign-in", sha256(format!("{nonce} {}", self.page.token).as_bytes())])
            .to_string()]
    }
}

/// The routes that need no token.
pub(super) fn routes(page: Page) -> Router {
    Router::new()
        .route("/sign-in/{*name}", get(assets::serve))
        .route("/api/challenge", post(challenge))
        .route("/api/sign-in", post(sign_in))
        .with_state(Door { page, opened: Instant::now(), used: Arc::default() })
}

async fn challenge(State(door): State<Door>, headers: HeaderMap) -> Reply {
    let nonce = door.opened.elapsed().as_micros() as u64;
    let (challenge, page) = (touch::challenge(&door.statement(nonce)), door.page.clone());
    let offer = door.page.site.act(move |root| {
        let credentials = passkeys::credentials(&root, &passkeys::on(&root, &origin(&headers)));
        Ok(json!({"nonce": nonce, "challenge": challenge, "credentials": credentials, "passkey_origins": page.passkey_origins(&root)}))
    });
    offer.await.map(Json).map_err(Refusal::with(StatusCode::FORBIDDEN))
}

#[derive(Deserialize)]
struct Knock {
    nonce: u64,
    touch: Touch,
}

async fn sign_in(State(door): State<Door>, headers: HeaderMap, posted: Posted<Knock>) -> Reply {
    let Knock { nonce, touch } = posted?.0;
    let statement = door.statement(nonce);
    let checked = door.page.site.act(move |root| {
        passkeys::signature(&touch, &passkeys::on(&root, &origin(&headers)), &statement)
    });
    checked.await.map_err(Refusal::with(StatusCode::FORBIDDEN))?;
    let is_fresh = door
        .opened
        .elapsed()
        .checked_sub(Duration::from_micros(nonce))
        .is_some_and(|age| age < NONCE_LIFE);
    match is_fresh && door.used.lock().unwrap_or_else(PoisonError::into_inner).insert(nonce) {
        true => Ok(Json(json!({"token": &*door.page.token}))),
        false => Err(refusal(
            StatusCode::FORBIDDEN,
            "that challenge is too old, or has been used",
            "try again",
        )),
    }
}
