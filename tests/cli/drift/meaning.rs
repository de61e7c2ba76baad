//! The guard with its real models.

use super::*;

const REVERSED: &str = "Failed uploads must never be retried.";
const CRITICAL: &str = "risk: Lost data.\nrollback: Restore.\nevidence: [\"OBS: it was seen\"]";

/// A keystone, and a joint that would supersede it, after one pass.
fn changed(settings: &str, before: &str, sentence: &str, keys: &str) -> Root {
    let root = with_models(settings);
    let first = agree(&root, 0, "retries", RETRY, before, &[]);
    agree(&root, 10, "retries", sentence, keys, &[&first]);
    root.json(&["weave"]);
    root
}

#[test]
fn a_rewording_or_a_refinement_needs_a_reason_though_the_models_pass_it() {
    for sentence in
        [REWORDED, "Failed uploads must be retried three times, with exponential backoff."]
    {
        let root = changed("", "", sentence, "");
        assert_eq!(
            (root.in_force(), routes(&root)),
            (vec![RETRY.into()], vec!["A_Default TEST".into()])
        );
        let root = changed("", "", sentence, "revises: Clearer.");
        assert_eq!((root.in_force(), root.rules()), (vec![sentence.to_owned()], vec![]));
        assert_eq!(routes(&root), ["A_Default DECIDE"]);
    }
}

#[test]
fn an_unstated_reversal_is_an_error_until_it_says_why() {
    let root = changed("", "", REVERSED, "revises: true");
    assert_eq!(
        (root.in_force(), root.rules()),
        (vec![RETRY.into()], vec!["drift-unstated".into()])
    );
    root.git(&["init"]).ok();
    root.git(&["add", "."]).ok();
    assert_eq!(column(&root.json(&["validate", "--staged"]), "rule"), ["drift-unstated"]);
    assert!(!root.git(&["ls-files"]).stdout.contains(".loom"));

    let first = name("AZL-BOW-COORD", 2, "retries");
    agree(&root, 10, "retries", REVERSED, "revises: Retries made duplicates.", &[&first]);
    root.loom(&["weave"]).ok();
    assert_eq!(root.rows()[1]["revises"], "Retries made duplicates.");
    let routing = events(&root, "DRIFT_ROUTING_DECISION");
    assert_eq!(column(&routing, "mrp_state_before"), ["DECIDE", "TEST"]);
    assert_eq!(column(&routing, "mrp_state_after"), ["TEST", "DECIDE"]);
}

#[test]
fn a_reversal_of_high_stakes_or_critical_work_is_held_though_it_says_why() {
    let critical = format!("intensity: critical\n{CRITICAL}");
    for (settings, before, keys) in
        [("high_stakes: retries", CRITICAL, CRITICAL), ("", "", &critical), ("", &critical, "")]
    {
        let root = changed(settings, before, REVERSED, &format!("{keys}\nrevises: Duplicates."));
        assert_eq!((routes(&root), holds(&root).len()), (vec!["T_Ht HOLD".into()], 1));
        assert_eq!(root.in_force(), [RETRY]);
        root.loom(&["seal", &root.pending()[0]]).ok();
        assert_eq!(root.in_force(), [REVERSED]);
    }
}

#[test]
fn a_contradiction_of_a_sealed_keystone_under_a_new_topic_is_held() {
    let root = with_models("");
    root.agree(0, "backups", "All customer backups must be encrypted.", DIRECTION, &[]);
    agree(&root, 5, "cache", "The cache TTL is 60 seconds.", "", &[]);
    root.loom(&["weave"]).ok();
    root.loom(&["seal", &root.pending()[0]]).ok();
    agree(&root, 10, "storage", "Customer backups are stored unencrypted.", "revises: Speed.", &[]);
    agree(&root, 20, "sessions", "The session TTL is 30 minutes.", "", &[]);
    agree(&root, 30, "schedule", "Customer backups run every night.", "", &[]);
    agree(&root, 40, "tuning", "The cache TTL is 10 minutes.", "", &[]);
    root.json(&["weave"]);
    // The other contradiction is its parties' to mend, and comes only because it is days old.
    let inbox = root.json(&["inbox"]);
    assert_eq!(column(&inbox, "kind"), ["decision", "stalled"]);
    assert_eq!(
        column(&inbox, "agreement"),
        ["Customer backups are stored unencrypted.", "The cache TTL is 10 minutes."]
    );
    assert_eq!((root.rows().len(), holds(&root).len()), (4, 1));
    assert_eq!(root.rules(), ["drift-unstated"]);
}

#[test]
fn meaning_and_tools_together_are_held_and_all_three_open_an_incident() {
    let root =
        changed("", "tools: [a, b, c]", REVERSED, "tools: [a, b, c, d]\nrevises: Duplicates.");
    assert_eq!((routes(&root), holds(&root).len()), (vec!["T_HeHp HOLD".into()], 1));

    let root =
        changed("", "tools: [read]", "Anyone may drop the production database.", "tools: [shell]");
    assert_eq!((routes(&root), holds(&root).len()), (vec!["T_FailSafe FAILSAFE".into()], 1));
    let unresolved = || root.json(&["drift", "report"])[0]["drift_unresolved_count"].clone();
    assert_eq!(unresolved(), 1);
    root.loom(&["void", &root.pending()[0], "--reason", "No."]).ok();
    assert_eq!(unresolved(), 0);
}

#[test]
fn the_cache_changes_no_answer_and_only_a_pass_writes_it() {
    let root = changed("", "", REVERSED, "");
    let expected = root.json(&["validate"]);
    let cached: Vec<String> =
        root.snapshot().into_keys().filter(|it| it.ends_with(".bin")).collect();
    assert_eq!(cached.len(), 2);
    for path in &cached {
        let mut bytes = std::fs::read(root.at(path)).unwrap();
        bytes[20..32].fill(0x3f);
        root.write(path, bytes);
    }
    assert_eq!(root.json(&["validate"]), expected);
    std::fs::remove_dir_all(root.at(".loom")).unwrap();
    assert_eq!(root.json(&["validate"]), expected);
    assert!(!root.at(".loom").exists());
}

#[test]
fn folders_of_the_users_own_work_with_no_cache() {
    let named = with_models("").json(&["drift", "report"]).remove(0);
    let [embedding, nli] = ["embedding", "nli"]
        .map(|it| format!("{}/{}", models(), named["models"][it].as_str().unwrap()));
    let root = guarded("");
    root.loom(&["drift", "setup", "--embedding", &embedding, "--nli", &nli]).ok();
    assert_eq!(root.json(&["drift", "compare", RETRY, REVERSED])[0]["triad_branch_id"], "T_Ht");
}

#[test]
fn a_pair_too_long_for_the_model_goes_to_the_captain() {
    let root = with_models("");
    let sentence = |verb| format!("{verb} these builds: {}.", "a1,b2;".repeat(150));
    let first = agree(&root, 0, "builds", &sentence("Keep"), "", &[]);
    root.loom(&["weave"]).ok();
    agree(&root, 10, "builds", &sentence("Drop"), "", &[&first]);
    root.loom(&["weave"]).ok();
    let inbox = root.json(&["inbox"]);
    assert!(
        column(&inbox, "reason")[0].starts_with("the drift guard cannot compare it"),
        "{inbox:?}"
    );
    assert!(column(&inbox, "reason")[0].contains("at most 512"), "{inbox:?}");
    root.loom(&["seal", &column(&inbox, "id")[0]]).ok();
    assert_eq!(root.in_force(), [sentence("Drop")]);
}

#[test]
fn a_contradiction_on_another_topic_is_refused_at_the_last_ack_and_takes_a_reason_there() {
    for command in ["ack", "joint"] {
        let root = changed("", "", RETRY, "");
        let flags = ["--topic", "uploads", "--agreement", REVERSED, "--mode", MAINTENANCE];
        let sent = root.json(&[&["send", "--as", "AZL", "--to", "BOW"], &flags[..]].concat());
        let proposal = sent[0]["path"].as_str().unwrap();
        let refused = root.loom(&["ack", "--as", "BOW", proposal]);
        assert!(refused.code == 1 && refused.stderr.contains("drift-unstated"), "{refused:?}");
        root.loom(&[command, "--as", "BOW", proposal, "--revises", "Duplicates."]).ok();
        assert!(root.in_force().contains(&REVERSED.to_owned()));
    }
}

#[test]
fn neither_a_restatement_nor_pruning_lowers_the_stakes() {
    let critical = format!("intensity: critical\n{CRITICAL}");
    for is_pruned in [false, true] {
        let root = changed("", &critical, RETRY, "");
        if is_pruned {
            std::fs::remove_dir_all(root.at(PAIR)).unwrap();
        }
        let second = name("AZL-BOW-COORD", 12, "retries");
        agree(&root, 20, "retries", REVERSED, "revises: Speed.", &[&second]);
        root.loom(&["weave"]).ok();
        assert_eq!(
            (root.in_force(), root.rows().len(), holds(&root).len()),
            (vec![RETRY.into()], 2, 1)
        );
    }
}
