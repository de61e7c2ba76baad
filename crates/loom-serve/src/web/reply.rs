//! From a use case's outcome to a response.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::StatusCode;
use serde_json::Value;

use crate::http::{Refusal, refusal};

pub(super) type Reply<T = Json<Value>> = Result<T, Refusal>;

pub(super) type Posted<T> = Result<Json<T>, JsonRejection>;

pub(super) fn malformed(cause: &str) -> Refusal {
    refusal(StatusCode::BAD_REQUEST, cause, "docs/page.md has each route's keys")
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        malformed(&rejection.body_text())
    }
}

impl From<QueryRejection> for Refusal {
    fn from(rejection: QueryRejection) -> Self {
        malformed(&rejection.body_text())
    }
}
