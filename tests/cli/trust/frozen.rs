//! The frozen roots, which every later release has to read the same way, with a key or without.

use serde_json::json;

use super::*;

#[test]
fn each_root_of_format_1_is_the_same_before_and_after_a_key_is_enrolled() {
    for name in ["format-1", "format-1-signed", "format-1-receipts", "format-1-drift"] {
        let root = Root::copy_of(&project(&format!("tests/{name}")), &["."]);
        let state = || {
            let all = root.json(&["query"]);
            (
                ["id", "conditions", "reason"].map(|key| column(&all, key)),
                root.in_force(),
                root.pending(),
                root.rules(),
            )
        };
        let before = state();
        let stored = std::collections::BTreeSet::from_iter(column(&root.rows(), "id"));
        assert_eq!(before.0[0].len(), stored.len(), "{name}");
        for args in [
            &["captain", "init", "--key", &root.key(), "--yes"][..],
            &["agent", "add", "CYR"],
            &["weave"],
            &["verify"],
        ] {
            root.captain(args).ok();
            assert_eq!(state(), before, "{name} {args:?}");
        }
        for id in &before.2 {
            root.captain(&["seal", id]).ok();
        }
        let in_force = root.in_force();
        root.captain(&["agent", "add", "BOW"]).ok();
        root.prune();
        assert_eq!(
            (root.in_force(), root.pending(), root.rules()),
            (in_force, vec![], vec![]),
            "{name}"
        );
    }
}

#[test]
fn the_root_of_format_2_opens_whole_with_its_bodies_and_without() {
    let root = Root::copy_of(&project("tests/format-2"), &["."]);
    let before = root.snapshot();
    assert_eq!(root.loom(&["weave", "--json"]).ok().stdout, "");
    assert_eq!(root.snapshot(), before);
    for _ in 0..2 {
        root.loom(&["verify"]).ok();
        let in_force = root.json(&["query", "--in-force"]);
        let expected = [
            "Logs are kept.",
            "Retry downloads three times.",
            "Retry uploads three times.",
            "Move the café to one region.",
        ];
        assert_eq!(column(&in_force, "agreement"), expected);
        assert_eq!(column(&in_force, "proof"), ["confirmed", "signed", "signed"]);
        assert_eq!(in_force[3]["signed_by"], json!(["AZL", "BOW"]));
        assert_eq!(column(&in_force, "conditions"), ["Review in June.\nWith backups."]);
        assert_eq!(
            (column(&root.json(&["inbox"]), "agreement"), root.rules()),
            (vec!["Ship on Fridays.".into()], vec![])
        );
        root.prune();
    }
}

#[test]
fn the_test_vectors_hash_to_their_ids() {
    use sha2::{Digest, Sha256};
    let page = fs::read_to_string(project("docs/formats.md")).unwrap();
    let root = Root::new();
    root.write(LEDGER, fs::read_to_string(project("tests/format-2-vectors.jsonl")).unwrap());
    let (ids, lines) = (column(&root.json(&["query"]), "id"), Vec::from_iter(page.lines()));
    let vectors = Vec::from_iter(
        lines.windows(2).filter(|it| it[0].starts_with("[\"loom/") && it[1].starts_with("id ")),
    );
    assert_eq!((vectors.len(), ids.len(), root.rules()), (4, 4, vec![]));
    for vector in vectors {
        let hex: String =
            Sha256::digest(vector[0]).iter().take(5).map(|byte| format!("{byte:02x}")).collect();
        assert!(
            vector[1].ends_with(&hex) && ids.iter().any(|id| vector[1].ends_with(id)),
            "{vector:?}"
        );
    }
}
