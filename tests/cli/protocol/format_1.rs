//! A frozen root, which every later release has to read the same way.

use super::*;

fn sample() -> Root {
    Root::copy_of(&project("tests/format-1"), &["."])
}

/// Everything but what is disposable, and the receipts and stops, of which this root has none yet.
fn kept(root: &Root) -> Vec<(String, String)> {
    root.outcome()
        .into_iter()
        .filter(|(path, _)| !path.starts_with(".loom/") && path != STOPS)
        .collect()
}

#[test]
fn it_is_sound_and_gives_the_same_answers() {
    let root = sample();
    assert_eq!(root.rules(), [""; 0]);
    assert_eq!(root.json(&["query"]).len(), 8);
    assert_eq!(
        root.in_force(),
        ["Logs are kept.", "Retry and wait by the table.", "Drop the café API."]
    );
    assert_eq!(column(&root.json(&["query"]), "conditions"), ["Review in June."]);
    assert_eq!(column(&root.json(&["query"]), "reason"), ["Not before the audit."]);
    assert_eq!(column(&root.json(&["inbox"]), "agreement"), ["Move to one region."]);
}

#[test]
fn a_weave_leaves_it_as_it_is_and_records_its_rows_and_its_void() {
    let root = sample();
    let before = kept(&root);
    assert_eq!(root.loom(&["weave", "--json"]).ok().stdout, "");
    assert_eq!(kept(&root), before);
    assert_eq!(root.loom(&["verify", "--json"]).ok().json()[0]["unreceipted"], 0);
    assert!(root.read(STOPS).contains("Rewrite the parser."));
    let adopted = root.snapshot();
    root.loom(&["weave"]).ok();
    assert_eq!(root.snapshot(), adopted);
}

#[test]
fn its_rows_are_derived_again_with_the_same_ids_and_its_notices_byte_for_byte() {
    let root = sample();
    root.settings(root.read("loom.yaml"));
    let state = || {
        let mut rows = root.rows();
        for row in rows.iter_mut().filter_map(|row| row.as_object_mut()) {
            row.retain(|key, _| !["v", "effective_at"].contains(&&**key));
        }
        rows.sort_by_key(|row| row["id"].to_string());
        (rows, Vec::from_iter(kept(&root).into_iter().filter(|(path, _)| path.starts_with(INBOX))))
    };
    let before = state();
    root.write(LEDGER, format!("{}\n", root.read(LEDGER).lines().next().unwrap()));
    // The Captain's answers arrive in their turn: the row that a void revokes has to exist first.
    let (answers, notices): (Vec<_>, Vec<_>) =
        before.1.iter().partition(|(path, _)| path.contains("/CAPTAIN-"));
    for (path, _) in answers.iter().chain(&notices) {
        fs::remove_file(root.at(path)).unwrap();
    }
    root.loom(&["weave"]).ok();
    answers.iter().for_each(|(path, answer)| root.write(path, answer));
    root.loom(&["weave"]).ok();
    assert_eq!(state(), before);
}
