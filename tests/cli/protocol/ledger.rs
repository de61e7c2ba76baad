//! Rows: their bytes, and ledgers as merges and crashes leave them.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;

const TWO: &str = "AZL-MSG =x; BOW-ACK 0; J 1 =x; AZL-MSG 2 =y; BOW-ACK 3; J 4 =y; weave";

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A row with some keys changed, and the id that its digest then gives.
fn reissued(row: &Value, changes: Value) -> Value {
    let mut row = row.clone();
    row.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let (kind, last) =
        row.get("revokes").map_or(("keystone", &row["supersedes"]), |id| ("revoke", id));
    let digested = json!([
        "loom/1",
        kind,
        file_name(text(&row, "source_ref")),
        row["parties"],
        row["agreement"],
        row["mode"],
        row["topic"],
        Vec::from_iter(last.as_str())
    ]);
    row["id"] =
        format!("{}{}", &text(&row, "id")[..16], &sha256(&digested.to_string())[..10]).into();
    row
}

#[test]
fn a_row_has_exactly_these_bytes() {
    let story = Story::of("AZL-MSG; BOW-ACK 0");
    let keys = terms(" AZL owns the  \"cafe\u{301}\" gaps;\tBOW owns the overlaps.", MAINTENANCE);
    let (proposal, ack) = (story.put(story.names[0].clone(), &[], &keys), &story.names[1]);
    let keys = format!("{keys}\nstamped_at: 2026-05-23T13:41:00-07:00");
    let joint = story.put("AZL-BOW-COORD-A000-05-23-13-41-gap-overlap.md".into(), &[ack], &keys);
    story.loom(&["weave"]).ok();
    let hash = sha256(&story.read(&format!("{PAIR}/{joint}")));
    let expected = json!({"id": "AXM-K-0523-1341-66d841e61d", "stamped_at": "2026-05-23T13:41:00-07:00",
        "parties": ["AZL-000", "BOW-000"],
        "agreement": "AZL owns the \"café\" gaps; BOW owns the overlaps.", "mode": MAINTENANCE,
        "ratified_by": "agents-self", "source_ref": format!("{PAIR}/{joint}"), "supersedes": null,
        "v": 2, "topic": "gap-overlap", "source_sha256": hash, "consent_refs": [proposal, ack],
        "follows": [], "effective_at": "2026-06-01T12:00:00+00:00"});
    assert_eq!(reissued(&expected, json!({})), expected);
    assert_eq!(story.read(LEDGER), format!("{expected}\n"));
}

#[test]
fn superseding_and_revoking_rows_have_their_own_digests() {
    let mut story = Story::of(TWO);
    let rows = story.tell("void 5").rows();
    assert_eq!(reissued(&rows[1], json!({"supersedes": rows[0]["id"]})), rows[1]);
    let revoking = json!({"ratified_by": "captain-seal", "supersedes": null,
        "revokes": rows[1]["id"], "reason": "Not now."});
    let mut expected = reissued(&rows[1], revoking);
    expected["effective_at"] =
        expected.as_object_mut().unwrap().shift_remove("effective_at").unwrap();
    assert_eq!(rows[2].to_string(), expected.to_string());
}

#[test]
fn a_merged_or_damaged_ledger_serves_what_is_sound() {
    let rows = Story::of(TWO).rows();
    let (x, y) = (&rows[0], &rows[1]);
    let changed = |from: &str, to: &str| y.to_string().replace(from, to);
    let cases = [
        (format!("{y}\n{x}\n{y}\n"), "+y"),
        (format!("\u{feff}{x}\r\n\r\n{y}\r\n"), "+y"),
        (format!("<<<<<<< HEAD\n{x}\n||||||| base\n=======\n{y}\n>>>>>>> other\n"), "+y"),
        (
            format!("{x}\n{}\n", changed("\"v\":2", "\"v\":null").replace("\"y\"", "\"z\"")),
            "+x ledger",
        ),
        (format!("{x}\nnot a row\n{y}\n"), "+y ledger-line"),
        (format!("{x}\n{{}}\n{y}\n"), "+y ledger-line"),
        (format!("{x}\n{}\n", changed("\"v\":2", "\"v\":3")), "+x ledger-line"),
        (format!("{x}\n{}\n", changed("\"y\"", "\"z\"")), "+x ledger"),
        (format!("{x}\n{}\n{y}\n", changed("\"y\"", "\"a\"")), "+y ledger"),
        (format!("{x}\n{}\n", reissued(y, json!({"mode": DIRECTION}))), "+x ledger"),
        (
            format!(
                "{x}\n{}\n",
                reissued(y, json!({"mode": DIRECTION, "ratified_by": "captain-seal"}))
            ),
            "+y",
        ),
    ];
    each(cases, |(ledger, expected)| {
        let story = Story::of("");
        story.write(LEDGER, &ledger);
        assert_eq!(story.outcome().replace("@keystones.jsonl", ""), expected);
        assert_eq!(story.read(LEDGER), ledger);
    });
}

#[test]
fn of_rows_with_one_id_the_sealed_then_the_smallest_counts() {
    let row = &Story::of(TWO).rows()[0];
    let small = reissued(row, json!({"note": "a"}));
    let large = reissued(row, json!({"note": "b"}));
    let sealed = reissued(row, json!({"note": "c", "ratified_by": "captain-seal"}));
    let cases = [
        (&small, &large, "a"),
        (&large, &small, "a"),
        (&small, &sealed, "c"),
        (&sealed, &small, "c"),
    ];
    each(cases, |(first, second, kept)| {
        let root = Root::new();
        root.write(LEDGER, format!("{first}\n{second}\n"));
        assert_eq!(column(&root.json(&["query"]), "note"), [kept]);
    });
}

#[test]
fn a_torn_line_is_set_aside_and_its_row_derived_again() {
    each([1, 2, 200], |lost| {
        let mut story = Story::of(TWO);
        let whole = story.read(LEDGER);
        story.write(LEDGER, &whole[..whole.len() - lost]);
        assert_eq!(story.tell("AZL-MSG 5 =z; BOW-ACK 6; J 7 =z").outcome(), "+z");
        assert!(story.read(LEDGER).starts_with(&whole));
        let torn = if lost == 1 { "" } else { whole[..whole.len() - lost].lines().last().unwrap() };
        assert_eq!(
            (story.read(&format!("{LEDGER}.torn")).trim_end(), story.rows().len()),
            (torn, 3)
        );
    });
}

#[test]
fn a_merged_row_that_supersedes_a_seal_awaits_the_captain() {
    each([("seal", "+y"), ("void", "+x")], |(answer, expected)| {
        let rows = Story::of(TWO).rows();
        let sealed = reissued(&rows[0], json!({"ratified_by": "captain-seal"}));
        let story = Story::of("");
        story.write(LEDGER, format!("{sealed}\n{}\n", rows[1]));
        assert_eq!(story.outcome(), "+x ?y");
        let flag = if answer == "seal" { "--condition" } else { "--reason" };
        story.loom(&[answer, text(&rows[1], "id"), flag, "So be it."]).ok();
        assert_eq!(story.outcome(), expected);
    });
}

#[test]
fn a_ledger_that_cannot_be_read_stops_the_weave() {
    let story = Story::of("AZL-MSG =x; BOW-ACK 0; J 1 =x");
    fs::create_dir_all(story.at(LEDGER)).unwrap();
    each(["weave", "query"], |command| assert_eq!(story.loom(&[command]).code, 2));
}
