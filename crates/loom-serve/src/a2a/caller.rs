//! Who is calling: the agent whose token the request bears.

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use loom_app::{Root, tokens};
use loom_format::{Code, Error};
use tokio::sync::watch;

use super::slots::Slots;
use crate::http::{Refusal, Site, bearer, refusal};

/// What every request to the gateway shares.
#[derive(Clone)]
pub(super) struct Gateway {
    pub(super) site: Site,
    pub(super) slots: Slots,
}

/// A change to the tokens is no change to the weave, so an idle stream has to look for itself.
const RECHECK: Duration = Duration::from_secs(1);

pub(super) struct Caller {
    pub(super) agent: Code,
    pub(super) site: Site,
    /// As it was when the request came.
    pub(super) root: Root,
    token: String,
    changes: watch::Receiver<()>,
}

fn unauthorized(challenge: &'static str, message: &str) -> Response {
    let help = "send `Authorization: Bearer TOKEN`, with a token from `loom token add CODE`";
    let refusal = refusal(StatusCode::UNAUTHORIZED, message, help);
    ([(header::WWW_AUTHENTICATE, challenge)], refusal).into_response()
}

impl FromRequestParts<Gateway> for Caller {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Response> {
        let Some(token) = bearer(&parts.headers) else {
            return Err(unauthorized("Bearer realm=\"loom\"", "the request has no token"));
        };
        match Self::holding(token.to_owned(), gateway.site.clone()).await {
            Ok(Some(caller)) => Ok(caller),
            Ok(None) => Err(unauthorized(
                "Bearer realm=\"loom\", error=\"invalid_token\"",
                "this token is no agent's, or has been revoked",
            )),
            Err(error) => Err(Refusal(StatusCode::INTERNAL_SERVER_ERROR, error).into_response()),
        }
    }
}

impl Caller {
    async fn holding(token: String, site: Site) -> Result<Option<Self>, Error> {
        let changes = site.changes();
        let root = site.ask(|root, _| Ok(root.clone())).await?;
        Ok(tokens::holder(&root, &token)?.map(|agent| Self { agent, site, root, token, changes }))
    }

    /// Waits for the root to change. `false` if the token no longer counts, or the server stops.
    pub(super) async fn next_change(&mut self) -> bool {
        loop {
            let tick = tokio::time::timeout(RECHECK, self.changes.changed()).await;
            // The roster may have changed too.
            let changed = tick.is_ok().then(|| self.root.reopen().ok()).flatten();
            let root = changed.as_ref().unwrap_or(&self.root);
            if tokens::holder(root, &self.token) != Ok(Some(self.agent)) {
                return false;
            }
            if let Ok(tick) = tick {
                return tick.is_ok();
            }
        }
    }
}
