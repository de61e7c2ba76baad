//! Files as they are really written, and the limits on them.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use super::*;

const JOINT: &str =
    "---\nback_reference: ACK\nagreement: Café “gap”\nmode: course-maintenance\n---\nBody.\n";

/// A proposal of `sentence`, its ACK, and a joint made from `JOINT`.
fn with_joint(sentence: &str, bytes: impl Fn(String) -> Vec<u8>) -> Story {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
    story.put(story.names[0].clone(), &[], &terms(sentence, MAINTENANCE));
    story.write(&story.file(2), bytes(JOINT.replace("ACK", &story.names[1])));
    story
}

#[test]
fn an_encoding_changes_neither_the_id_nor_the_hash() {
    let row = |encoding: &str| {
        let story = with_joint("Café “gap”", |text| {
            let marked = format!("\u{feff}{text}");
            match encoding {
                "bom" => marked.into(),
                "utf-16le" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                "utf-16be" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                "windows-1252" => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
                "crlf" => text.replace('\n', "\r\n").into(),
                _ => text.into(),
            }
        });
        assert_eq!(story.outcome(), "+Café “gap”");
        ["id", "source_sha256"].map(|key| column(&story.rows(), key))
    };
    let clean = row("utf-8");
    each(["bom", "utf-16le", "utf-16be", "windows-1252", "crlf"], |it| assert_eq!(row(it), clean));
}

#[test]
fn another_spelling_gives_the_same_id() {
    let ids = |from: &str, to: &str| {
        let story = with_joint("Café “gap”", |text| text.replacen(from, to, 1).into());
        assert_eq!(story.outcome(), "+Café “gap”");
        column(&story.rows(), "id")
    };
    let clean = ids("", "");
    let cases = [
        ("---\n", "\n \n---\n"),
        ("---\n", "---  \n"),
        ("---\nBody", "--- \nBody"),
        ("---\nBody", "...\nBody"),
        ("---\nBody.\n", "---"),
        ("mode:", "note: a --- b\nmore: |\n  ---\nmode:"),
        ("back_reference", "Back-Reference"),
        ("back_reference", "back reference"),
        ("back_reference", "in_reply_to"),
        ("agreement", "AGREEMENT"),
        (MAINTENANCE, "Course Maintenance"),
        (MAINTENANCE, "COURSE_MAINTENANCE"),
        ("mode:", "parties: AZL, BOW\nmode:"),
        ("mode:", "parties: [BOW-000, AZL-000]\ntopic: GAP\nmode:"),
        ("é", "e\u{301}"),
        ("Café ", ">\n  Café\n  "),
        ("Café ", "Café \u{a0} "),
    ];
    each(cases, |(from, to)| assert_eq!(ids(from, to), clean));
    let story =
        with_joint("Café “gap”", |text| text.replace(MAINTENANCE, "Direction Change").into());
    assert_eq!(story.outcome(), "?Café “gap”");
}

#[test]
fn a_name_is_found_however_its_accents_are_composed() {
    each([("é", "e\u{301}"), ("e\u{301}", "é")], |(on_disk, cited)| {
        let story = Story::of(&format!("AZL-MSG/{on_disk} =x; BOW-ACK 0; J 1 =x"));
        story.edit(1, on_disk, cited);
        assert_eq!(story.outcome(), "+x");
    });
}

#[test]
fn an_unquoted_sentence_is_read_whole_or_refused() {
    let plain = ["007", "no", "1.10", "0x1F", "2026-05-23", "a --- b", "issue#3", "1e3"];
    let warned = ["Rule: ship it", "@BOW ships", "`cargo` builds", "Rule: ship #3"];
    let refused = ["ship it #3", "!now", "&all agree", "[a] first", "\"a\" first", "*a"];
    let outcome = |sentence: &str| {
        let story = with_joint(sentence, |text| text.replace("Café “gap”", sentence).into());
        [column(&story.json(&["weave"]), "rule"), story.in_force()].concat()
    };
    each(plain, |it| assert_eq!(outcome(it), [it]));
    each(warned, |it| assert_eq!(outcome(it), ["frontmatter-quoting", it]));
    each(refused, |it| assert_eq!(outcome(it), ["frontmatter"]));
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line_and_a_remedy() {
    let cases = [
        ("mode:", "agreement: other\nmode:", 4),
        ("mode:", "Back-Reference: null\nmode:", 4),
        ("mode:", "in_reply_to: null\nmode:", 4),
        ("mode:", "to:\n\t- BOW\nmode:", 5),
        ("---\nBody.\n", "", 1),
        ("Café “gap”", "ship it #3", 3),
    ];
    each(cases, |(from, to, line)| {
        let story = with_joint("Café “gap”", |text| text.replacen(from, to, 1).into());
        assert_eq!(story.outcome(), "frontmatter@2");
        let found = &story.json(&["validate"])[0];
        assert_eq!(found["line"], line);
        assert!(!text(found, "help").is_empty());
    });
}

#[test]
fn other_formats_are_messages_or_attachments() {
    let cases = [
        ("txt", "---\nback_reference: null\nagreement: x\n---\n", ""),
        ("json", r#"{"back_reference": null, "agreement": "x"}"#, ""),
        ("yaml", "back_reference:\nagreement: x\n", ""),
        ("json", r#"{"agreement": "x"}"#, "back-reference-missing"),
        ("json", r#"{"back_reference": null, "agreement": "x", "agreement": "y"}"#, "frontmatter"),
        ("md", "No frontmatter.", "back-reference-missing"),
        ("json", r#"{"rows": [1, 2]}"#, "consent-implicit"),
        ("json", "[1, 2]", "consent-implicit"),
        ("png", "\0\u{1}---", "consent-implicit"),
    ];
    each(cases, |(extension, bytes, expected)| {
        let story = Story::of("AZL-MSG; BOW-ACK 0; J 1 =x; rm 0");
        let path = story.file(0).replace(".md", &format!(".{extension}"));
        story.write(&path, bytes);
        story.edit(1, ".md", "");
        let own = column(&story.json(&["validate", &path]), "rule");
        let rules = if own.is_empty() { story.rules() } else { own };
        assert_eq!(rules.first().map_or("", String::as_str), expected);
    });
}

#[test]
fn each_limit_is_refused_and_just_under_it_is_not() {
    let padding = |bytes: usize| format!("pad: {}", "a".repeat(bytes));
    let nested = |depth: usize| format!("deep: {}{}", "[".repeat(depth), "]".repeat(depth));
    let aliases = |count: usize| format!("one: &a 1\nmany: [{}]", vec!["*a"; count].join(","));
    let cases = [
        (padding(65_536 - 200), padding(65_536)),
        (nested(31), nested(33)),
        (aliases(32), aliases(33)),
    ];
    each(cases, |(under, over)| {
        let root = Root::new();
        root.put(name("AZL-MSG", 0, "big"), &[], &under);
        assert_eq!(root.rules(), [""; 0]);
        root.put(name("AZL-MSG", 0, "big"), &[], &over);
        assert_eq!(root.rules(), ["too-large"]);
    });
    each([(2, 0, "+x"), (2, 1, "too-large@2"), (0, 1, "+x")], |(file, over, expected)| {
        let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
        let mut bytes = story.read(&story.file(file)).into_bytes();
        bytes.resize((16 << 20) + over, b'a');
        story.write(&story.file(file), bytes);
        assert_eq!(story.outcome(), expected);
    });
    each([(1000, 1, 0), (1001, 0, 1)], |(length, rows, code)| {
        let root = Root::new();
        root.agree(0, "long", &"é".repeat(length), MAINTENANCE, &[]);
        assert_eq!((root.loom(&["weave"]).code, root.rows().len()), (code, rows));
    });
}

#[test]
fn a_thread_fifty_thousand_files_deep_is_walked() {
    let root = Root::new();
    let first = root.put(name("AZL-MSG", 0, "first"), &[], &terms("x", MAINTENANCE));
    let mut last = first.clone();
    for step in 1..50_000 {
        let head = ["AZL-ACK", "BOW-ACK"][step % 2];
        last = root.put(name(head, step, &format!("n{step}")), &[&last], "");
    }
    assert_eq!(column(&root.json(&["open"]), "state"), ["ready-to-stamp"]);
    root.put(name("AZL-BOW-COORD", 0, "deep"), &[&last], &terms("x", MAINTENANCE));
    assert_eq!(root.rules(), [""; 0]);
    root.loom(&["weave"]).ok();
    assert_eq!(column(&root.rows(), "agreement"), ["x"]);
    assert_eq!(root.json(&["thread", &first]).len(), 50_001);
    assert!(root.loom(&["thread", &last]).ok().stdout.len() < 50_001 * 200);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_is_open_for_writing_has_no_effect_yet() {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
    // Held by a child, so that no process forked by another test inherits it.
    let script = r#"exec 3>>"$1"; loom weave --json"#;
    let run = Run::of(program("sh", &story.path).args(["-c", script, "sh", &story.file(2)])).ok();
    assert_eq!(column(&run.json(), "rule"), ["being-written"]);
    assert_eq!(story.rows().len(), 0);
    assert_eq!(story.outcome(), "+x");
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_holds_the_folder_if_it_is_a_brake() {
    let cases = [("CAT-MSG", &["unreadable"][..]), ("CAT-HOLD", &["joint-waiting", "unreadable"])];
    each(cases, |(head, expected)| {
        let story = Story::of(&format!("AZL-MSG =x; BOW-ACK 0; J 1 =x; {head}"));
        // No mode stops the superuser, so another user runs a copy that it can reach.
        Run::of(program("cp", &story.path).args([loom(), "."])).ok();
        Run::of(program("chmod", &story.path).args(["-R", "a+rX", ".."])).ok();
        let mut command = program(story.at("loom").to_str().unwrap(), &story.path);
        command.args(["validate", "--json"]);
        if fs::metadata(&story.path).unwrap().uid() == 0 {
            command.uid(65_534);
        }
        assert_eq!(Run::of(&mut command).ok().stdout, "");
        fs::set_permissions(story.at(&story.file(3)), fs::Permissions::from_mode(0o000)).unwrap();
        assert_eq!(column(&Run::of(&mut command).json(), "rule"), expected);
    });
}
