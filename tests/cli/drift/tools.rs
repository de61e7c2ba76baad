//! The part of the guard that needs no model.

use serde_json::json;

use super::*;

fn with_tools(settings: &str, before: &str, after: &str) -> (Root, String) {
    let root = guarded(settings);
    let first = agree(&root, 0, "retries", RETRY, before, &[]);
    let second = agree(
        &root,
        10,
        "retries",
        REWORDED,
        &format!("{after}\nrevises: It reads better."),
        &[&first],
    );
    root.loom(&["weave"]).ok();
    (root, second)
}

#[test]
fn an_added_tool_is_held_and_nothing_else_is() {
    for (before, after, route) in [
        ("", "", "A_Default DECIDE"),
        ("tools: [read, Grep]", "tools: grep, read", "A_Default DECIDE"),
        ("tools: [read, grep]", "tools: [read]", "T_ToolsOnly DECIDE"),
        ("tools: [a, b, c, d, e]", "tools: [a, b, c, d, e, shell]", "T_ToolsOnly HOLD"),
        ("", "tools: shell", "T_ToolsOnly HOLD"),
    ] {
        let (root, _) = with_tools("drift:", before, after);
        let is_held = route.ends_with("HOLD");
        assert_eq!(routes(&root), [route], "{after}");
        assert_eq!(root.in_force(), [if is_held { RETRY } else { REWORDED }]);
        assert_eq!((holds(&root).len(), root.pending().len()), (is_held.into(), is_held.into()));
        assert_eq!(root.json(&["weave"]), [] as [Value; 0]);
    }
}

#[test]
fn with_no_drift_section_nothing_is_measured() {
    let (root, _) = with_tools("", "tools: [read]", "tools: [shell]");
    assert_eq!(root.rows()[1]["tools"], json!(["shell"]));
    assert_eq!(column(&root.json(&["events"]), "type"), ["ratify", "ratify"]);
    assert_eq!(root.json(&["drift", "report"])[0]["enabled"], false);
}

#[test]
fn the_hold_says_why_and_only_the_captain_releases_it() {
    let (root, joint) = with_tools("drift:", "tools: [read]", "tools: [read, \"<b>shell\"]");
    let (hold, id) = (holds(&root).remove(0), root.pending().remove(0));
    let text = root.read(&hold);
    for part in
        [RETRY, REWORDED, "adds the tool \\<b\\>shell", "much in the tools", "not measured", &joint]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert!(root.loom(&["inbox"]).stdout.contains("adds the tool <b>shell"));
    assert_eq!(root.loom(&["withdraw", "--as", "AZL", &hold]).code, 1);

    // Neither deleting it nor turning the guard off gets the joint through.
    std::fs::remove_file(root.at(&hold)).unwrap();
    std::fs::remove_dir_all(root.at(INBOX)).unwrap();
    root.loom(&["weave"]).ok();
    assert_eq!(root.read(&hold), text);
    root.settings("");
    std::fs::remove_dir_all(root.at(INBOX)).unwrap();
    root.loom(&["weave"]).ok();
    assert_eq!(root.pending(), [&*id]);

    root.loom(&["seal", &id]).ok();
    assert_eq!(root.rows()[1]["tools"], json!(["<b>shell", "read"]));
    assert_eq!(
        (root.in_force(), root.pending(), root.rules()),
        (vec![REWORDED.into()], vec![], vec![])
    );
    assert_eq!(
        column(&root.json(&["events", "--type", "route,hold,seal"]), "type"),
        ["hold", "seal"]
    );
    assert!(root.loom(&["replay", &id]).stdout.contains("T_ToolsOnly, HOLD"));
    root.loom(&["verify"]).ok();
}

#[test]
fn a_tool_that_is_slipped_in_after_the_hold_is_not_sealed() {
    let (root, _) = with_tools("drift:", "tools: [read]", "tools: [read, grep]");
    let (id, proposal) =
        (root.pending().remove(0), format!("{PAIR}/{}", name("AZL-MSG", 10, "retries")));
    let text = root.read(&proposal);
    root.write(&proposal, text.replace("grep", "shell"));
    let refused = root.loom(&["seal", &id]);
    assert!(
        refused.code == 1 && refused.stderr.contains(r#"and is ["read","shell"]"#),
        "{refused:?}"
    );
    root.write(&proposal, text);
    root.loom(&["seal", &id]).ok();
    assert_eq!(root.rows()[1]["tools"], json!(["grep", "read"]));
}

#[test]
fn a_hold_whose_joint_is_gone_stops_nothing_else() {
    let (root, joint) = with_tools("drift:", "", "tools: [shell]");
    std::fs::remove_file(root.at(&format!("{PAIR}/{joint}"))).unwrap();
    agree(&root, 20, "logs", "Logs are kept.", "", &[]);
    root.loom(&["weave"]).ok();
    assert_eq!(root.in_force(), [RETRY, "Logs are kept."]);
}

#[test]
fn leaving_out_the_earlier_joint_does_not_get_round_it() {
    let root = guarded("drift:");
    agree(&root, 0, "retries", RETRY, "tools: [read]", &[]);
    agree(&root, 10, "retries", REWORDED, "tools: [read, shell]", &[]);
    root.loom(&["weave"]).ok();
    assert_eq!((root.in_force(), holds(&root).len()), (vec![RETRY.to_owned()], 1));
}

#[test]
fn bands_apply_by_topic_locale_and_length() {
    for (applies_to, locale, is_lax) in [
        ("topic: retr*", "", true),
        ("topic: billing", "", false),
        ("locale: de", "locale: de-AT", true),
        ("locale: de", "", false),
        ("length: med", "", true),
        ("length: long", "", false),
    ] {
        let settings = format!("drift:\n  bands:\n    - {{{applies_to}, delta_tools: [0.4, 0.9]}}");
        let (root, _) =
            with_tools(&settings, "tools: [a, b]", &format!("tools: [a, b, c]\n{locale}"));
        assert_eq!(holds(&root).is_empty(), is_lax, "{applies_to} {locale}");
    }
}

#[test]
fn init_turns_it_on_and_every_report_says_what_it_cannot_see() {
    let root = Root::bare();
    root.init(&["--agents", "AZL,BOW"]);
    for tools in ["read", "read,shell"] {
        let flags =
            ["--topic", "retries", "--agreement", RETRY, "--mode", MAINTENANCE, "--tools", tools];
        let sent = root.json(&[&["send", "--as", "AZL", "--to", "BOW"], &flags[..]].concat());
        root.loom(&["ack", "--as", "BOW", sent[0]["path"].as_str().unwrap()]).ok();
    }
    assert_eq!((root.rows().len(), root.pending().len()), (1, 1));
    let report = root.json(&["drift", "report"]).remove(0);
    assert_eq!(report["branch_to_mrp_state_counts"], json!({"T_ToolsOnly": {"HOLD": 1}}));
    assert_eq!(report["delta_tools_band_counts"], json!({"high": 1, "low": 0, "med": 0}));
    let compared = root.json(&["drift", "compare", RETRY, "Never retry."]).remove(0);
    assert_eq!(
        (&compared["meaning_changed"], &compared["delta_p_norm"]),
        (&Value::Null, &json!(1.0))
    );
    for args in [&["drift", "report"][..], &["drift", "compare", "a", "b"]] {
        assert!(root.loom(args).ok().stdout.contains("no models are set up"));
    }
    assert_eq!(root.loom(&["drift", "compare", " ", "b"]).code, 1);
}

#[test]
fn the_frozen_root_with_a_hold_opens_as_it_is() {
    let root = Root::copy_of(&project("tests/format-1-drift"), &["."]);
    let before = root.snapshot();
    root.loom(&["weave"]).ok();
    root.loom(&["verify"]).ok();
    assert_eq!(root.snapshot(), before);
    assert_eq!(routes(&root), ["A_Default DECIDE", "T_ToolsOnly HOLD"]);
    assert_eq!(root.pending().len(), 1);
}

#[test]
fn a_tool_cannot_be_brought_in_from_another_topic() {
    let root = guarded("drift:");
    let own = agree(&root, 0, "review", RETRY, "tools: [read]", &[]);
    let other = agree(&root, 10, "other", RETRY, "tools: [read, shell]", &[]);
    let merged = agree(&root, 20, "review", RETRY, "tools: [read, shell]", &[&own]);
    let path = format!("{PAIR}/{merged}");
    root.write(
        &path,
        root.read(&path).replacen("---\n", &format!("---\nsupersedes: [{own}, {other}]\n"), 1),
    );
    root.loom(&["weave"]).ok();
    assert_eq!((root.rows().len(), holds(&root).len()), (2, 1));
    assert!(root.loom(&["query"]).stdout.contains("tools: read, shell"));
}
