//! `watch --on-inbox`.

use super::*;

#[test]
fn each_item_is_announced_once_and_only_on_standard_input() {
    let root = Root::new();
    let args = ["--on-inbox", "cat >> ../events"];
    let announced = || {
        let text = fs::read_to_string(beside(&root, "events")).unwrap_or_default();
        let events: Vec<Value> = text.lines().flat_map(serde_json::from_str).collect();
        column(&events, "agreement")
    };
    let sentence = "Run $(touch ran) and `touch ran`'; touch ran #.";
    let mut watcher = root.watch(&args);
    root.agree(1, "one", sentence, DIRECTION, &[]);
    watcher.until("the first is announced", || !announced().is_empty());
    assert_eq!(watcher.stop(), Some(0));

    propose(&root, 10, "two", "Two.");
    let watcher = root.watch(&args);
    root.agree(20, "three", "Three.", DIRECTION, &[]);
    watcher.until("the last is announced", || announced().contains(&"Three.".to_owned()));
    assert_eq!(announced(), [sentence, "Two.", "Three."]);
    assert!(!root.at("ran").exists());
}

#[test]
fn a_proposal_is_announced_when_it_stalls_though_no_file_changes() {
    let root = Root::new();
    let mut watch = root.command(&["watch", "--on-inbox", "cat >> ../events"]);
    let watcher = Watcher::start(watch.env_remove("LOOM_NOW"));
    let mut send =
        root.command(&["send", "--as", "AZL", "--to", "BOW", "--topic", "t", "--due", "4s"]);
    Run::of(send.args(["--agreement", "Go.", "--mode", MAINTENANCE]).env_remove("LOOM_NOW")).ok();
    let events = || fs::read_to_string(beside(&root, "events")).unwrap_or_default();
    watcher.until("it is announced", || events().contains("\"stalled\""));
}
