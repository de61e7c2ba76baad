//! Who is acting, and whose consent counts.

use serde_json::json;

use super::*;

#[test]
fn a_bound_process_is_nobody_else_and_never_the_captain() {
    let root = enrolled(&[]);
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    let (proposal, key) =
        (root.proposal("BOW", "cache", "Cache for a day.", MAINTENANCE, &[]), root.key());
    let before = root.snapshot();
    for args in [
        &["seal", &id, "--key", &key][..],
        &["seal", &id, "--statement"],
        &["seal", "--resign", "--yes", "--key", &key],
        &["void", &id, "--as", "CAPTAIN", "--reason", "No.", "--key", &key],
        &["answer", &id, "Fine."],
        &["send", "--as", "CAPTAIN", "--to", "BOW", "--topic", "x", "Go."],
        &["ack", "--as", "BOW", &proposal],
        &["mcp", "--as", "BOW"],
        &["captain", "init", "--key", &key],
        &["captain", "restore"],
        &["agent", "add", "DOG", "--key", &key],
        &["token", "add", "BOW"],
        &["hook", "uninstall"],
        &["serve", "--port", "0"],
    ] {
        assert_refused(root.agent("AZL", args), "`loom hold`");
    }
    assert_eq!(root.snapshot(), before);
}

#[test]
fn a_linked_worktree_binds_whatever_the_environment_says_and_the_main_one_never_does() {
    let root = enrolled(&[]);
    root.git(&["init"]).ok();
    root.commit();
    let within = |agent: &str, variable: &str, args: &[&str]| {
        let mut command = root.command(args);
        Run::of(
            command
                .current_dir(root.at(&format!("../{agent}")))
                .env("LOOM_KEY", root.key())
                .env("LOOM_AGENT", variable),
        )
    };
    root.loom(&["init", "--own-branch"]).ok();
    for agent in ["AZL", "BOW", "DOG"] {
        root.git(&["worktree", "add", &format!("../{agent}")]).ok();
        within(agent, "", &["agent", "add", agent]).ok();
    }
    root.captain(&["agent", "add", "CAT"]).ok();
    let send = [
        "send",
        "--json",
        "--to",
        "BOW,DOG",
        "--topic",
        "db",
        "--agreement",
        "Use MySQL.",
        "--mode",
        DIRECTION,
    ];
    let proposal = text(&within("AZL", "CAPTAIN", &send).ok().json()[0], "path");
    assert_refused(within("AZL", "", &["ack", "--as", "BOW", &proposal]), "by its worktree");
    assert_refused(within("AZL", "BOW", &["ack", &proposal]), "AZL has consented");
    within("BOW", "", &["ack", &proposal]).ok();
    within("DOG", "", &["ack", &proposal]).ok();
    let id = root.pending().remove(0);
    assert_refused(within("AZL", "", &["seal", &id]), "only the Captain");
    assert_refused(within("AZL", "", &["agent", "add", "BOW"]), "only the Captain");
    root.captain(&["seal", &id]).ok();
    assert_eq!(root.json(&["query"])[0]["signed_by"], json!(["AZL", "BOW", "DOG"]));
    assert_eq!(root.rules(), NOTHING);
}

#[test]
fn routine_work_takes_two_commands_and_plain_files_still_make_a_keystone() {
    let root = enrolled(&["AZL"]);
    assert_eq!(root.agreed_with("BOW", "db", "Use MySQL.", MAINTENANCE)["state"], "ratified");
    let keys = terms("Cache for a day.", MAINTENANCE);
    let proposal = root.put(name("BOW-MSG", 1, "cache"), &[], &keys);
    root.put(name("BOW-CAT-COORD", 2, "cache"), &[&proposal], &format!("{keys}\nby: CAT"));
    root.loom(&["weave"]).ok();
    root.prune();
    let signers = Vec::from_iter(
        root.json(&["query", "--in-force"]).iter().map(|it| it["signed_by"].clone()),
    );
    assert_eq!(signers, [json!([]), json!(["AZL"])]);
    let id = text(&root.json(&["query", "MySQL"])[0], "id");
    for args in [&["query"][..], &["baselines"], &["inbox"], &["replay", &id]] {
        assert!(root.loom(args).ok().stdout.contains("consent signed by AZL"), "{args:?}");
    }
    assert!(root.agent("CAT", &["brief"]).ok().stdout.contains("Signed: AZL."));
}

#[test]
fn a_consent_in_the_name_of_an_agent_with_a_key_needs_its_signature() {
    let root = enrolled(&["AZL", "BOW"]);
    let proposal = root.proposal("BOW", "db", "Use MySQL.", MAINTENANCE, &[]);
    assert_refused(root.loom(&["ack", "--as", "BOW", &proposal]), "consent-signature");
    let forged = root.put(name("BOW-ACK", 1, "db"), &[&proposal], "");
    assert_eq!(root.rules(), ["consent-signature"]);
    assert_refused(root.agent("AZL", &["sign", &forged]), "is not AZL's");
    assert_refused(root.loom(&["sign", "--as", "BOW", &forged]), "bound to BOW");
    root.put(name("AZL-BOW-COORD", 2, "db"), &[&forged], &terms("Use MySQL.", MAINTENANCE));
    assert_refused(root.loom(&["weave"]), "consent-signature");
    assert_eq!(root.in_force(), NOTHING);
    // The forgery does not stand in BOW's way.
    root.agent("BOW", &["ack", &proposal]).ok();
    assert_eq!(root.in_force(), ["Use MySQL."]);
}

#[test]
fn files_that_were_written_by_hand_are_signed_in_any_form() {
    let proposal = name("AZL-MSG", 1, "db");
    for (extension, ack) in [
        ("md", format!("\u{feff}---\r\nback_reference: {proposal}\r\n---\r\nFine, café.\r\n")),
        ("json", format!("{{\"back_reference\": \"{proposal}\", \"n\": 1.50}}")),
        ("yaml", format!("back_reference: {proposal}\nsignature: old")),
    ] {
        let root = enrolled(&["AZL", "BOW"]);
        let keys = terms("Use MySQL.", MAINTENANCE);
        root.put(proposal.clone(), &[], &format!("{keys}\ntools: [read]"));
        let own = name("BOW-ACK", 2, "db").replace(".md", &format!(".{extension}"));
        root.write(&format!("{PAIR}/{own}"), ack);
        root.put(name("AZL-BOW-COORD", 3, "db"), &[&own], &keys);
        root.agent("AZL", &["sign", &proposal]).ok();
        assert_eq!(root.in_force(), NOTHING);
        root.agent("BOW", &["sign", &own]).ok();
        assert_eq!(
            root.json(&["query", "--in-force"])[0]["signed_by"],
            json!(["AZL", "BOW"]),
            "{extension}"
        );
        root.loom(&["verify"]).ok();
    }
}

#[test]
fn a_signed_consent_serves_no_other_terms() {
    let joint = |root: &Root, keys: &str| {
        let ack = root
            .snapshot()
            .into_keys()
            .find(|it| it.contains("BOW-ACK") && it.contains("-db"))
            .unwrap();
        let own = root.put(name("AZL-BOW-COORD", 9, "db"), &[&ack], &format!("{keys}\nby: AZL"));
        root.agent("AZL", &["sign", &own]);
        root.loom(&["weave"]);
        root.in_force()
    };
    let same = terms("Use MySQL.", MAINTENANCE);
    for (more, is_ratified) in [
        ("", true),
        ("topic: billing", false),
        ("tools: [shell]", false),
        ("supersedes: OTHER\nrevises: So.", false),
    ] {
        let root = enrolled(&["AZL", "BOW"]);
        let other = root.agreed("logs", "Keep a year.", MAINTENANCE);
        let proposal = root.proposal("BOW,CAT", "db", "Use MySQL.", MAINTENANCE, &[]);
        root.agent("BOW", &["ack", &proposal]).ok();
        let in_force = joint(&root, &format!("{same}\n{}", more.replace("OTHER", &other)));
        assert_eq!(in_force.contains(&"Use MySQL.".into()), is_ratified, "{more}");
    }
}

#[test]
fn an_unsigned_objection_stops_and_an_unsigned_withdrawal_does_not_lift_one() {
    let root = enrolled(&["AZL", "BOW"]);
    let proposal = root.proposal("BOW,CAT", "db", "Use MySQL.", MAINTENANCE, &[]);
    root.agent("BOW", &["ack", &proposal]).ok();
    let objection = text(&root.json(&["object", "--as", "BOW", &proposal, "No."])[0], "path");
    root.agent("CAT", &["ack", &proposal]).ok();
    assert_refused(root.loom(&["withdraw", "--as", "BOW", &objection]), "only a signed withdrawal");
    assert_refused(root.agent("AZL", &["joint", &proposal]), "lacks the consent of BOW");
    root.agent("BOW", &["withdraw", &objection]).ok();
    root.agent("AZL", &["joint", &proposal]).ok();
    assert_eq!((root.in_force().len(), root.pending().len()), (1, 0));
}

#[test]
fn a_typed_row_is_no_seal_and_no_consent() {
    let root = initial();
    root.add_line(LEDGER, typed_row("Use Redis.", "captain-seal", None));
    assert_eq!((root.in_force(), root.rules()), (vec![], vec!["seal-signature".into()]));

    for (ratified_by, is_replacing) in
        [("captain-seal", true), ("agents-self", true), ("agents-self", false)]
    {
        for agents in [&[][..], &["BOW"]] {
            let root = enrolled(agents);
            let id = root.sealed("db", "Use PostgreSQL.");
            root.add_line(
                LEDGER,
                typed_row("Use Redis.", ratified_by, is_replacing.then_some(&id)),
            );
            root.loom(&["weave"]);
            assert_eq!(root.in_force(), ["Use PostgreSQL."]);
            let is_forged = ratified_by == "captain-seal" || !agents.is_empty();
            assert_eq!(root.loom(&["verify"]).code, i32::from(is_forged));
            assert_eq!(root.pending().len(), usize::from(ratified_by == "agents-self"));
        }
    }
}

#[test]
fn an_agent_on_another_account_keeps_its_own_key() {
    let (root, elsewhere) = (enrolled(&[]), Root::bare());
    let key = elsewhere.at("key").to_str().unwrap().to_owned();
    Run::of(program("ssh-keygen", &root.path).args(["-q", "-t", "ecdsa", "-N", "", "-f", &key]))
        .ok();
    root.captain(&["agent", "add", "BOW", "--public-key", &format!("{key}.pub")]).ok();
    let proposal = root.proposal("BOW", "db", "Use MySQL.", MAINTENANCE, &[]);
    assert_refused(root.agent("BOW", &["ack", &proposal]), "LOOM_AGENT_KEY");
    Run::of(root.command(&["ack", &proposal]).env("LOOM_AGENT", "BOW").env("LOOM_AGENT_KEY", &key))
        .ok();
    root.captain(&["agent", "add", "BOW", "--new-key"]).ok();
    assert_eq!(root.json(&["query", "--in-force"])[0]["signed_by"], json!(["BOW"]));
}
