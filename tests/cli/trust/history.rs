//! What was in force when, and in which order a decision came about.

use super::*;

fn on(root: &mut Root, day: &str) {
    root.env = vec![("LOOM_NOW", format!("{day}T10:00:00Z"))];
}

#[test]
fn as_of_gives_what_was_in_force_then_also_for_rows_that_do_not_say_when() {
    let mut root = initial();
    root.add_line("loom.yaml", ON_TRUST);
    on(&mut root, "2026-03-01");
    let [revoked, sealed] = [("a", "Go early.", MAINTENANCE), ("b", "Stay late.", DIRECTION)]
        .map(|it| root.agreed(it.0, it.1, it.2));
    root.agreed_with("CAT", "b", "Leave soon.", MAINTENANCE);
    let mut history = vec![("2026-02-28", vec![]), ("2026-06-01", root.in_force())];
    on(&mut root, "2026-08-01");
    root.loom(&["void", &revoked, "--reason", "No."]).ok();
    history.push(("2026-08-31", root.in_force()));
    on(&mut root, "2026-09-01");
    root.loom(&["seal", &sealed]).ok();
    history.push(("2026-09-01", root.in_force()));
    assert_eq!(Vec::from_iter(history.iter().map(|it| it.1.len())), [0, 2, 1, 1]);
    for (day, in_force) in &history {
        assert_eq!(
            &column(&root.json(&["query", "--in-force", "--as-of", day]), "agreement"),
            in_force,
            "{day}"
        );
    }

    let old = Root::copy_of(&project("tests/format-1-receipts"), &["."]);
    for receipt in
        old.json(&["events", "--type", "seal"]).iter().filter(|it| it["adopted"] == false)
    {
        let given = chrono::DateTime::parse_from_rfc3339(&text(receipt, "timestamp")).unwrap();
        for (seconds, count) in [(-1, 0), (0, 1)] {
            let when = (given + chrono::TimeDelta::seconds(seconds)).to_rfc3339();
            let sealed = old.json(&["query", "--ratified-by", "captain-seal", "--as-of", &when]);
            assert_eq!(sealed.iter().filter(|it| it["id"] == receipt["id"]).count(), count);
        }
    }
}

#[test]
fn a_lost_row_comes_back_with_its_time() {
    let mut root = initial();
    root.agreed("db", "Use MySQL.", MAINTENANCE);
    let ledger = root.read(LEDGER);
    root.write(LEDGER, "");
    on(&mut root, "2026-09-01");
    root.loom(&["weave"]).ok();
    assert_eq!(root.read(LEDGER), ledger);
}

#[test]
fn a_replay_follows_the_back_references_and_shows_what_still_stands() {
    let root = initial();
    let path = |run: Run| text(&run.ok().json()[0], "path");
    let first = root.proposal("BOW", "retries", "Retry three times.", MAINTENANCE, &[]);
    let objection = path(root.agent("BOW", &["object", "--json", &first, "Too few."]));
    let second = root.proposal(
        "BOW",
        "retries",
        "Retry five times.",
        MAINTENANCE,
        &["--reply-to", &objection],
    );
    let id = text(&root.agent("BOW", &["ack", "--json", &second]).ok().json()[0], "id");
    root.agent("BOW", &["object", &second, "Too many."]).ok();
    let steps = || {
        let replay = root.json(&["replay", &id]).remove(0);
        let step = |it: &Value| {
            format!("{} {} {}", text(it, "result"), &text(it, "agreement")[6..10], it["standing"])
        };
        Vec::from_iter(replay["tool_call_chain"].as_array().unwrap().iter().map(step))
    };
    let told = [
        "proposal thre false",
        "objection thre false",
        "proposal five false",
        "consent five false",
        "joint five false",
        "objection five true",
    ];
    assert_eq!(steps(), told);
    assert!(root.loom(&["replay", &id]).stdout.contains("BOW objected (standing)"));
    root.prune();
    assert_eq!(steps(), told[..5]);
}

#[test]
fn a_later_clone_in_another_zone_writes_the_same_time() {
    for is_woven in [true, false] {
        let mut root = enrolled(&[]);
        let keys = terms("Use MySQL.", DIRECTION);
        let (proposal, joint) = (name("AZL-MSG", 1, "db"), name("AZL-BOW-COORD", 2, "db"));
        root.write(
            &format!("{PAIR}/{proposal}"),
            format!("---\nback_reference: null\n{keys}\n---\n"),
        );
        root.write(
            &format!("{PAIR}/{joint}"),
            format!("---\nback_reference: {proposal}\nby: BOW\n{keys}\n---\n"),
        );
        let touch = |root: &Root, day: &str| {
            Run::of(program("touch", &root.at(PAIR)).args(["-d", day, &proposal, &joint])).ok()
        };
        touch(&root, "2024-05-24");
        root.env.push(("TZ", "JST-9".into()));
        root.git(&["init"]).ok();
        if is_woven {
            root.loom(&["weave"]).ok();
        } else {
            root.git(&["add", "--all"]).ok();
            root.git(&["commit", "-m", "Agree", "--date", "2024-05-23T09:00:00+09:00"]).ok();
        }
        let clone = root.cloned();
        touch(&clone, "2026-05-24");
        assert_eq!(column(&clone.json(&["inbox"]), "since"), ["2024-05-23T00:02:00+09:00"]);
        clone.captain(&["seal", &joint]).ok();
        assert_eq!(column(&clone.rows(), "stamped_at"), ["2024-05-23T00:02:00+09:00"]);
    }
}
