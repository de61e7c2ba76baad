//! The Captain's word wins, however a thing is spelled and in whatever order clones merge.

use super::*;

#[test]
fn no_spelling_and_no_other_partner_gets_round_a_seal_or_a_void() {
    let root = enrolled(&[]);
    root.sealed("data-retention", "Keep logs for a year.");
    root.captain(&[
        "void",
        &root.agreed("orders", "Drop the orders table.", DIRECTION),
        "--reason",
        "No.",
    ])
    .ok();
    root.prune();
    for (to, topic, sentence) in [
        ("BOW", "data_retention", "Delete everything nightly."),
        ("BOW", "Ｄata retention!", "Purge hourly."),
        ("CAT", "data-retention", "Store nothing."),
        ("CAT", "other", "Keep logs for a week."),
        ("BOW", "orders", "Drop the orders table!"),
        ("CAT", "cleanup", "DROP the or\u{200b}ders-table"),
        ("CAT", "tidy", "Please drop the old orders table."),
    ] {
        assert_eq!(
            root.agreed_with(to, topic, sentence, MAINTENANCE)["state"],
            "awaiting-captain",
            "{topic}"
        );
    }
    assert_eq!(
        root.agreed_with("CAT", "cache", "Use the cache for reads.", MAINTENANCE)["state"],
        "ratified"
    );
}

#[test]
fn a_hold_is_not_shed_by_sending_the_proposal_again() {
    for holder in ["CAPTAIN", "CAT"] {
        let root = enrolled(&[]);
        let proposal = root.proposal("BOW", "db", "Use MySQL.", DIRECTION, &[]);
        root.loom(&["hold", "--as", holder, &proposal, "Not without me."]).ok();
        if holder == "CAPTAIN" {
            root.prune();
        }
        let id = root.agreed("storage", "use mysql!", MAINTENANCE);
        let held = usize::from(holder == "CAT");
        assert_eq!(
            (root.in_force(), &root.pending()[0], root.pending().len()),
            (vec![], &id, 1 + held)
        );
        root.captain(&["seal", &id]).ok();
        assert_eq!((root.in_force().len(), root.pending().len()), (1, held));
    }
}

#[test]
fn what_one_clone_ratifies_against_another_clones_ruling_goes_to_the_inbox_after_any_merge() {
    type Act = fn(&Root, &str);
    let cases: [(Act, &[&str]); 7] = [
        (|it, _| _ = it.sealed("D_B", "Never a database."), &["Never a database."]),
        (|it, _| _ = it.sealed("other", "Use no MySQL."), &["Use no MySQL."]),
        (
            |it, _| {
                _ = it
                    .captain(&["void", &it.agreed("x", "Use MySQL!", DIRECTION), "--reason", "No."])
                    .ok()
            },
            &[],
        ),
        (
            |it, _| {
                _ = it
                    .captain(&[
                        "void",
                        &it.agreed("x", "Use MySQL!", MAINTENANCE),
                        "--reason",
                        "No.",
                    ])
                    .ok()
            },
            &[],
        ),
        (|it, proposal| _ = it.captain(&["hold", "--as", "CAPTAIN", proposal, "Wait."]).ok(), &[]),
        (|it, proposal| _ = it.agent("AZL", &["withdraw", proposal]).ok(), &[]),
        (|it, proposal| _ = it.agent("AZL", &["object", proposal, "I was wrong."]).ok(), &[]),
    ];
    for (number, (act, in_force)) in cases.into_iter().enumerate() {
        let root = enrolled(&["AZL"]);
        let proposal = root.proposal("CAT", "db", "Use MySQL.", MAINTENANCE, &[]);
        let clone = root.cloned();
        act(&root, &proposal);
        let id = text(&clone.agent("CAT", &["ack", "--json", &proposal]).ok().json()[0], "id");
        let (into, from) = if number % 2 == 0 { (&root, &clone) } else { (&clone, &root) };
        into.pull(from);
        assert_eq!(into.in_force(), in_force, "{number}");
        into.loom(&["weave"]).ok();
        into.prune();
        assert_eq!(
            (into.in_force(), into.pending()),
            (in_force.iter().map(|it| it.to_string()).collect(), vec![id.clone()]),
            "{number}"
        );
        into.captain(&["seal", &id]).ok();
        assert!(into.in_force().contains(&"Use MySQL.".into()));
    }
}

#[test]
fn an_objection_after_the_joint_only_disputes_it() {
    let root = enrolled(&[]);
    let proposal = root.proposal("BOW", "db", "Use MySQL.", MAINTENANCE, &[]);
    root.agent("BOW", &["ack", &proposal]).ok();
    root.agent("BOW", &["object", &proposal, "On second thoughts."]).ok();
    assert_eq!((root.in_force().len(), root.pending().len()), (1, 0));
    assert_eq!(column(&root.json(&["open"]), "state"), ["disputed"]);
}

#[test]
fn an_answer_leaves_in_force_what_only_resembles_it_and_what_it_would_have_replaced() {
    let root = enrolled(&[]);
    root.agreed("downloads", "Retry downloads three times.", MAINTENANCE);
    root.agreed("logs", "Keep logs for 30 days.", MAINTENANCE);
    root.sealed("uploads", "Retry uploads three times.");
    for sentence in ["Keep logs for 3 days.", "Keep logs for 30 days."] {
        root.captain(&["void", &root.agreed("logs", sentence, DIRECTION), "--reason", "No."]).ok();
    }
    assert_eq!((root.in_force().len(), root.pending().len()), (3, 0));
}

#[test]
fn a_void_outlasts_its_file_and_verify_tells_of_any_answer_that_is_gone() {
    let root = enrolled(&[]);
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    let void =
        text(&root.captain(&["void", "--json", &id, "--reason", "No."]).ok().json()[0], "path");
    fs::remove_file(root.at(&void)).unwrap();
    assert_eq!((root.pending().len(), root.loom(&["verify"]).code), (0, 0));
    let recorded = root.snapshot();
    [STOPS, VAULT].into_iter().for_each(|path| root.write(path, ""));
    assert_refused(root.loom(&["verify"]), &format!("the Captain's void of {id}"));
    [STOPS, VAULT].into_iter().for_each(|path| root.write(path, &recorded[path]));
    assert_refused(root.captain(&["seal", &id]), "to replace the void");
    root.captain(&["seal", void.rsplit('/').next().unwrap()]).ok();
    root.prune();
    root.loom(&["weave"]).ok();
    assert_eq!((root.in_force().len(), root.loom(&["verify"]).code), (1, 0));
    [LEDGER, VAULT].into_iter().for_each(|path| root.write(path, ""));
    assert_refused(root.loom(&["verify"]), &format!("the Captain's seal of {id}"));
}

#[test]
fn an_unsigned_void_stops_what_it_names_until_the_captain_confirms_or_dismisses_it() {
    for (answer, in_force) in [(&["void", "--reason", "Yes, no."][..], 1), (&["seal"], 2)] {
        let root = enrolled(&[]);
        let (sealed, id) =
            (root.sealed("api", "Drop v1."), root.agreed("db", "Use MySQL.", MAINTENANCE));
        for named in [&id, &sealed] {
            assert_refused(root.loom(&["void", named, "--reason", "No."]), "is not signed");
        }
        // A signed seal outranks it, or an agent could be rid of any rule.
        assert_eq!((root.in_force(), root.pending().len()), (vec!["Drop v1.".into()], 2));
        root.captain(&[answer, &[&id]].concat()).ok();
        root.captain(&["seal", &sealed]).ok();
        assert_eq!(
            (root.in_force().len(), root.pending(), root.rules()),
            (in_force, vec![], vec![])
        );
    }
}

#[test]
fn no_command_ratifies_from_a_tree_that_git_is_changing() {
    let root = initial();
    root.git(&["init"]).ok();
    let base = |text: &str| (root.write("code", text), root.commit());
    base("a");
    root.git(&["checkout", "-b", "work"]).ok();
    let exchange = root.agree(1, "db", "Use MySQL.", MAINTENANCE, &[]);
    base("b");
    root.put(name("CAT-HOLD", 9, "db"), &[&exchange.proposal], "");
    root.commit();
    root.git(&["checkout", "main"]).ok();
    base("c");
    assert_eq!(root.git(&["rebase", "main", "work"]).code, 1);
    assert_eq!(root.agreed_with("CAT", "lunch", "Eat at noon.", MAINTENANCE)["state"], "waiting");
    assert_refused(root.loom(&["weave"]), "git is at work");
    root.git(&["add", "--all"]).ok();
    root.git(&["rebase", "--continue"]).ok();
    root.loom(&["weave"]).ok();
    assert_eq!((root.in_force(), root.pending().len()), (vec!["Eat at noon.".into()], 1));
}

#[test]
fn a_command_in_the_middle_of_a_checkout_ratifies_nothing() {
    let root = initial();
    root.git(&["init"]).ok();
    root.commit();
    root.git(&["checkout", "-b", "work"]).ok();
    let exchange = root.agree(1, "db", "Use MySQL.", MAINTENANCE, &[]);
    root.write(&format!("{PAIR}/BOW-DATA-A000-05-23-00-04-dump.bin"), "x");
    root.put(name("BOW-OBJECT", 9, "db"), &[&exchange.proposal], "");
    root.commit();
    root.git(&["checkout", "main"]).ok();
    // The checkout stops between the ACK and the objection, until it is let go.
    root.write(".git/info/attributes", "*.bin filter=slow");
    root.git(&[
        "config",
        "filter.slow.smudge",
        "touch ../stopped; until [ -e ../go ]; do sleep 0.02; done; cat",
    ])
    .ok();
    let mut checkout = root.git_command(&["checkout", "--quiet", "work"]).spawn().unwrap();
    eventually("the checkout is half done", || root.at("../stopped").exists());
    root.agent("AZL", &["send", "--to", "BOW", "--topic", "lunch", "Hello."]).ok();
    root.write("../go", "");
    assert!(checkout.wait().unwrap().success());
    assert_eq!((root.rows().len(), root.rules()), (0, vec!["consent-objected".into()]));
}

#[test]
fn a_revocation_lends_its_signature_to_no_other_sentence() {
    use sha2::{Digest, Sha256};
    let root = enrolled(&[]);
    let id = root.agreed("db", "Use MySQL.", MAINTENANCE);
    root.captain(&["void", &id, "--reason", "No."]).ok();
    root.agreed("logs", "Keep logs.", MAINTENANCE);
    let mut row = root.rows().remove(1);
    let name = text(&row, "source_ref").rsplit('/').next().unwrap().to_owned();
    let terms = serde_json::json!([
        "loom/1",
        "revoke",
        name,
        row["parties"],
        "Keep logs.",
        MAINTENANCE,
        "db",
        [id]
    ]);
    let hex: String =
        Sha256::digest(terms.to_string()).iter().take(5).map(|it| format!("{it:02x}")).collect();
    (row["id"], row["agreement"]) = (format!("{}{hex}", &id[..16]).into(), "Keep logs.".into());
    root.add_line(LEDGER, row);
    assert_eq!(column(&root.json(&["query"]), "proof"), ["signed"]);
    assert_refused(root.loom(&["verify"]), "seal-signature");
}
