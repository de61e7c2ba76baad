use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::*;

/// Three keystones, of which the last was held and then sealed. Gives its id.
fn history() -> (Root, String) {
    let root = governed();
    framed(&root, 0, "one", MAINTENANCE, "");
    framed(&root, 10, "two", MAINTENANCE, "");
    let joint = framed(&root, 20, "three", MAINTENANCE, CRITICAL);
    root.put(name("AUD-VOID", 25, "three"), &[&joint], "reason: No second rehearsal.");
    root.json(&["weave"]);
    let id = root.pending().remove(0);
    root.loom(&["seal", &id, "--overrule", "--condition", "At night."]).ok();
    (root, id)
}

fn prune(root: &Root) {
    for folder in [PAIR, INBOX] {
        std::fs::remove_dir_all(root.at(folder)).unwrap();
    }
}

fn without_line(text: &str, number: usize) -> String {
    text.split_inclusive('\n').enumerate().filter(|(at, _)| *at != number).map(|it| it.1).collect()
}

#[test]
fn verify_names_each_kind_of_tampering_also_with_the_bodies_pruned() {
    for is_pruned in [false, true] {
        let (root, sealed) = history();
        if is_pruned {
            prune(&root);
        }
        let head = column(&root.loom(&["verify", "--json"]).ok().json(), "head").remove(0);
        let (ledger, vault, first) =
            (root.read(LEDGER), root.read(VAULT), column(&root.rows(), "id").remove(0));
        for (path, text, named) in [
            (LEDGER, ledger.replace("At night.", "Any time."), format!("{sealed} has been edited")),
            (LEDGER, without_line(&ledger, 0), format!("{first} has been deleted")),
            (VAULT, vault.replacen("ratify", "seal", 1), format!("on {first}) has been edited")),
            (VAULT, without_line(&vault, 1), "before this one has been deleted".into()),
            (VAULT, without_line(&vault, 3), format!("{head} is not in the vault")),
        ] {
            root.write(path, text);
            let run = root.loom(&["verify", "--head", &head]);
            assert!(run.code == 1 && run.stdout.contains(&named), "{named}: {run:?}");
            root.write(LEDGER, &ledger);
            root.write(VAULT, &vault);
        }
        framed(&root, 30, "four", MAINTENANCE, "");
        root.json(&["weave"]);
        root.loom(&["verify", "--head", &head]).ok();
    }
}

#[test]
fn verify_names_an_edited_consent_wherever_it_has_moved_but_not_a_respaced_one() {
    let (root, _) = history();
    let ack = name("BOW-ACK", 1, "one");
    let text = root.read(&format!("{PAIR}/{ack}"));
    std::fs::remove_file(root.at(PAIR).join(&ack)).unwrap();
    let moved = format!("coord/archive/{ack}");
    root.write(&moved, text.replace('\n', " \r\n"));
    root.loom(&["verify"]).ok();
    root.write(&moved, text + "I never agreed.");
    assert_eq!(column(&root.json(&["verify"]), "path"), [moved]);
}

#[test]
fn rows_without_receipts_are_adopted_once_and_an_idle_pass_writes_none() {
    let (root, _) = history();
    let vault = root.read(VAULT);
    root.json(&["weave"]);
    assert_eq!(root.read(VAULT), vault);
    for (left, unreceipted) in [(&vault[..vault.len() - 40], 1), ("", 3)] {
        root.write(VAULT, left);
        assert_eq!(
            root.loom(&["verify", "--json"]).ok().json().last().unwrap()["unreceipted"],
            unreceipted
        );
        root.json(&["weave"]);
        root.json(&["weave"]);
        assert_eq!(root.loom(&["verify", "--json"]).ok().json()[0]["unreceipted"], 0);
        assert_eq!(root.read(VAULT).matches("\"adopted\":true").count(), unreceipted);
    }
}

#[test]
fn a_replay_tells_the_whole_story_also_with_the_bodies_pruned() {
    let (root, id) = history();
    for _ in ["whole", "pruned"] {
        let story = root.loom(&["replay", &id[id.len() - 10..]]).ok().stdout;
        let mut rest = story.as_str();
        for part in [
            "approved with conditions (PARTIAL)  sealed by the Captain, and in force",
            "Do three.",
            "AZL proposed it",
            "OBS: the rehearsal passed",
            "BOW consented",
            "AUD vetoed it (VOID)",
            "No second rehearsal.",
            "CAPTAIN overruled",
            "At night.",
            "hold",
            "seal",
        ] {
            rest = rest
                .split_once(part)
                .unwrap_or_else(|| panic!("no `{part}` in its place:\n{story}"))
                .1;
        }
        let artifact = root.json(&["replay", &id]).remove(0);
        let steps = column(artifact["tool_call_chain"].as_array().unwrap(), "result");
        assert_eq!(steps, ["proposal", "consent", "joint", "veto", "overrule"]);
        assert_eq!(artifact["final_decision"]["tri_witness"]["ai"], json!(["AZL-000", "BOW-000"]));
        assert!(artifact["final_decision"].get("confidence").is_none());
        if root.at(PAIR).exists() {
            prune(&root);
        }
    }
}

#[test]
fn events_can_be_filtered_and_resumed() {
    let (root, id) = history();
    root.write(&format!("{PAIR}/AZL-SIGNAL-A000-05-23-10-00-bare.csv"), "1\n2\n");
    root.loom(&["void", &id, "--reason", "Enough."]).ok();
    root.json(&["weave"]);
    let events = root.json(&["events"]);
    assert_eq!(column(&events, "type"), ["ratify", "ratify", "hold", "seal", "void", "interpret"]);
    assert_eq!(root.json(&["events", "--since", &column(&events, "hash")[2]]), events[3..]);
    assert_eq!(root.json(&["events", "--type", "seal,void"]), events[3..5]);
    assert!(root.json(&["events", "--since", "2026-06-02"]).is_empty());
}

#[test]
fn a_follower_misses_and_repeats_nothing_across_a_restart_and_a_rewrite() {
    let root = governed();
    let mut follower =
        root.command(&["events", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    for run in 0..3 {
        framed(&root, run * 20, &format!("down{run}"), MAINTENANCE, "");
        let watcher = root.watch(&[]);
        framed(&root, run * 20 + 10, &format!("up{run}"), MAINTENANCE, "");
        watcher
            .until("both have receipts", || root.read(VAULT).matches('\n').count() == run * 2 + 2);
        let mut heard = [(); 2]
            .map(|()| serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap());
        heard.sort_by_key(|event| event["agreement"].to_string());
        assert_eq!(column(&heard, "agreement"), [format!("Do down{run}."), format!("Do up{run}.")]);
        drop(watcher);
        // As a merge would: a new file, in another order.
        root.write("merged", root.read(VAULT).split_inclusive('\n').rev().collect::<String>());
        std::fs::rename(root.at("merged"), root.at(VAULT)).unwrap();
    }
    follower.kill().and_then(|()| follower.wait()).unwrap();
    root.loom(&["verify"]).ok();
}

#[test]
fn a_frozen_vault_verifies_and_replays_with_no_bodies() {
    let root = Root::copy_of(&project("tests/format-1-receipts"), &["."]);
    let before = root.snapshot();
    let verified = root.loom(&["verify", "--json"]).ok().json().remove(0);
    assert_eq!(
        (&verified["unreceipted"], &verified["rows"]),
        (&json!(0), &json!(root.rows().len()))
    );
    assert!(root.loom(&["replay", "56227733ce"]).ok().stdout.contains("voided by the Captain"));
    assert!(root.loom(&["replay", "6743b4c4cd"]).ok().stdout.contains("CAPTAIN sealed it"));
    root.loom(&["weave"]).ok();
    assert_eq!(root.snapshot(), before);
}
