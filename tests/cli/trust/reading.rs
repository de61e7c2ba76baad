//! What the Captain read is what is sealed, and nothing in it is hidden.

use super::*;

fn pending(root: &Root) -> (String, String) {
    root.write("plan.sql", "DROP INDEX old;\n");
    let more = ["--tools", "read", "--risk", "None.", "--attach", "plan.sql", "It is faster."];
    let proposal = root.proposal("BOW", "db", "Use MySQL.", DIRECTION, &more);
    (text(&root.agent("BOW", &["ack", "--json", &proposal]).ok().json()[0], "id"), proposal)
}

#[test]
fn a_seal_is_refused_for_what_changed_after_it_reached_the_inbox() {
    for (part, from, to, shown) in [
        (
            "AZL-MSG",
            "None.",
            "All orders lost.",
            "`risk` was \"None.\" and is \"All orders lost.\"",
        ),
        ("AZL-MSG", "is faster", "drops all", "It drops all."),
        ("AZL-FILE", "INDEX old", "TABLE orders", "db-plan.sql has been edited"),
        ("BOW-ACK", "\n---\n", "\n---\nOnly in tests.", "Only in tests."),
    ] {
        for hides_it in [false, true] {
            let root = enrolled(&[]);
            let (id, _) = pending(&root);
            if hides_it {
                assert!(root.loom(&["inbox"]).ok().stdout.contains("because:   It is faster."));
                root.write(VAULT, "");
            }
            root.edit(&root.snapshot().into_keys().find(|it| it.contains(part)).unwrap(), from, to);
            root.loom(&["weave"]).ok();
            let item = root.json(&["inbox"]).remove(0);
            assert_refused(root.captain(&["seal", &id]), shown);
            assert_refused(root.captain(&["seal", &id, "--statement"]), shown);
            assert_refused(root.captain(&["seal", &id, "--changed", "0123456789"]), shown);
            root.captain(&["seal", &id, "--changed", &text(&item, "changed")]).ok();
        }
    }
}

#[test]
fn an_id_covers_the_tools_and_the_intensity() {
    let root = enrolled(&[]);
    let (id, proposal) = pending(&root);
    let joint = text(&root.json(&["inbox"])[0], "source_ref");
    root.edit(&proposal, "\"read\"", "\"read\", \"shell\"");
    assert_refused(root.captain(&["seal", &id]), r#"and is ["read","shell"]"#);
    root.prune_notices();
    assert_refused(root.captain(&["seal", &joint]), "shell");
    let with_tools = root.pending();
    root.edit(
        &proposal,
        "risk:",
        "intensity: critical\nrollback: Undo.\nevidence: \"OBS: so\"\nrisk:",
    );
    assert!(with_tools != [id] && root.pending() != with_tools);

    root.captain(&["seal", &root.pending()[0]]).ok();
    root.edit(LEDGER, "\"shell\"", "\"root\"");
    assert_eq!(root.in_force(), NOTHING);
}

impl Root {
    fn prune_notices(&self) {
        fs::remove_dir_all(self.at(INBOX)).unwrap();
    }
}

#[test]
fn a_sealed_row_takes_on_no_tools_by_passing_for_an_older_one() {
    let root = enrolled(&[]);
    root.sealed("db", "Use MySQL.");
    root.edit(LEDGER, "\"v\":2", "\"v\":1,\"tools\":[\"shell\"]");
    assert_eq!(root.in_force(), NOTHING);
}

#[test]
fn every_seal_of_a_held_keystone_keeps_its_conditions() {
    let root = enrolled(&[]);
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    root.captain(&["seal", &id, "--condition", "Until June."]).ok();
    for more in [&["--condition", "With backups."][..], &[]] {
        root.agent("CAT", &["hold", &id, "Sure?"]).ok();
        root.captain(&[&["seal", &id], more].concat()).ok();
    }
    assert_eq!((root.pending(), root.rules()), (vec![], vec![]));
    root.prune();
    assert_eq!(column(&root.json(&["query"]), "conditions"), ["Until June.\nWith backups."]);
    root.loom(&["verify"]).ok();
}

#[test]
fn invisible_characters_are_spelled_out_and_each_record_is_one_line() {
    const HIDDEN: &str = "\u{e0100}\u{fe0f}\u{200d}\u{ad}\u{3164}";
    const BREAKS: [char; 5] = ['\u{2028}', '\u{2029}', '\u{85}', '\u{b}', '\u{1c}'];
    let root = enrolled(&["AZL"]);
    let (sentence, words) =
        (format!("Backups run{HIDDEN} nightly."), format!("a{}b", String::from_iter(BREAKS)));
    let proposal =
        root.proposal("BOW", "backups", &sentence, DIRECTION, &["--risk", &sentence, &sentence]);
    root.agent("BOW", &["ack", &proposal]).ok();
    let id = root.pending().remove(0);
    let notice = root.read(&text(&root.json(&["inbox"])[0], "path"));
    let mut shown =
        vec![notice, root.loom(&["inbox"]).stdout, root.loom(&["inbox", "--json"]).stdout];
    shown.push(root.captain(&["seal", &id, "--condition", &words]).ok().stdout);
    shown.extend(
        [&["query"][..], &["replay", &id], &["thread", &id]]
            .map(|args| root.loom(args).ok().stdout),
    );
    assert!(
        shown.iter().all(|it| it.contains("Backups") && !it.contains(|c| HIDDEN.contains(c))),
        "{shown:#?}"
    );
    root.captain(&["void", &root.agreed("db", "Use MySQL.", DIRECTION), "--reason", &words]).ok();
    assert!([LEDGER, VAULT, STOPS].iter().all(|path| !root.read(path).contains(BREAKS)));
    assert_eq!(
        (root.in_force(), column(&root.json(&["query"]), "conditions")),
        (vec![sentence], vec![words])
    );
    root.loom(&["verify"]).ok();
}
