//! The guard against the model-labelled pairs that were set aside. `--nocapture` shows the counts.

use loom_app::drift::{Pair, compare};

use super::*;

#[test]
#[ignore = "runs the models on every held-out pair"]
fn changes_are_caught_and_rewordings_pass() {
    let root = with_models("");
    // Of the unchanged and of the changed pairs: how many there are, and how many were stopped.
    let (mut all, mut stopped) = ([0; 2], [0; 2]);
    let text = std::fs::read_to_string(project("tests/drift/held-out.jsonl")).unwrap();
    let labelled =
        Vec::from_iter(text.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let pair = |it: &Value| {
        let sentences = ["old", "new"].map(|key| it[key].as_str().unwrap().to_owned());
        Pair { sentences, ..Pair::default() }
    };
    // In this process, so that the models are loaded once.
    let pairs = Vec::from_iter(labelled.iter().map(pair));
    let found = compare(loom_app::Root::open(&root.path, None).ok(), &pairs).unwrap();
    for (pair, found) in labelled.iter().zip(found) {
        let label = usize::from(pair["changed"] == true);
        all[label] += 1;
        stopped[label] += usize::from(found.meaning_changed == Some(true));
    }
    println!("caught {} of {}; stopped {} of {}", stopped[1], all[1], stopped[0], all[0]);
    assert!(all[0] + all[1] >= 100);
    assert!(stopped[1] * 100 >= all[1] * 95 && stopped[0] * 100 <= all[0] * 7);
}
