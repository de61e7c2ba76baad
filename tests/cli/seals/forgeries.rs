//! What must not pass for the Captain's answer.

use super::*;

#[track_caller]
fn assert_unsealed(root: &Root, id: &str) {
    assert_eq!(root.in_force(), NOTHING);
    assert_eq!(root.rules(), ["seal-signature"]);
    assert!(root.pending().iter().any(|it| it == id));
}

fn seal_of(root: &Root, key: &Key, id: &str) -> String {
    key.sign(root, "axm-loom", &statement(root, &["seal", id]))
}

/// The rows that a root without signers gives for [`SENTENCE`], sealed and then revoked.
fn unsigned_rows() -> Vec<Value> {
    let root = Root::new();
    let id = propose(&root, 1, "api", SENTENCE);
    root.loom(&["seal", &id]).ok();
    root.loom(&["void", &id, "--reason", "No."]).ok();
    root.rows()
}

/// A copy in the form without `v`, whose id need not match its digest.
fn under_id(row: &Value, id: &str) -> Value {
    let mut row = row.clone();
    row.as_object_mut().unwrap().retain(|key, _| key != "v" && key != "consent_refs");
    row["id"] = id.into();
    row
}

#[test]
fn an_unsigned_seal() {
    let (root, _, id) = signing();
    let (before, run) = (root.snapshot(), root.loom(&["seal", &id]));
    assert_eq!((run.code, root.snapshot()), (1, before));
    assert_has(&run.stderr, &["not signed", "--key"]);
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], None, "");
    assert_unsealed(&root, &id);
}

#[test]
fn another_keys_seal() {
    let (root, _, id) = signing();
    let other = Key::new(&root, "other");
    assert_eq!(root.loom(&["seal", &id, "--key", &other.0]).code, 1);
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&seal_of(&root, &other, &id)), "");
    assert_unsealed(&root, &id);
}

#[test]
fn a_signature_for_another_namespace() {
    let (root, key, id) = signing();
    let signature = key.sign(&root, "git", &statement(&root, &["seal", &id]));
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), "");
    assert_unsealed(&root, &id);
}

#[test]
fn a_signature_moved_to_another_joint() {
    let (root, key, id) = signing();
    let other = propose(&root, 10, "other", "Something else.");
    drop_answer(&root, "CAPTAIN-SEAL", &[&other], Some(&seal_of(&root, &key, &id)), "");
    assert_unsealed(&root, &other);
}

#[test]
fn a_voids_signature_as_a_seal() {
    let (root, key, id) = signing();
    let text = statement(&root, &["void", &id, "--reason", "No."]);
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&key.sign(&root, "axm-loom", &text)), "No.");
    assert_unsealed(&root, &id);
}

#[test]
fn a_joint_changed_after_signing() {
    let (root, key, id) = signing();
    let signature = seal_of(&root, &key, &id);
    let joint = format!("{PAIR}/{}", name("AZL-BOW-COORD", 3, "api"));
    root.write(&joint, root.read(&joint) + "And the new one.\n");
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), "");
    assert_unsealed(&root, &id);
}

#[test]
fn conditions_changed_after_signing() {
    let (root, key, id) = signing();
    let text = statement(&root, &["seal", &id, "--condition", "In June."]);
    let signature = key.sign(&root, "axm-loom", &text);
    for body in ["In May.", ""] {
        drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), body);
        assert_unsealed(&root, &id);
    }
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), "In June.");
    prune(&root);
    assert_eq!(root.in_force(), [SENTENCE]);
    root.write(LEDGER, root.read(LEDGER).replace("In June.", "In May."));
    assert_eq!(root.in_force(), NOTHING);
    assert_eq!(root.rules(), ["seal-signature"]);
}

#[test]
fn a_row_written_straight_into_the_ledger() {
    let (root, key, id) = signing();
    append(&root, &unsigned_rows()[0]);
    root.loom(&["weave"]);
    assert_unsealed(&root, &id);

    // As after a merge, the verified row counts in either order.
    root.loom(&["seal", &id, "--key", &key.0, "--condition", "In June."]).ok();
    for _ in 0..2 {
        assert_eq!(column(&root.json(&["query", "--in-force"]), "conditions"), ["In June."]);
        assert_eq!(root.rules(), NOTHING);
        root.write(LEDGER, root.read(LEDGER).split_inclusive('\n').rev().collect::<String>());
    }
}

#[test]
fn a_revoking_row_written_straight_into_the_ledger() {
    let (root, key, id) = signing();
    root.loom(&["seal", &id, "--key", &key.0]).ok();
    let mut row = unsigned_rows().remove(1);
    row["signature"] = root.rows()[0]["signature"].clone();
    append(&root, &row);
    assert_eq!(root.in_force(), [SENTENCE]);
    assert_eq!(root.rules(), ["seal-signature"]);
}

#[test]
fn an_unsigned_seal_that_cites_a_signed_void() {
    let (root, key, id) = signing();
    let void = column(&root.json(&["void", &id, "--reason", "No.", "--key", &key.0]), "path");
    let void = void[0].rsplit('/').next().unwrap();
    drop_answer(&root, "CAPTAIN-SEAL", &[&id, void], None, "");
    assert_eq!(root.rules(), ["seal-signature"]);
    assert_eq!((root.rows().len(), root.pending().len()), (0, 0));
    root.loom(&["seal", void, "--key", &key.0]).ok();
    assert_eq!(root.in_force(), [SENTENCE]);
}

#[test]
fn an_unsigned_withdrawal_of_a_signed_void() {
    let (root, key, id) = signing();
    let void = column(&root.json(&["void", &id, "--reason", "No.", "--key", &key.0]), "path");
    let void = void[0].rsplit('/').next().unwrap();
    root.put_in(INBOX, name("CAPTAIN-MSG", 600, "api"), &[void], &format!("withdraws: [{void}]"));
    root.loom(&["weave"]);
    assert_eq!(root.pending(), NOTHING);
}

#[test]
fn a_revoked_seal_copied_under_another_id() {
    let (root, key, id) = signing();
    root.loom(&["seal", &id, "--key", &key.0]).ok();
    root.loom(&["void", &id, "--reason", "No.", "--key", &key.0]).ok();
    append(&root, &under_id(&root.rows()[0], "AXM-K-again"));
    assert_eq!(root.in_force(), NOTHING);
    assert_eq!(root.rules(), ["seal-signature"]);
}

#[test]
fn a_row_added_under_a_revoked_id() {
    let (root, key, id) = signing();
    root.loom(&["seal", &id, "--key", &key.0]).ok();
    root.loom(&["void", &id, "--reason", "No.", "--key", &key.0]).ok();
    let mut row = under_id(&root.rows()[0], &id);
    row["agreement"] = "Something else.".into();
    append(&root, &row);
    assert_eq!(root.in_force(), NOTHING);
}

#[test]
fn a_commit_is_refused_with_an_unsigned_seal_and_taken_with_a_signed_one() {
    let (root, key, id) = signing();
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Propose"]] {
        root.git(args).ok();
    }
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], None, "");
    root.git(&["add", "."]).ok();
    assert_eq!(column(&root.json(&["validate", "--staged"]), "rule"), ["seal-signature"]);
    root.loom(&["seal", &id, "--key", &key.0]).ok();
    root.git(&["add", "."]).ok();
    root.loom(&["validate", "--staged"]).ok();
}
