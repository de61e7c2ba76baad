//! What every request must pass, and what every response carries.
//!
//! A page on another site can make a browser send requests here, and by rebinding its own name can
//! read the answers. It cannot forge `Host` or `Origin`.

use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};

use crate::http::{Refusal, refusal};

const MOST_BODY_BYTES: usize = 1 << 20;
const MOST_BODY_TIME: Duration = Duration::from_secs(30);

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // The Captain's token is in the page's address. With `no-referrer`, a browser would also send
    // the page's own requests with `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// The addresses at which the server may be reached.
#[derive(Clone)]
pub(super) struct Own {
    pub(super) port: u16,
    /// The origin of the user's tunnel.
    pub(super) tunnel: Option<String>,
}

impl Own {
    fn is_host(&self, authority: &str) -> bool {
        let tunnel = self.tunnel.as_ref().and_then(|it| it.split_once("://"));
        is_own(authority, self.port)
            || tunnel
                .is_some_and(|it| it.1.eq_ignore_ascii_case(authority.trim_end_matches(":443")))
    }

    fn is_origin(&self, origin: &str) -> bool {
        self.tunnel.as_deref() == Some(origin)
            || origin.strip_prefix("http://").is_some_and(|it| is_own(it, self.port))
    }
}

pub(super) fn around(routes: Router, own: Own) -> Router {
    let unknown = || async {
        refusal(StatusCode::NOT_FOUND, "there is no such route", "docs/serve.md lists them")
    };
    routes.fallback(unknown).layer(from_fn_with_state(own, guard))
}

async fn guard(State(own): State<Own>, request: Request, next: Next) -> Response {
    let mut response = match admitted(request, &own).await {
        Ok(request) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_own(authority: &str, port: u16) -> bool {
    let (host, stated) = authority.rsplit_once(':').unwrap_or((authority, "80"));
    stated == port.to_string()
        && ["127.0.0.1", "localhost"].iter().any(|own| own.eq_ignore_ascii_case(host))
}

fn too_large() -> Refusal {
    refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than 1 MiB", "send less")
}

fn too_slow() -> Refusal {
    refusal(StatusCode::REQUEST_TIMEOUT, "the body took over 30 seconds", "send it again")
}

fn check(head: &Parts, own: &Own) -> Result<(), Refusal> {
    let all = |name| head.headers.get_all(name).iter().map(|it| it.to_str().unwrap_or_default());
    let mut hosts = all(header::HOST).chain(head.uri.authority().map(|it| it.as_str())).peekable();
    if hosts.peek().is_none() || !hosts.all(|host| own.is_host(host)) {
        let help =
            format!("use 127.0.0.1:{}, or name your tunnel with `loom serve --url`", own.port);
        return Err(refusal(StatusCode::FORBIDDEN, "the `Host` is not this server", &help));
    }
    if !all(header::ORIGIN).all(|it| own.is_origin(it)) {
        let help = "open the link that `loom serve` printed";
        return Err(refusal(StatusCode::FORBIDDEN, "the `Origin` is another site", help));
    }
    let is_over = |length: &str| length.parse().is_ok_and(|it: u64| it > MOST_BODY_BYTES as u64);
    if all(header::CONTENT_LENGTH).any(is_over) { Err(too_large()) } else { Ok(()) }
}

/// The request with all of its body in hand.
async fn admitted(request: Request, own: &Own) -> Result<Request, Refusal> {
    let (head, body) = request.into_parts();
    check(&head, own)?;
    let whole = tokio::time::timeout(MOST_BODY_TIME, axum::body::to_bytes(body, MOST_BODY_BYTES));
    match whole.await {
        Ok(Ok(bytes)) => Ok(Request::from_parts(head, Body::from(bytes))),
        Ok(Err(_)) => Err(too_large()),
        Err(_) => Err(too_slow()),
    }
}
