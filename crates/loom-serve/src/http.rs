//! What the doors that speak HTTP share.

use std::sync::Arc;

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use loom_app::Root;
use loom_app::live::Live;
use loom_format::text::hex;
use loom_format::{Error, Kind, Result};
use loom_judge::Judgement;
use tokio::sync::watch;

/// The root that is served, and where.
#[derive(Clone)]
pub(crate) struct Site {
    live: Arc<Live>,
    changes: watch::Receiver<()>,
    origin: Arc<str>,
}

/// Runs work that reads or waits, away from the thread that serves.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let lost = |error| Error::failed(format!("the request failed: {error}"), "try it again");
    tokio::task::spawn_blocking(work).await.map_err(lost)?
}

impl Site {
    pub fn open(root: Root, origin: &str) -> Result<Self> {
        let (sender, changes) = watch::channel(());
        let live = Live::start(root, move || sender.send_replace(()))?;
        Ok(Self { live, changes, origin: origin.into() })
    }

    /// Such as `http://127.0.0.1:7878`.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Ticks at each change from now on, to the files, the ledger or the receipts.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.changes.clone();
        changes.mark_unchanged();
        changes
    }

    /// See [`Live::ask`].
    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Root, &Judgement<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let live = Arc::clone(&self.live);
        blocking(move || live.ask(question)).await
    }

    /// What is wrong with `loom.yaml`, if the last good settings are still in use.
    pub async fn settings_error(&self) -> Option<Error> {
        let live = Arc::clone(&self.live);
        blocking(move || Ok(live.settings_error())).await.unwrap_or_else(Some)
    }

    /// See [`Live::act`].
    pub async fn act<T: Send + 'static>(
        &self,
        work: impl FnOnce(Root) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let live = Arc::clone(&self.live);
        blocking(move || live.act(work)).await
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// 256 random bits, in hex.
pub fn random_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::failed(format!("the system gives no random numbers: {error}"), "check /dev/urandom")
    })?;
    Ok(hex(bytes))
}

/// An error as every route but JSON-RPC gives it.
pub(crate) struct Refusal(pub(crate) StatusCode, pub(crate) Error);

pub(crate) fn refusal(status: StatusCode, message: &str, help: &str) -> Refusal {
    Refusal(status, Error::refused(message, help))
}

impl Refusal {
    /// For `map_err`: what loom refuses has this status, and what it fails at is the server's fault.
    pub(crate) fn with(status: StatusCode) -> impl Fn(Error) -> Self {
        move |error| match error.kind {
            Kind::Refused => Self(status, error),
            _ => Self(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, Error { message, help, .. }) = self;
        (status, Json(serde_json::json!({"message": message, "help": help}))).into_response()
    }
}
