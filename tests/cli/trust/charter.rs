//! The charter: what loosens it waits for a seal, and no change of a key changes what is in force.

use super::*;

fn amendment(root: &Root) -> Option<Value> {
    root.json(&["inbox"]).into_iter().find(|it| text(it, "path") == "loom.yaml")
}

#[test]
fn with_no_terminal_init_names_the_next_step_and_a_change_of_direction_waits() {
    let root = Root::bare();
    assert!(root.loom(&["init", "--agents", "AZL,BOW"]).ok().stdout.contains("loom captain init"));
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    assert_refused(root.loom(&["seal", &id]), "loom captain init");
    root.put_in(INBOX, name("CAPTAIN-SEAL", 1, "db"), &[&id], "");
    assert_refused(root.loom(&["weave"]), "seal-signature");
    assert_eq!((root.in_force(), root.pending()), (vec![], vec![id]));
}

#[test]
fn an_unsigned_seal_is_shown_as_such_and_the_setting_ends_with_a_key() {
    let root = initial();
    root.add_line("loom.yaml", ON_TRUST);
    root.loom(&["seal", &root.agreed("db", "Use MySQL.", DIRECTION)]).ok();
    assert!(root.loom(&["query"]).ok().stdout.contains("captain-seal (unsigned)"));
    root.captain(&["captain", "init", "--key", &root.key(), "--yes"]).ok();
    root.write("loom.yaml", ON_TRUST);
    assert_refused(
        root.loom(&["seal", &root.agreed("api", "Drop v1.", DIRECTION)]),
        "seal-signature",
    );
    assert_eq!(column(&root.json(&["query"]), "proof"), ["confirmed"]);
}

#[test]
fn an_edit_that_loosens_has_no_effect_until_it_is_sealed() {
    type Edit = fn(&Root);
    let cases: [(Edit, &str); 10] = [
        (|it| it.write("loom.yaml", ""), "turn the drift guard off"),
        (|it| fs::remove_file(it.at("loom.yaml")).unwrap(), "take AZL off the roster"),
        (|it| it.edit("loom.yaml", "billing*", "nothing"), "drop `billing*` from high_stakes"),
        (|it| it.edit("loom.yaml", "implicit: error", "implicit: off"), "lower the rule"),
        (
            |it| it.edit("loom.yaml", "drift:", "drift: {bands: {delta_tools: [1, 1]}}"),
            "set the drift guard",
        ),
        (
            |it| it.edit("loom.yaml", "CAT: {}", "CAT: {}\n  DOG: {role: validator}"),
            "add the agent DOG",
        ),
        (|it| it.add_line("loom.yaml", "ignore: [\"*OBJECT*\"]"), "ignore `*OBJECT*`"),
        (|it| it.add_line("loom.yaml", "paths: {keystones: other/}"), "move the folders"),
        (|it| it.write("loom-adopted.txt", name("BOW-OBJECT", 5, "x")), "adopt BOW-OBJECT"),
        (
            |it| {
                it.add_line(
                    "allowed_signers",
                    fs::read_to_string(project("tests/format-1-signed/allowed_signers")).unwrap(),
                )
            },
            "let the key",
        ),
    ];
    for (edit, change) in cases {
        let root = initial();
        root.add_line("loom.yaml", "high_stakes: [\"billing*\"]");
        root.captain(&["captain", "init", "--key", &root.key()]).ok();
        root.agreed("db", "Use MySQL.", MAINTENANCE);
        let exchange = root.agree(1, "x", "Ship on Friday.", MAINTENANCE, &[]);
        root.put(name("BOW-OBJECT", 5, "x"), &[&exchange.proposal], "");
        edit(&root);
        let send = |topic| {
            ["send", "--to", "BOW", "--topic", topic, "--agreement", "Go.", "--mode", MAINTENANCE]
        };
        assert_refused(root.agent("AZL", &send("db")), "drift-unstated");
        assert_refused(root.agent("AZL", &send("bill_ing")), "frame-critical");
        assert_refused(root.agent("DOG", &send("x")), "not on the roster");
        assert_eq!(root.in_force(), ["Use MySQL."], "{change}");
        let item = amendment(&root).unwrap();
        assert!(text(&item, "agreement").contains(change), "{item}");
        assert_refused(root.loom(&["seal", &text(&item, "id")]), "not signed");
        root.captain(&["seal", &text(&item, "id")]).ok();
        assert_eq!(amendment(&root), None, "{change}");
    }
}

#[test]
fn an_edit_that_tightens_holds_at_once_and_a_stranger_goes_to_the_captain() {
    let root = enrolled(&[]);
    root.add_line("loom.yaml", "high_stakes: [db]");
    let send =
        ["send", "--to", "BOW", "--topic", "db", "--agreement", "Go.", "--mode", MAINTENANCE];
    assert_refused(root.agent("AZL", &send), "frame-critical");
    assert_eq!((amendment(&root), root.rules()), (None, vec![]));
    let keys = terms("Ship on Friday.", MAINTENANCE);
    let proposal = root.put(name("ZED-MSG", 1, "x"), &[], &keys);
    root.put(name("AZL-ZED-COORD", 2, "x"), &[&proposal], &format!("{keys}\nby: AZL"));
    assert!(text(&root.json(&["inbox"])[0], "reason").contains("ZED is not on the roster"));
}

#[test]
fn with_the_charter_gone_or_another_nothing_is_ratified_until_it_is_restored() {
    let foreign = enrolled(&[]).read(CHARTER);
    for text in [None, Some(""), Some(&*foreign)] {
        let root = enrolled(&["BOW"]);
        root.sealed("db", "Use MySQL.");
        match text {
            Some(text) => root.write(CHARTER, text),
            None => fs::remove_file(root.at(CHARTER)).unwrap(),
        }
        assert_eq!(root.agreed_with("BOW", "api", "Drop v1.", MAINTENANCE)["state"], "waiting");
        assert_eq!(root.in_force(), ["Use MySQL."]);
        for command in ["validate", "verify", "status"] {
            assert_refused(root.loom(&[command]), "loom captain restore");
        }
        let own = root.home().join("own").to_str().unwrap().to_owned();
        for more in [&[][..], &["--recover"]] {
            assert_eq!(
                root.loom(&[&["captain", "init", "--yes", "--key", &own], more].concat()).code,
                1
            );
        }
        root.loom(&["captain", "restore"]).ok();
        assert_eq!((root.in_force().len(), root.rules()), (2, vec![]));
    }
}

#[test]
fn cutting_off_a_version_takes_no_key_from_an_agent() {
    let root = enrolled(&["BOW"]);
    root.write(CHARTER, root.read(CHARTER).split_inclusive('\n').next().unwrap());
    let proposal = root.proposal("BOW", "db", "Use MySQL.", MAINTENANCE, &[]);
    assert_refused(root.loom(&["ack", "--as", "BOW", &proposal]), "consent-signature");
    assert_refused(root.loom(&["verify"]), "lacks a later version");
}

#[test]
fn a_range_of_commits_trusts_only_the_charter_of_its_base() {
    let (root, other) = (enrolled(&[]), enrolled(&[]));
    other.sealed("db", "Use Redis.");
    let cases: [&dyn Fn(&Root); 3] = [
        &|it| {
            [CHARTER, "allowed_signers", LEDGER]
                .into_iter()
                .for_each(|path| it.write(path, other.read(path)))
        },
        &|it| it.write(CHARTER, ""),
        &|it| it.write("loom.yaml", ""),
    ];
    for tamper in cases {
        let clone = root.cloned();
        tamper(&clone);
        clone.commit();
        let mut in_ci = clone.command(&["validate", "--since", "origin/main"]);
        assert_refused(Run::of(in_ci.env_remove("HOME")), "error[charter]");
    }
    let clone = root.cloned();
    clone.captain(&["agent", "add", "DOG"]).ok();
    clone.sealed("db", "Use MySQL.");
    clone.commit();
    assert_eq!(clone.loom(&["validate", "--since", "origin/main"]).ok().stdout, "");
}

#[test]
fn clones_that_each_change_the_charter_merge() {
    let root = enrolled(&[]);
    let clone = root.cloned();
    root.captain(&["agent", "add", "AZL"]).ok();
    clone.captain(&["agent", "add", "BOW"]).ok();
    root.pull(&clone);
    root.captain(&["agent", "add", "CAT"]).ok();
    root.agreed("db", "Use MySQL.", MAINTENANCE);
    assert_eq!(root.json(&["query"])[0]["signed_by"], serde_json::json!(["AZL", "BOW"]));
    assert_eq!((root.rules(), root.pending()), (vec![], vec![]));
}

#[test]
fn no_change_of_a_key_changes_what_is_in_force() {
    let root = initial();
    root.add_line("loom.yaml", ON_TRUST);
    let sealed = root.agreed("db", "Use MySQL.", DIRECTION);
    root.loom(&["seal", &sealed, "--condition", "Until June."]).ok();
    root.agent("CAT", &["hold", &sealed, "Sure?"]).ok();
    root.loom(&["seal", &sealed]).ok();
    root.agreed("api", "Keep v1.", MAINTENANCE);
    root.loom(&["void", &root.agreed("cache", "Cache for a day.", MAINTENANCE), "--reason", "No."])
        .ok();
    root.loom(&["void", &root.agreed("orders", "Drop the table.", DIRECTION), "--reason", "No."])
        .ok();
    root.agreed("region", "Move to one region.", DIRECTION);
    let state = || {
        let all = root.json(&["query"]);
        root.loom(&["verify"]).ok();
        (
            root.in_force(),
            column(&all, "id"),
            column(&all, "conditions"),
            root.pending(),
            root.rules(),
        )
    };
    let (before, key) = (state(), root.key());
    assert_eq!(
        (before.0.len(), &before.2[..], before.3.len()),
        (2, &["Until June.".to_owned()][..], 1)
    );
    let unconfirmed = root.loom(&["captain", "init", "--key", &key]);
    assert!(
        ["Until June.", "Cache for a day.", "Drop the table."]
            .iter()
            .all(|it| unconfirmed.stdout.contains(it))
    );
    assert_refused(unconfirmed, "--yes");
    assert_eq!(root.read(CHARTER), "");
    root.loom(&["captain", "init", "--key", &key, "--yes"]).ok();
    assert_eq!(state(), before);

    root.captain(&["seal", &before.3[0]]).ok();
    let (before, [second, third]) = (state(), ["2", "3"].map(|it| format!("{key}{it}")));
    assert_refused(
        root.loom(&["captain", "init", "--key", &second, "--yes"]),
        "only one of its keys",
    );
    root.captain(&["captain", "init", "--key", &second, "--replace", "--yes"]).ok();
    root.loom(&["agent", "add", "BOW", "--key", &second]).ok();
    assert_eq!(state(), before);
    assert_refused(root.captain(&["agent", "add", "CAT"]), "would not count");

    let recover = ["captain", "init", "--key", &third, "--recover", "--yes"];
    let help = root.loom(&recover).stderr;
    fs::write(help.split_once("make the file ").unwrap().1.split_once(',').unwrap().0, "").unwrap();
    root.loom(&recover).ok();
    assert_eq!(state(), before);
    assert_refused(root.loom(&recover), "make the file");
    root.add_line(LEDGER, typed_row("Use Redis.", "captain-seal", Some(&sealed)));
    assert_eq!(root.in_force(), before.0);
}
