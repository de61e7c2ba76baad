//! What releases a task, and what completes one.

use serde_json::{Value, json};

use super::a2a::{Team, saying, text, until};
use crate::support::*;

/// What BOW would learn from `open`, `brief` and `wait`.
fn told(team: &Team) -> [String; 3] {
    [&["open"][..], &["brief", "--if-any"], &["wait", "--timeout", "0"]]
        .map(|command| team.root.loom(&[command, &["--as", "BOW", "--json"]].concat()).stdout)
}

fn decision(task: &Value) -> &str {
    text(&task["metadata"]["decision"])
}

fn events(team: &Team) -> Vec<String> {
    column(&team.root.json(&["events"]), "type")
}

#[test]
fn the_recipient_is_told_only_after_the_seal_and_nothing_is_agreed() {
    let team = Team::new();
    let words = format!("Rebuild the index. {}The end.", "And so on. ".repeat(300));
    let task = team.result(&team.azl, "message/send", &saying("m", &words, json!({"to": "BOW"})));
    assert_eq!(team.root.pending(), [decision(&task)]);
    assert!(team.root.loom(&["inbox"]).stdout.contains("The end."));
    team.root.loom(&["answer", decision(&task), "Which index?"]).ok();
    assert_eq!(team.root.pending(), [decision(&task)]);
    until(|| (team.get(&task)["history"][1]["parts"][0]["text"] == "Which index?").then_some(()));
    assert_eq!(told(&team), ["", "", ""]);

    team.seal(&task, &["--condition", "At night."]).ok();
    assert!(
        told(&team).iter().all(|it| it.contains("Rebuild the index.") && it.contains("At night."))
    );
    assert_eq!(team.seal(&task, &[]).code, 1);
    team.reply("BOW", &task, "Rebuilt.");
    assert_eq!(team.reaches(&task, "completed")["metadata"]["conditions"], "At night.");
    assert_eq!(told(&team), ["", "", ""]);
    assert!(team.root.rows().is_empty() && team.root.rules().is_empty());
    assert_eq!(events(&team), ["route", "seal"]);
    assert_eq!(
        team.root.json(&["replay", decision(&task)])[0]["final_decision"]["verdict"],
        "PARTIAL"
    );
    assert!(!team.root.loom(&["replay", decision(&task)]).ok().stdout.contains("agreement"));
    team.root.loom(&["verify"]).ok();
}

#[test]
fn the_page_seals_the_digest_that_it_showed() {
    let team = Team::new();
    let task = team.dispatch("Rebuild the index.");
    let item = team.server.get("/api/inbox")["items"][0].take();
    let answer = |digest: &Value| {
        team.server.post("/api/seal", &json!({"id": item["id"], "digest": digest})).status
    };
    assert_ne!(answer(&json!("0".repeat(64))), 200);
    assert_eq!(answer(&item["digest"]), 200);
    team.reaches(&task, "working");
}

#[test]
fn a_void_rejects_for_good_and_stops_a_recipient_at_work() {
    let team = Team::new();
    let [held, sealed] = ["One.", "Two."].map(|words| team.dispatch(words));
    team.root.loom(&["void", decision(&held), "--reason", "Not now."]).ok();
    assert_eq!(team.reaches(&held, "rejected")["metadata"]["reason"], "Not now.");
    assert_eq!((team.seal(&held, &[]).code, told(&team)), (1, Default::default()));
    team.seal(&sealed, &[]).ok();
    team.root.loom(&["void", decision(&sealed), "--reason", "Stop."]).ok();
    assert!(told(&team).iter().all(|it| it.contains("Stop.")));
    team.reply("BOW", &sealed, "Stopped.");
    team.reaches(&sealed, "rejected");
    assert_eq!(told(&team), ["", "", ""]);
    assert_eq!(events(&team), ["route", "route", "void", "seal", "void"]);
}

#[test]
fn only_the_recipients_reply_after_the_seal_completes() {
    let team = Team::new();
    let task = team.dispatch("Rebuild the index.");
    team.reply("BOW", &task, "Too early.");
    team.seal(&task, &[]).ok();
    team.reply("CAT", &task, "Not mine.");
    team.root.loom(&["ack", "--as", "BOW", text(&task["id"])]).ok();
    assert!(told(&team)[0].contains(text(&task["id"])));
    team.reaches(&task, "working");
    team.root.loom(&["object", "--as", "BOW", text(&task["id"]), "No disk."]).ok();
    assert_eq!(team.reaches(&task, "rejected")["metadata"]["reason"], "No disk.");

    let params = saying("h", "Take over.", json!({"skill": "agent-handoff", "to": "BOW"}));
    let handoff = team.result(&team.azl, "message/send", &params);
    team.seal(&handoff, &[]).ok();
    team.root.loom(&["ack", "--as", "BOW", text(&handoff["id"])]).ok();
    team.reaches(&handoff, "completed");
}

#[test]
fn an_edit_needs_a_new_seal_and_a_pruned_task_leaves_no_error() {
    let team = Team::new();
    let task = team.dispatch(&"Rebuild it. ".repeat(20));
    team.seal(&task, &[]).ok();
    let path = text(&task["metadata"]["path"]);
    team.root.write(path, team.root.read(path) + "Then drop the tables.\n");
    let edited = team.reaches(&task, "input-required");
    assert_eq!(told(&team), ["", "", ""]);
    assert!(team.root.loom(&["validate"]).stdout.contains("has been edited since"));
    assert_eq!(team.seal(&task, &[]).code, 1);
    assert_eq!(team.root.pending(), [decision(&edited)]);
    std::fs::remove_file(team.root.at(path)).unwrap();
    assert!(team.root.rules().is_empty());
}

#[test]
fn a_seal_dropped_by_hand_must_be_the_captains_and_cite_the_id() {
    let team = Team::new();
    let task = team.dispatch("Rebuild the index.");
    team.root.put_in(INBOX, name("AZL-SEAL", 1, "x"), &[decision(&task)], "");
    team.root.put(name("CAPTAIN-SEAL", 2, "x"), &[decision(&task)], "");
    team.root.put_in(INBOX, name("CAPTAIN-SEAL", 3, "x"), &[text(&task["id"])], "");
    assert_eq!(team.root.pending(), [decision(&task)]);
    team.root.put_in(INBOX, name("CAPTAIN-SEAL", 4, "x"), &[decision(&task)], "");
    team.reaches(&task, "working");
    until(|| (events(&team) == ["route", "seal"]).then_some(()));
}

#[test]
fn with_signing_on_only_a_signed_seal_releases() {
    let team = Team::new();
    let key = team.root.path.with_file_name("key").to_string_lossy().into_owned();
    team.root.loom(&["captain", "init", "--key", &key, "--no-passphrase"]).ok();
    let task = team.dispatch("Rebuild the index.");
    assert_eq!(team.seal(&task, &[]).code, 1);
    team.root.put_in(INBOX, name("CAPTAIN-SEAL", 1, "x"), &[decision(&task)], "");
    assert_eq!((team.root.pending().len(), team.root.rules()), (1, vec!["seal-signature".into()]));
    team.seal(&task, &["--key", &key]).ok();
    team.reaches(&task, "working");
}

#[test]
fn holds_stop_a_task_until_the_captain_has_seen_them() {
    let team = Team::new();
    let task = team.dispatch("Rebuild the index.");
    team.root.loom(&["void", "--as", "AUD", decision(&task), "--reason", "Unsafe."]).ok();
    assert_eq!(team.seal(&task, &[]).code, 1);
    team.seal(&task, &["--overrule"]).ok();
    team.reaches(&task, "working");
    team.root.loom(&["hold", "--as", "CAT", decision(&task), "The disk is full."]).ok();
    team.reaches(&task, "input-required");
    team.seal(&task, &["--overrule"]).ok();
    team.reaches(&task, "working");
}

#[test]
fn a_file_of_type_task_without_a_skill_is_a_plain_message() {
    let root = Root::new();
    root.put(name("AZL-TASK", 0, "x"), &[], "to: BOW\nskill: agent-dispatch");
    assert!(root.pending().is_empty());
    assert_eq!(column(&root.json(&["open", "--as", "BOW"]), "state"), ["awaiting-reply"]);
}
