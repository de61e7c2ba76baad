//! The two versions of A2A. The methods work in the shapes of 0.3, and this translates at the edge.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    V03,
    V1,
}

/// Each method of 1.0 that 0.3 has under another name.
const METHODS: [(&str, &str); 6] = [
    ("SendMessage", "message/send"),
    ("SendStreamingMessage", "message/stream"),
    ("GetTask", "tasks/get"),
    ("CancelTask", "tasks/cancel"),
    ("SubscribeToTask", "tasks/resubscribe"),
    ("GetExtendedAgentCard", "agent/getAuthenticatedExtendedCard"),
];

pub(super) fn state(name: &str) -> String {
    format!("TASK_STATE_{}", name.to_uppercase().replace('-', "_"))
}

impl Version {
    /// The names of the two versions' methods do not overlap, so a method tells its version.
    pub(super) fn of(method: &str) -> (Self, &str) {
        match METHODS.iter().find(|it| it.0 == method) {
            Some(known) => (Self::V1, known.1),
            None if method.starts_with(char::is_uppercase) => (Self::V1, method),
            None => (Self::V03, method),
        }
    }

    /// Whether the header `A2A-Version` names one that is served.
    pub(super) fn is_served(header: &str) -> bool {
        let mut parts = header.trim().split('.');
        matches!(
            (parts.next(), parts.next()),
            (Some(""), None) | (Some("1"), None | Some("0")) | (Some("0"), Some("3"))
        )
    }

    /// The result of sending a message, or an event of a stream.
    pub(super) fn event(self, mut value: Value) -> Value {
        let key = match value["kind"].as_str() {
            _ if self == Self::V03 => return value,
            Some("status-update") => "statusUpdate",
            Some("artifact-update") => "artifactUpdate",
            Some("message") => "message",
            _ => "task",
        };
        upgrade(&mut value);
        Map::from_iter([(key.to_owned(), value)]).into()
    }

    pub(super) fn task(self, mut value: Value) -> Value {
        if self == Self::V1 {
            upgrade(&mut value);
        }
        value
    }
}

/// The clients of 1.0 refuse a key that they do not know. Metadata and data are the caller's to read.
fn upgrade(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(upgrade),
        Value::Object(keys) => {
            keys.retain(|key, _| key != "kind" && key != "final");
            for (key, value) in keys {
                match (&**key, value.as_str()) {
                    ("metadata" | "data", _) => {}
                    ("state", Some(name)) => *value = state(name).into(),
                    ("role", Some(name)) => *value = format!("ROLE_{}", name.to_uppercase()).into(),
                    ("timestamp", Some(time)) => {
                        let utc = time
                            .parse::<loom_format::Time>()
                            .map(|it| it.to_utc().format("%FT%T%.3fZ").to_string());
                        *value = json!(utc.ok());
                    }
                    _ => upgrade(value),
                }
            }
        }
        _ => {}
    }
}
