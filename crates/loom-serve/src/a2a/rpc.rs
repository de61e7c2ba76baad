//! The JSON-RPC 2.0 envelope, and the error codes of A2A.

use axum::response::sse::Event;
use loom_format::{Error, Kind};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::version::Version;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    TaskNotFound = -32001,
    TaskNotCancelable = -32002,
    PushNotSupported = -32003,
    Unsupported = -32004,
    ContentTypeNotSupported = -32005,
    NoExtendedCard = -32007,
    VersionNotSupported = -32009,
}

pub(super) struct Failure {
    cause: Cause,
    message: String,
}

pub(super) type Outcome<T> = Result<T, Failure>;

impl Cause {
    /// The remedy is in the message, since that is all that most clients show.
    pub(super) fn failure(self, message: impl AsRef<str>, help: &str) -> Failure {
        Failure { cause: self, message: format!("{}; {help}", message.as_ref()) }
    }

    /// This cause, if loom refused. If it could not run, the caller is not at fault.
    pub(super) fn of(self, error: &Error) -> Failure {
        let cause = if error.kind == Kind::Refused { self } else { Self::Internal };
        cause.failure(&error.message, &error.help)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Cause::InvalidParams.of(&error)
    }
}

pub(super) struct Call {
    /// By its name in 0.3, if it has one.
    pub(super) method: String,
    pub(super) version: Version,
    params: Value,
}

impl Call {
    /// The request's id, or null if it has none that can be used, and the call.
    pub(super) fn read(body: &[u8]) -> (Value, Outcome<Self>) {
        const SHAPE: &str =
            "send one object with `\"jsonrpc\": \"2.0\"`, `id`, `method` and `params`";
        let mut request: Value = match serde_json::from_slice(body) {
            Ok(request) => request,
            Err(error) => {
                let failure = Cause::Parse.failure(format!("the body is not JSON: {error}"), SHAPE);
                return (Value::Null, Err(failure));
            }
        };
        let id = Some(request["id"].clone()).filter(|id| id.is_string() || id.is_number());
        let call = match request["method"].as_str() {
            Some(method) if id.is_some() && request["jsonrpc"] == "2.0" => {
                let (version, method) = Version::of(method);
                Ok(Self { method: method.to_owned(), version, params: request["params"].take() })
            }
            _ => Err(Cause::InvalidRequest.failure("this is not an A2A request", SHAPE)),
        };
        (id.unwrap_or_default(), call)
    }

    pub(super) fn params<T: DeserializeOwned>(&self) -> Outcome<T> {
        T::deserialize(if self.params.is_null() { json!({}) } else { self.params.clone() }).map_err(
            |error| {
                let message = format!("the params do not fit the method: {error}");
                Cause::InvalidParams.failure(message, "write them as A2A specifies")
            },
        )
    }
}

pub(super) fn response(id: &Value, outcome: Outcome<Value>) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Failure { cause, message }) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": cause as i32, "message": message}})
        }
    }
}

/// Some clients split lines at more than a newline, so those characters are escaped too.
pub(super) fn event(data: &Value) -> Event {
    Event::default().data(loom_format::text::safe_json(&data.to_string()))
}
