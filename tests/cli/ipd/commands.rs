//! What `loom ipd` reads, writes and refuses.

use super::*;

#[test]
fn a_pass_may_not_modify_its_signal_or_any_other_file() {
    for folder in [Root::bare(), Root::new()] {
        folder.write("s.yaml", signal(""));
        let before = folder.snapshot();
        let shown = folder.loom(&["ipd", "run", "s.yaml"]).ok().stdout;
        assert!(shown.contains("Period 12 samples"), "{shown}");
        assert_eq!(folder.snapshot(), before);
    }
}

#[test]
fn empty_constant_and_one_sample_streams_halt_and_leave_no_stale_plot() {
    let folder = Root::bare();
    folder.write("s.yaml", format!("{{{FIELDS}}}"));
    for (table, words) in [
        ("", "the file is empty"),
        ("v\n3\n3\n3\n", "the stream is constant: every sample is 3"),
        ("v\n3\n", "the stream has only one sample"),
    ] {
        folder.write("s.csv", "v\n1\n2\n");
        run(&folder, &["s.csv", "--out", "o"]);
        assert!(folder.read("o/plot.svg").contains("<svg"));
        folder.write("s.csv", table);
        assert_says(&run(&folder, &["s.csv", "--out", "o"]), words);
        assert!(!folder.at("o/plot.svg").exists());
    }
}

#[test]
fn an_oversized_stream_is_refused() {
    let folder = Root::bare();
    folder.write("s.yaml", format!("{{{FIELDS}}}"));
    std::fs::File::create(folder.at("s.csv")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_says(&run(&folder, &["s.yaml"]), "the limit is 256 MiB");
    let direct = folder.loom(&["ipd", "run", "s.csv"]);
    assert!(direct.code == 1 && direct.stderr.contains("the limit is 256 MiB"), "{direct:?}");
}

#[test]
fn the_pattern_limit_comes_from_the_flag_or_the_root() {
    let root = Root::new();
    root.settings("ipd: {pattern_limit: 100}");
    root.write("data/s.yaml", signal(""));
    assert_eq!(ran(&run(&root, &["data/s.yaml"])), OUTPUTS[1..]);
    assert_eq!(ran(&run(&root, &["data/s.yaml", "--pattern-limit", "120"])), OUTPUTS);
}

#[test]
fn a_signal_in_a_root_names_nothing_outside_it() {
    let root = Root::new();
    root.write("../d.csv", "1\n2\n");
    root.write("s.yaml", format!("{{{FIELDS}, input_binding: {{signal_source: ../d.csv}}}}"));
    assert_says(&run(&root, &["s.yaml"]), "outside the root");
}

#[test]
fn a_new_signal_asks_twelve_questions_and_runs_once_they_are_answered() {
    let folder = Root::bare();
    assert_eq!(folder.loom(&["ipd", "new"]).ok().stdout.matches('?').count(), 12);
    assert_eq!(folder.json(&["ipd", "new"])[0]["questions"].as_object().unwrap().len(), 12);
    for name in ["a.yaml", "b.json", "c.md"] {
        folder.loom(&["ipd", "new", name]).ok();
        assert_eq!(folder.loom(&["ipd", "new", name]).code, 1);
        folder.write(&format!("{}.csv", &name[..1]), "1\n2\n");
        let blank = run(&folder, &[name]);
        let summary = blank["summary"].as_str().unwrap();
        assert!(
            summary.starts_with("needs `intent`, `invariants`, `substrate`; without `time_regime`"),
            "{summary}"
        );
        assert_eq!(blank["remarks"], serde_json::json!([]));
        folder.write(name, folder.read(name).replace("UNRESOLVED", "finite"));
        assert_eq!(run(&folder, &[name])["status"], "complete");
    }
}

#[test]
fn both_schemas_are_printed() {
    let folder = Root::bare();
    assert_eq!(folder.json(&["ipd", "schema"])[0]["title"], "IPD_12 signal");
    let printed = folder.loom(&["ipd", "schema", "interpretation"]).ok().stdout;
    let schema: Value = serde_json::from_str(&printed).unwrap();
    assert!(schema["required"].as_array().unwrap().contains(&"notes".into()));
}

#[test]
fn a_null_is_a_null_though_its_key_is_also_a_word_of_the_intent() {
    let folder = Root::bare();
    folder.write("s.yaml", signal("").replace("find repeats", "\"find the boundary: where\""));
    assert_eq!(ran(&run(&folder, &["s.yaml"])), OUTPUTS);
}

#[test]
fn a_table_that_is_passed_over_is_named() {
    let folder = Root::bare();
    folder.write("s.yaml", signal(""));
    folder.write("s.csv", "load\n1\n2\n");
    assert!(run(&folder, &["s.csv"]).to_string().contains("was not read"));
}
