//! Models that are named, and cannot be run.

use super::*;

const MISSING: &str = "drift: {embedding: ./models/embedding, nli: ./models/nli}";

fn notes(root: &Root) -> Vec<String> {
    column(&root.json(&["inbox"]), "path")
}

#[test]
fn a_missing_model_ratifies_nothing_and_sends_one_notice() {
    let root = guarded(MISSING);
    for (minute, slug) in [(30, "retries"), (20, "logs"), (10, "keys")] {
        agree(&root, minute, slug, &format!("We keep {slug}."), "", &[]);
        root.loom(&["weave"]).ok();
    }
    assert_eq!((root.rows().len(), holds(&root).len(), notes(&root).len()), (0, 0, 1));
    assert_eq!(root.rules(), ["joint-waiting"; 3]);
    assert_eq!(routes(&root), ["T_FailSafe FAILSAFE"; 3]);
    assert_eq!(events(&root, "DRIFT_INCIDENT_OPENED").len(), 1);
    let report = root.json(&["drift", "report"]).remove(0);
    let remedy =
        if cfg!(feature = "semantic") { "loom drift setup" } else { "--features semantic" };
    assert!(report["note"].as_str().unwrap().contains(remedy), "{report}");
    assert_eq!(report["drift_unresolved_count"], 1);
    assert_eq!(root.loom(&["drift", "compare", "a", "b"]).code, 2);

    root.settings("drift:");
    root.loom(&["weave"]).ok();
    assert_eq!((root.rows().len(), notes(&root).len(), root.rules().len()), (3, 0, 0));
    assert_eq!(events(&root, "DRIFT_INCIDENT_RESOLVED").len(), 1);
}

#[test]
fn the_captain_can_still_seal() {
    let root = guarded(MISSING);
    root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let waiting = agree(&root, 10, "retries", RETRY, "", &[]);
    root.loom(&["weave"]).ok();
    root.loom(&["hold", "--as", "AZL", &waiting, "The models are away."]).ok();
    for id in root.pending() {
        root.loom(&["seal", &id]).ok();
    }
    assert_eq!(root.in_force(), ["BOW owns the gaps.", RETRY]);
    assert_eq!(events(&root, "DRIFT_INCIDENT_RESOLVED").len(), 1);
}

#[test]
fn with_nothing_undecided_no_model_is_missed() {
    let root = guarded("");
    root.git(&["init"]).ok();
    agree(&root, 0, "retries", RETRY, "", &[]);
    root.loom(&["weave"]).ok();
    root.settings(MISSING);
    root.git(&["add", "."]).ok();
    for args in [&["validate", "--strict"][..], &["validate", "--staged", "--strict"], &["weave"]] {
        let run = root.loom(args).ok();
        assert_eq!(run.stdout + &run.stderr, "");
    }
}

#[test]
fn a_setup_that_fails_changes_nothing_and_says_what_to_do() {
    let mut root = guarded("drift:\n");
    root.env.push(("LOOM_MODELS", root.at("../cache").display().to_string()));
    let before = root.snapshot();
    let run = root.loom(&["drift", "setup", "--from", "coord"]);
    let remedy =
        if cfg!(feature = "semantic") { "all-MiniLM-L6-v2" } else { "--features semantic" };
    assert!(run.code != 0 && run.stderr.contains(remedy), "{run:?}");
    assert_eq!(root.snapshot(), before);
}

#[cfg(feature = "semantic")]
#[test]
fn the_daemon_goes_on_when_the_models_come() {
    let mut root = with_models("");
    let cache = root.at("../cache");
    root.env = vec![("LOOM_MODELS", cache.display().to_string())];
    let daemon = root.watch(&[]);
    agree(&root, 0, "retries", RETRY, "", &[]);
    daemon.says("escalated");
    assert_eq!(root.rows().len(), 0);
    std::os::unix::fs::symlink(models(), cache).unwrap();
    daemon.until("it is ratified", || root.rows().len() == 1 && notes(&root).is_empty());
}
