//! What each command prints, writes and exits with.

use super::*;

/// A superseded keystone, its successor, a sealed one, a pending one, an open tip and an error.
const BUSY: &str = "AZL-MSG =Alpha; BOW-ACK 0; J 1 =Alpha; AZL-MSG 2 =Beta; BOW-ACK 3; J 4 =Beta; \
    AZL-MSG !Gamma; CAT-ACK 6; AZL-CAT-COORD/scope 7 !Gamma; weave; seal 8; \
    AZL-MSG !Delta; BOW-ACK 9; J/new 10 !Delta; weave; AZL-MSG; BOW-MSG lost";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_tip_is_open_in_the_state_that_says_who_owes_what() {
    let cases = [
        ("AZL-MSG", "0 awaiting-reply BOW"),
        ("AZL-MSG to:CAT", "0 awaiting-reply CAT"),
        ("AZL-MSG; BOW-MSG 0", "1 awaiting-reply AZL"),
        ("AZL-MSG; BOW-ACK 0", ""),
        ("AZL-MSG; AZL-MSG 0 withdraws:#0", ""),
        ("AZL-MSG =x; BOW-ACK 0", "1 ready-to-stamp AZL BOW"),
        ("AZL-MSG =x; BOW-MSG 0 =y", "1 awaiting-reply AZL"),
        ("AZL-MSG =x; BOW-OBJECT 0", "1 disputed AZL"),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x", ""),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave; rm 2", ""),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave; rm 1", ""),
        ("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave; BOW-OBJECT 2", "3 disputed AZL"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x", "2 awaiting-captain CAPTAIN"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; seal 2", ""),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; void 2", "2 voided AZL BOW"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; void 2; AZL-ACK 2", ""),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; void 2; CAT-ACK 2", "2 voided AZL BOW"),
        ("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; CAPTAIN-VOID n2; AZL-ACK 3", ""),
        ("AZL-MSG lost", "0 invalid AZL"),
    ];
    each(cases, |(script, expected)| {
        let mut story = Story::of(script);
        let mut got = Vec::new();
        for tip in story.tell("weave").json(&["open"]) {
            got.extend([story.label(text(&tip, "path")), text(&tip, "state").into()]);
            got.extend(serde_json::from_value::<Vec<String>>(tip["awaiting"].clone()).unwrap());
        }
        assert_eq!(got.join(" "), expected);
    });
    let voided = Story::of("AZL-MSG !x; BOW-ACK 0; J 1 !x; weave; void 2");
    assert!(voided.loom(&["open"]).stdout.contains("Not now."));
}

#[test]
fn open_narrows_to_a_folder_or_an_agent() {
    let story = Story::of("AZL-MSG; BOW-MSG");
    story.settings("agents: {AZL: {}, BOW: {}, CAT: {}}");
    story.put_in("coord/room", name("AZL-MSG", 2, "all"), &[], "to: all");
    story.write(&format!("{PAIR}/AZL-DATA-A000-05-23-00-03-plot.png"), "");
    let cases = [
        ("open", 3),
        ("open coord/room", 1),
        ("open --as BOW", 2),
        ("open --as CAT", 1),
        ("open coord/room --as AZL", 0),
    ];
    each(cases, |(line, count)| assert_eq!(story.json(&words(line)).len(), count));
}

#[test]
fn a_thread_is_whole_from_any_point() {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; CAT-MSG 0; AZL-MSG/other; weave");
    let id = column(&story.rows(), "id").remove(0);
    each([&story.names[0], &story.file(3), &id, &id[16..22]], |from: &str| {
        let paths = column(&story.json(&["thread", from]), "path");
        let labels: Vec<_> = paths.iter().map(|path| story.label(path)).collect();
        assert_eq!(labels, ["0", "1", "2", "3"]);
    });
    assert_eq!(story.loom(&["thread", "absent.md"]).code, 1);
}

#[test]
fn each_filter_picks_its_keystones() {
    let story = Story::of(BUSY);
    let id = column(&story.rows(), "id").remove(1);
    let cases = [
        ("query", "Alpha Beta Gamma"),
        ("query ALP", "Alpha"),
        ("query SCOP", "Gamma"),
        ("query a.p", ""),
        ("query --regex ^(Al|Gam)", "Alpha Gamma"),
        ("query --party BOW", "Alpha Beta"),
        ("query --party CAT-000", "Gamma"),
        ("query --party CA", ""),
        ("query --topic GAP", "Alpha Beta"),
        ("query --topic ga", ""),
        ("query --mode direction-change", "Gamma"),
        ("query --ratified-by agents-self", "Alpha Beta"),
        ("query --since 2026-05-23T00:05:00Z", "Beta Gamma"),
        ("query --until 2026-05-22T17:05:00-07:00", "Alpha Beta"),
        ("query --since 2026-05-23 --until 2026-05-23", "Alpha Beta Gamma"),
        ("query --since 2026-05-24", ""),
        ("query --in-force", "Beta Gamma"),
        ("query --in-force --as-of 2026-06-01T11:59:59Z", ""),
        ("query --in-force --as-of 2026-06-01T12:00:00Z", "Beta Gamma"),
        ("query --limit 2", "Alpha Beta"),
        (&format!("query --id {id}"), "Beta"),
        (&format!("query --id {}", &id[16..22]), "Beta"),
        (&format!("query --id {}", story.names[5]), "Beta"),
        ("baselines", "Beta Gamma"),
        ("baselines coord/AZL-BOW --latest", "Beta Gamma"),
    ];
    each(cases, |(line, expected)| {
        assert_eq!(column(&story.json(&words(line)), "agreement").join(" "), expected);
    });
    assert_eq!(story.loom(&words("query --in-force --count")).ok().stdout, "2\n");
    let bad = ["query --since soon", "query --mode sideways", "query --regex (", "validate absent"];
    each(bad, |line| assert_eq!(story.loom(&words(line)).code, 2));
}

#[test]
fn a_baseline_is_the_latest_by_descent_before_time() {
    let story =
        Story::of("J/new 1 =y; BOW-ACK 2; AZL-MSG 3 =y; J 4 =x; BOW-ACK 5; AZL-MSG =x; weave");
    assert_eq!(story.json(&["baselines"]).len(), 2);
    assert_eq!(column(&story.json(&["baselines", "--latest"]), "agreement"), ["y"]);
}

#[test]
fn json_has_its_keys_and_looking_writes_nothing() {
    let mut story = Story::of(BUSY);
    story.tell("AZL-MSG =e; BOW-ACK 14; J/e 15 =e; AZL-MSG !f; BOW-ACK 17; J/f 18 !f");
    let _ = fs::remove_dir_all(story.at(".loom"));
    let before = story.snapshot();
    let cases = [
        ("validate", "path line rule severity message help"),
        ("weave --dry-run", "path"),
        (
            "query",
            "id stamped_at parties agreement mode ratified_by source_ref supersedes in_force",
        ),
        ("baselines", "id agreement in_force"),
        ("inbox", "id path source_ref agreement reason"),
        ("open", "path state awaiting"),
    ];
    each(cases, |(line, keys)| {
        let lines = story.json(&words(line));
        assert!(!lines.is_empty());
        for value in lines {
            assert!(keys.split(' ').all(|key| value.get(key).is_some()), "{value}");
            assert!(!value["path"].as_str().unwrap_or("").starts_with('/'));
        }
        assert_eq!(story.snapshot(), before);
    });
    assert_eq!(story.json(&["weave", "--dry-run"]).len(), story.json(&["weave"]).len());
}

#[test]
fn the_exit_status_follows_the_worst_finding_in_the_paths_given() {
    let story = Story::of("AZL-MSG; AZL-MSG stamped_at:noon; AZL-MSG lost");
    let cases = [
        (0, "validate --strict", 0),
        (1, "validate", 0),
        (1, "validate --strict", 1),
        (2, "validate", 1),
        (2, "weave", 1),
        (0, "weave", 0),
    ];
    each(cases, |(file, line, code)| {
        assert_eq!(story.loom(&words(&format!("{line} {}", story.file(file)))).code, code);
    });
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG =y; BOW-ACK 3; J/new 4 =y");
    story.loom(&["weave", &story.file(5)]).ok();
    assert_eq!(story.in_force(), ["y"]);
}

#[test]
fn an_empty_root_gives_a_hint_and_no_results() {
    each(["query", "baselines", "open", "inbox"], |command| {
        let run = Root::new().loom(&[command]).ok();
        assert!(run.stdout.is_empty() && !run.stderr.is_empty(), "{run:?}");
        assert_eq!(Root::new().loom(&[command, "--json"]).ok().stdout, "");
    });
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let (root, odd) = (Root::new(), "a\u{1b}[31m\u{7}b");
    let keys = |mode: &str| {
        format!(
            "agreement: \"{mode} \\e[31m\\a\\x9b\\x7f\"\nmode: {mode}\ntopic: \"{mode}\\a\\x9b\""
        )
    };
    let [kept, changed] = [MAINTENANCE, DIRECTION].map(|mode| {
        let proposal = root.put(name("AZL-MSG", 0, mode), &[], &keys(mode));
        root.put(name("AZL-BOW-COORD", 1, mode), &[&proposal], &format!("{}\nby: BOW", keys(mode)))
    });
    root.put(name("AZL-MSG", 2, odd), &[odd], "");
    root.put(name("AZL-MSG", 3, "raw"), &[], &format!("agreement: {odd}"));
    root.write(&format!("{INBOX}/{}", name("AZL-INBOX", 4, "note")), odd);
    let lines = format!(
        "validate;weave;query;baselines;open;inbox;thread {kept};thread {odd};\
        seal {changed} --condition {odd};void {kept} --reason {odd};query;open;query --json;validate --json"
    );
    each(lines.split(';'), |line| {
        let run = root.loom(&words(line));
        let raw = |c: char| c.is_control() && c != '\n';
        assert!(!run.stdout.contains(raw) && !run.stderr.contains(raw), "{run:?}");
    });
    assert_eq!(root.rows().len(), 3);
}

#[test]
fn init_makes_a_root_and_overwrites_nothing() {
    let root = Root::bare();
    assert_ne!(root.loom(&words("init --agents AZL,CAPTAIN")).code, 0);
    assert!(root.snapshot().is_empty());
    root.loom(&words("init --agents AZL,BOW")).ok();
    let written = [
        ("loom.yaml", "consent-implicit: error"),
        (".gitattributes", "merge=union"),
        (".gitattributes", "eol=lf"),
        ("coord/README.md", "back_reference"),
    ];
    each(written, |(path, part)| assert!(root.read(path).contains(part)));
    assert!(root.at(PAIR).is_dir() && root.rules().is_empty());
    root.write("coord/README.md", "Ours.");
    let before = root.snapshot();
    root.loom(&words("init --agents AZL,BOW")).ok();
    assert_eq!(root.snapshot(), before);

    let used = Story::of("AZL-MSG");
    used.write(".gitattributes", "*.png binary\n");
    used.loom(&["init"]).ok();
    assert!(!used.read("loom.yaml").lines().any(|line| line.trim() == "consent-implicit: error"));
    assert!(used.read(".gitattributes").starts_with("*.png binary\n"));
}

#[test]
fn every_rule_is_explained_without_a_root() {
    let root = Root::bare();
    let rules = root.json(&["explain"]);
    assert!(rules.len() >= 28);
    each(rules, |rule| {
        let said = root.loom(&["explain", text(&rule, "rule")]).ok().stdout;
        assert!(said.contains(text(&rule, "severity")) && said.lines().count() > 3, "{said}");
    });
    let typo = root.loom(&["explain", "consent-mising"]);
    assert!(typo.code != 0 && typo.stderr.contains("consent-missing"), "{typo:?}");
}

#[test]
fn a_signal_gets_its_report_once_whichever_part_comes_first() {
    let stem = "AZL-SIGNAL-A000-05-23-00-00-load";
    let envelope = "envelope: {intent: Look, invariants: [finite], substrate: Conditions, \
        transition: step, boundary: null, time_regime: cyclic, symmetry: mirror}\n";
    let table = format!("load\n{}", "1\n5\n2\n9\n".repeat(16));
    let parts = [("yaml", envelope), ("csv", &table)];
    each([[0, 1], [1, 0]], |order| {
        let root = Root::new();
        for (extension, bytes) in order.map(|part| parts[part]) {
            root.write(&format!("{PAIR}/{stem}.{extension}"), bytes);
            let before = root.snapshot();
            root.json(&["validate"]);
            root.json(&["weave", "--dry-run"]);
            assert_eq!(root.snapshot(), before);
            root.json(&["weave"]);
        }
        let path = format!("{PAIR}/_interpretations/{stem}/interpretation.json");
        let report: Value = serde_json::from_str(&root.read(&path)).unwrap();
        assert_eq!(text(&report, "status"), "complete");
        assert_eq!(report["periodicity"]["period"].as_f64(), Some(4.0));
        let _ = fs::remove_dir_all(root.at(".loom"));
        assert_eq!((root.json(&["weave"]), root.json(&["open"])), (vec![], vec![]));
    });
    let root = Root::new();
    root.write(&format!("{PAIR}/{stem}.json"), r#"{"envelope": 7, "stream": {"a": 1}}"#);
    assert_eq!(root.rules(), ["signal"]);
}
