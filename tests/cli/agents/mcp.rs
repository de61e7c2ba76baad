//! `loom mcp`, spoken to line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{field, propose, refusal, rostered};
use crate::support::{DIRECTION, Root};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn start(root: &Root, agent: &str) -> Self {
        let mut command = root.command(&["mcp", "--as", agent]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let info = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        client.ask("initialize", &hello);
        client.say(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn say(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: &Value) -> Value {
        self.say(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect(&line)
    }

    /// The tool's text, or that of its refusal.
    fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let reply = self.ask("tools/call", &json!({"name": tool, "arguments": arguments}));
        let Some(result) = reply.get("result") else {
            return Err(field(&reply["error"], "message"));
        };
        let text = field(&result["content"][0], "text");
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        _ = self.server.wait();
    }
}

#[test]
fn the_tools_are_annotated_and_take_under_8000_characters() {
    let root = rostered("AZL,BOW");
    let tools = Client::start(&root, "AZL").ask("tools/list", &json!({}))["result"]["tools"].take();
    assert!(tools.to_string().chars().count() < 8000);
    let names_with = |hint: &str, value: bool| {
        let tools = tools.as_array().unwrap().iter().filter(|it| it["annotations"][hint] == value);
        Vec::from_iter(tools.map(|it| field(it, "name"))).join(" ")
    };
    assert_eq!(names_with("readOnlyHint", true), "brief read wait query context check claims");
    assert_eq!(
        names_with("destructiveHint", false),
        "send ack object withdraw joint permit claim release"
    );
    assert_eq!(names_with("openWorldHint", false).split(' ').count(), 15);
}

#[test]
fn a_client_cannot_seal_or_be_anyone_else() {
    let root = rostered("AZL,BOW");
    assert!(refusal(&root, "CAPTAIN", &["mcp"]).contains("cannot be CAPTAIN"));
    let file = propose(&root, "BOW", "api", "Go.", DIRECTION);
    let mut bow = Client::start(&root, "BOW");
    let ack = serde_json::from_str(&bow.call("ack", &json!({"file": file})).unwrap()).unwrap();
    let (id, before) = (field(&ack, "id"), root.snapshot());
    assert!(bow.call("seal", &json!({"file": id})).unwrap_err().contains("no tool"));
    for kind in ["SEAL", "partial", "VOID"] {
        let said = bow.call("send", &json!({"reply_to": id, "type": kind})).unwrap_err();
        assert!(said.contains("cannot be sent"), "{said}");
    }
    let said = bow.call("send", &json!({"reply_to": id, "as": "CAPTAIN"})).unwrap_err();
    assert!(said.contains("no argument `as`"));
    assert_eq!(root.snapshot(), before);
    assert_eq!(root.pending(), [id]);
}

#[test]
fn a_client_attaches_only_files_of_the_root() {
    let root = rostered("AZL,BOW");
    root.write("../outside.csv", "a\n");
    root.write("inside.csv", "a\n");
    std::os::unix::fs::symlink(root.at("../outside.csv"), root.at("link.csv")).unwrap();
    std::os::unix::fs::symlink(root.at(".."), root.at("up")).unwrap();
    let mut azl = Client::start(&root, "AZL");
    let mut send = |path| azl.call("send", &json!({"to": "BOW", "topic": "t", "attach": [path]}));
    for path in ["../outside.csv", "link.csv", "up/outside.csv"] {
        assert!(send(path).unwrap_err().contains("not a file in the root"), "{path}");
    }
    assert!(send("inside.csv").unwrap().contains("t-inside.csv"));
}

#[test]
fn arguments_are_taken_as_models_send_them_and_mail_can_be_read() {
    let root = rostered("AZL,BOW");
    root.write("api.yaml", "total_cents: int\n");
    let [mut azl, mut bow] = ["AZL", "BOW"].map(|it| Client::start(&root, it));
    let unused = json!({"to": "[\"BOW\"]", "topic": 404, "body": "Hi.", "agreement": "", "mode": "", "reply_to": " ", "new": "False", "attach": "[]", "tools": [""]});
    azl.call("send", &unused).unwrap();
    let proposal = json!({"to": "BOW", "topic": "api", "agreement": "Follow it.", "mode": "course-maintenance", "document": "api.yaml", "due": "4h"});
    azl.call("send", &proposal).unwrap();
    let mail = bow.call("read", &json!({"file": "", "page": "1"})).unwrap();
    assert!(mail.contains("Hi.") && mail.contains("total_cents"), "{mail}");
    assert!(!bow.call("read", &json!({})).unwrap().contains("Hi."));
    assert!(
        azl.call("wait", &json!({"file": "", "timeout": "0"}))
            .unwrap()
            .contains("\"timed_out\":true")
    );
    azl.call("query", &json!({"thread": "", "in_force": "true", "limit": "5.0"})).unwrap();
    assert!(azl.call("query", &json!({"limit": "many"})).is_err());
}
