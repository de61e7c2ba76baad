//! `loom schema row`.

use serde_json::json;

use super::*;

fn oldest_form() -> Value {
    json!({
        "id": "K-1", "stamped_at": "2026-05-23T13:41:00-07:00", "parties": ["AZL-000", "BOW-000"],
        "agreement": "AZL owns the gaps.", "mode": MAINTENANCE, "ratified_by": "agents-self",
        "source_ref": "coord/AZL-BOW/AZL-BOW-COORD-A000-05-23-13-41-gap.md", "supersedes": null,
    })
}

#[test]
fn it_describes_every_stored_row() {
    let schema = Schema::of(&["schema", "row"]);
    for ledger in texts(&["tests", "keystones"], "/keystones.jsonl") {
        ledger.lines().for_each(|line| schema.describes(&serde_json::from_str(line).unwrap()));
    }
}

#[test]
fn it_has_exactly_the_keys_that_the_commands_write_and_that_the_test_vectors_have() {
    let (schema, mut rows) = (Schema::of(&["schema", "row"]), worked_root().rows());
    for stored in ["tests/format-2/keystones/keystones.jsonl", "tests/format-2-vectors.jsonl"] {
        let text = std::fs::read_to_string(project(stored)).unwrap();
        rows.extend(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    }
    let code = Root::bare();
    let script = r#"git init -q; loom init --in-tree --agents AZL,BOW; loom captain init --key ../key --no-passphrase
        export LOOM_KEY=../key; loom decide Frozen. --topic api --paths api --lock; echo 1 >api; git add api
        loom permit --as AZL api "It is new."; loom seal "$(loom inbox --json | grep -o '"id":"[^"]*' | head -n 1 | cut -c 7-)""#;
    Run::of(program("sh", &code.path).args(["-ec", script])).ok();
    rows.extend(code.rows());
    rows.iter().for_each(|row| schema.describes(row));
    for key in schema.tree["properties"].as_object().unwrap().keys() {
        assert!(rows.iter().any(|row| row.get(key).is_some()), "{key}");
    }
}

#[test]
fn it_takes_a_row_without_a_version_and_the_row_that_revokes_it() {
    let (schema, root) = (Schema::of(&["schema", "row"]), Root::new());
    root.write(LEDGER, format!("{}\n", oldest_form()));
    root.loom(&["void", "K-1", "--reason", "No longer."]).ok();
    assert_eq!(root.rows().len(), 2);
    root.rows().iter().for_each(|row| schema.describes(row));
}

#[test]
fn it_refuses_rows_that_loom_refuses() {
    let (schema, root) = (Schema::of(&["schema", "row"]), Root::new());
    for (key, value) in [
        ("mode", json!("maintenance")),
        ("mode", json!(DIRECTION)),
        ("ratified_by", json!("captain")),
        ("parties", json!("AZL-000")),
        ("agreement", Value::Null),
        ("revokes", json!("K-0")),
        ("v", json!(1)),
        ("v", json!(2)),
    ] {
        let mut row = oldest_form();
        row[key] = value;
        schema.refuses(&row);
        root.write(LEDGER, format!("{row}\n"));
        assert!(root.rules()[0].starts_with("ledger"), "{row}");
    }
}
