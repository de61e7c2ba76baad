//! loom and `ssh-keygen -Y` take each other's signatures.

use sha2::{Digest, Sha256};

use super::*;

/// The statement of a sealed row, made as `docs/formats.md` says and without loom.
fn statement_of(row: &Value) -> String {
    let joint = row["source_ref"].as_str().unwrap().rsplit('/').next();
    let [parties, agreement, mode, topic] =
        ["parties", "agreement", "mode", "topic"].map(|key| &row[key]);
    let terms = json!(["loom/1", "keystone", joint, parties, agreement, mode, topic, []]);
    let digest = Sha256::digest(terms.to_string());
    let digest = digest.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat();
    json!(["loom/1", "seal", digest, row["source_sha256"], row["conditions"]]).to_string()
}

fn both_ways(kind: &str, passphrase: &str) {
    let root = Root::new();
    let key = Key::of_kind(&root, "key", kind, passphrase);
    // A child writes the script: a descriptor open in this process could make it busy.
    let script = "printf '#!/bin/sh\\necho %s\\n' \"$1\" > ../askpass && chmod +x ../askpass";
    Run::of(program("sh", &root.path).args(["-c", script, "sh", passphrase])).ok();
    turn_on(&root, &key);

    let id = propose(&root, 1, "one", "One.");
    let args = ["seal", &id, "--key", &key.0, "--condition", "Keep the \"café\"\nopen."];
    Run::of(root.command(&args).envs(askpass(&root))).ok();
    let (row, file) = (&root.rows()[0], beside(&root, "signature"));
    fs::write(&file, row["signature"].as_str().unwrap()).unwrap();
    let mut verify = program("ssh-keygen", &root.path);
    verify.args(["-Y", "verify", "-n", "axm-loom", "-I", "captain", "-f", SIGNERS, "-s", &file]);
    Run::of(verify.stdin(input(&root, &statement_of(row)))).ok();

    let id = propose(&root, 10, "two", "Two.");
    fs::write(&file, key.sign(&root, "axm-loom", &statement(&root, &["seal", &id]))).unwrap();
    root.loom(&["seal", &id, "--signature", &file]).ok();

    let id = propose(&root, 20, "three", "Three.");
    let text = statement(&root, &["seal", &id, "--condition", "In June."]);
    let signature = key.sign(&root, "axm-loom", &text);
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), "In June.\n");
    assert_eq!(root.rules(), NOTHING);

    prune(&root);
    assert_eq!(root.rules(), NOTHING);
    assert_eq!(root.in_force(), ["One.", "Two.", "Three."]);
}

#[test]
fn with_ed25519() {
    both_ways("ed25519", "");
}

#[test]
fn with_ecdsa() {
    both_ways("ecdsa", "");
}

#[test]
fn with_a_passphrase() {
    both_ways("ed25519", "sesame");
}

#[test]
fn a_void_is_signed_elsewhere_too() {
    let (root, key, id) = signing();
    Run::of(root.command(&["seal", &id]).env("LOOM_KEY", &key.0)).ok();
    let text = statement(&root, &["void", &id, "--reason", "No."]);
    drop_answer(&root, "CAPTAIN-VOID", &[&id], Some(&key.sign(&root, "axm-loom", &text)), "No.");
    prune(&root);
    assert_eq!(column(&root.rows(), "revokes"), [id]);
    assert_eq!(root.in_force(), NOTHING);
    assert_eq!(root.rules(), NOTHING);
}
