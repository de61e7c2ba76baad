use serde_json::json;

use super::*;

#[test]
fn each_frame_rule_wakes_on_its_symptom_and_not_near_it() {
    let goal = "goal: {outcome: a, scope: b, verification: c";
    for (slug, keys, rules) in [
        ("gap", String::new(), &[][..]),
        ("gap", "intensity: standard".into(), &[]),
        ("gap", "intensity: Critical".into(), &["frame-critical"]),
        ("gap", CRITICAL.into(), &[]),
        ("gap", CRITICAL.replace("OBS", "INT"), &["frame-critical"]),
        ("gap", CRITICAL.replace("risk: Orders are lost.", "risk: \"\""), &["frame-critical"]),
        ("gap", "intensity: critcal".into(), &["consent-missing", "frontmatter"]),
        ("billing-run", String::new(), &["frame-critical"]),
        ("billing-run", CRITICAL.replace("intensity: critical", ""), &[]),
        ("rebilling", String::new(), &[]),
        ("gap", format!("{goal}}}"), &["frame-goal"]),
        ("gap", format!("{goal}, next: d}}"), &[]),
        ("gap", "open_items:\n  - Blocking: no backup".into(), &["frame-blocking"]),
        (
            "gap",
            "open_items: [\"Informational: Blocking is over\", \"Out-of-scope: x\"]".into(),
            &[],
        ),
    ] {
        let root = governed();
        framed(&root, 0, slug, MAINTENANCE, &keys);
        assert_eq!(root.rules(), rules, "{slug} {keys}");
        root.json(&["weave"]);
        assert_eq!(
            root.rows().is_empty(),
            rules.iter().any(|rule| *rule != "frame-goal"),
            "{keys}"
        );
    }
}

#[test]
fn delegates_cannot_accept_their_own_work() {
    for (other, rules) in [("TUB", &["frame-self-accept"][..]), ("AZL", &[])] {
        let (root, keys) = (governed(), terms("Done.", MAINTENANCE));
        let proposal = root.put(name("SUB-MSG", 0, "gap"), &[], &keys);
        root.put(
            name(&format!("SUB-{other}-COORD"), 1, "gap"),
            &[&proposal],
            &format!("{keys}\nby: {other}"),
        );
        assert_eq!(root.rules(), rules);
    }
}

/// AZL and BOW take turns with these bodies.
fn quarrel(root: &Root, first_keys: &str, bodies: &[&str]) {
    let mut last: Option<String> = None;
    for (turn, body) in bodies.iter().enumerate() {
        let name = name(["AZL-MSG", "BOW-MSG"][turn % 2], turn, "ship");
        let text =
            message(&Vec::from_iter(last.as_deref()), if turn == 0 { first_keys } else { "" });
        root.write(&format!("{PAIR}/{name}"), text + body);
        last = Some(name);
    }
}

#[test]
fn a_loop_needs_two_repeats_from_each_and_on_critical_work_gives_one_note() {
    let looping = ["Ship it.", "No.", "ship  it.", "No.", "Ship it.", "No.", "Ship it.", "No."];
    let with_news = ["Ship it.", "No.", "Ship it.", "No.", "Ship it.", "No: see the log."];
    for (bodies, loops) in [(&looping[..6], true), (&looping[..5], false), (&with_news[..], false)]
    {
        let root = governed();
        quarrel(&root, "", bodies);
        root.json(&["weave"]);
        assert_eq!(root.rules(), ["frame-loop"][..usize::from(loops)]);
        assert!(root.json(&["inbox"]).is_empty());
    }
    let root = governed();
    for turns in [5, 6, 8] {
        quarrel(&root, "intensity: critical", &looping[..turns]);
        root.json(&["weave"]);
        assert_eq!(root.json(&["inbox"]).len(), usize::from(turns > 5));
    }
    root.loom(&["answer", &column(&root.json(&["inbox"]), "path")[0], "Ship it."]).ok();
    assert!(root.json(&["inbox"]).is_empty());
    assert_eq!(root.rules(), ["frame-loop"]);
}

#[test]
fn a_lower_intensity_needs_a_reason() {
    for (keys, wakes) in [
        ("intensity: lite", true),
        ("intensity: lite\nreason: It is over.", false),
        ("intensity: standard", false),
        ("", false),
    ] {
        let root = governed();
        let first = root.put(name("AZL-MSG", 0, "gap"), &[], "intensity: standard");
        let between = root.put(name("BOW-MSG", 1, "gap"), &[&first], "");
        root.put(name("AZL-MSG", 2, "gap"), &[&between], keys);
        assert_eq!(root.rules(), ["frame-deescalation"][..usize::from(wakes)], "{keys}");
    }
}

#[test]
fn a_frame_goes_from_send_to_the_notice_the_inbox_and_the_row() {
    let root = governed();
    let mut args =
        vec!["send", "--as", "AZL", "--to", "BOW", "--topic", "db", "--agreement", "Move."];
    args.extend([
        "--mode",
        DIRECTION,
        "--intensity",
        "critical",
        "--risk",
        "Loss.",
        "--rollback",
        "Restore.",
    ]);
    assert!(root.loom(&args).stderr.contains("frame-critical"));
    args.extend(["--evidence", "OBS: it passed", "--open-item", "Deferred: drop the old table"]);
    root.loom(&["ack", "--as", "BOW", &column(&root.json(&args), "path")[0]]).ok();
    let inbox = root.json(&["inbox"]);
    assert_eq!(inbox[0]["frame"]["evidence"], json!(["OBS: it passed"]));
    assert!(root.read(&column(&inbox, "path")[0]).contains("- Evidence: OBS: it passed\n"));
    root.loom(&["seal", &root.pending()[0]]).ok();
    assert_eq!(root.rows()[0]["deferred"], json!(["drop the old table"]));
}

#[test]
fn hygiene_reports_settled_and_idle_threads_only_when_asked() {
    let root = governed();
    let settled = framed(&root, 0, "done", MAINTENANCE, "");
    framed(&root, 10, "pending", DIRECTION, "");
    root.put(name("AZL-MSG", 20, "recent"), &[], "");
    let idle = root.put("AZL-MSG-A000-03-01-10-00-idle.md".into(), &[], "");
    root.json(&["weave"]);
    let before = root.snapshot();
    let found = column(&root.loom(&["validate", "--hygiene", "--json"]).ok().json(), "path");
    assert_eq!(found, [settled, idle].map(|name| format!("{PAIR}/{name}")));
    assert_eq!((root.rules().len(), root.snapshot()), (0, before));
}
