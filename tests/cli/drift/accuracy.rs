//! The guard against the model-labelled pairs that were set aside. `--nocapture` shows the counts.

use super::*;

#[test]
#[ignore = "runs the models on every held-out pair"]
fn changes_are_caught_and_rewordings_pass() {
    let root = with_models("");
    // Of the unchanged and of the changed pairs: how many there are, and how many were stopped.
    let (mut all, mut stopped) = ([0; 2], [0; 2]);
    for line in std::fs::read_to_string(project("tests/drift/held-out.jsonl")).unwrap().lines() {
        let pair: Value = serde_json::from_str(line).unwrap();
        let [old, new] = ["old", "new"].map(|key| pair[key].as_str().unwrap());
        let found = root.json(&["drift", "compare", old, new]).remove(0);
        let label = usize::from(pair["changed"] == true);
        all[label] += 1;
        stopped[label] += usize::from(found["meaning_changed"] == true);
    }
    println!("caught {} of {}; stopped {} of {}", stopped[1], all[1], stopped[0], all[0]);
    assert!(all[0] + all[1] >= 100);
    assert!(stopped[1] * 100 >= all[1] * 95 && stopped[0] * 100 <= all[0] * 7);
}
