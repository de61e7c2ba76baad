//! The models against the model-labelled pairs that were set aside. `--nocapture` shows the counts.

use loom_app::drift::{Pair, compare};
use loom_format::measure::Relation;
use loom_judge::drift::meaning::NEAR;

use super::*;

/// Of the pairs whose `label` is false, and of those where it is true: how many the models flag, and
/// how many there are.
fn counts(file: &str, label: &str, relation: Relation) -> [(usize, usize); 2] {
    let root = with_models("");
    let text = std::fs::read_to_string(project(&format!("tests/drift/{file}"))).unwrap();
    let labelled =
        Vec::from_iter(text.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let pair = |it: &Value| {
        let sentences = ["old", "new"].map(|key| it[key].as_str().unwrap().to_owned());
        Pair { sentences, relation, ..Pair::default() }
    };
    // In this process, so that the models are loaded once.
    let pairs = Vec::from_iter(labelled.iter().map(pair));
    let found = compare(loom_app::Root::open(&root.path, None).ok(), &pairs).unwrap();
    let mut counts = [(0, 0); 2];
    for (pair, found) in labelled.iter().zip(found) {
        let is_read = relation != Relation::Neighbour || found.delta_embed <= Some(NEAR.into());
        let (flagged, all) = &mut counts[usize::from(pair[label] == true)];
        *flagged += usize::from(is_read && found.meaning_changed == Some(true));
        *all += 1;
    }
    println!("{file}: flagged {:?} where `{label}` is true, and {:?} others", counts[1], counts[0]);
    counts
}

#[test]
#[ignore = "runs the models on every held-out pair"]
fn most_changes_of_meaning_are_named() {
    let [others, changes] = counts("held-out.jsonl", "changed", Relation::Superseded);
    assert!(changes.0 * 100 >= changes.1 * 75 && others.0 * 100 <= others.1 * 7);
}

#[test]
#[ignore = "runs the models on every held-out pair"]
fn most_contradictions_across_topics_are_found() {
    let [others, opposed] = counts("topics-held-out.jsonl", "contradicts", Relation::Neighbour);
    assert!(opposed.0 * 100 >= opposed.1 * 70 && others.0 * 100 <= others.1 * 15);
}
