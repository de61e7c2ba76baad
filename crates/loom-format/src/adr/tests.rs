use super::*;

fn read(text: &str) -> Record {
    Record::read("0007-use-queues.md", text.as_bytes()).unwrap()
}

fn with_status(status: &str) -> Record {
    read(&format!("# 7. Use queues\n\n## Status\n\n{status}\n\n## Context\n\nStatus: rejected\n"))
}

#[test]
fn every_layout_gives_the_same_record() {
    let rest = "\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe *queue* all\nmail.\n\n## Consequences\n\nFast.\n";
    for head in [
        "# 7. Use queues\n\nDate: 2021-03-25\n\n## Status\n\nAccepted",
        "# ADR-0007: Use queues\n\n* Status: accepted <!-- optional -->\n* Deciders: all\n* Date: 2021-03-25",
        "---\nstatus: \"Accepted\"\ndate: 2021-03-25T10:00:00Z\n---\n# Use queues",
        "---\ntitle: 7. Use queues\nStatus: [approved]\ndate: 25 March 2021\n---",
        "Use queues\n===\n\n**Status:** ✅ Accepted  \n**Date**: March 25th, 2021",
        "# Use queues\n\n| Status | Accepted |\n|-|-|\n| Date | 25/03/2021 |",
        "# Use queues\n\n| Key | Value |\n|-|-|\n| Status | Accepted |\n| Date | 2021/03/25 |",
        "# Use queues\n\n| Date | Status |\n|-|-|\n| 03/25/2021 | ACCEPTED |",
        "# Use queues\n\n## Status: Accepted\n\n## Date\n\n25.3.2021",
        "# Use queues\n\n**Status**\n\n~~Proposed~~ Accepted on 2021-03-25",
        "#Use queues\n2021-03-25\n\n##Status\n- [ ] Proposed\n- [x] Accepted",
        "## Status\nAccepted (2021-03-25)",
        "#\u{a0}Use\u{a0}queues\n-\u{a0}Status:\u{a0}accepted\n- Date: 2021-03-25",
    ] {
        let record = read(&format!("{head}{rest}"));
        assert_eq!(record.status, Status::Accepted, "{head}");
        assert_eq!(record.date, Ok(NaiveDate::from_ymd_opt(2021, 3, 25)), "{head}");
        assert_eq!(record.sentence.to_lowercase(), "use queues: we queue all mail.", "{head}");
    }
}

#[test]
fn an_unclear_status_is_not_guessed() {
    for status in [
        "Pending",
        "Proposed",
        "Not accepted",
        "Partly superseded",
        "Superseded in part by 9",
        "Accepted?",
        "Accepted, pending review",
        "Accepted in part",
        "Accepted / Rejected",
        "Accepted\n\nDeprecated",
        "{proposed | accepted | superseded by 9}",
        "[accepted | superseded by 9]",
        "To be accepted",
        "",
        "Accepted\n\nPartially superseded by [9](0009-x.md)",
        "Implemented",
        "Unaccepted",
        "<!-- Accepted -->",
        "Will be superseded by 9",
        "Accepted (pending review)",
        "Accepted - deprecated in v2",
        "Accepted (partly superseded by 9)",
    ] {
        assert!(matches!(with_status(status).status, Status::Other(_)), "{status}");
    }
    for status in [
        "Accepted.",
        "Accepted\n\nAmended by [9. Drop rejected mail](0009-x.md)",
        "Supersedes 3\n\nAccepted",
        "Approved by the board",
        "Accepted (proposed 2020-01-01; covers src/a or b)",
    ] {
        assert_eq!(with_status(status).status, Status::Accepted, "{status}");
    }
}

#[test]
fn supersession_is_read_from_either_side() {
    let (stem, number) = (|it: &str| Mention::Stem(it.into()), Mention::Number);
    for (status, by) in [
        ("Superseded by [9. Split in parts](./0009-x%20y.md#top)", vec![stem("0009-x y")]),
        ("Superceded by ADR 9 on 2022-01-02", vec![number(9)]),
        ("Accepted\n\nSuperseded by 9 and 10", vec![number(9), number(10)]),
        ("Accepted, later superseded by ADR-0009", vec![number(9)]),
        (
            "Superseded by:\n\n- [a](0009-a.md)\n- [b](0010-b.md)",
            vec![stem("0009-a"), stem("0010-b")],
        ),
        ("superseded by 20220102-new-way", vec![stem("20220102-new-way")]),
        ("Superseded by the 2 new services", vec![]),
    ] {
        let record = with_status(status);
        assert_eq!((record.status, record.superseded_by), (Status::Superseded, by), "{status}");
    }
    assert_eq!(with_status("Accepted, supersedes [3](0003-a.md)").supersedes, [stem("0003-a")]);
    assert_eq!(with_status("Accepted\n\nSupersedes part of ADR 3").supersedes, []);
    let keyed = read(
        "---\nstatus: accepted\nsupersedes: [ADR-0003, 4]\nsuperseded-by: null\n---\n# T\n\n## Links\n\n- Supersedes [5](5-c.md)",
    );
    assert_eq!(
        (keyed.status, keyed.supersedes),
        (Status::Accepted, vec![number(3), number(4), stem("5-c")])
    );
}

#[test]
fn a_date_that_could_be_two_is_refused() {
    let date = |text: &str| read(&format!("# T\n\nDate: {text}\n")).date;
    assert!(date("03/04/2021").unwrap_err().contains("2021-04-03 or 2021-03-04"));
    assert!(date("YYYY-MM-DD").is_err() && date("2021-02-30").is_err() && date("3/4/21").is_err());
    let named = Record::read("20210325-use-queues.md", b"# T").unwrap();
    assert_eq!(
        (named.date, read("# T").date),
        (Ok(NaiveDate::from_ymd_opt(2021, 3, 25)), Ok(None))
    );
}

#[test]
fn a_long_decision_is_cut_at_a_sentence() {
    let record = read(&format!("# T\n\n## Decision Outcome\n\n{}", "We choose é. ".repeat(200)));
    assert!(record.sentence.chars().count() <= 1000 && record.sentence.ends_with("é. …"));
}
