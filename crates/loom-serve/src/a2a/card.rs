//! The agent card. It is public, so it says nothing of the root. It has the keys of both versions, since
//! the clients of each pass over those of the other.

use axum::Json;
use axum::extract::State;
use loom_format::artifact::task::Skill;
use serde_json::{Value, json};

use super::caller::Gateway;
use super::status;

pub(super) async fn serve(State(gateway): State<Gateway>) -> Json<Value> {
    let url = format!("{}/a2a", gateway.site.origin());
    let [dispatch, handoff] = [Skill::Dispatch, Skill::Handoff].map(Skill::as_str);
    let token = "A token from `loom token add CODE`. The caller acts as that agent.";
    Json(json!({
        "protocolVersion": "0.3.0",
        "name": "loom",
        "description": "Carries tasks between a team's agents. A human, the Captain, seals each one before its recipient is told.",
        "version": env!("CARGO_PKG_VERSION"),
        "url": url,
        "preferredTransport": "JSONRPC",
        "additionalInterfaces": [{"url": url, "transport": "JSONRPC"}],
        "supportedInterfaces": (["1.0", "0.3"].map(|it| json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": it}))),
        "securityRequirements": [{"schemes": {"bearer": {"list": []}}}],
        "capabilities": {
            "streaming": true,
            "pushNotifications": false,
            "stateTransitionHistory": false,
            "extensions": [{
                "uri": "urn:axm-loom:approval-policy:1",
                "description": "A task of a skill on `hold` is input-required until the Captain seals it, and rejected if the Captain voids it. No caller can seal.",
                "required": false,
                "params": {"approvalPolicy": {dispatch: "hold", handoff: "hold", status::SKILL: "on-demand"}},
            }],
        },
        "securitySchemes": {
            "bearer": {"type": "http", "scheme": "bearer", "description": token, "httpAuthSecurityScheme": {"scheme": "bearer", "description": token}},
        },
        "security": [{"bearer": []}],
        "defaultInputModes": ["text/plain", "application/json"],
        "defaultOutputModes": ["text/plain", "application/json"],
        "skills": [
            {
                "id": dispatch,
                "name": "Dispatch a task",
                "description": "Asks the agent named in the metadata's `to` to do what the text says. Its reply is the artifact.",
                "tags": ["task", "hold"],
                "examples": [json!({"skill": dispatch, "to": "BOW", "text": "Rebuild the search index."}).to_string()],
            },
            {
                "id": handoff,
                "name": "Hand work off",
                "description": "Passes work to the agent named in the metadata's `to`. It is complete once that agent accepts or replies.",
                "tags": ["delegation", "hold"],
                "examples": [json!({"skill": handoff, "to": "BOW", "text": "Take over the release."}).to_string()],
            },
            {
                "id": status::SKILL,
                "name": "Ask how things stand",
                "description": "Answers at once, and writes nothing: the state of the task or thread named in the metadata's `item`, or with none the caller's brief and open tasks.",
                "tags": ["status", "read-only"],
                "examples": [json!({"skill": status::SKILL}).to_string()],
            },
        ],
        "supportsAuthenticatedExtendedCard": false,
    }))
}
