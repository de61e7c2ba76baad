//! Signals in coord, as `weave` passes them.

use super::*;
use crate::support::{PAIR, Run, column, program};

fn stem(author: &str, minute: usize) -> String {
    format!("{author}-SIGNAL-A000-05-23-14-{minute:02}-load")
}

fn put(root: &Root, stem: &str, text: &str) {
    root.write(&format!("{PAIR}/{stem}.yaml"), text);
}

fn report(root: &Root, stem: &str) -> Value {
    let text = root.read(&format!("{PAIR}/_interpretations/{stem}/interpretation.json"));
    serde_json::from_str(&text).unwrap()
}

#[test]
fn the_task_key_chooses_each_task() {
    let root = Root::new();
    let saved = format!("_interpretations/{}/interpretation.json", stem("AZL", 2));
    let text = |number| match number {
        3 => format!("task: T-03\nenvelope: {saved}\nstream: {}", sawtooth(5)),
        8 => format!("task: T-08\nreports: [{saved}]"),
        9 => two_substrates(),
        10 => format!("task: T-10\nlineage: [{saved}]"),
        _ => signal(&format!("task: T-{number:02}")),
    };
    for number in 1..=10 {
        put(&root, &stem("AZL", number), &text(number));
    }
    assert_eq!(column(&root.json(&["weave"]), "status"), ["complete"; 10]);
    for number in 1..=10 {
        assert_eq!(report(&root, &stem("AZL", number))["task"], format!("T-{number:02}"));
    }
    assert_eq!(
        report(&root, &stem("AZL", 9))["files"][0],
        "interpretation_output_Conditions-Incident_0523T1409.md"
    );
    assert!(root.json(&["weave"]).is_empty());
    assert_eq!(root.loom(&["ipd", "audit", "--json"]).ok().json().len(), 10);
}

#[test]
fn after_a_reset_an_author_must_anchor_once_whatever_the_order_of_arrival() {
    let (wrong, right) = ("session_anchor: off", "session_anchor: rtt=1 | ipd=12 | drift=off");
    let story = [
        ("AZL", wrong, &["WARN"][..]),
        ("BOW", "", &[]),
        ("AZL", wrong, &["WARN", "RESET"]),
        ("BOW", "", &[]),
        ("AZL", "", &["RESET"]),
        ("AZL", right, &[]),
        ("AZL", "", &[]),
    ];
    let (at_once, backwards) = (Root::new(), Root::new());
    for (minute, (author, keys, _)) in story.iter().enumerate().rev() {
        put(&at_once, &stem(author, minute), &signal(keys));
        put(&backwards, &stem(author, minute), &signal(keys));
        backwards.loom(&["weave"]).ok();
    }
    at_once.loom(&["weave"]).ok();
    assert_eq!(at_once.outcome(), backwards.outcome());
    for (minute, (author, _, expected)) in story.into_iter().enumerate() {
        let saved = report(&at_once, &stem(author, minute));
        assert_eq!(column(saved["drift_log"].as_array().unwrap(), "signal"), expected);
        assert_eq!(saved["status"] == "complete", expected.is_empty());
        assert_eq!(run(&at_once, &[&format!("{PAIR}/{}.yaml", stem(author, minute))]), saved);
    }
}

#[test]
fn a_signal_that_names_its_own_report_halts_and_comes_to_rest() {
    let (root, stem) = (Root::new(), stem("AZL", 0));
    let own = format!("_interpretations/{stem}/interpretation.json");
    put(&root, &stem, &format!("envelope: {own}\nstream: [1, 2]"));
    root.loom(&["weave"]).ok();
    assert_says(&report(&root, &stem), "own report");
    assert!(root.json(&["weave"]).is_empty());
}

#[test]
fn a_reset_in_december_holds_in_january() {
    // By their times on disk alone, these would be in the opposite order.
    let days =
        [("2025-12-29", 2024), ("2025-12-30", 2023), ("2025-12-31", 2022), ("2026-01-01", 2020)];
    let stem = |day: &str| format!("AZL-SIGNAL-A000-{}-14-00-load", &day[5..]);
    let fields: Value = serde_yaml::from_str(&format!("{{{FIELDS}}}")).unwrap();
    let (short, long) = (sawtooth(12), format!("[{}2]", format!("1, 2,{:9000}", "").repeat(24)));
    for form in ["yaml", "long yaml", "json", "long json", "table"] {
        let root = Root::new();
        for (number, (day, year)) in days.into_iter().enumerate() {
            let is_wrong = matches!(number, 1 | 2);
            let anchor = if is_wrong { "session_anchor: off\n" } else { "" };
            let yaml = format!("date: {day}\n{anchor}envelope: {fields}\n");
            let stream = if form.starts_with("long") { &long } else { &short };
            let files = match form {
                "table" => vec![("csv", "1\n2\n3\n".repeat(9)), ("yaml", yaml)],
                "yaml" | "long yaml" => vec![("yaml", format!("{yaml}stream: {stream}\n"))],
                _ => {
                    let head = serde_yaml::from_str::<Value>(&yaml).unwrap().to_string();
                    vec![("json", format!("{}, \"stream\": {stream}}}", &head[..head.len() - 1]))]
                }
            };
            for (extension, text) in files {
                let path = format!("{PAIR}/{}.{extension}", stem(day));
                root.write(&path, text);
                let time = format!("{year}06011200");
                Run::of(program("touch", &root.path).args(["-t", &time, &path])).ok();
            }
        }
        root.loom(&["weave"]).ok();
        assert_eq!(report(&root, &stem(days[0].0))["status"], "complete", "{form}");
        assert_eq!(report(&root, &stem(days[3].0))["drift_log"][0]["signal"], "RESET", "{form}");
    }
}

#[test]
fn signals_that_name_each_others_reports_come_to_rest() {
    let (root, stems) = (Root::new(), [stem("AZL", 1), stem("AZL", 2)]);
    stems.iter().for_each(|stem| put(&root, stem, &signal("")));
    root.loom(&["weave"]).ok();
    for (own, other) in [(0, 1), (1, 0)] {
        let envelope = format!("_interpretations/{}/interpretation.json", stems[other]);
        put(&root, &stems[own], &format!("envelope: {envelope}\nstream: {}", sawtooth(5)));
    }
    let passes = [(); 3].map(|()| root.json(&["weave"]).len());
    assert_eq!((passes[0], passes[2]), (2, 0));
}
