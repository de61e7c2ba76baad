//! What the framework says must and may not happen, one test for each.

use super::*;

const ANCHOR: &str = "rtt=1 | ipd=12 | drift=off";

fn plain() -> Value {
    pass_with(json!({}), json!({}))
}

fn route(result: &Value) -> String {
    let step =
        |it: &Value| format!("{}{}", it["source_class"], it["target_class"]).replace('"', "");
    result["handoffs"].as_array().unwrap().iter().map(step).collect::<Vec<_>>().join(" ")
}

fn signals(result: &Value) -> Vec<&str> {
    let entries = result["drift_log"].as_array().unwrap();
    entries.iter().map(|entry| entry["signal"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_halts(result: &Value, words: &str) {
    assert_eq!(result["status"], "halted");
    assert!(result["summary"].as_str().unwrap().contains(words), "{}", result["summary"]);
}

/// Checks that the audit has just this to say of a sound report with `value` set at `path`.
#[track_caller]
fn assert_audit_halts(path: &str, value: Value, message: &str) {
    let mut saved = plain();
    let (parent, key) = path.rsplit_once('/').unwrap();
    saved.pointer_mut(parent).unwrap()[key] = value;
    let entries = Audit::of("r", saved.to_string().as_bytes()).entries;
    let found: Vec<_> = entries.iter().map(|entry| (entry.signal, &*entry.message)).collect();
    assert_eq!(found, [("HALT", message)]);
}

fn substrates(changes: [Value; 2]) -> Value {
    let members = changes.map(|it| serde_json::from_str::<Value>(&signal(it, json!({}))).unwrap());
    pass(&[("s.json", &json!({"task": "T-09", "substrates": members}).to_string())])
}

#[test]
fn class_a_may_not_skip_or_reorder_fields() {
    let result = pass(&[("s.yaml", &format!("symmetry: mirror\n{FIELDS}stream: [1, 2]"))]);
    let names: Vec<_> = result["envelope"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(
        names.join(" "),
        "intent regime scale transition boundary invariants modifiers substrate lineage \
         failure_mode time_regime symmetry"
    );
}

#[test]
fn class_a_may_not_infer_answers_assume_a_substrate_or_invent_lineage() {
    let text = "raw_query: find the cyclic mirror in Conditions, from a.csv\nstream: [1, 2]";
    let result = pass(&[("s.yaml", text)]);
    assert!(result["envelope"].as_object().unwrap().values().all(|it| it == "UNRESOLVED"));
    let untraced = pass_with(json!({"lineage": null}), json!({"task": "T-10"}));
    assert_halts(&untraced, "`lineage` is unresolved");
}

#[test]
fn class_a_may_not_pass_on_a_partial_envelope_and_c_may_not_complete_one() {
    for field in ["intent", "invariants", "substrate"] {
        let result = pass_with(json!({field: null}), json!({}));
        assert_halts(&result, field);
        assert_eq!(route(&result), "AD DA");
    }
}

#[test]
fn an_unresolved_field_must_have_a_documented_reason() {
    let text = signal(json!({"scale": ""}), json!({}));
    let report = run(&inputs(&[("s.json", text.as_bytes())], 0));
    assert!(report.markdown().contains("UNRESOLVED (it is empty): no cross-scale inference"));
}

#[test]
fn a_substrate_must_have_its_canonical_name() {
    assert_halts(&pass_with(json!({"substrate": "HR"}), json!({})), "write `Human_Resources`");
}

#[test]
fn class_b_may_not_run_an_operator_that_is_not_selected() {
    let query = json!({"select": ["periodicity"]});
    assert_eq!(ran(&pass_with(json!({}), json!({"query": query}))), ["periodicity"]);
    assert_halts(&pass_with(json!({}), json!({"query": query, "task": "T-04"})), "leaves out");
    let message = "`pattern` ran although it is not selected, or is suppressed";
    assert_audit_halts("/suppressed/pattern", json!("pattern_limit"), message);
}

#[test]
fn a_valid_operator_and_normalization_must_be_given_before_any_run() {
    assert_halts(&pass_with(json!({}), json!({"query": {"select": []}})), "is empty");
    let config = json!({"interpreter_config": {"normalization": "log"}});
    assert_halts(&pass_with(json!({}), config), "cannot be `log`");
}

#[test]
fn the_stream_must_be_normalized_before_an_operator_reads_it() {
    let found = |normalization| {
        let text = format!(
            "{FIELDS}stream: [0, 900, 100, 500, 5, 905, 105, 505]\ninterpreter_config: \
             {{normalization: {normalization}, similarity_metric: euclidean, \
             windowing: {{window_sizes: 4}}}}"
        );
        pass(&[("s.yaml", &text)])["patterns"].as_array().unwrap().len()
    };
    assert_eq!((found("zscore"), found("minmax"), found("none")), (1, 1, 0));
}

#[test]
fn no_class_may_modify_the_envelope() {
    let result = plain();
    for package in result["handoffs"].as_array().unwrap() {
        assert_eq!(package["envelope"], result["envelope"]);
    }
    let message = "the envelope was changed after it was filled";
    assert_audit_halts("/envelope/scale", json!("other"), message);
    let message = "a handoff package carries another envelope than the pass";
    assert_audit_halts("/handoffs/1/envelope/regime", json!("other"), message);
}

#[test]
fn output_may_not_name_explain_judge_predict_or_overstate() {
    for (label, kind) in [
        ("market", "a domain label"),
        ("due to load", "causal language"),
        ("healthy", "an interpretive adjective"),
        ("will rise", "a prediction"),
    ] {
        let message = format!("the report's wording holds {kind}");
        assert_audit_halts("/local_symmetry/regions", json!([label]), &message);
    }
    let message = "`periodicity` has a score outside 0 to 1";
    assert_audit_halts("/periodicity/confidence", json!(1.5), message);
}

#[test]
fn findings_may_not_depend_on_the_scale_or_the_substrate_that_is_named() {
    let other = pass_with(json!({"scale": "years", "substrate": "Incident"}), json!({}));
    let result = plain();
    assert!(OUTPUTS.iter().all(|key| other[key] == result[key]));
}

#[test]
fn the_note_may_not_be_removed_or_overridden() {
    assert_eq!(pass_with(json!({}), json!({"notes": "mine"}))["notes"], NOTES);
    assert_audit_halts("/notes", json!("mine"), "the structural-only note is missing or rewritten");
}

#[test]
fn class_c_may_not_silently_drop_a_result() {
    let result = pass_with(json!({"symmetry": null}), json!({}));
    let ran = ["pattern", "periodicity", "transition_topology"];
    let payload = json!({"ran": ran, "suppressed": ["local_symmetry"]});
    assert_eq!(result["handoffs"][1]["payload"], payload);
    assert_audit_halts("/patterns", Value::Null, "`pattern` has lost its output");
}

#[test]
fn a_transition_must_have_a_type_a_location_and_a_confidence() {
    let stream: Vec<_> = (0..80).map(|at| at * 7 % 5 + at / 40 * 100).collect();
    let result = pass_with(json!({}), json!({"signal_input": {"stream": stream}}));
    let found = &result["transition_topology"]["transitions"][0];
    assert_eq!((&found["type"], &found["location"]), (&json!("level"), &json!(40)));
    assert!(found["confidence"].as_f64().unwrap() > 0.9);
}

#[test]
fn a_violation_must_be_flagged_escalated_and_kept_from_consumers() {
    let result = pass_with(json!({"invariants": ["max < 3"]}), json!({}));
    assert_eq!(result["handoffs"][2]["invariant_status"], "violation_flagged");
    assert_eq!(result["handoffs"][3]["payload"], json!({"signals": ["HALT"]}));
    assert!(ran(&result).is_empty());
    let flagged = json!({"invariant_status": "violation_flagged"});
    assert_halts(&pass_with(json!({}), flagged), "`violation_flagged`");
}

#[test]
fn class_d_may_not_be_overridden_or_approve_a_breach() {
    let claims = json!({"status": "complete", "invariant_status": "all_clear", "drift_log": []});
    assert_eq!(pass_with(json!({"invariants": ["max < 3"]}), claims)["status"], "withheld");
    assert!(Audit::of("r", plain().to_string().as_bytes()).entries.is_empty());
    let message = "the pass is complete with `finite` violated";
    assert_audit_halts("/invariants/finite", json!("violated"), message);
}

#[test]
fn every_handoff_must_be_whole_anchored_and_in_order() {
    let result = pass_with(json!({}), json!({"timestamp": "2026-05-23T14:00:00Z"}));
    assert_eq!(route(&result), "AB BC CD DC");
    let mut ids = std::collections::BTreeSet::new();
    for package in result["handoffs"].as_array().unwrap() {
        assert!(package.as_object().unwrap().keys().eq(handoff::KEYS));
        assert_eq!(package["session_anchor"], ANCHOR);
        assert_eq!(package["timestamp"], "2026-05-23T14:00:00Z");
        let id = package["handoff_id"].as_str().unwrap();
        assert!(id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && ids.insert(id));
    }
}

#[test]
fn a_receiver_must_validate_the_anchor() {
    let mut package = plain()["handoffs"][0].clone();
    package["payload"] = json!({"stream": sawtooth()});
    assert_eq!(pass(&[("s.json", &package.to_string())])["periodicity"]["period"], 12);
    package["session_anchor"] = json!("drift=on");
    assert_eq!(signals(&pass(&[("s.json", &package.to_string())])), ["WARN"]);
    assert_eq!(handoff::check(&package, None).unwrap_err().signal, "WARN");
}

#[test]
fn two_warnings_must_bring_a_reset_that_reissues_the_anchor() {
    let mut standing = Standing::Clear;
    for (anchor, expected) in [
        (Some("x"), &["WARN"][..]),
        (None, &[]),
        (Some("x"), &["WARN"]),
        (Some("x"), &["WARN", "RESET"]),
        (None, &["RESET"]),
        (Some(ANCHOR), &[]),
        (None, &[]),
    ] {
        let text = signal(json!({}), json!({"session_anchor": anchor}));
        let settings = Settings { standing, ..Settings::default() };
        let report =
            run(&gather("s.json", text.as_bytes(), &Folder(&[("s.json", b"")]), &settings));
        let result: Value = serde_json::from_str(&report.json).unwrap();
        assert_eq!(signals(&result), expected);
        assert_eq!(report.status == Status::Complete, expected.is_empty());
        assert_eq!(result["drift_log"].to_string().contains(ANCHOR), expected.contains(&"RESET"));
        standing = standing.after(Anchoring::of_file("s.json", text.as_bytes()));
    }
}

#[test]
fn tasks_3_to_7_may_not_assume_an_earlier_envelope() {
    let saved = plain().to_string();
    for task in ["T-03", "T-04", "T-05", "T-06", "T-07"] {
        let text = format!("task: {task}\nstream: [1, 2]");
        let result = pass(&[("s.yaml", &text), ("_interpretations/s/interpretation.json", &saved)]);
        assert_halts(&result, &format!("{task} needs a"));
    }
    assert_halts(&pass_with(json!({}), json!({"task": "T-03"})), "needs a saved envelope");
    assert_halts(&pass_with(json!({}), json!({"envelope_sha256": "ab"})), "does not have the hash");
}

#[test]
fn substrates_must_not_share_or_borrow_fields() {
    let result = substrates([json!({}), json!({"substrate": "Incident", "intent": null})]);
    assert_halts(&result, "substrate 2: `intent` is null");
    assert_eq!(route(&result["substrates"][0]), "");
    assert_halts(&substrates([json!({}), json!({})]), "the same envelope as substrate 1");
    let shared = format!("task: T-09\n{FIELDS}substrates: [{{stream: [1, 2]}}]");
    assert_halts(&pass(&[("s.yaml", &shared)]), "may not share fields");
}

#[test]
fn one_violation_must_hold_the_whole_integration() {
    let result = substrates([json!({}), json!({"substrate": "Incident", "invariants": "min > 0"})]);
    assert_eq!(result["status"], "withheld");
    assert_eq!(result["drift_log"][0]["message"], "substrate 2: `min > 0` is violated");
    assert!(result["substrates"].as_array().unwrap().iter().all(|it| ran(it).is_empty()));
}

#[test]
fn each_substrate_is_read_from_its_own_lines() {
    let member = |name, boundary| {
        format!(
            "  - intent: i\n    invariants: [finite]\n    substrate: {name}\n    \
             boundary: {boundary}\n    stream: [1, 2]\n"
        )
    };
    let members = member("Incident", "null") + &member("Gov", "");
    let text = format!("query: {{select: [pattern]}}\nsubstrates:\n{members}");
    let result = pass(&[("s.yaml", &text)]);
    assert_eq!((&result["task"], &result["requests"][0]["line"]), (&json!("T-09"), &json!(10)));
    assert_eq!(result["substrates"][0]["envelope"]["boundary"], Value::Null);
    assert_eq!(result["substrates"][1]["envelope"]["boundary"], "UNRESOLVED");
    assert_eq!(result["substrates"][1]["settings"]["select"], json!(["pattern"]));
}

#[test]
fn the_schema_must_have_every_key_of_a_result() {
    let keys = |value: &Value| loom_format::sorted(value.as_object().unwrap().keys().cloned());
    assert_eq!(keys(&report_schema()["properties"]), keys(&plain()));
}
