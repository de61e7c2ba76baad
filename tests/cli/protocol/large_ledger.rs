//! A large ledger is scanned, and must answer as a small one with the same rows does.

use crate::support::*;

#[test]
fn a_scan_answers_as_the_whole_ledger_does() {
    let small = Root::new();
    let mut last = small.agree(0, "retries", "Retry the \"café\" upload.", MAINTENANCE, &[]).joint;
    for (number, sentence) in ["Wait.", "Retry twice.", "Give up."].into_iter().enumerate() {
        last = small.agree(10 + number * 10, "retries", sentence, MAINTENANCE, &[&last]).joint;
    }
    // Rows of one instant come in the order of their descent, through rows that do not match.
    for (slug, sentence) in
        [("z", "Retry z."), ("y", "Other."), ("x", "Retry x."), ("w", "Retry w.")]
    {
        last = small.agree(50, slug, sentence, MAINTENANCE, &[&last]).joint;
    }
    small.agree(60, "gap", "Retry the gaps.", DIRECTION, &[]);
    small.loom(&["weave"]).ok();
    small.loom(&["seal", &small.pending()[0]]).ok();
    let id = small.json(&["query", "Give up"])[0]["id"].take();
    small.loom(&["void", id.as_str().unwrap(), "--reason", "No."]).ok();
    let old = r#"{"id": "old", "stamped_at": "2020-01-01", "parties": ["A1"], "agreement": "\u0052etry  often.", "mode": "course-maintenance", "ratified_by": "agents-self", "source_ref": "x.md", "supersedes": null}"#;
    let rows = small.read(LEDGER);
    let lines: Vec<&str> =
        rows.lines().chain(rows.lines().take(2)).chain([old, "{\"torn"]).collect();
    small.write(LEDGER, lines.join("\r\n"));

    let large = Root::new();
    large.write(
        LEDGER,
        lines.join(&format!("\r\n{}", format!("{}\n", " ".repeat(100_000)).repeat(4))),
    );
    assert!(large.read(LEDGER).len() > 4 << 20);
    for args in [
        &["retry"][..],
        &["RETRY OFTEN"],
        &["cafe\u{301}\""],
        &["twice"],
        &["wait", "--in-force"],
        &["retries", "--as-of", "2026-06-01T12:00:00Z"],
        &["^retry .\\.$", "--regex", "--reverse", "--limit", "2"],
        &["--ratified-by", "captain-seal"],
        &["AZL-BOW"],
        &[],
    ] {
        let ask = |root: &Root| root.loom(&[&["query"], args].concat()).ok();
        let (expected, found) = (ask(&small), ask(&large));
        assert_eq!(found.stdout, expected.stdout, "{args:?}");
        assert_eq!(
            found.stdout.is_empty(),
            args == ["AZL-BOW"] || args.contains(&"wait"),
            "{args:?}"
        );
        assert!(
            found.stderr.contains(&format!(":{}: this line is not a row", lines.len() * 5 - 4)),
            "{found:?}"
        );
    }
}
