use serde_json::json;

use super::*;

#[test]
fn each_verdict_by_each_role() {
    for author in ["AZL", "BOW", "AUD", "VAL"] {
        for verdict in ["HOLD", "SABAR", "VOID", "SEAL", "PARTIAL"] {
            let (root, case) = (governed(), format!("{author} {verdict}"));
            let joint = framed(&root, 0, "gap", MAINTENANCE, "");
            root.put(name(&format!("{author}-{verdict}"), 5, "gap"), &[&joint], "reason: Look.");
            let may = match verdict {
                "VOID" => matches!(author, "AUD" | "VAL"),
                "SEAL" => author == "VAL",
                other => other != "PARTIAL",
            };
            assert_eq!(root.rules(), ["authority"][..usize::from(!may)], "{case}");
            root.json(&["weave"]);
            let shown = match verdict {
                "SEAL" | "PARTIAL" => vec![],
                "VOID" if may => vec!["VOID"],
                _ => vec!["888_HOLD"],
            };
            assert_eq!(column(&root.json(&["inbox"]), "verdict"), shown, "{case}");
            assert_eq!(
                column(&root.rows(), "ratified_by"),
                ["agents-self"][shown.len()..],
                "{case}"
            );
        }
    }
}

#[test]
fn an_auditors_void_comes_first_and_needs_overruling() {
    let root = governed();
    let held = framed(&root, 0, "held", DIRECTION, "");
    let voided = framed(&root, 10, "voided", DIRECTION, "");
    assert!(last_line(&root, &["hold", "--as", "BOW", &held, "Wait."]).starts_with("SABAR: "));
    let refused = root.loom(&["void", "--as", "BOW", &voided, "--reason", "No."]);
    assert!(refused.code == 1 && refused.stdout.starts_with("VOID: refused"), "{refused:?}");
    assert!(
        last_line(&root, &["void", "--as", "AUD", &voided, "--reason", "Unsafe."])
            .starts_with("Done: vetoed")
    );
    assert_eq!(column(&root.json(&["inbox"]), "verdict"), ["VOID", "888_HOLD"]);

    assert!(root.loom(&["seal", &voided]).stderr.contains("--overrule"));
    let by_hand = root.put_in(INBOX, name("CAPTAIN-SEAL", 20, "voided"), &[&voided], "");
    root.json(&["weave"]);
    assert_eq!((root.rules(), root.rows().len()), (vec!["authority".to_owned()], 0));
    std::fs::remove_file(root.at(INBOX).join(by_hand)).unwrap();
    assert!(last_line(&root, &["seal", &voided, "--overrule"]).starts_with("Done: "));
    root.loom(&["seal", &held]).ok();
    assert_eq!(
        (root.in_force().len(), root.json(&["inbox"]).len(), root.json(&["open"]).len()),
        (2, 0, 0)
    );
    assert_eq!(root.rules(), [""; 0]);
}

#[test]
fn a_late_hold_leaves_the_keystone_in_force_and_tells_the_captain() {
    let root = governed();
    let joint = framed(&root, 0, "gap", MAINTENANCE, "");
    root.json(&["weave"]);
    // The first hold meets a self-ratified row, and the second a sealed one.
    for reason in ["First.", "Second."] {
        root.loom(&["hold", "--as", "AUD", &joint, "--reason", reason]).ok();
        let inbox = root.json(&["inbox"]);
        assert!(inbox[0]["reason"].as_str().unwrap().contains(reason));
        assert!(root.at(&column(&inbox, "path")[0]).exists() && root.in_force() == ["Do gap."]);
        root.loom(&["seal", &joint]).ok();
        assert!(root.pending().is_empty() && !root.at(&column(&inbox, "path")[0]).exists());
    }
    assert_eq!(root.rules(), [""; 0]);
}

#[test]
fn an_endorsement_is_shown_and_only_a_partial_with_conditions_seals() {
    let root = governed();
    let joint = framed(&root, 0, "gap", DIRECTION, "");
    root.loom(&["send", "--as", "VAL", "--type", "SEAL", "--reply-to", &joint, "Checked."]).ok();
    assert_eq!(root.json(&["inbox"])[0]["endorsed_by"], json!(["VAL"]));
    let partial = name("CAPTAIN-PARTIAL", 9, "gap");
    root.put_in(INBOX, partial.clone(), &[&joint], "");
    root.json(&["weave"]);
    assert_eq!((root.rules(), root.rows().len()), (vec!["authority".to_owned()], 0));
    root.put_in(INBOX, partial, &[&joint], "conditions: Until June.");
    root.json(&["weave"]);
    assert_eq!(root.rows()[0]["conditions"], "Until June.");
    assert_eq!(root.json(&["replay", &joint])[0]["final_decision"]["verdict"], "PARTIAL");
}

#[test]
fn a_template_starts_the_body() {
    let root = governed();
    let printed = root.loom(&["send", "--template", "auditor"]).ok().stdout;
    assert!(printed.starts_with("## Review Summary\n") && printed.contains("## Evidence"));
    let sent = root.json(&[
        "send",
        "--as",
        "AZL",
        "--to",
        "BOW",
        "--topic",
        "t",
        "--template",
        "architect",
        "Split it.",
    ]);
    assert!(
        root.read(&column(&sent, "path")[0])
            .contains("---\n## Design Proposal\n\nSplit it.\n\n## Rationale\n")
    );
    assert_eq!(root.loom(&["send", "--template", "pilot"]).code, 1);
}
