//! From a use case's outcome to a response.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use loom_format::{Error, Kind};
use serde_json::Value;

use crate::http::refusal;

pub(super) type Reply<T = Json<Value>> = Result<T, Refusal>;

pub(super) struct Refusal(pub(super) StatusCode, pub(super) Error);

impl Refusal {
    /// For `map_err`: what loom refuses has this status, and what it fails at is the server's fault.
    pub(super) fn with(status: StatusCode) -> impl Fn(Error) -> Self {
        move |error| match error.kind {
            Kind::Refused => Self(status, error),
            _ => Self(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }

    pub(super) fn malformed(cause: impl Into<String>) -> Self {
        Self(StatusCode::BAD_REQUEST, Error::refused(cause, "docs/page.md has each route's keys"))
    }
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        Self::malformed(rejection.body_text())
    }
}

impl From<QueryRejection> for Refusal {
    fn from(rejection: QueryRejection) -> Self {
        Self::malformed(rejection.body_text())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        refusal(self.0, &self.1.message, &self.1.help)
    }
}
