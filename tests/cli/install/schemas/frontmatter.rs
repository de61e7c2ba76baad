//! `loom schema frontmatter`.

use serde_json::json;

use super::*;

fn schema() -> Schema {
    Schema::of(&["schema", "frontmatter"])
}

/// Checks each stamped Markdown file of a root, and gives all their keys.
fn described_keys(root: &Root) -> Vec<String> {
    let (schema, files) = (schema(), root.snapshot());
    let stamped = files.iter().filter(|(path, _)| path.contains("-A0") && path.ends_with(".md"));
    let keys = |(_, text): (_, &String)| {
        let keys = fenced(text);
        schema.describes(&keys);
        keys.as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    stamped.flat_map(keys).collect()
}

#[test]
fn it_describes_what_the_commands_write() {
    let keys = described_keys(&worked_root());
    for key in ["goal", "tools", "attachments", "withdraws", "keystone", "overrule", "releases"] {
        assert!(keys.contains(&key.to_owned()), "{key}");
    }
}

#[test]
fn it_describes_a_task_from_the_gateway_and_its_seal() {
    let root = Root::bare();
    root.init(&["--agents", "AZL,BOW"]);
    let token = column(&root.json(&["token", "add", "AZL"]), "token").remove(0);
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": {
        "kind": "message", "role": "user", "messageId": "m1", "contextId": "c1",
        "parts": [{"kind": "text", "text": "Rebuild the index."}], "metadata": {"to": "BOW"},
    }}});
    let server = root.serve(&[]);
    assert_eq!(server.request("/a2a", &token, &[], Some(&request.to_string())).status, 200);
    root.loom(&["seal", &root.pending()[0]]).ok();
    let keys = described_keys(&root);
    for key in ["a2a_skill", "a2a_message_id", "a2a_context_id", "a2a_task"] {
        assert!(keys.contains(&key.to_owned()), "{key}");
    }
}

#[test]
fn it_takes_the_examples_the_frozen_roots_and_the_docs() {
    let schema = schema();
    let files = texts(&["examples", "tests"], ".md");
    let files = files.iter().filter(|text| text.starts_with("---\n")).map(|text| fenced(text));
    let signals = texts(&["examples"], ".json").into_iter().map(|text| yaml(&text));
    let shown = documented(&["back_reference", "intensity"]);
    files.chain(signals).chain(shown).for_each(|keys| schema.accepts(&keys));
}

#[test]
fn it_refuses_keys_on_which_loom_has_a_finding() {
    let (schema, root) = (schema(), Root::new());
    let sound = json!({"back_reference": null, "agreement": "Retry.", "mode": MAINTENANCE});
    let check = |keys: &Value| {
        root.write(&format!("{PAIR}/{}", name("AZL-MSG", 1, "x")), format!("---\n{keys}\n---\n"));
        root.rules()
    };
    schema.accepts(&sound);
    assert!(check(&sound).is_empty());
    let mut mistakes = vec![json!({"backreference": null, "agreement": "Retry."})];
    for (key, value) in [
        ("mode", json!("direction-chnage")),
        ("agreement", json!(["One.", "Two."])),
        ("agreement", json!("x".repeat(1001))),
        ("back_reference", json!({"file": "x.md"})),
        ("to", json!({"agent": "BOW"})),
        ("stamped_at", json!("yesterday")),
        ("intensity", json!("high")),
        ("goal", json!({"outcome": "Fewer failures."})),
        ("<<", json!({"topic": "x"})),
    ] {
        mistakes.push(sound.clone());
        mistakes.last_mut().unwrap()[key] = value;
    }
    for keys in mistakes {
        schema.refuses(&keys);
        assert!(!check(&keys).is_empty(), "{keys}");
    }
}
