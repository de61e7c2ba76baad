//! Each of the ten tasks from the command line.

use serde_json::json;

use super::*;

fn folder() -> Root {
    let folder = Root::bare();
    folder.write("s.yaml", signal(""));
    folder
}

#[test]
fn t01_runs_every_operator_and_saves_what_it_prints() {
    let folder = folder();
    let result = run(&folder, &["s.yaml", "--task", "T-01", "--out", "o/p"]);
    assert_eq!((ran(&result), &result["periodicity"]["period"]), (OUTPUTS.into(), &json!(12)));
    assert_eq!(
        files_in(&folder, "o/p/"),
        ["example_interpretation_output.md", "interpretation.json", "plot.svg"]
    );
    let saved: Value = serde_json::from_str(&folder.read("o/p/interpretation.json")).unwrap();
    assert_eq!(saved, result);
    assert_eq!(run(&folder, &["s.yaml"]), result);
}

#[test]
fn t02_fills_an_envelope_and_t03_reruns_on_it_only_while_it_is_unchanged() {
    let folder = Root::bare();
    folder.write("e.yaml", format!("{{{FIELDS}}}"));
    let filled = run(&folder, &["e.yaml", "--task", "T-02", "--out", "o"]);
    assert_eq!(filled["summary"], "envelope filled: 7 of 12 fields resolved");
    assert!(ran(&filled).is_empty());

    folder.write("d.json", sawtooth(5));
    let args = ["d.json", "--task", "T-03", "--envelope", "o/interpretation.json"];
    let again = run(&folder, &args);
    assert_eq!(again["periodicity"]["period"], 5);
    assert_eq!(again["envelope_sha256"], filled["envelope_sha256"]);

    folder.write(args[4], folder.read(args[4]).replace("cyclic", "steady"));
    let refused = run(&folder, &args);
    assert_eq!(refused["drift_log"][0]["rule"], "envelope_integrity");
    assert!(ran(&refused).is_empty());
}

#[test]
fn t04_t05_t06_and_t07_each_run_one_operator() {
    let folder = folder();
    let full = run(&folder, &["s.yaml"]);
    folder.write("d.json", sawtooth(12));
    for (task, key) in ["T-04", "T-05", "T-06", "T-07"].into_iter().zip(OUTPUTS) {
        assert_says(&run(&folder, &["d.json", "--task", task]), "needs an envelope");
        let result = run(&folder, &["d.json", "--task", task, "--envelope", "s.yaml"]);
        assert_eq!((ran(&result), &result[key]), (vec![key], &full[key]));
        assert_eq!(result["task"], task);
    }
}

#[test]
fn t08_audits_saved_reports_and_may_not_alter_them() {
    let folder = folder();
    assert_says(&run(&folder, &["s.yaml", "--task", "T-08"]), "no saved report");
    run(&folder, &["s.yaml", "--out", "_interpretations/s"]);
    let report = "_interpretations/s/interpretation.json";
    for file in ["s.yaml", report] {
        assert_says(&run(&folder, &[file, "--task", "T-08"]), "1 report audited: all clear");
    }
    folder.loom(&["ipd", "audit", "."]).ok();

    folder.write(report, folder.read(report).replace("no semantic", "some"));
    let before = folder.snapshot();
    assert_says(&run(&folder, &[report, "--task", "T-08"]), "note is missing or rewritten");
    let audit = folder.loom(&["ipd", "audit", "--json", report]);
    assert_eq!(
        (audit.code, &audit.json()[0]["entries"][0]["rule"]),
        (1, &json!("output_contract"))
    );
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn t09_integrates_substrates_under_the_longer_name() {
    let folder = folder();
    run(&folder, &["s.yaml", "--out", "o"]);
    folder.write("m.yaml", two_substrates() + "timestamp: 2026-05-23T14:00:00Z\n");
    let result = run(&folder, &["m.yaml", "--out", "o"]);
    assert_eq!([0, 1].map(|at| &result["substrates"][at]["periodicity"]["period"]), [12, 5]);
    let longer = "interpretation_output_Conditions-Incident_20260523T140000Z.md";
    assert_eq!(files_in(&folder, "o/"), ["interpretation.json", longer, "plot-2.svg", "plot.svg"]);
    folder.loom(&["ipd", "audit", "o"]).ok();
}

#[test]
fn t10_maps_what_is_declared_upstream_through_a_cycle() {
    let folder = Root::bare();
    folder.write("s.yaml", "lineage: [up/a.yaml, the gauge]");
    folder.write("up/a.yaml", "lineage: [b.yaml, ../s.yaml]");
    folder.write("up/b.yaml", "intent: x");
    assert_eq!(
        run(&folder, &["s.yaml", "--task", "T-10"])["lineage_map"],
        json!([
            {"name": "s.yaml", "state": "traced", "upstream": ["up/a.yaml", "the gauge"]},
            {"name": "up/a.yaml", "state": "traced", "upstream": ["up/b.yaml", "s.yaml"]},
            {"name": "the gauge", "state": "declared", "upstream": []},
            {"name": "up/b.yaml", "state": "unresolved", "upstream": []},
        ])
    );
}
