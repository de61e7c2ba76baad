//! Roots, names, times and back-references.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;

const OPENS: &str = "---\nback_reference: null\n---\n";

#[test]
fn the_root_is_the_flag_then_the_variable_then_the_nearest() {
    let [here, variable, flag] = ["here", "variable", "flag"]
        .map(|word| Story::of(&format!("AZL-MSG ={word}; BOW-ACK 0; J 1 ={word}; weave")));
    let ask = |command: &mut std::process::Command| {
        column(&Run::of(command.current_dir(here.at(PAIR))).ok().json(), "agreement")
    };
    let mut command = here.command(&["query", "--json"]);
    assert_eq!(ask(&mut command), ["here"]);
    assert_eq!(ask(command.env("LOOM_ROOT", &variable.path)), ["variable"]);
    assert_eq!(ask(command.arg("--root").arg(&flag.path)), ["flag"]);
    let nowhere = Root::bare().loom(&["validate"]);
    assert!(nowhere.code == 2 && nowhere.stderr.contains("loom init"), "{nowhere:?}");
    assert_eq!(here.loom(&["validate", "--root", "absent"]).code, 2);
}

#[test]
fn settings_move_the_paths_and_a_wrong_one_is_named() {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG !y; BOW-ACK 3; J/new 4 !y");
    fs::rename(story.at("coord"), story.at("talk")).unwrap();
    story.settings("paths: {coord: talk, keystones: k/rows.jsonl, inbox: desk}\n");
    assert_eq!(story.outcome(), "+x ?y");
    assert_eq!(story.read("k/rows.jsonl").lines().count(), 1);
    assert!(story.at("desk").join(story.notice(5)).exists());
    let cases = [
        ("timezon: UTC", "timezone"),
        ("paths: {inbx: a}", "inbox"),
        ("rules: {consent-implict: error}", "consent-implicit"),
        ("rules: {consent-implicit: }", "consent-implicit"),
        ("timezone: Mars/Olympus", "Mars/Olympus"),
    ];
    each(cases, |(config, named)| {
        story.settings(config);
        let run = story.loom(&["validate"]);
        assert!(run.code == 2 && run.stderr.contains(named), "{run:?}");
    });
}

#[test]
fn the_ops_layout_works_without_settings_and_keeps_out_of_the_captains_lane() {
    let story = Story { root: Root::bare(), names: Vec::new() };
    let (pair, ledger) = ("_ops/coord/AZL-BOW", "_ops/keystones/keystones.jsonl");
    let joint = "AZL-BOW-COORD-A000-05-23-13-41-gap-overlap.md";
    let row = json!({"id": "AXM-K-05-23-13-41", "stamped_at": "2026-05-23T20:41:00-07:00",
        "parties": ["AZL-000", "BOW-000"], "agreement": "x", "mode": MAINTENANCE,
        "ratified_by": "agents-self", "source_ref": format!("{pair}/{joint}"), "supersedes": null});
    story.write(ledger, format!("{row}\n"));
    story.write("_captain/diary.md", "private");
    story.put_in(pair, joint.into(), &[], &terms("x", MAINTENANCE));
    assert_eq!(story.outcome(), "+x");
    assert_eq!(story.read(ledger), format!("{row}\n"));
    assert_eq!(story.json(&["query", "--topic", "gap-overlap"]).len(), 1);

    let keys = terms("y", DIRECTION);
    let proposal = story.put_in(pair, name("AZL-MSG", 900, "y"), &[joint], &keys);
    let next = name("AZL-BOW-COORD", 901, "gap-overlap");
    story.put_in(pair, next.clone(), &[&proposal], &format!("{keys}\nby: BOW"));
    assert_eq!(story.outcome(), "+x ?y");
    assert!(text(&story.json(&["inbox"])[0], "path").starts_with("_captain/inbox/AXM-INBOX-"));
    story.settings("");
    story.loom(&["seal", &next]).ok();
    assert_eq!(story.outcome(), "+y");
    assert_eq!(story.json(&["query", "--in-force"])[0]["supersedes"], row["id"]);

    each(["_captain/diary.md", "../../../_captain/absent.md"], |cited| {
        story.put_in(pair, name("AZL-MSG", 902, "pry"), &[cited], "");
        assert_eq!(story.rules(), ["back-reference-outside"]);
    });
}

#[test]
fn leftovers_are_passed_over_and_their_neighbours_are_not() {
    let root = Root::new();
    root.settings("ignore: ['*.log', 'coord/AZL-BOW/drafts/**']\n");
    let silent = ".hidden .dir/a.md README README.txt a.md~ #a.md# a.swp a.tmp a.part \
        a.crdownload sedAb12Cd 4913 Thumbs.db desktop.ini _interpretations/a/b.md a.log drafts/a.md";
    silent.split(' ').for_each(|file| root.write(&format!("{PAIR}/{file}"), "?"));
    assert_eq!(root.rules(), [""; 0]);
    each(["sedAb12C", "49130", "a.tmpl", "#a.md", "draft/a.md"], |file| {
        let path = format!("{PAIR}/{file}");
        root.write(&path, OPENS);
        let found = root.json(&["validate", &path]);
        assert_eq!(column(&found, "rule"), ["stamp"]);
    });
}

#[test]
fn conflict_copies_links_and_pipes_have_no_effect() {
    each([".sync-conflict-20260523-1.md", " (Al's conflicted copy).md"], |ending| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        let copy = story.file(2).replace(".md", ending);
        fs::rename(story.at(&story.file(2)), story.at(&copy)).unwrap();
        assert_eq!(story.outcome(), format!("conflict-copy@{}", file_name(&copy)));
    });
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG; rm 3");
    fs::rename(story.at(&story.file(2)), story.at("real.md")).unwrap();
    symlink(story.at("real.md"), story.at(&story.file(2))).unwrap();
    symlink(story.at("coord"), story.at("coord/loop")).unwrap();
    Run::of(program("mkfifo", &story.path).arg(story.file(3))).ok();
    assert_eq!(story.outcome(), "not-a-file@2 not-a-file@3 not-a-file@loop");
}

#[test]
fn a_name_is_a_stamp_or_is_told_the_right_one() {
    let good = "AZL-MSG-A000-05-23-13-05-gap.md";
    let cases = [
        (good, None),
        ("A1-ABCDEFGHIJKLMNOP-Z999-02-29-23-59-a_b.c-d.txt", None),
        ("AZL-MSG-A000-05-23-00-00-空白-हिंदी-e\u{301}.md", None),
        ("A-MSG-A000-05-23-13-05-gap.md", Some("")),
        ("AZL-ABCDEFGHIJKLMNOPQ-A000-05-23-13-05-gap.md", Some("")),
        ("AZL-MSG-A000-02-30-13-05-gap.md", Some("02-30")),
        ("AZL-MSG-A000-13-01-13-05-gap.md", Some("13")),
        ("AZL-MSG-A000-05-23-24-00-gap.md", Some("24")),
        ("AZL-MSG-A000-05-23-13-60-gap.md", Some("60")),
        ("AZL-MSG-A000-05-23-13-05.md", Some("slug")),
        ("AZL-MSG-A000-05-23-13-05-a+b.md", Some("slug")),
        ("AZL-MSG-A000-05-23-13-05-gap", Some("")),
        ("AZL-BOW-MSG-A000-05-23-13-05-gap.md", Some("")),
        ("AZL-AZL-COORD-A000-05-23-13-05-gap.md", Some("")),
        ("AZL-CAPTAIN-COORD-A000-05-23-13-05-gap.md", Some("CAPTAIN")),
        ("AZL-BOW-COORD-A000-05-23-13-05-gap.txt", Some(".md")),
        ("azl-msg-a000-05-23-13-05-gap.md", Some(good)),
        ("AZL-MSG-A000-5-23-13-5-gap.md", Some(good)),
        ("AZL-MSG-05-23-13-05-gap.md", Some(good)),
        ("AZL-MSG-A000-2026-05-23-13-05-gap.md", Some(good)),
        ("AZL-MSG-A000-05-23-1305-gap.md", Some(good)),
    ];
    each(cases, |(file, advice)| {
        let root = Root::new();
        root.write(&format!("{PAIR}/{file}"), OPENS);
        let mut found = root.json(&["validate"]);
        found.retain(|finding| finding["rule"] != "joint");
        assert_eq!(column(&found, "rule"), Vec::from_iter(advice.map(|_| "stamp")));
        if let Some(advice) = advice {
            let said = format!("{} {}", found[0]["message"], found[0]["help"]);
            assert!(said.contains(advice), "{said}");
        }
    });
}

#[test]
fn a_time_comes_from_the_frontmatter_or_else_the_name_and_the_file() {
    let zone = "timezone: America/Los_Angeles";
    let cases = [
        ("05-23", "stamped_at: 2024-05-23T20:41:07+02:00", "", "2024-05-23T20:41:07+02:00"),
        ("05-23", "stamped_at: 2024-05-23T13:41:00Z", zone, "2024-05-23T13:41:00+00:00"),
        ("05-23", "stamped_at: 2024-05-23", "", "2024-05-23T13:41:00+09:00"),
        ("05-23", "captured: 2023-05-23", zone, "2023-05-23T13:41:00-07:00"),
        ("01-23", "date: 2022-01-23", zone, "2022-01-23T13:41:00-08:00"),
        ("12-31", "", "timezone: UTC", "2025-12-31T13:41:00+00:00"),
        ("01-03", "", "timezone: UTC", "2026-01-03T13:41:00+00:00"),
        ("01-04", "", "timezone: UTC", "2025-01-04T13:41:00+00:00"),
        ("02-29", "", "", "2024-02-29T13:41:00+09:00"),
    ];
    each(cases, |(day, key, config, expected)| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0");
        let path = format!("{PAIR}/AZL-BOW-COORD-A000-{day}-13-41-gap.md");
        let (ack, terms) = (&story.names[1], terms("x", MAINTENANCE));
        story.write(&path, format!("---\nback_reference: {ack}\n{terms}\n{key}\n---\n"));
        story.settings(config);
        set_modified(&story, &path, "2026-01-02T12:00:00Z");
        Run::of(story.command(&["weave"]).env("TZ", "JST-9")).ok();
        assert_eq!(column(&story.rows(), "stamped_at"), [expected]);
    });
    outcomes(&[
        ("AZL-MSG stamped_at:2026-05-24T01:59:00Z", ""),
        ("AZL-MSG stamped_at:2026-05-24T02:01:00Z", "stamp-time@0"),
        ("AZL-MSG stamped_at:2026-05-21T21:59:00Z", "stamp-time@0"),
        ("AZL-MSG stamped_at:noon", "stamp-time@0"),
    ]);
    let root = Root::new();
    root.put("AZL-MSG-A000-12-31-23-00-a.md".into(), &[], "stamped_at: 2026-01-01T07:00:00Z");
    assert_eq!(root.rules(), [""; 0]);
}

#[test]
fn every_form_of_reference_reaches_the_file() {
    let forms = [
        "STEM.md",
        "STEM",
        "./STEM.md",
        "../AZL-BOW/STEM.md",
        "coord/AZL-BOW/STEM.md",
        "coord/AZL-BOW/STEM",
        "coord/moved/STEM.md",
        "[[STEM]]",
        "\"[[STEM.md]]\"",
        "[[STEM|it]]",
        "[it](STEM.md)",
        "'[it](./STEM.md)'",
        "[STEM.md]",
        "\n  - STEM.md",
        "\n  - [[STEM]]",
    ];
    each(forms, |form| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        let form = form.replace("STEM", story.names[0].trim_end_matches(".md"));
        story.write(&story.file(1), format!("---\nback_reference: {form}\n---\n"));
        assert_eq!(story.outcome(), "+x");
    });
    let mut story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x; weave; rm 0 1 2");
    story.tell("AZL-MSG 2 =y; BOW-ACK 3; J 4 =y");
    story.edit(3, &story.names[2], text(&story.rows()[0], "id"));
    assert_eq!(story.outcome(), "+y");
}

#[test]
fn a_reference_opens_a_thread_or_is_faulted() {
    let cases = [
        ("back_reference: null", ""),
        ("back_reference: none", ""),
        ("back_reference:", ""),
        ("back_reference: ''", ""),
        ("back_reference: docs/brief.md", ""),
        ("back_reference: ../../docs/brief.md", ""),
        ("back_reference: docs/brief", ""),
        ("to: BOW", "back-reference-missing@0"),
        ("back_reference: docs/absent.md", "back-reference-unresolved@0"),
        ("back_reference: AXM-K-0101-0000-0123456789", "back-reference-unresolved@0"),
        ("back_reference: ../../../beyond.md", "back-reference-outside@0"),
        ("back_reference: _captain/diary.md", "back-reference-outside@0"),
        (
            "back_reference: [docs/absent.md, ../../../a.md]",
            "back-reference-outside@0 back-reference-unresolved@0",
        ),
    ];
    each(cases, |(line, expected)| {
        let story = Story::of("AZL-MSG; BOW-MSG 0");
        story.write("docs/brief.md", "A brief.");
        story.write(&story.file(0), format!("---\n{line}\n---\n"));
        assert_eq!(story.outcome(), expected);
    });
    outcomes(&[
        ("AZL-MSG 0", "back-reference-cycle@0"),
        ("AZL-MSG 1; BOW-MSG 0; CAT-MSG 1", "back-reference-cycle@0 back-reference-cycle@1"),
        ("AZL-MSG; BOW-MSG 0; CAT-MSG 0; AZL-MSG 1 2", ""),
    ]);
    let story = Story::of("AZL-MSG; BOW-MSG 0");
    story.edit(1, "gap.md", "gpa.md");
    assert!(story.json(&["validate"])[0].to_string().contains(&story.names[0]));
}

#[test]
fn a_name_resolves_in_its_own_folder_first() {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0");
    story.put_in("coord/a/b", story.names[0].clone(), &[], &terms("y", MAINTENANCE));
    assert_eq!(story.outcome(), "");
    let moved = story.read(&story.file(0));
    story.remove(0);
    assert_eq!(story.outcome(), "");
    story.write(&format!("coord/c/{}", story.names[0]), moved);
    assert_eq!(story.outcome(), "back-reference-ambiguous@1");
}
