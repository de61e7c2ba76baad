//! `inbox`, `answer`, and the Captain's directives.

use super::*;

#[test]
fn the_inbox_shows_age_reason_parties_and_both_sentences() {
    let root = Root::new();
    let old = root.agree(1, "api", "Keep the old API.", MAINTENANCE, &[]);
    root.loom(&["weave"]).ok();
    root.agree(10, "api", SENTENCE, DIRECTION, &[&old.joint]);
    root.loom(&["weave"]).ok();
    let parts = [
        "AZL, BOW waiting, stamped 9",
        "proposed:  Drop the old API.",
        "replaces:  Keep the old API.",
        "why here:",
        "Self-ratified lately",
        "taken on trust",
    ];
    assert_has(&root.loom(&["inbox"]).ok().stdout, &parts);
    turn_on(&root, &Key::new(&root, "key"));
    assert!(!root.loom(&["inbox"]).ok().stdout.contains("taken on trust"));
}

#[test]
fn an_answer_closes_a_note_and_seals_nothing() {
    let (root, _, id) = signing();
    let note = name("AZL-INBOX", 30, "budget");
    root.write(&format!("{INBOX}/{note}"), message(&[], "") + "May we spend more?\n");
    assert_has(&root.loom(&["inbox"]).ok().stdout, &["May we spend more?", "loom answer"]);
    let reply = column(&root.json(&["answer", &note, "A little."]), "path");
    assert_has(&root.read(&reply[0]), &[&note, "A little."]);
    root.loom(&["answer", &id, "Why now?"]).ok();
    assert_eq!(column(&root.json(&["inbox"]), "kind"), ["decision"]);
    assert_eq!(root.rules(), NOTHING);
}

#[test]
fn a_directive_awaits_its_recipient() {
    let (root, ..) = signing();
    root.loom(&["send", "--as", "CAPTAIN", "--to", "AZL", "--topic", "freeze", "Stop."]).ok();
    let open = column(&root.json(&["open", "--as", "AZL"]), "path");
    assert!(open.iter().any(|path| path.contains("/CAPTAIN-")), "{open:?}");
    assert_eq!(root.rules(), NOTHING);
}
