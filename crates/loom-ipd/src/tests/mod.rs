//! Whole passes, from the bytes of a signal to its report.

mod obligations;

use loom_format::TextError;
use serde_json::{Value, json};

use super::*;

const NOTES: &str = "Structural interpretation only; no semantic inference.";
const FIELDS: &str = "intent: find repeats\ninvariants: [finite]\nsubstrate: Conditions\n";
const OUTPUTS: [&str; 4] = ["patterns", "periodicity", "local_symmetry", "transition_topology"];

/// Files by name. The first is the signal.
struct Folder<'a>(&'a [(&'a str, &'a [u8])]);

impl Files for Folder<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>, TextError> {
        let file = self.0.iter().find(|file| file.0 == name);
        Ok(file.ok_or_else(|| TextError::new(None, "no such file", "add it"))?.1.to_vec())
    }

    fn beside(&self) -> Vec<String> {
        let names = self.0[1..].iter().map(|file| file.0.to_owned());
        names.filter(|name| name.starts_with("s.")).collect()
    }
}

fn inputs(files: &[(&str, &[u8])], pattern_limit: usize) -> Inputs {
    let substrates = vec!["Tides".into()];
    let settings = Settings { pattern_limit, substrates, ..Settings::default() };
    gather(files[0].0, files[0].1, &Folder(files), &settings)
}

/// The stored result of a pass, after checking what holds for every report.
fn pass(files: &[(&str, &str)]) -> Value {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    let inputs = inputs(&files, DEFAULT_PATTERN_LIMIT);
    let report = run(&inputs);
    let result: Value = serde_json::from_str(&report.json).unwrap();
    assert_eq!(result["notes"], NOTES);
    assert!(report.markdown().contains(NOTES));
    assert_eq!(result["status"], report.status.as_str());
    assert_eq!(result["summary"], report.summary);
    assert_eq!(result["inputs_sha256"], inputs.fingerprint());
    assert_eq!(report.status == Status::Halted, result["requests"] != json!([]));
    assert_eq!(guardian::prohibited(report.markdown()), None, "{}", report.markdown());
    if report.status != Status::Complete {
        assert_eq!(ran(&result), [""; 0]);
    }
    result
}

fn ran(result: &Value) -> Vec<&'static str> {
    OUTPUTS.into_iter().filter(|key| !result[key].is_null()).collect()
}

fn sawtooth() -> Vec<u32> {
    (0..120).map(|index| index % 12).collect()
}

/// A signal with every field resolved, and `changes` laid over its envelope and top level.
fn signal(envelope_changes: Value, changes: Value) -> String {
    let mut signal = json!({
        "envelope": {
            "intent": "find repeats", "regime": "r", "scale": "s", "transition": "step",
            "boundary": null, "invariants": ["finite"], "modifiers": [], "substrate": "Conditions",
            "lineage": [], "failure_mode": "f", "time_regime": "cyclic", "symmetry": "mirror",
        },
        "signal_input": {"signal_id": "saw", "stream": sawtooth(), "metadata": {}},
    });
    let entries = |value: Value| value.as_object().cloned().unwrap();
    signal["envelope"].as_object_mut().unwrap().extend(entries(envelope_changes));
    signal.as_object_mut().unwrap().extend(entries(changes));
    signal.to_string()
}

fn pass_with(envelope_changes: Value, changes: Value) -> Value {
    pass(&[("s.json", &signal(envelope_changes, changes))])
}

#[test]
fn a_full_pass_has_the_stored_keys_and_the_defaults() {
    let result = pass_with(json!({}), json!({}));
    let keys: Vec<_> = result.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "format task status summary signal signal_id raw_query inputs_sha256 requests envelope \
         envelope_sha256 unresolved stream column axis settings suppressed invariants invariant_details \
         invariant_checks patterns periodicity local_symmetry transition_topology totals remarks drift_log \
         timestamp handoffs substrates columns lineage_map audit files notes"
    );
    assert_eq!(ran(&result), OUTPUTS);
    assert_eq!(result["periodicity"]["period"], 12);
    assert_eq!(result["unresolved"], json!([]));
    assert_eq!(result["invariants"], json!({"finite": "held"}));
    let facts =
        json!({"file": "s.json", "column": null, "kind": "numeric", "length": 120, "gaps": 0});
    assert_eq!(result["stream"], facts);
    let settings = json!({
        "select": ["pattern", "periodicity", "local_symmetry", "transition_topology"],
        "normalization": "zscore", "windowing": true, "window_sizes": null,
        "similarity_metric": "cosine", "min_similarity": 0.8, "min_repetition": 2,
        "max_drift": null, "max_pattern_sets": 5,
    });
    assert_eq!(result["settings"], settings);
}

#[test]
fn every_setting_is_read_and_only_selected_operators_run() {
    let filter = json!({"min_similarity": 0.9, "min_repetition": 3, "max_drift": 0.5});
    let changes = json!({
        "query_envelope": {
            "query": {"select": ["pattern"], "where": filter},
            "input_binding": {"signal_source": "saw", "stream_key": "stream"},
        },
        "interpreter_config": {
            "normalization": "minmax", "similarity_metric": "euclidean", "max_pattern_sets": 1,
            "windowing": {"enabled": true, "window_sizes": [61, 12]},
        },
    });
    let result = pass_with(json!({}), changes);
    assert_eq!(ran(&result), ["patterns"]);
    assert_eq!(result["patterns"][0]["positions"], json!([0, 12, 24, 36, 48, 60, 72, 84, 96, 108]));
    let settings = json!({
        "select": ["pattern"], "normalization": "minmax", "windowing": true,
        "window_sizes": [12, 61], "similarity_metric": "euclidean", "min_similarity": 0.9,
        "min_repetition": 3, "max_drift": 0.5, "max_pattern_sets": 1,
    });
    assert_eq!(result["settings"], settings);
    assert!(result["remarks"][0].as_str().unwrap().ends_with("not searched: 61."));
}

#[test]
fn each_unresolved_field_has_its_consequence() {
    for (field, status, suppressed) in [
        ("intent", "halted", None),
        ("regime", "complete", None),
        ("scale", "complete", None),
        ("transition", "complete", Some("transition_topology")),
        ("boundary", "complete", Some("transition_topology")),
        ("invariants", "halted", None),
        ("modifiers", "complete", None),
        ("substrate", "halted", None),
        ("lineage", "complete", None),
        ("failure_mode", "complete", None),
        ("time_regime", "complete", Some("periodicity")),
        ("symmetry", "complete", Some("local_symmetry")),
    ] {
        for answer in [" ", "UNRESOLVED"] {
            let result = pass_with(json!({field: answer}), json!({}));
            assert_eq!(result["status"], status);
            assert_eq!(result["unresolved"], json!([field]));
            assert_eq!(result["suppressed"], suppressed.map_or(json!({}), |it| json!({it: field})));
            assert!(suppressed.is_none_or(|operator| result[operator].is_null()));
            assert!(status == "complete" || result["requests"][0]["field"] == field);
        }
        let resolved = pass_with(json!({field: null}), json!({}))["unresolved"] == json!([]);
        assert_eq!(resolved, matches!(field, "transition" | "boundary"), "{field}");
    }
    assert_eq!(pass_with(json!({"invariants": []}), json!({}))["status"], "halted");
    let blank = format!("{FIELDS}transition: null\nboundary:\nstream: [1, 2]");
    assert_eq!(pass(&[("s.yaml", &blank)])["suppressed"]["transition_topology"], "boundary");
}

#[test]
fn pattern_alone_is_held_back_by_windowing_and_its_limit() {
    for (windowing, limit, cause) in [
        (json!({"enabled": false}), 120, json!("windowing.enabled")),
        (json!({"window_sizes": []}), 120, json!("windowing.window_sizes")),
        (json!({}), 119, json!("pattern_limit")),
        (json!({}), 120, Value::Null),
    ] {
        let text = signal(json!({}), json!({"interpreter_config": {"windowing": windowing}}));
        let report = run(&inputs(&[("s.json", text.as_bytes())], limit));
        let result: Value = serde_json::from_str(&report.json).unwrap();
        assert_eq!(result["suppressed"]["pattern"], cause);
        assert_eq!(ran(&result), OUTPUTS[usize::from(!cause.is_null())..]);
    }
}

#[test]
fn a_violation_withholds_the_output_and_is_escalated() {
    let result = pass_with(json!({"invariants": ["period == 7", "min >= 0", "tidy"]}), json!({}));
    assert_eq!(result["status"], "withheld");
    let outcomes = json!({"period == 7": "violated", "min >= 0": "held", "tidy": "unchecked"});
    assert_eq!(result["invariants"], outcomes);
    let halt =
        json!({"signal": "HALT", "rule": "invariant", "message": "`period == 7` is violated"});
    assert_eq!(result["drift_log"], json!([halt]));
}

#[test]
fn a_wrong_anchor_is_rejected_with_a_warning() {
    for (changes, accepted) in [
        (json!({"session_anchor": "rtt=1 | ipd=12 | drift=off", "handoff_id": "h"}), true),
        (json!({"session_anchor": "rtt=1 | ipd=12 | drift=on"}), false),
        (json!({"handoff_id": "h"}), false),
    ] {
        let result = pass_with(json!({}), changes);
        assert_eq!(result["status"] == "complete", accepted);
        assert_eq!(result["drift_log"][0]["signal"] == "WARN", !accepted);
    }
}

#[test]
fn every_way_to_write_a_signal_gives_the_same_result() {
    let stream = "[1, 5, null, 2]";
    let inline = format!("{FIELDS}stream: {stream}\nback_reference: x\nto: [b]\nother: 1\n");
    let expected = pass(&[("s.yaml", &inline)]);
    assert_eq!((&expected["status"], &expected["remarks"]), (&json!("complete"), &json!([])));
    let (table, saved) = ("n,v\n1,1\n2,5\n3,\n4,2\n", expected.to_string());
    let fenced = format!("---\n{inline}---\nProse.\n");
    let named = format!("{FIELDS}input_binding: {{signal_source: data/t.csv, stream_key: v}}");
    let keyed = format!("{FIELDS}signal_input: {{v: {stream}}}\ninput_binding: {{stream_key: v}}");
    let by_path = format!("envelope: e.json\nstream: {stream}");
    let forms: [&[(&str, &str)]; 7] = [
        &[("s.md", &fenced)],
        &[("s.txt", &fenced)],
        &[("s.yml", FIELDS), ("s.csv", table)],
        &[("s.csv", table), ("s.yml", FIELDS)],
        &[("s.yaml", &named), ("data/t.csv", table), ("s.csv", "9\n8\n")],
        &[("s.yaml", &keyed)],
        &[("s.yaml", &by_path), ("e.json", &saved)],
    ];
    for files in forms {
        let result = pass(files);
        for key in ["summary", "envelope", "envelope_sha256", "patterns"] {
            assert_eq!(result[key], expected[key], "{key} of {files:?}");
        }
        assert_eq!(result["stream"]["gaps"], 1);
    }
}

#[test]
fn halts_name_the_file_the_line_and_the_cause() {
    let check = |files: &[(&str, &str)], expected: &str| {
        let summary = pass(files)["summary"].as_str().unwrap().to_owned();
        assert!(summary.starts_with(expected), "{files:?}: {summary}");
    };
    for (rest, expected) in [
        ("", "`s.yaml`: the signal has no stream"),
        ("stream: []", "`s.yaml` line 4: the stream is empty"),
        ("stream: [NA, NA]", "`s.yaml` line 4: the stream has 2 gaps and no value"),
        ("stream: [4]", "`s.yaml` line 4: the stream has only one sample"),
        ("stream: [4, 4.0]", "`s.yaml` line 4: the stream is constant: every sample is 4"),
        ("stream: [a, a]", "`s.yaml` line 4: the stream is constant: every sample is `a`"),
        ("input_binding:\n  signal_source: x.csv", "`s.yaml` line 5: cannot read `x.csv`"),
    ] {
        check(&[("s.yaml", &format!("{FIELDS}{rest}"))], expected);
    }
    check(&[("s.csv", "1\n2\n")], "needs `intent`, `invariants`, `substrate`");
    check(&[("s.json", "")], "`s.json`: the file is empty");
    check(&[("s.yaml", FIELDS), ("s.csv", "1\nx\n2")], "`s.csv` line 2: `x` at position 1");
    check(&[("s.yaml", FIELDS), ("s.csv", ""), ("s.tsv", "")], "`s.yaml`: more than one stream");
    let expected = "`s.yaml` line 3: `tides` is close to a canonical substrate name; write `Tides`";
    check(&[("s.yaml", &FIELDS.replace("Conditions", "tides")), ("s.csv", "1\n2")], expected);
}

#[test]
fn bytes_that_are_not_plain_text_halt_with_their_own_cause() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let summary = |files: &[(&str, &[u8])]| run(&inputs(files, 0)).summary;
    let unmarked = "it is UTF-16 with no byte order mark";
    assert!(summary(&[("s.yaml", &utf16(FIELDS))]).starts_with(&format!("`s.yaml`: {unmarked}")));
    let table = summary(&[("s.yaml", FIELDS.as_bytes()), ("s.csv", &utf16("1\n2\n"))]);
    assert!(table.starts_with(&format!("`s.csv`: {unmarked}")), "{table}");
    let named = format!("{FIELDS}input_binding: {{signal_source: t.xlsx}}");
    let sheet = summary(&[("s.yaml", named.as_bytes()), ("t.xlsx", b"PK\x03\x04\x14\0\x9d\xee")]);
    assert!(sheet.starts_with("`t.xlsx`: the file is not text; save the sheet as CSV"), "{sheet}");
}

#[test]
fn errors_of_form() {
    for (text, line, words) in [
        ("a: 1\nb: [", 4, "write `key: value`"),
        ("intent: [a]", 2, "`intent` cannot be a list"),
        ("envelope:\n  symetry: x", 3, "write `symmetry`"),
        ("envelope: {}\nintent: x", 3, "outside the signal's `envelope`"),
        ("query:\n  select: [patern]", 3, "write `pattern`"),
        ("query:\n  select: []", 3, "is empty"),
        ("query:\n  selct: [pattern]", 3, "write `select`"),
        ("query:\n  where:\n    min_similarty: 1", 4, "write `min_similarity`"),
        ("query:\n  where:\n    min_similarity: 85", 4, "from 0 to 1"),
        ("query:\n  where:\n    min_repetition: 1", 4, "2 or more"),
        ("query:\n  where:\n    max_drift: -1", 4, "0 or more"),
        ("interpreter_config:\n  normalisation: none", 3, "write `normalization`"),
        ("interpreter_config:\n  similarity_metric: dtw", 3, "use one of `cosine`"),
        ("interpreter_config:\n  windowing:\n    window_sizes: [8.5]", 4, "whole number"),
        ("stream:\n  - 1\n  - oops\n  - 3", 4, "`oops` at position 1"),
        ("stream: data.csv", 2, "`input_binding.signal_source`"),
        ("stream: [1]\nsignal_input:\n  stream: [2]", 4, "also given"),
        ("stream: [1]\ninput_binding:\n  signal_source: t.csv", 4, "also names `t.csv`"),
    ] {
        let errors = check_form("s.md", format!("---\n{text}\n---\n").as_bytes());
        let [error] = &errors[..] else { panic!("{text:?}: {errors:?}") };
        let said = format!("{}; {}", error.message, error.help);
        assert!(said.contains(words) && error.line == Some(line), "{text:?}: {error:?}");
    }
    for (name, text) in [("s.json", "{}"), ("s.yaml", "stream: [4]"), ("s.csv", "1\nx\n\"")] {
        assert_eq!(check_form(name, text.as_bytes()), [], "{text}");
    }
}

#[test]
fn an_ignored_key_that_looks_meant_gets_a_remark() {
    let result = pass_with(json!({}), json!({"select": ["pattern"], "interpreter_confg": {}}));
    let remarks = [
        "The key `select` was ignored; it belongs under `query`.",
        "The key `interpreter_confg` was ignored; the nearest known key is `interpreter_config`.",
    ];
    assert_eq!(result["remarks"], json!(remarks));
}

#[test]
fn the_fingerprint_follows_the_content_and_not_how_it_was_saved() {
    let of = |table: &[u8], limit| {
        let files = [("in/s.yaml", FIELDS.as_bytes()), ("s.csv", table)];
        inputs(&files, limit).fingerprint().to_owned()
    };
    let plain = of(b"1\n2\n", 9);
    let utf16: Vec<u8> = "\u{feff}1\r\n2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(plain, of(&utf16, 9));
    let table_first = inputs(&[("s.csv", b"1\n2\n"), ("s.yaml", FIELDS.as_bytes())], 9);
    assert_eq!(plain, table_first.fingerprint());
    assert_ne!(plain, of(b"1\n3\n", 9));
    assert_ne!(plain, of(b"1\n2\n", 10));
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let text = signal(json!({}), json!({}));
    let inputs = inputs(&[("s.json", text.as_bytes())], DEFAULT_PATTERN_LIMIT);
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report = pool.install(|| run(&inputs));
        (report.json, report.files)
    });
    assert_eq!(one, four);
}

#[test]
fn the_users_words_are_echoed_as_text_and_not_screened() {
    let intent = "the market will fall\n# <b>|[x](y)";
    let input = json!({"signal_input": {"stream": ["healthy", "<i>", "healthy", "<i>"]}});
    let text = signal(json!({"intent": intent, "invariants": ["` because <b>"]}), input);
    let report = run(&inputs(&[("s.json", text.as_bytes())], DEFAULT_PATTERN_LIMIT));
    assert_eq!(report.status, Status::Complete);
    for line in [
        r"| intent | the market will fall\\n\# \<b\>\|\[x\](y) |",
        r"| healthy | \<i\> | 2 |",
        "- `' because <b>`: unchecked (free text)",
        "| modifiers | none: unmodified |",
        "| lineage | none: lineage-free |",
    ] {
        assert!(report.markdown().lines().any(|it| it == line), "{line}\n{}", report.markdown());
    }
}
